//! Error control for a contact that holds by creeping.
//!
//! A stiff contact creeps so slowly that an error far below the run's speeds can stand for all of
//! its force, and a step could pass breakaway unseen. So the error in its velocity is also turned
//! into the force that would cause it within the step. It must be small either as a force or
//! against the creep.

use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, epsilon, real};

/// The rounding of the net force, in epsilons of the forces at work. The stages magnify it, and an
/// error control that asked for less would shrink the step without end.
pub(super) const FORCE_ROUNDING: f64 = 50.0;

/// The most relative error in a velocity, however small the force behind it. Bristles have a kink
/// at rest, and steps across it with a larger error feed a jitter that keeps them short for ever.
const LARGEST_CREEP_ERROR: f64 = 0.1;

/// The loosest tolerance on a creep. A step may pass breakaway by about this share of the force.
const LOOSEST_CREEP: f64 = 1e-3;

/// The tolerance on a deflection, over that on the motion. It can be looser, because each slip
/// wipes out the deflection's errors, whereas those of the motion add up.
pub(super) const STATE_SLACK: f64 = 10.0;

/// The relative error allowed in a velocity, however slow. A smooth law's force is its creep. With
/// memory the state holds the force, and the creep need only keep its sign and size.
pub(super) fn creep_tolerance<T: Real>(tolerance: T, has_memory: bool) -> T {
    if has_memory { tolerance.sqrt() } else { tolerance }.min(real(LOOSEST_CREEP))
}

/// The error of one step in a contact's velocity, seen in two ways.
pub(super) struct Creep<T> {
    /// As a share of the forces at work.
    in_force: T,
    /// As a share of the velocity itself.
    in_velocity: T,
}

impl<T: Real> Creep<T> {
    /// `mobility` is how far a force moves the velocity within the step.
    #[inline(always)]
    pub(super) fn of<V: Coords<T>>(
        mobility: V::Matrix,
        [error, start, end]: [V; 3],
        force_scale: T,
    ) -> Self {
        let push = error.transformed(&mobility.inverted());
        let along = |velocity: &V| velocity.inner(&push).abs();
        Self {
            in_force: push.length() / force_scale,
            in_velocity: along(&error) / along(&start).max(along(&end)),
        }
    }

    /// The force behind the error, over the rounding of the forces.
    #[inline(always)]
    pub(super) fn over_rounding(&self) -> T {
        self.in_force / (epsilon::<T>() * real(FORCE_ROUNDING))
    }

    /// The error over the one allowed.
    #[inline(always)]
    pub(super) fn error(&self, tolerance: T, creep_tolerance: T) -> T {
        (self.in_force / tolerance.min(creep_tolerance))
            .min(self.in_velocity / creep_tolerance)
            .max(self.in_velocity / real(LARGEST_CREEP_ERROR))
            .min(self.over_rounding())
    }
}
