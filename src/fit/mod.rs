//! From a measured log to a ready law, with no initial guess.
//!
//! Fits speak of *effort*, the force or torque that a drive supplies, which has the sign of the
//! velocity. Any consistent units will do.
//!
//! | You measured | Start from | You get |
//! |---|---|---|
//! | efforts at steady speeds | [`Samples::new`] | a [`Fit`], through a [`Fitter`] |
//! | a log that holds one speed after another | [`DwellLog`] | the same |
//! | any motion against time | [`Trajectory`] | the same, also with inertia, Dahl and LuGre |
//! | a slow effort ramp from rest | [`EffortRamp`] | a [`Breakaway`] level |
//! | friction across a step in velocity | [`VelocityStep`] | a [`RateStateFit`] |
//!
//! ```
//! use friction_models::fit::{Fitter, FrictionModel, Samples};
//! use friction_models::prelude::*;
//!
//! let velocity = [-2.0, -1.0, -0.5, 0.5, 1.0, 2.0];
//! let effort = [-1.81, -1.39, -1.20, 1.21, 1.39, 1.80];
//! let fit = Fitter::automatic().fit(&Samples::new(&velocity, &effort)?)?;
//! println!("{fit}"); // parameters, uncertainties, scores and warnings
//!
//! assert_eq!(fit.model, FrictionModel::CoulombViscous);
//! assert!((fit.law()?.force(1.5) + 1.6).abs() < 0.01);
//! # Ok::<(), friction_models::Error>(())
//! ```
//!
//! # Method
//!
//! Every model is linear in most of its parameters. The search lays a grid over the others,
//! between bounds that it takes from the data, solves for the linear ones at each node by
//! non-negative least squares, and polishes the three best valleys. So levels and slopes are
//! never negative, and the result does not depend on a start.

mod basis;
mod breakaway;
mod choice;
mod design;
mod dwell;
mod estimate;
mod figure;
mod fitter;
mod history;
mod input;
mod loss;
mod model;
mod numerics;
mod parameter;
mod plateau;
mod report;
mod result;
mod samples;
mod score;
mod solved;
mod trajectory;
mod velocity_step;
mod warning;

pub use breakaway::{Breakaway, EffortRamp, Start};
pub use dwell::{Dwell, DwellLog, Settling};
pub use estimate::Estimate;
pub use fitter::Fitter;
pub use loss::Loss;
pub use model::FrictionModel;
pub use parameter::Parameter;
pub use result::{Fit, FittedLaw};
pub use samples::Samples;
pub use score::Score;
pub use trajectory::{Smoothing, Trajectory};
pub use velocity_step::{RateStateFit, VelocityStep};
pub use warning::Warning;
