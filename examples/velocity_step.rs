//! The rock mechanic's experiment: step the load point's velocity and watch μ respond.
//!
//! `cargo run --release --example velocity_step -- --help`

mod support;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use friction_models::prelude::*;
use support::Outcome;
use support::plot::{self, Panel};

/// Steps the drive of a massless rate-and-state slider at t = 0. Any one unit of length will do.
#[derive(Parser)]
#[command(allow_negative_numbers = true)]
struct Options {
    /// How the state evolves
    #[arg(long, value_enum, default_value_t = Law::Aging)]
    evolution: Law,
    /// The coefficient before the step
    #[arg(long, default_value_t = 0.6)]
    mu0: f64,
    /// The direct effect
    #[arg(long, default_value_t = 0.01)]
    a: f64,
    /// The evolution effect
    #[arg(long, default_value_t = 0.005, allow_hyphen_values = true)]
    b: f64,
    /// The stress weakening of Nagata's law
    #[arg(long, default_value_t = 2.0)]
    c: f64,
    /// The characteristic slip distance
    #[arg(long, default_value_t = 10.0)]
    dc: f64,
    /// The stiffness, in μ per distance
    #[arg(long, default_value_t = 1e-3)]
    stiffness: f64,
    /// The steady velocity before the step, and the reference velocity
    #[arg(long, default_value_t = 1.0)]
    from: f64,
    /// The drive velocity after the step
    #[arg(long, default_value_t = 10.0, allow_hyphen_values = true)]
    to: f64,
    /// The time to simulate
    #[arg(long, default_value_t = 20.0)]
    duration: f64,
    /// Write N + 1 rows at even times
    #[arg(long, value_name = "N", default_value_t = 400, value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    samples: u32,
    /// Where the rows go
    #[arg(long, value_name = "FILE", default_value = "target/velocity_step.csv")]
    csv: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Law {
    Aging,
    Slip,
    Prz,
    Nagata,
}

fn main() -> ExitCode {
    support::exit_code(run(&Options::parse()))
}

fn run(options: &Options) -> Outcome {
    let rock = RateState::new(RateStateParameters {
        reference_friction: options.mu0,
        reference_velocity: options.from,
        direct_effect: options.a,
        evolution_effect: options.b,
        slip_distance: options.dc,
    })?
    .with_evolution(match options.evolution {
        Law::Aging => Evolution::Aging,
        Law::Slip => Evolution::Slip,
        Law::Prz => Evolution::PerrinRiceZheng,
        Law::Nagata => Evolution::Nagata { stress_weakening: options.c },
    })?;

    let run = Slider::new(options.stiffness, options.to)?.simulate(&rock, options.duration)?;

    let steady = rock.friction(&rock.steady_state(options.to), options.to);
    println!(
        "μ goes from {} to {:.6} in {} s.",
        options.mu0,
        run.at(options.duration)?.friction,
        options.duration
    );
    if steady.is_finite() {
        println!("Steady sliding at the new velocity has μ = {steady:.6}.");
    }
    match rock.critical_stiffness() {
        0.0 => println!("Sliding is stable at any stiffness."),
        critical => println!("Sliding is unstable below a stiffness of {critical:.4e}."),
    }

    let rows = run.samples(options.samples as usize).map(|at| [at.time, at.friction, at.velocity]);
    support::write_csv(&options.csv, ["time", "mu", "velocity"], rows)?;
    let level = |value: f64| [(0.0, value), (options.duration, value)];
    let friction = Panel::new("Friction rises at once, then evolves", "time (s)", "μ")
        .line("slider", run.samples(2000).map(|at| (at.time, at.friction)))
        .dashed("steady sliding", level(steady));
    let velocity = Panel::new("The slider follows the drive", "time (s)", "velocity")
        .line("slider", run.samples(2000).map(|at| (at.time, at.velocity)))
        .dashed("drive", level(options.to));
    plot::save(&support::plot_path("velocity_step"), 1, &[friction, velocity])
}
