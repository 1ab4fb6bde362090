//! Four shafts in a row, with a clutch between each pair of neighbours. The first clutch's load
//! follows a cosine, and the others engage one after the other.

mod support;

use std::f64::consts::PI;
use std::process::ExitCode;

use friction_models::prelude::*;
use friction_models::stick_slip::{Contact, Mechanism};
use nalgebra::{Matrix4, Vector4, vector};
use support::Outcome;
use support::plot::{self, Panel};

const DURATION: f64 = 1.5;

fn main() -> ExitCode {
    support::exit_code(run())
}

fn run() -> Outcome {
    // A clutch's slip is the difference of two shafts' speeds: its `row` dotted with all speeds.
    let lining = StaticKinetic::new(0.55, 0.5)?;
    let clutch = |row: Vector4<f64>| Contact::dry(lining, [row]);
    let pressed_from = |start: f64, time: f64| if time < start { 0.0 } else { 20.0 };

    let run = Mechanism::new(Matrix4::identity(), vector![10.0_f64, 0.0, 0.0, 0.0])?
        .with_force(|now| vector![10.0 * (10.0 * PI * now.time).sin(), 0.0, 0.0, 0.0])
        .with_contact(
            clutch(vector![-1.0, 1.0, 0.0, 0.0])?
                .with_load_fn(|now| 20.0 * (0.4 * PI * now.time).cos()),
        )?
        .with_contact(
            clutch(vector![0.0, -1.0, 1.0, 0.0])?.with_load_fn(|now| pressed_from(0.4, now.time)),
        )?
        .with_contact(
            clutch(vector![0.0, 0.0, -1.0, 1.0])?.with_load_fn(|now| pressed_from(0.9, now.time)),
        )?
        .with_breakpoints([0.4, 0.9])?
        .simulate(DURATION)?;

    for event in run.events() {
        println!("{:.6} s  clutch {}: {:?}", event.time, event.contact + 1, event.kind);
    }
    println!("The clutches' heat is {:.3?} J.", run.dissipation()?);

    let samples = run.samples(1500)?;
    let mut speeds = Panel::new("Each clutch locks its two shafts", "time (s)", "speed (rad/s)");
    let mut torques =
        Panel::new("A locked clutch carries what is needed", "time (s)", "torque (N·m)");
    for shaft in 0..4 {
        speeds = speeds.line(
            &format!("shaft {}", shaft + 1),
            samples.iter().map(|at| (at.time, at.velocity[shaft])),
        );
    }
    for clutch in 0..3 {
        torques = torques.line(
            &format!("clutch {}", clutch + 1),
            samples.iter().map(|at| (at.time, at.contacts[clutch].force[0])),
        );
    }
    plot::save(&support::plot_path("coupled_clutches"), 1, &[speeds, torques])
}
