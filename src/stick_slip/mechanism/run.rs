//! A finished run of a mechanism.

use alloc::vec;
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use super::equations::{Equations, Forces};
use super::friction::Mode;
use super::model::Model;
use super::simulate::History;
use super::{ContactEvent, ContactMoment, Moment};
use crate::error::Result;
use crate::numerics::check;
use crate::numerics::coords::{Coords, VectorOps, sum_by};
use crate::numerics::linear::MatrixOps;
use crate::numerics::memory::reserve;
use crate::numerics::ode::record::{NODES, WEIGHTS};
use crate::numerics::scalar::{Real, epsilon, plain, real};
use crate::stick_slip::Energy;
use crate::stick_slip::settings::even_times;

/// The motion of a [`Mechanism`](super::Mechanism) over a whole run, which can be read at any time.
///
/// It keeps the motion and the modes, and works out the forces when you ask, by calling your
/// functions again.
///
/// ```
/// use friction_models::prelude::*;
/// use friction_models::stick_slip::{Contact, Mechanism};
///
/// // A clutch joins a flywheel at speed 3 to one of twice its inertia at rest.
/// let run = Mechanism::new([[1.0_f64, 0.0], [0.0, 2.0]], [3.0, 0.0])?
///     .with_contact(Contact::dry(Coulomb::new(1.0)?, [[1.0, -1.0]])?)?
///     .simulate(5.0)?;
/// assert!((run.events()[0].time - 2.0).abs() < 1e-8);
/// assert_eq!(run.at(1.0)?.contacts[0].force, [-1.0]);
/// assert!((run.dissipation()?[0] - 3.0).abs() < 1e-8);
/// # Ok::<(), friction_models::Error>(())
/// ```
#[derive(Clone)]
pub struct MechanismRun<'a, T, V = T> {
    pub(super) model: Model<'a, T>,
    start: T,
    end: T,
    pub(super) history: History<T>,
    vector: PhantomData<V>,
}

impl<'a, T: Real, V: Coords<T>> MechanismRun<'a, T, V> {
    pub(super) fn new(model: Model<'a, T>, (start, end): (T, T), history: History<T>) -> Self {
        Self { model, start, end, history, vector: PhantomData }
    }

    /// The time at which the run starts.
    pub fn start(&self) -> T {
        self.start
    }

    /// The time at which it ends.
    pub fn end(&self) -> T {
        self.end
    }

    /// Every event, in order. A contact that starts at rest and sets off at once breaks away at the
    /// start.
    pub fn events(&self) -> &[ContactEvent<T>] {
        &self.history.events
    }

    /// The motion and the forces at `time`. At an event, those just after it.
    ///
    /// # Errors
    /// The time is outside the run, or one of your functions fails there.
    pub fn at(&self, time: T) -> Result<Moment<T, V>> {
        let (count, known) = (self.model.coordinates, self.model.known());
        let (y, contacts) = self.history.at(&self.model, self.check_time("time", time)?)?;
        let [position, velocity] = [0, count].map(|first| V::copied_from(&y[first..first + count]));
        Ok(Moment { time, position, velocity, states: y[2 * count..known].into(), contacts })
    }

    /// `intervals + 1` moments at even times, from the start to the end.
    ///
    /// # Errors
    /// One of your functions fails at such a time.
    pub fn samples(&self, intervals: usize) -> Result<Vec<Moment<T, V>>> {
        let mut samples = Vec::new();
        reserve(&mut samples, intervals.saturating_add(1), "the list of samples")?;
        for elapsed in even_times(self.end - self.start, intervals) {
            samples.push(self.at((self.start + elapsed).min(self.end))?);
        }
        Ok(samples)
    }

    /// The energy account of the whole run.
    ///
    /// `drive_work` is the work of your force and of moving surfaces. Your springs and dampers are
    /// part of that force, so `stored` is zero, and `dissipated` is the contacts' alone.
    ///
    /// # Errors
    /// One of your functions fails within the run, or an energy overflows.
    pub fn energy(&self) -> Result<Energy<T>> {
        let (drive_work, dissipated) = self.history.work(&self.model)?;
        let (count, record) = (self.model.coordinates, &self.history.record);
        let [first, last] =
            [record.node(0, 0), record.node(record.len() - 1, 4)].map(|y| self.model.velocity(y));
        let momentum =
            |i: usize| sum_by(count, |j| self.model.mass.entry(i, j) * (last[j] + first[j]));
        let kinetic = sum_by(count, |i| (last[i] - first[i]) * momentum(i)) * real(0.5);
        let dissipated = dissipated.into_iter().fold(T::zero(), |sum, work| sum + work);
        check::no_overflow("energy", &[drive_work, kinetic, dissipated])?;
        Ok(Energy { drive_work, stored: T::zero(), kinetic, dissipated })
    }

