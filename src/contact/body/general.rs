//! The [legs](super::path) of a body's step under any law whose limits span an ellipsoid.

use super::drag::stopping_time;
use super::path::{Leg, Legs, Path, Trial};
use crate::error::{Error, Result};
use crate::law::dry_step::sliding::Curve;
use crate::law::grip::Grip;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::ellipsoid::{opposing_force, with_friction};
use crate::numerics::impulse::InverseMass;
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, clamp, positive_part};
use crate::numerics::series::Response;

/// Computes the legs of the general path. Vectors are in the law's own axes.
pub(super) struct GeneralLegs<'a, T: Real, V: Coords<T>> {
    pub(super) law: &'a Grip<'a, T, V>,
    pub(super) mass: T,
    pub(super) force: &'a V,
    /// Zero on each frictionless axis.
    pub(super) mask: V,
}

pub(super) struct Resistance<T: Real, V: Coords<T>> {
    pub(super) limits: V,
    pub(super) damping: V::Matrix,
}

impl<T: Real, V: Coords<T>> GeneralLegs<'_, T, V> {
    /// Whether friction at rest can hold the applied force, and take `velocity` away within `time`.
    pub(super) fn holds_with(&self, velocity: &V, time: T) -> Result<bool> {
        self.law.holds(&self.stopping_force(self.force, velocity, time))
    }

    /// A leg under the given `force`, in place of the applied one.
    pub(super) fn leg_under(
        &self,
        resistance: &Resistance<T, V>,
        force: &V,
        velocity: &V,
        time: T,
    ) -> Result<Leg<T, V>> {
        let gain = time / self.mass;
        let Response { decay, phi1, phi2 } = Response::new(&resistance.damping.multiplied(gain));
        // This "inverse mass" maps a constant force to the change of velocity that it causes, so
        // the solver's "impulse" is a force.
        let mobility = InverseMass::<T, V>::new(phi1.multiplied(gain));
        let free = velocity.transformed(&decay).added(&force.transformed(&mobility.matrix));
        let hit = mobility.solve(&resistance.limits, &free, T::zero())?;
        let pushed = force.added(&hit.impulse).transformed(&phi2);
        let slip = velocity.transformed(&phi1).add_scaled(gain, &pushed).scaled(time);
        // Strong drag between the axes would magnify the slip's rounding. The impulse then comes
        // from the change of momentum instead.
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
}

impl<T: Real, V: Coords<T>> Legs<T, V> for GeneralLegs<'_, T, V> {
    type Resistance = Resistance<T, V>;
    type Error = Error;

    fn mass(&self) -> T {
        self.mass
    }

    fn on_friction_axes(&self, vector: &V) -> V {
        self.mask.zipped(vector, with_friction)
    }

    fn turns_back(&self, before: &V, after: &V) -> bool {
        before.heading().inner(after) <= T::zero()
    }

    fn trial(&self, path: &Path<T, V>) -> Result<Trial<Resistance<T, V>, T, V>> {
        let (Path { velocity, time_left, .. }, mask) = (path, &self.mask);
        let coming = if velocity.all_zero() { self.force } else { velocity };
        let at_start = Resistance {
            limits: self.law.sliding(velocity, coming)?,
            damping: self.law.damping(coming),
        };
        let explicit = self.leg(&at_start, velocity, *time_left)?;
        if self.law.is_constant() {
            return Ok((at_start, explicit));
        }
        let (curve, slip) = (
            Curve::new(self.law, mask, velocity, self.force),
            mask.zipped(velocity, with_friction),
        );
        let slip_speed = |leg: &Leg<T, V>| {
            let turns_back = slip.heading().inner(&leg.velocity) < T::zero();
            if turns_back { T::zero() } else { mask.zipped(&leg.velocity, with_friction).length() }
        };
        let implicit = |speed: T| -> Result<_> {
            let resistance = chord(&at_start, curve.start, curve.limits(speed)?, speed, mask);
            let leg = self.leg(&resistance, velocity, *time_left)?;
            Ok((resistance, leg))
        };
        let end_speed = |speed: T| implicit(speed).map(|(_, leg)| slip_speed(&leg));
        match curve.implicit_speed(&at_start.limits, slip_speed(&explicit), end_speed)? {
            Some(speed) => implicit(speed),
            None => Ok((at_start, explicit)),
        }
    }

    fn leg(&self, resistance: &Resistance<T, V>, velocity: &V, time: T) -> Result<Leg<T, V>> {
        self.leg_under(resistance, self.force, velocity, time)
    }

    fn slowest_time(&self, resistance: &Resistance<T, V>, velocity: &V) -> Option<T> {
        let Resistance { limits, damping } = resistance;
        let push = self.force.added(&opposing_force(limits, velocity));
        // The speed is least when the part of the velocity that the net force opposes has gone.
        let opposed = self.on_friction_axes(&velocity.transformed(damping).minus(&push)).heading();
        let speed = velocity.inner(&opposed);
        let across = velocity.add_scaled(-speed, &opposed);
        let braking = across.transformed(damping).minus(&push).inner(&opposed);
        let along = opposed.transformed(damping).inner(&opposed);
        (speed > T::zero() && braking > T::zero())
            .then(|| stopping_time(self.mass, along, speed, braking))
    }

    fn catches(&self, slip: &V, time: T) -> Result<bool> {
        Ok(self.law.holds(self.force)? && self.holds_with(slip, time)?)
    }

    /// The distance along a frictionless axis is exact and needs no correction, unless drag couples
    /// that axis to the others.
    fn correctable(&self, resistance: &Resistance<T, V>, correction: V) -> V {
        if resistance.damping.is_diagonal() {
            self.on_friction_axes(&correction)
        } else {
            correction
        }
    }
}

/// The constant limits and drag that stand in for a friction curve between the speeds `start` and
/// `end`. They match the curve's limits `at_end` at the speed `end`.
///
/// Where all axes with friction have the same limit, the slope of the curve's chord becomes drag.
/// That is exact for a linear curve, and keeps a long step's coasting distance right.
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
        // Cap the slope, so that the chord's limit at zero speed is not negative.
        let slope = positive_part((last - first) / (end - start));
        if end > T::zero() { clamp(slope, T::zero(), last / end) } else { slope }
    });
    let mut damping = at_start.damping.clone();
    (0..mask.dim())
        .for_each(|axis| damping.reduce(axis, axis, -with_friction(mask.at(axis), slope)));
    Resistance { limits: at_end.mapped(|limit| positive_part(limit - slope * end)), damping }
}
