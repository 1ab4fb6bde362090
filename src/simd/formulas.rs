//! The laws on lanes.
//!
//! Each formula is the plain one, with no rescaling. It reports the lanes in which that is right
//! to rounding, which include rest and lift-off; the scalar law redoes the others.

use super::lanes::{Lanes, Mask};
use super::math::{merged_bits, square_sum, weighted};
use super::registers::Registers;
use super::terms::{Fall, Rise, Terms};
use crate::scalar::{huge, tiny};

pub(super) trait Formula {
    const HAS_STATE: bool;

    /// Adds the dry force to `force`, advances `state`, and returns the lanes that are valid.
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

    #[inline(always)]
    fn apply<R: Registers, const N: usize>(
        terms: &Terms<R::Scalar>,
        velocity: [Lanes<R>; N],
        load: Lanes<R>,
        _: &mut [Lanes<R>; N],
        force: &mut [Lanes<R>; N],
    ) -> Mask<R> {
        let (one, tiny, huge) = (load.constant(1.0), load.splat(tiny()), load.splat(huge()));
        let (levels, levels_valid) = levels::<R, N, FALLS>(terms, velocity);
        let ratios = weighted(velocity, &terms.ramp_gains);
        if N == 1 {
            let share = share(terms.rise, ratios[0]);
            force[0] = (levels[0] * share).negated_mul_add(load, force[0]);
            return levels_valid & ratios[0].abs().less(huge);
        }
        let share_squared = match terms.rise {
            Rise::Linear => square_sum(ratios).min(one),
            rise => {
                let share = share(rise, square_sum(ratios).sqrt());
                share * share
            }
        };
        // share / |k∘v| = share² / √(share²·|k∘v|²), so one inverse root serves for both norms.
        let slip = slip(levels, velocity);
        let radicand = share_squared * square_sum(slip);
        let scale = share_squared * radicand.max(tiny).inverse_root();
        for axis in 0..N {
            force[axis] = (levels[axis] * (slip[axis] * scale)).negated_mul_add(load, force[axis]);
        }
        levels_valid & radicand.less(huge) & (tiny.less(radicand) | merged_bits(ratios).is_zero())
    }
}

/// The exact step of LuGre's bristles, or of Dahl's unless the level `FALLS` with speed.
pub(super) struct Bristles<const FALLS: bool>;

impl<const FALLS: bool> Formula for Bristles<FALLS> {
    const HAS_STATE: bool = true;

    #[inline(always)]
    fn apply<R: Registers, const N: usize>(
        terms: &Terms<R::Scalar>,
        velocity: [Lanes<R>; N],
        load: Lanes<R>,
        state: &mut [Lanes<R>; N],
        force: &mut [Lanes<R>; N],
    ) -> Mask<R> {
        let (zero, tiny, huge) = (load.constant(0.0), load.splat(tiny()), load.splat(huge()));
        let (stiffness, compliance) = (load.splat(terms.stiffness), load.splat(terms.compliance));
        let (levels, mut valid) = levels::<R, N, FALLS>(terms, velocity);
        let slip = slip(levels, velocity);
        let slip_squared = square_sum(slip);
        let at_rest = merged_bits(weighted(velocity, &terms.grips)).is_zero();
        valid = valid & slip_squared.less(huge) & (tiny.less(slip_squared) | at_rest);
        let inverse_slip = slip_squared.max(tiny).inverse_root();

        let mut damping = load.splat(terms.damping);
        if FALLS && let Some(gains) = &terms.fade_gains {
            damping = damping * square_sum(weighted(velocity, gains)).decay().left;
        }
        let (mut relaxation, mut left, mut gone) = (zero, zero, zero);
        for axis in 0..N {
            let (level, v) = (levels[axis], velocity[axis]);
            if terms.grips[axis] == num_traits::zero() {
                state[axis] = zero;
                valid = valid & load.less(huge);
                continue;
            }
            if axis == 0 || !terms.like_previous[axis] {
                relaxation = match (N, FALLS) {
                    (1, true) => stiffness * v.abs() / level,
                    (1, false) => v.abs() * (stiffness / level),
                    (_, true) => stiffness * (slip_squared * inverse_slip) / (level * level),
                    (_, false) => slip_squared * inverse_slip * (stiffness / (level * level)),
                };
                let decay = (relaxation * load.splat(terms.dt)).decay();
                (left, gone) = (decay.left, decay.gone);
            }
            let reach = level * compliance;
            let steady =
                if N == 1 { reach.with_sign_of(v) } else { reach * (slip[axis] * inverse_slip) };
            let z = state[axis];
            state[axis] = (steady - z).mul_add(gone, z);
            let mut bristle_force = stiffness * state[axis];
            if FALLS {
                let rate = relaxation.negated_mul_add(z, v) * left;
                bristle_force = damping.mul_add(rate, bristle_force);
            }
            force[axis] = load.negated_mul_add(bristle_force, force[axis]);
            valid = valid
                & z.abs().less(load.splat(terms.deflection_bounds[axis]))
                & force[axis].abs().less(huge);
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
        let ratios = weighted(velocity, &terms.fall_gains);
        let square = square_sum(ratios);
        let exponent = match terms.fall {
            Fall::Gaussian => square,
            Fall::Exponential if N == 1 => ratios[0].abs(),
            Fall::Exponential => square.sqrt(),
            Fall::Power(shape) => {
                let at_rest = merged_bits(weighted(velocity, &terms.grips)).is_zero();
                valid =
                    square.less(zero.splat(huge())) & (zero.splat(tiny()).less(square) | at_rest);
                // Past e⁷ nothing of the drop is left.
                let logarithm = square.ln() * (zero.splat(shape) * zero.constant(-0.5));
                at_rest.select(zero, logarithm.max(zero.constant(-7.0)).decay().left)
            }
        };
        let remainder = exponent.decay().left;
        for (level, &drop) in levels.iter_mut().zip(&terms.drops) {
            *level = remainder.mul_add(zero.splat(drop), *level);
        }
    }
    (levels, valid)
}

/// `k∘v`.
#[inline(always)]
fn slip<R: Registers, const N: usize>(
    mut levels: [Lanes<R>; N],
    velocity: [Lanes<R>; N],
) -> [Lanes<R>; N] {
    for axis in 0..N {
        levels[axis] = levels[axis] * velocity[axis];
    }
    levels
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
            (decay.gone / (one + decay.left)).with_sign_of(ratio)
        }
    }
}
