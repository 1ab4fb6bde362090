//! The closed form of one slip against constant friction.

use crate::law::grip::line::past_rest;
use crate::numerics::root;
use crate::numerics::scalar::{
    Real, angle, decay, epsilon, is_float, mean_decay, product, real, with_root_derivative,
};

/// One slip, mirrored so that the block moves in the positive direction:
/// `m·v̇ = F − friction − damping·v` and `Ḟ = k·(drive − v)`, with `F` the spring's force.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Oscillator<T> {
    pub(super) mass: T,
    pub(super) stiffness: T,
    pub(super) damping: T,
    pub(super) friction: T,
    pub(super) drive: T,
    /// The spring's force at the start.
    pub(super) force: T,
    /// The velocity at the start.
    pub(super) velocity: T,
}

/// The state of a slip at some time.
#[derive(Clone, Copy)]
pub(super) struct SlipState<T> {
    pub(super) distance: T,
    pub(super) velocity: T,
    pub(super) force: T,
}

enum Damping<T> {
    Underdamped {
        decay: T,
        frequency: T,
    },
    /// Decay rates of `slow` and `slow + spread`; critical damping has no spread.
    Overdamped {
        slow: T,
        spread: T,
    },
    /// So near critical damping that the square root of the `discriminant`, `decay² − k/m`, would
    /// spoil a dual number's derivative. Power series in the discriminant are used instead.
    Critical {
        decay: T,
        discriminant: T,
    },
}

impl<T: Real> Oscillator<T> {
    fn damping(&self) -> Damping<T> {
        let (natural, decay) =
            ((self.stiffness / self.mass).sqrt(), self.damping / (self.mass + self.mass));
        if !is_float::<T>() && (natural - decay).abs() < natural * epsilon::<T>().sqrt() {
            return Damping::Critical {
                decay,
                discriminant: (decay - natural) * (decay + natural),
            };
        }
        let root = (natural - decay).abs().sqrt() * (natural + decay).sqrt();
        if decay < natural {
            Damping::Underdamped { decay, frequency: root }
        } else {
            Damping::Overdamped { slow: natural * (natural / (decay + root)), spread: root + root }
        }
    }

    fn excess_velocity(&self) -> T {
        self.velocity - self.drive
    }

    /// The spring's force above that of steady sliding.
    fn excess_force(&self, force: T) -> T {
        force - self.friction - self.damping * self.drive
    }

    fn acceleration(&self) -> T {
        (self.force - self.friction - self.damping * self.velocity) / self.mass
    }

    /// The coefficients of the closed form, for an overflow check. If they are finite, so is the
    /// solution at time zero.
    pub(super) fn coefficients(&self) -> [T; 4] {
        [
            self.damping / self.mass * real(2.0),
            self.acceleration(),
            self.excess_force(self.force),
            self.stiffness * self.excess_velocity(),
        ]
    }

    /// The free responses at `time` to a unit initial value and to a unit initial slope.
    fn responses(&self, time: T) -> (T, T) {
        match self.damping() {
            Damping::Underdamped { decay: rate, frequency } => {
                let (envelope, (sine, cosine)) = (decay(rate * time), (frequency * time).sin_cos());
                let to_slope = envelope * sine / frequency;
                (envelope * cosine + rate * to_slope, to_slope)
            }
            Damping::Overdamped { slow, spread } => {
                let envelope = decay(slow * time);
                let to_slope = envelope * time * mean_decay(spread * time);
                (envelope + slow * to_slope, to_slope)
            }
            Damping::Critical { decay: rate, discriminant } => {
                let (envelope, x) = (decay(rate * time), discriminant * time * time);
                let series = |first: f64, second: f64| {
                    product(envelope, T::one() + x / real(first) * (T::one() + x / real(second)))
                };
                let to_slope = time * series(6.0, 20.0);
                (series(2.0, 12.0) + rate * to_slope, to_slope)
            }
        }
    }

