//! The block against a law with memory.

use super::drive::Segment;
use super::mechanics::Mechanics;
use super::recorder::Recorder;
use super::{Event, EventKind, Run, SpringBlock};
use crate::error::Result;
use crate::law::{StateJacobians, StatefulLaw, rate_and_force};
use crate::numerics::check::Rule;
use crate::numerics::coords::{Coords, Square, VectorOps};
use crate::numerics::linear::MatrixOps;
use crate::numerics::ode::{Step, System};
use crate::numerics::root;
use crate::numerics::scalar::{Real, creep_speed, real};

/// The tolerance on a deflection, over that on the motion. It can be looser, because each slip
/// wipes out the deflection's errors, whereas those of the motion add up.
const STATE_SLACK: f64 = 10.0;

/// The share of the drive's speed below which the block counts as stuck. It is well below 1, so
/// that a ripple on steady sliding is no stop.
const STUCK_SPEED: f64 = 0.5;

/// The equations of the block and its law.
struct StatefulBlock<'a, T: Real, V: Coords<T>, L: StatefulLaw<T, V> + ?Sized> {
    mechanics: Mechanics<'a, T, V>,
    law: &'a L,
    state_scale: L::State,
    /// A law that cannot rest depends on the logarithm of the speed, so errors in it stay
    /// relative down to this speed.
    creep_speed: Option<T>,
}

pub(super) fn simulate<T: Real, V: Coords<T>, Y: Coords<T>, L: StatefulLaw<T, V> + ?Sized>(
    block: &SpringBlock<T, V>,
    law: &L,
    segments: &[Segment<'_, T, V>],
) -> Result<Run<T, V>> {
    let sliding_start = law.sliding_start();
    let velocity = block.or_zero(block.initial_velocity().or(sliding_start.as_ref()));
    let state = if velocity.all_zero() {
        law.rest_state()
    } else {
        law.steady_state_under(velocity.clone(), block.normal_load())
    };
    let friction = rate_and_force(law, &state, &velocity, block.normal_load()).1;
    Rule::Finite.check_each("the law's force at the initial velocity", friction.components())?;
    let balanced = sliding_start.as_ref().map(|_| {
        friction.add_scaled(-block.damping(), &velocity).mapped(|force| force / block.stiffness())
    });
    let position = block.or_zero(block.initial_position().or(balanced.as_ref()));

    let mut recorder = Recorder::<T, V, Y>::new(block, position, &velocity, state.components());
    let starts_stuck =
        velocity.length() <= segments[0].speed * real(STUCK_SPEED) && segments[0].speed > T::zero();
    let mut detector = SlipDetector { is_slipping: !starts_stuck, slowed: None };
    for segment in segments {
        let system = StatefulBlock {
            mechanics: Mechanics::new(block, segment),
            law,
            state_scale: law.state_scale(),
            creep_speed: sliding_start.as_ref().map(|start| creep_speed(start.length())),
        };
        while let Some(step) =
            recorder.step(&system.mechanics, &system, |y| system.evaluate(y).1)?
        {
            detector.observe(&system.mechanics, &step, &mut recorder)?;
            if step.event.is_some() {
                system.switch_modes(&mut recorder.integrator.y);
            }
        }
    }
    Ok(recorder.finish(starts_stuck))
}

/// Tells slip from stick by the drive's speed.
struct SlipDetector<T, V> {
    is_slipping: bool,
    /// The last fall through the drive's speed. It is a stop only if the block then really slows
    /// down, or every ripple on steady sliding would be a cycle.
    slowed: Option<Event<T, V>>,
}

impl<T: Real, V: Coords<T>> SlipDetector<T, V> {
    #[inline]
    fn observe<Y: Coords<T>>(
        &mut self,
        mechanics: &Mechanics<'_, T, V>,
        step: &Step<T, Y>,
        recorder: &mut Recorder<'_, T, V, Y>,
    ) -> Result<()> {
        let excess =
            |share: T| mechanics.velocity(&step.at(share)).length() - mechanics.segment.speed;
        let (before, after) =
            ((T::zero(), excess(T::zero())), (step.taken(), excess(step.taken())));
        let is_fast = after.1 > T::zero();
        let crosses = (before.1 > T::zero()) != is_fast;
        let event = |kind: EventKind| {
            let share = if crosses { root::bracketed(excess, before, after) } else { T::zero() };
            recorder.event_within(mechanics, step, share, kind)
        };
        if !self.is_slipping {
            self.is_slipping = is_fast;
            return if is_fast { recorder.record(event(EventKind::Breakaway)) } else { Ok(()) };
        }
        if is_fast {
            self.slowed = None;
        } else if self.slowed.is_none() {
            self.slowed = Some(event(EventKind::Stop));
        }
        match self.slowed.take_if(|_| after.1 < mechanics.segment.speed * real(STUCK_SPEED - 1.0)) {
            Some(stop) => {
                self.is_slipping = false;
                recorder.record(stop)
            }
            None => Ok(()),
        }
    }
}

impl<T: Real, V: Coords<T>, L: StatefulLaw<T, V> + ?Sized> StatefulBlock<'_, T, V, L> {
    #[inline(always)]
    fn state(&self, y: &impl Coords<T>) -> L::State {
        L::State::from_axes(self.state_scale.dim(), |index| {
            y.at(2 * self.mechanics.block.axes() + index)
        })
    }

    #[inline(always)]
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
        let velocity = self.mechanics.velocity(y);
        self.law.switch_modes_under(
            &mut y.components_mut()[2 * velocity.dim()..],
            velocity.components(),
            self.mechanics.block.normal_load(),
        )
    }
}

