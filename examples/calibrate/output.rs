//! Prints the report as text or JSON, and saves the fit.

use std::path::Path;

use friction_models::Error;
use friction_models::fit::{Cause, Estimate, Fit, Parameter, Samples, Score, Term, Warning};
use friction_models::prelude::*;
use serde_json::{Map, Value, json};

use crate::exports::Exports;
use crate::log::Log;
use crate::options::Options;
use crate::request::Role;
use crate::rust_code::{caveats, literal, rust_line};
use crate::support::Outcome;

/// The upper limit on the speed of a row that is counted as at rest, as a share of the fastest.
const REST_SHARE: f64 = 0.2;

/// Below this R², a fit is poor enough to suspect a column that has lost its sign.
const POOR_FIT: f64 = 0.5;

/// A column counts as changing sign if at least this share of its rows is positive, and as many are
/// negative. Noise around a steady value seldom does that.
const SIGN_SHARE: f64 = 0.1;

/// The library's error, with the flag that fixes it.
pub fn refusal(error: Error) -> Box<dyn std::error::Error> {
    match error {
        Error::EffortOpposesMotion => format!("{error}, as with --scale effort=-1").into(),
        other => other.into(),
    }
}

/// Refuses a fit with the wrong sign or no friction.
pub fn check_worth(fit: &Fit) -> Outcome {
    if fit.causes().contains(&Cause::Sign) {
        return Err(refusal(Error::EffortOpposesMotion));
    }
    let (law, slowest) = (fit.loaded_law()?, fit.speed_range[0]);
    if law.sliding_force(slowest, 1.0) == 0.0 && law.sliding_force(-slowest, 1.0) == 0.0 {
        let first = fit.ranked_warnings().into_iter().find(|warning| warning.cause().is_some());
        let reason =
            first.map_or("check the columns and the effort's sign".into(), Warning::to_string);
        return Err(format!("the fit finds no friction at all; {reason}").into());
    }
    Ok(())
}

/// A note that the velocity or the effort may have been logged without its sign. It is given if the
/// fit is poor, and one of them never changes sign while the other does. The fit is not refused,
/// since gravity or inertia can make a sound log look the same.
pub fn lost_sign(fit: &Fit, samples: &Samples) -> Option<String> {
    fit.score.r_squared.filter(|&r_squared| r_squared < POOR_FIT)?;
    let rarer_sign = |values: &[f64]| {
        let count = |sign: f64| values.iter().filter(|&&value| sign * value > 0.0).count();
        count(1.0).min(count(-1.0)) as f64 / values.len() as f64
    };
    let velocity = ("velocity", rarer_sign(samples.velocity()));
    let effort = ("effort", rarer_sign(samples.effort()));
    let ((unsigned, _), (signed, _)) = [(velocity, effort), (effort, velocity)]
        .into_iter()
        .find(|(one, other)| one.1 == 0.0 && other.1 >= SIGN_SHARE)?;
    Some(format!(
        "the fit is poor, and the {unsigned} never changes sign though the {signed} does; if only \
         the size of the {unsigned} was logged, this fit is wrong, so restore its sign"
    ))
}

/// The flags that take the place of `--auto`, to make the same fit.
fn repeating_flags(fit: &Fit, adopted: &[Term]) -> String {
    let flag = |term: &Term| match term {
        Term::Law(_) => None,
        Term::Load => Some(" --load load".into()),
        Term::DerivedVelocity => Some(" --derive-velocity".into()),
        other => Some(format!(" --{other}")),
    };
    let (flags, speed) = (adopted.iter().filter_map(flag).collect::<String>(), fit.minimum_speed());
    let speed = if speed > 0.0 { format!(" --minimum-speed {speed:e}") } else { String::new() };
    format!("--model {}{flags}{speed}", fit.model)
}

