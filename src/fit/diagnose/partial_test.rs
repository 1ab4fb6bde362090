//! The test of whether a richer model explains more than chance would.

use crate::fit::numerics::uncertainty::Noise;

/// Residuals count as at least this many independent ones. A smooth misfit looks like correlated
/// noise, and would otherwise veto a far better model.
const FEWEST_INDEPENDENT: f64 = 25.0;

/// Residuals below this share of the effort are left by the numerics of an exact log.
pub(crate) const NEGLIGIBLE_RESIDUAL: f64 = 2e-3;

/// The 99.75 % quantile of χ² with this many degrees of freedom, roughly.
pub(crate) fn critical_value(freedom: usize) -> f64 {
    6.5 + 2.5 * freedom.max(1) as f64
}

/// A partial F test that counts only independent residuals.
#[derive(Clone, Copy)]
pub(crate) struct PartialTest {
    /// It is distributed as χ² if the gain is chance.
    pub(crate) statistic: f64,
    /// The RMSE of the richer model over that of the simpler one.
    pub(crate) rmse_ratio: f64,
}

impl PartialTest {
    /// Compares the sum of squares `before` with a series of `residuals` that a richer model with
    /// this many unknowns leaves. Sums of squares below `floor` count as rounding.
    pub(crate) fn new(before: f64, residuals: &[f64], unknowns: usize, floor: f64) -> Self {
        let noise = Noise::new(residuals, unknowns);
        let ratio = (noise.square() + floor) / (before + floor);
        let independent = noise.independent_samples().max(FEWEST_INDEPENDENT);
        let freedom = independent.min(residuals.len() as f64) - unknowns as f64;
        Self { statistic: -freedom.max(0.0) * ratio.ln(), rmse_ratio: ratio.sqrt() }
    }

    /// Whether a gain from this many added unknowns is significant, and leaves at most this share
    /// of the RMSE.
    pub(crate) fn passes(self, added: usize, rmse_ratio: f64) -> bool {
        self.statistic > critical_value(added) && self.rmse_ratio < rmse_ratio
    }
}
