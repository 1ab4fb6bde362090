//! Stick-slip cycles, read from a run's events.

use super::{EventKind, Run};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::Real;

/// One stick-slip cycle, from a breakaway to the next in the same direction.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cycle<T, V = T> {
    /// The time of the first breakaway.
    pub start: T,
    /// The length of the cycle.
    pub period: T,
    /// Cycles per unit of time.
    pub frequency: T,
    /// How far the block moves.
    pub jump: V,
    /// The time spent stuck.
    pub stick_time: T,
    /// The time spent sliding.
    pub slip_time: T,
    /// The share of the period spent stuck.
    pub stick_fraction: T,
    /// The spring's force at the breakaway that ends the cycle.
    ///
    /// With true sticking, that is the law's breakaway limit. With a smooth law or one with memory,
    /// a slip begins when the block [reaches the drive's speed](super::Event). This is then the
    /// peak of the spring's force, and includes the force that accelerates the block. That is of
    /// the order of `|V|·√(k·m)`, so with a stiff spring or a fast drive the peak is far above the
    /// limit.
    pub breakaway_force: V,
    /// The velocity at the highest speed.
    pub peak_velocity: V,
}

/// The number of recent cycles that decide whether stick-slip has ceased. One is too few, because
/// short and long cycles may alternate.
const RECENT_CYCLES: usize = 8;

impl<T: Real, V: Coords<T>> Run<T, V> {
    /// The run's last complete cycle. Cycles can differ, so ask [`regime`](Self::regime) whether
    /// this one is typical.
    ///
    /// `None` if there is none, or if stick-slip has ceased, with no breakaway for twice the
    /// longest of the last eight periods.
    pub fn cycle(&self) -> Option<Cycle<T, V>> {
        let recent = || (0..self.events().len()).rev().filter_map(|end| self.cycle_ending_at(end));
        let last = recent().next()?;
        let quiet = self.duration() - (last.start + last.period);
        recent()
            .take(RECENT_CYCLES)
            .any(|cycle| quiet <= cycle.period + cycle.period)
            .then_some(last)
    }

    /// Every complete cycle, in order.
    pub fn cycles(&self) -> impl Iterator<Item = Cycle<T, V>> {
        (0..self.events().len()).filter_map(|end| self.cycle_ending_at(end))
    }

    /// The cycles from the last one backwards, for as long as each ends where the next begins.
    pub(super) fn consecutive_cycles_from_last(&self) -> impl Iterator<Item = Cycle<T, V>> {
        let last = (0..self.events().len()).rev().find_map(|end| self.cycle_and_its_start(end));
        core::iter::successors(last, |(_, start)| self.cycle_and_its_start(*start))
            .map(|found| found.0)
    }

    fn cycle_ending_at(&self, end: usize) -> Option<Cycle<T, V>> {
        self.cycle_and_its_start(end).map(|found| found.0)
    }

    /// The cycle that ends at an event, and the index of the event that starts it.
    fn cycle_and_its_start(&self, end: usize) -> Option<(Cycle<T, V>, usize)> {
        let events = &self.events()[..=end];
        let last = Some(&events[end]).filter(|event| event.kind == EventKind::Breakaway)?;
        let heading = last.spring_force.heading();
        let start = events[..end].iter().rposition(|event| {
            event.kind == EventKind::Breakaway && event.spring_force.inner(&heading) > T::zero()
        })?;
        let first = &events[start];
        let sticks = events[start..].windows(2).filter(|pair| pair[0].kind == EventKind::Stop);
        let stick_time =
            sticks.fold(T::zero(), |total, pair| total + (pair[1].time - pair[0].time));
        let period = last.time - first.time;
        (stick_time > self.shortest_stick * period).then(|| {
            (
                Cycle {
                    start: first.time,
                    period,
                    frequency: T::one() / period,
                    jump: last.position.minus(&first.position),
                    stick_time,
                    slip_time: period - stick_time,
                    stick_fraction: stick_time / period,
                    breakaway_force: last.spring_force.clone(),
                    peak_velocity: self.peak_velocity(first.time, last.time),
                },
                start,
            )
        })
    }
}
