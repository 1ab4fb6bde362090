//! Advances a chain in shared steps. Only *awake* blocks are integrated: those that slide, have a
//! sliding neighbour, or are about to break away.

use alloc::vec::Vec;
use core::ops::Range;

use super::Chain;
use super::block_step::{BlockSolver, BlockStep, Failure, SpringForce};
use super::catalogue::{BlockSlip, Catalogue, SlipEvent};
use super::glance::{Glance, Start, Totals};
use super::schedule::{Schedule, never};
use crate::error::Result;
use crate::law::DryLaw;
use crate::numerics::check;
use crate::numerics::coords::sum_by;
use crate::numerics::memory;
use crate::numerics::scalar::{Real, epsilon, real};
use crate::stick_slip::{Energy, SpringBlock};

#[derive(Clone, Copy, Debug)]
struct Block<T> {
    position: T,
    velocity: T,
    /// The acceleration and jerk serve only the neighbours' extrapolation.
    acceleration: T,
    jerk: T,
    awake: bool,
}

/// A [`Chain`] in motion. It hands out each event as it ends, and keeps none.
///
/// Clone it to branch or roll back. To sample the motion, run to each time in turn. The steps do
/// not depend on those times, so looking at a run does not change it.
///
/// ```
/// use friction_models::prelude::*;
///
/// let chain = Chain::new(SpringBlock::new(1.0_f64, 1.0, 0.01)?, 100, 4.0)?;
/// let mut run = chain.start(StaticKinetic::new(1.0, 0.5)?)?;
/// let mut moment = 0.0;
/// for time in [50.0, 150.0] {
///     for event in run.events_until(time) {
///         moment += event?.moment;
///     }
///     assert!((run.positions().sum::<f64>() - moment).abs() < 1e-9);
/// }
/// assert!(run.energy().imbalance().abs() < 1e-6 * run.energy().drive_work);
/// # Ok::<(), friction_models::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ChainRun<L, T> {
    solver: BlockSolver<L, T>,
    block: SpringBlock<T>,
    coupling: T,
    step_limit: usize,

    blocks: Vec<Block<T>>,
    /// The indices of the awake blocks. Every other block has its breakaway time in `schedule`.
    awake: Vec<usize>,
    schedule: Schedule<T>,
    /// Each awake block's result for the step. None is applied until all have been computed from
    /// the old state.
    outcomes: Vec<BlockStep<T>>,
    catalogue: Catalogue<T>,

    /// The end of the last step.
    time: T,
    /// The state at the time that the caller asked for, if the last step went past it.
    glance: Option<Glance<T>>,
    /// When the chain last stood still, and the time since. Late in a run with a slow drive, a
    /// step can be too short to change the time itself.
    epoch: T,
    elapsed: T,
    block_steps: u64,

    totals: Totals<T>,
    initial_stored: T,
    initial_kinetic: T,
}

impl<T: Real> Chain<T> {
    /// A run at time zero, with `law`, or a reference to one, under every block.
    ///
    /// # Errors
    /// The law's limits are not valid, or the system refuses the memory: 64 bytes a block in `f64`,
    /// and about 160 more for each one that slides.
    pub fn start<L: DryLaw<T>>(&self, law: L) -> Result<ChainRun<L, T>> {
        ChainRun::new(self, law)
    }
}

impl<T: Real, L: DryLaw<T>> ChainRun<L, T> {
    fn new(chain: &Chain<T>, law: L) -> Result<Self> {
        let (block, count, zero) = (*chain.block(), chain.block_count(), T::zero());
        let position = |index: usize| match chain.initial_positions() {
            Some(positions) => positions[index],
            None => block.or_zero(block.initial_position()),
        };
        let velocity = block.or_zero(block.initial_velocity());
        let first = Block { position: zero, velocity, acceleration: zero, jerk: zero, awake: true };
        // Blocks that start alike all slide at once.
        let alike = chain.initial_positions().is_none();
        let sliding =
            if alike { size_of::<BlockStep<T>>() + Catalogue::<T>::BYTES_PER_BLOCK } else { 0 };
        let bytes = size_of::<Block<T>>() + size_of::<usize>() + 2 * size_of::<T>() + sliding;
        memory::check_room(count.saturating_mul(bytes), "the chain")?;
        let blocks = (0..count).map(|index| Block { position: position(index), ..first });
        let mut run = Self {
            solver: BlockSolver::new(chain, law)?,
            block,
            coupling: chain.coupling(),
            step_limit: chain.step_limit(),
            blocks: memory::collect(blocks, "the chain")?,
            awake: memory::collect(0..count, "the chain")?,
            schedule: Schedule::new(count)?,
            outcomes: Vec::new(),
            catalogue: Catalogue::new(),
            time: zero,
            glance: None,
            epoch: zero,
            elapsed: zero,
            block_steps: 0,
            totals: Totals {
                stretch: -sum_by(count, position),
                drive_work: zero,
                dissipated: zero,
            },
            initial_stored: zero,
            initial_kinetic: zero,
        };
        (run.initial_stored, run.initial_kinetic) = (run.stored_energy(), run.kinetic_energy());
        check::no_overflow("chain's energy", &[run.initial_stored, run.initial_kinetic])?;
        run.put_idle_blocks_to_sleep();
        Ok(run)
    }

