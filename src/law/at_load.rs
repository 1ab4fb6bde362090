//! A law pinned to one load.

use super::{ContactStep, DryLaw, Impulse, Law, Model, StateJacobians, StatefulLaw, batch};
use crate::error::Result;
use crate::numerics::check::Rule;
use crate::numerics::coords::Coords;
use crate::numerics::scalar::Real;
#[cfg(feature = "std")]
use crate::simd::Kernel;

/// A law that always feels one load, whatever load it is given. Built by [`Model::at_load`].
///
/// Seals, preloaded bearings and gear meshes have friction that stays when the load goes. In a sum,
/// this gives a fixed part beside one that grows with the load:
///
/// ```
/// use friction_models::prelude::*;
///
/// // 0.6 at any load, plus 22 % of the load at rest.
/// let servo = Coulomb::new(0.6_f64)?.at_load(1.0)?.plus(Stribeck::new(0.22, 0.05, 0.1)?);
/// assert!((servo.breakaway_limits(&1.0, 10.0) - 2.8).abs() < 1e-15);
/// assert_eq!(servo.force_under(1.0, 0.0), -0.6);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// Such a law never lifts off. It implements the same traits as the law within, and keeps its SIMD
/// batches of forces and of steps with memory. Beside a dry part of the same shape it is cohesion;
/// see [`Sum`](super::Sum).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AtLoad<L, T> {
    law: L,
    load: T,
}

impl<L, T: Real> AtLoad<L, T> {
    pub(crate) fn new(law: L, load: T) -> Result<Self> {
        Ok(Self { law, load: Rule::NonNegative.check("load", load)? })
    }

    /// The law within.
    pub fn law(&self) -> &L {
        &self.law
    }

    /// The load that it feels.
    pub fn load(&self) -> T {
        self.load
    }

    #[inline]
    fn pinned<V: Coords<T>>(&self, step: &ContactStep<T, V>) -> Result<ContactStep<T, V>> {
        Rule::Finite.check("load", step.load)?;
        Ok(ContactStep { load: self.load, ..step.clone() })
    }
}

impl<T: Real, V: Coords<T>, L: Model<T, V>> Model<T, V> for AtLoad<L, T> {
    fn axes(&self) -> Option<usize> {
        self.law.axes()
    }

    #[inline]
    fn check_axes(&self, axes: usize) -> Result<()> {
        self.law.check_axes(axes)
    }

    fn axes_are_joints(&self) -> bool {
        self.law.axes_are_joints()
    }
}

impl<T: Real, V: Coords<T>, L: Law<T, V>> Law<T, V> for AtLoad<L, T> {
    #[inline(always)]
    fn add_force(&self, velocity: &[T], _: T, out: &mut [T]) {
        self.law.add_force(velocity, self.load, out);
    }

    #[inline]
    fn add_jacobian(&self, velocity: &[T], _: T, out: &mut [T]) {
        self.law.add_jacobian(velocity, self.load, out);
    }

    fn add_forces(&self, velocity: &[&[T]], loads: &[T], out: &mut [&mut [T]]) {
        batch::add_forces_at_load(&self.law, self.load, velocity, loads, out);
    }

    fn resolve_smooth(&self, step: &ContactStep<T, V>) -> Result<Impulse<V>> {
        self.law.resolve_smooth(&self.pinned(step)?)
    }

    #[inline]
    fn is_monotone(&self) -> bool {
        self.law.is_monotone()
    }

    fn dissipation_potential_under(&self, velocity: V, _: T) -> Option<T> {
        self.law.dissipation_potential_under(velocity, self.load)
    }

    #[cfg(feature = "std")]
    fn kernel(&self) -> Option<Kernel<T>> {
        Some(self.law.kernel()?.at_load(self.load))
    }
}

impl<T: Real, V: Coords<T>, L: DryLaw<T, V>> DryLaw<T, V> for AtLoad<L, T> {
    #[inline]
    fn limits(&self, heading: &V, speed: T, _: T) -> V {
        self.law.limits(heading, speed, self.load)
    }

