//! The core: anisotropic Coulomb friction, its transitions, and static/kinetic friction.

mod coulomb;
mod lever_arm;
pub(crate) mod ramp;
mod static_kinetic;
mod transition;

pub use coulomb::Coulomb;
pub use static_kinetic::StaticKinetic;
pub use transition::Transition;
