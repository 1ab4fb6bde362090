//! A body's step under a dry law, which can hold it exactly still.

use super::Body;
use super::motion::Motion;
use super::quick::QuickStep;
use super::slide::Slide;
use crate::error::{Error, Result};
use crate::law::grip::{Grip, check_law};
use crate::law::{DryLaw, DynDry};
use crate::numerics::check;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::Real;

impl<T: Real, V: Coords<T>> Body<T, V> {
    /// Advances by `dt` under an applied force, and returns the mean friction force of the step.
    ///
    /// Within the step the body slides to a stop, tests the breakaway limit, and holds or slides
    /// back, just as it would in many short steps:
    ///
    /// ```
    /// use friction_models::prelude::*;
    ///
    /// let mut body = Body::new(1.0_f64, 1.0)?;
    /// body.step(&Coulomb::new(1.0)?, -3.0, 0.4); // stops after 0.25, and turns back
    /// assert!((body.velocity() + 0.3).abs() < 1e-15 && !body.is_stuck());
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// A `dt` of zero changes nothing. Where [`try_step`](Self::try_step) would refuse a number,
    /// the force, position and velocity become NaN.
    ///
    /// # Panics
    /// A dynamic vector has the wrong length, or the law sums dry laws of different shapes.
    #[inline(always)]
    pub fn step(&mut self, law: &(impl DryLaw<T, V> + ?Sized), force: V, dt: T) -> V {
        match self.step_quickly(law, &force, dt) {
            Some(friction) => friction,
            None => self.step_or_spoil(&law, force.copied(), dt).copied(),
        }
    }

    /// [`step`](Self::step), for input that you do not trust.
    ///
    /// # Errors
    /// A length is wrong, a number is not finite, `dt` is negative, the motion overflows, or the
    /// law sums dry laws of different shapes. The body is then unchanged. A `dt` of zero does not
    /// read the load, so a paused engine may pass an impulse divided by `dt`.
    #[inline]
    pub fn try_step(&mut self, law: &(impl DryLaw<T, V> + ?Sized), force: V, dt: T) -> Result<V> {
        self.step_quickly(law, &force, dt).map_or_else(|| self.step_generally(&law, force, dt), Ok)
    }

    /// Tries the [quick path](super::quick). `None` leaves the step to the general one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn step_quickly(&mut self, law: &(impl DryLaw<T, V> + ?Sized), force: &V, dt: T) -> Option<V> {
        let (start, axes) = (self.slip_velocity.clone(), self.velocity.dim());
        if !(force.dim() == axes && dt > T::zero() && self.surface_is_steady()) {
            return None;
        }
        let law = Grip::quick(law, axes, self.normal_load)?;
        let quick = QuickStep { law, mass: self.mass, force: force.clone(), dt };
        let motion = match (start.all_zero(), self.stuck) {
            (true, _) => quick.leave_rest(dt)?,
            (false, false) => quick.slide(&start)?,
            (false, true) => return None,
        };
        self.take_if_finite(&start, motion, force, dt)
    }

    #[inline(never)]
    fn step_or_spoil(&mut self, law: &DynDry<'_, T, V>, force: V, dt: T) -> V {
        self.step_generally(law, force, dt).unwrap_or_else(|error| {
            assert!(!matches!(error, Error::Length { .. } | Error::SumOfEllipsoids), "{error}");
            self.spoil()
        })
    }

    fn step_generally(&mut self, world_law: &DynDry<'_, T, V>, force: V, dt: T) -> Result<V> {
        self.check_step(&force, dt)?;
        if dt.is_zero() {
            return Ok(force.zeros_like());
        }
        self.check_contact()?;
        check_law(world_law, force.dim())?;
        let load = self.normal_load;
        let (law, relative) = (Grip::new(world_law, load, T::one()), self.relative_velocity());
        let (previous, start) = (law.to_local(&self.slip_velocity), law.to_local(&relative));
        let slide = Slide { law: &law, mass: self.mass, force: law.to_local(&force), dt };
        let local = if !law.is_box(force.dim()) {
            slide.run(&previous, &start, self.stuck)?
        } else if let Some(motion) = slide.run_each_axis(&previous, &start, self.held_axes)? {
            motion
        } else {
            slide.run_coupled(world_law, load, &previous, &start, self.held_axes)?
        };
        let motion = Motion {
            slip: law.to_world(&local.slip),
            velocity: law.to_world(&local.velocity),
            friction: law.to_world(&local.friction),
            ..local
        };
        let next = self.after(&relative, &motion, &force, dt);
        check::no_overflow("velocity", next.velocity.components())?;
        check::no_overflow("position", next.position.components())?;
        check::no_overflow("friction", motion.friction.components())?;
        *self = next;
        Ok(motion.friction)
    }
}
