//! The quick path of a body's dry step: the common cases, inlined and kept in registers.
//!
//! It gives what [`Slide`](super::slide::Slide) would, without its checks. It returns `None` for a
//! number near overflow or underflow, a rising curve, drag that differs between axes, or a slide
//! beside a frictionless axis. The caller then takes that general path.

use super::drag::stopping_time;
use super::motion::Motion;
use super::path::{Leg, Legs, Path, Trial};
use crate::law::DryLaw;
use crate::law::grip::{Grip, unit};
use crate::numerics::coords::{Coords, VectorOps, all_by};
use crate::numerics::ellipsoid::{opposing_force, radius};
use crate::numerics::impulse::InverseMass;
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, huge, in_safe_range, tiny};
use crate::numerics::series::{Response, on_one_axis};

/// One step of a body, in world coordinates.
pub(super) struct QuickStep<'a, L: ?Sized, T: Real, V: Coords<T>> {
    pub(super) law: Grip<'a, T, V, L>,
    pub(super) mass: T,
    pub(super) force: V,
    pub(super) dt: T,
}

/// The sliding limits, and a drag that is the same in all directions.
type Resistance<T, V> = (V, T);

/// A stretch of time under a constant dry force.
struct Stretch<T, V> {
    motion: Motion<V>,
    dry_force: V,
    end_speed: T,
}

impl<L: DryLaw<T, V> + ?Sized, T: Real, V: Coords<T>> QuickStep<'_, L, T, V> {
    /// The motion from rest, for this `time`.
    #[inline(always)]
    pub(super) fn leave_rest(&self, time: T) -> Option<Motion<V>> {
        let (law, force, zeros) = (&self.law, &self.force, self.force.zeros_like());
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

    /// The step of a body that is sliding.
    #[inline(always)]
    pub(super) fn slide(&self, start: &V) -> Option<Motion<V>> {
        let (heading, speed) = unit(start);
        let resistance = self.law.sliding_quickly(&heading, speed)?;
        let Stretch { motion, dry_force, end_speed } = self.stretch(&resistance, start, self.dt)?;
        // A round limit opposes the final velocity exactly, so the second test follows from the
        // first.
        if start.inner(&motion.velocity) > tiny()
            && (radius(&resistance.0).is_some() || start.inner(&dry_force) < T::zero())
        {
            self.law.keeps(&heading, &resistance.0, speed, end_speed).then_some(motion)
        } else if start.dim() == 1 {
            self.stop_on_a_line(start, &resistance)
        } else {
            Self { law: self.law.clone(), force: self.force.copied(), ..*self }.turn(start.copied())
        }
    }

    /// A step on one axis, in which the body stops and then holds or turns back.
    #[inline(always)]
    fn stop_on_a_line(&self, start: &V, (limits, drag): &Resistance<T, V>) -> Option<Motion<V>> {
        let (heading, speed) = unit(start);
        let braking = limits.at(0) - self.force.inner(&heading);
        let time = stopping_time(self.mass, *drag, speed, braking);
        let stops = speed > tiny() && time > tiny() && time < self.dt;
        if !(stops && self.law.keeps(&heading, limits, speed, T::zero())) {
            return None;
        }
        let before = self.straight(start, &heading.scaled(-limits.at(0)), *drag, time);
        let (after, share) = (self.leave_rest(self.dt - time)?, time / self.dt);
        Some(Motion {
            slip: after.slip.added(&before.slip),
            friction: after.friction.scaled(T::one() - share).add_scaled(share, &before.friction),
            ..after
        })
    }

    /// A step on several axes, in which the body stops or turns by more than a right angle.
    #[inline(never)]
    fn turn(self, start: V) -> Option<Motion<V>> {
        let mut path = Path::new(&start, self.dt);
        if !path.slide_to_rest(&self).ok()? {
            return Some(path.finish(self.dt, false));
        }
        path.halt(&self);
        let after = self.leave_rest(path.time_left)?;
        let impulse = path.impulse.add_scaled(path.time_left, &after.friction);
        let friction = impulse.mapped(|impulse| impulse / self.dt);
        Some(Motion { slip: after.slip.added(&path.slip), friction, ..after })
    }

    /// The exact response to `drag` over `time`, and the gain `time / mass`.
    #[inline(always)]
    fn response(&self, drag: T, time: T) -> (Response<T>, T) {
        let gain = time / self.mass;
        // Written so that the compiler drops the drag of a law that has none.
        (on_one_axis(if drag.is_zero() { drag } else { drag * gain }), gain)
    }

    /// The motion for this `time` under a constant `dry` friction force.
    #[inline(always)]
    fn straight(&self, start: &V, dry: &V, drag: T, time: T) -> Motion<V> {
        let (Response { decay, phi1, phi2 }, gain) = self.response(drag, time);
        let net = self.force.added(dry);
        let mean_velocity = start.scaled(phi1).add_scaled(phi2 * gain, &net);
        let friction =
            if drag.is_zero() { dry.clone() } else { dry.add_scaled(-drag, &mean_velocity) };
        let velocity = start.scaled(decay).add_scaled(phi1 * gain, &net);
        Motion::new(mean_velocity.scaled(time), velocity, friction, false)
    }

    /// The motion for this `time` under the dry force that opposes the final velocity. On one axis
    /// that force opposes `start`, and the velocity may pass through zero.
    #[inline(always)]
    fn stretch(&self, resistance: &Resistance<T, V>, start: &V, time: T) -> Option<Stretch<T, V>> {
        let (limits, drag) = resistance;
        if start.dim() == 1 {
            let dry_force = start.mapped(|part| T::zero() - limits.at(0).copysign(part));
            let motion = self.straight(start, &dry_force, *drag, time);
            let end_speed = motion.velocity.at(0).abs();
            return (end_speed < huge::<T>().sqrt()).then_some(Stretch {
                motion,
                dry_force,
                end_speed,
            });
        }
        let (Response { decay, phi1, .. }, gain) = self.response(*drag, time);
        let mobility = phi1 * gain;
        let free = start.scaled(decay).add_scaled(mobility, &self.force);
        let free_speed = unit(&free).1;
        let (dry_force, velocity, end_speed) = match radius(limits) {
            Some(limit)
                if free_speed > limit * mobility && in_safe_range(free_speed * free_speed) =>
            {
                let dry_force = free.mapped(|part| T::zero() - part * (limit / free_speed));
                let velocity = free.add_scaled(mobility, &dry_force);
                (dry_force, velocity, free_speed - limit * mobility)
            }
            _ => {
                let mass = InverseMass::<T, V>::new(V::Matrix::uniform(start.dim(), mobility));
                let hit = mass.solve_quickly(limits, &self.law.to_local_quickly(&free))?;
                let end_speed = unit(&hit.velocity).1;
                (self.law.to_world(&hit.impulse), self.law.to_world(&hit.velocity), end_speed)
            }
        };
        let motion = Motion { velocity, ..self.straight(start, &dry_force, *drag, time) };
        Some(Stretch { motion, dry_force, end_speed })
    }
}

