//! A block of numbers, one per contact, with arithmetic that reads like a scalar's.
//!
//! Everything here and in the formulas must be inlined into the function that enables the
//! instruction set. Closures are not reliably inlined, hence the plain loops.

use core::ops::{Add, BitAnd, BitOr, Div, Mul, Sub};

use pulp::bytemuck;

use super::registers::Registers;
use crate::numerics::scalar::real;

/// The most contacts in a block: `f32` in four 512-bit registers.
pub(super) const MAX_WIDTH: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Lanes<R: Registers> {
    registers: R,
    parts: R::Vector,
}

/// One truth value per lane.
#[derive(Clone, Copy)]
pub(super) struct Mask<R: Registers> {
    registers: R,
    parts: R::Mask,
}

/// Applies one of the [`Registers`] operations.
macro_rules! apply {
    ($kind:ident, $operation:ident($first:expr $(, $other:expr)*)) => {
        $kind {
            registers: $first.registers,
            parts: $first.registers.$operation($first.parts $(, $other.parts)*),
        }
    };
}

macro_rules! methods {
    ($($name:ident($($argument:ident),*) -> $kind:ident;)*) => {$(
        #[inline(always)]
        pub(super) fn $name(self, $($argument: Self),*) -> $kind<R> {
            apply!($kind, $name(self $(, $argument)*))
        }
    )*};
}

macro_rules! operators {
    ($($kind:ident: $operator:ident::$name:ident = $operation:ident;)*) => {$(
        impl<R: Registers> $operator for $kind<R> {
            type Output = Self;

            #[inline(always)]
            fn $name(self, other: Self) -> Self {
                apply!($kind, $operation(self, other))
            }
        }
    )*};
}

operators! {
    Lanes: Add::add = add;
    Lanes: Sub::sub = sub;
    Lanes: Mul::mul = mul;
    Lanes: Div::div = div;
    Lanes: BitAnd::bitand = and;
    Lanes: BitOr::bitor = or;
    Mask: BitAnd::bitand = both;
}

impl<R: Registers> Lanes<R> {
    /// Contacts per block.
    pub(super) const WIDTH: usize = size_of::<R::Vector>() / size_of::<R::Scalar>();

    /// The first `count` blocks of a slice. pulp's vectors need only a scalar's alignment.
    #[inline(always)]
    pub(super) fn blocks(values: &[R::Scalar], count: usize) -> &[R::Vector] {
        &bytemuck::cast_slice(&values[..count * Self::WIDTH])[..count]
    }

    #[inline(always)]
    pub(super) fn blocks_mut(values: &mut [R::Scalar], count: usize) -> &mut [R::Vector] {
        &mut bytemuck::cast_slice_mut(&mut values[..count * Self::WIDTH])[..count]
    }

    #[inline(always)]
    pub(super) fn new(registers: R, parts: R::Vector) -> Self {
        Self { registers, parts }
    }

    #[inline(always)]
    pub(super) fn zero(registers: R) -> Self {
        Self::new(registers, bytemuck::Zeroable::zeroed())
    }

    #[inline(always)]
    pub(super) fn block(self) -> R::Vector {
        self.parts
    }

    /// `value` in every lane. `self` only selects the instruction set.
    #[inline(always)]
    pub(super) fn splat(self, value: R::Scalar) -> Self {
        Self::new(self.registers, self.registers.splat(value))
    }

    #[inline(always)]
    pub(super) fn constant(self, value: f64) -> Self {
        self.splat(real(value))
    }

    methods! {
        min(other) -> Lanes;
        max(other) -> Lanes;
        abs() -> Lanes;
        sqrt() -> Lanes;
        raised_to(bound) -> Lanes;
        lowered_to(bound) -> Lanes;
        mul_add(factor, term) -> Lanes;
        negated_mul_add(factor, term) -> Lanes;
        sub_bits(other) -> Lanes;
        shift_up() -> Lanes;
        shift_down() -> Lanes;
        less(other) -> Mask;
        at_most(other) -> Mask;
        equal(other) -> Mask;
    }

    #[inline(always)]
    pub(super) fn rough_inverse_root(self) -> Option<Self> {
        Some(Self::new(self.registers, self.registers.rough_inverse_root(self.parts)?))
    }

    #[inline(always)]
    pub(super) fn has_sign_bit(self) -> bool {
        self.registers.has_sign_bit(self.parts)
    }

    #[inline(always)]
    pub(super) fn is_zero(self) -> Mask<R> {
        self.equal(self.constant(0.0))
    }

    /// `self`, which must not be negative, with the sign of `other`.
    #[inline(always)]
    pub(super) fn with_sign_of(self, other: Self) -> Self {
        self | (other & self.constant(-0.0))
    }
}

/// Masks are bits on AVX-512 and whole lanes elsewhere. Nothing here depends on which.
impl<R: Registers> Mask<R> {
    #[inline(always)]
    pub(super) fn select(self, yes: Lanes<R>, no: Lanes<R>) -> Lanes<R> {
        apply!(Lanes, select(self, yes, no))
    }
}
