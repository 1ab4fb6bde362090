//! A spring pulls a block over a floor: the exact stick-slip cycle beside the hand estimates.
//!
//! `cargo run --release --example stick_slip -- --help`

mod support;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use friction_models::prelude::*;
use friction_models::{CycleEstimate, Run, Sample};
use support::plot::{self, Panel};
use support::{GRAVITY, Outcome};

/// Simulates a block that a spring pulls over a level floor. All units are SI.
#[derive(Parser)]
#[command(allow_negative_numbers = true)]
struct Options {
    /// The block's mass
    #[arg(long, default_value_t = 1.0)]
    mass: f64,
    /// The spring's stiffness
    #[arg(long, default_value_t = 1000.0)]
    stiffness: f64,
    /// The velocity of the spring's far end
    #[arg(long, default_value_t = 0.01, allow_hyphen_values = true)]
    velocity: f64,
    /// The coefficient of friction at rest
    #[arg(long, default_value_t = 0.5)]
    mu_static: f64,
    /// The coefficient of friction while sliding
    #[arg(long, default_value_t = 0.3)]
    mu_kinetic: f64,
    /// Viscous damping between block and floor
    #[arg(long, default_value_t = 0.0)]
    damping: f64,
    /// The time to simulate
    #[arg(long, default_value_t = 10.0)]
    duration: f64,
    /// The friction law [default: static-kinetic, or stribeck if given a Stribeck velocity]
    #[arg(long, value_enum)]
    model: Option<Friction>,
    /// The speed over which stribeck and lugre fall from static to kinetic [default: 0.01]
    #[arg(long)]
    stribeck_velocity: Option<f64>,
    /// Also write the samples to this file
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Friction {
    /// One level at rest and one while sliding
    StaticKinetic,
    /// The kinetic level throughout
    Coulomb,
    /// A smooth fall from one level to the other
    Stribeck,
    /// That fall on critically damped bristles of stiffness 1e5 per metre
    Lugre,
}

const BRISTLE_STIFFNESS: f64 = 1e5;

fn main() -> ExitCode {
    support::exit_code(run(&Options::parse()))
}

fn run(options: &Options) -> Outcome {
    let load = options.mass * GRAVITY;
    let block = SpringBlock::new(options.mass, options.stiffness, options.velocity)?
        .with_normal_load(load)?
        .with_damping(options.damping)?;
    let model = options.model.unwrap_or(if options.stribeck_velocity.is_some() {
        Friction::Stribeck
    } else {
        Friction::StaticKinetic
    });
    let mu_static = if model == Friction::Coulomb { options.mu_kinetic } else { options.mu_static };
    let levels = StaticKinetic::new(mu_static, options.mu_kinetic)?;
    let curve =
        Stribeck::new(mu_static, options.mu_kinetic, options.stribeck_velocity.unwrap_or(0.01))?;

    let (run, critical_velocity) = match model {
        Friction::StaticKinetic | Friction::Coulomb => {
            (block.simulate(&levels, options.duration)?, Some(block.critical_velocity(&levels)?))
        }
        Friction::Stribeck => {
            (block.simulate(&curve, options.duration)?, Some(block.critical_velocity(&curve)?))
        }
        Friction::Lugre => {
            let bristles = LuGre::new(curve, BRISTLE_STIFFNESS)?
                .with_bristle_damping(2.0 * (BRISTLE_STIFFNESS / GRAVITY).sqrt())?;
            (block.simulate_stateful(&bristles, options.duration)?, None)
        }
    };

    report(&run, block.estimate(&levels).ok());
    match critical_velocity {
        Some(Some(0.0)) => println!("There is no stick-slip at any speed."),
        Some(Some(velocity)) => {
            println!("Stick-slip ends above a drive speed of {:.6} m/s.", velocity.abs())
        }
        Some(None) => println!("No drive speed ends stick-slip; that takes damping."),
        None => {}
    }

    let samples: Vec<Sample<f64>> = run.samples(10_000).collect();
    if let Some(path) = &options.csv {
        let header = [
            "time",
            "position",
            "velocity",
            "drive_position",
            "spring_force",
            "friction_force",
            "stuck",
        ];
        let row = |at: &Sample<f64>| {
            [
                at.time,
                at.position,
                at.velocity,
                at.drive_position,
                at.spring_force,
                at.friction_force,
                at.stuck.into(),
            ]
        };
        support::write_csv(path, header, samples.iter().map(row))?;
    }
    draw(&samples, (mu_static * load).copysign(options.velocity))
}

fn report(run: &Run<f64>, estimate: Option<CycleEstimate<f64>>) {
    if let (Some(cycle), Some(estimate)) = (run.cycle(), estimate) {
        println!("{:<24}{:>14}{:>16}", "stick-slip cycle", "simulated", "hand estimate");
        let rows = [
            ("period (s)", cycle.period, Some(estimate.period)),
            ("frequency (Hz)", cycle.frequency, Some(estimate.frequency)),
            ("jump (mm)", 1e3 * cycle.jump, Some(1e3 * estimate.jump)),
            ("stick time (s)", cycle.stick_time, Some(estimate.stick_time)),
            ("slip time (s)", cycle.slip_time, Some(estimate.slip_time)),
            ("time stuck (%)", 100.0 * cycle.stick_fraction, None),
            ("breakaway force (N)", cycle.breakaway_force, None),
            ("peak velocity (m/s)", cycle.peak_velocity, None),
        ];
        for (name, simulated, estimated) in rows {
            println!(
                "{name:<24}{simulated:>14.6}{}",
                estimated.map_or(String::new(), |value| format!("{value:>16.6}"))
            );
        }
    } else if run.events().is_empty() {
        println!("No stick-slip cycle: the block does not break away within {} s.", run.duration());
    } else if run.at(run.duration()).is_ok_and(|end| end.stuck) {
        println!(
            "No complete stick-slip cycle within {} s; try a longer --duration.",
            run.duration()
        );
    } else {
        println!("No stick-slip cycle: the block is still sliding at {} s.", run.duration());
    }
    let energy = run.energy();
    println!(
        "\nThe drive did {:.6} J of work: {:.6} stored, {:.6} kinetic, {:.6} dissipated.",
        energy.drive_work, energy.stored, energy.kinetic, energy.dissipated
    );
}

fn draw(samples: &[Sample<f64>], breakaway_force: f64) -> Outcome {
    let over_time =
        |value: fn(&Sample<f64>) -> f64| samples.iter().map(move |at| (at.time, value(at)));
    let ends = [&samples[0], &samples[samples.len() - 1]];
    let position = Panel::new("The block sticks, then catches up", "time (s)", "position (mm)")
        .line("block", over_time(|at| 1e3 * at.position))
        .dashed("drive", ends.map(|at| (at.time, 1e3 * at.drive_position)));
    let force = Panel::new("The spring loads until breakaway", "time (s)", "force (N)")
        .line("spring", over_time(|at| at.spring_force))
        .dashed("breakaway", ends.map(|at| (at.time, breakaway_force)));
    plot::save(&support::plot_path("stick_slip"), 1, &[position, force])
}
