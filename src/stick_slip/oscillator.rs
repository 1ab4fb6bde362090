//! The closed form of one slip against constant friction.

use crate::law::grip::line::past_rest;
use crate::numerics::root;
use crate::numerics::scalar::{
    Real, angle, decay, epsilon, is_float, mean_decay, product, real, with_root_derivative,
};
use crate::numerics::series::{Response, on_one_axis};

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

/// The oscillator's responses at one time, of which every slip is a sum.
struct Responses<T> {
    /// The free response to a unit initial value.
    to_value: T,
    /// The free response to a unit initial slope.
    to_slope: T,
    /// The response from rest to a unit step of the spring's far end, which is `1 − to_value`.
    to_step: T,
    /// The response from rest to a far end that moves at unit speed: the integral of `to_step`.
    to_ramp: T,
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

    /// The spring's force at the start, above that of steady sliding.
    fn excess_force(&self) -> T {
        self.force - self.friction - self.damping * self.drive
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
            self.excess_force(),
            self.stiffness * self.excess_velocity(),
        ]
    }

    #[inline(always)]
    fn responses(&self, time: T) -> Responses<T> {
        let from_free = |to_value: T, to_slope: T| {
            let to_step = T::one() - to_value;
            let to_ramp = time - to_slope - self.damping / self.stiffness * to_step;
            Responses { to_value, to_slope, to_step, to_ramp }
        };
        match self.damping() {
            Damping::Underdamped { decay: rate, frequency } => {
                let (envelope, (sine, cosine)) = (decay(rate * time), (frequency * time).sin_cos());
                let to_slope = envelope * sine / frequency;
                from_free(envelope * cosine + rate * to_slope, to_slope)
            }
            Damping::Overdamped { slow, spread } => {
                // Under heavy damping `to_value` stays so near 1 that `1 − to_value` is only
                // rounding. So the slow decay's own responses to a step and a ramp, `1 − e⁻ᵘ` and
                // `1 − φ1(u)`, are formed as products until `u`, in time constants, reaches 1.
                let u = slow * time;
                let Response { decay: envelope, phi1, phi2 } = on_one_axis(u);
                let [step, ramp] = if u < T::one() {
                    [u * phi1, u * phi2]
                } else {
                    [T::one() - envelope, T::one() - phi1]
                };
                let to_slope = envelope * time * mean_decay(spread * time);
                let to_step = step - slow * to_slope;
                let to_ramp = time * ramp - to_step / (slow + spread);
                Responses { to_value: envelope + slow * to_slope, to_slope, to_step, to_ramp }
            }
            Damping::Critical { decay: rate, discriminant } => {
                let (envelope, x) = (decay(rate * time), discriminant * time * time);
                let series = |first: f64, second: f64| {
                    product(envelope, T::one() + x / real(first) * (T::one() + x / real(second)))
                };
                let to_slope = time * series(6.0, 20.0);
                from_free(series(2.0, 12.0) + rate * to_slope, to_slope)
            }
        }
    }

    pub(super) fn at(&self, time: T) -> SlipState<T> {
        let Responses { to_value, to_slope, to_step, to_ramp } = self.responses(time);
        let push = self.force - self.friction;
        SlipState {
            distance: self.velocity * to_slope
                + push * to_step / self.stiffness
                + self.drive * to_ramp,
            velocity: self.velocity * to_value
                + self.acceleration() * to_slope
                + self.drive * to_step,
            force: self.force
                - (self.excess_force() * to_step
                    + self.stiffness * self.excess_velocity() * to_slope),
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
        let (momentum, drag) =
            (self.mass * (end.velocity - self.velocity), self.damping * end.distance);
        // The damper's heat is the work done by the spring's force less friction, minus the gain in
        // kinetic energy. Energies measured from steady sliding would give the same, but they grow
        // as the square of the damping, and cancel.
        let mean_push = ((self.force - self.friction) + (end.force - self.friction)) * real(0.5);
        let damper = momentum * (self.drive - (self.velocity + end.velocity) * real(0.5))
            + self.drive * drag
            - mean_push * ((end.force - self.force) / self.stiffness);
        let spring_impulse = momentum + drag + self.friction * time;
        (self.drive * spring_impulse, self.friction * end.distance + damper)
    }
}
