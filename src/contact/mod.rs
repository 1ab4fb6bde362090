//! Exact sticking: the impulse solver, and a mass that uses it.

mod body;
mod coupling;
mod solver;
mod step;

pub use body::Body;
pub(crate) use solver::impulse;
pub(crate) use step::check_law;
pub(crate) use step::resolve;
pub use step::{ContactStep, Impulse};
