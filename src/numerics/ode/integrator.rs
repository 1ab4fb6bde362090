//! The adaptive integrator that drives Rodas5P and Dormand-Prince: time keeping, step size control,
//! limits and events.

use super::derivatives::{Disturbance, kink_error};
use super::step::Step;
use super::system::{System, Trial, Verdict};
use super::{dopri, response, rodas};
use crate::error::{Error, Result};
use crate::numerics::compensated::needs_compensation;
use crate::numerics::coords::{Coords, Square, VectorOps};
use crate::numerics::scalar::{
    Real, clamp, epsilon, is_float, is_nan, may_be_dual, plain, product, real, tiny, to_f64,
};

/// The safety factor on the step length that the error estimate would allow. It is cautious, since
/// a rejection wastes a whole step.
const SAFETY: f64 = 0.7;

/// The smallest and largest factors on the step length after an accepted step. The error estimate
/// says little about steps of a very different length.
const GROWTH: (f64, f64) = (0.2, 6.0);

/// The smallest and largest factors on the step length after a rejection.
const SHRINKING: (f64, f64) = (0.05, 0.8);

/// The length of a step that aims at a kink, as a multiple of the estimated time to the kink. The
/// extra 3 % makes the next step start beyond it.
const PAST_A_KINK: f64 = 1.03;

/// The most rejections after which a retry aims at a kink. If there are more, the kink is not their
/// cause.
const KINK_TRIES: usize = 3;

/// The earliest share of a step at which a retry aims at a kink. An earlier one may be an artefact
/// of the rejected step.
const EARLIEST_KINK: f64 = 1e-3;

/// The number of idle steps in a row before a much longer step, a leap, is tried. A failed leap
/// costs about half as many steps.
const IDLE_STEPS: usize = 8;

/// The number of rejections after which each retry shrinks the step by the full factor of 20. An
/// error that lasts so long comes from a stiff transient, which may be many decades shorter.
const PATIENT_REJECTIONS: usize = 6;

/// The number of rejections in a row at which the integrator gives up. The step has then shrunk by
/// 70 decades.
const MAX_REJECTIONS: usize = 60;

/// The floor on the fifth root of the previous error in the predictive control. It stands for an
/// error of 1 % of the tolerance. A smaller one may be an accident of cancellation, so a rise from
/// it is no trend.
const SMALLEST_TELLING_ROOT: f64 = 0.4;

/// The integrator switches to the implicit method once the explicit one's stiff steps outnumber its
/// other steps by this many.
const STIFF_STEPS: usize = 15;

/// The default relative tolerance: 1e-9, or in a narrower scalar 500 epsilons, which keeps the
/// error estimate clear of the stages' rounding.
pub(crate) fn default_tolerance<T: Real>() -> T {
    real::<T>(1e-9).max(epsilon::<T>() * real(500.0))
}

/// An integration under way, from time zero.
pub(crate) struct Integrator<T, Y> {
    pub(crate) time: T,
    /// The remainder of the compensated sum for `time`. Late in a run, a step may be too short to
    /// change `time` itself.
    lag: T,
    pub(crate) y: Y,
    /// The remainder of the compensated sum for `y`, in `f32`. Without it, a stretch of short steps
    /// would move the clock and leave the solution standing. An event resets it.
    remainder: Y,
    /// The number of idle steps in a row, in which the solution changed by rounding alone.
    idle_steps: usize,
    tolerance: T,
    steps: usize,
    step_limit: usize,
    next_span: T,
    /// The length of the last accepted step, and the fifth root of its error.
    last: Option<(f64, f64)>,
    /// For dual numbers: the `end` of the last step, and what stands in for their derivatives.
    last_end: Option<T>,
    disturbance: Option<Disturbance<Y>>,
    /// How many stiff steps the explicit method may still take. At zero the implicit one is in use.
    patience: usize,
    /// The rate at `y`, where the last step has left it.
    rate: Option<Y>,
}

impl<T: Real, Y: Coords<T>> Integrator<T, Y> {
    pub(crate) fn new(y: Y, tolerance: T, first_span: T, step_limit: usize) -> Self {
        Self {
            time: T::zero(),
            lag: T::zero(),
            remainder: y.zeros_like(),
            y,
            tolerance,
            steps: 0,
            idle_steps: 0,
            step_limit,
            next_span: first_span,
            last: None,
            last_end: None,
            disturbance: None,
            patience: 0,
            rate: None,
        }
    }

    /// After a change of the equations, chooses the method. The explicit one costs far less a step,
    /// and serves until the system proves stiff. Dual numbers need the implicit one's Jacobian.
    #[cfg(feature = "alloc")]
    pub(crate) fn try_explicit(&mut self, is_wanted: bool) {
        self.patience = if is_wanted && is_float::<T>() { STIFF_STEPS } else { 0 };
        self.rate = None;
    }

    /// Forgets the rate that the last step ended with, since the equations jump there.
    #[cfg(feature = "alloc")]
    pub(crate) fn expect_jump(&mut self) {
        self.rate = None;
    }

