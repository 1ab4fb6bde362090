//! The motion along which a law is evaluated, and a much shorter sketch of it.
//!
//! A law's effort changes little between rows of nearly the same velocity and history. So a
//! search can run on the means of such groups, and only its last steps need every row.

use super::numerics::statistics::{mean, unit_of};
use super::samples::{Selection, drive};
use crate::error::Result;
use crate::law::StatefulLaw;
use crate::numerics::check;

/// Values are grouped in eighths of an octave, down to this many below the largest.
const BANDS: usize = 8 * 32;

/// The speeds in a group of steps stay within this ratio of its first.
const SPEED_SPREAD: f64 = 1.4;

/// A group of steps covers at most this share of the distance since the last reversal.
const TRAVEL_SHARE: f64 = 0.5;

/// The mean of each group of nearly equal values, and the group of each value.
pub(super) fn group_values(values: &[f64]) -> (Vec<f64>, Vec<usize>) {
    let unit = unit_of(values);
    // A float's exponent and first three digits are its logarithm, near enough.
    let logarithm = |v: f64| (v.abs().to_bits() >> 49) as usize;
    let slot = |v: f64| 2 * (logarithm(unit) - logarithm(v)).min(BANDS) + usize::from(v < 0.0);
    let mut sums = [(0.0, 0_usize); 2 * (BANDS + 1)];
    for &v in values {
        let (sum, count) = &mut sums[slot(v)];
        (*sum, *count) = (*sum + v / unit, *count + 1);
    }
    let mut means = Vec::new();
    let groups = sums.map(|(sum, count)| {
        let group = means.len();
        means.extend((count > 0).then(|| sum / count as f64 * unit));
        group
    });
    (means, values.iter().map(|&v| groups[slot(v)]).collect())
}

/// Every step since the start of a log.
#[derive(Default)]
pub(super) struct History {
    /// The velocity and duration of each.
    steps: Vec<(f64, f64)>,
    /// Whether each ends on a row of the fit.
    counts: Vec<bool>,
}

impl History {
    pub(super) fn of(selection: &Selection<'_>) -> Result<Self> {
        let steps: Vec<_> = selection.samples.motion()?.steps().collect();
        let mut counts = vec![false; steps.len()];
        selection.rows.iter().for_each(|&row| counts[row] = true);
        Ok(Self { steps, counts })
    }

    /// The reaches worth trying: from far less than one step to more than the whole stroke.
    pub(super) fn reaches(&self) -> Result<[f64; 2]> {
        let (mut position, mut low, mut high) = (0.0_f64, 0.0_f64, 0.0_f64);
        for (velocity, dt) in &self.steps {
            position += velocity * dt;
            (low, high) = (low.min(position), high.max(position));
        }
        check::no_overflow("distance travelled", &[high - low])?;
        let travels: Vec<f64> = self.steps.iter().map(|(v, dt)| (v * dt).abs()).collect();
        Ok([mean(&travels) / 1000.0, (high - low) * 10.0])
    }

    /// Calls `store(row, state, effort)` for each row of the fit, as the law passes it.
    pub(super) fn follow(
        &self,
        law: impl StatefulLaw<f64, State = f64>,
        mut store: impl FnMut(usize, f64, f64),
    ) {
        let mut row = 0;
        for ((state, effort), &counts) in drive(law, self.steps.iter().copied()).zip(&self.counts) {
            if counts {
                store(row, state, effort);
                row += 1;
            }
        }
    }

    /// A history that steps from the middle of one group to the next, and each row's group.
    /// Groups shrink to single rows around reversals, where bristles show what they are.
    pub(super) fn grouped(&self) -> (Self, Vec<usize>) {
        let (mut sketch, mut groups) = (Self::default(), Vec::new());
        // The distance and time from the last group's middle to its end.
        let mut carried = [0.0; 2];
        let (mut start, mut stroke, mut counted) = (0, 0.0_f64, 0);
        while let Some(&(first, _)) = self.steps.get(start) {
            if first * stroke < 0.0 {
                stroke = 0.0;
            }
            let (counts, mut reached, mut middle, mut rows) =
                (self.counts[start], carried, [0.0; 2], 0);
            for (&(velocity, dt), &also_counts) in
                self.steps[start..].iter().zip(&self.counts[start..])
            {
                let is_alike = velocity == first
                    || (SPEED_SPREAD.recip()..SPEED_SPREAD).contains(&(velocity / first));
                let travel = reached[0] - carried[0] + velocity * dt;
                if rows > 0
                    && !(is_alike
                        && also_counts == counts
                        && travel.abs() <= TRAVEL_SHARE * stroke.abs())
                {
                    break;
                }
                reached = [reached[0] + velocity * dt, reached[1] + dt];
                middle = [middle[0] + reached[0], middle[1] + reached[1]];
                rows += 1;
            }
            let [distance, duration] = middle.map(|sum| sum / rows as f64);
            sketch.steps.push((if duration > 0.0 { distance / duration } else { first }, duration));
            sketch.counts.push(counts);
            if counts {
                groups.extend(std::iter::repeat_n(counted, rows));
                counted += 1;
            }
            stroke += reached[0] - carried[0];
            carried = [reached[0] - distance, reached[1] - duration];
            start += rows;
        }
        (sketch, groups)
    }
}
