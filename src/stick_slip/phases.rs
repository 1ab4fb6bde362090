//! A run in closed form: a list of sticks and slips that can be read at any time.

use alloc::vec::Vec;

use super::oscillator::{Oscillator, SlipState};
use super::results::State;
use crate::law::grip::line::LineFriction;
use crate::numerics::compensated;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{Real, real};

/// One stick or slip under a constant drive velocity, given by the state at its start.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Phase<T> {
    pub(super) time: T,
    /// How long it lasts, once that is known. It is stored because a slip can be shorter than the
    /// rounding of `time`.
    pub(super) length: T,
    pub(super) position: T,
    pub(super) velocity: T,
    pub(super) force: T,
    pub(super) drive: T,
    /// The direction of sliding, or zero while stuck.
    pub(super) direction: T,
}

/// A whole run in closed form.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Phases<T> {
    pub(super) mass: T,
    pub(super) stiffness: T,
    pub(super) damping: T,
    pub(super) friction: LineFriction<T>,
    pub(super) phases: Vec<Phase<T>>,
}

impl<T: Real> Phases<T> {
    pub(super) fn oscillator(&self, phase: &Phase<T>) -> Oscillator<T> {
        let (direction, resistance) = (phase.direction, self.friction.against(phase.direction));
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
    pub(super) fn advanced(&self, phase: &Phase<T>, span: T) -> Phase<T> {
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

    fn index_at(&self, time: T) -> usize {
        self.phases.partition_point(|phase| phase.time <= time).saturating_sub(1)
    }

    /// The phases from the one that holds or starts at `from` to the last that starts before `to`.
    fn between(&self, from: T, to: T) -> &[Phase<T>] {
        let before = |time: T| self.phases.partition_point(|phase| phase.time < time);
        &self.phases[before(from).min(self.index_at(from))..before(to)]
    }

    pub(super) fn state_at<V: Coords<T>>(&self, time: T) -> State<V> {
        let start = &self.phases[self.index_at(time)];
        let now = self.advanced(start, time - start.time);
        let resistance = self.friction.against(now.direction);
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
        let mut peak = T::zero();
        for phase in self.between(from, to).iter().filter(|phase| !phase.direction.is_zero()) {
            let (slip, span) = (self.oscillator(phase), phase.length);
            let top = slip.first_extreme(T::one()).map_or(span, |time| time.min(span));
            let speed = slip.at(top).velocity.max(slip.velocity);
            peak = if speed > peak.abs() { phase.direction * speed } else { peak };
        }
        peak
    }

    /// The drive's work and the heat.
    pub(super) fn work(&self) -> (T, T) {
        let work_and_heat = self.phases.iter().map(|phase| {
            let span = phase.length;
            if !phase.direction.is_zero() {
                return self.oscillator(phase).work(span);
            }
            let mean_force = (phase.force + self.advanced(phase, span).force) * real(0.5);
            (phase.drive * span * mean_force, T::zero())
        });
        let (mut work, mut heat) = ((T::zero(), T::zero()), (T::zero(), T::zero()));
        for part in work_and_heat {
            (work, heat) = (compensated::add(work, part.0), compensated::add(heat, part.1));
        }
        (work.0, heat.0)
    }
}

/// `phase` after a slip of length `span` that ended as given.
pub(super) fn slid<T: Real>(phase: &Phase<T>, span: T, end: SlipState<T>) -> Phase<T> {
    Phase {
        time: phase.time + span,
        position: phase.position + phase.direction * end.distance,
        velocity: phase.direction * end.velocity,
        force: phase.direction * end.force,
        ..*phase
    }
}
