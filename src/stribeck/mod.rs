//! Friction levels that change with the speed.
//!
//! | Choose | When | Can stick |
//! |---|---|---|
//! | [`Stribeck`] | a lubricated contact falls from a breakaway to a kinetic level, on each axis | yes |
//! | [`Stribeck::rising`] | a sliding bearing grips harder at speed | yes |
//! | [`Tabulated`] | you have measured the curve, or carry over a table from Modelica | yes |
//! | [`Simscape`], [`Drake`], [`BrownMcPhee`] | you must reproduce that tool's or paper's curve | no |
//!
//! Only `Stribeck` can differ between axes. For the rise at high speed, add
//! [`Viscous`](crate::viscous::Viscous). To find the parameters from a log, see `fit`.
//!
//! ```
//! use friction_models::prelude::*;
//! use friction_models::stribeck::Stribeck;
//!
//! let joint = Stribeck::new(1.5_f64, 1.0, 0.01)?.plus(Viscous::new(0.5)?);
//! assert!((joint.force(1e-5) + 1.5).abs() < 1e-5); // near breakaway
//! assert!((joint.force(0.1) + 1.05).abs() < 1e-12); // past the dip
//! assert_eq!(joint.force(2.0), -2.0);
//! # Ok::<(), friction_models::Error>(())
//! ```
//!
//! <div style="overflow-x: auto">
#![cfg_attr(doc, doc = include_str!("../../docs/pictures/friction_curves.svg"))]
//! </div>

mod exponential;
mod isotropic;
mod peaked;
mod tabulated;

pub use exponential::Stribeck;
pub use peaked::{BrownMcPhee, Drake, Simscape};
pub use tabulated::Tabulated;
