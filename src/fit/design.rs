//! Each friction model as a separable least-squares problem.

use super::basis::LawBasis;
use super::numerics::separable::{Column, Problem};
use super::samples::Selection;
use super::{Fitter, FrictionModel, Parameter, require_count};
use crate::error::Result;
use crate::numerics::scalar::sign;

/// One model on one selection of rows.
pub(super) struct Design<'a> {
    model: FrictionModel,
    fitter: &'a Fitter,
    selection: &'a Selection<'a>,
    pub(super) basis: LawBasis,
}

impl<'a> Design<'a> {
    /// Checks that the rows can determine the model.
    pub(super) fn new(
        model: FrictionModel,
        fitter: &'a Fitter,
        selection: &'a Selection<'a>,
        speeds: [f64; 2],
    ) -> Result<Self> {
        let basis = LawBasis::new(model, fitter.shape, selection, speeds)?;
        let design = Self { model, fitter, selection, basis };
        design.check_speeds()?;
        Ok(design)
    }

    fn check_speeds(&self) -> Result<()> {
        let require = |name, needed, test: fn(f64) -> bool| {
            require_count(name, needed, self.selection.distinct_speeds(needed, test))
        };
        match self.model {
            FrictionModel::Asymmetric => {
                require("different positive velocities", 2, |velocity| velocity > 0.0)?;
                require("different negative velocities", 2, |velocity| velocity < 0.0)
            }
            FrictionModel::Stribeck => {
                require("different speeds", 3 + self.basis.axes.len(), |_| true)
            }
            _ => Ok(()),
        }
    }

    /// The problem, and the parameter that each of its unknowns stands for.
    pub(super) fn problem(&self) -> Result<(Problem<'_>, Vec<Parameter>)> {
        let (selection, samples) = (self.selection, self.selection.samples);
        let (mut labels, mut columns) = (self.basis.labels().to_vec(), Vec::new());
        let mut add = |label: Parameter, values: Vec<f64>| {
            columns.push(Column { values, non_negative: !label.is_signed() });
            labels.push(label);
        };
        let of_velocity =
            |term: fn(f64) -> f64| selection.velocity.iter().map(|&v| term(v)).collect();
        let is_asymmetric = self.model == FrictionModel::Asymmetric;
        // An offset is the same thing as a difference between the levels.
        if is_asymmetric && !self.fitter.offset {
            add(Parameter::KineticPositive, of_velocity(|v| sign(v).max(0.0)));
            add(Parameter::KineticNegative, of_velocity(|v| sign(v).min(0.0)));
        } else if !self.model.has_memory() {
            add(Parameter::Kinetic, of_velocity(sign));
        }
        if is_asymmetric {
            add(Parameter::ViscousPositive, of_velocity(|v| v.max(0.0)));
            add(Parameter::ViscousNegative, of_velocity(|v| v.min(0.0)));
        } else {
            add(Parameter::Viscous, selection.velocity.clone());
        }
        if self.fitter.inertia {
            add(Parameter::Inertia, selection.pick(&samples.motion()?.acceleration));
        }
        if self.fitter.offset {
            add(Parameter::Offset, vec![1.0; selection.rows.len()]);
        }
        for (name, values) in &samples.regressors {
            add(Parameter::Regressor(name.clone()), selection.pick(values));
        }
        labels.extend(self.basis.axes.iter().map(|(label, _)| label.clone()));
        require_count("usable samples", labels.len() + 1, selection.rows.len())?;
        let problem = Problem::new(&self.basis, columns, selection.pick(&samples.effort));
        match selection.weights() {
            Some(weights) => Ok((problem.weighted(&weights), labels)),
            None => Ok((problem, labels)),
        }
    }
}
