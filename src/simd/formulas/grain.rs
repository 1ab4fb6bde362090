//! The contact between two grains: a spring that turns with the pair, in series with a slider.

use nalgebra::ComplexField;

use super::{Block, Elastic};
use crate::numerics::scalar::{huge, real, tiny, unit_rounding};
use crate::simd::guard::Rejected;
use crate::simd::lanes::Lanes;
use crate::simd::math::{inner, merged_bits, square_sum};
use crate::simd::registers::Registers;

/// Steps a block of grain contacts, and returns the new state and then the force. The arrays are in
/// the order of `GrainBatch`'s slices.
#[inline(always)]
pub(in crate::simd) fn step_grains<R: Registers>(
    [nx, ny, nz, vx, vy, vz, twist, load, kinetic, stiffness, damping]: [Lanes<R>; 11],
    [sx, sy, sz, mx, my, mz]: [Lanes<R>; 6],
    dt: Lanes<R>,
) -> ([Lanes<R>; 9], Rejected<R>) {
    let (normal, before, mut spring, mut slip) =
        ([nx, ny, nz], [mx, my, mz], [sx, sy, sz], [vx, vy, vz]);
    let (zero, one) = (dt.constant(0.0), dt.constant(1.0));

    // The spring follows the normal by the smallest rotation, and then turns about it.
    let closeness = one + inner(before, normal);
    let (tilt, approach) = (inner(spring, normal) / closeness, inner(slip, normal));
    for axis in 0..3 {
        spring[axis] = tilt.negated_mul_add(before[axis] + normal[axis], spring[axis]);
        slip[axis] = approach.negated_mul_add(normal[axis], slip[axis]);
    }
    let (angle, carried) = (twist * dt, spring);
    let half = angle * dt.constant(0.5);
    let divisor = half.mul_add(half, one);
    let sine = angle / divisor;
    for (axis, (next, last)) in [(1, 2), (2, 0), (0, 1)].into_iter().enumerate() {
        let across = normal[last].negated_mul_add(carried[next], normal[next] * carried[last]);
        spring[axis] = sine.mul_add(half.negated_mul_add(carried[axis], across), carried[axis]);
    }

    let elastic = stiffness * dt;
    let impedance = elastic + damping;
    let share = elastic / impedance.max(dt.splat(tiny()));
    let pressed = load.raised_to(zero).abs();
    let mut block = Block { input: slip, load: pressed, mass: zero, state: spring, force: spring };
    let mut rejected = Elastic::<true>::advance(&mut block, kinetic, impedance, share);

    let (bound, old_square) = (huge::<R::Scalar>().sqrt(), square_sum(before));
    for size in [kinetic, stiffness, damping, load.abs() + divisor] {
        rejected = rejected | size.exceeds(bound);
    }
    // The new normal must be a unit vector within 90° of the old one, which may also be zero.
    rejected = rejected
        | (square_sum(normal) - one).abs().exceeds(unit_rounding())
        | (old_square - one).abs().exceeds(unit_rounding()) & merged_bits(before).is_nonzero()
        | (closeness - one).exceeds(real(2.0));

    let (is_pressed, [sx, sy, sz], [fx, fy, fz]) = (zero.less(load), block.state, block.force);
    let (mx, my, mz) =
        (is_pressed.select(nx, zero), is_pressed.select(ny, zero), is_pressed.select(nz, zero));
    ([sx, sy, sz, mx, my, mz, fx, fy, fz], rejected)
}
