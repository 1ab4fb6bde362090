//! A PID loop that never settles. Friction stops the mass near its target, the integrator winds up
//! until it breaks away, and since sliding takes less force, the mass overshoots to the other side.

mod support;

use std::process::ExitCode;

use friction_models::prelude::*;
use friction_models::stick_slip::{Contact, Mechanism, Moment};
use support::Outcome;
use support::plot::{self, Panel};

const TARGET: f64 = 1.0;
const DURATION: f64 = 100.0;

fn main() -> ExitCode {
    support::exit_code(run())
}

/// Simulates the loop with this breakaway force. The kinetic force is 1 N.
fn servo(breakaway: f64) -> Outcome<Vec<Moment<f64>>> {
    let bristles = LuGre::new(Stribeck::new(breakaway, 1.0, 1e-3)?, 1e5)?
        .with_bristle_damping(1e5_f64.sqrt())?
        .with_viscous(0.4)?;
    let servo = Mechanism::new(1.0_f64, 0.0)?
        // The one state is the integral of the error.
        .with_states([0.0], |now, rates| rates[0] = now.position - TARGET)?
        .with_force(|now| -3.0 * (now.position - TARGET) - 4.0 * now.states[0] - 6.0 * now.velocity)
        .with_contact(Contact::stateful(bristles, [1.0])?)?;
    Ok(servo.simulate(DURATION)?.samples(4000)?)
}

fn run() -> Outcome {
    let mut positions = Panel::new("Stiction makes the loop hunt", "time (s)", "position (m)");
    let mut forces = Panel::new("The integrator winds up to breakaway", "time (s)", "friction (N)");
    for (label, breakaway) in [("breakaway 1.5 N", 1.5), ("no stiction", 1.0)] {
        let samples = servo(breakaway)?;
        let late = samples.iter().filter(|at| at.time > 0.8 * DURATION);
        let error = late.map(|at| (at.position - TARGET).abs()).fold(0.0, f64::max);
        println!("With {label}, the error late in the run reaches {error:.1e} m.");
        positions = positions.line(label, samples.iter().map(|at| (at.time, at.position)));
        forces = forces.line(label, samples.iter().map(|at| (at.time, at.contacts[0].force[0])));
    }
    plot::save(&support::plot_path("hunting"), 1, &[positions, forces])
}
