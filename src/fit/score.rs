//! How well predictions match measurements.

use super::input::require_count;
use super::numerics::statistics::normalised;
use super::selection::Selection;
use crate::error::Result;
use crate::numerics::check;

/// Rows that follow each other scatter as much as any others if the residuals are noise. Below this
/// share, most of the scatter is a smooth course in time.
const LEAST_SERIAL_SCATTER: f64 = 0.5;

/// Fewer rows than this can fall below that share by chance.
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
    /// R² over both directions. It flatters: the sign of the velocity alone earns most of it.
    pub r_squared: Option<f64>,
    /// R² over the rows with positive velocity.
    pub r_squared_positive: Option<f64>,
    /// R² over the rows with negative velocity.
    pub r_squared_negative: Option<f64>,
    /// The pooled R² that noise allows, `S / (S + σ²)`. The noise is the scatter between rows
    /// that are neighbours in velocity or, on a trajectory, in time. It is `None` where the
    /// residuals are not noise: where they change smoothly from row to row, or the fit warns of
    /// rows at rest or of a missing term.
    pub r_squared_ceiling: Option<f64>,
}

impl Score {
    /// Scores the selected rows, given predictions for all rows.
    pub(super) fn new(selection: &Selection<'_>, predicted: &[f64]) -> Result<Self> {
        require_count("usable samples", 1, selection.rows.len())?;
        let (effort, unit) = normalised(selection.pick(&selection.samples.effort));
        let residual = |(&row, effort): (&usize, &f64)| effort - predicted[row] / unit;
        let residuals: Vec<f64> =
            selection.rows.iter().zip(effort.as_slice()).map(residual).collect();
        let weights = selection.weights().map(|weights| normalised(weights).0);
        let weight = |index: usize| weights.as_ref().map_or(1.0, |weights| weights[index]);
        let (mut positive, mut negative, mut pooled) = <(Sums, Sums, Sums)>::default();
        for (index, &velocity) in selection.velocity.iter().enumerate() {
            pooled.add(weight(index), effort[index], residuals[index]);
            if velocity != 0.0 {
                let side = if velocity > 0.0 { &mut positive } else { &mut negative };
                side.add(weight(index), effort[index], residuals[index]);
            }
        }
        let rmse = (pooled.cost / pooled.weight).sqrt() * unit;
        check::no_overflow("residual", &[rmse])?;
        // Each difference has the variance 1/w₁ + 1/w₂, in units of that of a row of weight 1.
        let scatter = |pair: &[usize]| {
            (residuals[pair[0]] - residuals[pair[1]]).powi(2)
                / (weight(pair[0]).recip() + weight(pair[1]).recip())
        };
        let (order, count) = (selection.order(), effort.len() as f64);
        let noise = order.windows(2).map(scatter).sum::<f64>() * count / (count - 1.0);
        let is_smooth = if selection.samples.motion.is_some() {
            noise < LEAST_SERIAL_SCATTER * pooled.cost
        } else {
            let serial: f64 = (1..effort.len()).map(|index| scatter(&[index - 1, index])).sum();
            serial < LEAST_SERIAL_SCATTER * noise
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

/// Weighted sums over efforts, taken from the first one so that the variance does not cancel.
#[derive(Default)]
struct Sums {
    origin: Option<f64>,
    weight: f64,
    effort: f64,
    squares: f64,
    /// The sum of the squared residuals.
    cost: f64,
}

impl Sums {
    fn add(&mut self, weight: f64, effort: f64, residual: f64) {
        let effort = effort - *self.origin.get_or_insert(effort);
        self.weight += weight;
        self.effort += weight * effort;
        self.squares += weight * effort * effort;
        self.cost += weight * residual * residual;
    }

    /// The share of the variation that is left after taking away `unexplained`.
    fn explained(&self, unexplained: f64) -> Option<f64> {
        let variation = self.squares - self.effort * self.effort / self.weight;
        Some(1.0 - unexplained / variation).filter(|share| variation > 0.0 && share.is_finite())
    }
}
