//! The traits for vectors and square matrices, and a norm that is safe from overflow and underflow.

use core::fmt::Debug;

#[cfg(feature = "alloc")]
use nalgebra::{DMatrix, DVector};
use nalgebra::{SMatrix, SVector};

use crate::numerics::scalar::{Real, in_safe_range, is_nan};

pub(crate) mod sealed {
    pub trait Sealed<T> {}
    pub trait SealedSquare<T> {}
}

use sealed::{Sealed, SealedSquare};

/// A vector of scalars: `T` itself, `[T; N]`, `SVector<T, N>` or `DVector<T>`.
///
/// The trait is sealed. You need its methods only to write a law for every vector type.
///
/// ```
/// use friction_models::Coords;
///
/// fn doubled<V: Coords<f64>>(v: &V) -> V {
///     V::from_axes(v.components().len(), |axis| 2.0 * v.components()[axis])
/// }
/// assert_eq!(doubled(&1.5), 3.0);
/// assert_eq!(doubled(&[1.0, 2.0]), [2.0, 4.0]);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a vector of `{T}` that friction-models knows",
    label = "this needs a scalar, an array, an `SVector` or a `DVector`",
    note = "pass a glam vector as `v.to_array()`, and turn the result back with `.into()`",
    note = "the vector and the other numbers must have the same scalar type"
)]
pub trait Coords<T: Real>: Sealed<T> + Clone + Debug + PartialEq + Send + Sync + 'static {
    /// The matching square matrix: `T`, `[[T; N]; N]` (column-major), `SMatrix` or `DMatrix`.
    type Matrix: Square<T>;

    /// The number of axes, where the type fixes it.
    const AXES: Option<usize>;

    /// Builds a vector from a function of the axis. A type of fixed size ignores `axes`.
    fn from_axes(axes: usize, component: impl FnMut(usize) -> T) -> Self;

    /// The components, in order.
    fn components(&self) -> &[T];

    /// The components, for writing.
    fn components_mut(&mut self) -> &mut [T];
}

/// The square matrix that belongs to a [`Coords`] type. The trait is sealed.
pub trait Square<T: Real>:
    SealedSquare<T> + Clone + Debug + PartialEq + Send + Sync + 'static
{
    /// The zero matrix. A type of fixed size ignores `axes`.
    fn zeroed(axes: usize) -> Self;

    /// The number of rows.
    fn row_count(&self) -> usize;

    /// The entries, column by column.
    fn entries(&self) -> &[T];

    /// The entries, for writing.
    fn entries_mut(&mut self) -> &mut [T];
}

impl<T: Real> Sealed<T> for T {}
// Otherwise the compiler would blame a foreign vector for not being a scalar.
#[diagnostic::do_not_recommend]
impl<T: Real> Coords<T> for T {
    type Matrix = T;
    const AXES: Option<usize> = Some(1);

    #[inline(always)]
    fn from_axes(_: usize, mut component: impl FnMut(usize) -> T) -> Self {
        component(0)
    }
    #[inline(always)]
    fn components(&self) -> &[T] {
        core::slice::from_ref(self)
    }
    #[inline(always)]
    fn components_mut(&mut self) -> &mut [T] {
        core::slice::from_mut(self)
    }
}

impl<T: Real> SealedSquare<T> for T {}
impl<T: Real> Square<T> for T {
    #[inline(always)]
    fn zeroed(_: usize) -> Self {
        T::zero()
    }
    #[inline(always)]
    fn row_count(&self) -> usize {
        1
    }
    #[inline(always)]
    fn entries(&self) -> &[T] {
        core::slice::from_ref(self)
    }
    #[inline(always)]
    fn entries_mut(&mut self) -> &mut [T] {
        core::slice::from_mut(self)
    }
}

impl<T: Real, const N: usize> Sealed<T> for [T; N] {}
impl<T: Real, const N: usize> Coords<T> for [T; N] {
    type Matrix = [[T; N]; N];
    const AXES: Option<usize> = Some(N);

    #[inline(always)]
    fn from_axes(_: usize, mut component: impl FnMut(usize) -> T) -> Self {
        // `array::from_fn` is not always inlined, which would keep hot vectors out of registers. An
        // iterator would be compiled anew for every vector operation, which slows each build.
        let (mut vector, mut axis) = ([T::zero(); N], 0);
        while axis < N {
            vector[axis] = component(axis);
            axis += 1;
        }
        vector
    }
    #[inline(always)]
    fn components(&self) -> &[T] {
        self
    }
    #[inline(always)]
    fn components_mut(&mut self) -> &mut [T] {
        self
    }
}

