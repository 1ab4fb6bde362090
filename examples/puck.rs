//! A puck slides and spins. With one law for both motions they stop together, and with separate
//! laws they do not.

mod support;

use std::process::ExitCode;

use friction_models::law::PerAxis;
use friction_models::prelude::*;
use support::plot::{self, Panel};
use support::{GRAVITY, Outcome};

const MASS: f64 = 0.17;
const RADIUS: f64 = 0.038;
const FRICTION: f64 = 0.1;
const DT: f64 = 1e-3;

/// Rows of the time, the centre's speed and the rim's speed, until the puck is at rest.
fn throw(ice: &impl DryLaw<f64, [f64; 3]>) -> Outcome<Vec<[f64; 3]>> {
    let (mobility, spin_mobility) = (1.0 / MASS, 2.0 / (MASS * RADIUS * RADIUS));
    let inverse_mass = [[mobility, 0.0, 0.0], [0.0, mobility, 0.0], [0.0, 0.0, spin_mobility]];
    // Along x, along y, and the spin.
    let (mut velocity, mut history) = ([1.0, 0.0, 60.0], Vec::new());
    loop {
        history.push([history.len() as f64 * DT, velocity[0], velocity[2] * RADIUS]);
        if velocity == [0.0; 3] {
            return Ok(history);
        }
        let step = ContactStep {
            previous_velocity: velocity,
            free_velocity: velocity,
            inverse_mass,
            load: MASS * GRAVITY,
            dt: DT,
        };
        velocity = ice.resolve(&step)?.velocity;
    }
}

fn run() -> Outcome {
    let together = throw(&Coulomb::disc(FRICTION, RADIUS)?)?;
    let (sliding, twisting) = (Coulomb::new(FRICTION)?, Coulomb::twisting(FRICTION, RADIUS)?);
    let apart = throw(&PerAxis::new([sliding, sliding, twisting])?)?;

    let mut panels = Vec::new();
    println!("{:<28}slide stops  spin stops  distance", "");
    for (title, history) in [("One law for slide and spin", together), ("A law for each", apart)] {
        let column = |index: usize| history.iter().map(move |row| (row[0], row[index]));
        let stop =
            |index: usize| column(index).find(|(_, speed)| *speed == 0.0).map_or(0.0, |row| row.0);
        let distance: f64 = column(1).map(|(_, speed)| speed * DT).sum();
        println!("{title:<28}{:>9.3} s{:>10.3} s{distance:>8.3} m", stop(1), stop(2));
        panels.push(
            Panel::new(title, "time (s)", "speed (m/s)")
                .line("centre", column(1))
                .line("rim, by the spin", column(2)),
        );
    }
    plot::save(&support::plot_path("puck"), 1, &panels)
}

fn main() -> ExitCode {
    support::exit_code(run())
}
