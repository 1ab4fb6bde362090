//! Which axes of a law held in the last step.

/// The bit that stands for an axis. The bits only matter in a frame that turns, where a held axis
/// gains some velocity from its neighbours, so axes past the last bit lose nothing without one.
pub(super) fn axis_bit(axis: usize) -> u32 {
    u32::try_from(axis).ok().and_then(|axis| 1_u32.checked_shl(axis)).unwrap_or(0)
}
