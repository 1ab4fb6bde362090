//! The block against a law with memory. A smooth law is one whose memory is empty.

use super::drive::Segment;
use super::mechanics::{Mechanics, slowest_share};
use super::presliding::Presliding;
use super::recorder::Recorder;
use super::slip_detector::SlipDetector;
use super::{Run, SpringBlock, smooth};
use crate::error::Result;
use crate::law::{StateJacobians, StatefulLaw, linearise, rate_and_force};
use crate::numerics::check::Rule;
use crate::numerics::coords::{Coords, Square, VectorOps, peak_by};
use crate::numerics::linear::MatrixOps;
use crate::numerics::ode::{Step, System};
use crate::numerics::root;
use crate::numerics::scalar::{Real, creep_speed, is_float, real, tiny};

/// The tolerance on a deflection, over that on the motion. It can be looser, because each slip
/// wipes out the deflection's errors, whereas those of the motion add up.
const STATE_SLACK: f64 = 10.0;

/// The loosest tolerance on a creep. A step may pass breakaway by about this share of the force.
const LOOSEST_CREEP: f64 = 1e-3;

/// The share of the drive's speed below which a block may be idle. A faster one may be swinging, and
/// a long step would damp that unseen.
const IDLE_SPEED: f64 = 0.1;

/// The share of the tolerance by which a leap loads the spring, and so the most by which it can pass
/// breakaway. An overshoot may set off a slip that should not happen.
const LEAP: f64 = 0.1;

/// Where to look for a switch of modes, as shares of the way to a turn. The gap to the turn halves
/// until the deflection still to come is a millionth of the step's.
const TOWARDS_A_TURN: [f64; 10] =
    [0.5, 0.75, 0.875, 0.938, 0.969, 0.984, 0.992, 0.996, 0.998, 0.999];

/// The equations of the block and its law.
struct StatefulBlock<'a, T: Real, V: Coords<T>, L: StatefulLaw<T, V> + ?Sized> {
    mechanics: Mechanics<'a, T, V>,
    law: &'a L,
    state_scale: L::State,
    /// The speed below which errors count as absolute.
    speed_floor: T,
    state_slack: T,
    /// The relative error allowed in a velocity, however slow.
    creep_tolerance: T,
}

