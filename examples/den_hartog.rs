//! A mass on a spring, shaken by a sine against Coulomb friction. Den Hartog (1931) gave its
//! amplitude in closed form for as long as it never stops. The simulation also finds it where the
//! mass does stop.

mod support;

use std::f64::consts::{PI, TAU};
use std::process::ExitCode;

use friction_models::prelude::*;
use friction_models::stick_slip::{Contact, Mechanism};
use support::Outcome;
use support::plot::{self, Panel};

/// The ratios of friction to the forcing amplitude. Below π/4 the resonance is unbounded.
const LEVELS: [f64; 3] = [0.2, 0.5, 0.85];
/// The number of forcing periods to simulate. The amplitude is measured over the last.
const PERIODS: f64 = 150.0;

fn main() -> ExitCode {
    support::exit_code(run())
}

/// The steady amplitude at this ratio of the forcing frequency to the natural one.
fn simulated(level: f64, ratio: f64) -> Outcome<f64> {
    let period = TAU / ratio;
    let run = Mechanism::new(1.0_f64, 0.0)?
        .with_force(|now| (ratio * now.time).sin() - now.position)
        .with_contact(Contact::dry(Coulomb::new(level)?, [1.0])?)?
        .simulate(PERIODS * period)?;
    let (lowest, highest) = run.range(run.end() - period, run.end())?;
    Ok((highest - lowest) / 2.0)
}

/// Den Hartog's amplitude, or `None` where the mass sticks as it reverses, which his form excludes.
fn closed_form(level: f64, ratio: f64) -> Option<f64> {
    let (gain, drag) = (1.0 / (1.0 - ratio * ratio), (PI / ratio / 2.0).tan() / ratio);
    let amplitude = (gain * gain - (level * drag).powi(2)).sqrt();
    (amplitude * ratio * ratio >= level).then_some(amplitude)
}

fn run() -> Outcome {
    let (mut panels, mut worst) = (Vec::new(), 0.0_f64);
    for (title, from, to) in [("Below resonance", 0.5, 0.9), ("Above resonance", 1.1, 1.8)] {
        let mut panel =
            Panel::new(title, "frequency / natural frequency", "amplitude / static deflection");
        let mut exact = Vec::new();
        for level in LEVELS {
            let mut curve = Vec::new();
            for ratio in support::evenly(from, to, 32) {
                let amplitude = simulated(level, ratio)?;
                if let Some(expected) = closed_form(level, ratio) {
                    worst = worst.max((amplitude / expected - 1.0).abs());
                    exact.push((ratio, expected));
                }
                curve.push((ratio, amplitude));
            }
            panel = panel.line(&format!("friction {level}"), curve);
        }
        panels.push(panel.dots("closed form (dots)", exact));
    }
    println!(
        "After {PERIODS} periods with no stop, the simulation is within {worst:.0e} of the closed form."
    );
    plot::save(&support::plot_path("den_hartog"), 2, &panels)
}
