//! The common case that hot calls solve in registers: one limit for all axes, and no drag.

use super::check_law;
use crate::law::DryLaw;
use crate::numerics::coords::{Coords, Square, VectorOps};
use crate::numerics::ellipsoid::radius;
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, sign};

/// A law that may be round. Each answer is `None` where it is not, or where it is not valid, and
/// the caller then takes its general path. For a law of known type, most tests fold away.
pub(crate) struct RoundLaw<'a, L: ?Sized, T> {
    law: &'a L,
    load: T,
}

impl<'a, L: ?Sized, T: Real> RoundLaw<'a, L, T> {
    #[inline(always)]
    pub(crate) fn new<V: Coords<T>>(law: &'a L, axes: usize, load: T) -> Option<Self>
    where
        L: DryLaw<T, V>,
    {
        let is_round = check_law(law, axes).is_ok() && (axes == 1 || !law.axes_are_independent());
        is_round.then_some(Self { law, load })
    }

    #[inline(always)]
    pub(crate) fn breakaway<V: Coords<T>>(&self, heading: &V) -> Option<T>
    where
        L: DryLaw<T, V>,
    {
        limit(&self.law.breakaway_limits(heading, self.load), heading.dim())
    }

    #[inline(always)]
    pub(crate) fn sliding<V: Coords<T>>(&self, heading: &V, speed: T) -> Option<T>
    where
        L: DryLaw<T, V>,
    {
        let mut damping = V::Matrix::zeroed(heading.dim());
        self.law.add_damping(heading, damping.entries_mut());
        // A law that adds nothing leaves true zeros, but a dual number's could hide a derivative.
        let limit = limit(&self.law.limits(heading, speed, self.load), heading.dim());
        limit.filter(|_| damping.vanishes())
    }

    /// Whether a step from `start` to `end` may keep the `limit` that it started with: it may
    /// unless the curve rises.
    #[inline(always)]
    pub(crate) fn keeps<V: Coords<T>>(&self, heading: &V, limit: T, start: T, end: T) -> bool
    where
        L: DryLaw<T, V>,
    {
        self.law.limits_are_constant()
            || (self.law.limits(heading, end, self.load).at(0) - limit) * (end - start) <= T::zero()
    }
}

#[inline(always)]
fn limit<T: Real>(limits: &impl Coords<T>, axes: usize) -> Option<T> {
    (limits.dim() == axes).then(|| radius(limits))?.filter(|&limit| limit >= T::zero())
}

/// The heading and length of a vector that is well within range. It calls nothing, so the compiler
/// drops it for a law that ignores both.
#[inline(always)]
pub(crate) fn unit<T: Real, V: Coords<T>>(vector: &V) -> (V, T) {
    if vector.dim() == 1 {
        return (vector.mapped(sign), vector.at(0).abs());
    }
    let length = vector.inner(vector).sqrt();
    (vector.scaled(if length > T::zero() { T::one() / length } else { T::zero() }), length)
}
