//! The laws on lanes.
//!
//! The formulas do not rescale against overflow as the scalar laws do. Each reports the lanes in
//! which it is right to rounding, which include rest and lift-off. The scalar law redoes the
//! others.

use super::lanes::{Lanes, Mask};
use super::math::{merged_bits, square_sum, weighted};
use super::registers::Registers;
use super::terms::{Fall, Rise, Terms};
use crate::numerics::scalar::{Real, epsilon, huge, real, tiny};

pub(super) trait Formula {
    const HAS_STATE: bool;
    const HAS_EXP: bool;

    /// Subtracts the dry effort from `force`, advances `state`, and returns the lanes that are
    /// valid.
    fn apply<R: Registers, const N: usize>(
        terms: &Terms<R::Scalar>,
        velocity: [Lanes<R>; N],
        load: Lanes<R>,
        state: &mut [Lanes<R>; N],
        force: &mut [Lanes<R>; N],
    ) -> Mask<R>;
}

/// No dry force, which leaves the drag that every kernel applies.
pub(super) struct DragOnly;

impl Formula for DragOnly {
    const HAS_STATE: bool = false;
    const HAS_EXP: bool = false;

    #[inline(always)]
    fn apply<R: Registers, const N: usize>(
        _: &Terms<R::Scalar>,
        _: [Lanes<R>; N],
        load: Lanes<R>,
        _: &mut [Lanes<R>; N],
        _: &mut [Lanes<R>; N],
    ) -> Mask<R> {
        load.constant(0.0).is_zero()
    }
}

/// Coulomb friction, or Stribeck's if the level `FALLS` with speed.
pub(super) struct Dry<const FALLS: bool>;

impl<const FALLS: bool> Formula for Dry<FALLS> {
    const HAS_STATE: bool = false;
    const HAS_EXP: bool = FALLS;

    #[inline(always)]
    fn apply<R: Registers, const N: usize>(
        terms: &Terms<R::Scalar>,
        velocity: [Lanes<R>; N],
        load: Lanes<R>,
        _: &mut [Lanes<R>; N],
        force: &mut [Lanes<R>; N],
    ) -> Mask<R> {
        let (one, tiny, huge) =
            (load.constant(1.0), load.splat(lowest_radicand()), load.splat(huge()));
        let (levels, levels_valid) = levels::<R, N, FALLS>(terms, velocity);
        if N == 1 {
            let ratio = velocity[0] * load.splat(terms.ramp_gains[0]);
            force[0] = (levels[0] * share(terms.rise, ratio)).negated_mul_add(load, force[0]);
            return levels_valid & ratio.abs().less(huge);
        }
        let ratio_squared = square_ratio(terms, velocity, &terms.ramp_gains);
        let share_squared = match terms.rise {
            Rise::Linear => ratio_squared.min(one),
            rise => {
                let share = share(rise, ratio_squared.sqrt());
                share * share
            }
        };
        // share / |k∘v| = share² / √(share²·|k∘v|²), so one inverse root serves for both norms.
        let (direction, slip_squared) = slip(levels, velocity);
        let radicand = share_squared.mul_add(slip_squared, radicand_floor(load));
        let scale = radicand.over_root(share_squared);
        for axis in 0..N {
            force[axis] = (direction[axis] * scale).negated_mul_add(load, force[axis]);
        }
        levels_valid & radicand.less(huge) & (tiny.less(radicand) | at_rest(terms, velocity))
    }
}

/// The exact step of LuGre's bristles, or of Dahl's unless the level `FALLS` with speed.
pub(super) struct Bristles<const FALLS: bool>;

impl<const FALLS: bool> Formula for Bristles<FALLS> {
    const HAS_STATE: bool = true;
    const HAS_EXP: bool = true;

    #[inline(always)]
    fn apply<R: Registers, const N: usize>(
        terms: &Terms<R::Scalar>,
        velocity: [Lanes<R>; N],
        load: Lanes<R>,
        state: &mut [Lanes<R>; N],
        force: &mut [Lanes<R>; N],
    ) -> Mask<R> {
        let (zero, tiny, huge) =
            (load.constant(0.0), load.splat(lowest_radicand()), load.splat(huge()));
        let (stiffness, compliance) = (load.splat(terms.stiffness), load.splat(terms.compliance));
        let (levels, mut valid) = levels::<R, N, FALLS>(terms, velocity);
        let (direction, slip_squared) = slip(levels, velocity);
        // On one axis the speed itself is checked, against the roots of the bounds on its square.
        let slip_size = if N == 1 { velocity[0].abs() } else { slip_squared };
        let [low, high] = if N == 1 { [tiny.sqrt(), huge.sqrt()] } else { [tiny, huge] };
        valid = valid & slip_size.less(high) & (low.less(slip_size) | at_rest(terms, velocity));
        valid = valid & load.less(huge);
        let inverse_slip = (slip_squared + radicand_floor(load)).over_root(load.constant(1.0));

        let mut damping = load.splat(terms.damping);
        if FALLS && let Some(gains) = &terms.fade_gains {
            damping = damping * square_sum(weighted(velocity, gains)).decay().remaining;
        }
        let (mut relaxation, mut remaining, mut complement) = (zero, zero, zero);
        for axis in 0..N {
            let (level, v) = (levels[axis], velocity[axis]);
            if terms.friction_mask[axis] == num_traits::zero() {
                state[axis] = zero;
                continue;
            }
            if axis == 0 || !terms.is_isotropic {
                let slip = if N == 1 { slip_size } else { slip_squared * inverse_slip };
                let exponent = if FALLS {
                    relaxation = stiffness * slip / if N == 1 { level } else { level * level };
                    relaxation * load.splat(terms.dt)
                } else {
                    let per_slip = terms.relaxations[axis] * terms.dt;
                    slip * load.splat(if N == 1 { per_slip * terms.kinetic[0] } else { per_slip })
                };
                let decay = exponent.decay();
                (remaining, complement) = (decay.remaining, decay.complement);
            }
            let steady = if N == 1 {
                (level * compliance).with_sign_of(v)
            } else {
                direction[axis] * (inverse_slip * compliance)
            };
            let z = state[axis];
            state[axis] = (steady - z).mul_add(complement, z);
            let mut bristle_force = stiffness * state[axis];
            if FALLS {
                let rate = relaxation.negated_mul_add(z, v) * remaining;
                bristle_force = damping.mul_add(rate, bristle_force);
            }
            force[axis] = load.negated_mul_add(bristle_force, force[axis]);
            // Lift-off clears the memory. A step of no length, which would not, has no kernel.
            state[axis] = load.is_zero().select(zero, state[axis]);
            valid = valid & z.abs().less(load.splat(terms.deflection_bounds[axis]));
        }
        valid
    }
}

