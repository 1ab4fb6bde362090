//! The laws on lanes.
//!
//! The formulas do not rescale against overflow as the scalar laws do. Each rejects the lanes in
//! which it would not be right to rounding, and the scalar law redoes those. Rest and lift-off are
//! never among them.

mod ball;
mod bristles;
mod dry;
mod elastic;
mod formula;
mod grain;
mod slip;
mod sticking;

pub(super) use bristles::Bristles;
pub(super) use dry::{DragOnly, Dry};
pub(super) use elastic::Elastic;
pub(super) use formula::{Block, Formula};
pub(super) use grain::step_grains;
pub(super) use sticking::Sticking;
