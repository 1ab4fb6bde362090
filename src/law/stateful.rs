//! Laws with memory.

use super::Model;
use crate::numerics::check::assert_length;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::difference;
use crate::numerics::rodas::{Rodas, System, default_tolerance};
use crate::numerics::scalar::{Real, epsilon, nan, real, tiny};
#[cfg(feature = "std")]
use crate::simd::Kernel;

/// The most substeps that the default [`StatefulLaw::step_under`] takes.
const MAX_SUBSTEPS: usize = 10_000;

/// Where [`StatefulLaw::jacobians`] writes, each matrix column by column.
///
/// With `s` state variables and `n` axes, the lengths are `s·s`, `s·n`, `n·s` and `n·n`.
#[derive(Debug)]
pub struct StateJacobians<'a, T> {
    /// `∂rate/∂state`.
    pub rate_by_state: &'a mut [T],
    /// `∂rate/∂velocity`.
    pub rate_by_velocity: &'a mut [T],
    /// `∂force/∂state`.
    pub force_by_state: &'a mut [T],
    /// `∂force/∂velocity`.
    pub force_by_velocity: &'a mut [T],
}

impl<T: Real> StateJacobians<'_, T> {
    /// Checks the lengths and zeroes every entry.
    #[inline(always)]
    pub(crate) fn reset(&mut self, states: usize, axes: usize) {
        assert_length("rate_by_state", states * states, self.rate_by_state.len());
        assert_length("rate_by_velocity", states * axes, self.rate_by_velocity.len());
        assert_length("force_by_state", states * axes, self.force_by_state.len());
        assert_length("force_by_velocity", axes * axes, self.force_by_velocity.len());
        self.rate_by_state.fill(T::zero());
        self.rate_by_velocity.fill(T::zero());
        self.force_by_state.fill(T::zero());
        self.force_by_velocity.fill(T::zero());
    }
}

/// What force acts after this history?
///
/// The state is a plain value that you own, copy and roll back. There are two ways in:
///
/// - [`step`](Self::step), for a controller or a fixed-step loop. It is stable for any `dt`. To
///   move a mass with it, use [`Body::step_stateful`](crate::Body::step_stateful), which keeps
///   the mass stable too.
/// - [`rates`](Self::rates) and [`jacobians`](Self::jacobians), for your own ODE solver.
///
/// ```
/// use friction_models::prelude::*;
///
/// let law = LuGre::new(Stribeck::new(1.5_f64, 1.0, 1e-3)?, 1e5)?;
/// let mut bristles = law.rest_state();
/// let force = law.step(&mut bristles, 0.1, 1.0);
/// assert!((force + 1.0).abs() < 1e-12);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// A law of your own needs `State`, `rest_state` and `rates`, and should give `state_scale`.
///
/// # Panics
/// Every method panics, naming both lengths, when a slice or a dynamic vector has the wrong
/// length.
pub trait StatefulLaw<T: Real, V: Coords<T> = T>: Model<T, V> {
    /// The law's memory.
    type State: Coords<T>;

    /// The state of an unloaded contact at rest.
    fn rest_state(&self) -> Self::State;

    /// Writes the state's rate of change and the force on the moving body.
    fn rates(&self, state: &[T], velocity: &[T], load: T, rate: &mut [T], force: &mut [T]);

    /// Writes the derivatives of [`rates`](Self::rates).
    ///
    /// The laws of this crate are exact here; the default takes central differences.
    fn jacobians(&self, state: &[T], velocity: &[T], load: T, mut out: StateJacobians<'_, T>) {
        let (states, axes, scale) = (state.len(), velocity.len(), self.state_scale());
        assert_length("state", scale.dim(), states);
        assert_length("velocity", V::AXES.unwrap_or(axes), axes);
        out.reset(states, axes);
        let (z, v) = (Self::State::copied_from(state), V::copied_from(velocity));
        let z_scale = |index: usize| scale.at(index).max(z.at(index).abs());
        let speed = if v.all_zero() { real(1e-6) } else { v.length() };
        let by_state = |z: &Self::State| rate_and_force(self, z, &v, load);
        let by_velocity = |v: &V| rate_and_force(self, &z, v, load);
        difference::jacobian(
            |z| by_state(z).0,
            &z,
            z_scale,
            |i, j, d| out.rate_by_state[j * states + i] = d,
        );
        difference::jacobian(
            |z| by_state(z).1,
            &z,
            z_scale,
            |i, j, d| out.force_by_state[j * axes + i] = d,
        );
        difference::jacobian(
            |v| by_velocity(v).0,
            &v,
            |_| speed,
            |i, j, d| out.rate_by_velocity[j * states + i] = d,
        );
        difference::jacobian(
            |v| by_velocity(v).1,
            &v,
            |_| speed,
            |i, j, d| out.force_by_velocity[j * axes + i] = d,
        );
    }

