//! Each law's formula, evaluated on a block of contacts at once.
//!
//! Unlike the scalar laws, the formulas do not rescale to avoid overflow. Each rejects the lanes in
//! which it would not be right to rounding, and the scalar law recomputes those. Being at rest or
//! lifted off is never a reason for rejection.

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
