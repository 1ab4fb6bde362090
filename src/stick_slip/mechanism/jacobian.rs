//! The Jacobian of a mechanism.
//!
//! The user's functions are differentiated by central differences, with the sliding velocities held
//! fixed. Each contact then adds its own derivatives, since its force may vary over a millionth of
//! the speeds that make up its sliding velocity.

use alloc::vec;
use alloc::vec::Vec;

use nalgebra::DVector;

use super::equations::{Equations, Forces};
use super::friction::{Friction, Mode};
use super::model::Placed;
use super::scales::Scales;
use crate::error::Result;
use crate::law::StateJacobians;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::difference;
use crate::numerics::scalar::{Real, epsilon, plain, real, tiny};

/// The scale of an unknown's finite difference, in multiples of its change in the last step. That
/// step had a small error, so the user's functions are taken to be smooth over this range.
const STEPS_PER_BEND: f64 = 30.0;

impl<T: Real> Equations<'_, T> {
    /// Writes the Jacobian at `y` into `out`, which starts as zeros.
    pub(super) fn jacobian(
        &self,
        time: T,
        y: &[T],
        scales: &Scales<T>,
        forces: &mut Forces<T>,
        out: &mut [T],
    ) -> Result<()> {
        let (model, size, relative_step) = (self.model, y.len(), epsilon::<T>().cbrt());
        let (mut probe, mut below) = (y.to_vec(), vec![T::zero(); size]);
        self.measure_slips(y, forces);
        for (index, column) in out.chunks_mut(size).enumerate().take(model.known()) {
            let floor = y[index].abs().max(scales.least[index]) * relative_step.sqrt();
            let scale = plain(floor.max(scales.last_change[index] * real(STEPS_PER_BEND)));
            let step = relative_step
                * if scale > tiny::<T>() / epsilon() { scale } else { relative_step.sqrt() };
            let (low, high) = (y[index] - step, y[index] + step);
            for (value, rates) in [(low, &mut below[..]), (high, &mut *column)] {
                probe[index] = value;
                self.evaluate_at_the_same_slips(time, &probe, forces)?;
                self.write_rates(&probe, forces, rates);
            }
            probe[index] = y[index];
            column
                .iter_mut()
                .zip(&below)
                .for_each(|(slope, &below)| *slope = (*slope - below) / (high - low));
        }
        self.ask(time, y, forces)?;
        for (index, contact) in model.contacts.iter().enumerate() {
            self.add_slopes(contact, &self.slopes(index, y, scales, forces), out);
        }
        Ok(())
    }

    /// The four blocks of one contact's Jacobian, in the order of [`StateJacobians`].
    fn slopes(&self, index: usize, y: &[T], scales: &Scales<T>, forces: &Forces<T>) -> [Vec<T>; 4] {
        let (model, contact, load) =
            (self.model, &self.model.contacts[index], self.load(index, forces));
        let (axes, states, slips) =
            (contact.rows.len(), contact.states.len(), &forces.slips[contact.rows.clone()]);
        let mut blocks = [states * states, states * axes, axes * states, axes * axes]
            .map(|count| vec![T::zero(); count]);
        let [rate_by_state, rate_by_velocity, force_by_state, force_by_velocity] = &mut blocks;
        match &contact.friction {
            Friction::Yielding(law) => {
                let out = StateJacobians {
                    rate_by_state,
                    rate_by_velocity,
                    force_by_state,
                    force_by_velocity,
                };
                law.jacobians(&y[model.states_of(contact)], slips, load, out);
            }
            Friction::Dry(law) => {
                let (modes, first) = (&self.modes.rows[contact.rows.clone()], contact.rows.start);
                let force = |slips: &DVector<T>| {
                    let mut force = slips.zeros_like();
                    law.force(modes, slips.components(), load, force.components_mut());
                    force
                };
                // The finite differences scale with the speed, since friction varies on that scale.
                // The mode sets a lower bound.
                let in_plane = |axis: usize| match modes[axis] {
                    Mode::Offset(offset) => slips[axis] + offset,
                    _ => T::zero(),
                };
                let scale = |axis: usize| match modes[axis] {
                    Mode::Offset(_) => DVector::from_axes(axes, in_plane).length(),
                    _ => slips[axis]
                        .abs()
                        .max(scales.speed(model, first + axis) * model.tolerance.sqrt()),
                };
                difference::jacobian(
                    force,
                    &DVector::copied_from(slips),
                    |axis| plain(scale(axis)),
                    force_by_velocity,
                );
            }
        }
        blocks
    }

    fn add_slopes(&self, contact: &Placed<'_, T>, blocks: &[Vec<T>; 4], out: &mut [T]) {
        let [rate_by_state, rate_by_velocity, force_by_state, force_by_velocity] = blocks;
        let (model, rows, states) =
            (self.model, &self.model.rows[contact.rows.clone()], self.model.states_of(contact));
        let (count, size) = (model.coordinates, model.size());
        let mut push = vec![T::zero(); count];
        // Adds `factor` times the given column of the blocks to a column of the whole.
        let mut add = |column: usize, factor: T, local: usize, rates: &[T], forces: &[T]| {
            let out = &mut out[column * size..][..size];
            push.fill(T::zero());
            rows.iter()
                .zip(&forces[local * rows.len()..])
                .for_each(|(row, &force)| row.add_to(&mut push, factor * force));
            out[count..]
                .iter_mut()
                .zip(&self.restraint.mobility)
                .for_each(|(slope, row)| *slope += row.times(&push));
            out[states.clone()]
                .iter_mut()
                .zip(&rates[local * states.len()..])
                .for_each(|(slope, &rate)| *slope += factor * rate);
        };
        for (axis, row) in rows.iter().enumerate() {
            row.0.iter().for_each(|&(column, entry)| {
                add(count + column, entry, axis, rate_by_velocity, force_by_velocity)
            });
        }
        states.clone().enumerate().for_each(|(local, column)| {
            add(column, T::one(), local, rate_by_state, force_by_state)
        });
    }
}
