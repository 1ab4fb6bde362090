//! The dry, smooth and stateful views of an [`AnyLaw`](super::AnyLaw), each with its law trait.

use core::marker::PhantomData;

use nalgebra::DVector;

use super::parts::{Core, Parts, with_law};
use crate::error::Result;
use crate::law::{DryLaw, Law, Model, StateJacobians, StatefulLaw, state_size};
use crate::numerics::check::{self, assert_length};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::Real;
#[cfg(feature = "std")]
use crate::simd::Kernel;

/// Any built-in [`DryLaw`], from [`AnyLaw::dry`](super::AnyLaw::dry).
#[derive(Clone, Debug, PartialEq)]
pub struct AnyDry<T: Real, V: Coords<T> = T>(pub(super) Parts<T, V>);

/// Any built-in smooth [`Law`], from [`AnyLaw::smooth`](super::AnyLaw::smooth).
#[derive(Clone, Debug, PartialEq)]
pub struct AnySmooth<T: Real, V: Coords<T> = T>(pub(super) Parts<T, V>);

/// Any built-in [`StatefulLaw`], from [`AnyLaw::stateful`](super::AnyLaw::stateful).
///
/// Its state is a `DVector`, which suits every law but allocates. Choose another type `S` with
/// [`with_state`](Self::with_state).
#[derive(Clone, Debug, PartialEq)]
pub struct AnyStateful<T: Real, V: Coords<T> = T, S = DVector<T>>(
    pub(super) Parts<T, V>,
    pub(super) PhantomData<S>,
);

impl<T: Real, V: Coords<T>> Model<T, V> for AnyDry<T, V> {
    #[inline]
    fn axes(&self) -> Option<usize> {
        V::AXES.or(self.0.axes)
    }
}

impl<T: Real, V: Coords<T>> Model<T, V> for AnySmooth<T, V> {
    #[inline]
    fn axes(&self) -> Option<usize> {
        V::AXES.or(self.0.axes)
    }
}

impl<T: Real, V: Coords<T>, S> Model<T, V> for AnyStateful<T, V, S> {
    #[inline]
    fn axes(&self) -> Option<usize> {
        V::AXES.or(self.0.axes)
    }
}

// No built-in law has a frame or independent axes, so the trait's defaults for those are right.
impl<T: Real, V: Coords<T>> DryLaw<T, V> for AnyDry<T, V> {
    #[inline]
    fn limits(&self, heading: &V, speed: T, load: T) -> V {
        with_law!(dry law in self.0 => law.limits(heading, speed, load))
    }

    #[inline]
    fn breakaway_limits(&self, heading: &V, load: T) -> V {
        with_law!(dry law in self.0 => law.breakaway_limits(heading, load))
    }

    #[inline]
    fn limits_are_constant(&self) -> bool {
        with_law!(dry law in self.0 => DryLaw::<T, V>::limits_are_constant(law))
    }

    #[inline]
    fn add_damping(&self, heading: &V, out: &mut [T]) {
        with_law!(dry law in self.0 => law.add_damping(heading, out));
        self.0.drag.iter().for_each(|drag| drag.add_damping(heading, out));
    }

    fn proportions(&self, axes: usize) -> Option<V> {
        with_law!(dry law in self.0 => law.proportions(axes))
    }

    #[inline]
    fn ellipsoid_count(&self) -> usize {
        with_law!(dry law in self.0 => DryLaw::<T, V>::ellipsoid_count(law))
    }

    #[cfg(feature = "std")]
    fn resolve_kernel(&self, dt: T) -> Option<Kernel<T>> {
        let kernel = with_law!(dry law in self.0 => DryLaw::<T, V>::resolve_kernel(law, dt));
        kernel.filter(|_| self.0.drag.is_none())
    }
}

impl<T: Real, V: Coords<T>> Parts<T, V> {
    #[inline]
    fn add_drag(&self, velocity: &[T], load: T, out: &mut [T]) {
        self.drag.iter().for_each(|drag| drag.add_force(velocity, load, out));
    }

    fn add_drag_jacobian(&self, velocity: &[T], load: T, out: &mut [T]) {
        self.drag.iter().for_each(|drag| drag.add_jacobian(velocity, load, out));
    }

    #[cfg(feature = "std")]
    fn with_drag(&self, kernel: Kernel<T>) -> Option<Kernel<T>> {
        self.drag.as_ref().map_or(Some(kernel), |drag| kernel.plus(drag.kernel()?))
    }
}

impl<T: Real, V: Coords<T>> Law<T, V> for AnySmooth<T, V> {
    fn add_force(&self, velocity: &[T], load: T, out: &mut [T]) {
        with_law!(smooth law in self.0 => Law::<T, V>::add_force(law, velocity, load, out));
        self.0.add_drag(velocity, load, out);
    }

    fn add_jacobian(&self, velocity: &[T], load: T, out: &mut [T]) {
        with_law!(smooth law in self.0 => Law::<T, V>::add_jacobian(law, velocity, load, out));
        self.0.add_drag_jacobian(velocity, load, out);
    }

    #[inline]
    fn is_monotone(&self) -> bool {
        with_law!(smooth law in self.0 => Law::<T, V>::is_monotone(law))
    }

    fn dissipation_potential_under(&self, velocity: V, load: T) -> Option<T> {
        let own = with_law!(smooth law in self.0 => law.dissipation_potential_under(velocity.clone(), load))?;
        self.0
            .drag
            .as_ref()
            .map_or(Some(own), |drag| Some(own + drag.dissipation_potential_under(velocity, load)?))
    }