impl<T: Real, V: Coords<T>, Y: Coords<T>, L: StatefulLaw<T, V> + ?Sized> System<T, Y>
    for StatefulBlock<'_, T, V, L>
{
    #[inline(always)]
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
        let (speed, slack) = match self.creep_speed {
            Some(creep_speed) => (speed.max(creep_speed), T::one()),
            None => (speed.max(self.mechanics.slow_speed(y)), real(STATE_SLACK)),
        };
        let size = |index: usize| self.state_scale.at(index).max(state.at(index).abs());
        self.mechanics.scale(y, speed, |index| size(index) * slack)
    }

    #[inline]
    fn jacobian(&self, _: T, y: &Y) -> Y::Matrix {
        let (block, state, velocity) =
            (self.mechanics.block, self.state(y), self.mechanics.velocity(y));
        let (axes, states) = (velocity.dim(), state.dim());
        // The four blocks need (states + axes)² numbers, which a matrix of the whole size holds.
        let mut scratch = Y::Matrix::zeroed(y.dim());
        let (rate_by_state, rest) = scratch.entries_mut().split_at_mut(states * states);
        let (rate_by_velocity, rest) = rest.split_at_mut(states * axes);
        let (force_by_state, rest) = rest.split_at_mut(states * axes);
        let force_by_velocity = &mut rest[..axes * axes];
        let blocks =
            StateJacobians { rate_by_state, rate_by_velocity, force_by_state, force_by_velocity };
        self.law.jacobians(state.components(), velocity.components(), block.normal_load(), blocks);

        let (mut matrix, inverse_mass) = (Y::Matrix::zeroed(y.dim()), self.mechanics.inverse_mass);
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

    /// The law's modes change.
    #[inline]
    fn first_event(&self, step: &Step<T, Y>) -> Option<T> {
        let trigger = |y: &Y| {
            let (state, velocity) = (self.state(y), self.mechanics.velocity(y));
            let load = self.mechanics.block.normal_load();
            self.law.switch_trigger(state.components(), velocity.components(), load)
        };
        step.first_switch(|y| self.switch_modes(y), trigger)
    }

    #[inline]
    fn time_slope(&self, time: T, span: T, y: &Y) -> Option<Y> {
        self.mechanics.time_slope(time, span, y)
    }
}
