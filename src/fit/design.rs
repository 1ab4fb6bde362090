//! Each friction model as a separable least-squares problem.

use std::rc::Rc;

use super::basis::LawBasis;
use super::input::require_count;
use super::model::FrictionModel;
use super::numerics::separable::Problem;
use super::parameter::Parameter;
use super::samples::Selection;
use crate::error::Result;
use crate::numerics::scalar::sign;

/// What is fitted beside a model's own parameters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Design {
    /// The exponent of the Stribeck curve, or `None` if it is fitted.
    pub(super) shape: Option<f64>,
    pub(super) offset: bool,
    pub(super) inertia: bool,
}

impl Design {
    /// The problem of a model on these rows, if they can determine it.
    pub(super) fn problem(
        self,
        model: FrictionModel,
        selection: &Selection<'_>,
    ) -> Result<Problem> {
        let (basis, coordinates) = LawBasis::new(model, self.shape, selection)?;
        let is_asymmetric = model == FrictionModel::Asymmetric;
        // Each parameter of a curve takes one more speed to determine.
        if is_asymmetric {
            selection.require_speeds("different positive velocities", 2, |v| v > 0.0)?;
            selection.require_speeds("different negative velocities", 2, |v| v < 0.0)?;
        } else if model == FrictionModel::Stribeck {
            selection.require_speeds("different speeds", 3 + coordinates.len(), |_| true)?;
        }
        let (samples, mut columns) = (selection.samples, Vec::new());
        let of_velocity =
            |term: fn(f64) -> f64| selection.velocity.iter().map(|&v| term(v)).collect();
        // An offset is the same thing as a difference between the levels.
        if is_asymmetric && !self.offset {
            columns.push((Parameter::KineticPositive, of_velocity(|v| sign(v).max(0.0))));
            columns.push((Parameter::KineticNegative, of_velocity(|v| sign(v).min(0.0))));
        } else if !model.has_memory() {
            columns.push((Parameter::Kinetic, of_velocity(sign)));
        }
        if is_asymmetric {
            columns.push((Parameter::ViscousPositive, of_velocity(|v| v.max(0.0))));
            columns.push((Parameter::ViscousNegative, of_velocity(|v| v.min(0.0))));
        } else {
            columns.push((Parameter::Viscous, selection.velocity.clone()));
        }
        if self.inertia {
            columns.push((Parameter::Inertia, selection.pick(&samples.motion()?.acceleration)));
        }
        if self.offset {
            columns.push((Parameter::Offset, vec![1.0; selection.rows.len()]));
        }
        for (name, values) in &samples.regressors {
            columns.push((Parameter::Regressor(name.clone()), selection.pick(values)));
        }
        let problem =
            Problem::new(Rc::new(basis), coordinates, columns, selection.pick(&samples.effort));
        require_count("usable samples", problem.unknowns.names.len() + 1, selection.rows.len())?;
        Ok(match selection.weights() {
            Some(weights) => problem.weighted(&weights),
            None => problem,
        })
    }
}
