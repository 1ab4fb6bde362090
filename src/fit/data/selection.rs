//! Selects the rows that a fit uses.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::sync::Arc;

use super::input::require_count;
use super::rows::Rows;
use super::samples::Samples;
use crate::error::Result;
use crate::fit::numerics::order::rising_order;
use crate::fit::numerics::statistics::low_ranked_magnitude;
use crate::fit::numerics::vectorised::{count, peak, update};

/// A direction with under one row in this many is taken for a transient, not for real motion.
const TRANSIENTS_ONE_IN: usize = 20;

/// Speeds within this share of each other differ only by the rounding of a log.
pub(crate) const SAME_SPEED: f64 = 1e-9;

/// The lower bound on the slowest speed, as a share of the fastest. It limits the search grid's
/// size.
const LEAST_SPEED_SHARE: f64 = 1e-8;

/// The rows that count in a fit and in its scores.
pub(crate) struct Selection<'a> {
    pub(crate) samples: &'a Samples,
    pub(crate) rows: Rows,
    pub(crate) velocity: Arc<Vec<f64>>,
    /// These two are computed when they are first asked for.
    speed_range: OnceCell<[f64; 2]>,
    order: OnceCell<Vec<usize>>,
}

impl<'a> Selection<'a> {
    /// The rows that are fast enough, have weight, and lie clear of the filter's edges. Rows at
    /// rest, or so slow that noise in the positions may have flipped their sign, are kept only for
    /// a law with memory. No other law predicts the effort there.
    pub(crate) fn new(
        samples: &'a Samples,
        minimum_speed: f64,
        has_memory: bool,
        has_inertia: bool,
    ) -> Self {
        let derivatives = 1 + u8::from(has_inertia);
        let uncertain = samples.motion.as_ref().map_or(0.0, |motion| motion.uncertain_speed);
        let is_fast_enough =
            move |v: f64| v.abs() >= minimum_speed && (v.abs() > uncertain || has_memory);
        let Samples { velocity, weights, motion, .. } = samples;
        // Most steady logs keep every row, and a vectorised count checks that fastest.
        if weights.is_none()
            && motion.is_none()
            && count(velocity, is_fast_enough) == velocity.len()
        {
            return Self::of_rows(samples, Rows::Stretch(0..velocity.len()));
        }
        let counts = |row: usize| {
            is_fast_enough(velocity[row])
                && weights.as_ref().is_none_or(|weights| weights[row] > 0.0)
                && motion.as_ref().is_none_or(|m| m.clear_derivatives[row] >= derivatives)
        };
        Self::of_rows(samples, Rows::matching(velocity.len(), counts))
    }

    pub(crate) fn of_rows(samples: &'a Samples, rows: Rows) -> Self {
        let velocity = if rows.len() == samples.velocity.len() {
            samples.velocity.clone()
        } else {
            Arc::new(rows.pick(&samples.velocity))
        };
        Self { samples, rows, velocity, speed_range: OnceCell::new(), order: OnceCell::new() }
    }

    /// Every row of samples that were measured one after another.
    pub(crate) fn series(samples: &'a Samples) -> Self {
        let every_row = Self::new(samples, 0.0, true, false);
        Self { order: Vec::from_iter(0..every_row.rows.len()).into(), ..every_row }
    }

    pub(crate) fn pick(&self, column: &[f64]) -> Vec<f64> {
        self.rows.pick(column)
    }

    /// A function of the velocity at each row.
    pub(crate) fn of_velocity(&self, term: impl Fn(f64) -> f64) -> Vec<f64> {
        let mut values = self.velocity.to_vec();
        update(&mut values, term);
        values
    }

    pub(crate) fn weights(&self) -> Option<Vec<f64>> {
        self.samples.weights.as_ref().map(|weights| self.pick(weights))
    }

    /// The slowest and the fastest speed. Some row must move. A reversal passes arbitrarily close
    /// to zero, so the slowest 1 % of the moving rows, but at most ten, are ignored.
    pub(crate) fn speed_range(&self) -> [f64; 2] {
        *self.speed_range.get_or_init(|| {
            let (moving, fastest) = (count(&self.velocity, |v| v != 0.0), peak(&self.velocity));
            let slowest = low_ranked_magnitude(&self.velocity, (moving / 100).min(10));
            [slowest.max(LEAST_SPEED_SHARE * fastest), fastest]
        })
    }

    /// Checks that the velocities which pass `test` have `needed` different speeds.
    pub(crate) fn require_speeds(
        &self,
        name: &'static str,
        needed: usize,
        test: fn(f64) -> bool,
    ) -> Result<()> {
        let mut seen: Vec<f64> = Vec::new();
        for speed in self.velocity.iter().filter(|&&v| v != 0.0 && test(v)).map(|v| v.abs()) {
            if seen.iter().all(|other| (other - speed).abs() > SAME_SPEED * speed) {
                seen.push(speed);
            }
            if seen.len() == needed {
                break;
            }
        }
        require_count(name, needed, seen.len())
    }

    /// Whether each direction has at least 5 % of the rows.
    pub(crate) fn moves_both_ways(&self) -> bool {
        moves_both_ways(&self.velocity)
    }

    /// The runs that have rows here, each with whether it moves both ways.
    pub(crate) fn runs(&self) -> Vec<(usize, bool)> {
        let place = |row: usize| self.rows.before(row);
        let runs = self.samples.runs().into_iter().enumerate();
        runs.map(|(run, rows)| (run, &self.velocity[place(rows.start)..place(rows.end)]))
            .filter(|(_, velocity)| !velocity.is_empty())
            .map(|(run, velocity)| (run, moves_both_ways(velocity)))
            .collect()
    }

    /// Orders per-row values so that neighbours have nearly the same true effort: by time for a
    /// trajectory, and otherwise by velocity.
    pub(crate) fn in_order<'v>(&self, values: &'v [f64]) -> Cow<'v, [f64]> {
        if self.samples.motion.is_some() {
            return values.into();
        }
        // Ties are shuffled by a Fibonacci hash of the effort, since sorting them by effort would
        // fake a trend.
        let hash = |index: usize| {
            let effort = self.samples.effort[self.rows.at(index)].to_bits();
            (effort ^ (effort >> 32)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        };
        let order = self.order.get_or_init(|| rising_order(&self.velocity, hash));
        order.iter().map(|&index| values[index]).collect()
    }
}

fn moves_both_ways(velocity: &[f64]) -> bool {
    let rows = |direction: f64| count(velocity, move |v| v * direction > 0.0);
    TRANSIENTS_ONE_IN * rows(1.0).min(rows(-1.0)) >= velocity.len()
}
