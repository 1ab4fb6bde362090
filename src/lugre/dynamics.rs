//! LuGre's rates, Jacobians and exact step, for both a fixed and a rolling contact patch.

use super::LuGre;
use super::lift_off::{clear_after_step, deflection_ignores_load};
use super::patch::{Fixed, Patch};
use crate::law::lift_off::is_lifted;
use crate::law::{StateJacobians, StatefulLaw};
use crate::numerics::check::assert_length;
use crate::numerics::coords::{Coords, VectorOps, norm_by, sum_by};
use crate::numerics::ellipsoid::{WeightedSlip, with_friction};
use crate::numerics::scalar::{
    Real, decay, forward_time, in_safe_range, positive_part, product, real, sign, tiny,
};
use crate::numerics::series::{Response, SERIES_LIMIT, on_one_axis, series};
#[cfg(feature = "std")]
use crate::simd::{Damping, Kernel};

/// Whether `size` is +∞. NaN gives `false`, so that it propagates through the usual path.
#[inline(always)]
fn has_overflowed<T: Real>(size: T) -> bool {
    T::max_value().is_some_and(|largest| size > largest)
}

impl<T: Real, V: Coords<T>> LuGre<T, V> {
    #[inline(always)]
    pub(crate) fn damping_at(&self, speed: T) -> T {
        self.damping_velocity().map_or(self.bristle_damping(), |fade| {
            self.bristle_damping() * decay((speed / fade).powi(2))
        })
    }

    #[inline(always)]
    pub(crate) fn damping_slope(&self, speed: T) -> T {
        self.damping_velocity().map_or(T::zero(), |fade| {
            -product(self.damping_at(speed), speed / fade) * real(2.0) / fade
        })
    }

    #[inline(always)]
    pub(super) fn stiffness_in(&self, patch: impl Patch<T>, axis: usize) -> T {
        patch.stiffnesses().map_or(self.stiffness(), |stiffnesses| stiffnesses[axis])
    }

    /// The force along one axis, from the bristles' elastic and damping forces per unit of load.
    #[inline(always)]
    pub(crate) fn force_from(&self, elastic: T, damping: T, velocity: T, load: T) -> T {
        T::zero() - product(positive_part(load), elastic + damping) - self.viscous() * velocity
    }

    #[inline(always)]
    pub(super) fn stribeck_factor_at(&self, velocity: &[T]) -> T {
        self.curve().stribeck_factor(self.curve().ramp().speed(velocity))
    }

    /// `σ0·|k∘v| / k²`, the rate at which slip relaxes the deflection on an axis with friction.
    #[inline(always)]
    pub(super) fn slip_relaxation(
        &self,
        patch: impl Patch<T>,
        axis: usize,
        stribeck_factor: T,
        velocity: &[T],
    ) -> T {
        let stiffness = self.stiffness_in(patch, axis);
        let level = |axis: usize| self.curve().level(axis, stribeck_factor);
        if velocity.len() == 1 {
            return stiffness * velocity[0].abs() / level(0);
        }
        // The root is the same for every axis, and the gain's division runs in parallel with it.
        let square = sum_by(velocity.len(), |other| (level(other) * velocity[other]).powi(2));
        let (level_squared, floor) = (level(axis).powi(2), tiny::<T>());
        let gain = stiffness / level_squared;
        if in_safe_range(square) && in_safe_range(gain) && level_squared > floor {
            gain * square.sqrt()
        } else {
            stiffness * self.weighted_speed(axis, stribeck_factor, velocity) / level(axis)
        }
    }

    /// `|k∘v| / k`, computed without squares that could overflow or underflow.
    #[cold]
    fn weighted_speed(&self, axis: usize, stribeck_factor: T, velocity: &[T]) -> T {
        let level = |axis: usize| self.curve().level(axis, stribeck_factor);
        norm_by(velocity.len(), |other| match other == axis {
            true => velocity[axis],
            false => product(level(other) / level(axis), velocity[other]),
        })
    }

