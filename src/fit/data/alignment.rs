//! Shifts signals in time, to undo a delayed effort or to detect a lagging velocity.

use std::borrow::Cow;

use super::motion::{Derivatives, Motion};
use super::samples::Samples;
use super::trajectory::Trajectory;
use crate::error::{Error, Result};
use crate::fit::numerics::scalar_search::{doublings, least, refine};
use crate::fit::numerics::statistics::{normalised, thinned};
use crate::fit::numerics::vectorised::dot;
use crate::numerics::check::Rule;

/// The longest delay or lag that is searched: 4 % of the log's duration, and at most 512 rows.
const LONGEST_SHARE: f64 = 0.04;
const LONGEST_IN_ROWS: f64 = 512.0;

/// The most rows used to measure the velocity's lag, which bounds the work on a long log.
const LAG_ROWS: usize = 2048;

/// The position is differenced over this many rows to each side, to smooth an encoder's counts.
const RATE_REACH: usize = 4;

/// The largest 1 − R² between the shifted velocity and the position's rate at which a lag is
/// accepted. Above it, the two measure different things or one is mostly noise.
const MOST_UNEXPLAINED: f64 = 0.5;

/// The least share of the velocity's variance that a lag must explain. It is 3 % of the RMS.
const LEAST_EXPLAINED: f64 = 1e-3;

/// A time between two entries of a clock.
#[derive(Clone, Copy)]
pub(crate) struct Instant {
    pub(crate) before: usize,
    /// How far it is on the way to the next entry, from 0 to 1.
    pub(crate) share: f64,
}

impl Instant {
    /// The instant that is `delay` before the entry `index` of a rising clock, or else its nearest
    /// end.
    pub(crate) fn earlier(clock: &[f64], index: usize, delay: f64) -> Self {
        if delay == 0.0 || clock.len() < 2 {
            return Self { before: index, share: 0.0 };
        }
        // Most clocks are even, which gives the entry without a search.
        let (time, last) = (clock[index] - delay, clock.len() - 2);
        let step = clock[index.min(last) + 1] - clock[index.min(last)];
        let mut before = ((index as f64 - delay / step) as usize).min(last);
        if !(clock[before]..=clock[before + 1]).contains(&time) {
            before = clock.partition_point(|&own| own <= time).saturating_sub(1).min(last);
        }
        let share = (time - clock[before]) / (clock[before + 1] - clock[before]);
        Self { before, share: if share > 0.0 { share.min(1.0) } else { 0.0 } }
    }

    /// Interpolates a signal that is given by its value at each entry.
    #[inline]
    pub(crate) fn read(self, signal: impl Fn(usize) -> f64) -> f64 {
        let first = signal(self.before);
        if self.share == 0.0 {
            return first;
        }
        first * (1.0 - self.share) + signal(self.before + 1) * self.share
    }
}

/// The delays that a search tries first, for a clock of two entries or more: from half a step up to
/// the longest, doubling each time.
pub(crate) fn trial_delays(clock: &[f64]) -> impl Iterator<Item = f64> + Clone + use<> {
    let duration = clock[clock.len() - 1] - clock[0];
    let step = duration / (clock.len() - 1) as f64;
    doublings(step / 2.0, (LONGEST_SHARE * duration).clamp(step, LONGEST_IN_ROWS * step))
}

