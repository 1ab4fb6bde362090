//! One contact of an engine's iterative solver.

mod prepare;
mod state;
mod sweep;
mod weakening;

pub use state::FrictionConstraint;
