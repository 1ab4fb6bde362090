//! The equation of a backward Euler step, and its convergence test. A solution is called a
//! *balance*, since the forces balance there.

use crate::numerics::coords::{Coords, VectorOps, all_by, sum_by};
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, epsilon, real, tiny};

/// A residual counts as zero below this many epsilons of the summed sizes of its terms.
const ROUNDING: f64 = 4.0;

/// `v = free + gain·friction(v)`.
pub(super) struct Equation<'a, T: Real, V: Coords<T>> {
    pub(super) free: &'a V,
    /// The inverse mass times `dt`, which turns a force into a change of velocity.
    pub(super) gain: &'a V::Matrix,
}

impl<T: Real, V: Coords<T>> Equation<'_, T, V> {
    #[inline(always)]
    pub(super) fn exact_residual(&self, velocity: &V, friction: &V) -> V {
        velocity.minus(self.free).minus(&friction.transformed(self.gain))
    }

    /// The sum of the sizes of the terms in one axis's residual.
    #[inline(always)]
    pub(super) fn size(&self, velocity: &V, friction: &V, axis: usize) -> T {
        self.weighed(T::one(), velocity, friction, axis)
    }

    #[inline(always)]
    fn weighed(&self, weight: T, velocity: &V, friction: &V, axis: usize) -> T {
        let term =
            |other: usize| weight * (self.gain.entry(axis, other) * friction.at(other)).abs();
        weight * velocity.at(axis).abs()
            + weight * self.free.at(axis).abs()
            + sum_by(velocity.dim(), term)
    }

    /// Whether one axis's `error` is only rounding. The absolute floor is for a body that coasts to
    /// rest, whose speed decays all the way to underflow.
    #[inline(always)]
    fn is_rounding(&self, error: T, velocity: &V, friction: &V, axis: usize) -> bool {
        // The terms are scaled before they are summed, since their sum may overflow. An infinite
        // force fails the test by giving NaN.
        let rounding = self.weighed(epsilon::<T>() * real(ROUNDING), velocity, friction, axis);
        error.abs() - rounding <= tiny()
    }

    #[inline(always)]
    pub(super) fn is_met(&self, velocity: &V, friction: &V) -> bool {
        let exact = self.exact_residual(velocity, friction);
        all_by(exact.dim(), |axis| self.is_rounding(exact.at(axis), velocity, friction, axis))
    }

    /// The residual, with zero on each axis where it is only rounding.
    #[inline(always)]
    pub(super) fn residual(&self, velocity: &V, friction: &V) -> V {
        let exact = self.exact_residual(velocity, friction);
        V::from_axes(exact.dim(), |axis| {
            let error = exact.at(axis);
            if self.is_rounding(error, velocity, friction, axis) { T::zero() } else { error }
        })
    }
}
