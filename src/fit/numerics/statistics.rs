//! Sums, order statistics and straight lines over slices.

/// The dot product, in lanes so that it vectorises.
pub(crate) fn dot(left: &[f64], right: &[f64]) -> f64 {
    debug_assert_eq!(left.len(), right.len());
    let ((left_chunks, left_rest), (right_chunks, right_rest)) =
        (left.as_chunks::<8>(), right.as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for (a, b) in left_chunks.iter().zip(right_chunks) {
        for lane in 0..8 {
            lanes[lane] += a[lane] * b[lane];
        }
    }
    lanes.iter().sum::<f64>() + left_rest.iter().zip(right_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// Adds `factor · values` to `sum`.
pub(crate) fn add_multiple(sum: &mut [f64], factor: f64, values: &[f64]) {
    for (total, value) in sum.iter_mut().zip(values) {
        *total += factor * value;
    }
}

/// The largest magnitude, or 1 if there is none: a unit in which squares stay in range.
pub(crate) fn unit_of(values: &[f64]) -> f64 {
    let peak = values.iter().fold(0.0, |peak, x| if x.abs() > peak { x.abs() } else { peak });
    if peak > 0.0 { peak } else { 1.0 }
}

/// `values` in their own unit, and that unit.
pub(crate) fn normalised(mut values: Vec<f64>) -> (Vec<f64>, f64) {
    let unit = unit_of(&values);
    values.iter_mut().for_each(|value| *value /= unit);
    (values, unit)
}

/// The mean of at least one value. It cannot overflow.
pub(crate) fn mean(values: &[f64]) -> f64 {
    let unit = unit_of(values);
    values.iter().map(|value| value / unit).sum::<f64>() / values.len() as f64 * unit
}

/// The standard deviation of a sample, or zero for a single value.
pub(crate) fn deviation(values: &[f64]) -> f64 {
    let (centre, unit) = (mean(values), unit_of(values));
    let squares: f64 = values.iter().map(|value| (value / unit - centre / unit).powi(2)).sum();
    (squares / (values.len().max(2) - 1) as f64).sqrt() * unit
}

/// The value with `rank` others below it.
pub(crate) fn ranked(mut values: Vec<f64>, rank: usize) -> f64 {
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}

/// The upper median of at least one value.
pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.into_iter().collect();
    let middle = values.len() / 2;
    ranked(values, middle)
}

/// The standard deviation of Gaussian noise about `centre`, unmoved by outliers.
pub(crate) fn robust_deviation(values: &[f64], centre: f64) -> f64 {
    1.4826 * median(values.iter().map(|value| (value - centre).abs()))
}

/// The same for white noise on a signal that changes rarely or slowly. Zero for a single value.
pub(crate) fn step_noise(values: &[f64]) -> f64 {
    let steps: Vec<f64> = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
    if steps.is_empty() { 0.0 } else { robust_deviation(&steps, 0.0) / 2f64.sqrt() }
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
pub(crate) struct Line {
    centre: (f64, f64),
    pub(crate) slope: f64,
}

impl Line {
    /// The line through at least one point. It is level if all `x` are the same.
    pub(crate) fn through(x: &[f64], y: &[f64]) -> Self {
        let centre = (mean(x), mean(y));
        let (across, x_unit) = normalised(x.iter().map(|x| x - centre.0).collect());
        let (up, y_unit) = normalised(y.iter().map(|y| y - centre.1).collect());
        Self { centre, slope: dot(&across, &up) / dot(&across, &across).max(1.0) * y_unit / x_unit }
    }

    pub(crate) fn at(self, x: f64) -> f64 {
        self.centre.1 + self.slope * (x - self.centre.0)
    }
}

#[cfg(test)]
mod tests {
    use super::student_quantile;

    #[test]
    fn student_quantiles_match_the_tables() {
        for (freedom, quantile) in [(1.0, 12.706), (3.0, 3.182), (6.0, 2.447), (30.0, 2.042)] {
            assert!((student_quantile(freedom) / quantile - 1.0).abs() < 2e-3);
        }
    }
}
