//! The SIMD forces of the laws without memory: viscous, Coulomb and Stribeck.

use core::f64::consts::LOG2_E;

use super::ball::{lowest_radicand, radicand_floor};
use super::slip::{levels, motion, slip, square_ratio};
use super::{Block, Formula};
use crate::numerics::scalar::{huge, real};
use crate::simd::guard::Rejected;
use crate::simd::lanes::Lanes;
use crate::simd::registers::Registers;
use crate::simd::terms::{Rise, Terms};

/// Viscous drag alone. The formula is empty, because the loop adds the drag to every formula.
pub(in crate::simd) struct DragOnly;

impl Formula for DragOnly {
    #[inline(always)]
    fn apply<R: Registers, const N: usize, const DEFAULTS: bool>(
        _: &Terms<R::Scalar>,
        block: &mut Block<R, N>,
    ) -> Rejected<R> {
        Rejected::none(block.load)
    }
}

/// Coulomb friction, or Stribeck's if the level `FALLS` with speed.
pub(in crate::simd) struct Dry<const FALLS: bool>;

impl<const FALLS: bool> Formula for Dry<FALLS> {
    const HAS_EXP: bool = FALLS;

    #[inline(always)]
    fn apply<R: Registers, const N: usize, const DEFAULTS: bool>(
        terms: &Terms<R::Scalar>,
        block: &mut Block<R, N>,
    ) -> Rejected<R> {
        let Block { input: velocity, load, ref mut force, .. } = *block;
        let (levels, rejected) = levels::<R, N, FALLS, DEFAULTS>(terms, velocity);
        if const { N == 1 } {
            let ratio = velocity[0] * load.splat(terms.ramp_gains[0]);
            force[0] = (levels[0] * share::<R, DEFAULTS>(terms.rise, ratio))
                .negated_mul_add(load, force[0]);
            // The default ramp is a clamp, which takes any speed and keeps NaN without a check.
            let is_safe = !FALLS && terms.has_default_shapes;
            return if is_safe { rejected } else { rejected | ratio.abs().exceeds(huge()) };
        }
        let ratio_squared = square_ratio(terms, velocity, &terms.ramp_gains, real(1.0));
        let share_squared = match terms.rise {
            Rise::Linear => ratio_squared.min(load.constant(1.0)),
            rise => {
                let share = share::<R, DEFAULTS>(rise, ratio_squared.sqrt());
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
        let is_faint =
            radicand.falls_short(lowest_radicand()) & motion(terms, velocity).is_nonzero();
        rejected | is_faint | radicand.exceeds(huge())
    }
}

/// The share of the full level; odd in `ratio`.
#[inline(always)]
fn share<R: Registers, const DEFAULTS: bool>(rise: Rise, ratio: Lanes<R>) -> Lanes<R> {
    let one = ratio.constant(1.0);
    let r = ratio.lowered_to(one).raised_to(ratio.constant(-1.0));
    match rise {
        _ if DEFAULTS => r,
        Rise::Linear => r,
        Rise::Polynomial => {
            let square = r * r;
            r * square
                .mul_add(square.mul_add(r.constant(0.375), r.constant(-1.25)), r.constant(1.875))
        }
        Rise::Tanh => {
            let decay = (ratio.abs() * ratio.constant(2.0 * LOG2_E)).decay();
            (decay.complement / (one + decay.remaining)).with_sign_of(ratio)
        }
    }
}
