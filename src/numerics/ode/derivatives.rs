//! Step size control for a dual number's derivatives.
//!
//! The error estimate sees values only. That controls the derivatives' errors too, except in two
//! cases. At an equilibrium it allows steps of any length, while the derivatives still oscillate or
//! decay. And at a kink in the equations, the derivatives' own rates jump.

use super::response::Response;
use super::rodas::attempt;
use super::step::Step;
use super::system::System;
use crate::numerics::coords::{Coords, VectorOps, peak_by};
use crate::numerics::scalar::{Real, plain, real, tiny};

/// A solution counts as at equilibrium if, at its present rate, it would move by less than this
/// share of its scale in the time that is left.
const STILL: f64 = 1e-3;

/// The tolerance on a [`Disturbance`], as a multiple of that on the solution. Away from an
/// equilibrium, derivatives are less accurate than values by about this factor too.
const SLACK: f64 = 100.0;

/// The error at a kink must be below the tolerance to this power: 3e-8 for 1e-9. That error is of
/// first order in the step, so the full tolerance would take very short steps.
const KINK_POWER: f64 = 5.0 / 6.0;

/// The error that a kink leaves in the derivatives, as a multiple of the error allowed.
///
/// A kink is a jump in the Jacobian. It shows in the Jacobian's second and fourth differences along
/// the step, which stay as large as a jump but are small for a smooth change. The step's change of
/// the solution stands in for the derivatives, since a change of parameter mostly shifts the time
/// of the kink.
pub(super) fn kink_error<T: Real, Y: Coords<T>>(
    system: &impl System<T, Y>,
    step: &Step<T, Y>,
    response: &Response<'_, T, Y>,
    scale: &Y,
    tolerance: T,
) -> T {
    let size = |y: &Y| peak_by(y.dim(), |i| y.at(i) / (scale.at(i) + tiny()));
    // Ignore a solution that rests on a kink, since its errors alone make it cross endlessly.
    if size(&step.change) <= tolerance {
        return T::zero();
    }
    let allowed = size(&step.change) * tolerance.powf(real(KINK_POWER)) + tiny();
    let error = |difference: &Y| size(&response.to(difference)) / allowed;
    let start = step.change.transformed(response.jacobian);
    let rise = |share: f64| {
        let there = system.jacobian(step.time + step.span * real(share), &step.at(real(share)));
        step.change.transformed(&there).minus(&start)
    };
    let (middle, end) = (rise(0.5), rise(1.0));
    let second = error(&end.add_scaled(real(-2.0), &middle));
    if second <= T::one() {
        return second;
    }
    let quarters = rise(0.25).added(&rise(0.75));
    error(&end.add_scaled(real(6.0), &middle).add_scaled(real(-4.0), &quarters))
}

/// A solution of the linearised equations, which stands in for the derivatives at an equilibrium.
pub(super) struct Disturbance<Y>(Y);

struct Linearised<'a, M>(&'a M);

impl<T: Real, Y: Coords<T>> System<T, Y> for Linearised<'_, Y::Matrix> {
    fn rate(&self, _: T, y: &Y) -> Y {
        y.transformed(self.0)
    }

    fn scale(&self, y: &Y) -> Y {
        y.clone()
    }
}

impl<Y> Disturbance<Y> {
    /// A disturbance as large as `scale`, if a solution with this `rate` stays still for `time`.
    pub(super) fn where_still<T: Real>(rate: &Y, scale: &Y, time: T) -> Option<Self>
    where
        Y: Coords<T>,
    {
        let is_still =
            (0..rate.dim()).all(|i| rate.at(i).abs() * time <= scale.at(i) * real(STILL));
        is_still.then(|| Self(scale.mapped(plain)))
    }

    /// The disturbance after a step, and the step's error as a multiple of the error allowed.
    pub(super) fn stepped<T: Real>(
        &self,
        jacobian: &Y::Matrix,
        span: T,
        scale: &Y,
        tolerance: T,
    ) -> (Self, T)
    where
        Y: Coords<T>,
    {
        let (start, rate) = (&self.0, self.0.transformed(jacobian));
        let (step, estimate, _) =
            attempt(&Linearised(jacobian), T::zero(), start, span, &rate, (jacobian, start.dim()));
        let size = |y: &Y| peak_by(y.dim(), |i| y.at(i) / (scale.at(i) + tiny()));
        // One that grows is scaled back, since only its shape matters.
        let growth = size(&step.end).max(T::one());
        let error = size(&estimate) / (growth * tolerance * real(SLACK));
        (Self(step.end.mapped(|value| plain(value / growth))), error)
    }
}
