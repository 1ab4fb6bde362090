//! The equations of a mechanism between two events.

use alloc::vec;
use alloc::vec::Vec;

use super::friction::{Friction, Mode};
use super::model::{Model, Part};
use super::restraint::Restraint;
use super::sharing::Group;
use crate::error::Result;
use crate::numerics::check::Rule;
use crate::numerics::scalar::{Real, clamp, plain};

/// What every contact does between two events.
#[derive(Clone, PartialEq)]
pub(super) struct Modes<T> {
    pub(super) rows: Vec<Mode<T>>,
    pub(super) is_lifted: Vec<bool>,
}

impl<T: Real> Modes<T> {
    pub(super) fn slide_in_a_plane(&self) -> bool {
        self.rows.iter().any(|mode| matches!(mode, Mode::Offset(_)))
    }

    pub(super) fn of(&self, part: &Part) -> Mode<T> {
        self.rows[part.rows[0]]
    }
}

/// The forces and rates at one time and state. The buffers are reused, so that no evaluation
/// allocates.
pub(super) struct Forces<T> {
    /// The user's force on each coordinate.
    pub(super) applied: Vec<T>,
    /// That force plus all of `friction`.
    pub(super) total: Vec<T>,
    /// The rates of the user's states, and then of those of the laws.
    pub(super) state_rates: Vec<T>,
    pub(super) loads: Vec<T>,
    /// The sliding velocity along each row.
    pub(super) slips: Vec<T>,
    /// The friction along each row, apart from the force in `held`.
    pub(super) friction: Vec<T>,
    /// The force that each stuck row holds, once [`Equations::hold`] has found it.
    pub(super) held: Vec<T>,
    /// Each stuck row's limits against sliding forwards and backwards, also found by `hold`.
    pub(super) limits: Vec<[T; 2]>,
    /// Scratch space, with one number for each row.
    spare: Vec<T>,
}

impl<T: Real> Forces<T> {
    pub(super) fn new(model: &Model<'_, T>) -> Self {
        let (zeros, rows) = (|count: usize| vec![T::zero(); count], model.rows.len());
        Self {
            applied: zeros(model.coordinates),
            total: zeros(model.coordinates),
            state_rates: zeros(model.size() - 2 * model.coordinates),
            loads: model
                .contacts
                .iter()
                .map(|contact| contact.load.unwrap_or_else(T::zero))
                .collect(),
            slips: zeros(rows),
            friction: zeros(rows),
            held: zeros(rows),
            limits: vec![[T::zero(); 2]; rows],
            spare: zeros(rows),
        }
    }
}

pub(super) struct Equations<'m, T> {
    pub(super) model: &'m Model<'m, T>,
    pub(super) modes: Modes<T>,
    pub(super) restraint: Restraint<T>,
    /// The groups of stuck parts whose constraints are redundant.
    pub(super) groups: Vec<Group<T>>,
    /// The range of times at which the user's functions may be called; see [`Model::window`].
    pub(super) window: (T, T),
}

impl<'m, T: Real> Equations<'m, T> {
    pub(super) fn new(model: &'m Model<'m, T>, modes: Modes<T>, window: (T, T)) -> Self {
        let stuck: Vec<usize> =
            (0..modes.rows.len()).filter(|&row| modes.rows[row] == Mode::Stuck).collect();
        let restraint = Restraint::new(model, &stuck);
        Self { model, groups: Group::all(model, &restraint.redundancies), modes, restraint, window }
    }

    /// Computes all forces except the constraint forces of stuck rows.
    #[inline]
    pub(super) fn evaluate(&self, time: T, y: &[T], forces: &mut Forces<T>) -> Result<()> {
        self.measure_slips(y, forces);
        self.evaluate_at_the_same_slips(time, y, forces)
    }

    #[inline]
    pub(super) fn measure_slips(&self, y: &[T], forces: &mut Forces<T>) {
        forces.slips.iter_mut().enumerate().for_each(|(row, slip)| *slip = self.model.slip(row, y));
    }

    /// Calls the user's functions.
    #[inline]
    pub(super) fn ask(&self, time: T, y: &[T], forces: &mut Forces<T>) -> Result<()> {
        let (model, known) = (self.model, self.model.known());
        // A dual number keeps its derivative at the edge of the window.
        let time = clamp(plain(time), self.window.0, self.window.1) + (time - plain(time));
        let rates = &mut forces.state_rates[..known - 2 * model.coordinates];
        let Some(functions) = &model.functions else { return Ok(()) };
        functions.call(time, &y[..known], &mut forces.applied, rates, &mut forces.loads)
    }

