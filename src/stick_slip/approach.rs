//! Times the breakaway of a block that approaches the drive's speed without crossing it.
//!
//! Such a block crosses that speed only through integration error, if at all. So its breakaway is
//! timed by how long it takes from 98 % to 99 % of the speed, which does not depend on the
//! tolerance.

use crate::numerics::root;
use crate::numerics::scalar::{Real, real, with_root_derivative};

/// The share of the drive's speed from which the approach is timed.
pub(super) const FAR: f64 = 0.98;

/// The share of the drive's speed at which the timing ends, with half of the gap left.
pub(super) const NEAR: f64 = 0.99;

/// How long the block may stay above [`NEAR`] without crossing, in units of its time from [`FAR`]
/// to `NEAR`. A block that does cross needs 1 or less. One that approaches exponentially is within
/// 0.25 % of the drive's speed after 2.
const PATIENCE: f64 = 2.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Approach<T> {
    /// Below [`FAR`].
    Away,
    /// Between [`FAR`] and [`NEAR`], for this long so far.
    Closing(T),
    /// Beyond `NEAR`, with this long left to cross.
    Lingering(T),
}

impl<T: Real> Approach<T> {
    /// Follows the speed over the shares `from..to` of a step of length `span`. If the time allowed
    /// above [`NEAR`] runs out, it gives the share at which it does. `ratio` is the block's speed
    /// divided by the drive's.
    pub(super) fn follow(&mut self, ratio: &dyn Fn(T) -> T, span: T, from: T, to: T) -> Option<T> {
        let (mut now, last) = (from, ratio(to));
        let crossing = |from: T, level: f64| {
            let excess = |share: T| ratio(share) - real(level);
            if excess(from) > T::zero() {
                return from;
            }
            let share = root::bracketed(excess, (from, excess(from)), (to, excess(to)));
            with_root_derivative(share, T::one(), excess)
        };
        if last <= real(FAR) {
            *self = Self::Away;
        } else if *self == Self::Away {
            (*self, now) = (Self::Closing(T::zero()), crossing(now, FAR));
        }
        if let Self::Closing(taken) = *self {
            let is_near = last > real(NEAR);
            let until = if is_near { crossing(now, NEAR) } else { to };
            let taken = taken + (until - now) * span;
            now = until;
            *self = if is_near {
                Self::Lingering(taken * real(PATIENCE))
            } else {
                Self::Closing(taken)
            };
        }
        let Self::Lingering(left) = *self else { return None };
        let left_over = left - (to - now) * span;
        *self =
            if last > real(NEAR) { Self::Lingering(left_over) } else { Self::Closing(T::zero()) };
        (left_over < T::zero() && last > real(NEAR)).then(|| now + left / span)
    }
}
