//! Cheap range checks, which mark the lanes that the scalar law must recompute.
//!
//! Floats that are not negative have the same order as their bit patterns, so an integer
//! subtraction leaves the result of a comparison in the sign bit. Unlike a comparison of floats, it
//! runs on any vector execution unit and needs no mask.

use core::ops::{BitAnd, BitOr};

use nalgebra::RealField;
use pulp::bytemuck;

use super::lanes::{Lanes, Mask};
use super::registers::Registers;

/// The lanes that a formula leaves to the scalar law. Only the sign bits count.
#[derive(Clone, Copy)]
pub(super) struct Rejected<R: Registers>(Lanes<R>);

impl<R: Registers> Lanes<R> {
    /// The lanes that are above `bound`, negative or NaN.
    #[inline(always)]
    pub(super) fn exceeds(self, bound: R::Scalar) -> Rejected<R> {
        Rejected(self.splat(bound).sub_bits(self) | self)
    }

    /// The lanes that are below `bound`. Valid only for lanes that are not negative.
    #[inline(always)]
    pub(super) fn falls_short(self, bound: R::Scalar) -> Rejected<R> {
        Rejected(self.sub_bits(self.splat(bound)))
    }

    /// The lanes that are not zero. Valid only for lanes that are not negative.
    #[inline(always)]
    pub(super) fn is_nonzero(self) -> Rejected<R> {
        Rejected(self.constant(0.0).sub_bits(self))
    }
}

impl<R: Registers> Rejected<R> {
    #[inline(always)]
    pub(super) fn none(any: Lanes<R>) -> Self {
        Self(any.constant(0.0))
    }

    #[inline(always)]
    pub(super) fn any(self) -> bool {
        self.0.has_sign_bit()
    }

    #[inline(always)]
    pub(super) fn mask(self) -> Mask<R> {
        self.0.constant(1.0).with_sign_of(self.0).less(self.0.constant(0.0))
    }

    /// Bit `i` is set where lane `i` is rejected.
    #[inline(always)]
    pub(super) fn bits(self) -> u64 {
        let (block, mut bits) = ([self.0.block()], 0);
        for (lane, flag) in bytemuck::cast_slice::<_, R::Scalar>(&block).iter().enumerate() {
            bits |= u64::from(flag.is_sign_negative()) << lane;
        }
        bits
    }
}

impl<R: Registers> BitOr for Rejected<R> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl<R: Registers> BitAnd for Rejected<R> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
