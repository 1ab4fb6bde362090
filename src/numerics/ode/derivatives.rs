//! Step size control for a dual number's derivatives.
//!
//! The error estimate sees values only. That serves the derivatives too, except in two places. From
//! an equilibrium it allows steps of any length, while the derivatives swing or decay unseen. And
//! at a kink in the equations, the derivatives' own rates jump.

use super::response::Response;
use super::rodas::attempt;
use super::step::Step;
use super::system::System;
use crate::numerics::coords::{Coords, VectorOps, peak_by};
use crate::numerics::scalar::{Real, plain, real, tiny};

/// A solution that moves by less than this share of its scale is too still to guide the steps.
const STILL: f64 = 1e-3;

/// The tolerance on the disturbance, over that on the solution. Derivatives lose about as much
/// wherever the solution does guide the steps.
const SLACK: f64 = 100.0;

/// The power of the tolerance that a kink must meet. Its error is of first order in the step, so
/// the full tolerance would be dear.
const KINK_POWER: f64 = 5.0 / 6.0;

/// The error that a kink leaves in the derivatives, over the one allowed.
///
/// A kink is a jump in the Jacobian. Differences of rising order along the step all keep the size
/// of a jump, while those of a smooth change fall away. The motion stands in for the derivatives,
/// since a change of parameter mostly moves the time of the kink.
pub(super) fn kink_error<T: Real, Y: Coords<T>>(
    system: &impl System<T, Y>,
    step: &Step<T, Y>,
    response: &Response<'_, T, Y>,
    scale: &Y,
    tolerance: T,
) -> T {
    let size = |y: &Y| peak_by(y.dim(), |i| y.at(i) / (scale.at(i) + tiny()));
    // A solution that rests on a kink crosses it endlessly, by its errors alone.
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

    /// The disturbance after a step, and the step's error over the one allowed.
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
