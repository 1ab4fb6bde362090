//! The search along a line of velocities for the balance that a body would meet first.
//!
//! A falling curve gives several balances: one that holds, and one that slides. The search halts
//! where it passes rest, since friction changes fastest there, and goes on from there with care.

use crate::numerics::root;
use crate::numerics::scalar::{Real, epsilon, real};

/// Enough strides to halve or double across the whole range of `f64`.
const MAX_STRIDES: usize = 2200;

/// A line through the space of velocities. A point on it is given by its distance along it.
pub(super) struct Line<T> {
    /// The point that is closest to rest, and its speed.
    pub(super) nearest_rest: T,
    pub(super) miss: T,
    /// The residual's expected slope, which sets the first stride. Inertia alone gives 1.
    pub(super) slope: T,
    /// Whether the speed may at most double in a stride, lest it pass over a peak.
    pub(super) may_steepen: bool,
}

impl<T: Real> Line<T> {
    /// The first root of `residual` from `start`, by secants, or `None` if there is none.
    #[inline(always)]
    pub(super) fn first_root(&self, mut residual: impl FnMut(T) -> T, start: T) -> Option<T> {
        let mut last = (start, residual(start));
        if last.1.is_zero() || !last.1.is_finite() {
            return last.1.is_zero().then_some(start);
        }
        let (is_rising, rest) = (last.1 < T::zero(), self.nearest_rest);
        let mut stride = self.careful(start, last.1.abs() / self.slope);
        let (mut retreat, mut too_far) = (real::<T>(0.5), None);
        for _ in 0..MAX_STRIDES {
            let next = if is_rising { last.0 + stride } else { last.0 - stride };
            let passes_rest = last.0 != rest && (last.0 < rest) != (next < rest);
            let next = if passes_rest { rest } else { next };
            if next == last.0 {
                return Some(next);
            }
            let (error, gone) = (residual(next), (next - last.0).abs());
            if error.is_zero() {
                return Some(next);
            } else if !error.is_finite() {
                // Outside the law's domain, as a negative velocity is for rate-and-state. The
                // retreat is squared each time, so a dozen trials cover the range of `f64`.
                (stride, retreat, too_far) = (gone * retreat, retreat * retreat, Some(gone));
                if last.0 + stride == last.0 {
                    break;
                }
                continue;
            } else if (error < T::zero()) != is_rising {
                return Some(root::bracketed(residual, last, (next, error)));
            }
            let secant = gone * (error / (last.1 - error));
            // Inertia alone would close the gap within `error`. Only weakening friction needs more.
            stride = match secant > T::zero() {
                _ if next == rest => self.careful(next, error.abs()),
                true => secant.min(error.abs().max(gone + gone)),
                false => self.careful(next, error.abs()).max(gone + gone),
            };
            if self.may_steepen && next != rest && (next > rest) == is_rising {
                stride = stride.min(self.speed(next));
            }
            if let Some(too_far) = too_far {
                // The retreat may have been far too long, so the decades between are halved.
                stride = stride.min(gone.sqrt() * too_far.sqrt());
            }
            (last, retreat) = ((next, error), real(0.5));
        }
        None
    }

    #[inline(always)]
    fn speed(&self, point: T) -> T {
        (point - self.nearest_rest).abs() + self.miss
    }

    /// A first stride, from `point`, that changes the speed by no more than half.
    #[inline(always)]
    fn careful(&self, point: T, wanted: T) -> T {
        // From rest, it is as short as will still measure a slope to a third of the digits.
        let root = epsilon::<T>().sqrt();
        let probe = wanted * (root * root.sqrt().sqrt());
        wanted.min((self.speed(point) * real(0.5)).max(probe))
    }
}
