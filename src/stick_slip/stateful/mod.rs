//! Simulates a spring-block under a law with memory. A smooth law runs as one with an empty state.

mod stillness;

use super::creep::{STATE_SLACK, creep_tolerance};
use super::drive::Segment;
use super::mechanics::Mechanics;
use super::presliding::Presliding;
use super::recorder::Recorder;
use super::slip_detector::SlipDetector;
use super::{Run, SpringBlock, turn};
use crate::error::Result;
use crate::law::{StateJacobians, StatefulLaw, linearise, rate_and_force};
use crate::numerics::check::Rule;
use crate::numerics::compensated::needs_compensation;
use crate::numerics::coords::{Coords, Square, VectorOps};
use crate::numerics::linear::MatrixOps;
use crate::numerics::ode::growth::Instability;
use crate::numerics::ode::{Step, System, Trial, Verdict, overreach, worse};
use crate::numerics::scalar::{Real, creep_speed, is_float, nan, real, tiny};

/// The equations of the block and its law.
struct StatefulBlock<'a, T: Real, V: Coords<T>, L: StatefulLaw<T, V> + ?Sized> {
    mechanics: Mechanics<'a, T, V>,
    law: &'a L,
    state_scale: L::State,
    /// The speed below which errors count as absolute.
    speed_floor: T,
    /// The tolerance on the law's state, as a multiple of that on the motion.
    state_slack: T,
    /// The relative error allowed in a velocity, however slow.
    creep_tolerance: T,
    instability: Instability,
    /// The largest change of any unknown in a quiet step, as a multiple of its allowed error. Only
    /// quiet steps are checked for an instability.
    quiet: T,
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
        let mut system = StatefulBlock::new(Mechanics::new(block, segment), law);
        let presliding = system.presliding(&recorder.integrator.y, detector.slip_speed(segment));
        recorder.expect_swing();
        detector.begin(segment, presliding.range);
        let begin = recorder.integrator.time;
        let is_hold = segment.constant_velocity().is_some_and(V::all_zero);
        let mut is_probed = false;
        while let Some(step) = recorder
            .step(&system.mechanics, &system, |step, share, y| {
                system.recorded_friction(&presliding, step, share, y)
            })
            .map_err(|error| presliding.explain(error, ringing_steps))?
        {
            let was_stuck = detector.is_stuck();
            detector.observe(&system.mechanics, &step, &mut recorder)?;
            if needs_compensation::<T>() && was_stuck && !detector.is_stuck() {
                system.check_breakaway::<Y>(&presliding, step.time - begin, step.time)?;
            }
            ringing_steps +=
                usize::from(detector.is_stuck() && presliding.resolves_ringing(step.span));
            if system.instability.is_found()
                && !core::mem::replace(&mut is_probed, true)
                && system.only_quivers(&recorder.integrator.y, recorder.integrator.time)
            {
                system.instability.ignore();
            }
            if step.event.is_some() {
                system.switch_modes(&mut recorder.integrator.y);
                recorder.expect_swing();
            }
            // Only floats are frozen, since a dual number's derivative may still be changing.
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
        // A law that cannot rest depends on the logarithm of the speed. So the speed's error must
        // stay relative, even far below the drive's speed.
        let (speed_floor, state_slack) = match law.sliding_start() {
            Some(start) => (creep_speed(start.length()), T::one()),
            None => (mechanics.speed_floor, real(STATE_SLACK)),
        };
        let state_scale = law.state_scale_under(mechanics.block.normal_load());
        let creep_tolerance = creep_tolerance(mechanics.block.tolerance(), state_scale.dim() > 0);
        let (instability, quiet) = (
            Instability::within(mechanics.segment.end),
            mechanics.block.tolerance().sqrt().recip(),
        );
        Self {
            mechanics,
            law,
            state_scale,
            speed_floor,
            state_slack,
            creep_tolerance,
            instability,
            quiet,
        }
    }

    fn has_memory(&self) -> bool {
        self.state_scale.dim() > 0
    }

    /// The contact's presliding stiffness and range, in the direction in which the segment that
    /// starts at `y` pulls.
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
        let at_rest = linearised::<T, V, Y, L>(
            block,
            self.law,
            &self.law.rest_state(),
            &velocity.zeros_like(),
        );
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

    /// The share of a step at which the law's modes change.
    #[inline]
    fn first_switch<Y: Coords<T>>(&self, step: &Step<T, Y>, turn: Option<T>) -> Option<T> {
        let trigger = |_, y: &Y| {
            let (state, velocity) = (self.state(y), self.mechanics.velocity(y));
            let load = self.mechanics.block.normal_load();
            self.law.switch_trigger(state.components(), velocity.components(), load)
        };
        step.first_switch(turn::probes(turn), |_, y| self.switch_modes(y), trigger)
    }

    /// The friction at `share` of a step, where the solution is `y`.
    #[inline(always)]
    fn recorded_friction<Y: Coords<T>>(
        &self,
        presliding: &Presliding<T>,
        step: &Step<T, Y>,
        share: T,
        y: &Y,
    ) -> V {
        if presliding.magnifies_errors(self.mechanics.velocity(y).length()) && step.span > tiny() {
            self.mechanics.implied_friction(step, share)
        } else {
            self.evaluate(y).1
        }
    }
}

