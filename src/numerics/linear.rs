//! Small dense matrices, for any [`Square`] type and without an allocator.
//!
//! nalgebra's decompositions need allocator bounds that bare scalars and arrays cannot give.

use crate::numerics::coords::{Coords, Square, VectorOps, peak_by, sum_by};
use crate::numerics::scalar::{Real, epsilon, is_float, real};

/// The largest matrix whose inversion does not skip zero entries. Up to this size, the test costs
/// more than it saves.
const LARGEST_DENSE: usize = 10;

/// Matrix arithmetic for the crate's own use.
pub(crate) trait MatrixOps<T: Real>: Square<T> {
    #[inline(always)]
    fn tabulated(n: usize, entry: impl Fn(usize, usize) -> T) -> Self {
        let mut matrix = Self::zeroed(n);
        for column in 0..n {
            for row in 0..n {
                matrix.set(row, column, entry(row, column));
            }
        }
        matrix
    }

    /// `value` times the identity.
    #[inline(always)]
    fn uniform(n: usize, value: T) -> Self {
        Self::tabulated(n, |row, column| if row == column { value } else { T::zero() })
    }

    #[inline(always)]
    fn entry(&self, row: usize, column: usize) -> T {
        self.entries()[column * self.row_count() + row]
    }

    #[inline(always)]
    fn set(&mut self, row: usize, column: usize, value: T) {
        let n = self.row_count();
        self.entries_mut()[column * n + row] = value;
    }

    #[inline(always)]
    fn has_size(&self, n: usize) -> bool {
        self.row_count() == n && self.entries().len() == n * n
    }

    #[inline(always)]
    fn column(&self, column: usize) -> &[T] {
        &self.entries()[column * self.row_count()..][..self.row_count()]
    }

    #[inline(always)]
    fn set_column(&mut self, column: usize, values: &[T]) {
        self.entries_mut()[column * values.len()..][..values.len()].copy_from_slice(values);
    }

    #[inline(always)]
    fn largest_diagonal(&self) -> T {
        peak_by(self.row_count(), |axis| self.entry(axis, axis))
    }

    #[inline]
    fn is_diagonal(&self) -> bool {
        let n = self.row_count();
        (0..n).all(|i| (0..n).all(|j| i == j || self.entry(i, j).is_zero()))
    }

    /// Whether all entries are zero. It is never true for dual numbers, which may have derivatives.
    #[inline(always)]
    fn vanishes(&self) -> bool {
        is_float::<T>() && self.entries().iter().all(|entry| entry.is_zero())
    }

    #[inline]
    fn transposed(&self) -> Self {
        Self::tabulated(self.row_count(), |row, column| self.entry(column, row))
    }

    #[inline]
    fn times(&self, other: &Self) -> Self {
        let n = self.row_count();
        Self::tabulated(n, |row, column| sum_by(n, |k| self.entry(row, k) * other.entry(k, column)))
    }

    /// `self + shift·I`.
    #[inline(always)]
    fn shifted(&self, shift: T) -> Self {
        let entry = |i, j| if i == j { self.entry(i, j) + shift } else { self.entry(i, j) };
        Self::tabulated(self.row_count(), entry)
    }

    #[inline(always)]
    fn multiplied(&self, factor: T) -> Self {
        Self::tabulated(self.row_count(), |row, column| self.entry(row, column) * factor)
    }

    /// `self[row, column] −= amount`.
    #[inline(always)]
    fn reduce(&mut self, row: usize, column: usize, amount: T) {
        self.set(row, column, self.entry(row, column) - amount);
    }

    /// A principal pivot: for a matrix that maps given quantities to unknown ones, it swaps the
    /// given and the unknown quantity of one axis.
    #[inline]
    fn exchange(&mut self, axis: usize) {
        let (n, inverse) = (self.row_count(), T::one() / self.entry(axis, axis));
        (0..n).for_each(|row| self.set(row, axis, self.entry(row, axis) * inverse));
        self.set(axis, axis, inverse);
        for column in (0..n).filter(|&column| column != axis) {
            let factor = self.entry(axis, column);
            self.set(axis, column, T::zero());
            (0..n).for_each(|row| self.reduce(row, column, self.entry(row, axis) * factor));
        }
    }

    /// `frame · self · frameᵀ`.
    #[inline]
    fn conjugated(&self, frame: &Self) -> Self {
        frame.times(self).times(&frame.transposed())
    }