    /// `relaxation·deflection`. The relaxation rate has `k²` in its denominator, so a small level
    /// can make it overflow even though this product is finite.
    #[inline(always)]
    fn relaxing(
        &self,
        patch: impl Patch<T>,
        relaxation: T,
        deflection: T,
        axis: usize,
        stribeck_factor: T,
        velocity: &[T],
    ) -> T {
        if !has_overflowed(relaxation) {
            return relaxation * deflection;
        }
        let strain =
            self.stiffness_in(patch, axis) * deflection / self.curve().level(axis, stribeck_factor);
        product(strain, self.weighted_speed(axis, stribeck_factor, velocity))
    }

    #[inline(always)]
    fn is_frictionless(&self, axis: usize) -> bool {
        self.curve().breakaway().at(axis).is_zero()
    }

    /// The exact step, where `stribeck_factor` is the share of the Stribeck drop left at this
    /// velocity.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn step_in(
        &self,
        patch: impl Patch<T>,
        state: &mut V,
        velocity: &V,
        load: T,
        dt: T,
        stribeck_factor: T,
    ) -> V {
        let (axes, velocity, dt) = (velocity.dim(), velocity.components(), forward_time(dt));
        assert_length("velocity", self.curve().kinetic().dim(), axes);
        assert_length("state", axes, state.dim());
        if dt > T::zero() {
            self.cap_in(patch, state.components_mut());
        }
        let damping = match self.damping_velocity() {
            None => self.bristle_damping(),
            Some(_) => self.damping_at(self.curve().ramp().speed(velocity)),
        };
        // Each stage runs for all axes before the next, so that their divisions and exponentials
        // overlap in the processor. Until the last stage, `force` holds the relaxation rates.
        let mut force = V::from_axes(
            axes,
            #[inline(always)]
            |axis| self.slip_relaxation(patch, axis, stribeck_factor, velocity),
        );
        for relaxation in force.components_mut() {
            *relaxation = patch.relaxation(*relaxation);
        }
        for (axis, &v) in velocity.iter().enumerate() {
            let (z, relaxation) = (state.at(axis), force.at(axis));
            let relaxing =
                |z: T| self.relaxing(patch, relaxation, z, axis, stribeck_factor, velocity);
            let exponent = product(relaxation, dt);
            // The final ż is the initial ż, decayed. Computing v − relaxation·z⁺ would lose digits.
            let (deflection, rate) = if self.is_frictionless(axis) {
                (T::zero(), T::zero())
            } else if exponent < real(SERIES_LIMIT) {
                let mean = T::one() - exponent * series(exponent);
                (
                    z + (v * dt - exponent * z) * mean,
                    (v - relaxing(z)) * (T::one() - exponent * mean),
                )
            } else {
                let steady =
                    self.steady_deflection(patch, relaxation, axis, stribeck_factor, velocity);
                let left = decay(exponent);
                (steady + (z - steady) * left, relaxing((steady - z) * left))
            };
            state.components_mut()[axis] = deflection;
            force.components_mut()[axis] = self.force_from(
                self.stiffness_in(patch, axis) * deflection,
                product(damping, rate),
                v,
                load,
            );
        }
        clear_after_step(state.components_mut(), load, dt);
        force
    }

    #[inline(always)]
    fn steady_deflection(
        &self,
        patch: impl Patch<T>,
        relaxation: T,
        axis: usize,
        stribeck_factor: T,
        velocity: &[T],
    ) -> T {
        // A rolling patch settles at v/relaxation. If that rate overflows, rolling is negligible.
        if patch.rolls() && !self.is_frictionless(axis) && !has_overflowed(relaxation) {
            // If the rate has underflowed, fall through to the deflection at the full level.
            let steady = velocity[axis] / relaxation;
            if !has_overflowed(steady.abs()) {
                return steady;
            }
        }
        let level = self.curve().level(axis, stribeck_factor);
        let direction = if velocity.len() == 1 {
            sign(velocity[0])
        } else {
            WeightedSlip::new(|other| self.curve().level(other, stribeck_factor), velocity)
                .map_or(T::zero(), |slip| slip.direction(level, velocity[axis]))
        };
        level * direction / self.stiffness_in(patch, axis)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn rates_in(
        &self,
        patch: impl Patch<T>,
        state: &[T],
        velocity: &[T],
        load: T,
        rate: &mut [T],
        force: &mut [T],
    ) {
        let speed = self.curve().ramp().speed(velocity);
        assert_length("state", velocity.len(), state.len());
        assert_length("rate", velocity.len(), rate.len());
        assert_length("force", velocity.len(), force.len());
        let (stribeck_factor, damping) =
            (self.curve().stribeck_factor(speed), self.damping_at(speed));
        for axis in 0..velocity.len() {
            let limit = self.curve().breakaway().at(axis);
            let relaxation =
                patch.relaxation(self.slip_relaxation(patch, axis, stribeck_factor, velocity));
            let relaxing =
                self.relaxing(patch, relaxation, state[axis], axis, stribeck_factor, velocity);
            let (deflection, change) = (
                with_friction(limit, state[axis]),
                with_friction(limit, velocity[axis] - relaxing),
            );
            rate[axis] = if is_lifted(load) { T::zero() } else { change };
            force[axis] = self.force_from(
                self.stiffness_in(patch, axis) * deflection,
                product(damping, change),
                velocity[axis],
                load,
            );
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn jacobians_in(
        &self,
        patch: impl Patch<T>,
        state: &[T],
        velocity: &[T],
        load: T,
        mut out: StateJacobians<'_, T>,
    ) {
        let (axes, speed) = (velocity.len(), self.curve().ramp().speed(velocity));
        assert_length("state", axes, state.len());
        out.reset(axes, axes);
        let (load, damping, stribeck_factor) =
            (positive_part(load), self.damping_at(speed), self.curve().stribeck_factor(speed));
        let level = |axis: usize| self.curve().level(axis, stribeck_factor);
        // ∂ln(level)/∂ln(speed), per axis and averaged over the direction of slip.
        let factor_log_slope = self.curve().factor_log_slope(speed, stribeck_factor);
        let log_slope = |axis: usize| {
            let slope = self.curve().drop_on(axis) * factor_log_slope / level(axis);
            with_friction(self.curve().breakaway().at(axis), slope)
        };
        let slip = WeightedSlip::new(level, velocity);
        let direction = |axis: usize| {
            slip.map_or(T::zero(), |slip| slip.direction(level(axis), velocity[axis]))
        };
        let mean_log_slope = sum_by(axes, |axis| product(direction(axis).powi(2), log_slope(axis)));
        let sliding = |axis: usize| self.curve().ramp().with_friction(velocity, axis);
        let heading = |axis: usize| if speed.is_zero() { T::zero() } else { sliding(axis) / speed };
        let damping_slope = self.damping_slope(speed);
        for row in 0..axes {
            out.force_by_velocity[row * axes + row] -= self.viscous();
            if self.is_frictionless(row) || is_lifted(load) {
                continue;
            }
            let by_slip = self.slip_relaxation(patch, row, stribeck_factor, velocity);
            let relaxation = patch.relaxation(by_slip);
            let rate = velocity[row]
                - self.relaxing(patch, relaxation, state[row], row, stribeck_factor, velocity);
            out.rate_by_state[row * axes + row] = -relaxation;
            out.force_by_state[row * axes + row] =
                -product(load, self.stiffness_in(patch, row) - product(damping, relaxation));
            let strain = self.stiffness_in(patch, row) * state[row] / level(row)
                * patch.relaxation_slope(by_slip);
            let mean_level = slip.map_or(T::zero(), |slip| slip.norm * (slip.peak / speed));
            let weakening = product(mean_level, mean_log_slope - log_slope(row) - log_slope(row));
            for column in 0..axes {
                let gradient = (level(column) * direction(column)
                    + product(weakening, heading(column)))
                    / level(row);
                let rate_slope =
                    if row == column { T::one() } else { T::zero() } - product(strain, gradient);
                out.rate_by_velocity[column * axes + row] = rate_slope;
                out.force_by_velocity[column * axes + row] -= product(
                    load,
                    product(damping, rate_slope)
                        + product(product(damping_slope, heading(column)), rate),
                );
            }
        }
    }

    pub(super) fn state_scale_in(&self, patch: impl Patch<T>) -> V {
        let levels = self.curve().highest();
        // A frictionless axis never deflects, but a solver still needs a scale to divide by.
        V::from_axes(levels.dim(), |axis| match self.is_frictionless(axis) {
            true => T::one(),
            false => levels.at(axis) / self.stiffness_in(patch, axis),
        })
    }

    pub(super) fn steady_state_in(&self, patch: impl Patch<T>, velocity: V) -> V {
        let (velocity, axes) = (velocity.components(), velocity.dim());
        let stribeck_factor = self.stribeck_factor_at(velocity);
        V::from_axes(axes, |axis| {
            let relaxation =
                patch.relaxation(self.slip_relaxation(patch, axis, stribeck_factor, velocity));
            let steady = self.steady_deflection(patch, relaxation, axis, stribeck_factor, velocity);
            // Adding zero turns −0 into +0.
            T::zero() + steady
        })
    }
}

impl<T: Real, V: Coords<T>> StatefulLaw<T, V> for LuGre<T, V> {
    type State = V;

    fn rest_state(&self) -> V {
        self.curve().kinetic().zeros_like()
    }

    #[inline(always)]
    fn rates(&self, state: &[T], velocity: &[T], load: T, rate: &mut [T], force: &mut [T]) {
        self.rates_in(Fixed, state, velocity, load, rate, force);
    }

    #[inline]
    fn jacobians(&self, state: &[T], velocity: &[T], load: T, out: StateJacobians<'_, T>) {
        self.jacobians_in(Fixed, state, velocity, load, out);
    }

    fn state_scale(&self) -> V {
        self.state_scale_in(Fixed)
    }

    fn steady_state(&self, velocity: V) -> V {
        self.steady_state_in(Fixed, velocity)
    }

    #[inline]
    fn switch_modes(&self, state: &mut [T], _: &[T]) -> bool {
        self.cap_in(Fixed, state)
    }

    deflection_ignores_load!(V);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn step_under(&self, state: &mut V, velocity: V, load: T, dt: T) -> V {
        let stribeck_factor = self.stribeck_factor_at(velocity.components());
        self.step_in(Fixed, state, &velocity, load, dt, stribeck_factor)
    }

    #[inline(always)]
    fn step_slope(&self, state: &[T], velocity: T, load: T, dt: T) -> Option<T> {
        let (speed, side) = (velocity.abs(), T::one().copysign(velocity));
        let (curve, factor) = (self.curve(), self.curve().stribeck_factor(speed));
        let (level, z) = (curve.level(0, factor), state[0]);
        let (gain, fall) = (
            self.stiffness() / level,
            curve.drop_on(0) * curve.factor_log_slope(speed, factor) / level,
        );
        let (relaxation, relaxation_slope) = (gain * speed, gain * side * (T::one() - fall));
        let Response { decay, phi1, phi2 } = on_one_axis(relaxation * dt);
        let (rate, rate_slope) = (velocity - relaxation * z, T::one() - relaxation_slope * z);
        let turning = rate * relaxation_slope * dt;
        let elastic = self.stiffness() * dt * (rate_slope * phi1 + turning * (phi2 - phi1));
        let damping = self.damping_at(speed) * (rate_slope - turning)
            + self.damping_slope(speed) * side * rate;
        Some(T::zero() - positive_part(load) * (elastic + damping * decay) - self.viscous())
    }

    #[cfg(feature = "std")]
    fn step_kernel(&self, dt: T) -> Option<Kernel<T>> {
        let damping = Damping {
            bristle: self.bristle_damping(),
            fade_velocity: self.damping_velocity(),
            viscous: self.viscous(),
        };
        Kernel::lugre::<V>(&self.curve().kernel_curve(), self.stiffness(), &damping, dt)
    }
}
