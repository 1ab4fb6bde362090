//! Dahl's presliding model.

use core::cmp::Ordering;

use super::LuGre;
use super::lift_off::{clear_after_step, deflection_ignores_load};
use super::patch::Fixed;
use crate::error::Result;
use crate::law::lift_off::is_lifted;
use crate::law::{Model, StateJacobians, StatefulLaw};
use crate::numerics::check::{self, Rule, assert_length};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{
    Real, forward_time, is_float, positive_part, power, product, real, sign,
};
#[cfg(feature = "std")]
use crate::simd::Kernel;
use crate::stribeck::Stribeck;

/// Stands in for `ln 0` at saturation. Any value whose exponential underflows will do.
const SATURATED: f64 = -1e3;

/// Coulomb friction that builds up over a distance, as in ball bearings and cables.
///
/// The force depends on the path and not on the speed. With the level `F = σ·z` of the state `z`:
///
/// ```text
/// dF/dx = σ · sgn(u)·|u|^α        u = 1 − sgn(v)·F/F_c        f = −N·F
/// ```
///
/// | Parameter | Symbol | Unit | Range |
/// |---|---|---|---|
/// | `kinetic` | F_c | force, or a coefficient if you pass a load | ≥ 0 |
/// | `stiffness` | σ | level per distance | > 0 |
/// | `shape` | α | none | > 0; 1 by default, and always with vectors |
///
/// ```
/// use friction_models::prelude::*;
///
/// let bearing = Dahl::new(2.0_f64, 1000.0)?;
/// let mut state = bearing.rest_state();
/// let force = bearing.step(&mut state, 0.002, 1.0); // a distance of F_c/σ
/// assert!((force + 2.0 * (1.0 - (-1.0_f64).exp())).abs() < 1e-15);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// `step` is exact for any shape and `dt`. With α = 1 this is [`LuGre`] with a flat curve and no
/// damping, and it drifts under vibration as LuGre does. Add [`Viscous`](crate::Viscous) with
/// `plus`.
///
/// Lift-off clears the state. A held force grows with the load, [as LuGre's
/// does](LuGre#a-load-that-changes); where the load changes much, use
/// [`ElasticCoulomb`](crate::friction::ElasticCoulomb).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dahl<T, V = T> {
    bristles: LuGre<T, V>,
    /// The exponent α, or `None` for α = 1, the only case defined in several dimensions.
    shape: Option<T>,
}

impl<T: Real, V: Coords<T>> Dahl<T, V> {
    /// A law with one limit per axis, and the stiffness at zero force.
    ///
    /// # Errors
    /// There are no axes, a limit is negative or not finite, the stiffness is not positive and
    /// finite, or their ratio overflows.
    #[inline]
    pub fn new(kinetic: V, stiffness: T) -> Result<Self> {
        Rule::NonNegative.check_each("kinetic", kinetic.components())?;
        Ok(Self {
            bristles: LuGre::new(Stribeck::new(kinetic.clone(), kinetic, T::one())?, stiffness)?,
            shape: None,
        })
    }

    /// The limit on each axis.
    #[doc(alias = "F_c")]
    pub fn kinetic(&self) -> &V {
        self.bristles.curve().kinetic()
    }

    /// The stiffness at zero force.
    #[doc(alias = "sigma")]
    pub fn stiffness(&self) -> T {
        self.bristles.stiffness()
    }

    /// The exponent.
    #[doc(alias = "alpha")]
    pub fn shape(&self) -> T {
        self.shape.unwrap_or_else(T::one)
    }

    pub(crate) fn with_checked_shape(self, shape: T) -> Result<Self> {
        Rule::Positive.check("shape", shape)?;
        let is_scalar = V::AXES == Some(1);
        check::require(is_scalar || shape == T::one(), "shape", shape, "1 for vectors")?;
        // A dual number's derivative with respect to the exponent needs the general law.
        let is_general = is_scalar && !(is_float::<T>() && shape == T::one());
        Ok(Self { shape: is_general.then_some(shape), ..self })
    }

    /// The exponent, if the one-dimensional nonlinear law applies.
    #[inline(always)]
    fn nonlinear_shape(&self) -> Option<T> {
        self.shape.filter(|_| !self.kinetic().all_zero())
    }

    /// The deflection at the full force.
    fn saturation_deflection(&self) -> T {
        self.kinetic().at(0) / self.stiffness()
    }

    /// `u`: the share of the full force that is still to come in the direction of motion.
    fn gap(&self, deflection: T, velocity: T) -> T {
        T::one() - sign(velocity) * deflection * self.stiffness() / self.kinetic().at(0)
    }

    fn force_from(&self, deflection: T, velocity: T, load: T) -> T {
        self.bristles.force_from(self.bristles.stiffness() * deflection, T::zero(), velocity, load)
    }
}

impl<T: Real> Dahl<T> {
    /// Sets the exponent. Below 1 the force saturates within a finite distance.
    ///
    /// # Errors
    /// The exponent is not positive and finite.
    pub fn with_shape(self, shape: T) -> Result<Self> {
        self.with_checked_shape(shape)
    }
}

