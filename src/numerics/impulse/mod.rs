//! The impulse `P` that minimises `½·PᵀWP + Pᵀv` inside an ellipsoid or a box.
//!
//! `W` is the inverse mass, which may be singular, and `v` the velocity without friction.

#[cfg(feature = "alloc")]
mod axis_drag;
mod coupled;
mod in_box;
mod in_ellipsoid;
mod inverse_mass;
mod mobile;
mod outcome;
mod quick;
mod singular;

#[cfg(feature = "alloc")]
pub(crate) use axis_drag::AxisDrag;
pub(crate) use coupled::Coupled;
pub(crate) use in_ellipsoid::solve_unchecked;
#[cfg(feature = "alloc")]
pub(crate) use inverse_mass::is_symmetric;
pub(crate) use inverse_mass::{InverseMass, round_mobility};
pub(crate) use mobile::MobileAxes;
pub use outcome::Impulse;
