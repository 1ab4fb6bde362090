//! Compensated summation, which keeps changes that are smaller than a total's rounding.

use crate::numerics::scalar::{Real, epsilon, real};

/// Whether the scalar is so narrow that an ordinary step can be lost in a total. At 300, `f32`
/// cannot add 1e-5; `f64` would have to be at 2e11, so it is spared the cost.
#[inline(always)]
pub(crate) fn needs_compensation<T: Real>() -> bool {
    epsilon::<T>() > real(1e-10)
}

/// `total + change` by Kahan's summation, and the new remainder: what the total could not take in.
#[inline(always)]
pub(crate) fn add<T: Real>((total, remainder): (T, T), change: T) -> (T, T) {
    if !needs_compensation::<T>() {
        return (total + change, remainder);
    }
    let change = change + remainder;
    let sum = total + change;
    (sum, change - (sum - total))
}

/// The velocity after a step and its remainder, given both the step's `end` and its `change`.
///
/// A small change is added with compensation, or friction could not slow a fast flywheel. Where the
/// two disagree by more than rounding, as at a stop, the end is the one to trust.
#[inline(always)]
pub(crate) fn velocity<T: Real>(start: (T, T), change: T, end: T) -> (T, T) {
    let is_small = change.abs() < end.abs()
        && (start.0 + change - end).abs() <= epsilon::<T>() * real(8.0) * end.abs();
    if needs_compensation::<T>() && is_small { add(start, change) } else { (end, T::zero()) }
}
