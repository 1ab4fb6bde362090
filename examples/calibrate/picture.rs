//! The data, the fit and the residuals.

use std::path::Path;

use friction_models::fit::{Fit, FrictionModel, Parameter, Samples};
use friction_models::prelude::*;

use crate::support::Outcome;
use crate::support::plot::{self, Panel};

const MOST_POINTS: usize = 2500;

pub fn save(path: &Path, fit: &Fit, samples: &Samples, is_simulated: bool) -> Outcome {
    let (velocity, effort, predicted) =
        (samples.velocity(), samples.effort(), fit.predict(samples)?);
    let counted = fit.counted_rows(samples);
    let rows = || counted.iter().copied().step_by(counted.len().div_ceil(MOST_POINTS));
    let residual = |row: usize| effort[row] - predicted[row];
    let (source, model) =
        (if is_simulated { "simulated" } else { "measured" }, format!("{} fit", fit.model));
    let law = fit.law()?;
    let steady = |velocity: f64| -law.sliding_force(velocity, 1.0);

    let has_memory = matches!(fit.model, FrictionModel::Dahl | FrictionModel::LuGre);
    let is_other = |term: &Parameter| {
        matches!(term, Parameter::Inertia | Parameter::Offset | Parameter::Regressor(_))
    };
    let has_others = fit.parameters.iter().any(|estimate| is_other(&estimate.parameter));
    let mut friction_only = fit.clone();
    friction_only.parameters.retain(|estimate| !is_other(&estimate.parameter));
    let friction = friction_only.predict(samples)?;

    let y_label = if has_others { "effort less the other terms" } else { "effort" };
    let mut curve = Panel::new("Friction against velocity", "velocity", y_label)
        .dots(source, rows().map(|row| (velocity[row], friction[row] + residual(row))));
    if has_memory {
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
    let misses = Panel::new("Residuals against velocity", "velocity", "residual");
    let mut panels = vec![curve, misses.dots("", rows().map(|row| (velocity[row], residual(row))))];
    if let Some(time) = samples.time() {
        panels.push(
            Panel::new("Effort against time", "time", "effort")
                .dots(source, rows().map(|row| (time[row], effort[row])))
                .line(&model, rows().map(|row| (time[row], predicted[row]))),
        );
        let misses = Panel::new("Residuals against time", "time", "residual");
        panels.push(misses.dots("", rows().map(|row| (time[row], residual(row)))));
    }
    plot::save(path, 2, &panels)
}
