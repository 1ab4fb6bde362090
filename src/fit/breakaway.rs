//! Measures the breakaway level from slow effort ramps.

use super::data::input::{check_column, check_time, require_count};
use super::diagnose::warning::Warning;
use super::numerics::statistics::{Regression, deviation, mean, unit_of, white_noise};
use crate::error::{Error, Result};
use crate::numerics::check::{self, Rule};

/// The number of rows for which the speed must stay above the threshold. Less is a glitch.
const HOLD: usize = 5;

/// The default threshold is 1 % of the top speed, but at least 3 standard deviations of the noise,
/// which white noise hardly ever exceeds for [`HOLD`] rows in a row.
const THRESHOLD_SHARE: f64 = 0.01;
const NOISE_MARGIN: f64 = 3.0;

/// Warn if the level changes by this share under a threshold ten times lower or higher.
const NOTABLE_CHANGE: f64 = 0.1;

/// One start from rest.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[non_exhaustive]
pub struct Start {
    /// When the speed passed the threshold.
    pub time: f64,
    /// The effort then, with its sign.
    pub effort: f64,
    /// The effort's rate of change over the upper half of the ramp, with its sign.
    pub ramp_rate: f64,
}

/// A breakaway level, with the threshold and ramp rate on which it depends. It prints as a report.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[non_exhaustive]
pub struct Breakaway {
    /// The mean effort at the starts, each along its direction of motion.
    pub level: f64,
    /// The standard error of that mean, if there were several starts.
    pub standard_error: Option<f64>,
    /// The speed that counted as motion.
    pub threshold: f64,
    /// The mean magnitude of the ramp rates. Faster ramps usually break away lower.
    pub ramp_rate: f64,
    /// Each start, in the order of the log.
    pub starts: Vec<Start>,
    /// What to know before trusting the level.
    pub warnings: Vec<Warning>,
}

/// A log in which the effort rises slowly from rest until the body moves, once or many times.
///
/// A start is where the speed passes a threshold and stays above it for five rows, under an
/// effort that grows in the direction of motion. The next start counts once the effort has
/// fallen below half of the last one's.
///
/// ```
/// use friction_models::fit::EffortRamp;
///
/// let time: Vec<f64> = (0..1000).map(|k| 0.01 * f64::from(k)).collect();
/// let effort: Vec<f64> = time.iter().map(|t| 0.2 * t).collect();
/// let velocity: Vec<f64> = effort.iter().map(|&e| if e > 1.5 { e - 1.0 } else { 0.0 }).collect();
///
/// let breakaway = EffortRamp::new(&time, &velocity, &effort)?.with_threshold(0.01)?.breakaway()?;
/// assert!((breakaway.level - 1.5).abs() < 0.002);
/// assert!((breakaway.ramp_rate - 0.2).abs() < 1e-12);
/// # Ok::<(), friction_models::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EffortRamp<'a> {
    time: &'a [f64],
    velocity: &'a [f64],
    effort: &'a [f64],
    threshold: Option<f64>,
}

impl<'a> EffortRamp<'a> {
    /// A log of velocities. For positions, take the velocity from a
    /// [`Trajectory`](super::Trajectory)'s samples.
    ///
    /// # Errors
    /// There are fewer than ten rows, the lengths differ, a value is not finite, or the time does
    /// not rise from row to row.
    pub fn new(time: &'a [f64], velocity: &'a [f64], effort: &'a [f64]) -> Result<Self> {
        check_time(time)?;
        check_column("velocity", velocity, time.len())?;
        check_column("effort", effort, time.len())?;
        require_count("rows", 2 * HOLD, time.len())?;
        Ok(Self { time, velocity, effort, threshold: None })
    }

    /// Sets the speed that counts as motion. By default it is 1 % of the top speed, or three
    /// times the velocity's noise if that is more.
    ///
    /// # Errors
    /// The speed is not positive and finite.
    pub fn with_threshold(self, speed: f64) -> Result<Self> {
        Ok(Self { threshold: Some(Rule::Positive.check("threshold", speed)?), ..self })
    }

