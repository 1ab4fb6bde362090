//! A clutch brings an engine and its load to one speed, and then locks them together.

mod support;

use std::process::ExitCode;

use friction_models::prelude::*;
use support::Outcome;
use support::plot::{self, Panel};

const ENGINE_INERTIA: f64 = 0.2;
const LOAD_INERTIA: f64 = 1.0;
const ENGINE_TORQUE: f64 = 60.0;
const LOAD_TORQUE: f64 = -15.0;

fn main() -> ExitCode {
    support::exit_code(run())
}

fn run() -> Outcome {
    // Torque per newton of clamping force: the coefficient times the lining's radius.
    let lining = StaticKinetic::new(0.4 * 0.1, 0.3 * 0.1)?;
    let (mut engine, mut load, mut slip, dt) = (200.0, 0.0, 200.0, 1e-3);
    let (mut history, mut heat, mut locked_at) = (Vec::new(), 0.0, None);

    for step in 1..=4000 {
        let time = f64::from(step) * dt;
        let clamping_force = 3000.0 * (time / 0.5).min(1.0);
        engine += dt * ENGINE_TORQUE / ENGINE_INERTIA;
        load += dt * LOAD_TORQUE / LOAD_INERTIA;

        // The contact sees the two bodies' relative velocity and summed inverse masses.
        let hit = lining.resolve(&ContactStep {
            previous_velocity: slip,
            free_velocity: engine - load,
            inverse_mass: 1.0 / ENGINE_INERTIA + 1.0 / LOAD_INERTIA,
            load: clamping_force,
            dt,
        })?;
        heat -= hit.impulse * (slip + hit.velocity) / 2.0;
        slip = hit.velocity;
        load -= hit.impulse / LOAD_INERTIA;
        // Use the solver's slip instead of the impulse, so that locked speeds are exactly equal.
        engine = load + slip;

        if hit.stuck {
            locked_at.get_or_insert(time);
        }
        history.push([
            time,
            engine,
            load,
            -hit.impulse / dt,
            lining.breakaway_limits(&1.0, clamping_force),
        ]);
    }

    let locked_at = locked_at.ok_or("the clutch never locked")?;
    println!("The clutch locks at {locked_at:.3} s, having made {:.1} kJ of heat.", heat / 1e3);
    println!("At the end both turn at {load:.2} rad/s, with a slip of exactly {slip}.");

    let column = |index: usize| history.iter().map(move |row| (row[0], row[index]));
    let speeds = Panel::new("Two speeds become one", "time (s)", "speed (rad/s)")
        .line("engine", column(1))
        .line("load", column(2));
    let torque =
        Panel::new("Once locked, it carries only what is needed", "time (s)", "torque (N·m)")
            .line("clutch", column(3))
            .dashed("breakaway limit", column(4));
    plot::save(&support::plot_path("clutch"), 1, &[speeds, torque])
}