/// `sgn(u)·|u|^α`, the ratio of the tangent stiffness to the initial one, and its slope by `u`. For
/// α < 1 that slope is infinite at saturation, where an ODE solver would chatter. So the curve is a
/// straight line for `|u| < ε^0.4`, which is 5e-7 in `f64` and 2e-3 in `f32`.
fn tangent_ratio<T: Real>(gap: T, shape: T) -> (T, T) {
    let straight = T::default_epsilon().powf(real(0.4));
    if shape <= T::one() && gap.abs() < straight {
        let slope = straight.powf(shape - T::one());
        (gap * slope, slope)
    } else {
        let chord = power(gap.abs(), shape - T::one());
        (gap * chord, shape * chord)
    }
}

/// `ln(u⁺/u)` after a distance of `travel·F_c/σ`, from `du/ds = −sgn(u)·|u|^α`.
fn log_shrinkage<T: Real>(gap: T, shape: T, travel: T) -> T {
    // At u = 0 the result matters only to a dual number's derivative, for which `powf` fails.
    if gap.is_zero() {
        return match shape.partial_cmp(&T::one()) {
            Some(Ordering::Less) => real(SATURATED),
            Some(Ordering::Equal) => -travel,
            _ => T::zero(),
        };
    }
    let linear = product(travel, gap.abs().powf(shape - T::one()));
    let bend = product(shape - T::one(), linear);
    // The closed form is 0/0 at α = 1. For so small a `bend`, three series terms are exact.
    if bend.abs() < real(1e-5) {
        -linear * (T::one() - bend * (real::<T>(0.5) - bend / real(3.0)))
    } else if bend <= -T::one() {
        real(SATURATED)
    } else {
        bend.ln_1p() / (T::one() - shape)
    }
}

impl<T: Real, V: Coords<T>> Model<T, V> for Dahl<T, V> {
    fn axes(&self) -> Option<usize> {
        self.bristles.axes()
    }
}

impl<T: Real, V: Coords<T>> StatefulLaw<T, V> for Dahl<T, V> {
    type State = V;

    fn rest_state(&self) -> V {
        self.bristles.rest_state()
    }

    #[inline]
    fn rates(&self, state: &[T], velocity: &[T], load: T, rate: &mut [T], force: &mut [T]) {
        self.bristles.rates(state, velocity, load, rate, force);
        if let Some(shape) = self.nonlinear_shape().filter(|_| !is_lifted(load)) {
            let gap = self.gap(state[0], velocity[0]);
            rate[0] = product(velocity[0], tangent_ratio(gap, shape).0);
        }
    }

    fn jacobians(&self, state: &[T], velocity: &[T], load: T, mut out: StateJacobians<'_, T>) {
        let Some(shape) = self.nonlinear_shape().filter(|_| !is_lifted(load)) else {
            return self.bristles.jacobians(state, velocity, load, out);
        };
        assert_length("state", 1, state.len());
        assert_length("velocity", 1, velocity.len());
        out.reset(1, 1);
        let gap = self.gap(state[0], velocity[0]);
        let (tangent_ratio, slope) = tangent_ratio(gap, shape);
        out.rate_by_state[0] =
            -product(velocity[0].abs(), slope) * self.stiffness() / self.kinetic().at(0);
        out.rate_by_velocity[0] = tangent_ratio;
        out.force_by_state[0] = -positive_part(load) * self.stiffness();
    }

    fn state_scale(&self) -> V {
        self.bristles.state_scale()
    }

    fn steady_state(&self, velocity: V) -> V {
        self.bristles.steady_state(velocity)
    }

    #[inline]
    fn switch_modes(&self, state: &mut [T], _: &[T]) -> bool {
        self.bristles.cap_in(Fixed, state)
    }

    deflection_ignores_load!(V);

    #[inline]
    fn step_under(&self, state: &mut V, velocity: V, load: T, dt: T) -> V {
        let Some(shape) = self.nonlinear_shape() else {
            return self.bristles.step_in(Fixed, state, &velocity, load, dt, T::zero());
        };
        if dt > T::zero() {
            self.bristles.cap_in(Fixed, state.components_mut());
        }
        let (deflection, speed) = (state.at(0), velocity.at(0));
        let distance = speed * forward_time(dt);
        let gap = self.gap(deflection, speed);
        let change = if distance.is_zero() {
            product(distance, tangent_ratio(gap, shape).0)
        } else {
            let closed =
                -log_shrinkage(gap, shape, distance.abs() / self.saturation_deflection()).exp_m1();
            sign(distance) * self.saturation_deflection() * gap * closed
        };
        state.components_mut()[0] = deflection + change;
        clear_after_step(state.components_mut(), load, dt);
        V::filled(1, self.force_from(deflection + change, speed, load))
    }

    #[cfg(feature = "std")]
    fn step_kernel(&self, dt: T) -> Option<Kernel<T>> {
        Kernel::dahl(self.kinetic(), self.stiffness(), dt).filter(|_| self.shape.is_none())
    }
}
