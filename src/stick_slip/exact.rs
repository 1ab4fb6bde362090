//! The one-dimensional block against constant limits, solved from event to event.

use alloc::vec::Vec;

use super::drive::Segment;
use super::oscillator::{Oscillator, SlipState};
use super::phases::{Phase, Phases, slid};
use super::run::{History, Run};
use super::{Event, EventKind, SpringBlock};
use crate::error::{Error, Result};
use crate::law::DynDry;
use crate::law::grip::line::LineFriction;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::memory::reserve;
use crate::numerics::scalar::{Real, is_float, positive_part, sign, to_f64};
use crate::numerics::{check, compensated};

pub(super) fn simulate<T: Real, V: Coords<T>>(
    block: &SpringBlock<T, V>,
    law: &DynDry<'_, T, V>,
    segments: &[Segment<'_, T, V>],
) -> Result<Run<T, V>> {
    let (position, velocity) = (
        block.or_zero(block.initial_position()).at(0),
        block.or_zero(block.initial_velocity()).at(0),
    );
    let force = T::zero() - block.stiffness() * position;
    let mut solver = Solver {
        history: Phases {
            mass: block.mass(),
            stiffness: block.stiffness(),
            damping: block.damping(),
            friction: LineFriction::of(law, block.normal_load())?,
            phases: Vec::new(),
        },
        now: Phase {
            time: T::zero(),
            length: T::zero(),
            position,
            velocity,
            force,
            drive: T::zero(),
            direction: sign(velocity),
        },
        events: Vec::new(),
        event_limit: block.event_limit(),
        last_slip: None,
        lag: T::zero(),
        lost_travel: T::zero(),
    };
    if velocity.is_zero() && !solver.history.friction.departure(force).is_zero() {
        solver.now.direction = sign(force);
        solver.record(EventKind::Breakaway)?;
    }
    for segment in segments {
        solver.follow(segment)?;
    }
    let duration = segments[segments.len() - 1].end;
    Ok(Run::new(block, duration, velocity.is_zero(), solver.events, History::Exact(solver.history)))
}

struct Solver<T, V> {
    history: Phases<T>,
    now: Phase<T>,
    events: Vec<Event<T, V>>,
    event_limit: usize,
    /// The last slip, with its duration and end state. Every slip of a steady cycle starts from the
    /// same state, so its stop is solved for only once.
    last_slip: Option<(Oscillator<T>, T, SlipState<T>)>,
    /// The rounding errors of the summed time and position, for compensated summation. They are the
    /// same in every cycle, and would otherwise add up.
    lag: T,
    lost_travel: T,
}

impl<T: Real, V: Coords<T>> Solver<T, V> {
    fn follow(&mut self, segment: &Segment<'_, T, V>) -> Result<()> {
        self.now.drive = segment.velocity(T::zero()).at(0);
        let mut first_breakaway = None;
        let mut is_forecast = false;
        loop {
            let horizon = positive_part(segment.end - self.now.time - self.lag);
            self.history.phases.push(Phase { length: horizon, ..self.now });
            if !self.now.direction.is_zero() {
                check::no_overflow("motion", &self.history.oscillator(&self.now).coefficients())?;
            }
            let event = if self.now.direction.is_zero() {
                self.break_away(horizon)
            } else {
                self.stop(horizon)
            };
            let Some(kind) = event else {
                self.now = Phase { time: segment.end, ..self.history.advanced(&self.now, horizon) };
                self.lag = T::zero();
                return self.check_finite();
            };
            self.record(kind)?;
            if kind == EventKind::Breakaway && !is_forecast {
                if let Some((time, count)) = first_breakaway {
                    self.forecast(self.now.time - time, self.events.len() - count, segment.end)?;
                    is_forecast = true;
                }
                first_breakaway = Some((self.now.time, self.events.len()));
            }
        }
    }

    /// Refuses a run that will pass the event limit, or else reserves its memory. The motion
    /// repeats from one breakaway to the next, so the number of events to come is known.
    fn forecast(&mut self, period: T, events_per_cycle: usize, end: T) -> Result<()> {
        let cycles = to_f64((end - self.now.time) / period) as usize;
        let coming = cycles.saturating_mul(events_per_cycle);
        if coming > self.event_limit - self.events.len() {
            return Err(Error::TooManyEvents { limit: self.event_limit });
        }
        let room = coming.saturating_add(events_per_cycle + 1);
        reserve(&mut self.events, room, "the list of events")?;
        reserve(&mut self.history.phases, room, "the record of the run")
    }

    fn break_away(&mut self, horizon: T) -> Option<EventKind> {
        let direction = Some(sign(self.now.drive)).filter(|direction| !direction.is_zero())?;
        let Phases { friction, stiffness, .. } = &self.history;
        let force = direction * friction.against(direction).breakaway;
        // Dividing by the stiffness and the velocity in turn keeps their product from overflowing.
        let wait =
            friction.holding_time(self.now.force, direction * *stiffness) / self.now.drive.abs();
        (wait < horizon).then(|| {
            self.now = Phase { time: self.end_phase(wait), force, direction, ..self.now };
            EventKind::Breakaway
        })
    }

    fn stop(&mut self, horizon: T) -> Option<EventKind> {
        let slip = self.history.oscillator(&self.now);
        let (span, stop) = match self.last_slip {
            // Dual numbers that compare equal may still differ in their derivatives.
            Some((last, span, stop)) if is_float::<T>() && last == slip => {
                Some((span, stop)).filter(|_| span <= horizon)?
            }
            _ => {
                let span = slip.stop_time(horizon)?;
                let end = slip.at(span);
                // A block that is slowing down has a spring force below the kinetic level. The
                // `min` keeps rounding from breaking that.
                let stop =
                    SlipState { velocity: T::zero(), force: end.force.min(slip.friction), ..end };
                self.last_slip = Some((slip, span, stop));
                (span, stop)
            }
        };
        let stopped = slid(&self.now, span, stop);
        let travel = self.now.direction * stop.distance;
        let position;
        (position, self.lost_travel) =
            compensated::add((self.now.position, self.lost_travel), travel);
        self.now = Phase {
            time: self.end_phase(span),
            position,
            velocity: T::zero(),
            direction: self.history.friction.departure(stopped.force),
            ..stopped
        };
        Some(if self.now.direction.is_zero() { EventKind::Stop } else { EventKind::Reversal })
    }

    /// Ends the present phase after `length`, and gives the time then.
    #[inline(always)]
    fn end_phase(&mut self, length: T) -> T {
        self.history.phases.last_mut().expect("a phase has begun").length = length;
        let time;
        (time, self.lag) = compensated::add((self.now.time, self.lag), length);
        // A negative lag must not turn the clock back.
        time.max(self.now.time)
    }

    fn check_finite(&self) -> Result<()> {
        check::no_overflow("motion", &[self.now.position, self.now.velocity, self.now.force])
    }

    fn record(&mut self, kind: EventKind) -> Result<()> {
        self.check_finite()?;
        if self.events.len() == self.event_limit {
            return Err(Error::TooManyEvents { limit: self.event_limit });
        }
        let Phase { time, position, force, .. } = self.now;
        self.events.push(Event {
            kind,
            time,
            position: V::filled(1, position),
            spring_force: V::filled(1, force),
        });
        Ok(())
    }
}
