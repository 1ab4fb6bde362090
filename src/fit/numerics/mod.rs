//! Least squares, statistics and signal processing on `f64`. Nothing here knows a friction law: a
//! [`Parameter`](super::Parameter) only names an unknown and says whether it may be negative.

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
