//! The answer of every impulse solver.

use crate::error::Result;
use crate::numerics::check;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::Real;

/// What friction does over one step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[non_exhaustive]
pub struct Impulse<V> {
    /// The impulse on the moving body, viscous part included.
    pub impulse: V,
    /// The relative velocity after the step.
    pub velocity: V,
    /// Whether friction holds. If so, the velocity is exactly zero on every axis with friction.
    /// A contact that only passes through rest, under a force beyond breakaway, is not stuck.
    pub stuck: bool,
}

impl<V> Impulse<V> {
    /// See [`VectorOps::copied`].
    #[inline(always)]
    pub(crate) fn copied<T: Real>(&self) -> Self
    where
        V: Coords<T>,
    {
        Self { impulse: self.impulse.copied(), velocity: self.velocity.copied(), stuck: self.stuck }
    }

    pub(crate) fn checked<T: Real>(self) -> Result<Self>
    where
        V: Coords<T>,
    {
        check::no_overflow("impulse", self.impulse.components())?;
        check::no_overflow("velocity", self.velocity.components())?;
        Ok(self)
    }
}
