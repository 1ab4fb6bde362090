//! Tells a net force or a change of velocity from rounding, so that the search knows when to end.

use super::{Newton, Point};
use crate::law::implicit_step::slopes;
use crate::numerics::coords::{Coords, VectorOps, sum_by};
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, epsilon, real, sign};

/// A law's step that is integrated to 1e-9 gives a force with noise of up to this share of its
/// largest component. No balance can be found more exactly than that.
const STEP_NOISE: f64 = 1e-8;

/// The rounding of a velocity or a force, in epsilons of the terms that went into it.
const LAST_BITS: f64 = 32.0;

impl<T: Real, V: Coords<T>> Newton<'_, T, V> {
    /// Whether the net force is within [`STEP_NOISE`] of the largest friction, for a law with
    /// memory.
    pub(super) fn may_be_noise(&self, point: &Point<V>) -> bool {
        self.jacobian.is_none()
            && point.net_force.peak() <= point.friction.peak() * real(STEP_NOISE)
    }

    pub(super) fn is_moving(&self, point: &Point<V>, axis: usize) -> bool {
        point.velocity.at(axis).abs() > self.rest_speed(point, axis)
    }

    fn rest_speed(&self, point: &Point<V>, axis: usize) -> T {
        slopes::rest_speed(self.equation.size(&point.velocity, &point.friction, axis))
    }

    /// Whether an axis's net force is below `√ε` of its friction, plus rounding.
    pub(super) fn is_small(&self, point: &Point<V>, axis: usize) -> bool {
        let Point { velocity, friction, net_force } = point;
        let inertia = |other| {
            self.mobile.mass.entry(axis, other).abs()
                * self.equation.size(velocity, friction, other)
        };
        let terms = friction.peak() + sum_by(friction.dim(), inertia);
        net_force.at(axis).abs()
            <= epsilon::<T>().sqrt() * friction.at(axis).abs() + last_bits::<T>() * terms
    }

    /// The change in an axis's velocity that rounding alone can make. A turned frame mixes in the
    /// rounding of the fastest axis.
    fn resolution(&self, point: &Point<V>, axis: usize) -> T {
        let fastest = point.velocity.peak();
        let size = self.equation.size(&point.velocity, &point.friction, axis);
        last_bits::<T>() * (fastest + size) + slopes::rest_speed(size)
    }

    /// Whether each axis that still has a net force has moved by rounding alone. One that is
    /// gathering speed has not, however slow it still is.
    pub(super) fn is_at_its_last_bits(&self, before: &Point<V>, after: &Point<V>) -> bool {
        (0..after.velocity.dim()).all(|axis| {
            let (old, new) = (before.velocity.at(axis), after.velocity.at(axis));
            let rest_speed = self.rest_speed(after, axis);
            let gathers_speed = new.abs() > old.abs() * real(1.5) + rest_speed;
            let has_moved = gathers_speed || (new - old).abs() > self.resolution(after, axis);
            self.is_small(after, axis) || !has_moved
        })
    }

    /// Whether each axis's net force is negligible, or would change sign if the velocity moved by
    /// its rounding.
    pub(super) fn is_balanced(&mut self, point: &Point<V>) -> bool {
        let axes = point.velocity.dim();
        let mut reach = point.net_force.zeros_like();
        for (axis, side) in (0..axes).flat_map(|axis| [(axis, T::one()), (axis, -T::one())]) {
            let mut nudged = point.velocity.clone();
            nudged.components_mut()[axis] += side * self.resolution(point, axis);
            let change = (self.friction)(&nudged)
                .minus(&point.friction)
                .transformed_back(&self.mobile.motion);
            let against = change.zipped(&point.net_force, |change, net| -change * sign(net));
            reach = reach.zipped(
                &against,
                |reach, part| if part > T::zero() { reach + part } else { reach },
            );
        }
        (0..axes).all(|axis| {
            self.is_small(point, axis) || point.net_force.at(axis).abs() <= reach.at(axis)
        })
    }
}

fn last_bits<T: Real>() -> T {
    epsilon::<T>() * real(LAST_BITS)
}
