//! Locates the first event within a step of a mechanism.
//!
//! Each dry part and each changing load has a *trigger*: a function of time that turns positive at
//! its event. The triggers are sampled at the five nodes of the step.

use alloc::vec;
use alloc::vec::Vec;
use core::cell::RefCell;

use super::equations::{Equations, Forces};
use super::friction::Mode;
use super::scales::Scales;
use crate::error::Result;
use crate::law::grip::line::past_rest;
use crate::numerics::coords::{peak_by, sum_by};
use crate::numerics::ode::climb;
use crate::numerics::ode::record::NODES;
use crate::numerics::root;
use crate::numerics::scalar::{Real, epsilon, nan, plain, real, tiny, with_root_derivative};

/// The relative overload at which a contact breaks away, in tolerances. Exactly at its limit,
/// rounding would decide whether it moves.
const MARGIN: f64 = 0.25;

/// The lower bound on that relative overload. The solver for contacts in a plane cannot detect one
/// below 1e-13.
const LEAST_MARGIN: f64 = 1e-11;

/// The most times that the margin is doubled after events that changed no mode. With redundant
/// contacts in a plane, the solver may need a larger overload before it finds any motion.
const MAX_DOUBLINGS: usize = 12;

/// The weights of a fourth difference over the five nodes, which is zero for any cubic. For a step
/// over one radian of a sine, it is 0.1 % of the amplitude.
const FOURTH_DIFFERENCE: [f64; 5] = [0.375, -0.875, 1.0, -0.875, 0.375];

/// The largest fourth difference allowed in a held force or a load, as a share of its size. That
/// limits a step to about 1.7 radians of a sine.
const ROUGHNESS: f64 = 0.01;

/// How far a trigger may peak above its highest node, per unit of its second divided difference. A
/// parabola rises by at most 0.027 between two nodes, and this allows twice that.
const HIGHEST_RISE: f64 = 0.054;

/// The widest gap between two nodes, as a share of the step.
const GAP: f64 = 0.33;

/// The dense output of a step. `at` writes the solution at any share of the step.
pub(super) struct Path<'a, T> {
    pub(super) time: T,
    pub(super) span: T,
    pub(super) at: &'a dyn Fn(T, &mut [T]),
}

/// The buffers and counters of the event search, kept from step to step.
pub(super) struct Lookout<T> {
    y: Vec<T>,
    /// At each node: the trigger of each part, and then of each contact's load if any changes.
    triggers: Vec<[T; 5]>,
    /// At each node: the force held by each row.
    held: Vec<[T; 5]>,
    /// The overload of each part in a redundant group, and `None` for other parts.
    overloads: Vec<Option<T>>,
    /// The speed of each part that counts as rest in this step.
    rest_speeds: Vec<T>,
    longest_step: T,
    /// The number of consecutive events at one instant, if the latest changed no mode.
    pub(super) false_alarms: usize,
    /// The contact whose trigger was the latest to end a step.
    pub(super) last_contact: Option<usize>,
}

/// Positive once a contact has lifted off, or once a lifted one has landed.
pub(super) fn lift_off_trigger<T: Real>(is_lifted: bool, load: T) -> T {
    if is_lifted { load - tiny::<T>() * real(2.0) } else { tiny::<T>() - load }
}

/// What a search needs to work out a trigger.
pub(super) struct Search<'a, T> {
    pub(super) equations: &'a Equations<'a, T>,
    pub(super) scales: &'a Scales<T>,
    pub(super) forces: &'a mut Forces<T>,
    pub(super) lookout: &'a mut Lookout<T>,
    pub(super) path: &'a Path<'a, T>,
}

impl<T: Real> Lookout<T> {
    pub(super) fn new(equations: &Equations<'_, T>, longest_step: T) -> Self {
        let model = equations.model;
        let has_changing_load = model.contacts.iter().any(|contact| contact.load.is_none());
        Self {
            y: vec![T::zero(); model.size()],
            triggers: vec![
                [-T::one(); 5];
                model.parts.len()
                    + if has_changing_load { model.contacts.len() } else { 0 }
            ],
            held: vec![[T::zero(); 5]; model.rows.len()],
            overloads: vec![None; model.parts.len()],
            rest_speeds: vec![T::zero(); model.parts.len()],
            longest_step,
            false_alarms: 0,
            last_contact: None,
        }
    }
}

