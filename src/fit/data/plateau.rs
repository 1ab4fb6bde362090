//! Finding the stretches of constant velocity in a noisy log.

use std::ops::Range;

use super::spikes::{DEFAULT_SPIKE_LIMIT, Sensor};
use crate::fit::numerics::statistics::{
    Regression, deviation, mean, median, normalised, white_noise,
};

/// Two levels differ if they are over 3 % and over 6 standard errors apart.
const LEAST_STEP: f64 = 0.03;
const LEAST_EVIDENCE: f64 = 6.0;

/// The fewest blocks in a dwell. A block has `√rows / FEWEST_BLOCKS` rows, so the shortest dwell
/// has about `√rows`.
const FEWEST_BLOCKS: usize = 4;

/// Levels are a ramp if a line accounts for over this share of their standard deviation.
const RAMP_SHARE: f64 = 0.9;

/// A coarse sensor's noise is estimated from means of up to 8 blocks, merged only as far as leaves
/// 10 means.
const FEWEST_MEANS: usize = 10;
const MOST_MERGED: usize = 8;

/// The lower bound on a level's noise, in sensor counts. It keeps a block that is one count off
/// below [`LEAST_EVIDENCE`].
const LEAST_NOISE_IN_COUNTS: f64 = 0.25;

/// The rows of each stretch in which the velocity is constant and not zero.
///
/// The log is reduced to one level per block, and split recursively at its most significant step. A
/// block's level is its median, which spikes do not move. For a coarse sensor the median would be a
/// whole count, so the level is the mean without the spikes.
pub(crate) fn plateaus(velocity: &[f64], sensor: Sensor) -> Vec<Range<usize>> {
    let block = (velocity.len().isqrt() / FEWEST_BLOCKS).max(1);
    let level = |rows: &[f64]| {
        if sensor.count == 0.0 {
            return median(rows.iter().copied());
        }
        let calm = rows.iter().zip(sensor.spikes(rows, DEFAULT_SPIKE_LIMIT));
        mean(&calm.filter(|(_, is_spike)| !is_spike).map(|(&row, _)| row).collect::<Vec<_>>())
    };
    let (levels, unit) = normalised(velocity.chunks(block).map(level).collect());
    // A block holds a whole number of counts, so its mean is off by up to one of them.
    let one_count = sensor.count / unit / block as f64;
    let levels = levels.as_slice();
    let (mut found, mut pending) = (Vec::new(), Vec::from_iter(Some(0..levels.len())));
    while let Some(blocks) = pending.pop() {
        match clearest_step(&levels[blocks.clone()], one_count) {
            Some(step) => {
                pending.extend([blocks.start + step..blocks.end, blocks.start..blocks.start + step])
            }
            None if is_dwell(&levels[blocks.clone()]) => {
                // The last block may reach into whatever follows.
                found.push(blocks.start * block..(blocks.end - 1) * block);
            }
            None => {}
        }
    }
    found
}

/// The number of levels before the step that explains most of their variance, if that step is
/// significant.
fn clearest_step(levels: &[f64], one_count: f64) -> Option<usize> {
    let (total, count) = (levels.iter().sum::<f64>(), levels.len() as f64);
    let mut sum = 0.0;
    let candidates = (1..levels.len()).filter_map(|split| {
        sum += levels[split - 1];
        let (before, after) = (split as f64, count - split as f64);
        let (left, right) = (sum / before, (total - sum) / after);
        let step = (left - right).abs();
        let evidence = step * (before * after / count).sqrt();
        (step > LEAST_STEP * left.abs().max(right.abs())).then_some((split, evidence))
    });
    let (split, evidence) = candidates.max_by(|a, b| a.1.total_cmp(&b.1))?;
    (evidence > LEAST_EVIDENCE * noise(levels, one_count)).then_some(split)
}

/// The noise of one level, given what one count of a coarse sensor adds to it.
///
/// A count that one block misses falls into the next, so quantisation errors cancel over a dwell.
/// Single blocks would overstate them, so the estimate uses means of several blocks.
fn noise(levels: &[f64], one_count: f64) -> f64 {
    let merged =
        if one_count > 0.0 { (levels.len() / FEWEST_MEANS).clamp(1, MOST_MERGED) } else { 1 };
    let means: Vec<f64> = levels.chunks_exact(merged).map(mean).collect();
    (white_noise(&means) * (merged as f64).sqrt()).max(LEAST_NOISE_IN_COUNTS * one_count)
}

/// Whether levels without a step are a dwell: long enough, not at rest, and not part of a ramp.
fn is_dwell(levels: &[f64]) -> bool {
    let (level, scatter, count) = (mean(levels).abs(), deviation(levels), levels.len() as f64);
    let blocks: Vec<f64> = (0..levels.len()).map(|block| block as f64).collect();
    let slope = Regression::through(&blocks, levels).slope.abs();
    let is_ramp =
        slope * count > LEAST_STEP * level && slope * deviation(&blocks) > RAMP_SHARE * scatter;
    levels.len() >= FEWEST_BLOCKS && level > LEAST_EVIDENCE * scatter / count.sqrt() && !is_ramp
}
