//! The range of deflection within which a tyre's tread does not slip.
//!
//! The relaxation by slip `r·z` is what lets bristles drift, so a factor turns it off at small
//! deflections. That factor is 1 at the steady deflection, which therefore stays as it is.

use super::LuGre;
use super::patch::{Patch, Rolling};
use crate::error::Result;
use crate::numerics::check::Rule;
use crate::numerics::coords::{Coords, VectorOps, norm_by};
use crate::numerics::ellipsoid::with_friction;
use crate::numerics::ode::{Integrator, System, default_tolerance};
use crate::numerics::scalar::{Real, clamp, nan, product, real};

/// After this many times of relaxation the deflection is steady to rounding, by any path.
const SETTLED: f64 = 50.0;

/// The range has two edges, and each costs some tens of substeps. This only guards against a hang.
const MAX_SUBSTEPS: usize = 2000;

/// A tread with an elastic range, at one slip velocity.
pub(super) struct ElasticRange<'a, T, V> {
    bristles: &'a LuGre<T, V>,
    /// The slip velocity along the axes with friction.
    slip: V,
    /// On each axis, the rate `r` of relaxation by slip, and the whole rate.
    by_slip: V,
    relaxation: V,
    /// One over the deflection at which each axis holds its lowest level.
    weights: V,
    /// The weighted deflections at which slip begins, and at which it is complete.
    edges: (T, T),
}

impl<'a, T: Real, V: Coords<T>> ElasticRange<'a, T, V> {
    pub(super) fn new(
        bristles: &'a LuGre<T, V>,
        patch: Rolling<'_, T>,
        share: T,
        velocity: &[T],
    ) -> Self {
        let (levels, stribeck_factor) =
            (bristles.curve().lowest(), bristles.stribeck_factor_at(velocity));
        let gripping = |value: &dyn Fn(usize) -> T| {
            V::from_axes(velocity.len(), |axis| with_friction(levels.at(axis), value(axis)))
        };
        let by_slip =
            gripping(&|axis| bristles.slip_relaxation(patch, axis, stribeck_factor, velocity));
        let (slip, relaxation) =
            (gripping(&|axis| velocity[axis]), by_slip.mapped(|rate| patch.relaxation(rate)));
        let weights = gripping(&|axis| bristles.stiffness_in(patch, axis) / levels.at(axis));
        // A tyre that does not roll slides at its lowest level or above.
        let steady = |axis: usize| weights.at(axis) * (slip.at(axis) / relaxation.at(axis));
        let size = if patch.rolls() { norm_by(slip.dim(), steady).min(T::one()) } else { T::one() };
        let edges = (share * size, share * (real::<T>(2.0) - share) * size);
        Self { bristles, slip, by_slip, relaxation, weights, edges }
    }

    fn weighted_size(&self, deflection: impl Fn(usize) -> T + Copy) -> T {
        norm_by(self.weights.dim(), |axis| product(self.weights.at(axis), deflection(axis)))
    }

    /// The share of the relaxation by slip that acts: 0 within the range, and 1 beyond it.
    #[inline]
    fn plastic_part(&self, state: &[T]) -> T {
        let (size, (first, last)) = (self.weighted_size(|axis| state[axis]), self.edges);
        if size >= last {
            return T::one();
        }
        // A step with two continuous derivatives, which the integrator crosses in few substeps.
        let x = clamp((size - first) / (last - first), T::zero(), T::one());
        x * x * x * (real::<T>(10.0) + x * (x * real(6.0) - real(15.0)))
    }

    /// Whether a state is within the range, or on the way out of it.
    pub(super) fn reaches(&self, state: &[T]) -> bool {
        self.plastic_part(state) < T::one()
    }

    /// Turns the rate and the force of the plain tread into those of this one.
    pub(super) fn correct(&self, state: &[T], load: T, rate: &mut [T], force: &mut [T]) {
        let (part, speed) = (T::one() - self.plastic_part(state), self.slip.length());
        for (axis, &deflection) in state.iter().enumerate() {
            let kept = product(product(part, self.by_slip.at(axis)), deflection);
            rate[axis] += kept;
            force[axis] -= product(load, product(self.bristles.damping_at(speed), kept));
        }
    }

    /// Whether the plain tread's step between these two states is this tread's too.
    pub(super) fn plays_no_part(&self, [start, end]: [&V; 2], dt: T) -> bool {
        // Each axis moves one way only, so no state on the way is smaller than this one.
        let least = |axis: usize| {
            let (start, end) = (start.at(axis), end.at(axis));
            clamp(T::zero(), start.min(end), start.max(end))
        };
        let has_settled = |axis: usize| {
            self.weights.at(axis).is_zero() || self.relaxation.at(axis) * dt > real(SETTLED)
        };
        (0..start.dim()).all(has_settled) || self.weighted_size(least) >= self.edges.1
    }

    /// The state after `dt`, or NaN if a number is not valid or the integration fails.
    pub(super) fn advanced(&self, state: V, dt: T) -> V {
        let integrate = || -> Result<V> {
            Rule::NonNegative.check("dt", dt)?;
            let state = self.weights.zipped(&state, with_friction);
            let mut integrator = Integrator::new(state, default_tolerance(), dt, MAX_SUBSTEPS);
            while integrator.step(self, dt, dt)?.is_some() {}
            Ok(integrator.y)
        };
        integrate().unwrap_or_else(|_| state.scaled(nan()))
    }
}

impl<T: Real, V: Coords<T>> System<T, V> for ElasticRange<'_, T, V> {
    #[inline]
    fn rate(&self, _: T, state: &V) -> V {
        let part = self.plastic_part(state.components());
        V::from_axes(state.dim(), |axis| {
            let by_rolling = self.relaxation.at(axis) - self.by_slip.at(axis);
            self.slip.at(axis) - (by_rolling + part * self.by_slip.at(axis)) * state.at(axis)
        })
    }

    /// The rate changes most across the range, which may be far smaller than the breakaway
    /// deflection.
    fn scale(&self, state: &V) -> V {
        let edge = |weight: T| with_friction(weight, self.edges.1 / weight);
        self.weights.zipped(state, |weight, deflection| edge(weight).max(deflection.abs()))
    }
}
