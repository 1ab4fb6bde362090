//! The block's equations of motion, less its friction.
//!
//! The ODE state is the spring's extension, the velocity, and then the law's own state. The
//! extension stays small where the position grows, so it is the better one to control errors on.

use super::SpringBlock;
use super::drive::Segment;
use crate::numerics::coords::{Coords, Square, VectorOps, peak_by, sum_by};
use crate::numerics::linear::MatrixOps;
use crate::numerics::ode::Step;
use crate::numerics::scalar::{Real, clamp, epsilon, real, to_f64};

/// The rounding of the net force, in epsilons of the spring's force. The stages magnify it, and an
/// error control that asked for less would shrink the step without end.
const FORCE_ROUNDING: f64 = 50.0;

/// The most relative error in a velocity, however small the force behind it. Bristles have a kink
/// at rest, and steps across it with a larger error feed a jitter that keeps them short for ever.
const LARGEST_CREEP_ERROR: f64 = 0.1;

/// The most error in a held force, as a share of the force that swings the block at the drive's speed.
/// Under a slow drive that can be less than the tolerance, and it decides the swings after breakaway.
const SWING_ERROR: f64 = 0.01;

/// The longest step, in e-folding times of a growing disturbance. A much longer implicit step would
/// damp the disturbance, and hide the runaway on a falling curve.
const LONGEST_GROWTH: f64 = 2.0;

/// While sliding is unstable, a radian of the block's swing counts as this many e-folding times.
const SWING_RESOLUTION: f64 = 2.0;

/// The error of a step that has outrun an instability. It shortens the next try about tenfold.
const OUTRUN: f64 = 2e4;

/// The block on one segment of its drive.
pub(super) struct Mechanics<'a, T, V> {
    pub(super) block: &'a SpringBlock<T, V>,
    pub(super) segment: &'a Segment<'a, T, V>,
    pub(super) inverse_mass: T,
    /// The speed below which errors count as absolute.
    pub(super) speed_floor: T,
    inverse_frequency: T,
    /// The force that swings the block at that speed.
    swing_force: T,
    /// The speed per extension below which the forces' rounding would pass the tolerance.
    noise_gain: T,
}

impl<'a, T: Real, V: Coords<T>> Mechanics<'a, T, V> {
    pub(super) fn new(block: &'a SpringBlock<T, V>, segment: &'a Segment<'a, T, V>) -> Self {
        let frequency = block.frequency();
        let speed_floor = [segment.speed, block.released_speed()]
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
            swing_force: speed_floor * frequency * block.mass(),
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

    /// The error allowed in a force, which is never below its rounding.
    pub(super) fn force_resolution(&self, y: &impl Coords<T>) -> T {
        self.force_scale(y) * self.block.tolerance().max(epsilon::<T>() * real(FORCE_ROUNDING))
    }

    /// The friction that the motion at `share` of a step implies.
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

    /// The size of the forces at work.
    #[inline(always)]
    pub(super) fn force_scale(&self, y: &impl Coords<T>) -> T {
        self.block.stiffness() * self.extension_scale(y)
    }

    /// [`System::error`](crate::numerics::ode::System::error) for a law that holds by creeping.
    ///
    /// A stiff contact creeps so slowly that an error far below the drive's speed can stand for all
    /// of its force, and a step could pass breakaway unseen. So the velocity's error is also turned
    /// into the force that would cause it within this step. It must be small either as a force or
    /// against the creep itself, by `creep_tolerance`. Where that force is mere rounding, the error
    /// does not count.
    #[inline(always)]
    pub(super) fn error_with_creep<Y: Coords<T>>(
        &self,
        step: &Step<T, Y>,
        estimate: &Y,
        allowed: &Y,
        response: &Y::Matrix,
        creep_tolerance: T,
    ) -> T {
        let axes = self.block.axes();
        let mobility = V::Matrix::tabulated(axes, |i, j| response.entry(axes + i, axes + j));
        // A block that moves against a push has a disturbance growing faster than the step.
        if has_negative_determinant(mobility.clone()) {
            return real(OUTRUN);
        }
        let slip = self.velocity(estimate);
        let push = slip.transformed(&mobility.inverted());
        let force_scale = self.force_scale(&step.start).max(self.force_scale(&step.end));
        let force_error = push.length() / (force_scale * self.inverse_mass);
        let along = |y: &Y| self.velocity(y).inner(&push).abs();
        let creep_error = along(estimate) / along(&step.start).max(along(&step.end));
        let over_rounding = force_error / (epsilon::<T>() * real(FORCE_ROUNDING));
        let error = peak_by(estimate.dim(), |i| {
            let error = estimate.at(i).abs() / allowed.at(i);
            if i / axes == 1 && over_rounding < error { over_rounding } else { error }
        });
        let swing = self.swing_force * real(SWING_ERROR) / force_scale;
        let held = (force_error / self.block.tolerance().min(creep_tolerance).min(swing))
            .min(creep_error / creep_tolerance)
            .max(creep_error / real(LARGEST_CREEP_ERROR))
            .min(over_rounding);
        if held > error { held } else { error }
    }

    /// The longest step, up to `wanted`, for a force that depends on the velocity alone.
    #[inline(always)]
    pub(super) fn longest_step(&self, jacobian: &impl Square<T>, wanted: T) -> T {
        let axes = self.block.axes();
        let growth = sum_by(axes, |i| jacobian.entry(axes + i, axes + i));
        if growth * self.segment.end <= T::one() {
            return wanted;
        }
        // A disturbance that swings as it grows is damped by a step that is long against its period.
        let rate = growth.max(self.block.frequency() * real(SWING_RESOLUTION));
        let is_too_long = rate * wanted > real(LONGEST_GROWTH);
        if is_too_long { real(LONGEST_GROWTH / to_f64(rate)) } else { wanted }
    }

    #[inline(always)]
    pub(super) fn time_slope<Y: Coords<T>>(&self, time: T, span: T, y: &Y) -> Option<Y> {
        let acceleration = self.segment.acceleration(time, span)?;
        Some(Y::from_axes(y.dim(), |i| {
            if i < acceleration.dim() { acceleration.at(i) } else { T::zero() }
        }))
    }
}

/// The share of the straight way from one velocity to another at which the speed is least.
pub(super) fn slowest_share<T: Real, V: Coords<T>>(from: &V, to: &V) -> T {
    let change = to.minus(from);
    if change.all_zero() {
        return T::zero();
    }
    clamp(-from.inner(&change.heading()) / change.length(), T::zero(), T::one())
}

/// By elimination, whose pivots multiply to the determinant.
#[inline(always)]
fn has_negative_determinant<T: Real>(mut matrix: impl Square<T>) -> bool {
    let (size, mut is_negative) = (matrix.row_count(), false);
    for k in 0..size {
        is_negative ^= matrix.entry(k, k) < T::zero();
        for row in k + 1..size {
            let factor = matrix.entry(row, k) / matrix.entry(k, k);
            for column in k + 1..size {
                matrix.reduce(row, column, factor * matrix.entry(k, column));
            }
        }
    }
    is_negative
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
