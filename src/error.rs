//! The crate's one error type.

use core::fmt;

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// Everything that can go wrong. Each message names the cause.
///
/// ```
/// use friction_models::Coulomb;
///
/// let error = Coulomb::new([1.0, -0.2]).unwrap_err();
/// assert_eq!(error.to_string(), "kinetic[1] is -0.2, but must be finite and not negative");
/// ```
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter or argument is out of its range.
    #[error("{name}{} is {value:?}, but must be {rule}", Subscript(*index))]
    #[non_exhaustive]
    Parameter {
        /// The parameter or argument.
        name: &'static str,
        /// The axis or entry, from zero, where there are several.
        index: Option<usize>,
        /// The offending value.
        value: f64,
        /// What the value must be.
        rule: &'static str,
    },

    /// Two lengths that must agree do not.
    #[error("{name} has length {found}, but must have length {expected}")]
    #[non_exhaustive]
    Length {
        /// The argument whose length is wrong.
        name: &'static str,
        /// The length required.
        expected: usize,
        /// The length given.
        found: usize,
    },

    /// A vector or table has no entries.
    #[error("{name} is empty, but must have at least one entry")]
    #[non_exhaustive]
    Empty {
        /// The empty argument.
        name: &'static str,
    },

    /// The input is finite, but the result does not fit the scalar type.
    #[error("the {name} overflows the scalar type; choose other units")]
    #[non_exhaustive]
    Overflow {
        /// The quantity that overflowed.
        name: &'static str,
    },

    /// An inverse mass matrix is not symmetric, or has a negative eigenvalue.
    #[error("the inverse mass matrix must be symmetric, and positive definite or semi-definite")]
    NotPositiveDefinite,

    /// A mass matrix is not symmetric, or leaves some motion without inertia.
    #[error(
        "the mass matrix must be symmetric and positive definite, so that every motion has inertia"
    )]
    MassNotPositiveDefinite,

    /// A frame is not a rotation or a reflection.
    #[error("the frame's columns must be orthonormal, but are off by {deviation:.1e}")]
    #[non_exhaustive]
    NotOrthonormal {
        /// The largest entry of `RᵀR − I`, in magnitude.
        deviation: f64,
    },

    /// A sum of two dry laws was asked to stick in several dimensions, but their friction
    /// ellipsoids differ in shape.
    #[error(
        "a sum of dry laws can stick in several dimensions only if their limits have the same \
         proportions along the same axes, because any other sum of ellipsoids is no ellipsoid; give \
         one law the combined limits"
    )]
    SumOfEllipsoids,

    /// A law whose axes stick one by one was given to a call that needs them to stick together.
    #[error(
        "the law's axes stick independently, which this call cannot follow; use `Body::step` or \
         `resolve`, or take the axes one at a time"
    )]
    IndependentAxes,

    /// A law that is chosen at run time has a wrong name or key, or does not suit its use. The
    /// message lists what is possible.
    #[cfg(feature = "alloc")]
    #[error("{message}")]
    #[non_exhaustive]
    Setting {
        /// The key at fault, so that an editor can highlight it.
        key: alloc::boxed::Box<str>,
        /// What is wrong with it.
        message: alloc::boxed::Box<str>,
    },

    /// An iteration ended without an answer.
    #[error("the search for the {name} did not converge; take a shorter step")]
    #[non_exhaustive]
    NotConverged {
        /// What was sought.
        name: &'static str,
    },

    /// Measurements are too few for what was asked of them.
    #[error("too few {name}: found {found}, but need at least {needed}")]
    #[non_exhaustive]
    TooFew {
        /// What was counted.
        name: &'static str,
        /// The least number that will do.
        needed: usize,
        /// The number found.
        found: usize,
    },

    /// A problem is larger than its stated limit.
    #[error("too many {name}: found {found}, but the limit is {limit}")]
    #[non_exhaustive]
    TooMany {
        /// What was counted.
        name: &'static str,
        /// The most that are allowed.
        limit: usize,
        /// The number found.
        found: usize,
    },

    /// Measurements, or a fit to them, lack something.
    #[error("the data lack {what}")]
    #[non_exhaustive]
    Missing {
        /// What is lacking.
        what: &'static str,
    },

    /// A run would pass its limit on events.
    #[error("the run needs more than {limit} events; shorten it or raise `with_event_limit`")]
    #[non_exhaustive]
    TooManyEvents {
        /// The limit in force.
        limit: usize,
    },

    /// A run has used up its limit on integration steps.
    #[error(
        "{limit} steps reached only t = {time:?}; {}shorten the run, loosen the tolerance or raise \
         `with_step_limit`",
        Ringing(*ringing_period)
    )]
    #[non_exhaustive]
    TooManySteps {
        /// The limit in force.
        limit: usize,
        /// The time reached.
        time: f64,
        /// The period at which the block rings in presliding, if that took most of the steps.
        ringing_period: Option<f64>,
    },

    /// The system refused the memory that a run needs.
    #[error("out of memory: {name} needs at least {bytes} bytes; simulate less at a time")]
    #[non_exhaustive]
    OutOfMemory {
        /// What needed the memory.
        name: &'static str,
        /// How much it needed.
        bytes: usize,
    },

    /// No step, however short, meets the tolerance.
    #[error(
        "the solver cannot meet its tolerance at t = {time:?}; the law or the drive is too abrupt \
         or not finite there"
    )]
    #[non_exhaustive]
    ToleranceNotMet {
        /// The time reached.
        time: f64,
    },

    /// The scalar type is too coarse to decide whether the block breaks away or keeps creeping.
    #[error(
        "the block breaks away at t = {time:?}, but the drive is so slow that this scalar cannot tell \
         whether the bristles would rather creep on; the run needs `f64`"
    )]
    #[non_exhaustive]
    NeedsWiderScalar {
        /// The time reached.
        time: f64,
    },

    /// A drive's function returned NaN or an infinity.
    #[error("the drive returned {value:?} at t = {time:?}, but its velocity must be finite")]
    #[non_exhaustive]
    DriveNotFinite {
        /// The time for which it was asked.
        time: f64,
        /// The value that it returned.
        value: f64,
    },

    /// Something went wrong in a [`Mechanism`](crate::stick_slip::Mechanism).
    #[cfg(feature = "alloc")]
    #[error("{}: {cause}", Place(*time, *contact))]
    #[non_exhaustive]
    InMechanism {
        /// The time of the run, if it had begun.
        time: Option<f64>,
        /// The contact at fault, counted from zero, if there is one.
        contact: Option<usize>,
        /// What went wrong.
        cause: alloc::boxed::Box<Error>,
    },

    /// A mechanism's contacts keep switching modes while no time passes.
    #[error(
        "the modes cannot be resolved, since events follow each other without end; look for a load or a \
         force that jumps with the motion, and give it a ramp, or for a rising curve with a shape below 0.35"
    )]
    EndlessEvents,

    /// A mechanism's time steps have become too short to make progress.
    #[error(
        "the steps have stalled; either the motion grows without bound, or one of your functions jumps to and \
         fro with it, as a `signum`, a relay or an integrator that stops at a limit does, and needs a ramp"
    )]
    Stalled,

    /// A spring and slider without damping was given a changing load.
    #[error(
        "under a changing load this law would switch between holding and sliding without end; give it some \
         damping, such as 1e-4 of its stiffness times the period of the motion"
    )]
    NeedsDamping,

    /// A massless slider's velocity grows without bound.
    #[error(
        "the slider runs away at t = {time:?} (stiffness {stiffness:?}, critical stiffness \
         {critical_stiffness:.4e}); {}stiffen it, or give it inertia with \
         `SpringBlock::simulate_stateful`",
        if stiffness >= critical_stiffness { STABLE_YET_RUNS_AWAY } else { "" }
    )]
    #[non_exhaustive]
    Runaway {
        /// The time reached.
        time: f64,
        /// The slider's stiffness.
        stiffness: f64,
        /// The stiffness below which steady sliding is unstable.
        critical_stiffness: f64,
    },

    /// The effort in a log opposes the velocity, so no law can be fitted to it.
    #[error(
        "the effort opposes the velocity; in a log of one direction, gravity or an offset may do that, so log \
         both; otherwise the velocity is reversed or the effort is the friction force, so change its sign"
    )]
    EffortOpposesMotion,
}

