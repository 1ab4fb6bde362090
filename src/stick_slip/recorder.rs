//! Steps the integrator for a spring-block, and records the motion, events and energy.

use alloc::vec::Vec;

use super::mechanics::{Mechanics, stacked};
use super::run::{History, Integrated, Run};
use super::{Event, EventKind, SpringBlock};
use crate::error::{Error, Result};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::memory::reserve;
use crate::numerics::ode::record::{DenseRecord, NODES, WEIGHTS};
use crate::numerics::ode::{Integrator, Step, System};
use crate::numerics::scalar::{Real, plain, real, to_f64};

/// The number of vectors in the record: position, velocity, spring force and friction.
const FIELDS: usize = 4;

pub(super) struct Recorder<'a, T, V, Y> {
    block: &'a SpringBlock<T, V>,
    pub(super) integrator: Integrator<T, Y>,
    position: V,
    /// The position at the start of the last step.
    origin: V,
    events: Vec<Event<T, V>>,
    history: Integrated<T>,
}

/// The length of the first step: a thousandth of a radian of the block's free oscillation. A guess
/// that is too short costs only a few steps.
fn first_span<T: Real, V: Coords<T>>(block: &SpringBlock<T, V>) -> T {
    real(1e-3 / to_f64(block.frequency()))
}

impl<'a, T: Real, V: Coords<T>, Y: Coords<T>> Recorder<'a, T, V, Y> {
    pub(super) fn new(
        block: &'a SpringBlock<T, V>,
        position: V,
        velocity: &V,
        state: &[T],
    ) -> Self {
        let (axes, zero) = (block.axes(), T::zero());
        let size = 2 * axes + state.len();
        let y = stacked(size, axes, |i| zero - position.at(i), |i| velocity.at(i), |i| state[i]);
        let integrator =
            Integrator::new(y, block.tolerance(), first_span(block), block.step_limit());
        let history = Integrated {
            record: DenseRecord::new(FIELDS * axes),
            drive_work: zero,
            dissipated: zero,
        };
        Self { block, integrator, origin: position.clone(), position, events: Vec::new(), history }
    }

    /// Forgets the step size, which suited the equations before an event.
    pub(super) fn restart(&mut self) {
        self.integrator.restart(first_span(self.block));
    }

    /// Makes the next step short enough to resolve the oscillation that a change of drive or mode
    /// excites.
    pub(super) fn expect_swing(&mut self) {
        self.integrator.expect_transient(T::one() / self.block.frequency());
    }

    /// Takes and records the next step, or gives `None` at the end of the drive's segment.
    /// `friction` is given the step, a share of it, and the solution there.
    #[inline]
    pub(super) fn step(
        &mut self,
        mechanics: &Mechanics<'_, T, V>,
        system: &impl System<T, Y>,
        friction: impl Fn(&Step<T, Y>, T, &Y) -> V,
    ) -> Result<Option<Step<T, Y>>> {
        let (block, segment) = (self.block, mechanics.segment);
        let Some(step) = segment.step(&mut self.integrator, system, block.longest_step())? else {
            return Ok(None);
        };
        let (span, axes) = (step.span * step.taken(), block.axes());
        let room = &mut self.history.record.open(step.time, span)?[..NODES.len() * FIELDS * axes];
        self.origin = self.position.clone();
        for (index, (node, weight)) in NODES.into_iter().zip(WEIGHTS).enumerate() {
            let (elapsed, share) = (span * real(node), step.taken() * real(node));
            let y = step.at(share);
            let spring_force = mechanics.extension(&y).scaled(block.stiffness());
            let (velocity, friction) = (mechanics.velocity(&y), friction(&step, share, &y));
            self.position = position_within(&self.origin, mechanics, &step, elapsed, &y);
            write(room, index, [&self.position, &velocity, &spring_force, &friction]);
            let weight = span * real(weight);
            self.history.drive_work +=
                weight * spring_force.inner(&segment.velocity(step.time + elapsed));
            self.history.dissipated +=
                weight * velocity.scaled(block.damping()).minus(&friction).inner(&velocity);
        }
        let is_finite = room.iter().fold(true, |all, value| all & value.is_finite());
        segment.check()?;
        if is_finite { Ok(Some(step)) } else { Err(Error::Overflow { name: "motion" }) }
    }

