//! One block's motion over one shared step, with its starts and stops.

use core::ops::Range;

use super::Chain;
use crate::error::{Error, Result};
use crate::law::DryLaw;
use crate::law::grip::line::{LineFriction, past_rest};
use crate::numerics::root;
use crate::numerics::scalar::{
    Real, epsilon, plain, positive_part, real, sign, tiny, to_f64, with_root_derivative,
};

/// The force of a block's springs, as a function of the time and the slip since the step began.
#[derive(Clone, Copy, Debug)]
pub(super) struct SpringForce<T> {
    /// The force without slip, as a cubic in the time, constant term first.
    pub(super) cubic: [T; 4],
    pub(super) stiffness: T,
}

impl<T: Real> SpringForce<T> {
    #[inline(always)]
    fn at(&self, time: T, slip: T) -> T {
        let [a, b, c, d] = self.cubic;
        a + time * (b + time * (c + time * d)) - self.stiffness * slip
    }

    #[inline(always)]
    fn rate_while_stuck(&self, time: T) -> T {
        let [_, b, c, d] = self.cubic;
        b + time * (c + c + time * d * real(3.0))
    }
}

/// Where a block has got to. The time, the slip and the integrals count from the step's start.
#[derive(Clone, Copy, Debug)]
pub(super) struct Point<T> {
    time: T,
    pub(super) slip: T,
    pub(super) velocity: T,
    pub(super) acceleration: T,
    /// The slip's integral over time, for the drive's work.
    pub(super) slip_integral: T,
    pub(super) dissipated: T,
}

impl<T: Real> Point<T> {
    fn held_until(self, time: T) -> Self {
        let slip_integral = self.slip_integral + self.slip * (time - self.time);
        Self { time, slip_integral, velocity: T::zero(), acceleration: T::zero(), ..self }
    }
}

/// What a block did in a step.
#[derive(Clone, Debug)]
pub(super) struct BlockStep<T> {
    pub(super) end: Point<T>,
    /// The times of the last slip, if there was any.
    pub(super) sliding: Option<Range<T>>,
    /// The times and the distance of any earlier sliding in this step, before the block stuck in
    /// between.
    pub(super) earlier: Option<(Range<T>, T)>,
    /// The mean jerk if the block slid throughout, and otherwise zero.
    pub(super) jerk: T,
    pub(super) substeps: usize,
}

/// Why a block could not finish its step.
pub(super) enum Failure {
    TooManySubsteps,
    TooAbrupt,
}

impl Failure {
    pub(super) fn at<T: Real>(self, time: T, limit: usize) -> Error {
        let time = to_f64(time);
        match self {
            Self::TooManySubsteps => Error::TooManySteps { limit, time, ringing_period: None },
            Self::TooAbrupt => Error::ToleranceNotMet { time },
        }
    }
}

/// One Runge-Kutta substep, which takes no notice of a stop.
struct Substep<T> {
    end: Point<T>,
    first_acceleration: T,
    /// The estimated error divided by the error allowed.
    error: T,
}

/// Integrates one block over a step. It holds the law and the settings that all blocks share.
#[derive(Clone, Debug)]
pub(super) struct BlockSolver<L, T> {
    law: L,
    load: T,
    inverse_mass: T,
    drive_speed: T,
    tolerance: T,
    pub(super) shared_step: T,
    pub(super) friction: LineFriction<T>,
    damping: T,
}

impl<T: Real, L: DryLaw<T>> BlockSolver<L, T> {
    pub(super) fn new(chain: &Chain<T>, law: L) -> Result<Self> {
        let (block, load) = (chain.block(), chain.block().normal_load());
        Ok(Self {
            load,
            inverse_mass: T::one() / block.mass(),
            drive_speed: block.drive_velocity().abs(),
            tolerance: chain.tolerance(),
            shared_step: chain.shared_step(),
            friction: LineFriction::of(&law, load)?,
            damping: block.damping(),
            law,
        })
    }

