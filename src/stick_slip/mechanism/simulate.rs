//! The main loop of a mechanism's simulation, which integrates from event to event.

use alloc::vec;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

use super::control::Stepper;
use super::equations::{Equations, Forces, Modes};
use super::events::{Lookout, lift_off_trigger};
use super::friction::Mode;
use super::model::{Model, Part};
use super::scales::Scales;
use super::{ContactEvent, ContactMoment};
use crate::error::{Error, Result};
use crate::numerics::coords::{Coords, VectorOps, sum_by};
use crate::numerics::memory::reserve;
use crate::numerics::ode::Integrator;
use crate::numerics::ode::growth::Instability;
use crate::numerics::ode::record::{DenseRecord, NODES};
use crate::numerics::scalar::{Real, epsilon, plain, real};
use crate::stick_slip::EventKind;
use crate::stick_slip::settings::{DEFAULT_STEP_LIMIT, STEPS_PER_RUN};

/// The default limit on a run's events. Each takes several steps, so a run with more would pass the
/// default limit of a million steps anyway.
const DEFAULT_EVENT_LIMIT: usize = 200_000;

/// The default limit on unknowns × steps. At five `f64` each, that record takes 1 GB.
const LARGEST_RECORD: usize = 25_000_000;

/// The first step's length, as a share of the longest step. A guess that is too short costs only a
/// few steps.
const FIRST_STEP: f64 = 1e-4;

/// The number of steps after which [`Scales::survey`] measures the sizes of the forces again.
const STEPS_PER_SURVEY: usize = 16;

/// The most events at one instant, beyond four for each row. A run with more is taken to switch
/// without end.
const MAX_INSTANT_EVENTS: usize = 1000;

/// A run that uses up its steps is reported as stalled if the second half of them covered less than
/// this share of the time reached.
const STALLED: f64 = 0.02;

/// The settings that are left to a default unless they are given.
#[derive(Clone)]
pub(super) struct Limits<T> {
    pub(super) longest_step: Option<T>,
    pub(super) events: Option<usize>,
    pub(super) steps: Option<usize>,
}

impl<T> Default for Limits<T> {
    fn default() -> Self {
        Self { longest_step: None, events: None, steps: None }
    }
}

/// All that a run keeps. The forces follow from it.
#[derive(Clone)]
pub(super) struct History<T> {
    /// The unknowns.
    pub(super) record: DenseRecord<T>,
    /// Each change of modes: the index of the first step with the new modes, and those modes.
    pub(super) phases: Vec<(usize, Modes<T>)>,
    pub(super) events: Vec<ContactEvent<T>>,
}

/// A run under way.
struct Progress<'m, T> {
    stepper: Stepper<'m, T>,
    history: History<T>,
    event_limit: usize,
    /// The number of consecutive events at one instant, and the time of the first.
    instant: (usize, T),
    /// Events closer together than this, plus the rounding of the time, count as one instant.
    resolution: T,
}

/// Runs from `start` to `end`. `known` holds the initial positions, velocities and user's states.
/// `contacts` holds the laws' states from an earlier run, or is empty.
pub(super) fn simulate<T: Real, Y: Coords<T>>(
    model: &Model<'_, T>,
    limits: &Limits<T>,
    (start, end): (T, T),
    mut known: Vec<T>,
    contacts: &[ContactMoment<T>],
) -> Result<History<T>> {
    let by_default = plain((end - start) / real(STEPS_PER_RUN));
    let longest = limits.longest_step.unwrap_or(by_default);
    let mut progress =
        Progress::new(model, limits, (start, end), longest.min(by_default), &mut known, contacts)?;
    let step_limit = limits.steps.unwrap_or(DEFAULT_STEP_LIMIT.min(LARGEST_RECORD / known.len()));
    let first_step = plain(longest.min(by_default) * real(FIRST_STEP));
    let mut integrator =
        Integrator::new(Y::copied_from(&known), model.tolerance, first_step, step_limit);
    integrator.skip_to(start);
    integrator.try_explicit(progress.may_be_explicit());
    loop {
        let stop = model.next_breakpoint(integrator.time).filter(|&point| point < end);
        while let Some(step) = integrator
            .step(&progress.stepper, stop.unwrap_or(end), longest)
            .map_err(|error| progress.explain(error, integrator.time))?
        {
            let room = progress.history.record.open(step.time, step.span * step.taken());
            let room = room.map_err(|error| error.in_mechanism(Some(step.time), None))?;
            for (values, node) in room.chunks_exact_mut(known.len()).zip(NODES) {
                values.copy_from_slice(step.at(step.taken() * real(node)).components());
            }
            // Use exactly the time at which the triggers were evaluated. The integrator's own time
            // may differ from it by rounding.
            let time = step.time + step.span * step.taken();
            let (start, y) = (step.start.components(), integrator.y.components_mut());
            progress.follow(time, start, y)?;
            if step.event.is_some() {
                progress.settle(time, y)?;
                integrator.try_explicit(progress.may_be_explicit());
                integrator.expect_transient(progress.stepper.frequency.get().recip());
            }
        }
        let Some(stop) = stop else { return Ok(progress.history) };
        progress.stepper.equations.window = model.window(stop);
        integrator.expect_jump();
        integrator.expect_transient(progress.stepper.frequency.get().recip());
    }
}

