//! The motion along which a law is evaluated, and a much shorter version of it in groups of rows.
//!
//! A law's effort changes little between rows of nearly the same velocity and history. So a
//! search can run on the means of such groups, and only its last steps need every row.

use std::ops::Range;
use std::sync::Arc;

use super::batched::decays;
use super::numerics::statistics::{mean, unit_of};
use super::numerics::vectorised::{BLOCK, blocks};
use super::samples::Samples;
use crate::LuGre;
use crate::error::Result;
use crate::numerics::check;
use crate::numerics::scalar::{decay, mean_decay, sign};

/// The speeds in a group of steps stay within this ratio of its first, about half an octave.
const SPEED_SPREAD: f64 = 1.4;

/// A group of steps covers at most this share of the distance since the last reversal, so that
/// groups grow geometrically as the bristles settle.
const TRAVEL_SHARE: f64 = 0.5;

/// The presliding distances searched begin this many times below the mean step's travel, where
/// bristles act as Coulomb friction, and end this many times above the stroke, where they act as a
/// spring.
const BELOW_STEP: f64 = 1000.0;
const ABOVE_STROKE: f64 = 10.0;

/// A step is divided until the speed changes by this share in each part. A Stribeck curve is then
/// straight within a part to a thousandth of its drop.
const SPEED_CHANGE: f64 = 0.07;

/// Speeds below this share of the fastest count as that share, so that a noisy rest is not divided.
const SLOWEST_SHARE: f64 = 0.01;

/// More parts than this would be finer than a parabola can follow the velocity between two rows.
const MOST_PARTS: f64 = 8.0;

/// Below this exponent, `1 − exp(−x)` would lose over four digits.
const SMALL_EXPONENT: f64 = 1e-4;

/// What the velocity does between two rows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
pub(super) enum Stepping {
    /// It changes smoothly, as in a real joint.
    Smooth,
    /// It is constant, as in a simulation or a controller that takes one step for each row.
    Held,
}

/// The stretch of motion that ends at a row, or on the way to one.
#[derive(Clone, Copy)]
struct Step {
    /// The mean velocity.
    velocity: f64,
    /// It is zero where a run starts.
    duration: f64,
    /// The velocity at the end.
    end_velocity: f64,
    /// Whether it ends on a row of the fit.
    is_fitted: bool,
}

impl Step {
    fn travel(self) -> f64 {
        self.velocity * self.duration
    }
}

/// Steps by column, so that a log's own columns serve without a copy.
struct Steps {
    velocity: Arc<Vec<f64>>,
    duration: Arc<Vec<f64>>,
    end_velocity: Arc<Vec<f64>>,
    is_fitted: Vec<bool>,
}

impl Steps {
    fn new(steps: &[Step]) -> Self {
        let column = |field: fn(&Step) -> f64| Arc::new(steps.iter().map(field).collect());
        Self {
            velocity: column(|step| step.velocity),
            duration: column(|step| step.duration),
            end_velocity: column(|step| step.end_velocity),
            is_fitted: steps.iter().map(|step| step.is_fitted).collect(),
        }
    }

    fn len(&self) -> usize {
        self.is_fitted.len()
    }

    fn all(&self) -> impl Iterator<Item = Step> {
        self.within(0..self.len())
    }

    #[inline(always)]
    fn within(&self, range: Range<usize>) -> impl Iterator<Item = Step> {
        let (velocity, duration) = (&self.velocity[range.clone()], &self.duration[range.clone()]);
        let (end_velocity, is_fitted) = (&self.end_velocity[range.clone()], &self.is_fitted[range]);
        (0..velocity.len()).map(move |k| Step {
            velocity: velocity[k],
            duration: duration[k],
            end_velocity: end_velocity[k],
            is_fitted: is_fitted[k],
        })
    }
}

/// Every step since the start of a log.
pub(super) struct History {
    steps: Steps,
    stepping: Stepping,
    /// The speed that [`SLOWEST_SHARE`] stands for.
    least_speed: f64,
}

