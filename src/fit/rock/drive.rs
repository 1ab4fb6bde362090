//! The motion of a load point, as steps in its velocity.

use crate::error::Result;
use crate::stick_slip::Drive;

/// Steady sliding at `before` until `start`, and then one velocity after another.
#[derive(Clone)]
pub(super) struct Steps {
    pub(super) start: f64,
    pub(super) before: f64,
    /// The time since `start` and the new velocity. The first is at zero.
    pub(super) changes: Vec<[f64; 2]>,
}

impl Steps {
    pub(super) fn single(start: f64, [before, after]: [f64; 2]) -> Self {
        Self { start, before, changes: vec![[0.0, after]] }
    }

    /// The number of changes that have happened, `elapsed` after the start.
    pub(super) fn passed(&self, elapsed: f64) -> usize {
        self.changes.partition_point(|&[time, _]| time < elapsed)
    }

    /// The distance from the start at each of these times. `speed` maps each later velocity before
    /// it is integrated: the identity gives the displacement, and `abs` the path length.
    pub(super) fn distances(&self, elapsed: &[f64], speed: fn(f64) -> f64) -> Vec<f64> {
        let mut reached = vec![0.0];
        for pair in self.changes.windows(2) {
            reached
                .push(reached[reached.len() - 1] + speed(pair[0][1]) * (pair[1][0] - pair[0][0]));
        }
        let at = |&elapsed: &f64| match self.passed(elapsed).checked_sub(1) {
            None => elapsed * self.before,
            Some(last) => {
                let [time, velocity] = self.changes[last];
                reached[last] + speed(velocity) * (elapsed - time)
            }
        };
        elapsed.iter().map(at).collect()
    }

    /// Where the load point is at each of these times since the start.
    pub(super) fn travel(&self, elapsed: &[f64]) -> Vec<f64> {
        self.distances(elapsed, std::convert::identity)
    }

    /// The drive from the start on, in these units of time and velocity.
    pub(super) fn drive(&self, time: f64, velocity: f64) -> Result<Drive<'static, f64>> {
        Drive::piecewise(self.changes.iter().map(|&[at, new]| (at / time, new / velocity)))
    }
}