    pub(super) fn at(&self, time: T) -> SlipState<T> {
        let (to_value, to_slope) = self.responses(time);
        let force_change = self.excess_force(self.force) * (to_value - T::one())
            - self.stiffness * self.excess_velocity() * to_slope;
        SlipState {
            distance: self.drive * time - force_change / self.stiffness,
            velocity: self.drive
                + self.excess_velocity() * to_value
                + self.acceleration() * to_slope,
            force: self.force + force_change,
        }
    }

    /// The time of the first maximum of the velocity (`direction` 1) or minimum (−1) after the
    /// start.
    pub(super) fn first_extreme(&self, direction: T) -> Option<T> {
        let acceleration = direction * self.acceleration();
        let restoring = direction * self.stiffness / self.mass * self.excess_velocity();
        match self.damping() {
            Damping::Underdamped { decay, frequency } => {
                let phase = angle(acceleration * frequency, decay * acceleration + restoring);
                Some(if phase > T::zero() { phase } else { phase + T::two_pi() } / frequency)
            }
            Damping::Overdamped { slow, spread } => {
                let pull = slow * acceleration + restoring;
                (acceleration > T::zero() && pull > T::zero()).then(|| {
                    let critical = acceleration / pull;
                    if spread.is_zero() { critical } else { (spread * critical).ln_1p() / spread }
                })
            }
            Damping::Critical { decay, discriminant } => {
                let pull = decay * acceleration + restoring;
                (acceleration > T::zero() && pull > T::zero()).then(|| {
                    let critical = acceleration / pull;
                    critical * (T::one() + discriminant * critical * critical / real(3.0))
                })
            }
        }
    }

    /// When the velocity first falls through zero, if it does by `horizon`. Touching zero is no
    /// stop.
    ///
    /// Later minima are shallower than the first, so the first decides.
    pub(super) fn stop_time(&self, horizon: T) -> Option<T> {
        let velocity = |time: T| self.at(time).velocity;
        let trough = self.first_extreme(-T::one());
        let peak = self
            .first_extreme(T::one())
            .filter(|&peak| trough.is_none_or(|trough| peak < trough))
            .unwrap_or_else(T::zero);
        let before = (peak, -velocity(peak).max(T::zero()));
        let backwards = |time: T| -velocity(time);
        let stop = match trough.map(|trough| (trough, backwards(trough))) {
            Some(beyond) => {
                // The velocity is a sum of a few terms as large as the drive's, and so has their
                // rounding.
                let rounding = epsilon::<T>() * real(16.0) * self.drive.max(T::zero());
                (past_rest(T::one(), -beyond.1, rounding) > T::zero())
                    .then(|| root::bracketed(backwards, before, beyond))
            }
            // With no minimum the velocity tends to the drive's, and stops only if that is
            // negative.
            None if self.drive < T::zero() => {
                root::outwards(backwards, before, (self.mass / self.stiffness).sqrt(), horizon)
            }
            None => None,
        };
        let stop = stop.filter(|&time| time <= horizon)?;
        let swing = (self.mass / self.stiffness).sqrt();
        Some(with_root_derivative(
            stop,
            if stop.is_zero() { swing } else { stop.min(swing) },
            velocity,
        ))
    }

    /// The drive's work and the heat over the first `time` of the slip.
    pub(super) fn work(&self, time: T) -> (T, T) {
        let end = self.at(time);
        let spring_impulse = self.mass * (end.velocity - self.velocity)
            + self.damping * end.distance
            + self.friction * time;
        // The damper's heat has two parts: the energy that the oscillation about steady sliding
        // has lost, and the drag on that steady sliding itself.
        let swing = |force: T, velocity: T| {
            (self.excess_force(force).powi(2) / self.stiffness
                + self.mass * (velocity - self.drive).powi(2))
                * real(0.5)
        };
        let drained = swing(self.force, self.velocity) - swing(end.force, end.velocity);
        let dragged = self.damping * self.drive * (end.distance + end.distance - self.drive * time);
        (self.drive * spring_impulse, self.friction * end.distance + drained + dragged)
    }
}
