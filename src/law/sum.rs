//! Two laws acting together.

use super::{DryLaw, Law, Model, StateJacobians, StatefulLaw};
use crate::error::Result;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::Real;
#[cfg(feature = "std")]
use crate::simd::Kernel;

/// Two laws acting together, built by [`Model::plus`].
///
/// - Two [`Law`]s sum to a `Law`.
/// - As a [`DryLaw`], dry plus viscous works in any dimension. Dry plus dry works in one, because
///   a sum of ellipsoids is no ellipsoid; in more, solvers refuse it with
///   [`Error::SumOfEllipsoids`](crate::Error::SumOfEllipsoids).
/// - A [`StatefulLaw`] plus a `Law`, in that order, is a `StatefulLaw`.
///
/// ```
/// use friction_models::prelude::*;
///
/// let joint = Coulomb::new(1.0)?.plus(Viscous::new(0.5)?);
/// assert_eq!(joint.force(2.0), -2.0);
/// assert_eq!(joint.force_under(2.0, 10.0), -11.0);
/// # Ok::<(), friction_models::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sum<A, B> {
    first: A,
    second: B,
}

impl<A, B> Sum<A, B> {
    pub(crate) fn new(first: A, second: B) -> Self {
        Self { first, second }
    }

    /// The law on which `plus` was called.
    pub fn first(&self) -> &A {
        &self.first
    }

    /// The law that was added.
    pub fn second(&self) -> &B {
        &self.second
    }
}

impl<T: Real, V: Coords<T>, A: Model<T, V>, B: Model<T, V>> Model<T, V> for Sum<A, B> {
    fn axes(&self) -> Option<usize> {
        self.first.axes().or(self.second.axes())
    }

    #[inline]
    fn check_axes(&self, axes: usize) -> Result<()> {
        self.first.check_axes(axes)?;
        self.second.check_axes(axes)
    }
}

impl<T: Real, V: Coords<T>, A: Law<T, V>, B: Law<T, V>> Law<T, V> for Sum<A, B> {
    #[inline(always)]
    fn add_force(&self, velocity: &[T], load: T, out: &mut [T]) {
        self.first.add_force(velocity, load, out);
        self.second.add_force(velocity, load, out);
    }

    #[inline]
    fn add_jacobian(&self, velocity: &[T], load: T, out: &mut [T]) {
        self.first.add_jacobian(velocity, load, out);
        self.second.add_jacobian(velocity, load, out);
    }

    fn add_forces(&self, velocity: &[&[T]], loads: &[T], out: &mut [&mut [T]]) {
        #[cfg(feature = "std")]
        if self.kernel().is_some() {
            return super::batch::add_forces(self, velocity, loads, out);
        }
        self.first.add_forces(velocity, loads, out);
        self.second.add_forces(velocity, loads, out);
    }

    fn dissipation_potential_under(&self, velocity: V, load: T) -> Option<T> {
        let first = self.first.dissipation_potential_under(velocity.clone(), load)?;
        Some(first + self.second.dissipation_potential_under(velocity, load)?)
    }

    #[cfg(feature = "std")]
    fn kernel(&self) -> Option<Kernel<T>> {
        self.first.kernel()?.plus(self.second.kernel()?)
    }
}

impl<T: Real, V: Coords<T>, A: DryLaw<T, V>, B: DryLaw<T, V>> DryLaw<T, V> for Sum<A, B> {
    #[inline]
    fn limits(&self, heading: &V, speed: T, load: T) -> V {
        self.first.limits(heading, speed, load).added(&self.second.limits(heading, speed, load))
    }

    #[inline]
    fn breakaway_limits(&self, heading: &V, load: T) -> V {
        self.first
            .breakaway_limits(heading, load)
            .added(&self.second.breakaway_limits(heading, load))
    }

    fn limits_are_constant(&self) -> bool {
        self.first.limits_are_constant() && self.second.limits_are_constant()
    }

    fn axes_are_independent(&self) -> bool {
        if self.first.ellipsoid_count() > 0 {
            self.first.axes_are_independent()
        } else {
            self.second.axes_are_independent()
        }
    }

    #[inline]
    fn frame(&self) -> Option<V::Matrix> {
        if self.first.ellipsoid_count() > 0 { self.first.frame() } else { self.second.frame() }
    }

    #[inline]
    fn add_damping(&self, heading: &V, out: &mut [T]) {
        self.first.add_damping(heading, out);
        self.second.add_damping(heading, out);
    }

    #[inline]
    fn ellipsoid_count(&self) -> usize {
        self.first.ellipsoid_count() + self.second.ellipsoid_count()
    }

    #[inline]
    fn sliding_force(&self, velocity: V, load: T) -> V {
        self.first
            .sliding_force(velocity.clone(), load)
            .added(&self.second.sliding_force(velocity, load))
    }
}

impl<T: Real, V: Coords<T>, A: StatefulLaw<T, V>, B: Law<T, V>> StatefulLaw<T, V> for Sum<A, B> {
    type State = A::State;

    fn rest_state(&self) -> A::State {
        self.first.rest_state()
    }

    #[inline]
    fn rates(&self, state: &[T], velocity: &[T], load: T, rate: &mut [T], force: &mut [T]) {
        self.first.rates(state, velocity, load, rate, force);
        self.second.add_force(velocity, load, force);
    }

    fn jacobians(&self, state: &[T], velocity: &[T], load: T, mut out: StateJacobians<'_, T>) {
        self.first.jacobians(state, velocity, load, out.reborrow());
        self.second.add_jacobian(velocity, load, out.force_by_velocity);
    }

    fn state_scale(&self) -> A::State {
        self.first.state_scale()
    }

    fn state_scale_under(&self, load: T) -> A::State {
        self.first.state_scale_under(load)
    }

    fn steady_state(&self, velocity: V) -> A::State {
        self.first.steady_state(velocity)
    }

    fn steady_state_under(&self, velocity: V, load: T) -> A::State {
        self.first.steady_state_under(velocity, load)
    }

    fn sliding_start(&self) -> Option<V> {
        self.first.sliding_start()
    }

    #[inline]
    fn switch_modes(&self, state: &mut [T], velocity: &[T]) -> bool {
        self.first.switch_modes(state, velocity)
    }

    #[inline]
    fn switch_modes_under(&self, state: &mut [T], velocity: &[T], load: T) -> bool {
        self.first.switch_modes_under(state, velocity, load)
    }

    fn switch_trigger(&self, state: &[T], velocity: &[T], load: T) -> Option<T> {
        self.first.switch_trigger(state, velocity, load)
    }

    #[inline]
    fn step_under(&self, state: &mut A::State, velocity: V, load: T, dt: T) -> V {
        let mut force = self.first.step_under(state, velocity.clone(), load, dt);
        self.second.add_force(velocity.components(), load, force.components_mut());
        force
    }

    #[cfg(feature = "std")]
    fn step_kernel(&self, dt: T) -> Option<Kernel<T>> {
        self.first.step_kernel(dt)?.plus(self.second.kernel()?)
    }
}
