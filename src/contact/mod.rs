//! Friction that truly sticks, for your own loop or engine.
//!
//! | Choose | When |
//! |---|---|
//! | [`Body`] | you step one mass on one surface, under any applied force |
//! | [`DryLaw::resolve`](crate::law::DryLaw::resolve) | you move the bodies yourself, and they have one contact, or are the joints of one arm |
//! | [`resolve_smooth`](crate::law::Law::resolve_smooth), [`resolve_stateful`](crate::law::StatefulLaw::resolve_stateful) | the same, with a smooth law or one with memory |
//! | [`DryBatch`](crate::law::DryBatch) | you step thousands of particles, each with one contact |
//! | [`FrictionConstraint`] | your engine sweeps over many contacts that share bodies |
//! | [`GrainContact`], or many in a [`GrainBatch`] | your discrete-element code needs the tangential force between two grains |
//! | [`ContactPlane`] | a contact has a normal in space, and a planar law needs axes across it |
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
mod constraint;
mod grain;
mod held;
mod plane;
mod tangent;

pub use body::Body;
pub use constraint::FrictionConstraint;
pub use grain::{GrainBatch, GrainContact, GrainState, GrainStates};
pub use plane::ContactPlane;
