//! Feed-forward for controllers: the effort that cancels the friction a move is expected to meet.
//!
//! *Effort* is the force or torque that the drive supplies, so it has the sign of the velocity.
//!
//! | Choose | When |
//! |---|---|
//! | [`Feedforward`] | the usual choice: it supplies a law's force at the commanded velocity, with a gain and a limit |
//! | [`BreakawayFeedforward`] | moves still start late: it adds the breakaway level until the joint has moved |
//!
//! ```
//! use friction_models::compensation::Feedforward;
//! use friction_models::prelude::*;
//!
//! let joint = Coulomb::new(2.0)?.plus(Viscous::new(1.0)?);
//! let assist = Feedforward::new(joint).with_gain(0.75)?;
//! assert_eq!(assist.effort(2.0), 3.0);
//! # Ok::<(), friction_models::Error>(())
//! ```

mod breakaway;
mod feedforward;

pub use breakaway::BreakawayFeedforward;
pub use feedforward::Feedforward;