    /// A symmetric matrix along the columns of `frame`, without the entries that are only rounding.
    /// Those would couple axes that are apart, or let an axis move that cannot.
    fn in_frame(&self, frame: &Self) -> Self {
        let mut local = self.conjugated(&frame.transposed());
        let noise = frame_noise::<T>(local.row_count()) * local.largest_diagonal();
        let is_noise = |entry: &&mut T| is_float::<T>() && entry.abs() < noise;
        local.entries_mut().iter_mut().filter(is_noise).for_each(|entry| *entry = T::zero());
        local
    }

    /// The inverse, by Gauss-Jordan elimination with row pivoting. A singular matrix gives
    /// entries that are not finite.
    #[inline]
    fn inverted(self) -> Self {
        self.inverted_by(|matrix, row, k| matrix.entry(row, k).abs() > matrix.entry(k, k).abs())
    }

    /// The inverse of a matrix whose variables have different units, and whose diagonal is rarely
    /// small. Pivots chosen by size would depend on those units, and might be mere rounding.
    #[inline]
    fn inverted_in_any_units(self) -> Self {
        self.inverted_by(|matrix, row, k| {
            (matrix.entry(row, k) * matrix.entry(k, row)).abs()
                > (matrix.entry(k, k) * matrix.entry(row, row)).abs()
        })
    }

    /// [`inverted`](Self::inverted), where `is_better(matrix, row, k)` makes `row` the `k`th pivot.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn inverted_by(mut self, is_better: impl Fn(&Self, usize, usize) -> bool) -> Self {
        let n = self.row_count();
        let mut inverse = Self::uniform(n, T::one());
        for k in 0..n {
            for row in k + 1..n {
                if is_better(&self, row, k) {
                    for column in 0..n {
                        self.entries_mut().swap(column * n + k, column * n + row);
                        inverse.entries_mut().swap(column * n + k, column * n + row);
                    }
                }
            }
            let scale = T::one() / self.entry(k, k);
            for column in 0..n {
                self.set(k, column, self.entry(k, column) * scale);
                inverse.set(k, column, inverse.entry(k, column) * scale);
            }
            for row in 0..n {
                if row == k {
                    continue;
                }
                let factor = self.entry(row, k);
                if n > LARGEST_DENSE && is_float::<T>() && factor.is_zero() {
                    continue;
                }
                for column in 0..n {
                    self.reduce(row, column, factor * self.entry(k, column));
                    inverse.reduce(row, column, factor * inverse.entry(k, column));
                }
            }
        }
        inverse
    }
}

impl<T: Real, M: Square<T>> MatrixOps<T> for M {}

/// The rounding that a vector of `axes` components picks up on its way through a frame.
pub(crate) fn frame_noise<T: Real>(axes: usize) -> T {
    epsilon::<T>() * real(4.0 * axes as f64)
}

/// The factors `L·D·Lᵀ` of a symmetric positive definite matrix.
pub(crate) struct Cholesky<T: Real, V: Coords<T>> {
    /// `L` below the diagonal and `D` on it.
    factors: V::Matrix,
}

impl<T: Real, V: Coords<T>> Cholesky<T, V> {
    /// Reads the lower triangle. `None` if a pivot is not above `floor`.
    #[inline]
    pub(crate) fn with_pivots_above(mut factors: V::Matrix, floor: T) -> Option<Self> {
        let n = factors.row_count();
        for k in 0..n {
            let pivot = Some(factors.entry(k, k)).filter(|&pivot| pivot > floor)?;
            for column in k + 1..n {
                let ratio = factors.entry(column, k) / pivot;
                for row in column..n {
                    factors.reduce(row, column, ratio * factors.entry(row, k));
                }
                factors.set(column, k, ratio);
            }
        }
        Some(Self { factors })
    }

    #[inline]
    pub(crate) fn solve(&self, right: &V) -> V {
        let n = right.dim();
        let mut solution = right.clone();
        let x = solution.components_mut();
        for row in 0..n {
            for k in 0..row {
                x[row] -= self.factors.entry(row, k) * x[k];
            }
        }
        for row in (0..n).rev() {
            x[row] /= self.factors.entry(row, row);
            for k in row + 1..n {
                x[row] -= self.factors.entry(k, row) * x[k];
            }
        }
        solution
    }
}
