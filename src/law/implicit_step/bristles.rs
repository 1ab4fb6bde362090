//! The quick backward Euler step on one axis, for a law with memory that gives its `step_slope`.
//!
//! It searches as [`line`](super::line) does, but by Newton's method: from the previous velocity,
//! in the direction of the net force, with a stop at zero velocity. Bristles soften as the speed
//! grows from rest, so a Newton step there falls short and cannot pass over the force's peak.

use super::Balance;
use super::equation::Equation;
use crate::law::StatefulLaw;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, huge, is_float, rarely, real};

/// The most evaluations of the law before the general search takes over. Four are usual.
const MAX_EVALUATIONS: usize = 10;

/// The least slope of the residual against the velocity, to which inertia contributes 1. Below it,
/// friction weakens so fast that a Newton step could pass over several solutions.
const LEAST_SLOPE: f64 = 0.5;

/// The most that the slope may grow over a Newton step that more than halves the speed. More means
/// that the bristles have gripped again, and that the step may have passed over a sliding solution.
const STEEPENING: f64 = 1.5;

/// The solution and the state after it, where `gain` is `dt / mass`. `None` leaves the step to the
/// general search.
#[inline(always)]
pub(crate) fn balance_bristles<T: Real, V: Coords<T>, L: StatefulLaw<T, V> + ?Sized>(
    law: &L,
    state: &L::State,
    [previous, free]: [&V; 2],
    gain: T,
    load: T,
    dt: T,
) -> Option<(Balance<V>, L::State)> {
    let is_in_range = free.inner(free) + previous.inner(previous) + load.abs() + gain < huge();
    if !(is_float::<T>() && free.dim() == 1 && gain > T::zero() && is_in_range) {
        return None;
    }
    let equation = Equation { free, gain: &V::Matrix::uniform(1, gain) };
    let (mut speed, mut steepest) = (previous.at(0), huge::<T>());
    for _ in 0..MAX_EVALUATIONS {
        let slope = T::one() - gain * law.step_slope(state.components(), speed, load, dt)?;
        let (mut next, velocity) = (state.clone(), V::filled(1, speed));
        let friction = law.step_under(&mut next, velocity.clone(), load, dt);
        let residual = equation.exact_residual(&velocity, &friction).at(0);
        if !(slope > real(LEAST_SLOPE) && slope < steepest) {
            return None;
        }
        if equation.is_met(&velocity, &friction) {
            return Some((Balance { velocity: V::filled(1, T::zero() + speed), friction }, next));
        }
        let (onward, last) = (speed - residual / slope, speed);
        if onward.is_sign_negative() == speed.is_sign_negative() {
            speed = onward;
        } else {
            // Stop at zero. Its sign tells `step_slope` on which side to take the next slope.
            rarely();
            speed = T::zero().copysign(onward);
        }
        let slows_sharply = speed.abs() < last.abs() * real(0.5);
        steepest = if slows_sharply { slope * real(STEEPENING) } else { huge() };
    }
    None
}
