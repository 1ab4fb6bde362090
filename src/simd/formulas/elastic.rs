//! A spring in series with a round slider.

use super::ball::clamped;
use super::{Block, Formula};
use crate::simd::guard::Rejected;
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
        let Block { input: velocity, load, state: spring, .. } = *block;
        let (radius, mut trial) = (load * load.splat(terms.kinetic[0]), spring);
        for axis in 0..N {
            trial[axis] = velocity[axis].negated_mul_add(load.splat(terms.impedance), spring[axis]);
        }
        let force = clamped(trial, radius, load);
        (block.force, block.state) = (force.point, force.point);
        if !DAMPED {
            return force.rejected;
        }
        let share = load.splat(terms.spring_share);
        for axis in 0..N {
            trial[axis] = (force.point[axis] - spring[axis]).mul_add(share, spring[axis]);
        }
        let spring = clamped(trial, radius, load);
        block.state = spring.point;
        force.rejected | spring.rejected
    }
}
