//! The exact motion under a constant force and viscous drag.

use crate::numerics::coords::{Square, peak_by};
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, is_float, real};
use crate::numerics::series::{Response, SERIES_LIMIT, TERMS, on_one_axis};

impl<M> Response<M> {
    #[inline]
    pub(super) fn new<T: Real>(u: &M) -> Self
    where
        M: Square<T>,
    {
        let axes = u.row_count();
        if axes > 1 && !(is_float::<T>() && u.is_diagonal()) {
            return Self::coupled(u);
        }
        let [mut decay, mut phi1, mut phi2] = [u.clone(), u.clone(), u.clone()];
        for axis in 0..axes {
            let Response { decay: left, phi1: first, phi2: second } =
                on_one_axis(u.entry(axis, axis));
            decay.set(axis, axis, left);
            phi1.set(axis, axis, first);
            phi2.set(axis, axis, second);
        }
        Self { decay, phi1, phi2 }
    }

    /// The response to drag that couples the axes, by scaling and squaring: the series is summed
    /// for a short time, which is then doubled until it is the whole time.
    fn coupled<T: Real>(u: &M) -> Self
    where
        M: Square<T>,
    {
        let (axes, half) = (u.row_count(), real::<T>(0.5));
        let size = peak_by(axes * axes, |index| u.entries()[index]) * real(axes as f64);
        let (mut share, mut doublings) = (T::one(), 0);
        while size * share > real(SERIES_LIMIT) && size.is_finite() {
            (share, doublings) = (share * half, doublings + 1);
        }
        let short = u.multiplied(share);
        let horner = |sum: M, term: f64| sum.times(&short).shifted(real(term));
        let mut phi2 = TERMS.into_iter().rev().fold(M::zeroed(axes), horner);
        let mut phi1 = horner(phi2.multiplied(-T::one()), 1.0);
        let mut decay = horner(phi1.multiplied(-T::one()), 1.0);
        for _ in 0..doublings {
            let square = phi1.times(&phi1);
            phi2 = M::tabulated(axes, |i, j| (square.entry(i, j) * half + phi2.entry(i, j)) * half);
            phi1 = phi1.times(&decay.shifted(T::one())).multiplied(half);
            decay = decay.times(&decay);
        }
        Self { decay, phi1, phi2 }
    }
}

/// The time in which a constant force `braking > 0` and drag bring `speed` to zero.
#[inline]
pub(super) fn stopping_time<T: Real>(mass: T, damping: T, speed: T, braking: T) -> T {
    let (undamped, x) = (mass * (speed / braking), damping * (speed / braking));
    // ln(1 + x)/x is 0/0 at zero. Below 1e-4, four terms of its series are exact to rounding.
    if is_float::<T>() && damping.is_zero() {
        undamped
    } else if x.abs() < real(1e-4) {
        undamped * (T::one() - x * (real::<T>(0.5) - x * (real::<T>(1.0 / 3.0) - x * real(0.25))))
    } else {
        mass / damping * x.ln_1p()
    }
}
