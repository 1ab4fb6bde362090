//! The step of LuGre's bristles along a recorded motion, whose velocity changes within a step.

use super::LuGre;
use crate::numerics::scalar::{decay, mean_decay, sign};

/// The largest relative change of speed in one part of a step. At 7 %, a Stribeck curve is linear
/// within a part to a thousandth of its drop.
const SPEED_CHANGE: f64 = 0.07;

/// The most parts in one step. The velocity between two log rows is modelled as a parabola, whose
/// own error makes finer parts pointless.
const MOST_PARTS: f64 = 8.0;

/// The exponent below which a series replaces `1 − exp(−x)`, which would lose over four digits.
const SMALL_EXPONENT: f64 = 1e-4;

/// LuGre's bristles, under a velocity that may change within a step.
///
/// The law's own step holds the velocity constant, so its effort lags by half a step, and a fit
/// then overestimates the damping by `σ0·dt/2`. Here the sliding level may change during the step.
/// Where it does not, a test checks that the two steps agree.
pub(crate) struct Bristles<'a> {
    law: &'a LuGre<f64>,
    velocity: f64,
    /// The sliding level at that velocity.
    level: f64,
    /// The sign of the last travel. The spring's effort is `direction·level + excess`.
    direction: f64,
    /// Stored on its own, because in fast sliding it is far below the rounding of the spring's
    /// effort, yet the damper's effort is proportional to it.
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

    /// The `x` for which the excess decays by `exp(−x)` over a `travel` that ends at `level`.
    #[inline(always)]
    fn exponent(&self, travel: f64, level: f64) -> f64 {
        2.0 * self.law.stiffness() * travel.abs() / (self.level + level)
    }

    /// The [exponent](Self::exponent) of a travel on a flat curve.
    #[inline(always)]
    pub(crate) fn flat_exponent(&self, travel: f64) -> f64 {
        self.exponent(travel, self.level)
    }

    /// One step without a reversal on a flat curve. `left` is the excess's decay factor.
    #[inline(always)]
    pub(crate) fn slide_flat(&mut self, travel: f64, velocity: f64, left: f64) {
        self.head(travel);
        (self.excess, self.velocity) = (self.excess * left, velocity);
    }

    /// Turns to the direction of `travel`, and adjusts the excess to keep the spring's effort.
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

    /// One step whose velocity is the parabola from the present velocity to `end` with this `mean`.
    /// To choose the number of parts, a speed below `least_speed` counts as `least_speed`.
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

    /// Slides without a reversal. It is exact in the limit of a level that changes little, and
    /// linearly with the distance.
    #[inline(always)]
    fn slide_to(&mut self, travel: f64, velocity: f64, level: f64) {
        self.head(travel);
        let exponent = self.exponent(travel, level);
        // The decay factor at the end of the travel, and its mean over the travel.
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
