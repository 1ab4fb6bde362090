//! The step of coupled joints whose limits rise with their speeds.
//!
//! A rising limit must be that of the speed after the step, or the step overshoots. Newton's method
//! finds those speeds together. It replaces each curve by its tangent, which is a constant limit
//! plus viscous drag, and solves that problem exactly. On a table this is the answer as soon as each
//! joint is on the right row. A step that goes too far is cut where the energy that the solution
//! minimises is least, so the method cannot cycle.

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

/// One to three steps are usual, and a dozen on steep tables. The limit only guards against a hang.
const MAX_STEPS: i32 = 200;

/// A joint's impulse may be off by this many epsilons of its limit: 3e-14 in `f64`.
const LEVEL_ROUNDING: f64 = 128.0;

/// After this many steps, the rounding of an ill-conditioned mass is what keeps the search from
/// ending. A speed may then be [`LENIENCY`] times as far off, and a level by that many `ε^¾`: 1e-11
/// in `f64`.
const STRICT_STEPS: i32 = 24;
const LENIENCY: f64 = 8.0;

/// A slope is a difference over at most this share of the speed. That is wide enough to cost it only
/// five bits, so that one step settles a joint on a straight row of a table.
const WIDEST_DIFFERENCE: f64 = 1.0 / 32.0;

/// A speed is known to this many epsilons of the speeds that went into it.
const SPEED_ROUNDING: f64 = 32.0;

/// The search along a step may stop once the energy's slope is down to this share of its first,
/// since the next Newton step is cheaper than a precise search. The share shrinks by this factor
/// again with each step, so that a joint comes to lie exactly on a jump in its curve.
const LINE_TOLERANCE: f64 = 0.3;

/// One step of joints under the limits that they start it with.
pub(crate) struct CurveStep<'a, T: Real, V: Coords<T>> {
    pub(crate) law: &'a Grip<'a, T, V>,
    pub(crate) explicit: &'a Bounds<V>,
    /// The sliding limits at zero speed.
    pub(crate) kinetic: &'a Bounds<V>,
    pub(crate) previous: &'a V,
    /// Whether a joint that sets off against its breakaway limit keeps that limit at any speed.
    /// That saves work for a caller who only asks whether it sets off.
    pub(crate) keeps_breakaway: bool,
}

/// The way that each joint moves, or is pushed while it holds.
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

    /// The solution, from the `predicted` step under the explicit limits.
    fn settle(
        &self,
        mass: &InverseMass<T, V>,
        free: &V,
        predicted: &Impulse<V>,
    ) -> Result<Impulse<V>> {
        let (axes, mut at_rest) = (free.dim(), self.explicit.clone());
        // A joint that slows to rest may have come down its curve.
        for axis in (0..axes).filter(|&axis| !self.previous.at(axis).is_zero()) {
            let way = self.previous.at(axis);
            at_rest.set(axis, way, self.explicit.get(axis, way).min(self.kinetic.get(axis, way)));
        }
        let fastest = peak_by(axes, |axis| free.at(axis).abs() + self.previous.at(axis).abs());
        let rounding = plain(fastest) * epsilon() * real(SPEED_ROUNDING) + tiny();
        // The first tangents touch at the old speeds, since a steep curve makes a wild prediction.
        let mut direction =
            directions(&Impulse { velocity: self.previous.clone(), ..predicted.clone() });
        let mut speeds = sizes(self.previous);
        let (mut moved, mut current) = (predicted.velocity.minus(self.previous), None);
        for count in 0..MAX_STEPS {
            let tangents = self.tangents(&direction, &speeds, &moved, rounding)?;
            let hit = solve_on_tangents(mass, free, &at_rest, &direction, &tangents)?;

            // A joint that stays at rest has met its true limits.
            let has_moved = speeds.added(&sizes(&hit.velocity));
            (direction, speeds) = (directions(&hit), sizes(&hit.velocity));
            let (doubt, tolerance) = match count < STRICT_STEPS {
                true => (rounding, epsilon::<T>() * real(LEVEL_ROUNDING)),
                false => {
                    (rounding * real(LENIENCY), epsilon::<T>().powf(real(0.75)) * real(LENIENCY))
                }
            };
            let [slower, faster] =
                self.limits_around(&direction, &speeds, &V::filled(axes, doubt))?;
            let is_settled = |axis: usize| {
                let (a, b) = (slower.at(axis), faster.at(axis));
                let (held, slack) =
                    (-direction.at(axis) * hit.impulse.at(axis), a.max(b) * tolerance);
                held <= a.max(b) + slack && (speeds.at(axis).is_zero() || held >= a.min(b) - slack)
            };
            if (0..axes).all(|axis| has_moved.at(axis).is_zero() || is_settled(axis)) {
                return Ok(Impulse {
                    stuck: self.explicit.are_stuck(|i| speeds.at(i).is_zero()),
                    ..hit
                });
            }

            let next = match &current {
                Some(start) => {
                    self.lowest_energy(start, &hit, real::<T>(LINE_TOLERANCE).powi(count))?
                }
                None => hit.clone(),
            };
            moved = next.velocity.minus(current.as_ref().map_or(self.previous, |c| &c.velocity));
            (direction, speeds) = (directions(&next), sizes(&next.velocity));
            current = Some(next);
        }
        Err(Error::NotConverged { name: "joints' levels" })
    }

    /// The intercept and the slope of each joint's limit against its speed. A fall counts as flat.
    ///
    /// The difference is no wider than the last step `moved`. So it ends up within one row of a
    /// table, and a jump in a curve becomes a slope so steep that it holds the joint on the jump.
    fn tangents(&self, direction: &V, speeds: &V, moved: &V, rounding: T) -> Result<[V; 2]> {
        let widths = speeds.zipped(moved, |speed, moved| {
            let widest = speed.max(moved.abs()) * real(WIDEST_DIFFERENCE);
            plain(widest.min(moved.abs()).max(rounding * real(0.25)))
        });
        let [slower, faster] = self.limits_around(direction, speeds, &widths)?;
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

    /// The limits at speeds that are `widths` lower, but not below zero, and as much higher.
    fn limits_around(&self, direction: &V, speeds: &V, widths: &V) -> Result<[V; 2]> {
        let slower = self.limits(direction, &speeds.minus(widths).mapped(positive_part))?;
        Ok([slower, self.limits(direction, &speeds.added(widths))?])
    }

    /// The point on the line from `start` through `end` at which the energy stops falling: its slope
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
        // The energy's slope is the impulse that the law does not account for, along the step. A
        // joint at rest takes the side on which it lies between `start` and `end`.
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
        // Where a curve falls again its tangent is taken as flat, and the step is too short.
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
        // A curve that steepens has a tangent that starts below zero. That is drag alone, which
        // counts from the speed where the tangent crosses zero.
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
