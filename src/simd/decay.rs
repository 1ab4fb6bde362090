//! Computes `exp(−x)` for a whole slice with SIMD.

use core::f64::consts::LOG2_E;

use pulp::{Simd, WithSimd};

use super::dispatch::dispatch;
use super::float::Float;
use super::lanes::Lanes;
use super::registers::{Registers, Twice};
use super::stream::pad_tail;

/// Replaces each `x`, which must not be negative, by `exp(−x)`.
pub(crate) fn decays(values: &mut [f64]) {
    dispatch(Decays(values));
}

struct Decays<'a>(&'a mut [f64]);

impl WithSimd for Decays<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let registers = Twice(Twice(f64::registers(simd)));
        let done = whole_blocks(registers, self.0);
        let (mut last, tail) = (pad_tail(self.0, done), &mut self.0[done..]);
        if !tail.is_empty() {
            whole_blocks(registers, &mut last);
            tail.copy_from_slice(&last[..tail.len()]);
        }
    }
}

/// Replaces the values that fill whole blocks, and returns their number.
#[inline(always)]
fn whole_blocks<R: Registers<Scalar = f64>>(registers: R, values: &mut [f64]) -> usize {
    let count = values.len() / Lanes::<R>::WIDTH;
    for block in Lanes::<R>::blocks_mut(values, count) {
        let exponent = Lanes::new(registers, *block);
        *block = (exponent * exponent.constant(LOG2_E)).decay().remaining.block();
    }
    count * Lanes::<R>::WIDTH
}
