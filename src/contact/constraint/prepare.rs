//! The start of a step: the warm start, and which limits the contact has.

use super::state::{FrictionConstraint, Step};
use crate::contact::held::axis_bit;
use crate::error::Result;
use crate::law::dry_step::DampedMass;
use crate::law::grip::{Grip, check_law};
use crate::law::{DryLaw, DynDry};
use crate::numerics::check::{self, Rule};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::ellipsoid::{with_friction, without_friction};
use crate::numerics::impulse::{InverseMass, round_mobility};
use crate::numerics::scalar::{Real, nan, sign};

impl<T: Real, V: Coords<T>> FrictionConstraint<T, V> {
    /// Begins a step, and returns the last step's impulse for you to apply as a warm start. That
    /// impulse is scaled to the new `dt`, so that it stands for the same force.
    ///
    /// `previous_velocity` is the relative tangential velocity with which the last step ended.
    /// `inverse_mass` maps a tangential impulse to the change in that velocity; for two bodies it
    /// is the sum of theirs.
    ///
    /// # Errors
    /// A length is wrong, a number is not finite, `dt` is not positive, the inverse mass is not
    /// symmetric and positive semi-definite, or the law's limits are not valid or sum dry laws of
    /// different shapes. The constraint is then unchanged.
    pub fn prepare(
        &mut self,
        law: &(impl DryLaw<T, V> + ?Sized),
        previous_velocity: V,
        inverse_mass: &V::Matrix,
        dt: T,
    ) -> Result<V> {
        self.prepare_for(&law, &previous_velocity, inverse_mass, dt)
    }

    fn prepare_for(
        &mut self,
        law: &DynDry<'_, T, V>,
        previous: &V,
        inverse_mass: &V::Matrix,
        dt: T,
    ) -> Result<V> {
        let axes = previous.dim();
        check_law(law, axes)?;
        let is_first = self.dt.is_zero();
        check::vector(
            "previous velocity",
            if is_first { axes } else { self.impulse.dim() },
            previous.components(),
        )?;
        Rule::Positive.check("dt", dt)?;
        let world = InverseMass::<T, V>::checked(axes, inverse_mass)?;
        // A sweep that was given NaN must not spoil every later step.
        let warm = if is_first || !self.impulse.all_finite() {
            previous.zeros_like()
        } else {
            self.impulse.scaled(dt / self.dt)
        };
        check::no_overflow("warm start", warm.components())?;

        let law = Grip::new(law, T::one(), dt);
        let local = law.to_local(previous);
        let mut mass = DampedMass::new(InverseMass::new(law.matrix_to_local(world.matrix)), dt);
        mass.set_damping(law.damping(&local))?;
        let mask = law.friction_axes(&local, &local)?;
        let is_box = law.is_box(axes);
        let (sliding, at_rest) = self.sliding_part(local, &mask, is_box);
        let slip = if is_box { sliding.clone() } else { mask.zipped(&sliding, with_friction) };
        self.step = Step {
            worn: self.slide_on(&slip, is_box, dt),
            inverse_dt: T::one() / dt,
            round_mass: round_mobility(inverse_mass).map_or(nan(), |mobility| T::one() / mobility),
            sliding: law.to_world(&sliding),
            at_rest,
            mass: Some(mass),
        };
        (self.impulse, self.dt) = (warm.clone(), dt);
        Ok(warm)
    }

    /// The previous `velocity`, in the law's own axes, with zero on each axis that counts as at
    /// rest, and whether the whole contact is at rest. That flag is always false for a box, which
    /// is a law with independent axes, since each of its axes rests or slides by itself.
    fn sliding_part(&self, velocity: V, friction_axes: &V, is_box: bool) -> (V, bool) {
        let rest_speed = self.rest_speed();
        if is_box {
            let on_axis = |axis| {
                let is_held = self.held_axes & axis_bit(axis) != 0;
                let is_resting = is_held || velocity.at(axis).abs() <= rest_speed;
                if is_resting { T::zero() } else { velocity.at(axis) }
            };
            return (V::from_axes(velocity.dim(), on_axis), false);
        }
        if self.stuck || friction_axes.zipped(&velocity, with_friction).length() <= rest_speed {
            return (friction_axes.zipped(&velocity, without_friction), true);
        }
        (velocity, false)
    }

    /// Adds the last step's slip at this velocity, and tells how far each axis has weakened.
    fn slide_on(&mut self, velocity: &V, is_box: bool, dt: T) -> V {
        let (distance, is_first) = (self.weakening_distance(), self.dt.is_zero());
        if is_first {
            self.slid = velocity.zeros_like();
        }
        if distance.is_zero() {
            return V::filled(velocity.dim(), T::one());
        }
        let dt = if is_first { dt } else { self.dt };
        // A contact that turns back has been at rest, whether or not a step ended there.
        let path = |before: T, speed: T, goes_on: bool| {
            (if goes_on { before } else { T::zero() } + speed * dt).min(distance)
        };
        if is_box {
            self.slid = self.slid.zipped(velocity, |slid, velocity| {
                sign(velocity) * path(slid.abs(), velocity.abs(), slid * velocity > T::zero())
            });
            return self.slid.mapped(|slid| slid.abs() / distance);
        }
        let goes_on = self.slid.inner(velocity) > T::zero();
        let path = path(self.slid.length(), velocity.length(), goes_on);
        self.slid = velocity.heading().scaled(path);
        V::filled(velocity.dim(), path / distance)
    }
}
