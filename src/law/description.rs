//! Trait objects that expose only the methods that describe a law.
//!
//! The general solvers see laws this way, and so are compiled once for each vector type.
//! `dyn DryLaw` would do that too, but would also compile every derived method and SIMD kernel of
//! each law. Each object implements the law's trait in turn, with the default derived methods.

use super::{DryLaw, Model, StatefulLaw};
use crate::error::Result;
use crate::numerics::coords::Coords;
use crate::numerics::scalar::Real;

pub(crate) type DynDry<'a, T, V = T> = dyn DryDescription<T, V> + 'a;
pub(crate) type DynStateful<'a, T, V, S> = dyn StatefulDescription<T, V, Memory = S> + 'a;

/// Declares the trait `$description`, implements it for every `$law`, and implements `$law` for its
/// trait object `$object`.
macro_rules! description {
    (
        $description:ident of $law:ident as $object:ty $(where $state:ident is $memory:ident)? {
            $(fn $method:ident($($argument:ident: $kind:ty),*) $(-> $output:ty)?;)*
        }
    ) => {
        pub(crate) trait $description<T: Real, V: Coords<T>> {
            $(type $memory: Coords<T>;)?
            fn axes(&self) -> Option<usize>;
            fn check_axes(&self, axes: usize) -> Result<()>;
            $(fn $method(&self, $($argument: $kind),*) $(-> $output)?;)*
        }

        impl<T: Real, V: Coords<T>, L: $law<T, V>> $description<T, V> for L {
            $(type $memory = L::State;)?
            fn axes(&self) -> Option<usize> {
                Model::axes(self)
            }
            fn check_axes(&self, axes: usize) -> Result<()> {
                Model::check_axes(self, axes)
            }
            $(fn $method(&self, $($argument: $kind),*) $(-> $output)? {
                $law::$method(self, $($argument),*)
            })*
        }

        impl<T: Real, V: Coords<T>, $($state: Coords<T>)?> Model<T, V> for $object {
            fn axes(&self) -> Option<usize> {
                $description::axes(self)
            }
            fn check_axes(&self, axes: usize) -> Result<()> {
                $description::check_axes(self, axes)
            }
        }

        impl<T: Real, V: Coords<T>, $($state: Coords<T>)?> $law<T, V> for $object {
            $(type State = $state;)?
            $(#[inline]
            fn $method(&self, $($argument: $kind),*) $(-> $output)? {
                $description::$method(self, $($argument),*)
            })*
        }
    };
}

description! {
    DryDescription of DryLaw as DynDry<'_, T, V> {
        fn limits(heading: &V, speed: T, load: T) -> V;
        fn breakaway_limits(heading: &V, load: T) -> V;
        fn limits_are_constant() -> bool;
        fn axes_are_independent() -> bool;
        fn frame() -> Option<V::Matrix>;
        fn add_damping(heading: &V, out: &mut [T]);
        fn ellipsoid_count() -> usize;
    }
}

/// The state of a description.
type Memory<D, T, V> = <D as StatefulDescription<T, V>>::Memory;

// A steady state is left out, since no step asks for one.
description! {
    StatefulDescription of StatefulLaw as DynStateful<'_, T, V, S> where S is Memory {
        fn rest_state() -> Memory<Self, T, V>;
        fn rates(state: &[T], velocity: &[T], load: T, rate: &mut [T], force: &mut [T]);
        fn state_scale_under(load: T) -> Memory<Self, T, V>;
        fn sliding_start() -> Option<V>;
        fn switch_modes_under(state: &mut [T], velocity: &[T], load: T) -> bool;
        fn switch_trigger(state: &[T], velocity: &[T], load: T) -> Option<T>;
    }
}
