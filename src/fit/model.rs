//! The laws that can be fitted to efforts.

use std::fmt;

/// A law that a [`Fitter`](super::Fitter) can fit. It prints in `kebab-case`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[non_exhaustive]
pub enum FrictionModel {
    /// A kinetic level and a viscous slope.
    CoulombViscous,
    /// A level and a slope for each direction. With an offset the level is shared, because an
    /// offset and a difference in levels are the same thing.
    Asymmetric,
    /// A [`Stribeck`](crate::Stribeck) curve and a viscous slope.
    Stribeck,
    /// [`Dahl`](crate::Dahl)'s law and a viscous slope, from a trajectory that starts unloaded.
    Dahl,
    /// [`LuGre`](crate::LuGre), from a trajectory that starts unloaded.
    #[cfg_attr(feature = "serde", serde(rename = "lugre"))]
    LuGre,
}

impl FrictionModel {
    pub(super) fn has_memory(self) -> bool {
        matches!(self, Self::Dahl | Self::LuGre)
    }
}

impl fmt::Display for FrictionModel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::CoulombViscous => "coulomb-viscous",
            Self::Asymmetric => "asymmetric",
            Self::Stribeck => "stribeck",
            Self::Dahl => "dahl",
            Self::LuGre => "lugre",
        })
    }
}
