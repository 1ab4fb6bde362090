//! Finds the strongest period in unevenly spaced values, by a binned periodogram.

use std::f64::consts::PI;

use nalgebra::Complex;

/// The zero-padding factor. It puts a frequency of the transform within an eighth of a cycle of
/// every peak.
const PADDING: usize = 4;

/// A period must span this many bins, so that rounding a place to its bin keeps 80 % of the power.
const BINS_PER_PERIOD: usize = 4;

/// The number of cycles, from `fewest` up, of the strongest sine in `values`. Their `places` run
/// from 0 to 1, and are rounded to this many `bins`, a power of two.
pub(crate) fn strongest_cycles(places: &[f64], values: &[f64], bins: usize, fewest: usize) -> f64 {
    let mut signal = vec![Complex::new(0.0, 0.0); PADDING * bins];
    for (place, value) in places.iter().zip(values) {
        signal[((place * bins as f64) as usize).min(bins)].re += value;
    }
    fourier_transform(&mut signal);
    let power = |index: &usize| signal[*index].norm_sqr();
    let indices = PADDING * fewest..=PADDING * bins / BINS_PER_PERIOD;
    indices.max_by(|a, b| power(a).total_cmp(&power(b))).unwrap_or(0) as f64 / PADDING as f64
}

/// The radix-2 transform of a signal whose length is a power of two, from 2 up.
fn fourier_transform(signal: &mut [Complex<f64>]) {
    let bits = signal.len().ilog2();
    for index in 0..signal.len() {
        let reversed = index.reverse_bits() >> (usize::BITS - bits);
        if index < reversed {
            signal.swap(index, reversed);
        }
    }
    for half in (0..bits).map(|level| 1 << level) {
        let (sine, cosine) = (-PI / half as f64).sin_cos();
        for block in signal.chunks_exact_mut(2 * half) {
            let ((low, high), mut factor) = (block.split_at_mut(half), Complex::new(1.0, 0.0));
            for (low, high) in low.iter_mut().zip(high) {
                let turned = *high * factor;
                (*low, *high) = (*low + turned, *low - turned);
                factor *= Complex::new(cosine, sine);
            }
        }
    }
}
