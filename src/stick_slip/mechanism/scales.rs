//! The sizes against which errors are measured.
//!
//! A mechanism has no given speed or length, so each unknown's error is relative to the largest
//! size that it has had so far.

use alloc::vec;
use alloc::vec::Vec;

use super::equations::{Equations, Forces};
use super::friction::Mode;
use super::model::{Model, Part};
use crate::error::Result;
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, epsilon, plain, real, tiny};
use crate::stick_slip::creep::STATE_SLACK;
use crate::stick_slip::turn::REST_MARGIN;

/// The lower bound on a velocity's scale, as a share of the speed at which its coordinate would
/// have the highest kinetic energy of any so far. The far end of a chain of masses starts to move
/// like a high power of the time, which no step could follow to a purely relative tolerance.
const ENERGY_SHARE: f64 = 1e-3;

/// The scale of an unknown that is still zero, as a share of the change that the terms of its rate
/// could make in the longest step.
const START_SHARE: f64 = 1e-10;

/// How long the measured sizes of the rates' terms apply, in lengths of the step after which they
/// were measured. The large forces of a brief impact must not loosen the tolerance for the long
/// steps after it.
const TERMS_LAST: f64 = 16.0;

/// The rounding error of a rate, in epsilons of the size of its terms.
const RATE_ROUNDING: f64 = 8.0;

pub(super) struct Scales<T> {
    /// What each unknown is measured from. For a position that is its start.
    origin: Vec<T>,
    /// The lower bound on each unknown's error scale.
    pub(super) least: Vec<T>,
    /// The summed magnitudes of the terms in each rate. They set its rounding error even where they
    /// cancel.
    pub(super) terms: Vec<T>,
    /// The time for which those terms are trusted.
    terms_last: T,
    /// How far each unknown moved in the last step.
    pub(super) last_change: Vec<T>,
    /// The root of each coordinate's mass.
    root_mass: Vec<T>,
    /// The highest load for which each law's scale was read.
    loads: Vec<T>,
    longest_step: T,
}

impl<T: Real> Scales<T> {
    pub(super) fn new(model: &Model<'_, T>, y: &[T], longest_step: T) -> Self {
        let (count, zeros) = (model.coordinates, vec![T::zero(); y.len()]);
        let mut scales = Self {
            origin: (0..y.len()).map(|i| if i < count { y[i] } else { T::zero() }).collect(),
            least: zeros.clone(),
            terms: zeros.clone(),
            terms_last: T::zero(),
            last_change: zeros,
            root_mass: (0..count).map(|i| plain(model.mass.entry(i, i).sqrt())).collect(),
            loads: vec![T::zero(); model.contacts.len()],
            longest_step,
        };
        scales.follow(model, y, y);
        scales
    }

    #[inline(always)]
    pub(super) fn size(&self, index: usize, value: T) -> T {
        (value - self.origin[index]).abs().max(self.least[index])
    }

    /// The error that the rounding of its rate gives an unknown in a step.
    #[inline(always)]
    pub(super) fn rounding(&self, index: usize, span: T) -> T {
        span.min(self.terms_last) * self.terms[index] * epsilon() * real(RATE_ROUNDING)
    }

    /// Updates the scales after a step from `start` to `end`.
    #[inline]
    pub(super) fn follow(&mut self, model: &Model<'_, T>, start: &[T], end: &[T]) {
        for index in 0..model.known() {
            self.least[index] = plain(self.size(index, end[index]));
            self.last_change[index] = plain((end[index] - start[index]).abs());
        }
        let speeds = self.least[model.coordinates..].iter_mut().zip(&self.root_mass);
        let highest = speeds.fold(T::zero(), |highest, (speed, &root)| highest.max(*speed * root));
        for (speed, &root) in self.least[model.coordinates..].iter_mut().zip(&self.root_mass) {
            *speed = speed.max(highest * real(ENERGY_SHARE) / root);
        }
    }

