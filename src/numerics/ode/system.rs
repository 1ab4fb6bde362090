//! What the integrator needs to know of an equation.

use super::step::Step;
use crate::numerics::coords::{Coords, VectorOps, peak_by};
use crate::numerics::difference;
use crate::numerics::scalar::Real;

/// An ordinary differential equation `y' = rate(t, y)`, which holds until an event.
pub(crate) trait System<T: Real, Y: Coords<T>> {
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

    /// The error of a step over the one allowed. Above 1 rejects the step.
    ///
    /// `response` is `(1/(γ·h) − J)⁻¹`: how far a push on one rate moves each component within
    /// this step.
    #[inline(always)]
    fn error(&self, _step: &Step<T, Y>, estimate: &Y, allowed: &Y, _response: &Y::Matrix) -> T {
        peak_by(estimate.dim(), |i| estimate.at(i) / allowed.at(i))
    }

    /// The longest step, up to `wanted`, that would not damp away a real instability.
    fn longest_step(&self, _jacobian: &Y::Matrix, wanted: T) -> T {
        wanted
    }

    /// The share of a rejected step at which it crosses a kink in the equations. Stepping just past
    /// that costs less than shrinking the step until the kink no longer shows.
    #[inline(always)]
    fn kink(&self, _step: &Step<T, Y>) -> Option<T> {
        None
    }

    /// Where a step in a narrow scalar only followed rounding, a much longer one that is safe to try.
    fn leap_from_idle(&self, _step: &Step<T, Y>, _allowed: &Y) -> Option<T> {
        None
    }

    /// How far a step went, over the distance within which the Jacobian at its start holds. The
    /// error estimate trusts that Jacobian, and so cannot see this. Above 1 rejects the step.
    fn nonlinearity(&self, _start: &Y, _end: &Y) -> T {
        T::zero()
    }

    /// The share of the step at which the equation stops holding, if it does.
    fn first_event(&self, _step: &Step<T, Y>) -> Option<T> {
        None
    }
}
