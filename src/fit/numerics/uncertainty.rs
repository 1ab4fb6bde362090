//! Standard errors of least-squares estimates whose residuals may be correlated.

use nalgebra::{DMatrix, SymmetricEigen, Vector4};

use super::linear::{Column, NormalEquations};
use super::statistics::normalised;
use super::vectorised::{dot, sums, vectorised};

/// The fewest residuals from which a correlation is estimated. Fewer give no reliable estimate.
const FEWEST_FOR_CORRELATION: usize = 32;

/// The number of batches in the batch estimate of a variance. It gives the shortest series two
/// residuals in each.
const BATCHES: usize = 16;

/// Eigenvalues of the scaled normal equations below this are rounding.
const SINGULAR: f64 = 1e-11;

/// A quantity is undetermined if over this share of its gradient lies along a singular direction.
/// A smaller share may be only the error of the difference quotients.
const UNDETERMINED_SHARE: f64 = 1e-4;

/// The lower bound on the effective degrees of freedom. Correlation has already widened the
/// standard errors, and the bound keeps it from inflating the t quantile too.
const LEAST_FREEDOM: f64 = 4.0;

/// A correlation is significant above this many times `1/√n`, its standard error for `n`
/// independent values.
const SIGNIFICANT_CORRELATION: f64 = 3.0;

/// A column whose square is below this counts as zero, so that dividing by it cannot overflow.
const ZERO_SQUARE: f64 = 1e-200;

/// The eigenvalues take a few iterations each, so this limit only rules out an endless loop.
const MAX_ITERATIONS: usize = 10_000;

/// Four quantities whose errors are computed in one pass. One alone would leave the processor
/// waiting on its recurrence.
type Quantities = Vector4<f64>;

/// A series of residuals, modelled as first-order autoregressive noise.
pub(crate) struct Noise<'a> {
    residuals: &'a [f64],
    /// The sum of their squares.
    square: f64,
    unknowns: f64,
    /// The lag-one autocorrelation `ρ`, from 0 to below 1.
    correlation: f64,
}

impl<'a> Noise<'a> {
    pub(crate) fn new(residuals: &'a [f64], unknowns: usize) -> Self {
        let (count, unknowns) = (residuals.len() as f64, unknowns as f64);
        let square = dot(residuals, residuals);
        let correlation = if residuals.len() < FEWEST_FOR_CORRELATION || square == 0.0 {
            0.0
        } else {
            // Fitting removes the slowest part of the noise, which biases the plain estimate low.
            let plain = dot(&residuals[..residuals.len() - 1], &residuals[1..]) / square;
            (plain + (unknowns * (1.0 + plain) + 2.0 * plain) / count).clamp(0.0, 1.0 - 1.0 / count)
        };
        Self { residuals, square, unknowns, correlation }
    }

    fn count(&self) -> f64 {
        self.residuals.len() as f64
    }

    /// `n·(1 − ρ)`, and the standard error of that estimate.
    pub(crate) fn correlation_lengths(&self) -> (f64, f64) {
        let lengths = self.count() * (1.0 - self.correlation);
        (lengths, (lengths * (1.0 + self.correlation)).sqrt())
    }

    /// The degrees of freedom of the standard errors.
    pub(crate) fn freedom(&self) -> f64 {
        let independent = self.correlation_lengths().0 / (1.0 + self.correlation);
        (independent - self.unknowns).max(LEAST_FREEDOM).min(self.count() - self.unknowns)
    }

    /// The effective sample size: how many independent samples would give as precise a mean.
    pub(crate) fn independent_samples(&self) -> f64 {
        // In a mean every row's influence is 1, so the sum over pairs is a geometric series.
        let (count, rho, gap) = (self.count(), self.correlation, 1.0 - self.correlation);
        let pairs = count + 2.0 * rho * (count * gap - (1.0 - rho.powf(count))) / (gap * gap);
        let batches = self.batches().map(|batch| sums([batch], |row| row)[0].powi(2)).sum();
        count * (count * self.variance() / self.variance_from(count, pairs, batches)).min(1.0)
    }

    /// The sum of the squared residuals.
    pub(crate) fn square(&self) -> f64 {
        self.square
    }

    fn variance(&self) -> f64 {
        self.square / (self.count() - self.unknowns).max(1.0)
    }

