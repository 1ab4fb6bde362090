//! Prints the Rust statement that builds a fitted law, with its caveats.

use friction_models::fit::{Fit, FrictionModel, Parameter, Samples};
use friction_models::prelude::*;

use crate::support::Outcome;

/// Whether the fitted friction has a part that grows with the load.
pub fn has_load(fit: &Fit) -> bool {
    fit.value(Parameter::KineticPerLoad).is_some()
}

/// What the law leaves out, and under which load it holds.
pub fn caveats(fit: &Fit, samples: &Samples) -> Vec<String> {
    let others = fit.parameters.iter().filter(|estimate| estimate.parameter.is_beside_friction());
    let others: Vec<String> = others
        .map(|term| {
            format!("{} {}", term.parameter.to_string().escape_debug(), literal(term.value))
        })
        .collect();
    let left_out = (!others.is_empty()).then(|| {
        format!("This is the friction alone. It leaves out the fitted {}.", others.join(", "))
    });
    let load = match fit.value(Parameter::KineticPerLoad).and(samples.load()) {
        None => {
            "It holds at the load of the test: use it at a load of 1, as `force` and `step` do."
                .into()
        }
        Some(load) => {
            let rows = fit.counted_rows(samples);
            let [least, most] = [f64::min, f64::max]
                .map(|pick| literal(rows.iter().map(|&row| load[row]).reduce(pick).unwrap_or(0.0)));
            let call = if fit.value(Parameter::Stiffness).is_some() {
                "call `law` with the load, and keep one state for all loads"
            } else {
                "pass the load to `force_under`"
            };
            format!("It was fitted at loads from {least} to {most}: {call}.")
        }
    };
    left_out.into_iter().chain([load]).collect()
}

/// The statement that builds the fitted law from the simplest types that hold it.
pub fn rust_line(fit: &Fit) -> Outcome<String> {
    let law = fit.loaded_law()?;
    let (fixed, per_load) = (law.first().law(), law.second());
    let (curve, drag) = (fixed.positive().first(), fixed.positive().second());
    let has_load = has_load(fit);
    let steady = |fixed: String, per_load: String| {
        if has_load { format!("{fixed}.at_load(1.0)?.plus({per_load})") } else { fixed }
    };
    let expression = match fit.model {
        FrictionModel::Dahl | FrictionModel::LuGre => bristles(fit, curve, has_load)?,
        FrictionModel::Stribeck => steady(
            stribeck(levels(curve), curve) + &transition(curve)? + &plus(drag),
            stribeck(levels(per_load), per_load) + &transition(per_load)?,
        ),
        FrictionModel::Asymmetric => {
            let negative = coulomb(fixed.negative().first())? + &plus(fixed.negative().second());
            let both = format!("Asymmetric::new({}{}, {negative})", coulomb(curve)?, plus(drag));
            steady(both, coulomb(per_load)?)
        }
        _ => steady(coulomb(curve)? + &plus(drag), coulomb(per_load)?),
    };
    Ok(format!("let law = {expression};"))
}

/// Dahl or LuGre. With a load it is a closure that builds the law at that load.
fn bristles(fit: &Fit, curve: &Stribeck<f64>, has_load: bool) -> Outcome<String> {
    use Parameter::{BreakawayPerLoad, BristleDampingPerLoad, KineticPerLoad, StiffnessPerLoad};
    let law = fit.stateful_law_at(0.0)?;
    // With a fixed level of zero, `law.stiffness()` is a placeholder, so use the fitted value.
    let fixed_stiffness = fit.value(Parameter::Stiffness).filter(|_| has_load);
    let [breakaway, kinetic, stiffness, damping] = [
        (*curve.breakaway(), BreakawayPerLoad),
        (*curve.kinetic(), KineticPerLoad),
        (fixed_stiffness.unwrap_or(law.stiffness()), StiffnessPerLoad),
        (law.bristle_damping(), BristleDampingPerLoad),
    ]
    .map(|(fixed, per_load)| match fit.value(per_load) {
        Some(per_load) => format!("{} + load * {}", literal(fixed), literal(per_load)),
        None => literal(fixed),
    });
    let viscous = literal(law.viscous());
    let built = if fit.model == FrictionModel::Dahl {
        format!("Dahl::new({kinetic}_f64, {stiffness})?.plus(Viscous::new({viscous})?)")
    } else {
        let bristles =
            format!("LuGre::new({}, {stiffness})?", stribeck([breakaway, kinetic], curve));
        format!("{bristles}.with_bristle_damping({damping})?.with_viscous({viscous})?")
    };
    Ok(match built.strip_suffix('?') {
        _ if !has_load => built,
        Some(result) => format!("|load: f64| {result}"),
        None => format!("|load: f64| Ok::<_, friction_models::Error>({built})"),
    })
}

fn levels(curve: &Stribeck<f64>) -> [String; 2] {
    [*curve.breakaway(), *curve.kinetic()].map(literal)
}

fn coulomb(curve: &Stribeck<f64>) -> Outcome<String> {
    Ok(format!("Coulomb::new({}_f64)?{}", literal(*curve.kinetic()), transition(curve)?))
}

fn stribeck([breakaway, kinetic]: [String; 2], curve: &Stribeck<f64>) -> String {
    let [velocity, shape] = [curve.stribeck_velocity(), curve.shape()].map(literal);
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
pub fn literal(value: f64) -> String {
    format!("{:?}", format!("{value:.5e}").parse().unwrap_or(value))
}
