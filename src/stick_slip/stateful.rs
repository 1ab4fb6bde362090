//! The block against a law with memory.

use super::drive::Leg;
use super::rig::{Journey, Rig};
use super::{Event, EventKind, Run, SpringBlock};
use crate::error::Result;
use crate::law::stateful::{creep_speed, rate_and_force};
use crate::law::{StateJacobians, StatefulLaw};
use crate::numerics::check::Rule;
use crate::numerics::coords::{Coords, Square, VectorOps};
use crate::numerics::linear::MatrixOps;
use crate::numerics::rodas::{Step, System};
use crate::numerics::root;
use crate::numerics::scalar::{Real, real};

/// How much looser than the motion a deflection is held. Each slip wipes out its errors, whereas
/// those of the motion add up.
const STATE_SLACK: f64 = 10.0;

struct Contact<'a, T: Real, V: Coords<T>, L: StatefulLaw<T, V> + ?Sized> {
    rig: Rig<'a, T, V>,
    law: &'a L,
    state_scale: L::State,
    /// A law that cannot rest depends on the logarithm of the speed, so errors in it stay
    /// relative down to this speed.
    creep_speed: Option<T>,
}

pub(super) fn simulate<T: Real, V: Coords<T>, Y: Coords<T>, L: StatefulLaw<T, V> + ?Sized>(
    block: &SpringBlock<T, V>,
    law: &L,
    legs: &[Leg<'_, T, V>],
) -> Result<Run<T, V>> {
    let sliding_start = law.sliding_start();
    let velocity = block.or_zero(block.initial_velocity().or(sliding_start.as_ref()));
    let state =
        if velocity.all_zero() { law.rest_state() } else { law.steady_state(velocity.clone()) };
    let friction = rate_and_force(law, &state, &velocity, block.normal_load()).1;
    Rule::Finite.check_each("the law's force at the initial velocity", friction.components())?;
    let balanced = sliding_start.as_ref().map(|_| {
        friction.add_scaled(-block.damping(), &velocity).mapped(|force| force / block.stiffness())
    });
    let position = block.or_zero(block.initial_position().or(balanced.as_ref()));

    let mut journey = Journey::<T, V, Y>::new(block, position, &velocity, state.components());
    let starts_stuck = velocity.length() <= legs[0].speed * real(0.5) && legs[0].speed > T::zero();
    let mut watch = SlipWatch { is_slipping: !starts_stuck, slowed: None };
    for leg in legs {
        let contact = Contact {
            rig: Rig::new(block, leg),
            law,
            state_scale: law.state_scale(),
            creep_speed: sliding_start.as_ref().map(|start| creep_speed(start.length())),
        };
        while journey.is_on(leg) {
            let step = journey.propose(&contact.rig, &contact)?;
            let switch = contact.first_switch(&step);
            let share = switch.unwrap_or_else(T::one);
            watch.observe(&contact.rig, &step, share, &mut journey)?;
            journey.take(&contact.rig, &step, share, |y| contact.evaluate(y).1)?;
            if switch.is_some() {
                contact.switch_modes(&mut journey.y);
            }
        }
    }
    Ok(journey.finish(block, starts_stuck))
}

/// Tells slip from stick by the drive's speed.
struct SlipWatch<T, V> {
    is_slipping: bool,
    /// The last fall through the drive's speed. It is a stop only if the block then really slows
    /// down, or every ripple on steady sliding would be a cycle.
    slowed: Option<Event<T, V>>,
}

impl<T: Real, V: Coords<T>> SlipWatch<T, V> {
    #[inline]
    fn observe<Y: Coords<T>>(
        &mut self,
        rig: &Rig<'_, T, V>,
        step: &Step<T, Y>,
        share: T,
        journey: &mut Journey<T, V, Y>,
    ) -> Result<()> {
        let excess = |share: T| rig.velocity(&step.at(share)).length() - rig.leg.speed;
        let (before, after) = ((T::zero(), excess(T::zero())), (share, excess(share)));
        let is_fast = after.1 > T::zero();
        let crosses = (before.1 > T::zero()) != is_fast;
        let event = |kind: EventKind| {
            journey.event_within(
                rig,
                step,
                if crosses { root::bracketed(excess, before, after) } else { T::zero() },
                kind,
            )
        };
        if !self.is_slipping {
            self.is_slipping = is_fast;
            return if is_fast {
                journey.record(rig.block, event(EventKind::Breakaway))
            } else {
                Ok(())
            };
        }
        if is_fast {
            self.slowed = None;
        } else if self.slowed.is_none() {
            self.slowed = Some(event(EventKind::Stop));
        }
        match self.slowed.take_if(|_| after.1 < rig.leg.speed * real(-0.5)) {
            Some(stop) => {
                self.is_slipping = false;
                journey.record(rig.block, stop)
            }
            None => Ok(()),
        }
    }
}

impl<T: Real, V: Coords<T>, L: StatefulLaw<T, V> + ?Sized> Contact<'_, T, V, L> {
    #[inline(always)]
    fn state(&self, y: &impl Coords<T>) -> L::State {
        L::State::from_axes(self.state_scale.dim(), |index| y.at(2 * self.rig.block.axes() + index))
    }

    #[inline(always)]
    fn evaluate(&self, y: &impl Coords<T>) -> (L::State, V) {
        rate_and_force(
            self.law,
            &self.state(y),
            &self.rig.velocity(y),
            self.rig.block.normal_load(),
        )
    }

    #[inline]
    fn switch_modes(&self, y: &mut impl Coords<T>) -> bool {
        let velocity = self.rig.velocity(y);
        self.law.switch_modes(&mut y.components_mut()[2 * velocity.dim()..], velocity.components())
    }

    /// The share of the step at which the law changes mode, if it does.
    #[inline]
    fn first_switch<Y: Coords<T>>(&self, step: &Step<T, Y>) -> Option<T> {
        let verdict =
            |share: T| if self.switch_modes(&mut step.at(share)) { T::one() } else { -T::one() };
        let beyond = [real(0.5), T::one()].into_iter().find(|&share| verdict(share) > T::zero())?;
        Some(root::bracketed(verdict, (T::zero(), -T::one()), (beyond, T::one())))
    }
}

