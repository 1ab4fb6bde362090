//! The traits that laws implement, and the combinators that build laws from laws.
//!
//! | You ask | Trait | At rest | One contact's step | For many contacts |
//! |---|---|---|---|---|
//! | What force acts at this velocity? | [`Law`] | zero, so a loaded body creeps | [`Law::resolve_smooth`] | [`Batch`] |
//! | Does it hold, and if not, what then? | [`DryLaw`] | any force inside the breakaway limit | [`DryLaw::resolve`] | [`DryBatch`] |
//! | What force acts after this history? | [`StatefulLaw`] | a stiff spring | [`StatefulLaw::resolve_stateful`] | [`StatefulBatch`] |
//!
//! All three build on [`Model`], work behind `dyn`, and are open to laws of your own.
//!
//! | Combinator | Gives |
//! |---|---|
//! | [`Sum`], from [`Model::plus`] | two laws acting together |
//! | [`Rotated`], from [`Model::rotated`] | a law whose axes turn with the body |
//! | [`AtLoad`], from [`Model::at_load`] | a part that ignores the load |
//! | [`PerAxis`] | one law for each joint of an arm |
//! | [`Asymmetric`] | one law for each direction of an axis |
//!
//! ```
//! use friction_models::law::{Asymmetric, DryLaw, Law, Model};
//! use friction_models::{friction::Coulomb, viscous::Viscous};
//!
//! let seal = Asymmetric::new(Coulomb::new(2.0)?, Coulomb::new(3.0)?).plus(Viscous::new(1.0)?);
//! assert_eq!((seal.force(1.0), seal.force(-1.0)), (-3.0, 4.0));
//! assert_eq!(seal.breakaway_limits(&-1.0, 10.0), 30.0);
//! # Ok::<(), friction_models::Error>(())
//! ```
//!
//! # A law of your own
//!
//! The doc of each trait method begins with its kind:
//!
//! | Kind | Such as | Your override |
//! |---|---|---|
//! | *Describes* | `limits`, `rates`, `frame` | says what the law is. Every caller honours it, and every pointer and combinator forwards it |
//! | *Derived* | `resolve`, `jacobians`, `step` | may only be a faster or more exact way to the same answer. Callers need not use it |
//!
//! Many methods have a plain form and an `_under` form, which takes the load. Steps, batches and
//! simulations call the `_under` form, so that is the one to override. If your answer ignores the
//! load, the plain `state_scale`, `steady_state` and `switch_modes` will do too, since their
//! `_under` forms fall back on them.
//!
//! Run [`Check`] in a test of your law. It finds a wrong Jacobian, friction after lift-off, and an
//! override that disagrees with the methods from which it is derived.

mod asymmetric;
mod at_load;
mod batch;
#[cfg(feature = "alloc")]
mod check;
mod contact_step;
mod description;
mod dry;
pub(crate) mod dry_step;
mod forward;
pub(crate) mod grip;
pub(crate) mod implicit_step;
mod integrated;
mod jacobians;
pub(crate) mod lift_off;
mod memoryless;
mod model;
mod per_axis;
mod rotated;
mod state_scale;
mod stateful;
mod sum;

pub use asymmetric::Asymmetric;
pub use at_load::AtLoad;
#[cfg(feature = "rayon")]
pub(crate) use batch::split;
#[cfg(feature = "rayon")]
pub use batch::sweep;
pub use batch::{Batch, DryBatch, StatefulBatch};
#[cfg(feature = "alloc")]
pub use check::{Check, Violation};
pub use contact_step::ContactStep;
pub(crate) use description::DynDry;
pub use dry::DryLaw;
pub(crate) use grip::check_law;
pub(crate) use integrated::integrated_step;
pub use jacobians::StateJacobians;
pub use memoryless::Law;
pub use model::Model;
pub use per_axis::{JointState, PerAxis};
pub use rotated::Rotated;
pub use stateful::StatefulLaw;
#[cfg(feature = "alloc")]
pub(crate) use stateful::linearise;
pub(crate) use stateful::{rate_and_force, state_size};
pub use sum::Sum;

pub use crate::numerics::impulse::Impulse;
