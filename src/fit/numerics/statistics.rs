//! Sums, order statistics and straight lines over slices.

use nalgebra::DVector;

use super::vectorised::{count, peak, sums, update, vectorised};

/// The standard deviation of Gaussian noise over its median magnitude, `1/Φ⁻¹(¾)`.
const DEVIATIONS_PER_MEDIAN: f64 = 1.4826;

/// The 90th percentile of a Gaussian value's magnitude, in standard deviations.
pub(crate) const NINTH_DECILE: f64 = 1.645;

/// The fractional parts of this number's multiples are spread evenly, and have no period.
const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;

/// The number of bins for grouping values: 8 per octave, down to 32 octaves below the largest.
const BINS: usize = 8 * 32;

/// [`low_ranked_magnitude`] prunes its candidates whenever it has this many.
const MOST_CANDIDATES: usize = 128;

/// A histogram bin's sum, kept in four parts. Neighbouring rows often share a bin, and adding to
/// different parts lets the processor overlap their additions.
#[derive(Clone, Copy)]
pub(crate) struct SplitSum([f64; 4]);

impl SplitSum {
    pub(crate) const ZERO: Self = Self([0.0; 4]);

    pub(crate) fn add(&mut self, row: usize, term: f64) {
        self.0[row % self.0.len()] += term;
    }

    pub(crate) fn total(self) -> f64 {
        self.0.iter().sum()
    }
}

/// The largest magnitude, or 1 if all values are zero. Dividing by it keeps squares in range.
pub(crate) fn unit_of(values: &[f64]) -> f64 {
    let peak = peak(values);
    if peak > 0.0 { peak } else { 1.0 }
}

/// `values` divided by their [`unit_of`], and that unit.
pub(crate) fn normalised(mut values: Vec<f64>) -> (DVector<f64>, f64) {
    let unit = unit_of(&values);
    update(&mut values, move |value| value / unit);
    (values.into(), unit)
}

/// The mean of at least one value. It cannot overflow.
pub(crate) fn mean(values: &[f64]) -> f64 {
    let unit = unit_of(values);
    values.iter().map(|value| value / unit).sum::<f64>() / values.len() as f64 * unit
}

/// The standard deviation of a sample, or zero for a single value.
pub(crate) fn deviation(values: &[f64]) -> f64 {
    let (centre, unit) = (mean(values), unit_of(values));
    let [squares] = sums([values], move |[value]| [(value / unit - centre / unit).powi(2)]);
    (squares / (values.len().max(2) - 1) as f64).sqrt() * unit
}

/// The value with `rank` others below it.
fn ranked(mut values: Vec<f64>, rank: usize) -> f64 {
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}

/// The nonzero magnitude with `rank` others below it. Only a few candidates are copied, so `rank`
/// must be well below [`MOST_CANDIDATES`].
pub(crate) fn low_ranked_magnitude(values: &[f64], rank: usize) -> f64 {
    let (mut candidates, mut bound) = (Vec::with_capacity(MOST_CANDIDATES), f64::INFINITY);
    for chunk in values.chunks(MOST_CANDIDATES) {
        let is_candidate = move |value: f64| value != 0.0 && value.abs() < bound;
        if count(chunk, is_candidate) > 0 {
            candidates.extend(chunk.iter().filter(|&&x| is_candidate(x)).map(|x| x.abs()));
        }
        if candidates.len() >= MOST_CANDIDATES {
            bound = *candidates.select_nth_unstable_by(rank, f64::total_cmp).1;
            candidates.truncate(rank + 1);
        }
    }
    ranked(candidates, rank)
}

/// The 90th percentile of at least one value.
pub(crate) fn ninth_decile(values: &[f64]) -> f64 {
    ranked(values.to_vec(), (values.len() - 1) * 9 / 10)
}

/// The upper median of at least one value.
pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.into_iter().collect();
    let middle = values.len() / 2;
    ranked(values, middle)
}

/// The standard deviation of Gaussian noise about zero, unmoved by outliers.
pub(crate) fn robust_deviation(values: &[f64]) -> f64 {
    DEVIATIONS_PER_MEDIAN * median(values.iter().map(|value| value.abs()))
}

/// Whether the [`robust_deviation`] is at least `least`. Counting is faster than finding the
/// median.
pub(crate) fn robust_deviation_reaches(values: &[f64], least: f64) -> bool {
    count(values, move |value| DEVIATIONS_PER_MEDIAN * value.abs() < least) <= values.len() / 2
}

/// The standard deviation of white noise on a signal that changes rarely or slowly, from the
/// differences between neighbours. It is zero for a single value.
pub(crate) fn white_noise(values: &[f64]) -> f64 {
    let steps: Vec<f64> = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
    if steps.is_empty() { 0.0 } else { robust_deviation(&steps) / 2f64.sqrt() }
}

