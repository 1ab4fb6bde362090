//! The generalized Maxwell slip model.

use super::Elements;
use super::cap::is_beyond;
use super::lift_off::{clear_after_step, deflection_ignores_load};
use crate::error::Result;
use crate::law::lift_off::{is_lifted, return_to};
use crate::law::{Model, StateJacobians, StatefulLaw};
use crate::numerics::check::{self, Rule, assert_length};
use crate::numerics::coords::{Coords, VectorOps, sum_by};
use crate::numerics::scalar::{Real, decay, forward_time, positive_part, product, real, sign};
use crate::stribeck::Stribeck;

/// Springs in parallel that each stick and slip: presliding whose inner loops close, with no
/// drift. One-dimensional.
///
/// Element `i` is a spring, `F_i = k_i·z_i`, until its force reaches `ν_i·g(v)`. It then slips
/// until the velocity reaches zero:
///
/// ```text
/// Ḟ_i = C·(sgn(v)·ν_i − F_i/g(v))        f = −N·Σ F_i
/// ```
///
/// | Parameter | Symbol | Unit | Range |
/// |---|---|---|---|
/// | `curve` | g(v) | as [`Stribeck`] | kinetic > 0 |
/// | `stiffnesses` | k_i | level per distance | > 0 |
/// | `weights` | ν_i | none | > 0, summing to 1 within 1e-6 |
/// | `attraction` | C | level per time | > 0; the force lags the curve by g/C |
///
/// ```
/// use friction_models::prelude::*;
///
/// let curve = Stribeck::new(1.0_f64, 1.0, 1e-3)?;
/// let law = MaxwellSlip::new(curve, [4e4, 1e4], [0.4, 0.6], 100.0)?;
/// let mut state = law.rest_state();
/// let force = law.step(&mut state, 2e-5, 1.0);
/// assert_eq!(state.modes(), &[1.0, 0.0]); // the stiff element slips first
/// assert!((force + 0.4 + 0.2).abs() < 1e-15);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// `step` is exact for any `dt`. The state holds each element's mode, so your own ODE solver must
/// call [`switch_modes_under`](StatefulLaw::switch_modes_under) after each step. Add
/// [`Viscous`](crate::Viscous) with `plus`.
///
/// Lift-off clears the state. A held force grows with the load, [as LuGre's
/// does](crate::LuGre#a-load-that-changes); where the load changes much, use
/// [`ElasticCoulomb`](crate::friction::ElasticCoulomb).
///
/// The model is due to Al-Bender, Lampaert and Swevers (2005).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MaxwellSlip<T, E> {
    curve: Stribeck<T>,
    stiffnesses: E,
    weights: E,
    attraction: T,
}

impl<T: Real, E: Elements<T>> MaxwellSlip<T, E> {
    /// Elements that together slide along `curve`.
    ///
    /// # Errors
    /// There are no elements, the lengths differ, a number is not positive and finite, the
    /// weights do not sum to 1, or a deflection overflows.
    pub fn new(curve: Stribeck<T>, stiffnesses: E, weights: E, attraction: T) -> Result<Self> {
        Rule::Positive.check("kinetic", *curve.kinetic())?;
        Rule::Positive.check_each("stiffnesses", stiffnesses.components())?;
        check::length("weights", stiffnesses.dim(), weights.dim())?;
        Rule::Positive.check_each("weights", weights.components())?;
        let total = sum_by(weights.dim(), |index| weights.at(index));
        check::require(
            (total - T::one()).abs() <= real(1e-6),
            "the sum of the weights",
            total,
            "1",
        )?;
        let slip_deflection =
            stiffnesses.mapped(|stiffness| *curve.highest() / stiffness * real(2.0));
        check::no_overflow("deflection, breakaway / stiffness,", slip_deflection.components())?;
        Ok(Self {
            curve,
            stiffnesses,
            weights,
            attraction: Rule::Positive.check("attraction", attraction)?,
        })
    }

    /// The steady curve.
    pub fn curve(&self) -> &Stribeck<T> {
        &self.curve
    }

    /// Each element's stiffness.
    pub fn stiffnesses(&self) -> &E {
        &self.stiffnesses
    }

    /// Each element's share of the steady force.
    #[doc(alias = "nu")]
    pub fn weights(&self) -> &E {
        &self.weights
    }

    /// How fast slipping elements approach the steady curve.
    pub fn attraction(&self) -> T {
        self.attraction
    }

    /// Checks the lengths of the state and the velocity, and returns the number of elements.
    fn checked_count(&self, state: &[T], velocity: &[T]) -> usize {
        assert_length("state", 2 * self.weights.dim(), state.len());
        assert_length("velocity", 1, velocity.len());
        self.weights.dim()
    }

    /// The deflection at which an element carries its share of `level`.
    fn slip_deflection(&self, element: usize, level: T) -> T {
        self.weights.at(element) * level / self.stiffnesses.at(element)
    }

    /// Caps an element's force at its share of the highest level, and returns whether it changed.
    fn cap(&self, element: usize, deflection: &mut T) -> bool {
        let limit = self.weights.at(element) * *self.curve.highest();
        let is_over = is_beyond(self.stiffnesses.at(element) * *deflection, limit);
        if is_over {
            *deflection = sign(*deflection) * self.slip_deflection(element, *self.curve.highest());
        }
        is_over
    }

    fn element_rate(&self, element: usize, deflection: T, mode: T, velocity: T, level: T) -> T {
        if slips(mode) {
            let steady = sign(mode) * self.slip_deflection(element, level);
            product(self.attraction / level, steady - deflection)
        } else {
            velocity
        }
    }

