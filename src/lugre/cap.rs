//! The cap on a deflection that holds more than the law can.
//!
//! No motion leads to such a state, but a change of parameters does. Bristles yield only while they
//! move, so without the cap they would hold that force for as long as the body stood still.

use super::LuGre;
use crate::numerics::check::assert_length;
use crate::numerics::coords::{Coords, VectorOps, peak_by};
use crate::numerics::ellipsoid::{STRAIN_MARGIN, with_friction};
use crate::numerics::scalar::{Real, clamp, real};

/// Whether a force lies beyond `limit` by more than the errors of a solver.
#[inline(always)]
pub(super) fn is_beyond<T: Real>(force: T, limit: T) -> bool {
    force.abs() > limit * real(1.0 + STRAIN_MARGIN)
}

impl<T: Real, V: Coords<T>> LuGre<T, V> {
    /// Brings a deflection back within the breakaway limits, and tells whether it had to.
    ///
    /// A turn can take the force outside the ellipsoid. It always stays within each axis's own
    /// limit, and its size within the largest limit.
    #[inline(always)]
    pub(super) fn cap(&self, state: &mut [T]) -> bool {
        let (axes, limits) = (state.len(), self.curve().breakaway());
        assert_length("state", limits.dim(), axes);
        let held = |axis: usize| self.stiffness() * state[axis];
        let largest = peak_by(axes, |axis| limits.at(axis));
        // Shares of the largest limit have squares that stay within range.
        let share = T::one() / (largest * real(1.0 + STRAIN_MARGIN));
        let is_too_large = axes > 1
            && (0..axes).fold(T::zero(), |sum, i| sum + (held(i) * share).powi(2)) > T::one();
        let is_over = is_too_large || (0..axes).any(|axis| is_beyond(held(axis), limits.at(axis)));
        if is_over {
            state.copy_from_slice(self.capped(V::copied_from(state)).components());
        }
        is_over
    }

    #[cold]
    fn capped(&self, state: V) -> V {
        let reach = self.curve().breakaway().mapped(|limit| limit / self.stiffness());
        let state = reach.zipped(&state, with_friction);
        let (size, largest) = (state.length(), peak_by(state.dim(), |i| reach.at(i)));
        let state =
            if size > largest && state.dim() > 1 { state.heading().scaled(largest) } else { state };
        state.zipped(&reach, |deflection, reach| clamp(deflection, -reach, reach))
    }
}
