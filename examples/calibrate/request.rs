//! What is asked of a file.

use crate::stamps::TimeUnit;

/// What a column is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Velocity,
    Position,
    Effort,
    Time,
    Command,
    Weight,
    Load,
    Regressor(usize),
}

impl Role {
    pub fn flag(self) -> &'static str {
        match self {
            Self::Velocity => "--velocity",
            Self::Position => "--position",
            Self::Effort => "--effort",
            Self::Time => "--time",
            Self::Command => "--dwell",
            Self::Weight => "--weight",
            Self::Load => "--load",
            Self::Regressor(_) => "--regressor",
        }
    }

    /// The names under which a column is found without a flag.
    pub fn usual_names(self) -> &'static [&'static str] {
        match self {
            Self::Time => &["time", "timestamp", "stamp", "t"],
            Self::Position => &["position"],
            Self::Load => &["load"],
            _ => &[],
        }
    }
}

/// Each column is given by its name or number.
#[derive(Default)]
pub struct Request<'a> {
    pub columns: Vec<(Role, &'a str)>,
    /// These are read if they are there and sound, and cost no row if they are not.
    pub optional: Vec<Role>,
    /// Whether the position serves where the velocity is missing.
    pub may_derive_velocity: bool,
    /// Only rows with these values in these columns are read.
    pub filters: &'a [(String, String)],
    pub run: Option<&'a str>,
    pub time_unit: Option<TimeUnit>,
    pub decimal_comma: bool,
}
