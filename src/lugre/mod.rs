//! Bristle models: friction that builds up over a small distance, and remembers its path.
//!
//! Before a contact slides it yields like a stiff spring, by micrometres. These laws keep that
//! deflection as a state, which you own. Each is a [`StatefulLaw`](crate::law::StatefulLaw).
//!
//! | Choose | When | Axes |
//! |---|---|---|
//! | [`Dahl`] | one level is enough, as in ball bearings and cables | any |
//! | [`LuGre`] | you need a Stribeck curve and its lag too, as in a servo | any |
//! | [`ElastoPlastic`] | vibration must not make the contact drift, as those two do | one |
//! | [`MaxwellSlip`] | inner hysteresis loops must close | one |
//! | [`Tyre`], which gives a [`RollingTyre`] at each speed | the contact rolls, so that its force grows with the slip ratio | any |
//!
//! Lift-off clears the state. If a state's force is more than 0.1 % above the highest level, as
//! after a change of parameters, the next step or `switch_modes_under` caps it.
//!
//! The bristles' stiffness grows with the load, and so does any force that they hold. For grains
//! and impacts, use [`ElasticCoulomb`](crate::friction::ElasticCoulomb).
//!
//! ```
//! use friction_models::lugre::LuGre;
//! use friction_models::prelude::*;
//!
//! let law = LuGre::new(Stribeck::new(1.5_f64, 1.0, 1e-3)?, 1e5)?;
//! let mut bristles = law.rest_state();
//! let spring = law.step(&mut bristles, 1e-8, 1.0); // 10 nm against a stiffness of 1e5
//! assert!((spring + 1e-3).abs() < 1e-6);
//! assert!((law.step(&mut bristles, 0.1, 1.0) + 1.0).abs() < 1e-12); // sliding
//! # Ok::<(), friction_models::Error>(())
//! ```
//!
//! <div style="overflow-x: auto">
#![cfg_attr(doc, doc = include_str!("../../docs/pictures/hysteresis.svg"))]
//! </div>

mod bristles;
mod cap;
mod dahl;
mod dynamics;
mod elastic_range;
mod elasto_plastic;
mod lift_off;
mod maxwell_slip;
mod maxwell_state;
mod patch;
mod tyre;
#[cfg(feature = "std")]
mod varying;

pub use bristles::LuGre;
pub use dahl::Dahl;
pub use elasto_plastic::ElastoPlastic;
pub use maxwell_slip::MaxwellSlip;
pub use maxwell_state::{Elements, MaxwellState};
pub use tyre::{RollingTyre, Tyre};
#[cfg(feature = "std")]
pub(crate) use varying::Bristles;
