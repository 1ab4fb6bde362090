//! Presents a mechanism to the integrator, and decides whether each trial step is accepted.

use alloc::vec;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

use nalgebra::DVector;

use super::equations::{Equations, Forces};
use super::events::{Lookout, Path, Search};
use super::friction::{Mode, Yielding};
use super::model::Placed;
use super::scales::Scales;
use crate::error::{Error, Result};
use crate::numerics::coords::{Coords, Square, VectorOps, peak_by, sum_by};
use crate::numerics::difference;
use crate::numerics::linear::MatrixOps;
use crate::numerics::ode::growth::Instability;
use crate::numerics::ode::{Step, System, Trial, Verdict, overreach, worse};
use crate::numerics::scalar::{Real, epsilon, nan, plain, positive_part, real, tiny};
use crate::stick_slip::creep::{Creep, FORCE_ROUNDING, creep_tolerance};
use crate::stick_slip::turn::{self, HEADING_TOLERANCE, LARGEST_VELOCITY_CHANGE};

/// A contact counts as held still by the stuck ones if they leave it less than this share of its
/// mobility (acceleration per unit of force). Its creep then needs no error control.
const IMMOBILE: f64 = 1e-6;

/// Under a changing load, the least change of a law's state that counts as a switch of modes, as a
/// share of the state's error scale. That is 1 % of the state's usual size. A falling load may clip
/// the state continuously, and without this threshold each clip would restart the integrator.
const LEAST_JUMP: f64 = 1e-3;

pub(super) struct Stepper<'m, T> {
    pub(super) equations: Equations<'m, T>,
    pub(super) scales: Scales<T>,
    pub(super) forces: RefCell<Forces<T>>,
    pub(super) lookout: RefCell<Lookout<T>>,
    pub(super) instability: Instability,
    /// The error of the latest failed evaluation. A failure at a trial point only shortens the
    /// step, so this is reported only if the integrator gives up.
    pub(super) fault: Cell<Option<Error>>,
    /// The highest angular frequency of a coordinate on its own springs, in the latest Jacobian.
    pub(super) frequency: Cell<T>,
    /// Whether the latest step ended at a mode switch of a law with memory, rather than at a
    /// contact's event.
    pub(super) is_only_a_switch: Cell<bool>,
}

type Mobility<'a, T> = &'a dyn Fn(&[T]) -> Vec<T>;

/// A trial step on slices, so that its verdict is compiled once for all sizes.
struct Attempt<'a, T> {
    path: Path<'a, T>,
    start: &'a [T],
    end: &'a [T],
    estimate: &'a [T],
    allowed: &'a [T],
    /// For an implicit step, the change in the velocities that a change in the accelerations
    /// causes.
    response: Option<Mobility<'a, T>>,
}

