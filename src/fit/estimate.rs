//! Fitted parameters and their uncertainties.

use std::fmt;

use super::numerics::separable::{Basis, Problem, Solution};
use super::numerics::statistics::student_quantile;
use super::numerics::uncertainty::{Noise, Sensitivity};
use super::{Loss, Warning, loss};
use crate::error::{Error, Result};
use crate::numerics::check;

/// Intervals keep their promise from this many correlation lengths, `n·(1 − ρ)`, on.
const ENOUGH_LENGTHS: f64 = 100.0;

/// Fewer residuals than this do not show what is usual among them.
const FEWEST_FOR_OUTLIERS: usize = 16;

/// The name of a fitted quantity. It prints in `snake_case`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Parameter {
    /// The sliding level.
    Kinetic,
    /// The sliding level at positive velocities.
    KineticPositive,
    /// The sliding level at negative velocities, as a magnitude.
    KineticNegative,
    /// The effort per velocity.
    Viscous,
    /// The effort per velocity at positive velocities.
    ViscousPositive,
    /// The effort per velocity at negative velocities.
    ViscousNegative,
    /// The level of the Stribeck curve at rest.
    Breakaway,
    /// The speed at which 1/e of the Stribeck drop is left.
    StribeckVelocity,
    /// The exponent of the Stribeck curve.
    Shape,
    /// Rate-and-state: the friction coefficient of steady sliding before the step.
    ReferenceFriction,
    /// Rate-and-state: `a`.
    DirectEffect,
    /// Rate-and-state: `b`.
    EvolutionEffect,
    /// Rate-and-state: the slip distance `D`.
    SlipDistance,
    /// The stiffness of Dahl's or LuGre's bristles, or of a slider's spring.
    Stiffness,
    /// The damping of LuGre's bristles.
    BristleDamping,
    /// Rate-and-state: the drift of friction per distance of the load point.
    Trend,
    /// The mass or moment of inertia.
    Inertia,
    /// A constant effort, such as a sensor's bias or a weight.
    Offset,
    /// The coefficient of the regressor of this name.
    Regressor(String),
}

impl Parameter {
    pub(super) fn is_signed(&self) -> bool {
        use Parameter::{EvolutionEffect, Offset, ReferenceFriction, Regressor, Trend};
        matches!(self, EvolutionEffect | Offset | ReferenceFriction | Regressor(_) | Trend)
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Kinetic => "kinetic",
            Self::KineticPositive => "kinetic_positive",
            Self::KineticNegative => "kinetic_negative",
            Self::Viscous => "viscous",
            Self::ViscousPositive => "viscous_positive",
            Self::ViscousNegative => "viscous_negative",
            Self::Breakaway => "breakaway",
            Self::StribeckVelocity => "stribeck_velocity",
            Self::Shape => "shape",
            Self::ReferenceFriction => "reference_friction",
            Self::DirectEffect => "direct_effect",
            Self::EvolutionEffect => "evolution_effect",
            Self::SlipDistance => "slip_distance",
            Self::Stiffness => "stiffness",
            Self::BristleDamping => "bristle_damping",
            Self::Trend => "trend",
            Self::Inertia => "inertia",
            Self::Offset => "offset",
            Self::Regressor(name) => name,
        })
    }
}

/// A fitted value and how well the data determine it.
///
/// The uncertainty allows for correlated residuals. It is linearised about the fit, so it holds
/// for parameters off their bounds, and it cannot see errors that the model absorbs, such as a
/// wrong sensor gain.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[non_exhaustive]
pub struct Estimate {
    /// What was fitted.
    pub parameter: Parameter,
    /// The best value.
    pub value: f64,
    /// Its standard error, or `None` if other values fit just as well.
    pub standard_error: Option<f64>,
    /// The 95 % confidence interval, cut off at zero where the parameter cannot be negative.
    pub interval: Option<[f64; 2]>,
}

pub(super) fn find<'a>(estimates: &'a [Estimate], parameter: &Parameter) -> Option<&'a Estimate> {
    estimates.iter().find(|estimate| estimate.parameter == *parameter)
}

/// The value of a parameter that a law cannot do without.
pub(super) fn required(estimates: &[Estimate], parameter: Parameter) -> Result<f64> {
    let estimate = find(estimates, &parameter);
    estimate.map(|found| found.value).ok_or(Error::Missing { what: "a parameter of this law" })
}

/// A basis whose unknowns map one to one onto physical parameters.
pub(super) trait Family: Basis {
    /// Turns coefficients, in the data's units, and coordinates into parameters, in place.
    fn to_physical(&self, coefficients: &mut [f64], point: &mut [f64]);
}

/// The error for a basis that could be computed nowhere within its bounds.
pub(super) const OUT_OF_RANGE: Error = Error::Overflow { name: "model" };

/// A problem with its minimum.
pub(super) struct Solved<'a> {
    pub(super) family: &'a dyn Family,
    /// The parameter that each coefficient, then each coordinate, stands for.
    pub(super) labels: Vec<Parameter>,
    pub(super) problem: Problem<'a>,
    pub(super) solution: Solution,
    pub(super) loss: Loss,
}