    /// The mode that an element takes up when the motion goes in `direction`.
    fn next_mode(&self, element: usize, deflection: T, mode: T, direction: T, level: T) -> T {
        let yields = direction * deflection >= self.slip_deflection(element, level);
        if rounded(mode) == direction || yields { direction } else { T::zero() }
    }

    fn force_from(&self, state: &[T], load: T) -> T {
        T::zero()
            - product(
                positive_part(load),
                sum_by(self.weights.dim(), |i| self.stiffnesses.at(i) * state[i]),
            )
    }

    fn state_from(&self, deflection: impl Fn(usize) -> T, mode: T) -> E::State {
        let count = self.weights.dim();
        E::State::from_axes(2 * count, |index| if index < count { deflection(index) } else { mode })
    }
}

/// Whether a mode is ±1, which means slip. The threshold of ½ tolerates a solver's rounding.
fn slips<T: Real>(mode: T) -> bool {
    mode.abs() > real(0.5)
}

/// A mode as exactly −1, 0 or 1.
fn rounded<T: Real>(mode: T) -> T {
    if slips(mode) { sign(mode) } else { T::zero() }
}

impl<T: Real, E: Elements<T>> Model<T> for MaxwellSlip<T, E> {}

impl<T: Real, E: Elements<T>> StatefulLaw<T> for MaxwellSlip<T, E> {
    type State = E::State;

    fn rest_state(&self) -> E::State {
        self.state_from(|_| T::zero(), T::zero())
    }

    fn rates(&self, state: &[T], velocity: &[T], load: T, rate: &mut [T], force: &mut [T]) {
        let count = self.checked_count(state, velocity);
        assert_length("rate", state.len(), rate.len());
        assert_length("force", 1, force.len());
        let level = self.curve.level_at(velocity[0].abs());
        for i in 0..count {
            rate[i] = self.element_rate(i, state[i], state[count + i], velocity[0], level);
            rate[count + i] = T::zero();
        }
        if is_lifted(load) {
            rate.fill(T::zero());
        }
        force[0] = self.force_from(state, load);
    }

    fn jacobians(&self, state: &[T], velocity: &[T], load: T, mut out: StateJacobians<'_, T>) {
        let (count, speed) = (self.checked_count(state, velocity), velocity[0].abs());
        out.reset(2 * count, 1);
        if is_lifted(load) {
            return;
        }
        let level = self.curve.level_at(speed);
        let relative_slope = if speed.is_zero() {
            T::zero()
        } else {
            self.curve.log_slope_at(speed) / level / velocity[0]
        };
        for i in 0..count {
            out.force_by_state[i] = -positive_part(load) * self.stiffnesses.at(i);
            if slips(state[count + i]) {
                out.rate_by_state[i * 2 * count + i] = -self.attraction / level;
                out.rate_by_velocity[i] =
                    product(product(self.attraction / level, state[i]), relative_slope);
            } else {
                out.rate_by_velocity[i] = T::one();
            }
        }
    }

    fn state_scale(&self) -> E::State {
        self.state_from(|i| self.slip_deflection(i, *self.curve.highest()), T::one())
    }

    fn steady_state(&self, velocity: T) -> E::State {
        let level = self.curve.level_at(velocity.abs());
        self.state_from(|i| sign(velocity) * self.slip_deflection(i, level), sign(velocity))
    }

    deflection_ignores_load!(T);

    fn switch_modes(&self, state: &mut [T], velocity: &[T]) -> bool {
        let (count, direction) = (self.checked_count(state, velocity), sign(velocity[0]));
        let level = self.curve.level_at(velocity[0].abs());
        let mut changed = false;
        for i in 0..count {
            let mode = self.next_mode(i, state[i], state[count + i], direction, level);
            changed |= mode != rounded(state[count + i]);
            state[count + i] = mode;
        }
        changed
    }

    fn switch_modes_under(&self, state: &mut [T], velocity: &[T], load: T) -> bool {
        if is_lifted(load) {
            return return_to(self.rest_state().components(), state);
        }
        let count = self.checked_count(state, velocity);
        let was_capped = (0..count).fold(false, |any, i| self.cap(i, &mut state[i]) | any);
        self.switch_modes(state, velocity) | was_capped
    }

    fn switch_trigger(&self, state: &[T], velocity: &[T], _: T) -> Option<T> {
        let (count, velocity) = (self.checked_count(state, velocity), velocity[0]);
        let level = self.curve.level_at(velocity.abs());
        let trigger = |i: usize| {
            if slips(state[count + i]) {
                -sign(state[count + i]) * velocity / self.curve.stribeck_velocity()
            } else {
                sign(velocity) * state[i] / self.slip_deflection(i, level) - T::one()
            }
        };
        (0..count).map(trigger).reduce(T::max)
    }

    fn step_under(&self, state: &mut E::State, velocity: T, load: T, dt: T) -> T {
        let state = state.components_mut();
        let (count, direction) = (self.checked_count(state, &[velocity]), sign(velocity));
        let (level, dt) = (self.curve.level_at(velocity.abs()), forward_time(dt));
        for i in 0..count {
            let mode = self.next_mode(i, state[i], state[count + i], direction, level);
            if dt.is_zero() {
                // The value does not change, but a dual `dt` picks up the rate as its derivative.
                state[i] += product(self.element_rate(i, state[i], mode, velocity, level), dt);
                continue;
            }
            self.cap(i, &mut state[i]);
            let steady = direction * self.slip_deflection(i, level);
            let stretched = state[i] + velocity * dt;
            (state[i], state[count + i]) = if slips(mode) {
                (steady + (state[i] - steady) * decay(product(self.attraction / level, dt)), mode)
            } else if direction * (stretched - steady) > T::zero() {
                (steady, direction)
            } else {
                (stretched, mode)
            };
        }
        clear_after_step(state, load, dt);
        self.force_from(state, load)
    }
}
