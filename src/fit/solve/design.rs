//! Each friction model as a separable least-squares problem.

use std::rc::Rc;

use super::basis::LawBasis;
use super::history::Stepping;
use crate::error::Result;
use crate::fit::data::input::require_count;
use crate::fit::data::samples::Samples;
use crate::fit::data::selection::Selection;
use crate::fit::model::FrictionModel;
use crate::fit::numerics::separable::{Coordinate, Problem};
use crate::fit::parameter::Parameter;
use crate::numerics::scalar::sign;

pub(crate) const DEFAULT_SHAPE: f64 = 2.0;

/// Each run's offset is a column over all rows, so their number is limited to keep the work linear.
pub(crate) const MOST_RUN_OFFSETS: usize = 32;

/// What is fitted beside a model's own parameters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Design {
    /// The exponent of the Stribeck curve, or `None` if it is fitted.
    pub(crate) shape: Option<f64>,
    pub(crate) offset: bool,
    pub(crate) inertia: bool,
    /// Whether each run has an offset of its own.
    pub(crate) run_offsets: bool,
    /// Whether the samples' load is fitted, if they have one.
    pub(crate) load: bool,
    pub(crate) stepping: Stepping,
}

impl Design {
    /// The friction alone, with the Gaussian curve that is also the default of
    /// [`Stribeck`](crate::Stribeck).
    pub(crate) const PLAIN: Self = Self {
        shape: Some(DEFAULT_SHAPE),
        offset: false,
        inertia: false,
        run_offsets: false,
        load: true,
        stepping: Stepping::Smooth,
    };

    /// The load that is fitted.
    pub(crate) fn load(self, samples: &Samples) -> Option<&[f64]> {
        samples.load().filter(|_| self.load)
    }

    /// The problem of a model on these rows, if they can determine it.
    pub(crate) fn problem(
        self,
        model: FrictionModel,
        selection: &Selection<'_>,
    ) -> Result<Problem> {
        let (basis, coordinates) = self.basis(model, selection)?;
        let (columns, effort) = (self.columns(model, selection)?, &selection.samples.effort);
        let problem = Problem::new(Rc::new(basis), coordinates, columns, selection.pick(effort));
        require_rows(&problem, selection)?;
        Ok(match selection.weights() {
            Some(weights) => problem.weighted(&weights),
            None => problem,
        })
    }

    /// [`problem`](Self::problem), given `other` on the same rows with the same
    /// [`columns`](Self::columns), which the two then share.
    pub(crate) fn problem_like(
        self,
        other: &Problem,
        model: FrictionModel,
        selection: &Selection<'_>,
    ) -> Result<Problem> {
        let (basis, coordinates) = self.basis(model, selection)?;
        let problem = other.with_basis(Rc::new(basis), coordinates);
        require_rows(&problem, selection).map(|()| problem)
    }

    fn basis(
        self,
        model: FrictionModel,
        selection: &Selection<'_>,
    ) -> Result<(LawBasis, Vec<Coordinate>)> {
        let load = self.load(selection.samples);
        let (basis, coordinates) =
            LawBasis::new(model, self.shape, self.stepping, load, selection)?;
        // Each parameter of a curve takes one more speed to determine.
        if model == FrictionModel::Asymmetric {
            selection.require_speeds("different positive velocities", 2, |v| v > 0.0)?;
            selection.require_speeds("different negative velocities", 2, |v| v < 0.0)?;
        } else if model == FrictionModel::Stribeck {
            selection.require_speeds("different speeds", 3 + coordinates.len(), |_| true)?;
        }
        Ok((basis, coordinates))
    }

    /// The columns of the parameters in which the model is linear whatever the others are.
    pub(crate) fn columns(
        self,
        model: FrictionModel,
        selection: &Selection<'_>,
    ) -> Result<Vec<(Parameter, Vec<f64>)>> {
        let is_asymmetric = model == FrictionModel::Asymmetric;
        let (samples, mut columns) = (selection.samples, Vec::new());
        // An offset is the same thing as a difference between the levels.
        if is_asymmetric && !self.offset {
            columns.push((Parameter::KineticPositive, selection.of_velocity(|v| sign(v).max(0.0))));
            columns.push((Parameter::KineticNegative, selection.of_velocity(|v| sign(v).min(0.0))));
        } else if !model.has_memory() {
            columns.push((Parameter::Kinetic, selection.of_velocity(sign)));
        }
        if is_asymmetric {
            columns.push((Parameter::ViscousPositive, selection.of_velocity(|v| v.max(0.0))));
            columns.push((Parameter::ViscousNegative, selection.of_velocity(|v| v.min(0.0))));
        } else {
            columns.push((Parameter::Viscous, selection.velocity.to_vec()));
        }
        if let Some(load) = self.load(samples).filter(|_| !model.has_memory()) {
            let signed = selection.rows.iter().map(|row| sign(samples.velocity[row]) * load[row]);
            columns.push((Parameter::KineticPerLoad, signed.collect()));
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
        if self.run_offsets {
            for &(run, _) in selection.runs().iter().skip(1).take(MOST_RUN_OFFSETS) {
                let is_in = |row: usize| f64::from(samples.run_of(row) == run);
                columns
                    .push((Parameter::RunOffset(run), selection.rows.iter().map(is_in).collect()));
            }
        }
        Ok(columns)
    }
}

/// Checks that a row is left over once each unknown has taken one.
fn require_rows(problem: &Problem, selection: &Selection<'_>) -> Result<()> {
    require_count("usable samples", problem.unknowns.names.len() + 1, selection.rows.len())
}
