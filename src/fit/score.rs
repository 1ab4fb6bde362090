//! Scores a fit by its RMSE and R².

use super::data::input::require_count;
use super::data::selection::Selection;
use super::numerics::linear::Column;
use super::numerics::statistics::normalised;
use super::numerics::vectorised::{sums, update_with};
use crate::error::Result;
use crate::numerics::check;

/// Residuals count as noise only if their variance, estimated from consecutive rows, is at least
/// this share of the overall one. White noise gives about 1, and a smooth misfit about 0.
const LEAST_SERIAL_SCATTER: f64 = 0.5;

/// The fewest rows for that test. Fewer can fail it by chance.
const FEWEST_FOR_SERIAL: usize = 32;

/// How well a fit explains some samples. Weights count here as they do in the fit.
///
/// Each R² is `None` where the effort does not vary, and is negative where the mean would
/// predict better.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[non_exhaustive]
pub struct Score {
    /// The number of rows that counted.
    pub samples: usize,
    /// The root of the mean squared residual, in units of effort.
    pub rmse: f64,
    /// R² over both directions. It flatters the fit, because the sign of the velocity alone
    /// explains most of the variance.
    pub r_squared: Option<f64>,
    /// R² over the rows with positive velocity.
    pub r_squared_positive: Option<f64>,
    /// R² over the rows with negative velocity.
    pub r_squared_negative: Option<f64>,
    /// The pooled R² that a perfect model would reach, `S / (S + σ²)`, for signal variance `S` and
    /// noise variance `σ²`. The noise is estimated from rows that are neighbours in velocity or, on
    /// a trajectory, in time. It is `None` if the residuals are not noise: if they change smoothly
    /// from row to row, or the fit warns of rows at rest or of a missing term.
    pub r_squared_ceiling: Option<f64>,
}

impl Score {
    /// Scores the selected rows, given predictions for all rows.
    pub(super) fn new(selection: &Selection<'_>, predicted: &[f64]) -> Result<Self> {
        require_count("usable samples", 1, selection.rows.len())?;
        let (effort, unit) = normalised(selection.pick(&selection.samples.effort));
        let (effort, mut residuals) = (effort.as_slice(), selection.pick(predicted));
        update_with(&mut residuals, effort, move |predicted, effort| effort - predicted / unit);
        let weights = selection.weights().map(|weights| normalised(weights).0);
        let weights = weights.as_ref().map(Column::as_slice);
        let columns =
            Columns { velocity: &selection.velocity, effort, residuals: &residuals, weights };
        let (positive, negative) = (columns.sums(|v| v > 0.0), columns.sums(|v| v < 0.0));
        let pooled = columns.sums(|_| true);
        let rmse = (pooled.cost / pooled.weight).sqrt() * unit;
        check::no_overflow("residual", &[rmse])?;
        let ordered = selection.in_order(&residuals);
        let ordered_weights = weights.map(|weights| selection.in_order(weights));
        let count = effort.len() as f64;
        let noise = scatter(&ordered, ordered_weights.as_deref()) * count / (count - 1.0);
        let is_smooth = if selection.samples.motion.is_some() {
            noise < LEAST_SERIAL_SCATTER * pooled.cost
        } else {
            scatter(&residuals, weights) < LEAST_SERIAL_SCATTER * noise
        };
        let is_noise = !is_smooth || effort.len() < FEWEST_FOR_SERIAL;
        let ceiling = pooled.explained(noise.min(pooled.cost)).filter(|_| is_noise);
        Ok(Self {
            samples: effort.len(),
            rmse,
            r_squared: pooled.explained(pooled.cost),
            r_squared_positive: positive.explained(positive.cost),
            r_squared_negative: negative.explained(negative.cost),
            r_squared_ceiling: ceiling.map(|share| share.max(0.0)),
        })
    }
}

/// The sum of the squared differences between neighbours, each divided by its variance
/// `1/w₁ + 1/w₂`. A row of weight 1 has a variance of 1.
fn scatter(residuals: &[f64], weights: Option<&[f64]>) -> f64 {
    let term = |[r1, r2, w1, w2]: [f64; 4]| [(r1 - r2).powi(2) / (w1.recip() + w2.recip())];
    let [total] = match weights {
        Some(weights) => sums([&residuals[1..], residuals, &weights[1..], weights], term),
        None => sums([&residuals[1..], residuals], |[r1, r2]| term([r1, r2, 1.0, 1.0])),
    };
    total
}

/// The columns that a score is made from.
struct Columns<'a> {
    velocity: &'a [f64],
    effort: &'a [f64],
    residuals: &'a [f64],
    weights: Option<&'a [f64]>,
}

impl Columns<'_> {
    /// The sums over the rows whose velocity passes `test`.
    fn sums(&self, test: impl Fn(f64) -> bool + Copy) -> Sums {
        let Self { velocity, effort, residuals, weights } = *self;
        let origin = velocity.iter().position(|&v| test(v)).map_or(0.0, |first| effort[first]);
        let terms = move |[v, effort, residual, weight]: [f64; 4]| {
            let (weight, effort) = (if test(v) { weight } else { 0.0 }, effort - origin);
            [weight, weight * effort, weight * effort * effort, weight * residual * residual]
        };
        let [weight, effort, squares, cost] = match weights {
            Some(weights) => sums([velocity, effort, residuals, weights], terms),
            None => sums([velocity, effort, residuals], move |[v, e, r]| terms([v, e, r, 1.0])),
        };
        Sums { weight, effort, squares, cost }
    }
}

/// Weighted sums of the efforts. The first effort is subtracted from each, which avoids
/// cancellation in the variance.
struct Sums {
    weight: f64,
    effort: f64,
    squares: f64,
    /// The sum of the squared residuals.
    cost: f64,
}

impl Sums {
    /// R² for this residual sum of squares, or `None` if the effort does not vary.
    fn explained(&self, unexplained: f64) -> Option<f64> {
        let variation = self.squares - self.effort * self.effort / self.weight;
        Some(1.0 - unexplained / variation).filter(|share| variation > 0.0 && share.is_finite())
    }
}
