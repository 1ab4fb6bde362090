//! Losses in gears, which grow with the load and depend on which side drives.
//!
//! | Choose | When |
//! |---|---|
//! | [`Gear`] | you need the torques of one stage: spur, planetary or a self-locking worm |
//! | [`Train`], or a list of gears | stages act in series. [`Transmission`] gives the torques of a stage or a train |
//! | [`Drivetrain`] | you step two inertias joined by a gear, which must hold exactly |
//! | [`Backlash`] | the output shaft has play and compliance |
//!
//! ```
//! use friction_models::gear::{Gear, Transmission};
//!
//! let hoist = Gear::new(10.0, 0.8)?;
//! assert_eq!(hoist.input_torque(100.0, 1.0), 12.5); // to lift
//! assert_eq!(hoist.holding_range(100.0), 8.0..=12.5); // to stand still
//! # Ok::<(), friction_models::Error>(())
//! ```

mod backlash;
mod drivetrain;
mod stage;
mod torque;
mod transmission;

pub use backlash::Backlash;
pub use drivetrain::{Drivetrain, GearMode};
pub use stage::Gear;
pub use transmission::{Train, Transmission};
