//! The common steps: a body stays stuck, breaks away or slides on, or it stops on a line.
//!
//! They give what [`Slide`](super::slide::Slide) would, in registers and without its checks. They
//! accept only numbers that are well within range.

use super::drag::{Response, on_one_axis, stopping_time};
use super::motion::Motion;
use crate::law::DryLaw;
use crate::law::grip::{Grip, unit};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::ellipsoid::radius;
use crate::numerics::impulse::InverseMass;
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, huge, in_safe_range, tiny};

pub(super) struct QuickStep<'a, L: ?Sized, T, V> {
    pub(super) law: &'a L,
    pub(super) load: T,
    pub(super) mass: T,
    pub(super) force: &'a V,
    pub(super) dt: T,
}

impl<L: DryLaw<T, V> + ?Sized, T: Real, V: Coords<T>> QuickStep<'_, L, T, V> {
    /// The motion from rest, for this `time`.
    #[inline(always)]
    pub(super) fn leave_rest(&self, time: T) -> Option<Motion<V>> {
        let (force, zeros) = (self.force, self.force.zeros_like());
        let law = Grip::quick(self.law, force.dim(), self.load)?;
        if law.surely_holds(force) {
            return Some(Motion::new(zeros.clone(), zeros.clone(), zeros.minus(force), true));
        }
        let ((heading, push), breakaway) = (unit(force), law.round_breakaway(force)?);
        let (limits, drag) = law.sliding_quickly(&heading, T::zero())?;
        let limit = radius(&limits)?;
        if !(limit <= breakaway && breakaway < push && in_safe_range(push * push)) {
            return None;
        }
        let motion = self.straight(&zeros, &heading.scaled(-limit), drag, time);
        law.keeps(&heading, &limits, T::zero(), unit(&motion.velocity).1).then_some(motion)
    }

    /// A step on one axis, in which the body stops and then holds or turns back.
    #[inline(always)]
    pub(super) fn stop_on_a_line(&self, start: &V) -> Option<Motion<V>> {
        let (heading, speed) = (start.dim() == 1).then(|| unit(start))?;
        let law = Grip::quick(self.law, 1, self.load)?;
        let (limits, drag) = law.sliding_quickly(&heading, speed)?;
        let braking = limits.at(0) - self.force.inner(&heading);
        let time = stopping_time(self.mass, drag, speed, braking);
        let stops = braking > T::zero() && speed > tiny() && time > tiny() && time < self.dt;
        if !(stops && law.keeps(&heading, &limits, speed, T::zero())) {
            return None;
        }
        let before = self.straight(start, &heading.scaled(-limits.at(0)), drag, time);
        let (after, share) = (self.leave_rest(self.dt - time)?, time / self.dt);
        Some(Motion {
            slip: after.slip.added(&before.slip),
            friction: after.friction.scaled(T::one() - share).add_scaled(share, &before.friction),
            ..after
        })
    }

    /// The motion for this `time` under a `dry` force that stays as it is.
    #[inline(always)]
    fn straight(&self, start: &V, dry: &V, drag: T, time: T) -> Motion<V> {
        let (gain, net) = (time / self.mass, self.force.added(dry));
        // Written so that the compiler drops the drag of a law that has none.
        let Response { decay, phi1, phi2 } =
            on_one_axis(if drag.is_zero() { drag } else { drag * gain });
        let mean_velocity = start.scaled(phi1).add_scaled(phi2 * gain, &net);
        let friction =
            if drag.is_zero() { dry.clone() } else { dry.add_scaled(-drag, &mean_velocity) };
        let velocity = start.scaled(decay).add_scaled(phi1 * gain, &net);
        Motion::new(mean_velocity.scaled(time), velocity, friction, false)
    }

    #[inline(always)]
    pub(super) fn slide_on(&self, start: &V) -> Option<Motion<V>> {
        let Self { force, dt, .. } = *self;
        let law = Grip::quick(self.law, force.dim(), self.load)?;
        let ((heading, speed), gain) = (unit(start), dt / self.mass);
        let (limits, drag) = law.sliding_quickly(&heading, speed)?;
        // Written so that the compiler drops the drag of a law that has none.
        let Response { decay, phi1, phi2 } =
            on_one_axis(if drag.is_zero() { drag } else { drag * gain });
        let mobility = phi1 * gain;
        let free = start.scaled(decay).add_scaled(mobility, force);
        let (dry, end_speed) = match radius(&limits) {
            Some(limit) => {
                let free_speed = unit(&free).1;
                let end_speed = free_speed - limit * mobility;
                if !(start.inner(&free) > tiny()
                    && end_speed > T::zero()
                    && free_speed < huge::<T>().sqrt())
                {
                    return None;
                }
                let dry = if force.dim() == 1 {
                    start.mapped(|part| if part > T::zero() { T::zero() - limit } else { limit })
                } else {
                    free.mapped(|part| T::zero() - part * (limit / free_speed))
                };
                (dry, end_speed)
            }
            None => {
                let mass = InverseMass::<T, V>::new(V::Matrix::uniform(force.dim(), mobility));
                let hit = mass.solve_quickly(&limits, &law.to_local_quickly(&free))?;
                let before = law.to_local_quickly(start);
                if !(before.inner(&hit.velocity) > tiny() && before.inner(&hit.impulse) < T::zero())
                {
                    return None;
                }
                (law.to_world(&hit.impulse), unit(&hit.velocity).1)
            }
        };
        if !law.keeps(&heading, &limits, speed, end_speed) {
            return None;
        }
        let mean_velocity = start.scaled(phi1).add_scaled(phi2 * gain, &force.added(&dry));
        let friction =
            if drag.is_zero() { dry.clone() } else { dry.add_scaled(-drag, &mean_velocity) };
        Some(Motion::new(
            mean_velocity.scaled(dt),
            free.add_scaled(mobility, &dry),
            friction,
            false,
        ))
    }
}