impl<T: Real, const N: usize> SealedSquare<T> for [[T; N]; N] {}
impl<T: Real, const N: usize> Square<T> for [[T; N]; N] {
    #[inline(always)]
    fn zeroed(_: usize) -> Self {
        [[T::zero(); N]; N]
    }
    #[inline(always)]
    fn row_count(&self) -> usize {
        N
    }
    #[inline(always)]
    fn entries(&self) -> &[T] {
        self.as_flattened()
    }
    #[inline(always)]
    fn entries_mut(&mut self) -> &mut [T] {
        self.as_flattened_mut()
    }
}

impl<T: Real, const N: usize> Sealed<T> for SVector<T, N> {}
impl<T: Real, const N: usize> Coords<T> for SVector<T, N> {
    type Matrix = SMatrix<T, N, N>;
    const AXES: Option<usize> = Some(N);

    #[inline(always)]
    fn from_axes(axes: usize, component: impl FnMut(usize) -> T) -> Self {
        Self::from_array_storage(nalgebra::ArrayStorage([Coords::from_axes(axes, component)]))
    }
    #[inline(always)]
    fn components(&self) -> &[T] {
        &self.data.0[0]
    }
    #[inline(always)]
    fn components_mut(&mut self) -> &mut [T] {
        &mut self.data.0[0]
    }
}

impl<T: Real, const N: usize> SealedSquare<T> for SMatrix<T, N, N> {}
impl<T: Real, const N: usize> Square<T> for SMatrix<T, N, N> {
    #[inline(always)]
    fn zeroed(_: usize) -> Self {
        Self::from_array_storage(nalgebra::ArrayStorage([[T::zero(); N]; N]))
    }
    #[inline(always)]
    fn row_count(&self) -> usize {
        N
    }
    #[inline(always)]
    fn entries(&self) -> &[T] {
        self.data.0.as_flattened()
    }
    #[inline(always)]
    fn entries_mut(&mut self) -> &mut [T] {
        self.data.0.as_flattened_mut()
    }
}

#[cfg(feature = "alloc")]
impl<T: Real> Sealed<T> for DVector<T> {}
#[cfg(feature = "alloc")]
impl<T: Real> Coords<T> for DVector<T> {
    type Matrix = DMatrix<T>;
    const AXES: Option<usize> = None;

    #[inline]
    fn from_axes(axes: usize, mut component: impl FnMut(usize) -> T) -> Self {
        let mut vector = Self::from_vec(alloc::vec![T::zero(); axes]);
        let (parts, mut axis) = (vector.as_mut_slice(), 0);
        while axis < parts.len() {
            parts[axis] = component(axis);
            axis += 1;
        }
        vector
    }
    #[inline(always)]
    fn components(&self) -> &[T] {
        self.as_slice()
    }
    #[inline(always)]
    fn components_mut(&mut self) -> &mut [T] {
        self.as_mut_slice()
    }
}

#[cfg(feature = "alloc")]
impl<T: Real> SealedSquare<T> for DMatrix<T> {}
#[cfg(feature = "alloc")]
impl<T: Real> Square<T> for DMatrix<T> {
    #[inline]
    fn zeroed(axes: usize) -> Self {
        Self::zeros(axes, axes)
    }
    #[inline(always)]
    fn row_count(&self) -> usize {
        self.nrows()
    }
    #[inline(always)]
    fn entries(&self) -> &[T] {
        self.as_slice()
    }
    #[inline(always)]
    fn entries_mut(&mut self) -> &mut [T] {
        self.as_mut_slice()
    }
}

/// Vector arithmetic for the crate's own use.
pub(crate) trait VectorOps<T: Real>: Coords<T> {
    #[inline(always)]
    fn filled(axes: usize, value: T) -> Self {
        Self::from_axes(axes, |_| value)
    }

    #[inline(always)]
    fn copied_from(values: &[T]) -> Self {
        Self::from_axes(values.len(), |axis| values[axis])
    }

    /// A copy made component by component. A hot call hands such copies to its slow path, and
    /// takes such copies back, so that its own vectors need no address and stay in registers.
    #[inline(always)]
    fn copied(&self) -> Self {
        Self::copied_from(self.components())
    }

    #[inline(always)]
    fn dim(&self) -> usize {
        self.components().len()
    }

    #[inline(always)]
    fn at(&self, axis: usize) -> T {
        self.components()[axis]
    }

    #[inline(always)]
    fn zeros_like(&self) -> Self {
        Self::filled(self.dim(), T::zero())
    }