    /// Measures the terms of the rates at `y`, after a step of length `span`, and reads the laws'
    /// scales under their loads.
    pub(super) fn survey(
        &mut self,
        equations: &Equations<'_, T>,
        (time, span): (T, T),
        y: &[T],
        forces: &mut Forces<T>,
    ) -> Result<()> {
        self.terms_last = plain(span) * real(TERMS_LAST);
        let (model, share) = (equations.model, epsilon::<T>().sqrt());
        let (count, known) = (model.coordinates, model.known());
        // Perturbing the unknowns reveals terms that cancel inside the user's functions. The
        // perturbation's sign alternates, so that it also stretches a spring between two
        // coordinates with large, equal values.
        let rates = |forces: &Forces<T>| {
            [&forces.applied[..], &forces.state_rates[..known - 2 * count]].concat()
        };
        let nudged = [share, -share].map(|share| {
            let nudge = |(index, &value): (usize, &T)| {
                value + value * if index % 2 == 0 { share } else { -share }
            };
            let nudged: Vec<T> = y.iter().enumerate().map(nudge).collect();
            equations.ask(time, &nudged, forces).ok().map(|()| rates(forces))
        });
        equations.evaluate(time, y, forces)?;
        let mut terms = rates(forces);
        for (index, term) in terms.iter_mut().enumerate() {
            // Take the smaller change, since one of the two perturbations may have crossed a jump.
            let change = |nudged: &Option<Vec<T>>| {
                nudged.as_ref().map_or(T::zero(), |it| (it[index] - *term).abs())
            };
            *term = term.abs() + change(&nudged[0]).min(change(&nudged[1])) / share;
        }
        for part in model.parts.iter().filter(|part| equations.modes.of(part) != Mode::Free) {
            equations.read_limits(time, part, false, forces)?;
        }
        for (index, row) in model.rows.iter().enumerate() {
            let force = forces.friction[index]
                .abs()
                .max(forces.limits[index][0])
                .max(forces.limits[index][1]);
            row.0.iter().for_each(|&(column, entry)| terms[column] += entry.abs() * force);
        }
        for (index, term) in (count..known).zip(terms) {
            let term =
                if index < 2 * count { term / self.root_mass[index - count].powi(2) } else { term };
            self.terms[index] = plain(term);
            if self.least[index].is_zero() {
                self.least[index] = plain(term * self.longest_step) * real(START_SHARE);
            }
        }
        self.read_laws(model, forces);
        Ok(())
    }

    fn read_laws(&mut self, model: &Model<'_, T>, forces: &Forces<T>) {
        for (index, contact, law) in model.yielding() {
            let (load, states) = (plain(forces.loads[index]), model.states_of(contact));
            let is_unread = self.least[states.clone()].iter().all(T::is_zero);
            if is_unread || load > self.loads[index] + self.loads[index] {
                self.loads[index] = self.loads[index].max(load);
                let slack = if law.can_rest() { real(STATE_SLACK) } else { T::one() };
                let scale = law.state_scale(if load > T::zero() { load } else { T::one() });
                self.least[states]
                    .iter_mut()
                    .zip(scale)
                    .for_each(|(least, scale)| *least = plain(scale) * slack);
            }
        }
    }

    /// The size of the velocities that go into a row's sliding velocity.
    #[inline]
    pub(super) fn speed(&self, model: &Model<'_, T>, row: usize) -> T {
        plain(model.rows[row].size_with(model.velocity(&self.least)) + model.surface[row].abs())
    }

    /// The speed of a part that cannot be told from rest at this tolerance.
    #[inline]
    pub(super) fn rest_speed(&self, model: &Model<'_, T>, part: &Part) -> T {
        // In a plane the friction takes its direction from a velocity this small. The floor of √ε/2
        // keeps that velocity's rounding error out of the direction.
        let in_a_plane =
            || (model.tolerance * real(REST_MARGIN)).max(epsilon::<T>().sqrt() * real(0.5));
        let share = if part.rows.len() == 1 { model.tolerance } else { in_a_plane() };
        part.length(|row| self.speed(model, row)) * plain(share) + tiny::<T>()
    }
}
