//! Where a slide sticks and slips, and how far it jumps, over drive speed and stiffness.
//!
//! Each cell is one simulation. The line is `critical_velocity`, which gives the boundary without
//! that sweep. A stiffer drive shrinks the jumps, and a faster one ends them.

mod support;

use std::process::ExitCode;

use friction_models::prelude::*;
use support::heat::Heat;
use support::plot::{self, Panel};
use support::{GRAVITY, Outcome, exit_code, plot_path};

const MASS: f64 = 1.0;
const DAMPING: f64 = 6.0;

fn slide(stiffness: f64, speed: f64) -> Outcome<SpringBlock<f64>> {
    let block = SpringBlock::new(MASS, stiffness, speed)?;
    Ok(block.with_normal_load(MASS * GRAVITY)?.with_damping(DAMPING)?)
}

/// The jump of the steady cycle, or `None` if the slide settles into smooth motion.
fn jump(guide: &StaticKinetic<f64>, stiffness: f64, speed: f64) -> Outcome<Option<f64>> {
    let block = slide(stiffness, speed)?;
    let run = block.simulate(guide, 10.0 * block.estimate(guide)?.period)?;
    Ok(run.cycle().map(|cycle| cycle.jump))
}

fn run() -> Outcome {
    let guide = StaticKinetic::new(0.5, 0.3)?;

    // Both axes, and the colour, are decimal logarithms.
    let heat = Heat::sample("log₁₀ jump (mm)", -3.0..-1.0, 1.5..5.0, |speed, stiffness| {
        let jump = jump(&guide, 10_f64.powf(stiffness), 10_f64.powf(speed))?;
        Ok(jump.map(|jump| (1e3 * jump).log10()))
    })?;

    let mut border = Vec::new();
    println!("stiffness (N/m)  critical speed (mm/s)  jump at 1 mm/s (mm)");
    for tenths in 15..=50 {
        let stiffness = 10_f64.powf(f64::from(tenths) / 10.0);
        let critical = slide(stiffness, 1.0)?.critical_velocity(&guide)?;
        let critical = critical.ok_or("no speed ends stick-slip")?;
        border.push((critical.log10(), stiffness.log10()));
        if tenths % 10 == 0 {
            let slow_jump = jump(&guide, stiffness, 1e-3)?.unwrap_or(0.0);
            println!("{stiffness:>15.0} {:>22.1} {:>20.3}", 1e3 * critical, 1e3 * slow_jump);
        }
    }

    let title = "Stick-slip in colour, smooth sliding in white";
    let map = Panel::new(title, "log₁₀ drive speed (m/s)", "log₁₀ stiffness (N/m)")
        .heat(heat)
        .line("critical speed", border);
    plot::save(&plot_path("stability_map"), 1, &[map])
}

fn main() -> ExitCode {
    exit_code(run())
}