impl<T: Real, V: Coords<T>> Stretch<T, V> {
    #[inline(always)]
    fn into_leg(self, time: T) -> Leg<T, V> {
        let Self { motion: Motion { slip, velocity, friction, .. }, dry_force, .. } = self;
        let (impulse, stops) = (friction.scaled(time), velocity.all_zero());
        Leg { time, slip, velocity, dry_force, impulse, stops }
    }
}

/// The error says only that the general path must take the step.
impl<L: DryLaw<T, V> + ?Sized, T: Real, V: Coords<T>> Legs<T, V> for QuickStep<'_, L, T, V> {
    type Resistance = Resistance<T, V>;
    type Error = ();

    #[inline(always)]
    fn mass(&self) -> T {
        self.mass
    }

    #[inline(always)]
    fn on_friction_axes(&self, vector: &V) -> V {
        vector.clone()
    }

    #[inline(always)]
    fn turns_back(&self, before: &V, after: &V) -> bool {
        before.inner(after) <= T::zero()
    }

    #[inline(always)]
    fn trial(&self, path: &Path<T, V>) -> Result<Trial<Resistance<T, V>, T, V>, ()> {
        let (start, time) = (&path.velocity, path.time_left);
        let (heading, speed) = unit(start);
        let resistance = self.law.sliding_quickly(&heading, speed).ok_or(())?;
        let stretch = self.stretch(&resistance, start, time).ok_or(())?;
        let turns_back = self.turns_back(start, &stretch.motion.velocity);
        let end_speed = if turns_back { T::zero() } else { stretch.end_speed };
        // `slowest_time` multiplies forces by each other, and by the speed.
        let (limits, drag) = &resistance;
        let has_range = |axis| in_safe_range(limits.at(axis).powi(2));
        let is_valid = in_safe_range(start.inner(start))
            && self.force.inner(&self.force) + (*drag * speed).powi(2) < huge()
            && all_by(start.dim(), has_range)
            && self.law.keeps(&heading, &resistance.0, speed, end_speed);
        if is_valid { Ok((resistance, stretch.into_leg(time))) } else { Err(()) }
    }

    #[inline(always)]
    fn leg(&self, resistance: &Resistance<T, V>, start: &V, time: T) -> Result<Leg<T, V>, ()> {
        Ok(self.stretch(resistance, start, time).ok_or(())?.into_leg(time))
    }

    #[inline(always)]
    fn slowest_time(&self, (limits, drag): &Resistance<T, V>, velocity: &V) -> Option<T> {
        let dry = match radius(limits) {
            Some(limit) => unit(velocity).0.scaled(-limit),
            None => {
                self.law.to_world(&opposing_force(limits, &self.law.to_local_quickly(velocity)))
            }
        };
        let push = self.force.added(&dry);
        // Speed and braking are both projected on the direction that the net force opposes. Only
        // their ratio matters, so that direction need not be normalised.
        let opposed = if drag.is_zero() {
            push.scaled(-T::one())
        } else {
            velocity.scaled(*drag).minus(&push)
        };
        let (speed, braking) = (velocity.inner(&opposed), -push.inner(&opposed));
        (speed > T::zero() && braking > T::zero())
            .then(|| stopping_time(self.mass, *drag, speed, braking))
    }

    #[inline(always)]
    fn catches(&self, slip: &V, time: T) -> Result<bool, ()> {
        let holds = |force: &V| self.law.holds_quickly(force).ok_or(());
        Ok(holds(&self.force)? && holds(&self.stopping_force(&self.force, slip, time))?)
    }
}
