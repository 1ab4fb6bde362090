//! Least squares, statistics and signal processing on `f64`. Nothing here knows about friction.

pub(super) mod filter;
pub(super) mod nnls;
pub(super) mod search;
pub(super) mod separable;
pub(super) mod statistics;
pub(super) mod uncertainty;
