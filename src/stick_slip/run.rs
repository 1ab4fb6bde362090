//! A finished simulation.

use alloc::vec::Vec;

use super::phases::Phases;
use super::results::State;
use super::settings::{check_time, even_times};
use super::{Energy, Event, EventKind, Sample, SpringBlock};
use crate::error::Result;
use crate::numerics::coords::{Coords, VectorOps, norm_by};
use crate::numerics::ode::record::DenseRecord;
use crate::numerics::scalar::{Real, real};

/// The motion of a [`SpringBlock`] over a whole run, which can be read at any time.
///
/// It neither borrows its law nor depends on the law's type.
///
/// ```
/// use friction_models::prelude::*;
/// use friction_models::EventKind;
///
/// let run = SpringBlock::new(1.0, 100.0, 0.01)?.simulate(&StaticKinetic::new(2.0_f64, 1.0)?, 10.0)?;
/// assert_eq!((run.events()[0].kind, run.events()[0].time), (EventKind::Breakaway, 2.0));
/// assert_eq!(run.at(1.0)?.friction_force, -1.0);
/// assert_eq!(run.samples(100).len(), 101);
/// assert!(run.energy().imbalance().abs() < 1e-14);
/// # Ok::<(), friction_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Run<T, V = T> {
    mass: T,
    stiffness: T,
    axes: usize,
    duration: T,
    /// The share of a period that a stick must last to be told from a graze.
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
        // In several dimensions a velocity that touches zero stays below the stick speed for
        // about the root of the tolerance.
        let shortest_stick =
            if block.axes() == 1 { T::zero() } else { block.tolerance().sqrt() * real(2.0) };
        Self {
            mass: block.mass(),
            stiffness: block.stiffness(),
            axes: block.axes(),
            duration,
            shortest_stick,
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

    /// The energy account of the whole run.
    pub fn energy(&self) -> Energy<T> {
        let (start, end) = (self.state_at(T::zero()), self.state_at(self.duration));
        let gain =
            |before: &V, after: &V| after.minus(before).inner(&after.added(before)) * real(0.5);
        let (drive_work, dissipated) = match &self.history {
            History::Exact(phases) => phases.work(self.duration),
            History::Integrated(integrated) => (integrated.drive_work, integrated.dissipated),
        };
        Energy {
            drive_work,
            stored: gain(&start.spring_force, &end.spring_force) / self.stiffness,
            kinetic: gain(&start.velocity, &end.velocity) * self.mass,
            dissipated,
        }
    }

    fn sample(&self, time: T) -> Sample<T, V> {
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

    /// The velocity at the highest speed between two events.
    pub(super) fn peak_velocity(&self, from: T, to: T) -> V {
        let record = match &self.history {
            History::Exact(phases) => return V::filled(1, phases.peak_velocity(from, to)),
            History::Integrated(integrated) => &integrated.record,
        };
        let (mut fastest, mut radius, mut top) = (from, T::zero(), T::zero());
        for (time, span, values) in record.nodes(from, to) {
            let speed = norm_by(self.axes, |axis| values[self.axes + axis]);
            if speed > top && time >= from && time <= to {
                (fastest, radius, top) = (time, span, speed);
            }
        }
        // The true peak lies within a step of the fastest node. The speed is flat there, so half
        // the digits of the time give all the digits of the speed.
        for _ in 0..f64::MANTISSA_DIGITS / 2 {
            radius *= real(0.5);
            for time in [(fastest - radius).max(from), (fastest + radius).min(to)] {
                let speed = self.state_at(time).velocity.length();
                if speed > top {
                    (fastest, top) = (time, speed);
                }
            }
        }
        self.state_at(fastest).velocity
    }
}
