//! An inverse mass matrix that has been checked.

use super::singular::Factorisation;
use crate::error::{Error, Result};
use crate::numerics::check;
use crate::numerics::coords::{Coords, Square, VectorOps, all_by, peak_by};
use crate::numerics::linear::{Cholesky, MatrixOps, frame_noise};
use crate::numerics::scalar::{Real, epsilon, is_float, real};

/// A symmetric, positive semi-definite matrix.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct InverseMass<T: Real, V: Coords<T>> {
    pub(crate) matrix: V::Matrix,
    /// The rounding of the entries, relative to the largest. A smaller mobility cannot be told from
    /// zero.
    pub(crate) rounding: T,
}

impl<T: Real, V: Coords<T, Matrix: Copy>> Copy for InverseMass<T, V> {}

impl<T: Real, V: Coords<T>> InverseMass<T, V> {
    /// Takes a matrix that is known to be valid.
    #[inline(always)]
    pub(crate) fn new(matrix: V::Matrix) -> Self {
        Self { rounding: entry_rounding(matrix.row_count()), matrix }
    }

    pub(crate) fn checked(axes: usize, matrix: &V::Matrix) -> Result<Self> {
        check::square("inverse mass", axes, matrix)?;
        let this = Self::new(matrix.clone());
        let is_semidefinite = || {
            let still = V::filled(axes, T::zero());
            let leftover = Factorisation::new(matrix, this.rounding, &still, T::zero()).leftover;
            // As with symmetry, a matrix that an engine has built is right only to its rounding.
            let tolerance = epsilon::<T>().sqrt() * matrix.largest_diagonal();
            peak_by(axes * axes, |index| leftover.entries()[index]) <= tolerance
        };
        let symmetric = (0..axes).all(|i| (0..i).all(|j| is_symmetric(matrix, i, j)));
        let is_valid = symmetric && (this.is_definite() || is_semidefinite());
        if is_valid { Ok(this) } else { Err(Error::NotPositiveDefinite) }
    }

    /// Whether every direction has more mobility than rounding could give it.
    #[inline]
    pub(crate) fn is_definite(&self) -> bool {
        self.factors_of(self.matrix.clone()).is_some()
    }

    /// The factors of a block of this matrix, if it is clearly positive definite.
    #[inline]
    pub(super) fn factors_of(&self, block: V::Matrix) -> Option<Cholesky<T, V>> {
        // Without pivoting, rounding can grow by as much as an earlier pivot is small. So a pivot
        // must exceed the square root of the relative rounding.
        let floor = self.rounding.sqrt() * block.largest_diagonal();
        Cholesky::with_pivots_above(block, floor)
    }
}

/// The relative rounding of an inverse mass's entries. It allows for two rotations by the engine
/// that built it.
#[inline(always)]
pub(super) fn entry_rounding<T: Real>(axes: usize) -> T {
    frame_noise::<T>(axes) * real(2.0)
}

/// Whether the entries `(i, j)` and `(j, i)` agree to `√ε` of the diagonal. An engine's matrix is a
/// product of others, and so is symmetric only to rounding.
#[inline(always)]
pub(crate) fn is_symmetric<T: Real>(matrix: &impl Square<T>, i: usize, j: usize) -> bool {
    (matrix.entry(i, j) - matrix.entry(j, i)).abs()
        <= epsilon::<T>().sqrt() * (matrix.entry(i, i) + matrix.entry(j, j)).abs()
}

/// The mobility, if the matrix is that times the identity.
#[inline(always)]
pub(crate) fn round_mobility<T: Real>(matrix: &impl Square<T>) -> Option<T> {
    let mobility = matrix.entry(0, 0);
    // Dual numbers that are equal in value may differ in derivative.
    let is_round = all_by(matrix.row_count(), |i| {
        (i == 0 || (is_float::<T>() && matrix.entry(i, i) == mobility))
            && all_by(i, |j| matrix.entry(i, j).is_zero() && matrix.entry(j, i).is_zero())
    });
    is_round.then_some(mobility)
}
