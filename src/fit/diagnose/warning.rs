//! The warnings that a fit can give, and their messages.

use std::fmt;

use super::cause::Cause;
use crate::fit::figure::Figure;
use crate::fit::parameter::{Parameter, Ratio};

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
        /// The slowest measured speed.
        slowest_speed: f64,
    },
    /// With `n` residuals of correlation `ρ`, `n·(1 − ρ)` is not clearly above 100, so the
    /// intervals may cover the truth less often than they claim.
    #[non_exhaustive]
    FewIndependentSamples {
        /// The estimate of `n·(1 − ρ)`.
        count: usize,
    },
    /// Some rows are at rest, where a law without memory cannot know the effort: they crowd around
    /// zero speed, and their effort does not follow the sign of their velocity.
    #[non_exhaustive]
    Standstill {
        /// How many rows.
        count: usize,
        /// The speed below which they lie.
        speed: f64,
    },
    /// The effort mostly opposes the velocity, so it probably has the wrong sign.
    EffortOpposesMotion,
    /// The breakaway level changes by over a tenth with the velocity threshold.
    #[non_exhaustive]
    ThresholdMatters {
        /// The lowest level found with thresholds from a tenth to ten times the one used.
        lowest: f64,
        /// The highest.
        highest: f64,
    },
    /// The search stopped at the end of its range for a ratio of parameters.
    #[non_exhaustive]
    RatioAtBound {
        /// The ratio.
        ratio: Ratio,
        /// The value of the bound that it reached.
        bound: f64,
    },
    /// The residuals follow the acceleration, so the inertia is missing.
    #[non_exhaustive]
    FollowsAcceleration {
        /// The RMSE with that term, over the RMSE without it.
        rmse_ratio: f64,
    },
    /// The residuals follow the position, so gravity, a spring or the like is missing.
    #[non_exhaustive]
    FollowsPosition {
        /// The RMSE with a smooth curve of the position, over the RMSE without it.
        rmse_ratio: f64,
    },
    /// The friction grows with a load that was not fitted, or with the size of the regressors' sum.
    #[non_exhaustive]
    FollowsLoad {
        /// The RMSE with that term, over the RMSE without it.
        rmse_ratio: f64,
    },
    /// The runs differ in their friction, or by a constant effort that was not fitted.
    #[non_exhaustive]
    RunsDiffer {
        /// The RMSE with an offset, a level and a slope for each run, over the RMSE without.
        rmse_ratio: f64,
    },
    /// The load hardly varies, so the fixed and the load-dependent level cannot be told apart.
    #[non_exhaustive]
    OneLoad {
        /// The mean load, at which the law holds.
        load: f64,
    },
    /// A second filter for the measured motion reveals a bias larger than a parameter's standard
    /// error. The intervals allow for it, but may still miss.
    #[non_exhaustive]
    RoughMotion {
        /// The parameter that moves most.
        parameter: Parameter,
    },
    /// The position jumps by whole turns; see [`unwrap_angles`](crate::fit::unwrap_angles).
    #[non_exhaustive]
    WrappedAngle {
        /// How often.
        count: usize,
        /// The size of the jumps: 2π or 360.
        turn: f64,
    },
    /// The effort was logged later or earlier than the motion.
    #[non_exhaustive]
    DelayedEffort {
        /// The RMSE with this allowed for, over the RMSE without.
        rmse_ratio: f64,
        /// By how much it is late.
        delay: f64,
    },
    /// The logged velocity lags the position, as it does behind a filter.
    #[non_exhaustive]
    LaggingVelocity {
        /// The RMSE with this allowed for, over the RMSE without.
        rmse_ratio: f64,
        /// The shift in time under which the two correlate best.
        lag: f64,
    },
    /// The friction builds up over a distance after each reversal, and the law has no memory.
    #[non_exhaustive]
    Hysteresis {
        /// The RMSE with this allowed for, over the RMSE without.
        rmse_ratio: f64,
        /// Dahl's presliding distance, which is the kinetic level over the stiffness.
        distance: f64,
    },
    /// The residuals have a period in the position.
    #[non_exhaustive]
    Ripple {
        /// The RMSE with this allowed for, over the RMSE without.
        rmse_ratio: f64,
        /// The distance over which they repeat.
        period: f64,
    },
    /// The friction changes with time.
    #[non_exhaustive]
    Drift {
        /// The RMSE with this allowed for, over the RMSE without.
        rmse_ratio: f64,
        /// How much the friction at the mean speed grows from the first row to the last.
        change: f64,
    },
    /// The residuals follow the speed, so the friction curve has another shape.
    #[non_exhaustive]
    FollowsSpeed {
        /// The RMSE with this allowed for, over the RMSE without.
        rmse_ratio: f64,
    },
}

