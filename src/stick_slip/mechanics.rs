//! The block's equations of motion and error scales, apart from the friction law.
//!
//! The ODE state is the spring's extension, the velocity, and then the law's own state. The
//! extension stays small where the position grows, so it is the better one to control errors on.

use super::SpringBlock;
use super::creep::{Creep, FORCE_ROUNDING};
use super::drive::Segment;
use crate::numerics::coords::{Coords, Square, VectorOps, peak_by, sum_by};
use crate::numerics::linear::MatrixOps;
use crate::numerics::ode::growth::{LONGEST_GROWTH, SWING_RESOLUTION};
use crate::numerics::ode::{Response, Step, Trial};
use crate::numerics::scalar::{Real, epsilon, real};

/// The block on one segment of its drive.
pub(super) struct Mechanics<'a, T, V> {
    pub(super) block: &'a SpringBlock<T, V>,
    pub(super) segment: &'a Segment<'a, T, V>,
    pub(super) inverse_mass: T,
    /// The speed below which errors count as absolute.
    pub(super) speed_floor: T,
    inverse_frequency: T,
    /// Times the spring's extension, this gives the lowest speed whose relative error can be held
    /// to the tolerance, given the rounding of the forces.
    noise_gain: T,
    /// Whether the drive moves far faster than the block can follow.
    pub(super) outruns_the_block: bool,
}

impl<'a, T: Real, V: Coords<T>> Mechanics<'a, T, V> {
    pub(super) fn new(block: &'a SpringBlock<T, V>, segment: &'a Segment<'a, T, V>) -> Self {
        let frequency = block.frequency();
        // If the drive reverses within a small share of the natural period, the block's speed is
        // only the drive's times the square of that share.
        let persistence = segment.persistence(frequency);
        let speed_floor = [segment.speed * persistence * persistence, block.released_speed()]
            .into_iter()
            .find(|speed| *speed > T::zero())
            .unwrap_or_else(T::one);
        let noise_gain = frequency
            * persistence
            * (epsilon::<T>() * real(FORCE_ROUNDING) / block.tolerance()).min(T::one());
        Self {
            block,
            segment,
            inverse_mass: T::one() / block.mass(),
            speed_floor,
            inverse_frequency: T::one() / frequency,
            noise_gain,
            outruns_the_block: persistence < T::one(),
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

    /// The error allowed in a force, which is never below its rounding.
    pub(super) fn force_resolution(&self, y: &impl Coords<T>) -> T {
        self.force_scale(y) * self.block.tolerance().max(epsilon::<T>() * real(FORCE_ROUNDING))
    }

    /// The friction at `share` of a step by Newton's law: mass times acceleration, minus the
    /// applied force.
    pub(super) fn implied_friction<Y: Coords<T>>(&self, step: &Step<T, Y>, share: T) -> V {
        let inertia = self.velocity(&step.rate_at(share)).scaled(self.block.mass());
        inertia.minus(&self.applied_force(&step.at(share)))
    }

    /// The speed that the tolerance is relative to while the block is slow.
    #[inline(always)]
    pub(super) fn slow_speed(&self, y: &impl Coords<T>) -> T {
        self.speed_floor.max(self.extension(y).length() * self.noise_gain)
    }

    /// The error scale of each component, given that of the velocity and of the law's state.
    #[inline(always)]
    pub(super) fn scale<Y: Coords<T>>(&self, y: &Y, speed: T, state: impl Fn(usize) -> T) -> Y {
        let extension = self.extension_scale(y);
        stacked(y.dim(), self.block.axes(), |_| extension, |_| speed, state)
    }

    #[inline(always)]
    fn extension_scale(&self, y: &impl Coords<T>) -> T {
        self.extension(y).length().max(self.speed_floor * self.inverse_frequency)
    }

    /// The force scale for error control: the spring's force, with a floor for a slack spring.
    #[inline(always)]
    pub(super) fn force_scale(&self, y: &impl Coords<T>) -> T {
        self.block.stiffness() * self.extension_scale(y)
    }

    /// A step's error divided by the error allowed, for a law that holds by [creeping](Creep). An
    /// error in the velocity is ignored if the rounding of the forces alone could cause it.
    #[inline(always)]
    pub(super) fn error_with_creep<Y: Coords<T>>(
        &self,
        trial: &Trial<'_, T, Y>,
        response: &Response<'_, T, Y>,
        creep_tolerance: T,
    ) -> T {
        let (Trial { step, estimate, allowed, .. }, axes) = (trial, self.block.axes());
        let force_scale = self.force_scale(&step.start).max(self.force_scale(&step.end));
        let creep = Creep::of(
            V::Matrix::tabulated(axes, |i, j| response.entry(axes + i, axes + j)),
            [*estimate, &step.start, &step.end].map(|y| self.velocity(y)),
            force_scale * self.inverse_mass,
        );
        let over_rounding = creep.over_rounding();
        let error = peak_by(estimate.dim(), |i| {
            let error = estimate.at(i).abs() / allowed.at(i);
            if i / axes == 1 && over_rounding < error { over_rounding } else { error }
        });
        let held = creep.error(self.block.tolerance(), creep_tolerance);
        if held > error { held } else { error }
    }

    /// A step's length, divided by the longest step that still lets an instability grow. This is
    /// [`Instability`](crate::numerics::ode::growth::Instability) in closed form, for a force that
    /// depends on the velocity alone.
    #[inline(always)]
    pub(super) fn reach(&self, jacobian: &impl Square<T>, span: T) -> T {
        let axes = self.block.axes();
        let growth = sum_by(axes, |i| jacobian.entry(axes + i, axes + i));
        if growth * self.segment.end <= T::one() {
            return T::zero();
        }
        span * growth.max(self.block.frequency() * real(SWING_RESOLUTION)) / real(LONGEST_GROWTH)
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