    #[inline(always)]
    fn mapped(&self, change: impl Fn(T) -> T) -> Self {
        Self::from_axes(self.dim(), |axis| change(self.at(axis)))
    }

    #[inline(always)]
    fn zipped(&self, other: &Self, combine: impl Fn(T, T) -> T) -> Self {
        Self::from_axes(self.dim(), |axis| combine(self.at(axis), other.at(axis)))
    }

    #[inline(always)]
    fn scaled(&self, factor: T) -> Self {
        self.mapped(|value| value * factor)
    }

    /// `self + factor·other`.
    #[inline(always)]
    fn add_scaled(&self, factor: T, other: &Self) -> Self {
        self.zipped(other, |a, b| a + factor * b)
    }

    #[inline(always)]
    fn added(&self, other: &Self) -> Self {
        self.zipped(other, |a, b| a + b)
    }

    #[inline(always)]
    fn minus(&self, other: &Self) -> Self {
        self.zipped(other, |a, b| a - b)
    }

    #[inline(always)]
    fn inner(&self, other: &Self) -> T {
        sum_by(self.dim(), |axis| self.at(axis) * other.at(axis))
    }

    #[inline(always)]
    fn length(&self) -> T {
        norm_by(self.dim(), |axis| self.at(axis))
    }

    /// The largest magnitude among the components, or NaN if one is NaN.
    #[inline(always)]
    fn peak(&self) -> T {
        peak_by(self.dim(), |axis| self.at(axis))
    }

    /// The unit vector along `self`, or zero for zero.
    #[inline]
    fn heading(&self) -> Self {
        let peak = self.peak();
        if peak.is_zero() {
            return self.zeros_like();
        }
        let scaled = self.mapped(|value| value / peak);
        let length = scaled.length();
        scaled.mapped(|value| value / length)
    }

    #[inline(always)]
    fn all_zero(&self) -> bool {
        all_by(self.dim(), |axis| self.at(axis).is_zero())
    }

    #[inline(always)]
    fn all_finite(&self) -> bool {
        self.components().iter().all(|value| value.is_finite())
    }

    /// `matrix · self`.
    #[inline(always)]
    fn transformed(&self, matrix: &Self::Matrix) -> Self {
        let (n, entries) = (self.dim(), matrix.entries());
        Self::from_axes(n, |row| sum_by(n, |column| entries[column * n + row] * self.at(column)))
    }

    /// `matrixᵀ · self`.
    #[inline(always)]
    fn transformed_back(&self, matrix: &Self::Matrix) -> Self {
        let (n, entries) = (self.dim(), matrix.entries());
        Self::from_axes(n, |column| sum_by(n, |row| entries[column * n + row] * self.at(row)))
    }
}

impl<T: Real, V: Coords<T>> VectorOps<T> for V {}

/// The sum of `count ≥ 1` terms. It starts from the first, since `0 + x` cannot be folded away.
#[inline(always)]
pub(crate) fn sum_by<T: Real>(count: usize, term: impl Fn(usize) -> T) -> T {
    let (mut sum, mut index) = (term(0), 1);
    while index < count {
        sum += term(index);
        index += 1;
    }
    sum
}

/// Whether all of `count` tests pass. Unlike an iterator's `all`, it is always inlined.
#[inline(always)]
pub(crate) fn all_by(count: usize, test: impl Fn(usize) -> bool) -> bool {
    let mut index = 0;
    while index < count && test(index) {
        index += 1;
    }
    index == count
}

/// The largest magnitude among `count` values, or NaN if one is NaN.
#[inline(always)]
pub(crate) fn peak_by<T: Real>(count: usize, value: impl Fn(usize) -> T) -> T {
    let mut peak = T::zero();
    for index in 0..count {
        let size = value(index).abs();
        if size > peak || is_nan(size) {
            peak = size;
        }
    }
    peak
}

/// The Euclidean norm of `count ≥ 1` values, right even where their squares leave the range.
#[inline(always)]
pub(crate) fn norm_by<T: Real>(count: usize, value: impl Fn(usize) -> T + Copy) -> T {
    if count == 1 {
        return value(0).abs();
    }
    let square = sum_by(count, |index| value(index) * value(index));
    if in_safe_range(square) { square.sqrt() } else { rescaled_norm(count, value) }
}

#[cold]
fn rescaled_norm<T: Real>(count: usize, value: impl Fn(usize) -> T + Copy) -> T {
    let peak = peak_by(count, value);
    if peak.is_zero() || !peak.is_finite() {
        return peak;
    }
    peak * sum_by(count, |index| (value(index) / peak).powi(2)).sqrt()
}
