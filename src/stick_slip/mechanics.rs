//! The block's equations of motion, less its friction.
//!
//! The ODE state is the spring's extension, the velocity, and then the law's own state. The
//! extension stays small where the position grows, so it is the better one to control errors on.

use super::SpringBlock;
use super::drive::Segment;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{Real, epsilon, real};

/// The rounding of the net force, in epsilons of the spring's force. The stages magnify it, and an
/// error control that asked for less would shrink the step without end.
const FORCE_ROUNDING: f64 = 50.0;

/// The block on one segment of its drive.
pub(super) struct Mechanics<'a, T, V> {
    pub(super) block: &'a SpringBlock<T, V>,
    pub(super) segment: &'a Segment<'a, T, V>,
    pub(super) inverse_mass: T,
    /// The speed below which errors count as absolute.
    speed_floor: T,
    inverse_frequency: T,
    /// The speed per extension below which the forces' rounding would pass the tolerance.
    noise_gain: T,
}

impl<'a, T: Real, V: Coords<T>> Mechanics<'a, T, V> {
    pub(super) fn new(block: &'a SpringBlock<T, V>, segment: &'a Segment<'a, T, V>) -> Self {
        let frequency = block.frequency();
        let released = block.or_zero(block.initial_velocity()).length()
            + block.or_zero(block.initial_position()).length() * frequency;
        let speed_floor = [segment.speed, released]
            .into_iter()
            .find(|speed| *speed > T::zero())
            .unwrap_or_else(T::one);
        let noise_gain =
            frequency * (epsilon::<T>() * real(FORCE_ROUNDING) / block.tolerance()).min(T::one());
        Self {
            block,
            segment,
            inverse_mass: T::one() / block.mass(),
            speed_floor,
            inverse_frequency: T::one() / frequency,
            noise_gain,
        }
    }

    #[inline(always)]
    pub(super) fn extension(&self, y: &impl Coords<T>) -> V {
        V::from_axes(self.block.axes(), |axis| y.at(axis))
    }

    #[inline(always)]
    pub(super) fn velocity(&self, y: &impl Coords<T>) -> V {
        V::from_axes(self.block.axes(), |axis| y.at(self.block.axes() + axis))
    }

    pub(super) fn set_velocity(&self, y: &mut impl Coords<T>, velocity: &V) {
        y.components_mut()[self.block.axes()..][..velocity.dim()]
            .copy_from_slice(velocity.components());
    }

    /// The force of spring and damper.
    #[inline(always)]
    pub(super) fn applied_force(&self, y: &impl Coords<T>) -> V {
        self.extension(y).zipped(&self.velocity(y), |extension, velocity| {
            self.block.stiffness() * extension - self.block.damping() * velocity
        })
    }

    /// Writes the rates of the extension and the velocity.
    #[inline(always)]
    pub(super) fn write_rates<Y: Coords<T>>(&self, time: T, y: &Y, friction: &V, rate: &mut Y) {
        let (axes, drive, applied) =
            (self.block.axes(), self.segment.velocity(time), self.applied_force(y));
        for axis in 0..axes {
            rate.components_mut()[axis] = drive.at(axis) - y.at(axes + axis);
            rate.components_mut()[axes + axis] =
                (applied.at(axis) + friction.at(axis)) * self.inverse_mass;
        }
    }

    /// The speed that the tolerance is relative to while the block is slow.
    #[inline(always)]
    pub(super) fn slow_speed(&self, y: &impl Coords<T>) -> T {
        self.speed_floor.max(self.extension(y).length() * self.noise_gain)
    }

    /// The error scale of each component, given that of the velocity and of the law's state.
    #[inline(always)]
    pub(super) fn scale<Y: Coords<T>>(&self, y: &Y, speed: T, state: impl Fn(usize) -> T) -> Y {
        let axes = self.block.axes();
        let extension = self.extension(y).length().max(self.speed_floor * self.inverse_frequency);
        stacked(y.dim(), axes, |_| extension, |_| speed, state)
    }

    #[inline(always)]
    pub(super) fn time_slope<Y: Coords<T>>(&self, time: T, span: T, y: &Y) -> Option<Y> {
        let acceleration = self.segment.acceleration(time, span)?;
        Some(Y::from_axes(y.dim(), |i| {
            if i < acceleration.dim() { acceleration.at(i) } else { T::zero() }
        }))
    }
}

/// An ODE state of `size` numbers, from its three parts.
#[inline(always)]
pub(super) fn stacked<T: Real, Y: Coords<T>>(
    size: usize,
    axes: usize,
    extension: impl Fn(usize) -> T,
    velocity: impl Fn(usize) -> T,
    state: impl Fn(usize) -> T,
) -> Y {
    Y::from_axes(size, |i| match i / axes {
        0 => extension(i),
        1 => velocity(i - axes),
        _ => state(i - 2 * axes),
    })
}
