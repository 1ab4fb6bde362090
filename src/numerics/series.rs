//! `φ2(x) = (x − 1 + e⁻ˣ)/x²` for a small `x`. Every short exponential step follows from it.

use super::scalar::{Real, real};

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

/// The terms are summed in groups that do not wait for each other, as in Estrin's scheme.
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