/// The Jacobian of the block and its law together.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn linearised<T: Real, V: Coords<T>, Y: Coords<T>, L: StatefulLaw<T, V> + ?Sized>(
    block: &SpringBlock<T, V>,
    law: &L,
    state: &L::State,
    velocity: &V,
) -> Y::Matrix {
    let (axes, states) = (velocity.dim(), state.dim());
    // The four blocks need (states + axes)² numbers, which a matrix of the whole size holds.
    let mut scratch = Y::Matrix::zeroed(2 * axes + states);
    let (rate_by_state, rest) = scratch.entries_mut().split_at_mut(states * states);
    let (rate_by_velocity, rest) = rest.split_at_mut(states * axes);
    let (force_by_state, rest) = rest.split_at_mut(states * axes);
    let force_by_velocity = &mut rest[..axes * axes];
    let blocks =
        StateJacobians { rate_by_state, rate_by_velocity, force_by_state, force_by_velocity };
    linearise(law, state, velocity, block.normal_load(), blocks);

    let (mut matrix, inverse_mass) =
        (Y::Matrix::zeroed(2 * axes + states), T::one() / block.mass());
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
    for s in 0..states {
        let first = (2 * axes + s) * (2 * axes + states) + 2 * axes;
        matrix.entries_mut()[first..][..states]
            .copy_from_slice(&rate_by_state[s * states..][..states]);
    }
    matrix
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
        linearised::<T, V, Y, L>(
            self.mechanics.block,
            self.law,
            &self.state(y),
            &self.mechanics.velocity(y),
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn judge(&self, trial: &Trial<'_, T, Y>) -> Verdict<T> {
        let Trial { step, allowed, response: Some(response), .. } = *trial else {
            return Verdict::Reject { error: nan() };
        };
        let error = self.mechanics.error_with_creep(trial, response, self.creep_tolerance);
        let (state, load) = (self.state(&step.start), self.mechanics.block.normal_load());
        let ends = [&step.start, &step.end].map(|y| self.mechanics.velocity(y));
        if !self.has_memory() {
            let force = |velocity: &V| rate_and_force(self.law, &state, velocity, load).1;
            let bend = turn::bend_near_rest(&force, ends, self.mechanics.force_scale(&step.start));
            let reach = bend.max(self.mechanics.reach(response.jacobian, step.span));
            return Verdict::by_error(worse(error, overreach(reach)), || None);
        }
        let turn = turn::locate(&ends, |share| self.mechanics.velocity(&step.at(share)));
        let missed = |_| turn::missed_peak(self.law, [&state, &self.state(allowed)], &ends, load);
        let mut error = worse(error, turn.map_or(T::zero(), missed) * step.span);
        if error <= T::one() {
            let is_quiet = (0..allowed.dim())
                .all(|i| (step.end.at(i) - step.start.at(i)).abs() <= allowed.at(i) * self.quiet);
            error = worse(
                error,
                overreach(self.instability.reach(response.jacobian, step.span, is_quiet)),
            );
        }
        match (Verdict::by_error(error, || self.first_switch(step, turn)), turn) {
            // The bristles' equations have a kink where the velocity reverses, so aim just past it.
            (Verdict::Reject { error }, Some(share)) => Verdict::RetryUpTo { error, share },
            (Verdict::Accept { error, event: None }, _) if needs_compensation::<T>() => {
                self.leap_from_idle(step, allowed).map_or(
                    Verdict::Accept { error, event: None },
                    |leap| Verdict::Idle { error, leap },
                )
            }
            (verdict, _) => verdict,
        }
    }

    #[inline]
    fn time_slope(&self, time: T, span: T, y: &Y) -> Option<Y> {
        self.mechanics.time_slope(time, span, y)
    }
}
