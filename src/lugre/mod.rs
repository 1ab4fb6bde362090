//! Bristles.

mod bristles;
mod dahl;
mod dynamics;
mod elasto_plastic;
mod maxwell_slip;
mod maxwell_state;

pub use bristles::LuGre;
pub use dahl::Dahl;
pub use elasto_plastic::ElastoPlastic;
pub use maxwell_slip::MaxwellSlip;
pub use maxwell_state::{Elements, MaxwellState};