    /// The work done against each contact over the whole run, such as the heat in a clutch. For a
    /// law with memory it includes what the contact still holds elastically.
    ///
    /// # Errors
    /// As [`energy`](Self::energy).
    pub fn dissipation(&self) -> Result<Vec<T>> {
        Ok(self.history.work(&self.model)?.1)
    }

    /// Checks that a time is within the run. The end is the sum of start and duration, so a time
    /// that passes it only by rounding is accepted.
    pub(super) fn check_time(&self, name: &'static str, time: T) -> Result<T> {
        let rounding = (self.start.abs() + self.end.abs()) * epsilon();
        let is_within = time >= self.start && time <= self.end + rounding;
        check::require(is_within, name, time, "between the run's `start()` and its `end()`")
    }
}

impl<T: Real> History<T> {
    fn equations<'m>(&self, model: &'m Model<'m, T>, step: usize) -> Equations<'m, T> {
        let phase = self.phases.partition_point(|phase| phase.0 <= step) - 1;
        Equations::new(model, self.phases[phase].1.clone(), model.window(self.record.step(step).0))
    }

    /// The unknowns and the contacts at `time`.
    fn at(&self, model: &Model<'_, T>, time: T) -> Result<(Vec<T>, Vec<ContactMoment<T>>)> {
        let y: Vec<T> = (0..model.size()).map(self.record.at(time)).collect();
        let (equations, mut forces) =
            (self.equations(model, self.record.step_at(time)), Forces::new(model));
        equations.evaluate(time, &y, &mut forces)?;
        equations.hold(time, &mut forces)?;
        for group in &equations.groups {
            group.share(model, &mut forces)?;
        }
        let is_stuck = |row: usize| equations.modes.rows[row] == Mode::Stuck;
        let contacts = model.contacts.iter().enumerate().map(|(index, contact)| {
            let (first, axes) = (contact.rows.start, contact.rows.len());
            let in_world = |value: &dyn Fn(usize) -> T| -> Vec<T> {
                let turned = |frame: &[T], axis: usize| {
                    sum_by(axes, |own| frame[own * axes + axis] * value(first + own))
                };
                (0..axes)
                    .map(|axis| {
                        contact
                            .frame
                            .as_ref()
                            .map_or(value(first + axis), |frame| turned(frame, axis))
                    })
                    .collect()
            };
            let is_sliding = |row: usize| !is_stuck(row) && equations.modes.rows[row] != Mode::Free;
            ContactMoment {
                force: in_world(&|row| forces.friction[row] + forces.held[row]),
                velocity: in_world(&|row| {
                    if is_stuck(row) { T::zero() } else { forces.slips[row] }
                }),
                load: forces.loads[index],
                stuck: contact.rows.clone().any(is_stuck) && !contact.rows.clone().any(is_sliding),
                state: y[model.states_of(contact)].into(),
            }
        });
        let contacts = contacts.collect();
        Ok((y, contacts))
    }

    /// The work of the force and the surfaces, and that done against each contact.
    fn work(&self, model: &Model<'_, T>) -> Result<(T, Vec<T>)> {
        let (mut driven, mut dissipated) = (T::zero(), vec![T::zero(); model.contacts.len()]);
        let mut forces = Forces::new(model);
        let ends = self.phases.iter().skip(1).map(|phase| phase.0).chain([self.record.len()]);
        for steps in self
            .phases
            .iter()
            .zip(ends)
            .map(|(phase, end)| phase.0..end)
            .filter(|steps| !steps.is_empty())
        {
            let mut equations = self.equations(model, steps.start);
            for (step, node) in
                steps.flat_map(|step| (0..NODES.len()).map(move |node| (step, node)))
            {
                let ((start, span), y) = (self.record.step(step), self.record.node(step, node));
                equations.window = model.window(plain(start));
                equations.evaluate(start + span * real(NODES[node]), y, &mut forces)?;
                let mut power =
                    sum_by(model.coordinates, |i| forces.applied[i] * model.velocity(y)[i]);
                for (row, holding) in &equations.restraint.holding {
                    power += holding.times(&forces.total) * model.surface[*row];
                }
                let weight = span * real(WEIGHTS[node]);
                for (contact, work) in model.contacts.iter().zip(&mut dissipated) {
                    for row in contact.rows.clone() {
                        power += forces.friction[row] * model.surface[row];
                        *work -= weight * forces.friction[row] * forces.slips[row];
                    }
                }
                driven += weight * power;
            }
        }
        check::no_overflow("energy", &dissipated)?;
        Ok((driven, dissipated))
    }
}

impl<T: Real, V> fmt::Debug for MechanismRun<'_, T, V> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("MechanismRun")
            .field("start", &self.start)
            .field("end", &self.end)
            .field("steps", &self.history.record.len())
            .field("events", &self.history.events.len())
            .finish_non_exhaustive()
    }
}
