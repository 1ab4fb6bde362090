//! What the integrator needs to know of an equation.

use super::response::Response;
use super::step::Step;
use crate::numerics::coords::{Coords, VectorOps, peak_by};
use crate::numerics::difference;
use crate::numerics::scalar::Real;

/// An ordinary differential equation `y' = rate(t, y)`, which holds until an event.
pub(crate) trait System<T: Real, Y: Coords<T>> {
    /// Whether [`Integrator::try_explicit`](super::Integrator::try_explicit) has any effect.
    /// Without that, the explicit method is not even compiled.
    const MAY_BE_EXPLICIT: bool = false;

    fn rate(&self, time: T, y: &Y) -> Y;

    /// The size against which each component's error and difference step are measured.
    fn scale(&self, y: &Y) -> Y;

    fn jacobian(&self, time: T, y: &Y) -> Y::Matrix {
        let scale = self.scale(y);
        difference::square_jacobian(|y| self.rate(time, y), y, |i| scale.at(i))
    }

    /// `∂rate/∂t`, resolved over a step of length `span`; `None` for an autonomous system.
    fn time_slope(&self, _time: T, _span: T, _y: &Y) -> Option<Y> {
        None
    }

    /// Whether a step is accepted. By default its error estimate decides.
    #[inline(always)]
    fn judge(&self, trial: &Trial<'_, T, Y>) -> Verdict<T> {
        Verdict::by_error(trial.error(), || None)
    }
}

/// A step that has been tried, and awaits its verdict.
pub(crate) struct Trial<'a, T: Real, Y: Coords<T>> {
    pub(crate) step: &'a Step<T, Y>,
    /// The estimate of each component's error.
    pub(crate) estimate: &'a Y,
    /// The error that the tolerance allows in each component.
    pub(crate) allowed: &'a Y,
    /// The Jacobian and the linear solve of an implicit step. An explicit one has none.
    #[cfg_attr(not(feature = "alloc"), expect(dead_code, reason = "only simulations need it"))]
    pub(crate) response: Option<&'a Response<'a, T, Y>>,
}

impl<T: Real, Y: Coords<T>> Trial<'_, T, Y> {
    /// The largest ratio of a component's error to the error allowed in it.
    #[inline(always)]
    pub(crate) fn error(&self) -> T {
        peak_by(self.estimate.dim(), |i| self.estimate.at(i) / self.allowed.at(i))
    }
}

/// What becomes of a step. Each `error` is a multiple of the error allowed, and sets the next
/// step's length.
#[cfg_attr(not(feature = "alloc"), expect(dead_code, reason = "only simulations need them all"))]
pub(crate) enum Verdict<T> {
    /// The step is accepted, up to the share at which an `event` ends the equation.
    Accept { error: T, event: Option<T> },
    /// The step is accepted, but changed the solution by rounding alone. One as long as `leap` is
    /// safe to try.
    Idle { error: T, leap: T },
    /// A shorter step must be tried.
    Reject { error: T },
    /// The step crosses a kink in the equations at this share. A step just past that costs less
    /// than shrinking until the kink no longer shows.
    RetryUpTo { error: T, share: T },
}

impl<T: Real> Verdict<T> {
    /// Accepts an error up to 1, and only then looks for an event.
    #[inline(always)]
    pub(crate) fn by_error(error: T, event: impl FnOnce() -> Option<T>) -> Self {
        if error <= T::one() {
            Self::Accept { error, event: event() }
        } else {
            Self::Reject { error }
        }
    }
}

/// The error to report for a step that is `reach` times as long as some other limit allows. The
/// controller takes the fifth root of an error, so it shortens the next step by that factor.
#[inline(always)]
pub(crate) fn overreach<T: Real>(reach: T) -> T {
    reach.powi(5)
}

/// The larger of two errors. NaN counts as the largest.
#[inline(always)]
pub(crate) fn worse<T: Real>(first: T, second: T) -> T {
    peak_by(2, |index| [first, second][index])
}