    /// The typical size of each state variable. Multiply it by your solver's relative tolerance
    /// for an absolute one. By default, 1.
    fn state_scale(&self) -> Self::State {
        self.rest_state().mapped(|_| T::one())
    }

    /// The state after sliding at `velocity` for a long time.
    ///
    /// The default steps from rest for 1e15 units of time.
    fn steady_state(&self, velocity: V) -> Self::State {
        let mut state = self.rest_state();
        self.step(&mut state, velocity, real(1e15));
        state
    }

    /// For a law that cannot rest, such as rate-and-state: the velocity at which
    /// [`rest_state`](Self::rest_state) is steady, and at which simulations start.
    fn sliding_start(&self) -> Option<V> {
        None
    }

    /// Switches the discrete modes that the state holds, and tells whether any changed.
    ///
    /// Your own ODE solver should call this after each step. Of this crate's laws only
    /// [`MaxwellSlip`](crate::MaxwellSlip) has modes; `step` and the simulations see to them.
    #[inline]
    fn switch_modes(&self, _state: &mut [T], _velocity: &[T]) -> bool {
        false
    }

    /// Advances the state by `dt` at a constant velocity, and returns the force at the end.
    ///
    /// Any `dt ≥ 0` is stable, and zero only reads the force. A negative `dt` counts as NaN.
    #[inline]
    fn step(&self, state: &mut Self::State, velocity: V, dt: T) -> V {
        self.step_under(state, velocity, T::one(), dt)
    }

    /// [`step`](Self::step) under a normal load.
    ///
    /// The default integrates [`rates`](Self::rates) with an adaptive stiff method, to 1e-9 in
    /// `f64`. It gives NaN if 10,000 substeps do not suffice.
    fn step_under(&self, state: &mut Self::State, velocity: V, load: T, dt: T) -> V {
        integrate(self, state, &velocity, load, dt)
    }

    /// The SIMD form of a step of one of this crate's laws. It is no part of the public API.
    #[cfg(feature = "std")]
    #[doc(hidden)]
    fn step_kernel(&self, _dt: T) -> Option<Kernel<T>> {
        None
    }
}

/// `dt`, with a negative one turned into NaN.
#[inline(always)]
pub(crate) fn forward_time<T: Real>(dt: T) -> T {
    if dt < T::zero() { nan() } else { dt }
}

/// The slowest speed worth resolving for a law that is logarithmic about `reference`.
pub(crate) fn creep_speed<T: Real>(reference: T) -> T {
    (reference * epsilon() * epsilon()).max(tiny())
}

/// [`StatefulLaw::rates`] by value.
#[inline(always)]
pub(crate) fn rate_and_force<T: Real, V: Coords<T>, L: StatefulLaw<T, V> + ?Sized>(
    law: &L,
    state: &L::State,
    velocity: &V,
    load: T,
) -> (L::State, V) {
    let (mut rate, mut force) = (state.zeros_like(), velocity.zeros_like());
    law.rates(
        state.components(),
        velocity.components(),
        load,
        rate.components_mut(),
        force.components_mut(),
    );
    (rate, force)
}

/// Steps a law that has no closed form.
pub(crate) fn integrate<T: Real, V: Coords<T>, L: StatefulLaw<T, V> + ?Sized>(
    law: &L,
    state: &mut L::State,
    velocity: &V,
    load: T,
    dt: T,
) -> V {
    let system = HeldVelocity { law, velocity, load, scale: law.state_scale() };
    assert_length("state", system.scale.dim(), state.dim());
    let mut remaining = forward_time(dt);
    let mut solver = Rodas::new(default_tolerance(), remaining);
    law.switch_modes(state.components_mut(), velocity.components());
    for _ in 0..MAX_SUBSTEPS {
        if remaining.is_zero() || !remaining.is_finite() {
            break;
        }
        let Some(step) = solver.advance(&system, T::zero(), state, remaining) else { break };
        remaining -= step.span;
        *state = step.end;
        law.switch_modes(state.components_mut(), velocity.components());
    }
    if !remaining.is_zero() {
        state.components_mut().fill(nan());
    }
    rate_and_force(law, state, velocity, load).1
}

struct HeldVelocity<'a, T: Real, V: Coords<T>, L: StatefulLaw<T, V> + ?Sized> {
    law: &'a L,
    velocity: &'a V,
    load: T,
    scale: L::State,
}

impl<T: Real, V: Coords<T>, L: StatefulLaw<T, V> + ?Sized> System<T, L::State>
    for HeldVelocity<'_, T, V, L>
{
    fn rate(&self, _: T, state: &L::State) -> L::State {
        rate_and_force(self.law, state, self.velocity, self.load).0
    }

    fn scale(&self, state: &L::State) -> L::State {
        state.zipped(&self.scale, |value, scale| value.abs().max(scale))
    }
}
