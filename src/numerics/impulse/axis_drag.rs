//! Folds implicit viscous drag, with one coefficient for each axis, into an inverse mass.
//!
//! Each axis's drag is a rank-one update, by the Sherman-Morrison formula. That needs no matrix
//! inverse, and the axis's own row and column lose no digits however strong its drag is.

use super::InverseMass;
use crate::numerics::coords::{Coords, Square, VectorOps, sum_by};
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, is_float};

/// Axis `i` gets the impulse `drag[i]·(target[i] − v[i])`, where `v` is the final velocity.
pub(crate) struct AxisDrag<T: Real, V: Coords<T>> {
    /// The inverse mass with the drag folded in, for any further impulse.
    pub(crate) mass: InverseMass<T, V>,
    /// The velocity under the drag alone.
    pub(crate) free: V,
    /// Each axis's drag impulse at the time of its update, before those of later axes.
    impulses: V,
    /// Entry `(j, i)` is how much a later unit impulse on axis `j` lowers the drag impulse of axis
    /// `i`.
    reliefs: V::Matrix,
}

impl<T: Real, V: Coords<T>> AxisDrag<T, V> {
    pub(crate) fn new(undamped: &InverseMass<T, V>, free: &V, drag: &V, target: &V) -> Self {
        let (axes, mut matrix, mut free) = (drag.dim(), undamped.matrix.clone(), free.clone());
        let (mut impulses, mut reliefs) = (drag.zeros_like(), V::Matrix::zeroed(axes));
        for axis in (0..axes).filter(|&axis| !(is_float::<T>() && drag.at(axis).is_zero())) {
            let column = V::copied_from(matrix.column(axis));
            let kept = (T::one() + drag.at(axis) * column.at(axis)).recip();
            let (weight, gap) = (drag.at(axis) * kept, target.at(axis) - free.at(axis));
            for j in 0..axes {
                (0..axes).for_each(|i| matrix.reduce(i, j, column.at(i) * column.at(j) * weight));
            }
            free = free.add_scaled(weight * gap, &column);
            // For the axis's own row, column and velocity, the updates above suffer cancellation.
            // These products are the same values without it.
            for other in 0..axes {
                matrix.set(axis, other, column.at(other) * kept);
                matrix.set(other, axis, column.at(other) * kept);
            }
            free.components_mut()[axis] = target.at(axis) - gap * kept;
            impulses.components_mut()[axis] = weight * gap;
            reliefs.set_column(axis, column.scaled(weight).components());
        }
        let mass = InverseMass { matrix, rounding: undamped.rounding };
        Self { mass, free, impulses, reliefs }
    }

    /// A further `impulse`, plus the drag's impulse under it.
    pub(crate) fn added_to(&self, mut impulse: V) -> V {
        for axis in (0..impulse.dim()).rev() {
            let relief = sum_by(impulse.dim(), |i| self.reliefs.entry(i, axis) * impulse.at(i));
            impulse.components_mut()[axis] += self.impulses.at(axis) - relief;
        }
        impulse
    }
}