impl History {
    /// The history of a trajectory, in which these rows are fitted.
    pub(super) fn of(
        samples: &Samples,
        rows: impl IntoIterator<Item = usize>,
        stepping: Stepping,
    ) -> Result<Self> {
        let motion = samples.motion()?;
        let is_logged = stepping == Stepping::Held && !motion.is_derived;
        let velocity = if is_logged { &samples.velocity } else { &motion.step_velocity };
        let mut is_fitted = vec![false; velocity.len()];
        rows.into_iter().for_each(|row| is_fitted[row] = true);
        let steps = Steps {
            velocity: velocity.clone(),
            duration: motion.duration.clone(),
            end_velocity: samples.velocity.clone(),
            is_fitted,
        };
        Ok(Self { steps, stepping, least_speed: SLOWEST_SHARE * unit_of(&samples.velocity) })
    }

    /// The range of presliding distances worth trying.
    pub(super) fn presliding_range(&self) -> Result<[f64; 2]> {
        let travels: Vec<f64> = self.steps.all().map(Step::travel).collect();
        let (mut position, mut low, mut high) = (0.0_f64, 0.0_f64, 0.0_f64);
        for travel in &travels {
            position += travel;
            (low, high) = (low.min(position), high.max(position));
        }
        check::no_overflow("distance travelled", &[high - low])?;
        let travels: Vec<f64> = travels.into_iter().map(f64::abs).collect();
        Ok([mean(&travels) / BELOW_STEP, (high - low) * ABOVE_STROKE])
    }

    /// Calls `store(row, spring, damper)` for each row of the fit, with the two parts of the
    /// bristles' effort there. Each run starts with the bristles unloaded.
    pub(super) fn follow(&self, law: &LuGre<f64>, mut store: impl FnMut(usize, f64, f64)) {
        // Bristles without friction never deflect.
        if *law.curve().kinetic() == 0.0 {
            let rows = self.steps.all().filter(|step| step.is_fitted).count();
            return (0..rows).for_each(|row| store(row, 0.0, 0.0));
        }
        let (mut bristles, mut row) = (Bristles::unloaded(law, 0.0), 0);
        let mut store_after = |step: Step, bristles: &Bristles<'_>| {
            if step.is_fitted {
                let [spring, damper] = bristles.effort();
                store(row, spring, damper);
                row += 1;
            }
        };
        if bristles.is_flat() {
            return self.follow_flat(bristles, store_after);
        }
        for step in self.steps.all() {
            bristles = self.advance(bristles, step);
            store_after(step, &bristles);
        }
    }

    /// Takes every step on a flat curve, where only a start or a reversal needs the general rule.
    #[inline(always)]
    fn follow_flat(
        &self,
        mut bristles: Bristles<'_>,
        mut store_after: impl FnMut(Step, &Bristles<'_>),
    ) {
        let (is_held, mut lefts) = (self.stepping == Stepping::Held, [0.0; BLOCK]);
        for block in blocks(self.steps.len()) {
            bristles.flat_decays(self.steps.within(block.clone()), &mut lefts[..block.len()]);
            for (step, &left) in self.steps.within(block).zip(&lefts) {
                let end = if is_held { step.velocity } else { step.end_velocity };
                if step.duration != 0.0 && (is_held || bristles.velocity * end >= 0.0) {
                    bristles.slide_flat(step, end, left);
                } else {
                    bristles = self.advance_rarely(bristles, step);
                }
                store_after(step, &bristles);
            }
        }
    }

    /// The bristles at the end of a step.
    #[inline(always)]
    fn advance<'a>(&self, mut bristles: Bristles<'a>, step: Step) -> Bristles<'a> {
        let is_held = self.stepping == Stepping::Held;
        if step.duration == 0.0 {
            let velocity = if is_held { step.velocity } else { step.end_velocity };
            bristles = Bristles::unloaded(bristles.law, velocity);
        } else if is_held {
            bristles.hold(step);
        } else {
            bristles.cross(step, self.least_speed);
        }
        bristles
    }

    /// [`advance`](Self::advance) out of line, so that its caller keeps the state in registers.
    #[cold]
    #[inline(never)]
    fn advance_rarely<'a>(&self, bristles: Bristles<'a>, step: Step) -> Bristles<'a> {
        self.advance(bristles, step)
    }

    /// A history that steps from the middle of one group to the next, and each row's group.
    /// Groups shrink to single rows around reversals, where the deflection changes fastest.
    pub(super) fn grouped(&self) -> (Self, Vec<usize>) {
        let (mut steps, mut groups) = (Vec::new(), Vec::new());
        // The distance and the time from the last group's middle to its end.
        let (mut carried_distance, mut carried_time) = (0.0, 0.0);
        let (mut start, mut stroke) = (0, 0.0_f64);
        let rest = |start: usize| self.steps.within(start..self.steps.len());
        while let Some(first) = rest(start).next() {
            if first.duration == 0.0 {
                (carried_distance, carried_time, stroke) = (0.0, 0.0, 0.0);
            }
            if first.velocity * stroke < 0.0 {
                stroke = 0.0;
            }
            // Both are measured from the last group's middle, and summed to find this group's.
            let (mut distance, mut time) = (carried_distance, carried_time);
            let (mut distance_sum, mut time_sum, mut rows) = (0.0, 0.0, 0);
            for Step { velocity, duration: dt, is_fitted, .. } in rest(start) {
                let is_alike = velocity == first.velocity
                    || (SPEED_SPREAD.recip()..SPEED_SPREAD).contains(&(velocity / first.velocity));
                let travel = distance - carried_distance + velocity * dt;
                let is_near = travel.abs() <= TRAVEL_SHARE * stroke.abs();
                let is_in_run = dt > 0.0 && first.duration > 0.0;
                if rows > 0 && !(is_alike && is_near && is_in_run && is_fitted == first.is_fitted) {
                    break;
                }
                (distance, time) = (distance + velocity * dt, time + dt);
                (distance_sum, time_sum, rows) =
                    (distance_sum + distance, time_sum + time, rows + 1);
            }
            let (middle, duration) = (distance_sum / rows as f64, time_sum / rows as f64);
            let velocity = if duration > 0.0 { middle / duration } else { first.velocity };
            steps.push(Step { velocity, duration, ..first });
            if first.is_fitted {
                groups.extend(std::iter::repeat_n(groups.last().map_or(0, |last| last + 1), rows));
            }
            stroke += distance - carried_distance;
            (carried_distance, carried_time) = (distance - middle, time - duration);
            start += rows;
        }
        (Self { steps: Steps::new(&steps), stepping: Stepping::Held, ..*self }, groups)
    }
}