impl Warning {
    /// The cause that it names, if it says that the model lacks something.
    pub fn cause(&self) -> Option<Cause> {
        self.rank().map(|(cause, _)| cause)
    }

    /// Its cause and its RMSE ratio, by which causes are ranked. A fault of the log itself gets 0
    /// and ranks first, since it spoils every other finding.
    pub(crate) fn rank(&self) -> Option<(Cause, f64)> {
        Some(match *self {
            Self::EffortOpposesMotion => (Cause::Sign, 0.0),
            Self::WrappedAngle { .. } => (Cause::WrappedAngle, 0.0),
            Self::Standstill { .. } => (Cause::Rest, 0.0),
            Self::FollowsAcceleration { rmse_ratio } => (Cause::Inertia, rmse_ratio),
            Self::FollowsLoad { rmse_ratio } => (Cause::Load, rmse_ratio),
            Self::FollowsPosition { rmse_ratio } => (Cause::Position, rmse_ratio),
            Self::RunsDiffer { rmse_ratio } => (Cause::Runs, rmse_ratio),
            Self::UnequalDirections { rmse_ratio } => (Cause::Directions, rmse_ratio),
            Self::DelayedEffort { rmse_ratio, .. } => (Cause::Delay, rmse_ratio),
            Self::LaggingVelocity { rmse_ratio, .. } => (Cause::VelocityLag, rmse_ratio),
            Self::Hysteresis { rmse_ratio, .. } => (Cause::Hysteresis, rmse_ratio),
            Self::Ripple { rmse_ratio, .. } => (Cause::Ripple, rmse_ratio),
            Self::Drift { rmse_ratio, .. } => (Cause::Drift, rmse_ratio),
            Self::FollowsSpeed { rmse_ratio } => (Cause::Curve, rmse_ratio),
            _ => return None,
        })
    }

    /// Whether it shows that the scatter of the effort at a given speed is not just noise.
    pub(crate) fn shows_misfit(&self) -> bool {
        self.cause().is_some_and(|cause| ![Cause::Directions, Cause::Curve].contains(&cause))
    }
}

/// The words that follow "is at its bound" in the warning about this parameter.
fn bound_of(parameter: &Parameter) -> &'static str {
    match parameter {
        Parameter::Breakaway => ", the kinetic level",
        Parameter::BreakawayPerLoad => ", kinetic_per_load",
        Parameter::StribeckVelocity => ", an octave outside the measured speeds",
        Parameter::KineticPositive | Parameter::KineticNegative => {
            " of zero, as when the effort has an offset that was not fitted"
        }
        Parameter::Shape => " of 0.5 or 4",
        Parameter::SlipDistance => ", the longest or shortest that the record can show",
        // A fit reports these as `RatioAtBound`, but a loaded one may hold this warning.
        Parameter::Stiffness | Parameter::EvolutionEffect => "",
        _ => " of zero",
    }
}

/// The share of the RMSE that a richer model removes, in per cent.
fn cut(rmse_ratio: f64) -> f64 {
    100.0 * (1.0 - rmse_ratio)
}

