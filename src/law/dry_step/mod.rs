//! One step of a dry contact: what `resolve`, `Body` and `FrictionConstraint` share.

mod contact_step;
mod damped;
mod inlined;
pub(crate) mod joints;
mod local;
mod resolve;
pub(crate) mod sliding;

pub use contact_step::ContactStep;
pub(crate) use damped::DampedMass;
pub(crate) use inlined::{InlinedLaw, unit};
pub(crate) use local::{LocalLaw, check_law};
pub(crate) use resolve::resolve;
