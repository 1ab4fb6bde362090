//! The input of one dry step.

use crate::numerics::coords::Coords;
use crate::numerics::scalar::Real;

/// One step of a contact, as [`DryLaw::resolve`](crate::DryLaw::resolve) takes it.
/// Velocities are relative and tangential.
#[derive(Clone, Debug, PartialEq)]
pub struct ContactStep<T: Real, V: Coords<T> = T> {
    /// The velocity before the step. It tells a contact at rest from a sliding one, so pass zero
    /// if the last step ended stuck.
    pub previous_velocity: V,
    /// The velocity that the step would end with if there were no friction.
    pub free_velocity: V,
    /// The change in velocity per unit of impulse: symmetric and positive semi-definite.
    pub inverse_mass: V::Matrix,
    /// The normal load: the normal impulse divided by `dt`.
    pub load: T,
    /// The length of the step.
    pub dt: T,
}

impl<T: Real, V: Coords<T, Matrix: Copy> + Copy> Copy for ContactStep<T, V> {}
