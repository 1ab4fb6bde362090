//! The regularised dry force, its Jacobian and its potential, for any limits.

use core::marker::PhantomData;

use super::Transition;
use crate::error::Result;
use crate::numerics::check::{self, Rule, assert_length};
use crate::numerics::coords::{Coords, VectorOps, norm_by, sum_by};
use crate::numerics::ellipsoid::{WeightedSlip, with_friction};
use crate::numerics::scalar::{Real, clamp, epsilon, huge, positive_part, product, real, tiny};

/// The default transition velocity: 1 µm/s in SI units, so that creep is far slower than a machine.
pub(crate) const DEFAULT_TRANSITION_VELOCITY: f64 = 1e-6;

/// The relative tolerance, in machine epsilons, within which `k∘s` counts as equal on all axes, as
/// a potential requires. Transition velocities computed as `c/k` are off by about two.
const POTENTIAL_ROUNDINGS: f64 = 16.0;

/// A transition with its velocities, which turns friction limits into a force.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ramp<T, V> {
    pub(crate) shape: Transition,
    pub(crate) velocities: V,
    /// `1 / velocities`, but zero on frictionless axes, which do not count towards the ramp.
    pub(crate) reciprocals: V,
    scalar: PhantomData<T>,
}

impl<T: Real, V: Coords<T>> Ramp<T, V> {
    /// The default ramp for a law with these limits at rest.
    pub(crate) fn new(limits: &V) -> Self {
        let velocities = limits.mapped(|_| real(DEFAULT_TRANSITION_VELOCITY));
        Self::build(Transition::Linear, velocities, limits)
    }

    fn build(shape: Transition, velocities: V, limits: &V) -> Self {
        let reciprocals =
            limits.zipped(&velocities, |limit, speed| with_friction(limit, T::one() / speed));
        Self { shape, velocities, reciprocals, scalar: PhantomData }
    }

    pub(crate) fn with_velocity(&self, velocity: T, limits: &V) -> Result<Self> {
        Rule::Positive.check("transition velocity", velocity)?;
        Ok(Self::build(self.shape, limits.mapped(|_| velocity), limits))
    }

    pub(crate) fn with_velocities(&self, velocities: V, limits: &V) -> Result<Self> {
        check::length("transition velocities", limits.dim(), velocities.dim())?;
        Rule::Positive.check_each("transition velocities", velocities.components())?;
        Ok(Self::build(self.shape, velocities, limits))
    }

    /// `values[axis]`, or zero on a frictionless axis.
    #[inline(always)]
    pub(crate) fn with_friction(&self, values: &[T], axis: usize) -> T {
        with_friction(self.reciprocals.at(axis), values[axis])
    }

    /// `|v|` over the axes that have friction.
    #[inline(always)]
    pub(crate) fn speed(&self, velocity: &[T]) -> T {
        assert_length("velocity", self.reciprocals.dim(), velocity.len());
        norm_by(velocity.len(), |axis| self.with_friction(velocity, axis))
    }

