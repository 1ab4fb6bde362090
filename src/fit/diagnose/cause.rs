//! The names of what can make a fit wrong.

use std::fmt;

/// Something in a log that the fitted model lacks. It prints in `snake_case`.
///
/// [`Fit::causes`](crate::fit::Fit::causes) ranks them, and each has a
/// [`Warning`](crate::fit::Warning) that says how large it is and what to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// The effort opposes the motion, so its sign is the wrong one.
    Sign,
    /// The position jumps by whole turns.
    WrappedAngle,
    /// Rows at rest were fitted by a law without memory.
    Rest,
    /// The effort follows the acceleration.
    Inertia,
    /// The friction grows with the load.
    Load,
    /// The effort follows a smooth curve of the position, as under gravity or a spring.
    Position,
    /// The runs differ in their friction or their offset.
    Runs,
    /// The two directions differ, by an offset or in their slopes.
    Directions,
    /// The effort was logged later or earlier than the motion.
    Delay,
    /// The logged velocity lags the position.
    VelocityLag,
    /// The friction builds up over a distance after each reversal.
    Hysteresis,
    /// The effort has a period in the position, as from a gear mesh or cogging.
    Ripple,
    /// The friction changes with time, as during a warm-up.
    Drift,
    /// The effort follows the speed in a way that the model lacks.
    Curve,
}

impl fmt::Display for Cause {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Sign => "sign",
            Self::WrappedAngle => "wrapped_angle",
            Self::Rest => "rest",
            Self::Inertia => "inertia",
            Self::Load => "load",
            Self::Position => "position",
            Self::Runs => "runs",
            Self::Directions => "directions",
            Self::Delay => "delay",
            Self::VelocityLag => "velocity_lag",
            Self::Hysteresis => "hysteresis",
            Self::Ripple => "ripple",
            Self::Drift => "drift",
            Self::Curve => "curve",
        })
    }
}
