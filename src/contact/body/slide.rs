//! A body's step against a friction ellipsoid, through its stops and reversals.
//!
//! The step is cut into legs. In each, dry friction is one constant force that opposes the final
//! velocity, and drag is exact. A leg that would stop or turn back ends where the speed is least.
//! On a line that is the stop itself, so the step is exact there.

use super::drag::{Response, stopping_time};
use super::motion::Motion;
use crate::error::Result;
use crate::law::dry_step::sliding::Curve;
use crate::law::grip::Grip;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::ellipsoid::{has_free_axis, opposing_force, with_friction, without_friction};
use crate::numerics::impulse::InverseMass;
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, clamp, epsilon, positive_part, real};

/// A curved path nears its stop by ever shorter legs, each of which takes a digit or more off the
/// speed. After this many, what is left covers no distance.
const MAX_LEGS: usize = 16;

/// A speed of this many epsilons of those that went into it is rounding.
const SPEED_ROUNDING: f64 = 64.0;

/// One step of a body, in the law's own axes.
pub(super) struct Slide<'a, T: Real, V: Coords<T>> {
    pub(super) law: &'a Grip<'a, T, V>,
    pub(super) mass: T,
    pub(super) force: V,
    pub(super) dt: T,
}

/// The dry limits and the drag that a leg holds constant.
struct Resistance<T: Real, V: Coords<T>> {
    limits: V,
    damping: V::Matrix,
}

/// A part of a step.
struct Leg<T, V> {
    time: T,
    slip: V,
    velocity: V,
    dry_force: V,
    /// The integral of the whole friction force.
    impulse: V,
    /// Whether dry friction has stopped every axis that it acts on.
    stops: bool,
}

/// The sums over the legs so far.
struct Path<T, V> {
    time_left: T,
    slip: V,
    velocity: V,
    impulse: V,
}

impl<T: Real, V: Coords<T>> Path<T, V> {
    fn extend(&mut self, leg: Leg<T, V>) {
        self.time_left = positive_part(self.time_left - leg.time);
        self.slip = self.slip.added(&leg.slip);
        self.impulse = self.impulse.added(&leg.impulse);
        self.velocity = leg.velocity;
    }

    /// Lets friction take what is left of the velocity on the axes where `mask` is not zero.
    fn halt(&mut self, mask: &V, mass: T) {
        self.impulse = self.impulse.add_scaled(-mass, &mask.zipped(&self.velocity, with_friction));
        self.velocity = mask.zipped(&self.velocity, without_friction);
    }

    fn finish(self, dt: T, stuck: bool) -> Motion<V> {
        Motion::new(self.slip, self.velocity, self.impulse.mapped(|impulse| impulse / dt), stuck)
    }
}

