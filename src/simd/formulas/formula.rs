//! The trait that each law's SIMD formula implements, and the block of contacts that it works on.

use crate::simd::guard::Rejected;
use crate::simd::lanes::Lanes;
use crate::simd::registers::Registers;
use crate::simd::terms::Terms;

/// A block of contacts with `N` axes. Fields that a formula does not use are zero.
pub(in crate::simd) struct Block<R: Registers, const N: usize> {
    /// The velocity, or in a sticking step the applied force.
    pub(in crate::simd) input: [Lanes<R>; N],
    /// Never negative.
    pub(in crate::simd) load: Lanes<R>,
    pub(in crate::simd) mass: Lanes<R>,
    /// The law's memory, or in a sticking step the velocity.
    pub(in crate::simd) state: [Lanes<R>; N],
    pub(in crate::simd) force: [Lanes<R>; N],
}

pub(in crate::simd) trait Formula {
    const HAS_STATE: bool = false;
    const HAS_MASS: bool = false;
    const HAS_EXP: bool = false;

    /// Subtracts the dry effort from the force, advances the state, and returns the lanes that are
    /// out of range.
    ///
    /// `DEFAULTS` is true only where `terms.has_default_shapes` is. It saves compile time: without
    /// it the optimiser would inline the other shapes' code before dropping it.
    fn apply<R: Registers, const N: usize, const DEFAULTS: bool>(
        terms: &Terms<R::Scalar>,
        block: &mut Block<R, N>,
    ) -> Rejected<R>;
}
