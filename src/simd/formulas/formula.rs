//! What every formula is given, and what it gives back.

use crate::simd::guard::Rejected;
use crate::simd::lanes::Lanes;
use crate::simd::registers::Registers;
use crate::simd::terms::Terms;

/// A block of contacts with `N` axes. What a formula does not have is zero.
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
    /// out of range. `DEFAULTS` promises the default shapes. The optimiser would drop the other
    /// shapes' code without it, but only after a long time spent inlining that code.
    fn apply<R: Registers, const N: usize, const DEFAULTS: bool>(
        terms: &Terms<R::Scalar>,
        block: &mut Block<R, N>,
    ) -> Rejected<R>;
}
