//! Which axes of a law held in the last step.

/// The bit for an axis in `held_axes`, or zero from the 33rd axis on. The bits matter only in a
/// turning frame, where a held axis picks up some velocity from its neighbours. Otherwise its zero
/// velocity shows that it is held.
pub(super) fn axis_bit(axis: usize) -> u32 {
    u32::try_from(axis).ok().and_then(|axis| 1_u32.checked_shl(axis)).unwrap_or(0)
}
