//! The constants of the two binary floating-point formats.

use pulp::bytemuck::Pod;

use crate::numerics::scalar::Real;

/// `f32` or `f64`, with the constants of its format.
pub(super) trait Format: Real + Pod {
    const MANTISSA_BITS: u32;
    const EXPONENT_BIAS: u32;
    /// Where the exponent starts within its 32-bit word. pulp shifts only such words.
    const EXPONENT_SHIFT: u32 = Self::MANTISSA_BITS % 32;
    /// The square root of the least normal number. It has a single bit set, so the bitwise OR of
    /// smaller magnitudes is still smaller.
    const LEAST_ROOT: Self;
    /// The Chebyshev interpolant of `(1 − 2⁻ʳ − r·ln 2) / r²` on `|r| ≤ ½`, from `r⁰` up.
    const DECAY_SERIES: &[f64];
    /// The series of `((1 − e)^−½ − 1) / e`, with enough terms to refine the hardware's estimate of
    /// `1/√x` to full precision.
    const ROOT_SERIES: &[f64];
    /// How many terms of the series of `atanh` give `ln` on `√½..√2` to rounding.
    const LN_TERMS: usize;
}

impl Format for f32 {
    const MANTISSA_BITS: u32 = 23;
    const EXPONENT_BIAS: u32 = 127;
    const LEAST_ROOT: f32 = f32::from_bits(1 << 29);
    const DECAY_SERIES: &[f64] =
        &[-0.2402265, 0.05550381, -0.0096181035, 0.0013381302, -0.00015444883];
    const ROOT_SERIES: &[f64] = &[0.5];
    const LN_TERMS: usize = 5;
}

impl Format for f64 {
    const MANTISSA_BITS: u32 = 52;
    const EXPONENT_BIAS: u32 = 1023;
    const LEAST_ROOT: f64 = f64::from_bits(1 << 61);
    const DECAY_SERIES: &[f64] = &[
        -0.24022650695910075,
        0.05550410866482158,
        -0.009618129107618665,
        0.0013333558146423213,
        -0.00015403530424776529,
        1.5252733820795803e-5,
        -1.3215451633221434e-6,
        1.0178067267449427e-7,
        -7.070977866508138e-9,
        4.45410341058704e-10,
    ];
    const ROOT_SERIES: &[f64] = &[0.5, 0.375, 0.3125];
    const LN_TERMS: usize = 10;
}
