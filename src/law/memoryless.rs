//! Laws that give a force for a velocity.

use super::implicit_step::balance_monotone;
use super::{ContactStep, Impulse, Model, batch, implicit_step};
use crate::error::Result;
use crate::numerics::check::{self, Rule, assert_length};
use crate::numerics::coords::{Coords, Square, VectorOps};
use crate::numerics::difference;
use crate::numerics::scalar::{Real, product};
#[cfg(feature = "std")]
use crate::simd::Kernel;

/// A law that gives the friction force as a function of the velocity.
///
/// The force is the one on the moving body, so it opposes the relative velocity. It passes
/// through zero at rest, which suits any ODE solver but lets a loaded body creep;
/// [`DryLaw`](crate::DryLaw) truly sticks.
///
/// Dry levels scale with the normal load and viscous terms do not. Each method has an `_under`
/// form that takes the load; the plain form uses 1. A load at or below zero is lift-off. NaN in
/// gives NaN out, and nothing allocates at fixed sizes.
///
/// A law of your own needs one method:
///
/// ```
/// use friction_models::prelude::*;
///
/// struct AirDrag(f64);
///
/// impl Model<f64> for AirDrag {}
/// impl Law<f64> for AirDrag {
///     fn add_force(&self, velocity: &[f64], _load: f64, out: &mut [f64]) {
///         out[0] -= self.0 * velocity[0] * velocity[0].abs();
///     }
/// }
///
/// let cart = Coulomb::new(1.0)?.plus(AirDrag(0.5));
/// assert_eq!(cart.force(2.0), -3.0);
/// assert!((cart.jacobian(2.0) + 2.0).abs() < 1e-9);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// Each method is marked [*Describes* or *Derived*](crate::law#a-law-of-your-own), which tells
/// what an override of it may do.
///
/// # Panics
/// All methods but `resolve_smooth` and the `try_` forms panic, naming both lengths, when a slice
/// or a dynamic vector has the wrong length.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a force as a function of the velocity, on `{V}`",
    label = "this needs a `Law`",
    note = "for a law that only sticks, such as `StaticKinetic`, use `step` or `simulate`",
    note = "for a law with memory, such as `LuGre`, use `step_stateful` or `simulate_stateful`",
    note = "for an `AnyLaw`, call its `step_body` or `resolve`, or pass `law.smooth()?`",
    note = "the law and the vectors must have the same type: `Coulomb::new([0.5, 0.5])` for `[f64; 2]`"
)]
pub trait Law<T: Real, V: Coords<T> = T>: Model<T, V> {
    /// *Describes:* adds the force to `out`. Laws accumulate, so that sums need no scratch space.
    fn add_force(&self, velocity: &[T], load: T, out: &mut [T]);

    /// *Derived:* adds `∂force/∂velocity` to `out`, column by column.
    ///
    /// The laws of this crate are exact here; the default takes central differences.
    fn add_jacobian(&self, velocity: &[T], load: T, out: &mut [T]) {
        let axes = velocity.len();
        assert_length("velocity", V::AXES.unwrap_or(axes), axes);
        assert_length("the Jacobian", axes * axes, out.len());
        let mut slopes = V::Matrix::zeroed(axes);
        let force = |velocity: &V| self.force_under(velocity.clone(), load);
        difference::by_velocity(&force, &V::copied_from(velocity), slopes.entries_mut());
        out.iter_mut().zip(slopes.entries()).for_each(|(total, &slope)| *total += slope);
    }

    /// *Describes:* whether friction is known never to weaken as the speed grows, so that
    /// `(force(a) − force(b))·(a − b) ≤ 0` for any two velocities.
    ///
    /// An implicit step then has one solution only, and goes straight to it, which is many times
    /// as fast as the search for the first of several. It is true of [`Viscous`](crate::Viscous),
    /// of [`Coulomb`](crate::Coulomb) with equal axes, and of a combinator whose parts all have it.
    #[inline]
    fn is_monotone(&self) -> bool {
        false
    }

