//! Time stamps as loggers write them, turned into seconds.

use clap::ValueEnum;
use jiff::civil::{DateTime, Time};
use jiff::{SignedDuration, Timestamp};

use crate::dialect::number;

/// The seconds from 1970 to the years 2000 and 2100. A stamp between them, in any unit, is a date.
const EPOCH_SECONDS: std::ops::Range<f64> = 9.46e8..4.11e9;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum TimeUnit {
    #[value(alias = "sec", alias = "secs", alias = "second", alias = "seconds")]
    S,
    #[value(alias = "msec", alias = "millis", alias = "millisecond", alias = "milliseconds")]
    Ms,
    #[value(alias = "µs", alias = "μs", alias = "usec", alias = "micros", alias = "microseconds")]
    Us,
    #[value(alias = "nsec", alias = "nanos", alias = "nanosec", alias = "nanoseconds")]
    Ns,
    #[value(alias = "minute", alias = "minutes")]
    Min,
    #[value(alias = "hour", alias = "hours")]
    H,
}

impl TimeUnit {
    /// The unit with which a label ends, as in `time [ms]`, `t_ms`, `time/ms` or just `ms`.
    pub fn of_label(label: &str) -> Option<Self> {
        let last = label.split(|c: char| !c.is_alphanumeric()).rfind(|word| !word.is_empty())?;
        Self::from_str(last, true).ok()
    }

    fn name_and_rate(self) -> (&'static str, f64) {
        match self {
            Self::S => ("seconds", 1.0),
            Self::Ms => ("milliseconds", 1e3),
            Self::Us => ("microseconds", 1e6),
            Self::Ns => ("nanoseconds", 1e9),
            Self::Min => ("minutes", 1.0 / 60.0),
            Self::H => ("hours", 1.0 / 3600.0),
        }
    }

    fn per_second(self) -> f64 {
        self.name_and_rate().1
    }
}

/// One cell of a time column.
#[derive(Clone, Copy)]
pub enum Stamp {
    /// With the exact value if it is whole, since `f64` rounds today's nanoseconds to 256.
    Number(f64, Option<i64>),
    /// The time since 1970 or since midnight.
    Date(SignedDuration),
}

impl Stamp {
    pub fn parse(cell: &str) -> Option<Self> {
        if let Some(value) = number(cell) {
            return value.is_finite().then(|| Self::Number(value, cell.parse().ok()));
        }
        // With the year first, slashes are as unambiguous as hyphens.
        let cell = cell.replace('/', "-");
        let epoch = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
        let zoned = cell.parse().map(Timestamp::as_duration);
        let local = || cell.parse().map(|date: DateTime| date.duration_since(epoch));
        let of_day = || cell.parse().map(|time: Time| time.duration_since(Time::midnight()));
        // Without its seconds, 12:30 might as well be minutes and seconds.
        let has_seconds = cell.matches(':').count() >= 2;
        let since = zoned.or_else(|_| local()).ok();
        since.or_else(|| of_day().ok().filter(|_| has_seconds)).map(Self::Date)
    }
}

/// Reads a column's stamps in the manner of its first.
pub struct Clock {
    first: Stamp,
    unit: TimeUnit,
    is_epoch: bool,
}

impl Clock {
    /// `unit` is the one that the user or the header gave.
    pub fn starting_at(first: Stamp, unit: Option<TimeUnit>) -> Self {
        let is_epoch = |unit: &TimeUnit| match first {
            Stamp::Number(value, _) => EPOCH_SECONDS.contains(&(value / unit.per_second())),
            Stamp::Date(_) => false,
        };
        let by_size = [TimeUnit::Ms, TimeUnit::Us, TimeUnit::Ns].into_iter().find(is_epoch);
        let unit = unit.or(by_size).unwrap_or(TimeUnit::S);
        Self { first, unit, is_epoch: is_epoch(&unit) }
    }

    /// The seconds, counted from the first stamp if that is a date. `None` if the kinds differ.
    pub fn seconds(&self, stamp: Stamp) -> Option<f64> {
        let count = match (self.first, stamp) {
            (Stamp::Date(first), Stamp::Date(date)) => return Some((date - first).as_secs_f64()),
            (Stamp::Number(..), Stamp::Number(value, _)) if !self.is_epoch => value,
            (Stamp::Number(_, Some(first)), Stamp::Number(_, Some(whole))) => {
                (i128::from(whole) - i128::from(first)) as f64
            }
            (Stamp::Number(first, _), Stamp::Number(value, _)) => value - first,
            _ => return None,
        };
        Some(count / self.unit.per_second())
    }

    /// What was done to the stamps, unless they were seconds already.
    pub fn note(&self) -> Option<String> {
        let (name, _) = self.unit.name_and_rate();
        let since = if self.is_epoch { " since 1970" } else { "" };
        match self.first {
            Stamp::Date(_) => Some("the time stamps became seconds since the first".into()),
            Stamp::Number(..) => (self.unit != TimeUnit::S).then(|| {
                format!("the time is in {name}{since}, and became seconds; --time-unit overrides")
            }),
        }
    }
}