impl Solved<'_> {
    fn unknowns(&self) -> Vec<f64> {
        [self.solution.coefficients.as_slice(), &self.solution.point].concat()
    }

    fn physical(&self, mut unknowns: Vec<f64>) -> Vec<f64> {
        let (coefficients, point) = unknowns.split_at_mut(self.problem.units.len());
        coefficients.iter_mut().zip(&self.problem.units).for_each(|(value, unit)| *value *= unit);
        self.family.to_physical(coefficients, point);
        unknowns
    }

    fn index_of(&self, parameter: &Parameter) -> Option<usize> {
        self.labels.iter().position(|label| label == parameter)
    }

    pub(super) fn value(&self, parameter: Parameter) -> Option<f64> {
        Some(self.physical(self.unknowns())[self.index_of(&parameter)?])
    }

    pub(super) fn is_at_bound(&self, parameter: &Parameter) -> bool {
        let (coefficients, point) = (&self.solution.coefficients, &self.solution.point);
        self.index_of(parameter).is_some_and(|index| match index.checked_sub(coefficients.len()) {
            Some(axis) => self.problem.axes[axis].is_end(point[axis]),
            // A column that explains only rounding has a coefficient of zero in all but name.
            None => self.problem.non_negative[index] && coefficients[index] <= 1e-12,
        })
    }

    /// The estimates in the order of [`Parameter`], and the warnings about them and the residuals.
    pub(super) fn estimates(&self, jacobian: &[Vec<f64>]) -> Result<(Vec<Estimate>, Vec<Warning>)> {
        let values = self.physical(self.unknowns());
        check::no_overflow("fitted parameter", &values)?;
        let residuals = self.loss.equivalent_residuals(&self.problem, &self.solution.residuals);
        let noise = Noise::new(&residuals, values.len());
        let (sensitivity, quantile) =
            (Sensitivity::new(jacobian), student_quantile(noise.freedom()));
        let slopes: Vec<Vec<f64>> = (0..values.len()).map(|unknown| self.slopes(unknown)).collect();
        let estimate = |(index, parameter): (usize, &Parameter)| {
            let (value, gradient) = (values[index], slopes.iter().map(|by| by[index]).collect());
            let standard_error =
                sensitivity.as_ref().and_then(|s| s.standard_error(gradient, &noise));
            let floor = if parameter.is_signed() { f64::NEG_INFINITY } else { 0.0 };
            let interval = standard_error
                .map(|error| [(value - quantile * error).max(floor), value + quantile * error])
                .filter(|ends| ends.iter().all(|end| end.is_finite()));
            Estimate { parameter: parameter.clone(), value, standard_error, interval }
        };
        let mut estimates: Vec<Estimate> = self.labels.iter().enumerate().map(estimate).collect();
        estimates.sort_by(|a, b| a.parameter.cmp(&b.parameter));
        let mut warnings: Vec<Warning> = estimates.iter().filter_map(|e| self.doubt(e)).collect();
        if self.solution.cost > self.problem.rounding_cost() {
            warnings.extend(self.outliers());
            // The count is itself an estimate, so it has to clear the mark by a margin.
            let (lengths, error) = noise.correlation_lengths();
            if lengths - 2.0 * error < ENOUGH_LENGTHS {
                warnings.push(Warning::FewIndependentSamples { count: lengths.round() as usize });
            }
        }
        Ok((estimates, warnings))
    }

    /// Every parameter's derivative by one unknown.
    fn slopes(&self, unknown: usize) -> Vec<f64> {
        let step = 1e-4;
        let [below, above] = [-step, step].map(|shift| {
            let mut unknowns = self.unknowns();
            unknowns[unknown] += shift;
            self.physical(unknowns)
        });
        below.iter().zip(above).map(|(below, above)| (above - below) / (2.0 * step)).collect()
    }

    fn doubt(&self, estimate: &Estimate) -> Option<Warning> {
        let parameter = estimate.parameter.clone();
        if estimate.interval.is_some() && self.is_at_bound(&parameter) {
            return Some(Warning::AtBound { parameter });
        }
        let is_open = estimate.interval.is_none_or(|[low, _]| low == 0.0 && !parameter.is_signed());
        is_open.then_some(Warning::NotIdentifiable { parameter })
    }

    fn outliers(&self) -> Option<Warning> {
        let residuals = &self.solution.residuals;
        // Well beyond the largest of this many Gaussian values.
        let deviations = (2.0 * (residuals.len() as f64).ln()).sqrt() + 2.5;
        let limit = deviations * loss::scale(&self.problem, residuals);
        let count = residuals.iter().filter(|residual| residual.abs() > limit).count();
        (count > 0 && residuals.len() >= FEWEST_FOR_OUTLIERS)
            .then_some(Warning::Outliers { count, resisted: self.loss != Loss::Squared })
    }
}
