//! Fits a friction law to a measured log: `cargo run --release --example calibrate -- FILE`.
//!
//! With no file it calibrates a small simulated joint. docs/calibration.md describes the flags
//! and the files that it reads.

mod dialect;
mod exports;
mod filter;
mod gaps;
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
use friction_models::fit::{Fit, Fitter, Loss, Samples, Term};
use indicatif::{ProgressBar, ProgressStyle};

use exports::Exports;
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
    let plot = options.plot.clone().unwrap_or_else(targets::default_plot);
    targets::check(options, &plot)?;
    let mut notes = Vec::new();
    let mut note = |note: String| {
        eprintln!("note: {note}");
        notes.push(note);
    };
    // Turn the columns of each file into samples.
    let mut log = Log::read(options, &options.files, &mut note)?;
    let second = options.validate.as_ref().map(|path| {
        let mut note = |text| note(format!("--validate: {text}"));
        Log::read(options, std::slice::from_ref(path), &mut note)
            .map_err(|e| format!("--validate: {e}"))
    });
    let second = second.transpose()?;
    log.compare_units(second.as_ref(), options, &mut note)?;

    let (fit, adopted) = calibrate(options, &mut log.samples)?;
    output::lost_sign(&fit, &log.samples).into_iter().for_each(&mut note);
    output::check_worth(&fit)?;
    if options.minimum_speed.is_none() {
        output::rests(&fit, &log.samples).into_iter().for_each(&mut note);
    }

    let has_derived_velocity = adopted.contains(&Term::DerivedVelocity);
    let other_unit = log.other_unit(has_derived_velocity || options.derive_velocity);
    let exports = Exports::of(&fit, other_unit, &mut note);

    // Score the fit on a log that it has not seen, which is the fairest test.
    let validation = second.map(|second| match has_derived_velocity {
        true => fit.validate(&second.samples.with_derived_velocity()?),
        false => fit.validate(&second.samples),
    });
    let validation = validation.transpose().map_err(|error| format!("--validate: {error}"))?;
    let adopted = options.auto.then_some(adopted.as_slice());
    let report = if options.json {
        output::json(&fit, &log.samples, adopted, validation, &exports, &notes)?
    } else {
        let fit = output::with_labels(&fit, options, &log);
        output::text(&fit, &log.samples, adopted, validation, &exports)?
    };
    picture::save(&plot, &fit, &log, options.files.is_empty())?;
    if let Some(path) = &options.save {
        output::save(path, &fit)?;
    }
    Ok(report)
}

/// Fits the model that the flags describe, or selects one under `--auto`.
fn calibrate(options: &Options, samples: &mut Samples) -> Outcome<(Fit, Vec<Term>)> {
    let mut fitter = options.model().map_or(Fitter::automatic(), Fitter::new);
    for (is_asked, setting) in [
        (options.load.is_none(), Fitter::without_load as fn(Fitter) -> Fitter),
        (options.offset, Fitter::with_offset),
        (options.inertia, Fitter::with_inertia),
        (options.spring, Fitter::with_spring),
        (options.gravity, Fitter::with_gravity),
        (options.ripple, Fitter::with_ripple),
        (options.delay, Fitter::with_delay),
        (options.free_shape, Fitter::with_free_shape),
        (options.robust, |fitter| fitter.with_loss(Loss::Tukey)),
    ] {
        fitter = if is_asked { setting(fitter) } else { fitter };
    }
    // A model selection finds the rests for each model that it tries.
    let rests = || (!options.auto).then(|| fitter.rest_speed(samples)).flatten();
    if let Some(speed) = options.minimum_speed.or_else(rests) {
        fitter = fitter.with_minimum_speed(speed)?;
    }
    let style = ProgressStyle::with_template("fitting {wide_bar} {percent} %")?;
    let bar = ProgressBar::new(1000).with_style(style);
    let progress = |share| bar.set_position((1000.0 * share) as u64);
    let outcome = if options.auto {
        fitter.select_model_with_progress(samples, progress).map(|found| {
            *samples = found.samples;
            (found.fit, found.adopted)
        })
    } else {
        fitter.fit_with_progress(samples, progress).map(|fit| (fit, Vec::new()))
    };
    bar.finish_and_clear();
    outcome.map_err(output::refusal)
}
