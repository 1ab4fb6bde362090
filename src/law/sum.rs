//! Two laws acting together.

use super::{DryLaw, Law, Model, StateJacobians, StatefulLaw};
use crate::error::Result;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::ellipsoid::sum_of_one_shape;
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, epsilon};
#[cfg(feature = "std")]
use crate::simd::Kernel;

/// Two laws acting together, built by [`Model::plus`].
///
/// - Two [`Law`]s sum to a `Law`.
/// - As a [`DryLaw`], dry plus viscous always works. Dry plus dry works on one axis, and on more
///   where the parts have the same shape: limits in the same [proportions](DryLaw::proportions)
///   along the same axes, or two [`PerAxis`](super::PerAxis). Any other sum of ellipsoids is no
///   ellipsoid, and solvers refuse it with
///   [`Error::SumOfEllipsoids`](crate::Error::SumOfEllipsoids).
/// - A [`StatefulLaw`] plus a `Law`, in that order, is a `StatefulLaw`.
///
/// ```
/// use friction_models::prelude::*;
///
/// let joint = Coulomb::new(1.0)?.plus(Viscous::new(0.5)?);
/// assert_eq!(joint.force(2.0), -2.0);
/// assert_eq!(joint.force_under(2.0, 10.0), -11.0);
///
/// // Cohesion: the contact holds 1 under no load, and 0.6 more for each unit of load.
/// let soil = Coulomb::new([1.0, 1.0])?.at_load(1.0)?.plus(Coulomb::new([0.6, 0.6])?);
/// let mut clod = Body::new(1.0, [0.0, 0.0])?.with_normal_load(10.0)?;
/// clod.step(&soil, [4.1, 5.6], 0.01);
/// assert!(clod.is_stuck());
/// # Ok::<(), friction_models::Error>(())
/// ```
#[doc(alias("cohesion", "adhesion"))]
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

    fn axes_are_joints(&self) -> bool {
        self.first.axes_are_joints() || self.second.axes_are_joints()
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

    #[inline]
    fn is_monotone(&self) -> bool {
        self.first.is_monotone() && self.second.is_monotone()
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

impl<A, B> Sum<A, B> {
    /// Whether the limits of the two parts add up to limits of the same kind.
    #[inline]
    fn has_one_shape<T: Real, V: Coords<T>>(&self, axes: usize) -> bool
    where
        A: DryLaw<T, V>,
        B: DryLaw<T, V>,
    {
        let share_a_frame = || {
            let frames = [self.first.frame(), self.second.frame()];
            let [first, second] =
                frames.map(|frame| frame.unwrap_or_else(|| V::Matrix::uniform(axes, T::one())));
            // An axis may point either way, since limits are the same in both directions.
            let (turn, noise) = (first.transposed().times(&second), epsilon::<T>().sqrt());
            (0..axes).all(|i| (0..axes).all(|j| i == j || turn.entry(i, j).abs() <= noise))
        };
        let is_round = |shape: &V| sum_of_one_shape(shape, &V::filled(axes, T::one())).is_some();
        match (self.first.axes_are_independent(), self.second.axes_are_independent()) {
            _ if self.check_axes(axes).is_err() => false,
            (true, true) => share_a_frame(),
            (false, false) => {
                self.proportions(axes).is_some_and(|shape| is_round(&shape) || share_a_frame())
            }
            _ => false,
        }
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
    fn proportions(&self, axes: usize) -> Option<V> {
        sum_of_one_shape(&self.first.proportions(axes)?, &self.second.proportions(axes)?)
    }

    #[inline]
    fn ellipsoid_count(&self) -> usize {
        let counts = (self.first.ellipsoid_count(), self.second.ellipsoid_count());
        // A law that takes any number of axes is tested on two.
        let axes = self.axes().unwrap_or(2);
        let is_one = counts == (1, 1) && axes > 1 && self.has_one_shape(axes);
        if is_one { 1 } else { counts.0 + counts.1 }
    }

    #[inline]
    fn sliding_force(&self, velocity: V, load: T) -> V {
        self.first
            .sliding_force(velocity.clone(), load)
            .added(&self.second.sliding_force(velocity, load))
    }

    #[cfg(feature = "std")]
    fn resolve_kernel(&self, dt: T) -> Option<Kernel<T>> {
        Some(self.first.resolve_kernel(dt)?.sticking_plus(self.second.resolve_kernel(dt)?))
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

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn step_under(&self, state: &mut A::State, velocity: V, load: T, dt: T) -> V {
        let mut force = self.first.step_under(state, velocity.clone(), load, dt);
        self.second.add_force(velocity.components(), load, force.components_mut());
        force
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn step_slope(&self, state: &[T], velocity: T, load: T, dt: T) -> Option<T> {
        let mut slope = [self.first.step_slope(state, velocity, load, dt)?];
        self.second.add_jacobian(&[velocity], load, &mut slope);
        Some(slope[0]).filter(|_| self.second.is_monotone())
    }

    #[cfg(feature = "std")]
    fn step_kernel(&self, dt: T) -> Option<Kernel<T>> {
        self.first.step_kernel(dt)?.plus(self.second.kernel()?)
    }
}
