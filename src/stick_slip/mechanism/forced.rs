//! The analysis of a forced motion: its amplitude, and whether it repeats.

use alloc::vec::Vec;

use super::MechanismRun;
use crate::error::{Error, Result};
use crate::numerics::check::{self, Rule};
use crate::numerics::coords::{Coords, peak_by};
use crate::numerics::ode::record::NODES;
use crate::numerics::root;
use crate::numerics::scalar::{Real, plain, real, tiny, to_f64};
use crate::stick_slip::pattern::{LONGEST_PATTERN, REPETITIONS, shortest_pattern};

/// The number of times in each period at which the motion is compared. It is prime, so that the
/// samples do not fall in step with a harmonic.
const PHASES: usize = 17;

/// How far a value that has settled may still drift, in tolerances of the largest size that it has
/// had.
const DRIFT_TOLERANCES: f64 = 10.0;

impl<T: Real, V: Coords<T>> MechanismRun<'_, T, V> {
    /// The lowest and the highest position of each coordinate between two times.
    ///
    /// ```
    /// use friction_models::prelude::*;
    /// use friction_models::stick_slip::{Contact, Mechanism};
    ///
    /// // Den Hartog's oscillator, driven at 0.7 of its own frequency.
    /// let period = std::f64::consts::TAU / 0.7;
    /// let run = Mechanism::new(1.0_f64, 0.0)?
    ///     .with_force(|now| (0.7 * now.time).sin() - now.position)
    ///     .with_contact(Contact::dry(Coulomb::new(0.2)?, [1.0])?)?
    ///     .simulate(100.0 * period)?;
    /// assert_eq!(run.repeats_after(period)?, Some(1));
    /// let (lowest, highest) = run.range(run.end() - period, run.end())?;
    /// assert!(((highest - lowest) / 2.0 - 1.9277745).abs() < 1e-6);
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// # Errors
    /// A time is outside the run, or `to` is before `from`.
    #[doc(alias("amplitude", "peak"))]
    pub fn range(&self, from: T, to: T) -> Result<(V, V)> {
        let (from, to) = (self.check_time("from", from)?, self.check_time("to", to)?);
        check::require(to >= from, "to", to, "at least `from`")?;
        let (record, count) = (&self.history.record, self.model.coordinates);
        let extremes = |coordinate: usize| {
            let [first, last] = [from, to].map(|time| record.at(time)(coordinate));
            let mut range = (first.min(last), first.max(last));
            for (step, first, last) in record.steps_between(from, to).filter(|part| part.1 < part.2)
            {
                let velocity = |share: T| record.within(step, share)(count + coordinate);
                let points = NODES
                    .map(|node| first + (last - first) * real(node))
                    .map(|at| (at, velocity(at)));
                let turns = points.windows(2).filter(|pair| pair[0].1 * pair[1].1 < T::zero());
                // The position is stationary at its peak, so the peak's time needs no derivative.
                for share in turns
                    .map(|pair| plain(root::bracketed(velocity, pair[0], pair[1])))
                    .chain([last])
                {
                    let position = record.within(step, share)(coordinate);
                    range = (range.0.min(position), range.1.max(position));
                }
            }
            range
        };
        let ranges: Vec<(T, T)> = (0..count).map(extremes).collect();
        Ok((V::from_axes(count, |i| ranges[i].0), V::from_axes(count, |i| ranges[i].1)))
    }

    /// After how many forcing periods the motion repeats, if it does: 1, or more for a subharmonic.
    ///
    /// The motion repeats if the run ends in three repetitions of a pattern of up to 64 periods,
    /// whose velocities and [states](super::Mechanism::with_states) agree. Each must agree to a
    /// share of its own range: the square root of the tolerance, which is 3e-5 by default.
    /// Positions are not compared, so a block that advances by the same distance each period
    /// repeats too, and so does one at rest. `None` means that the run is too short, or the motion
    /// is chaotic or has another period.
    ///
    /// # Errors
    /// The period is not positive and finite, or the run is shorter than three of them.
    #[doc(alias("periodic", "subharmonic"))]
    pub fn repeats_after(&self, period: T) -> Result<Option<usize>> {
        Rule::Positive.check("period", period)?;
        let (model, record) = (&self.model, &self.history.record);
        let whole = to_f64((self.end() - self.start()) / period * real(1.0 + 1e-6)) as usize;
        if whole < REPETITIONS {
            return Err(Error::TooFew {
                name: "periods in the run",
                needed: REPETITIONS,
                found: whole,
            });
        }
        let channels = model.coordinates..model.known();
        // The periods are numbered back from the end. Each lists all velocities and states at its
        // first phase, then at its second, and so on.
        let sampled = |back: usize| -> Vec<T> {
            let time = |phase: usize| {
                self.end() - period * real(back as f64 + phase as f64 / PHASES as f64)
            };
            (0..PHASES).flat_map(|phase| channels.clone().map(record.at(time(phase)))).collect()
        };
        let periods: Vec<Vec<T>> =
            (0..whole.min(REPETITIONS * LONGEST_PATTERN)).map(sampled).collect();
        let precision = model.tolerance.sqrt();
        // Each velocity or state is compared relative to its recent range. For one that has
        // settled, the floor is the integration error at the largest size that it has had.
        let size = |(index, channel): (usize, usize)| {
            let ever = peak_by(record.len(), |step| record.node(step, 2)[channel]);
            let recent = periods
                .iter()
                .take(LONGEST_PATTERN)
                .flat_map(|values| values.iter().skip(index).step_by(channels.len()));
            let swing = recent
                .fold(T::zero(), |swing, &value| swing.max((value - periods[0][index]).abs()));
            swing.max(ever * precision * real(DRIFT_TOLERANCES)) + tiny()
        };
        let sizes: Vec<T> = channels.clone().enumerate().map(size).collect();
        let difference = |a: usize, b: usize| {
            peak_by(periods[a].len(), |i| (periods[a][i] - periods[b][i]) / sizes[i % sizes.len()])
        };
        Ok(shortest_pattern(periods.len(), precision, &difference))
    }
}
