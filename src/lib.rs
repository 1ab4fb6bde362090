//! Friction for simulators, physics engines and servo controllers. Bodies truly stick, nothing is
//! NaN at rest, and stiff contacts stay stable at any time step.
//!
//! **New here? Start with the [tutorial](guide::tutorial).** It is the first page of the
//! [manual](guide).
//!
//! Most programs want [`Body::step`], which moves one mass in your own loop:
//!
//! ```
//! use friction_models::prelude::*;
//!
//! // A box of 1 kg, with a static coefficient of 0.5 and a kinetic one of 0.3.
//! let floor = StaticKinetic::new(0.5, 0.3)?;
//! let mut body = Body::new(1.0, 0.0)?.with_normal_load(9.81)?;
//!
//! // It takes 4.9 N to move it, so a push of 3 N moves it by exactly nothing.
//! let friction = body.step(&floor, 3.0, 0.01);
//! assert_eq!((friction, body.position()), (-3.0, 0.0));
//! # Ok::<(), friction_models::Error>(())
//! ```
//!
//! # Where to look
//!
//! | Module | Holds | Choose it for |
//! |---|---|---|
//! | [`friction`] | anisotropic Coulomb and static/kinetic friction | dry contacts |
//! | [`stribeck`] | levels that change with the speed | lubricated joints, measured curves |
//! | [`viscous`] | drag | dampers, or to add to any law |
//! | [`lugre`] | LuGre, Dahl and other bristle models | motion where micrometres matter |
//! | [`stick_slip`] | the spring-block and its relatives | whole runs, their cycles and stability |
//!
//! Around them stand:
//!
//! | Module | Choose it to |
//! |---|---|
//! | [`contact`] | make things truly stick in your own loop or engine |
//! | [`law`] | combine laws, run them in batches, or write your own |
//! | [`config`] | choose a law at run time, as from a settings file |
//! | [`rate_state`] | model rock, ice or paper |
//! | [`gear`] | model a gearbox |
//! | [`compensation`] | cancel friction in a controller |
//! | [`fit`] | find parameters from a log |
//!
//! The [`prelude`] has the traits and the common types.
//!
//! # Conventions
//!
//! - A law returns the force on the moving body, so it opposes the relative velocity.
//! - Dry levels scale with the normal load, which is 1 unless you pass one. Viscous terms do not.
//! - Any consistent units will do, and torque works like force.
//! - Everything but [`fit`] is generic over the scalar ([`Real`]), and laws over the vector type
//!   ([`Coords`]).
//! - Constructors check their input. Hot calls return no `Result` and do not allocate at fixed
//!   sizes; NaN in gives NaN out.
//!
//! # Features
//!
//! | Feature | Gives |
//! |---|---|
//! | `std` (default) | all of `alloc`, SIMD batches and [`fit`] |
//! | `alloc` | dynamic vectors, the simulations, [`config`] and [`law::Check`] |
//! | `libm` | float functions without `std`; one of the two is required |
//! | `rayon` | batches and sweeps on several threads |
//! | `serde` | storing laws, states and results, checked on loading |
//! | `approx` | approximate comparison of results |

#![cfg_attr(not(feature = "std"), no_std)]
#![cfg_attr(docsrs, feature(doc_cfg))]
#![forbid(unsafe_code)]
#![warn(missing_docs, missing_debug_implementations, unreachable_pub)]

#[cfg(not(any(feature = "std", feature = "libm")))]
compile_error!("friction-models needs float functions: enable the `std` or the `libm` feature");

#[cfg(feature = "alloc")]
extern crate alloc;
// The kernels' unit tests include tests/simd, which names the crate as a user would.
#[cfg(test)]
extern crate self as friction_models;

#[cfg(feature = "approx")]
mod approximate;
pub mod compensation;
#[cfg(feature = "alloc")]
pub mod config;
pub mod contact;
mod error;
#[cfg(feature = "std")]
pub mod fit;
pub mod friction;
pub mod gear;
pub mod guide;
pub mod law;
pub mod lugre;
mod numerics;
pub mod rate_state;
#[cfg(feature = "std")]
mod simd;
#[cfg(feature = "alloc")]
pub mod stick_slip;
#[cfg(feature = "serde")]
mod stored;
pub mod stribeck;
pub mod viscous;

pub use nalgebra;

// Each type is documented in its module. These shorter paths are released, and gain no new names.
pub use compensation::{BreakawayFeedforward, Feedforward};
pub use contact::Body;
pub use error::{Error, Result};
pub use friction::{Coulomb, StaticKinetic, Transition};
pub use gear::{Backlash, Drivetrain, Gear, GearMode, Train, Transmission};
#[cfg(feature = "rayon")]
pub use law::sweep;
pub use law::{Asymmetric, DryLaw, Law, Model, Rotated, StateJacobians, StatefulLaw, Sum};
pub use law::{Batch, ContactStep, Impulse, StatefulBatch};
pub use lugre::{Dahl, ElastoPlastic, Elements, LuGre, MaxwellSlip, MaxwellState};
pub use numerics::coords::{Coords, Square};
pub use numerics::scalar::Real;
pub use rate_state::{Evolution, RateState, RateStateParameters};
#[cfg(feature = "alloc")]
pub use stick_slip::{
    Chain, ChainRun, Cycle, CycleEstimate, Drive, Energy, Event, EventKind, Run, Sample, Slider,
    SliderRun, SliderSample, SlipEvent, SpringBlock, Stability,
};
pub use stribeck::{BrownMcPhee, Drake, Simscape, Stribeck, Tabulated};
pub use viscous::Viscous;

/// The traits and the common types, for a glob import.
///
/// It leaves out `Real`, `Error` and `Result`, which would collide with other crates' globs.
pub mod prelude {
    pub use crate::{Asymmetric, Batch, DryLaw, Law, Model, StatefulBatch, StatefulLaw};
    pub use crate::{Backlash, Drivetrain, Gear, GearMode, Transmission};
    pub use crate::{Body, ContactStep};
    pub use crate::{BreakawayFeedforward, Feedforward};
    #[cfg(feature = "alloc")]
    pub use crate::{Chain, Drive, Slider, SpringBlock};
    pub use crate::{Coulomb, Dahl, LuGre, StaticKinetic, Stribeck, Transition, Viscous};
    pub use crate::{ElastoPlastic, Evolution, MaxwellSlip, RateState, RateStateParameters};
}

/// Makes the README's program a doctest.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
