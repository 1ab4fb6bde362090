//! Laws with memory.

use super::implicit_step::balance_bristles;
use super::lift_off::{self, is_lifted};
use super::{
    ContactStep, Impulse, Model, StateJacobians, implicit_step, integrated_step, state_scale,
};
use crate::error::Result;
use crate::numerics::check::{self, assert_length};
use crate::numerics::coords::{Coords, VectorOps, peak_by};
use crate::numerics::ode::default_tolerance;
use crate::numerics::scalar::{Real, is_float, real};
#[cfg(feature = "std")]
use crate::simd::Kernel;

/// The time for which a state is stepped to make it steady. It is longer than any contact takes to
/// settle in any usual unit: in seconds, 30 million years.
const SETTLING_TIME: f64 = 1e15;

/// A law with memory, whose force depends on the history of the motion.
///
/// The state is a plain value that you own, copy and roll back. There are two ways in:
///
/// - [`step`](Self::step), for a controller or a fixed-step loop. It is stable for any `dt`. To
///   move masses with it, use [`resolve_stateful`](Self::resolve_stateful) or
///   [`Body::step_stateful`](crate::Body::step_stateful), which keep those stable too.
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
/// A law of your own needs `State`, `rest_state` and `rates`. The defaults then clear it at
/// lift-off and find the size of its state. Test it with [`Check`](super::Check).
///
/// Each method is marked [*Describes* or *Derived*](crate::law#a-law-of-your-own), which tells
/// what an override of it may do.
///
/// # Panics
/// Every method but `resolve_stateful` panics, naming both lengths, when a slice or a dynamic
/// vector has the wrong length.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a law with memory, on `{V}`",
    label = "this needs a `StatefulLaw`",
    note = "for a law that truly sticks, such as `Coulomb`, use `step` or `simulate`",
    note = "for a smooth `Law`, such as `Drake`, use `step_smooth` or `simulate_smooth`",
    note = "for an `AnyLaw`, call its `step_body` or `resolve`, or pass `law.stateful()?`",
    note = "the law and the vectors must have the same type: `Coulomb::new([0.5, 0.5])` for `[f64; 2]`"
)]
pub trait StatefulLaw<T: Real, V: Coords<T> = T>: Model<T, V> {
    /// The law's memory.
    type State: Coords<T>;

    /// *Describes:* the state of an unloaded contact at rest.
    fn rest_state(&self) -> Self::State;

    /// *Describes:* writes the state's rate of change and the force on the moving body.
    fn rates(&self, state: &[T], velocity: &[T], load: T, rate: &mut [T], force: &mut [T]);

    /// *Derived:* writes the derivatives of [`rates`](Self::rates).
    ///
    /// The laws of this crate are exact here; the default takes central differences.
    fn jacobians(&self, state: &[T], velocity: &[T], load: T, mut out: StateJacobians<'_, T>) {
        let (states, axes, scale) = (state.len(), velocity.len(), self.state_scale_under(load));
        assert_length("state", scale.dim(), states);
        assert_length("velocity", V::AXES.unwrap_or(axes), axes);
        let rates = |state: &Self::State, velocity: &V| own_rates(self, state, velocity, load);
        out.take_differences(
            &rates,
            &Self::State::copied_from(state),
            &scale,
            &V::copied_from(velocity),
        );
    }

    /// *Describes:* the typical size of each state variable, under a load of 1. Multiply it by your
    /// solver's relative tolerance for an absolute one.
    ///
    /// The default measures how far each variable must move from rest to stop its own rate, or to
    /// switch a mode, and is 1 where no move does. That costs about six calls of `rates` for each.
    fn state_scale(&self) -> Self::State {
        state_scale::measured(&self, T::one(), &self.rest_state().mapped(|_| T::one()))
    }

    /// *Describes:* [`state_scale`](Self::state_scale) under a normal load.
    ///
    /// The default measures whether the state grows with the load, as a force does, and scales
    /// `state_scale` to match.
    fn state_scale_under(&self, load: T) -> Self::State {
        state_scale::under_load(&self, load, self.state_scale())
    }

    /// *Describes:* the state after sliding at `velocity` for a long time, under a load of 1.
    ///
    /// The default steps from rest for 1e15 units of time.
    fn steady_state(&self, velocity: V) -> Self::State {
        let mut state = self.rest_state();
        self.step(&mut state, velocity, real(SETTLING_TIME));
        state
    }

