//! The contract of a [`StatefulLaw`].

use alloc::vec;
use alloc::vec::Vec;

use super::point::{Outcome, Point, Violation, peak};
use crate::law::description::DynStateful;
use crate::law::stateful::own_rates;
use crate::law::{StateJacobians, StatefulLaw, implicit_step, state_scale};
use crate::numerics::coords::{Coords, VectorOps, peak_by};
use crate::numerics::scalar::{Real, nan, real, tiny};

/// The number of substeps in which `step_under` is compared with the integrated rates. With 256, a
/// first-order method comes within 0.2 %.
const PARTS: u16 = 256;

/// The error allowed in that comparison, as a share of the state's scale and of the force.
const STEP_ERROR: f64 = 0.01;

/// The short test step, in time constants of the state. By 1.3 the response is clearly curved.
const SHORT_STEP: f64 = 1.3;

/// The long test step, in time constants of the state. It makes any explicit method diverge.
const LONG_STEP: f64 = 1e3;

/// The largest ratio of a law's state scale to the measured one. It would cost a solver four
/// digits.
const LARGEST_SCALE: f64 = 1e4;

type Whole<'a, T, V, S> = dyn StatefulLaw<T, V, State = S> + 'a;

struct Trial<'a, T: Real, V: Coords<T>, S: Coords<T>> {
    law: &'a Whole<'a, T, V, S>,
    /// The same law with its overrides of derived methods left out.
    described: &'a DynStateful<'a, T, V, S>,
    scale: S,
    /// About how long the quickest state variable takes to cross its scale.
    time: T,
}

pub(super) fn check<T: Real, V: Coords<T>, S: Coords<T>>(
    law: &Whole<'_, T, V, S>,
    point: &Point<T, V>,
) -> Outcome {
    let (mut state, scale) = (law.rest_state(), law.state_scale_under(point.load));
    point.valid(("rest_state", "be finite"), state.components(), None)?;
    let demand = ("state_scale_under", "give a positive size for each state variable");
    point.require(scale.dim() == state.dim(), demand, scale.components(), state.components())?;
    point.valid(demand, scale.components(), Some(tiny()))?;
    let measured = state_scale::measured(&law, point.load, &scale);
    let demand = ("state_scale_under", "be about the size of the state");
    let allowed = |index: usize| measured.at(index) * real(LARGEST_SCALE);
    point.close(demand, scale.components(), measured.components(), &allowed)?;

    let rate = written_rates(law, &state, point)?;
    let pace = peak_by(rate.dim(), |index| rate.at(index) / scale.at(index));
    let time = T::one() / if pace > T::zero() { pace } else { point.velocity.length() };
    let trial = Trial { law, described: &law, scale, time };

    let back = Point { velocity: point.velocity.scaled(-T::one()), ..point.clone() };
    let legs = if law.sliding_start().is_some() { [point, point] } else { [point, &back] };
    for point in legs {
        let start = state.clone();
        state = trial.step(&start, point)?;
        trial.jacobians(&state, point)?;
        trial.lift_off(&state, point)?;
        trial.resolve(&state, point)?;
    }
    if point.load == T::one() { trial.plain_step(&state, point) } else { Ok(()) }
}

/// Checks that `rates` writes every entry, and gives the state's rate.
fn written_rates<T: Real, V: Coords<T>, S: Coords<T>>(
    law: &Whole<'_, T, V, S>,
    state: &S,
    point: &Point<T, V>,
) -> Result<S, Violation> {
    let mut out = vec![nan::<T>(); state.dim() + point.velocity.dim()];
    let (rate, force) = out.split_at_mut(state.dim());
    law.rates(state.components(), point.velocity.components(), point.load, rate, force);
    point.valid(("rates", "write a finite number to each rate and force"), &out, None)?;
    Ok(S::copied_from(&out[..state.dim()]))
}

