//! Exact sticking: the impulse solver, and a mass that uses it.

mod body;
mod coupling;
mod solver;
mod step;

pub use body::Body;
pub(crate) use solver::impulse;
pub use step::{ContactStep, Impulse};
pub(crate) use step::{check_law, resolve};
