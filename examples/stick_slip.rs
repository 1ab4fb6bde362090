//! A spring pulls a block over a floor: the exact stick-slip cycle beside the hand estimates.
//!
//! `cargo run --release --example stick_slip -- --help`

mod support;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use friction_models::prelude::*;
use friction_models::stick_slip::Regime;
use friction_models::{Cycle, CycleEstimate, Drake, Run, Sample};
use support::plot::{self, Panel};
use support::{GRAVITY, Outcome, figure};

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
    /// Also run the law's smooth form, which reaches its full force at this speed
    #[arg(long, value_name = "TRANSITION_VELOCITY", num_args = 0..=1, default_missing_value = "1e-4")]
    smooth: Option<f64>,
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

    let smooth_run = |transition: f64| -> Outcome<Run<f64>> {
        let law: Box<dyn Law<f64>> = match model {
            Friction::Coulomb => {
                Box::new(Coulomb::new(mu_static)?.with_transition_velocity(transition)?)
            }
            Friction::StaticKinetic => {
                Box::new(Drake::new(mu_static, options.mu_kinetic, transition)?)
            }
            Friction::Stribeck | Friction::Lugre => {
                Box::new(curve.with_transition_velocity(transition)?)
            }
        };
        Ok(block.simulate_smooth(&law, options.duration)?)
    };
    let smooth = options.smooth.map(smooth_run).transpose()?;

    report(&run, smooth.as_ref(), block.estimate(&levels).ok());
    match critical_velocity {
        Some(Some(0.0)) => println!("There is no stick-slip at any speed."),
        Some(Some(velocity)) => {
            println!("Stick-slip ends above a drive speed of {} m/s.", figure(velocity.abs()))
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
    let smooth_samples: Vec<Sample<f64>> =
        smooth.iter().flat_map(|run| run.samples(10_000)).collect();
    draw(&samples, &smooth_samples, (mu_static * load).copysign(options.velocity))
}

fn report(run: &Run<f64>, smooth: Option<&Run<f64>>, estimate: Option<CycleEstimate<f64>>) {
    if let Some(cycle) = run.cycle() {
        print_table(cycle, smooth.and_then(Run::cycle), estimate);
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
    println!("\nThe motion {}.", describe(run.regime()));
    if let Some(smooth) = smooth {
        let ahead = |run: &Run<f64>| run.at(run.duration()).map_or(f64::NAN, |end| end.position);
        println!("With the smooth law it {}.", describe(smooth.regime()));
        println!(
            "That block ends {} mm from the other.",
            figure(1e3 * (ahead(smooth) - ahead(run)))
        );
    }
    let energy = run.energy();
    let [work, stored, kinetic, dissipated] =
        [energy.drive_work, energy.stored, energy.kinetic, energy.dissipated].map(figure);
    println!(
        "The drive did {work} J of work: {stored} stored, {kinetic} kinetic, {dissipated} dissipated."
    );
}

fn print_table(
    cycle: Cycle<f64>,
    smooth: Option<Cycle<f64>>,
    estimate: Option<CycleEstimate<f64>>,
) {
    let names = [
        "period (s)",
        "frequency (Hz)",
        "jump (mm)",
        "stick time (s)",
        "slip time (s)",
        "time stuck (%)",
        "breakaway force (N)",
        "peak velocity (m/s)",
    ];
    let simulated = |cycle: Cycle<f64>| {
        let Cycle { period, frequency, jump, stick_time, slip_time, .. } = cycle;
        let rest = [100.0 * cycle.stick_fraction, cycle.breakaway_force, cycle.peak_velocity];
        [&[period, frequency, 1e3 * jump, stick_time, slip_time][..], &rest].concat()
    };
    let mut columns = vec![("simulated", simulated(cycle))];
    columns.extend(smooth.map(|cycle| ("smooth law", simulated(cycle))));
    if let Some(CycleEstimate { period, frequency, jump, stick_time, slip_time, .. }) = estimate {
        columns.push(("hand estimate", vec![period, frequency, 1e3 * jump, stick_time, slip_time]));
    }
    let titles: String = columns.iter().map(|(title, _)| format!("{title:>16}")).collect();
    println!("{:<22}{titles}", "stick-slip cycle");
    for (row, name) in names.into_iter().enumerate() {
        let values = columns.iter().filter_map(|(_, values)| values.get(row));
        let cells: String = values.map(|&value| format!("{:>16}", figure(value))).collect();
        println!("{name:<22}{cells}");
    }
}

fn describe(regime: Regime<f64>) -> String {
    match regime {
        Regime::AtRest => "has come to rest".into(),
        Regime::SteadySliding => "has settled into steady sliding".into(),
        Regime::Periodic { cycles: 1, .. } => "has settled, and every cycle is alike".into(),
        Regime::Periodic { cycles, period, .. } => {
            format!("has settled, and repeats every {cycles} cycles, or {} s", figure(period))
        }
        _ => "has not settled into rest, steady sliding or repeating stick-slip".into(),
    }
}

fn draw(samples: &[Sample<f64>], smooth: &[Sample<f64>], breakaway_force: f64) -> Outcome {
    let ends = [&samples[0], &samples[samples.len() - 1]];
    let mut position = Panel::new("The block sticks, then catches up", "time (s)", "position (mm)")
        .line("block", samples.iter().map(|at| (at.time, 1e3 * at.position)))
        .dashed("drive", ends.map(|at| (at.time, 1e3 * at.drive_position)));
    let mut force = Panel::new("The spring loads until breakaway", "time (s)", "force (N)")
        .line("spring", samples.iter().map(|at| (at.time, at.spring_force)))
        .dashed("breakaway", ends.map(|at| (at.time, breakaway_force)));
    if !smooth.is_empty() {
        position =
            position.line("smooth law", smooth.iter().map(|at| (at.time, 1e3 * at.position)));
        force = force.line("smooth law", smooth.iter().map(|at| (at.time, at.spring_force)));
    }
    plot::save(&support::plot_path("stick_slip"), 1, &[position, force])
}
