//! What memory adds to friction: presliding, lag, rate-dependent breakaway and drift.

mod support;

use std::f64::consts::TAU;
use std::process::ExitCode;

use friction_models::prelude::*;
use support::plot::{self, Panel};
use support::{Outcome, evenly};

type Points = Vec<(f64, f64)>;

fn main() -> ExitCode {
    support::exit_code(run())
}

fn run() -> Outcome {
    let curve = Stribeck::new(1.5, 1.0, 1e-3)?;
    let bare = LuGre::new(curve, 1e5)?;
    let lugre = bare.with_bristle_damping(1e5_f64.sqrt())?.with_viscous(0.4)?;
    let elastic = ElastoPlastic::new(lugre, 7e-6)?;
    let maxwell = MaxwellSlip::new(curve, [5e4, 3e4, 1.3e4, 0.7e4], [0.2, 0.3, 0.25, 0.25], 500.0)?;

    let presliding = Panel::new("Presliding: an inner loop", "position (µm)", "resistance (N)")
        .line("LuGre", presliding_loop(&bare))
        .line("Maxwell slip, whose loop closes", presliding_loop(&maxwell));

    let steady = evenly(2e-4, 2.2e-3, 100).map(|speed| (1e3 * speed, -curve.force(speed)));
    let lag = Panel::new("Frictional lag in LuGre", "velocity (mm/s)", "resistance (N)")
        .dashed("steady curve", steady)
        .line("2 Hz", lag_loop(&bare, 2.0))
        .line("8 Hz", lag_loop(&bare, 8.0));

    let forces: Outcome<Points> =
        evenly(0.5, 30.0, 30).map(|rate| Ok((rate, breakaway_force(&lugre, rate)?))).collect();
    let breakaway =
        Panel::new("A faster push breaks away sooner", "force rate (N/s)", "breakaway force (N)")
            .line("", forces?);

    let (drifting, holding) = (vibrate(&lugre)?, vibrate(&elastic)?);
    for (name, path) in [("LuGre", &drifting), ("elasto-plastic", &holding)] {
        let per_cycle = path[path.len() - 1].1 - path[path.len() - 1001].1;
        println!("{name:<15} drifts {:.2} µm a cycle under 0.5 ± 0.1 N", per_cycle.abs());
    }
    let drift =
        Panel::new("Drift under vibration, far below breakaway", "time (s)", "position (µm)")
            .line("LuGre", drifting)
            .line("elasto-plastic", holding);

    plot::save(&support::plot_path("hysteresis"), 2, &[presliding, lag, breakaway, drift])
}

/// Moves slowly out and back, with a small loop on the way.
fn presliding_loop(law: &impl StatefulLaw<f64>) -> Points {
    let (mut state, mut position, mut points) = (law.rest_state(), 0.0, vec![(0.0, 0.0)]);
    for target in [30e-6, -10e-6, 8e-6, -30e-6, 30e-6] {
        let velocity = (target - position) / 2.0;
        for _ in 0..200 {
            position += velocity * 0.01;
            points.push((1e6 * position, -law.step(&mut state, velocity, 0.01)));
        }
    }
    points
}

/// Slides one way at a speed that oscillates, and returns the second cycle.
fn lag_loop(law: &LuGre<f64>, frequency: f64) -> Points {
    let mut state = law.steady_state(1.2e-3);
    let swings = evenly(0.0, 2.0 * TAU, 1000).map(|phase| {
        let velocity = 1.2e-3 + 1e-3 * phase.sin();
        (1e3 * velocity, -law.step(&mut state, velocity, 2e-3 / frequency))
    });
    swings.collect::<Points>().split_off(500)
}

/// Pushes 1 kg with a force that rises at `rate`, and returns the peak friction force.
fn breakaway_force(law: &LuGre<f64>, rate: f64) -> Outcome<f64> {
    let (mut body, mut state, dt) = (Body::new(1.0, 0.0)?, law.rest_state(), 2e-4 / rate);
    let resistances =
        evenly(0.0, 2.0, 10_000).map(|push| -body.step_stateful(law, &mut state, push, dt));
    Ok(resistances.fold(0.0, f64::max))
}

/// Loads 1 kg to a third of breakaway, then varies the force by ±0.1 N at 1 Hz, in 1 ms steps.
fn vibrate(law: &impl StatefulLaw<f64>) -> Outcome<Points> {
    let (mut body, mut state) = (Body::new(1.0, 0.0)?, law.rest_state());
    let path = evenly(0.0, 8.0, 8000).map(|time| {
        let push = if time < 1.0 { 0.5 * time } else { 0.5 + 0.1 * (TAU * time).sin() };
        body.step_stateful(law, &mut state, push, 1e-3);
        (time, 1e6 * body.position())
    });
    Ok(path.collect())
}
