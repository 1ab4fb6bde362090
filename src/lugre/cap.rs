//! Caps a bristle deflection whose force is above the law's highest level.
//!
//! No motion leads to such a state, but a change of parameters does. Bristles yield only while they
//! move, so without the cap they would hold that force for as long as the body stood still.

use super::LuGre;
use super::patch::Patch;
use crate::numerics::check::assert_length;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::ellipsoid::{STRAIN_MARGIN, with_friction};
use crate::numerics::scalar::{Real, clamp, real};

/// Whether a force exceeds `limit` by more than 0.1 %, the margin left for an ODE solver's errors.
#[inline(always)]
pub(super) fn is_beyond<T: Real>(force: T, limit: T) -> bool {
    force.abs() > limit * real(1.0 + STRAIN_MARGIN)
}

impl<T: Real, V: Coords<T>> LuGre<T, V> {
    /// Caps a deflection at the curve's highest levels, and returns whether it changed.
    ///
    /// The bound is not the ellipsoid, which the force can leave in a turn. Each component stays
    /// within its own limit and, if all axes have one stiffness, the magnitude within the largest.
    #[inline(always)]
    pub(super) fn cap_in(&self, patch: impl Patch<T>, state: &mut [T]) -> bool {
        let (axes, limits) = (state.len(), self.curve().highest());
        assert_length("state", limits.dim(), axes);
        let held = |axis: usize| self.stiffness_in(patch, axis) * state[axis];
        let largest = limits.peak();
        // Divide by the largest limit before squaring, to avoid overflow and underflow.
        let share = T::one() / (largest * real(1.0 + STRAIN_MARGIN));
        let is_too_large = axes > 1
            && patch.stiffnesses().is_none()
            && (0..axes).fold(T::zero(), |sum, i| sum + (held(i) * share).powi(2)) > T::one();
        let is_over = is_too_large || (0..axes).any(|axis| is_beyond(held(axis), limits.at(axis)));
        if is_over {
            state.copy_from_slice(self.capped(patch, V::copied_from(state)).components());
        }
        is_over
    }

    #[cold]
    fn capped(&self, patch: impl Patch<T>, state: V) -> V {
        let limits = self.curve().highest();
        let reach =
            V::from_axes(state.dim(), |axis| limits.at(axis) / self.stiffness_in(patch, axis));
        let state = reach.zipped(&state, with_friction);
        let (size, largest) = (state.length(), reach.peak());
        let is_too_large = size > largest && state.dim() > 1 && patch.stiffnesses().is_none();
        let state = if is_too_large { state.heading().scaled(largest) } else { state };
        state.zipped(&reach, |deflection, reach| clamp(deflection, -reach, reach))
    }
}
