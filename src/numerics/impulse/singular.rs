//! Finds the directions in which impulses can move a contact whose inverse mass may be singular.

use crate::numerics::coords::{Coords, Square, VectorOps};
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::Real;

/// `W = L·Lᵀ` by Cholesky's method with pivoting, which stops where only rounding is left.
pub(super) struct Factorisation<T: Real, V: Coords<T>> {
    /// `L`. Its first `rank` columns span the changes of velocity that impulses can make.
    pub(super) columns: V::Matrix,
    pub(super) rank: usize,
    /// What is left of the velocity once those columns have cancelled all that they can.
    pub(super) unreachable: V,
    /// `W − L·Lᵀ`.
    pub(super) leftover: V::Matrix,
}

impl<T: Real, V: Coords<T>> Factorisation<T, V> {
    /// `velocity` is known to within `rounding` times its own size plus `speed`.
    pub(super) fn new(matrix: &V::Matrix, rounding: T, velocity: &V, speed: T) -> Self {
        let (axes, largest) = (velocity.dim(), matrix.largest_diagonal());
        let (mut columns, mut leftover) = (V::Matrix::zeroed(axes), matrix.clone());
        let (mut unreachable, mut rank) = (velocity.clone(), 0);
        let mut noise = rounding * (speed + velocity.peak());
        loop {
            // A mobility far below the largest may be rounding, or an axis in other units, such
            // as a spin. It matters only if there is a velocity for it to cancel.
            let is_mobile = |&axis: &usize| {
                let mobility = leftover.entry(axis, axis);
                mobility > rounding * matrix.entry(axis, axis).abs()
                    && (mobility > rounding * largest || unreachable.at(axis).abs() > noise)
            };
            let Some(pivot) = largest_by((0..axes).filter(is_mobile), |i| leftover.entry(i, i))
            else {
                break;
            };
            let root = leftover.entry(pivot, pivot).sqrt();
            let column = V::from_axes(axes, |row| leftover.entry(row, pivot) / root);
            let amount = unreachable.at(pivot) / root;
            // The impulse that cancels this velocity carries the matrix's rounding into what is
            // left.
            noise += rounding * (largest / root) * amount.abs();
            unreachable = unreachable.add_scaled(-amount, &column);
            unreachable.components_mut()[pivot] = T::zero();
            leftover = V::Matrix::tabulated(axes, |i, j| {
                let is_done = i == pivot || j == pivot;
                if is_done { T::zero() } else { leftover.entry(i, j) - column.at(i) * column.at(j) }
            });
            columns.set_column(rank, column.components());
            rank += 1;
        }
        let unreachable = unreachable.mapped(|v| if v.abs() <= noise { T::zero() } else { v });
        Self { columns, rank, unreachable, leftover }
    }
}

/// An orthonormal basis of the first `count` columns, from the longest down. In that order, a
/// matrix whose rows differ greatly in size keeps the digits of its small ones.
pub(super) fn orthonormal_basis<T: Real, V: Coords<T>>(
    columns: &V::Matrix,
    count: usize,
) -> V::Matrix {
    let (mut basis, mut unused) = (V::Matrix::zeroed(columns.row_count()), columns.clone());
    for index in 0..count {
        let part = |column| orthogonal_part(&basis, &V::copied_from(unused.column(column)));
        let Some(longest) = largest_by(0..count, |column| part(column).length()) else { break };
        let direction = part(longest).heading();
        basis.set_column(index, direction.components());
        unused.set_column(longest, direction.zeros_like().components());
    }
    basis
}

/// The part of `vector` across the columns of `basis`. The second pass removes the first one's
/// rounding.
pub(super) fn orthogonal_part<T: Real, V: Coords<T>>(basis: &V::Matrix, vector: &V) -> V {
    let once = |vector: &V| vector.minus(&vector.transformed_back(basis).transformed(basis));
    once(&once(vector))
}

fn largest_by<T: Real>(
    indices: impl Iterator<Item = usize>,
    size: impl Fn(usize) -> T,
) -> Option<usize> {
    indices.reduce(|best, index| if size(index) > size(best) { index } else { best })
}
