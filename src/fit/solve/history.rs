//! Steps Dahl's or LuGre's bristles along a logged motion, or along a shorter, grouped version.
//!
//! A law's effort changes little between rows of nearly the same velocity and history. So a
//! search can run on the means of such groups, and only its last steps need every row.

use std::ops::Range;
use std::sync::Arc;

use crate::LuGre;
use crate::error::Result;
use crate::fit::data::samples::Samples;
use crate::fit::numerics::statistics::unit_of;
use crate::fit::numerics::vectorised::{BLOCK, blocks};
use crate::lugre::Bristles;
use crate::numerics::check;
use crate::simd::decays;

/// The largest ratio between a speed in a group of steps and its first, about half an octave.
const SPEED_SPREAD: f64 = 1.4;

/// A group of steps covers at most this share of the distance since the last reversal, so that
/// groups grow geometrically as the bristles settle.
const TRAVEL_SHARE: f64 = 0.5;

/// The presliding distance is searched from 1/1000 of the mean travel per step, where bristles act
/// as Coulomb friction, to 10 times the stroke, where they act as a spring.
const BELOW_STEP: f64 = 1000.0;
const ABOVE_STROKE: f64 = 10.0;

/// A step is subdivided by its relative change in speed. This is the floor on that speed, as a
/// share of the fastest, so that noise at rest does not cause subdivision.
const SLOWEST_SHARE: f64 = 0.01;

/// What the velocity does between two rows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
pub(crate) enum Stepping {
    /// It changes smoothly, as in a real joint.
    Smooth,
    /// It is constant, as in a simulation or a controller that takes one step for each row.
    Held,
}

/// One step of the motion, which ends at a row or at the middle of a group of rows.
#[derive(Clone, Copy)]
struct Step {
    /// The mean velocity.
    velocity: f64,
    /// The step's length in time. It is zero where a run starts.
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

/// The steps, stored by column so that the log's own columns are shared without a copy.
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
pub(crate) struct History {
    steps: Steps,
    stepping: Stepping,
    /// [`SLOWEST_SHARE`] of the fastest speed.
    least_speed: f64,
}

impl History {
    /// The history of a trajectory, in which these rows are fitted.
    pub(crate) fn of(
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
    pub(crate) fn presliding_range(&self) -> Result<[f64; 2]> {
        let [travel, stroke] = self.travel_and_stroke()?;
        Ok([travel / BELOW_STEP, stroke * ABOVE_STROKE])
    }

    /// The mean distance of a step, and the distance between the farthest positions.
    pub(crate) fn travel_and_stroke(&self) -> Result<[f64; 2]> {
        let (mut position, mut low, mut high, mut mean) = (0.0_f64, 0.0_f64, 0.0_f64, 0.0);
        let share = (self.steps.len() as f64).recip();
        for travel in self.steps.all().map(Step::travel) {
            (position, mean) = (position + travel, mean + share * travel.abs());
            (low, high) = (low.min(position), high.max(position));
        }
        check::no_overflow("distance travelled", &[high - low])?;
        Ok([mean, high - low])
    }

    /// Calls `store(row, spring, damper)` for each row of the fit, with the two parts of the
    /// bristles' effort there. Each run starts with the bristles unloaded.
    pub(crate) fn follow(&self, law: &LuGre<f64>, mut store: impl FnMut(usize, f64, f64)) {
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

    /// The fast path for a flat curve, where only a start or a reversal needs the general step.
    #[inline(always)]
    fn follow_flat(
        &self,
        mut bristles: Bristles<'_>,
        mut store_after: impl FnMut(Step, &Bristles<'_>),
    ) {
        let (is_held, mut lefts) = (self.stepping == Stepping::Held, [0.0; BLOCK]);
        for block in blocks(self.steps.len()) {
            // On a flat curve a step's decay factor is independent of the state, so compute a block
            // at once.
            for (left, step) in lefts.iter_mut().zip(self.steps.within(block.clone())) {
                *left = bristles.flat_exponent(step.travel());
            }
            decays(&mut lefts[..block.len()]);
            for (step, &left) in self.steps.within(block).zip(&lefts) {
                let end = if is_held { step.velocity } else { step.end_velocity };
                if step.duration != 0.0 && (is_held || bristles.velocity() * end >= 0.0) {
                    bristles.slide_flat(step.travel(), end, left);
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
            bristles = bristles.restarted(velocity);
        } else if is_held {
            bristles.hold(step.velocity, step.duration);
        } else {
            bristles.cross([step.velocity, step.end_velocity], step.duration, self.least_speed);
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
    pub(crate) fn grouped(&self) -> (Self, Vec<usize>) {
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
