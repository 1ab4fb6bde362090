//! Storage for Maxwell slip's elements, with and without an allocator.

#[cfg(feature = "alloc")]
use nalgebra::DVector;
use nalgebra::SVector;

use crate::numerics::coords::sealed::{Sealed, SealedSquare};
use crate::numerics::coords::{Coords, Square};
use crate::numerics::scalar::Real;

/// One number per element of a [`MaxwellSlip`](crate::MaxwellSlip): an array or `SVector`, which
/// need no allocator, or a `DVector`.
pub trait Elements<T: Real>: Coords<T> {
    /// Two numbers per element: first all deflections, then all modes.
    type State: Coords<T>;
}

impl<T: Real, const N: usize> Elements<T> for [T; N] {
    type State = MaxwellState<T, N>;
}

impl<T: Real, const N: usize> Elements<T> for SVector<T, N> {
    type State = MaxwellState<T, N>;
}

#[cfg(feature = "alloc")]
impl<T: Real> Elements<T> for DVector<T> {
    type State = DVector<T>;
}

#[cfg(feature = "alloc")]
impl<T: Real, const N: usize> crate::law::JointState<T> for MaxwellState<T, N> {
    type Joined<V: Coords<T>> = DVector<T>;
}

/// The state of `N` Maxwell slip elements. As [`Coords`], it is the deflections, then the modes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MaxwellState<T, const N: usize>([[T; N]; 2]);

impl<T, const N: usize> MaxwellState<T, N> {
    /// Each element's deflection.
    pub fn deflections(&self) -> &[T; N] {
        &self.0[0]
    }

    /// Each element's mode: 0 while it sticks, and the direction, ±1, while it slips.
    pub fn modes(&self) -> &[T; N] {
        &self.0[1]
    }
}

impl<T: Real, const N: usize> Sealed<T> for MaxwellState<T, N> {}
impl<T: Real, const N: usize> Coords<T> for MaxwellState<T, N> {
    type Matrix = [[[[T; N]; 2]; N]; 2];
    const AXES: Option<usize> = Some(2 * N);

    #[inline]
    fn from_axes(_: usize, mut component: impl FnMut(usize) -> T) -> Self {
        Self([
            Coords::from_axes(N, &mut component),
            Coords::from_axes(N, |index| component(N + index)),
        ])
    }
    #[inline]
    fn components(&self) -> &[T] {
        self.0.as_flattened()
    }
    #[inline]
    fn components_mut(&mut self) -> &mut [T] {
        self.0.as_flattened_mut()
    }
}

// The 2N × 2N matrix is a nested array, because stable Rust cannot write `[T; 2 * N]`.
impl<T: Real, const N: usize> SealedSquare<T> for [[[[T; N]; 2]; N]; 2] {}
impl<T: Real, const N: usize> Square<T> for [[[[T; N]; 2]; N]; 2] {
    fn zeroed(_: usize) -> Self {
        [[[[T::zero(); N]; 2]; N]; 2]
    }
    fn row_count(&self) -> usize {
        2 * N
    }
    fn entries(&self) -> &[T] {
        self.as_flattened().as_flattened().as_flattened()
    }
    fn entries_mut(&mut self) -> &mut [T] {
        self.as_flattened_mut().as_flattened_mut().as_flattened_mut()
    }
}