impl fmt::Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::AtBound { ref parameter } => write!(
                out,
                "{parameter} is at its bound{}: the data would take it past what is physical or \
                 measurable, so read it as a limit",
                bound_of(parameter)
            ),
            Self::NotIdentifiable { ref parameter } => write!(
                out,
                "{parameter} is not identifiable: these data cannot tell it from zero or from \
                 another term; measure more varied motion or fit a simpler model"
            ),
            Self::UnequalDirections { rmse_ratio } => write!(
                out,
                "the two directions are unequal: fitting them apart cuts the RMSE by {:.1} %",
                cut(rmse_ratio)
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
                "the samples are few or correlated, so the uncertainties are rough: the number of \
                 independent ones is about {count}, and well over 100 make them reliable"
            ),
            Self::Standstill { count, speed } => write!(
                out,
                "{count} samples are nearly at rest, below a speed of {:.3}, where this model \
                 cannot know the effort; set a minimum speed, or fit Dahl or LuGre",
                Figure(speed)
            ),
            Self::EffortOpposesMotion => out.write_str(
                "the effort opposes the velocity, so the fit means little; if it is the friction \
                 force rather than what the drive supplies, change its sign",
            ),
            Self::ThresholdMatters { lowest, highest } => write!(
                out,
                "the breakaway level depends on the velocity threshold, from {:.3} to {:.3} \
                 between a tenth and ten times the one used; quote the two together",
                Figure(lowest),
                Figure(highest)
            ),
            Self::RatioAtBound { ratio, bound } => write!(
                out,
                "{ratio} is at its bound of {:.3}, where the search ends: the data would take it \
                 further, so trust none of these parameters alone, and try a simpler model",
                Figure(bound)
            ),
            Self::FollowsAcceleration { rmse_ratio } => write!(
                out,
                "the residuals follow the acceleration, and the friction may be wrong for it; fit \
                 the inertia too, from a log with times, which cuts the RMSE by about {:.0} %",
                cut(rmse_ratio)
            ),
            Self::FollowsPosition { rmse_ratio } => write!(
                out,
                "the residuals follow the position, and the friction may be wrong for it; fit \
                 gravity, a spring or a regressor, which cuts the RMSE by about {:.0} %",
                cut(rmse_ratio)
            ),
            Self::FollowsLoad { rmse_ratio } => write!(
                out,
                "the residuals follow the load, so the friction grows with it; fit a level per \
                 load, such as the size of the gravity term, which cuts the RMSE by about {:.0} %",
                cut(rmse_ratio)
            ),
            Self::RunsDiffer { rmse_ratio } => write!(
                out,
                "the runs differ in their friction or by a constant effort, and the fit is their \
                 average; fitting them apart cuts the RMSE by about {:.0} %",
                cut(rmse_ratio)
            ),
            Self::OneLoad { load } => write!(
                out,
                "the load is about {:.3} throughout, so the fixed and the load-dependent level are \
                 not identifiable, and the law holds at that load only; measure at several loads",
                Figure(load)
            ),
            Self::RoughMotion { ref parameter } => write!(
                out,
                "the measured motion is coarse or noisy, and {parameter} depends on how it is \
                 smoothed, so the intervals cannot be trusted; log finer positions and exact \
                 times, or move more slowly and smoothly"
            ),
            Self::WrappedAngle { count, turn } => write!(
                out,
                "the position jumps by a whole turn of {:.4} in {count} of the rows, which spoils \
                 the velocity and the fit; unwrap the angle",
                Figure(turn)
            ),
            Self::DelayedEffort { rmse_ratio, delay } => write!(
                out,
                "the effort is logged {:.3} s {} than the motion, which biases the level and the \
                 inertia; fit the delay, which cuts the RMSE by about {:.0} %",
                Figure(delay.abs()),
                if delay > 0.0 { "later" } else { "earlier" },
                cut(rmse_ratio)
            ),
            Self::LaggingVelocity { lag, .. } => write!(
                out,
                "the logged velocity lags the position by {:.3} s, which biases the level and the \
                 inertia; derive it from the position",
                Figure(lag)
            ),
            Self::Hysteresis { rmse_ratio, distance } => write!(
                out,
                "the effort shows hysteresis: after a reversal it builds up over a distance of \
                 about {:.2}, so this level is too low; fit Dahl or LuGre, which cuts the RMSE by \
                 about {:.0} %",
                Figure(distance),
                cut(rmse_ratio)
            ),
            Self::Ripple { rmse_ratio, period } => write!(
                out,
                "the effort has a ripple with a period of {:.4} in the position; fitting it cuts \
                 the RMSE by about {:.0} %",
                Figure(period),
                cut(rmse_ratio)
            ),
            Self::Drift { rmse_ratio, change } => write!(
                out,
                "the effort drifts with time: the friction {} by {:.2} over the log, and the fit \
                 is its average; log the joint once it is warm, which may cut the RMSE by {:.0} %",
                if change > 0.0 { "rises" } else { "falls" },
                Figure(change.abs()),
                cut(rmse_ratio)
            ),
            Self::FollowsSpeed { rmse_ratio } => write!(
                out,
                "the residuals follow the speed, so the friction curve has another shape; a free \
                 curve cuts the RMSE by about {:.0} %, so try another model, a narrower range of \
                 speeds, or a table",
                cut(rmse_ratio)
            ),
        }
    }
}