    /// Records that nothing moves until the end of the drive's segment.
    pub(super) fn wait(&mut self, mechanics: &Mechanics<'_, T, V>, friction: &V) -> Result<()> {
        let (time, end) = (self.integrator.time, mechanics.segment.end);
        let spring_force = mechanics.extension(&self.integrator.y).scaled(self.block.stiffness());
        let room = self.history.record.open(time, end - time)?;
        for node in 0..NODES.len() {
            write(room, node, [&self.position, &friction.zeros_like(), &spring_force, friction]);
        }
        self.integrator.skip_to(end);
        Ok(())
    }

    /// An event at `share` of the last step.
    pub(super) fn event_within(
        &self,
        mechanics: &Mechanics<'_, T, V>,
        step: &Step<T, Y>,
        share: T,
        kind: EventKind,
    ) -> Event<T, V> {
        let (elapsed, y) = (step.span * share, step.at(share));
        Event {
            kind,
            time: (step.time + elapsed).min(mechanics.segment.end),
            position: position_within(&self.origin, mechanics, step, elapsed, &y),
            spring_force: mechanics.extension(&y).scaled(self.block.stiffness()),
        }
    }

    pub(super) fn record_now(
        &mut self,
        mechanics: &Mechanics<'_, T, V>,
        kind: EventKind,
    ) -> Result<()> {
        let spring_force = mechanics.extension(&self.integrator.y).scaled(self.block.stiffness());
        let (time, position) = (self.integrator.time, self.position.clone());
        self.record(Event { kind, time, position, spring_force })
    }

    pub(super) fn record(&mut self, event: Event<T, V>) -> Result<()> {
        if self.events.len() == self.block.event_limit() {
            return Err(Error::TooManyEvents { limit: self.block.event_limit() });
        }
        reserve(&mut self.events, 1, "the list of events")?;
        self.events.push(event);
        Ok(())
    }

    /// Makes the last event a reversal, if it was a stop, and tells whether it was.
    pub(super) fn turn_stop_into_reversal(&mut self) -> bool {
        let stop = self.events.last_mut().filter(|event| event.kind == EventKind::Stop);
        stop.map(|event| event.kind = EventKind::Reversal).is_some()
    }

    pub(super) fn finish(self, starts_stuck: bool) -> Run<T, V> {
        let history = History::Integrated(self.history);
        Run::new(self.block, self.integrator.time, starts_stuck, self.events, history)
    }
}

/// The position at the point `y`, which lies `elapsed` into a step that began at `origin`.
#[inline(always)]
fn position_within<T: Real, V: Coords<T>, Y: Coords<T>>(
    origin: &V,
    mechanics: &Mechanics<'_, T, V>,
    step: &Step<T, Y>,
    elapsed: T,
    y: &Y,
) -> V {
    if mechanics.outruns_the_block {
        // Integrate the velocity. The drive's travel minus the change in the spring's extension
        // would lose all its digits to cancellation.
        let share = if step.span.is_zero() { T::zero() } else { elapsed / step.span };
        return origin.added(&mechanics.velocity(&step.integral(share)));
    }
    let (axes, travel) = (mechanics.block.axes(), mechanics.segment.travel(step.time, elapsed));
    V::from_axes(axes, |axis| {
        // The rounding of `slip` would let a stuck axis drift, so its value is dropped. A dual
        // number keeps its derivative, since an axis may be at rest only by symmetry.
        let is_stuck = step.start.at(axes + axis).is_zero() && step.end.at(axes + axis).is_zero();
        let slip = travel.at(axis) - (y.at(axis) - step.start.at(axis));
        origin.at(axis) + if is_stuck { slip - plain(slip) } else { slip }
    })
}

#[inline(always)]
fn write<T: Real, V: Coords<T>>(room: &mut [T], node: usize, fields: [&V; FIELDS]) {
    for (field, values) in fields.into_iter().enumerate() {
        room[(node * FIELDS + field) * values.dim()..][..values.dim()]
            .copy_from_slice(values.components());
    }
}
