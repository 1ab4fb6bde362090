//! The typical size of a law's state, measured from its rates.
//!
//! A bristle's deflection may be a micrometre and a spring's force a meganewton. Errors and
//! difference steps that were measured against 1 would swamp the first, and vanish in the second.

use super::description::DynStateful;
use super::lift_off::is_lifted;
use super::stateful::own_rates;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{Real, clamp, plain, real, sign};

/// The factor between one size that the search tries and the next.
const STRIDE: f64 = 16.0;

/// The most strides of the search. Twelve cover 14 decades to either side of its guess.
const MAX_STRIDES: usize = 12;

/// For each state variable, how far it must move from its rest value for its own rate to vanish
/// while the contact slides. For a bristle that is its steady deflection. Where no move does that,
/// the result is the `guess`.
pub(super) fn measured<T: Real, V: Coords<T>, S: Coords<T>>(
    law: &DynStateful<'_, T, V, S>,
    load: T,
    guess: &S,
) -> S {
    // At `sliding_start` itself the rest state is steady, and has no rate to measure. So slide
    // twice as fast.
    let start = law.sliding_start().map(|start| start.scaled(real(2.0)));
    let velocity = start.unwrap_or_else(|| V::filled(law.axes().unwrap_or(1), T::one()));
    let mut rest = law.rest_state();
    law.switch_modes_under(rest.components_mut(), velocity.components(), load);
    let rates_at_rest = own_rates(law, &rest, &velocity, load).0;
    S::from_axes(rest.dim(), |index| {
        let rate = rates_at_rest.at(index);
        // The share of its rate that the variable loses by a move. A switch of modes counts as 1.
        let loss = |distance: T| {
            let mut moved = rest.clone();
            moved.components_mut()[index] += sign(rate) * distance;
            let left = own_rates(law, &moved, &velocity, load).0.at(index) / rate;
            let switches =
                law.switch_modes_under(moved.components_mut(), velocity.components(), load);
            if switches || !left.is_finite() { T::one() } else { (T::one() - left).abs() }
        };
        let is_moving = rate.is_finite() && !rate.is_zero();
        let found = is_moving.then(|| distance_to_stop(&loss, guess.at(index))).flatten();
        plain(found.unwrap_or(guess.at(index)))
    })
}

/// Converts `scale` from a load of 1 to `load`, by the ratio of the scales measured under the two.
pub(super) fn under_load<T: Real, V: Coords<T>, S: Coords<T>>(
    law: &DynStateful<'_, T, V, S>,
    load: T,
    scale: S,
) -> S {
    if load == T::one() || is_lifted(load) {
        return scale;
    }
    let [loaded, unit] = [load, T::one()].map(|load| measured(law, load, &scale));
    S::from_axes(scale.dim(), |index| scale.at(index) * (loaded.at(index) / unit.at(index)))
}

/// The distance at which `loss` would reach 1, extrapolated linearly from the shortest distance
/// tried at which it is at least a half.
fn distance_to_stop<T: Real>(loss: &dyn Fn(T) -> T, guess: T) -> Option<T> {
    let is_far = |point: (T, T)| point.1 >= real(0.5);
    let mut last = (guess, loss(guess));
    let factor = real::<T>(if is_far(last) { 1.0 / STRIDE } else { STRIDE });
    for _ in 0..MAX_STRIDES {
        let next = (last.0 * factor, loss(last.0 * factor));
        if is_far(next) != is_far(last) {
            let (near, far) = if is_far(next) { (last, next) } else { (next, last) };
            return Some(clamp(far.0 / far.1, near.0, far.0 + far.0));
        }
        last = next;
    }
    None
}
