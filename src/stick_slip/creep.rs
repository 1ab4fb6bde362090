//! Error control for a contact that holds by creeping.
//!
//! A stiff contact creeps so slowly that a velocity error far below the run's typical speeds can
//! correspond to its whole force. A step could then pass breakaway unnoticed. So the velocity error
//! is also converted to the force that would cause it within the step. Either that force must be
//! small against the other forces, or the velocity error small against the creep velocity.

use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, epsilon, real};

/// The rounding error of the net force, in epsilons of the force scale. It allows for magnification
/// by the integrator's stages. Asking for a smaller error would shrink the step without end.
pub(super) const FORCE_ROUNDING: f64 = 50.0;

/// The largest relative error allowed in a velocity, however small the corresponding force. Bristle
/// equations have a kink at zero velocity. Steps across it with a larger error sustain a numerical
/// jitter that keeps all later steps short.
const LARGEST_CREEP_ERROR: f64 = 0.1;

/// The upper bound on the relative tolerance of a creep velocity. A step may overshoot breakaway by
/// about this share of the force.
const LOOSEST_CREEP: f64 = 1e-3;

/// The tolerance on a deflection, as a multiple of that on the motion. It can be looser, because
/// each slip erases the deflection's errors, whereas those of the motion add up.
pub(super) const STATE_SLACK: f64 = 10.0;

/// The relative error allowed in a creep velocity. A smooth law's force follows from that velocity,
/// so it needs the full tolerance. With memory the force follows from the state, and the square
/// root of the tolerance is enough.
pub(super) fn creep_tolerance<T: Real>(tolerance: T, has_memory: bool) -> T {
    if has_memory { tolerance.sqrt() } else { tolerance }.min(real(LOOSEST_CREEP))
}

/// The error of one step in a contact's velocity, seen in two ways.
pub(super) struct Creep<T> {
    /// The force that would cause the error, as a share of the force scale.
    in_force: T,
    /// The error as a share of the velocity itself.
    in_velocity: T,
}

impl<T: Real> Creep<T> {
    /// `mobility` is the change in velocity within the step, per unit of force.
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

    /// The force that would cause the error, divided by the rounding error of the forces.
    #[inline(always)]
    pub(super) fn over_rounding(&self) -> T {
        self.in_force / (epsilon::<T>() * real(FORCE_ROUNDING))
    }

    /// The error divided by the error allowed.
    #[inline(always)]
    pub(super) fn error(&self, tolerance: T, creep_tolerance: T) -> T {
        (self.in_force / tolerance.min(creep_tolerance))
            .min(self.in_velocity / creep_tolerance)
            .max(self.in_velocity / real(LARGEST_CREEP_ERROR))
            .min(self.over_rounding())
    }
}
