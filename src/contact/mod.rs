//! Friction that truly sticks, for your own loop or engine.
//!
//! [`Body`] is a mass on a surface, which you step with any applied force. Where your engine moves
//! the bodies, [`DryLaw::resolve`](crate::law::DryLaw::resolve) gives the impulse of one contact.
//!
//! ```
//! use friction_models::{contact::Body, friction::StaticKinetic};
//!
//! let floor = StaticKinetic::new(0.5, 0.3)?;
//! let mut parcel = Body::new(1.0, 0.0)?.with_normal_load(9.81)?;
//! for _ in 0..1000 {
//!     parcel.step(&floor, 4.0, 1.0 / 60.0);
//! }
//! assert!(parcel.is_stuck() && parcel.position() == 0.0);
//! # Ok::<(), friction_models::Error>(())
//! ```
//!
//! <div style="overflow-x: auto">
#![cfg_attr(doc, doc = include_str!("../../docs/pictures/incline.svg"))]
//! </div>

mod body;
mod coupling;

pub use body::Body;
