//! Turns the minimum of a problem into estimates with standard errors and warnings.

use super::loss::{self, Loss};
use crate::error::{Error, Result};
use crate::fit::diagnose::warning::Warning;
use crate::fit::estimate::Estimate;
use crate::fit::numerics::linear::Column;
use crate::fit::numerics::search::Progress;
use crate::fit::numerics::separable::{Problem, Solution};
use crate::fit::numerics::statistics::{robust_deviation_reaches, student_quantile};
use crate::fit::numerics::uncertainty::{Noise, Sensitivity};
use crate::fit::numerics::vectorised::{count, peak};
use crate::fit::parameter::{Parameter, Ratio};
use crate::numerics::check;

/// The number of correlation lengths, `n·(1 − ρ)`, from which the 95 % intervals are reliable.
const ENOUGH_LENGTHS: f64 = 100.0;

/// The fewest residuals for an outlier warning. Fewer give no reliable scale.
const FEWEST_FOR_OUTLIERS: usize = 16;

/// The largest of `n` Gaussian values lies near `√(2·ln n)` standard deviations. An outlier lies
/// this many standard deviations further out.
const OUTLIER_MARGIN: f64 = 2.5;

/// The step of central differences by an unknown. Unknowns are of order 1, so the error is near
/// this step's square.
const GRADIENT_STEP: f64 = 1e-4;

/// The error for a basis that could be computed nowhere within its bounds.
pub(crate) const OUT_OF_RANGE: Error = Error::Overflow { name: "model" };

/// The bias from noise in a velocity, as a multiple of a parameter's change between the two
/// filters. The second filter still passes a third of the noise, so the change is two thirds of the
/// bias.
const BIAS_PER_MOVE: f64 = 1.5;

/// The largest filter bias, in standard errors, that gives no warning.
const TOLERATED_MOVE: f64 = 1.0;

/// A filter bias below this share of the value gives no warning either, since exact data have no
/// standard error to compare with.
const NEGLIGIBLE_MOVE: f64 = 1e-3;

/// The fit to another reading of the same log, which the data do not rule out.
pub(crate) struct Rival {
    pub(crate) values: Vec<(Parameter, f64)>,
    /// Whether it differs in the filter for the motion.
    pub(crate) is_refiltered: bool,
}

impl Rival {
    fn distance(&self, parameter: &Parameter, value: f64) -> f64 {
        let own = self.values.iter().find(|(name, _)| name == parameter);
        let scale = if self.is_refiltered { BIAS_PER_MOVE } else { 1.0 };
        own.map_or(0.0, |(_, own)| scale * (own - value).abs())
    }
}

/// A problem with its minimum.
pub(crate) struct Solved {
    pub(crate) problem: Problem,
    pub(crate) solution: Solution,
    pub(crate) loss: Loss,
}

impl Solved {
    pub(crate) fn new(problem: Problem, loss: Loss, progress: Progress<'_>) -> Result<Self> {
        Ok(Self { solution: loss.minimise(&problem, progress).ok_or(OUT_OF_RANGE)?, problem, loss })
    }

    /// Solves another problem with the same unknowns, starting from this solution.
    pub(crate) fn carried_to(&self, problem: Problem) -> Option<Self> {
        let start = problem.solution_at(&self.solution.point)?;
        Self::near(problem, self.loss, start)
    }

    /// The minimum near a solution of this problem.
    pub(crate) fn near(problem: Problem, loss: Loss, start: Solution) -> Option<Self> {
        Some(Self { solution: loss.polish(&problem, start)?, problem, loss })
    }

    /// Every parameter that is reported.
    fn reported(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters().iter().chain(self.problem.basis.derived())
    }

    /// The value of every parameter that is reported.
    pub(crate) fn values(&self) -> Vec<(Parameter, f64)> {
        self.reported().map(|name| (name.clone(), self.shifted(name, name, 0.0))).collect()
    }

    /// The parameters that were fitted, in the order of the Jacobian's columns.
    pub(crate) fn parameters(&self) -> &[Parameter] {
        &self.problem.unknowns.names
    }

    pub(crate) fn jacobian(&self) -> Vec<&Column> {
        self.problem.jacobian(&self.solution)
    }

    pub(crate) fn value(&self, parameter: &Parameter) -> Option<f64> {
        self.reported()
            .any(|name| name == parameter)
            .then(|| self.shifted(parameter, parameter, 0.0))
    }

    /// The value that a parameter takes when the unknown named `moved` changes by `shift`.
    fn shifted(&self, parameter: &Parameter, moved: &Parameter, shift: f64) -> f64 {
        self.problem.basis.physical(parameter, &|name| {
            let index = name.index_in(self.parameters());
            let shift = if name == moved { shift } else { 0.0 };
            (self.solution.value(index) + shift) * self.problem.unknowns.units[index]
        })
    }

    /// A parameter's derivative by each unknown.
    fn gradient(&self, parameter: &Parameter) -> Vec<f64> {
        let slope = |unknown| {
            let at = |shift| self.shifted(parameter, unknown, shift);
            (at(GRADIENT_STEP) - at(-GRADIENT_STEP)) / (2.0 * GRADIENT_STEP)
        };
        self.parameters().iter().map(slope).collect()
    }