/// Suggests a flag for each of the fit's warnings that has one.
fn hints(fit: &Fit, is_auto: bool) -> Vec<&'static str> {
    let hint = |warning: &Warning| match warning {
        Warning::FollowsAcceleration { .. } => Some("--inertia fits the inertia"),
        Warning::FollowsPosition { .. } => Some(
            "--gravity fits an arm's weight if the position is in radians (see --scale), --spring a spring, and --regressor COL a column of your own",
        ),
        Warning::FollowsLoad { .. } => Some("--load COL fits a level per load"),
        Warning::RunsDiffer { .. } if fit.value(Parameter::Offset).is_none() => Some(
            "--offset fits an offset for each run that moves both ways; if the runs still differ, fit each alone",
        ),
        Warning::RunsDiffer { .. } => {
            Some("fit each run alone: give one file, or --where COL=VALUE")
        }
        Warning::WrappedAngle { turn, .. } if *turn == 360.0 => {
            Some("--unwrap=360 unwraps the angle")
        }
        Warning::WrappedAngle { .. } => Some("--unwrap unwraps the angle"),
        Warning::DelayedEffort { .. } => Some("--delay fits the delay"),
        Warning::LaggingVelocity { .. } => Some("--derive-velocity takes the position's rate"),
        Warning::Hysteresis { .. } => Some("--model dahl or --model lugre fits the hysteresis"),
        Warning::Ripple { .. } if fit.value(Parameter::RipplePeriod).is_none() => {
            Some("--ripple fits the ripple")
        }
        Warning::Drift { .. } => Some("--where \"time>NUMBER\" leaves out a warm-up"),
        Warning::UnequalDirections { .. } if fit.value(Parameter::Offset).is_none() => {
            Some("--offset fits a constant effort, such as a sensor's bias")
        }
        Warning::Standstill { .. } => Some("--minimum-speed SPEED leaves out slower rows"),
        Warning::Outliers { resisted: false, .. } => Some("--robust ignores outliers"),
        _ => None,
    };
    let auto =
        !is_auto && fit.causes().iter().any(|cause| ![Cause::Drift, Cause::Curve].contains(cause));
    let auto = auto.then_some("--auto finds and fits what the model lacks");
    fit.ranked_warnings().into_iter().filter_map(hint).chain(auto).collect()
}

/// A note that counts the rows which were too slow for a steady fit, if there are any.
pub fn rests(fit: &Fit, samples: &Samples) -> Option<String> {
    let speed = |row: usize| samples.velocity()[row].abs();
    let slowest = fit.counted_rows(samples).into_iter().map(speed).reduce(f64::min)?;
    // Cap the limit, since moving rows can be left out for other reasons and are not at rest.
    let slowest = slowest.min(fit.speed_range[1] * REST_SHARE);
    let slower = samples.velocity().iter().map(|v| v.abs()).filter(|&speed| speed < slowest);
    let (count, fastest) = (slower.clone().count(), slower.reduce(f64::max)?);
    let range = format!(", with speeds up to {}; --minimum-speed overrides", literal(fastest));
    let is_steady = fit.value(Parameter::Stiffness).is_none();
    is_steady.then(|| {
        format!("left out {count} rows at rest{}", if fastest > 0.0 { &range } else { "" })
    })
}

/// The fit for the text report, in which a regressor given by number has its name from the header.
pub fn with_labels(fit: &Fit, options: &Options, log: &Log) -> Fit {
    let mut fit = fit.clone();
    for estimate in &mut fit.parameters {
        if let Parameter::Regressor(name) = &mut estimate.parameter
            && name.parse::<usize>().is_ok()
            && let Some(index) = options.regressor.iter().position(|own| own == name)
            && let Some(label) = log.label(Role::Regressor(index))
        {
            *name = label.replace(char::is_control, " ");
        }
    }
    fit
}