impl<T: Real, Y: Coords<T>> System<T, Y> for Stepper<'_, T> {
    const MAY_BE_EXPLICIT: bool = true;

    #[inline]
    fn rate(&self, time: T, y: &Y) -> Y {
        let mut rate = y.zeros_like();
        self.write_rates(time, y.components(), rate.components_mut());
        rate
    }

    #[inline]
    fn scale(&self, y: &Y) -> Y {
        Y::from_axes(y.dim(), |index| self.scales.size(index, y.at(index)))
    }

    fn jacobian(&self, time: T, y: &Y) -> Y::Matrix {
        let (mut matrix, count) = (Y::Matrix::zeroed(y.dim()), self.equations.model.coordinates);
        let forces = &mut self.forces.borrow_mut();
        let found = self.equations.jacobian(
            time,
            y.components(),
            &self.scales,
            forces,
            matrix.entries_mut(),
        );
        self.note(found).unwrap_or_else(|| matrix.entries_mut().fill(nan()));
        self.frequency.set(plain(peak_by(count, |i| matrix.entry(count + i, i))).sqrt());
        matrix
    }

    fn time_slope(&self, time: T, span: T, y: &Y) -> Option<Y> {
        Some(difference::onward_slope(|time| self.rate(time, y), time, span))
    }

    #[inline]
    fn judge(&self, trial: &Trial<'_, T, Y>) -> Verdict<T> {
        let (step, model) = (trial.step, self.equations.model);
        let at = |share: T, out: &mut [T]| out.copy_from_slice(step.at(share).components());
        let respond = trial.response.map(|response| {
            move |push: &[T]| {
                let mut whole = step.start.zeros_like();
                whole.components_mut()[push.len()..2 * push.len()].copy_from_slice(push);
                model.velocity(response.to(&whole).components()).to_vec()
            }
        });
        let attempt = Attempt {
            path: Path { time: step.time, span: step.span, at: &at },
            start: step.start.components(),
            end: step.end.components(),
            estimate: trial.estimate.components(),
            allowed: trial.allowed.components(),
            response: respond.as_ref().map(|respond| respond as Mobility<'_, T>),
        };
        let mut turns = Vec::new();
        let mut error = self.error(&attempt, &mut turns);
        if let Some(response) = trial.response.filter(|_| error <= T::one()) {
            let reach =
                self.instability.reach(response.jacobian, step.span, self.is_quiet(&attempt));
            error = worse(error, overreach(reach));
        }
        match (self.verdict(&attempt.path, error), turns.iter().copied().reduce(T::min)) {
            // Bristle equations have a kink at zero velocity, so the retry ends there.
            (Verdict::Reject { error }, Some(share)) => Verdict::RetryUpTo { error, share },
            (Verdict::Accept { error, event }, _)
                if const { Y::AXES.is_none() } && model.size() > model.known() =>
            {
                let switch = self
                    .first_switch(step, &turns)
                    .filter(|&switch| event.is_none_or(|event| switch < event));
                self.is_only_a_switch.set(switch.is_some());
                Verdict::Accept { error, event: switch.or(event) }
            }
            (verdict, _) => verdict,
        }
    }
}

