//! A mass for the user's own fixed-step loop.

use super::coupling;
use crate::error::{Error, Result};
use crate::law::{ContactStep, DryLaw, Impulse, StatefulLaw};
use crate::numerics::check::{self, Rule, assert_length};
use crate::numerics::coords::{Coords, Square, VectorOps};
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, clamp, epsilon, forward_time, nan, product, real};

/// A mass on a surface, for your own loop. It stops exactly, and stays stopped.
///
/// Each step holds the applied force constant, is stable for any `dt`, and does not allocate at
/// fixed sizes. The load and the surface's velocity may change between steps.
///
/// ```
/// use friction_models::prelude::*;
///
/// let floor = Coulomb::new(0.5)?;
/// let mut puck = Body::new(1.0_f64, 2.0)?.with_normal_load(9.81)?;
/// for _ in 0..60 {
///     puck.step(&floor, 0.0, 1.0 / 60.0);
/// }
/// assert_eq!(puck.velocity(), 0.0);
/// assert!((puck.position() - 2.0 * 2.0 / (2.0 * 0.5 * 9.81)).abs() < 1e-12);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// # Numerics
///
/// On a straight path with constant friction the position is exact, up to and including a stop
/// within a step. Turns, reversals, and viscous and Stribeck terms are first order in `dt`.
///
/// For [`step`](Self::step), evaluate a spring force at [`midpoint`](Self::midpoint); for
/// [`step_stateful`](Self::step_stateful), at [`position`](Self::position). Either scheme then
/// conserves a spring's energy, whereas the other choice adds or removes a damping of `k·dt/2`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Body<T, V = T> {
    mass: T,
    normal_load: T,
    position: V,
    velocity: V,
    surface_velocity: V,
    /// The velocity against the surface as it moved in the last step. A body that rides on an
    /// accelerating surface is at rest by this measure.
    slip_velocity: V,
    stuck: bool,
}

impl<T: Real, V: Coords<T>> Body<T, V> {
    /// A body at the origin, under a load of 1, on a surface at rest.
    ///
    /// For rotation, the mass is the inertia and forces are torques.
    ///
    /// # Errors
    /// The mass is not positive and finite, or the velocity is empty or not finite.
    pub fn new(mass: T, velocity: V) -> Result<Self> {
        Rule::Finite.check_each("velocity", velocity.components())?;
        Ok(Self {
            mass: Rule::Positive.check("mass", mass)?,
            normal_load: T::one(),
            position: velocity.zeros_like(),
            surface_velocity: velocity.zeros_like(),
            slip_velocity: velocity.clone(),
            stuck: velocity.all_zero(),
            velocity,
        })
    }

    /// Sets the normal load. At or below zero there is no dry friction.
    ///
    /// # Errors
    /// The load is not finite.
    pub fn with_normal_load(self, load: T) -> Result<Self> {
        Ok(Self { normal_load: Rule::Finite.check("normal load", load)?, ..self })
    }

    /// Sets the position.
    ///
    /// # Errors
    /// The position has the wrong length or is not finite.
    pub fn with_position(self, position: V) -> Result<Self> {
        self.check_vector("position", &position)?;
        Ok(Self { position, ..self })
    }

    /// Puts the body on a surface that is already moving, such as a belt.
    ///
    /// # Errors
    /// The velocity has the wrong length or is not finite.
    pub fn with_surface_velocity(mut self, velocity: V) -> Result<Self> {
        self.check_vector("surface velocity", &velocity)?;
        self.surface_velocity = velocity;
        self.set_velocity(self.velocity.clone());
        Ok(self)
    }

    fn check_vector(&self, name: &'static str, vector: &V) -> Result<()> {
        check::vector(name, self.velocity.dim(), vector.components())
    }

    /// Changes the load for the coming steps. They check it.
    pub fn set_normal_load(&mut self, load: T) {
        self.normal_load = load;
    }