impl<T: Real, V: Coords<T>, S: Coords<T>> Trial<'_, T, V, S> {
    /// Compares the law's steps with its integrated rates, and gives the state after a short one.
    fn step(&self, start: &S, point: &Point<T, V>) -> Result<S, Violation> {
        let (velocity, load) = (|| point.velocity.clone(), point.load);
        let in_parts = |time: T, parts: u16| {
            let (mut state, dt) = (start.clone(), time / real(f64::from(parts)));
            let forces = (0..parts).map(|_| self.law.step_under(&mut state, velocity(), load, dt));
            let force = forces.reduce(|_, last| last).unwrap_or_else(velocity);
            (state, force)
        };
        // The force may pass through zero, so its size at the start counts too.
        let first_force = own_rates(self.law, start, &point.velocity, load).1.length();
        let compare = |rule: &'static str, found: (S, V), expected: &(S, V), share: T| {
            let (demand, (state, force)) = (("step_under", rule), expected);
            let allowed = |index: usize| self.scale.at(index).max(state.at(index).abs()) * share;
            point.close(demand, found.0.components(), state.components(), &allowed)?;
            let allowed = force.length().max(first_force) * share;
            point.close(demand, found.1.components(), force.components(), &|_| allowed)
        };

        let (short, long) = (self.time * real(SHORT_STEP), self.time * real(LONG_STEP));
        let ((end, force), mut integrated) = (in_parts(short, PARTS), start.clone());
        point.valid(("step_under", "give a finite state"), end.components(), None)?;
        let integrated_force = self.described.step_under(&mut integrated, velocity(), load, short);
        // Rates with a sharp kink can defeat the default step, which is one reason to override it.
        if integrated.all_finite() {
            compare(
                "follow `rates`",
                (end.clone(), force),
                &(integrated, integrated_force),
                real(STEP_ERROR),
            )?;
        }
        let (settled, at_once) = (in_parts(long, 4), in_parts(long, 1));
        let rule = "stay finite over a long `dt` (the default needs rates whose slopes are finite)";
        point.valid(("step_under", rule), at_once.0.components(), None)?;
        let sliding_force = settled.1.clone();
        compare(
            "be stable for any `dt`, and give the force at its end",
            settled,
            &at_once,
            T::one(),
        )?;
        point.opposes(("rates", "give a force that opposes a long slide"), &sliding_force)?;

        for load in [load, T::zero()] {
            let mut read = end.clone();
            self.law.step_under(&mut read, velocity(), load, T::zero());
            let demand = ("step_under", "leave the state alone where `dt` is zero");
            point.under(load).same(demand, read.components(), end.components())?;
        }
        Ok(end)
    }

    fn jacobians(&self, state: &S, point: &Point<T, V>) -> Outcome {
        let (states, axes) = (state.dim(), point.velocity.dim());
        let [mut of_rate, mut of_force] =
            [states, axes].map(|rows| vec![nan(); rows * (states + axes)]);
        let (rate_by_state, rate_by_velocity) = of_rate.split_at_mut(states * states);
        let (force_by_state, force_by_velocity) = of_force.split_at_mut(axes * states);
        let out =
            StateJacobians { rate_by_state, rate_by_velocity, force_by_state, force_by_velocity };
        self.law.jacobians(state.components(), point.velocity.components(), point.load, out);
        let all = [&of_rate[..], &of_force].concat();
        point.valid(("jacobians", "write a finite number to every entry"), &all, None)?;

        let at = [state.components(), point.velocity.components()].concat();
        let sizes = state.zipped(&self.scale, |value, scale| scale.max(value.abs()));
        let scales = [sizes.components(), &vec![point.velocity.length(); axes]].concat();
        let rates = |at: &[T]| {
            let (state, velocity) = at.split_at(states);
            own_rates(self.law, &S::copied_from(state), &V::copied_from(velocity), point.load)
        };
        let rate = |at: &[T]| -> Vec<T> { rates(at).0.components().into() };
        let force = |at: &[T]| -> Vec<T> { rates(at).1.components().into() };
        let rule = "give the rate's slopes, by the state and then by the velocity";
        point.slopes(("jacobians", rule), &of_rate, &rate, &at, (&scales, T::zero()))?;
        let rule = "give the force's slopes, by the state and then by the velocity";
        point.slopes(("jacobians", rule), &of_force, &force, &at, (&scales, T::zero()))
    }

    /// Lifts a contact in the state `held`, moves it through the air, and sets it down at rest.
    fn lift_off(&self, held: &S, point: &Point<T, V>) -> Outcome {
        point.ignores_pull("rates", &|load| own_rates(self.law, held, &point.velocity, load).1)?;
        point
            .is_only_drag("rates", &|velocity| own_rates(self.law, held, &velocity, T::zero()).1)?;
        if !point.lifts_off || self.law.sliding_start().is_some() {
            return Ok(());
        }
        let (still, size) =
            (point.velocity.zeros_like(), own_rates(self.law, held, &point.velocity, point.load).1);
        let resting = own_rates(self.law, &self.law.rest_state(), &still, point.load).1;
        let allowed = peak(size.components()) * real(1e-6);
        let demand = ("rest_state", "hold no force");
        point.at_rest().close(demand, resting.components(), still.components(), &|_| allowed)?;
        let mut cleared = held.clone();
        let told =
            self.law.switch_modes_under(cleared.components_mut(), still.components(), T::zero());
        let demand = ("switch_modes_under", "return true where it changes the state");
        point.under(T::zero()).require(
            told || cleared == *held,
            demand,
            cleared.components(),
            held.components(),
        )?;
        let lands_softly = |method: &'static str, step: &dyn Fn(&mut S, T) -> V| {
            [T::zero(), -point.load].into_iter().try_for_each(|load| {
                let mut state = held.clone();
                step(&mut state, load);
                let kick = own_rates(self.law, &state, &still, point.load).1;
                let demand = (method, "forget at lift-off, so that a landing at rest has no force");
                point.under(load).close(demand, kick.components(), still.components(), &|_| allowed)
            })
        };
        let velocity = || point.velocity.clone();
        lands_softly("switch_modes_under", &|state, load| {
            self.described.step_under(state, velocity(), load, self.time)
        })?;
        lands_softly("step_under", &|state, load| {
            self.law.step_under(state, velocity(), load, self.time)
        })
    }

    fn resolve(&self, state: &S, point: &Point<T, V>) -> Outcome {
        let step = point.braking_step(&own_rates(self.law, state, &point.velocity, point.load).1);
        let advance = |state: &mut S, velocity: &V| {
            self.law.step_under(state, velocity.clone(), step.load, step.dt)
        };
        let (mut found, mut expected) = (state.clone(), state.clone());
        let default = implicit_step::resolve_stateful(
            &step,
            &advance,
            &mut expected,
            self.law.sliding_start(),
        );
        let (demand, is_known) = (("resolve_stateful", "agree with `step_under`"), default.is_ok());
        point.same_step(demand, self.law.resolve_stateful(&mut found, &step), default)?;
        let allowed =
            |index: usize| self.scale.at(index).max(expected.at(index).abs()) * real(STEP_ERROR);
        if is_known {
            point.close(demand, found.components(), expected.components(), &allowed)
        } else {
            Ok(())
        }
    }

    fn plain_step(&self, state: &S, point: &Point<T, V>) -> Outcome {
        const RULE: &str = "agree with `step_under` under a load of 1";
        let (velocity, mut found, mut expected) =
            (|| point.velocity.clone(), state.clone(), state.clone());
        let force = self.law.step(&mut found, velocity(), self.time);
        let expected_force = self.law.step_under(&mut expected, velocity(), point.load, self.time);
        point.same(("step", RULE), found.components(), expected.components())?;
        point.same(("step", RULE), force.components(), expected_force.components())
    }
}