    /// *Describes:* [`steady_state`](Self::steady_state) under a normal load. Simulations start
    /// from it.
    ///
    /// The default lets `steady_state` settle under the load. It keeps a `steady_state` that is
    /// not steady under a load of 1 as it is, since that is a start of your own choosing.
    fn steady_state_under(&self, velocity: V, load: T) -> Self::State {
        let start = self.steady_state(velocity.clone());
        let settled = |load: T| {
            let mut state = start.clone();
            self.step_under(&mut state, velocity.clone(), load, real(SETTLING_TIME));
            state
        };
        if is_float::<T>() && load == T::one() {
            return start;
        }
        let (drift, scale) = (settled(T::one()).minus(&start), self.state_scale());
        let largest_drift =
            peak_by(start.dim(), |i| drift.at(i) / scale.at(i).max(start.at(i).abs()));
        if largest_drift <= default_tolerance::<T>().sqrt() { settled(load) } else { start }
    }

    /// *Describes:* for a law that cannot rest, such as rate-and-state: the velocity at which
    /// [`rest_state`](Self::rest_state) is steady, and at which simulations start.
    fn sliding_start(&self) -> Option<V> {
        None
    }

    /// *Describes:* switches the discrete modes that the state holds, and tells whether any
    /// changed.
    ///
    /// Your own ODE solver should call [`switch_modes_under`](Self::switch_modes_under) after each
    /// step; this form makes only the switches that need no load. Of this crate's laws only
    /// [`MaxwellSlip`](crate::MaxwellSlip) has modes. `step` and the simulations see to them.
    #[inline]
    fn switch_modes(&self, _state: &mut [T], _velocity: &[T]) -> bool {
        false
    }

    /// *Describes:* [`switch_modes`](Self::switch_modes) under a normal load. `step` and the
    /// simulations call this one.
    ///
    /// It also makes the jumps that a load causes, which no rate can. By default lift-off returns
    /// the state to [`rest_state`](Self::rest_state), unless the law has a `sliding_start`.
    /// Override this method to keep some of it, such as wear. Whatever it clears stays clear until
    /// the load is back. The [bristle laws](crate::lugre) also cap a state that holds more than
    /// they can.
    ///
    /// Restart a multistep solver on `true`. That comes at every step while a falling load caps an
    /// [`ElasticCoulomb`](crate::friction::ElasticCoulomb), so prefer a one-step method there.
    ///
    /// ```
    /// use friction_models::prelude::*;
    ///
    /// let (law, mut deflection) = (Dahl::new(0.5, 1e4)?, [3e-5]);
    /// assert!(!law.switch_modes_under(&mut deflection, &[0.0], 100.0));
    /// assert!(law.switch_modes_under(&mut deflection, &[0.0], -3.0) && deflection == [0.0]);
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    #[inline]
    fn switch_modes_under(&self, state: &mut [T], velocity: &[T], load: T) -> bool {
        if is_lifted(load) && self.sliding_start().is_none() {
            return lift_off::return_to(self.rest_state().components(), state);
        }
        self.switch_modes(state, velocity)
    }

    /// *Describes:* an event function for the modes: a number that rises smoothly through zero
    /// where they switch, or where a rate jumps.
    ///
    /// The default has none. Switches are found all the same, but a dual number then cannot see
    /// how their times move, and its derivative is wrong wherever a switch makes a rate jump.
    #[inline]
    fn switch_trigger(&self, _state: &[T], _velocity: &[T], _load: T) -> Option<T> {
        None
    }

    /// *Derived:* advances the state by `dt` at a constant velocity, and returns the force at the
    /// end.
    ///
    /// Any finite `dt ≥ 0` is stable. Zero only reads the force, and leaves the state alone even at
    /// lift-off. A negative `dt` counts as NaN.
    #[inline]
    fn step(&self, state: &mut Self::State, velocity: V, dt: T) -> V {
        self.step_under(state, velocity, T::one(), dt)
    }

    /// *Derived:* [`step`](Self::step) under a normal load. At or below zero the contact has lifted
    /// off, and a law that has a rest state returns to it.
    ///
    /// The default integrates [`rates`](Self::rates) with an adaptive stiff method, to 1e-9 in
    /// `f64`. It gives NaN if 10,000 substeps do not suffice.
    fn step_under(&self, state: &mut Self::State, velocity: V, load: T, dt: T) -> V {
        integrated_step(&self, state, &velocity, load, dt)
    }

