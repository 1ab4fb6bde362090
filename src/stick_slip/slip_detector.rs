//! Detects stops and breakaways for laws that never stick exactly: smooth ones, and those with
//! memory.

use super::approach::{Approach, FAR, NEAR};
use super::drive::Segment;
use super::mechanics::Mechanics;
use super::recorder::Recorder;
use super::turn::slowest_share;
use super::{Event, EventKind, SpringBlock};
use crate::error::Result;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::ode::Step;
use crate::numerics::root;
use crate::numerics::scalar::{Real, real, sign, with_root_derivative};

/// The share of the slip speed below which the block counts as stuck. It is well below 1, so
/// that a ripple on steady sliding is no stop.
const STUCK_SPEED: f64 = 0.5;

/// The slip speed when the drive never moves, as a share of the speed that the initial state can
/// give. A stop is then detected about 0.001 radians of the oscillation early.
const RELEASED_SPEED: f64 = 1e-3;

/// The number of pieces into which a step near the slip speed is divided, so that a brief dip or
/// peak of the speed is found.
const PARTS: usize = 8;

/// Tells slip from stick by comparing the block's speed with the *slip speed*, which is the
/// drive's.
///
/// A crossing of that speed becomes an event only when the later motion confirms it. Otherwise each
/// ripple on steady sliding would be a stop, and each oscillation on the bristles a breakaway.
pub(super) struct SlipDetector<T, V> {
    /// The slip speed if the drive never moves.
    undriven_speed: T,
    /// The share of the slip speed that counts as reaching it: 1 less two tolerances. Integration
    /// error then cannot carry steady sliding back and forth across the threshold.
    nearness: T,
    /// The slip speed on this segment of the drive, times `nearness`.
    threshold: T,
    approach: Approach<T>,
    /// Whether this slip began by approaching the threshold without crossing it. Its end is then
    /// measured at [`NEAR`] times the threshold.
    has_crept: bool,
    /// The distance that the block must move to confirm a breakaway.
    presliding: T,
    is_slipping: bool,
    /// The last crossing, until it is confirmed or discarded.
    pending: Option<Event<T, V>>,
}

impl<T: Real, V: Coords<T>> SlipDetector<T, V> {
    pub(super) fn new(
        block: &SpringBlock<T, V>,
        segment: &Segment<'_, T, V>,
        velocity: &V,
        sliding_start: Option<&V>,
    ) -> Self {
        let released = block.released_speed().max(block.or_zero(sliding_start).length());
        let mut detector = Self {
            undriven_speed: released * real(RELEASED_SPEED),
            nearness: T::one() - block.tolerance() * real(2.0),
            threshold: T::zero(),
            approach: Approach::Away,
            has_crept: false,
            presliding: T::zero(),
            is_slipping: false,
            pending: None,
        };
        detector.is_slipping = velocity.length() > detector.slip_speed(segment) * real(STUCK_SPEED);
        detector
    }

    #[inline(always)]
    pub(super) fn is_stuck(&self) -> bool {
        !self.is_slipping
    }

    #[inline(always)]
    pub(super) fn slip_speed(&self, segment: &Segment<'_, T, V>) -> T {
        if segment.speed.is_zero() { self.undriven_speed } else { segment.speed }
    }

    /// Moves on to a segment of the drive, on which a slip must go further than `presliding`.
    pub(super) fn begin(&mut self, segment: &Segment<'_, T, V>, presliding: T) {
        (self.threshold, self.presliding) = (self.slip_speed(segment) * self.nearness, presliding);
        (self.approach, self.has_crept) = (Approach::Away, false);
        // Discard an unconfirmed stop, or a stop that this segment causes would get its earlier
        // time.
        self.pending.take_if(|_| self.is_slipping);
    }

    /// Records the events of the last step.
    #[inline(always)]
    pub(super) fn observe<Y: Coords<T>>(
        &mut self,
        mechanics: &Mechanics<'_, T, V>,
        step: &Step<T, Y>,
        recorder: &mut Recorder<'_, T, V, Y>,
    ) -> Result<()> {
        let speed = mechanics.velocity(&step.start).length();
        let reach = mechanics.velocity(&step.reach()).length();
        let margin = if self.is_slipping {
            speed - self.threshold
        } else {
            self.threshold * real(FAR) - speed
        };
        if self.pending.is_none() && margin > reach {
            return Ok(());
        }
        self.search(mechanics, step, recorder)
    }

