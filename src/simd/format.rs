//! The constants of the two binary floating-point formats.

use pulp::bytemuck::Pod;

use crate::numerics::scalar::Real;

/// `f32` or `f64`, with the constants of its format.
pub(super) trait Format: Real + Pod {
    const MANTISSA_BITS: u32;
    const EXPONENT_BIAS: u32;
    /// Where the exponent starts within its 32-bit word. pulp shifts only such words.
    const EXPONENT_SHIFT: u32 = Self::MANTISSA_BITS % 32;
    /// `ln 2` as a head so short that its multiples are exact, and the rest.
    const LN_2: [f64; 2];
    /// The Chebyshev interpolant of `(exp(−s) − 1 + s) / s²` on `|s| ≤ ln(2)/2`, from `s⁰` up.
    const DECAY_SERIES: &[f64];
    /// How many terms of the series of `atanh` give `ln` on `√½..√2` to rounding.
    const LN_TERMS: usize;
}

impl Format for f32 {
    const MANTISSA_BITS: u32 = 23;
    const EXPONENT_BIAS: u32 = 127;
    const LN_2: [f64; 2] = [2839.0 / 4096.0, 3.1946183e-5];
    const DECAY_SERIES: &[f64] = &[0.5, -0.16666576, 0.041666556, -0.008363212, 0.0013926225];
    const LN_TERMS: usize = 5;
}

impl Format for f64 {
    const MANTISSA_BITS: u32 = 52;
    const EXPONENT_BIAS: u32 = 1023;
    const LN_2: [f64; 2] = [2977044471.0 / 4294967296.0, 1.9082149292705877e-10];
    const DECAY_SERIES: &[f64] = &[
        0.5000000000000001,
        -0.16666666666666669,
        0.04166666666662394,
        -0.008333333333330048,
        0.0013888888917307917,
        -0.0001984126986312606,
        2.4801521149665677e-5,
        -2.7557268347499137e-6,
        2.762015799025116e-7,
        -2.510043897623718e-8,
    ];
    const LN_TERMS: usize = 10;
}