    /// Adds `−load · share(|v/s|) · k∘k∘v / |k∘v|`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn add_force(
        &self,
        limit: impl Fn(usize) -> T + Copy,
        velocity: &[T],
        load: T,
        out: &mut [T],
    ) {
        let axes = self.reciprocals.dim();
        assert_length("velocity", axes, velocity.len());
        assert_length("out", axes, out.len());
        let load = positive_part(load);
        if axes == 1 {
            out[0] -= limit(0) * self.shape.share(velocity[0] / self.velocities.at(0)) * load;
            return;
        }
        let slip = |axis: usize| limit(axis) * velocity[axis];
        let slip_squared = sum_by(axes, |axis| slip(axis) * slip(axis));
        let ratio_squared =
            sum_by(axes, |axis| (velocity[axis] * self.reciprocals.at(axis)).powi(2));
        let share_squared = match self.shape {
            Transition::Linear => clamp(ratio_squared, T::zero(), T::one()),
            shape => shape.share(ratio_squared.sqrt()).powi(2),
        };
        let scale_squared = share_squared / slip_squared;
        if slip_squared > tiny() && share_squared > tiny() && scale_squared > tiny() {
            let scale = scale_squared.sqrt();
            for (axis, force) in out.iter_mut().enumerate() {
                *force -= limit(axis) * (slip(axis) * scale) * load;
            }
        } else if V::AXES.is_some() {
            // Pass copies, so that the hot path's vectors need no address and stay in registers.
            let mut force = self.reciprocals.zeros_like();
            self.add_rescaled_force(
                limit,
                V::copied_from(velocity).components(),
                load,
                force.components_mut(),
            );
            out.iter_mut().zip(force.components()).for_each(|(total, &part)| *total += part);
        } else {
            self.add_rescaled_force(limit, velocity, load, out);
        }
    }

    /// The same force by a slower route, for rest and for squares that overflow or underflow.
    #[cold]
    fn add_rescaled_force(
        &self,
        limit: impl Fn(usize) -> T + Copy,
        velocity: &[T],
        load: T,
        out: &mut [T],
    ) {
        let slip = WeightedSlip::new(limit, velocity);
        let share = self.shape.share(self.ratio(velocity));
        for (axis, force) in out.iter_mut().enumerate() {
            let k = limit(axis);
            *force -= load
                * match slip {
                    Some(slip) => k * slip.direction(k, velocity[axis]) * share,
                    // Zero, but written so that a dual number finds the slope at rest.
                    None => k * self.shape.share(velocity[axis] / self.velocities.at(axis)),
                };
        }
    }

    /// `|v/s|`, capped well past the end of every transition.
    fn ratio(&self, velocity: &[T]) -> T {
        let cap = huge::<T>().sqrt();
        norm_by(velocity.len(), |axis| {
            clamp(self.with_friction(velocity, axis) / self.velocities.at(axis), -cap, cap)
        })
    }

    /// `load·c·Φ(|v/s|)` with `Φ' = share`, if `k∘s` is one constant `c` on the axes with friction.
    pub(crate) fn potential(&self, limits: &V, velocity: &[T], load: T) -> Option<T> {
        let (axes, widths) = (limits.dim(), &self.velocities);
        assert_length("velocity", axes, velocity.len());
        let mut rubbing = (0..axes).filter(|&axis| !limits.at(axis).is_zero());
        let first = rubbing.next().unwrap_or(0);
        let matches_first = |axis: usize| {
            let quotient =
                limits.at(axis) / limits.at(first) * (widths.at(axis) / widths.at(first));
            (quotient - T::one()).abs() <= epsilon::<T>() * real(POTENTIAL_ROUNDINGS)
        };
        if !rubbing.all(matches_first) {
            return None;
        }
        // Neither form computes `c` itself, which could overflow where the potential does not.
        let (ratio, slip) = (self.ratio(velocity), |axis: usize| limits.at(axis) * velocity[axis]);
        let per_load = if ratio < T::one() {
            let square = sum_by(axes, |axis| product(slip(axis), velocity[axis] / widths.at(axis)));
            square * self.shape.integral_by_square(ratio)
        } else {
            norm_by(axes, slip) * (T::one() - self.shape.integral_shortfall(ratio) / ratio)
        };
        Some(product(per_load, positive_part(load)))
    }

    /// Adds the force's Jacobian. `log_slope(axis)` is `speed · ∂limit/∂speed`, which stays finite
    /// at rest for any Stribeck exponent.
    pub(crate) fn add_jacobian(
        &self,
        limit: impl Fn(usize) -> T + Copy,
        log_slope: impl Fn(usize) -> T,
        velocity: &[T],
        load: T,
        out: &mut [T],
    ) {
        let axes = self.reciprocals.dim();
        assert_length("velocity", axes, velocity.len());
        assert_length("the Jacobian", axes * axes, out.len());
        let load = positive_part(load);
        let ratio = self.ratio(velocity);
        let Some(slip) = WeightedSlip::new(limit, velocity)
            .filter(|slip| !ratio.is_zero() || !slip.peak.is_finite())
        else {
            for axis in 0..axes {
                out[axis * axes + axis] -=
                    product(limit(axis) / self.velocities.at(axis) * self.shape.slope(ratio), load);
            }
            return;
        };
        let (share, slope, speed) =
            (self.shape.share(ratio), self.shape.slope(ratio), self.speed(velocity));
        let direction = |axis: usize| slip.direction(limit(axis), velocity[axis]);
        let mean_log_slope = sum_by(axes, |axis| {
            product(
                direction(axis).powi(2),
                with_friction(limit(axis), log_slope(axis) / limit(axis)),
            )
        });
        // share / |v| is finite even where |v| is too small to have a reciprocal.
        let share_by_peak = share / slip.peak;
        for column in 0..axes {
            let (along, transition) =
                (self.with_friction(velocity, column), self.velocities.at(column));
            let ramp_gradient = product(slope, along / transition / ratio) / transition;
            let speed_gradient = product(along / speed, share / speed);
            let turning = product(limit(column) / slip.norm, share_by_peak);
            for row in 0..axes {
                let (k, d) = (limit(row), direction(row));
                // On the diagonal, sum the other axes' squares, since 1 − d² cancels where d ≈ 1.
                let square = |axis| if axis == row { T::zero() } else { direction(axis).powi(2) };
                let projector =
                    if row == column { sum_by(axes, square) } else { -d * direction(column) };
                let weakening = d * (log_slope(row) + log_slope(row) - k * mean_log_slope);
                let derivative = product(k * d, ramp_gradient)
                    + product(k * projector, turning)
                    + product(weakening, speed_gradient);
                out[column * axes + row] -= product(derivative, load);
            }
        }
    }
}
