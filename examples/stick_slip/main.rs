//! A spring pulls a block over a floor: the exact stick-slip cycle beside the hand estimates.
//!
//! `cargo run --release --example stick_slip -- --help`

#[path = "../support/mod.rs"]
mod support;

mod duration;
mod options;
#[cfg(test)]
mod tests;

use std::process::ExitCode;

use clap::Parser;
use friction_models::prelude::*;
use friction_models::stick_slip::Regime;
use friction_models::{Cycle, CycleEstimate, Drake, Error, Run, Sample};

use duration::{refuse_early, trial_run, why_no_cycle};
use options::{Friction, Options};
use support::plot::{self, Panel};
use support::{GRAVITY, Outcome, figure};

/// LuGre's σ0 per unit of load, in 1/m. The bristles give 5 µm at a coefficient of 0.5.
const BRISTLE_STIFFNESS: f64 = 1e5;

fn main() -> ExitCode {
    support::exit_code(run(&Options::parse()))
}

fn block(options: &Options) -> Result<SpringBlock<f64>, Error> {
    SpringBlock::new(options.mass, options.stiffness, options.velocity)?
        .with_normal_load(options.mass * GRAVITY)?
        .with_damping(options.damping)
}

fn levels(options: &Options) -> Result<StaticKinetic<f64>, Error> {
    StaticKinetic::new(options.mu_static(), options.mu_kinetic)
}

fn curve(options: &Options) -> Result<Stribeck<f64>, Error> {
    Stribeck::new(options.mu_static(), options.mu_kinetic, options.stribeck_velocity())
}

/// Runs the chosen law. A dry law truly sticks, and LuGre's bristles deflect instead.
fn simulate(options: &Options, block: SpringBlock<f64>, duration: f64) -> Result<Run<f64>, Error> {
    match options.model() {
        Friction::StaticKinetic | Friction::Coulomb => block.simulate(&levels(options)?, duration),
        Friction::Stribeck => block.simulate(&curve(options)?, duration),
        Friction::Lugre => {
            let bristles = LuGre::new(curve(options)?, BRISTLE_STIFFNESS)?
                .with_bristle_damping(2.0 * (BRISTLE_STIFFNESS / GRAVITY).sqrt())?;
            block.simulate_stateful(&bristles, duration)
        }
    }
}

/// The law's smooth form, which creeps below the transition velocity where it would have stuck.
fn smooth_law(options: &Options, transition: f64) -> Result<Box<dyn Law<f64>>, Error> {
    Ok(match options.model() {
        Friction::Coulomb => {
            Box::new(Coulomb::new(options.mu_kinetic)?.with_transition_velocity(transition)?)
        }
        Friction::StaticKinetic => {
            Box::new(Drake::new(options.mu_static(), options.mu_kinetic, transition)?)
        }
        Friction::Stribeck | Friction::Lugre => {
            Box::new(curve(options)?.with_transition_velocity(transition)?)
        }
    })
}

/// The usual hand estimates of the cycle. A drive that stands still has none.
fn estimate(options: &Options) -> Option<CycleEstimate<f64>> {
    block(options).ok()?.estimate(&levels(options).ok()?).ok()
}

/// Tells which drive speed ends stick-slip. The library finds that for dry laws only.
fn critical_speed(options: &Options) -> Result<Option<String>, Error> {
    let critical = match options.model() {
        Friction::StaticKinetic | Friction::Coulomb => {
            block(options)?.critical_velocity(&levels(options)?)
        }
        Friction::Stribeck => block(options)?.critical_velocity(&curve(options)?),
        Friction::Lugre => return Ok(None),
    };
    Ok(Some(match critical {
        Ok(Some(0.0)) => "There is no stick-slip at any speed.".into(),
        Ok(Some(velocity)) => {
            format!("Stick-slip ends above a drive speed of {} m/s.", figure(velocity.abs()))
        }
        Ok(None) => "No drive speed ends stick-slip; that takes damping.".into(),
        Err(_) => "The drive speed that ends stick-slip could not be found.".into(),
    }))
}

fn run(options: &Options) -> Outcome {
    for note in options.notes() {
        eprintln!("note: {note}");
    }
    let (run, smooth) = runs(options)?;
    println!("{}", report(options, &run, smooth.as_ref())?);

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
    draw(&samples, &smooth_samples, static_limit(options).copysign(options.velocity))
}

/// The run that was asked for, and the smooth law's if that was too. Errors name the flags.
fn runs(options: &Options) -> Result<(Run<f64>, Option<Run<f64>>), String> {
    let explain = |error: Error| {
        let cycle = trial_run(options).and_then(|trial| trial.cycle());
        options.explain(&error, cycle.map(|cycle| cycle.period))
    };
    let block = block(options).map_err(explain)?;
    let law =
        options.smooth.map(|speed| smooth_law(options, speed)).transpose().map_err(explain)?;
    let run = refuse_early(block, options.duration, |block, time| simulate(options, block, time))
        .map_err(explain)?;
    let smooth_run = |law| {
        refuse_early(block, options.duration, |block, time| block.simulate_smooth(&law, time))
    };
    let smooth = law.map(smooth_run).transpose();
    Ok((run, smooth.map_err(|error| format!("with --smooth, {}", options.explain(&error, None)))?))
}

