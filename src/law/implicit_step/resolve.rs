//! The entry points of the general backward Euler step, which choose the search and check its
//! result.

use super::equation::Equation;
use super::line::Line;
use super::newton::Newton;
use super::slopes::Jacobian;
use crate::error::{Error, Result};
use crate::law::{ContactStep, Impulse};
use crate::numerics::check;
use crate::numerics::coords::{Coords, Square, VectorOps};
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, epsilon, huge, is_float, may_be_dual, rarely};

/// One step, with input that is known to be valid.
pub(crate) struct ImplicitStep<'a, T: Real, V: Coords<T>> {
    pub(crate) previous: &'a V,
    pub(crate) free: &'a V,
    /// The inverse mass times `dt`.
    pub(crate) gain: &'a V::Matrix,
}

/// The velocity at the end of a step, and the friction force that led to it.
pub(crate) struct Balance<V> {
    pub(crate) velocity: V,
    pub(crate) friction: V,
}

/// The law is behind `dyn` here, so that all laws share one copy of the searches.
#[inline(never)]
pub(in crate::law) fn resolve_smooth<T: Real, V: Coords<T>>(
    step: &ContactStep<T, V>,
    friction: &dyn Fn(&V) -> V,
    jacobian: Jacobian<'_, T, V>,
) -> Result<Impulse<V>> {
    let gain = checked_gain(step)?;
    ImplicitStep::of(step, &gain).smooth(friction, jacobian)?.over(step.dt)
}

/// `advance` takes a state through the step at a trial velocity, and gives the force.
pub(in crate::law) fn resolve_stateful<T: Real, V: Coords<T>, S: Coords<T>>(
    step: &ContactStep<T, V>,
    advance: &dyn Fn(&mut S, &V) -> V,
    state: &mut S,
    sliding_start: Option<V>,
) -> Result<Impulse<V>> {
    let gain = checked_gain(step)?;
    let (balance, next) = ImplicitStep::of(step, &gain).stateful(advance, state, sliding_start)?;
    let hit = balance.over(step.dt)?;
    *state = next;
    Ok(hit)
}

fn checked_gain<T: Real, V: Coords<T>>(step: &ContactStep<T, V>) -> Result<V::Matrix> {
    let gain = step.checked()?.matrix.multiplied(step.dt);
    check::no_overflow("inverse mass times dt", gain.entries())?;
    Ok(gain)
}

impl<V> Balance<V> {
    /// The balance as an impulse over `dt`, or `None` if that is near overflow.
    #[inline(always)]
    pub(in crate::law) fn over_quickly<T: Real>(self, dt: T) -> Option<Impulse<V>>
    where
        V: Coords<T>,
    {
        let (impulse, velocity) = (self.friction.scaled(dt), self.velocity);
        let is_in_range = impulse.inner(&impulse) + velocity.inner(&velocity) < huge();
        is_in_range.then_some(Impulse { impulse, velocity, stuck: false })
    }

    fn over<T: Real>(self, dt: T) -> Result<Impulse<V>>
    where
        V: Coords<T>,
    {
        Impulse { impulse: self.friction.scaled(dt), velocity: self.velocity, stuck: false }
            .checked()
    }
}

impl<'a, T: Real, V: Coords<T>> ImplicitStep<'a, T, V> {
    fn of(step: &'a ContactStep<T, V>, gain: &'a V::Matrix) -> Self {
        Self { previous: &step.previous_velocity, free: &step.free_velocity, gain }
    }

    pub(crate) fn smooth(
        &self,
        friction: &dyn Fn(&V) -> V,
        jacobian: Jacobian<'_, T, V>,
    ) -> Result<Balance<V>> {
        self.solve(friction, Some(jacobian), self.previous.clone())
    }

    /// The balance, and the state that `advance` makes of `state` there.
    pub(crate) fn stateful<S: Coords<T>>(
        &self,
        advance: &dyn Fn(&mut S, &V) -> V,
        state: &S,
        sliding_start: Option<V>,
    ) -> Result<(Balance<V>, S)> {
        let mut next = state.clone();
        let mut friction = |velocity: &V| {
            next.components_mut().copy_from_slice(state.components());
            advance(&mut next, velocity)
        };
        // A law that cannot rest, such as rate-and-state, may have no finite force at the previous
        // velocity. The search then begins at its `sliding_start`.
        let start = sliding_start.filter(|_| !friction(self.previous).all_finite());
        let balance = self.solve(friction, None, start.unwrap_or_else(|| self.previous.clone()))?;
        Ok((balance, next))
    }

    /// The balance that the contact reaches first from `start`. The last call of `friction` is at
    /// its velocity. Only a smooth law has a `jacobian`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn solve(
        &self,
        mut friction: impl FnMut(&V) -> V,
        jacobian: Option<Jacobian<'_, T, V>>,
        start: V,
    ) -> Result<Balance<V>> {
        let failure = || Error::NotConverged { name: "velocity at the end of the step" };
        let equation = Equation { free: self.free, gain: self.gain };
        let (mut last, mut is_exact) = (None, false);
        let mut trial = |velocity: &V| {
            let force = friction(velocity);
            last = Some((velocity.clone(), force.clone()));
            force
        };
        let mut velocity = if start.dim() == 1 {
            let along = |speed: T| {
                let velocity = V::filled(1, speed);
                let error = equation.residual(&velocity, &trial(&velocity)).at(0);
                is_exact = error.is_zero();
                error
            };
            let mut start = start.at(0);
            if self.gain.entries()[0].is_zero() {
                rarely();
                start = self.free.at(0);
            }
            let line = Line { free: self.free.at(0), may_steepen: jacobian.is_some() };
            V::filled(1, line.first_root(along, start).ok_or_else(failure)?)
        } else {
            Newton::new(&equation, &mut trial, jacobian).solve(&start).ok_or_else(failure)?
        };
        if const { may_be_dual::<T>() } && !is_float::<T>() {
            velocity = Newton::new(&equation, &mut trial, jacobian).with_derivative(&velocity);
        }
        let mut force = match last {
            Some((tried, friction)) if is_float::<T>() && tried == velocity && is_exact => {
                return Ok(Balance { velocity, friction });
            }
            Some((tried, force)) if is_float::<T>() && tried == velocity => force,
            _ => friction(&velocity),
        };
        let (residual, effect) = (equation.residual(&velocity, &force), velocity.minus(self.free));
        let is_met =
            |axis| residual.at(axis).abs() <= epsilon::<T>().sqrt() * effect.at(axis).abs();
        if !(0..velocity.dim()).all(is_met) {
            force = Newton::new(&equation, &mut friction, None)
                .implied_friction(&velocity.copied())
                .copied();
            friction(&velocity);
        }
        if force.all_finite() { Ok(Balance { velocity, friction: force }) } else { Err(failure()) }
    }
}
