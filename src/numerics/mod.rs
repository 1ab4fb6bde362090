//! Numerical methods. Nothing here knows about friction.

#[cfg(feature = "alloc")]
pub(crate) mod dense;
pub(crate) mod difference;
pub(crate) mod linear;
pub(crate) mod rodas;
pub(crate) mod root;

// Least squares and signals, on the heap.
#[cfg(feature = "std")]
pub(crate) mod filter;
#[cfg(feature = "std")]
pub(crate) mod nnls;
#[cfg(feature = "std")]
pub(crate) mod search;
#[cfg(feature = "std")]
pub(crate) mod separable;
#[cfg(feature = "std")]
pub(crate) mod statistics;
#[cfg(feature = "alloc")]
pub(crate) mod track;
#[cfg(feature = "std")]
pub(crate) mod uncertainty;
