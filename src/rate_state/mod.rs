//! Rate-and-state friction, for rock, ice and paper.
//!
//! Friction rises with the logarithm of the speed, and with that of the contacts' age. Choose it
//! for slow sliding over many decades of speed; for machines, [`stribeck`](crate::stribeck) and
//! [`lugre`](crate::lugre) fit better.
//!
//! | Item | Gives |
//! |---|---|
//! | [`RateState`] | the law, with any number of state variables |
//! | [`RateStateParameters`] | its a, b and D, by name |
//! | [`Evolution`] | how the contacts age: the aging, slip, Perrin-Rice-Zheng or Nagata law |
//!
//! `stick_slip::Slider` runs the laboratory's experiments with it.
//!
//! ```
//! use friction_models::law::StatefulLaw;
//! use friction_models::rate_state::{Evolution, RateState, RateStateParameters};
//!
//! let rock = RateState::new(RateStateParameters {
//!     reference_friction: 0.6_f64,
//!     reference_velocity: 1.0,
//!     direct_effect: 0.01,
//!     evolution_effect: 0.015,
//!     slip_distance: 10.0,
//! })?
//! .with_evolution(Evolution::Slip)?;
//! // With b above a, ten times the speed lowers the steady friction.
//! let steady = rock.friction(&rock.steady_state(10.0), 10.0);
//! assert!((steady - (0.6 - 0.005 * 10_f64.ln())).abs() < 1e-15);
//! # Ok::<(), friction_models::Error>(())
//! ```

mod dynamics;
mod evolution;
mod law;
mod nagata;
mod stability;

pub use evolution::Evolution;
pub use law::{RateState, RateStateParameters};
