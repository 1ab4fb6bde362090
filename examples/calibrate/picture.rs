//! Draws the data, the fit and the residuals as an SVG.

use std::path::Path;

use friction_models::fit::{Fit, FrictionModel, Parameter};
use friction_models::prelude::*;

use crate::log::Log;
use crate::request::Role;
use crate::rust_code::has_load;
use crate::support::Outcome;
use crate::support::plot::{self, Panel};

/// The most points in a panel. More would only darken it and swell the file.
const MOST_POINTS: usize = 2500;

/// The most characters that fit along an axis.
const LONGEST_LABEL: usize = 40;

/// A column's name for an axis. A long name keeps its end, which is where similar names differ.
fn axis(log: &Log, role: Role) -> Option<String> {
    let letters: Vec<char> = log.label(role)?.chars().filter(|c| !c.is_control()).collect();
    let cut = letters.len().saturating_sub(LONGEST_LABEL);
    Some((cut > 0).then_some(&'…').into_iter().chain(&letters[cut..]).collect())
}

/// The integral of the velocity, by the trapezoidal rule.
fn travel(time: &[f64], velocity: &[f64]) -> Vec<f64> {
    let mut travel = vec![0.0];
    for (time, velocity) in time.windows(2).zip(velocity.windows(2)) {
        travel.push(
            travel[travel.len() - 1] + (time[1] - time[0]) * (velocity[0] + velocity[1]) / 2.0,
        );
    }
    travel
}

pub fn save(path: &Path, fit: &Fit, log: &Log, is_simulated: bool) -> Outcome {
    // Each effort is drawn against the motion that caused it.
    let delayed =
        fit.value(Parameter::Delay).map(|delay| log.samples.delayed(delay)).transpose()?;
    let samples = delayed.as_ref().unwrap_or(&log.samples);
    let name = |role, otherwise: &str| axis(log, role).unwrap_or_else(|| otherwise.into());
    let derived = format!("rate of {}", name(Role::Position, "position"));
    let (velocity_name, effort_name) =
        (name(Role::Velocity, &derived), name(Role::Effort, "effort"));
    let (velocity, effort, predicted) =
        (samples.velocity(), samples.effort(), fit.predict(&log.samples)?);
    let counted = fit.counted_rows(&log.samples);
    let rows = || counted.iter().copied().step_by(counted.len().div_ceil(MOST_POINTS));
    let residual = |row: usize| effort[row] - predicted[row];
    let (source, model) =
        (if is_simulated { "simulated" } else { "measured" }, format!("{} fit", fit.model));
    let law = fit.loaded_law()?;
    let steady = |velocity: f64| -law.sliding_force(velocity, 1.0);

    // With memory or a load, the friction is no single curve of the velocity.
    let has_memory = matches!(fit.model, FrictionModel::Dahl | FrictionModel::LuGre);
    let is_curve = !has_memory && !has_load(fit);
    let mut friction_only = fit.clone();
    friction_only.parameters.retain(|estimate| !estimate.parameter.is_beside_friction());
    let friction = friction_only.predict(samples)?;

    let has_others = friction_only.parameters.len() < fit.parameters.len();
    let y_label = format!("{effort_name}{}", if has_others { " less the other terms" } else { "" });
    let mut curve = Panel::new("Friction against velocity", &velocity_name, &y_label)
        .dots(source, rows().map(|row| (velocity[row], friction[row] + residual(row))));
    if !is_curve {
        curve = curve.dots(&model, rows().map(|row| (velocity[row], friction[row])));
    } else {
        let mut label = model.as_str();
        for direction in [1.0, -1.0] {
            let fastest = counted.iter().map(|&row| velocity[row] * direction).fold(0.0, f64::max);
            if fastest > 0.0 {
                let velocities =
                    (1..=300).map(|k| direction * fastest * (f64::from(k) / 300.0).powi(2));
                curve = curve.line(std::mem::take(&mut label), velocities.map(|v| (v, steady(v))));
            }
        }
    }
    let misses = |against: &str, label: &str, values: &[f64]| {
        Panel::new(&format!("Residuals against {against}"), label, "residual")
            .dots("", rows().map(|row| (values[row], residual(row))))
    };
    let mut panels = vec![curve, misses("velocity", &velocity_name, velocity)];
    if let Some(time) = samples.time() {
        let runs = samples.runs();
        let label = if runs.len() > 1 { "time [s], run after run" } else { "time [s]" };
        let mut elapsed: Vec<f64> = Vec::new();
        for run in runs {
            let shift = elapsed.last().map_or(0.0, |end| end - time[run.start]);
            elapsed.extend(time[run].iter().map(|time| time + shift));
        }
        panels.push(
            Panel::new("Effort against time", label, &effort_name)
                .dots(source, rows().map(|row| (elapsed[row], effort[row])))
                .line(&model, rows().map(|row| (elapsed[row], predicted[row]))),
        );
        panels.push(misses("time", label, &elapsed));
        if has_memory {
            let position = samples.position().map_or_else(|| travel(&elapsed, velocity), Vec::from);
            panels.push(
                Panel::new("Effort against position", &name(Role::Position, "travel"), &y_label)
                    .dots(source, rows().map(|row| (position[row], friction[row] + residual(row))))
                    .line(&model, rows().map(|row| (position[row], friction[row]))),
            );
        }
    }
    for (against, role, values) in
        [("position", Role::Position, samples.position()), ("load", Role::Load, samples.load())]
    {
        panels.extend(values.map(|values| misses(against, &name(role, against), values)));
    }
    plot::save(path, 2, &panels)
}
