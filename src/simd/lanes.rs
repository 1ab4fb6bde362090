//! A block of numbers, one per contact, with arithmetic that reads like a scalar's.
//!
//! Everything here and in the formulas must be inlined into the function that enables the
//! instruction set. Closures are not reliably inlined, hence the plain loops.

use core::ops::{Add, BitAnd, BitOr, Div, Mul, Sub};

use pulp::bytemuck;

use super::registers::Registers;
use crate::scalar::real;

/// Registers per block. A formula is one long chain of dependent operations, and a second chain
/// beside it keeps the processor busy.
const UNROLL: usize = 2;

/// The most contacts in a block: `f32` in 512-bit registers.
pub(super) const MAX_WIDTH: usize = 16 * UNROLL;

/// A block as it lies in memory.
pub(super) type Block<R> = [<R as Registers>::Vector; UNROLL];

#[derive(Clone, Copy)]
pub(super) struct Lanes<R: Registers> {
    registers: R,
    parts: Block<R>,
}

/// One truth value per lane.
#[derive(Clone, Copy)]
pub(super) struct Mask<R: Registers> {
    registers: R,
    parts: [R::Mask; UNROLL],
}

/// Applies one of the [`Registers`] operations to each register of a block.
macro_rules! each {
    ($kind:ident, $operation:ident($first:expr $(, $other:expr)*)) => {{
        let registers = $first.registers;
        let mut parts = [registers.$operation($first.parts[0] $(, $other.parts[0])*); UNROLL];
        let mut part = 1;
        while part < UNROLL {
            parts[part] = registers.$operation($first.parts[part] $(, $other.parts[part])*);
            part += 1;
        }
        $kind { registers, parts }
    }};
}

macro_rules! methods {
    ($($name:ident($($argument:ident),*) -> $kind:ident;)*) => {$(
        #[inline(always)]
        pub(super) fn $name(self, $($argument: Self),*) -> $kind<R> {
            each!($kind, $name(self $(, $argument)*))
        }
    )*};
}

macro_rules! operators {
    ($($kind:ident: $operator:ident::$name:ident = $operation:ident;)*) => {$(
        impl<R: Registers> $operator for $kind<R> {
            type Output = Self;

            #[inline(always)]
            fn $name(self, other: Self) -> Self {
                each!($kind, $operation(self, other))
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
    Mask: BitOr::bitor = either;
}

impl<R: Registers> Lanes<R> {
    /// Contacts per block.
    pub(super) const WIDTH: usize = size_of::<Block<R>>() / size_of::<R::Scalar>();

    /// The first `count` blocks of a slice. pulp's vectors need only a scalar's alignment.
    #[inline(always)]
    pub(super) fn blocks(values: &[R::Scalar], count: usize) -> &[Block<R>] {
        &bytemuck::cast_slice(&values[..count * Self::WIDTH])[..count]
    }

    #[inline(always)]
    pub(super) fn blocks_mut(values: &mut [R::Scalar], count: usize) -> &mut [Block<R>] {
        &mut bytemuck::cast_slice_mut(&mut values[..count * Self::WIDTH])[..count]
    }

    #[inline(always)]
    pub(super) fn new(registers: R, parts: Block<R>) -> Self {
        Self { registers, parts }
    }

    #[inline(always)]
    pub(super) fn zero(registers: R) -> Self {
        Self::new(registers, bytemuck::Zeroable::zeroed())
    }

    #[inline(always)]
    pub(super) fn block(self) -> Block<R> {
        self.parts
    }

    /// `value` in every lane; `self` only names the instruction set.
    #[inline(always)]
    pub(super) fn splat(self, value: R::Scalar) -> Self {
        Self::new(self.registers, [self.registers.splat(value); UNROLL])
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
        mul_add(factor, term) -> Lanes;
        negated_mul_add(factor, term) -> Lanes;
        shift_up() -> Lanes;
        shift_down() -> Lanes;
        less(other) -> Mask;
        equal(other) -> Mask;
    }

    #[inline(always)]
    pub(super) fn rough_inverse_root(self) -> Option<Self> {
        let mut parts = self.parts;
        for part in &mut parts {
            *part = self.registers.rough_inverse_root(*part)?;
        }
        Some(Self::new(self.registers, parts))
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

    /// `self`, or zero where it is negative. NaN stays NaN.
    #[inline(always)]
    pub(super) fn positive_part(self) -> Self {
        let zero = self.constant(0.0);
        self.less(zero).select(zero, self)
    }
}

/// Masks are bits on AVX-512 and whole lanes elsewhere. Nothing here depends on which.
impl<R: Registers> Mask<R> {
    #[inline(always)]
    pub(super) fn select(self, yes: Lanes<R>, no: Lanes<R>) -> Lanes<R> {
        each!(Lanes, select(self, yes, no))
    }

    #[inline(always)]
    pub(super) fn all(self) -> bool {
        let mut merged = self.parts[0];
        for &part in &self.parts[1..] {
            merged = self.registers.both(merged, part);
        }
        let full = Lanes::zero(self.registers).is_zero().parts[0];
        bytemuck::bytes_of(&merged) == bytemuck::bytes_of(&full)
    }

    /// Bit `i` is set where lane `i` is false.
    #[inline(always)]
    pub(super) fn false_lanes(self) -> u64 {
        let zero = Lanes::zero(self.registers);
        let flags = self.select(zero, zero.constant(1.0)).parts;
        let mut bits = 0;
        for (lane, &flag) in bytemuck::cast_slice::<_, R::Scalar>(&flags).iter().enumerate() {
            bits |= u64::from(flag != real(0.0)) << lane;
        }
        bits
    }
}
