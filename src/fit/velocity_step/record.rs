//! What was measured, and the step in it. Nothing here knows the model that is fitted.

use crate::error::{Error, Result};
use crate::fit::input::{check_column, check_time, require_count};
use crate::fit::numerics::statistics::{Regression, normalised};
use crate::numerics::check::Rule;

/// Twice the unknowns of the model.
const FEWEST_ROWS: usize = 12;

/// Velocities closer than this ratio are taken for one velocity, and not for a step.
const LEAST_STEP: f64 = 1.05;

/// With noise, the row farthest from the chord is only near the corner. So the rows are split anew
/// where the two lines meet, this many times.
const CORNER_PASSES: usize = 3;

/// The load point's position and the coefficient of friction, against time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Record<'a> {
    pub(super) time: &'a [f64],
    load_point: &'a [f64],
    pub(super) friction: &'a [f64],
}

/// When the load point changed its velocity, and the velocities before and after.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) time: f64,
    pub(super) before: f64,
    pub(super) after: f64,
}

impl Step {
    /// How far the load point has moved, `elapsed` after the step.
    pub(super) fn travel(self, elapsed: f64) -> f64 {
        elapsed * if elapsed < 0.0 { self.before } else { self.after }
    }
}

impl<'a> Record<'a> {
    pub(super) fn new(time: &'a [f64], load_point: &'a [f64], friction: &'a [f64]) -> Result<Self> {
        check_time(time)?;
        check_column("load point", load_point, time.len())?;
        check_column("friction", friction, time.len())?;
        require_count("rows", FEWEST_ROWS, time.len())?;
        Ok(Self { time, load_point, friction })
    }

    /// Where two lines through the load point meet, and their slopes.
    pub(super) fn find_step(&self) -> Result<Step> {
        let (time, last) = (self.time, self.time.len() - 1);
        let (position, _) = normalised(self.load_point.to_vec());
        let chord = |row: usize| {
            (position[last] - position[0]) * ((time[row] - time[0]) / (time[last] - time[0]))
        };
        let off_chord = |row: usize| (position[row] - position[0] - chord(row)).abs();
        let mut split =
            (2..last - 2).max_by(|&a, &b| off_chord(a).total_cmp(&off_chord(b))).unwrap_or(2);
        let mut step = Step { time: time[split], before: 0.0, after: 0.0 };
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
            step = Step { time: time[split] + gap / (after - before), before, after };
            split = time.partition_point(|&time| time <= step.time);
            // A line takes two rows, and the model has up to six unknowns.
            require_count("rows before the step", 2, split)?;
            require_count("rows after the step", 6, time.len() - split)?;
        }
        Ok(step)
    }
}
