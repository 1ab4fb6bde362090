//! One interface to the `f32` and `f64` registers of every instruction set.

use pulp::Simd;
use pulp::bytemuck::{self, NoUninit, Pod};

use crate::scalar::Real;

/// A float type that has kernels, with the constants of its format.
pub(super) trait Float: Real + Pod {
    type Registers<S: Simd>: Registers<Scalar = Self>;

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

    fn registers<S: Simd>(simd: S) -> Self::Registers<S>;
}

impl Float for f32 {
    type Registers<S: Simd> = Singles<S>;

    const MANTISSA_BITS: u32 = 23;
    const EXPONENT_BIAS: u32 = 127;
    const LN_2: [f64; 2] = [2839.0 / 4096.0, 3.1946183e-5];
    const DECAY_SERIES: &[f64] = &[0.5, -0.16666576, 0.041666556, -0.008363212, 0.0013926225];
    const LN_TERMS: usize = 5;

    #[inline(always)]
    fn registers<S: Simd>(simd: S) -> Singles<S> {
        Singles(simd)
    }
}

impl Float for f64 {
    type Registers<S: Simd> = Doubles<S>;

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

    #[inline(always)]
    fn registers<S: Simd>(simd: S) -> Doubles<S> {
        Doubles(simd)
    }
}

macro_rules! declare {
    ($($name:ident($($argument:ident),*) -> $output:ident;)*) => {$(
        fn $name(self, $($argument: Self::Vector),*) -> Self::$output;
    )*};
}

/// The operations on one register. Comparisons with NaN are false. What `min` and `max` make of
/// NaN differs between instruction sets, so no kernel may rely on it.
pub(super) trait Registers: Copy {
    type Scalar: Float;
    type Vector: Pod;
    type Mask: NoUninit;

    declare! {
        add(a, b) -> Vector;
        sub(a, b) -> Vector;
        mul(a, b) -> Vector;
        div(a, b) -> Vector;
        min(a, b) -> Vector;
        max(a, b) -> Vector;
        and(a, b) -> Vector;
        or(a, b) -> Vector;
        abs(a) -> Vector;
        sqrt(a) -> Vector;
        mul_add(a, b, c) -> Vector;
        negated_mul_add(a, b, c) -> Vector;
        less(a, b) -> Mask;
        equal(a, b) -> Mask;
    }

    fn splat(self, value: Self::Scalar) -> Self::Vector;
    fn both(self, a: Self::Mask, b: Self::Mask) -> Self::Mask;
    fn either(self, a: Self::Mask, b: Self::Mask) -> Self::Mask;
    fn select(self, mask: Self::Mask, yes: Self::Vector, no: Self::Vector) -> Self::Vector;
    /// Shifts each 32-bit word left by [`Float::EXPONENT_SHIFT`].
    fn shift_up(self, a: Self::Vector) -> Self::Vector;
    /// Shifts each 32-bit word right by as much.
    fn shift_down(self, a: Self::Vector) -> Self::Vector;
    /// `1/√a` to at least 11 bits, where one instruction gives that.
    fn rough_inverse_root(self, a: Self::Vector) -> Option<Self::Vector>;
}

#[derive(Clone, Copy)]
pub(super) struct Singles<S>(S);

#[derive(Clone, Copy)]
pub(super) struct Doubles<S>(S);

macro_rules! delegate {
    ($($name:ident($($argument:ident: $kind:ident),*) -> $output:ident = $target:ident;)*) => {$(
        #[inline(always)]
        fn $name(self, $($argument: Self::$kind),*) -> Self::$output {
            self.0.$target($($argument),*)
        }
    )*};
}

macro_rules! shift {
    ($($name:ident = $target:ident;)*) => {$(
        #[inline(always)]
        fn $name(self, mut a: Self::Vector) -> Self::Vector {
            let distance = self.0.splat_u32s(<Self::Scalar as Float>::EXPONENT_SHIFT);
            // One turn, except without SIMD, where an `f64` is two registers of words.
            for words in bytemuck::cast_slice_mut::<_, S::u32s>(core::slice::from_mut(&mut a)) {
                *words = self.0.$target(*words, distance);
            }
            a
        }
    )*};
}

