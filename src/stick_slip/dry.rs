//! The block against any dry law, integrated between located events.

use super::drive::Segment;
use super::mechanics::Mechanics;
use super::recorder::Recorder;
use super::turn::{HEADING_TOLERANCE, LARGEST_VELOCITY_CHANGE, REST_MARGIN};
use super::{EventKind, Run, SpringBlock};
use crate::error::Result;
use crate::law::grip::Grip;
use crate::law::grip::line::past_rest;
use crate::law::{DryLaw, DynDry};
use crate::numerics::check;
use crate::numerics::coords::{Coords, Square, VectorOps};
use crate::numerics::difference;
use crate::numerics::ellipsoid::{self, in_units_of, with_friction};
use crate::numerics::ode::{Step, System, Trial, Verdict, overreach, worse};
use crate::numerics::scalar::{Real, huge, nan, positive_part, real, sign};

#[derive(Clone, Copy, PartialEq)]
enum Mode<T> {
    /// At rest on every axis with friction.
    Stuck,
    /// Sliding on the only axis, in this direction.
    Along(T),
    /// Sliding in several dimensions.
    Sliding,
}

/// The equations of the block and its law, in one mode of contact.
struct DryBlock<'a, T: Real, V: Coords<T>> {
    mechanics: Mechanics<'a, T, V>,
    law: &'a DynDry<'a, T, V>,
    grip: Grip<'a, T, V>,
    /// Zero on each of the law's axes that has no friction.
    friction_axes: V,
    /// Whether stops are looked for. In one dimension they always are, even with no friction,
    /// because the direction of sliding is part of the mode.
    can_stick: bool,
    mode: Mode<T>,
}

