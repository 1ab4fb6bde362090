//! Any built-in law as one type, chosen at run time: from a settings file, a menu or a script.
//!
//! ```
//! # #[cfg(feature = "serde")] {
//! use friction_models::{config::AnyLaw, prelude::*};
//!
//! let law: AnyLaw<f64, [f64; 2]> = toml::from_str("
//!     law = 'stribeck'
//!     breakaway = 0.7
//!     kinetic = [0.4, 0.2]
//!     stribeck_velocity = 0.03
//!     viscous = 2.5")?;
//! let (mut body, mut state) = (Body::new(1.0, [0.0, 0.0])?, law.rest_state());
//! law.step_body(&mut body, &mut state, [0.6, 0.0], 0.01)?;
//! assert!(body.is_stuck());
//!
//! let oiled = law.with_parameter("breakaway", 0.5)?;
//! oiled.step_body(&mut body, &mut state, [0.6, 0.0], 0.01)?;
//! assert!(!body.is_stuck());
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Laws and their keys
//!
//! Each key is a parameter of that law's type, whose page gives its unit, range and default. A key
//! in **bold** has a value for each axis, and takes a list or one number for all.
//!
//! | `law` | Kind | Required keys | Optional keys |
//! |---|---|---|---|
//! | [`viscous`](crate::Viscous) | dry | **`viscous`** | `smooth` |
//! | [`coulomb`](crate::Coulomb) | dry | **`kinetic`** | **`transition_velocity`**, `transition`, `smooth` |
//! | [`static_kinetic`](crate::StaticKinetic) | dry | **`breakaway`**, **`kinetic`** | |
//! | [`stribeck`](crate::Stribeck) | dry | **`breakaway`**, **`kinetic`**, `stribeck_velocity` | `shape`, `rising`, **`transition_velocity`**, `transition`, `smooth` |
//! | [`tabulated`](crate::Tabulated) | dry | the lists `speeds` and `levels` | `breakaway`, `transition_velocity`, `smooth` |
//! | [`simscape`](crate::Simscape) | smooth | `breakaway`, `kinetic`, `breakaway_velocity` | |
//! | [`drake`](crate::Drake), [`brown_mcphee`](crate::BrownMcPhee) | smooth | `breakaway`, `kinetic`, `transition_velocity` | |
//! | [`dahl`](crate::Dahl) | memory | **`kinetic`**, `stiffness` | `shape` |
//! | [`lugre`](crate::LuGre) | memory | **`breakaway`**, **`kinetic`**, `stribeck_velocity`, `stiffness` | `shape`, `rising`, `bristle_damping`, `damping_velocity` |
//! | [`tyre`](crate::lugre::Tyre) | memory | those of `lugre`, and `patch_length` | those of `lugre`, `rolling_speed`, **`slip_stiffness`**, `elastic_share` |
//! | [`elastic_coulomb`](crate::friction::ElasticCoulomb) | memory | **`kinetic`**, `stiffness` | `damping` |
//! | [`elasto_plastic`](crate::ElastoPlastic) | memory, one axis | those of `lugre`, and `elastic_limit` | those of `lugre` |
//! | [`maxwell_slip`](crate::MaxwellSlip) | memory, one axis | `breakaway`, `kinetic`, `stribeck_velocity`, `attraction`, the lists `stiffnesses` and `weights` | `shape`, `rising` |
//! | [`rate_state`](crate::RateState) | memory, one axis | `reference_friction`, `reference_velocity`, `direct_effect`; `evolution_effect` and `slip_distance`, as lists for several state variables | `evolution`, `stress_weakening`, `regularized` |
//!
//! | Key | Value |
//! |---|---|
//! | **`viscous`** | drag, which goes with any law |
//! | `smooth` | `true` makes a dry law a smooth one, which creeps below its transition velocity. A dry law ignores the transition keys |
//! | `rising` | `true` makes the curve [rise](crate::Stribeck::rising) from `breakaway` at rest to `kinetic` at speed |
//! | `transition` | `'linear'`, `'polynomial'` or `'tanh'` |
//! | `evolution` | `'aging'`, `'slip'`, `'perrin_rice_zheng'` or `'nagata'`. The last needs `stress_weakening`, which the others ignore |
//! | `axes` | the number of axes, up to 1,024, with any law. It is needed only for a `DVector` where no key has a list with one value per axis; the default is then 1 |
//!
//! Names of laws, keys and words ignore case, `_`, `-` and spaces, so `LuGre` and `StaticKinetic`
//! work too. With the `serde` feature a law loads from such a table, and saves the keys that it was
//! given. That needs a self-describing format, such as TOML or JSON. A type such as `LuGre` is
//! stored in another, nested form: load it as that type, and convert it with `From`.

mod any_law;
mod build;
mod convert;
mod describe;
mod kinds;
mod parts;
mod settings;
mod state;
mod value;

pub use any_law::AnyLaw;
pub use kinds::{AnyDry, AnySmooth, AnyStateful};
#[cfg(feature = "serde")]
pub(crate) use settings::is_same_name;
pub use state::AnyState;
pub use value::Value;
