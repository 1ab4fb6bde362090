//! The step of coupled joints whose limits rise with their speeds.
//!
//! A rising limit must be read at the speed after the step, or the step overshoots. Newton's method
//! finds those speeds for all joints together. It replaces each curve by its tangent, which is a
//! constant limit plus viscous drag, and solves that problem exactly. For a piecewise linear table,
//! that is the answer as soon as each joint is on the right segment. A line search on the energy
//! that the solution minimises keeps the method from cycling.

use super::DampedMass;
use crate::error::{Error, Result};
use crate::law::grip::choice::drops;
use crate::law::grip::{Bounds, Grip};
use crate::numerics::coords::{Coords, VectorOps, peak_by};
use crate::numerics::impulse::{AxisDrag, Impulse, InverseMass};
use crate::numerics::root;
use crate::numerics::scalar::{
    Real, clamp, epsilon, in_safe_range, nan, plain, positive_part, real, sign, tiny,
};

/// The most Newton steps, which only guards against a hang. One to three are usual, and a dozen on
/// steep tables.
const MAX_STEPS: i32 = 200;

/// The tolerance on a joint's impulse, in epsilons of its limit: 3e-14 in `f64`.
const LEVEL_ROUNDING: f64 = 128.0;

/// The Newton steps before that tolerance grows to [`LENIENCY`] times `ε^¾`, or 1.5e-11 in `f64`.
/// Later slopes come from narrow differences, and are no more exact than that.
const STRICT_STEPS: i32 = 3;

/// The Newton steps before the tolerance on a speed grows by [`LENIENCY`]. By then it is the
/// rounding of an ill-conditioned mass that prevents convergence.
const PATIENT_STEPS: i32 = 12;

/// The factor in both loosened tolerances: that on an impulse, and that on a speed.
const LENIENCY: f64 = 8.0;

/// The half-width of the first step's finite differences, as a share of the speed. At 1/32
/// cancellation costs only five bits, so that step solves a joint on a straight segment of a table.
const FIRST_DIFFERENCE: f64 = 1.0 / 32.0;

/// The half-width of later steps' finite differences, as a share of the speed. It is narrow, so
/// that it seldom reaches across a corner of a table.
const LATER_DIFFERENCE: f64 = 1e-4;

/// The rounding of a speed, in epsilons of the largest `|free| + |previous|` of any joint.
const SPEED_ROUNDING: f64 = 32.0;

/// The line search stops once the energy's slope is down to this share of its initial value, since
/// another Newton step is cheaper than a precise search. In step `n` the share is `0.3ⁿ`, so that a
/// joint can converge onto a jump in its curve.
const LINE_TOLERANCE: f64 = 0.3;

/// One step of coupled joints. `explicit` holds their limits at its start.
pub(crate) struct CurveStep<'a, T: Real, V: Coords<T>> {
    pub(crate) law: &'a Grip<'a, T, V>,
    pub(crate) explicit: &'a Bounds<V>,
    /// The sliding limits at zero speed.
    pub(crate) kinetic: &'a Bounds<V>,
    pub(crate) previous: &'a V,
    /// The velocity at which the search takes its first tangents. The prediction under the explicit
    /// limits would not do, since on a steep curve it is far off.
    pub(crate) guess: &'a V,
    /// Whether a joint that sets off against its breakaway limit keeps that limit at any speed.
    /// That saves work for a caller who only asks whether it sets off.
    pub(crate) keeps_breakaway: bool,
}

/// The direction, ±1, in which each joint moves, or is pushed while it holds.
fn directions<T: Real, V: Coords<T>>(hit: &Impulse<V>) -> V {
    hit.velocity.zipped(&hit.impulse, |velocity, impulse| {
        let motion = if velocity.is_zero() { -impulse } else { velocity };
        if motion < T::zero() { -T::one() } else { T::one() }
    })
}

fn sizes<T: Real, V: Coords<T>>(vector: &V) -> V {
    vector.mapped(|part| part.abs())
}

