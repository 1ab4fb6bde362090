//! Checks a log's time stamps, finds its gaps and restarts, and recovers an even clock.

use std::ops::Range;

use crate::error::Result;
use crate::fit::numerics::statistics::{Regression, mean, median, ninth_decile};
use crate::numerics::check::{self, Rule};

/// The fewest rows that can be differentiated twice.
pub(crate) const FEWEST_ROWS: usize = 5;

/// A time step over this multiple of the 90th-percentile step is a gap, too long to filter across.
const GAP: f64 = 5.0;

/// A time step over this multiple is a pause rather than lost rows, and starts a new run.
const PAUSE: f64 = 20.0;

/// Stamps count as even if they are within this share of a step of an even clock. That allows for
/// `f64` rounding only.
pub(crate) const EVEN: f64 = 1e-7;

/// Checks that time is finite and rises, except where the clock restarts.
///
/// A step back is a restart if five rising rows lie on each side of it, and none of the five after
/// it passes the old clock. So rows that are merely out of order remain an error.
pub(crate) fn check_stamps(time: &[f64]) -> Result<()> {
    Rule::Finite.check_each("time", time)?;
    let rises = |rows: &[f64]| rows.is_sorted_by(|a, b| a < b);
    let restarts = |row: usize| {
        let before = row.checked_sub(FEWEST_ROWS).map(|start| &time[start..row]);
        before.zip(time.get(row..row + FEWEST_ROWS)).is_some_and(|(before, after)| {
            rises(before) && rises(after) && after[FEWEST_ROWS - 1] <= time[row - 1]
        })
    };
    check::require_each("time", time, "above the one before it", |row, value| {
        row == 0 || value > time[row - 1] || restarts(row)
    })?;
    let extreme = |pick: fn(f64, f64) -> f64| time.iter().copied().fold(time[0], pick);
    check::no_overflow("duration", &[extreme(f64::max) - extreme(f64::min)])
}

/// A log's rows, split at gaps and restarts of the clock.
pub(crate) struct Timing {
    /// The stretches without a gap or a restart.
    pub(crate) pieces: Vec<Range<usize>>,
    /// The first row of each run but the first.
    pub(crate) run_starts: Vec<usize>,
    /// The mean step within the pieces.
    pub(crate) step: f64,
}

impl Timing {
    /// The timing of checked stamps, of which there are at least two.
    pub(crate) fn of(time: &[f64]) -> Self {
        let mut steps: Vec<f64> = time.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let usual = ninth_decile(&steps);
        let is_within = |step: f64, times: f64| step > 0.0 && step <= times * usual;
        let ends: Vec<usize> =
            (1..time.len()).filter(|&row| !is_within(steps[row - 1], GAP)).collect();
        let run_starts =
            ends.iter().copied().filter(|&row| !is_within(steps[row - 1], PAUSE)).collect();
        steps.retain(|&step| is_within(step, GAP));
        Self { pieces: split_at(&ends, time.len()), run_starts, step: mean(&steps) }
    }
}

/// Splits `0..rows` at these ascending indices.
pub(crate) fn split_at(cuts: &[usize], rows: usize) -> Vec<Range<usize>> {
    let mut start = 0;
    cuts.iter().chain([&rows]).map(|&end| std::mem::replace(&mut start, end)..end).collect()
}

/// The even clocks that could lie behind rounded or jittered stamps. A clock qualifies if it
/// differs from the stamps, but everywhere by less than one step. A long step may be a lost row or
/// the rounding of a slightly slower clock, so there can be two.
pub(crate) fn even_times(time: &[f64]) -> Vec<Vec<f64>> {
    let elapsed: Vec<f64> = time.iter().map(|t| t - time[0]).collect();
    let steps = || time.windows(2).map(|pair| pair[1] - pair[0]);
    let through = |ticks: Vec<f64>| {
        let line = Regression::through(&ticks, &elapsed);
        let even: Vec<f64> = ticks.iter().map(|&tick| line.at(tick)).collect();
        let farthest = even.iter().zip(&elapsed).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
        (EVEN..1.0).contains(&(farthest / line.slope)).then_some(even)
    };
    let usual = median(steps());
    let ticks = steps().scan(0.0, |tick, step| {
        *tick += (step / usual).round().max(1.0);
        Some(*tick)
    });
    let with_losses: Vec<f64> = std::iter::once(0.0).chain(ticks).collect();
    let mut clocks = vec![(0..time.len()).map(|row| row as f64).collect(), with_losses];
    clocks.dedup();
    clocks.into_iter().filter_map(through).collect()
}