pub fn text(
    fit: &Fit,
    samples: &Samples,
    adopted: Option<&[Term]>,
    validation: Option<Score>,
    exports: &Exports,
) -> Outcome<String> {
    let mut report = format!("{fit}\n");
    if let Some(adopted) = adopted {
        let names: Vec<String> = adopted.iter().map(Term::to_string).collect();
        let names = if names.is_empty() { "nothing".into() } else { names.join(", ") };
        report += &format!("adopted: {names}\n");
        report +=
            &format!("to repeat this fit, replace --auto by: {}\n", repeating_flags(fit, adopted));
    }
    report.extend(hints(fit, adopted.is_some()).into_iter().map(|hint| format!("hint: {hint}\n")));
    report.extend(validation.map(|score| format!("validation: {score}\n")));
    if let Some(cutoff) = samples.velocity_cutoff() {
        report += &format!("The velocity was smoothed above {} Hz.\n", literal(cutoff));
    }
    if let Some(cutoff) = fit.value(Parameter::Inertia).and(samples.acceleration_cutoff()) {
        report += &format!("The acceleration was smoothed above {} Hz.\n", literal(cutoff));
    }
    let comments: String =
        caveats(fit, samples).iter().map(|line| format!("// {line}\n")).collect();
    Ok(format!("{report}{exports}\n{comments}{}", rust_line(fit)?))
}

pub fn json(
    fit: &Fit,
    samples: &Samples,
    adopted: Option<&[Term]>,
    validation: Option<Score>,
    exports: &Exports,
    notes: &[String],
) -> Outcome<String> {
    let by_name = |field: fn(&Estimate) -> Value| -> Map<String, Value> {
        let key = |parameter: &Parameter| match parameter {
            Parameter::Regressor(name) => format!("regressor_{name}"),
            other => other.to_string(),
        };
        fit.parameters.iter().map(|estimate| (key(&estimate.parameter), field(estimate))).collect()
    };
    let mut report = score_json(fit.score);
    let rest = json!({
        "model": fit.model.to_string(),
        "parameters": by_name(|estimate| json!(estimate.value)),
        "standard_errors": by_name(|estimate| json!(estimate.standard_error)),
        "intervals": by_name(|estimate| json!(estimate.interval)),
        "causes": fit.causes().iter().map(ToString::to_string).collect::<Vec<_>>(),
        "adopted": adopted.map(|terms| terms.iter().map(ToString::to_string).collect::<Vec<_>>()),
        "flags": adopted.map(|terms| repeating_flags(fit, terms)),
        "warnings": fit.ranked_warnings().iter().map(ToString::to_string).collect::<Vec<_>>(),
        "notes": notes,
        "hints": hints(fit, adopted.is_some()),
        "toml": exports.toml,
        "mujoco": exports.mujoco,
        "urdf": exports.urdf,
        "rust": rust_line(fit)?,
        "rust_caveats": caveats(fit, samples),
        "validation": validation.map(score_json),
    });
    report.extend(serde_json::from_value::<Map<String, Value>>(rest)?);
    Ok(serde_json::to_string_pretty(&report)?)
}

fn score_json(score: Score) -> Map<String, Value> {
    let entries = [
        ("samples", json!(score.samples)),
        ("rmse", json!(score.rmse)),
        ("r_squared", json!(score.r_squared)),
        ("r_squared_positive", json!(score.r_squared_positive)),
        ("r_squared_negative", json!(score.r_squared_negative)),
        ("r_squared_ceiling", json!(score.r_squared_ceiling)),
    ];
    entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

/// Writes the fit through serde, as TOML or JSON.
#[cfg(feature = "serde")]
pub fn save(path: &Path, fit: &Fit) -> Outcome {
    let is_toml = crate::options::ends_in(path, "toml");
    let text =
        if is_toml { toml::to_string(fit)? } else { serde_json::to_string_pretty(fit)? + "\n" };
    crate::support::write_file(path, text.as_bytes())
}

/// Without serde, `--save` fails. A checkout enables the feature for its examples, but a packaged
/// crate cannot.
#[cfg(not(feature = "serde"))]
pub fn save(_: &Path, _: &Fit) -> Outcome {
    Err(NEEDS_SERDE.into())
}

#[cfg(not(feature = "serde"))]
pub const NEEDS_SERDE: &str = "--save needs the example to be built with `--features serde`";
