//! Anisotropic Coulomb friction, either as a smooth force or with exact sticking.
//!
//! Each axis has a limit, and together the limits span an ellipsoid. While the contact slides,
//! friction is the force on that ellipsoid that dissipates the most.
//!
//! | Choose | When |
//! |---|---|
//! | [`Coulomb`] | one level per axis is enough. It is a smooth force for an ODE solver, and it can stick |
//! | [`StaticKinetic`] | starting takes more force than sliding, as in stick-slip. It can only stick |
//! | [`ElasticCoulomb`] | the contact yields like a spring before it slips, under a load that changes: grains, bolted joints |
//! | [`Transition`] | your solver needs another shape for the rise of `Coulomb`'s force from rest |
//! | [`Coulomb::rolling`], [`Coulomb::twisting`] | the resistance is a torque |
//! | [`Coulomb::disc`], [`StaticKinetic::disc`] | a flat body slides and spins at once |
//! | [`Coulomb::capstan`] | a rope, belt or tendon is wrapped round a drum |
//!
//! For a level that changes with the speed, see [`stribeck`](crate::stribeck).
//!
//! ```
//! use friction_models::friction::Coulomb;
//! use friction_models::law::Law;
//!
//! let skate = Coulomb::new([0.25, 1.0])?.with_transition_velocity(0.5)?;
//! assert_eq!(skate.force([2.0, 0.0]), [-0.25, 0.0]); // gliding
//! assert_eq!(skate.force([0.0, 2.0]), [0.0, -1.0]); // skidding
//! assert_eq!(skate.force([0.0, 0.25]), [0.0, -0.5]); // halfway through the transition
//! # Ok::<(), friction_models::Error>(())
//! ```

mod capstan;
mod coulomb;
mod elastic;
mod lever_arm;
pub(crate) mod ramp;
mod static_kinetic;
mod transition;

pub use coulomb::Coulomb;
pub use elastic::ElasticCoulomb;
pub use static_kinetic::StaticKinetic;
pub use transition::Transition;
