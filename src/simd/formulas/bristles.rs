//! The SIMD step of LuGre's and Dahl's bristles.

use core::f64::consts::LOG2_E;

use nalgebra::{ComplexField, RealField};

use super::ball::{lowest_radicand, radicand_floor};
use super::slip::{levels, motion, slip};
use super::{Block, Formula};
use crate::numerics::scalar::{huge, real};
use crate::simd::guard::Rejected;
use crate::simd::math::{square_sum, weighted};
use crate::simd::registers::Registers;
use crate::simd::terms::Terms;

/// An unrolled loop over the axes. The compiler would not unroll so long a body, and would keep
/// each axis's values in memory instead of registers.
macro_rules! for_each_axis {
    ($axis:ident < $count:ident, $body:block) => {
        for $axis in 0..1 $body
        if const { $count > 1 } {
            for $axis in 1..2 $body
        }
        if const { $count > 2 } {
            for $axis in 2..3 $body
        }
    };
}

/// The exact step of the bristles: LuGre's if `FALLS`, and Dahl's, with a constant level, if not.
pub(in crate::simd) struct Bristles<const FALLS: bool>;

impl<const FALLS: bool> Formula for Bristles<FALLS> {
    const HAS_STATE: bool = true;
    const HAS_EXP: bool = true;

    #[inline(always)]
    fn apply<R: Registers, const N: usize, const DEFAULTS: bool>(
        terms: &Terms<R::Scalar>,
        block: &mut Block<R, N>,
    ) -> Rejected<R> {
        let Block { input: velocity, load, ref mut state, ref mut force, .. } = *block;
        let (zero, bounds) = (load.constant(0.0), [lowest_radicand::<R::Scalar>(), huge()]);
        let (stiffness, compliance) = (load.splat(terms.stiffness), load.splat(terms.compliance));
        let (levels, mut rejected) = levels::<R, N, FALLS, DEFAULTS>(terms, velocity);
        let (direction, slip_squared) = slip(levels, velocity);
        // With one axis, check the speed instead of its square, against the bounds' square roots.
        let slip_size = if N == 1 { velocity[0].abs() } else { slip_squared };
        let [low, high] = if N == 1 { [bounds[0].sqrt(), bounds[1].sqrt()] } else { bounds };
        let is_faint = slip_size.falls_short(low) & motion(terms, velocity).is_nonzero();
        rejected = rejected | is_faint | (slip_size + load).exceeds(high);
        // A deflection that may need the cap is left to the scalar law.
        if const { N > 1 } {
            let largest: R::Scalar =
                terms.deflection_bounds.into_iter().fold(real(0.0), RealField::max);
            rejected = rejected | square_sum(*state).exceeds(largest * largest);
        }
        let inverse_slip = (slip_squared + radicand_floor(load)).over_root(load.constant(1.0));

        let mut damping = load.splat(terms.damping);
        if const { FALLS && !DEFAULTS }
            && let Some(gains) = &terms.fade_gains
        {
            damping = damping
                * (square_sum(weighted(velocity, gains)) * load.constant(LOG2_E)).decay().remaining;
        }
        let (step, is_pressed) = (terms.dt * real(LOG2_E), zero.less(load));
        let (mut relaxation, mut remaining, mut complement) = (zero, zero, zero);
        for_each_axis!(axis < N, {
            let (level, v) = (levels[axis], velocity[axis]);
            if terms.friction_mask[axis] == num_traits::zero() {
                state[axis] = zero;
                continue;
            }
            if axis == 0 || !terms.is_isotropic {
                let slip = if N == 1 { slip_size } else { slip_squared * inverse_slip };
                let exponent = if FALLS {
                    relaxation = stiffness * slip / if N == 1 { level } else { level * level };
                    relaxation * load.splat(step)
                } else {
                    let per_slip = terms.relaxations[axis] * step;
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
            // Lift-off clears the state. A step with dt = 0 must not, but it never gets a kernel.
            state[axis] = is_pressed.select((steady - z).mul_add(complement, z), zero);
            let mut bristle_force = stiffness * state[axis];
            if FALLS {
                let rate = relaxation.negated_mul_add(z, v) * remaining;
                bristle_force = damping.mul_add(rate, bristle_force);
            }
            force[axis] = load.negated_mul_add(bristle_force, force[axis]);
            rejected = rejected | z.abs().exceeds(terms.deflection_bounds[axis]);
        });
        rejected
    }
}
