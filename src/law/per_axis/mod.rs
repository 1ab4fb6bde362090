//! One law for each axis.

mod memory;
mod memoryless;

pub use memory::JointState;
pub use memoryless::PerAxis;