    #[inline(never)]
    fn search<Y: Coords<T>>(
        &mut self,
        mechanics: &Mechanics<'_, T, V>,
        step: &Step<T, Y>,
        recorder: &mut Recorder<'_, T, V, Y>,
    ) -> Result<()> {
        let (slip_speed, presliding) = (self.threshold, self.presliding);
        let speed = |share: T| mechanics.velocity(&step.at(share)).length();
        let gap = (speed(T::zero()) - slip_speed).abs() - slip_speed * real(1.0 - FAR);
        let is_brief = mechanics.velocity(&step.reach()).length() < gap;
        let parts = if is_brief { 1 } else { PARTS };
        let (mut before, mut part) = (T::zero(), 1);
        let mut is_split = false;
        while part <= parts {
            let mut share = step.taken() * real(part as f64 / parts as f64);
            // If the speed has a dip or a peak within this piece, search up to that first.
            let extreme =
                if is_split { None } else { extreme_between(mechanics, step, before, share) };
            is_split = extreme.is_some();
            match extreme {
                Some(extreme) => share = extreme,
                None => part += 1,
            }
            let level = if self.has_crept { slip_speed * real(NEAR) } else { slip_speed };
            let excess = |share: T| speed(share) - level;
            let has_crossed = |share: T| (excess(share) > T::zero()) != self.is_slipping;
            if self.pending.is_none() {
                // A change of drive can move the threshold past the block's speed. There is then no
                // root to find, and the event is at the start.
                let crossing = has_crossed(share).then(|| match has_crossed(before) {
                    true => before,
                    false => {
                        let [from, to] = [before, share].map(|share| (share, excess(share)));
                        with_root_derivative(root::bracketed(excess, from, to), T::one(), excess)
                    }
                });
                let (mut kind, mut crept) = (EventKind::Stop, None);
                if !self.is_slipping {
                    let (ratio, until) =
                        (|share: T| speed(share) / slip_speed, crossing.unwrap_or(share));
                    (kind, crept) = (
                        EventKind::Breakaway,
                        self.approach.follow(&ratio, step.span, before, until),
                    );
                    self.has_crept = crept.is_some();
                }
                if let Some(share) = crept.or(crossing) {
                    self.pending = Some(recorder.event_within(mechanics, step, share, kind));
                    self.approach = Approach::Away;
                }
            } else if !has_crossed(share) {
                (self.pending, self.has_crept) = (None, self.has_crept && self.is_slipping);
            }
            let is_confirmed = |event: &mut Event<T, V>| {
                if self.is_slipping {
                    return speed(share) < slip_speed * real(STUCK_SPEED);
                }
                let now = recorder.event_within(mechanics, step, share, event.kind);
                now.position.minus(&event.position).length() >= presliding
            };
            if let Some(event) = self.pending.take_if(is_confirmed) {
                self.is_slipping = !self.is_slipping;
                self.has_crept &= self.is_slipping;
                // With no drive nothing loads the spring, so the block can only have turned round.
                let is_undriven = mechanics.segment.speed.is_zero();
                if !(self.is_slipping && is_undriven && recorder.turn_stop_into_reversal()) {
                    recorder.record(event)?;
                }
            }
            before = share;
        }
        Ok(())
    }
}

/// The share at which the speed is least or greatest, if that lies between two shares of a step.
fn extreme_between<T: Real, V: Coords<T>, Y: Coords<T>>(
    mechanics: &Mechanics<'_, T, V>,
    step: &Step<T, Y>,
    from: T,
    to: T,
) -> Option<T> {
    let velocity = |share: T| mechanics.velocity(&step.at(share));
    let gain = |share: T| velocity(share).inner(&mechanics.velocity(&step.rate_at(share)));
    if velocity(from).inner(&velocity(to)) < T::zero() {
        return Some(from + (to - from) * slowest_share(&velocity(from), &velocity(to)));
    }
    let (first, last) = (gain(from), gain(to));
    (sign(first) * sign(last) < T::zero()).then(|| from + (to - from) * first / (first - last))
}