    /// Takes a block through a step of `span`, in at most `limit` substeps.
    #[inline]
    pub(super) fn step(
        &self,
        springs: &SpringForce<T>,
        velocity: T,
        span: T,
        limit: usize,
    ) -> Result<BlockStep<T>, Failure> {
        let zero = T::zero();
        let mut point = Point {
            time: zero,
            slip: zero,
            velocity,
            acceleration: zero,
            slip_integral: zero,
            dissipated: zero,
        };
        let mut sliding: Option<Range<T>> = None;
        let mut earlier: Option<(Range<T>, T)> = None;
        let (mut length, mut substeps) = (span, 0);
        let (mut rested, mut first_acceleration) = (false, None);
        while point.time < span {
            let mut direction = sign(point.velocity);
            if direction.is_zero() {
                rested = true;
                let start =
                    self.next_breakaway(springs, &point, span).filter(|start| start.0 < span);
                point = point.held_until(start.map_or(span, |start| start.0));
                let Some((_, towards)) = start else { break };
                direction = towards;
            }
            substeps += 1;
            if substeps > limit {
                return Err(Failure::TooManySubsteps);
            }
            let end = span.min(point.time + length);
            if end <= point.time {
                return Err(Failure::TooAbrupt);
            }
            let substep = self.substep(springs, &point, direction, end);
            let accepted = substep.error <= T::one();
            if !accepted || end < span {
                length = plain((end - point.time) * growth(substep.error));
            }
            if !accepted {
                continue;
            }
            first_acceleration.get_or_insert(substep.first_acceleration);
            let reached =
                self.stop_within(springs, &point, direction, &substep).unwrap_or(substep.end);
            let moved = reached.slip != point.slip || !reached.velocity.is_zero();
            if moved || !point.velocity.is_zero() {
                if let Some(over) = sliding.take_if(|so_far| so_far.end < point.time) {
                    earlier = Some((
                        earlier.map_or(over.start, |first| first.0.start)..over.end,
                        point.slip,
                    ));
                }
                sliding = Some(sliding.map_or(point.time, |so_far| so_far.start)..reached.time);
            }
            point = reached;
        }
        // The jerk is a difference of accelerations, which over less than a hundredth of a step
        // would be mostly rounding.
        let smooth = !rested && !point.velocity.is_zero() && span > self.shared_step * real(0.01);
        let jerk = first_acceleration
            .filter(|_| smooth)
            .map_or(zero, |first| (point.acceleration - first) / span);
        Ok(BlockStep { end: point, sliding, earlier, jerk, substeps })
    }

    /// When, and in which direction, a stuck block breaks away before `span`.
    #[inline]
    fn next_breakaway(&self, springs: &SpringForce<T>, from: &Point<T>, span: T) -> Option<(T, T)> {
        let force = |time| springs.at(time, from.slip);
        let rates = (springs.rate_while_stuck(from.time), springs.rate_while_stuck(span));
        let peak = turning_point(from.time..span, rates).unwrap_or(span);
        let beyond = [from.time, peak, span]
            .into_iter()
            .find(|&time| !self.friction.departure(force(time)).is_zero())?;
        let direction = sign(force(beyond));
        let reserve = |time| self.friction.reserve(direction, force(time));
        let before = (from.time, positive_part(reserve(from.time)));
        if beyond == from.time {
            return Some((from.time, direction));
        }
        let time = root::bracketed(reserve, before, (beyond, reserve(beyond)));
        Some((with_root_derivative(time, self.shared_step, reserve), direction))
    }

    /// The point at which the block comes to rest, if it does within the substep.
    #[inline(always)]
    fn stop_within(
        &self,
        springs: &SpringForce<T>,
        from: &Point<T>,
        direction: T,
        substep: &Substep<T>,
    ) -> Option<Point<T>> {
        let at = |time| self.substep(springs, from, direction, time).end;
        let resolution = self.tolerance * self.drive_speed;
        let has_stopped =
            |point: &Point<T>| past_rest(direction, point.velocity, resolution) > T::zero();
        let first_gain = direction * substep.first_acceleration;
        // A block's direction is stored only as the sign of its velocity. So a substep that ends at
        // or past zero velocity is a stop, however slightly it overshoots.
        let beyond = if direction * substep.end.velocity <= T::zero() {
            substep.end
        } else if first_gain < T::zero() && !from.velocity.is_zero() {
            // The speed may dip to zero and recover within the substep.
            let rates = (substep.first_acceleration, substep.end.acceleration);
            turning_point(from.time..substep.end.time, rates).map(at).filter(has_stopped)?
        } else {
            return None;
        };
        let from_rest = from.velocity.is_zero();
        if from_rest && first_gain <= T::zero() {
            return Some(from.held_until(beyond.time));
        }
        // For a block that starts from rest, the velocity is also zero at the start. Dividing by
        // the elapsed time removes that root.
        let measure = |point: Point<T>| {
            direction * point.velocity / if from_rest { point.time - from.time } else { T::one() }
        };
        let before = (from.time, if from_rest { first_gain } else { measure(*from) });
        let time =
            root::bracketed(|time| measure(at(time)), before, (beyond.time, measure(beyond)));
        let time = with_root_derivative(time, time - from.time, |time| measure(at(time)));
        Some(at(time).held_until(time))
    }

