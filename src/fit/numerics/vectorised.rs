//! Passes over whole columns, compiled for the widest registers that the processor has.
//!
//! Each sum is taken in a fixed order, so it is the same on every processor.

use std::array::from_fn;
use std::ops::Range;

use pulp::{Simd, WithSimd};

use crate::simd::dispatch;

/// The number of partial results in a reduction, so that no row waits for the one before it.
const LANES: usize = 16;

/// Several columns of this many rows fit in the first-level cache together.
pub(crate) const BLOCK: usize = 512;

/// Runs a closure, which must be `#[inline(always)]`, with the best instruction set enabled.
#[inline(always)]
pub(super) fn vectorised<R>(work: impl FnMut() -> R) -> R {
    // pulp takes closures too, but calls them through a shim that need not be inlined.
    struct Work<F>(F);

    impl<R, F: FnMut() -> R> WithSimd for Work<F> {
        type Output = R;

        #[inline(always)]
        fn with_simd<S: Simd>(mut self, _: S) -> R {
            (self.0)()
        }
    }
    dispatch(Work(work))
}

/// `0..rows` in blocks, so that work on several columns reads each from memory only once.
pub(crate) fn blocks(rows: usize) -> impl Iterator<Item = Range<usize>> {
    (0..rows).step_by(BLOCK).map(move |start| start..rows.min(start + BLOCK))
}

/// Reduces the `terms` of each row of the first column with `merge`, in a fixed order that is not
/// the rows'. `neutral` must be the identity of `merge`.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "each index runs through all the columns")]
fn reduce<const N: usize, const K: usize>(
    columns: [&[f64]; N],
    terms: impl Fn([f64; N]) -> [f64; K],
    neutral: f64,
    merge: impl Fn(f64, f64) -> f64,
) -> [f64; K] {
    vectorised(
        #[inline(always)]
        move || {
            let rows = columns[0].len();
            let mut chunks: [&[[f64; LANES]]; N] = [&[]; N];
            for (chunks, column) in chunks.iter_mut().zip(columns) {
                *chunks = column[..rows].as_chunks().0;
            }
            let mut lanes = [[neutral; LANES]; K];
            for index in 0..rows / LANES {
                for lane in 0..LANES {
                    let terms = terms(from_fn(|column| chunks[column][index][lane]));
                    for (lanes, term) in lanes.iter_mut().zip(terms) {
                        lanes[lane] = merge(lanes[lane], term);
                    }
                }
            }
            let mut totals = [neutral; K];
            for (total, lanes) in totals.iter_mut().zip(lanes) {
                *total = lanes.into_iter().fold(neutral, &merge);
            }
            for row in rows - rows % LANES..rows {
                let terms = terms(from_fn(|column| columns[column][row]));
                totals = from_fn(|k| merge(totals[k], terms[k]));
            }
            totals
        },
    )
}

/// The sum of each of the `terms` over the rows that the first column has.
#[inline(always)]
pub(crate) fn sums<const N: usize, const K: usize>(
    columns: [&[f64]; N],
    terms: impl Fn([f64; N]) -> [f64; K],
) -> [f64; K] {
    reduce(columns, terms, 0.0, |sum, term| sum + term)
}

pub(crate) fn dot(left: &[f64], right: &[f64]) -> f64 {
    sums([left, right], |[left, right]| [left * right])[0]
}

/// The largest magnitude other than NaN, or zero.
pub(crate) fn peak(values: &[f64]) -> f64 {
    reduce([values], |[x]| [x.abs()], 0.0, |peak, x| if x > peak { x } else { peak })[0]
}

/// The smallest magnitude above zero, or the largest float.
pub(crate) fn least_nonzero(values: &[f64]) -> f64 {
    let size = |[x]: [f64; 1]| [if x == 0.0 { f64::MAX } else { x.abs() }];
    reduce([values], size, f64::MAX, |least, x| if x < least { x } else { least })[0]
}

/// How many values pass `test`.
pub(crate) fn count(values: &[f64], test: impl Fn(f64) -> bool) -> usize {
    vectorised(
        #[inline(always)]
        move || values.iter().map(|&value| usize::from(test(value))).sum(),
    )
}

/// Replaces each value by `change(value)`.
pub(crate) fn update(values: &mut [f64], change: impl Fn(f64) -> f64) {
    vectorised(
        #[inline(always)]
        move || values.iter_mut().for_each(|value| *value = change(*value)),
    );
}

/// Replaces each value by `change(value, other)`, with the entry of `others` in the same row.
pub(crate) fn update_with(values: &mut [f64], others: &[f64], change: impl Fn(f64, f64) -> f64) {
    vectorised(
        #[inline(always)]
        move || {
            for (value, &other) in values.iter_mut().zip(others) {
                *value = change(*value, other);
            }
        },
    );
}

/// Adds `factor` times `column`.
pub(crate) fn add_scaled(values: &mut [f64], factor: f64, column: &[f64]) {
    update_with(values, column, move |value, entry| value + factor * entry);
}
