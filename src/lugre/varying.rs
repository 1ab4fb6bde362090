//! The step of LuGre's bristles along a recorded motion, whose velocity changes within a step.

use super::LuGre;
use crate::numerics::scalar::{decay, mean_decay, sign};

/// A step is divided until the speed changes by this share in each part. A Stribeck curve is then
/// straight within a part to a thousandth of its drop.
const SPEED_CHANGE: f64 = 0.07;

/// More parts than this would be finer than a parabola can follow the velocity between two rows.
const MOST_PARTS: f64 = 8.0;

/// Below this exponent, `1 − exp(−x)` would lose over four digits.
const SMALL_EXPONENT: f64 = 1e-4;

/// LuGre's bristles, under a velocity that may change within a step.
///
/// The law's own step holds the velocity, so its effort lags by half a step, and a fit makes up for
/// that with `σ0·dt/2` too much damping. Here the sliding level may change along the step. Where it
/// does not, this is the law's own step, and a test holds it to that.
pub(crate) struct Bristles<'a> {
    law: &'a LuGre<f64>,
    velocity: f64,
    /// The sliding level at that velocity.
    level: f64,
    /// The spring's effort is `direction·level + excess`. In fast sliding the excess is far below
    /// the rounding of that sum, and the damper's effort is in proportion to it.
    direction: f64,
    excess: f64,
}

impl<'a> Bristles<'a> {
    pub(crate) fn unloaded(law: &'a LuGre<f64>, velocity: f64) -> Self {
        let level = law.curve().level_at(velocity.abs());
        Self { law, velocity, level, direction: 0.0, excess: 0.0 }
    }

    /// The same bristles, unloaded again.
    pub(crate) fn restarted(self, velocity: f64) -> Self {
        Self::unloaded(self.law, velocity)
    }

    #[inline(always)]
    pub(crate) fn velocity(&self) -> f64 {
        self.velocity
    }

    /// Whether the level is the same at every speed, as in Dahl's law.
    #[inline(always)]
    pub(crate) fn is_flat(&self) -> bool {
        self.law.curve().drop_on(0) == 0.0
    }

    /// The sliding level at a velocity. A flat curve needs no exponential.
    #[inline(always)]
    fn level_at(&self, velocity: f64) -> f64 {
        if self.is_flat() { self.level } else { self.law.curve().level_at(velocity.abs()) }
    }

    /// The excess decays by `exp(−exponent)` over this travel, at whose end the level is `level`.
    #[inline(always)]
    fn exponent(&self, travel: f64, level: f64) -> f64 {
        2.0 * self.law.stiffness() * travel.abs() / (self.level + level)
    }

    /// The [exponent](Self::exponent) of a travel on a flat curve.
    #[inline(always)]
    pub(crate) fn flat_exponent(&self, travel: f64) -> f64 {
        self.exponent(travel, self.level)
    }

    /// Takes a step on a flat curve that does not turn back, and leaves this share of the excess.
    #[inline(always)]
    pub(crate) fn slide_flat(&mut self, travel: f64, velocity: f64, left: f64) {
        self.head(travel);
        (self.excess, self.velocity) = (self.excess * left, velocity);
    }

    /// Measures the excess from the level in the direction of this travel.
    #[inline(always)]
    fn head(&mut self, travel: f64) {
        let direction = sign(travel);
        self.excess += (self.direction - direction) * self.level;
        self.direction = direction;
    }

    /// Jumps to a velocity, and keeps it for `dt`.
    #[inline(always)]
    pub(crate) fn hold(&mut self, velocity: f64, dt: f64) {
        let level = self.level_at(velocity);
        self.excess += self.direction * (self.level - level);
        self.level = level;
        self.slide_to(velocity * dt, velocity, level);
    }

    /// The efforts of the spring and of the damper.
    #[inline(always)]
    pub(crate) fn effort(&self) -> [f64; 2] {
        let slack = (sign(self.velocity) - self.direction) - self.excess / self.level;
        let rate = self.velocity.abs() * slack;
        [self.direction * self.level + self.excess, self.law.bristle_damping() * rate]
    }

    /// Follows the parabola that has this `mean` velocity, and runs from the present one to `end`.
    /// Speeds below `least_speed` are divided no finer than that speed is.
    #[inline(always)]
    pub(crate) fn cross(&mut self, [mean, end]: [f64; 2], dt: f64, least_speed: f64) {
        let start = self.velocity;
        let allowed = SPEED_CHANGE * start.abs().min(end.abs()).max(least_speed);
        if start * end >= 0.0 && (end - start).abs() <= allowed {
            return self.slide(mean * dt, end);
        }
        let bulge = 6.0 * mean - 3.0 * (start + end);
        let velocity = |s: f64| start + s * (end - start + bulge * (1.0 - s));
        let travel =
            |s: f64| dt * s * (start + s * ((end - start) / 2.0 + bulge * (0.5 - s / 3.0)));
        let parts = ((end - start).abs() / allowed).ceil().clamp(1.0, MOST_PARTS);
        let mut from = 0.0;
        for part in 1..=parts as usize {
            let to = part as f64 / parts;
            let next = if to == 1.0 { end } else { velocity(to) };
            if self.velocity * next < 0.0 {
                let turn = from + (to - from) * self.velocity / (self.velocity - next);
                self.slide(travel(turn) - travel(from), 0.0);
                from = turn;
            }
            self.slide(travel(to) - travel(from), next);
            from = to;
        }
    }

    #[inline(always)]
    fn slide(&mut self, travel: f64, velocity: f64) {
        self.slide_to(travel, velocity, self.level_at(velocity));
    }

    /// Moves one way. This is exact for a level that changes little, and evenly with the distance.
    #[inline(always)]
    fn slide_to(&mut self, travel: f64, velocity: f64, level: f64) {
        self.head(travel);
        let exponent = self.exponent(travel, level);
        // What is left of the excess, and the mean of that share along the way.
        let (left, mean) = if exponent < SMALL_EXPONENT {
            let mean = mean_decay(exponent);
            (1.0 - exponent * mean, mean)
        } else {
            let left = decay(exponent);
            (left, (1.0 - left) / exponent)
        };
        self.excess = self.excess * left - self.direction * (level - self.level) * mean;
        (self.velocity, self.level) = (velocity, level);
    }
}
