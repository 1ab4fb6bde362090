//! Three ways to a ratio of 36 for a hoist: spur stages, planetary stages and a worm.
//!
//! The spur train wastes the least. The worm wastes most of the power, but holds the load when
//! the motor is switched off.

mod support;

use std::process::ExitCode;

use friction_models::prelude::*;
use support::plot::{self, Panel};
use support::{Outcome, exit_code, plot_path};

/// The torque of the hanging load on the drum, in N·m.
const LOAD: f64 = 36.0;

/// Adds bearing drag, backlash, and a mesh ripple of 20 % of the stage's loss.
fn real_stage(gear: Gear<f64>, teeth: f64) -> Outcome<Gear<f64>> {
    Ok(gear.with_drag(0.01)?.with_backlash(2e-3)?.with_ripple(0.2)?.with_teeth(teeth)?)
}

/// The drum's angle as the motor lifts the load for half a second, and is then switched off.
fn lift_and_let_go(gearbox: &[Gear<f64>]) -> Outcome<Vec<(f64, f64)>> {
    let mut hoist = Drivetrain::new(gearbox, 2e-3, 1.0)?;
    let lifting = gearbox.input_torque(LOAD, 1.0) + 0.5;
    let mut path = Vec::new();
    for millisecond in 0..1000 {
        path.push((1e-3 * f64::from(millisecond), hoist.output_angle()));
        // Steps of 20 µs resolve the ripple of each tooth.
        for _ in 0..50 {
            hoist.step(if millisecond < 500 { lifting } else { 0.0 }, LOAD, 2e-5);
        }
    }
    Ok(path)
}

fn run() -> Outcome {
    let spur = |ratio| real_stage(Gear::spur(ratio)?, 17.0);
    let gearboxes = [
        ("spur", vec![spur(3.0)?, spur(3.0)?, spur(4.0)?]),
        ("planetary", vec![real_stage(Gear::planetary(6.0)?, 10.0)?; 2]),
        ("worm", vec![real_stage(Gear::worm(36.0, 3.0_f64.to_radians(), 0.1)?, 1.0)?]),
    ];

    let mut efficiency = Panel::new("Drag tells at light loads", "load (N·m)", "efficiency");
    let mut holding =
        Panel::new("It holds between lifting and lowering", "load (N·m)", "motor torque (N·m)");
    let mut ripple =
        Panel::new("Mesh ripple while lifting", "motor angle (rad)", "torque (% of the mean)");
    let mut drum = Panel::new("The motor is switched off at 0.5 s", "time (s)", "drum angle (rad)");

    println!(
        "gearbox    forward  backward  backlash (mrad)  holds {LOAD} N·m between  self-locking"
    );
    for (name, gearbox) in &gearboxes {
        let (lowering, lifting) = gearbox.holding_range(LOAD).into_inner();
        println!(
            "{name:<10} {:>7.3} {:>9.3} {:>16.2} {lowering:>11.3} and {lifting:.3}  {}",
            gearbox.efficiency(),
            gearbox.backward_efficiency(),
            1e3 * gearbox.backlash(),
            gearbox.is_self_locking(),
        );

        let loads = || (0..=200).map(|index| LOAD * f64::from(index) / 200.0);
        let torque = |load, velocity| gearbox.input_torque(load, velocity);
        let ideal = |load| load / gearbox.ratio();
        efficiency =
            efficiency.line(name, loads().map(|load| (load, ideal(load) / torque(load, 1.0))));
        holding = holding
            .line(name, loads().map(|load| (load, torque(load, 1.0))))
            .dashed("", loads().map(|load| (load, torque(load, -1.0))));
        let angles = (0..1300).map(|index| 0.005 * f64::from(index));
        let wobble = |angle| (angle, 100.0 * gearbox.input_torque_at(LOAD, 1.0, angle) / lifting);
        ripple = ripple.line(name, angles.map(wobble));
        drum = drum.line(name, lift_and_let_go(gearbox)?);
    }
    plot::save(&plot_path("gearbox"), 2, &[efficiency, holding, ripple, drum])
}

fn main() -> ExitCode {
    exit_code(run())
}