impl<T: Real, V: Coords<T>> CurveStep<'_, T, V> {
    /// The dry impulse within the explicit limits, except that each joint whose curve rises has the
    /// limit of its speed after the step.
    pub(crate) fn solve(&self, mass: &DampedMass<T, V>, free: &V) -> Result<Impulse<V>> {
        let (mass, free) = (mass.relaxed(), &mass.relax(free));
        let hit = self.explicit.solve(mass, free)?;
        if self.law.is_constant() {
            return Ok(hit);
        }
        let direction = directions(&hit);
        let limits = self.limits(&direction, &sizes(&hit.velocity))?;
        let is_explicit = |axis| limits.at(axis) == self.explicit.get(axis, direction.at(axis));
        if (0..free.dim()).all(is_explicit) { Ok(hit) } else { self.settle(mass, free, &hit) }
    }

    /// Each joint's limit, if it ends the step with this direction and speed. That is its curve's
    /// level where the curve has risen with the speed, and its explicit limit otherwise.
    fn limits(&self, direction: &V, speeds: &V) -> Result<V> {
        let whole = speeds.length();
        let gain = if in_safe_range(whole) { whole.recip() } else { T::zero() };
        let velocity = direction.zipped(speeds, |way, speed| way * speed);
        let heading = if gain.is_zero() { velocity.heading() } else { velocity.scaled(gain) };
        let moving = self.law.sliding_along(&heading, whole)?;
        Ok(V::from_axes(speeds.dim(), |axis| {
            let (way, speed) = (direction.at(axis), speeds.at(axis));
            let (first, at_rest) = (self.explicit.get(axis, way), self.kinetic.get(axis, way));
            let level = if speed.is_zero() { at_rest } else { moving.at(axis) };
            let start = positive_part(way * self.previous.at(axis));
            let is_kept = self.keeps_breakaway && start.is_zero() && drops(first, at_rest);
            let has_risen = sign(speed - start) * (level - first) > T::zero();
            if has_risen && !is_kept { level } else { first }
        }))
    }

    /// Runs Newton's method, given the step `predicted` with the explicit limits.
    fn settle(
        &self,
        mass: &InverseMass<T, V>,
        free: &V,
        predicted: &Impulse<V>,
    ) -> Result<Impulse<V>> {
        let (axes, mut at_rest) = (free.dim(), self.explicit.clone());
        // A joint that slows to rest on a rising curve ends with the lower limit of zero speed.
        for axis in (0..axes).filter(|&axis| !self.previous.at(axis).is_zero()) {
            let way = self.previous.at(axis);
            at_rest.set(axis, way, self.explicit.get(axis, way).min(self.kinetic.get(axis, way)));
        }
        let fastest = peak_by(axes, |axis| free.at(axis).abs() + self.previous.at(axis).abs());
        let rounding = plain(fastest) * epsilon() * real(SPEED_ROUNDING) + tiny();
        let mut direction =
            directions(&Impulse { velocity: self.guess.clone(), ..predicted.clone() });
        let mut speeds = sizes(self.guess);
        let (mut moved, mut current) = (predicted.velocity.minus(self.guess), None);
        for count in 0..MAX_STEPS {
            // Each difference reaches no further than the last step moved. So a jump in a curve
            // becomes a slope so steep that it holds the joint on the jump.
            let share = real::<T>(if count == 0 { FIRST_DIFFERENCE } else { LATER_DIFFERENCE });
            let widths = speeds.zipped(&sizes(&moved), |speed, moved| {
                let widest = (speed * share).max(moved * real(LATER_DIFFERENCE));
                plain(widest.min(moved).max(rounding * real(0.25)))
            });
            let tangents = self.tangents(&direction, &speeds, &widths)?;
            let hit = solve_on_tangents(mass, free, &at_rest, &direction, &tangents)?;

            if self.is_settled(&hit, &speeds, rounding, count)? {
                let stuck = self.explicit.are_stuck(|axis| hit.velocity.at(axis).is_zero());
                return Ok(Impulse { stuck, ..hit });
            }

            let next = match &current {
                Some(start) => {
                    self.lowest_energy(start, &hit, real::<T>(LINE_TOLERANCE).powi(count))?
                }
                None => hit.clone(),
            };
            moved = next.velocity.minus(current.as_ref().map_or(self.guess, |c| &c.velocity));
            (direction, speeds) = (directions(&next), sizes(&next.velocity));
            current = Some(next);
        }
        Err(Error::NotConverged { name: "joints' levels" })
    }

    /// Whether each joint's impulse in `hit` is one that its law gives within `rounding` of its
    /// speed. The tangents of that step were taken at `tangent_speeds`.
    fn is_settled(
        &self,
        hit: &Impulse<V>,
        tangent_speeds: &V,
        rounding: T,
        count: i32,
    ) -> Result<bool> {
        let (direction, speeds) = (directions(hit), sizes(&hit.velocity));
        let is_strict = count < STRICT_STEPS;
        let tolerance = match is_strict {
            true => epsilon::<T>() * real(LEVEL_ROUNDING),
            false => epsilon::<T>().powf(real(0.75)) * real(LENIENCY),
        };
        let doubt = if count < PATIENT_STEPS { rounding } else { rounding * real(LENIENCY) };
        let [slower, faster] =
            self.limits_around(&direction, &speeds, &speeds.mapped(|_| doubt))?;
        // A curve may have a peak or a trough between those two limits. That is rare, so the limit
        // at the speed itself is read only once the strict steps have failed.
        let own = if is_strict { slower.clone() } else { self.limits(&direction, &speeds)? };
        Ok((0..speeds.dim()).all(|axis| {
            let [a, b, c] = [&slower, &own, &faster].map(|limits| limits.at(axis));
            let (low, high) = (a.min(b).min(c), a.max(b).max(c));
            let (held, slack) = (-direction.at(axis) * hit.impulse.at(axis), high * tolerance);
            // A joint that stays at rest was solved with its true limits. One within rounding of
            // rest may hold any impulse up to its limit.
            let stays_at_rest = speeds.at(axis).is_zero() && tangent_speeds.at(axis).is_zero();
            stays_at_rest
                || (held <= high + slack && (speeds.at(axis) <= doubt || held >= low - slack))
        }))
    }

    /// The intercept and the slope of each joint's limit against its speed. A fall counts as flat.
    /// The slopes are finite differences over `widths` to each side.
    fn tangents(&self, direction: &V, speeds: &V, widths: &V) -> Result<[V; 2]> {
        let [slower, faster] = self.limits_around(direction, speeds, widths)?;
        let [mut intercepts, mut slopes] = [speeds.zeros_like(), speeds.zeros_like()];
        for axis in 0..speeds.dim() {
            let (speed, behind) = (speeds.at(axis), speeds.at(axis).min(widths.at(axis)));
            let chord = (faster.at(axis) - slower.at(axis)) / (behind + widths.at(axis));
            let (level, slope) = (slower.at(axis) + chord * behind, positive_part(chord));
            intercepts.components_mut()[axis] = level - slope * speed;
            slopes.components_mut()[axis] = slope;
        }
        Ok([intercepts, slopes])
    }

    /// The limits at `speeds − widths`, clamped to zero speed, and at `speeds + widths`.
    fn limits_around(&self, direction: &V, speeds: &V, widths: &V) -> Result<[V; 2]> {
        let slower = self.limits(direction, &speeds.minus(widths).mapped(positive_part))?;
        Ok([slower, self.limits(direction, &speeds.added(widths))?])
    }

    /// The line search: a point on the line from `start` through `end` at which the energy's slope
    /// is within the share `tolerance` of that at `start`.
    fn lowest_energy(
        &self,
        start: &Impulse<V>,
        end: &Impulse<V>,
        tolerance: T,
    ) -> Result<Impulse<V>> {
        let (step, change) =
            (end.velocity.minus(&start.velocity), end.impulse.minus(&start.impulse));
        let at = |share: T| Impulse {
            velocity: start.velocity.add_scaled(share, &step),
            impulse: start.impulse.add_scaled(share, &change),
            stuck: false,
        };
        // The energy's slope is the point's impulse minus the law's, projected on the step. A joint
        // at rest takes the direction that it has between `start` and `end`.
        let slope = |point: &Impulse<V>, inwards: T| {
            let side = |v: T, step: T| sign(if v.is_zero() { step * inwards } else { v });
            let direction = point.velocity.zipped(&step, side);
            let limits = self.limits(&direction, &sizes(&point.velocity))?;
            let held = direction.zipped(&limits, |way, limit| way * limit);
            Ok::<T, Error>(plain(point.impulse.added(&held).inner(&step)))
        };
        let mut before = (T::zero(), slope(start, T::one())?);
        let tolerance = -before.1 * tolerance;
        let rounded = |slope: T| if slope.abs() <= tolerance { T::zero() } else { slope };
        let along = |share: T| rounded(slope(&at(share), -T::one()).unwrap_or_else(|_| nan()));
        let mut beyond = (T::one(), rounded(slope(end, -T::one())?));
        let has_stopped =
            (0..step.dim()).any(|i| end.velocity.at(i).is_zero() && !step.at(i).is_zero());
        if before.1 >= T::zero() || beyond.1.is_zero() || (beyond.1 < T::zero() && has_stopped) {
            return Ok(end.clone());
        }
        // A falling curve's tangent is taken as flat, which makes the step too short. So double it
        // until the minimum is bracketed.
        while beyond.1 < T::zero() && beyond.0 < T::one() / epsilon() {
            (before, beyond) = (beyond, (beyond.0 + beyond.0, along(beyond.0 + beyond.0)));
        }
        Ok(at(clamp(root::bracketed(along, before, beyond), before.0, beyond.0)))
    }
}

/// The step where each joint's limit along `direction` is `intercept + slope·speed`.
fn solve_on_tangents<T: Real, V: Coords<T>>(
    mass: &InverseMass<T, V>,
    free: &V,
    at_rest: &Bounds<V>,
    direction: &V,
    [intercepts, slopes]: &[V; 2],
) -> Result<Impulse<V>> {
    let (mut bounds, mut target) = (at_rest.clone(), slopes.zeros_like());
    for axis in 0..slopes.dim() {
        let (way, intercept) = (direction.at(axis), intercepts.at(axis));
        // The tangent of a convex curve can have a negative intercept. It is then modelled as pure
        // drag towards the speed at which it crosses zero.
        let below = positive_part(-intercept);
        if below > T::zero() {
            target.components_mut()[axis] = way * below / slopes.at(axis);
        }
        bounds.set(axis, way, intercept + below);
        bounds.set(axis, -way, positive_part(at_rest.get(axis, -way) - below));
    }
    let drag = AxisDrag::new(mass, free, slopes, &target);
    let hit = bounds.solve(&drag.mass, &drag.free)?;
    Ok(Impulse { impulse: drag.added_to(hit.impulse), ..hit })
}
