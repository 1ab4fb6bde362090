//! One step of a dry contact: what `resolve`, `Body` and `FrictionConstraint` share.

mod damped;
pub(crate) mod joints;
mod modes;
mod resolve;
mod rising;
pub(crate) mod sliding;

pub(crate) use damped::DampedMass;
pub(crate) use resolve::{resolve, resolve_generally};
pub(crate) use rising::CurveStep;
