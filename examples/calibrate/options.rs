//! The command line.

use std::f64::consts::TAU;
use std::path::{Path, PathBuf};

use clap::{Parser, ValueEnum};
use friction_models::fit::FrictionModel;

use crate::filter::Condition;
use crate::request::{Request, Role};
use crate::stamps::TimeUnit;

/// Fits a friction law to a measured log, and prints a report and the Rust that builds the law.
///
/// Each COL is a column's name, in any case, or its number from 1.
#[derive(Parser)]
#[command(name = "calibrate")]
pub struct Options {
    /// Tables of up to 256 MB, each a run of the same joint. Without one, a simulated log is used
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The force or torque that the drive supplies
    #[arg(long, value_name = "COL", default_value = "effort")]
    effort: String,
    /// The measured velocity [default: velocity]
    #[arg(long, value_name = "COL")]
    velocity: Option<String>,
    /// The measured position. The velocity is derived from it, unless --velocity is given too
    #[arg(long, value_name = "COL")]
    position: Option<String>,
    /// Undo the position's jumps by a whole turn, which is 2π unless given as in --unwrap=360. Any
    /// --scale comes first
    #[arg(long, value_name = "TURN", num_args = 0..=1, require_equals = true)]
    pub unwrap: Option<Option<f64>>,
    /// Derive the velocity from the position, though the file has both
    #[arg(long)]
    pub derive_velocity: bool,
    /// The time, or its seconds and nanoseconds as in sec+nanosec [default: time, __time,
    /// timestamp, stamp or t]
    #[arg(long, value_name = "COL")]
    time: Option<String>,
    /// The rows per second, for a log with no time
    #[arg(long, value_name = "HZ", value_parser = rate, conflicts_with_all = ["time", "time_unit"], allow_negative_numbers = true)]
    rate: Option<f64>,
    /// Multiply a column, as in effort=-1, or velocity=0.10472 for rpm; may be repeated
    #[arg(long = "scale", value_name = "COL=FACTOR", value_parser = scale)]
    scales: Vec<(String, f64)>,
    /// The unit of the time [default: from the header or the size of the stamps, or else s]
    #[arg(long, value_name = "UNIT", value_enum, ignore_case = true)]
    time_unit: Option<TimeUnit>,
    /// Read only the rows that match, as in joint=wrist or "time>2.5"; may be repeated
    #[arg(long = "where", value_name = "COL=VALUE", value_parser = Condition::parse)]
    filters: Vec<Condition>,
    /// The run to which each row belongs
    #[arg(long, value_name = "COL")]
    run: Option<String>,
    /// The load at each row: also fit a level per load
    #[arg(long, value_name = "COL")]
    pub load: Option<String>,
    /// The commanded speed: fit one mean for each dwell
    #[arg(long, value_name = "COL", group = "dwells")]
    dwell: Option<String>,
    /// Fit one mean for each dwell, and find the dwells in the measured velocity
    #[arg(long, group = "dwells")]
    pub find_dwells: bool,
    /// Find the terms and the law that the log needs, in addition to those that other flags ask for
    #[arg(long)]
    pub auto: bool,
    /// The law to fit; auto takes the simplest without memory that the data support
    #[arg(long, value_enum, default_value_t = Choice::Auto)]
    model: Choice,
    /// Also fit a constant effort, which may differ between runs
    #[arg(long)]
    pub offset: bool,
    /// Also fit the mass or moment of inertia
    #[arg(long, conflicts_with = "dwells")]
    pub inertia: bool,
    /// Also fit an effort in proportion to the position
    #[arg(long, conflicts_with = "dwells")]
    pub spring: bool,
    /// Also fit a cosine and a sine of the position, in radians
    #[arg(long, conflicts_with = "dwells")]
    pub gravity: bool,
    /// Also fit a ripple along the position, and find its period
    #[arg(long, conflicts_with = "dwells")]
    pub ripple: bool,
    /// Also fit the time by which the effort is logged late
    #[arg(long, conflicts_with = "dwells")]
    pub delay: bool,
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
    /// Leave out slower rows [default: those at rest]
    #[arg(long, value_name = "SPEED", allow_negative_numbers = true)]
    pub minimum_speed: Option<f64>,
    /// The low-pass for derivatives, in Hz [default: from the sampling rate and the noise]
    #[arg(long, value_name = "FREQUENCY", allow_negative_numbers = true)]
    pub cutoff: Option<f64>,
    /// Read 1,234 as 1.234 where the file leaves that open
    #[arg(long)]
    pub decimal_comma: bool,
    /// Print JSON instead of the report
    #[arg(long)]
    pub json: bool,
    /// Where the picture goes [default: calibrate.svg, or in a checkout target/plots/calibrate.svg]
    #[arg(long, value_name = "SVG", value_parser = svg_path)]
    pub plot: Option<PathBuf>,
    /// Write the fit for the library to load through serde: as TOML if the name ends in .toml, else
    /// as JSON. Only an earlier fit is replaced
    #[arg(long, value_name = "FILE", value_parser = save_path)]
    pub save: Option<PathBuf>,
    /// Score the fit on a second log, which is read with the same flags
    #[arg(long, value_name = "FILE")]
    pub validate: Option<PathBuf>,
}

