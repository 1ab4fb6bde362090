//! The traits that laws implement, and the combinators that build laws from laws.
//!
//! | You ask | Trait | At rest | For many contacts |
//! |---|---|---|---|
//! | What force acts at this velocity? | [`Law`] | zero, so a loaded body creeps | [`Batch`] |
//! | Does it hold, and if not, what then? | [`DryLaw`] | any force inside the breakaway limit | [`DryBatch`] |
//! | What force acts after this history? | [`StatefulLaw`] | a stiff spring | [`StatefulBatch`] |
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

mod asymmetric;
mod at_load;
mod batch;
mod dry;
pub(crate) mod dry_step;
mod forward;
mod integrated;
mod jacobians;
#[cfg(feature = "alloc")]
pub(crate) mod line;
mod memoryless;
mod model;
mod per_axis;
mod rotated;
mod stateful;
mod sum;

pub use asymmetric::Asymmetric;
pub use at_load::AtLoad;
#[cfg(feature = "rayon")]
pub use batch::sweep;
pub use batch::{Batch, DryBatch, StatefulBatch};
pub use dry::DryLaw;
pub use dry_step::ContactStep;
pub(crate) use dry_step::check_law;
pub(crate) use integrated::integrated_step;
pub use jacobians::StateJacobians;
pub use memoryless::Law;
pub use model::Model;
pub use per_axis::PerAxis;
pub use rotated::Rotated;
pub use stateful::StatefulLaw;
pub(crate) use stateful::rate_and_force;
pub use sum::Sum;

pub use crate::numerics::impulse::Impulse;
