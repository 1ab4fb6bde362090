//! The explicit Runge-Kutta pair of Dormand and Prince (1980), of order 5 with dense output of
//! order 4.
//!
//! It needs no Jacobian, which for a user's own functions would take many calls of them.

use super::rodas::combination;
use super::step::Step;
use super::system::System;
use crate::numerics::coords::{Coords, VectorOps, peak_by};
use crate::numerics::scalar::{Real, real};

/// Where in the step each stage after the first is taken.
const NODES: [f64; 6] = [0.2, 0.3, 0.8, 8.0 / 9.0, 1.0, 1.0];

/// The arguments of those stages. The last is the step's result.
#[rustfmt::skip]
const ARGUMENTS: [&[f64]; 6] = [
    &[0.2],
    &[3.0 / 40.0, 9.0 / 40.0],
    &[44.0 / 45.0, -56.0 / 15.0, 32.0 / 9.0],
    &[19372.0 / 6561.0, -25360.0 / 2187.0, 64448.0 / 6561.0, -212.0 / 729.0],
    &[9017.0 / 3168.0, -355.0 / 33.0, 46732.0 / 5247.0, 49.0 / 176.0, -5103.0 / 18656.0],
    &[35.0 / 384.0, 0.0, 500.0 / 1113.0, 125.0 / 192.0, -2187.0 / 6784.0, 11.0 / 84.0],
];

/// The weights of the stages in the error estimate.
#[rustfmt::skip]
const ESTIMATE: [f64; 7] =
    [71.0 / 57600.0, 0.0, -71.0 / 16695.0, 71.0 / 1920.0, -17253.0 / 339200.0, 22.0 / 525.0, -1.0 / 40.0];

/// Their weights in the quartic term of the dense output.
const QUARTIC: [f64; 7] = [
    -12715105075.0 / 11282082432.0,
    0.0,
    87487479700.0 / 32700410799.0,
    -10690763975.0 / 1880347072.0,
    701980252875.0 / 199316789632.0,
    -1453857185.0 / 822651844.0,
    69997945.0 / 29380423.0,
];

/// A step counts as stiff if it is longer than this many of the system's fastest time constant. The
/// method turns unstable at 3.3, but a fast mode that a slow force drives already holds its steps
/// near 1.
const STIFF_SPAN: f64 = 0.8;

/// What a step passes on: the first stage of the next, and the data for the stiffness test.
pub(super) struct Onward<Y> {
    /// The rate at the step's end.
    pub(super) rate: Y,
    /// The difference between the arguments of the last two stages, which are taken at the same
    /// time.
    move_between: Y,
    /// The rate at the first of those two stages.
    rate_before: Y,
}

impl<Y> Onward<Y> {
    /// Whether the step was long against the system's fastest time constant.
    #[inline]
    pub(super) fn is_stiff<T: Real>(&self, allowed: &Y, span: T) -> bool
    where
        Y: Coords<T>,
    {
        let size = |part: &dyn Fn(usize) -> T| peak_by(allowed.dim(), |i| part(i) / allowed.at(i));
        let response = size(&|i| self.rate.at(i) - self.rate_before.at(i));
        response * span > size(&|i| self.move_between.at(i)) * real(STIFF_SPAN)
    }
}

/// One step of the method, and its error estimate.
#[inline]
pub(super) fn attempt<T: Real, Y: Coords<T>>(
    system: &impl System<T, Y>,
    time: T,
    y: &Y,
    span: T,
    rate: &Y,
) -> (Step<T, Y>, Y, Onward<Y>) {
    let mut stages: [Y; 7] = core::array::from_fn(|_| rate.clone());
    let (mut slope, mut slope_before) = (rate.clone(), rate.clone());
    for (index, (node, weights)) in NODES.into_iter().zip(ARGUMENTS).enumerate() {
        slope_before = core::mem::replace(&mut slope, combination(weights, &stages));
        stages[index + 1] = system.rate(time + span * real(node), &y.add_scaled(span, &slope));
    }
    let change = slope.scaled(span);
    let (estimate, quartic) = (combination(&ESTIMATE, &stages), combination(&QUARTIC, &stages));
    let [.., rate_before, last] = stages;
    let part = |value: &dyn Fn(usize) -> T| Y::from_axes(y.dim(), |i| span * value(i));
    let dense = [
        part(&|i| rate.at(i) - slope.at(i)),
        part(&|i| slope.at(i) + slope.at(i) - rate.at(i) - last.at(i) + quartic.at(i)),
        part(&|i| -quartic.at(i)),
    ];
    let move_between = part(&|i| slope.at(i) - slope_before.at(i));
    let (start, end) = (y.clone(), y.added(&change));
    let step = Step { time, span, start, end, event: None, change, dense };
    (step, estimate.scaled(span), Onward { rate: last, move_between, rate_before })
}

#[cfg(test)]
mod tests {
    use super::super::rodas::tests::{Bell, assert_orders};
    use super::{System, attempt};

    #[test]
    fn steps_have_order_five_and_the_interpolant_order_four() {
        assert_orders(|time, y, span| attempt(&Bell, time, &y, span, &Bell.rate(time, &y)).0);
    }
}
