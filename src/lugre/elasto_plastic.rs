//! LuGre with a purely elastic range.

use super::LuGre;
use super::lift_off::{clear_after_step, deflection_ignores_load};
use super::patch::Fixed;
use crate::error::Result;
use crate::law::lift_off::is_lifted;
use crate::law::{Model, StateJacobians, StatefulLaw};
use crate::numerics::check::{self, assert_length};
use crate::numerics::coords::Coords;
use crate::numerics::scalar::{Real, decay, forward_time, positive_part, product, real, sign};

/// The limit on substeps: enough to cross the transition for any elastic limit that `f64` can tell
/// from `z_ss`.
const MAX_SUBSTEPS: usize = 2000;

/// The change of `ln(gap)` in one Runge-Kutta substep, which gives an error of about 1e-8 of
/// `z_ss`. Near `z_ss` the equation becomes linear, so the substep grows as `gap^(−1/5)`.
const SUBSTEP: f64 = 0.04;

/// The travel, in units of `z_ss`, after which the deflection is steady to rounding (e⁻⁴⁰ ≈ 4e-18).
const SETTLING_TRAVEL: f64 = 40.0;

/// [`LuGre`] without the drift: small deflections are purely elastic. One-dimensional.
///
/// ```text
/// ż = v·(1 − α·z/z_ss)        z_ss = sgn(v)·g(v)/σ0
/// ```
///
/// `α` is 0 where `v` and `z` differ in sign or `|z| ≤ z_ba`, 1 where `|z| ≥ |z_ss|`, and a half
/// sine between. The force is LuGre's.
///
/// | Parameter | Symbol | Unit | Range |
/// |---|---|---|---|
/// | `bristles` | g, σ0, σ1, σ2 | as [`LuGre`] | |
/// | `elastic_limit` | z_ba | distance | ≥ 0 and below F_c/σ0; often 0.7 of it |
///
/// ```
/// use friction_models::prelude::*;
///
/// let bristles = LuGre::new(Stribeck::new(1.5, 1.0, 1e-3)?, 1e5)?;
/// let law = ElastoPlastic::new(bristles, 7e-6)?;
/// let mut state = law.rest_state();
/// law.step(&mut state, 5e-6, 1.0);
/// law.step(&mut state, -5e-6, 1.0);
/// assert_eq!(state, 0.0); // there and back leaves nothing behind
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// `step` is exact in the elastic and the sliding range, and good to about 1e-8 of `z_ss` between
/// them, for any `dt`.
///
/// Lift-off clears the state. A held force grows with the load, [as LuGre's
/// does](crate::LuGre#a-load-that-changes); where the load changes much, use
/// [`ElasticCoulomb`](crate::friction::ElasticCoulomb).
///
/// The model is due to Dupont, Hayward, Armstrong and Altpeter (2002).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ElastoPlastic<T> {
    bristles: LuGre<T>,
    elastic_limit: T,
}

impl<T: Real> ElastoPlastic<T> {
    /// Gives `bristles` an elastic range.
    ///
    /// # Errors
    /// The limit is negative, or not below the curve's lowest level divided by the stiffness.
    pub fn new(bristles: LuGre<T>, elastic_limit: T) -> Result<Self> {
        let rule = match bristles.curve().is_rising() {
            true => "at least 0 and below the level at rest / stiffness",
            false => "at least 0 and below kinetic / stiffness",
        };
        let holds = elastic_limit >= T::zero()
            && elastic_limit < *bristles.curve().lowest() / bristles.stiffness();
        check::require(holds, "elastic limit", elastic_limit, rule)?;
        Ok(Self { bristles, elastic_limit })
    }

    /// The steady curve, stiffness and damping.
    pub fn bristles(&self) -> &LuGre<T> {
        &self.bristles
    }

    /// The deflection up to which nothing slips.
    #[doc(alias("z_ba", "breakaway_displacement"))]
    pub fn elastic_limit(&self) -> T {
        self.elastic_limit
    }

    fn yielding_at(&self, velocity: T) -> Yielding<T> {
        Yielding {
            elastic: self.elastic_limit,
            steady: self.bristles.curve().level_at(velocity.abs()) / self.bristles.stiffness(),
        }
    }

    fn force_from(&self, deflection: T, rate: T, velocity: T, load: T) -> T {
        self.bristles.force_from(
            self.bristles.stiffness() * deflection,
            product(self.bristles.damping_at(velocity.abs()), rate),
            velocity,
            load,
        )
    }
}

/// The deflections, along the motion, at which yielding begins and is complete.
struct Yielding<T> {
    elastic: T,
    steady: T,
}

impl<T: Real> Yielding<T> {
    fn width(&self) -> T {
        self.steady - self.elastic
    }

    /// The share of the transition that is still ahead.
    fn gap(&self, deflection: T) -> T {
        (self.steady - deflection) / self.width()
    }

    /// `−d ln(gap) / d(distance / steady)`: at least 1, and smooth in `ln(gap)`.
    fn closing_rate(&self, gap: T) -> T {
        let sine = (gap * T::frac_pi_2()).sin();
        if gap.is_zero() {
            T::one()
        } else {
            T::one() - sine * sine + sine * (sine / gap) * (self.steady / self.width())
        }
    }

    /// `1 − α·z/z_ss`: the share of the motion that goes into deflection.
    fn elastic_share(&self, deflection: T) -> T {
        if deflection <= self.elastic {
            return T::one();
        }
        let linear = (self.steady - deflection) / self.steady;
        if deflection >= self.steady {
            linear
        } else {
            linear * self.closing_rate(self.gap(deflection))
        }
    }

