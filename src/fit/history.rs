//! The motion along which a law is evaluated, and a much shorter version of it in groups of rows.
//!
//! A law's effort changes little between rows of nearly the same velocity and history. So a
//! search can run on the means of such groups, and only its last steps need every row.

use super::numerics::statistics::mean;
use super::samples::{Selection, replay};
use crate::error::Result;
use crate::law::StatefulLaw;
use crate::numerics::check;

/// The speeds in a group of steps stay within this ratio of its first, about half an octave.
const SPEED_SPREAD: f64 = 1.4;

/// A group of steps covers at most this share of the distance since the last reversal, so that
/// groups grow geometrically as the bristles settle.
const TRAVEL_SHARE: f64 = 0.5;

/// The presliding distances searched begin this many times below the mean step's travel, where
/// bristles act as Coulomb friction, and end this many times above the stroke, where they act as a
/// spring.
const BELOW_STEP: f64 = 1000.0;
const ABOVE_STROKE: f64 = 10.0;

/// Every step since the start of a log.
#[derive(Default)]
pub(super) struct History {
    /// The velocity and duration of each.
    steps: Vec<(f64, f64)>,
    /// Whether each ends on a row of the fit.
    fitted: Vec<bool>,
}

impl History {
    pub(super) fn of(selection: &Selection<'_>) -> Result<Self> {
        let steps: Vec<_> = selection.samples.motion()?.steps().collect();
        let mut fitted = vec![false; steps.len()];
        selection.rows.iter().for_each(|&row| fitted[row] = true);
        Ok(Self { steps, fitted })
    }

    /// The range of presliding distances worth trying.
    pub(super) fn presliding_range(&self) -> Result<[f64; 2]> {
        let (mut position, mut low, mut high) = (0.0_f64, 0.0_f64, 0.0_f64);
        for (velocity, dt) in &self.steps {
            position += velocity * dt;
            (low, high) = (low.min(position), high.max(position));
        }
        check::no_overflow("distance travelled", &[high - low])?;
        let travels: Vec<f64> = self.steps.iter().map(|(v, dt)| (v * dt).abs()).collect();
        Ok([mean(&travels) / BELOW_STEP, (high - low) * ABOVE_STROKE])
    }

    /// Calls `store(row, state, effort)` for each row of the fit, as the law passes it.
    pub(super) fn follow(
        &self,
        law: impl StatefulLaw<f64, State = f64>,
        mut store: impl FnMut(usize, f64, f64),
    ) {
        let mut row = 0;
        for ((state, effort), &fitted) in replay(law, self.steps.iter().copied()).zip(&self.fitted)
        {
            if fitted {
                store(row, state, effort);
                row += 1;
            }
        }
    }

    /// A history that steps from the middle of one group to the next, and each row's group.
    /// Groups shrink to single rows around reversals, where the deflection changes fastest.
    pub(super) fn grouped(&self) -> (Self, Vec<usize>) {
        let (mut grouped, mut groups) = (Self::default(), Vec::new());
        // The distance and the time from the last group's middle to its end.
        let (mut carried_distance, mut carried_time) = (0.0, 0.0);
        let (mut start, mut stroke) = (0, 0.0_f64);
        while let Some(&(first, _)) = self.steps.get(start) {
            if first * stroke < 0.0 {
                stroke = 0.0;
            }
            // Both are measured from the last group's middle, and summed to find this group's.
            let (mut distance, mut time) = (carried_distance, carried_time);
            let (mut distance_sum, mut time_sum, mut rows) = (0.0, 0.0, 0);
            let is_fitted = self.fitted[start];
            for (&(velocity, dt), &fitted) in self.steps[start..].iter().zip(&self.fitted[start..])
            {
                let is_alike = velocity == first
                    || (SPEED_SPREAD.recip()..SPEED_SPREAD).contains(&(velocity / first));
                let travel = distance - carried_distance + velocity * dt;
                let is_near = travel.abs() <= TRAVEL_SHARE * stroke.abs();
                if rows > 0 && !(is_alike && is_near && fitted == is_fitted) {
                    break;
                }
                (distance, time) = (distance + velocity * dt, time + dt);
                (distance_sum, time_sum, rows) =
                    (distance_sum + distance, time_sum + time, rows + 1);
            }
            let (middle, duration) = (distance_sum / rows as f64, time_sum / rows as f64);
            grouped.steps.push((if duration > 0.0 { middle / duration } else { first }, duration));
            grouped.fitted.push(is_fitted);
            if is_fitted {
                groups.extend(std::iter::repeat_n(groups.last().map_or(0, |last| last + 1), rows));
            }
            stroke += distance - carried_distance;
            (carried_distance, carried_time) = (distance - middle, time - duration);
            start += rows;
        }
        (grouped, groups)
    }
}
