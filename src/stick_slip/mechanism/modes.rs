//! Chooses the contacts' modes after an event: which have lifted off, which are at rest, and which
//! of those stay stuck.

use alloc::vec::Vec;

use nalgebra::DVector;

use super::equations::{Equations, Forces, Modes};
use super::events::lift_off_trigger;
use super::friction::Mode;
use super::model::Part;
use super::scales::Scales;
use super::sharing::{CoupledParts, connected};
use crate::error::Result;
use crate::law::Impulse;
use crate::law::grip::choice::{Choice, drops};
use crate::numerics::coords::norm_by;
use crate::numerics::scalar::{Real, real, sign};

impl<T: Real> Equations<'_, T> {
    /// Chooses the modes at `y`, and makes the sliding velocity of each contact at rest exactly
    /// zero.
    pub(super) fn settle(
        &mut self,
        time: T,
        y: &mut [T],
        scales: &Scales<T>,
        forces: &mut Forces<T>,
    ) -> Result<()> {
        let (model, before) = (self.model, self.modes.clone());
        self.ask(time, y, forces)?;
        let mut modes = before.clone();
        for (is_lifted, &load) in modes.is_lifted.iter_mut().zip(&forces.loads) {
            *is_lifted = lift_off_trigger(false, load) >= T::zero();
        }
        // Stopping one contact can bring another to rest, such as a second brake on its shaft.
        loop {
            self.measure_slips(y, forces);
            for part in &model.parts {
                modes.come_to_rest(part, &forces.slips, scales.rest_speed(model, part));
            }
            let is_settled = modes == self.modes;
            if !is_settled {
                *self = Self::new(model, modes.clone(), self.window);
            }
            self.restraint.project(model, &mut y[model.coordinates..2 * model.coordinates]);
            if is_settled {
                break;
            }
        }
        self.switch_law_modes(y, forces);
        self.evaluate(time, y, forces)?;
        self.hold(time, forces)?;

        let is_overloaded =
            |&part: &usize| model.parts[part].overload(&forces.held, &forces.limits) > T::zero();
        let resting: Vec<usize> = (0..model.parts.len())
            .filter(|&part| modes.of(&model.parts[part]) == Mode::Stuck)
            .collect();
        if !resting.iter().any(is_overloaded) {
            return Ok(());
        }
        let mut sets =
            connected(resting, &|a, b| model.are_coupled(&model.parts[a], &model.parts[b]));
        sets.retain(|set| set.iter().any(is_overloaded));
        for set in sets {
            let members = CoupledParts::new(model, set);
            let (parts, first) = (
                members.parts.iter().map(|&part| &model.parts[part]),
                model.parts[members.parts[0]].contact,
            );
            let breakaway = members.pick_limits(&forces.limits, 1.0);
            parts.clone().try_for_each(|part| self.read_limits(time, part, true, forces))?;
            let at_rest = AtRest {
                push: members.solver.push_of(&-members.pick(&forces.held)),
                sliding: members.pick_limits(&forces.limits, 1.0),
                were_stuck: parts.clone().map(|part| before.of(part) == Mode::Stuck).collect(),
                members: &members,
            };
            let outcome =
                at_rest.outcome(&breakaway).and_then(|outcome| at_rest.choose(&breakaway, outcome));
            let onward =
                outcome.map_err(|cause| cause.in_mechanism(Some(time), Some(first)))?.velocity;
            for (index, part) in parts.enumerate() {
                let onward = &onward.as_slice()[members.solver.rows_of(index)];
                modes.set_off(part, onward, scales.rest_speed(model, part));
            }
        }
        *self = Self::new(model, modes, self.window);
        Ok(())
    }

    /// Lets each law with memory switch its own modes. `forces` has the loads.
    pub(super) fn switch_law_modes(&self, y: &mut [T], forces: &mut Forces<T>) {
        self.measure_slips(y, forces);
        for (index, contact, law) in self.model.yielding() {
            let (state, slips) =
                (&mut y[self.model.states_of(contact)], &forces.slips[contact.rows.clone()]);
            law.switch_modes(state, slips, self.load(index, forces));
        }
    }
}

