//! Turns an inverse mass that may be singular into a mass matrix on its independent axes.

use super::inverse_mass::entry_rounding;
use crate::numerics::coords::{Coords, Square, VectorOps};
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, epsilon, real};

/// The factor by which the pivoting steps of `exchange` are assumed to magnify the matrix's
/// rounding.
pub(super) const ROUNDING_GROWTH: f64 = 16.0;

/// As many axes as the inverse mass has rank are *mobile*. The others follow them, as the second of
/// two brakes on one shaft does, or cannot be moved at all. Their rows and columns of `mass` are
/// zero.
pub(crate) struct MobileAxes<T: Real, V: Coords<T>> {
    /// The inverse of the inverse mass between the mobile axes.
    pub(crate) mass: V::Matrix,
    /// How each axis moves with each mobile one. It is the identity where all are mobile.
    pub(crate) motion: V::Matrix,
}

impl<T: Real, V: Coords<T>> MobileAxes<T, V> {
    pub(crate) fn of(inverse_mass: &V::Matrix) -> Self {
        let axes = inverse_mass.row_count();
        let rounding = entry_rounding::<T>(axes) * real(ROUNDING_GROWTH);
        let noise = epsilon::<T>() * real(4.0) * inverse_mass.largest_diagonal();
        let (mut tableau, mut chosen) = (inverse_mass.clone(), V::filled(axes, T::zero()));
        loop {
            // The mobility that an axis has left while the chosen ones are held.
            let left = |axis: usize| tableau.entry(axis, axis);
            let can_move = |&axis: &usize| {
                let own = inverse_mass.entry(axis, axis).abs();
                // A small mobility that keeps over half its value when the others are held is real,
                // and just in other units. One that has mostly cancelled may be only the rounding
                // of the largest.
                let floor = if left(axis) > own * real(0.5) { T::zero() } else { noise };
                chosen.at(axis).is_zero() && left(axis) > floor.max(rounding * own)
            };
            let freest =
                (0..axes).filter(can_move).reduce(|a, b| if left(b) > left(a) { b } else { a });
            let Some(axis) = freest else { break };
            tableau.exchange(axis);
            chosen.components_mut()[axis] = T::one();
        }
        let is_mobile = |axis: usize| !chosen.at(axis).is_zero();
        let mass =
            |i, j| if is_mobile(i) && is_mobile(j) { tableau.entry(i, j) } else { T::zero() };
        let motion = |i, j| match (is_mobile(i), is_mobile(j)) {
            (true, true) if i == j => T::one(),
            (false, true) => tableau.entry(i, j),
            _ => T::zero(),
        };
        Self { mass: V::Matrix::tabulated(axes, mass), motion: V::Matrix::tabulated(axes, motion) }
    }

    fn is_mobile(&self, axis: usize) -> bool {
        !self.motion.entry(axis, axis).is_zero()
    }

    /// The velocity that an impulse can make of `free`, and that equals `velocity` on the mobile
    /// axes.
    pub(crate) fn reachable(&self, velocity: &V, free: &V) -> V {
        // The offset is zero where the axes move together, which keeps the digits of a slow creep.
        let offset = free.minus(&free.transformed(&self.motion));
        velocity.transformed(&self.motion).added(&offset)
    }

    /// The matrix of a Newton step on the mobile axes: `inertia` times the mass, plus what
    /// `stiffness` adds through their motion. Each other axis gets a 1 on the diagonal.
    pub(crate) fn with_inertia(&self, stiffness: &V::Matrix, inertia: T) -> V::Matrix {
        let axes = stiffness.row_count();
        let felt = match (0..axes).all(|axis| self.is_mobile(axis)) {
            true => stiffness.clone(),
            false => stiffness.conjugated(&self.motion.transposed()),
        };
        V::Matrix::tabulated(axes, |i, j| match i == j && !self.is_mobile(i) {
            true => T::one(),
            false => inertia * self.mass.entry(i, j) + felt.entry(i, j),
        })
    }
}
