//! Telling spikes from noise, and from the counts of a coarse sensor.

use crate::fit::numerics::statistics::{NINTH_DECILE, median, ninth_decile, normalised};
use crate::fit::numerics::vectorised::peak;

/// The default spike limit, in standard deviations. Gaussian noise exceeds it in under one row in a
/// million.
pub(crate) const DEFAULT_SPIKE_LIMIT: f64 = 5.0;

/// The smallest spike, as a share of the median. It applies however quiet the signal is.
const LEAST_SPIKE: f64 = 0.01;

/// The smallest spike, in sensor counts. It lets a reading stray from the median by two counts.
const LEAST_COUNTS: f64 = 2.5;

/// The fewest flickers, steps away and straight back, that establish the size of a sensor's count.
const FEWEST_FLICKERS: usize = 3;

/// Steps within this share of each other are the same count, rounded as it was logged.
const SAME_COUNT: f64 = 0.1;

/// Steps below this share of a column's largest value are rounding, as where a velocity is the
/// difference of two large angles.
const ROUNDING: f64 = 1e-8;

/// Two readings are the same if they are within this share of a count.
const SAME_READING: f64 = 1e-3;

/// A sensor's resolution, estimated from a whole column.
#[derive(Clone, Copy)]
pub(crate) struct Sensor {
    /// The size of one count, or zero if it is too fine to detect.
    pub(crate) count: f64,
}

impl Sensor {
    /// A sensor's count is the smallest step in its column, if the reading flickers by that much.
    pub(crate) fn of(column: &[f64]) -> Self {
        let least = steps(column).fold(f64::MAX, f64::min);
        let flickers = column.windows(3).filter(|rows| {
            (rows[0] - rows[2]).abs() <= SAME_READING * least
                && ((rows[1] - rows[0]).abs() / least - 1.0).abs() < SAME_COUNT
        });
        Self { count: if flickers.count() >= FEWEST_FLICKERS { least } else { 0.0 } }
    }

    /// The resolution of a velocity. With uneven time steps, one encoder count is not always the
    /// same velocity, so it is estimated from single moving rows between two of exactly zero.
    pub(crate) fn of_velocity(velocity: &[f64]) -> Self {
        let is_lone = |rows: &&[f64]| rows[0] == 0.0 && rows[1] != 0.0 && rows[2] == 0.0;
        let lone: Vec<f64> = velocity.windows(3).filter(is_lone).map(|r| r[1].abs()).collect();
        let count = if lone.len() >= FEWEST_FLICKERS { median(lone) } else { 0.0 };
        // If much slower speeds occur, those single rows were glitches and not counts.
        let is_least = velocity.iter().all(|v| *v == 0.0 || v.abs() * LEAST_COUNTS > count);
        if count > 0.0 && is_least { Self { count } } else { Self::of(velocity) }
    }

    /// Whether each value lies more than `limit` standard deviations from their median.
    pub(crate) fn spikes(self, values: &[f64], limit: f64) -> Vec<bool> {
        if limit.is_infinite() {
            return vec![false; values.len()];
        }
        let (values, unit) = normalised(values.to_vec());
        let centre = median(values.iter().copied());
        let distances: Vec<f64> = values.iter().map(|value| (value - centre).abs()).collect();
        // Scale by the 90th percentile. By the median, the peaks of stick-slip would count as
        // spikes.
        let scale = ninth_decile(&distances) / NINTH_DECILE;
        let least = (LEAST_SPIKE * centre.abs()).max(LEAST_COUNTS * self.count / unit);
        distances.iter().map(|&distance| distance > (limit * scale).max(least)).collect()
    }
}

/// The sizes of the changes from row to row that are more than rounding.
fn steps(column: &[f64]) -> impl Iterator<Item = f64> + Clone {
    let rounding = ROUNDING * peak(column);
    column.windows(2).map(|pair| (pair[1] - pair[0]).abs()).filter(move |&step| step > rounding)
}

/// A bound on a reading's error from noise or rounding. The column needs at least three rows.
pub(crate) fn largest_error(column: &[f64]) -> f64 {
    // Nine in ten second differences of white noise lie within four of its standard deviations.
    let bends: Vec<f64> = column.windows(3).map(|x| (x[0] - x[1] + (x[2] - x[1])).abs()).collect();
    // A slow signal steps too rarely to show in that percentile, but then most steps are one count.
    let steps = steps(column);
    let least = steps.clone().fold(f64::MAX, f64::min);
    let single = steps.clone().filter(|step| step / least - 1.0 < SAME_COUNT).count();
    ninth_decile(&bends).max(if 2 * single > steps.count() { least } else { 0.0 })
}