fn rate(text: &str) -> Result<f64, &'static str> {
    let rate = text.parse().ok().filter(|rate: &f64| rate.is_normal() && *rate > 0.0);
    rate.ok_or("it must be a positive number")
}

fn scale(text: &str) -> Result<(String, f64), &'static str> {
    let (column, factor) =
        text.rsplit_once('=').ok_or("it must be COL=FACTOR, such as effort=-1")?;
    let factor = factor.trim().parse().ok().filter(|factor: &f64| factor.is_normal());
    Ok((column.into(), factor.ok_or("the factor must be a number other than zero")?))
}

pub fn ends_in(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Refuses an existing file that is not `.json` or `.toml`. `targets::check` checks its contents.
fn save_path(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    if path.is_file() && !ends_in(&path, "json") && !ends_in(&path, "toml") {
        return Err("that file exists, and only one that ends in .json or .toml is replaced");
    }
    Ok(path)
}

/// Requires the ending `.svg`, so that a mistyped command cannot overwrite the log.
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

    /// Refuses `--unwrap 360`, in which the turn would be taken for a file.
    pub fn check_turn(&self) -> Result<(), String> {
        let missing = self.files.iter().filter(|path| !path.exists());
        match missing.filter_map(|path| path.to_str()).find(|name| name.parse::<f64>().is_ok()) {
            Some(turn) if self.unwrap == Some(None) => {
                Err(format!("there is no file {turn}; for a turn, write --unwrap={turn}"))
            }
            _ => Ok(()),
        }
    }

    /// The turn by which to unwrap the position.
    pub fn turn(&self) -> Option<f64> {
        self.unwrap.map(|turn| turn.unwrap_or(TAU))
    }

    /// Whether one mean is fitted for each dwell.
    pub fn averages_dwells(&self) -> bool {
        self.find_dwells || self.command().is_some()
    }

    /// The column of the commanded speed. The simulated log is a dwell test, so its `command`
    /// column is used unless a flag needs the full motion.
    fn command(&self) -> Option<&str> {
        let has_other_use = self.needs_time()
            || self.uses_position()
            || self.find_dwells
            || !self.regressor.is_empty();
        self.dwell.as_deref().or((self.files.is_empty() && !has_other_use).then_some("command"))
    }

    fn uses_position(&self) -> bool {
        self.auto || self.spring || self.gravity || self.ripple || self.derive_velocity
    }

    fn derives_velocity(&self) -> bool {
        self.position.is_some() && self.velocity.is_none()
    }

    pub fn needs_time(&self) -> bool {
        self.derives_velocity()
            || self.inertia
            || self.delay
            || self.derive_velocity
            || self.cutoff.is_some()
            || matches!(self.model, Choice::Dahl | Choice::Lugre)
    }

    /// What to read from each file.
    pub fn request(&self) -> Request<'_> {
        let velocity =
            self.velocity.as_deref().or((!self.derives_velocity()).then_some("velocity"));
        let columns = [
            (Role::Velocity, velocity),
            (Role::Position, self.position.as_deref()),
            (Role::Effort, Some(self.effort.as_str())),
            (
                Role::Time,
                self.time
                    .as_deref()
                    .or((self.needs_time() && self.rate.is_none()).then_some("time")),
            ),
            (Role::Command, self.command()),
            (Role::Weight, self.weight.as_deref()),
            (Role::Load, self.load.as_deref()),
        ];
        let regressors =
            self.regressor.iter().enumerate().map(|(k, name)| (Role::Regressor(k), name.as_str()));
        let named = columns.into_iter().filter_map(|(role, name)| Some((role, name?)));
        Request {
            columns: named.chain(regressors).collect(),
            optional: [Role::Position, Role::Load]
                .into_iter()
                .chain(self.rate.is_none().then_some(Role::Time))
                .collect(),
            needed: [(Role::Position, self.uses_position()), (Role::Time, self.auto)]
                .into_iter()
                .filter_map(|(role, is_used)| is_used.then_some(role))
                .collect(),
            may_derive_velocity: self.velocity.is_none() && self.position.is_none(),
            filters: &self.filters,
            run: self.run.as_deref(),
            scales: &self.scales,
            rate: self.rate,
            turn: self.turn(),
            time_unit: self.time_unit,
            decimal_comma: self.decimal_comma,
        }
    }
}