    /// Forgets the step size, which suited the equations before an event.
    #[cfg(feature = "alloc")]
    pub(crate) fn restart(&mut self, first_span: T) {
        (self.next_span, self.last) = (first_span, None);
    }

    /// Keeps the next step within `span`, after a change of the equations. A step far longer than
    /// the transient that follows would end at the right place, and be wrong all the way there.
    #[cfg(feature = "alloc")]
    pub(crate) fn expect_transient(&mut self, span: T) {
        if span < self.next_span {
            self.restart(plain(span));
        }
    }

    /// Moves the clock on, for a solution that is known to stay as it is.
    #[cfg(feature = "alloc")]
    pub(crate) fn skip_to(&mut self, time: T) {
        (self.time, self.lag, self.remainder) = (time, T::zero(), self.y.zeros_like());
    }

    /// Takes one step of at most `longest` towards `end`, and no further than the system's first
    /// event. `None` means that `end` has been reached; a run of no duration still takes one step.
    #[inline]
    pub(crate) fn step(
        &mut self,
        system: &impl System<T, Y>,
        end: T,
        longest: T,
    ) -> Result<Option<Step<T, Y>>> {
        let (left, time) = (end - self.time - self.lag, to_f64(self.time));
        if left <= T::zero() && self.steps > 0 {
            return Ok(None);
        }
        if self.steps >= self.step_limit {
            return Err(Error::TooManySteps { limit: self.step_limit, time, ringing_period: None });
        }
        if const { may_be_dual::<T>() }
            && !is_float::<T>()
            && self.last_end.replace(end) != Some(end)
        {
            let (rate, scale) = (system.rate(self.time, &self.y), system.scale(&self.y));
            self.disturbance =
                Disturbance::where_still(&rate, &scale, left).or(self.disturbance.take());
        }
        let step =
            self.find_step(system, left.min(longest)).ok_or(Error::ToleranceNotMet { time })?;
        if needs_compensation::<T>() {
            let lost = step.change.minus(&step.end.minus(&step.start));
            self.remainder = if step.event.is_none() { lost } else { lost.zeros_like() };
        }
        let span = step.span * step.taken();
        (self.time, self.lag) = if span >= left {
            (end, T::zero())
        } else {
            let time = (self.time + (span + self.lag)).min(end);
            (time, (span + self.lag) - (time - self.time))
        };
        self.y = step.event.map_or_else(|| step.end.clone(), |share| step.at(share));
        self.steps += 1;
        Ok(Some(step))
    }

