//! The step with true sticking.

use super::Body;
use super::motion::Motion;
use super::slide::Slide;
use crate::error::{Error, Result};
use crate::law::DryLaw;
use crate::law::dry_step::{LocalLaw, RoundLaw, check_law, unit};
use crate::numerics::check::{self, Rule};
use crate::numerics::coords::{Coords, VectorOps, sum_by};
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, huge, real, tiny};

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
    /// A dynamic vector has the wrong length, or the law sums dry laws in more than one dimension.
    #[inline(always)]
    pub fn step(&mut self, law: &(impl DryLaw<T, V> + ?Sized), force: V, dt: T) -> V {
        match self.step_round(law, &force, dt) {
            Some(friction) => friction,
            None => self.step_or_spoil(&law, force.copied(), dt).copied(),
        }
    }

    /// [`step`](Self::step), for input that you do not trust.
    ///
    /// # Errors
    /// A length is wrong, a number is not finite, `dt` is negative, the motion overflows, or the
    /// law sums dry laws in more than one dimension. The body is then unchanged.
    #[inline]
    pub fn try_step(&mut self, law: &(impl DryLaw<T, V> + ?Sized), force: V, dt: T) -> Result<V> {
        self.step_round(law, &force, dt).map_or_else(|| self.step_generally(&law, force, dt), Ok)
    }

    /// The two common steps of a round law, on valid input: staying stuck, and sliding on.
    #[inline(always)]
    fn step_round(&mut self, law: &(impl DryLaw<T, V> + ?Sized), force: &V, dt: T) -> Option<V> {
        let (start, axes) = (self.slip_velocity.clone(), self.velocity.dim());
        if !(force.dim() == axes && dt > T::zero() && self.surface_is_steady()) {
            return None;
        }
        let round = RoundLaw::new(law, axes, self.normal_load)?;
        let motion = if start.all_zero() {
            let grip = round.breakaway(&unit(force).0)?.powi(2);
            if !(force.inner(force) <= grip && grip > tiny() && grip < huge()) {
                return None;
            }
            Motion::new(start.clone(), start.clone(), force.mapped(|part| T::zero() - part), true)
        } else {
            let ((heading, speed), gain) = (unit(&start), dt / self.mass);
            let kinetic = round.sliding(&heading, speed).filter(|_| !self.stuck)?;
            let free = start.add_scaled(gain, force);
            let free_speed = unit(&free).1;
            let end_speed = free_speed - kinetic * gain;
            let slides_on = start.inner(&free) > tiny()
                && end_speed > T::zero()
                && free_speed < huge::<T>().sqrt();
            if !(slides_on && round.keeps(&heading, kinetic, speed, end_speed)) {
                return None;
            }
            let friction = if axes == 1 {
                start.mapped(|part| if part > T::zero() { T::zero() - kinetic } else { kinetic })
            } else {
                free.scaled(-kinetic / free_speed).mapped(|part| part + T::zero())
            };
            let velocity = free.add_scaled(gain, &friction);
            let slip = start.added(&velocity).scaled(dt * real(0.5));
            Motion::new(slip, velocity, friction, false)
        };
        let next = self.after(&start, &motion, force, dt);
        // One test finds a load, `dt` or surface that is not finite, and an overflow.
        if !(sum_by(axes, |axis| next.position.at(axis)) + self.normal_load).is_finite() {
            return None;
        }
        *self = next;
        Some(motion.friction)
    }

    #[inline(never)]
    fn step_or_spoil(&mut self, law: &dyn DryLaw<T, V>, force: V, dt: T) -> V {
        self.step_generally(law, force, dt).unwrap_or_else(|error| {
            assert!(!matches!(error, Error::Length { .. } | Error::SumOfEllipsoids), "{error}");
            self.spoil()
        })
    }

    fn step_generally(&mut self, world_law: &dyn DryLaw<T, V>, force: V, dt: T) -> Result<V> {
        self.check_vector("force", &force)?;
        Rule::Finite.check_each("surface velocity", self.surface_velocity.components())?;
        if Rule::NonNegative.check("dt", dt)?.is_zero() {
            return Ok(force.zeros_like());
        }
        check_law(world_law, force.dim())?;
        Rule::Finite.check_each("velocity", self.velocity.components())?;
        let load = Rule::Finite.check("load", self.normal_load)?;

        let (law, relative) = (LocalLaw::new(world_law, load, T::one()), self.relative_velocity());
        let (previous, start) = (law.to_local(&self.slip_velocity), law.to_local(&relative));
        let slide = Slide { law: &law, mass: self.mass, force: law.to_local(&force), dt };
        let local = if !law.is_box(force.dim()) {
            slide.run(&previous, &start, self.stuck)?
        } else if law.damping(&start).is_diagonal() {
            slide.run_each_axis(&previous, &start, self.held_axes)?
        } else {
            slide.run_coupled(world_law, load, &previous, &start, self.held_axes)?
        };
        let [slip, velocity, friction] =
            [&local.slip, &local.velocity, &local.friction].map(|vector| law.to_world(vector));
        let motion = Motion { slip, velocity, friction, ..local };
        let next = self.after(&relative, &motion, &force, dt);
        check::no_overflow("velocity", next.velocity.components())?;
        check::no_overflow("position", next.position.components())?;
        check::no_overflow("friction", motion.friction.components())?;
        *self = next;
        Ok(motion.friction)
    }
}
