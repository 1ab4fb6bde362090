//! The test of whether a richer model explains more than chance would.

use crate::fit::numerics::uncertainty::Noise;

/// The lower bound on the effective number of independent residuals. A smooth misfit looks like
/// correlated noise, and without the bound it would reject a far better model.
const FEWEST_INDEPENDENT: f64 = 25.0;

/// Residuals below this share of the effort are ignored: numerical error leaves that much in an
/// exact log.
pub(crate) const NEGLIGIBLE_RESIDUAL: f64 = 2e-3;

/// The 99.75 % quantile of χ² with this many degrees of freedom, roughly.
pub(crate) fn critical_value(freedom: usize) -> f64 {
    6.5 + 2.5 * freedom.max(1) as f64
}

/// A partial F test whose degrees of freedom are corrected for correlated residuals.
#[derive(Clone, Copy)]
pub(crate) struct PartialTest {
    /// The test statistic. It follows χ² if the simpler model is true.
    pub(crate) statistic: f64,
    /// The RMSE of the richer model over that of the simpler one.
    pub(crate) rmse_ratio: f64,
}

impl PartialTest {
    /// Compares the simpler model's sum of squares, `before`, with the `residuals` of a richer
    /// model that has this many unknowns. Sums of squares below `floor` count as rounding.
    pub(crate) fn new(before: f64, residuals: &[f64], unknowns: usize, floor: f64) -> Self {
        let noise = Noise::new(residuals, unknowns);
        let ratio = (noise.square() + floor) / (before + floor);
        let independent = noise.independent_samples().max(FEWEST_INDEPENDENT);
        let freedom = independent.min(residuals.len() as f64) - unknowns as f64;
        Self { statistic: -freedom.max(0.0) * ratio.ln(), rmse_ratio: ratio.sqrt() }
    }

    /// Whether the gain from `added` unknowns is significant, with an RMSE ratio below
    /// `rmse_ratio`.
    pub(crate) fn passes(self, added: usize, rmse_ratio: f64) -> bool {
        self.statistic > critical_value(added) && self.rmse_ratio < rmse_ratio
    }
}
