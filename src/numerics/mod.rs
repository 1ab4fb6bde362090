//! Scalars, vectors, input checks and numerical methods. Nothing here knows a friction law.

pub(crate) mod check;
pub(crate) mod compensated;
pub(crate) mod coords;
pub(crate) mod difference;
pub(crate) mod ellipsoid;
pub(crate) mod impulse;
pub(crate) mod linear;
#[cfg(feature = "alloc")]
pub(crate) mod memory;
pub(crate) mod ode;
pub(crate) mod root;
pub(crate) mod scalar;
pub(crate) mod series;