impl<S: Simd> Registers for Singles<S> {
    type Scalar = f32;
    type Vector = S::f32s;
    type Mask = S::m32s;

    delegate! {
        add(a: Vector, b: Vector) -> Vector = add_f32s;
        sub(a: Vector, b: Vector) -> Vector = sub_f32s;
        mul(a: Vector, b: Vector) -> Vector = mul_f32s;
        div(a: Vector, b: Vector) -> Vector = div_f32s;
        min(a: Vector, b: Vector) -> Vector = min_f32s;
        max(a: Vector, b: Vector) -> Vector = max_f32s;
        and(a: Vector, b: Vector) -> Vector = and_f32s;
        or(a: Vector, b: Vector) -> Vector = or_f32s;
        abs(a: Vector) -> Vector = abs_f32s;
        sqrt(a: Vector) -> Vector = sqrt_f32s;
        mul_add(a: Vector, b: Vector, c: Vector) -> Vector = mul_add_e_f32s;
        negated_mul_add(a: Vector, b: Vector, c: Vector) -> Vector = negate_mul_add_e_f32s;
        less(a: Vector, b: Vector) -> Mask = less_than_f32s;
        equal(a: Vector, b: Vector) -> Mask = equal_f32s;
        splat(value: Scalar) -> Vector = splat_f32s;
        both(a: Mask, b: Mask) -> Mask = and_m32s;
        either(a: Mask, b: Mask) -> Mask = or_m32s;
        select(mask: Mask, yes: Vector, no: Vector) -> Vector = select_f32s;
    }

    shift! {
        shift_up = wrapping_dyn_shl_u32s;
        shift_down = wrapping_dyn_shr_u32s;
    }

    #[inline(always)]
    fn rough_inverse_root(self, _a: S::f32s) -> Option<S::f32s> {
        #[cfg(target_arch = "x86_64")]
        {
            use bytemuck::cast;
            let simd: &dyn core::any::Any = &self.0;
            if let Some(simd) = simd.downcast_ref::<pulp::x86::V4>() {
                return Some(cast(simd.avx512f._mm512_rsqrt14_ps(cast(_a))));
            }
            if let Some(simd) = simd.downcast_ref::<pulp::x86::V3>() {
                return Some(cast(simd.avx._mm256_rsqrt_ps(cast(_a))));
            }
        }
        None
    }
}

impl<S: Simd> Registers for Doubles<S> {
    type Scalar = f64;
    type Vector = S::f64s;
    type Mask = S::m64s;

    delegate! {
        add(a: Vector, b: Vector) -> Vector = add_f64s;
        sub(a: Vector, b: Vector) -> Vector = sub_f64s;
        mul(a: Vector, b: Vector) -> Vector = mul_f64s;
        div(a: Vector, b: Vector) -> Vector = div_f64s;
        min(a: Vector, b: Vector) -> Vector = min_f64s;
        max(a: Vector, b: Vector) -> Vector = max_f64s;
        and(a: Vector, b: Vector) -> Vector = and_f64s;
        or(a: Vector, b: Vector) -> Vector = or_f64s;
        abs(a: Vector) -> Vector = abs_f64s;
        sqrt(a: Vector) -> Vector = sqrt_f64s;
        mul_add(a: Vector, b: Vector, c: Vector) -> Vector = mul_add_e_f64s;
        negated_mul_add(a: Vector, b: Vector, c: Vector) -> Vector = negate_mul_add_e_f64s;
        less(a: Vector, b: Vector) -> Mask = less_than_f64s;
        equal(a: Vector, b: Vector) -> Mask = equal_f64s;
        splat(value: Scalar) -> Vector = splat_f64s;
        both(a: Mask, b: Mask) -> Mask = and_m64s;
        either(a: Mask, b: Mask) -> Mask = or_m64s;
        select(mask: Mask, yes: Vector, no: Vector) -> Vector = select_f64s;
    }

    shift! {
        shift_up = wrapping_dyn_shl_u32s;
        shift_down = wrapping_dyn_shr_u32s;
    }

    #[inline(always)]
    fn rough_inverse_root(self, _: S::f64s) -> Option<S::f64s> {
        None
    }
}
