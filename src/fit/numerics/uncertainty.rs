//! Standard errors of least-squares estimates whose residuals may be correlated.

use nalgebra::{DMatrix, DVector, SymmetricEigen};

use super::separable::gram_of;
use super::statistics::{add_multiple, dot, normalised};

/// Fewer residuals than this say nothing reliable about their correlation.
const FEWEST_FOR_CORRELATION: usize = 32;
const BATCHES: usize = 16;

/// Eigenvalues of the scaled normal equations below this are rounding.
const SINGULAR: f64 = 1e-11;

/// A series of residuals, and what it shows of the noise behind it.
pub(crate) struct Noise<'a> {
    residuals: &'a [f64],
    unknowns: f64,
    /// The correlation of neighbours, from 0 to below 1.
    correlation: f64,
}

impl<'a> Noise<'a> {
    pub(crate) fn new(residuals: &'a [f64], unknowns: usize) -> Self {
        let (count, unknowns) = (residuals.len() as f64, unknowns as f64);
        let square = dot(residuals, residuals);
        let correlation = if residuals.len() < FEWEST_FOR_CORRELATION || square == 0.0 {
            0.0
        } else {
            // Fitting takes the slowest part out of the noise, which lowers the plain estimate.
            let plain = dot(&residuals[..residuals.len() - 1], &residuals[1..]) / square;
            (plain + (unknowns * (1.0 + plain) + 2.0 * plain) / count).clamp(0.0, 1.0 - 1.0 / count)
        };
        Self { residuals, unknowns, correlation }
    }

    fn count(&self) -> f64 {
        self.residuals.len() as f64
    }

    /// `n·(1 − ρ)`, and the standard error of that estimate.
    pub(crate) fn correlation_lengths(&self) -> (f64, f64) {
        let lengths = self.count() * (1.0 - self.correlation);
        (lengths, (lengths * (1.0 + self.correlation)).sqrt())
    }

    /// The degrees of freedom of the standard errors. Correlation alone leaves at least four:
    /// the errors have grown with it already.
    pub(crate) fn freedom(&self) -> f64 {
        let (lengths, _) = self.correlation_lengths();
        (lengths / (1.0 + self.correlation) - self.unknowns)
            .max(4.0)
            .min(self.count() - self.unknowns)
    }

    /// How many independent samples would give as good a mean.
    pub(crate) fn independent_samples(&self) -> f64 {
        let of_sum = self.variance_of(&vec![1.0; self.residuals.len()]);
        self.count() * (self.count() * self.variance() / of_sum).min(1.0)
    }

    fn variance(&self) -> f64 {
        dot(self.residuals, self.residuals) / (self.count() - self.unknowns).max(1.0)
    }

    /// The variance of `Σ influenceᵢ·noiseᵢ`: the larger of two estimates. A first-order
    /// autoregression is right however few samples carry the influence. The scatter between
    /// long batches sees what that misses: slow drifts, and noise of uneven size.
    fn variance_of(&self, influence: &[f64]) -> f64 {
        let (mut earlier, mut pairs) = (0.0, 0.0);
        for &weight in influence {
            pairs += weight * (weight + 2.0 * earlier);
            earlier = self.correlation * (earlier + weight);
        }
        // Correlation narrows an influence that alternates, but one within chance may not.
        if self.correlation < 3.0 / self.count().sqrt() {
            pairs = dot(influence, influence).max(pairs);
        }
        let autoregressive = self.variance() * pairs;
        if influence.len() < FEWEST_FOR_CORRELATION {
            return autoregressive;
        }
        let length = influence.len().div_ceil(BATCHES);
        let batches = influence.chunks(length).zip(self.residuals.chunks(length));
        autoregressive.max(batches.map(|(weights, noise)| dot(weights, noise).powi(2)).sum())
    }
}

/// How the unknowns of a fit respond to its data.
pub(crate) struct Sensitivity<'a> {
    jacobian: &'a [Vec<f64>],
    /// Each column's length, or 1 for a column of zeros.
    lengths: DVector<f64>,
    modes: SymmetricEigen<f64, nalgebra::Dyn>,
}

impl<'a> Sensitivity<'a> {
    pub(crate) fn new(jacobian: &'a [Vec<f64>]) -> Option<Self> {
        let gram = gram_of(jacobian);
        let lengths =
            gram.diagonal().map(|square| if square > 1e-200 { square.sqrt() } else { 1.0 });
        let scaled = DMatrix::from_fn(gram.nrows(), gram.ncols(), |row, column| {
            gram[(row, column)] / lengths[row] / lengths[column]
        });
        let is_finite = scaled.iter().all(|entry| entry.is_finite());
        let modes = is_finite.then(|| SymmetricEigen::try_new(scaled, f64::EPSILON, 10_000))??;
        Some(Self { jacobian, lengths, modes })
    }

    /// The standard error of a quantity with this gradient by the unknowns, or `None` if the
    /// data leave it open.
    pub(crate) fn standard_error(&self, gradient: Vec<f64>, noise: &Noise<'_>) -> Option<f64> {
        let (gradient, unit) = normalised(gradient);
        let scaled = DVector::from_vec(gradient).component_div(&self.lengths);
        let mut response = DVector::zeros(scaled.len());
        for (mode, &stiffness) in self.modes.eigenvectors.column_iter().zip(&self.modes.eigenvalues)
        {
            let share = mode.dot(&scaled);
            if stiffness > SINGULAR {
                response += mode * (share / stiffness);
            } else if share.abs() > 1e-4 * scaled.amax() {
                return None;
            }
        }
        let mut influence = vec![0.0; noise.residuals.len()];
        for (index, column) in self.jacobian.iter().enumerate() {
            add_multiple(&mut influence, response[index] / self.lengths[index], column);
        }
        Some(noise.variance_of(&influence).sqrt() * unit).filter(|error| error.is_finite())
    }
}
