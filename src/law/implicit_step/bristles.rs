//! The step on one axis of a law with memory that knows the slope of its own step.
//!
//! It is the walk of [`line`](super::line) with tangents for secants: from the old velocity, the way
//! that the net force pushes, with a halt at rest. Bristles only soften on that way, so no tangent
//! passes over a peak.

use super::Balance;
use super::equation::Equation;
use crate::law::StatefulLaw;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, huge, is_float, rarely, real};

/// Four evaluations are usual. A step that needs more than this many goes to the general search.
const MAX_EVALUATIONS: usize = 10;

/// Inertia alone gives the equation a slope of 1. Below this slope friction weakens so fast that a
/// tangent could pass several balances.
const LEAST_SLOPE: f64 = 0.5;

/// A stride that more than halves the speed may steepen the equation by this factor. More means
/// that the bristles have gripped again on the way, and may have passed a balance that slides.
const STEEPENING: f64 = 1.5;

/// The balance and the state after it, where `gain` is `dt` over the mass.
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
            // The sign of this zero picks the side of rest on which the next tangent lies.
            rarely();
            speed = T::zero().copysign(onward);
        }
        let slows_sharply = speed.abs() < last.abs() * real(0.5);
        steepest = if slows_sharply { slope * real(STEEPENING) } else { huge() };
    }
    None
}