/// LuGre's bristles, under a velocity that may change within a step.
///
/// The law's own step holds the velocity, so its effort lags by half a step, and a fit makes up for
/// that with `σ0·dt/2` too much damping. Here the sliding level may change along the step. Where it
/// does not, this is the law's own step, and a test holds it to that.
struct Bristles<'a> {
    law: &'a LuGre<f64>,
    velocity: f64,
    /// The sliding level at that velocity.
    level: f64,
    /// The spring's effort is `direction·level + excess`. In fast sliding the excess is far below
    /// the rounding of that sum, and the damper's effort is in proportion to it.
    direction: f64,
    excess: f64,
}

impl<'a> Bristles<'a> {
    fn unloaded(law: &'a LuGre<f64>, velocity: f64) -> Self {
        let level = law.curve().level_at(velocity.abs());
        Self { law, velocity, level, direction: 0.0, excess: 0.0 }
    }

    /// Whether the level is the same at every speed, as in Dahl's law.
    #[inline(always)]
    fn is_flat(&self) -> bool {
        self.law.curve().drop_on(0) == 0.0
    }

    /// The sliding level at a velocity. A flat curve needs no exponential.
    #[inline(always)]
    fn level_at(&self, velocity: f64) -> f64 {
        if self.is_flat() { self.level } else { self.law.curve().level_at(velocity.abs()) }
    }

