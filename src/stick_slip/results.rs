//! The plain values that a run hands out.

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
    /// It rises above zero again.
    Landing,
}

/// A change between sticking and sliding.
///
/// Smooth laws and laws with memory never stick exactly. For them a slip begins when the speed
/// rises through the drive's, and ends when it falls through it again on its way to less than half
/// of it. A swing within presliding, of less than twice the bristles' full deflection, is no slip.
///
/// A block may also creep up to that speed and never pass it. Its slip begins once it has been
/// above 99 % of the speed for twice as long as it took from 98 %, and ends when it falls through
/// 99 %.
///
/// During a hold, or with a drive given as a function, the drive's top speed counts. With no drive
/// at all it is a thousandth of the speed that the start can give: `|v₀| + |x₀|·√(k/m)`.
/// Only then is a turn without a stay a [`Reversal`](EventKind::Reversal); under a drive it is a
/// stop and a breakaway.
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
    /// The drive's work less all the rest: zero, but for the error of the simulation.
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
