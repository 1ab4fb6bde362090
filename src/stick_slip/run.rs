//! The finished run of a spring-block, and the queries on it.

use alloc::vec::Vec;

use super::phases::Phases;
use super::results::State;
use super::settings::{check_time, even_times};
use super::{Energy, Event, EventKind, Sample, SpringBlock};
use crate::error::Result;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::ode::record::{DenseRecord, NODES};
use crate::numerics::root;
use crate::numerics::scalar::{Real, epsilon, real, with_root_derivative};

/// The scale, in step lengths, of the finite difference that gives a dual number the derivative of
/// a peak's time. It is wide because the slope that it differences is itself a finite difference,
/// and so is noisy.
const SUMMIT_WIDTH: f64 = 100.0;

/// The motion of a [`SpringBlock`] over a whole run, which can be read at any time.
///
/// It neither borrows its law nor depends on the law's type.
///
/// ```
/// use friction_models::prelude::*;
/// use friction_models::EventKind;
///
/// let floor = StaticKinetic::new(2.0_f64, 1.0)?;
/// let run = SpringBlock::new(1.0, 100.0, 0.01)?.simulate(&floor, 10.0)?;
/// assert_eq!((run.events()[0].kind, run.events()[0].time), (EventKind::Breakaway, 2.0));
/// assert_eq!(run.at(1.0)?.friction_force, -1.0);
/// assert_eq!(run.samples(100).len(), 101);
/// assert!(run.energy().imbalance().abs() < 1e-14);
/// # Ok::<(), friction_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Run<T, V = T> {
    mass: T,
    pub(super) stiffness: T,
    pub(super) tolerance: T,
    axes: usize,
    duration: T,
    /// The share of a period that a stick must last to make a cycle. In a shorter one the velocity
    /// has only touched zero.
    pub(super) shortest_stick: T,
    starts_stuck: bool,
    events: Vec<Event<T, V>>,
    history: History<T>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum History<T> {
    Exact(Phases<T>),
    Integrated(Integrated<T>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Integrated<T> {
    /// The fields of [`State`], in order.
    pub(super) record: DenseRecord<T>,
    pub(super) drive_work: T,
    pub(super) dissipated: T,
}

impl<T: Real, V: Coords<T>> Run<T, V> {
    pub(super) fn new(
        block: &SpringBlock<T, V>,
        duration: T,
        starts_stuck: bool,
        events: Vec<Event<T, V>>,
        history: History<T>,
    ) -> Self {
        Self {
            mass: block.mass(),
            stiffness: block.stiffness(),
            tolerance: block.tolerance(),
            axes: block.axes(),
            duration,
            shortest_stick: T::zero(),
            starts_stuck,
            events,
            history,
        }
    }

    /// The length of the run.
    pub fn duration(&self) -> T {
        self.duration
    }

    /// Every change between sticking and sliding, in order.
    pub fn events(&self) -> &[Event<T, V>] {
        &self.events
    }

    /// The state and the forces at `time`. At an event, those just after it.
    ///
    /// # Errors
    /// The time is outside the run.
    pub fn at(&self, time: T) -> Result<Sample<T, V>> {
        Ok(self.sample(check_time(time, self.duration)?))
    }

    /// `intervals + 1` samples at even times, from the start to the end.
    pub fn samples(&self, intervals: usize) -> impl ExactSizeIterator<Item = Sample<T, V>> {
        even_times(self.duration, intervals).map(|time| self.sample(time))
    }

    /// The energy account of the whole run. An energy beyond the scalar's range, as from a speed of
    /// 1e200, is infinite or NaN.
    pub fn energy(&self) -> Energy<T> {
        let (start, end) = (self.state_at(T::zero()), self.state_at(self.duration));
        let gain =
            |before: &V, after: &V| after.minus(before).inner(&after.added(before)) * real(0.5);
        let (drive_work, dissipated) = match &self.history {
            History::Exact(phases) => phases.work(),
            History::Integrated(integrated) => (integrated.drive_work, integrated.dissipated),
        };
        Energy {
            drive_work,
            stored: gain(&start.spring_force, &end.spring_force) / self.stiffness,
            kinetic: gain(&start.velocity, &end.velocity) * self.mass,
            dissipated,
        }
    }

    pub(super) fn sample(&self, time: T) -> Sample<T, V> {
        let State { position, velocity, spring_force, friction_force } = self.state_at(time);
        let past = &self.events[..self.events.partition_point(|event| event.time <= time)];
        let stuck = past.last().map_or(self.starts_stuck, |event| event.kind == EventKind::Stop);
        let drive_position =
            position.zipped(&spring_force, |position, force| position + force / self.stiffness);
        Sample { time, position, velocity, drive_position, spring_force, friction_force, stuck }
    }

    fn state_at(&self, time: T) -> State<V> {
        match &self.history {
            History::Exact(phases) => phases.state_at(time),
            History::Integrated(integrated) => {
                let channel = integrated.record.at(time);
                let [position, velocity, spring_force, friction_force] = [0, 1, 2, 3]
                    .map(|field| V::from_axes(self.axes, |axis| channel(field * self.axes + axis)));
                State { position, velocity, spring_force, friction_force }
            }
        }
    }

    /// The start of each step, from the last backwards. A closed form has none.
    pub(super) fn step_times_from_end(&self) -> impl Iterator<Item = T> {
        let record = if let History::Integrated(integrated) = &self.history {
            Some(&integrated.record)
        } else {
            None
        };
        record
            .into_iter()
            .flat_map(|record| (0..record.len()).rev().map(|step| record.step(step).0))
    }

    /// The velocity at the highest speed between two events.
    pub(super) fn peak_velocity(&self, from: T, to: T) -> V {
        match &self.history {
            History::Exact(phases) => V::filled(1, phases.peak_velocity(from, to)),
            History::Integrated(_) => self.velocity_with_most(V::length, from, to),
        }
    }

    /// The velocity at which `measure` peaks between two times of an integrated run.
    ///
    /// The search works in shares of steps rather than in absolute time, because late in a run a
    /// whole slip can be shorter than the rounding of the time.
    pub(super) fn velocity_with_most(&self, measure: impl Fn(&V) -> T, from: T, to: T) -> V {
        let mut best = self.state_at(from).velocity;
        let History::Integrated(Integrated { record, .. }) = &self.history else { return best };
        let at_node = |step: usize, node: usize| {
            measure(&V::copied_from(&record.node(step, node)[self.axes..2 * self.axes]))
        };
        let (mut top, mut top_step) = (measure(&best), None);
        for (step, first, last) in record.steps_between(from, to) {
            for node in (0..NODES.len()).filter(|&node| (first..=last).contains(&real(NODES[node])))
            {
                if top_step.is_none() || at_node(step, node) > top {
                    (top, top_step) = (at_node(step, node), Some(step));
                }
            }
        }
        // The true peak lies within one step of the highest node, or at `to`, which need not be a
        // node.
        let is_near = |step: usize| top_step.is_none_or(|top| step.abs_diff(top) <= 1);
        let near = record.steps_between(from, to).filter(|part| is_near(part.0));
        for (step, first, last) in near.chain(record.steps_between(from, to).next_back()) {
            let velocity = |share: T| {
                let channel = record.within(step, share);
                V::from_axes(self.axes, |axis| channel(self.axes + axis))
            };
            let found = velocity(summit(|share| measure(&velocity(share)), first, last));
            if measure(&found) > measure(&best) {
                best = found;
            }
        }
        best
    }
}

/// Where `height`, a quartic or nearly so, is greatest between two shares of a step.
fn summit<T: Real>(height: impl Fn(T) -> T, first: T, last: T) -> T {
    let spread = epsilon::<T>().cbrt();
    let slope = |share: T| height(share + spread) - height(share - spread);
    let points = NODES.map(|node| first + (last - first) * real(node)).map(|at| (at, slope(at)));
    let tops = points
        .windows(2)
        .filter(|pair| pair[0].1 > T::zero() && pair[1].1 <= T::zero())
        .map(|pair| {
            with_root_derivative(
                root::bracketed(slope, pair[0], pair[1]),
                real(SUMMIT_WIDTH),
                slope,
            )
        });
    tops.chain([last]).fold(first, |best, at| if height(at) > height(best) { at } else { best })
}
