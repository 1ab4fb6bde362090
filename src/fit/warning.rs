//! What to know before trusting a fit.

use std::fmt;

use super::figure::Figure;
use super::parameter::Parameter;

/// A reason for care. Each prints as a sentence that says what to do about it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields, rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Warning {
    /// A parameter stopped at a physical bound, or at the end of what the data can show.
    #[non_exhaustive]
    AtBound {
        /// The parameter.
        parameter: Parameter,
    },
    /// Other values fit as well, or the 95 % interval of a positive parameter reaches zero.
    #[non_exhaustive]
    NotIdentifiable {
        /// The parameter.
        parameter: Parameter,
    },
    /// The two directions differ by more than noise.
    #[non_exhaustive]
    UnequalDirections {
        /// The RMSE with the directions apart, over that with them together.
        rmse_ratio: f64,
    },
    /// Some residuals are far larger than the rest.
    #[non_exhaustive]
    Outliers {
        /// How many.
        count: usize,
        /// Whether a robust loss limited their pull.
        resisted: bool,
    },
    /// Spikes were left out of the means of dwells.
    #[non_exhaustive]
    SpikesDropped {
        /// How many rows.
        count: usize,
    },
    /// The effort does not measurably fall with speed.
    NoStribeckPeak,
    /// There is a Stribeck peak, but the difference between the directions matters more.
    StribeckPeakLeftOut,
    /// The breakaway level comes from extending a curve to zero speed.
    #[non_exhaustive]
    BreakawayExtrapolated {
        /// Where the measurements end.
        slowest_speed: f64,
    },
    /// With `n` residuals of correlation `ρ`, `n·(1 − ρ)` is not clearly above 100, so the
    /// intervals may cover the truth less often than they claim.
    #[non_exhaustive]
    FewIndependentSamples {
        /// The estimate of `n·(1 − ρ)`.
        count: usize,
    },
    /// Over a twentieth of a trajectory is nearly at rest, where a law without memory cannot know
    /// the effort.
    #[non_exhaustive]
    Standstill {
        /// How many rows.
        count: usize,
        /// The speed below which they lie.
        speed: f64,
    },
    /// No friction was found, and the effort mostly opposes the velocity.
    EffortOpposesMotion,
    /// The breakaway level changes by over a tenth with the velocity threshold.
    #[non_exhaustive]
    ThresholdMatters {
        /// The lowest level found with thresholds from a tenth to ten times the one used.
        lowest: f64,
        /// The highest.
        highest: f64,
    },
}

impl fmt::Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::AtBound { ref parameter } => write!(
                out,
                "{parameter} is at its bound: the data would take it past what is physical or \
                 measurable, so read it as a limit"
            ),
            Self::NotIdentifiable { ref parameter } => write!(
                out,
                "{parameter} is not identifiable: these data cannot tell it from zero or from \
                 another term; measure more varied motion or fit a simpler model"
            ),
            Self::UnequalDirections { rmse_ratio } => write!(
                out,
                "the two directions are unequal: fitting them apart cuts the RMSE by {:.1} %",
                100.0 * (1.0 - rmse_ratio)
            ),
            Self::Outliers { count, resisted } => write!(
                out,
                "outliers: {count} of the residuals are far larger than the rest; {}",
                if resisted {
                    "the robust loss limited their pull"
                } else {
                    "a robust loss would limit their pull"
                }
            ),
            Self::SpikesDropped { count } => write!(
                out,
                "outliers: spikes in {count} of the settled rows were left out of the dwell means"
            ),
            Self::NoStribeckPeak => out.write_str(
                "the data show no Stribeck peak within the measured speeds, and so no breakaway \
                 level; that takes slower speeds or an effort ramp",
            ),
            Self::StribeckPeakLeftOut => out.write_str(
                "the data also show a Stribeck peak, which this model leaves out; fit Stribeck \
                 with an offset, or to each direction alone",
            ),
            Self::BreakawayExtrapolated { slowest_speed } => write!(
                out,
                "breakaway is extrapolated from steady speeds of {:.3} and above; measure it with \
                 a slow effort ramp from rest",
                Figure(slowest_speed)
            ),
            Self::FewIndependentSamples { count } => write!(
                out,
                "the samples are few or correlated, worth about {count} independent ones, so the \
                 uncertainties are rough; well over 100 make them reliable"
            ),
            Self::Standstill { count, speed } => write!(
                out,
                "{count} samples are nearly at rest, below a speed of {:.3}, where this model \
                 cannot know the effort; set a minimum speed, or fit Dahl or LuGre",
                Figure(speed)
            ),
            Self::EffortOpposesMotion => out.write_str(
                "the effort opposes the velocity, so no friction was found; if it is the friction \
                 force rather than what the drive supplies, change its sign",
            ),
            Self::ThresholdMatters { lowest, highest } => write!(
                out,
                "the breakaway level depends on the velocity threshold, from {:.3} to {:.3} \
                 between a tenth and ten times the one used; quote the two together",
                Figure(lowest),
                Figure(highest)
            ),
        }
    }
}