impl<T: Real> Modes<T> {
    /// Frees a part that has lifted off, lets one slide that has landed, and stops one that is at
    /// rest.
    pub(super) fn come_to_rest(&mut self, part: &Part, slips: &[T], rest_speed: T) {
        let is_free = self.is_lifted[part.contact] && !part.has_cohesion;
        if self.of(part) == Mode::Free {
            let sliding = |row: usize| {
                if part.rows.len() == 1 {
                    Mode::Along(sign(slips[row]))
                } else {
                    Mode::Offset(T::zero())
                }
            };
            part.rows.iter().for_each(|&row| self.rows[row] = sliding(row));
        }
        let (speed, least) = self.speed_and_offset(part, &|row| slips[row]);
        if is_free || self.of(part) == Mode::Stuck || speed <= rest_speed.max(least) {
            part.rows
                .iter()
                .for_each(|&row| self.rows[row] = if is_free { Mode::Free } else { Mode::Stuck });
        }
    }

    /// Sets a part sliding in the direction of its acceleration `onward`, unless that is zero.
    fn set_off(&mut self, part: &Part, onward: &[f64], rest_speed: T) {
        let size = norm_by(onward.len(), |axis| onward[axis]);
        for (&row, &along) in part.rows.iter().zip(onward).filter(|_| size > 0.0) {
            let heading = real(along / size);
            self.rows[row] = if onward.len() == 1 {
                Mode::Along(heading)
            } else {
                Mode::Offset(heading * rest_speed)
            };
        }
    }

    /// The speed of a sliding part with its offset added, and the size of that offset. On a line
    /// the speed is negative once the part has passed through rest.
    #[inline]
    pub(super) fn speed_and_offset(&self, part: &Part, slip: &dyn Fn(usize) -> T) -> (T, T) {
        match self.of(part) {
            Mode::Along(direction) => (direction * slip(part.rows[0]), T::zero()),
            _ => (
                part.length(|row| slip(row) + self.offset(row)),
                part.length(|row| self.offset(row)),
            ),
        }
    }

    pub(super) fn offset(&self, row: usize) -> T {
        if let Mode::Offset(offset) = self.rows[row] { offset } else { T::zero() }
    }
}

/// Coupled parts at rest, of which some are overloaded.
struct AtRest<'a> {
    members: &'a CoupledParts,
    push: DVector<f64>,
    /// Each row's limits once it is released.
    sliding: Vec<[f64; 2]>,
    were_stuck: Vec<bool>,
}

impl Choice for AtRest<'_> {
    type Limits = Vec<[f64; 2]>;
    /// The impulse solver is used on accelerations here: its `impulse` is a force, and its
    /// `velocity` an acceleration.
    type Outcome = Impulse<DVector<f64>>;

    fn count(&self) -> usize {
        self.were_stuck.len()
    }

    fn outcome(&self, limits: &Self::Limits) -> Result<Self::Outcome> {
        self.members.solver.solve(limits, &self.push)
    }

    fn release(&self, limits: &mut Self::Limits, part: usize) {
        self.members.solver.rows_of(part).for_each(|row| limits[row] = self.sliding[row]);
    }

    fn was_stuck(&self, part: usize) -> bool {
        self.were_stuck[part]
    }

    fn is_stuck(&self, outcome: &Self::Outcome, part: usize) -> bool {
        self.members.solver.rows_of(part).all(|row| outcome.velocity[row] == 0.0)
    }

    fn misfits(&self, limits: &Self::Limits, outcome: &Self::Outcome, part: usize) -> bool {
        let side = |row: usize| usize::from(outcome.velocity[row] < 0.0);
        !self.is_stuck(outcome, part)
            && self
                .members
                .solver
                .rows_of(part)
                .any(|row| drops(limits[row][side(row)], self.sliding[row][side(row)]))
    }

    fn is_undecided(&self, limits: &Self::Limits, _: &Self::Outcome, part: usize) -> bool {
        self.members
            .solver
            .rows_of(part)
            .any(|row| (0..2).any(|side| drops(limits[row][side], self.sliding[row][side])))
    }
}
