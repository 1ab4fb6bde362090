//! The tangential force between grains, in world coordinates.

mod batch;
mod single;
mod state;

pub use batch::{GrainBatch, GrainStates};
pub use single::GrainContact;
pub use state::GrainState;
