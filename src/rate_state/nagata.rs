//! The step of Nagata's law in its regularised form, with one state variable.
//!
//! At a constant velocity it is the aging law, slowed by the factor `1 + c·tanh(|μ|/a)`. The aging
//! law has a closed form, so the only unknown is the share of the step's time for which to apply
//! it. The time that the slowing adds is an integral over the age, which Gauss's rule gives to
//! 1e-11.
//!
//! Below the creep speed, μ is the share `r = |V|/creep speed` of its value at that speed. The
//! `tanh` of that value, `t`, then enters the factor as `r·t/(1 + c·(1 − r)·t)`.

use super::RateState;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{Real, clamp, decay, epsilon, is_float, plain, real};

/// The positive nodes of the Gauss-Legendre rule of eight points, each with its weight.
const GAUSS: [(f64, f64); 4] = [
    (0.183_434_642_495_649_8, 0.362_683_783_378_362),
    (0.525_532_409_916_329, 0.313_706_645_877_887_3),
    (0.796_666_477_413_626_7, 0.222_381_034_453_374_5),
    (0.960_289_856_497_536_3, 0.101_228_536_290_376_3),
];

/// The widest quadrature panel, in the logarithm of the age. It is about half the distance, 2π,
/// from the real axis to the integrand's poles.
const WIDEST_PANEL: f64 = 3.0;

/// The narrowest panel, in `s = ln sinh(|μ|/a)`. It applies near `s = 0`, because the slowing
/// factor has branch points at `s = ±iπ/2`.
const NARROWEST_PANEL: f64 = 1.2;

/// The limit on panels in one integral: enough to cover every age that `f64` can hold.
const MAX_PANELS: usize = 600;

/// The limit on Newton iterations. The elapsed time is convex or concave in the unknown share, so
/// they converge, in about four steps.
const MAX_ITERATIONS: usize = 60;

/// Past this `ln sinh(|μ|/a)`, `tanh(|μ|/a)` is 1 to rounding.
const SATURATED: f64 = 19.0;

impl<T: Real, S: Coords<T>> RateState<T, S> {
    /// The state after a time of `exp(log_time)`, in units of `D/V0`.
    ///
    /// It is `None` for a state out of range, and for a dual number at rest. The caller then
    /// integrates the step.
    pub(super) fn advance_regularized(&self, state: T, velocity: T, log_time: T) -> Option<T> {
        let (a, b) = (self.parameters.direct_effect, self.parameters.evolution_effect.at(0));
        let (c, log_speed) = (self.stress_coupling(), self.log_speed(velocity));
        let friction = self.friction_from(b * state, velocity, c);
        let start = state - self.stress_shift(0, friction);
        let aged = |share: T| self.evolution.advance(start, log_speed, log_time + share.ln());
        if velocity.is_zero() {
            return is_float::<T>().then(|| state + (aged(T::one()) - start));
        }

        let (mu0, is_creeping) =
            (self.parameters.reference_friction, velocity.abs() < self.creep_speed());
        let (speed, ramp) = if is_creeping {
            (self.creep_speed(), velocity.abs() / self.creep_speed())
        } else {
            (velocity.abs(), T::one())
        };
        // Below the creep speed, |μ| is `ramp` times its value at `speed`. At a given age, that
        // value feeds back on itself with this gain, which is zero from the creep speed on.
        let coupling = c * (T::one() - ramp);
        let mu = |log_age: T| self.friction_from(b * log_age - coupling * mu0, speed, coupling);
        let (offset, slope) = (mu0 / a + log_speed - T::ln_2(), b / a);
        // What reading μ at the creep speed, with that feedback, adds to `ln sinh(μ/a)`.
        let creeping = |log_age: T| -ramp.ln() - coupling * mu(log_age) / a;
        let log_sinh = |log_age: T| {
            offset + slope * log_age + if is_creeping { creeping(log_age) } else { T::zero() }
        };
        let saturation = |log_age: T| {
            ramp / ((T::one() + decay(log_sinh(log_age) * real(2.0))).sqrt() + coupling)
        };
        // Subtract the steady state's slowing, which removes the integrand's pole at that state.
        let (steady, slip) = (saturation(-log_speed), (log_time + log_speed).exp());
        let integrand = |log_age: T| {
            let rate = (log_time - log_age).exp() - slip;
            let excess = (saturation(log_age) - steady) / rate;
            if excess.is_finite() { excess } else { T::zero() }
        };
        let width = |log_age: T| {
            let by_slowing = (log_sinh(log_age).abs() * real(0.5)).max(real(NARROWEST_PANEL));
            plain((by_slowing * a / b.abs()).min(real(WIDEST_PANEL)))
        };
        let is_plain = log_sinh(start).min(log_sinh(-log_speed)) > real(SATURATED);

        let slowing = |saturation: T| T::one() + c * saturation;
        let (mut share, mut end, mut integral) =
            (slowing(saturation(start)).recip(), start, T::zero());
        for _ in 0..MAX_ITERATIONS {
            let (last, next) = (end, aged(share));
            end = next;
            if is_plain || (end - last).abs() <= epsilon::<T>() * real(4.0) * (T::one() + end.abs())
            {
                return Some(state + (end - start) + c / b * ramp * (mu(end) - mu(start)));
            }
            integral += integrate(integrand, width, last, end)?;
            let excess = slowing(steady) * share + c * integral - T::one();
            let newton = share - excess / slowing(saturation(end));
            share = clamp(newton, slowing(T::one()).recip(), T::one());
        }
        None
    }
}

/// Integrates `function` by Gauss's rule. A panel that starts at `x` is at most `width(x)` wide.
fn integrate<T: Real>(
    function: impl Fn(T) -> T,
    width: impl Fn(T) -> T,
    mut from: T,
    to: T,
) -> Option<T> {
    let mut sum = T::zero();
    for _ in 0..MAX_PANELS {
        let (left, widest) = (to - from, width(from));
        let half = clamp(left, -widest, widest) * real(0.5);
        for (node, weight) in GAUSS {
            let (middle, offset) = (from + half, half * real(node));
            sum += (function(middle - offset) + function(middle + offset)) * half * real(weight);
        }
        if left.abs() <= widest {
            return Some(sum);
        }
        from += half + half;
    }
    None
}
