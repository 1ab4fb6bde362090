//! Rate-and-state as a [`StatefulLaw`].

use super::RateState;
use crate::law::{Model, StateJacobians, StatefulLaw, integrated_step};
use crate::numerics::check::assert_length;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{Real, forward_time, positive_part, product, sign, tanh};

impl<T: Real, S: Coords<T>> RateState<T, S> {
    /// `V0/D`: the unit of the evolution laws' rates.
    fn rate_unit(&self, index: usize) -> T {
        self.parameters.reference_velocity / self.parameters.slip_distance.at(index)
    }

    /// The logarithm of a time, in units of `D/V0`.
    fn log_time(&self, index: usize, time: T) -> T {
        time.ln() + self.parameters.reference_velocity.ln()
            - self.parameters.slip_distance.at(index).ln()
    }

    fn relative_speed(&self, velocity: T) -> T {
        velocity.abs() / self.parameters.reference_velocity
    }

    /// The rate of one state variable, given a velocity and the coefficient that goes with it.
    pub(crate) fn state_rate(&self, index: usize, state: T, velocity: T, friction: T) -> T {
        product(
            self.rate_unit(index),
            self.evolution
                .rate(state - self.stress_shift(index, friction), self.relative_speed(velocity)),
        )
    }
}

fn force_from<T: Real>(friction: T, load: T) -> T {
    T::zero() - product(positive_part(load), friction)
}

impl<T: Real, S: Coords<T>> Model<T> for RateState<T, S> {}

impl<T: Real, S: Coords<T>> StatefulLaw<T> for RateState<T, S> {
    type State = S;

    fn rest_state(&self) -> S {
        self.parameters.slip_distance.zeros_like()
    }

    fn rates(&self, state: &[T], velocity: &[T], load: T, rate: &mut [T], force: &mut [T]) {
        assert_length("velocity", 1, velocity.len());
        assert_length("rate", self.count(), rate.len());
        assert_length("force", 1, force.len());
        let friction =
            self.friction_from(self.state_effect(state), velocity[0], self.stress_coupling());
        for (index, rate) in rate.iter_mut().enumerate() {
            *rate = self.state_rate(index, state[index], velocity[0], friction);
        }
        force[0] = force_from(friction, load);
    }

    fn jacobians(&self, state: &[T], velocity: &[T], load: T, mut out: StateJacobians<'_, T>) {
        assert_length("velocity", 1, velocity.len());
        let (count, v, a) = (self.count(), velocity[0], self.parameters.direct_effect);
        out.reset(count, 1);
        let (state_effect, coupling) = (self.state_effect(state), self.stress_coupling());
        let friction = self.friction_from(state_effect, v, coupling);
        let is_creeping = self.regularized && v.abs() < self.creep_speed();
        let curved = if is_creeping {
            self.friction_from(state_effect, self.creep_speed(), coupling)
        } else {
            friction
        };
        let (saturation, direction) =
            if self.regularized { (tanh(curved.abs() / a), sign(v)) } else { (T::one(), T::one()) };
        // The change of |μ| with the state's effect, and of μ with the velocity.
        let gain = saturation / (T::one() + coupling * saturation);
        let (gain, by_velocity) = if is_creeping {
            (gain * (v.abs() / self.creep_speed()), curved / self.creep_speed())
        } else {
            (gain, a * gain / (direction * v))
        };
        out.force_by_velocity[0] = force_from(by_velocity, load);
        let effects = &self.parameters.evolution_effect;
        for (row, &value) in state.iter().enumerate() {
            out.force_by_state[row] = force_from(direction * gain * effects.at(row), load);
            let log_age = value - self.stress_shift(row, friction);
            let (by_age, by_speed) = self.evolution.rate_slopes(log_age, self.relative_speed(v));
            let shift =
                self.evolution.stress_weakening().map_or(T::zero(), |c| c / effects.at(row));
            for column in 0..count {
                let own = if row == column { T::one() } else { T::zero() };
                out.rate_by_state[column * count + row] = product(
                    self.rate_unit(row),
                    product(by_age, own - shift * gain * effects.at(column)),
                );
            }
            let along = by_speed / self.parameters.reference_velocity
                - product(by_age, product(shift, by_velocity));
            out.rate_by_velocity[row] = if v.is_zero() {
                T::zero()
            } else {
                product(self.rate_unit(row), direction * along)
            };
        }
    }

    /// The state is a logarithm, so a change of 1 is typical at any speed and load.
    fn state_scale(&self) -> S {
        S::filled(self.count(), T::one())
    }

    fn state_scale_under(&self, _: T) -> S {
        self.state_scale()
    }

    fn steady_state(&self, velocity: T) -> S {
        let log_ages = S::filled(self.count(), T::zero() - self.log_speed(velocity));
        let friction =
            self.friction_from(self.state_effect(log_ages.components()), velocity, T::zero());
        S::from_axes(self.count(), |index| log_ages.at(index) + self.stress_shift(index, friction))
    }

    fn steady_state_under(&self, velocity: T, _: T) -> S {
        self.steady_state(velocity)
    }

    fn sliding_start(&self) -> Option<T> {
        Some(self.parameters.reference_velocity)
    }

    fn step_under(&self, state: &mut S, velocity: T, load: T, dt: T) -> T {
        assert_length("state", self.count(), state.dim());
        let weakening = self.evolution.stress_weakening();
        if weakening.is_some() && (self.regularized || self.count() > 1) {
            let has_quadrature = self.count() == 1 && dt > T::zero();
            let advance = || self.advance_regularized(state.at(0), velocity, self.log_time(0, dt));
            match has_quadrature.then(advance).flatten().filter(T::is_finite) {
                Some(next) => state.components_mut()[0] = next,
                None => return integrated_step(self, state, &velocity, load, dt),
            }
        } else if dt.is_zero() {
            // The value does not change, but a dual `dt` picks up the rate as its derivative.
            let friction = self.friction(state, velocity);
            for (index, value) in state.components_mut().iter_mut().enumerate() {
                let rate = self.state_rate(index, *value, velocity, friction);
                *value += if rate.is_finite() { rate * dt } else { T::zero() };
            }
        } else {
            // At a constant velocity Nagata's law is the aging law, slowed by this factor.
            let slowing = T::one() + self.stress_coupling();
            let friction = weakening.map_or(T::zero(), |_| self.friction(state, velocity));
            let log_speed = self.log_speed(velocity);
            for (index, value) in state.components_mut().iter_mut().enumerate() {
                let shift = self.stress_shift(index, friction);
                let log_time = self.log_time(index, forward_time(dt) / slowing);
                let before = *value - shift;
                let after = self.evolution.advance(before, log_speed, log_time);
                *value = after + shift + self.stress_coupling() * (after - before);
            }
        }
        force_from(self.friction(state, velocity), load)
    }
}
