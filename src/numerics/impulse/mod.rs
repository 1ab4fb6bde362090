//! The impulse `P` that minimises `½·PᵀWP + Pᵀv` inside an ellipsoid or a box.
//!
//! `W` is the inverse mass, which may be singular, and `v` the velocity without friction.

mod axis_drag;
#[cfg(feature = "alloc")]
mod coupled;
mod in_box;
mod in_ellipsoid;
mod inverse_mass;
mod mobile;
mod outcome;
mod quick;
mod singular;

pub(crate) use axis_drag::AxisDrag;
#[cfg(feature = "alloc")]
pub(crate) use coupled::Coupled;
pub(crate) use in_ellipsoid::solve_raw_input;
#[cfg(feature = "alloc")]
pub(crate) use inverse_mass::is_symmetric;
pub(crate) use inverse_mass::{InverseMass, round_mobility};
pub(crate) use mobile::MobileAxes;
pub use outcome::Impulse;
