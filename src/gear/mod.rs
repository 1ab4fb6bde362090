//! Losses in transmissions: stages, trains, backlash, and two inertias joined by a gear.

mod backlash;
mod drivetrain;
mod stage;
mod torque;
mod transmission;

pub use backlash::Backlash;
pub use drivetrain::{Drivetrain, GearMode};
pub use stage::Gear;
pub use transmission::{Train, Transmission};
