//! Zero-phase smoothing and differentiation of sampled signals.

use std::f64::consts::PI;

/// The padding at each end, in periods of the cutoff. The filter's slowest mode decays by
/// `exp(−2π·sin(π/8))` in a period, so its start-up has fallen below a millionth by then.
const PADDING_PERIODS: f64 = 6.0;

/// The largest ratio of two adjacent steps for which a parabola gives the slope. It allows for the
/// longest run of lost rows that is not a gap.
const MOST_UNEVEN: f64 = 6.0;

/// Low-passes at least two evenly spaced samples without delaying them: a fourth-order
/// Butterworth filter, forwards and backwards. `cutoff` is in cycles per sample, below ½.
pub(crate) fn low_pass(signal: &[f64], cutoff: f64) -> Vec<f64> {
    let last = signal.len() - 1;
    // Subtract the line between the end points. The signal is then zero at both ends, so padding it
    // with its odd reflection keeps the value and the slope continuous.
    let chord = |index: usize| signal[0] + (signal[last] - signal[0]) * index as f64 / last as f64;
    let detrended = |index: usize| signal[index] - chord(index);
    let padding = ((PADDING_PERIODS / cutoff) as usize).min(last);
    let before = (1..=padding).rev().map(|index| -detrended(index));
    let after = (1..=padding).map(|index| -detrended(last - index));
    let mut padded: Vec<f64> = before.chain((0..=last).map(detrended)).chain(after).collect();
    for _ in 0..2 {
        butterworth(&mut padded, cutoff);
        padded.reverse();
    }
    (0..=last).map(|index| padded[padding + index] + chord(index)).collect()
}

/// One causal pass, as two bilinear second-order sections at rest on the first sample.
fn butterworth(signal: &mut [f64], cutoff: f64) {
    let warped = (PI * cutoff).tan();
    let mut sections = [PI / 8.0, 3.0 * PI / 8.0].map(|pole| {
        let (square, damping) = (warped * warped, 2.0 * pole.cos() * warped);
        let scale = 1.0 / (1.0 + damping + square);
        (square * scale, [2.0 * (square - 1.0) * scale, (1.0 - damping + square) * scale], [0.0; 2])
    });
    let start = signal[0];
    for sample in signal {
        let mut value = *sample - start;
        for (gain, feedback, memory) in &mut sections {
            let input = *gain * value;
            value = input + memory[0];
            *memory = [2.0 * input + memory[1] - feedback[0] * value, input - feedback[1] * value];
        }
        *sample = value + start;
    }
}

/// Central differences per sample, one-sided at the ends, of at least two samples.
pub(crate) fn differences(signal: &[f64]) -> Vec<f64> {
    (0..signal.len()).map(|index| secant(|at| at as f64, signal, index)).collect()
}

/// [`differences`] of the fourth order, wherever there are two samples to each side.
pub(crate) fn fine_differences(signal: &[f64]) -> Vec<f64> {
    let mut slopes = differences(signal);
    for (slope, near) in slopes.iter_mut().skip(2).zip(signal.windows(5)) {
        *slope += (*slope - (near[4] - near[0]) / 4.0) / 3.0;
    }
    slopes
}

/// The slope at `index` of the parabola through it and its neighbours. If two knots nearly
/// coincide, that would magnify their noise, so the secant is used.
fn tangent(knots: &[f64], values: &[f64], index: usize) -> f64 {
    if index > 0 && index + 1 < knots.len() {
        let (before, after) = (knots[index] - knots[index - 1], knots[index + 1] - knots[index]);
        if before.max(after) <= MOST_UNEVEN * before.min(after) {
            let left = (values[index] - values[index - 1]) / before;
            let right = (values[index + 1] - values[index]) / after;
            return (left * after + right * before) / (before + after);
        }
    }
    secant(|at| knots[at], values, index)
}

/// The slope between the neighbours of `index`.
fn secant(knot: impl Fn(usize) -> f64, values: &[f64], index: usize) -> f64 {
    let (before, after) = (index.saturating_sub(1), (index + 1).min(values.len() - 1));
    (values[after] - values[before]) / (knot(after) - knot(before))
}

/// The cubic Hermite curve through `values` at the rising `knots`, read at the rising `places`.
pub(crate) fn resample(knots: &[f64], values: &[f64], places: &[f64]) -> Vec<f64> {
    let mut left = 0;
    let read = |&place: &f64| {
        while left + 2 < knots.len() && knots[left + 1] <= place {
            left += 1;
        }
        let (width, rise) = (knots[left + 1] - knots[left], values[left + 1] - values[left]);
        let share = (place - knots[left]) / width;
        let [start, end] = [left, left + 1].map(|k| tangent(knots, values, k) * width - rise);
        values[left] + share * (rise + (1.0 - share) * ((1.0 - share) * start - share * end))
    };
    places.iter().map(read).collect()
}

#[cfg(test)]
mod tests {
    use super::{PI, low_pass};

    #[test]
    fn a_sine_keeps_its_phase_and_takes_the_squared_butterworth_gain() {
        for frequency in [0.01, 0.05, 0.09] {
            let sine: Vec<f64> =
                (0..900).map(|k| (2.0 * PI * frequency * f64::from(k)).sin()).collect();
            let gain = 1.0 / (1.0 + ((PI * frequency).tan() / (PI * 0.05).tan()).powi(8));
            let smooth = low_pass(&sine, 0.05);
            assert!((300..600).all(|k| (smooth[k] - gain * sine[k]).abs() < 1e-12));
        }
    }
}
