//! The limits and checks that all simulations share.

use crate::error::Result;
use crate::numerics::check;
use crate::numerics::scalar::{Real, epsilon, real};

/// The default limit on a run's steps. Their record takes about 200 MB in one dimension.
pub(super) const DEFAULT_STEP_LIMIT: usize = 1_000_000;

/// The least number of steps in a run that calls a function of the user's, unless a longest step is
/// set. Longer steps could jump over a pulse in that function.
pub(super) const STEPS_PER_RUN: f64 = 256.0;

/// Checks a tolerance. Below 8 epsilons rounding swamps the error estimate, and above 0.01 the
/// estimate is unreliable.
pub(super) fn check_tolerance<T: Real>(tolerance: T) -> Result<T> {
    let holds = tolerance >= epsilon::<T>() * real(8.0) && tolerance <= real(0.01);
    check::require(holds, "tolerance", tolerance, "between 8 machine epsilons and 0.01")
}

pub(super) fn check_time<T: Real>(time: T, duration: T) -> Result<T> {
    check::require(
        time >= T::zero() && time <= duration,
        "time",
        time,
        "between 0 and the run's duration",
    )
}

/// `intervals + 1` even times from 0 to `duration`.
pub(super) fn even_times<T: Real>(
    duration: T,
    intervals: usize,
) -> impl ExactSizeIterator<Item = T> {
    (0..intervals.saturating_add(1)).map(move |index| {
        let exact = duration * real(index as f64) / real(intervals.max(1) as f64);
        if index == intervals && index > 0 {
            duration
        } else if exact <= duration {
            exact
        } else {
            duration * real(index as f64 / intervals as f64)
        }
    })
}
