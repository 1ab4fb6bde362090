//! Prints the fitted law as TOML, and as MuJoCo and URDF attributes.

use friction_models::fit::{Fit, FrictionModel, Parameter};

use crate::rust_code::literal;

/// The law as the TOML that `config::AnyLaw` reads. It is `None` for an asymmetric law or a fitted
/// load, which `AnyLaw` cannot hold.
pub fn any_law(fit: &Fit) -> Option<String> {
    let law = match fit.model {
        _ if fit.value(Parameter::KineticPerLoad).is_some() => return None,
        FrictionModel::Asymmetric => return None,
        FrictionModel::CoulombViscous => "coulomb".into(),
        other => other.to_string(),
    };
    let own = fit.parameters.iter().filter(|estimate| !estimate.parameter.is_beside_friction());
    let keys =
        own.map(|estimate| format!("{} = {}\n", estimate.parameter, literal(estimate.value)));
    Some(format!("law = \"{law}\"\n{}", keys.collect::<String>()))
}

/// The level and the slope, if they are the whole law.
fn level_and_slope(fit: &Fit) -> Option<[String; 2]> {
    (fit.model == FrictionModel::CoulombViscous).then(|| any_law(fit))??;
    Some([fit.value(Parameter::Kinetic)?, fit.value(Parameter::Viscous)?].map(literal))
}

pub fn mujoco(fit: &Fit) -> Option<String> {
    let [level, slope] = level_and_slope(fit)?;
    Some(format!("<joint frictionloss=\"{level}\" damping=\"{slope}\"/>"))
}

pub fn urdf(fit: &Fit) -> Option<String> {
    let [level, slope] = level_and_slope(fit)?;
    Some(format!("<dynamics friction=\"{level}\" damping=\"{slope}\"/>"))
}

/// Every export that can hold this law, for the text report.
pub fn text(fit: &Fit) -> String {
    let toml = any_law(fit).map(|toml| format!("\n# For `config::AnyLaw`\n{toml}"));
    let xml = mujoco(fit)
        .zip(urdf(fit))
        .map(|(mujoco, urdf)| format!("\n{mujoco} <!-- MuJoCo -->\n{urdf} <!-- URDF -->\n"));
    toml.into_iter().chain(xml).collect()
}