impl<'m, T: Real> Progress<'m, T> {
    /// Adds the states of the laws to `y`, and finds the modes at the start.
    fn new(
        model: &'m Model<'m, T>,
        limits: &Limits<T>,
        (start, end): (T, T),
        longest_step: T,
        y: &mut Vec<T>,
        contacts: &[ContactMoment<T>],
    ) -> Result<Self> {
        let modes = Modes {
            rows: vec![Mode::Free; model.rows.len()],
            is_lifted: vec![false; model.contacts.len()],
        };
        let (mut equations, mut forces) =
            (Equations::new(model, modes, model.window(start)), Forces::new(model));
        equations.ask(start, y, &mut forces)?;
        equations.measure_slips(y, &mut forces);
        for (index, contact, law) in model.yielding() {
            let steady = || law.start(&forces.slips[contact.rows.clone()], forces.loads[index]);
            y.extend(contacts.get(index).map_or_else(steady, |given| given.state.clone()));
        }
        let mut scales = Scales::new(model, y, longest_step);
        let mut modes = equations.modes.clone();
        modes.is_lifted =
            forces.loads.iter().map(|&load| lift_off_trigger(false, load) >= T::zero()).collect();
        for part in &model.parts {
            modes.come_to_rest(part, &forces.slips, scales.rest_speed(model, part));
        }
        equations = Equations::new(model, modes, equations.window);
        scales.survey(&equations, (start, longest_step * real(FIRST_STEP)), y, &mut forces)?;

        let history =
            History { record: DenseRecord::new(y.len()), phases: Vec::new(), events: Vec::new() };
        let stepper = Stepper {
            lookout: RefCell::new(Lookout::new(&equations, longest_step)),
            equations,
            scales,
            forces: RefCell::new(forces),
            instability: Instability::within(end - start),
            fault: Cell::new(None),
            frequency: Cell::new(T::zero()),
            is_only_a_switch: Cell::new(false),
        };
        let (event_limit, resolution) =
            (limits.events.unwrap_or(DEFAULT_EVENT_LIMIT), longest_step * model.tolerance);
        let mut progress = Self { stepper, history, event_limit, instant: (0, start), resolution };
        progress.settle(start, y)?;
        Ok(progress)
    }

    /// Whether explicit steps may be tried: all contacts are dry, and none slides in a plane. Any
    /// other friction is stiff near rest.
    fn may_be_explicit(&self) -> bool {
        let Equations { model, modes, .. } = &self.stepper.equations;
        model.yielding().next().is_none() && !modes.slide_in_a_plane()
    }

    /// Updates the error scales after an accepted step from `start` to `y`.
    #[inline]
    fn follow(&mut self, time: T, start: &[T], y: &[T]) -> Result<()> {
        let Stepper { equations, scales, forces, fault, .. } = &mut self.stepper;
        let (model, forces) = (equations.model, forces.get_mut());
        fault.take();
        scales.follow(model, start, y);
        if self.history.record.len().is_multiple_of(STEPS_PER_SURVEY) {
            scales.survey(
                equations,
                (time, self.history.record.step(self.history.record.len() - 1).1),
                y,
                forces,
            )?;
        }
        Ok(())
    }

