//! Exact sticking for loops and engines.

mod body;
mod coupling;

pub use body::Body;