    /// *Derived:* the friction impulse over one step of a contact, and the velocity after it. It
    /// advances the state too.
    ///
    /// This is [`resolve`](crate::DryLaw::resolve) for a law with memory, by the backward Euler
    /// method:
    ///
    /// ```text
    /// v⁺ = v_free + W·P        P = dt·step(state, v⁺, dt)
    /// ```
    ///
    /// So stiff bristles are stable at any `dt`, on any mass. `W` may be singular. Of several
    /// solutions, you get the one that the contact reaches first from its previous velocity. The
    /// contact yields like a spring, so `stuck` is never true. Where the force jumps, as Maxwell
    /// slip's does at rest, the contact may end on the jump, with an impulse between those of its
    /// two sides. Nothing allocates at fixed sizes.
    ///
    /// ```
    /// use friction_models::{law::PerAxis, prelude::*};
    ///
    /// let joint = |level: f64| LuGre::new(Stribeck::new(1.5 * level, level, 1e-3)?, 1e5);
    /// let (arm, mut bristles) = (PerAxis::new([joint(4.0)?, joint(1.0)?])?, [0.0; 2]);
    /// let hit = arm.resolve_stateful(&mut bristles, &ContactStep {
    ///     previous_velocity: [0.0, 0.0],
    ///     free_velocity: [-0.02, 0.11], // what torques of 1 and 3 would do
    ///     inverse_mass: [[1.0, -1.0], [-1.0, 4.0]],
    ///     load: 1.0,
    ///     dt: 0.01,
    /// })?;
    /// assert!(hit.velocity[0].abs() < 0.01); // the shoulder only yields, while the elbow slides
    /// assert!((hit.impulse[1] + 0.01).abs() < 1e-12);
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`resolve_smooth`](crate::Law::resolve_smooth), or the state has the wrong length or is
    /// not finite. The state is then unchanged.
    fn resolve_stateful(
        &self,
        state: &mut Self::State,
        step: &ContactStep<T, V>,
    ) -> Result<Impulse<V>> {
        self.check_axes(step.free_velocity.dim())?;
        check::vector("state", state_size(self), state.components())?;
        let ContactStep { previous_velocity: previous, free_velocity: free, load, dt, .. } = step;
        if let Some(gain) = step.round_gain()
            && let Some((balance, next)) =
                balance_bristles(self, state, [previous, free], gain, *load, *dt)
            && let Some(hit) = balance.over_quickly(*dt)
        {
            *state = next;
            return Ok(hit);
        }
        let advance = |state: &mut Self::State, velocity: &V| {
            self.step_under(state, velocity.clone(), *load, *dt)
        };
        implicit_step::resolve_stateful(step, &advance, state, self.sliding_start())
    }

    /// *Derived:* on one axis, the slope of [`step_under`](Self::step_under)'s force by the
    /// velocity, if it has a closed form. For a velocity of zero, the zero's sign picks the side.
    /// It is no part of the public API.
    #[doc(hidden)]
    #[inline]
    fn step_slope(&self, _state: &[T], _velocity: T, _load: T, _dt: T) -> Option<T> {
        None
    }

    /// The SIMD form of a step of one of this crate's laws. It is no part of the public API.
    #[cfg(feature = "std")]
    #[doc(hidden)]
    fn step_kernel(&self, _dt: T) -> Option<Kernel<T>> {
        None
    }
}

/// How many numbers the law's state has.
pub(crate) fn state_size<T: Real, V: Coords<T>, L: StatefulLaw<T, V> + ?Sized>(law: &L) -> usize {
    L::State::AXES.unwrap_or_else(|| law.rest_state().dim())
}

/// The rate and the force for an ODE solver. During lift-off, each state variable that lift-off
/// clears has a rate of zero.
#[inline(always)]
pub(crate) fn rate_and_force<T: Real, V: Coords<T>, L: StatefulLaw<T, V> + ?Sized>(
    law: &L,
    state: &L::State,
    velocity: &V,
    load: T,
) -> (L::State, V) {
    let (rate, force) = own_rates(law, state, velocity, load);
    if is_lifted(load) {
        let mut held = rate.copied();
        lift_off::zero_cleared_rows(law, &velocity.copied(), load, &mut [held.components_mut()]);
        return (held.copied(), force);
    }
    (rate, force)
}

/// The derivatives of [`rate_and_force`].
#[cfg(feature = "alloc")]
#[inline(always)]
pub(crate) fn linearise<T: Real, V: Coords<T>, L: StatefulLaw<T, V> + ?Sized>(
    law: &L,
    state: &L::State,
    velocity: &V,
    load: T,
    mut out: StateJacobians<'_, T>,
) {
    law.jacobians(state.components(), velocity.components(), load, out.reborrow());
    if is_lifted(load) {
        let blocks = &mut [out.rate_by_state, out.rate_by_velocity];
        lift_off::zero_cleared_rows(law, &velocity.copied(), load, blocks);
    }
}

/// [`StatefulLaw::rates`] by value.
#[inline(always)]
pub(super) fn own_rates<T: Real, V: Coords<T>, L: StatefulLaw<T, V> + ?Sized>(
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