/// At most `most` of the indices below `count`, ascending and evenly spread. The stride is
/// irregular, so that a periodic signal cannot alias with it.
pub(crate) fn thinned(count: usize, most: usize) -> Vec<usize> {
    let kept = count.min(most);
    let pick = |k: usize| {
        let (start, end) = (k * count / kept, (k + 1) * count / kept);
        start + ((k as f64 * GOLDEN_RATIO).fract() * (end - start) as f64) as usize
    };
    (0..kept).map(pick).collect()
}

/// The mean of each of `count` groups, given the group of each value.
pub(crate) fn group_means(values: &[f64], groups: &[usize], count: usize) -> Vec<f64> {
    let mut sums = vec![(0.0, 0.0); count];
    for (value, &group) in values.iter().zip(groups) {
        sums[group] = (sums[group].0 + value, sums[group].1 + 1.0);
    }
    sums.into_iter().map(|(sum, size)| sum / size).collect()
}

/// The mean of each group of nearly equal values, and the group of each value.
pub(crate) fn group_values(values: &[f64]) -> (Vec<f64>, Vec<usize>) {
    let unit = unit_of(values);
    // A float's exponent and first three mantissa bits approximate eight times its binary
    // logarithm.
    let logarithm = |v: f64| (v.abs().to_bits() >> 49) as usize;
    let slot = |v: f64| 2 * (logarithm(unit) - logarithm(v)).min(BINS) + usize::from(v < 0.0);
    let mut groups = vec![0; values.len()];
    vectorised(
        #[inline(always)]
        || groups.iter_mut().zip(values).for_each(|(own, &v)| *own = slot(v)),
    );
    // Each slot that is in use becomes a group, in the order of first use.
    let (mut group_of_slot, mut sums) = ([None; 2 * (BINS + 1)], Vec::new());
    for (row, (own, &v)) in groups.iter_mut().zip(values).enumerate() {
        *own = *group_of_slot[*own].get_or_insert_with(|| {
            sums.push([SplitSum::ZERO; 2]);
            sums.len() - 1
        });
        let [sum, size] = &mut sums[*own];
        sum.add(row, v / unit);
        size.add(row, 1.0);
    }
    (sums.iter().map(|[sum, size]| sum.total() / size.total() * unit).collect(), groups)
}

/// The 97.5 % quantile of Student's t, to 0.2 % at whole degrees of freedom.
pub(crate) fn student_quantile(freedom: f64) -> f64 {
    if freedom < 2.0 {
        12.7062
    } else if freedom < 3.0 {
        4.3027
    } else {
        // Fisher's expansion about the normal quantile.
        [0.7329, 1.5895, 2.5558, 2.8225, 2.3723, 1.959964].iter().fold(0.0, |t, c| t / freedom + c)
    }
}

/// A least-squares line.
#[derive(Clone, Copy)]
pub(crate) struct Regression {
    centre: (f64, f64),
    pub(crate) slope: f64,
}

impl Regression {
    /// The line through at least one point. It is level if all `x` are the same.
    pub(crate) fn through(x: &[f64], y: &[f64]) -> Self {
        let centre = (mean(x), mean(y));
        let (across, x_unit) = normalised(x.iter().map(|x| x - centre.0).collect());
        let (up, y_unit) = normalised(y.iter().map(|y| y - centre.1).collect());
        Self { centre, slope: across.dot(&up) / across.dot(&across).max(1.0) * y_unit / x_unit }
    }

    pub(crate) fn at(self, x: f64) -> f64 {
        self.centre.1 + self.slope * (x - self.centre.0)
    }
}

#[cfg(test)]
mod tests {
    use super::{low_ranked_magnitude, ranked, student_quantile};

    #[test]
    fn a_low_rank_is_found_in_any_order() {
        let scattered = (0..1000).map(|k| f64::from(k * 379 % 201 - 100)).collect();
        let falling: Vec<f64> = (0..1000).rev().map(f64::from).collect();
        let rising = falling.iter().rev().copied().collect();
        for values in [scattered, falling, rising] {
            let sizes: Vec<f64> = values.iter().map(|x| x.abs()).filter(|&x| x > 0.0).collect();
            for rank in 0..=10 {
                assert_eq!(low_ranked_magnitude(&values, rank), ranked(sizes.clone(), rank));
            }
        }
    }

    #[test]
    fn student_quantiles_match_the_tables() {
        for (freedom, quantile) in [(1.0, 12.706), (3.0, 3.182), (6.0, 2.447), (30.0, 2.042)] {
            assert!((student_quantile(freedom) / quantile - 1.0).abs() < 2e-3);
        }
    }
}
