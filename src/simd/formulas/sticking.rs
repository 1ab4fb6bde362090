//! The SIMD step of a point mass under dry friction, with exact sticking.

use nalgebra::ComplexField;

use super::ball::clamped;
use super::{Block, Formula};
use crate::numerics::scalar::{huge, tiny};
use crate::simd::format::Format;
use crate::simd::guard::Rejected;
use crate::simd::math::{inner, merged_bits, square_sum};
use crate::simd::registers::Registers;
use crate::simd::terms::Terms;

/// The sticking step for isotropic limits that do not depend on the speed. `DROPS` allows a
/// breakaway level above the kinetic one.
pub(in crate::simd) struct Sticking<const DROPS: bool>;

impl<const DROPS: bool> Formula for Sticking<DROPS> {
    const HAS_STATE: bool = true;
    const HAS_MASS: bool = true;

    #[inline(always)]
    fn apply<R: Registers, const N: usize, const DEFAULTS: bool>(
        terms: &Terms<R::Scalar>,
        block: &mut Block<R, N>,
    ) -> Rejected<R> {
        let Block { input: applied, load, mass, state: velocity, .. } = *block;
        // Work in forces: `demand` is the friction effort that would stop the body within the step.
        let (inertia, mut demand) = (mass * load.splat(terms.step_rate), applied);
        for axis in 0..N {
            demand[axis] = velocity[axis].mul_add(inertia, applied[axis]);
        }
        let [cohesion_at_rest, cohesion] = terms.cohesion;
        let mut limit = load.mul_add(load.splat(terms.kinetic[0]), load.splat(cohesion));
        let zero = load.constant(0.0);
        let mut rejected = inertia.falls_short(tiny::<R::Scalar>().sqrt())
            | inertia.exceeds(huge::<R::Scalar>().sqrt());
        if DROPS {
            let breakaway =
                load.mul_add(load.splat(terms.breakaway[0]), load.splat(cohesion_at_rest));
            let holds = match N {
                1 => applied[0].abs().at_most(breakaway),
                _ => square_sum(applied).at_most(breakaway * breakaway),
            };
            let turns = inner(velocity, demand).at_most(zero);
            limit = (holds & turns).select(breakaway, limit);
            // Reject speeds so low that the test for a reversal, `turns`, could underflow.
            let motion = merged_bits(velocity);
            rejected = rejected | motion.falls_short(R::Scalar::LEAST_ROOT) & motion.is_nonzero();
        }
        let (effort, mobility) = (clamped(demand, limit, load), load.constant(1.0) / inertia);
        for axis in 0..N {
            // Start from the old velocity, not `demand`, so that a free body keeps it to the bit.
            let slid = (applied[axis] - effort.point[axis]).mul_add(mobility, velocity[axis]);
            block.state[axis] = effort.is_inside.select(zero, slid);
            block.force[axis] = zero - effort.point[axis];
        }
        rejected | effort.rejected
    }
}
