//! One step of a dry contact: what `resolve`, `Body` and `FrictionConstraint` share.

mod contact_step;
mod damped;
pub(crate) mod joints;
mod resolve;
pub(crate) mod sliding;

pub use contact_step::ContactStep;
pub(crate) use damped::DampedMass;
pub(crate) use resolve::{resolve, resolve_generally};