    /// Changes the surface's velocity for the coming steps. A stuck body follows it as long as
    /// the breakaway limit can supply the acceleration.
    ///
    /// # Panics
    /// A dynamic vector has the wrong length.
    pub fn set_surface_velocity(&mut self, velocity: V) {
        assert_length("surface velocity", self.velocity.dim(), velocity.dim());
        self.surface_velocity = velocity;
    }

    /// Changes the body's velocity at once, as a blow does.
    ///
    /// # Panics
    /// A dynamic vector has the wrong length.
    pub fn set_velocity(&mut self, velocity: V) {
        assert_length("velocity", self.velocity.dim(), velocity.dim());
        self.slip_velocity = velocity.minus(&self.surface_velocity);
        self.stuck = self.slip_velocity.all_zero();
        self.velocity = velocity;
    }

    /// The velocity against the surface as it moved in the last step.
    #[cfg(feature = "serde")]
    pub(crate) fn slip_velocity(&self) -> &V {
        &self.slip_velocity
    }

    /// Restores what the last step left behind.
    #[cfg(feature = "serde")]
    pub(crate) fn with_contact(self, slip_velocity: V, stuck: bool) -> Result<Self> {
        self.check_vector("slip velocity", &slip_velocity)?;
        Ok(Self { slip_velocity, stuck, ..self })
    }

    /// The mass.
    pub fn mass(&self) -> T {
        self.mass
    }

    /// The normal load.
    pub fn normal_load(&self) -> T {
        self.normal_load
    }

    /// The position.
    pub fn position(&self) -> V {
        self.position.clone()
    }

    /// The velocity, in the same frame as the surface's.
    pub fn velocity(&self) -> V {
        self.velocity.clone()
    }

    /// The surface's velocity.
    pub fn surface_velocity(&self) -> V {
        self.surface_velocity.clone()
    }

    /// Whether dry friction held at the end of the last step. Laws with memory never hold exactly.
    pub fn is_stuck(&self) -> bool {
        self.stuck
    }

    /// Where the body will be halfway through a step of `dt`: the place to evaluate springs for
    /// [`step`](Self::step).
    pub fn midpoint(&self, dt: T) -> V {
        self.position.add_scaled(dt * real(0.5), &self.velocity)
    }

    /// Advances by `dt` under an applied force, and returns the mean friction force of the step.
    ///
    /// A `dt` of zero changes nothing. Where [`try_step`](Self::try_step) would refuse a number,
    /// the force, position and velocity become NaN.
    ///
    /// # Panics
    /// A dynamic vector has the wrong length, or the law sums dry laws in more than one dimension.
    #[inline]
    pub fn step(&mut self, law: &(impl DryLaw<T, V> + ?Sized), force: V, dt: T) -> V {
        self.try_step(law, force, dt).unwrap_or_else(|error| {
            assert!(!matches!(error, Error::Length { .. } | Error::SumOfEllipsoids), "{error}");
            self.set_velocity(self.velocity.scaled(nan()));
            self.position = self.velocity.clone();
            self.velocity.clone()
        })
    }

    /// [`step`](Self::step), for input that you do not trust.
    ///
    /// # Errors
    /// The force has the wrong length or is not finite, or as [`DryLaw::resolve`]. The body is
    /// then unchanged.
    pub fn try_step(&mut self, law: &(impl DryLaw<T, V> + ?Sized), force: V, dt: T) -> Result<V> {
        self.check_vector("force", &force)?;
        Rule::Finite.check_each("surface velocity", self.surface_velocity.components())?;
        if Rule::NonNegative.check("dt", dt)?.is_zero() {
            return Ok(force.zeros_like());
        }
        let start = self.velocity.minus(&self.surface_velocity);
        let outcome = law.resolve(&ContactStep {
            previous_velocity: self.slip_velocity.clone(),
            free_velocity: start
                .zipped(&force, |velocity, force| velocity + force * dt / self.mass),
            inverse_mass: V::Matrix::uniform(force.dim(), T::one() / self.mass),
            load: self.normal_load,
            dt,
        })?;
        let slip = self.slip_distance(law, &force, &start, &outcome, dt);
        let position = self.position.added(&slip.add_scaled(dt, &self.surface_velocity));
        check::no_overflow("position", position.components())?;
        self.position = position;
        self.velocity = self.surface_velocity.added(&outcome.velocity);
        self.slip_velocity = outcome.velocity;
        self.stuck = outcome.stuck;
        Ok(outcome.impulse.mapped(|impulse| impulse / dt))
    }

