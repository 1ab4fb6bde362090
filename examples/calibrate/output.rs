//! The report, as text or JSON, with the Rust that builds the law.

use friction_models::fit::{Estimate, Fit, FrictionModel, Parameter, Samples};
use friction_models::prelude::*;
use serde_json::{Map, Value, json};

use crate::support::Outcome;

pub fn text(fit: &Fit, samples: &Samples) -> Outcome<String> {
    let mut report = format!("{fit}\n");
    if let Some(cutoff) = samples.velocity_cutoff() {
        report += &format!("The velocity was smoothed above a frequency of {}.\n", literal(cutoff));
    }
    if let Some(cutoff) = fit.value(Parameter::Inertia).and(samples.acceleration_cutoff()) {
        report +=
            &format!("The acceleration was smoothed above a frequency of {}.\n", literal(cutoff));
    }
    Ok(format!("{report}\n{}", rust_line(fit)?))
}

pub fn json(fit: &Fit, notes: &[String]) -> Outcome<String> {
    let by_name = |field: fn(&Estimate) -> Value| -> Map<String, Value> {
        let key = |parameter: &Parameter| match parameter {
            Parameter::Regressor(name) => format!("regressor_{name}"),
            other => other.to_string(),
        };
        fit.parameters.iter().map(|estimate| (key(&estimate.parameter), field(estimate))).collect()
    };
    Ok(serde_json::to_string_pretty(&json!({
        "model": fit.model.to_string(),
        "parameters": by_name(|estimate| json!(estimate.value)),
        "standard_errors": by_name(|estimate| json!(estimate.standard_error)),
        "intervals": by_name(|estimate| json!(estimate.interval)),
        "samples": fit.score.samples,
        "rmse": fit.score.rmse,
        "r_squared": fit.score.r_squared,
        "r_squared_positive": fit.score.r_squared_positive,
        "r_squared_negative": fit.score.r_squared_negative,
        "r_squared_ceiling": fit.score.r_squared_ceiling,
        "warnings": fit.warnings.iter().map(ToString::to_string).collect::<Vec<_>>(),
        "notes": notes,
        "rust": rust_line(fit)?,
    }))?)
}

/// The statement that builds the fitted law from the simplest types that hold it.
pub fn rust_line(fit: &Fit) -> Outcome<String> {
    let law = fit.law()?;
    let (curve, drag) = (law.positive().first(), law.positive().second());
    let expression = match fit.model {
        FrictionModel::Dahl => {
            let stiffness = literal(fit.stateful_law()?.stiffness());
            format!("Dahl::new({}_f64, {stiffness})?{}", literal(*curve.kinetic()), plus(drag))
        }
        FrictionModel::LuGre => {
            let law = fit.stateful_law()?;
            let [stiffness, damping, viscous] =
                [law.stiffness(), law.bristle_damping(), law.viscous()].map(literal);
            let bristles = format!("LuGre::new({}, {stiffness})?", stribeck(curve));
            format!("{bristles}.with_bristle_damping({damping})?.with_viscous({viscous})?")
        }
        FrictionModel::Stribeck => stribeck(curve) + &transition(curve)? + &plus(drag),
        FrictionModel::Asymmetric => {
            let negative = coulomb(law.negative().first())? + &plus(law.negative().second());
            format!("Asymmetric::new({}{}, {negative})", coulomb(curve)?, plus(drag))
        }
        _ => coulomb(curve)? + &plus(drag),
    };
    Ok(format!("let law = {expression};"))
}

fn coulomb(curve: &Stribeck<f64>) -> Outcome<String> {
    Ok(format!("Coulomb::new({}_f64)?{}", literal(*curve.kinetic()), transition(curve)?))
}

fn stribeck(curve: &Stribeck<f64>) -> String {
    let [breakaway, kinetic, velocity, shape] =
        [*curve.breakaway(), *curve.kinetic(), curve.stribeck_velocity(), curve.shape()]
            .map(literal);
    let shape = if curve.shape() == 2.0 { String::new() } else { format!(".with_shape({shape})?") };
    format!("Stribeck::new({breakaway}_f64, {kinetic}, {velocity})?{shape}")
}

fn transition(curve: &Stribeck<f64>) -> Outcome<String> {
    let velocity = curve.transition_velocities();
    let is_default = velocity == Coulomb::new(1.0)?.transition_velocities();
    Ok(if is_default {
        String::new()
    } else {
        format!(".with_transition_velocity({})?", literal(*velocity))
    })
}

fn plus(drag: &Viscous<f64>) -> String {
    format!(".plus(Viscous::new({})?)", literal(*drag.coefficient()))
}

/// A float literal of six significant digits.
fn literal(value: f64) -> String {
    format!("{:?}", format!("{value:.5e}").parse().unwrap_or(value))
}
