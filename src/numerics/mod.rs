//! Numerical methods. Nothing here knows about friction.

pub(crate) mod difference;
pub(crate) mod linear;
pub(crate) mod rodas;
pub(crate) mod root;
