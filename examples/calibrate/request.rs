//! Describes which columns and rows to read from a file.

use crate::filter::Condition;
use crate::stamps::TimeUnit;

/// What a column is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Velocity,
    Position,
    Effort,
    Time,
    /// The fraction of a second, when the time is split over two columns.
    Nanoseconds,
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
            Self::Time | Self::Nanoseconds => "--time",
            Self::Command => "--dwell",
            Self::Weight => "--weight",
            Self::Load => "--load",
            Self::Regressor(_) => "--regressor",
        }
    }

    /// The names under which a column is found without a flag.
    pub fn usual_names(self) -> &'static [&'static str] {
        match self {
            Self::Time => &["time", "__time", "timestamp", "stamp", "t"],
            Self::Position => &["position"],
            Self::Load => &["load"],
            _ => &[],
        }
    }
}

/// What to read from a file. Each column is given by its name or number.
#[derive(Default)]
pub struct Request<'a> {
    pub columns: Vec<(Role, &'a str)>,
    /// Columns that are read if they are present and valid. Otherwise they are ignored, and no row
    /// is dropped.
    pub optional: Vec<Role>,
    /// The `optional` roles that the fit will use. If the log has one, it is read as a required
    /// column.
    pub needed: Vec<Role>,
    /// Whether to derive the velocity from the position if the file has no velocity.
    pub may_derive_velocity: bool,
    /// Only rows that meet all of these are read.
    pub filters: &'a [Condition],
    /// Columns with the factors by which to multiply them.
    pub scales: &'a [(String, f64)],
    /// The rows per second, which stand in for a time.
    pub rate: Option<f64>,
    /// The turn at which the position wraps.
    pub turn: Option<f64>,
    pub run: Option<&'a str>,
    pub time_unit: Option<TimeUnit>,
    pub decimal_comma: bool,
}
