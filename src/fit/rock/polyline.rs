//! Approximates a noisy position by a few straight lines, to within its noise.

use crate::fit::numerics::statistics::{NINTH_DECILE, Regression, ninth_decile};

/// The half-width of the noise band, in standard deviations. The largest of a million Gaussian
/// values is about 5, and the noise in a chord's end points adds to that.
const NOISE_DEVIATIONS: f64 = 7.0;

/// The finest tolerance, as a share of the position's range. Through a spring of usual stiffness,
/// such an error is below the noise of any force sensor.
const FINEST_SHARE: f64 = 1e-5;

/// Two segments merge if all rows lie within this share of the tolerance of their regression line.
/// It is below 1 because that line, unlike a chord, has no noisy end points.
const MERGED_SHARE: f64 = 0.7;

/// The most corners. Each costs the integrator a few steps at every node of the search.
const MOST_CORNERS: usize = 1000;

/// How far noise alone may carry a position from its true course.
pub(super) fn noise_band(time: &[f64], position: &[f64]) -> f64 {
    let off_chord: Vec<f64> =
        (1..time.len() - 1).map(|row| off_chord(time, position, [row - 1, row + 1], row)).collect();
    // The distance from the mean of two neighbours has 1.5 times the variance of one row.
    NOISE_DEVIATIONS * ninth_decile(&off_chord) / NINTH_DECILE / 1.5_f64.sqrt()
}

/// The distance of a row from the chord between two others.
pub(super) fn off_chord(time: &[f64], position: &[f64], [from, to]: [usize; 2], row: usize) -> f64 {
    let share = (time[row] - time[from]) / (time[to] - time[from]);
    (position[row] - position[from] - share * (position[to] - position[from])).abs()
}

/// The time and position of each corner, both ends included. The position must be of order 1.
pub(super) fn corners(time: &[f64], position: &[f64]) -> Vec<[f64; 2]> {
    let extreme = |pick: fn(f64, f64) -> f64| position.iter().copied().fold(position[0], pick);
    let range = extreme(f64::max) - extreme(f64::min);
    let tolerance = noise_band(time, position).max(FINEST_SHARE * range);
    let line = |from: usize, to: usize| Regression::through(&time[from..=to], &position[from..=to]);

    // Drop corners that the split found only through noise: one line fits across them.
    let mut rows: Vec<usize> = Vec::new();
    for next in split(time, position, tolerance) {
        if let [.., from, _] = rows[..] {
            let merged = line(from, next);
            if (from..=next)
                .all(|row| (position[row] - merged.at(time[row])).abs() <= tolerance * MERGED_SHARE)
            {
                rows.pop();
            }
        }
        rows.push(next);
    }

    // Regression lines average out the noise, and their intersection can place a corner between
    // rows.
    let lines: Vec<Regression> = rows.windows(2).map(|ends| line(ends[0], ends[1])).collect();
    let inner = lines.windows(2).zip(rows.windows(3)).map(|(pair, rows)| {
        let [before, at, after] = [0, 1, 2].map(|k| time[rows[k]]);
        let meeting = at + (pair[0].at(at) - pair[1].at(at)) / (pair[1].slope - pair[0].slope);
        let is_near = before.midpoint(at) < meeting && meeting < at.midpoint(after);
        let corner = if is_near { meeting } else { at };
        [corner, pair[0].at(corner).midpoint(pair[1].at(corner))]
    });
    let end = |line: Regression, time: f64| [time, line.at(time)];
    let last = end(lines[lines.len() - 1], time[time.len() - 1]);
    std::iter::once(end(lines[0], time[0])).chain(inner).chain([last]).collect()
}

/// The corner rows in order, by the Douglas-Peucker algorithm: the row farthest from its chord
/// becomes a corner, until all are within the tolerance.
fn split(time: &[f64], position: &[f64], tolerance: f64) -> Vec<usize> {
    let farthest = |ends: [usize; 2]| {
        let rows = (ends[0] + 1..ends[1]).map(|row| (off_chord(time, position, ends, row), row));
        let (distance, row) = rows.max_by(|a, b| a.0.total_cmp(&b.0))?;
        // Positive floats are ordered as their bits are.
        (distance > tolerance).then_some((distance.to_bits(), row, ends))
    };
    let mut rows = vec![0, time.len() - 1];
    let mut pending = std::collections::BinaryHeap::from_iter(farthest([0, time.len() - 1]));
    while let Some((_, row, [from, to])) = pending.pop().filter(|_| rows.len() < MOST_CORNERS) {
        rows.push(row);
        pending.extend([[from, row], [row, to]].into_iter().filter_map(farthest));
    }
    rows.sort_unstable();
    rows
}
