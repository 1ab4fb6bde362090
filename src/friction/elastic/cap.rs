//! The closest point inside the slider's limits, and its derivative.

use crate::numerics::coords::{Coords, VectorOps, sum_by};
use crate::numerics::ellipsoid::{in_units_of, level, opposing_force, radius, with_friction};
use crate::numerics::impulse::InverseMass;
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, huge, is_nan, nan, product, saturated, sign, tiny};

/// A trial force capped to the slider's limits, and whether it exceeded them.
pub(super) struct Capped<V> {
    pub(super) force: V,
    pub(super) slips: bool,
}

/// The point of a ball that is closest to `trial`. It is `None` if the radius is too small to
/// square, the trial is too large to square, or either is NaN.
#[inline(always)]
pub(super) fn in_ball<T: Real, V: Coords<T>>(radius: T, trial: &V) -> Option<Capped<V>> {
    let square = trial.inner(trial);
    let is_inside = square < radius * radius;
    if !(radius > tiny::<T>().sqrt() && (is_inside || square < huge())) {
        return None;
    }
    let slips = !is_inside && square > radius * radius;
    let force = match slips {
        false => trial.copied(),
        true if trial.dim() == 1 => trial.mapped(|part| radius * sign(part)),
        true => trial.scaled(radius / square.sqrt()),
    };
    Some(Capped { force, slips })
}

/// The point inside the limits that is closest to `trial`. If the trial has overflowed, the result
/// is the sliding force that opposes `velocity`.
pub(super) fn capped<T: Real, V: Coords<T>>(limits: &V, trial: &V, velocity: &V) -> Capped<V> {
    if let Some(found) = radius(limits).and_then(|radius| in_ball(radius, trial)) {
        return found;
    }
    if limits.components().iter().chain(trial.components()).any(|&value| is_nan(value)) {
        return Capped { force: trial.scaled(nan()), slips: true };
    }
    let (limits, trial) = (limits.mapped(saturated), limits.zipped(trial, with_friction));
    if level(&limits, &trial) <= T::one() {
        return Capped { force: trial, slips: false };
    }
    if !trial.length().is_finite() {
        return Capped { force: opposing_force(&limits, velocity), slips: true };
    }
    // Reuse the impulse solver: the friction impulse on a unit mass with the velocity `trial` is
    // minus the point inside the limits that is closest to `trial`.
    let unit_mass = InverseMass::<T, V>::new(V::Matrix::uniform(trial.dim(), T::one()));
    let force = match unit_mass.solve(&limits, &trial, T::zero()) {
        Ok(hit) => hit.impulse.mapped(|part| T::zero() - part),
        Err(_) => trial.scaled(nan()),
    };
    Capped { force, slips: true }
}

/// The ellipsoid of the limits, scaled so that it passes through a given point.
pub(super) struct Surface<T, V> {
    /// The point's size in units of the limits, which is 1 where slip begins.
    pub(super) level: T,
    /// The outward unit normal.
    pub(super) normal: V,
    /// How fast the level grows along the normal.
    pub(super) level_slope: T,
    /// Moving the point by `d` changes the normal by the part of `curvatures∘d` that is
    /// perpendicular to the normal.
    pub(super) curvatures: V,
}

impl<T: Real, V: Coords<T>> Surface<T, V> {
    pub(super) fn through(limits: &V, point: &V) -> Self {
        let shares = in_units_of(limits, point);
        let (level, gradient) = (shares.length(), in_units_of(limits, &shares.heading()));
        let level_slope = gradient.length();
        let curvature = |limit: T| T::one() / (limit * level_slope) / limit / level;
        let curvatures = limits.mapped(|limit| with_friction(limit, curvature(limit)));
        Self { level, normal: gradient.heading(), level_slope, curvatures }
    }
}

impl<V> Capped<V> {
    /// `∂force/∂trial`.
    pub(super) fn jacobian<T: Real>(&self, limits: &V, trial: &V) -> V::Matrix
    where
        V: Coords<T>,
    {
        let axes = limits.dim();
        let diagonal =
            |values: &V, i: usize, j: usize| if i == j { values.at(i) } else { T::zero() };
        let mask = limits.mapped(|limit| with_friction(limit, T::one()));
        if !self.slips {
            return V::Matrix::tabulated(axes, |i, j| diagonal(&mask, i, j));
        }
        // While slipping, only a change of the trial along the surface changes the force. The
        // effect shrinks as the trial's distance from the surface, `gap`, grows.
        let Surface { normal, curvatures, .. } = Surface::through(limits, &self.force);
        let gap = limits.zipped(&trial.minus(&self.force), with_friction).length();
        let follows = mask.zipped(&curvatures, |flag, bend| flag / (T::one() + product(gap, bend)));
        let tilted = follows.zipped(&normal, product);
        let weight = sum_by(axes, |axis| tilted.at(axis) * normal.at(axis));
        V::Matrix::tabulated(axes, |i, j| match weight.is_zero() {
            true => diagonal(&follows, i, j),
            false => diagonal(&follows, i, j) - tilted.at(i) / weight * tilted.at(j),
        })
    }
}
