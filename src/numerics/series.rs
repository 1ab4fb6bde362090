//! The φ functions of an exact exponential step, from the series of `φ2(x) = (x − 1 + e⁻ˣ)/x²`
//! where `x` is small.

use super::scalar::{Real, decay, is_float, mean_decay, real};

/// Below this size of `x` closed forms would lose more than two bits, and the series takes over.
pub(crate) const SERIES_LIMIT: f64 = 0.5;

/// The coefficients `(−1)ⁿ/(n + 2)!`. At the limit, the first term left out is below rounding.
pub(crate) const TERMS: [f64; 13] = {
    let (mut terms, mut n) = ([0.5; 13], 1);
    while n < terms.len() {
        terms[n] = -terms[n - 1] / (n + 2) as f64;
        n += 1;
    }
    terms
};

/// Below this `x` the first four terms are exact. A sticking contact spends its time there.
const SHORT_LIMIT: f64 = 1e-4;

/// `φ2(x)` for `|x|` below [`SERIES_LIMIT`]. The terms are summed in independent groups, as in
/// Estrin's scheme, so that the processor can overlap them.
#[inline(always)]
pub(crate) fn series<T: Real>(x: T) -> T {
    let square = x * x;
    let pair = |n: usize| real::<T>(TERMS[n]) + x * real(TERMS[n + 1]);
    let four = |n: usize| pair(n) + square * pair(n + 2);
    if x.abs() < real(SHORT_LIMIT) {
        return four(0);
    }
    let fourth = square * square;
    four(0) + fourth * (four(4) + fourth * (four(8) + fourth * real(TERMS[12])))
}

pub(crate) fn series_slope<T: Real>(x: T) -> T {
    (1..TERMS.len()).rev().fold(T::zero(), |sum, n| sum * x + real(TERMS[n] * n as f64))
}

/// The coefficients of the exact motion under a damping `C`. With `u = C·t/m` and a constant force
/// `G`, the velocity is `e⁻ᵘ·v + φ1·G·t/m` and the distance `φ1·v·t + φ2·G·t²/m`.
pub(crate) struct Response<M> {
    pub(crate) decay: M,
    /// `(1 − e⁻ᵘ)/u`.
    pub(crate) phi1: M,
    /// `(1 − φ1)/u`.
    pub(crate) phi2: M,
}

#[inline(always)]
pub(crate) fn on_one_axis<T: Real>(u: T) -> Response<T> {
    if is_float::<T>() && u.is_zero() {
        Response { decay: T::one(), phi1: T::one(), phi2: real(0.5) }
    } else if u.abs() < real(SERIES_LIMIT) {
        let phi2 = series(u);
        let phi1 = T::one() - u * phi2;
        Response { decay: T::one() - u * phi1, phi1, phi2 }
    } else {
        let left = decay(u);
        let phi1 =
            if u > T::zero() && u < T::one() { mean_decay(u) } else { (T::one() - left) / u };
        Response { decay: left, phi1, phi2: (T::one() - phi1) / u }
    }
}
