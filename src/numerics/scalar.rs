//! What a scalar is, and arithmetic on it that survives NaN, extreme ranges and dual numbers.

use core::any::TypeId;

use nalgebra::RealField;

/// A scalar: `f32`, `f64`, a dual number, or any other copyable [`RealField`].
pub trait Real: RealField + Copy {}

impl<T: RealField + Copy> Real for T {}

/// A constant in the scalar type.
#[inline(always)]
pub(crate) fn real<T: Real>(value: f64) -> T {
    nalgebra::convert(value)
}

/// The plain value of a scalar, without any derivative that it carries.
#[inline(always)]
pub(crate) fn to_f64<T: Real>(value: T) -> f64 {
    nalgebra::convert_unchecked(value)
}

/// A scalar of the same value, which carries no derivative.
#[inline(always)]
pub(crate) fn plain<T: Real>(value: T) -> T {
    if is_float::<T>() { value } else { real(to_f64(value)) }
}

/// A `root` of `function`, with the derivative that the implicit function theorem gives it.
///
/// Comparisons and bisections find a root's value, but give a dual number an arbitrary derivative.
/// `scale` is the change of argument over which `function` varies, and sets the difference step.
/// Where `function` is flat or NaN the root stays as it is.
#[inline]
pub(crate) fn with_root_derivative<T: Real>(root: T, scale: T, function: impl Fn(T) -> T) -> T {
    if const { !may_be_dual::<T>() } || is_float::<T>() {
        return root;
    }
    let (mut moved, step) = (plain(root), plain(scale * epsilon::<T>().cbrt()));
    // Newton steps that leave the value alone. Each doubles the order of derivative that is right.
    for _ in 0..2 {
        let slope = (function(moved + step) - function(moved - step)) / (step + step);
        let value = function(moved);
        let correction = (value - plain(value)) / slope;
        if !correction.is_finite() {
            return root;
        }
        moved -= correction;
    }
    moved
}

#[inline(always)]
pub(crate) fn nan<T: Real>() -> T {
    real(f64::NAN)
}

#[inline(always)]
pub(crate) fn is_nan<T: Real>(value: T) -> bool {
    value.partial_cmp(&value).is_none()
}

#[inline(always)]
pub(crate) fn epsilon<T: Real>() -> T {
    T::default_epsilon()
}

/// The top of the range in which sums and reciprocals keep their full precision: 4e292 in `f64`,
/// and 4e31 in `f32`.
#[inline(always)]
pub(crate) fn huge<T: Real>() -> T {
    T::max_value().unwrap_or_else(|| real(f64::MAX)) * epsilon()
}

/// The bottom of that range.
#[inline(always)]
pub(crate) fn tiny<T: Real>() -> T {
    T::one() / huge()
}

/// Whether `value` is positive and far from overflow and underflow. NaN is not.
#[inline(always)]
pub(crate) fn in_safe_range<T: Real>(value: T) -> bool {
    value > tiny() && value < huge()
}

/// The most by which the squared length of a vector differs from 1 once it is normalised.
#[inline(always)]
pub(crate) fn unit_rounding<T: Real>() -> T {
    epsilon::<T>() * real(8.0)
}

/// Whether a squared length is that of a unit vector, to rounding.
#[inline(always)]
pub(crate) fn is_unit_square<T: Real>(square: T) -> bool {
    (square - T::one()).abs() <= unit_rounding()
}

/// Whether `T` is a bare float. A shortcut for a special parameter value, such as squaring for
/// an exponent of 2, would lose a dual number's derivative with respect to that parameter.
#[inline(always)]
pub(crate) fn is_float<T: Real>() -> bool {
    TypeId::of::<T>() == TypeId::of::<f64>() || TypeId::of::<T>() == TypeId::of::<f32>()
}

/// Whether `T` has room for a derivative beside its value. Unlike [`is_float`] this is a constant,
/// so the compiler never sees the code for derivatives behind it unless a program needs that code.
pub(crate) const fn may_be_dual<T>() -> bool {
    size_of::<T>() > size_of::<f64>() || size_of::<T>() > align_of::<T>()
}

/// `value` held within `low..=high`. Unlike `min` and `max`, it passes NaN on.
#[inline(always)]
pub(crate) fn clamp<T: Real>(value: T, low: T, high: T) -> T {
    let value = if value < low { low } else { value };
    if value > high { high } else { value }
}

