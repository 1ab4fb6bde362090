//! From a measured log to a ready law: `cargo run --release --example calibrate -- FILE`.
//!
//! With no file it calibrates a small simulated joint. docs/calibration.md describes the flags
//! and the files that it reads.

mod dialect;
mod options;
mod output;
mod picture;
mod simulated;
#[path = "../support/mod.rs"]
mod support;
mod table;
#[cfg(test)]
mod tests;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;
use friction_models::fit::{DwellLog, Fit, Fitter, Loss, Samples, Smoothing, Trajectory};
use indicatif::{ProgressBar, ProgressStyle};

use options::{Options, Role};
use support::Outcome;
use table::Table;

fn main() -> ExitCode {
    support::exit_code(run(&Options::parse()))
}

fn run(options: &Options) -> Outcome {
    let text = match &options.file {
        Some(path) => table::read_text(path)?,
        None => simulated::log()?,
    };
    let table = Table::parse(&text, &options.columns(), options.decimal_comma)?;
    let mut notes = table.notes.clone();
    if options.file.is_none() {
        notes.push(simulated::NOTICE.into());
    }
    notes.iter().for_each(|note| eprintln!("note: {note}"));

    let samples = prepare(options, &table).map_err(|error| table.locate(error))?;
    let fit = calibrate(options, &samples)?;
    let report =
        if options.json { output::json(&fit, &notes)? } else { output::text(&fit, &samples)? };
    let plot = options.plot.clone().unwrap_or_else(|| support::plot_path("calibrate"));
    picture::save(&plot, &fit, &samples, options.file.is_none())?;
    Ok(writeln!(std::io::stdout(), "{report}")?)
}

/// Step one: columns become samples, as they are, as a trajectory or as the means of dwells.
fn prepare(options: &Options, table: &Table) -> friction_models::Result<Samples> {
    let column = |role| table.column(role).unwrap_or_default();
    let effort = column(Role::Effort);
    let mut samples = match table.column(Role::Time) {
        None => Samples::new(column(Role::Velocity), effort)?,
        Some(time) => {
            let trajectory = match table.column(Role::Position) {
                Some(position) => Trajectory::from_positions(time, position, effort)?,
                None => Trajectory::from_velocities(time, column(Role::Velocity), effort)?,
            };
            let smoothing = options.cutoff.map_or(Smoothing::Automatic, Smoothing::Cutoff);
            trajectory.with_smoothing(smoothing)?.samples()?
        }
    };
    if options.find_dwells {
        return DwellLog::new(samples.velocity(), effort)?.samples();
    }
    if let Some(command) = table.column(Role::Command) {
        return DwellLog::new(samples.velocity(), effort)?.with_command(command)?.samples();
    }
    for (index, name) in options.regressor.iter().enumerate() {
        samples = samples.with_regressor(name, column(Role::Regressor(index)))?;
    }
    match table.column(Role::Weight) {
        Some(weights) => samples.with_weights(weights),
        None => Ok(samples),
    }
}

/// Step two: say what to fit. There is no initial guess to give.
fn calibrate(options: &Options, samples: &Samples) -> Outcome<Fit> {
    let mut fitter = options.model().map_or(Fitter::automatic(), Fitter::new);
    fitter = fitter.with_minimum_speed(options.minimum_speed)?;
    if options.offset {
        fitter = fitter.with_offset();
    }
    if options.inertia {
        fitter = fitter.with_inertia();
    }
    if options.free_shape {
        fitter = fitter.with_free_shape();
    }
    if options.robust {
        fitter = fitter.with_loss(Loss::Tukey);
    }
    let style = ProgressStyle::with_template("fitting {wide_bar} {percent} %")?;
    let bar = ProgressBar::new(1000).with_style(style);
    let fit = fitter.fit_with_progress(samples, |share| bar.set_position((1000.0 * share) as u64));
    bar.finish_and_clear();
    Ok(fit?)
}
