//! The path of a body during one step, cut into legs at its stops and sharp turns.
//!
//! In each leg dry friction is one constant force that opposes the leg's final velocity, and drag
//! is integrated exactly. A leg that would stop or turn back ends where the speed is least. On a
//! line that is the stop itself, so the step is exact there.

use super::motion::Motion;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{Real, clamp, epsilon, positive_part, real};

/// The most legs in a step. A curved path nears its stop by ever shorter legs, each of which cuts
/// the speed about tenfold, so after 16 the distance left is negligible.
const MAX_LEGS: usize = 16;

/// A leg ends at rest if its final speed is below this many epsilons of the initial speed plus the
/// leg's change of speed by friction. That much is rounding.
const SPEED_ROUNDING: f64 = 64.0;

/// A part of a step during which the dry friction force is constant.
pub(super) struct Leg<T, V> {
    pub(super) time: T,
    pub(super) slip: V,
    pub(super) velocity: V,
    pub(super) dry_force: V,
    /// The integral of the whole friction force.
    pub(super) impulse: V,
    /// Whether dry friction has stopped every axis that it acts on.
    pub(super) stops: bool,
}

/// The resistance `R` that suits a leg, and that leg.
pub(super) type Trial<R, T, V> = (R, Leg<T, V>);

/// A step in progress: the current velocity, and the slip and impulse summed over the legs so far.
pub(super) struct Path<T, V> {
    pub(super) time_left: T,
    pub(super) slip: V,
    pub(super) velocity: V,
    pub(super) impulse: V,
}

/// Computes the legs of a body under one law and one applied force. The quick path implements it
/// for the common laws, and the general path for any ellipsoid.
pub(super) trait Legs<T: Real, V: Coords<T>> {
    /// The dry limits and the drag that a leg holds constant.
    type Resistance;
    type Error;

    fn mass(&self) -> T;

    /// `vector`, with zero on each frictionless axis.
    fn on_friction_axes(&self, vector: &V) -> V;

    /// Whether the velocity `after` is zero, or at 90° or more to the slip velocity `before`.
    fn turns_back(&self, before: &V, after: &V) -> bool;

    /// Tries the rest of the step as one leg, and gives the resistance used. A rising curve is read
    /// at the leg's final speed.
    fn trial(&self, path: &Path<T, V>) -> Result<Trial<Self::Resistance, T, V>, Self::Error>;

    /// A leg from `velocity` that lasts this `time`.
    fn leg(
        &self,
        resistance: &Self::Resistance,
        velocity: &V,
        time: T,
    ) -> Result<Leg<T, V>, Self::Error>;

    /// The time at which the speed is least, if the forces keep their directions. `None` if the
    /// speed only rises, or decays without reaching zero.
    fn slowest_time(&self, resistance: &Self::Resistance, velocity: &V) -> Option<T>;

    /// Whether the breakaway limit can hold the applied force, both alone and while it brings the
    /// velocity `slip` to rest within `time`.
    fn catches(&self, slip: &V, time: T) -> Result<bool, Self::Error>;

    /// The force that friction must balance to hold `force` and to bring the velocity `slip` to
    /// rest within `time`.
    #[inline(always)]
    fn stopping_force(&self, force: &V, slip: &V, time: T) -> V {
        force.zipped(slip, |force, part| force + self.mass() * (part / time))
    }

    /// The part of a correction to a leg's distance that may be applied. By default, all of it.
    #[inline(always)]
    fn correctable(&self, _: &Self::Resistance, correction: V) -> V {
        correction
    }

    /// `leg`, corrected if its dry friction would do positive work.
    ///
    /// Friction opposes the final velocity, so it would dissipate if the whole leg were covered at
    /// that velocity. The slip is blended towards that distance, just far enough for the work to be
    /// zero.
    #[inline(always)]
    fn dissipative(&self, resistance: &Self::Resistance, leg: Leg<T, V>) -> Leg<T, V> {
        let (work, last) = (leg.dry_force.inner(&leg.slip), leg.velocity.scaled(leg.time));
        if work <= T::zero() {
            return leg;
        }
        let share = clamp(work / (work - leg.dry_force.inner(&last)), T::zero(), T::one());
        let correction = self.correctable(resistance, last.minus(&leg.slip));
        Leg { slip: leg.slip.add_scaled(share, &correction), ..leg }
    }
}

impl<T: Real, V: Coords<T>> Path<T, V> {
    #[inline(always)]
    pub(super) fn new(velocity: &V, dt: T) -> Self {
        let zeros = velocity.zeros_like();
        Self { time_left: dt, slip: zeros.clone(), velocity: velocity.clone(), impulse: zeros }
    }

    #[inline(always)]
    pub(super) fn extend(&mut self, leg: Leg<T, V>) {
        self.time_left = positive_part(self.time_left - leg.time);
        self.slip = self.slip.added(&leg.slip);
        self.impulse = self.impulse.added(&leg.impulse);
        self.velocity = leg.velocity;
    }

    /// Zeroes the velocity on the axes with friction, and adds the impulse that this takes.
    #[inline(always)]
    pub(super) fn halt(&mut self, legs: &impl Legs<T, V>) {
        let slip = legs.on_friction_axes(&self.velocity);
        self.impulse = self.impulse.add_scaled(-legs.mass(), &slip);
        self.velocity = self.velocity.minus(&slip);
    }

    #[inline(always)]
    pub(super) fn finish(self, dt: T, stuck: bool) -> Motion<V> {
        Motion::new(self.slip, self.velocity, self.impulse.mapped(|impulse| impulse / dt), stuck)
    }

    /// Slides until the time is up or the body reaches rest, and tells whether it did.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn slide_to_rest<L: Legs<T, V>>(&mut self, legs: &L) -> Result<bool, L::Error> {
        let initial_speed = self.velocity.length();
        for count in 1..=MAX_LEGS {
            let slip = legs.on_friction_axes(&self.velocity);
            let (resistance, trial) = legs.trial(self)?;
            let turns_back = legs.turns_back(&slip, &trial.velocity);
            if !turns_back && trial.dry_force.inner(&trial.slip) <= T::zero() {
                self.extend(trial);
                return Ok(false);
            }
            if trial.stops && count == MAX_LEGS {
                return Ok(true);
            }
            // A body that turns back passes so close to rest that the breakaway limit may catch it.
            let is_caught = turns_back && !trial.stops && legs.catches(&slip, self.time_left)?;
            let slowest = legs.slowest_time(&resistance, &self.velocity);
            // A stop within 8 epsilons of the step's end still counts, so that a dual number gets
            // its derivative.
            let latest = self.time_left * (T::one() + epsilon::<T>() * real(8.0));
            let time = slowest.filter(|&time| time <= latest && count < MAX_LEGS);
            let leg = match time {
                Some(time) => legs.leg(&resistance, &self.velocity, time)?,
                None => trial,
            };
            let braking = leg.impulse.length() / legs.mass();
            let rounding = epsilon::<T>() * real(SPEED_ROUNDING) * (initial_speed + braking);
            // Under drag alone the speed decays but never stops, however small it gets.
            let has_stopped = (slowest.is_some() || leg.stops)
                && legs.on_friction_axes(&leg.velocity).length() <= rounding;
            // Friction that changes the speed by no more than rounding has no certain direction.
            let is_faint =
                has_stopped && leg.dry_force.length() * leg.time <= rounding * legs.mass();
            self.extend(if is_faint { leg } else { legs.dissipative(&resistance, leg) });
            if is_caught || has_stopped || time.is_none() {
                return Ok(is_caught || has_stopped);
            }
        }
        Ok(false)
    }
}
