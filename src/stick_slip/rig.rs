//! What the integrated simulations share: the block's mechanics and the record of its motion.
//!
//! The ODE state is the spring's extension, the velocity, and then the law's own state. The
//! extension stays small where the position grows, so it is the better one to control errors on.

use alloc::vec::Vec;

use super::drive::Leg;
use super::run::{History, Run, Stepped};
use super::{Event, EventKind, SpringBlock};
use crate::error::{Error, Result};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::rodas::{Rodas, Step, System};
use crate::numerics::scalar::{Real, epsilon, real, to_f64};
use crate::numerics::track::{NODES, Track, WEIGHTS};

/// The block on one leg of its drive.
pub(super) struct Rig<'a, T, V> {
    pub(super) block: &'a SpringBlock<T, V>,
    pub(super) leg: &'a Leg<'a, T, V>,
    pub(super) inverse_mass: T,
    /// The speed below which errors count as absolute.
    speed_floor: T,
    inverse_frequency: T,
    /// The speed per extension below which the forces' rounding would pass the tolerance.
    noise_gain: T,
}

impl<'a, T: Real, V: Coords<T>> Rig<'a, T, V> {
    pub(super) fn new(block: &'a SpringBlock<T, V>, leg: &'a Leg<'a, T, V>) -> Self {
        let frequency = block.frequency();
        let released = block.or_zero(block.initial_velocity()).length()
            + block.or_zero(block.initial_position()).length() * frequency;
        let speed_floor = [leg.speed, released]
            .into_iter()
            .find(|speed| *speed > T::zero())
            .unwrap_or_else(T::one);
        let noise_gain =
            frequency * (epsilon::<T>() * real(50.0) / block.tolerance()).min(T::one());
        Self {
            block,
            leg,
            inverse_mass: T::one() / block.mass(),
            speed_floor,
            inverse_frequency: T::one() / frequency,
            noise_gain,
        }
    }

    #[inline(always)]
    pub(super) fn extension(&self, y: &impl Coords<T>) -> V {
        V::from_axes(self.block.axes(), |axis| y.at(axis))
    }

    #[inline(always)]
    pub(super) fn velocity(&self, y: &impl Coords<T>) -> V {
        V::from_axes(self.block.axes(), |axis| y.at(self.block.axes() + axis))
    }

    pub(super) fn set_velocity(&self, y: &mut impl Coords<T>, velocity: &V) {
        y.components_mut()[self.block.axes()..][..velocity.dim()]
            .copy_from_slice(velocity.components());
    }

    /// The force of spring and damper.
    #[inline(always)]
    pub(super) fn applied_force(&self, y: &impl Coords<T>) -> V {
        self.extension(y).zipped(&self.velocity(y), |extension, velocity| {
            self.block.stiffness() * extension - self.block.damping() * velocity
        })
    }

    /// Writes the rates of the extension and the velocity.
    #[inline(always)]
    pub(super) fn write_rates<Y: Coords<T>>(&self, time: T, y: &Y, friction: &V, rate: &mut Y) {
        let (axes, drive, applied) =
            (self.block.axes(), self.leg.velocity(time), self.applied_force(y));
        for axis in 0..axes {
            rate.components_mut()[axis] = drive.at(axis) - y.at(axes + axis);
            rate.components_mut()[axes + axis] =
                (applied.at(axis) + friction.at(axis)) * self.inverse_mass;
        }
    }

    /// The speed that the tolerance is relative to while the block is slow.
    #[inline(always)]
    pub(super) fn slow_speed(&self, y: &impl Coords<T>) -> T {
        self.speed_floor.max(self.extension(y).length() * self.noise_gain)
    }

    /// The error scale of each component, given that of the velocity and of the law's state.
    #[inline(always)]
    pub(super) fn scale<Y: Coords<T>>(&self, y: &Y, speed: T, state: impl Fn(usize) -> T) -> Y {
        let axes = self.block.axes();
        let extension = self.extension(y).length().max(self.speed_floor * self.inverse_frequency);
        Y::from_axes(y.dim(), |i| {
            if i < axes {
                extension
            } else if i < 2 * axes {
                speed
            } else {
                state(i - 2 * axes)
            }
        })
    }

    #[inline(always)]
    pub(super) fn time_slope<Y: Coords<T>>(&self, time: T, span: T, y: &Y) -> Option<Y> {
        let acceleration = self.leg.acceleration(time, span)?;
        Some(Y::from_axes(y.dim(), |i| {
            if i < acceleration.dim() { acceleration.at(i) } else { T::zero() }
        }))
    }
}

/// A simulation under way.
pub(super) struct Journey<T, V, Y> {
    pub(super) time: T,
    pub(super) y: Y,
    position: V,
    solver: Rodas<T, Y>,
    events: Vec<Event<T, V>>,
    history: Stepped<T>,
}

impl<T: Real, V: Coords<T>, Y: Coords<T>> Journey<T, V, Y> {
    pub(super) fn new(block: &SpringBlock<T, V>, position: V, velocity: &V, state: &[T]) -> Self {
        let axes = block.axes();
        let y = Y::from_axes(2 * axes + state.len(), |i| {
            if i < axes {
                T::zero() - position.at(i)
            } else if i < 2 * axes {
                velocity.at(i - axes)
            } else {
                state[i - 2 * axes]
            }
        });
        let history =
            Stepped { track: Track::new(4 * axes), drive_work: T::zero(), dissipated: T::zero() };
        Self {
            time: T::zero(),
            y,
            position,
            solver: fresh_solver(block),
            events: Vec::new(),
            history,
        }
    }

