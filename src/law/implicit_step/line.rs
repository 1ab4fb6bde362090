//! The search on one axis for the balance that a contact reaches first.
//!
//! A falling curve gives several balances: one that creeps, and one that slides. So the search
//! walks from the old velocity the way that the net force pushes, by secants, until that force
//! turns round. It halts where it passes rest, since friction changes fastest there, and goes on
//! with care.

use crate::numerics::root;
use crate::numerics::scalar::{Real, epsilon, rarely, real, to_f64};

/// Enough strides to halve or double across the whole range of `f64`.
const MAX_STRIDES: usize = 2200;

/// A first stride from rest that takes up more than this share of the net force may have passed the
/// whole give of the bristles, and their peak with it.
const LARGEST_PROBE: f64 = 1.0 / 64.0;

/// Such a stride is tried again this much shorter, but only twice, since the force may jump at
/// rest.
const SHORTER_PROBE: f64 = 1e-3;
const PROBE_RETRIES: usize = 2;

pub(super) struct Line<T> {
    /// The velocity without friction.
    pub(super) free: T,
    /// Whether the force may steepen away from rest, as a smooth curve can before its peak. A law
    /// with memory is a spring there, and only softens, so no secant overshoots.
    pub(super) may_steepen: bool,
}

/// The speed at which a smooth curve is first tried, over the change that the net force would make.
/// That is 3e-24 in `f64` and 4e-11 in `f32`, below any transition.
#[inline(always)]
pub(super) fn slowest_share<T: Real>() -> T {
    epsilon::<T>() * epsilon::<T>().sqrt()
}

/// The factor by which a speed may grow without passing over the peak of a smooth curve, where the
/// `friction` so far stands against a `push`.
///
/// The usual peaks are wider than a factor of 2. Far below them a longer stride is safe, since no
/// curve rises faster than the fourth power of the speed.
#[inline(always)]
pub(super) fn safe_growth<T: Real>(friction: T, push: T) -> T {
    let held = friction.abs() + epsilon::<T>() * push.abs();
    if push.abs() <= held * real(16.0) {
        return real(2.0);
    }
    // A float's bits are nearly its logarithm, so this is just below the fourth root of the ratio.
    // Each stride waits for it, so the latency of a division and two roots would show.
    let bits = to_f64(push.abs()).to_bits().saturating_sub(to_f64(held).to_bits());
    real::<T>(f64::from_bits(bits / 4 + 0.9_f64.to_bits())).max(real(2.0))
}

impl<T: Real> Line<T> {
    /// The first root of `residual` from `start`, or `None` if there is none.
    #[inline(always)]
    pub(super) fn first_root(&self, mut residual: impl FnMut(T) -> T, start: T) -> Option<T> {
        let mut last = (start, residual(start));
        if last.1.is_zero() || !last.1.is_finite() {
            return last.1.is_zero().then_some(start);
        }
        let (is_rising, mut stride) = (last.1 < T::zero(), self.careful(last));
        let (mut retreat, mut too_far, mut retries) = (real::<T>(0.5), None, PROBE_RETRIES);
        for _ in 0..MAX_STRIDES {
            let mut next = if is_rising { last.0 + stride } else { last.0 - stride };
            if (last.0 < T::zero()) != (next < T::zero()) && !last.0.is_zero() {
                rarely();
                next = T::zero();
            }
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
            let is_probe = gone > last.0.abs() && retries > 0 && stride <= self.careful(last);
            if is_probe && (error - last.1).abs() > last.1.abs() * real(LARGEST_PROBE) {
                (stride, retries) = (gone * real(SHORTER_PROBE), retries - 1);
                continue;
            }
            // Inertia alone would close the gap within `error`. Only weakening friction needs more.
            let (secant, reach) = (gone * (error / (last.1 - error)), error.abs().max(gone + gone));
            stride = if next.is_zero() {
                self.careful((next, error))
            } else if self.may_steepen && (next > T::zero()) == is_rising {
                let growth = safe_growth(next - self.free - error, error);
                let longest = reach.min(next.abs() * (growth - T::one()));
                // Mostly the secant is longer, and as a rare branch its division holds up no
                // stride.
                if secant > T::zero() && secant < longest {
                    rarely();
                    secant
                } else {
                    longest
                }
            } else if secant > T::zero() {
                secant.min(reach)
            } else {
                self.careful((next, error)).max(gone + gone)
            };
            if let Some(too_far) = too_far {
                // The retreat may have been far too long, so the decades between are halved.
                stride = stride.min(gone.sqrt() * too_far.sqrt());
            }
            (last, retreat) = ((next, error), real(0.5));
        }
        None
    }

    /// A first stride from a velocity with its residual, which changes the speed by at most half.
    #[inline(always)]
    fn careful(&self, (velocity, error): (T, T)) -> T {
        if error.abs() <= velocity.abs() * real(0.5) {
            return error.abs();
        }
        rarely();
        // Bristles hold a force at rest, whose rounding would hide the slope over a shorter probe.
        let root = epsilon::<T>().sqrt();
        let probe = if self.may_steepen { slowest_share() } else { root * root.sqrt().sqrt() };
        error.abs().min((velocity.abs() * real(0.5)).max(error.abs() * probe))
    }
}