impl<T: Real, V: Coords<T>> Slide<'_, T, V> {
    /// The motion from the relative velocity `start`. That differs from `previous`, with which the
    /// last step ended, by as much as the surface's velocity has changed.
    pub(super) fn run(&self, previous: &V, start: &V, was_stuck: bool) -> Result<Motion<V>> {
        let (zeros, mask) = (start.zeros_like(), self.law.friction_axes(&self.force, start)?);
        let mut path = Path {
            time_left: self.dt,
            slip: zeros.clone(),
            velocity: start.clone(),
            impulse: zeros,
        };
        // A stuck body has some slip too, once its surface has sped up or its frame has turned.
        let was_at_rest = was_stuck || self.law.is_at_rest(&mask, previous);
        let slip = mask.zipped(previous, with_friction);
        let follows_surface = || self.holds_with(&start.minus(previous), self.dt);
        if (was_at_rest || (slip.heading().inner(start) <= T::zero() && follows_surface()?))
            && self.try_to_hold(&mut path, &mask)?
        {
            return Ok(path.finish(self.dt, true));
        }
        if !self.law.is_at_rest(&mask, start) {
            if !self.slide_to_rest(&mut path, &mask)? {
                return Ok(path.finish(self.dt, false));
            }
            path.halt(&mask, self.mass);
            if self.try_to_hold(&mut path, &mask)? {
                return Ok(path.finish(self.dt, start == previous || follows_surface()?));
            }
        }
        let (_, leg) = self.trial(&path, &mask)?;
        path.extend(leg);
        Ok(path.finish(self.dt, false))
    }

    /// Whether friction at rest can hold the applied force, and take `velocity` away within `time`.
    fn holds_with(&self, velocity: &V, time: T) -> Result<bool> {
        self.law
            .holds(&self.force.zipped(velocity, |force, part| force + self.mass * (part / time)))
    }

    /// Ends the step stuck, if the breakaway limit allows. Frictionless axes glide on.
    fn try_to_hold(&self, path: &mut Path<T, V>, mask: &V) -> Result<bool> {
        let (time, slip) = (path.time_left, mask.zipped(&path.velocity, with_friction));
        let mut glide = Leg {
            time,
            slip: slip.zeros_like(),
            velocity: slip.zeros_like(),
            dry_force: slip.zeros_like(),
            impulse: slip.zeros_like(),
            stops: true,
        };
        let mut push = self.force.clone();
        if time > T::zero() {
            push = push.zipped(&slip, |force, part| force + self.mass * (part / time));
        }
        if has_free_axis(mask) {
            let damping = self.law.damping(&path.velocity);
            let free_entry = |i, j| {
                without_friction(mask.at(i), without_friction(mask.at(j), damping.entry(i, j)))
            };
            let free = Resistance {
                limits: slip.zeros_like(),
                damping: V::Matrix::tabulated(slip.dim(), free_entry),
            };
            let on_free_axes = |vector: &V| mask.zipped(vector, without_friction);
            glide =
                self.leg(&free, &on_free_axes(&self.force), &on_free_axes(&path.velocity), time)?;
            // Drag on the glide may push sideways, which dry friction must hold too.
            let mean = if time > T::zero() {
                glide.slip.mapped(|slip| slip / time)
            } else {
                path.velocity.clone()
            };
            push = push.minus(&mean.transformed(&damping));
        }
        if !self.law.holds(&push)? {
            return Ok(false);
        }
        path.halt(mask, self.mass);
        glide.impulse = glide.impulse.add_scaled(-time, &mask.zipped(&self.force, with_friction));
        path.extend(glide);
        Ok(true)
    }

    /// Slides until the time is up or the body reaches rest, and tells whether it did.
    fn slide_to_rest(&self, path: &mut Path<T, V>, mask: &V) -> Result<bool> {
        let initial_speed = path.velocity.length();
        for legs in 1..=MAX_LEGS {
            let slip = mask.zipped(&path.velocity, with_friction);
            let (resistance, trial) = self.trial(path, mask)?;
            let turns_back = slip.heading().inner(&trial.velocity) <= T::zero();
            if !turns_back && trial.dry_force.inner(&trial.slip) <= T::zero() {
                path.extend(trial);
                return Ok(false);
            }
            if trial.stops && legs == MAX_LEGS {
                return Ok(true);
            }
            // A body that turns back passes so close to rest that the breakaway limit may catch it.
            let is_caught = turns_back
                && !trial.stops
                && self.law.holds(&self.force)?
                && self.holds_with(&slip, path.time_left)?;
            let slowest = self.slowest_time(&resistance, &path.velocity, mask);
            // A stop at the very end of the step still counts, for the sake of its derivative.
            let latest = path.time_left * (T::one() + epsilon::<T>() * real(8.0));
            let time = slowest.filter(|&time| time <= latest && legs < MAX_LEGS);
            let leg = match time {
                Some(time) => self.leg(&resistance, &self.force, &path.velocity, time)?,
                None => trial,
            };
            let braking = leg.impulse.length() / self.mass;
            let rounding = epsilon::<T>() * real(SPEED_ROUNDING) * (initial_speed + braking);
            // Under drag alone the speed only dies away, however small it gets.
            let has_stopped = (slowest.is_some() || leg.stops)
                && mask.zipped(&leg.velocity, with_friction).length() <= rounding;
            path.extend(dissipative(leg, mask, resistance.damping.is_diagonal()));
            if is_caught || has_stopped || time.is_none() {
                return Ok(is_caught || has_stopped);
            }
        }
        Ok(false)
    }

    /// The rest of the step as one leg, with the resistance that suits it.
    fn trial(&self, path: &Path<T, V>, mask: &V) -> Result<(Resistance<T, V>, Leg<T, V>)> {
        let Path { velocity, time_left, .. } = path;
        let coming = if velocity.all_zero() { &self.force } else { velocity };
        let at_start = Resistance {
            limits: self.law.sliding(velocity, coming)?,
            damping: self.law.damping(coming),
        };
        let explicit = self.leg(&at_start, &self.force, velocity, *time_left)?;
        if self.law.is_constant() {
            return Ok((at_start, explicit));
        }
        let (curve, slip) = (
            Curve::new(self.law, mask, velocity, &self.force),
            mask.zipped(velocity, with_friction),
        );
        let slip_speed = |leg: &Leg<T, V>| {
            let turns_back = slip.heading().inner(&leg.velocity) < T::zero();
            if turns_back { T::zero() } else { mask.zipped(&leg.velocity, with_friction).length() }
        };
        let implicit = |speed: T| -> Result<_> {
            let resistance = chord(&at_start, curve.start, curve.limits(speed)?, speed, mask);
            let leg = self.leg(&resistance, &self.force, velocity, *time_left)?;
            Ok((resistance, leg))
        };
        let end_speed = |speed: T| implicit(speed).map(|(_, leg)| slip_speed(&leg));
        match curve.implicit_speed(&at_start.limits, slip_speed(&explicit), end_speed)? {
            Some(speed) => implicit(speed),
            None => Ok((at_start, explicit)),
        }
    }

    fn leg(
        &self,
        resistance: &Resistance<T, V>,
        force: &V,
        velocity: &V,
        time: T,
    ) -> Result<Leg<T, V>> {
        let gain = time / self.mass;
        let Response { decay, phi1, phi2 } = Response::new(&resistance.damping.multiplied(gain));
        // This maps a constant force to its change of velocity, so the solver's answer is a force.
        let mobility = InverseMass::<T, V>::new(phi1.multiplied(gain));
        let free = velocity.transformed(&decay).added(&force.transformed(&mobility.matrix));
        let hit = mobility.solve(&resistance.limits, &free, T::zero())?;
        let pushed = force.added(&hit.impulse).transformed(&phi2);
        let slip = velocity.transformed(&phi1).add_scaled(gain, &pushed).scaled(time);
        // Strong drag between the axes would magnify the slip's rounding, so momentum decides then.
        let damping = &resistance.damping;
        let impulse = if !damping.is_diagonal() && damping.largest_diagonal() * gain > T::one() {
            hit.velocity.minus(velocity).scaled(self.mass).add_scaled(-time, force)
        } else {
            hit.impulse.scaled(time).minus(&slip.transformed(damping))
        };
        Ok(Leg {
            time,
            slip,
            velocity: hit.velocity,
            dry_force: hit.impulse,
            impulse,
            stops: hit.stuck,
        })
    }

    /// When the speed is least, if the forces keep their directions. `None` if it only rises, or
    /// only dies away.
    fn slowest_time(&self, resistance: &Resistance<T, V>, velocity: &V, mask: &V) -> Option<T> {
        let Resistance { limits, damping } = resistance;
        let push = self.force.added(&opposing_force(limits, velocity));
        // The speed is least when the part of the velocity that the net force opposes has gone.
        let opposed =
            mask.zipped(&velocity.transformed(damping).minus(&push), with_friction).heading();
        let speed = velocity.inner(&opposed);
        let across = velocity.add_scaled(-speed, &opposed);
        let braking = across.transformed(damping).minus(&push).inner(&opposed);
        let along = opposed.transformed(damping).inner(&opposed);
        (speed > T::zero() && braking > T::zero())
            .then(|| stopping_time(self.mass, along, speed, braking))
    }
}

