//! Checks a measured record and finds the steps in its load point's velocity.

use super::drive::Steps;
use super::polyline::{corners, noise_band, off_chord};
use crate::error::{Error, Result};
use crate::fit::data::input::{check_column, check_time, require_count};
use crate::fit::numerics::statistics::{Regression, mean, normalised};
use crate::numerics::check::{self, Rule};

/// The fewest rows in a record: twice the model's six unknowns.
const FEWEST_ROWS: usize = 12;

/// Velocities closer than this ratio are taken for one velocity, and not for a step.
const LEAST_STEP: f64 = 1.05;

/// The number of times that the rows are split again where the two fitted lines meet. With noise,
/// the first guess, the row farthest from the chord, is only near the corner.
const CORNER_PASSES: usize = 3;

/// The load point's position and the coefficient of friction, against time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Record<'a> {
    pub(super) time: &'a [f64],
    load_point: &'a [f64],
    pub(super) friction: &'a [f64],
}

impl<'a> Record<'a> {
    pub(super) fn new(time: &'a [f64], load_point: &'a [f64], friction: &'a [f64]) -> Result<Self> {
        check_time(time)?;
        check_column("load point", load_point, time.len())?;
        check_column("friction", friction, time.len())?;
        require_count("rows", FEWEST_ROWS, time.len())?;
        Ok(Self { time, load_point, friction })
    }

    /// Finds a single step: where two lines through the load point's position meet, and their
    /// slopes.
    pub(super) fn find_step(&self) -> Result<Steps> {
        let (time, last) = (self.time, self.time.len() - 1);
        let (position, _) = normalised(self.load_point.to_vec());
        let off_chord = |row: usize| off_chord(time, position.as_slice(), [0, last], row);
        let mut split =
            (2..last - 2).max_by(|&a, &b| off_chord(a).total_cmp(&off_chord(b))).unwrap_or(2);
        let mut step = Steps::single(time[split], [0.0; 2]);
        for _ in 0..CORNER_PASSES {
            let lines = [0..split, split..last + 1]
                .map(|rows| Regression::through(&time[rows.clone()], &self.load_point[rows]));
            let [before, after] = lines.map(|line| line.slope);
            Rule::Positive.check("the load point's velocity before the step", before)?;
            Rule::Positive.check("the load point's velocity after the step", after)?;
            if before.max(after) < LEAST_STEP * before.min(after) {
                return Err(Error::Missing { what: "a step in the load point's velocity" });
            }
            let gap = lines[0].at(time[split]) - lines[1].at(time[split]);
            step = Steps::single(time[split] + gap / (after - before), [before, after]);
            split = self.rows_before(&step)?;
        }
        Ok(step)
    }

    /// The number of rows before the first change, if both sides have enough.
    fn rows_before(&self, steps: &Steps) -> Result<usize> {
        let before = self.time.partition_point(|&time| time <= steps.start);
        // A line takes two rows, and the model has up to six unknowns.
        require_count("rows before the step", 2, before)?;
        require_count("rows after the step", 6, self.time.len() - before)?;
        Ok(before)
    }

    /// The time and position of each corner of the load point, both ends included.
    pub(super) fn corners(&self) -> Vec<[f64; 2]> {
        let (position, unit) = normalised(self.load_point.to_vec());
        corners(self.time, position.as_slice()).into_iter().map(|[t, x]| [t, x * unit]).collect()
    }

    /// Every change in the load point's velocity.
    pub(super) fn find_steps(&self) -> Result<Steps> {
        let corners = self.corners();
        let line = |ends: &[[f64; 2]]| {
            [ends[0][0] - corners[1][0], (ends[1][1] - ends[0][1]) / (ends[1][0] - ends[0][0])]
        };
        let mut changes: Vec<[f64; 2]> = corners.windows(2).map(line).collect();
        let [_, before] = changes.remove(0);
        let rule = "positive, since the record must start in steady sliding";
        check::require(before > 0.0, "the load point's first velocity", before, rule)?;
        if changes.is_empty() {
            return Err(Error::Missing { what: "a change in the load point's velocity" });
        }
        check::no_overflow("load point's velocity", changes.as_flattened())?;
        let steps = Steps { start: corners[1][0], before, changes };
        self.rows_before(&steps).map(|_| steps)
    }

    /// The time since the first change, at each row.
    pub(super) fn elapsed(&self, steps: &Steps) -> Vec<f64> {
        self.time.iter().map(|time| time - steps.start).collect()
    }

    /// How far the load point strays from these steps, beyond what its noise explains.
    pub(super) fn stray(&self, steps: &Steps) -> f64 {
        let travel = steps.travel(&self.elapsed(steps));
        let misses: Vec<f64> = self.load_point.iter().zip(travel).map(|(x, y)| x - y).collect();
        let centre = mean(&misses);
        let farthest = misses.iter().map(|miss| (miss - centre).abs()).fold(0.0, f64::max);
        farthest - noise_band(self.time, self.load_point)
    }

    /// The distance of a single step's corner from the chord of the whole record.
    pub(super) fn corner_depth(&self, step: &Steps) -> f64 {
        let time = [self.time[0] - step.start, 0.0, self.time[self.time.len() - 1] - step.start];
        off_chord(&time, &step.travel(&time), [0, 2], 1)
    }
}