    /// Runs on until an event ends and returns it, or else until the given time and returns `None`.
    ///
    /// An event that is still under way at that time is returned by a later call.
    ///
    /// # Errors
    /// The time is not finite or lies in the past, the search passes the step limit, the motion
    /// overflows, memory runs out, or the tolerance cannot be met. The run then stands at its last
    /// whole step.
    pub fn next_event(&mut self, until: T) -> Result<Option<SlipEvent<T>>> {
        let lies_ahead = until.is_finite() && until >= self.time();
        check::require(lies_ahead, "time", until, "finite and not before the run's time")?;
        let mut steps_left = self.step_limit;
        loop {
            match &mut self.glance {
                Some(glance) if until < self.time => glance.show(
                    until,
                    &self.solver,
                    &self.block,
                    self.blocks.len(),
                    self.step_limit,
                )?,
                glance => *glance = None,
            }
            let event =
                self.catalogue.take_finished(self.glance.as_ref().map(|glance| glance.time));
            if event.is_some() || self.time >= until {
                return Ok(event);
            }
            if self.awake.is_empty() && self.schedule.next_time() > self.time {
                self.wait_until(until.min(self.schedule.next_time()))?;
            } else {
                steps_left -= self.step(until, steps_left)?;
            }
        }
    }

    /// [`next_event`](Self::next_event) as an iterator, which ends at `time` or after an error.
    /// The run advances only as you take events.
    pub fn events_until(&mut self, time: T) -> impl Iterator<Item = Result<SlipEvent<T>>> {
        let mut failed = false;
        core::iter::from_fn(move || {
            let next = if failed { None } else { self.next_event(time).transpose() };
            failed |= matches!(next, Some(Err(_)));
            next
        })
    }

    /// The time reached.
    pub fn time(&self) -> T {
        self.glance.as_ref().map_or(self.time, |glance| glance.time)
    }

    /// Each block's position.
    pub fn positions(&self) -> impl ExactSizeIterator<Item = T> {
        (0..self.blocks.len()).map(|index| self.shown(index).0)
    }

    /// Each block's velocity, which is exactly zero while it is stuck.
    pub fn velocities(&self) -> impl ExactSizeIterator<Item = T> {
        (0..self.blocks.len()).map(|index| self.shown(index).1)
    }

    /// The computing cost so far: the number of sliding blocks, summed over the shared steps.
    pub fn block_steps(&self) -> u64 {
        self.block_steps
    }

    /// Where the drive's work has gone so far. This visits every block.
    pub fn energy(&self) -> Energy<T> {
        let Totals { drive_work, dissipated, .. } =
            self.glance.as_ref().map_or(self.totals, |glance| glance.totals);
        Energy {
            drive_work,
            stored: self.stored_energy() - self.initial_stored,
            kinetic: self.kinetic_energy() - self.initial_kinetic,
            dissipated,
        }
    }

    /// A block's position and velocity at the time that the caller has reached.
    #[inline]
    fn shown(&self, index: usize) -> (T, T) {
        let own = (self.blocks[index].position, self.blocks[index].velocity);
        self.glance.as_ref().and_then(|glance| glance.block(index)).unwrap_or(own)
    }

    fn stored_energy(&self) -> T {
        let spring = |stiffness: T, stretch: T| stiffness * stretch * stretch * real(0.5);
        sum_by(self.blocks.len(), |index| {
            let position = self.shown(index).0;
            spring(self.block.stiffness(), self.drive_velocity() * self.time() - position)
                + spring(self.coupling, self.shown(index.saturating_sub(1)).0 - position)
        })
    }

    fn kinetic_energy(&self) -> T {
        let half_mass = self.block.mass() * real(0.5);
        self.velocities().fold(T::zero(), |sum, velocity| sum + half_mass * velocity * velocity)
    }

    fn drive_velocity(&self) -> T {
        *self.block.drive_velocity()
    }

    fn drive_position(&self) -> T {
        self.drive_velocity() * self.time
    }

    fn wait_until(&mut self, time: T) -> Result<()> {
        self.totals = self.totals.after(&self.block, self.blocks.len(), time - self.time, &[])?;
        (self.time, self.epoch, self.elapsed) = (time, time, T::zero());
        Ok(())
    }

