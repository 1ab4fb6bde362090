//! A sampled record, as a function of time.

use alloc::vec::Vec;

use crate::error::Result;
use crate::numerics::check::{self, Rule};
use crate::numerics::scalar::{Real, real};

/// Samples joined by straight lines, such as a record of ground acceleration.
///
/// Give its [`times`](Self::times) to a [`Mechanism`](super::Mechanism) as breakpoints, so that no
/// step crosses a kink.
///
/// ```
/// use friction_models::prelude::*;
/// use friction_models::stick_slip::{Contact, Mechanism, Signal};
///
/// // Newmark's sliding block, seen from the ground. The pulse peaks at twice what friction holds.
/// let ground = Signal::sampled(0.1, [0.0_f64, 2.0, 0.0])?;
/// let block = Mechanism::new(1.0, 0.0)?
///     .with_force(|now| -ground.at(now.time))
///     .with_breakpoints(ground.times())?
///     .with_contact(Contact::dry(Coulomb::new(1.0)?, [1.0])?)?;
/// let run = block.simulate(1.0)?;
/// assert!((run.events()[0].time - 0.05).abs() < 1e-9);
/// assert!((run.events()[1].time - 0.225).abs() < 1e-9);
/// # Ok::<(), friction_models::Error>(())
/// ```
#[doc(alias("record", "accelerogram", "time series"))]
#[derive(Clone, Debug, PartialEq)]
pub struct Signal<T> {
    times: Vec<T>,
    values: Vec<T>,
}

impl<T: Real> Signal<T> {
    /// A value for each time.
    ///
    /// # Errors
    /// There are no samples, the two lengths differ, a number is not finite, or the times do not
    /// rise.
    pub fn new(
        times: impl IntoIterator<Item = T>,
        values: impl IntoIterator<Item = T>,
    ) -> Result<Self> {
        let (times, values): (Vec<T>, Vec<T>) =
            (times.into_iter().collect(), values.into_iter().collect());
        Rule::Finite.check_each("times", &times)?;
        check::ascending("times", &times)?;
        check::vector("values", times.len(), &values)?;
        Ok(Self { times, values })
    }

    /// Values that are `interval` apart, from time zero.
    ///
    /// # Errors
    /// The interval is not positive and finite, there are no values, or one is not finite.
    pub fn sampled(interval: T, values: impl IntoIterator<Item = T>) -> Result<Self> {
        Rule::Positive.check("interval", interval)?;
        let values: Vec<T> = values.into_iter().collect();
        Rule::Finite.check_each("values", &values)?;
        Self::new((0..values.len()).map(|index| interval * real(index as f64)), values)
    }

    /// The value at `time`. It is zero before the first sample and after the last.
    pub fn at(&self, time: T) -> T {
        let (times, values, last) = (&self.times, &self.values, self.times.len() - 1);
        if time < times[0] || time > times[last] {
            return T::zero();
        }
        match times[..last].partition_point(|&sample| sample <= time).checked_sub(1) {
            Some(before) => {
                let share = (time - times[before]) / (times[before + 1] - times[before]);
                values[before] + share * (values[before + 1] - values[before])
            }
            // There is only one sample, or the time is NaN.
            None => values[0] + (time - times[0]),
        }
    }

    /// The times of the samples.
    pub fn times(&self) -> impl ExactSizeIterator<Item = T> {
        self.times.iter().copied()
    }
}
