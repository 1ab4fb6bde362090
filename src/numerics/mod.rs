//! Scalars, vectors, input checks and numerical methods. Nothing here knows a friction law.

pub(crate) mod check;
pub(crate) mod coords;
#[cfg(feature = "alloc")]
pub(crate) mod dense;
pub(crate) mod difference;
pub(crate) mod ellipsoid;
pub(crate) mod impulse;
pub(crate) mod linear;
pub(crate) mod rodas;
pub(crate) mod root;
pub(crate) mod scalar;
#[cfg(feature = "alloc")]
pub(crate) mod track;
