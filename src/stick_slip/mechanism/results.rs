//! The values that a mechanism passes to your functions, and those that its run returns.

use alloc::vec::Vec;

use crate::stick_slip::EventKind;

/// The time and state of a [`Mechanism`](super::Mechanism), as passed to your functions.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Now<'a, T, V = T> {
    /// The time.
    pub time: T,
    /// The coordinates.
    pub position: V,
    /// Their rates.
    pub velocity: V,
    /// Your own [states](super::Mechanism::with_states).
    pub states: &'a [T],
}

/// A mechanism at one time of a run. A later run can [go on](super::Mechanism::simulate_from) from
/// it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Moment<T, V = T> {
    /// The time.
    pub time: T,
    /// The coordinates.
    pub position: V,
    /// Their rates.
    pub velocity: V,
    /// Your own [states](super::Mechanism::with_states).
    pub states: Vec<T>,
    /// The contacts, in the order in which they were added.
    pub contacts: Vec<ContactMoment<T>>,
}

/// One contact at a [`Moment`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactMoment<T> {
    /// The friction force along each row, viscous part included.
    pub force: Vec<T>,
    /// The sliding velocity along each row. That of a stuck joint is exactly zero.
    pub velocity: Vec<T>,
    /// The normal load.
    pub load: T,
    /// Whether a dry law holds every axis that has friction. Other laws creep, and are never stuck.
    pub stuck: bool,
    /// The state of a law with memory. Other laws have none.
    pub state: Vec<T>,
}

/// A dry contact breaks away, stops or turns round, or any contact lifts off or lands.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactEvent<T> {
    /// What happens.
    pub kind: EventKind,
    /// When it happens.
    pub time: T,
    /// The contact's index, counted from zero.
    pub contact: usize,
    /// The contact's axis, if its axes stick one by one as in a [`PerAxis`](crate::law::PerAxis).
    pub joint: Option<usize>,
}