impl Samples {
    /// Undoes a late effort: pairs each effort with the motion, load and regressors from `delay`
    /// earlier.
    ///
    /// Rows whose earlier time lies outside their run no longer count in fits. A fit [with a
    /// delay](crate::fit::Fitter::with_delay) does this by itself.
    ///
    /// # Errors
    /// The samples have no times, or the delay is not finite.
    pub fn delayed(&self, delay: f64) -> Result<Self> {
        let (motion, delay) = (self.motion()?, Rule::Finite.check("delay", delay)?);
        let (clock, mut instants, mut clear) = (motion.elapsed(), Vec::new(), Vec::new());
        for run in self.runs() {
            let (clock, own) = (&clock[run.clone()], &motion.clear_derivatives[run.clone()]);
            for row in 0..run.len() {
                let Instant { before, share } = Instant::earlier(clock, row, delay);
                let is_inside = (clock[0]..=clock[run.len() - 1]).contains(&(clock[row] - delay));
                let least = own[before].min(own[before + usize::from(share > 0.0)]);
                clear.push(if is_inside { least } else { 0 });
                instants.push(Instant { before: run.start + before, share });
            }
        }
        let read = |column: &[f64]| -> Vec<f64> {
            instants.iter().map(|instant| instant.read(|row| column[row])).collect()
        };
        let motion = Motion {
            time: motion.time.clone(),
            duration: motion.duration.clone(),
            step_velocity: read(&motion.step_velocity).into(),
            acceleration: read(&motion.acceleration).into(),
            clear_derivatives: clear,
            refiltered: motion.refiltered.as_ref().map(|other| Derivatives {
                velocity: read(&other.velocity).into(),
                step_velocity: read(&other.step_velocity).into(),
                acceleration: read(&other.acceleration).into(),
            }),
            ..*motion
        };
        Ok(Self {
            velocity: read(&self.velocity).into(),
            effort: self.effort.clone(),
            weights: self.weights.clone(),
            regressors: self.regressors.iter().map(|(name, x)| (name.clone(), read(x))).collect(),
            load: self.load().map(read),
            position: self.position().map(|position| read(position).into()),
            motion: Some(motion),
            run_starts: self.run_starts.clone(),
            warnings: self.warnings.clone(),
        })
    }

    /// These samples, [delayed](Self::delayed) if there is a delay.
    pub(crate) fn aligned(&self, delay: Option<f64>) -> Result<Cow<'_, Self>> {
        delay.map_or(Ok(Cow::Borrowed(self)), |delay| self.delayed(delay).map(Cow::Owned))
    }

    /// The same rows, with the velocity derived from the position in place of the logged one.
    ///
    /// # Errors
    /// The samples have no times or no position, or as [`Trajectory::samples`].
    pub fn with_derived_velocity(&self) -> Result<Self> {
        let what = "a position, from which to derive the velocity";
        let (motion, position) = (self.motion()?, self.position().ok_or(Error::Missing { what })?);
        let derived = self.runs().into_iter().map(|rows| {
            let [time, position, effort] =
                [&motion.time[..], position, &self.effort].map(|column| &column[rows.clone()]);
            let log = Trajectory::from_positions(time, position, effort)?;
            log.with_smoothing(motion.smoothing)?.samples()
        });
        Ok(Self {
            weights: self.weights.clone(),
            regressors: self.regressors.clone(),
            load: self.load.clone(),
            ..Self::join(derived.collect::<Result<Vec<_>>>()?)?
        })
    }

    /// The time by which a logged velocity lags the position, if it does: the shift under which it
    /// correlates best with the position's rate.
    pub(crate) fn velocity_lag(&self) -> Option<f64> {
        let (motion, position) = (self.motion.as_ref()?, self.position()?);
        let clock = &(!motion.is_derived).then(|| motion.elapsed())?;
        let spans = thinned(clock.len().checked_sub(2 * RATE_REACH)?, LAG_ROWS).into_iter();
        let is_in_one_run =
            |&first: &usize| self.run_of(first) == self.run_of(first + 2 * RATE_REACH);
        let rows: Vec<usize> =
            spans.filter(is_in_one_run).map(|first| first + RATE_REACH).collect();
        let rate = |&row: &usize| {
            let (first, last) = (row - RATE_REACH, row + RATE_REACH);
            (position[last] - position[first]) / (clock[last] - clock[first])
        };
        let (rate, _) = normalised(rows.iter().map(rate).collect());
        let unexplained = |lag: f64| {
            let read = |&row: &usize| Instant::earlier(clock, row, -lag).read(|k| self.velocity[k]);
            let (logged, _) = normalised(rows.iter().map(read).collect());
            let (logged, rate) = (logged.as_slice(), rate.as_slice());
            1.0 - dot(logged, rate).powi(2) / (dot(logged, logged) * dot(rate, rate))
        };
        let unshifted = unexplained(0.0);
        (unshifted > LEAST_EXPLAINED).then_some(())?;
        let start = least([0.0].into_iter().chain(trial_delays(clock)), unexplained)?;
        (start.0 > 0.0 && start.1 < MOST_UNEXPLAINED).then_some(())?;
        let (lag, left) = refine(start, start.0, 1e-3, unexplained);
        // In a short or coarse log some shift always gains a little, so it must halve the misfit.
        (unshifted - left > LEAST_EXPLAINED.max(left)).then_some(lag)
    }
}
