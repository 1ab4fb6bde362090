//! The rule by which a contact on one axis leaves rest and reaches it.
//!
//! It leaves rest when the force exceeds the breakaway limit of that direction, and not when the
//! force equals it. It reaches rest when its velocity passes through zero, and not when the
//! velocity only touches zero. The spring-block's methods and the chain all ask here, so that they
//! agree.

use super::DryLaw;
use crate::error::Result;
use crate::numerics::check::Rule;
use crate::numerics::coords::{Coords, VectorOps};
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
        law: &dyn DryLaw<T, V>,
        direction: T,
        speed: T,
        load: T,
    ) -> Result<Self> {
        let (heading, valid) = (V::filled(1, direction), Rule::NonNegative);
        let kinetic = valid.check("the law's limit", law.limits(&heading, speed, load).at(0))?;
        let breakaway = law.breakaway_limits(&heading, load).at(0);
        // A force that beats breakaway but not the sliding level could not move the body.
        let breakaway = valid.check("the law's breakaway limit", breakaway)?.max(kinetic);
        let mut viscous = [T::zero()];
        law.add_damping(&heading, &mut viscous);
        Ok(Self { breakaway, kinetic, viscous: valid.check("the law's damping", viscous[0])? })
    }
}

/// A one-axis law at zero speed, in both directions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LineFriction<T> {
    forward: Resistance<T>,
    backward: Resistance<T>,
}

impl<T: Real> LineFriction<T> {
    pub(crate) fn of<V: Coords<T>>(law: &dyn DryLaw<T, V>, load: T) -> Result<Self> {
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
        self.against(direction).breakaway - direction * force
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
