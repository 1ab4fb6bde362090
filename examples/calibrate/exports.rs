//! Prints the fitted law as TOML, and as MuJoCo and URDF attributes.

use std::fmt;

use friction_models::fit::{Fit, FrictionModel, Parameter};

use crate::rust_code::{has_load, literal};

/// The fitted law in each format that can hold it.
#[derive(Default)]
pub struct Exports {
    /// What `config::AnyLaw` reads.
    pub toml: Option<String>,
    pub mujoco: Option<String>,
    pub urdf: Option<String>,
}

impl Exports {
    /// `other_unit` names a fitted column that is not in SI units, if there is one.
    pub fn of(fit: &Fit, other_unit: Option<String>, note: &mut dyn FnMut(String)) -> Self {
        let plain = Self { toml: any_law(fit), ..Self::default() };
        let Some([level, slope]) = level_and_slope(fit) else { return plain };
        if let Some(column) = other_unit {
            note(format!(
                "{column}, and the law keeps that unit; for the MuJoCo and URDF attributes, \
                 convert it to SI with --scale COL=FACTOR"
            ));
            return plain;
        }
        Self {
            mujoco: Some(format!("<joint frictionloss=\"{level}\" damping=\"{slope}\"/>")),
            urdf: Some(format!("<dynamics friction=\"{level}\" damping=\"{slope}\"/>")),
            ..plain
        }
    }
}

impl fmt::Display for Exports {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(toml) = &self.toml {
            write!(out, "\n{toml}")?;
        }
        if let (Some(mujoco), Some(urdf)) = (&self.mujoco, &self.urdf) {
            writeln!(
                out,
                "\n<!-- For MuJoCo and for URDF, provided that the log is in SI units -->"
            )?;
            writeln!(out, "{mujoco}\n{urdf}")?;
        }
        Ok(())
    }
}

/// The law as TOML. It is `None` for an asymmetric law or a fitted load, which `AnyLaw` cannot hold.
fn any_law(fit: &Fit) -> Option<String> {
    let law = match fit.model {
        _ if has_load(fit) => return None,
        FrictionModel::Asymmetric => return None,
        FrictionModel::CoulombViscous => "coulomb".into(),
        other => other.to_string(),
    };
    let own = fit.parameters.iter().filter(|estimate| !estimate.parameter.is_beside_friction());
    let keys =
        own.map(|estimate| format!("{} = {}\n", estimate.parameter, literal(estimate.value)));
    Some(format!(
        "# For `config::AnyLaw`. The levels are efforts, so use it at a normal load of 1.\n\
         law = \"{law}\"\n{}",
        keys.collect::<String>()
    ))
}

/// The level and the slope, if they are the whole law.
fn level_and_slope(fit: &Fit) -> Option<[String; 2]> {
    if fit.model != FrictionModel::CoulombViscous || has_load(fit) {
        return None;
    }
    Some([fit.value(Parameter::Kinetic)?, fit.value(Parameter::Viscous)?].map(literal))
}
