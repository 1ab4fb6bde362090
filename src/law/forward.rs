//! References and smart pointers to laws are laws.
//!
//! Provided methods are forwarded too; otherwise a pointer would silently lose a law's SIMD
//! kernel, exact Jacobian or closed form.

use super::{ContactStep, DryLaw, Impulse, Law, Model, StateJacobians, StatefulLaw};
use crate::error::Result;
use crate::numerics::coords::Coords;
use crate::numerics::scalar::Real;
#[cfg(feature = "std")]
use crate::simd::Kernel;

macro_rules! forward {
    ($($(#[$gate:meta])? fn $method:ident($($argument:ident: $kind:ty),*) $(-> $output:ty)?;)*) => {$(
        $(#[$gate])?
        #[inline(always)]
        fn $method(&self, $($argument: $kind),*) $(-> $output)? {
            (**self).$method($($argument),*)
        }
    )*};
}

macro_rules! forward_laws {
    ($pointer:ty) => {
        impl<T: Real, V: Coords<T>, L: Model<T, V> + ?Sized> Model<T, V> for $pointer {
            forward! {
                fn axes() -> Option<usize>;
                fn check_axes(axes: usize) -> Result<()>;
                fn axes_are_joints() -> bool;
            }
        }

        impl<T: Real, V: Coords<T>, L: Law<T, V> + ?Sized> Law<T, V> for $pointer {
            forward! {
                fn add_force(velocity: &[T], load: T, out: &mut [T]);
                fn add_jacobian(velocity: &[T], load: T, out: &mut [T]);
                fn is_monotone() -> bool;
                fn add_forces(velocity: &[&[T]], loads: &[T], out: &mut [&mut [T]]);
                #[cfg(feature = "std")]
                fn kernel() -> Option<Kernel<T>>;
                fn force(velocity: V) -> V;
                fn force_under(velocity: V, load: T) -> V;
                fn force_into(velocity: &[T], out: &mut [T]);
                fn force_into_under(velocity: &[T], load: T, out: &mut [T]);
                fn force_pair(velocity_a: V, velocity_b: V) -> (V, V);
                fn force_pair_under(velocity_a: V, velocity_b: V, load: T) -> (V, V);
                fn try_force(velocity: V) -> Result<V>;
                fn try_force_under(velocity: V, load: T) -> Result<V>;
                fn jacobian(velocity: V) -> V::Matrix;
                fn jacobian_under(velocity: V, load: T) -> V::Matrix;
                fn resolve_smooth(step: &ContactStep<T, V>) -> Result<Impulse<V>>;
                fn dissipation_potential(velocity: V) -> Option<T>;
                fn dissipation_potential_under(velocity: V, load: T) -> Option<T>;
                fn dissipated_power(velocity: V) -> T;
                fn dissipated_power_under(velocity: V, load: T) -> T;
            }
        }

        impl<T: Real, V: Coords<T>, L: DryLaw<T, V> + ?Sized> DryLaw<T, V> for $pointer {
            forward! {
                fn limits(heading: &V, speed: T, load: T) -> V;
                fn breakaway_limits(heading: &V, load: T) -> V;
                fn limits_are_constant() -> bool;
                fn axes_are_independent() -> bool;
                fn frame() -> Option<V::Matrix>;
                fn add_damping(heading: &V, out: &mut [T]);
                fn proportions(axes: usize) -> Option<V>;
                fn ellipsoid_count() -> usize;
                fn sliding_force(velocity: V, load: T) -> V;
                fn resolve(step: &ContactStep<T, V>) -> Result<Impulse<V>>;
                #[cfg(feature = "std")]
                fn resolve_kernel(dt: T) -> Option<Kernel<T>>;
            }
        }

        impl<T: Real, V: Coords<T>, L: StatefulLaw<T, V> + ?Sized> StatefulLaw<T, V> for $pointer {
            type State = L::State;

            forward! {
                fn rest_state() -> L::State;
                fn rates(state: &[T], velocity: &[T], load: T, rate: &mut [T], force: &mut [T]);
                fn jacobians(state: &[T], velocity: &[T], load: T, out: StateJacobians<'_, T>);
                fn state_scale() -> L::State;
                fn state_scale_under(load: T) -> L::State;
                fn steady_state(velocity: V) -> L::State;
                fn steady_state_under(velocity: V, load: T) -> L::State;
                fn sliding_start() -> Option<V>;
                fn switch_modes(state: &mut [T], velocity: &[T]) -> bool;
                fn switch_modes_under(state: &mut [T], velocity: &[T], load: T) -> bool;
                fn switch_trigger(state: &[T], velocity: &[T], load: T) -> Option<T>;
                fn step(state: &mut L::State, velocity: V, dt: T) -> V;
                fn step_under(state: &mut L::State, velocity: V, load: T, dt: T) -> V;
                fn step_slope(state: &[T], velocity: T, load: T, dt: T) -> Option<T>;
                fn resolve_stateful(state: &mut L::State, step: &ContactStep<T, V>) -> Result<Impulse<V>>;
                #[cfg(feature = "std")]
                fn step_kernel(dt: T) -> Option<Kernel<T>>;
            }
        }
    };
}

forward_laws!(&L);
#[cfg(feature = "alloc")]
forward_laws!(alloc::boxed::Box<L>);
#[cfg(feature = "std")]
forward_laws!(alloc::sync::Arc<L>);
