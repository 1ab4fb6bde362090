//! The range of deflection within which a tyre's tread does not slip.
//!
//! Bristles drift because of the slip relaxation term `r·z`, so a factor turns that term off at
//! small deflections. The factor is 1 at the steady deflection, so the steady force is unchanged.

use super::LuGre;
use super::patch::{Patch, Rolling};
use crate::error::Result;
use crate::numerics::check::Rule;
use crate::numerics::coords::{Coords, VectorOps, norm_by};
use crate::numerics::ellipsoid::with_friction;
use crate::numerics::ode::{Integrator, System, default_tolerance};
use crate::numerics::scalar::{Real, clamp, nan, product, real};

/// After this many relaxation times the deflection is steady to rounding (e⁻⁵⁰ ≈ 2e-22), whether or
/// not it crossed the elastic range.
const SETTLED: f64 = 50.0;

/// The limit on substeps, which only guards against a hang. Crossing each of the range's two edges
/// takes a few dozen.
const MAX_SUBSTEPS: usize = 2000;

/// A tread with an elastic range, at one slip velocity.
pub(super) struct ElasticRange<'a, T, V> {
    bristles: &'a LuGre<T, V>,
    /// The slip velocity along the axes with friction.
    slip: V,
    /// The rate `r` of relaxation by slip, on each axis.
    by_slip: V,
    /// The total rate of relaxation, by slip and by rolling, on each axis.
    relaxation: V,
    /// The reciprocal of the deflection at which each axis holds its lowest level.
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
        // Shrink the range with a steady deflection that is below the lowest level. That needs
        // rolling: otherwise steady sliding is at the lowest level or above.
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
        // A quintic smoothstep. With two continuous derivatives it takes few substeps to cross.
        let x = clamp((size - first) / (last - first), T::zero(), T::one());
        x * x * x * (real::<T>(10.0) + x * (x * real(6.0) - real(15.0)))
    }

    /// Whether a state is inside the elastic range, or in the transition at its edge.
    pub(super) fn reaches(&self, state: &[T]) -> bool {
        self.plastic_part(state) < T::one()
    }

    /// Corrects a rate and a force that were computed without the elastic range.
    pub(super) fn correct(&self, state: &[T], load: T, rate: &mut [T], force: &mut [T]) {
        let (part, speed) = (T::one() - self.plastic_part(state), self.slip.length());
        for (axis, &deflection) in state.iter().enumerate() {
            let kept = product(product(part, self.by_slip.at(axis)), deflection);
            rate[axis] += kept;
            force[axis] -= product(load, product(self.bristles.damping_at(speed), kept));
        }
    }

    /// Whether a step that ignored the elastic range, from `start` to `end`, is right anyway.
    pub(super) fn plays_no_part(&self, [start, end]: [&V; 2], dt: T) -> bool {
        // Each component moves monotonically, so this is its least magnitude during the step.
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

    /// Errors are scaled by the size of the elastic range, across which the rate changes most. It
    /// may be far smaller than the breakaway deflection.
    fn scale(&self, state: &V) -> V {
        let edge = |weight: T| with_friction(weight, self.edges.1 / weight);
        self.weights.zipped(state, |weight, deflection| edge(weight).max(deflection.abs()))
    }
}
