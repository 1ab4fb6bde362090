//! One interface to the `f32` and `f64` registers of every instruction set.

use pulp::Simd;
use pulp::bytemuck::{self, Pod, cast};
#[cfg(target_arch = "x86_64")]
use pulp::x86::{V3, V4};

use super::format::Format;

/// Hands `$target` the operations that pulp provides, each with its names for `f32` and `f64`.
macro_rules! with_operations {
    ($target:ident $($scalar:ident)?) => {
        $target! {
            $($scalar:)?
            add(a: Vector, b: Vector) -> Vector = add_f32s, add_f64s;
            sub(a: Vector, b: Vector) -> Vector = sub_f32s, sub_f64s;
            mul(a: Vector, b: Vector) -> Vector = mul_f32s, mul_f64s;
            div(a: Vector, b: Vector) -> Vector = div_f32s, div_f64s;
            min(a: Vector, b: Vector) -> Vector = min_f32s, min_f64s;
            max(a: Vector, b: Vector) -> Vector = max_f32s, max_f64s;
            and(a: Vector, b: Vector) -> Vector = and_f32s, and_f64s;
            or(a: Vector, b: Vector) -> Vector = or_f32s, or_f64s;
            abs(a: Vector) -> Vector = abs_f32s, abs_f64s;
            sqrt(a: Vector) -> Vector = sqrt_f32s, sqrt_f64s;
            mul_add(a: Vector, b: Vector, c: Vector) -> Vector = mul_add_e_f32s, mul_add_e_f64s;
            negated_mul_add(a: Vector, b: Vector, c: Vector) -> Vector =
                negate_mul_add_e_f32s, negate_mul_add_e_f64s;
            less(a: Vector, b: Vector) -> Mask = less_than_f32s, less_than_f64s;
            at_most(a: Vector, b: Vector) -> Mask =
                less_than_or_equal_f32s, less_than_or_equal_f64s;
            equal(a: Vector, b: Vector) -> Mask = equal_f32s, equal_f64s;
            both(a: Mask, b: Mask) -> Mask = and_m32s, and_m64s;
            select(mask: Mask, yes: Vector, no: Vector) -> Vector = select_f32s, select_f64s;
        }
    };
}

macro_rules! declare {
    ($($name:ident($($argument:ident: $kind:ident),*) -> $output:ident = $($pulp:ident),*;)*) => {$(
        fn $name(self, $($argument: Self::$kind),*) -> Self::$output;
    )*};
}

/// The operations on one register. Comparisons with NaN are false. What `min` and `max` make of
/// NaN differs between instruction sets, so no kernel may rely on it.
pub(super) trait Registers: Copy {
    type Scalar: Format;
    type Vector: Pod;
    type Mask: Copy;

    with_operations!(declare);

    fn splat(self, value: Self::Scalar) -> Self::Vector;
    /// `max(a, bound)`, except that NaN stays NaN.
    fn raised_to(self, a: Self::Vector, bound: Self::Vector) -> Self::Vector;
    /// `min(a, bound)`, except that NaN stays NaN.
    fn lowered_to(self, a: Self::Vector, bound: Self::Vector) -> Self::Vector;
    /// Shifts each 32-bit word left by [`Format::EXPONENT_SHIFT`].
    fn shift_up(self, a: Self::Vector) -> Self::Vector;
    /// Shifts each 32-bit word right by as much.
    fn shift_down(self, a: Self::Vector) -> Self::Vector;
    /// The difference of the bits, taken as integers.
    fn sub_bits(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// Whether any lane has its sign bit set.
    fn has_sign_bit(self, a: Self::Vector) -> bool;
    /// `1/√a` to at least 11 bits in `f32` and 14 in `f64`, where one instruction gives that.
    fn rough_inverse_root(self, a: Self::Vector) -> Option<Self::Vector>;
}

/// The token of an instruction set, if `simd` is that set. The test is made at compile time.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn token<I: Simd>(simd: impl Simd) -> Option<I> {
    (&simd as &dyn core::any::Any).downcast_ref().copied()
}

/// Whether `min` and `max` give their second argument if either is NaN.
#[inline(always)]
fn nan_gives_second(_simd: impl Simd) -> bool {
    #[cfg(target_arch = "x86_64")]
    if token::<V3>(_simd).is_some() || token::<V4>(_simd).is_some() {
        return true;
    }
    false
}

#[derive(Clone, Copy)]
pub(super) struct Singles<S>(pub(super) S);

#[derive(Clone, Copy)]
pub(super) struct Doubles<S>(pub(super) S);

/// Implements each operation by pulp's method for that scalar.
macro_rules! delegate {
    (f32: $($name:ident $arguments:tt -> $output:ident = $single:ident, $double:ident;)*) => {
        delegate! { $($name $arguments -> $output = $single;)* }
    };
    (f64: $($name:ident $arguments:tt -> $output:ident = $single:ident, $double:ident;)*) => {
        delegate! { $($name $arguments -> $output = $double;)* }
    };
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
            let distance = self.0.splat_u32s(<Self::Scalar as Format>::EXPONENT_SHIFT);
            // The loop runs once, except without SIMD, where an `f64` spans two 32-bit registers.
            for words in bytemuck::cast_slice_mut::<_, S::u32s>(core::slice::from_mut(&mut a)) {
                *words = self.0.$target(*words, distance);
            }
            a
        }
    )*};
}

