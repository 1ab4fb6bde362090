//! The test that a law keeps the traits' contract.

mod dry;
mod point;
mod settings;
mod smooth;
mod stateful;

pub use point::Violation;
pub use settings::Check;
