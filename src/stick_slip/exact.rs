//! The one-dimensional block against constant limits, solved from event to event.

use alloc::vec::Vec;

use super::drive::Leg;
use super::oscillator::{Oscillator, Progress};
use super::run::{History, Run, State};
use super::{Event, EventKind, SpringBlock};
use crate::error::{Error, Result};
use crate::law::DryLaw;
use crate::numerics::check::{self, Rule};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{Real, real, sign, to_f64};

/// What the law does against one direction of motion.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Resistance<T> {
    pub(super) breakaway: T,
    pub(super) kinetic: T,
    pub(super) viscous: T,
}

impl<T: Real> Resistance<T> {
    /// Reads a one-dimensional law at the given speed.
    pub(super) fn of<V: Coords<T>>(
        law: &dyn DryLaw<T, V>,
        direction: T,
        speed: T,
        load: T,
    ) -> Result<Self> {
        let heading = V::filled(1, direction);
        let kinetic =
            Rule::NonNegative.check("the law's limit", law.limits(&heading, speed, load).at(0))?;
        let breakaway = Rule::NonNegative
            .check("the law's breakaway limit", law.breakaway_limits(&heading, load).at(0))?;
        let mut viscous = [T::zero()];
        law.add_damping(&heading, &mut viscous);
        Ok(Self {
            breakaway: breakaway.max(kinetic),
            kinetic,
            viscous: Rule::NonNegative.check("the law's damping", viscous[0])?,
        })
    }
}

/// A stretch with one mode of contact and one drive velocity, by its start.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Phase<T> {
    time: T,
    position: T,
    velocity: T,
    force: T,
    drive: T,
    /// The direction of sliding, or zero while stuck.
    direction: T,
}

/// A whole run in closed form.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Phases<T> {
    mass: T,
    stiffness: T,
    damping: T,
    forward: Resistance<T>,
    backward: Resistance<T>,
    phases: Vec<Phase<T>>,
}

impl<T: Real> Phases<T> {
    fn resistance(&self, direction: T) -> &Resistance<T> {
        if direction < T::zero() { &self.backward } else { &self.forward }
    }

    fn oscillator(&self, phase: &Phase<T>) -> Oscillator<T> {
        let (direction, resistance) = (phase.direction, self.resistance(phase.direction));
        Oscillator {
            mass: self.mass,
            stiffness: self.stiffness,
            damping: self.damping + resistance.viscous,
            friction: resistance.kinetic,
            drive: direction * phase.drive,
            force: direction * phase.force,
            velocity: direction * phase.velocity,
        }
    }

    /// `phase` moved on by `span`.
    fn advanced(&self, phase: &Phase<T>, span: T) -> Phase<T> {
        if phase.direction.is_zero() {
            Phase {
                time: phase.time + span,
                force: phase.force + self.stiffness * (phase.drive * span),
                ..*phase
            }
        } else {
            slid(phase, span, self.oscillator(phase).at(span))
        }
    }

    /// The direction in which a block at rest sets off under `force`, or zero if it holds.
    fn departure(&self, force: T) -> T {
        if force.abs() > self.resistance(force).breakaway { sign(force) } else { T::zero() }
    }

    fn index_at(&self, time: T) -> usize {
        self.phases.partition_point(|phase| phase.time <= time).saturating_sub(1)
    }

    /// Each phase from the one at `from` on, with its length up to `to`.
    fn spans(&self, from: T, to: T) -> impl Iterator<Item = (&Phase<T>, T)> {
        (self.index_at(from)..=self.index_at(to)).map(move |index| {
            let end = self.phases.get(index + 1).map_or(to, |next| next.time.min(to));
            (&self.phases[index], end - self.phases[index].time)
        })
    }

    pub(super) fn state_at<V: Coords<T>>(&self, time: T) -> State<V> {
        let start = &self.phases[self.index_at(time)];
        let now = self.advanced(start, time - start.time);
        let resistance = self.resistance(now.direction);
        let held = if now.direction.is_zero() {
            now.force
        } else {
            now.direction * resistance.kinetic + resistance.viscous * now.velocity
        };
        let [position, velocity, spring_force, friction_force] =
            [now.position, now.velocity, now.force, T::zero() - held]
                .map(|value| V::filled(1, value));
        State { position, velocity, spring_force, friction_force }
    }

    /// The velocity of the largest magnitude between two events.
    pub(super) fn peak_velocity(&self, from: T, to: T) -> T {
        self.spans(from, to).filter(|(phase, _)| !phase.direction.is_zero()).fold(
            T::zero(),
            |peak, (phase, span)| {
                let slip = self.oscillator(phase);
                let top = slip.first_extreme(T::one()).map_or(span, |time| time.min(span));
                let speed = slip.at(top).velocity.max(slip.velocity);
                if speed > peak.abs() { phase.direction * speed } else { peak }
            },
        )
    }

    /// The drive's work and the heat.
    pub(super) fn work(&self, duration: T) -> (T, T) {
        self.spans(T::zero(), duration).fold(
            (T::zero(), T::zero()),
            |(work, heat), (phase, span)| {
                if phase.direction.is_zero() {
                    (
                        work + phase.drive
                            * span
                            * (phase.force + self.advanced(phase, span).force)
                            * real(0.5),
                        heat,
                    )
                } else {
                    let (more_work, more_heat) = self.oscillator(phase).work(span);
                    (work + more_work, heat + more_heat)
                }
            },
        )
    }
}