pub(super) fn simulate<T: Real, V: Coords<T>, Y: Coords<T>>(
    block: &SpringBlock<T, V>,
    law: &DynDry<'_, T, V>,
    segments: &[Segment<'_, T, V>],
) -> Result<Run<T, V>> {
    let mut system = DryBlock::new(block, law, &segments[0])?;
    let (mut recorder, starts_stuck) = system.start::<Y>()?;
    for segment in segments {
        system.mechanics = Mechanics::new(block, segment);
        recorder.expect_swing();
        recorder.integrator.expect_jump();
        while system.advance(&mut recorder)?.is_some() {}
    }
    let mut run = recorder.finish(starts_stuck);
    if !system.is_on_a_line() {
        // A velocity that only touches zero stays below the rest speed for about √tolerance of a
        // period. That must not count as a stick.
        run.shortest_stick = block.tolerance().sqrt() * real(2.0);
    }
    Ok(run)
}

/// Follows a block that sets off in `direction` until its speed first rises again. `None` if it
/// comes to rest instead.
pub(super) fn first_trough<T: Real>(
    block: &SpringBlock<T>,
    law: &DynDry<'_, T>,
    segment: &Segment<'_, T, T>,
    direction: T,
) -> Result<Option<Trough<T>>> {
    let mut system = DryBlock::new(block, law, segment)?;
    let (mut recorder, _) = system.start::<[T; 2]>()?;
    let (mut has_slid, mut has_slowed) = (system.mode != Mode::Stuck, false);
    let mut last_fall = T::zero();
    while let Some(step) = system.advance(&mut recorder)? {
        if has_slid && system.mode != Mode::Along(direction) {
            return Ok(None);
        }
        let gain = direction * (step.end[1] - step.start[1]);
        if has_slowed && gain > T::zero() {
            break;
        }
        last_fall = step.time;
        has_slid |= system.mode != Mode::Stuck;
        has_slowed |= gain < -system.rest_speed(&step.end);
    }
    Ok(Some(Trough { run: recorder.finish(true), last_fall, direction }))
}

/// A run that ends just past a trough of its speed.
pub(super) struct Trough<T> {
    run: Run<T>,
    /// The start of the last step in which the speed fell.
    last_fall: T,
    direction: T,
}

impl<T: Real> Trough<T> {
    pub(super) fn least_speed(&self) -> T {
        let slowness = |velocity: &T| -self.direction * *velocity;
        self.direction * self.run.velocity_with_most(slowness, self.last_fall, self.run.duration())
    }
}

impl<'a, T: Real, V: Coords<T>> DryBlock<'a, T, V> {
    fn new(
        block: &'a SpringBlock<T, V>,
        law: &'a DynDry<'a, T, V>,
        segment: &'a Segment<'a, T, V>,
    ) -> Result<Self> {
        let (axes, grip) = (block.axes(), Grip::new(law, block.normal_load(), T::one()));
        // Reading the limits both ways refuses an invalid law before the run begins.
        grip.bounds(axes)?;
        let pull = grip.to_local(&segment.velocity(T::zero()));
        let breakaway = grip.breakaway(&pull)?;
        check_kinetic_axes(law, &breakaway, block.normal_load())?;
        Ok(Self {
            mechanics: Mechanics::new(block, segment),
            law,
            friction_axes: grip.friction_axes(&pull, &pull)?,
            can_stick: axes == 1 || !breakaway.all_zero(),
            grip,
            mode: Mode::Sliding,
        })
    }

    /// Finds the mode at time zero, and tells whether the block starts from rest.
    fn start<Y: Coords<T>>(&mut self) -> Result<(Recorder<'a, T, V, Y>, bool)> {
        let block = self.mechanics.block;
        let velocity = block.or_zero(block.initial_velocity());
        let position = block.or_zero(block.initial_position());
        let mut recorder = Recorder::<T, V, Y>::new(block, position, &velocity, &[]);
        let y = &mut recorder.integrator.y;
        let rest_speed = if self.is_on_a_line() { T::zero() } else { self.rest_speed(y) };
        let at_rest = self.can_stick && self.with_friction(&velocity).length() <= rest_speed;
        if at_rest {
            self.come_to_rest(y);
            if self.mode != Mode::Stuck {
                recorder.record_now(&self.mechanics, EventKind::Breakaway)?;
            }
        } else if self.is_on_a_line() {
            self.mode = Mode::Along(sign(velocity.at(0)));
        }
        Ok((recorder, at_rest))
    }

    /// Takes one step, and changes the mode if it ends in an event. `None` ends the segment.
    fn advance<Y: Coords<T>>(
        &mut self,
        recorder: &mut Recorder<'_, T, V, Y>,
    ) -> Result<Option<Step<T, Y>>> {
        let step = recorder.step(&self.mechanics, self, |_, _, y| self.friction(y))?;
        if step.as_ref().is_some_and(|step| self.gets_under_way(step)) {
            recorder.integrator.try_explicit(true);
        }
        let Some(Step { event: Some(_), end, .. }) = &step else { return Ok(step) };
        recorder.restart();
        recorder.integrator.try_explicit(false);
        let (before, y) = (self.mode, &mut recorder.integrator.y);
        if before == Mode::Stuck {
            // With a breakaway limit of zero, the force at the event is zero and has no direction.
            // Take that at the step's end instead.
            let force = Some(self.force_to_hold(y)).filter(|force| !force.all_zero());
            self.set_off(y, &force.unwrap_or_else(|| self.force_to_hold(end)));
        } else {
            self.come_to_rest(y);
        }
        let kind = match (before, self.mode) {
            (Mode::Stuck, _) => EventKind::Breakaway,
            (_, Mode::Stuck) => EventKind::Stop,
            // Rounding stopped the block just after breakaway. It goes on in the same direction, so
            // there is no event.
            (Mode::Along(_), after) if after == before => return Ok(step),
            _ => EventKind::Reversal,
        };
        recorder.record_now(&self.mechanics, kind)?;
        Ok(step)
    }

    /// Whether a one-dimensional block rises above the creep speed in this step, so that explicit
    /// steps can take over. At lower speeds they could settle into a false equilibrium on a steep
    /// friction curve, with an error too small to detect.
    fn gets_under_way<Y: Coords<T>>(&self, step: &Step<T, Y>) -> bool {
        let is_creeping = |y: &Y| y.at(1).abs() < self.creep_speed(y);
        self.is_on_a_line() && is_creeping(&step.start) && !is_creeping(&step.end)
    }

    /// The speed below which a velocity has less than half of the digits that the tolerance asks
    /// for.
    fn creep_speed(&self, y: &impl Coords<T>) -> T {
        self.mechanics.block.tolerance().sqrt() * self.mechanics.slow_speed(y)
    }

    fn is_on_a_line(&self) -> bool {
        self.friction_axes.dim() == 1
    }

    /// The part of a vector that lies along the axes with friction.
    fn with_friction(&self, world: &V) -> V {
        if self.is_on_a_line() || !ellipsoid::has_free_axis(&self.friction_axes) {
            return world.clone();
        }
        self.grip.to_world(&self.friction_axes.zipped(&self.grip.to_local(world), with_friction))
    }

    /// The velocity along the axes with friction.
    fn slip_velocity(&self, y: &impl Coords<T>) -> V {
        self.with_friction(&self.mechanics.velocity(y))
    }

    /// The speed that cannot be told from rest at this tolerance.
    fn rest_speed(&self, y: &impl Coords<T>) -> T {
        let margin = if self.is_on_a_line() { T::one() } else { real(REST_MARGIN) };
        self.mechanics.block.tolerance() * self.mechanics.slow_speed(y) * margin
    }

    fn viscous_force(&self, heading: &V, velocity: &V) -> V {
        let mut damping = V::Matrix::zeroed(velocity.dim());
        self.law.add_damping(heading, damping.entries_mut());
        velocity.transformed(&damping).mapped(|drag| T::zero() - drag)
    }

    /// The force that dry friction must hold while the block is at rest.
    fn force_to_hold(&self, y: &impl Coords<T>) -> V {
        let velocity = self.mechanics.velocity(y);
        let drag = self.viscous_force(&velocity.heading(), &velocity);
        self.with_friction(&self.mechanics.applied_force(y).added(&drag))
    }

    /// Positive where `force` is more than friction can hold.
    fn overload(&self, force: &V) -> T {
        self.grip.overload(&self.grip.to_local(force)).unwrap_or_else(|_| nan())
    }

    fn come_to_rest(&mut self, y: &mut impl Coords<T>) {
        self.mechanics.set_velocity(y, &self.mechanics.velocity(y).minus(&self.slip_velocity(y)));
        let force = self.force_to_hold(y);
        self.mode = Mode::Stuck;
        if self.overload(&force) > T::zero() {
            self.set_off(y, &force);
        }
    }

    fn set_off(&mut self, y: &mut impl Coords<T>, force: &V) {
        let (heading, speed) = if self.is_on_a_line() {
            // On a falling curve, rest at the breakaway limit is an unstable equilibrium, in which
            // rounding could keep the block for ever. So it starts at a hundredth of the rest
            // speed.
            let direction = if force.at(0) < T::zero() { -T::one() } else { T::one() };
            self.mode = Mode::Along(direction);
            (V::filled(1, direction), self.rest_speed(y) * real(0.01))
        } else {
            // Friction has no direction at rest, so the block starts just clear of the rest speed,
            // along the ellipsoid's normal. The direction then corrects itself at once.
            let force = self.grip.to_local(force);
            let limits = self.grip.breakaway(&force).unwrap_or_else(|_| force.scaled(nan()));
            let on_sphere = in_units_of(&limits, &force).heading();
            self.mode = Mode::Sliding;
            (
                self.grip.to_world(&in_units_of(&limits, &on_sphere).heading()),
                self.rest_speed(y) * real(2.0),
            )
        };
        self.mechanics.set_velocity(y, &self.mechanics.velocity(y).add_scaled(speed, &heading));
    }

    fn friction(&self, y: &impl Coords<T>) -> V {
        let (velocity, load) = (self.mechanics.velocity(y), self.mechanics.block.normal_load());
        match self.mode {
            Mode::Stuck => {
                self.viscous_force(&velocity.heading(), &velocity).minus(&self.force_to_hold(y))
            }
            Mode::Sliding => self.law.sliding_force(velocity, load),
            Mode::Along(direction) => {
                let (heading, speed) = (V::filled(1, direction), direction * velocity.at(0));
                // Past zero velocity, where a trial step may go, the level keeps its value at rest.
                // Extending a falling curve there would make the backward motion unstable too.
                let dry = self.law.limits(&heading, positive_part(speed), load).at(0);
                self.viscous_force(&heading, &velocity).add_scaled(-dry, &heading)
            }
        }
    }

    /// Whether the block slides in several dimensions, where the friction's direction follows the
    /// velocity's, however small that is.
    fn force_turns(&self) -> bool {
        !self.is_on_a_line() && self.mode == Mode::Sliding && self.can_stick
    }
}

impl<T: Real, V: Coords<T>, Y: Coords<T>> System<T, Y> for DryBlock<'_, T, V> {
    const MAY_BE_EXPLICIT: bool = matches!(V::AXES, None | Some(1));

    fn rate(&self, time: T, y: &Y) -> Y {
        let mut rate = y.zeros_like();
        self.mechanics.write_rates(time, y, &self.friction(y), &mut rate);
        rate
    }

    fn scale(&self, y: &Y) -> Y {
        let mut speed = self.mechanics.velocity(y).length().max(self.mechanics.slow_speed(y));
        if self.force_turns() {
            let slip_speed = self.slip_velocity(y).length().max(self.rest_speed(y));
            let slack = real::<T>(HEADING_TOLERANCE) / self.mechanics.block.tolerance();
            speed = speed.min(slip_speed * slack.max(T::one()));
        }
        self.mechanics.scale(y, speed, |_| T::one())
    }

    fn jacobian(&self, time: T, y: &Y) -> Y::Matrix {
        // The finite differences scale with the speed, since friction varies on that scale. The
        // mode sets a lower bound.
        let floor = match self.mode {
            _ if self.force_turns() => self.rest_speed(y),
            Mode::Along(_) => self.creep_speed(y),
            _ => self.mechanics.velocity(y).length().max(self.mechanics.slow_speed(y)),
        };
        let scale =
            self.mechanics.scale(y, self.slip_velocity(y).length().max(floor), |_| T::one());
        difference::square_jacobian(|y| self.rate(time, y), y, |i| scale.at(i))
    }

    fn time_slope(&self, time: T, span: T, y: &Y) -> Option<Y> {
        self.mechanics.time_slope(time, span, y)
    }

    fn judge(&self, trial: &Trial<'_, T, Y>) -> Verdict<T> {
        let Trial { step, response, .. } = trial;
        let mut reach =
            response.map_or(T::zero(), |it| self.mechanics.reach(it.jacobian, step.span));
        if self.force_turns() {
            let (before, after) = (self.slip_velocity(&step.start), self.slip_velocity(&step.end));
            let speed = before.length().max(self.rest_speed(&step.start));
            reach =
                reach.max(after.minus(&before).length() / (speed * real(LARGEST_VELOCITY_CHANGE)));
        }
        // This turns positive when the block breaks away or comes to rest.
        let trigger = |y: &Y| match self.mode {
            Mode::Stuck => self.overload(&self.force_to_hold(y)),
            Mode::Along(direction) => past_rest(direction, y.at(1), self.rest_speed(y)),
            Mode::Sliding => self.rest_speed(y) - self.slip_velocity(y).length(),
        };
        let event = || self.can_stick.then(|| step.first_crossing(trigger))?;
        Verdict::by_error(worse(trial.error(), overreach(reach)), event)
    }
}

/// Refuses a law with an axis that has a breakaway limit but no kinetic friction, while other axes
/// have some. Those would then stick and slip separately from it. `breakaway` holds the limits at
/// rest.
pub(super) fn check_kinetic_axes<T: Real, V: Coords<T>>(
    law: &DynDry<'_, T, V>,
    breakaway: &V,
    load: T,
) -> Result<()> {
    let oblique = breakaway.mapped(|_| T::one()).heading();
    let kinetic = law.limits(&oblique, huge::<T>().sqrt(), load);
    check::length("the law's limits", breakaway.dim(), kinetic.dim())?;
    let rule = "positive where breakaway is, to be simulated in several dimensions";
    check::require_each("kinetic", kinetic.components(), rule, |axis, level| {
        kinetic.all_zero() || !level.is_zero() || breakaway.at(axis).is_zero()
    })
}