impl<T: Real> Stepper<'_, T> {
    fn note<R>(&self, outcome: Result<R>) -> Option<R> {
        outcome.map_err(|fault| self.fault.set(Some(fault))).ok()
    }

    fn write_rates(&self, time: T, y: &[T], rates: &mut [T]) {
        let forces = &mut *self.forces.borrow_mut();
        // A state that is not finite comes from the integrator's overshoot, so the user's functions
        // are not called or blamed.
        let is_valid = y.iter().all(|value| value.is_finite())
            && self.note(self.equations.evaluate(time, y, forces)).is_some();
        if is_valid { self.equations.write_rates(y, forces, rates) } else { rates.fill(nan()) }
    }

    /// Whether the velocities and states have changed too little for the error estimate to reveal
    /// an instability.
    fn is_quiet(&self, attempt: &Attempt<'_, T>) -> bool {
        let (model, Attempt { start, end, allowed, .. }) = (self.equations.model, attempt);
        (model.coordinates..start.len())
            .all(|i| (end[i] - start[i]).abs() * model.tolerance.sqrt() <= allowed[i])
    }

    /// Rejects a step whose error is too large, and otherwise looks for the first event in it.
    fn verdict(&self, path: &Path<'_, T>, error: T) -> Verdict<T> {
        let Verdict::Accept { .. } = Verdict::by_error(error, || None) else {
            return Verdict::Reject { error };
        };
        let (forces, lookout) = (&mut *self.forces.borrow_mut(), &mut *self.lookout.borrow_mut());
        let mut search =
            Search { equations: &self.equations, scales: &self.scales, forces, lookout, path };
        let roughness = self.note(search.sample()).unwrap_or_else(nan);
        Verdict::by_error(worse(error, roughness), || search.first_event())
    }

    /// The error of a step's motion, divided by the error allowed. `turns` receives the shares of
    /// the step at which a contact with memory reverses.
    fn error(&self, attempt: &Attempt<'_, T>, turns: &mut Vec<T>) -> T {
        let (Equations { model, modes, .. }, Attempt { start, end, estimate, allowed, .. }) =
            (&self.equations, attempt);
        let (count, span) = (model.coordinates, attempt.path.span);
        let allowance = |i: usize| allowed[i] + self.scales.rounding(i, span);
        // A position may also be off by its velocity's allowed error times the step's length.
        let mut error = peak_by(start.len(), |i| {
            estimate[i]
                / if i < count { allowed[i] + span * allowance(count + i) } else { allowance(i) }
        });
        if attempt.response.is_none() {
            return error;
        }
        for part in model.parts.iter().filter(|part| matches!(modes.of(part), Mode::Offset(_))) {
            let [before, after] =
                [start, end].map(|y| modes.speed_and_offset(part, &|row| model.slip(row, y)).0);
            let change = part.length(|row| model.slip(row, end) - model.slip(row, start));
            let missed = part.length(|row| model.rows[row].times(model.velocity(estimate)));
            let rounding = part.length(|row| self.scales.speed(model, row)) * epsilon();
            error = worse(error, overreach(change / (before * real(LARGEST_VELOCITY_CHANGE))));
            error = worse(error, missed / (before.max(after) * real(HEADING_TOLERANCE) + rounding));
        }
        // The loads at the step's start.
        let forces = &mut *self.forces.borrow_mut();
        if model.yielding().next().is_some()
            && self.note(self.equations.ask(attempt.path.time, start, forces)).is_none()
        {
            return nan();
        }
        for (index, contact, law) in model.yielding() {
            error = worse(
                error,
                self.yielding_error(
                    attempt,
                    contact,
                    law,
                    self.equations.load(index, forces),
                    turns,
                ),
            );
        }
        error
    }

    /// The extra error terms of a smooth law or a law with memory: the error of its creep, and of
    /// any feature near zero velocity that the step may have missed.
    fn yielding_error(
        &self,
        attempt: &Attempt<'_, T>,
        contact: &Placed<'_, T>,
        law: &dyn Yielding<T>,
        load: T,
        turns: &mut Vec<T>,
    ) -> T {
        let (model, axes, states) =
            (self.equations.model, contact.rows.len(), self.equations.model.states_of(contact));
        let tolerance = creep_tolerance(model.tolerance, !states.is_empty() && law.can_rest());
        let (mut error, width) = (T::zero(), if law.has_joints() { 1 } else { axes });
        // Each joint passes through zero velocity separately, so it is checked with the others'
        // velocities set to zero.
        for first in (0..axes).step_by(width) {
            let own = first..first + width;
            let slips = |y: &[T]| {
                DVector::from_axes(axes, |axis| {
                    if own.contains(&axis) {
                        model.slip(contact.rows.start + axis, y)
                    } else {
                        T::zero()
                    }
                })
            };
            let ends = [attempt.start, attempt.end].map(slips);
            let along_axes = own
                .clone()
                .map(|own| DVector::from_axes(axes, |axis| real(f64::from(u8::from(axis == own)))));
            let mut force_scale = T::zero();
            for direction in along_axes.chain((width > 1).then(|| ends[0].heading())) {
                let (creep, forces) = self.creep_error(attempt, contact, &direction, tolerance);
                (error, force_scale) = (worse(error, creep), force_scale.max(forces));
            }
            let slices = ends.each_ref().map(DVector::as_slice);
            if states.is_empty() {
                error =
                    worse(error, overreach(law.bend_near_rest(slices, load, force_scale + tiny())));
                continue;
            }
            let within = |share: T| {
                let mut y = attempt.start.to_vec();
                (attempt.path.at)(share, &mut y);
                slips(&y)
            };
            if let Some(share) = turn::locate(&ends, within) {
                let state_and_allowed =
                    [attempt.start, attempt.allowed].map(|values| &values[states.clone()]);
                error = worse(
                    error,
                    law.missed_peak(state_and_allowed, slices, load) * attempt.path.span,
                );
                turns.push(share);
            }
        }
        error
    }

    /// The error of a contact's [`Creep`] in one direction, and the force scale in that direction.
    fn creep_error(
        &self,
        attempt: &Attempt<'_, T>,
        contact: &Placed<'_, T>,
        direction: &DVector<T>,
        tolerance: T,
    ) -> (T, T) {
        let model = self.equations.model;
        let (count, mut push) = (model.coordinates, vec![T::zero(); model.coordinates]);
        let rows = || contact.rows.clone().zip(direction.iter().copied());
        rows().for_each(|(row, weight)| model.rows[row].add_to(&mut push, weight));
        let acceleration: Vec<T> =
            self.equations.restraint.mobility.iter().map(|row| row.times(&push)).collect();
        let own_mobility = sum_by(count, |i| push[i] * push[i] / model.mass.entry(i, i));
        let is_mobile =
            sum_by(count, |i| push[i] * acceleration[i]) > own_mobility * real(IMMOBILE);
        let Some(response) = attempt.response.filter(|_| is_mobile) else {
            return (T::zero(), T::zero());
        };

        let moved = response(&acceleration);
        let mobility = sum_by(count, |i| push[i] * moved[i]);
        let force_scale =
            sum_by(count, |i| push[i].abs() * self.scales.terms[count + i]) / own_mobility;
        let [start, end] = [attempt.start, attempt.end].map(|y| {
            rows().fold(T::zero(), |sum, (row, weight)| sum + weight * model.slip(row, y))
        });
        // On a belt the creep is a small difference of two velocities, and has their rounding
        // error. If any contact slides in a plane, the rounding of the fastest coordinate spreads
        // to all of them.
        let speed = |i: usize| attempt.start[count + i].abs();
        let root = |i: usize| model.mass.entry(i, i).sqrt();
        let fastest = peak_by(count, |i| speed(i) * root(i));
        let is_shared = self.equations.modes.slide_in_a_plane();
        let felt = |i: usize| push[i].abs() * if is_shared { fastest / root(i) } else { speed(i) };
        let rounding = sum_by(count, felt) * epsilon() * real(FORCE_ROUNDING);
        let missed = positive_part(
            sum_by(count, |i| push[i] * attempt.estimate[count + i]).abs() - rounding,
        );
        let creep = Creep::of::<T>(mobility, [missed, start, end], force_scale + tiny());
        let error = if missed.is_zero() { missed } else { creep.error(model.tolerance, tolerance) };
        (error, force_scale)
    }

    /// The share of a step at which a law with memory first switches its modes.
    fn first_switch<Y: Coords<T>>(&self, step: &Step<T, Y>, turns: &[T]) -> Option<T> {
        let model = self.equations.model;
        let of_contact = |(index, contact, law): (usize, &Placed<'_, T>, &dyn Yielding<T>)| {
            let states = model.states_of(contact);
            let slips_and_load = |share: T, y: &Y| -> (Vec<T>, T) {
                let forces = &mut *self.forces.borrow_mut();
                if contact.load.is_none() {
                    self.note(self.equations.ask(
                        step.time + step.span * share,
                        y.components(),
                        forces,
                    ));
                }
                let slips = contact.rows.clone().map(|row| model.slip(row, y.components()));
                (slips.collect(), self.equations.load(index, forces))
            };
            let switch = |share: T, y: &mut Y| {
                let ((slips, load), before) = (slips_and_load(share, y), y.clone());
                let is_large = |y: &Y, i: usize| {
                    (y.at(i) - before.at(i)).abs() > self.scales.least[i] * real(LEAST_JUMP)
                };
                law.switch_modes(&mut y.components_mut()[states.clone()], &slips, load)
                    && (contact.load.is_some() || states.clone().any(|i| is_large(y, i)))
            };
            let trigger = |share: T, y: &Y| {
                let (slips, load) = slips_and_load(share, y);
                law.switch_trigger(&y.components()[states.clone()], &slips, load)
            };
            step.first_switch(
                turns.iter().flat_map(|&share| turn::probes(Some(share))),
                switch,
                trigger,
            )
        };
        model
            .yielding()
            .filter(|found| !found.1.states.is_empty())
            .filter_map(of_contact)
            .reduce(T::min)
    }
}
