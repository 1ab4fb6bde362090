//! Least squares, statistics and signal processing on `f64`. Nothing here knows a friction law:
//! a [`Parameter`](super::Parameter) serves only as the name of an unknown.

pub(super) mod filter;
pub(super) mod linear;
pub(super) mod order;
pub(super) mod periodogram;
pub(super) mod scalar_search;
pub(super) mod search;
pub(super) mod separable;
pub(super) mod statistics;
pub(super) mod uncertainty;
pub(super) mod vectorised;
