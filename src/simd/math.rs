//! Elementary functions on lanes.

use core::f64::consts::{LN_2, SQRT_2};

use super::format::Format;
use super::lanes::Lanes;
use super::registers::Registers;

/// `2⁻ˣ` and its complement, each to its own relative precision.
pub(super) struct Decay<R: Registers> {
    /// `2⁻ˣ`.
    pub(super) remaining: Lanes<R>,
    /// `1 − 2⁻ˣ`.
    pub(super) complement: Lanes<R>,
}

impl<R: Registers> Lanes<R> {
    const BIAS: f64 = R::Scalar::EXPONENT_BIAS as f64;
    /// 2 to the number of mantissa bits. Adding it rounds a small positive number to an integer.
    const ROUNDER: f64 = (1_u64 << R::Scalar::MANTISSA_BITS) as f64;
    /// Adding this power of two to a small integer puts that integer in the low bits of the 32-bit
    /// word that holds the exponent.
    const CARRIER: f64 = (1_u64 << R::Scalar::EXPONENT_SHIFT) as f64;

    /// `2^−self` and its complement for `self ≥ −80`, to 2 ulp. A subnormal result may be zero.
    ///
    /// Base 2 lets the argument split exactly into an integer and a remainder. Callers multiply by
    /// a factor anyway, and fold `log₂ e` into it.
    #[inline(always)]
    pub(super) fn decay(self) -> Decay<R> {
        // 2⁻ˣ = 2ⁿ·2⁻ʳ with |r| ≤ ½. Capping x at the bias makes the bits of 2ⁿ those of 0.0.
        let x = self.min(self.constant(Self::BIAS));
        let rounder = self.constant(Self::ROUNDER + Self::BIAS);
        let rounded = rounder - x;
        let r = x + (rounded - rounder);
        let scale = (rounded - self.constant(Self::ROUNDER - Self::CARRIER)).shift_up();
        let square = r * r;
        let complement =
            square.mul_add(r.series(square, R::Scalar::DECAY_SERIES), r * self.constant(LN_2));
        Decay {
            remaining: scale.negated_mul_add(complement, scale),
            complement: scale.mul_add(complement, self.constant(1.0) - scale),
        }
    }

    /// The natural logarithm of a positive number that is far from overflow and underflow.
    #[inline(always)]
    pub(super) fn ln(self) -> Self {
        const ODD_RECIPROCALS: [f64; 10] = {
            let (mut terms, mut index) = ([0.0; 10], 0);
            while index < terms.len() {
                terms[index] = 2.0 / (2 * index + 1) as f64;
                index += 1;
            }
            terms
        };
        // x = 2ⁿ·m with m in √½..√2, and ln m = 2·atanh((m − 1)/(m + 1)).
        let power = (self * self.constant(SQRT_2)) & self.constant(f64::INFINITY);
        let n = (power.shift_down() | self.constant(Self::CARRIER))
            - self.constant(Self::CARRIER + Self::BIAS);
        let inverse_power = (self.constant(Self::CARRIER + Self::BIAS) - n).shift_up();
        let excess = self.mul_add(inverse_power, self.constant(-1.0));
        let s = excess / (excess + self.constant(2.0));
        let square = s * s;
        let series = square.series(square * square, &ODD_RECIPROCALS[1..R::Scalar::LN_TERMS]);
        // The first term, 2s, is taken as excess − s·excess, whose main part is exact.
        let ln_m = s.negated_mul_add(square.negated_mul_add(series, excess), excess);
        n.mul_add(self.constant(LN_2), ln_m)
    }

    /// `numerator / √self` for a positive, normal `self`, to 4 ulp.
    #[inline(always)]
    pub(super) fn over_root(self, numerator: Self) -> Self {
        let Some(rough) = self.rough_inverse_root() else { return numerator / self.sqrt() };
        let error = (self * rough).negated_mul_add(rough, self.constant(1.0));
        let quotient = numerator * rough;
        (quotient * error).mul_add(error.series(error * error, R::Scalar::ROOT_SERIES), quotient)
    }

    /// A polynomial in `self`, given its square. Taking the terms in pairs halves the number of
    /// multiplications that must wait for each other.
    #[inline(always)]
    fn series(self, square: Self, coefficients: &[f64]) -> Self {
        let mut index = (coefficients.len() - 1) & !1;
        let mut sum = self.constant(coefficients[index]);
        if index + 1 < coefficients.len() {
            sum = self.mul_add(self.constant(coefficients[index + 1]), sum);
        }
        while index > 0 {
            index -= 2;
            let pair = self.mul_add(
                self.constant(coefficients[index + 1]),
                self.constant(coefficients[index]),
            );
            sum = sum.mul_add(square, pair);
        }
        sum
    }
}

/// The inner product.
#[inline(always)]
pub(super) fn inner<R: Registers, const N: usize>(a: [Lanes<R>; N], b: [Lanes<R>; N]) -> Lanes<R> {
    let mut sum = a[0] * b[0];
    for axis in 1..N {
        sum = a[axis].mul_add(b[axis], sum);
    }
    sum
}

/// The sum of the squares.
#[inline(always)]
pub(super) fn square_sum<R: Registers, const N: usize>(values: [Lanes<R>; N]) -> Lanes<R> {
    inner(values, values)
}

/// All axes times one factor.
#[inline(always)]
pub(super) fn scaled<R: Registers, const N: usize>(
    mut values: [Lanes<R>; N],
    factor: Lanes<R>,
) -> [Lanes<R>; N] {
    for value in &mut values {
        *value = *value * factor;
    }
    values
}

/// Each axis times its own factor.
#[inline(always)]
pub(super) fn weighted<R: Registers, const N: usize>(
    mut values: [Lanes<R>; N],
    factors: &[R::Scalar],
) -> [Lanes<R>; N] {
    for (value, &factor) in values.iter_mut().zip(factors) {
        *value = *value * value.splat(factor);
    }
    values
}

/// The bitwise OR of the axes' magnitudes. It is zero exactly where all axes are, unlike a sum of
/// squares, which can underflow.
#[inline(always)]
pub(super) fn merged_bits<R: Registers, const N: usize>(values: [Lanes<R>; N]) -> Lanes<R> {
    let mut bits = values[0];
    for &value in &values[1..] {
        bits = bits | value;
    }
    bits.abs()
}