    /// A step of at most `max_span` that meets the tolerance, if there is one.
    fn find_step<S: System<T, Y>>(&mut self, system: &S, mut max_span: T) -> Option<Step<T, Y>> {
        let (time, y) = (self.time, &self.y);
        if max_span < tiny() {
            // The step is so short that its reciprocal is near overflow. It changes only a dual
            // number's derivative.
            let change =
                system.rate(time, y).mapped(|rate| product(rate, max_span - plain(max_span)));
            let (start, end) = (y.clone(), y.added(&change));
            let dense = core::array::from_fn(|_| y.zeros_like());
            return Some(Step { time, span: max_span, start, end, event: None, change, dense });
        }
        let is_explicit = S::MAY_BE_EXPLICIT && self.patience > 0;
        let known = if S::MAY_BE_EXPLICIT { self.rate.take() } else { None };
        let rate = known.unwrap_or_else(|| system.rate(time, y));
        let jacobian = if is_explicit { None } else { Some(system.jacobian(time, y)) };
        // An infinite slope would freeze its component, and the error estimate with it.
        if jacobian
            .as_ref()
            .is_some_and(|it| !it.entries().iter().fold(true, |all, slope| all & slope.is_finite()))
        {
            return None;
        }
        let jacobian = jacobian.as_ref().map(|matrix| (matrix, response::border::<T, Y>(matrix)));
        let (scale, mut ends_at_kink, mut met_nan) = (system.scale(y), false, false);
        for rejections in 0..MAX_REJECTIONS {
            // In a tie this keeps the derivative of `max_span`, which may end the run.
            let span = max_span.min(self.next_span);
            let (mut step, estimate, response, onward) = match jacobian {
                Some(jacobian) => {
                    let (step, estimate, response) =
                        rodas::attempt(system, time, y, span, &rate, jacobian);
                    (step, estimate, Some(response), None)
                }
                None if const { S::MAY_BE_EXPLICIT } => {
                    let (step, estimate, onward) = dopri::attempt(system, time, y, span, &rate);
                    (step, estimate, None, Some(onward))
                }
                None => return None,
            };
            if needs_compensation::<T>() {
                step.change = step.change.added(&self.remainder);
                step.end = step.start.added(&step.change);
            }
            let allowed = scale.zipped(&system.scale(&step.end), |start, end| {
                start.max(end) * self.tolerance + tiny()
            });
            let trial = Trial {
                step: &step,
                estimate: &estimate,
                allowed: &allowed,
                response: response.as_ref(),
            };
            let (mut error, event, leap, kink) = match system.judge(&trial) {
                Verdict::Accept { error, event } => (error, event, None, None),
                Verdict::Idle { error, leap } => (error, None, Some(leap), None),
                Verdict::Reject { error } => (error, None, None, None),
                Verdict::RetryUpTo { error, share } => (error, None, None, Some(share)),
            };
            let mut disturbed = None;
            if const { may_be_dual::<T>() }
                && !is_float::<T>()
                && error <= T::one()
                && let Some(response) = &response
            {
                let kink = kink_error(system, &step, response, &scale, self.tolerance);
                error = error.max(kink);
                if let Some(disturbance) = &self.disturbance {
                    let (after, own) =
                        disturbance.stepped(response.jacobian, span, &scale, self.tolerance);
                    (disturbed, error) = (Some(after), error.max(own));
                }
            }
            // The control is kept in plain numbers: a dual number's derivative must not steer it.
            let is_lost = is_nan(error) || !step.end.all_finite();
            let error = if is_lost { f64::INFINITY } else { to_f64(error) };
            met_nan |= is_lost;
            if error <= 1.0 {
                if !is_float::<T>() {
                    self.disturbance = disturbed;
                }
                if ends_at_kink {
                    // This step's error comes from the kink, so it must not set the length of the
                    // next.
                    (self.next_span, self.last) = (self.next_span * real(SHRINKING.1), None);
                } else {
                    self.plan_next_step(span, error, if rejections == 0 { GROWTH.1 } else { 1.0 });
                }
                if needs_compensation::<T>() {
                    self.leap_if_idle(leap);
                }
                if let Some(onward) = onward {
                    self.patience = match onward.is_stiff(&allowed, span) {
                        // Switch sooner after a NaN, since explicit steps would crawl for ever
                        // along the edge of a region where the rate is NaN.
                        _ if met_nan => self.patience / 2,
                        true => self.patience - 1,
                        false => STIFF_STEPS.min(self.patience + 1),
                    };
                    self.rate = event.is_none().then_some(onward.rate);
                }
                step.event = event;
                return Some(step);
            }
            if rejections < KINK_TRIES
                && let Some(share) = kink.map(|share| to_f64(share) * PAST_A_KINK)
                && (EARLIEST_KINK..SHRINKING.1).contains(&share)
            {
                (max_span, ends_at_kink) = (real(to_f64(span) * share), true);
                continue;
            }
            ends_at_kink = false;
            let mildest = if rejections < PATIENT_REJECTIONS { SHRINKING.1 } else { SHRINKING.0 };
            let factor = clamp(SAFETY / rough_fifth_root(error), SHRINKING.0, mildest);
            self.next_span = real(to_f64(span) * factor);
            if self.next_span < tiny() {
                break;
            }
        }
        None
    }

    /// Tries a much longer step after [`IDLE_STEPS`] idle ones.
    ///
    /// Rounding can keep a solution ringing across a kink. The steps are then too short to damp the
    /// ringing, and slightly longer ones are rejected. A much longer implicit step damps it.
    fn leap_if_idle(&mut self, leap: Option<T>) {
        self.idle_steps = if leap.is_some() { self.idle_steps + 1 } else { 0 };
        if let Some(leap) = leap.filter(|_| self.idle_steps == IDLE_STEPS) {
            (self.idle_steps, self.last) = (0, None);
            self.next_span = self.next_span.max(plain(leap));
        }
    }

    /// Gustafsson's predictive control: where the error per step length has risen, it is taken to
    /// rise again. That saves most rejections on the way to a breakaway.
    #[inline(always)]
    fn plan_next_step(&mut self, span: T, error: f64, most_growth: f64) {
        let (is_full, span) = (span == self.next_span, to_f64(span));
        // The floor avoids a root of zero for an exact step. It still gives the largest growth.
        let root = rough_fifth_root(error.max(1e-10));
        let trend = self.last.map_or(1.0, |last| span * last.1 / (last.0 * root));
        let growth = clamp(SAFETY * trend.min(1.0) / root, GROWTH.0, most_growth);
        if is_full || growth < 1.0 {
            self.next_span = real(span * growth);
        }
        // A step cut short by the caller says nothing about the trend.
        self.last = is_full.then_some((span, root.max(SMALLEST_TELLING_ROOT)));
    }
}

/// `x^⅕` to 7 %, for `x > 0`, by dividing a float's bits, which are nearly its logarithm. The next
/// step cannot start without this root, so `powf` would slow the whole integration.
#[inline]
fn rough_fifth_root(x: f64) -> f64 {
    f64::from_bits(x.to_bits() / 5 + 1.0_f64.to_bits() / 5 * 4)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_rough_root_is_close() {
        for step in -1000..1000 {
            let x = 1.03_f64.powi(step);
            assert!((super::rough_fifth_root(x) / x.powf(0.2) - 1.0).abs() < 0.065, "{x}");
        }
    }
}
