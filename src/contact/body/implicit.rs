//! A body's backward Euler step under a smooth law or a law with memory.

use super::Body;
use super::motion::Motion;
use crate::error::{Error, Result};
use crate::law::implicit_step::{Balance, ImplicitStep, balance_bristles, balance_monotone};
use crate::law::{ContactStep, Impulse, Law, StatefulLaw, state_size};
use crate::numerics::check::{self, assert_length};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, nan, product};

impl<T: Real, V: Coords<T>> Body<T, V> {
    /// Advances by `dt` with a smooth law, transition and all, and returns the friction force.
    ///
    /// This is [`resolve_smooth`](Law::resolve_smooth) for one mass, so the steepest transition
    /// stays stable at any `dt`. The position advances by the final velocity, which is first order
    /// in `dt`. NaN in gives NaN out, and a negative `dt` counts as NaN. So does a law for which no
    /// velocity can be found.
    ///
    /// ```
    /// use friction_models::prelude::*;
    ///
    /// // Under half its limit, the body creeps at half the transition velocity.
    /// let floor = Coulomb::new(1.0_f64)?.with_transition_velocity(1e-6)?;
    /// let mut body = Body::new(1.0, 0.0)?;
    /// for _ in 0..60 {
    ///     body.step_smooth(&floor, 0.5, 1.0 / 60.0);
    /// }
    /// assert!((body.velocity() - 0.5e-6).abs() < 1e-18);
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// # Panics
    /// A dynamic vector has the wrong length.
    #[inline(always)]
    pub fn step_smooth(&mut self, law: &(impl Law<T, V> + ?Sized), force: V, dt: T) -> V {
        assert_length("force", self.velocity.dim(), force.dim());
        match self.step_monotone(law, &force, dt) {
            Some(friction) => friction,
            None => {
                let step = self.advance_smooth::<false>(law, &force.copied(), dt);
                step.unwrap_or_else(|_| self.spoil()).copied()
            }
        }
    }

    /// [`step_smooth`](Self::step_smooth), for input that you do not trust.
    ///
    /// # Errors
    /// A length is wrong, a number is not finite, `dt` is negative, the motion overflows, or no
    /// velocity can be found. The body is then unchanged.
    #[inline]
    pub fn try_step_smooth(
        &mut self,
        law: &(impl Law<T, V> + ?Sized),
        force: V,
        dt: T,
    ) -> Result<V> {
        law.check_axes(self.velocity.dim())?;
        check::length("force", self.velocity.dim(), force.dim())?;
        if let Some(friction) = self.step_monotone(law, &force, dt) {
            return Ok(friction);
        }
        self.check_step(&force, dt)?;
        self.check_contact()?;
        self.advance_smooth::<true>(law, &force, dt)
    }

    /// Advances by `dt` with a law that has memory, and returns the friction force at the end.
    ///
    /// This is [`resolve_stateful`](StatefulLaw::resolve_stateful) for one mass, so
    /// stiff bristles stay stable at any `dt`; an explicit loop needs `dt` below both
    /// `2·√(m/(σ0·N))` and `2·m/(σ1·N)`. The position advances by the final velocity. NaN in gives
    /// NaN out, and a negative `dt` counts as NaN. So does a law for which no velocity can be
    /// found.
    ///
    /// ```
    /// use friction_models::prelude::*;
    ///
    /// let law = LuGre::new(Stribeck::new(1.5_f64, 1.0, 1e-3)?, 1e5)?.with_bristle_damping(316.0)?;
    /// let (mut body, mut bristles) = (Body::new(1.0, 0.0)?, law.rest_state());
    /// for _ in 0..60 {
    ///     body.step_stateful(&law, &mut bristles, 0.5, 1.0 / 60.0);
    /// }
    /// assert!(body.position() < 1e-5 && body.velocity().abs() < 1e-12);
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// # Panics
    /// A dynamic vector has the wrong length.
    #[inline]
    pub fn step_stateful<L: StatefulLaw<T, V> + ?Sized>(
        &mut self,
        law: &L,
        state: &mut L::State,
        force: V,
        dt: T,
    ) -> V {
        assert_length("force", self.velocity.dim(), force.dim());
        if let Some(friction) = self.step_bristles(law, state, &force, dt) {
            return friction;
        }
        self.advance_stateful::<false, L>(law, state, &force, dt).unwrap_or_else(|_| {
            *state = state.scaled(nan());
            self.spoil()
        })
    }

    /// [`step_stateful`](Self::step_stateful), for input that you do not trust.
    ///
    /// # Errors
    /// As [`try_step_smooth`](Self::try_step_smooth). The body and the state are then unchanged.
    pub fn try_step_stateful<L: StatefulLaw<T, V> + ?Sized>(
        &mut self,
        law: &L,
        state: &mut L::State,
        force: V,
        dt: T,
    ) -> Result<V> {
        law.check_axes(self.velocity.dim())?;
        check::vector("state", state_size(law), state.components())?;
        check::length("force", self.velocity.dim(), force.dim())?;
        if let Some(friction) = self.step_bristles(law, state, &force, dt) {
            return Ok(friction);
        }
        self.check_step(&force, dt)?;
        self.check_contact()?;
        self.advance_stateful::<true, L>(law, state, &force, dt)
    }