#[cfg(feature = "alloc")]
impl Error {
    /// Wraps this error with the time and the contact at which it arose.
    #[cold]
    pub(crate) fn in_mechanism<T: nalgebra::RealField>(
        self,
        time: Option<T>,
        contact: Option<usize>,
    ) -> Self {
        let time = time.map(nalgebra::convert_unchecked);
        Self::InMechanism { time, contact, cause: self.into() }
    }
}

#[cfg(feature = "alloc")]
struct Place(Option<f64>, Option<usize>);

#[cfg(feature = "alloc")]
impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.1 {
            Some(contact) => write!(formatter, "in contact {contact}")?,
            None => write!(formatter, "in the mechanism")?,
        }
        self.0.map_or(Ok(()), |time| write!(formatter, " at t = {time:?}"))
    }
}

const STABLE_YET_RUNS_AWAY: &str = "the critical stiffness holds for small disturbances only, and a \
    large one can run away above it, so change the drive's velocity in smaller steps, ";

struct Ringing(Option<f64>);

impl fmt::Display for Ringing {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.map_or(Ok(()), |period| {
            write!(
                formatter,
                "most went on the block's ringing in presliding, with a period of {period:.1e}, so \
                 damp that (`with_bristle_damping`, or `with_damping` on the law or the block), or else "
            )
        })
    }
}

struct Subscript(Option<usize>);

impl fmt::Display for Subscript {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.map_or(Ok(()), |index| write!(formatter, "[{index}]"))
    }
}