    pub(crate) fn is_at_bound(&self, parameter: &Parameter) -> bool {
        self.problem.is_at_bound(&self.solution, parameter)
    }

    /// Whether any level or slope is above zero.
    pub(crate) fn has_friction(&self) -> bool {
        use Parameter::*;
        let is_level_or_slope = |name: &&Parameter| {
            matches!(name, Kinetic | KineticPositive | KineticNegative | KineticPerLoad)
                || matches!(name, Viscous | ViscousPositive | ViscousNegative)
        };
        self.parameters().iter().filter(is_level_or_slope).any(|name| !self.is_at_bound(name))
    }

    /// The estimates, friction parameters first, and the warnings about them and the residuals.
    ///
    /// `rivals` are the fits to other readings of the same log. The standard errors grow by the
    /// distance to each.
    pub(crate) fn estimates(&self, rivals: &[Rival]) -> Result<(Vec<Estimate>, Vec<Warning>)> {
        let residuals = self.loss.equivalent_residuals(&self.problem, &self.solution.residuals);
        let jacobian = self.jacobian();
        let noise = Noise::new(residuals.as_slice(), jacobian.len());
        let gradients = self.reported().map(|parameter| self.gradient(parameter));
        let errors = Sensitivity::new(&jacobian, &residuals)
            .map_or_else(Vec::new, |sensitivity| sensitivity.standard_errors(gradients, &noise));
        let quantile = student_quantile(noise.freedom());
        let mut estimates = Vec::new();
        // The parameter that a filter moves most, and by how many standard errors.
        let mut most_moved = (None, TOLERATED_MOVE);
        for (index, parameter) in self.reported().enumerate() {
            let value = self.shifted(parameter, parameter, 0.0);
            check::no_overflow("fitted parameter", &[value])?;
            let mut standard_error = errors.get(index).copied().flatten();
            let own_error = standard_error.unwrap_or(f64::INFINITY);
            for rival in rivals {
                let distance = rival.distance(parameter, value);
                standard_error = standard_error.map(|so_far| so_far.hypot(distance));
                let is_material = rival.is_refiltered && distance > NEGLIGIBLE_MOVE * value.abs();
                if is_material && distance / own_error > most_moved.1 {
                    most_moved = (Some(parameter.clone()), distance / own_error);
                }
            }
            let standard_error = standard_error.filter(|error| error.is_finite());
            let floor = if parameter.is_signed() { f64::NEG_INFINITY } else { 0.0 };
            let interval = standard_error
                .map(|error| [(value - quantile * error).max(floor), value + quantile * error])
                .filter(|ends| ends.iter().all(|end| end.is_finite()));
            let parameter = parameter.clone();
            estimates.push(Estimate { parameter, value, standard_error, interval });
        }
        estimates.sort_by(|a, b| {
            let key = |e: &Estimate| (e.parameter.is_beside_friction(), e.parameter.clone());
            key(a).cmp(&key(b))
        });
        let mut warnings: Vec<_> = estimates.iter().filter_map(|e| self.warning_on(e)).collect();
        warnings.extend(most_moved.0.map(|parameter| Warning::RoughMotion { parameter }));
        if self.solution.cost > self.problem.rounding_cost() {
            warnings.extend(self.outliers());
            // The count is itself an estimate, so it must exceed the limit by two standard errors.
            let (lengths, error) = noise.correlation_lengths();
            if lengths - 2.0 * error < ENOUGH_LENGTHS {
                warnings.push(Warning::FewIndependentSamples { count: lengths.round() as usize });
            }
        }
        Ok((estimates, warnings))
    }

    /// The ratio behind a parameter and its value, if the search for it stopped at a bound.
    pub(crate) fn ratio_at_bound(&self, parameter: &Parameter) -> Option<(Ratio, f64)> {
        self.is_at_bound(parameter).then_some(())?;
        let coordinate = self.solution.value(parameter.index_in(self.parameters()));
        self.problem.basis.ratio(parameter, coordinate)
    }

    fn warning_on(&self, estimate: &Estimate) -> Option<Warning> {
        let parameter = estimate.parameter.clone();
        if let Some((ratio, bound)) = self.ratio_at_bound(&parameter) {
            return Some(Warning::RatioAtBound { ratio, bound });
        }
        if estimate.interval.is_some() && self.is_at_bound(&parameter) {
            return Some(Warning::AtBound { parameter });
        }
        let is_open = estimate.interval.is_none_or(|[low, _]| low == 0.0 && !parameter.is_signed());
        is_open.then_some(Warning::NotIdentifiable { parameter })
    }

    fn outliers(&self) -> Option<Warning> {
        let residuals = &self.solution.residuals;
        let deviations = (2.0 * (residuals.len() as f64).ln()).sqrt() + OUTLIER_MARGIN;
        // Where even the largest residual is within the limit, the median need not be found.
        if robust_deviation_reaches(residuals.as_slice(), peak(residuals.as_slice()) / deviations) {
            return None;
        }
        let limit = deviations * loss::scale(&self.problem, residuals);
        let count = count(residuals.as_slice(), move |residual| residual.abs() > limit);
        (count > 0 && residuals.len() >= FEWEST_FOR_OUTLIERS)
            .then_some(Warning::Outliers { count, resisted: self.loss != Loss::Squared })
    }
}