/// `size`, clamped between zero and a quarter of the largest number, so that a few can be summed
/// without overflow. NaN stays NaN.
#[inline(always)]
pub(crate) fn saturated<T: Real>(size: T) -> T {
    clamp(size, T::zero(), huge::<T>() / epsilon() * real(0.25))
}

/// `value`, or zero where it is negative. NaN stays NaN.
#[inline(always)]
pub(crate) fn positive_part<T: Real>(value: T) -> T {
    if value < T::zero() { T::zero() } else { value }
}

/// `dt`, with a negative one turned into NaN.
#[inline(always)]
pub(crate) fn forward_time<T: Real>(dt: T) -> T {
    if dt < T::zero() { nan() } else { dt }
}

/// The slowest speed worth resolving for a force that is logarithmic about `reference`.
pub(crate) fn creep_speed<T: Real>(reference: T) -> T {
    (reference * epsilon() * epsilon()).max(tiny())
}

/// −1, 0 or 1, and NaN for NaN.
#[inline(always)]
pub(crate) fn sign<T: Real>(value: T) -> T {
    if value > T::zero() {
        T::one()
    } else if value < T::zero() {
        -T::one()
    } else if value.is_zero() {
        T::zero()
    } else {
        value
    }
}

/// A product in which zero times an overflowed factor is zero.
#[inline(always)]
pub(crate) fn product<T: Real>(a: T, b: T) -> T {
    let plain = a * b;
    if !is_nan(plain) {
        return plain;
    }
    rarely();
    if is_nan(a) || is_nan(b) { plain } else { T::zero() }
}

/// Marks a branch as rare, so that the usual result need not wait for the test.
#[cold]
#[inline(always)]
pub(crate) fn rarely() {}

/// `exp(−x)`. Past 750 that underflows, and is cut off, since a dual number's derivative would be
/// zero times infinity.
#[inline(always)]
pub(crate) fn decay<T: Real>(x: T) -> T {
    if x > real(750.0) {
        T::zero()
    } else if x.abs() < real(1.0 / 128.0) {
        // A sticking contact spends its time here, where the series is exact and far quicker.
        let (square, term) = (x * x, |even: f64, odd: f64| real::<T>(even) - x * real(odd));
        let tail = term(1.0 / 24.0, 1.0 / 120.0) + square * real(1.0 / 720.0);
        T::one() - (x - square * (term(0.5, 1.0 / 6.0) + square * tail))
    } else {
        (-x).exp()
    }
}

/// `(1 − exp(−x)) / x`, the mean of a decay over `0..x`, for `x ≥ 0`.
#[inline(always)]
pub(crate) fn mean_decay<T: Real>(x: T) -> T {
    // The quotient is 0/0 at zero. Below 1e-4, four terms of its series are exact to rounding.
    if x < real(1e-4) {
        T::one() - x * (real::<T>(0.5) - x * (real::<T>(1.0 / 6.0) - x * real(1.0 / 24.0)))
    } else {
        -(-x).exp_m1() / x
    }
}

/// `tanh`, cut off at 20, where it is 1 to rounding, because dual numbers form it as ∞/∞.
#[inline(always)]
pub(crate) fn tanh<T: Real>(x: T) -> T {
    if x.abs() > real(20.0) { sign(x) } else { x.tanh() }
}

/// `atan2(y, x)`. Dual numbers differentiate `atan(y/x)`, which fails at `x = 0`, so the steeper
/// angles are taken from the other axis.
#[cfg(feature = "alloc")]
#[inline(always)]
pub(crate) fn angle<T: Real>(y: T, x: T) -> T {
    if is_float::<T>() || x.abs() > y.abs() {
        y.atan2(x)
    } else if y.is_zero() {
        plain(y.atan2(x))
    } else {
        sign(y) * T::frac_pi_2() - (x / y).atan()
    }
}

/// `base^exponent` for `base ≥ 0`. A base of zero gives zero, with a finite derivative.
#[inline(always)]
pub(crate) fn power<T: Real>(base: T, exponent: T) -> T {
    // At a base of zero there is no derivative by the exponent to lose.
    let may_shortcut = is_float::<T>() || base.is_zero();
    if may_shortcut && exponent == real(2.0) {
        base * base
    } else if may_shortcut && exponent == T::one() {
        base
    } else if base.is_zero() {
        T::zero()
    } else {
        base.powf(exponent)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_series_for_small_decays_is_exact_to_rounding() {
        for step in -200..=200 {
            let x = f64::from(step) / 20_000.0;
            assert!((super::decay(x) - (-x).exp()).abs() <= f64::EPSILON, "{x}");
        }
    }
}