    /// Kutta's 3/8 rule. Unlike the classical rule's, its embedded estimate notices friction that
    /// drops just after the substep begins.
    #[inline(always)]
    fn substep(
        &self,
        springs: &SpringForce<T>,
        from: &Point<T>,
        direction: T,
        end: T,
    ) -> Substep<T> {
        let (length, three) = (end - from.time, real::<T>(3.0));
        let (third, eighth) = (length * real(1.0 / 3.0), length * real(0.125));
        let damping = self.friction.against(direction).viscous + self.damping;
        let stage = |time: T, slip: T, velocity: T| {
            let dry = self.law.limits(&direction, positive_part(direction * velocity), self.load);
            let resistance = direction * dry + damping * velocity;
            ((springs.at(time, slip) - resistance) * self.inverse_mass, resistance * velocity)
        };
        let integral = |a: T, b: T, c: T, d: T| eighth * (a + d + three * (b + c));

        let (x1, v1) = (from.slip, from.velocity);
        let (a1, power1) = stage(from.time, x1, v1);
        let (x2, v2) = (x1 + third * v1, v1 + third * a1);
        let (a2, power2) = stage(from.time + third, x2, v2);
        let (x3, v3) = (x1 - third * v1 + length * v2, v1 - third * a1 + length * a2);
        let (a3, power3) = stage(end - third, x3, v3);
        let (x4, v4) = (x1 + length * (v1 - v2 + v3), v1 + length * (a1 - a2 + a3));
        let (a4, power4) = stage(end, x4, v4);
        let (slip, velocity) = (x1 + integral(v1, v2, v3, v4), v1 + integral(a1, a2, a3, a4));
        let (acceleration, _) = stage(end, slip, velocity);

        let estimate = |a: T, b: T, c: T, d: T, last: T| {
            (eighth * (c + d - b + (a - last * real(4.0)) * real(1.0 / 3.0))).abs()
        };
        // The velocity's error is converted to the distance that it would cause over the shared
        // step.
        let error = estimate(a1, a2, a3, a4, acceleration) * self.shared_step
            + estimate(v1, v2, v3, v4, velocity) * real(0.25);
        let speed = v1.abs() + self.drive_speed + (a1.abs() + a2.abs()) * self.shared_step;
        let rounding = epsilon::<T>() * springs.cubic[0].abs() * self.inverse_mass * length;
        let allowed = (self.tolerance * speed + rounding * real(4.0)) * self.shared_step + tiny();
        let end = Point {
            time: end,
            slip,
            velocity,
            acceleration,
            slip_integral: from.slip_integral + integral(x1, x2, x3, x4),
            dissipated: from.dissipated + integral(power1, power2, power3, power4),
        };
        Substep { end, first_acceleration: a1, error: error / allowed }
    }
}

/// The factor on the next substep's length: a safety factor of 0.8, divided by the fourth root of
/// the error. It is at most 4.5, and an eighth for an error of 1e3 or more, or NaN.
fn growth<T: Real>(error: T) -> T {
    if error < real(1e3) {
        real::<T>(0.8) / (error + real(1e-3)).sqrt().sqrt()
    } else {
        real(0.125)
    }
}

/// The approximate time of a quantity's extremum, if its rates at the two ends differ in sign.
#[inline(always)]
fn turning_point<T: Real>(times: Range<T>, (first, last): (T, T)) -> Option<T> {
    ((first < T::zero()) != (last < T::zero()))
        .then(|| times.start + (times.end - times.start) * (first / (first - last)))
}
