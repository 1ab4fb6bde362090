//! The names of fitted quantities.

use std::fmt;

/// The name of a fitted quantity. It prints in `snake_case`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Parameter {
    /// The sliding level.
    Kinetic,
    /// The sliding level at positive velocities.
    KineticPositive,
    /// The sliding level at negative velocities, as a magnitude.
    KineticNegative,
    /// The effort per velocity.
    Viscous,
    /// The effort per velocity at positive velocities.
    ViscousPositive,
    /// The effort per velocity at negative velocities.
    ViscousNegative,
    /// The level of the Stribeck curve at rest.
    Breakaway,
    /// The speed at which 1/e of the Stribeck drop is left.
    StribeckVelocity,
    /// The exponent of the Stribeck curve.
    Shape,
    /// Rate-and-state: the friction coefficient of steady sliding before the step.
    ReferenceFriction,
    /// Rate-and-state: `a`.
    DirectEffect,
    /// Rate-and-state: `b`.
    EvolutionEffect,
    /// Rate-and-state: the slip distance `D`.
    SlipDistance,
    /// The stiffness of Dahl's or LuGre's bristles, or of a slider's spring.
    Stiffness,
    /// The damping of LuGre's bristles.
    BristleDamping,
    /// Rate-and-state: the drift of friction per distance of the load point.
    Trend,
    /// The mass or moment of inertia.
    Inertia,
    /// A constant effort, such as a sensor's bias or a weight.
    Offset,
    /// The coefficient of the regressor of this name.
    Regressor(String),
    /// What each unit of load adds to the sliding level.
    KineticPerLoad,
    /// What each unit of load adds to the level at rest.
    BreakawayPerLoad,
    /// What each unit of load adds to the stiffness of the bristles.
    StiffnessPerLoad,
    /// What each unit of load adds to their damping.
    BristleDampingPerLoad,
    /// How far the offset of one run lies above [`Offset`](Self::Offset), which is the first run's.
    /// Runs count from zero here, and from one in print.
    RunOffset(usize),
    /// The effort per position, as of a spring or a cable.
    Spring,
    /// The coefficient of `cos(position)`, with the position in radians.
    GravityCosine,
    /// The coefficient of `sin(position)`.
    GravitySine,
    /// The coefficient of `cos(2π·position / ripple_period)`.
    RippleCosine,
    /// The coefficient of `sin(2π·position / ripple_period)`.
    RippleSine,
    /// The distance over which a ripple in the effort repeats.
    RipplePeriod,
    /// The time by which the effort is logged later than the motion. It is negative if earlier.
    Delay,
}

/// A ratio of parameters that a search keeps between bounds. It prints as its formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Ratio {
    /// LuGre's breakaway level over its kinetic one, from 1 to 8.
    Peak,
    /// The kinetic level over the bristles' stiffness, from a thousandth of the mean travel between
    /// rows to ten times the stroke.
    PreslidingDistance,
    /// Rate-and-state: `b/a`, from −3 to 12.
    Effects,
    /// Rate-and-state: `k·D/a`, from 0.03 to 1000.
    RelativeStiffness,
}

impl fmt::Display for Ratio {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Peak => "breakaway / kinetic",
            Self::PreslidingDistance => "kinetic / stiffness",
            Self::Effects => "evolution_effect / direct_effect",
            Self::RelativeStiffness => "stiffness · slip_distance / direct_effect",
        })
    }
}

impl Parameter {
    /// Its index in `names`, which must include it.
    pub(super) fn index_in(&self, names: &[Self]) -> usize {
        names.iter().position(|name| name == self).expect("a basis reads only its own unknowns")
    }

    /// Whether it may be negative.
    pub(super) fn is_signed(&self) -> bool {
        match self {
            Self::EvolutionEffect | Self::ReferenceFriction | Self::Trend => true,
            Self::Inertia | Self::RipplePeriod => false,
            _ => self.is_beside_friction(),
        }
    }

    /// Whether it belongs to a term other than friction: the inertia, an offset, a regressor, a
    /// function of the position or the delay. A fitted law leaves these out.
    pub fn is_beside_friction(&self) -> bool {
        matches!(
            self,
            Self::Inertia
                | Self::Offset
                | Self::Regressor(_)
                | Self::RunOffset(_)
                | Self::Spring
                | Self::GravityCosine
                | Self::GravitySine
                | Self::RippleCosine
                | Self::RippleSine
                | Self::RipplePeriod
                | Self::Delay
        )
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Kinetic => "kinetic",
            Self::KineticPositive => "kinetic_positive",
            Self::KineticNegative => "kinetic_negative",
            Self::Viscous => "viscous",
            Self::ViscousPositive => "viscous_positive",
            Self::ViscousNegative => "viscous_negative",
            Self::Breakaway => "breakaway",
            Self::StribeckVelocity => "stribeck_velocity",
            Self::Shape => "shape",
            Self::ReferenceFriction => "reference_friction",
            Self::DirectEffect => "direct_effect",
            Self::EvolutionEffect => "evolution_effect",
            Self::SlipDistance => "slip_distance",
            Self::Stiffness => "stiffness",
            Self::BristleDamping => "bristle_damping",
            Self::Trend => "trend",
            Self::Inertia => "inertia",
            Self::Offset => "offset",
            Self::Regressor(name) => name,
            Self::KineticPerLoad => "kinetic_per_load",
            Self::BreakawayPerLoad => "breakaway_per_load",
            Self::StiffnessPerLoad => "stiffness_per_load",
            Self::BristleDampingPerLoad => "bristle_damping_per_load",
            Self::Spring => "spring",
            Self::GravityCosine => "gravity_cosine",
            Self::GravitySine => "gravity_sine",
            Self::RippleCosine => "ripple_cosine",
            Self::RippleSine => "ripple_sine",
            Self::RipplePeriod => "ripple_period",
            Self::Delay => "delay",
            Self::RunOffset(run) => {
                return formatter.pad(&format!("offset_of_run_{}", run.saturating_add(1)));
            }
        })
    }
}
