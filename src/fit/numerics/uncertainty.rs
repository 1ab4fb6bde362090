//! Standard errors of least-squares estimates whose residuals may be correlated.

use nalgebra::{DMatrix, SymmetricEigen};

use super::linear::{Column, NormalEquations};
use super::statistics::{dot, normalised};

/// Fewer residuals than this say nothing reliable about their correlation.
const FEWEST_FOR_CORRELATION: usize = 32;

/// The series is cut into this many batches, so that each has two residuals or more.
const BATCHES: usize = 16;

/// Eigenvalues of the scaled normal equations below this are rounding.
const SINGULAR: f64 = 1e-11;

/// A quantity is undetermined if over this share of its gradient lies along a singular direction.
/// A smaller share may be only the error of the difference quotients.
const UNDETERMINED_SHARE: f64 = 1e-4;

/// Correlation alone leaves this many degrees of freedom: the errors have grown with it already.
const LEAST_FREEDOM: f64 = 4.0;

/// The correlation of `n` independent values scatters by `1/√n`. A correlation of this many times
/// that is taken as real.
const SIGNIFICANT_CORRELATION: f64 = 3.0;

/// A column whose square is below this counts as zero, so that dividing by it cannot overflow.
const ZERO_SQUARE: f64 = 1e-200;

/// The eigenvalues take a few iterations each, so this limit only rules out an endless loop.
const MAX_ITERATIONS: usize = 10_000;

/// A series of residuals, and what it shows of the noise behind it.
pub(in crate::fit) struct Noise<'a> {
    residuals: &'a [f64],
    unknowns: f64,
    /// The correlation of neighbours, from 0 to below 1.
    correlation: f64,
}

impl<'a> Noise<'a> {
    pub(in crate::fit) fn new(residuals: &'a [f64], unknowns: usize) -> Self {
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
    pub(in crate::fit) fn correlation_lengths(&self) -> (f64, f64) {
        let lengths = self.count() * (1.0 - self.correlation);
        (lengths, (lengths * (1.0 + self.correlation)).sqrt())
    }

    /// The degrees of freedom of the standard errors.
    pub(in crate::fit) fn freedom(&self) -> f64 {
        let independent = self.correlation_lengths().0 / (1.0 + self.correlation);
        (independent - self.unknowns).max(LEAST_FREEDOM).min(self.count() - self.unknowns)
    }

    /// How many independent samples would give as good a mean.
    pub(in crate::fit) fn independent_samples(&self) -> f64 {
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
        // Correlation lowers the variance where the influence alternates in sign. A correlation
        // that may be chance is not allowed to do so.
        if self.correlation < SIGNIFICANT_CORRELATION / self.count().sqrt() {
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
pub(in crate::fit) struct Sensitivity<'a> {
    jacobian: &'a [Column],
    /// Each column's length, or 1 for a column of zeros.
    lengths: Column,
    eigen: SymmetricEigen<f64, nalgebra::Dyn>,
}

impl<'a> Sensitivity<'a> {
    pub(in crate::fit) fn new(jacobian: &'a [Column], residuals: &Column) -> Option<Self> {
        let gram = NormalEquations::new(jacobian, residuals).gram;
        let lengths =
            gram.diagonal().map(|square| if square > ZERO_SQUARE { square.sqrt() } else { 1.0 });
        let scaled = DMatrix::from_fn(gram.nrows(), gram.ncols(), |row, column| {
            gram[(row, column)] / lengths[row] / lengths[column]
        });
        let is_finite = scaled.iter().all(|entry| entry.is_finite());
        let eigen =
            is_finite.then(|| SymmetricEigen::try_new(scaled, f64::EPSILON, MAX_ITERATIONS))??;
        Some(Self { jacobian, lengths, eigen })
    }

    /// The standard error of a quantity with this gradient by the unknowns, or `None` if the
    /// data leave it open.
    pub(in crate::fit) fn standard_error(
        &self,
        gradient: Vec<f64>,
        noise: &Noise<'_>,
    ) -> Option<f64> {
        let (gradient, unit) = normalised(gradient);
        let scaled = gradient.component_div(&self.lengths);
        let mut response = Column::zeros(scaled.len());
        let SymmetricEigen { eigenvectors, eigenvalues } = &self.eigen;
        for (direction, &eigenvalue) in eigenvectors.column_iter().zip(eigenvalues) {
            let share = direction.dot(&scaled);
            if eigenvalue > SINGULAR {
                response.axpy(share / eigenvalue, &direction, 1.0);
            } else if share.abs() > UNDETERMINED_SHARE * scaled.amax() {
                return None;
            }
        }
        let mut influence = Column::zeros(noise.residuals.len());
        for (index, column) in self.jacobian.iter().enumerate() {
            influence.axpy(response[index] / self.lengths[index], column, 1.0);
        }
        Some(noise.variance_of(influence.as_slice()).sqrt() * unit)
            .filter(|error| error.is_finite())
    }
}
