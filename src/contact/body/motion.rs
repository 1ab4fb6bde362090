//! The result of one step of a body.

/// A body's motion over one step, relative to its surface.
pub(super) struct Motion<V> {
    /// How far it slid.
    pub(super) slip: V,
    /// The velocity at the end.
    pub(super) velocity: V,
    /// The mean friction force, viscous part included.
    pub(super) friction: V,
    /// For a law with independent axes: one bit for each that holds at the end.
    pub(super) held_axes: u32,
    pub(super) stuck: bool,
}

impl<V> Motion<V> {
    #[inline(always)]
    pub(super) fn new(slip: V, velocity: V, friction: V, stuck: bool) -> Self {
        Self { slip, velocity, friction, held_axes: 0, stuck }
    }
}
