//! Sets up each friction model as a separable least-squares problem.

use std::borrow::Cow;
use std::f64::consts::TAU;
use std::rc::Rc;

use super::basis::LawBasis;
use super::history::Stepping;
use crate::error::{Error, Result};
use crate::fit::data::input::require_count;
use crate::fit::data::samples::Samples;
use crate::fit::data::selection::Selection;
use crate::fit::model::FrictionModel;
use crate::fit::numerics::separable::{Coordinate, Problem};
use crate::fit::parameter::Parameter;
use crate::numerics::scalar::sign;

/// The default Stribeck exponent, which gives a Gaussian curve.
pub(crate) const DEFAULT_SHAPE: f64 = 2.0;

/// The most per-run offsets. Each is a column over all rows, so a limit keeps the work linear in
/// the log's length.
pub(crate) const MOST_RUN_OFFSETS: usize = 32;

/// The state of the delay or the ripple period: not fitted, to be found, or known. Their cost has
/// many local minima or is not smooth, so they are searched outside the least-squares problem.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Searched {
    Off,
    Wanted,
    At(f64),
}

impl Searched {
    pub(crate) fn value(self) -> Option<f64> {
        if let Self::At(value) = self { Some(value) } else { None }
    }
}

/// What is fitted beside a model's own parameters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Design {
    /// The exponent of the Stribeck curve, or `None` if it is fitted.
    pub(crate) shape: Option<f64>,
    pub(crate) offset: bool,
    pub(crate) inertia: bool,
    pub(crate) spring: bool,
    pub(crate) gravity: bool,
    pub(crate) ripple_period: Searched,
    pub(crate) delay: Searched,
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
        spring: false,
        gravity: false,
        ripple_period: Searched::Off,
        delay: Searched::Off,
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

    /// Like [`problem`](Self::problem), but shares the [`columns`](Self::columns) of `other`, which
    /// must have the same rows and fixed columns.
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

    /// The fixed columns: those that do not depend on any nonlinear parameter.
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
        for parameter in self.beside_friction(selection) {
            let column = term(&parameter, samples, self.ripple_period.value())?;
            columns.extend(column.map(|column| (parameter, selection.pick(&column))));
        }
        Ok(columns)
    }

    /// The coefficients of the terms beside the friction.
    fn beside_friction(self, selection: &Selection<'_>) -> Vec<Parameter> {
        let has_ripple = self.ripple_period.value().is_some();
        let own = [
            (Parameter::Inertia, self.inertia),
            (Parameter::Offset, self.offset),
            (Parameter::Spring, self.spring),
            (Parameter::GravityCosine, self.gravity),
            (Parameter::GravitySine, self.gravity),
            (Parameter::RippleCosine, has_ripple),
            (Parameter::RippleSine, has_ripple),
        ];
        let own = own.into_iter().filter_map(|(name, is_fitted)| is_fitted.then_some(name));
        let regressors = selection.samples.regressors.iter().map(|(name, _)| name.clone());
        let runs = if self.run_offsets { selection.runs() } else { Vec::new() };
        let later = runs.into_iter().skip(1).take(MOST_RUN_OFFSETS);
        own.chain(regressors.map(Parameter::Regressor))
            .chain(later.map(|(run, _)| Parameter::RunOffset(run)))
            .collect()
    }
}

/// The column that a non-friction coefficient multiplies, or `None` for any other parameter.
pub(crate) fn term<'a>(
    parameter: &Parameter,
    samples: &'a Samples,
    ripple_period: Option<f64>,
) -> Result<Option<Cow<'a, [f64]>>> {
    let missing = |what| Error::Missing { what };
    let position = || {
        samples.position().ok_or(missing("a position, which a spring, gravity and a ripple need"))
    };
    let wave = |wave: fn(f64) -> f64, period: Option<f64>| -> Result<Cow<'a, [f64]>> {
        let wavenumber = TAU / period.ok_or(missing("the ripple's period"))?;
        Ok(position()?.iter().map(|x| wave(wavenumber * x)).collect())
    };
    let rows = 0..samples.effort.len();
    Ok(Some(match parameter {
        Parameter::Inertia => samples.motion()?.acceleration.as_slice().into(),
        Parameter::Offset => rows.map(|_| 1.0).collect(),
        Parameter::Spring => position()?.into(),
        Parameter::GravityCosine => wave(f64::cos, Some(TAU))?,
        Parameter::GravitySine => wave(f64::sin, Some(TAU))?,
        Parameter::RippleCosine => wave(f64::cos, ripple_period)?,
        Parameter::RippleSine => wave(f64::sin, ripple_period)?,
        Parameter::Regressor(name) => {
            samples.regressor(name).ok_or(missing("a regressor that the fit used"))?.into()
        }
        Parameter::RunOffset(run) => {
            rows.map(|row| f64::from(samples.run_of(row) == *run)).collect()
        }
        _ => return Ok(None),
    }))
}

/// Checks that there are more rows than unknowns.
fn require_rows(problem: &Problem, selection: &Selection<'_>) -> Result<()> {
    require_count("usable samples", problem.unknowns.names.len() + 1, selection.rows.len())
}