    #[inline]
    fn breakaway_limits(&self, heading: &V, _: T) -> V {
        self.law.breakaway_limits(heading, self.load)
    }

    fn limits_are_constant(&self) -> bool {
        self.law.limits_are_constant()
    }

    fn axes_are_independent(&self) -> bool {
        self.law.axes_are_independent()
    }

    #[inline]
    fn frame(&self) -> Option<V::Matrix> {
        self.law.frame()
    }

    #[inline]
    fn add_damping(&self, heading: &V, out: &mut [T]) {
        self.law.add_damping(heading, out);
    }

    #[inline]
    fn proportions(&self, axes: usize) -> Option<V> {
        self.law.proportions(axes)
    }

    fn ellipsoid_count(&self) -> usize {
        self.law.ellipsoid_count()
    }

    #[inline]
    fn sliding_force(&self, velocity: V, _: T) -> V {
        self.law.sliding_force(velocity, self.load)
    }

    #[inline]
    fn resolve(&self, step: &ContactStep<T, V>) -> Result<Impulse<V>> {
        self.law.resolve(&self.pinned(step)?)
    }

    #[cfg(feature = "std")]
    fn resolve_kernel(&self, dt: T) -> Option<Kernel<T>> {
        self.law.resolve_kernel(dt)?.sticking_at_load(self.load)
    }
}

impl<T: Real, V: Coords<T>, L: StatefulLaw<T, V>> StatefulLaw<T, V> for AtLoad<L, T> {
    type State = L::State;

    fn rest_state(&self) -> L::State {
        self.law.rest_state()
    }

    #[inline]
    fn rates(&self, state: &[T], velocity: &[T], _: T, rate: &mut [T], force: &mut [T]) {
        self.law.rates(state, velocity, self.load, rate, force);
    }

    fn jacobians(&self, state: &[T], velocity: &[T], _: T, out: StateJacobians<'_, T>) {
        self.law.jacobians(state, velocity, self.load, out);
    }

    fn state_scale(&self) -> L::State {
        self.law.state_scale_under(self.load)
    }

    fn state_scale_under(&self, _: T) -> L::State {
        self.state_scale()
    }

    fn steady_state(&self, velocity: V) -> L::State {
        self.law.steady_state_under(velocity, self.load)
    }

    fn steady_state_under(&self, velocity: V, _: T) -> L::State {
        self.law.steady_state_under(velocity, self.load)
    }

    fn sliding_start(&self) -> Option<V> {
        self.law.sliding_start()
    }

    #[inline]
    fn switch_modes(&self, state: &mut [T], velocity: &[T]) -> bool {
        self.law.switch_modes_under(state, velocity, self.load)
    }

    #[inline]
    fn switch_modes_under(&self, state: &mut [T], velocity: &[T], _: T) -> bool {
        self.law.switch_modes_under(state, velocity, self.load)
    }

    fn switch_trigger(&self, state: &[T], velocity: &[T], _: T) -> Option<T> {
        self.law.switch_trigger(state, velocity, self.load)
    }

    #[inline]
    fn step_under(&self, state: &mut L::State, velocity: V, _: T, dt: T) -> V {
        self.law.step_under(state, velocity, self.load, dt)
    }

    #[inline]
    fn step_slope(&self, state: &[T], velocity: T, _: T, dt: T) -> Option<T> {
        self.law.step_slope(state, velocity, self.load, dt)
    }

    fn resolve_stateful(
        &self,
        state: &mut L::State,
        step: &ContactStep<T, V>,
    ) -> Result<Impulse<V>> {
        self.law.resolve_stateful(state, &self.pinned(step)?)
    }

    #[cfg(feature = "std")]
    fn step_kernel(&self, dt: T) -> Option<Kernel<T>> {
        Some(self.law.step_kernel(dt)?.at_load(self.load))
    }
}
