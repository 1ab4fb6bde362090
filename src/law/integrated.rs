//! The step of a law with memory that has no closed form.

use super::description::DynStateful;
use super::stateful::rate_and_force;
use crate::error::Result;
use crate::numerics::check::{Rule, assert_length};
use crate::numerics::coords::{Coords, VectorOps, peak_by};
use crate::numerics::ode::{
    Integrator, System, Trial, Verdict, default_tolerance, overreach, worse,
};
use crate::numerics::scalar::{Real, nan, real};

/// The most substeps in one step. A smooth law needs some hundred, however long the step. One that
/// needs this many is chattering, and would stall the caller's loop.
const MAX_SUBSTEPS: usize = 10_000;

/// The most that a substep may move a state variable, over its scale. A step that has overshot by
/// decades would otherwise be judged against its own result, and could pass.
const LONGEST_MOVE: f64 = 16.0;

/// Integrates the law's rates over `dt`, and returns the force at the end.
pub(crate) fn integrated_step<T: Real, V: Coords<T>, S: Coords<T>>(
    law: &DynStateful<'_, T, V, S>,
    state: &mut S,
    velocity: &V,
    load: T,
    dt: T,
) -> V {
    let system = AtConstantVelocity { law, velocity, load, scale: law.state_scale_under(load) };
    assert_length("state", system.scale.dim(), state.dim());
    *state = system.advanced(state.clone(), dt).unwrap_or_else(|_| state.scaled(nan()));
    rate_and_force(law, state, velocity, load).1
}

struct AtConstantVelocity<'a, T: Real, V: Coords<T>, S: Coords<T>> {
    law: &'a DynStateful<'a, T, V, S>,
    velocity: &'a V,
    load: T,
    scale: S,
}

impl<T: Real, V: Coords<T>, S: Coords<T>> AtConstantVelocity<'_, T, V, S> {
    fn advanced(&self, state: S, dt: T) -> Result<S> {
        Rule::NonNegative.check("dt", dt)?;
        let mut integrator = Integrator::new(state, default_tolerance(), dt, MAX_SUBSTEPS);
        loop {
            // A step of no length only reads the force.
            if !dt.is_zero() {
                self.switch_modes(&mut integrator.y);
            }
            if integrator.step(self, dt, dt)?.is_none() {
                return Ok(integrator.y);
            }
        }
    }

    fn switch_modes(&self, state: &mut S) -> bool {
        self.law.switch_modes_under(state.components_mut(), self.velocity.components(), self.load)
    }
}

impl<T: Real, V: Coords<T>, S: Coords<T>> System<T, S> for AtConstantVelocity<'_, T, V, S> {
    fn rate(&self, _: T, state: &S) -> S {
        rate_and_force(self.law, state, self.velocity, self.load).0
    }

    fn scale(&self, state: &S) -> S {
        state.zipped(&self.scale, |value, scale| value.abs().max(scale))
    }

    /// Limits how far the state moves, and ends the step where the law's modes change.
    fn judge(&self, trial: &Trial<'_, T, S>) -> Verdict<T> {
        let (step, scale) = (trial.step, self.scale(&trial.step.start));
        let moved = |i: usize| {
            if scale.at(i).is_zero() {
                T::zero()
            } else {
                (step.end.at(i) - step.start.at(i)) / scale.at(i)
            }
        };
        let error =
            worse(trial.error(), overreach(peak_by(scale.dim(), moved) / real(LONGEST_MOVE)));
        let trigger = |_, state: &S| {
            self.law.switch_trigger(state.components(), self.velocity.components(), self.load)
        };
        Verdict::by_error(error, || {
            step.first_switch([], |_, state| self.switch_modes(state), trigger)
        })
    }
}