macro_rules! common {
    ($sub_bits:ident, $signs_256:ident, $signs_512:ident) => {
        shift! {
            shift_up = wrapping_dyn_shl_u32s;
            shift_down = wrapping_dyn_shr_u32s;
        }

        #[inline(always)]
        fn sub_bits(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
            cast(self.0.$sub_bits(cast(a), cast(b)))
        }

        #[inline(always)]
        fn has_sign_bit(self, a: Self::Vector) -> bool {
            #[cfg(target_arch = "x86_64")]
            if let Some(simd) = token::<V4>(self.0) {
                return simd.avx512dq.$signs_512(cast(a)) != 0;
            } else if let Some(simd) = token::<V3>(self.0) {
                return simd.avx.$signs_256(cast(a)) != 0;
            }
            // This holds however a mask is stored.
            let (zero, unit) =
                (self.splat(0.0), self.or(self.and(a, self.splat(-0.0)), self.splat(1.0)));
            bytemuck::bytes_of(&self.less(unit, zero)) != bytemuck::bytes_of(&self.less(zero, zero))
        }

        #[inline(always)]
        fn raised_to(self, a: Self::Vector, bound: Self::Vector) -> Self::Vector {
            if nan_gives_second(self.0) {
                self.max(bound, a)
            } else {
                self.select(self.less(a, bound), bound, a)
            }
        }

        #[inline(always)]
        fn lowered_to(self, a: Self::Vector, bound: Self::Vector) -> Self::Vector {
            if nan_gives_second(self.0) {
                self.min(bound, a)
            } else {
                self.select(self.less(bound, a), bound, a)
            }
        }
    };
}

impl<S: Simd> Registers for Singles<S> {
    type Scalar = f32;
    type Vector = S::f32s;
    type Mask = S::m32s;

    with_operations!(delegate f32);
    delegate! { splat(value: Scalar) -> Vector = splat_f32s; }
    common!(sub_u32s, _mm256_movemask_ps, _mm512_movepi32_mask);

    #[inline(always)]
    fn rough_inverse_root(self, _a: S::f32s) -> Option<S::f32s> {
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = token::<V4>(self.0) {
            return Some(cast(simd.avx512f._mm512_rsqrt14_ps(cast(_a))));
        } else if let Some(simd) = token::<V3>(self.0) {
            return Some(cast(simd.avx._mm256_rsqrt_ps(cast(_a))));
        }
        None
    }
}

impl<S: Simd> Registers for Doubles<S> {
    type Scalar = f64;
    type Vector = S::f64s;
    type Mask = S::m64s;

    with_operations!(delegate f64);
    delegate! { splat(value: Scalar) -> Vector = splat_f64s; }
    common!(sub_u64s, _mm256_movemask_pd, _mm512_movepi64_mask);

    #[inline(always)]
    fn rough_inverse_root(self, _a: S::f64s) -> Option<S::f64s> {
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = token::<V4>(self.0) {
            return Some(cast(simd.avx512f._mm512_rsqrt14_pd(cast(_a))));
        }
        None
    }
}

/// Two registers that act as one. A formula is one long chain of dependent operations, and
/// several independent chains keep the processor busy.
#[derive(Clone, Copy)]
pub(super) struct Twice<R>(pub(super) R);

macro_rules! twice {
    ($($name:ident($($argument:ident: $kind:ident),*) -> $output:ident $(= $($pulp:ident),*)?;)*) => {$(
        #[inline(always)]
        fn $name(self, $($argument: Self::$kind),*) -> Self::$output {
            [self.0.$name($($argument[0]),*), self.0.$name($($argument[1]),*)]
        }
    )*};
}

impl<R: Registers> Registers for Twice<R> {
    type Scalar = R::Scalar;
    type Vector = [R::Vector; 2];
    type Mask = [R::Mask; 2];

    with_operations!(twice);
    twice! {
        raised_to(a: Vector, bound: Vector) -> Vector;
        lowered_to(a: Vector, bound: Vector) -> Vector;
        sub_bits(a: Vector, b: Vector) -> Vector;
        shift_up(a: Vector) -> Vector;
        shift_down(a: Vector) -> Vector;
    }

    #[inline(always)]
    fn splat(self, value: R::Scalar) -> Self::Vector {
        [self.0.splat(value); 2]
    }

    #[inline(always)]
    fn has_sign_bit(self, a: Self::Vector) -> bool {
        self.0.has_sign_bit(self.0.or(a[0], a[1]))
    }

    #[inline(always)]
    fn rough_inverse_root(self, a: Self::Vector) -> Option<Self::Vector> {
        Some([self.0.rough_inverse_root(a[0])?, self.0.rough_inverse_root(a[1])?])
    }
}
