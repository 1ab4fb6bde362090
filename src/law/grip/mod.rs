//! Decides whether a dry contact holds, for `resolve`, `Body`, `FrictionConstraint` and the
//! simulations alike.
//!
//! A [`Grip`] is a dry law under one load. It reads the law's shape, frame, damping and
//! frictionless axes, and decides what the contact can hold. Each caller keeps its own time
//! stepping.

mod bounds;
pub(crate) mod choice;
mod hold;
#[cfg(feature = "alloc")]
pub(crate) mod line;
mod quick;
mod reader;

pub(crate) use bounds::Bounds;
pub(crate) use hold::ball_holds;
pub(crate) use quick::unit;
pub(crate) use reader::{Grip, check_law};