/// The friction limit on each axis, and the lanes in which it is valid.
#[inline(always)]
fn levels<R: Registers, const N: usize, const FALLS: bool>(
    terms: &Terms<R::Scalar>,
    velocity: [Lanes<R>; N],
) -> ([Lanes<R>; N], Mask<R>) {
    let zero = velocity[0].constant(0.0);
    let (mut levels, mut valid) = ([zero; N], zero.is_zero());
    for (level, &kinetic) in levels.iter_mut().zip(&terms.kinetic) {
        *level = zero.splat(kinetic);
    }
    if FALLS {
        let square = square_ratio(terms, velocity, &terms.fall_gains);
        let exponent = match terms.fall {
            Fall::Gaussian => square,
            Fall::Exponential if N == 1 => velocity[0].abs() * zero.splat(terms.fall_gains[0]),
            Fall::Exponential => square.sqrt(),
            Fall::Power(shape) => {
                let at_rest = at_rest(terms, velocity);
                valid =
                    square.less(zero.splat(huge())) & (zero.splat(tiny()).less(square) | at_rest);
                // The exponent is capped at e⁷, where exp(−e⁷) is already zero in `f64`.
                let logarithm = square.ln() * (zero.splat(shape) * zero.constant(-0.5));
                at_rest.select(zero, logarithm.max(zero.constant(-7.0)).decay().remaining)
            }
        };
        let remainder = exponent.decay().remaining;
        for (level, &drop) in levels.iter_mut().zip(&terms.drops) {
            *level = remainder.mul_add(zero.splat(drop), *level);
        }
    }
    (levels, valid)
}

/// `k∘k∘v`, along which the friction acts, and `|k∘v|²`.
#[inline(always)]
fn slip<R: Registers, const N: usize>(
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

/// `|gains∘v|²`.
#[inline(always)]
fn square_ratio<R: Registers, const N: usize>(
    terms: &Terms<R::Scalar>,
    velocity: [Lanes<R>; N],
    gains: &[R::Scalar],
) -> Lanes<R> {
    if terms.has_default_shapes {
        square_sum(velocity) * velocity[0].splat(gains[0] * gains[0])
    } else {
        square_sum(weighted(velocity, gains))
    }
}

/// The lanes that rest on all axes with friction. Squares would underflow, so bits are merged.
#[inline(always)]
fn at_rest<R: Registers, const N: usize>(
    terms: &Terms<R::Scalar>,
    velocity: [Lanes<R>; N],
) -> Mask<R> {
    merged_bits(weighted(velocity, &terms.friction_mask)).is_zero()
}

/// A term that keeps a radicand normal at rest. It is a quarter of an epsilon of the lowest valid
/// radicand, so adding it changes no valid one beyond rounding.
#[inline(always)]
fn radicand_floor<R: Registers>(any: Lanes<R>) -> Lanes<R> {
    any.splat(tiny::<R::Scalar>() * real(4.0) * epsilon())
}

/// The lowest valid radicand, which leaves room for [`radicand_floor`] below it.
#[inline(always)]
fn lowest_radicand<T: Real>() -> T {
    tiny::<T>() * real(16.0)
}

/// The share of the full level; odd in `ratio`.
#[inline(always)]
fn share<R: Registers>(rise: Rise, ratio: Lanes<R>) -> Lanes<R> {
    let one = ratio.constant(1.0);
    let r = ratio.min(one).max(ratio.constant(-1.0));
    match rise {
        Rise::Linear => r,
        Rise::Polynomial => {
            let square = r * r;
            r * square
                .mul_add(square.mul_add(r.constant(0.375), r.constant(-1.25)), r.constant(1.875))
        }
        Rise::Tanh => {
            let decay = (ratio + ratio).abs().decay();
            (decay.complement / (one + decay.remaining)).with_sign_of(ratio)
        }
    }
}