    /// The derivatives of [`elastic_share`](Self::elastic_share) by the deflection and by `steady`.
    fn elastic_share_slopes(&self, deflection: T) -> (T, T) {
        if deflection <= self.elastic {
            return (T::zero(), T::zero());
        }
        let (gap, fill) = (positive_part(self.gap(deflection)), deflection / self.steady);
        let alpha = (gap * T::frac_pi_2()).cos().powi(2);
        let alpha_slope = T::frac_pi_2() * (gap * T::pi()).sin() / self.width();
        (
            -alpha / self.steady - product(alpha_slope, fill),
            product(fill, alpha / self.steady + alpha_slope * (T::one() - gap)),
        )
    }

    /// The deflection after moving on by `distance`.
    fn advance(&self, deflection: T, distance: T) -> T {
        if deflection + distance <= self.elastic {
            return deflection + distance;
        }
        let start = if deflection < self.elastic { self.elastic } else { deflection };
        let mut travel = (distance - (start - deflection)) / self.steady;
        let mut gap = self.gap(start);
        // Classic Runge-Kutta steps in ln(gap), until the closing rate is 1 to rounding.
        for _ in 0..MAX_SUBSTEPS {
            let bend = gap * self.steady / self.width();
            if !(bend > T::default_epsilon()
                && travel > T::zero()
                && travel < real(SETTLING_TRAVEL))
            {
                break;
            }
            let k1 = self.closing_rate(gap);
            let span = travel.min(real::<T>(SUBSTEP) / k1 * bend.min(T::one()).powf(real(-0.2)));
            let rate_after =
                |share: f64, rate: T| self.closing_rate(gap * decay(span * rate * real(share)));
            let k2 = rate_after(0.5, k1);
            let k3 = rate_after(0.5, k2);
            let k4 = rate_after(1.0, k3);
            gap *= decay(span * (k1 + k2 + k2 + k3 + k3 + k4) / real(6.0));
            travel -= span;
        }
        let left = if start < self.steady { self.width() * gap } else { self.steady - start };
        self.steady - left * decay(travel)
    }
}

impl<T: Real> Model<T> for ElastoPlastic<T> {}

impl<T: Real> StatefulLaw<T> for ElastoPlastic<T> {
    type State = T;

    fn rest_state(&self) -> T {
        T::zero()
    }

    #[inline]
    fn rates(&self, state: &[T], velocity: &[T], load: T, rate: &mut [T], force: &mut [T]) {
        assert_length("state", 1, state.len());
        assert_length("velocity", 1, velocity.len());
        assert_length("rate", 1, rate.len());
        assert_length("force", 1, force.len());
        let (z, v) = (state[0], velocity[0]);
        let change = v * self.yielding_at(v).elastic_share(sign(v) * z);
        rate[0] = if is_lifted(load) { T::zero() } else { change };
        force[0] = self.force_from(z, change, v, load);
    }

    fn jacobians(&self, state: &[T], velocity: &[T], load: T, mut out: StateJacobians<'_, T>) {
        assert_length("state", 1, state.len());
        assert_length("velocity", 1, velocity.len());
        if is_lifted(load) {
            return self.bristles.jacobians(state, velocity, load, out);
        }
        out.reset(1, 1);
        let (v, speed, curve) = (velocity[0], velocity[0].abs(), self.bristles.curve());
        let (yielding, deflection) = (self.yielding_at(v), sign(v) * state[0]);
        let (elastic_share, (by_deflection, by_steady)) =
            (yielding.elastic_share(deflection), yielding.elastic_share_slopes(deflection));
        let steady_log_slope = curve.log_slope_at(speed) / self.bristles.stiffness();
        let (damping, load) = (self.bristles.damping_at(speed), positive_part(load));
        out.rate_by_state[0] = product(speed, by_deflection);
        out.rate_by_velocity[0] = elastic_share + product(by_steady, steady_log_slope);
        out.force_by_state[0] =
            -product(load, self.bristles.stiffness() + product(damping, out.rate_by_state[0]));
        let fading = product(self.bristles.damping_slope(speed), speed * elastic_share);
        out.force_by_velocity[0] =
            -product(load, product(damping, out.rate_by_velocity[0]) + fading)
                - self.bristles.viscous();
    }

    fn state_scale(&self) -> T {
        self.bristles.state_scale()
    }

    fn steady_state(&self, velocity: T) -> T {
        self.bristles.steady_state(velocity)
    }

    #[inline]
    fn switch_modes(&self, state: &mut [T], _: &[T]) -> bool {
        self.bristles.cap_in(Fixed, state)
    }

    deflection_ignores_load!(T);

    fn step_under(&self, state: &mut T, velocity: T, load: T, dt: T) -> T {
        if dt > T::zero() {
            self.bristles.cap_in(Fixed, core::slice::from_mut(state));
        }
        let (yielding, direction) = (self.yielding_at(velocity), sign(velocity));
        let distance = velocity * forward_time(dt);
        *state = if distance.is_zero() {
            *state + product(distance, yielding.elastic_share(direction * *state))
        } else {
            direction * yielding.advance(direction * *state, distance.abs())
        };
        let rate = velocity * yielding.elastic_share(direction * *state);
        let force = self.force_from(*state, rate, velocity, load);
        clear_after_step(core::slice::from_mut(state), load, dt);
        force
    }
}