    /// Chooses the modes after an event, and records what has changed.
    fn settle(&mut self, time: T, y: &mut [T]) -> Result<()> {
        let Stepper { equations, scales, forces, lookout, is_only_a_switch, .. } =
            &mut self.stepper;
        let (model, before) = (equations.model, equations.modes.clone());
        let slips: Vec<T> = (0..model.rows.len()).map(|row| model.slip(row, y)).collect();
        equations.window.0 = equations.window.0.max(plain(time)).min(equations.window.1);
        if is_only_a_switch.get() {
            // A contact that has only just set off must not be brought back to rest, which would
            // undo the switch.
            equations.ask(time, y, forces.get_mut())?;
            equations.switch_law_modes(y, forces.get_mut());
        } else {
            equations.settle(time, y, scales, forces.get_mut())?;
        }

        let (after, History { record, phases, events }) = (&equations.modes, &mut self.history);
        let event = |contact: usize, joint: Option<usize>, kind: EventKind| ContactEvent {
            kind,
            time,
            contact,
            joint,
        };
        let lifts = (0..model.contacts.len())
            .filter(|&index| before.is_lifted[index] != after.is_lifted[index]);
        let lifts = lifts.map(|index| {
            event(
                index,
                None,
                if after.is_lifted[index] { EventKind::LiftOff } else { EventKind::Landing },
            )
        });
        let changes = model.parts.iter().filter_map(|part| {
            Some(event(part.contact, part.joint, change(part, [&before, after], &slips)?))
        });
        let named =
            |contact: Option<usize>| move |cause: Error| cause.in_mechanism(Some(time), contact);
        for event in lifts.chain(changes) {
            if events.len() == self.event_limit {
                return Err(named(Some(event.contact))(Error::TooManyEvents {
                    limit: self.event_limit,
                }));
            }
            reserve(events, 1, "the list of events").map_err(named(None))?;
            events.push(event);
        }
        if phases.is_empty() || before != *after {
            reserve(phases, 1, "the list of events").map_err(named(None))?;
            phases.push((record.len(), after.clone()));
        }

        let has_moved_on =
            time - self.instant.1 > self.resolution + time.abs() * epsilon() * real(16.0);
        self.instant = if has_moved_on { (0, time) } else { (self.instant.0 + 1, self.instant.1) };
        lookout.get_mut().false_alarms = if before == *after { self.instant.0 } else { 0 };
        if self.instant.0 > MAX_INSTANT_EVENTS + 4 * model.rows.len() {
            return Err(named(lookout.get_mut().last_contact)(Error::EndlessEvents));
        }
        Ok(())
    }

    /// Adds the time to an error of the integrator, or replaces it by its cause: a failed
    /// evaluation, or a stall.
    #[cold]
    fn explain(&self, error: Error, time: T) -> Error {
        let record = &self.history.record;
        let has_stalled = record.len() > 0 && {
            let (first, middle) = (record.step(0).0, record.step(record.len() / 2).0);
            time - middle < (time - first) * real(STALLED)
        };
        let stalled = || Error::Stalled.in_mechanism(Some(time), None);
        match error {
            Error::ToleranceNotMet { .. } => self.stepper.fault.take().unwrap_or_else(stalled),
            Error::TooManySteps { .. } if has_stalled => stalled(),
            other => other.in_mechanism(Some(time), None),
        }
    }
}

/// What has happened to a part, if anything. `slips` has the velocities before the event.
fn change<T: Real>(part: &Part, [before, after]: [&Modes<T>; 2], slips: &[T]) -> Option<EventKind> {
    let onward = |row: usize| (slips[row] + before.offset(row)) * after.offset(row);
    match (before.of(part), after.of(part)) {
        (Mode::Free, _) | (_, Mode::Free) | (Mode::Stuck, Mode::Stuck) => None,
        (Mode::Stuck, _) => Some(EventKind::Breakaway),
        (_, Mode::Stuck) => Some(EventKind::Stop),
        _ if part.rows.iter().all(|&row| before.rows[row] == after.rows[row]) => None,
        (Mode::Along(_), _) => Some(EventKind::Reversal),
        _ => (sum_by(part.rows.len(), |axis| onward(part.rows[axis])) < T::zero())
            .then_some(EventKind::Reversal),
    }
}