fn slid<T: Real>(phase: &Phase<T>, span: T, progress: Progress<T>) -> Phase<T> {
    Phase {
        time: phase.time + span,
        position: phase.position + phase.direction * progress.distance,
        velocity: phase.direction * progress.velocity,
        force: phase.direction * progress.force,
        ..*phase
    }
}

pub(super) fn simulate<T: Real, V: Coords<T>>(
    block: &SpringBlock<T, V>,
    law: &dyn DryLaw<T, V>,
    legs: &[Leg<'_, T, V>],
) -> Result<Run<T, V>> {
    let resistance = |direction: T| Resistance::of(law, direction, T::zero(), block.normal_load());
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
            forward: resistance(T::one())?,
            backward: resistance(-T::one())?,
            phases: Vec::new(),
        },
        now: Phase {
            time: T::zero(),
            position,
            velocity,
            force,
            drive: T::zero(),
            direction: sign(velocity),
        },
        events: Vec::new(),
        event_limit: block.event_limit(),
        last_slip: None,
    };
    if velocity.is_zero() && !solver.history.departure(force).is_zero() {
        solver.now.direction = sign(force);
        solver.record(EventKind::Breakaway)?;
    }
    for leg in legs {
        solver.follow(leg)?;
    }
    let duration = legs[legs.len() - 1].end;
    Ok(Run::new(block, duration, velocity.is_zero(), solver.events, History::Exact(solver.history)))
}

struct Solver<T, V> {
    history: Phases<T>,
    now: Phase<T>,
    events: Vec<Event<T, V>>,
    event_limit: usize,
    /// Every slip of a steady cycle starts alike, so its root is found once.
    last_slip: Option<(Oscillator<T>, T, Progress<T>)>,
}

impl<T: Real, V: Coords<T>> Solver<T, V> {
    fn follow(&mut self, leg: &Leg<'_, T, V>) -> Result<()> {
        self.now.drive = leg.velocity(T::zero()).at(0);
        let mut first_breakaway = None;
        let mut is_forecast = false;
        loop {
            self.history.phases.push(self.now);
            if !self.now.direction.is_zero() {
                check::no_overflow("motion", &self.history.oscillator(&self.now).coefficients())?;
            }
            let horizon = leg.end - self.now.time;
            let event = if self.now.direction.is_zero() {
                self.break_away(horizon)
            } else {
                self.stop(horizon)
            };
            let Some(kind) = event else {
                self.now = Phase { time: leg.end, ..self.history.advanced(&self.now, horizon) };
                return self.check_finite();
            };
            self.record(kind)?;
            if kind == EventKind::Breakaway && !is_forecast {
                if let Some((time, count)) = first_breakaway {
                    self.forecast(self.now.time - time, self.events.len() - count, leg.end)?;
                    is_forecast = true;
                }
                first_breakaway = Some((self.now.time, self.events.len()));
            }
        }
    }

    /// From one breakaway to the next all repeats, so the number of events to come is known.
    fn forecast(&mut self, period: T, events_per_cycle: usize, end: T) -> Result<()> {
        let cycles = to_f64((end - self.now.time) / period) as usize;
        let coming = cycles.saturating_mul(events_per_cycle);
        if coming > self.event_limit - self.events.len() {
            return Err(Error::TooManyEvents { limit: self.event_limit });
        }
        let room = coming.saturating_add(events_per_cycle + 1);
        let reserved =
            self.events.try_reserve(room).and_then(|()| self.history.phases.try_reserve(room));
        reserved.map_err(|_| Error::TooManyEvents { limit: self.events.capacity() })
    }

    fn break_away(&mut self, horizon: T) -> Option<EventKind> {
        let direction = Some(sign(self.now.drive)).filter(|direction| !direction.is_zero())?;
        let force = direction * self.history.resistance(direction).breakaway;
        let wait =
            ((force - self.now.force) / self.history.stiffness / self.now.drive).max(T::zero());
        (wait < horizon).then(|| {
            self.now = Phase { time: self.now.time + wait, force, direction, ..self.now };
            EventKind::Breakaway
        })
    }

    fn stop(&mut self, horizon: T) -> Option<EventKind> {
        let slip = self.history.oscillator(&self.now);
        let (span, progress) = match self.last_slip {
            Some((last, span, progress)) if last == slip => {
                Some((span, progress)).filter(|_| span <= horizon)?
            }
            _ => {
                let span = slip.stop_time(horizon)?;
                let end = slip.at(span);
                // A block that slows down feels less than the kinetic level, whatever rounding says.
                let progress =
                    Progress { velocity: T::zero(), force: end.force.min(slip.friction), ..end };
                self.last_slip = Some((slip, span, progress));
                (span, progress)
            }
        };
        let stopped = slid(&self.now, span, progress);
        self.now = Phase {
            velocity: T::zero(),
            direction: self.history.departure(stopped.force),
            ..stopped
        };
        Some(if self.now.direction.is_zero() { EventKind::Stop } else { EventKind::Reversal })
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
