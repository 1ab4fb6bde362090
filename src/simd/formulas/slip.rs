//! The levels and the direction of sliding, which smooth laws and bristles share.

use core::f64::consts::LOG2_E;

use super::ball::lowest_radicand;
use crate::numerics::scalar::{huge, real};
use crate::simd::guard::Rejected;
use crate::simd::lanes::Lanes;
use crate::simd::math::{merged_bits, square_sum, weighted};
use crate::simd::registers::Registers;
use crate::simd::terms::{Fall, Terms};

/// The friction limit on each axis, and the lanes in which it is out of range.
#[inline(always)]
pub(super) fn levels<R: Registers, const N: usize, const FALLS: bool, const DEFAULTS: bool>(
    terms: &Terms<R::Scalar>,
    velocity: [Lanes<R>; N],
) -> ([Lanes<R>; N], Rejected<R>) {
    let zero = velocity[0].constant(0.0);
    let (mut levels, mut rejected) = ([zero; N], Rejected::none(zero));
    for (level, &kinetic) in levels.iter_mut().zip(&terms.kinetic) {
        *level = zero.splat(kinetic);
    }
    if FALLS {
        let (gains, log2_e) = (&terms.fall_gains, real::<R::Scalar>(LOG2_E));
        let exponent = match terms.fall {
            _ if DEFAULTS => square_ratio(terms, velocity, gains, log2_e),
            Fall::Gaussian => square_ratio(terms, velocity, gains, log2_e),
            Fall::Exponential if const { N == 1 } => {
                velocity[0].abs() * zero.splat(gains[0] * log2_e)
            }
            Fall::Exponential => square_ratio(terms, velocity, gains, log2_e * log2_e).sqrt(),
            Fall::Power(shape) => {
                let square = square_sum(weighted(velocity, gains));
                let motion = motion(terms, velocity);
                rejected = square.exceeds(huge())
                    | square.falls_short(lowest_radicand()) & motion.is_nonzero();
                // The power is capped at 2¹⁰, where exp(−2¹⁰) is already zero in `f64`.
                let halvings = square.ln() * zero.splat(shape * real(-0.5 * LOG2_E));
                let power = halvings.max(zero.constant(-10.0)).decay().remaining;
                motion.is_zero().select(zero, power * zero.splat(log2_e))
            }
        };
        let remainder = exponent.decay().remaining;
        for (axis, level) in levels.iter_mut().enumerate() {
            let drop = zero.splat(terms.breakaway[axis] - terms.kinetic[axis]);
            *level = remainder.mul_add(drop, *level);
        }
    }
    (levels, rejected)
}

/// `k∘k∘v`, along which the friction acts, and `|k∘v|²`.
#[inline(always)]
pub(super) fn slip<R: Registers, const N: usize>(
    levels: [Lanes<R>; N],
    velocity: [Lanes<R>; N],
) -> ([Lanes<R>; N], Lanes<R>) {
    let (mut direction, mut square) = (velocity, velocity[0]);
    for (axis, v) in velocity.into_iter().enumerate() {
        direction[axis] = levels[axis] * levels[axis] * v;
        square = if axis == 0 { direction[0] * v } else { direction[axis].mul_add(v, square) };
    }
    (direction, square)
}

/// `factor·|gains∘v|²`.
#[inline(always)]
pub(super) fn square_ratio<R: Registers, const N: usize>(
    terms: &Terms<R::Scalar>,
    velocity: [Lanes<R>; N],
    gains: &[R::Scalar],
    factor: R::Scalar,
) -> Lanes<R> {
    if terms.has_default_shapes {
        square_sum(velocity) * velocity[0].splat(gains[0] * gains[0] * factor)
    } else {
        square_sum(weighted(velocity, gains)) * velocity[0].splat(factor)
    }
}

/// A value that is zero exactly where the velocity is zero on all axes with friction.
#[inline(always)]
pub(super) fn motion<R: Registers, const N: usize>(
    terms: &Terms<R::Scalar>,
    velocity: [Lanes<R>; N],
) -> Lanes<R> {
    merged_bits(weighted(velocity, &terms.friction_mask))
}