pub(super) fn simulate<T: Real, V: Coords<T>, Y: Coords<T>, L: StatefulLaw<T, V> + ?Sized>(
    block: &SpringBlock<T, V>,
    law: &L,
    segments: &[Segment<'_, T, V>],
) -> Result<Run<T, V>> {
    let (sliding_start, load) = (law.sliding_start(), block.normal_load());
    let velocity = block.or_zero(block.initial_velocity().or(sliding_start.as_ref()));
    let state = if velocity.all_zero() {
        law.rest_state()
    } else {
        law.steady_state_under(velocity.clone(), load)
    };
    let friction = rate_and_force(law, &state, &velocity, load).1;
    Rule::Finite.check_each("the law's force at the initial velocity", friction.components())?;
    let balanced = sliding_start.as_ref().map(|_| {
        friction.add_scaled(-block.damping(), &velocity).mapped(|force| force / block.stiffness())
    });
    let position = block.or_zero(block.initial_position().or(balanced.as_ref()));

    let mut recorder = Recorder::<T, V, Y>::new(block, position, &velocity, state.components());
    let mut detector = SlipDetector::new(block, &segments[0], &velocity, sliding_start.as_ref());
    let starts_stuck = detector.is_stuck();
    let mut ringing_steps = 0;
    for segment in segments {
        let system = StatefulBlock::new(Mechanics::new(block, segment), law);
        let presliding = system.presliding(&recorder.integrator.y, detector.slip_speed(segment));
        recorder.expect_swing();
        detector.begin(segment, presliding.range);
        let is_hold = segment.constant_velocity().is_some_and(V::all_zero);
        let friction = |step: &Step<T, Y>, share: T, y: &Y| {
            if presliding.magnifies_errors(system.mechanics.velocity(y).length())
                && step.span > tiny()
            {
                system.mechanics.implied_friction(step, share)
            } else {
                system.evaluate(y).1
            }
        };
        while let Some(step) = recorder
            .step(&system.mechanics, &system, friction)
            .map_err(|error| presliding.explain(error, ringing_steps))?
        {
            detector.observe(&system.mechanics, &step, &mut recorder)?;
            ringing_steps +=
                usize::from(detector.is_stuck() && presliding.resolves_ringing(step.span));
            if step.event.is_some() {
                system.switch_modes(&mut recorder.integrator.y);
                recorder.expect_swing();
            }
            // A dual number's derivative may still be on the move.
            if is_hold
                && is_float::<T>()
                && system.freezes(&step, &mut recorder.integrator.y, &presliding)
            {
                let held = system.evaluate(&recorder.integrator.y).1;
                recorder.wait(&system.mechanics, &held)?;
            }
        }
    }
    Ok(recorder.finish(starts_stuck))
}

impl<'a, T: Real, V: Coords<T>, L: StatefulLaw<T, V> + ?Sized> StatefulBlock<'a, T, V, L> {
    fn new(mechanics: Mechanics<'a, T, V>, law: &'a L) -> Self {
        // A law that cannot rest depends on the logarithm of the speed, so errors in that stay
        // relative far below the drive's.
        let (speed_floor, state_slack) = match law.sliding_start() {
            Some(start) => (creep_speed(start.length()), T::one()),
            None => (mechanics.speed_floor, real(STATE_SLACK)),
        };
        // A smooth law's force is its creep. With memory the state holds the force, and the creep
        // need only keep its sign and size.
        let state_scale = law.state_scale_under(mechanics.block.normal_load());
        let tolerance = mechanics.block.tolerance();
        let creep_tolerance = if state_scale.dim() == 0 { tolerance } else { tolerance.sqrt() }
            .min(real(LOOSEST_CREEP));
        Self { mechanics, law, state_scale, speed_floor, state_slack, creep_tolerance }
    }

    fn has_memory(&self) -> bool {
        self.state_scale.dim() > 0
    }

    /// The contact's give, in the direction in which the segment that starts at `y` pulls.
    fn presliding<Y: Coords<T>>(&self, y: &Y, speed: T) -> Presliding<T> {
        let Mechanics { block, segment, .. } = self.mechanics;
        if !self.has_memory() || self.law.sliding_start().is_some() {
            return Presliding::rigid();
        }
        let pulls =
            [segment.velocity(T::zero()), self.mechanics.extension(y), self.mechanics.velocity(y)];
        let pull = pulls.into_iter().find(|pull| !pull.all_zero() && pull.all_finite());
        let heading = pull.unwrap_or_else(|| V::filled(block.axes(), T::one())).heading();
        let (velocity, load) = (heading.scaled(speed), block.normal_load());
        let steady = self.law.steady_state_under(velocity.clone(), load);
        let force = rate_and_force(self.law, &steady, &velocity, load).1.length();
        let at_rest = self.linearised::<Y>(&self.law.rest_state(), &velocity.zeros_like());
        Presliding::new(block, at_rest.entries(), self.state_scale.components(), force)
    }

    #[inline(always)]
    fn state(&self, y: &impl Coords<T>) -> L::State {
        L::State::from_axes(self.state_scale.dim(), |index| {
            y.at(2 * self.mechanics.block.axes() + index)
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn evaluate(&self, y: &impl Coords<T>) -> (L::State, V) {
        rate_and_force(
            self.law,
            &self.state(y),
            &self.mechanics.velocity(y),
            self.mechanics.block.normal_load(),
        )
    }

    #[inline]
    fn switch_modes(&self, y: &mut impl Coords<T>) -> bool {
        let (velocity, load) = (self.mechanics.velocity(y), self.mechanics.block.normal_load());
        let state = &mut y.components_mut()[2 * velocity.dim()..];
        self.law.switch_modes_under(state, velocity.components(), load)
    }

    /// For a law with modes, the error of a step through rest, over the one allowed.
    ///
    /// A slipping element keeps its direction until the switch, so its rate is alike on both sides
    /// of rest, and the stages can miss a narrow Stribeck peak between them.
    #[inline(always)]
    fn error_at_turn<Y: Coords<T>>(&self, step: &Step<T, Y>, allowed: &Y) -> Option<T> {
        let [start, end] = [&step.start, &step.end].map(|y| self.mechanics.velocity(y));
        let (state, load) = (self.state(&step.start), self.mechanics.block.normal_load());
        if start.inner(&end) >= T::zero() {
            return None;
        }
        self.law.switch_trigger(state.components(), start.components(), load)?;
        let rate = |velocity: &V| rate_and_force(self.law, &state, velocity, load).0;
        let (turn, first) = (slowest_share(&start, &end), rate(&start));
        let line = first.add_scaled(turn, &rate(&end).minus(&first));
        let bend = rate(&start.add_scaled(turn, &end.minus(&start))).minus(&line);
        let allowed = self.state(allowed);
        Some(peak_by(bend.dim(), |i| bend.at(i) * step.span / allowed.at(i)))
    }

    /// Stops a block whose swings about rest have died down to the tolerance, and tells if it did.
    ///
    /// Bristles have a kink at rest. Rounding alone would keep the block crossing it, in steps as
    /// short as its ringing, for the whole of a hold.
    #[inline(never)]
    fn freezes<Y: Coords<T>>(
        &self,
        step: &Step<T, Y>,
        y: &mut Y,
        presliding: &Presliding<T>,
    ) -> bool {
        let (velocity, resolution) =
            (self.mechanics.velocity(y), self.mechanics.force_resolution(y));
        let has_turned = self.mechanics.velocity(&step.start).inner(&velocity) < T::zero();
        let impedance = presliding.frequency * self.mechanics.block.mass();
        if !has_turned || impedance.is_zero() || velocity.length() * impedance > resolution {
            return false;
        }
        let mut still = y.clone();
        self.mechanics.set_velocity(&mut still, &velocity.zeros_like());
        let (state_rate, friction) = self.evaluate(&still);
        let unbalanced = self.mechanics.applied_force(&still).added(&friction).length();
        let rests = state_rate.all_zero() && unbalanced <= resolution;
        if rests {
            *y = still;
        }
        rests
    }

    /// The Jacobian of the block and its law together.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn linearised<Y: Coords<T>>(&self, state: &L::State, velocity: &V) -> Y::Matrix {
        let (block, axes, states) = (self.mechanics.block, velocity.dim(), state.dim());
        // The four blocks need (states + axes)² numbers, which a matrix of the whole size holds.
        let mut scratch = Y::Matrix::zeroed(2 * axes + states);
        let (rate_by_state, rest) = scratch.entries_mut().split_at_mut(states * states);
        let (rate_by_velocity, rest) = rest.split_at_mut(states * axes);
        let (force_by_state, rest) = rest.split_at_mut(states * axes);
        let force_by_velocity = &mut rest[..axes * axes];
        let blocks =
            StateJacobians { rate_by_state, rate_by_velocity, force_by_state, force_by_velocity };
        linearise(self.law, state, velocity, block.normal_load(), blocks);

        let mut matrix = Y::Matrix::zeroed(2 * axes + states);
        let inverse_mass = self.mechanics.inverse_mass;
        for i in 0..axes {
            matrix.set(i, axes + i, -T::one());
            matrix.set(axes + i, i, block.stiffness() * inverse_mass);
            force_by_velocity[i * axes + i] -= block.damping();
            for j in 0..axes {
                matrix.set(axes + i, axes + j, force_by_velocity[j * axes + i] * inverse_mass);
            }
            for s in 0..states {
                matrix.set(axes + i, 2 * axes + s, force_by_state[s * axes + i] * inverse_mass);
                matrix.set(2 * axes + s, axes + i, rate_by_velocity[i * states + s]);
            }
        }
        for (index, &slope) in rate_by_state.iter().enumerate() {
            matrix.set(2 * axes + index % states, 2 * axes + index / states, slope);
        }
        matrix
    }
}

impl<T: Real, V: Coords<T>, Y: Coords<T>, L: StatefulLaw<T, V> + ?Sized> System<T, Y>
    for StatefulBlock<'_, T, V, L>
{
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn rate(&self, time: T, y: &Y) -> Y {
        let (state_rate, friction) = self.evaluate(y);
        let mut rate = y.zeros_like();
        self.mechanics.write_rates(time, y, &friction, &mut rate);
        rate.components_mut()[2 * friction.dim()..].copy_from_slice(state_rate.components());
        rate
    }

    #[inline]
    fn scale(&self, y: &Y) -> Y {
        let (speed, state) = (self.mechanics.velocity(y).length(), self.state(y));
        let size = |index: usize| self.state_scale.at(index).max(state.at(index).abs());
        self.mechanics.scale(y, speed.max(self.speed_floor), |index| size(index) * self.state_slack)
    }

    #[inline(always)]
    fn jacobian(&self, _: T, y: &Y) -> Y::Matrix {
        self.linearised::<Y>(&self.state(y), &self.mechanics.velocity(y))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn error(&self, step: &Step<T, Y>, estimate: &Y, allowed: &Y, response: &Y::Matrix) -> T {
        let error = self.mechanics.error_with_creep(
            step,
            estimate,
            allowed,
            response,
            self.creep_tolerance,
        );
        self.error_at_turn(step, allowed).filter(|&turn| turn > error).unwrap_or(error)
    }

    #[inline(always)]
    fn longest_step(&self, jacobian: &Y::Matrix, wanted: T) -> T {
        // With memory, the slope against the velocity alone says nothing about stability.
        if self.has_memory() { wanted } else { self.mechanics.longest_step(jacobian, wanted) }
    }

    /// Bristles have a kink at rest.
    #[inline(never)]
    fn kink(&self, step: &Step<T, Y>) -> Option<T> {
        let start = self.mechanics.velocity(&step.start);
        let onward = |share: T| self.mechanics.velocity(&step.at(share)).inner(&start);
        let [from, to] = [T::zero(), T::one()].map(|share| (share, onward(share)));
        (self.has_memory() && to.1 < T::zero()).then(|| root::bracketed(onward, from, to))
    }

    /// The block is stuck, and neither the spring nor the contact has moved by the tolerance.
    fn leap_from_idle(&self, step: &Step<T, Y>, allowed: &Y) -> Option<T> {
        let (axes, speed) =
            (self.mechanics.block.axes(), self.mechanics.velocity(&step.end).length());
        let is_still =
            |i: usize, slack: T| (step.end.at(i) - step.start.at(i)).abs() * slack <= allowed.at(i);
        let is_idle = self.has_memory()
            && speed < self.speed_floor * real(IDLE_SPEED)
            && (0..axes).all(|i| is_still(i, T::one()))
            && (2 * axes..allowed.dim()).all(|i| is_still(i, self.state_slack));
        is_idle.then(|| allowed.at(0) * real(LEAP) / self.speed_floor)
    }

    #[inline(always)]
    fn nonlinearity(&self, start: &Y, end: &Y) -> T {
        if self.has_memory() {
            return T::zero();
        }
        let (state, load) = (self.state(start), self.mechanics.block.normal_load());
        smooth::bend_near_rest(
            &|velocity| rate_and_force(self.law, &state, velocity, load).1,
            [start, end].map(|y| self.mechanics.velocity(y)),
            self.mechanics.force_scale(start),
        )
    }

    /// The law's modes change.
    #[inline]
    fn first_event(&self, step: &Step<T, Y>) -> Option<T> {
        let trigger = |y: &Y| {
            let (state, velocity) = (self.state(y), self.mechanics.velocity(y));
            let load = self.mechanics.block.normal_load();
            self.law.switch_trigger(state.components(), velocity.components(), load)
        };
        // An element can reach its limit just before the block turns, and be back within it after.
        let [start, end] = [&step.start, &step.end].map(|y| self.mechanics.velocity(y));
        let turn =
            if start.inner(&end) < T::zero() { slowest_share(&start, &end) } else { T::zero() };
        let probes = if turn.is_zero() { &[][..] } else { &TOWARDS_A_TURN };
        step.first_switch(
            probes.iter().map(|&share| turn * real(share)),
            |y| self.switch_modes(y),
            trigger,
        )
    }

    #[inline]
    fn time_slope(&self, time: T, span: T, y: &Y) -> Option<Y> {
        self.mechanics.time_slope(time, span, y)
    }
}