    /// How far the body slides over the surface in a step from the relative velocity `start`.
    fn slip_distance(
        &self,
        law: &(impl DryLaw<T, V> + ?Sized),
        force: &V,
        start: &V,
        outcome: &Impulse<V>,
        dt: T,
    ) -> V {
        let half = real::<T>(0.5);
        if outcome.stuck && outcome.velocity.all_zero() {
            if self.slip_velocity.all_zero() {
                return start.zeros_like();
            }
            let braking = -force
                .added(&law.sliding_force(start.clone(), self.normal_load))
                .inner(&start.heading());
            let stop_time = if braking > T::zero() {
                clamp(self.mass * (start.length() / braking), T::zero(), dt)
            } else {
                dt
            };
            return start.scaled(half * stop_time);
        }
        // The trapezoid rule, leaning to the final velocity where damping forgets the first one
        // within the step.
        let mut damping = V::Matrix::zeroed(start.dim());
        law.add_damping(&start.heading(), damping.entries_mut());
        V::from_axes(start.dim(), |axis| {
            let forgetting = product(damping.entry(axis, axis), dt / self.mass);
            let weight = T::one() / (real::<T>(2.0) + forgetting * forgetting);
            (weight * start.at(axis) + (T::one() - weight) * outcome.velocity.at(axis)) * dt
        })
    }

    /// Advances by `dt` with a law that has memory, and returns the friction force at the end.
    ///
    /// The velocity and the law's state are solved for together, by the backward Euler method, so
    /// stiff bristles stay stable at any `dt`; an explicit loop needs `dt` below both
    /// `2·√(m/σ0)` and `2·m/σ1`. The position advances by the final velocity. NaN in gives NaN
    /// out, and a negative `dt` counts as NaN.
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
    pub fn step_stateful<L: StatefulLaw<T, V> + ?Sized>(
        &mut self,
        law: &L,
        state: &mut L::State,
        force: V,
        dt: T,
    ) -> V {
        assert_length("force", self.velocity.dim(), force.dim());
        let (load, dt) = (self.normal_load, forward_time(dt));
        let compliance = dt / self.mass;
        let start = self.velocity.minus(&self.surface_velocity);
        let free = start.zipped(&force, |velocity, force| velocity + product(force, compliance));
        let trial = |velocity: &V| law.step_under(&mut state.clone(), velocity.clone(), load, dt);
        let slip = if dt.is_zero() {
            start
        } else if free.all_finite() && load.is_finite() {
            let guess =
                law.sliding_start().filter(|_| !trial(&start).all_finite()).unwrap_or(start);
            coupling::balance(trial, &free, compliance, guess)
        } else {
            free.scaled(nan())
        };
        let friction = law.step_under(state, slip.clone(), load, dt);
        self.velocity = self.surface_velocity.added(&slip);
        self.position = self.position.add_scaled(dt, &self.velocity);
        self.stuck = false;
        // Where the balance lies on a jump of the force, only momentum tells which force acted.
        let gained = slip.minus(&free);
        let mismatch = gained.add_scaled(-compliance, &friction).length();
        let on_a_jump = mismatch > epsilon::<T>().sqrt() * (slip.length() + free.length())
            && compliance > T::zero();
        self.slip_velocity = slip;
        if on_a_jump { gained.mapped(|change| change / compliance) } else { friction }
    }
}
