//! What a contact at rest can hold, where its limits span a ball or an ellipsoid.
//!
//! A force exactly on the limit holds, and a larger one breaks away. A contact with no friction is
//! never stuck, not even under a force of zero.

use super::{Grip, unit};
use crate::error::Result;
use crate::law::DryLaw;
use crate::numerics::coords::{Coords, VectorOps, sum_by};
use crate::numerics::ellipsoid::{has_free_axis, level, radius, with_friction};
use crate::numerics::impulse::{Impulse, InverseMass};
use crate::numerics::scalar::{Real, in_safe_range};

/// Whether a round limit holds `force`. The caller keeps the square of `limit` within range.
#[inline(always)]
pub(crate) fn ball_holds<T: Real, V: Coords<T>>(limit: T, force: &V) -> bool {
    force.inner(force) <= limit * limit
}

/// How much more than `push` a limit could take. Below zero the contact breaks away.
#[inline(always)]
pub(super) fn reserve<T: Real>(limit: T, push: T) -> T {
    limit - push
}

impl<T: Real, V: Coords<T>> Grip<'_, T, V> {
    /// Zero on each frictionless axis, along which a contact glides even while it holds.
    ///
    /// The only axis of a one-axis law is never frictionless, since its other direction may have
    /// friction. Nor is any axis if all limits are zero, since a load or a speed may bring them
    /// back.
    pub(crate) fn friction_axes(&self, push: &V, velocity: &V) -> Result<V> {
        let all = push.mapped(|_| T::one());
        if push.dim() == 1 {
            return Ok(all);
        }
        let mut limits = self.breakaway(push)?;
        if has_free_axis(&limits) {
            limits = limits.added(&self.sliding(velocity, push)?);
        }
        Ok(if limits.all_zero() { all } else { limits })
    }

    /// Whether `velocity` is zero on every axis where `friction_axes` is not.
    pub(crate) fn is_at_rest(&self, friction_axes: &V, velocity: &V) -> bool {
        let slip = friction_axes.zipped(velocity, with_friction);
        slip.all_zero() || slip.length() <= self.frame_rounding(velocity)
    }

    pub(crate) fn holds(&self, force: &V) -> Result<bool> {
        let limits = self.breakaway(force)?;
        Ok(!limits.all_zero() && overload(&limits, force) <= T::zero())
    }

    /// A number that rises through zero where `force` becomes more than friction can hold.
    #[cfg(feature = "alloc")]
    pub(crate) fn overload(&self, force: &V) -> Result<T> {
        Ok(overload(&self.breakaway(force)?, force))
    }

    /// The impulse that brings the velocity `free` to rest, if the limits against `push` can give
    /// it. `free` was computed from velocities as large as `speed`, which sets its rounding.
    pub(crate) fn stop(
        &self,
        mass: &InverseMass<T, V>,
        push: &V,
        free: &V,
        speed: T,
    ) -> Result<Option<Impulse<V>>> {
        Ok(mass.hold(&self.breakaway(push)?, free, speed))
    }
}

impl<T: Real, V: Coords<T>, L: DryLaw<T, V> + ?Sized> Grip<'_, T, V, L> {
    /// The quick form of [`holds`](Grip::holds), for a force in world coordinates. `true` is
    /// certain. `false` may be wrong if an axis is frictionless, or a square overflows or
    /// underflows.
    #[inline(always)]
    pub(crate) fn surely_holds(&self, force: &V) -> bool {
        self.breakaway_quickly(force).is_some_and(
            #[inline(always)]
            |limits| match radius(&limits) {
                Some(limit) => ball_holds(limit, force) && in_safe_range(limit * limit),
                None => {
                    let local = self.to_local_quickly(force);
                    let square = |axis: usize| (local.at(axis) / limits.at(axis)).powi(2);
                    sum_by(force.dim(), square) <= T::one()
                }
            },
        )
    }

    /// Whether `force` holds, or `None` where `surely_holds` could give a wrong `false`.
    #[inline(always)]
    pub(crate) fn holds_quickly(&self, force: &V) -> Option<bool> {
        let limits = self.breakaway_quickly(force)?;
        let (sliding, _) = self.sliding_quickly(&unit(force).0, T::zero())?;
        let is_sure = |axis: usize| {
            sliding.at(axis) <= limits.at(axis) && in_safe_range(limits.at(axis).powi(2))
        };
        (0..force.dim()).all(is_sure).then(|| self.surely_holds(force))
    }
}

/// How far `force` exceeds the limits. On one axis it is a force, so that it crosses zero even for
/// a limit of zero. On several it is a share of the limits.
fn overload<T: Real, V: Coords<T>>(limits: &V, force: &V) -> T {
    if force.dim() == 1 {
        -reserve(limits.at(0), force.at(0).abs())
    } else {
        level(limits, force) - T::one()
    }
}
