//! Rate-and-state friction.

mod dynamics;
mod evolution;
mod law;
mod stability;

pub use evolution::Evolution;
pub use law::{RateState, RateStateParameters};