    /// The quick step for a [monotone](Law::is_monotone) law. `None` leaves the step to the general
    /// search.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn step_monotone(&mut self, law: &(impl Law<T, V> + ?Sized), force: &V, dt: T) -> Option<V> {
        let (previous, gain) = (self.relative_velocity(), dt / self.mass);
        let free = previous.add_scaled(gain, force);
        let balance = balance_monotone(law, &free, gain, self.normal_load)?;
        self.take_if_finite(&previous, backward_euler(balance, dt), force, dt)
    }

    #[inline(never)]
    fn advance_smooth<const IS_CHECKED: bool>(
        &mut self,
        law: &(impl Law<T, V> + ?Sized),
        force: &V,
        dt: T,
    ) -> Result<V> {
        let load = self.normal_load;
        let friction = |velocity: &V| law.force_under(velocity.clone(), load);
        let jacobian = |velocity: &V| law.jacobian_under(velocity.clone(), load);
        if dt.is_zero() {
            return Ok(friction(&self.relative_velocity()));
        }
        let (friction, ()) = self.advance::<IS_CHECKED, _>(
            force,
            dt,
            |step| Ok((step.smooth(&friction, &jacobian)?, ())),
            |step| Ok((law.resolve_smooth(step)?, ())),
        )?;
        Ok(friction)
    }

    /// The quick step on one axis, for a law that gives its `step_slope`. `None` leaves the step to
    /// the general search.
    #[inline]
    fn step_bristles<L: StatefulLaw<T, V> + ?Sized>(
        &mut self,
        law: &L,
        state: &mut L::State,
        force: &V,
        dt: T,
    ) -> Option<V> {
        let (previous, gain) = (self.relative_velocity(), dt / self.mass);
        let free = previous.add_scaled(gain, force);
        let (balance, next) =
            balance_bristles(law, state, [&previous, &free], gain, self.normal_load, dt)?;
        self.take_if_finite(&previous, backward_euler(balance, dt), force, dt)
            .inspect(|_| *state = next)
    }

    #[inline(never)]
    fn advance_stateful<const IS_CHECKED: bool, L: StatefulLaw<T, V> + ?Sized>(
        &mut self,
        law: &L,
        state: &mut L::State,
        force: &V,
        dt: T,
    ) -> Result<V> {
        let load = self.normal_load;
        let advance =
            |state: &mut L::State, velocity: &V| law.step_under(state, velocity.clone(), load, dt);
        if dt.is_zero() {
            return Ok(advance(state, &self.relative_velocity()));
        }
        let friction;
        (friction, *state) = self.advance::<IS_CHECKED, _>(
            force,
            dt,
            |step| step.stateful(&advance, state, law.sliding_start()),
            |step| {
                let mut next = state.clone();
                Ok((law.resolve_stateful(&mut next, step)?, next))
            },
        )?;
        Ok(friction)
    }

    /// Takes a step by the general search. It returns the friction and the solver's other result,
    /// which is the new state for a law with memory.
    ///
    /// Several axes go through the law's own `resolve`, since a rotated law searches in its own
    /// axes. One axis uses `on_a_line`, which skips the input checks, and gives the force without
    /// the rounding of a trip through an impulse.
    #[inline(always)]
    fn advance<const IS_CHECKED: bool, S>(
        &mut self,
        force: &V,
        dt: T,
        on_a_line: impl FnOnce(ImplicitStep<'_, T, V>) -> Result<(Balance<V>, S)>,
        resolve: impl FnOnce(&ContactStep<T, V>) -> Result<(Impulse<V>, S)>,
    ) -> Result<(V, S)> {
        let (previous, gain) = (self.relative_velocity(), dt / self.mass);
        let free = previous.zipped(force, |velocity, force| velocity + product(force, gain));
        // The `try_` forms have already checked their input, so for them this is an overflow.
        if !(dt > T::zero() && free.all_finite() && self.normal_load.is_finite()) {
            return Err(Error::Overflow { name: "velocity" });
        }
        let (balance, rest) = if force.dim() == 1 {
            let gain = &V::Matrix::uniform(1, gain);
            on_a_line(ImplicitStep { previous: &previous, free: &free, gain })?
        } else {
            let (Impulse { impulse, velocity, .. }, rest) = resolve(&ContactStep {
                previous_velocity: previous.clone(),
                free_velocity: free,
                inverse_mass: V::Matrix::uniform(force.dim(), self.mass.recip()),
                load: self.normal_load,
                dt,
            })?;
            (Balance { velocity, friction: impulse.mapped(|impulse| impulse / dt) }, rest)
        };
        let motion = backward_euler(balance, dt);
        let next = self.after(&previous, &motion, force, dt);
        // Only the `try_` forms refuse a position that overflows, since the force is still right.
        if IS_CHECKED {
            check::no_overflow("position", next.position.components())?;
        }
        *self = next;
        Ok((motion.friction, rest))
    }
}

/// The motion of a step that is covered entirely at its final velocity.
#[inline(always)]
fn backward_euler<T: Real, V: Coords<T>>(balance: Balance<V>, dt: T) -> Motion<V> {
    Motion::new(balance.velocity.scaled(dt), balance.velocity, balance.friction, false)
}
