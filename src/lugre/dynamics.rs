//! LuGre's rates, their Jacobians and the exact step.

use super::LuGre;
use crate::law::{StateJacobians, StatefulLaw};
use crate::numerics::check::assert_length;
use crate::numerics::coords::{Coords, VectorOps, norm_by, sum_by};
use crate::numerics::ellipsoid::{self, WeightedSlip, with_friction};
use crate::numerics::scalar::{
    Real, decay, forward_time, mean_decay, positive_part, product, real, sign,
};
#[cfg(feature = "std")]
use crate::simd::{Damping, Kernel};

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

    /// The force along one axis, from the deflection and its rate.
    #[inline(always)]
    pub(crate) fn force_from(&self, deflection: T, damping_force: T, velocity: T, load: T) -> T {
        T::zero()
            - product(positive_part(load), self.stiffness() * deflection + damping_force)
            - self.viscous() * velocity
    }

    /// `σ0·|k∘v| / k²`, the rate at which an axis with friction forgets its deflection.
    #[inline(always)]
    fn relaxation(&self, axis: usize, stribeck_factor: T, velocity: &[T]) -> T {
        let level = self.curve().level(axis, stribeck_factor);
        let relative = |other: usize| {
            if other == axis {
                velocity[axis]
            } else {
                product(self.curve().level(other, stribeck_factor) / level, velocity[other])
            }
        };
        self.stiffness() * norm_by(velocity.len(), relative) / level
    }

    #[inline(always)]
    fn is_frictionless(&self, axis: usize) -> bool {
        self.curve().breakaway().at(axis).is_zero()
    }

    /// The exact step, where `stribeck_factor` is the share of the Stribeck drop left at this velocity.
    #[inline(always)]
    pub(crate) fn step_at_level(
        &self,
        state: &mut V,
        velocity: &V,
        load: T,
        dt: T,
        stribeck_factor: T,
    ) -> V {
        let speed = self.curve().ramp().speed(velocity.components());
        assert_length("state", velocity.dim(), state.dim());
        let (damping, dt) = (self.damping_at(speed), forward_time(dt));
        V::from_axes(
            velocity.dim(),
            #[inline(always)]
            |axis| {
                let (z, v) = (state.at(axis), velocity.at(axis));
                let (deflection, rate) = if self.is_frictionless(axis) {
                    (T::zero(), T::zero())
                } else {
                    let relaxation = self.relaxation(axis, stribeck_factor, velocity.components());
                    let exponent = product(relaxation, dt);
                    // The final rate is the first one, decayed; v − relaxation·z⁺ would cancel.
                    if exponent < real(0.5) {
                        let mean = mean_decay(exponent);
                        (
                            z + (v * dt - exponent * z) * mean,
                            (v - product(relaxation, z)) * (T::one() - exponent * mean),
                        )
                    } else {
                        let (steady, left) = (
                            self.steady_deflection(axis, stribeck_factor, velocity.components()),
                            decay(exponent),
                        );
                        (steady + (z - steady) * left, product(relaxation, (steady - z) * left))
                    }
                };
                state.components_mut()[axis] = deflection;
                self.force_from(deflection, product(damping, rate), v, load)
            },
        )
    }

    #[inline(always)]
    fn steady_deflection(&self, axis: usize, stribeck_factor: T, velocity: &[T]) -> T {
        let level = self.curve().level(axis, stribeck_factor);
        let direction = if velocity.len() == 1 {
            sign(velocity[0])
        } else {
            WeightedSlip::new(|other| self.curve().level(other, stribeck_factor), velocity)
                .map_or(T::zero(), |slip| slip.direction(level, velocity[axis]))
        };
        level * direction / self.stiffness()
    }
}

impl<T: Real, V: Coords<T>> StatefulLaw<T, V> for LuGre<T, V> {
    type State = V;

    fn rest_state(&self) -> V {
        self.curve().kinetic().zeros_like()
    }

    #[inline(always)]
    fn rates(&self, state: &[T], velocity: &[T], load: T, rate: &mut [T], force: &mut [T]) {
        let speed = self.curve().ramp().speed(velocity);
        assert_length("state", velocity.len(), state.len());
        assert_length("rate", velocity.len(), rate.len());
        assert_length("force", velocity.len(), force.len());
        let (stribeck_factor, damping) =
            (self.curve().stribeck_factor(speed), self.damping_at(speed));
        for axis in 0..velocity.len() {
            let limit = self.curve().breakaway().at(axis);
            let relaxing = product(self.relaxation(axis, stribeck_factor, velocity), state[axis]);
            let (deflection, change) = (
                with_friction(limit, state[axis]),
                with_friction(limit, velocity[axis] - relaxing),
            );
            rate[axis] = change;
            force[axis] =
                self.force_from(deflection, product(damping, change), velocity[axis], load);
        }
    }

    #[inline]
    fn jacobians(&self, state: &[T], velocity: &[T], load: T, mut out: StateJacobians<'_, T>) {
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
            if self.is_frictionless(row) {
                continue;
            }
            let relaxation = self.relaxation(row, stribeck_factor, velocity);
            let rate = velocity[row] - product(relaxation, state[row]);
            out.rate_by_state[row * axes + row] = -relaxation;
            out.force_by_state[row * axes + row] =
                -product(load, self.stiffness() - product(damping, relaxation));
            let strain = self.stiffness() * state[row] / level(row);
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

    fn state_scale(&self) -> V {
        // A frictionless axis never deflects, but a solver still needs a scale to divide by.
        self.curve()
            .breakaway()
            .mapped(|level| if level.is_zero() { T::one() } else { level / self.stiffness() })
    }

    fn steady_state(&self, velocity: V) -> V {
        let stribeck_factor =
            self.curve().stribeck_factor(self.curve().ramp().speed(velocity.components()));
        let levels = V::from_axes(velocity.dim(), |axis| self.curve().level(axis, stribeck_factor));
        ellipsoid::opposing_force(&levels, &velocity)
            .mapped(|force| T::zero() - force / self.stiffness())
    }

    fn steady_state_under(&self, velocity: V, _: T) -> V {
        self.steady_state(velocity)
    }

    #[inline]
    fn step_under(&self, state: &mut V, velocity: V, load: T, dt: T) -> V {
        let stribeck_factor =
            self.curve().stribeck_factor(self.curve().ramp().speed(velocity.components()));
        self.step_at_level(state, &velocity, load, dt, stribeck_factor)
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
