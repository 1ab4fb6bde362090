//! The block against any dry law, integrated between located events.

use super::drive::Leg;
use super::rig::{Journey, Rig};
use super::{EventKind, Run, SpringBlock};
use crate::error::Result;
use crate::law::DryLaw;
use crate::numerics::check::{self, Rule};
use crate::numerics::coords::{Coords, Square, VectorOps};
use crate::numerics::difference;
use crate::numerics::ellipsoid;
use crate::numerics::linear::MatrixOps;
use crate::numerics::rodas::System;
use crate::numerics::scalar::{Real, huge, positive_part, real, sign, to_f64};

#[derive(Clone, Copy, PartialEq)]
enum Mode<T> {
    /// At rest on every axis with friction.
    Held,
    /// Sliding on the only axis, in this direction.
    Along(T),
    /// Sliding in several dimensions.
    Gliding,
}

/// The block and its law, in one mode of contact.
struct Contact<'a, T: Real, V: Coords<T>> {
    rig: Rig<'a, T, V>,
    law: &'a dyn DryLaw<T, V>,
    frame: Option<V::Matrix>,
    /// 1 on each of the law's axes that has friction, and 0 on the others.
    grip: V,
    mode: Mode<T>,
}

pub(super) fn simulate<T: Real, V: Coords<T>, Y: Coords<T>>(
    block: &SpringBlock<T, V>,
    law: &dyn DryLaw<T, V>,
    legs: &[Leg<'_, T, V>],
) -> Result<Run<T, V>> {
    let (axes, velocity) = (block.axes(), block.or_zero(block.initial_velocity()));
    let limits = law.breakaway_limits(&legs[0].velocity(T::zero()).heading(), block.normal_load());
    check::length("the law's limits", axes, limits.dim())?;
    Rule::NonNegative.check_each("the law's breakaway limit", limits.components())?;
    // An axis that lets go entirely would leave the others to stick and slip on their own.
    let kinetic =
        law.limits(&V::filled(axes, T::one()).heading(), huge::<T>().sqrt(), block.normal_load());
    check::length("the law's limits", axes, kinetic.dim())?;
    if !kinetic.all_zero() {
        let rule = "positive where breakaway is, to be simulated in several dimensions";
        check::require_each("kinetic", kinetic.components(), rule, |axis, level| {
            !level.is_zero() || limits.at(axis).is_zero()
        })?;
    }
    let grip = limits.mapped(|limit| if axes == 1 { T::one() } else { sign(limit) });
    let mut contact = Contact {
        rig: Rig::new(block, &legs[0]),
        law,
        frame: law.frame(),
        grip,
        mode: Mode::Gliding,
    };
    let mut journey =
        Journey::<T, V, Y>::new(block, block.or_zero(block.initial_position()), &velocity, &[]);

    let starts_stuck = contact.can_stick()
        && contact.gripped(&velocity).length()
            <= if axes == 1 { T::zero() } else { contact.stick_speed(&journey.y) };
    if starts_stuck {
        contact.come_to_rest(&mut journey.y);
        if contact.mode != Mode::Held {
            journey.record_now(&contact.rig, EventKind::Breakaway)?;
        }
    } else if axes == 1 {
        contact.mode = Mode::Along(sign(velocity.at(0)));
    }
    for leg in legs {
        contact.rig = Rig::new(block, leg);
        while journey.is_on(leg) {
            contact.advance(&mut journey)?;
        }
    }
    Ok(journey.finish(block, starts_stuck))
}

/// Whether a block that sets off from rest in `direction` comes to rest again on this leg.
pub(super) fn first_slip_ends<T: Real>(
    block: &SpringBlock<T>,
    law: &dyn DryLaw<T>,
    leg: &Leg<'_, T, T>,
    direction: T,
) -> Result<bool> {
    let contact = Contact {
        rig: Rig::new(block, leg),
        law,
        frame: None,
        grip: T::one(),
        mode: Mode::Along(direction),
    };
    let mut journey = Journey::<T, T, [T; 2]>::new(
        block,
        block.or_zero(block.initial_position()),
        &T::zero(),
        &[],
    );
    let (mut has_moved, mut has_slowed) = (false, false);
    while journey.is_on(leg) {
        let step = journey.propose(&contact.rig, &contact)?;
        has_moved |= direction * step.start[1] > contact.stick_speed(&step.start);
        if has_moved && step.first_crossing(|y| contact.trigger(y)).is_some() {
            return Ok(true);
        }
        let gain = direction * (step.end[1] - step.start[1]);
        if has_slowed && gain > T::zero() {
            break;
        }
        has_slowed |= gain < -contact.stick_speed(&step.end);
        journey.take(&contact.rig, &step, T::one(), |y| contact.friction(y))?;
    }
    Ok(false)
}

impl<T: Real, V: Coords<T>> Contact<'_, T, V> {
    /// Takes one step, up to the next event if there is one within it.
    fn advance<Y: Coords<T>>(&mut self, journey: &mut Journey<T, V, Y>) -> Result<()> {
        let step = journey.propose(&self.rig, self)?;
        let event = if self.can_stick() { step.first_crossing(|y| self.trigger(y)) } else { None };
        journey.take(&self.rig, &step, event.unwrap_or_else(T::one), |y| self.friction(y))?;
        if event.is_none() {
            return Ok(());
        }
        journey.restart(self.rig.block);
        if self.mode == Mode::Held {
            // With a limit of zero the force at the event has no direction yet.
            let force = Some(self.loading(&journey.y))
                .filter(|force| !force.all_zero())
                .unwrap_or_else(|| self.loading(&step.end));
            self.set_off(&mut journey.y, &force);
            return journey.record_now(&self.rig, EventKind::Breakaway);
        }
        let before = self.mode;
        self.come_to_rest(&mut journey.y);
        if self.mode == before && before != Mode::Gliding {
            // Rounding at breakaway: the block goes on as it was.
            return Ok(());
        }
        journey.record_now(
            &self.rig,
            if self.mode == Mode::Held { EventKind::Stop } else { EventKind::Reversal },
        )
    }

    fn can_stick(&self) -> bool {
        !self.grip.all_zero()
    }

    fn to_local(&self, world: &V) -> V {
        self.frame.as_ref().map_or_else(|| world.clone(), |frame| world.transformed_back(frame))
    }

    fn to_world(&self, local: V) -> V {
        self.frame.as_ref().map(|frame| local.transformed(frame)).unwrap_or(local)
    }

    /// The part of a vector that lies along the axes with friction.
    fn gripped(&self, world: &V) -> V {
        if self.grip.components().iter().all(|grip| !grip.is_zero()) {
            return world.clone();
        }
        self.to_world(self.to_local(world).zipped(&self.grip, |value, grip| value * grip))
    }

    /// The speed that cannot be told from rest at this tolerance.
    fn stick_speed(&self, y: &impl Coords<T>) -> T {
        let margin = if self.grip.dim() == 1 { T::one() } else { real(10.0) };
        self.rig.block.tolerance() * self.rig.slow_speed(y) * margin
    }

    fn viscous_force(&self, heading: &V, velocity: &V) -> V {
        let mut damping = V::Matrix::zeroed(velocity.dim());
        self.law.add_damping(heading, damping.entries_mut());
        velocity.transformed(&damping).mapped(|drag| T::zero() - drag)
    }

    /// The force that dry friction must hold while the block is at rest.
    fn loading(&self, y: &impl Coords<T>) -> V {
        let velocity = self.rig.velocity(y);
        self.gripped(
            &self
                .rig
                .applied_force(y)
                .add_scaled(T::one(), &self.viscous_force(&velocity.heading(), &velocity)),
        )
    }

    fn breakaway_limits(&self, force: &V) -> V {
        self.law.breakaway_limits(&force.heading(), self.rig.block.normal_load())
    }

    /// Positive where `force` is more than friction can hold.
    fn overload(&self, force: &V) -> T {
        let limits = self.breakaway_limits(force);
        if force.dim() == 1 {
            force.length() - limits.at(0)
        } else {
            ellipsoid::utilisation(&limits, &self.to_local(force)) - T::one()
        }
    }

    /// Turns positive when the mode ends.
    fn trigger(&self, y: &impl Coords<T>) -> T {
        match self.mode {
            Mode::Held => self.overload(&self.loading(y)),
            // A velocity that only touches zero, within the tolerance, does not stop.
            Mode::Along(direction) => -direction * self.rig.velocity(y).at(0) - self.stick_speed(y),
            Mode::Gliding => self.stick_speed(y) - self.gripped(&self.rig.velocity(y)).length(),
        }
    }

    fn come_to_rest(&mut self, y: &mut impl Coords<T>) {
        let velocity = self.rig.velocity(y);
        self.rig.set_velocity(y, &velocity.minus(&self.gripped(&velocity)));
        let force = self.loading(y);
        self.mode = Mode::Held;
        if self.overload(&force) > T::zero() {
            self.set_off(y, &force);
        }
    }

    fn set_off(&mut self, y: &mut impl Coords<T>, force: &V) {
        if force.dim() == 1 {
            // On a falling curve, rest at breakaway is an unstable balance that rounding can keep
            // up for ever. A start far below the tolerance tips it.
            let direction = if force.at(0) < T::zero() { -T::one() } else { T::one() };
            self.rig.set_velocity(y, &V::filled(1, direction * self.stick_speed(y) * real(0.01)));
            self.mode = Mode::Along(direction);
            return;
        }
        // Friction has no direction at rest, so the block gets a start at the level of the
        // tolerance, along the ellipsoid's normal. The direction then corrects itself at once.
        let limits = self.breakaway_limits(force);
        let by_limits = |vector: V| {
            vector
                .zipped(
                    &limits,
                    |value, limit| if limit.is_zero() { T::zero() } else { value / limit },
                )
                .heading()
        };
        let normal = self.to_world(by_limits(by_limits(self.to_local(force))));
        self.rig.set_velocity(
            y,
            &self.rig.velocity(y).add_scaled(self.stick_speed(y) * real(2.0), &normal),
        );
        self.mode = Mode::Gliding;
    }

    fn friction(&self, y: &impl Coords<T>) -> V {
        let (velocity, load) = (self.rig.velocity(y), self.rig.block.normal_load());
        match self.mode {
            Mode::Held => {
                self.viscous_force(&velocity.heading(), &velocity).minus(&self.loading(y))
            }
            Mode::Gliding => self.law.sliding_force(velocity, load),
            Mode::Along(direction) => {
                let (heading, speed) = (V::filled(1, direction), direction * velocity.at(0));
                // Flat past zero: a curve continued there would be unstable backwards too.
                let dry = self.law.limits(&heading, positive_part(speed), load).at(0);
                self.viscous_force(&heading, &velocity).add_scaled(-dry, &heading)
            }
        }
    }
}

