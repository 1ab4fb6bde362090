//! The linear solve `(s·I − J)⁻¹` of each stage of an implicit step, where `J` is the Jacobian and
//! `s = 1/(γ·span)`.
//!
//! The states of Maxwell slip's elements, or of many contacts, each depend on the motion but not on
//! each other. The Jacobian is then diagonal except for its first few rows and columns, the
//! *border*. Only the border's Schur complement is inverted.

use crate::numerics::coords::{Coords, Square, VectorOps};
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, is_float};

pub(crate) struct Response<'a, T: Real, Y: Coords<T>> {
    /// The Jacobian `J` at the step's start.
    pub(crate) jacobian: &'a Y::Matrix,
    /// The inverse for the unknowns of the border, once the others are eliminated.
    inverse: Y::Matrix,
    shift: T,
}

/// The width of the border. A matrix of fixed size is small, and counts as all border.
#[inline(always)]
pub(super) fn border<T: Real, Y: Coords<T>>(jacobian: &Y::Matrix) -> usize {
    let size = jacobian.row_count();
    // A dual number's entry may be zero in value alone.
    if Y::AXES.is_some() || !is_float::<T>() {
        return size;
    }
    (0..size).fold(size.min(1), |border, column| {
        let entries = &jacobian.column(column)[border..];
        let is_coupling = |&offset: &usize| border + offset != column && !entries[offset].is_zero();
        let last = if column < border { None } else { (0..entries.len()).rfind(is_coupling) };
        last.map_or(border, |offset| (border + offset).min(column) + 1)
    })
}

impl<'a, T: Real, Y: Coords<T>> Response<'a, T, Y> {
    #[inline(always)]
    pub(super) fn new(jacobian: &'a Y::Matrix, border: usize, shift: T) -> Self {
        let mut reduced = Y::Matrix::tabulated(
            if Y::AXES.is_some() { jacobian.row_count() } else { border },
            |i, j| {
                if i == j { shift - jacobian.entry(i, j) } else { -jacobian.entry(i, j) }
            },
        );
        for inner in reduced.row_count()..jacobian.row_count() {
            for column in (0..border).filter(|&column| !jacobian.entry(inner, column).is_zero()) {
                let factor = jacobian.entry(inner, column) / (shift - jacobian.entry(inner, inner));
                (0..border).for_each(|row| {
                    reduced.reduce(row, column, jacobian.entry(row, inner) * factor)
                });
            }
        }
        // At these sizes, eight products with the inverse beat eight pairs of triangular solves.
        Self { jacobian, inverse: reduced.inverted_in_any_units(), shift }
    }

    /// `(s·I − J)⁻¹·push`: the response of the unknowns to a change `push` in their rates.
    #[inline(always)]
    pub(crate) fn to(&self, push: &Y) -> Y {
        if const { Y::AXES.is_some() } {
            push.transformed(&self.inverse)
        } else {
            self.through_border(push)
        }
    }

    fn through_border(&self, push: &Y) -> Y {
        let (jacobian, border, size) = (self.jacobian, self.inverse.row_count(), push.dim());
        let pivot = |inner: usize| self.shift - jacobian.entry(inner, inner);
        let add = |sum: &mut [T], column: &[T], factor: T| {
            sum.iter_mut().zip(column).for_each(|(sum, &entry)| *sum += entry * factor)
        };
        let (mut felt, mut moved) = (Y::copied_from(&push.components()[..border]), push.clone());
        (border..size).for_each(|inner| {
            add(felt.components_mut(), jacobian.column(inner), push.at(inner) / pivot(inner))
        });
        let (outer, inner) = moved.components_mut().split_at_mut(border);
        outer.fill(T::zero());
        (0..border).for_each(|column| add(outer, self.inverse.column(column), felt.at(column)));
        (0..border)
            .for_each(|column| add(inner, &jacobian.column(column)[border..], outer[column]));
        inner.iter_mut().zip(border..).for_each(|(part, index)| *part /= pivot(index));
        moved
    }

    /// One entry of `(s·I − J)⁻¹`.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    pub(crate) fn entry(&self, row: usize, column: usize) -> T {
        if row.max(column) < self.inverse.row_count() {
            return self.inverse.entry(row, column);
        }
        self.to(&Y::from_axes(self.jacobian.row_count(), |i| {
            if i == column { T::one() } else { T::zero() }
        }))
        .at(row)
    }
}

#[cfg(all(test, feature = "alloc"))]
mod tests {
    use nalgebra::{DMatrix, DVector};

    use super::{Response, border};

    #[test]
    fn a_bordered_response_solves_the_whole_system() {
        for width in 1..=7 {
            let is_set = |i: usize, j: usize| i == j || i.min(j) < width;
            let jacobian = DMatrix::from_fn(7, 7, |i, j| {
                f64::from(is_set(i, j)) * ((i * 3 + j * j + 1) as f64).sin()
            });
            let (found, push) = (
                border::<f64, DVector<f64>>(&jacobian),
                DVector::from_fn(7, |i, _| i as f64 - 2.5),
            );
            let moved = Response::<f64, DVector<f64>>::new(&jacobian, found, 5.0).to(&push);
            assert_eq!(found, width.min(6));
            assert!((&moved * 5.0 - &jacobian * &moved - push).amax() < 1e-13);
        }
    }
}
