//! Reads a law for the quick paths: inlined, in world coordinates, and without errors.
//!
//! Each answer is `None` where the law is not of the kind asked for, or is not valid. The caller
//! then takes its general path.

use super::{Grip, check_law};
use crate::law::DryLaw;
use crate::numerics::coords::{Coords, Square, VectorOps, all_by};
use crate::numerics::ellipsoid::radius;
use crate::numerics::impulse::round_mobility;
use crate::numerics::scalar::{Real, is_float};

impl<'a, T: Real, V: Coords<T>, L: DryLaw<T, V> + ?Sized> Grip<'a, T, V, L> {
    /// Reads a law whose limits span an ellipsoid. Dual numbers always take the general path, since
    /// parameters that are equal or zero in value may differ in derivative.
    #[inline(always)]
    pub(crate) fn quick(law: &'a L, axes: usize, load: T) -> Option<Self> {
        let is_ellipsoid = is_float::<T>()
            && check_law(law, axes).is_ok()
            && (axes == 1 || !law.axes_are_independent());
        if is_ellipsoid {
            Some(Self { law, frame: law.frame(), load, duration: T::one() })
        } else {
            None
        }
    }

    #[inline(always)]
    pub(crate) fn to_local_quickly(&self, world: &V) -> V {
        self.frame.as_ref().map_or_else(|| world.clone(), |frame| world.transformed_back(frame))
    }

    #[inline(always)]
    pub(crate) fn to_world(&self, local: &V) -> V {
        self.frame.as_ref().map_or_else(|| local.clone(), |frame| local.transformed(frame))
    }

    #[inline(always)]
    pub(super) fn breakaway_quickly(&self, push: &V) -> Option<V> {
        valid(self.law.breakaway_limits(&unit(push).0, self.load), push.dim())
    }

    /// The breakaway limit, if it is the same on all axes.
    #[inline(always)]
    pub(crate) fn round_breakaway(&self, push: &V) -> Option<T> {
        radius(&self.breakaway_quickly(push)?)
    }

    /// The sliding limits, and a drag that is the same in all directions.
    #[inline(always)]
    pub(crate) fn sliding_quickly(&self, heading: &V, speed: T) -> Option<(V, T)> {
        let mut damping = V::Matrix::zeroed(heading.dim());
        self.law.add_damping(heading, damping.entries_mut());
        valid(self.law.limits(heading, speed, self.load), heading.dim())
            .zip(round_mobility(&damping))
    }

    /// The sliding limit, if it is the same on all axes and there is no drag.
    #[inline(always)]
    pub(crate) fn round_sliding(&self, heading: &V, speed: T) -> Option<T> {
        let (limits, drag) = self.sliding_quickly(heading, speed)?;
        radius(&limits).filter(|_| drag.is_zero())
    }

    /// Whether a step from the speed `start` to `end` may keep the limits that it started with. It
    /// may unless the curve rises.
    #[inline(always)]
    pub(crate) fn keeps(&self, heading: &V, limits: &V, start: T, end: T) -> bool {
        self.law.limits_are_constant() || {
            let rises = self.law.limits(heading, end, self.load).minus(limits);
            all_by(rises.dim(), |axis| rises.at(axis) * (end - start) <= T::zero())
        }
    }
}

impl<T: Real, V: Coords<T>, L: ?Sized> Clone for Grip<'_, T, V, L> {
    #[inline(always)]
    fn clone(&self) -> Self {
        Self { frame: self.frame.clone(), ..*self }
    }
}

#[inline(always)]
fn valid<T: Real, V: Coords<T>>(limits: V, axes: usize) -> Option<V> {
    let is_valid = limits.dim() == axes && all_by(axes, |axis| limits.at(axis) >= T::zero());
    is_valid.then_some(limits)
}

/// The unit vector and the length of a vector whose square neither overflows nor underflows. It
/// makes no calls, so the compiler drops it for a law that ignores both.
#[inline(always)]
pub(crate) fn unit<T: Real, V: Coords<T>>(vector: &V) -> (V, T) {
    if vector.dim() == 1 {
        let sign = |part: T| if part.is_zero() { T::zero() } else { T::one().copysign(part) };
        return (vector.mapped(sign), vector.at(0).abs());
    }
    let length = vector.inner(vector).sqrt();
    (vector.scaled(if length > T::zero() { T::one() / length } else { T::zero() }), length)
}
