//! A [`Grip`] on one axis, read once for a whole run.
//!
//! A contact reaches rest when its velocity passes through zero, and not when the velocity only
//! touches zero.

use super::Grip;
use super::hold::reserve;
use crate::error::Result;
use crate::law::DynDry;
use crate::numerics::check::Rule;
use crate::numerics::coords::{Coords, Square, VectorOps};
use crate::numerics::scalar::{Real, sign};

/// What a one-axis law does against one direction of motion.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Resistance<T> {
    pub(crate) breakaway: T,
    pub(crate) kinetic: T,
    pub(crate) viscous: T,
}

impl<T: Real> Resistance<T> {
    /// Reads the law at the given speed.
    pub(crate) fn of<V: Coords<T>>(
        law: &DynDry<'_, T, V>,
        direction: T,
        speed: T,
        load: T,
    ) -> Result<Self> {
        let (grip, heading) = (Grip::new(law, load, T::one()), V::filled(1, direction));
        let heading = grip.to_local(&heading);
        let kinetic = grip.sliding_along(&heading, speed)?.at(0);
        let breakaway = grip.breakaway_along(&heading)?.at(0).max(kinetic);
        let viscous = grip.damping(&heading).entries()[0];
        Ok(Self {
            breakaway,
            kinetic,
            viscous: Rule::NonNegative.check("the law's damping", viscous)?,
        })
    }
}

/// A one-axis law at zero speed, in both directions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LineFriction<T> {
    forward: Resistance<T>,
    backward: Resistance<T>,
}

impl<T: Real> LineFriction<T> {
    pub(crate) fn of<V: Coords<T>>(law: &DynDry<'_, T, V>, load: T) -> Result<Self> {
        let against = |direction: T| Resistance::of(law, direction, T::zero(), load);
        Ok(Self { forward: against(T::one())?, backward: against(-T::one())? })
    }

    #[inline(always)]
    pub(crate) fn against(&self, direction: T) -> &Resistance<T> {
        if direction < T::zero() { &self.backward } else { &self.forward }
    }

    /// How much more force in `direction` a stuck contact could take. Below zero it breaks away.
    #[inline(always)]
    pub(crate) fn reserve(&self, direction: T, force: T) -> T {
        reserve(self.against(direction).breakaway, direction * force)
    }

    /// The direction in which a contact at rest sets off under `force`, or zero if it holds.
    #[inline(always)]
    pub(crate) fn departure(&self, force: T) -> T {
        if self.reserve(sign(force), force) < T::zero() { sign(force) } else { T::zero() }
    }

    /// How long a stuck contact holds a force that changes at a nonzero `rate`.
    #[inline(always)]
    pub(crate) fn holding_time(&self, force: T, rate: T) -> T {
        (self.reserve(sign(rate), force) / rate.abs()).max(T::zero())
    }
}

/// Positive once a slide in `direction` has reached rest. A velocity that dips past zero by less
/// than `resolution`, the method's own error, has only touched it.
#[inline(always)]
pub(crate) fn past_rest<T: Real>(direction: T, velocity: T, resolution: T) -> T {
    -direction * velocity - resolution
}