    pub(super) fn evaluate_at_the_same_slips(
        &self,
        time: T,
        y: &[T],
        forces: &mut Forces<T>,
    ) -> Result<()> {
        self.ask(time, y, forces)?;
        let model = self.model;
        forces.total.iter_mut().zip(&forces.applied).for_each(|(total, &applied)| *total = applied);
        for (index, contact) in model.contacts.iter().enumerate() {
            let (rows, load) = (contact.rows.clone(), self.load(index, forces));
            let (slips, friction) =
                (&forces.slips[rows.clone()], &mut forces.friction[rows.clone()]);
            if rows.len() == 1 && self.modes.rows[rows.start] == Mode::Stuck {
                friction[0] = T::zero();
                continue;
            }
            let mut force_under = |load: T, force: &mut [T]| match &contact.friction {
                Friction::Dry(law) => law.force(&self.modes.rows[rows.clone()], slips, load, force),
                Friction::Yielding(law) => {
                    let states = model.states_of(contact);
                    let rates = &mut forces.state_rates[states.start - 2 * model.coordinates..]
                        [..states.len()];
                    law.rates(&y[states], slips, load, rates, force);
                }
            };
            if load < T::zero() {
                // The step will be cut at the lift-off. Within it, the force is extended smoothly
                // to negative loads, since a kink at zero load would spoil the whole step's
                // accuracy.
                let mirrored = &mut forces.spare[rows.clone()];
                force_under(T::zero(), friction);
                force_under(-load, mirrored);
                friction
                    .iter_mut()
                    .zip(mirrored)
                    .for_each(|(force, mirrored)| *force += *force - *mirrored);
            } else {
                force_under(load, friction);
            }
            for (row, &force) in model.rows[rows].iter().zip(&*friction) {
                Rule::Finite
                    .check("the law's force", force)
                    .map_err(|cause| cause.in_mechanism(Some(time), Some(index)))?;
                row.add_to(&mut forces.total, force);
            }
        }
        Ok(())
    }

    /// The load that a law is given. It stays zero for a lifted contact until its landing has been
    /// located, so that the step across the landing is smooth.
    #[inline(always)]
    pub(super) fn load(&self, contact: usize, forces: &Forces<T>) -> T {
        if self.modes.is_lifted[contact] { T::zero() } else { forces.loads[contact] }
    }

    /// Writes the rates of all unknowns, from the forces at `y`.
    #[inline(always)]
    pub(super) fn write_rates(&self, y: &[T], forces: &Forces<T>, rates: &mut [T]) {
        let count = self.model.coordinates;
        for (coordinate, row) in self.restraint.mobility.iter().enumerate() {
            (rates[coordinate], rates[count + coordinate]) =
                (y[count + coordinate], row.times(&forces.total));
        }
        rates[2 * count..]
            .iter_mut()
            .zip(&forces.state_rates)
            .for_each(|(rate, &found)| *rate = found);
    }

    /// After [`evaluate`](Self::evaluate), finds the constraint forces of the stuck rows, and their
    /// limits.
    pub(super) fn hold(&self, time: T, forces: &mut Forces<T>) -> Result<()> {
        for (row, holding) in &self.restraint.holding {
            forces.held[*row] = holding.times(&forces.total);
        }
        let mut stuck = self.model.parts.iter().filter(|part| self.modes.of(part) == Mode::Stuck);
        stuck.try_for_each(|part| self.read_limits(time, part, false, forces))
    }

    /// Writes a part's breakaway limits, or its sliding levels if `is_released`. In a plane they
    /// are those for sliding opposite to the force held.
    pub(super) fn read_limits(
        &self,
        time: T,
        part: &Part,
        is_released: bool,
        forces: &mut Forces<T>,
    ) -> Result<()> {
        let (contact, load) = (&self.model.contacts[part.contact], self.load(part.contact, forces));
        let Friction::Dry(law) = &contact.friction else { return Ok(()) };
        let (is_line, size) = (part.rows.len() == 1, part.length(|row| forces.held[row]));
        for (side, direction) in
            [T::one(), -T::one()].into_iter().enumerate().take(if is_line { 2 } else { 1 })
        {
            forces.spare[contact.rows.clone()].fill(T::zero());
            for &row in &part.rows {
                forces.spare[row] = match is_line {
                    true => direction,
                    false if size.is_zero() => T::zero(),
                    false => -forces.held[row] / size,
                };
            }
            law.limits(&mut forces.spare[contact.rows.clone()], load, is_released)
                .map_err(|cause| cause.in_mechanism(Some(time), Some(part.contact)))?;
            part.rows.iter().for_each(|&row| forces.limits[row][side..].fill(forces.spare[row]));
        }
        Ok(())
    }
}
