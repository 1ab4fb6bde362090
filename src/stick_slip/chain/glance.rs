//! Reads a chain's state at a time within its last step, and keeps its energy totals.
//!
//! Cutting a step short at each requested time would make the motion depend on those times. So the
//! step is taken whole, and its first part is integrated again only to answer the request.

use alloc::vec::Vec;

use super::block_step::{BlockSolver, BlockStep, SpringForce};
use crate::error::Result;
use crate::law::DryLaw;
use crate::numerics::check;
use crate::numerics::memory;
use crate::numerics::scalar::{Real, positive_part, real};
use crate::stick_slip::SpringBlock;

/// The running sums of a chain's energy account.
#[derive(Clone, Copy, Debug)]
pub(super) struct Totals<T> {
    /// The sum of the extensions of the drive's springs.
    pub(super) stretch: T,
    pub(super) drive_work: T,
    pub(super) dissipated: T,
}

impl<T: Real> Totals<T> {
    /// The totals of `count` blocks after a span of time, in which some of them took these steps.
    pub(super) fn after(
        &self,
        block: &SpringBlock<T>,
        count: usize,
        span: T,
        steps: &[BlockStep<T>],
    ) -> Result<Self> {
        let [slip, slip_integral, heat] =
            steps.iter().fold([T::zero(); 3], |sum, BlockStep { end, .. }| {
                [sum[0] + end.slip, sum[1] + end.slip_integral, sum[2] + end.dissipated]
            });
        let (velocity, count) = (*block.drive_velocity(), real::<T>(count as f64));
        let travel = velocity * span;
        let mean_stretch = self.stretch + count * travel * real(0.5);
        let work = block.stiffness() * (mean_stretch * travel - slip_integral * velocity);
        let (stretch, drive_work, dissipated) =
            (self.stretch + count * travel - slip, self.drive_work + work, self.dissipated + heat);
        check::no_overflow("chain's energy", &[stretch, drive_work, dissipated])?;
        Ok(Self { stretch, drive_work, dissipated })
    }
}

/// The state of an awake block at the start of the step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Start<T> {
    pub(super) index: usize,
    pub(super) springs: SpringForce<T>,
    pub(super) position: T,
    pub(super) velocity: T,
}

/// The chain's state at a time within its last step.
#[derive(Clone, Debug)]
pub(super) struct Glance<T> {
    /// The time shown.
    pub(super) time: T,
    /// The totals then.
    pub(super) totals: Totals<T>,
    /// The time of the step's start, in two parts: when the chain last stood still, and the time
    /// since.
    clock: (T, T),
    totals_at_start: Totals<T>,
    /// The awake blocks, sorted by index.
    starts: Vec<Start<T>>,
    /// The motion of each of those blocks up to the time shown.
    steps: Vec<BlockStep<T>>,
}

impl<T: Real> Glance<T> {
    /// Shows the start of the step, which is at `time`.
    pub(super) fn new(time: T, clock: (T, T), totals: Totals<T>, starts: Vec<Start<T>>) -> Self {
        Self { time, totals, clock, totals_at_start: totals, starts, steps: Vec::new() }
    }

    /// Shows a later time, in a chain of `count` blocks.
    pub(super) fn show<L: DryLaw<T>>(
        &mut self,
        time: T,
        solver: &BlockSolver<L, T>,
        block: &SpringBlock<T>,
        count: usize,
        limit: usize,
    ) -> Result<()> {
        let (span, mut steps) = (positive_part(time - self.clock.0 - self.clock.1), Vec::new());
        memory::reserve(&mut steps, self.starts.len(), "the chain")?;
        for start in &self.starts {
            steps.push(
                solver
                    .step(&start.springs, start.velocity, span, limit)
                    .map_err(|failure| failure.at(self.time, limit))?,
            );
        }
        self.totals = self.totals_at_start.after(block, count, span, &steps)?;
        (self.time, self.steps) = (time, steps);
        Ok(())
    }

    /// The position and velocity of a block that was awake.
    pub(super) fn block(&self, index: usize) -> Option<(T, T)> {
        let slot = self.starts.binary_search_by_key(&index, |start| start.index).ok()?;
        let Start { position, velocity, .. } = self.starts[slot];
        Some(
            self.steps
                .get(slot)
                .map_or((position, velocity), |step| (position + step.end.slip, step.end.velocity)),
        )
    }
}