    /// Takes one shared step, and returns the most substeps that a block needed: 1 to `limit`.
    fn step(&mut self, until: T, limit: usize) -> Result<usize> {
        let span = self.solver.shared_step;
        let end = self.epoch + (self.elapsed + span);
        while self.schedule.next_time() <= end {
            self.wake(self.schedule.next_block());
        }
        // The list is sorted but for a short tail, which a stable sort merges in linear time.
        self.awake.sort();
        self.outcomes.clear();
        memory::reserve(&mut self.outcomes, self.awake.len(), "the chain")?;
        self.catalogue.reserve(self.awake.len())?;

        let substeps = self
            .step_blocks(span, limit)
            .map_err(|failure| failure.at(self.time, self.step_limit))?;
        let totals = self.totals.after(&self.block, self.blocks.len(), span, &self.outcomes)?;
        if end > until {
            let start = |&index: &usize| {
                let Block { position, velocity, .. } = self.blocks[index];
                Start { index, springs: self.spring_force(index), position, velocity }
            };
            let starts = memory::collect(self.awake.iter().map(start), "the chain")?;
            self.glance =
                Some(Glance::new(self.time, (self.epoch, self.elapsed), self.totals, starts));
        }
        self.totals = totals;
        self.record_slips();
        (self.time, self.elapsed) = (end, self.elapsed + span);
        self.move_blocks();
        self.put_idle_blocks_to_sleep();
        Ok(substeps)
    }

    fn step_blocks(&mut self, span: T, limit: usize) -> Result<usize, Failure> {
        let mut substeps = 1;
        for &index in &self.awake {
            let velocity = self.blocks[index].velocity;
            let outcome = self.solver.step(&self.spring_force(index), velocity, span, limit)?;
            substeps = substeps.max(outcome.substeps);
            self.outcomes.push(outcome);
        }
        if substeps > limit { Err(Failure::TooManySubsteps) } else { Ok(substeps) }
    }

    fn record_slips(&mut self) {
        let slips = self.awake.iter().zip(&self.outcomes).flat_map(|(&block, outcome)| {
            let elapsed = self.elapsed;
            let slip = |times: &Range<T>, distance: T, goes_on: bool| BlockSlip {
                block,
                times: elapsed + times.start..elapsed + times.end,
                distance,
                goes_on,
            };
            let (before, goes_on) = (
                outcome.earlier.as_ref().map_or(T::zero(), |earlier| earlier.1),
                !outcome.end.velocity.is_zero(),
            );
            let earlier =
                outcome.earlier.as_ref().map(|(times, distance)| slip(times, *distance, false));
            earlier.into_iter().chain(
                outcome
                    .sliding
                    .as_ref()
                    .map(|times| slip(times, outcome.end.slip - before, goes_on)),
            )
        });
        self.catalogue.record(slips, self.epoch);
    }

    fn move_blocks(&mut self) {
        for slot in 0..self.outcomes.len() {
            let (index, outcome) = (self.awake[slot], &self.outcomes[slot]);
            if outcome.sliding.is_some() {
                let (block, end) = (&mut self.blocks[index], &outcome.end);
                block.position += end.slip;
                (block.velocity, block.acceleration) = (end.velocity, end.acceleration);
                block.jerk = outcome.jerk;
                self.block_steps += 1;
                self.neighbours(index).for_each(|neighbour| self.wake(neighbour));
            }
        }
    }

    #[inline(always)]
    fn neighbours(&self, index: usize) -> impl Iterator<Item = usize> + use<L, T> {
        let count = self.blocks.len();
        [index.wrapping_sub(1), index + 1].into_iter().filter(move |&other| other < count)
    }

    /// The force on a block over the coming step, if its neighbours carry on as they are.
    #[inline(always)]
    fn spring_force(&self, index: usize) -> SpringForce<T> {
        let (stiffness, position) = (self.block.stiffness(), self.blocks[index].position);
        let stretch = self.drive_position() - position;
        let cubic = [stiffness * stretch, stiffness * self.drive_velocity(), T::zero(), T::zero()];
        let mut springs = SpringForce { cubic, stiffness };
        for other in self.neighbours(index).map(|other| &self.blocks[other]) {
            springs.cubic[0] += self.coupling * (other.position - position);
            springs.cubic[1] += self.coupling * other.velocity;
            springs.cubic[2] += self.coupling * real(0.5) * other.acceleration;
            springs.cubic[3] += self.coupling * real(1.0 / 6.0) * other.jerk;
            springs.stiffness += self.coupling;
        }
        springs
    }

    #[inline(always)]
    fn wake(&mut self, index: usize) {
        if !self.blocks[index].awake {
            self.blocks[index].awake = true;
            self.awake.push(index);
            self.schedule.set(index, never());
        }
    }

    fn put_idle_blocks_to_sleep(&mut self) {
        let mut awake = core::mem::take(&mut self.awake);
        awake.retain(|&index| {
            let slides = |index: usize| !self.blocks[index].velocity.is_zero();
            let busy = slides(index) || self.neighbours(index).any(slides);
            if !busy {
                self.blocks[index].awake = false;
                self.schedule.set(index, self.due_time(index));
            }
            busy
        });
        self.awake = awake;
    }

    /// When the drive alone takes a block past its breakaway limit.
    fn due_time(&self, index: usize) -> T {
        let [force, rate, ..] = self.spring_force(index).cubic;
        if !self.solver.friction.departure(force).is_zero() {
            return self.time;
        }
        if rate.is_zero() {
            return never();
        }
        // Add 8 epsilons of the times involved, so that the block is sure to be past its limit when
        // it wakes.
        let wait = self.solver.friction.holding_time(force, rate);
        let rounding = self.time + wait + (force / rate).abs();
        self.time + wait + rounding * epsilon() * real(8.0)
    }
}
