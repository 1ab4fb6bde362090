//! A box on a slope: a smooth law lets it creep, and the same law with true sticking holds it.

mod support;

use std::process::ExitCode;

use friction_models::prelude::*;
use support::plot::{self, Panel};
use support::{GRAVITY, Outcome};

fn main() -> ExitCode {
    support::exit_code(run())
}

fn run() -> Outcome {
    let (mass, slope, dt) = (1.0, 20_f64.to_radians(), 1.0 / 60.0);
    let (downhill, load) = (mass * GRAVITY * slope.sin(), mass * GRAVITY * slope.cos());
    let floor = Coulomb::new(0.5)?;

    let mut sticking = Body::new(mass, 0.0)?.with_normal_load(load)?;
    let mut smooth = sticking;

    let (mut held, mut creeping, mut friction) = (vec![(0.0, 0.0)], vec![(0.0, 0.0)], 0.0);
    for minute in 1..=60 {
        for _ in 0..3600 {
            // As a `DryLaw`, friction is whatever holds the box.
            friction = sticking.step(&floor, downhill, dt);
            // As a `Law`, friction needs a velocity.
            smooth.step_smooth(&floor, downhill, dt);
        }
        held.push((f64::from(minute), 1e3 * sticking.position()));
        creeping.push((f64::from(minute), 1e3 * smooth.position()));
    }

    println!("1 kg on a 20° slope with μ = 0.5, after an hour:");
    println!("  smooth transition: {:.2} mm", 1e3 * smooth.position());
    println!("  true sticking:     {} mm, held by {:.3} N", 1e3 * sticking.position(), -friction);
    let panel = Panel::new("A box on a 20° slope", "time (minutes)", "distance (mm)")
        .line("true sticking (DryLaw)", held)
        .line("transition at 1 µm/s (Law)", creeping);
    plot::save(&support::plot_path("incline"), 1, &[panel])
}
