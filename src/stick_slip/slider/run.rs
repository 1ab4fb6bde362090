//! A slider's finished run.

use crate::error::Result;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::ode::record::DenseRecord;
use crate::numerics::scalar::Real;
use crate::rate_state::RateState;
use crate::stick_slip::settings::{check_time, even_times};

/// The motion of a [`Slider`](crate::Slider) over a whole run, which can be read at any time.
#[derive(Clone, Debug, PartialEq)]
pub struct SliderRun<T, S = T> {
    pub(super) law: RateState<T, S>,
    pub(super) stiffness: T,
    pub(super) duration: T,
    /// The drive's position, μ, and the law's state.
    pub(super) record: DenseRecord<T>,
}

/// The state of a [`Slider`](crate::Slider) at one time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SliderSample<T, S = T> {
    /// The time.
    pub time: T,
    /// The coefficient μ.
    pub friction: T,
    /// How far the slider has slipped.
    pub position: T,
    /// The slider's velocity.
    pub velocity: T,
    /// How far the load point has moved.
    pub drive_position: T,
    /// The law's state. [`RateState::ages`] turns it into θ.
    pub state: S,
}

impl<T: Real, S: Coords<T>> SliderRun<T, S> {
    /// The length of the run.
    pub fn duration(&self) -> T {
        self.duration
    }

    /// The state at `time`.
    ///
    /// # Errors
    /// The time is outside the run.
    pub fn at(&self, time: T) -> Result<SliderSample<T, S>> {
        Ok(self.sample(check_time(time, self.duration)?))
    }

    /// `intervals + 1` samples at even times, from the start to the end.
    pub fn samples(&self, intervals: usize) -> impl ExactSizeIterator<Item = SliderSample<T, S>> {
        even_times(self.duration, intervals).map(|time| self.sample(time))
    }

    fn sample(&self, time: T) -> SliderSample<T, S> {
        let channel = self.record.at(time);
        let (drive_position, friction) = (channel(0), channel(1));
        let state =
            S::from_axes(self.law.parameters().slip_distance.dim(), |index| channel(2 + index));
        let position = drive_position - (friction - self.record.first(1)) / self.stiffness;
        SliderSample {
            time,
            friction,
            position,
            velocity: self.law.velocity(&state, friction),
            drive_position,
            state,
        }
    }
}