/// The most force that static friction holds, in newtons.
fn static_limit(options: &Options) -> f64 {
    options.mu_static() * (options.mass * GRAVITY)
}

fn report(options: &Options, run: &Run<f64>, smooth: Option<&Run<f64>>) -> Outcome<String> {
    let mut lines = match run.cycle() {
        Some(cycle) => table(options, cycle, smooth.and_then(Run::cycle)),
        None => why_no_cycle(options, run),
    };
    if let Some(cycle) = run.cycle().filter(|_| options.model() == Friction::Lugre) {
        let friction = -run.at((cycle.start + cycle.period).min(run.duration()))?.friction_force;
        lines.push(format!(
            "\nBristles have no sharp breakaway, so a slip counts from when the block is as fast as \
             the drive.\nThe spring's force peaks then. Friction takes {} N of it (the static \
             limit is {} N,\nand the bristles' own damping can add to that). The block's inertia \
             and --damping take the rest.",
            figure(friction),
            figure(static_limit(options))
        ));
    }
    lines.push(format!("\nThe motion {}.", describe(run)));
    if let Some(smooth) = smooth {
        let ahead = smooth.at(smooth.duration())?.position - run.at(run.duration())?.position;
        lines.push(format!("With the smooth law it {}.", describe(smooth)));
        lines.push(format!("That block ends {} mm from the other.", figure(1e3 * ahead)));
    }
    let energy = run.energy();
    let account = [energy.drive_work, energy.stored, energy.kinetic, energy.dissipated];
    let [work, stored, kinetic, dissipated] = account.map(figure);
    lines.push(if account.iter().all(|joules| joules.is_finite()) {
        format!(
            "The drive did {work} J of work: {stored} stored, {kinetic} kinetic, {dissipated} dissipated."
        )
    } else {
        "The energy account overflows; look for an extreme value among the flags.".into()
    });
    lines.extend(critical_speed(options)?);
    Ok(lines.join("\n"))
}

/// The cycle's figures, beside those of the smooth law and the hand estimates.
fn table(options: &Options, cycle: Cycle<f64>, smooth: Option<Cycle<f64>>) -> Vec<String> {
    let names = [
        "period (s)",
        "frequency (Hz)",
        "jump (mm)",
        "stick time (s)",
        "slip time (s)",
        "time stuck (%)",
        "breakaway force (N)",
        "peak spring force (N)",
        "peak velocity (m/s)",
    ];
    // A law that creeps has no breakaway. Its slip counts from when the block reaches the drive's
    // speed, and so its `breakaway_force` is the peak of the spring's force.
    let simulated = |cycle: Cycle<f64>, creeps: bool| {
        let Cycle { period, frequency, jump, stick_time, slip_time, .. } = cycle;
        let first = [period, frequency, 1e3 * jump, stick_time, slip_time].map(Some);
        let rest = [
            Some(100.0 * cycle.stick_fraction),
            (!creeps).then_some(cycle.breakaway_force),
            creeps.then_some(cycle.breakaway_force),
            Some(cycle.peak_velocity),
        ];
        [&first[..], &rest].concat()
    };
    let mut columns = vec![("simulated", simulated(cycle, options.model() == Friction::Lugre))];
    columns.extend(smooth.map(|cycle| ("smooth law", simulated(cycle, true))));
    if let Some(CycleEstimate { period, frequency, jump, stick_time, slip_time, .. }) =
        estimate(options)
    {
        let values = [period, frequency, 1e3 * jump, stick_time, slip_time];
        columns.push(("hand estimate", values.map(Some).into()));
    }
    let titles: String = columns.iter().map(|(title, _)| format!("{title:>16}")).collect();
    let mut lines = vec![format!("{:<22}{titles}", "stick-slip cycle")];
    for (row, name) in names.into_iter().enumerate() {
        let cell = |values: &[Option<f64>]| values.get(row).copied().flatten().map(figure);
        let cells: String = columns
            .iter()
            .map(|(_, values)| format!("{:>16}", cell(values).unwrap_or_default()))
            .collect();
        if !cells.trim().is_empty() {
            lines.push(format!("{name:<22}{}", cells.trim_end()));
        }
    }
    lines
}

fn describe(run: &Run<f64>) -> String {
    match run.regime() {
        Regime::AtRest => "has come to rest".into(),
        Regime::SteadySliding => "has settled into steady sliding".into(),
        Regime::Periodic { period, .. } if run.cycle().is_none() => {
            format!("has settled into an oscillation that repeats every {} s", figure(period))
        }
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
