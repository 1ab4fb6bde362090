//! Clamps vectors to a ball, and takes their lengths without a branch for zero.

use nalgebra::ComplexField;

use crate::numerics::scalar::{Real, epsilon, huge, real, tiny};
use crate::simd::guard::Rejected;
use crate::simd::lanes::{Lanes, Mask};
use crate::simd::math::scaled;
use crate::simd::registers::Registers;

/// A term that keeps the argument of a square root a normal float at rest. It is ε/4 times the
/// lowest valid radicand, so adding it changes no valid one beyond rounding.
#[inline(always)]
pub(super) fn radicand_floor<R: Registers>(any: Lanes<R>) -> Lanes<R> {
    any.splat(tiny::<R::Scalar>() * real(4.0) * epsilon())
}

/// The lowest valid radicand, which leaves room for [`radicand_floor`] below it.
#[inline(always)]
pub(super) fn lowest_radicand<T: Real>() -> T {
    tiny::<T>() * real(16.0)
}

pub(super) struct Clamped<R: Registers, const N: usize> {
    /// The point of the ball that is closest to the given one.
    pub(super) point: [Lanes<R>; N],
    pub(super) is_inside: Mask<R>,
    pub(super) rejected: Rejected<R>,
}

/// Clamps `point` to a ball. `load` tells lift-off from a radius that has underflowed.
#[inline(always)]
pub(super) fn clamped<R: Registers, const N: usize>(
    point: [Lanes<R>; N],
    radius: Lanes<R>,
    load: Lanes<R>,
) -> Clamped<R, N> {
    if N == 1 {
        let size = point[0].abs();
        let point = [size.min(radius).with_sign_of(point[0]); N];
        return Clamped {
            point,
            is_inside: size.at_most(radius),
            rejected: (size + radius).exceeds(huge::<R::Scalar>().sqrt()),
        };
    }
    let (mut square, radius_squared) = (radicand_floor(radius), radius * radius);
    for part in point {
        square = part.mul_add(part, square);
    }
    let is_inside = square.at_most(radius_squared);
    let share = is_inside.select(radius.constant(1.0), square.over_root(radius));
    let is_faint = radius_squared.falls_short(lowest_radicand()) & load.is_nonzero();
    Clamped {
        point: scaled(point, share),
        is_inside,
        rejected: is_faint | (square + radius_squared).exceeds(huge()),
    }
}
