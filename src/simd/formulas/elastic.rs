//! The SIMD step of isotropic elastic Coulomb friction: a spring in series with a slider.

use super::ball::clamped;
use super::{Block, Formula};
use crate::simd::guard::Rejected;
use crate::simd::lanes::Lanes;
use crate::simd::registers::Registers;
use crate::simd::terms::Terms;

/// The step of elastic Coulomb friction, with a damper beside the spring if it is `DAMPED`.
pub(in crate::simd) struct Elastic<const DAMPED: bool>;

impl<const DAMPED: bool> Formula for Elastic<DAMPED> {
    const HAS_STATE: bool = true;

    #[inline(always)]
    fn apply<R: Registers, const N: usize, const DEFAULTS: bool>(
        terms: &Terms<R::Scalar>,
        block: &mut Block<R, N>,
    ) -> Rejected<R> {
        let any = block.load;
        let (level, impedance) = (any.splat(terms.kinetic[0]), any.splat(terms.impedance));
        Self::advance(block, level, impedance, any.splat(terms.spring_share))
    }
}

impl<const DAMPED: bool> Elastic<DAMPED> {
    /// The step with each lane's own level, [`impedance`](Terms::impedance) and spring's `share`.
    #[inline(always)]
    pub(super) fn advance<R: Registers, const N: usize>(
        block: &mut Block<R, N>,
        level: Lanes<R>,
        impedance: Lanes<R>,
        share: Lanes<R>,
    ) -> Rejected<R> {
        let Block { input: velocity, load, state: spring, .. } = *block;
        let (radius, mut trial) = (load * level, spring);
        for axis in 0..N {
            trial[axis] = velocity[axis].negated_mul_add(impedance, spring[axis]);
        }
        let force = clamped(trial, radius, load);
        (block.force, block.state) = (force.point, force.point);
        if !DAMPED {
            return force.rejected;
        }
        for axis in 0..N {
            trial[axis] = (force.point[axis] - spring[axis]).mul_add(share, spring[axis]);
        }
        let spring = clamped(trial, radius, load);
        block.state = spring.point;
        force.rejected | spring.rejected
    }
}