    /// Whether the leg goes on. A run of no duration still records one step.
    pub(super) fn is_on(&self, leg: &Leg<'_, T, V>) -> bool {
        self.time < leg.end || self.history.track.len() == 0
    }

    /// Forgets the step size, which suited the equations before an event.
    pub(super) fn restart(&mut self, block: &SpringBlock<T, V>) {
        self.solver = fresh_solver(block);
    }

    /// Finds the next step, without taking it yet.
    #[inline]
    pub(super) fn propose(
        &mut self,
        rig: &Rig<'_, T, V>,
        system: &impl System<T, Y>,
    ) -> Result<Step<T, Y>> {
        let (limit, time) = (rig.block.step_limit(), to_f64(self.time));
        if self.history.track.len() >= limit {
            return Err(Error::TooManySteps { limit, time });
        }
        let step = self.solver.advance(
            system,
            self.time,
            &self.y,
            (rig.leg.end - self.time).min(rig.leg.longest_step),
        );
        rig.leg.check()?;
        step.ok_or(Error::ToleranceNotMet { time })
    }

    /// Takes the first `share` of a step, and records it.
    #[inline]
    pub(super) fn take(
        &mut self,
        rig: &Rig<'_, T, V>,
        step: &Step<T, Y>,
        share: T,
        friction: impl Fn(&Y) -> V,
    ) -> Result<()> {
        let (block, span) = (rig.block, step.span * share);
        self.history.track.open(self.time, span);
        let (mut position, mut is_finite) = (self.position.clone(), true);
        for (node, weight) in NODES.into_iter().zip(WEIGHTS) {
            let elapsed = span * real(node);
            self.y = step.at(share * real(node));
            let (velocity, spring_force, friction) = (
                rig.velocity(&self.y),
                rig.extension(&self.y).scaled(block.stiffness()),
                friction(&self.y),
            );
            position = self.position_within(rig, step, elapsed, &self.y);
            for values in [&position, &velocity, &spring_force, &friction] {
                self.history.track.extend(values.components());
            }
            is_finite &= velocity.all_finite()
                && spring_force.all_finite()
                && friction.all_finite()
                && position.all_finite();
            let weight = span * real(weight);
            self.history.drive_work +=
                weight * spring_force.inner(&rig.leg.velocity(self.time + elapsed));
            self.history.dissipated +=
                weight * velocity.scaled(block.damping()).minus(&friction).inner(&velocity);
        }
        self.position = position;
        self.time = if span >= rig.leg.end - self.time { rig.leg.end } else { self.time + span };
        rig.leg.check()?;
        if is_finite { Ok(()) } else { Err(Error::Overflow { name: "motion" }) }
    }

    /// The position at the point `y`, which lies `elapsed` into a step that is not yet taken.
    #[inline(always)]
    fn position_within(&self, rig: &Rig<'_, T, V>, step: &Step<T, Y>, elapsed: T, y: &Y) -> V {
        let (axes, travel) = (rig.block.axes(), rig.leg.travel(self.time, elapsed));
        V::from_axes(axes, |axis| {
            let is_held =
                step.start.at(axes + axis).is_zero() && step.end.at(axes + axis).is_zero();
            self.position.at(axis)
                + if is_held {
                    T::zero()
                } else {
                    travel.at(axis) - (y.at(axis) - step.start.at(axis))
                }
        })
    }

    /// An event at `share` of a step that is not yet taken.
    pub(super) fn event_within(
        &self,
        rig: &Rig<'_, T, V>,
        step: &Step<T, Y>,
        share: T,
        kind: EventKind,
    ) -> Event<T, V> {
        let (elapsed, y) = (step.span * share, step.at(share));
        let spring_force = rig.extension(&y).scaled(rig.block.stiffness());
        Event {
            kind,
            time: (self.time + elapsed).min(rig.leg.end),
            position: self.position_within(rig, step, elapsed, &y),
            spring_force,
        }
    }

    pub(super) fn record_now(&mut self, rig: &Rig<'_, T, V>, kind: EventKind) -> Result<()> {
        let spring_force = rig.extension(&self.y).scaled(rig.block.stiffness());
        self.record(
            rig.block,
            Event { kind, time: self.time, position: self.position.clone(), spring_force },
        )
    }

    pub(super) fn record(&mut self, block: &SpringBlock<T, V>, event: Event<T, V>) -> Result<()> {
        if self.events.len() == block.event_limit() {
            return Err(Error::TooManyEvents { limit: block.event_limit() });
        }
        self.events.push(event);
        Ok(())
    }

    pub(super) fn finish(self, block: &SpringBlock<T, V>, starts_stuck: bool) -> Run<T, V> {
        Run::new(block, self.time, starts_stuck, self.events, History::Stepped(self.history))
    }
}

fn fresh_solver<T: Real, V: Coords<T>, Y: Coords<T>>(block: &SpringBlock<T, V>) -> Rodas<T, Y> {
    Rodas::new(block.tolerance(), real(1e-3 / to_f64(block.frequency())))
}