    /// Finds the starts and their mean level.
    ///
    /// # Errors
    /// The log has no start, or a result overflows.
    pub fn breakaway(&self) -> Result<Breakaway> {
        let above_noise = NOISE_MARGIN * white_noise(self.velocity);
        let threshold = self
            .threshold
            .unwrap_or_else(|| (THRESHOLD_SHARE * unit_of(self.velocity)).max(above_noise));
        let starts = self.starts(threshold);
        if starts.is_empty() {
            return Err(Error::Missing {
                what: "a start from rest under a growing effort; check the threshold and the signs",
            });
        }
        let levels = levels(&starts);
        let rates: Vec<f64> = starts.iter().map(|start| start.ramp_rate.abs()).collect();
        let (level, ramp_rate, scatter) = (mean(&levels), mean(&rates), deviation(&levels));
        let (mut lowest, mut highest) = (level, level);
        for other in [(0.1 * threshold).max(above_noise), 10.0 * threshold] {
            let levels = self::levels(&self.starts(other));
            let other = if levels.is_empty() { level } else { mean(&levels) };
            (lowest, highest) = (lowest.min(other), highest.max(other));
        }
        check::no_overflow("breakaway level", &[level, ramp_rate, scatter, lowest, highest])?;
        let matters = highest - lowest > NOTABLE_CHANGE * level.abs();
        let warnings =
            Vec::from_iter(matters.then_some(Warning::ThresholdMatters { lowest, highest }));
        let standard_error = (starts.len() > 1).then(|| scatter / (starts.len() as f64).sqrt());
        Ok(Breakaway { level, standard_error, threshold, ramp_rate, starts, warnings })
    }

    fn starts(&self, threshold: f64) -> Vec<Start> {
        let mut starts: Vec<Start> = Vec::new();
        // The first row of the current rest. It is set only after the last start's effort is
        // released.
        let mut rest = None;
        for (row, ahead) in self.velocity.windows(HOLD).enumerate() {
            let direction = ahead[0].signum();
            if ahead.iter().all(|velocity| velocity * direction > threshold) {
                let ramp = rest.take().filter(|first| row - first >= HOLD);
                starts.extend(ramp.and_then(|first| self.start(first, row, threshold)));
            } else if rest.is_none() && ahead[0].abs() <= threshold {
                let released = |last: &Start| {
                    (self.effort[row] - last.effort / 2.0) * last.ramp_rate.signum() < 0.0
                };
                rest = starts.last().is_none_or(released).then_some(row);
            }
        }
        starts
    }

    /// The start at row `moving`, after a rest since row `first`, if a ramp led to it.
    fn start(&self, first: usize, moving: usize, threshold: f64) -> Option<Start> {
        let (last, direction) = (moving - 1, self.velocity[moving].signum());
        let (before, after) = (self.velocity[last] * direction, self.velocity[moving] * direction);
        let share = ((threshold - before) / (after - before)).clamp(0.0, 1.0);
        let time = self.time[last] + share * (self.time[moving] - self.time[last]);
        let is_low = |&row: &usize| (self.effort[row] - self.effort[last] / 2.0) * direction <= 0.0;
        let halfway = (first..last).rev().find(is_low).unwrap_or(first);
        let line =
            |from: usize| Regression::through(&self.time[from..moving], &self.effort[from..moving]);
        // Read the effort from a line through the last fifth of the ramp's upper half. That
        // averages out noise, and is short enough to follow a curved ramp.
        let effort = line(last - ((last - halfway) / 5).max(1)).at(time);
        let ramp_rate = line(halfway).slope;
        (ramp_rate * direction > 0.0).then_some(Start { time, effort, ramp_rate })
    }
}

/// Each start's effort along its direction of motion.
fn levels(starts: &[Start]) -> Vec<f64> {
    starts.iter().map(|start| start.effort * start.ramp_rate.signum()).collect()
}
