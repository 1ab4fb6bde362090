//! Robust losses, by iteratively reweighted least squares.

use std::borrow::Cow;

use crate::fit::numerics::linear::Column;
use crate::fit::numerics::search::{Progress, descend, minimise, polish};
use crate::fit::numerics::separable::{Problem, Solution};
use crate::fit::numerics::statistics::robust_deviation;

/// Huber's and Tukey's tuning constants, in standard deviations. They keep 95 % of the efficiency
/// of least squares on Gaussian noise.
const HUBER_BEND: f64 = 1.345;
const TUKEY_BEND: f64 = 4.685;

/// Reweighting ends when no residual changes by over a millionth of their scale, or after 50
/// rounds.
const SETTLED: f64 = 1e-6;
const MAX_ROUNDS: usize = 50;

/// The loss function of a fit. The robust losses estimate the standard deviation from the median
/// absolute residual.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Loss {
    /// The squared residual: plain least squares.
    #[default]
    Squared,
    /// Huber's loss: quadratic up to 1.345 standard deviations, and linear beyond. An outlier's
    /// influence is bounded.
    Huber,
    /// Tukey's biweight, started from Huber's fit. Outliers beyond 4.685 standard deviations have
    /// no influence.
    Tukey,
}

impl Loss {
    /// The weight of a residual of `size` standard deviations, and the derivative of the influence
    /// function `weight · size`.
    fn weight_and_slope(self, size: f64) -> (f64, f64) {
        match self {
            Self::Huber if size.abs() > HUBER_BEND => (HUBER_BEND / size.abs(), 0.0),
            Self::Squared | Self::Huber => (1.0, 1.0),
            Self::Tukey => {
                let square = (size / TUKEY_BEND).powi(2).min(1.0);
                ((1.0 - square).powi(2), (1.0 - square) * (1.0 - 5.0 * square))
            }
        }
    }

    /// The weights of the residuals, or `None` for plain least squares.
    pub(crate) fn weights(self, problem: &Problem, residuals: &Column) -> Option<Vec<f64>> {
        let scale = (self != Self::Squared).then(|| scale(problem, residuals))?;
        Some(residuals.map(|residual| self.weight_and_slope(residual / scale).0).data.into())
    }

    /// Pseudo-residuals, with which the formulas of plain least squares give this loss's standard
    /// errors.
    pub(crate) fn equivalent_residuals<'a>(
        self,
        problem: &Problem,
        residuals: &'a Column,
    ) -> Cow<'a, Column> {
        if self == Self::Squared {
            return Cow::Borrowed(residuals);
        }
        let scale = scale(problem, residuals);
        let response = |residual: f64| self.weight_and_slope(residual / scale);
        let slope = residuals.iter().map(|&r| response(r).1).sum::<f64>() / residuals.len() as f64;
        Cow::Owned(residuals.map(|residual| residual * response(residual).0 / slope))
    }

    /// The global minimum of this loss, with residuals under the problem's own weights.
    pub(crate) fn minimise(self, problem: &Problem, progress: Progress<'_>) -> Option<Solution> {
        if self == Self::Squared {
            return minimise(problem, progress);
        }
        let plain = minimise(problem, &mut |share| progress(0.4 * share))?;
        let first = Self::Huber.reweight(problem, plain)?;
        // Outliers may have led the first search to the wrong local minimum.
        let downweighted =
            problem.clone().weighted(&Self::Huber.weights(problem, &first.residuals)?);
        let second = minimise(&downweighted, &mut |share| progress(0.5 + 0.4 * share))?;
        self.reweight(problem, problem.reevaluate(second)?)
    }

    /// The minimum of this loss that lies near `start`.
    pub(crate) fn polish(self, problem: &Problem, start: Solution) -> Option<Solution> {
        let plain = descend(problem, start);
        if self == Self::Squared {
            return Some(plain);
        }
        self.reweight(problem, Self::Huber.reweight(problem, plain)?)
    }

    fn reweight(self, problem: &Problem, mut solution: Solution) -> Option<Solution> {
        for _ in 0..MAX_ROUNDS {
            let weighted = problem.clone().weighted(&self.weights(problem, &solution.residuals)?);
            let next = problem.reevaluate(polish(&weighted, &solution.point)?)?;
            let change = (solution.residuals - &next.residuals).amax();
            let has_settled = change <= SETTLED * scale(problem, &next.residuals);
            solution = next;
            if has_settled {
                break;
            }
        }
        Some(solution)
    }
}

/// The standard deviation of the bulk of the residuals, and never zero.
pub(crate) fn scale(problem: &Problem, residuals: &Column) -> f64 {
    let rounding = (problem.rounding_cost() / residuals.len() as f64).sqrt();
    robust_deviation(residuals.as_slice()).max(rounding)
}
