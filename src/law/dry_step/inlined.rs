//! A law as the quick paths of hot calls read it: inlined, and with no errors to report.

use super::check_law;
use crate::law::DryLaw;
use crate::numerics::coords::{Coords, Square, VectorOps};
use crate::numerics::ellipsoid::radius;
use crate::numerics::impulse::round_mobility;
use crate::numerics::scalar::{Real, is_float, sign};

/// Each answer is `None` where the law is not of the kind asked for, or is not valid, and the caller
/// then takes its general path. For a law of known type, most of these tests fold away.
pub(crate) struct InlinedLaw<'a, L: ?Sized, T> {
    law: &'a L,
    load: T,
}

impl<'a, L: ?Sized, T: Real> InlinedLaw<'a, L, T> {
    /// A law whose limits span an ellipsoid. Dual numbers always take the general path, since
    /// parameters that are equal or zero in value may differ in derivative.
    #[inline(always)]
    pub(crate) fn new<V: Coords<T>>(law: &'a L, axes: usize, load: T) -> Option<Self>
    where
        L: DryLaw<T, V>,
    {
        let is_ellipsoid =
            check_law(law, axes).is_ok() && (axes == 1 || !law.axes_are_independent());
        (is_float::<T>() && is_ellipsoid).then_some(Self { law, load })
    }

    #[inline(always)]
    pub(crate) fn breakaway<V: Coords<T>>(&self, heading: &V) -> Option<V>
    where
        L: DryLaw<T, V>,
    {
        valid(self.law.breakaway_limits(heading, self.load), heading.dim())
    }

    /// The sliding limits, and a drag that is the same in all directions.
    #[inline(always)]
    pub(crate) fn sliding<V: Coords<T>>(&self, heading: &V, speed: T) -> Option<(V, T)>
    where
        L: DryLaw<T, V>,
    {
        let mut damping = V::Matrix::zeroed(heading.dim());
        self.law.add_damping(heading, damping.entries_mut());
        valid(self.law.limits(heading, speed, self.load), heading.dim())
            .zip(round_mobility(&damping))
    }

    /// The one sliding limit of a round law without drag.
    #[inline(always)]
    pub(crate) fn round_sliding<V: Coords<T>>(&self, heading: &V, speed: T) -> Option<T>
    where
        L: DryLaw<T, V>,
    {
        let (limits, drag) = self.sliding(heading, speed)?;
        radius(&limits).filter(|_| drag.is_zero())
    }

    /// Whether a step from the speed `start` to `end` may keep the limits that it started with. It
    /// may unless the curve rises.
    #[inline(always)]
    pub(crate) fn keeps<V: Coords<T>>(&self, heading: &V, limits: &V, start: T, end: T) -> bool
    where
        L: DryLaw<T, V>,
    {
        self.law.limits_are_constant() || {
            let rises = self.law.limits(heading, end, self.load).minus(limits);
            rises.components().iter().all(|&rise| rise * (end - start) <= T::zero())
        }
    }
}

#[inline(always)]
fn valid<T: Real, V: Coords<T>>(limits: V, axes: usize) -> Option<V> {
    let is_valid =
        limits.dim() == axes && limits.components().iter().all(|&limit| limit >= T::zero());
    is_valid.then_some(limits)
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
