//! The point of a friction ellipsoid that dissipates the most, in range-safe form.

use crate::numerics::coords::{Coords, VectorOps, norm_by, peak_by};
use crate::numerics::scalar::{Real, nan};

/// `k∘v` for limits `k` and a velocity `v`, held in two factors so that neither overflows.
#[derive(Clone, Copy)]
pub(crate) struct Slip<T> {
    /// The largest speed along an axis that has friction.
    pub(crate) peak: T,
    /// `|k∘v| / peak`.
    pub(crate) norm: T,
}

impl<T: Real> Slip<T> {
    /// `None` where `k∘v` is zero. A velocity that is not finite makes both factors NaN.
    #[inline]
    pub(crate) fn new(limit: impl Fn(usize) -> T + Copy, velocity: &[T]) -> Option<Self> {
        if !velocity.iter().all(|value| value.is_finite()) {
            return Some(Self { peak: nan(), norm: nan() });
        }
        let gripped = |axis: usize| if limit(axis).is_zero() { T::zero() } else { velocity[axis] };
        let peak = peak_by(velocity.len(), gripped);
        (!peak.is_zero()).then(|| Self {
            peak,
            norm: norm_by(velocity.len(), |axis| limit(axis) * (gripped(axis) / peak)),
        })
    }

    /// One component of the unit vector `k∘v / |k∘v|`.
    #[inline]
    pub(crate) fn direction(&self, limit: T, velocity: T) -> T {
        let share = if limit.is_zero() { T::zero() } else { velocity / self.peak };
        limit * share / self.norm
    }
}

/// `−k∘k∘v / |k∘v|`, or zero where `k∘v` is zero.
#[inline]
pub(crate) fn opposing_force<T: Real, V: Coords<T>>(limits: &V, velocity: &V) -> V {
    match Slip::new(|axis| limits.at(axis), velocity.components()) {
        None => limits.scaled(T::zero()),
        Some(slip) => {
            limits.zipped(velocity, |limit, speed| T::zero() - limit * slip.direction(limit, speed))
        }
    }
}

/// How far `force` reaches into the ellipsoid: 1 on its surface. Axes with no limit do not count.
#[inline]
pub(crate) fn utilisation<T: Real, V: Coords<T>>(limits: &V, force: &V) -> T {
    norm_by(limits.dim(), |axis| {
        if limits.at(axis).is_zero() { T::zero() } else { force.at(axis) / limits.at(axis) }
    })
}
