//! An inverse mass with a drag of its own on each axis folded into it.
//!
//! The axes are taken in one at a time, by the Sherman-Morrison formula. That needs no inverse, and
//! loses no digits however strong the drag is.

use super::InverseMass;
use crate::numerics::coords::{Coords, Square, VectorOps, sum_by};
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, is_float};

/// Axis `i` gets the impulse `drag[i]·(target[i] − v[i])`, where `v` is the final velocity.
pub(crate) struct AxisDrag<T: Real, V: Coords<T>> {
    /// The inverse mass that any further impulse meets.
    pub(crate) mass: InverseMass<T, V>,
    /// The velocity under the drag alone.
    pub(crate) free: V,
    /// Each axis's drag impulse when it was taken in.
    impulses: V,
    /// Column `i` is how much a later impulse on each axis takes off that of axis `i`.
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
            // On the axis itself those differences would cancel.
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
