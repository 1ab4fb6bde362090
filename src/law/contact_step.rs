//! The input of one contact's step.

use crate::error::Result;
use crate::numerics::check::{self, Rule};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::impulse::{InverseMass, round_mobility};
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, huge};

/// One step of a contact, as [`resolve`](crate::DryLaw::resolve),
/// [`resolve_smooth`](crate::Law::resolve_smooth) and
/// [`resolve_stateful`](crate::StatefulLaw::resolve_stateful) take it. Velocities are relative and
/// tangential.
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

impl<T: Real, V: Coords<T>> ContactStep<T, V> {
    /// Checks every field, and gives the inverse mass.
    pub(super) fn checked(&self) -> Result<InverseMass<T, V>> {
        let axes = self.free_velocity.dim();
        check::vector("previous velocity", axes, self.previous_velocity.components())?;
        Rule::Finite.check_each("free velocity", self.free_velocity.components())?;
        Rule::Finite.check("load", self.load)?;
        Rule::NonNegative.check("dt", self.dt)?;
        InverseMass::checked(axes, &self.inverse_mass)
    }

    /// See [`VectorOps::copied`].
    #[inline(always)]
    pub(crate) fn copied(&self) -> Self {
        let (previous_velocity, free_velocity) =
            (self.previous_velocity.copied(), self.free_velocity.copied());
        Self { previous_velocity, free_velocity, inverse_mass: self.inverse_mass.clone(), ..*self }
    }

    /// `1 / mass`, for a quick path. `None` unless the lengths agree and the mass is the same in
    /// all directions.
    #[inline(always)]
    pub(super) fn round_mobility(&self) -> Option<T> {
        let axes = self.free_velocity.dim();
        let has_lengths = self.previous_velocity.dim() == axes && self.inverse_mass.has_size(axes);
        if has_lengths { round_mobility(&self.inverse_mass) } else { None }
    }

    /// `dt` times [`round_mobility`](Self::round_mobility). `None` also if `dt` or the previous
    /// velocity is out of range.
    #[inline(always)]
    pub(super) fn round_gain(&self) -> Option<T> {
        let (mobility, previous) = (self.round_mobility()?, &self.previous_velocity);
        (self.dt > T::zero() && previous.inner(previous) < huge()).then(|| self.dt * mobility)
    }
}
