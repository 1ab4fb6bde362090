//! Force against velocity for each law, and why a skate does not slide where it is pushed.

mod support;

use std::f64::consts::TAU;
use std::process::ExitCode;

use friction_models::prelude::*;
use friction_models::{BrownMcPhee, Drake, Simscape, Tabulated};
use support::plot::{self, Panel};
use support::{Outcome, evenly};

fn main() -> ExitCode {
    support::exit_code(run())
}

/// The resistance, which is the negative of the force on the body.
fn curve(law: &impl Law<f64>, top_speed: f64) -> Vec<(f64, f64)> {
    evenly(-top_speed, top_speed, 1000).map(|velocity| (velocity, -law.force(velocity))).collect()
}

fn panel(title: &str) -> Panel {
    Panel::new(title, "velocity (m/s)", "resistance (N)")
}

fn run() -> Outcome {
    let coulomb = Coulomb::new(1.0)?;
    let stribeck = Stribeck::new(1.5, 1.0, 0.1)?;
    let viscous = Viscous::new(0.6)?;
    let seal = Asymmetric::new(Coulomb::new(0.7)?, Coulomb::new(1.8)?);
    let laws = panel("Laws without memory")
        .line("Coulomb", curve(&coulomb, 1.0))
        .line("Stribeck plus viscous", curve(&stribeck.plus(viscous), 1.0))
        .line("viscous", curve(&viscous, 1.0))
        .line("asymmetric", curve(&seal, 1.0));

    let soft = coulomb.with_transition_velocity(0.01)?;
    let transitions = panel("Transitions through rest")
        .line("linear", curve(&soft, 0.03))
        .line("polynomial", curve(&soft.with_transition(Transition::Polynomial), 0.03))
        .line("tanh", curve(&soft.with_transition(Transition::Tanh), 0.03));

    let table = Tabulated::new([0.0, 0.2, 0.6], [1.3, 0.8, 0.9])?;
    let imported = panel("Curves from other tools")
        .line("Simscape", curve(&Simscape::new(1.5, 1.0, 0.1)?, 0.6))
        .line("Drake", curve(&Drake::new(1.5, 1.0, 0.1)?, 0.6))
        .line("Brown and McPhee", curve(&BrownMcPhee::new(1.5, 1.0, 0.1)?, 0.6))
        .line("table", curve(&table, 0.6));

    let skate = Coulomb::new([1.0, 0.2])?;
    let force_at = |angle: f64| skate.force([angle.cos(), angle.sin()]).into();
    let diagonal = skate.force([1.0, 1.0]);
    let ellipse =
        Panel::new("A skate's force ellipse", "x: across the blade (N)", "y: along the blade (N)")
            .line("force at every heading", evenly(0.0, TAU, 1000).map(force_at))
            .dashed("a heading of 45°", [(0.0, 0.0), (0.92, 0.92)])
            .line("the force that it meets", [(0.0, 0.0), diagonal.into()])
            .dots("", [diagonal.into()]);
    println!(
        "Sliding at 45°, the skate feels ({:.5}, {:.5}) N: nearly all across the blade.",
        diagonal[0], diagonal[1]
    );

    plot::save(&support::plot_path("friction_curves"), 2, &[laws, transitions, imported, ellipse])
}