impl<T: Real> Search<'_, T> {
    /// Samples all triggers, and gives an error ratio for how well the step resolves the held
    /// forces and the loads. While everything is stuck nothing moves, so no other error would keep
    /// a step from passing over a peak.
    pub(super) fn sample(&mut self) -> Result<T> {
        let Equations { model, restraint, .. } = self.equations;
        let has_changing_load = self.lookout.triggers.len() > model.parts.len();
        let is_holding = !restraint.holding.is_empty();
        for (speed, part) in self.lookout.rest_speeds.iter_mut().zip(&model.parts) {
            *speed = self.scales.rest_speed(model, part);
        }
        for (node, share) in NODES.into_iter().enumerate() {
            self.move_to(real(share), is_holding, has_changing_load)?;
            for index in 0..self.lookout.triggers.len() {
                self.lookout.triggers[index][node] = self.trigger(index);
            }
            // Use the force before redundant contacts share it out, since the sharing adds kinks.
            for (row, holding) in &restraint.holding {
                self.lookout.held[*row][node] = holding.times(&self.forces.total);
            }
        }

        // A jump never looks smooth, however short the step. So the allowance grows as the step
        // shrinks, until the jump's effect is within the tolerance.
        let allowed =
            real::<T>(ROUGHNESS).max(model.tolerance * self.lookout.longest_step / self.path.span);
        let error = |values: &[T; 5], floor: T| {
            let difference = sum_by(5, |node| values[node] * real(FOURTH_DIFFERENCE[node]));
            difference.abs() / (allowed * (peak_by(5, |node| values[node]) + floor + tiny::<T>()))
        };
        let held = restraint.holding.iter().map(|(row, holding)| {
            let limits = self.forces.limits[*row];
            let rounding = holding.size_with(&self.forces.total) * epsilon::<T>().sqrt();
            error(&self.lookout.held[*row], limits[0].max(limits[1]) + rounding)
        });
        let loads = self.lookout.triggers[model.parts.len()..].iter();
        Ok(held.chain(loads.map(|loads| error(loads, T::zero()))).fold(T::zero(), T::max))
    }

    /// After [`sample`](Self::sample): the share of the step at which the first trigger turns
    /// positive.
    pub(super) fn first_event(&mut self) -> Option<T> {
        let mut first: Option<T> = None;
        for index in 0..self.lookout.triggers.len() {
            let values = self.lookout.triggers[index];
            let Some((before, beyond)) = self.bracket(index, &values) else { continue };
            if first.is_some_and(|first| first <= before.0) {
                continue;
            }
            let share = if before.1 > T::zero() {
                T::zero()
            } else {
                let share = root::bracketed(|share| self.trigger_at(index, share), before, beyond);
                let search = RefCell::new(&mut *self);
                with_root_derivative(share, T::one(), |share| {
                    search.borrow_mut().trigger_at(index, share)
                })
            };
            if first.is_none_or(|first| share < first) {
                let parts = &self.equations.model.parts;
                let contact =
                    parts.get(index).map_or_else(|| index - parts.len(), |part| part.contact);
                (first, self.lookout.last_contact) = (Some(share), Some(contact));
            }
        }
        first
    }

    /// Two points with their values, between which a trigger first turns positive, even if only
    /// briefly.
    #[inline]
    fn bracket(&mut self, index: usize, values: &[T; 5]) -> Option<((T, T), (T, T))> {
        let point = |node: usize| (real::<T>(NODES[node]), values[node]);
        let below = values.iter().position(|&value| value > T::zero()).unwrap_or(5);
        let Some(highest) = (0..below).reduce(|a, b| if values[b] > values[a] { b } else { a })
        else {
            return Some((point(0), point(0)));
        };
        let slope = |node: usize| {
            (values[node + 1] - values[node]) * real(1.0 / (NODES[node + 1] - NODES[node]))
        };
        let middle = highest.clamp(1, 3);
        let bend = (slope(middle - 1) - slope(middle))
            * real(1.0 / (NODES[middle + 1] - NODES[middle - 1]));
        let leads_up_to_it = below < 5 && highest + 1 == below;
        if !leads_up_to_it && values[highest] + bend * real(HIGHEST_RISE) > T::zero() {
            let search = RefCell::new(&mut *self);
            let top = climb(
                &|share| search.borrow_mut().trigger_at(index, share),
                point(highest),
                real(GAP),
            );
            let before =
                (0..below).rfind(|&node| point(node).0 < top.0).filter(|_| top.1 > T::zero());
            if let Some(before) = before {
                return Some((point(before), top));
            }
        }
        (below < 5).then(|| (point(below - 1), point(below)))
    }

    fn trigger_at(&mut self, index: usize, share: T) -> T {
        let part = self.equations.model.parts.get(index);
        let is_stuck = part.is_some_and(|part| self.equations.modes.of(part) == Mode::Stuck);
        self.move_to(share, is_stuck, part.is_none())
            .map_or_else(|_| nan(), |()| self.trigger(index))
    }

    /// Works out the solution at `share`, and the held forces and the loads if they are needed.
    #[inline]
    fn move_to(&mut self, share: T, needs_forces: bool, needs_loads: bool) -> Result<()> {
        let (equations, time) = (self.equations, self.path.time + self.path.span * share);
        (self.path.at)(share, &mut self.lookout.y);
        if !needs_forces {
            return if needs_loads {
                equations.ask(time, &self.lookout.y, self.forces)
            } else {
                Ok(())
            };
        }
        equations.evaluate(time, &self.lookout.y, self.forces)?;
        equations.hold(time, self.forces)?;
        self.lookout.overloads.fill(None);
        for group in &equations.groups {
            let (parts, model) = (&group.members.parts, equations.model);
            let overload = group.share(model, self.forces).map_err(|cause| {
                cause.in_mechanism(Some(time), Some(model.parts[parts[0]].contact))
            })?;
            let margin = parts.iter().fold(T::zero(), |sum, &part| sum + self.margin(part));
            // The first part's trigger stands for the whole group.
            parts.iter().for_each(|&part| self.lookout.overloads[part] = Some(-T::one()));
            self.lookout.overloads[parts[0]] = Some(overload - margin);
        }
        Ok(())
    }

    #[inline(always)]
    fn trigger(&self, index: usize) -> T {
        let Equations { model, modes, .. } = self.equations;
        let Some(part) = model.parts.get(index) else {
            let contact = index - model.parts.len();
            return lift_off_trigger(modes.is_lifted[contact], self.forces.loads[contact]);
        };
        match modes.of(part) {
            Mode::Free => -T::one(),
            Mode::Stuck => self.lookout.overloads[index].unwrap_or_else(|| {
                part.overload(&self.forces.held, &self.forces.limits) - self.margin(index)
            }),
            // A dip past zero by less than the integration error does not count as a stop.
            Mode::Along(direction) => past_rest(
                direction,
                model.slip(part.rows[0], &self.lookout.y),
                self.lookout.rest_speeds[index],
            ),
            Mode::Offset(_) => {
                let (speed, offset) =
                    modes.speed_and_offset(part, &|row| model.slip(row, &self.lookout.y));
                self.lookout.rest_speeds[index].max(offset) * real(0.5) - speed
            }
        }
    }

    /// The overload at which a stuck part breaks away.
    fn margin(&self, part: usize) -> T {
        let (model, part) = (self.equations.model, &self.equations.model.parts[part]);
        let share = (model.tolerance * real(MARGIN))
            .max(real(LEAST_MARGIN))
            .max(epsilon::<T>() * real(64.0));
        let share = share * real(f64::from(1_u32 << self.lookout.false_alarms.min(MAX_DOUBLINGS)));
        let size =
            part.largest_limit(&self.forces.limits) + part.length(|row| self.forces.held[row]);
        let terms = part
            .length(|row| self.equations.restraint.holding_of(row).size_with(&self.forces.total));
        plain(size.max(terms) * share) + tiny::<T>()
    }
}