impl<T: Real, V: Coords<T>, Y: Coords<T>> System<T, Y> for Contact<'_, T, V> {
    fn rate(&self, time: T, y: &Y) -> Y {
        let mut rate = y.zeros_like();
        self.rig.write_rates(time, y, &self.friction(y), &mut rate);
        rate
    }

    fn scale(&self, y: &Y) -> Y {
        let velocity = self.rig.velocity(y);
        let mut speed = velocity.length().max(self.rig.slow_speed(y));
        if self.mode == Mode::Gliding && self.can_stick() {
            // The heading decides the force, so it must stay resolved all the way down to rest.
            let gripped_speed = self.gripped(&velocity).length().max(self.stick_speed(y));
            speed = speed
                .min(gripped_speed * (real::<T>(1e-4) / self.rig.block.tolerance()).max(T::one()));
        }
        self.rig.scale(y, speed, |_| T::one())
    }

    fn jacobian(&self, time: T, y: &Y) -> Y::Matrix {
        // Friction bends on the scale of the speed itself, and while gliding it turns with the
        // velocity however small that is.
        let speed = self.gripped(&self.rig.velocity(y)).length();
        let floor = match self.mode {
            Mode::Gliding if self.can_stick() => self.stick_speed(y),
            Mode::Along(_) => self.rig.block.tolerance().sqrt() * self.rig.slow_speed(y),
            _ => self.rig.velocity(y).length().max(self.rig.slow_speed(y)),
        };
        let scale = self.rig.scale(y, speed.max(floor), |_| T::one());
        let mut matrix = Y::Matrix::zeroed(y.dim());
        difference::jacobian(
            |y| self.rate(time, y),
            y,
            |i| scale.at(i),
            |i, j, slope| matrix.set(i, j, slope),
        );
        matrix
    }

    fn time_slope(&self, time: T, span: T, y: &Y) -> Option<Y> {
        self.rig.time_slope(time, span, y)
    }

    /// A falling curve makes the velocity run away, which a long implicit step would hide.
    fn longest_step(&self, jacobian: &Y::Matrix, wanted: T) -> T {
        let axes = self.grip.dim();
        let growth =
            (axes..2 * axes).fold(T::zero(), |sum, index| sum + jacobian.entry(index, index));
        if growth * wanted > real(2.0) { real(2.0 / to_f64(growth)) } else { wanted }
    }

    /// Near rest, a linearisation holds only while the velocity changes by less than itself.
    fn overreach(&self, start: &Y, end: &Y) -> T {
        if self.mode != Mode::Gliding || !self.can_stick() {
            return T::zero();
        }
        let (before, after) =
            (self.gripped(&self.rig.velocity(start)), self.gripped(&self.rig.velocity(end)));
        after.minus(&before).length() / (before.length().max(self.stick_speed(start)) * real(0.7))
    }
}
