//! The body's state, and how a step changes it.

use super::motion::Motion;
use crate::error::Result;
use crate::numerics::check::{self, Rule, assert_length};
use crate::numerics::compensated;
use crate::numerics::coords::{Coords, VectorOps, all_by, sum_by};
use crate::numerics::scalar::{Real, huge, nan, rarely, real};

/// A mass on a surface, for your own loop. It stops exactly, and stays stopped.
///
/// Each step holds the applied force constant, is stable for any `dt`, and does not allocate at
/// fixed sizes. The load and the surface's velocity may change between steps.
///
/// | The law is a | Call | At rest | Evaluate springs at |
/// |---|---|---|---|
/// | [`DryLaw`](crate::DryLaw) | [`step`](Self::step) | holds exactly | [`midpoint`](Self::midpoint) |
/// | [`Law`](crate::Law) | [`step_smooth`](Self::step_smooth) | creeps | [`position`](Self::position) |
/// | [`StatefulLaw`](crate::StatefulLaw) | [`step_stateful`](Self::step_stateful) | yields like a spring | [`position`](Self::position) |
///
/// With springs evaluated there, each scheme conserves their energy. At the other of the two
/// places, it adds or removes a damping of `k·dt/2`.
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
/// # Numerics and limits
///
/// On a straight path, with constant or linearly rising levels and viscous drag, `step` is exact
/// through stops and reversals, so the frame rate makes no difference. Curved paths and other
/// curves are first order in `dt`. Friction adds no energy, however long the step.
///
/// Where the surface's velocity varies from place to place, as on a turntable, take it at
/// [`midpoint`](Self::midpoint). Taken at `position`, it carries a stuck body along the tangent,
/// and so spirals it outwards.
///
/// In `f32` the body uses compensated summation, so a slow motion far from the origin still adds
/// up. A state that you keep yourself has no such help: it stalls once a step changes it by less
/// than 6e-8 of its size.
///
/// A dual number gets no derivative with respect to the breakaway level, since breakaway always
/// falls on the boundary of a step. For that derivative, use a spring-block's run, which locates
/// breakaway in time, or `step_smooth` or `step_stateful` with a Stribeck curve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Body<T, V = T> {
    pub(super) mass: T,
    pub(super) normal_load: T,
    pub(super) position: V,
    pub(super) velocity: V,
    pub(super) surface_velocity: V,
    /// The velocity relative to the surface at the end of the last step. It stays zero for a body
    /// that rides on an accelerating surface.
    pub(crate) slip_velocity: V,
    /// The remainders of the compensated sums for the position and the slip velocity.
    pub(crate) position_remainder: V,
    pub(crate) velocity_remainder: V,
    /// For a law with independent axes: one bit for each that held in the last step.
    pub(crate) held_axes: u32,
    pub(crate) stuck: bool,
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
            position_remainder: velocity.zeros_like(),
            velocity_remainder: velocity.zeros_like(),
            held_axes: 0,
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
    pub fn with_position(mut self, position: V) -> Result<Self> {
        self.check_vector("position", &position)?;
        self.set_position(position);
        Ok(self)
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

    pub(crate) fn check_vector(&self, name: &'static str, vector: &V) -> Result<()> {
        check::vector(name, self.velocity.dim(), vector.components())
    }

    /// Checks a step's arguments, and the surface's velocity, which its setter accepts unchecked.
    pub(super) fn check_step(&self, force: &V, dt: T) -> Result<()> {
        self.check_vector("force", force)?;
        Rule::Finite.check_each("surface velocity", self.surface_velocity.components())?;
        Rule::NonNegative.check("dt", dt).map(drop)
    }

    /// Checks the velocity and the load, which their setters accept unchecked.
    pub(super) fn check_contact(&self) -> Result<()> {
        Rule::Finite.check_each("velocity", self.velocity.components())?;
        Rule::Finite.check("load", self.normal_load).map(drop)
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

    /// Moves the body at once, as a wall or a reset does. It keeps its velocity, and stays stuck if
    /// it was.
    ///
    /// # Panics
    /// A dynamic vector has the wrong length.
    pub fn set_position(&mut self, position: V) {
        assert_length("position", self.velocity.dim(), position.dim());
        self.position_remainder = position.zeros_like();
        self.position = position;
    }

    /// Changes the body's velocity at once, as a blow does.
    ///
    /// # Panics
    /// A dynamic vector has the wrong length.
    pub fn set_velocity(&mut self, velocity: V) {
        assert_length("velocity", self.velocity.dim(), velocity.dim());
        self.slip_velocity = velocity.minus(&self.surface_velocity);
        self.stuck = self.slip_velocity.all_zero();
        (self.velocity_remainder, self.held_axes) = (velocity.zeros_like(), 0);
        self.velocity = velocity;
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

    /// Whether dry friction held at the end of the last step. Smooth laws and laws with memory
    /// never hold exactly.
    pub fn is_stuck(&self) -> bool {
        self.stuck
    }

    /// Where the body will be halfway through a step of `dt`: the place to evaluate springs for
    /// [`step`](Self::step), and a moving surface's velocity.
    pub fn midpoint(&self, dt: T) -> V {
        self.position.add_scaled(dt * real(0.5), &self.velocity)
    }

    /// The velocity relative to the surface's current velocity.
    #[inline(always)]
    pub(super) fn relative_velocity(&self) -> V {
        // Prefer the stored slip velocity: adding the surface's to it has rounded off digits.
        if self.surface_is_steady() {
            self.slip_velocity.clone()
        } else {
            rarely();
            self.velocity.minus(&self.surface_velocity)
        }
    }

    /// Whether the surface moves as it did in the last step.
    #[inline(always)]
    pub(super) fn surface_is_steady(&self) -> bool {
        all_by(self.velocity.dim(), |axis| {
            self.velocity.at(axis) == self.surface_velocity.at(axis) + self.slip_velocity.at(axis)
        })
    }

    /// The body after a step of `dt` under `force`, in which it slid from the relative velocity
    /// `start` as `motion` says.
    #[inline(always)]
    pub(super) fn after(&self, start: &V, motion: &Motion<V>, force: &V, dt: T) -> Self {
        let mut next = self.clone();
        for axis in 0..force.dim() {
            let (surface, net_force) =
                (self.surface_velocity.at(axis), force.at(axis) + motion.friction.at(axis));
            let position = compensated::add(
                (self.position.at(axis), self.position_remainder.at(axis)),
                motion.slip.at(axis) + surface * dt,
            );
            let velocity = compensated::velocity(
                (start.at(axis), self.velocity_remainder.at(axis)),
                net_force * (dt / self.mass),
                motion.velocity.at(axis),
            );
            next.position.components_mut()[axis] = position.0;
            next.slip_velocity.components_mut()[axis] = velocity.0;
            next.velocity.components_mut()[axis] = surface + velocity.0;
            if compensated::needs_compensation::<T>() {
                next.position_remainder.components_mut()[axis] = position.1;
                next.velocity_remainder.components_mut()[axis] = velocity.1;
            }
        }
        next.held_axes = motion.held_axes;
        next.stuck = motion.stuck;
        next
    }

    /// Applies [`after`](Self::after) and gives the friction. If a number is out of range, it gives
    /// `None` and leaves the body unchanged.
    #[inline(always)]
    pub(super) fn take_if_finite(
        &mut self,
        start: &V,
        motion: Motion<V>,
        force: &V,
        dt: T,
    ) -> Option<V> {
        let next = self.after(start, &motion, force, dt);
        // One test finds a load, `dt` or surface that is not finite, and an overflow.
        if (sum_by(force.dim(), |axis| next.position.at(axis)) + self.normal_load).abs() < huge() {
            *self = next;
            Some(motion.friction)
        } else {
            None
        }
    }

    /// Turns the motion into NaN, and returns that as the friction.
    pub(super) fn spoil(&mut self) -> V {
        self.set_velocity(self.velocity.scaled(nan()));
        self.position = self.velocity.clone();
        self.velocity.clone()
    }
}
