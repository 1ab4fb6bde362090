//! The example's flags, and the notes and errors that refer to them.

use std::path::PathBuf;

use clap::{Parser, ValueEnum};
use friction_models::Error;

use crate::support::figure;

const DEFAULT_MU_STATIC: f64 = 0.5;
const DEFAULT_STRIBECK_VELOCITY: f64 = 0.01;

// Without `allow_hyphen_values`, clap takes a number such as -1e-3 for a flag.
/// Simulates a block that a spring pulls over a level floor. All units are SI. The hand estimates
/// are rules of thumb for a slow, undamped drive, and are far off for a fast one.
#[derive(Parser)]
#[command(allow_negative_numbers = true)]
pub struct Options {
    /// The block's mass
    #[arg(long, default_value_t = 1.0, allow_hyphen_values = true)]
    pub mass: f64,
    /// The spring's stiffness
    #[arg(long, default_value_t = 1000.0, allow_hyphen_values = true)]
    pub stiffness: f64,
    /// The velocity of the spring's far end
    #[arg(long, default_value_t = 0.01, allow_hyphen_values = true)]
    pub velocity: f64,
    /// The coefficient of friction at rest, for every model but coulomb [default: 0.5]
    #[arg(long, allow_hyphen_values = true)]
    mu_static: Option<f64>,
    /// The coefficient of friction while sliding
    #[arg(long, default_value_t = 0.3, allow_hyphen_values = true)]
    pub mu_kinetic: f64,
    /// Viscous damping between block and floor
    #[arg(long, default_value_t = 0.0, allow_hyphen_values = true)]
    pub damping: f64,
    /// The time to simulate
    #[arg(long, default_value_t = 10.0, allow_hyphen_values = true)]
    pub duration: f64,
    /// The friction law [default: static-kinetic, or stribeck if given a Stribeck velocity]
    #[arg(long, value_enum)]
    model: Option<Friction>,
    /// The speed over which stribeck and lugre fall from static to kinetic [default: 0.01]
    #[arg(long, allow_hyphen_values = true)]
    stribeck_velocity: Option<f64>,
    /// Also run the law's smooth form, which reaches its full force at this speed
    #[arg(long, value_name = "TRANSITION_VELOCITY", num_args = 0..=1, default_missing_value = "1e-4")]
    pub smooth: Option<f64>,
    /// Also write the samples to this file
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Friction {
    /// One level at rest and one while sliding
    StaticKinetic,
    /// The kinetic level throughout
    Coulomb,
    /// A smooth fall from one level to the other
    Stribeck,
    /// That fall on critically damped bristles of stiffness 1e5 per metre
    Lugre,
}

impl Options {
    pub fn model(&self) -> Friction {
        let implied = self.stribeck_velocity.map(|_| Friction::Stribeck);
        self.model.or(implied).unwrap_or(Friction::StaticKinetic)
    }

    /// The coefficient of friction at rest in the chosen model.
    pub fn mu_static(&self) -> f64 {
        match self.model() {
            Friction::Coulomb => self.mu_kinetic,
            _ => self.mu_static.unwrap_or(DEFAULT_MU_STATIC),
        }
    }

    pub fn stribeck_velocity(&self) -> f64 {
        self.stribeck_velocity.unwrap_or(DEFAULT_STRIBECK_VELOCITY)
    }

    /// A note on each given flag that the chosen model ignores, or uses in an unexpected way.
    pub fn notes(&self) -> Vec<&'static str> {
        let model = self.model();
        let has_curve = matches!(model, Friction::Stribeck | Friction::Lugre);
        let notes = [
            (
                self.mu_static.is_some() && model == Friction::Coulomb,
                "--mu-static is ignored, because --model coulomb uses --mu-kinetic at rest too",
            ),
            (
                self.stribeck_velocity.is_some() && !has_curve,
                "--stribeck-velocity is ignored, because only --model stribeck and lugre use it",
            ),
            (
                self.smooth.is_some() && model == Friction::Lugre,
                "--model lugre has no smooth form, so --smooth runs its curve without bristles",
            ),
        ];
        notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect()
    }

    /// A library error in terms of the flags. The library's own message names Rust parameters and
    /// methods, which cannot be set from the command line.
    ///
    /// `period` is that of the stick-slip cycle, where it is known.
    pub fn explain(&self, error: &Error, period: Option<f64>) -> String {
        let too_long = format!("--duration {} is too long", short(self.duration));
        let extreme = "look for an extreme value among the flags, which are in SI units";
        match *error {
            Error::Parameter { name, value, rule, .. } => {
                let mu_static = format!("--mu-static ({})", short(self.mu_static()));
                let rule = rule
                    .replace("the breakaway level", &mu_static)
                    .replace("where breakaway is", "for --model lugre")
                    .replace("clear of overflow and underflow", "between about 1e-292 and 1e292");
                format!("{} is {}, but must be {rule}", self.flag_for(name), short(value))
            }
            Error::TooManyEvents { limit, .. } => {
                // A cycle has two events: a breakaway and a stop.
                let cycles = limit / 2;
                let advice = period.map_or("shorten it".into(), |period| {
                    format!("try --duration {}", two_digits(cycles as f64 * period, f64::floor))
                });
                format!("{too_long}: a run holds at most {cycles} stick-slip cycles; {advice}")
            }
            Error::TooManySteps { limit, time, .. } => format!(
                "{too_long}: a run takes at most {limit} steps; try --duration {}",
                two_digits(time, f64::floor)
            ),
            Error::OutOfMemory { .. } => format!("{too_long}: the run does not fit in memory"),
            Error::Overflow { .. } => format!("the simulation overflows; {extreme}"),
            Error::ToleranceNotMet { time, .. } => {
                format!("the motion at {} s is too abrupt to follow; {extreme}", figure(time))
            }
            _ => error.to_string(),
        }
    }

    /// The flag that sets one of the library's parameters.
    fn flag_for(&self, parameter: &'static str) -> &'static str {
        match parameter {
            "mass" => "--mass",
            "stiffness" => "--stiffness",
            "stiffness / mass" => "--stiffness over --mass",
            "drive velocity" => "--velocity",
            "breakaway" if self.model() != Friction::Coulomb => "--mu-static",
            "breakaway" | "kinetic" => "--mu-kinetic",
            "damping" => "--damping",
            "duration" => "--duration",
            "Stribeck velocity" => "--stribeck-velocity",
            "transition velocity" => "--smooth",
            other => other,
        }
    }
}

/// A number as one would type it: with an exponent only if it is very large or very small.
pub fn short(value: f64) -> String {
    if value == 0.0 || (1e-3..1e6).contains(&value.abs()) {
        format!("{value}")
    } else {
        format!("{value:e}")
    }
}

/// A value to suggest for a flag, taken to two significant digits by `round`.
pub fn two_digits(value: f64, round: fn(f64) -> f64) -> String {
    let exponent = value.log10().floor() - 1.0;
    // Going through text gives the nearest number to 0.33, which 33 × 0.01 is not.
    let text = format!("{}e{exponent}", round(value / 10_f64.powf(exponent)));
    short(text.parse().unwrap_or(value))
}
