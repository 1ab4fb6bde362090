//! The steps in which nothing happens: a body stays stuck, or slides on.
//!
//! They give what [`Slide`](super::slide::Slide) would, in registers and without its checks. They
//! accept only numbers that are well within range.

use super::drag::{Response, on_one_axis};
use super::motion::Motion;
use crate::law::DryLaw;
use crate::law::grip::{Grip, unit};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::ellipsoid::radius;
use crate::numerics::impulse::InverseMass;
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, huge, tiny};

pub(super) struct QuickStep<'a, L: ?Sized, T, V> {
    pub(super) law: &'a L,
    pub(super) load: T,
    pub(super) mass: T,
    pub(super) force: &'a V,
    pub(super) dt: T,
}

impl<L: DryLaw<T, V> + ?Sized, T: Real, V: Coords<T>> QuickStep<'_, L, T, V> {
    #[inline(always)]
    pub(super) fn stay_stuck(&self) -> Option<Motion<V>> {
        let (force, zeros) = (self.force, self.force.zeros_like());
        let holds = Grip::quick(self.law, force.dim(), self.load)?.surely_holds(force);
        holds.then(|| Motion::new(zeros.clone(), zeros.clone(), zeros.minus(force), true))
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
