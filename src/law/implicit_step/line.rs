//! Solves a backward Euler step on one axis, for the solution that the contact reaches first.
//!
//! A falling curve gives several solutions, such as one that creeps and one that slides. So the
//! search strides by secants from the previous velocity in the direction of the net force, until
//! that force changes sign. It stops at zero velocity, where friction changes fastest, and goes on
//! from there with a very short stride.

use crate::numerics::root;
use crate::numerics::scalar::{Real, epsilon, rarely, real, to_f64};

/// The most strides: enough to halve or double across the 2100 binary orders of `f64`.
const MAX_STRIDES: usize = 2200;

/// The largest share by which a first stride from rest may change the residual. One that changes it
/// more may have passed over the whole elastic range of the bristles, and the force's peak with it.
const LARGEST_PROBE: f64 = 1.0 / 64.0;

/// The factor by which such a stride is shortened for a retry.
const SHORTER_PROBE: f64 = 1e-3;
/// The most such retries. There are only two, since no stride is short enough if the force jumps at
/// rest.
const PROBE_RETRIES: usize = 2;

/// Damped bristles resist far less as they slow and grip again, which can give a balance that a
/// stride straight to rest would pass over. So a stride takes away at most this share of the speed.
const SLOWING_STRIDE: f64 = 0.75;
/// That limit applies down to this share of the starting speed, which is four such strides.
const SLOWING_END: f64 = 1.0 / 256.0;

pub(super) struct Line<T> {
    /// The velocity without friction.
    pub(super) free: T,
    /// Whether the force may steepen away from rest, as a smooth curve can before its peak. A law
    /// with memory acts as a softening spring there, so its secants never overshoot.
    pub(super) may_steepen: bool,
}

/// The first speed tried from rest on a smooth curve, as a share of the change of speed that the
/// net force would cause. It is 3e-24 in `f64` and 4e-11 in `f32`, so as to lie below any
/// transition velocity.
#[inline(always)]
pub(super) fn slowest_share<T: Real>() -> T {
    epsilon::<T>() * epsilon::<T>().sqrt()
}

/// The factor by which a speed may grow without passing over the peak of a smooth curve, given the
/// current `friction` and the `push` that it has yet to balance.
///
/// The factor is 2 near the peak, since the usual peaks are wider than that. Far below, it is the
/// fourth root of `push / friction`, which assumes that no curve rises faster than the fourth power
/// of the speed.
#[inline(always)]
pub(super) fn safe_growth<T: Real>(friction: T, push: T) -> T {
    let held = friction.abs() + epsilon::<T>() * push.abs();
    if push.abs() <= held * real(16.0) {
        return real(2.0);
    }
    // A float's bits are nearly its logarithm, so this is just below the fourth root of the ratio.
    // Each stride depends on it, so a division and two square roots would slow the search.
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
            let is_slowing = (last.0 < T::zero()) == is_rising;
            if !self.may_steepen && is_slowing && last.0.abs() > start.abs() * real(SLOWING_END) {
                stride = stride.min(last.0.abs() * real(SLOWING_STRIDE));
            }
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
                // The trial is outside the law's domain, as a negative velocity is for
                // rate-and-state. Shorten the stride by a factor that is squared each time, so that
                // a dozen trials cover the range of `f64`.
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
            // With constant friction the root lies `|error|` away. Only weakening friction puts it
            // further.
            let (secant, reach) = (gone * (error / (last.1 - error)), error.abs().max(gone + gone));
            stride = if next.is_zero() {
                self.careful((next, error))
            } else if self.may_steepen && (next > T::zero()) == is_rising {
                let growth = safe_growth(next - self.free - error, error);
                let longest = reach.min(next.abs() * (growth - T::one()));
                // The secant is usually the longer. With this branch marked rare, the next stride
                // need not wait for the secant's division.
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
                // The stride may have been shortened by far too much. Cap the next at the geometric
                // mean of the last good one and the one that failed.
                stride = stride.min(gone.sqrt() * too_far.sqrt());
            }
            (last, retreat) = ((next, error), real(0.5));
        }
        None
    }

    /// A cautious stride from a velocity with its residual: at most half the speed, or a tiny probe
    /// near rest.
    #[inline(always)]
    fn careful(&self, (velocity, error): (T, T)) -> T {
        if error.abs() <= velocity.abs() * real(0.5) {
            return error.abs();
        }
        rarely();
        // Bristles get the longer probe `ε^⅝`. They hold a force at rest, whose rounding would hide
        // the slope over a shorter one.
        let root = epsilon::<T>().sqrt();
        let probe = if self.may_steepen { slowest_share() } else { root * root.sqrt().sqrt() };
        error.abs().min((velocity.abs() * real(0.5)).max(error.abs() * probe))
    }
}