    #[cfg(feature = "std")]
    fn kernel(&self) -> Option<Kernel<T>> {
        self.0.with_drag(with_law!(smooth law in self.0 => Law::<T, V>::kernel(law))?)
    }
}

impl<T: Real, V: Coords<T>, S: Coords<T>> AnyStateful<T, V, S> {
    /// The same law with a state of the type `R`, which need not allocate.
    ///
    /// The velocity's own type suits all laws but Maxwell slip, and rate-and-state with several
    /// state variables.
    ///
    /// ```
    /// use friction_models::{config::AnyLaw, law::PerAxis, prelude::*};
    ///
    /// let laws = [AnyLaw::from(Dahl::new(4.0, 1e4)?), AnyLaw::from(Dahl::new(1.0, 1e4)?)];
    /// let joint = |law: &AnyLaw<f64>| law.stateful()?.with_state::<f64>();
    /// let (arm, mut state) = (PerAxis::new([joint(&laws[0])?, joint(&laws[1])?])?, [0.0; 2]);
    /// assert_eq!(arm.step(&mut state, [1.0, -1.0], 1.0), [-4.0, 1.0]);
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// # Errors
    /// `R` has a fixed length, and the law's state has another.
    pub fn with_state<R: Coords<T>>(&self) -> Result<AnyStateful<T, V, R>> {
        let size = with_law!(stateful law in self.0 => state_size::<T, V, _>(law));
        check::length("the type chosen for the state", size, R::AXES.unwrap_or(size))?;
        Ok(AnyStateful(self.0.clone(), PhantomData))
    }
}

/// Calls a state-returning method of the law in `$parts`, and converts the result to `S`.
macro_rules! state_of {
    ($parts:expr, $method:ident($($argument:expr),*)) => {
        with_law!(stateful law in $parts => {
            S::copied_from(Coords::<T>::components(&StatefulLaw::<T, V>::$method(law, $($argument),*)))
        })
    };
}

/// Copies `state` into the law's own state type `S`, runs `step` on it, and copies it back.
#[inline(always)]
pub(super) fn with_own_state<T: Real, S: Coords<T>, R>(
    state: &mut [T],
    step: impl FnOnce(&mut S) -> R,
) -> R {
    assert_length("state", S::AXES.unwrap_or(state.len()), state.len());
    let mut own = S::copied_from(state);
    let outcome = step(&mut own);
    state.copy_from_slice(own.components());
    outcome
}

impl<T: Real, V: Coords<T>, S: Coords<T>> StatefulLaw<T, V> for AnyStateful<T, V, S> {
    type State = S;

    fn rest_state(&self) -> S {
        state_of!(self.0, rest_state())
    }

    fn rates(&self, state: &[T], velocity: &[T], load: T, rate: &mut [T], force: &mut [T]) {
        with_law!(stateful law in self.0 => StatefulLaw::<T, V>::rates(law, state, velocity, load, rate, force));
        self.0.add_drag(velocity, load, force);
    }

    fn jacobians(&self, state: &[T], velocity: &[T], load: T, mut out: StateJacobians<'_, T>) {
        with_law!(stateful law in self.0 => StatefulLaw::<T, V>::jacobians(law, state, velocity, load, out.reborrow()));
        self.0.add_drag_jacobian(velocity, load, out.force_by_velocity);
    }

    fn state_scale(&self) -> S {
        state_of!(self.0, state_scale())
    }

    fn state_scale_under(&self, load: T) -> S {
        state_of!(self.0, state_scale_under(load))
    }

    fn steady_state(&self, velocity: V) -> S {
        state_of!(self.0, steady_state(velocity))
    }

    fn steady_state_under(&self, velocity: V, load: T) -> S {
        state_of!(self.0, steady_state_under(velocity, load))
    }

    fn sliding_start(&self) -> Option<V> {
        with_law!(stateful law in self.0 => law.sliding_start())
    }

    fn switch_modes(&self, state: &mut [T], velocity: &[T]) -> bool {
        with_law!(stateful law in self.0 => StatefulLaw::<T, V>::switch_modes(law, state, velocity))
    }

    fn switch_modes_under(&self, state: &mut [T], velocity: &[T], load: T) -> bool {
        with_law!(stateful law in self.0 => StatefulLaw::<T, V>::switch_modes_under(law, state, velocity, load))
    }

    fn switch_trigger(&self, state: &[T], velocity: &[T], load: T) -> Option<T> {
        with_law!(stateful law in self.0 => StatefulLaw::<T, V>::switch_trigger(law, state, velocity, load))
    }

    fn step_under(&self, state: &mut S, velocity: V, load: T, dt: T) -> V {
        let state = state.components_mut();
        let mut force = with_law!(stateful law in self.0 => with_own_state(state, |own| law.step_under(own, velocity.clone(), load, dt)));
        self.0.add_drag(velocity.components(), load, force.components_mut());
        force
    }

    fn step_slope(&self, state: &[T], velocity: T, load: T, dt: T) -> Option<T> {
        let own = with_law!(stateful law in self.0 => StatefulLaw::<T, V>::step_slope(law, state, velocity, load, dt));
        let mut slope = [own?];
        self.0.add_drag_jacobian(&[velocity], load, &mut slope);
        Some(slope[0])
    }

    #[cfg(feature = "std")]
    fn step_kernel(&self, dt: T) -> Option<Kernel<T>> {
        self.0.with_drag(
            with_law!(stateful law in self.0 => StatefulLaw::<T, V>::step_kernel(law, dt))?,
        )
    }
}