    fn batches(&self) -> std::slice::Chunks<'a, f64> {
        self.residuals.chunks(self.residuals.len().div_ceil(BATCHES).max(1))
    }

    /// The variance of `Σ influenceᵢ·noiseᵢ` for each quantity. A row's influence is the sum of
    /// its entries in the columns, each times that column's factor.
    fn variances(&self, columns: &[(&[f64], Quantities)]) -> Quantities {
        let [squares, pairs, batches] = vectorised(
            #[inline(always)]
            || {
                let [mut squares, mut earlier, mut lagged, mut batches] = [Quantities::zeros(); 4];
                let mut row = 0;
                for batch in self.batches() {
                    let mut sum = Quantities::zeros();
                    for &residual in batch {
                        let mut influence = Quantities::zeros();
                        for (column, factors) in columns {
                            influence += factors * column[row];
                        }
                        squares += influence.component_mul(&influence);
                        lagged += influence.component_mul(&earlier);
                        earlier = (earlier + influence) * self.correlation;
                        sum += influence * residual;
                        row += 1;
                    }
                    batches += sum.component_mul(&sum);
                }
                [squares, squares + lagged * 2.0, batches]
            },
        );
        Quantities::from_fn(|k, _| self.variance_from(squares[k], pairs[k], batches[k]))
    }

    /// The variance of `Σ influenceᵢ·noiseᵢ`, as the larger of two estimates. The autoregressive
    /// one holds even if only a few rows have influence. The scatter between long batches captures
    /// what that misses: slow drifts, and noise of uneven variance.
    ///
    /// With `h` the influence and `r` the residual, `squares` is `Σ hᵢ²`, `pairs` is
    /// `Σ hᵢ·hⱼ·ρ^|i−j|`, and `batches` sums `(Σ hᵢ·rᵢ)²` over the batches.
    fn variance_from(&self, squares: f64, pairs: f64, batches: f64) -> f64 {
        // Correlation lowers the variance where the influence alternates in sign. Allow that only
        // if the correlation is significant.
        let may_be_chance = self.correlation < SIGNIFICANT_CORRELATION / self.count().sqrt();
        let autoregressive =
            self.variance() * if may_be_chance { squares.max(pairs) } else { pairs };
        if self.residuals.len() < FEWEST_FOR_CORRELATION {
            return autoregressive;
        }
        autoregressive.max(batches)
    }
}

/// How the unknowns of a fit respond to its data.
pub(crate) struct Sensitivity<'a> {
    jacobian: &'a [&'a Column],
    /// Each column's length, or 1 for a column of zeros.
    lengths: Column,
    eigen: SymmetricEigen<f64, nalgebra::Dyn>,
}

impl<'a> Sensitivity<'a> {
    pub(crate) fn new(jacobian: &'a [&'a Column], residuals: &Column) -> Option<Self> {
        let gram = NormalEquations::new(jacobian.iter().copied(), residuals).gram;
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

    /// The standard error of each quantity, given its gradient with respect to the unknowns. It is
    /// `None` if the data do not determine the quantity.
    pub(crate) fn standard_errors(
        &self,
        gradients: impl Iterator<Item = Vec<f64>>,
        noise: &Noise<'_>,
    ) -> Vec<Option<f64>> {
        let responses: Vec<_> = gradients.map(|gradient| self.response(gradient)).collect();
        let mut errors = Vec::with_capacity(responses.len());
        for together in responses.chunks(Quantities::zeros().len()) {
            let with_factors = |(index, column): (usize, &&'a Column)| {
                let factor = |k: usize| Some(together.get(k)?.as_ref()?.0[index]);
                (column.as_slice(), Quantities::from_fn(|k, _| factor(k).unwrap_or(0.0)))
            };
            let columns: Vec<_> = self.jacobian.iter().enumerate().map(with_factors).collect();
            for (response, variance) in together.iter().zip(&noise.variances(&columns)) {
                let error = response.as_ref().map(|(_, unit)| variance.sqrt() * unit);
                errors.push(error.filter(|error| error.is_finite()));
            }
        }
        errors
    }

    /// `(JᵀJ)⁻¹·gradient` and its unit. Multiplied by the Jacobian `J`, it gives each row's
    /// influence on the quantity.
    fn response(&self, gradient: Vec<f64>) -> Option<(Column, f64)> {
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
        Some((response.component_div(&self.lengths), unit))
    }
}

#[cfg(test)]
mod tests {
    use super::{Noise, Quantities};

    #[test]
    fn the_closed_form_for_a_mean_matches_the_recurrence() {
        for frequency in [0.003, 0.3, 1.4, 3.0] {
            let residuals: Vec<f64> = (0..500).map(|k| (frequency * f64::from(k)).sin()).collect();
            let noise = Noise::new(&residuals, 3);
            let of_sum = noise.variances(&[(&[1.0; 500], Quantities::repeat(1.0))])[0];
            let expected = 500.0 * (500.0 * noise.variance() / of_sum).min(1.0);
            assert!((noise.independent_samples() / expected - 1.0).abs() < 1e-10);
        }
    }
}