impl<T: Real, V: Coords<T>, Y: Coords<T>, L: StatefulLaw<T, V> + ?Sized> System<T, Y>
    for Contact<'_, T, V, L>
{
    #[inline(always)]
    fn rate(&self, time: T, y: &Y) -> Y {
        let (state_rate, friction) = self.evaluate(y);
        let mut rate = y.zeros_like();
        self.rig.write_rates(time, y, &friction, &mut rate);
        rate.components_mut()[2 * friction.dim()..].copy_from_slice(state_rate.components());
        rate
    }

    #[inline]
    fn scale(&self, y: &Y) -> Y {
        let (speed, state) = (self.rig.velocity(y).length(), self.state(y));
        let (speed, slack) = match self.creep_speed {
            Some(creep_speed) => (speed.max(creep_speed), T::one()),
            None => (speed.max(self.rig.slow_speed(y)), real(STATE_SLACK)),
        };
        let size = |index: usize| self.state_scale.at(index).max(state.at(index).abs());
        self.rig.scale(y, speed, |index| size(index) * slack)
    }

    #[inline]
    fn jacobian(&self, _: T, y: &Y) -> Y::Matrix {
        let (block, state, velocity) = (self.rig.block, self.state(y), self.rig.velocity(y));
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

        let mut matrix = Y::Matrix::zeroed(y.dim());
        for i in 0..axes {
            matrix.set(i, axes + i, -T::one());
            matrix.set(axes + i, i, block.stiffness() * self.rig.inverse_mass);
            force_by_velocity[i * axes + i] -= block.damping();
            for j in 0..axes {
                matrix.set(
                    axes + i,
                    axes + j,
                    force_by_velocity[j * axes + i] * self.rig.inverse_mass,
                );
            }
            for s in 0..states {
                matrix.set(
                    axes + i,
                    2 * axes + s,
                    force_by_state[s * axes + i] * self.rig.inverse_mass,
                );
                matrix.set(2 * axes + s, axes + i, rate_by_velocity[i * states + s]);
            }
        }
        for (index, &slope) in rate_by_state.iter().enumerate() {
            matrix.set(2 * axes + index % states, 2 * axes + index / states, slope);
        }
        matrix
    }

    #[inline]
    fn time_slope(&self, time: T, span: T, y: &Y) -> Option<Y> {
        self.rig.time_slope(time, span, y)
    }
}
