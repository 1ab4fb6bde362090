//! The steps with smooth laws and with laws that have memory, by the backward Euler method.

use super::Body;
use super::coupling::{Balance, Coupling, Jacobian};
use super::motion::Motion;
use crate::law::{Law, StatefulLaw};
use crate::numerics::check::assert_length;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{Real, forward_time, nan, product};

impl<T: Real, V: Coords<T>> Body<T, V> {
    /// Advances by `dt` with a smooth law, transition and all, and returns the friction force.
    ///
    /// The velocity is solved for by the backward Euler method, so the steepest transition stays
    /// stable at any `dt`. The position advances by the final velocity, which is first order in
    /// `dt`. NaN in gives NaN out, and a negative `dt` counts as NaN. So does a law for which no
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
    #[inline]
    pub fn step_smooth(&mut self, law: &(impl Law<T, V> + ?Sized), force: V, dt: T) -> V {
        let load = self.normal_load;
        let trial = |velocity: &V| (law.force_under(velocity.clone(), load), ());
        let jacobian = |velocity: &V| law.jacobian_under(velocity.clone(), load);
        self.step_implicitly(trial, Some(&jacobian), None, &force, dt)
            .map_or_else(|| self.spoil(), |end| end.0)
    }

    /// Advances by `dt` with a law that has memory, and returns the friction force at the end.
    ///
    /// The velocity and the law's state are solved for together, by the backward Euler method, so
    /// stiff bristles stay stable at any `dt`; an explicit loop needs `dt` below both
    /// `2·√(m/(σ0·N))` and `2·m/(σ1·N)`. The position advances by the final velocity. NaN in gives
    /// NaN out, and a negative `dt` counts as NaN. So does a law for which no velocity can be found.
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
        let load = self.normal_load;
        let trial = |velocity: &V| {
            let mut next = state.clone();
            (law.step_under(&mut next, velocity.clone(), load, dt), next)
        };
        let end = self.step_implicitly(trial, None, law.sliding_start(), &force, dt);
        let friction;
        (friction, *state) = end.unwrap_or_else(|| (self.spoil(), state.scaled(nan())));
        friction
    }

    /// Takes the step, and returns the friction with what `trial` gave beside it. Only a smooth law has
    /// a `jacobian`. A law that has no force at the body's velocity is first tried at `sliding_start`.
    #[inline(always)]
    fn step_implicitly<S>(
        &mut self,
        trial: impl Fn(&V) -> (V, S),
        jacobian: Jacobian<'_, T, V>,
        sliding_start: Option<V>,
        force: &V,
        dt: T,
    ) -> Option<(V, S)> {
        assert_length("force", self.velocity.dim(), force.dim());
        let (start, gain) = (self.relative_velocity(), forward_time(dt) / self.mass);
        let free = start.zipped(force, |velocity, force| velocity + product(force, gain));
        if dt.is_zero() {
            return Some(trial(&start));
        }
        if !(free.all_finite() && self.normal_load.is_finite()) {
            return None;
        }
        let guess = sliding_start.filter(|_| !trial(&start).0.all_finite());
        let Balance { velocity, friction, state } =
            Coupling { free: &free, gain, may_steepen: jacobian.is_some() }.balance(
                trial,
                jacobian,
                guess.unwrap_or_else(|| start.clone()),
            )?;
        let motion = Motion::new(velocity.scaled(dt), velocity, friction, false);
        *self = self.after(&start, &motion, force, dt);
        Some((motion.friction, state))
    }
}
