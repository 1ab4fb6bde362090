//! Fits a friction law to a measured log, with no initial guess.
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
//! | friction under holds, several steps or any other drive | [`RecordedDrive`] | the same |
//!
//! Read a fit's [causes](Fit::causes) and [`Warning`]s before you use its law. They name what the
//! model lacks, such as an inertia or a delay, and intervals that cannot be trusted.
//! [`Fitter::select_model`] finds and fits the missing terms by itself.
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
//! Every model is linear in most of its parameters. The search lays a grid over the nonlinear ones,
//! between bounds taken from the data, and solves for the linear ones at each node by non-negative
//! least squares. It then refines the three best local minima by Levenberg-Marquardt. So levels and
//! slopes are never negative, and no starting point is needed.

mod breakaway;
mod cross_validation;
mod data;
mod diagnose;
mod estimate;
mod figure;
mod fitter;
mod fitting;
mod model;
mod model_selection;
mod numerics;
mod parameter;
mod profile;
mod report;
mod result;
mod rock;
mod score;
mod solve;
mod validation;

pub use breakaway::{Breakaway, EffortRamp, Start};
pub use data::angle::unwrap_angles;
pub use data::dwell::{Dwell, DwellLog, Settling};
pub use data::samples::Samples;
pub use data::trajectory::{Smoothing, Trajectory};
pub use diagnose::cause::Cause;
pub use diagnose::warning::Warning;
pub use estimate::Estimate;
pub use fitter::Fitter;
pub use model::FrictionModel;
pub use model_selection::{ModelSelection, Term};
pub use parameter::{Parameter, Ratio};
pub use result::{Fit, FittedLaw, LoadedLaw};
pub use rock::{RateStateFit, RecordedDrive, VelocityStep};
pub use score::Score;
pub use solve::loss::Loss;
