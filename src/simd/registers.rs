//! One interface to the `f32` and `f64` registers of every instruction set.

use pulp::Simd;
use pulp::bytemuck::{self, Pod, Zeroable, cast};
#[cfg(target_arch = "x86_64")]
use pulp::x86::{V3, V4};

use super::float::Float;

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
    type Mask: Copy;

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
        positive_part(a) -> Vector;
    }

    fn splat(self, value: Self::Scalar) -> Self::Vector;
    fn both(self, a: Self::Mask, b: Self::Mask) -> Self::Mask;
    fn either(self, a: Self::Mask, b: Self::Mask) -> Self::Mask;
    fn select(self, mask: Self::Mask, yes: Self::Vector, no: Self::Vector) -> Self::Vector;
    /// Shifts each 32-bit word left by [`Float::EXPONENT_SHIFT`].
    fn shift_up(self, a: Self::Vector) -> Self::Vector;
    /// Shifts each 32-bit word right by as much.
    fn shift_down(self, a: Self::Vector) -> Self::Vector;
    fn all(self, mask: Self::Mask) -> bool;
    /// `1/√a` to at least 11 bits, where one instruction gives that.
    fn rough_inverse_root(self, a: Self::Vector) -> Option<Self::Vector>;
}

/// The token of an instruction set, if `simd` is that set. The test is made at compile time.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn token<I: Simd>(simd: impl Simd) -> Option<I> {
    (&simd as &dyn core::any::Any).downcast_ref().copied()
}

#[derive(Clone, Copy)]
pub(super) struct Singles<S>(pub(super) S);

#[derive(Clone, Copy)]
pub(super) struct Doubles<S>(pub(super) S);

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

macro_rules! common {
    () => {
        shift! {
            shift_up = wrapping_dyn_shl_u32s;
            shift_down = wrapping_dyn_shr_u32s;
        }

        #[inline(always)]
        fn all(self, mask: Self::Mask) -> bool {
            #[cfg(target_arch = "x86_64")]
            if let Some(simd) = token::<V3>(self.0) {
                return simd.avx._mm256_movemask_ps(cast(mask)) == 0xff;
            }
            // This holds whether a mask is stored as bits, as on AVX-512, or as whole lanes.
            let zero = Self::Vector::zeroed();
            bytemuck::bytes_of(&mask) == bytemuck::bytes_of(&self.equal(zero, zero))
        }

        #[inline(always)]
        fn positive_part(self, a: Self::Vector) -> Self::Vector {
            let zero = Self::Vector::zeroed();
            #[cfg(target_arch = "x86_64")]
            if token::<V3>(self.0).is_some() || token::<V4>(self.0).is_some() {
                // Here `max` gives its second argument if either is NaN, so NaN stays NaN.
                return self.max(zero, a);
            }
            self.select(self.less(a, zero), zero, a)
        }
    };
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

    common!();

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

    common!();

    #[inline(always)]
    fn rough_inverse_root(self, _: S::f64s) -> Option<S::f64s> {
        None
    }
}

/// Two registers that act as one. A formula is one long chain of dependent operations, and
/// several chains side by side keep the processor busy.
#[derive(Clone, Copy)]
pub(super) struct Twice<R>(pub(super) R);

macro_rules! twice {
    ($($name:ident($($argument:ident: $kind:ident),*) -> $output:ident;)*) => {$(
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

    twice! {
        add(a: Vector, b: Vector) -> Vector;
        sub(a: Vector, b: Vector) -> Vector;
        mul(a: Vector, b: Vector) -> Vector;
        div(a: Vector, b: Vector) -> Vector;
        min(a: Vector, b: Vector) -> Vector;
        max(a: Vector, b: Vector) -> Vector;
        and(a: Vector, b: Vector) -> Vector;
        or(a: Vector, b: Vector) -> Vector;
        abs(a: Vector) -> Vector;
        sqrt(a: Vector) -> Vector;
        positive_part(a: Vector) -> Vector;
        shift_up(a: Vector) -> Vector;
        shift_down(a: Vector) -> Vector;
        mul_add(a: Vector, b: Vector, c: Vector) -> Vector;
        negated_mul_add(a: Vector, b: Vector, c: Vector) -> Vector;
        less(a: Vector, b: Vector) -> Mask;
        equal(a: Vector, b: Vector) -> Mask;
        both(a: Mask, b: Mask) -> Mask;
        either(a: Mask, b: Mask) -> Mask;
        select(mask: Mask, yes: Vector, no: Vector) -> Vector;
    }

    #[inline(always)]
    fn splat(self, value: R::Scalar) -> Self::Vector {
        [self.0.splat(value); 2]
    }

    #[inline(always)]
    fn all(self, mask: Self::Mask) -> bool {
        self.0.all(self.0.both(mask[0], mask[1]))
    }

    #[inline(always)]
    fn rough_inverse_root(self, a: Self::Vector) -> Option<Self::Vector> {
        Some([self.0.rough_inverse_root(a[0])?, self.0.rough_inverse_root(a[1])?])
    }
}