    /// *Derived:* adds the forces of many contacts to `out`, with one slice per axis.
    ///
    /// This is the hook behind [`Batch`](crate::Batch), which checks the lengths first. Override
    /// it to give your law a loop of its own, or to pass a batch on to a law that it wraps.
    fn add_forces(&self, velocity: &[&[T]], loads: &[T], out: &mut [&mut [T]]) {
        batch::add_forces(self, velocity, loads, out);
    }

    /// The SIMD form of one of this crate's laws. It is no part of the public API.
    #[cfg(feature = "std")]
    #[doc(hidden)]
    fn kernel(&self) -> Option<Kernel<T>> {
        None
    }

    /// *Derived:* the force under a load of 1.
    #[inline(always)]
    fn force(&self, velocity: V) -> V {
        self.force_under(velocity, T::one())
    }

    /// *Derived:* the force under a normal load.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn force_under(&self, velocity: V, load: T) -> V {
        let mut force = velocity.zeros_like();
        self.add_force(velocity.components(), load, force.components_mut());
        force
    }

    /// *Derived:* writes the force to `out`, so that dynamic sizes need not allocate.
    #[inline]
    fn force_into(&self, velocity: &[T], out: &mut [T]) {
        self.force_into_under(velocity, T::one(), out);
    }

    /// *Derived:* [`force_into`](Self::force_into) under a normal load.
    #[inline]
    fn force_into_under(&self, velocity: &[T], load: T, out: &mut [T]) {
        assert_length("out", velocity.len(), out.len());
        out.fill(T::zero());
        self.add_force(velocity, load, out);
    }

    /// *Derived:* the equal and opposite forces on two bodies in contact, from their velocities.
    #[inline]
    fn force_pair(&self, velocity_a: V, velocity_b: V) -> (V, V) {
        self.force_pair_under(velocity_a, velocity_b, T::one())
    }

    /// *Derived:* [`force_pair`](Self::force_pair) under a normal load.
    #[inline]
    fn force_pair_under(&self, velocity_a: V, velocity_b: V, load: T) -> (V, V) {
        assert_length("velocity_b", velocity_a.dim(), velocity_b.dim());
        let on_a = self.force_under(velocity_a.minus(&velocity_b), load);
        let on_b = on_a.mapped(|force| T::zero() - force);
        (on_a, on_b)
    }

    /// *Derived:* the force, for input that you do not trust.
    ///
    /// # Errors
    /// The velocity has the wrong length or is not finite, or the force overflows.
    fn try_force(&self, velocity: V) -> Result<V> {
        self.try_force_under(velocity, T::one())
    }

    /// *Derived:* [`try_force`](Self::try_force) under a normal load.
    ///
    /// # Errors
    /// As `try_force`, or the load is not finite.
    fn try_force_under(&self, velocity: V, load: T) -> Result<V> {
        self.check_axes(velocity.dim())?;
        Rule::Finite.check_each("velocity", velocity.components())?;
        let force = self.force_under(velocity, Rule::Finite.check("load", load)?);
        check::no_overflow("force", force.components())?;
        Ok(force)
    }

    /// *Derived:* `∂force/∂velocity`, for implicit integrators.
    #[inline]
    fn jacobian(&self, velocity: V) -> V::Matrix {
        self.jacobian_under(velocity, T::one())
    }

    /// *Derived:* [`jacobian`](Self::jacobian) under a normal load.
    #[inline]
    fn jacobian_under(&self, velocity: V, load: T) -> V::Matrix {
        let mut jacobian = V::Matrix::zeroed(velocity.dim());
        self.add_jacobian(velocity.components(), load, jacobian.entries_mut());
        jacobian
    }

    /// *Derived:* the friction impulse over one step of a contact, and the velocity after it.
    ///
    /// This is [`resolve`](crate::DryLaw::resolve) for a smooth law, by the backward Euler method:
    ///
    /// ```text
    /// v⁺ = v_free + W·P        P = dt·force(v⁺)
    /// ```
    ///
    /// So any `dt` is stable, however steep the transition. `W` may be singular. Where a falling
    /// curve gives several solutions, you get the one that the contact reaches first from its
    /// previous velocity. The contact creeps, so `stuck` is never true. Nothing allocates at fixed
    /// sizes.
    ///
    /// ```
    /// use friction_models::prelude::*;
    ///
    /// // A hinged body can move along the first axis only, and is pushed with half its limit.
    /// let floor = Coulomb::new([0.5_f64, 0.5])?.with_transition_velocity(1e-6)?;
    /// let hit = floor.resolve_smooth(&ContactStep {
    ///     previous_velocity: [0.0, 0.0],
    ///     free_velocity: [0.025, 0.0],
    ///     inverse_mass: [[1.0, 0.0], [0.0, 0.0]],
    ///     load: 10.0,
    ///     dt: 0.01,
    /// })?;
    /// assert!((hit.velocity[0] - 0.5e-6).abs() < 1e-10);
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// # Errors
    /// A length is wrong, a number is not finite, `dt` is negative, the inverse mass is not
    /// symmetric and positive semi-definite, the result overflows, or no solution is found.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn resolve_smooth(&self, step: &ContactStep<T, V>) -> Result<Impulse<V>> {
        self.check_axes(step.free_velocity.dim())?;
        let (free, load) = (&step.free_velocity, step.load);
        if let Some(gain) = step.round_gain()
            && let Some(balance) = balance_monotone(self, free, gain, load)
            && let Some(hit) = balance.over_quickly(step.dt)
        {
            return Ok(hit);
        }
        let friction = move |velocity: &V| self.force_under(velocity.clone(), load);
        let jacobian = move |velocity: &V| self.jacobian_under(velocity.clone(), load);
        Ok(implicit_step::resolve_smooth(&step.copied(), &friction, &jacobian)?.copied())
    }

    /// *Derived:* the function of the velocity whose gradient is minus the force, if the law has
    /// one. It is zero at rest, and is not the [dissipated power](Self::dissipated_power).
    ///
    /// A backward Euler step minimises `½·m·|v − v_free|² + dt·potential(v)`. Plain Newton steps
    /// jump to and fro across a narrow transition, and a search along each step for a lower value
    /// of this sum makes them converge.
    ///
    /// [`Viscous`](crate::Viscous) has a convex one, and so has [`Coulomb`](crate::Coulomb) if
    /// limit times transition velocity is the same on all axes with friction. A combinator has one
    /// if all its parts do. Other laws give `None`, at every velocity.
    ///
    /// ```
    /// use friction_models::prelude::*;
    ///
    /// let skate = Coulomb::new([0.25, 1.0])?;
    /// assert_eq!(skate.dissipation_potential([8.0, 0.0]), None);
    /// let skate = skate.with_transition_velocities([2.0, 0.5])?; // in proportion to 1/k
    /// assert_eq!(skate.dissipation_potential([8.0, 0.0]), Some(0.25 * (8.0 - 1.0)));
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    #[inline]
    fn dissipation_potential(&self, velocity: V) -> Option<T> {
        self.dissipation_potential_under(velocity, T::one())
    }

    /// *Describes:* [`dissipation_potential`](Self::dissipation_potential) under a normal load.
    /// Override this one to give your own law a potential.
    #[inline]
    fn dissipation_potential_under(&self, _velocity: V, _load: T) -> Option<T> {
        None
    }

    /// *Derived:* the power that friction turns into heat, `−force·velocity`.
    #[inline]
    fn dissipated_power(&self, velocity: V) -> T {
        self.dissipated_power_under(velocity, T::one())
    }

    /// *Derived:* [`dissipated_power`](Self::dissipated_power) under a normal load.
    #[inline]
    fn dissipated_power_under(&self, velocity: V, load: T) -> T {
        let force = self.force_under(velocity.clone(), load);
        (0..force.dim())
            .fold(T::zero(), |power, axis| power - product(force.at(axis), velocity.at(axis)))
    }
}
