//! The command line.

use std::path::PathBuf;

use clap::{Parser, ValueEnum};
use friction_models::fit::FrictionModel;

/// Fits a friction law to a measured log, and prints a report and the Rust that builds the law.
///
/// Each COL is a column's name, in any case, or its number from 1.
#[derive(Parser)]
#[command(name = "calibrate")]
pub struct Options {
    /// A table of up to 256 MB. Without one, a simulated log is used
    pub file: Option<PathBuf>,
    /// The force or torque that the drive supplies
    #[arg(long, value_name = "COL", default_value = "effort")]
    effort: String,
    /// The measured velocity
    #[arg(long, value_name = "COL", default_value = "velocity")]
    velocity: String,
    /// The measured position, in place of the velocity
    #[arg(long, value_name = "COL", conflicts_with = "velocity")]
    position: Option<String>,
    /// The time [default: time, where the other flags need one]
    #[arg(long, value_name = "COL")]
    time: Option<String>,
    /// The commanded speed: fit one mean for each dwell
    #[arg(long, value_name = "COL", group = "dwells")]
    dwell: Option<String>,
    /// The same, with the dwells found in the measured velocity
    #[arg(long, group = "dwells")]
    pub find_dwells: bool,
    /// The law to fit; auto takes the simplest without memory that the data support
    #[arg(long, value_enum, default_value_t = Choice::Auto)]
    model: Choice,
    /// Also fit a constant effort
    #[arg(long)]
    pub offset: bool,
    /// Also fit the mass or moment of inertia
    #[arg(long, conflicts_with = "dwells")]
    pub inertia: bool,
    /// Also fit a multiple of this column, such as gravity; may be repeated
    #[arg(long, value_name = "COL", conflicts_with = "dwells")]
    pub regressor: Vec<String>,
    /// The weight of each row
    #[arg(long, value_name = "COL", conflicts_with = "dwells")]
    weight: Option<String>,
    /// Also fit the exponent of the Stribeck curve, which is 2 otherwise
    #[arg(long)]
    pub free_shape: bool,
    /// Ignore outliers, by Tukey's loss
    #[arg(long)]
    pub robust: bool,
    /// Leave out slower rows
    #[arg(long, value_name = "SPEED", default_value_t = 0.0, allow_negative_numbers = true)]
    pub minimum_speed: f64,
    /// The low-pass frequency for derivatives [default: from the sampling rate and the noise]
    #[arg(long, value_name = "FREQUENCY", allow_negative_numbers = true)]
    pub cutoff: Option<f64>,
    /// Read 1,234 as 1.234 where the file leaves that open
    #[arg(long)]
    pub decimal_comma: bool,
    /// Print JSON instead of the report
    #[arg(long)]
    pub json: bool,
    /// Where the picture goes [default: target/plots/calibrate.svg]
    #[arg(long, value_name = "SVG", value_parser = svg_path)]
    pub plot: Option<PathBuf>,
}

/// Insisting on the ending keeps a slip of the hand from overwriting the log.
fn svg_path(text: &str) -> Result<PathBuf, &'static str> {
    if text.to_lowercase().ends_with(".svg") {
        Ok(text.into())
    } else {
        Err("the name must end in .svg")
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Choice {
    Auto,
    CoulombViscous,
    Asymmetric,
    Stribeck,
    Dahl,
    Lugre,
}

/// What a column is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Velocity,
    Position,
    Effort,
    Time,
    Command,
    Weight,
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
            Self::Regressor(_) => "--regressor",
        }
    }
}

impl Options {
    pub fn model(&self) -> Option<FrictionModel> {
        match self.model {
            Choice::Auto => None,
            Choice::CoulombViscous => Some(FrictionModel::CoulombViscous),
            Choice::Asymmetric => Some(FrictionModel::Asymmetric),
            Choice::Stribeck => Some(FrictionModel::Stribeck),
            Choice::Dahl => Some(FrictionModel::Dahl),
            Choice::Lugre => Some(FrictionModel::LuGre),
        }
    }

    /// The columns to read, each by its name or number.
    pub fn columns(&self) -> Vec<(Role, &str)> {
        let needs_time = self.position.is_some()
            || self.inertia
            || self.cutoff.is_some()
            || matches!(self.model, Choice::Dahl | Choice::Lugre);
        let is_simulated = self.file.is_none();
        let averages =
            is_simulated && !needs_time && !self.find_dwells && self.regressor.is_empty();
        let columns = [
            (Role::Velocity, self.position.is_none().then_some(self.velocity.as_str())),
            (Role::Position, self.position.as_deref()),
            (Role::Effort, Some(self.effort.as_str())),
            (Role::Time, self.time.as_deref().or(needs_time.then_some("time"))),
            (Role::Command, self.dwell.as_deref().or(averages.then_some("command"))),
            (Role::Weight, self.weight.as_deref()),
        ];
        let regressors =
            self.regressor.iter().enumerate().map(|(k, name)| (Role::Regressor(k), name.as_str()));
        columns
            .into_iter()
            .filter_map(|(role, name)| Some((role, name?)))
            .chain(regressors)
            .collect()
    }
}
