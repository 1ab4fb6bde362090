//! Sets up each model as a least-squares problem, solves it, and estimates the uncertainties.

pub(super) mod basis;
pub(super) mod batched;
pub(super) mod design;
pub(super) mod history;
pub(super) mod loss;
pub(super) mod rivals;
pub(super) mod solved;
