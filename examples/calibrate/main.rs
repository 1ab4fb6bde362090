//! From a measured log to a ready law: `cargo run --release --example calibrate -- FILE`.
//!
//! With no file it calibrates a small simulated joint. docs/calibration.md describes the flags
//! and the files that it reads.

mod dialect;
mod header;
mod layout;
mod log;
mod options;
mod output;
mod picture;
mod repeats;
mod request;
mod rust_code;
mod simulated;
mod stamps;
#[path = "../support/mod.rs"]
mod support;
mod table;
mod targets;
#[cfg(test)]
mod tests;
mod turns;
mod units;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;
use friction_models::fit::{Fit, Fitter, Loss, Samples};
use indicatif::{ProgressBar, ProgressStyle};

use log::Log;
use options::Options;
use support::Outcome;

fn main() -> ExitCode {
    let report = run(&Options::parse());
    support::exit_code(report.and_then(|report| Ok(writeln!(std::io::stdout(), "{report}")?)))
}

/// Reads, fits and writes the files that were asked for, and returns the report.
fn run(options: &Options) -> Outcome<String> {
    options.check_turn()?;
    let plot = options.plot.clone().unwrap_or_else(|| support::plot_path("calibrate"));
    targets::check(options, &plot)?;
    let mut notes = Vec::new();
    let mut note = |note: String| {
        eprintln!("note: {note}");
        notes.push(note);
    };
    // Step one: the columns of each file become samples.
    let log = Log::read(options, &options.files, &mut note)?;
    let second = options.validate.as_ref().map(|path| {
        let mut note = |text| note(format!("--validate: {text}"));
        Log::read(options, std::slice::from_ref(path), &mut note)
            .map_err(|e| format!("--validate: {e}"))
    });
    let second = second.transpose()?;
    log.compare_units(second.as_ref(), options, &mut note)?;

    let fit = calibrate(options, &log.samples)?;
    if options.minimum_speed.is_none() {
        output::rests(&fit, &log.samples).into_iter().for_each(&mut note);
    }

    // Step three: a log that the fit has not seen is the fairest test of it.
    let validation = second.map(|second| fit.validate(&second.samples));
    let validation = validation.transpose().map_err(|error| format!("--validate: {error}"))?;
    let report = if options.json {
        output::json(&fit, &log.samples, validation, &notes)?
    } else {
        output::text(&output::with_labels(&fit, options, &log), &log.samples, validation)?
    };
    picture::save(&plot, &fit, &log, options.files.is_empty())?;
    if let Some(path) = &options.save {
        output::save(path, &fit)?;
    }
    Ok(report)
}

/// Step two: say what to fit. There is no initial guess to give.
fn calibrate(options: &Options, samples: &Samples) -> Outcome<Fit> {
    let mut fitter = options.model().map_or(Fitter::automatic(), Fitter::new);
    if options.load.is_none() {
        fitter = fitter.without_load();
    }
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
    let minimum_speed = options.minimum_speed.or_else(|| fitter.rest_speed(samples));
    fitter = fitter.with_minimum_speed(minimum_speed.unwrap_or(0.0))?;
    let style = ProgressStyle::with_template("fitting {wide_bar} {percent} %")?;
    let bar = ProgressBar::new(1000).with_style(style);
    let fit = fitter.fit_with_progress(samples, |share| bar.set_position((1000.0 * share) as u64));
    bar.finish_and_clear();
    Ok(fit?)
}