    /// The excess decays by `exp(−exponent)` over this travel, at whose end the level is `level`.
    #[inline(always)]
    fn exponent(&self, travel: f64, level: f64) -> f64 {
        2.0 * self.law.stiffness() * travel.abs() / (self.level + level)
    }

    /// Writes the share of the excess that each of a block of steps leaves on a flat curve. It does
    /// not depend on the state there, so all are found in one batch.
    #[inline(always)]
    fn flat_decays(&self, steps: impl Iterator<Item = Step>, lefts: &mut [f64]) {
        let mut exponents = [0.0; BLOCK];
        for (exponent, step) in exponents.iter_mut().zip(steps) {
            *exponent = self.exponent(step.travel(), self.level);
        }
        decays(&mut exponents[..lefts.len()], lefts);
    }

    /// Takes a step on a flat curve that does not turn back, given its [decay](Self::flat_decays).
    #[inline(always)]
    fn slide_flat(&mut self, step: Step, velocity: f64, left: f64) {
        self.head(step.travel());
        (self.excess, self.velocity) = (self.excess * left, velocity);
    }

    /// Measures the excess from the level in the direction of this travel.
    #[inline(always)]
    fn head(&mut self, travel: f64) {
        let direction = sign(travel);
        self.excess += (self.direction - direction) * self.level;
        self.direction = direction;
    }

    /// Jumps to the step's mean velocity, and keeps it.
    #[inline(always)]
    fn hold(&mut self, step: Step) {
        let level = self.level_at(step.velocity);
        self.excess += self.direction * (self.level - level);
        self.level = level;
        self.slide_to(step.travel(), step.velocity, level);
    }

    /// The efforts of the spring and of the damper.
    #[inline(always)]
    fn effort(&self) -> [f64; 2] {
        let slack = (sign(self.velocity) - self.direction) - self.excess / self.level;
        let rate = self.velocity.abs() * slack;
        [self.direction * self.level + self.excess, self.law.bristle_damping() * rate]
    }

    /// Follows the parabola that has the step's mean velocity and the velocities at both ends.
    #[inline(always)]
    fn cross(&mut self, step: Step, least_speed: f64) {
        let (start, end, dt) = (self.velocity, step.end_velocity, step.duration);
        let allowed = SPEED_CHANGE * start.abs().min(end.abs()).max(least_speed);
        if start * end >= 0.0 && (end - start).abs() <= allowed {
            return self.slide(step.travel(), end);
        }
        let bulge = 6.0 * step.velocity - 3.0 * (start + end);
        let velocity = |s: f64| start + s * (end - start + bulge * (1.0 - s));
        let travel =
            |s: f64| dt * s * (start + s * ((end - start) / 2.0 + bulge * (0.5 - s / 3.0)));
        let parts = ((end - start).abs() / allowed).ceil().clamp(1.0, MOST_PARTS);
        let mut from = 0.0;
        for part in 1..=parts as usize {
            let to = part as f64 / parts;
            let next = if to == 1.0 { end } else { velocity(to) };
            if self.velocity * next < 0.0 {
                let turn = from + (to - from) * self.velocity / (self.velocity - next);
                self.slide(travel(turn) - travel(from), 0.0);
                from = turn;
            }
            self.slide(travel(to) - travel(from), next);
            from = to;
        }
    }

    #[inline(always)]
    fn slide(&mut self, travel: f64, velocity: f64) {
        self.slide_to(travel, velocity, self.level_at(velocity));
    }

    /// Moves one way. This is exact for a level that changes little, and evenly with the distance.
    #[inline(always)]
    fn slide_to(&mut self, travel: f64, velocity: f64, level: f64) {
        self.head(travel);
        let exponent = self.exponent(travel, level);
        // What is left of the excess, and the mean of that share along the way.
        let (left, mean) = if exponent < SMALL_EXPONENT {
            let mean = mean_decay(exponent);
            (1.0 - exponent * mean, mean)
        } else {
            let left = decay(exponent);
            (left, (1.0 - left) / exponent)
        };
        self.excess = self.excess * left - self.direction * (level - self.level) * mean;
        (self.velocity, self.level) = (velocity, level);
    }
}