/// The resistance that has the limits `at_end` at the speed `end`.
///
/// Where all axes with friction have one limit, the curve's rise from the speed `start` acts as
/// drag. That is exact for a straight line, and keeps a long step's coasting distance right.
fn chord<T: Real, V: Coords<T>>(
    at_start: &Resistance<T, V>,
    start: T,
    at_end: V,
    end: T,
    mask: &V,
) -> Resistance<T, V> {
    let mut levels = (0..mask.dim())
        .filter(|&axis| !mask.at(axis).is_zero())
        .map(|axis| (at_start.limits.at(axis), at_end.at(axis)));
    let round = levels.next().filter(|&first| end != start && levels.all(|other| other == first));
    let slope = round.map_or(T::zero(), |(first, last)| {
        // A chord that would pass below zero at rest starts from zero instead.
        let slope = positive_part((last - first) / (end - start));
        if end > T::zero() { clamp(slope, T::zero(), last / end) } else { slope }
    });
    let mut damping = at_start.damping.clone();
    (0..mask.dim())
        .for_each(|axis| damping.reduce(axis, axis, -with_friction(mask.at(axis), slope)));
    Resistance { limits: at_end.mapped(|limit| positive_part(limit - slope * end)), damping }
}

/// `leg`, with its distance leaning towards that of its final velocity as far as it takes for dry
/// friction to do no work. Friction opposes that velocity, and so always dissipates along it.
fn dissipative<T: Real, V: Coords<T>>(leg: Leg<T, V>, mask: &V, axes_are_apart: bool) -> Leg<T, V> {
    let (work, last) = (leg.dry_force.inner(&leg.slip), leg.velocity.scaled(leg.time));
    if work <= T::zero() {
        return leg;
    }
    let share = clamp(work / (work - leg.dry_force.inner(&last)), T::zero(), T::one());
    let lean = last.minus(&leg.slip);
    let lean = if axes_are_apart { mask.zipped(&lean, with_friction) } else { lean };
    Leg { slip: leg.slip.add_scaled(share, &lean), ..leg }
}
