//! The friction ellipsoid: its frictionless axes, and its point that dissipates the most.

use crate::numerics::coords::{Coords, VectorOps, all_by, norm_by, peak_by};
use crate::numerics::scalar::{Real, epsilon, is_float, nan};

/// `value` on an axis whose limit is `limit`, or zero if that axis is frictionless. Such an axis
/// carries no force, and its speed does not count as sliding.
#[inline(always)]
pub(crate) fn with_friction<T: Real>(limit: T, value: T) -> T {
    if limit.is_zero() { T::zero() } else { value }
}

/// `value` on a frictionless axis, and zero on any other.
#[inline(always)]
pub(crate) fn without_friction<T: Real>(limit: T, value: T) -> T {
    if limit.is_zero() { value } else { T::zero() }
}

/// The radius, if the ellipsoid is a ball. Dual numbers that are equal in value may differ in
/// derivative, and so make no ball.
#[inline(always)]
pub(crate) fn radius<T: Real>(limits: &impl Coords<T>) -> Option<T> {
    let is_ball = all_by(limits.dim(), |axis| {
        axis == 0 || (is_float::<T>() && limits.at(axis) == limits.at(0))
    });
    is_ball.then(|| limits.at(0))
}

#[inline(always)]
pub(crate) fn has_free_axis<T: Real>(limits: &impl Coords<T>) -> bool {
    limits.components().iter().any(|limit| limit.is_zero())
}

/// `k∘v` for limits `k` and a velocity `v`, held in two factors so that neither overflows.
#[derive(Clone, Copy)]
pub(crate) struct WeightedSlip<T> {
    /// The largest speed along an axis that has friction.
    pub(crate) peak: T,
    /// `|k∘v| / peak`.
    pub(crate) norm: T,
}

impl<T: Real> WeightedSlip<T> {
    /// `None` where `k∘v` is zero. A velocity that is not finite makes both factors NaN.
    #[inline]
    pub(crate) fn new(limit: impl Fn(usize) -> T + Copy, velocity: &[T]) -> Option<Self> {
        if !velocity.iter().all(|value| value.is_finite()) {
            return Some(Self { peak: nan(), norm: nan() });
        }
        let sliding = |axis: usize| with_friction(limit(axis), velocity[axis]);
        let peak = peak_by(velocity.len(), sliding);
        (!peak.is_zero()).then(|| Self {
            peak,
            norm: norm_by(velocity.len(), |axis| limit(axis) * (sliding(axis) / peak)),
        })
    }

    /// One component of the unit vector `k∘v / |k∘v|`.
    #[inline]
    pub(crate) fn direction(&self, limit: T, velocity: T) -> T {
        limit * with_friction(limit, velocity / self.peak) / self.norm
    }
}

/// `−k∘k∘v / |k∘v|`, or zero where `k∘v` is zero.
#[inline]
pub(crate) fn opposing_force<T: Real, V: Coords<T>>(limits: &V, velocity: &V) -> V {
    match WeightedSlip::new(|axis| limits.at(axis), velocity.components()) {
        None => limits.scaled(T::zero()),
        Some(slip) => {
            limits.zipped(velocity, |limit, speed| T::zero() - limit * slip.direction(limit, speed))
        }
    }
}

/// `vector` in units of the limits, which makes the ellipsoid a unit sphere. Frictionless axes
/// give zero.
#[inline]
pub(crate) fn in_units_of<T: Real, V: Coords<T>>(limits: &V, vector: &V) -> V {
    limits.zipped(vector, |limit, value| with_friction(limit, value / limit))
}

/// The size of `vector` in units of the limits: 1 on the ellipsoid, and less inside.
pub(crate) fn level<T: Real, V: Coords<T>>(limits: &V, vector: &V) -> T {
    in_units_of(limits, vector).length()
}

/// The share by which bristles may exceed their limit before they are capped. It is above the
/// errors of an ODE solver, which would otherwise restart at every step of a slide.
pub(crate) const STRAIN_MARGIN: f64 = 1e-3;

/// The sum of two sets of limits, if they are in the same proportions. Zero is in any proportion.
///
/// Two ellipsoids of one shape add up to a third. Where the shapes differ by a small share, the sum
/// is off by the square of that share, so they need agree in half their digits only.
#[inline]
pub(crate) fn sum_of_one_shape<T: Real, V: Coords<T>>(first: &V, second: &V) -> Option<V> {
    let peaks = [first, second].map(|limits| limits.peak());
    let agrees = |axis: usize| {
        let (a, b) = (first.at(axis) / peaks[0], second.at(axis) / peaks[1]);
        (a - b).abs() <= epsilon::<T>().sqrt() * a
    };
    let are_round = radius(first).is_some() && radius(second).is_some();
    let is_alike = first.dim() == second.dim()
        && (are_round || peaks[0].is_zero() || peaks[1].is_zero() || (0..first.dim()).all(agrees));
    is_alike.then(|| first.added(second))
}
