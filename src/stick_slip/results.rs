//! The results of a spring-block's run: events, samples and the energy account.

use crate::numerics::scalar::Real;

/// What happens at an [`Event`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum EventKind {
    /// The block starts to slide.
    Breakaway,
    /// The block sticks.
    Stop,
    /// The block comes to rest under a force beyond breakaway, and sets off again at once.
    Reversal,
    /// The load on a [`Mechanism`](super::Mechanism)'s contact falls to zero.
    LiftOff,
    /// The load on a contact that had lifted off rises above zero again.
    Landing,
}

/// A change between sticking and sliding.
///
/// Smooth laws and laws with memory never stick exactly, so their events are defined by the drive's
/// speed. A slip begins when the block's speed rises through the drive's. It ends when the speed
/// falls through the drive's again, provided that it goes on to less than half of it. A movement of
/// less than twice the bristles' full deflection is presliding, and does not count as a slip. So a
/// block that follows the drive in swings that short has no events, and counts as stuck.
///
/// A block may also approach the drive's speed and never pass it. Its slip then begins once it has
/// stayed above 99 % of that speed for twice as long as it took to get from 98 % to 99 %. The slip
/// ends when the speed falls through 99 % again.
///
/// During a hold, or with a drive given as a function, the threshold is the drive's top speed. If
/// the drive never moves, it is a thousandth of `|v₀| + |x₀|·√(k/m)`, the speed that the initial
/// state can give. Only in that case is a change of direction a [`Reversal`](EventKind::Reversal).
/// Under a moving drive it is reported as a stop and a breakaway.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event<T, V = T> {
    /// What happens.
    pub kind: EventKind,
    /// When it happens.
    pub time: T,
    /// The block's position.
    pub position: V,
    /// The spring's force on the block.
    pub spring_force: V,
}

/// The state of a spring-block, and the forces on it, at one time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sample<T, V = T> {
    /// The time.
    pub time: T,
    /// The block's position.
    pub position: V,
    /// The block's velocity.
    pub velocity: V,
    /// The position of the spring's far end, which starts at zero.
    pub drive_position: V,
    /// The spring's force on the block.
    pub spring_force: V,
    /// The law's force on the block: its viscous part, but not the block's own damping.
    pub friction_force: V,
    /// Whether the block is stuck, in the sense of [`Event`].
    pub stuck: bool,
}

/// Where the drive's work went over a whole run.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[non_exhaustive]
pub struct Energy<T> {
    /// The work that the drive did.
    pub drive_work: T,
    /// The gain in spring energy.
    pub stored: T,
    /// The gain in kinetic energy.
    pub kinetic: T,
    /// The work done against friction and damping. For a law with memory it includes what the
    /// contact still holds elastically.
    pub dissipated: T,
}

impl<T: Real> Energy<T> {
    /// The drive's work minus the stored, kinetic and dissipated energy. It would be zero in an
    /// exact simulation.
    pub fn imbalance(&self) -> T {
        self.drive_work - self.stored - self.kinetic - self.dissipated
    }
}

/// The part of a [`Sample`] that a run records. The rest follows from it.
pub(super) struct State<V> {
    pub(super) position: V,
    pub(super) velocity: V,
    pub(super) spring_force: V,
    pub(super) friction_force: V,
}
