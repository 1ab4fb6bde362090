//! Parses time stamps and converts them to seconds.

use clap::ValueEnum;
use jiff::civil::{DateTime, Time};
use jiff::{SignedDuration, Timestamp};

use crate::dialect::number;
use crate::rust_code::literal;

/// The years 2000 to 2100, in seconds since 1970. A stamp in this range, in any unit, is taken for
/// a date.
const EPOCH_SECONDS: std::ops::Range<f64> = 9.46e8..4.11e9;

/// The longest plausible time step, in seconds, for stamps since 1970: 60 if they count seconds,
/// and 0.5 if they are finer. A longer step suggests a count since boot in a finer unit.
const LONGEST_STEPS: [f64; 2] = [60.0, 0.5];

/// The seconds in a day.
const DAY: f64 = 86_400.0;

/// How the unit of the time column was determined.
#[derive(Debug)]
pub enum Basis {
    /// The stamps are dates, or there are none.
    Evident,
    Stated(TimeUnit),
    Assumed {
        step: f64,
    },
    /// The unit is unknown, for this reason.
    Unknown(String),
}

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
    pub fn named(word: &str) -> Option<Self> {
        Self::from_str(word, true).ok()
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
    /// A number, with its exact value if it is an integer, since `f64` rounds nanoseconds since
    /// 1970 to multiples of 256.
    Number(f64, Option<i64>),
    /// The time since 1970.
    Date(SignedDuration),
    /// The time since the last midnight.
    OfDay(SignedDuration),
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
        let date = zoned.or_else(|_| local()).ok().map(Self::Date);
        date.or_else(|| of_day().ok().filter(|_| has_seconds).map(Self::OfDay))
    }

    /// A stamp in nanoseconds from two cells: whole seconds, and the fraction as a count of `unit`.
    pub fn of_parts(seconds: &str, part: &str, unit: TimeUnit) -> Option<Self> {
        let whole =
            |cell, limit: f64| number(cell).filter(|it| it.fract() == 0.0 && it.abs() < limit);
        let part = whole(part, unit.per_second())? * (1e9 / unit.per_second());
        let total = whole(seconds, 9e9)? as i64 * 1_000_000_000 + part as i64;
        Some(Self::Number(total as f64, Some(total)))
    }
}

/// Converts a column's stamps to seconds. The first stamp decides their kind and unit.
pub struct Clock {
    first: Stamp,
    unit: TimeUnit,
    is_epoch: bool,
    /// The seconds of the last stamp, if they are times of day.
    last: f64,
}

impl Clock {
    /// `unit` is the one that the user or the header gave.
    pub fn starting_at(first: Stamp, unit: Option<TimeUnit>) -> Self {
        let is_epoch = |unit: &TimeUnit| match first {
            Stamp::Number(value, _) => EPOCH_SECONDS.contains(&(value / unit.per_second())),
            Stamp::Date(_) | Stamp::OfDay(_) => false,
        };
        let by_size = [TimeUnit::Ms, TimeUnit::Us, TimeUnit::Ns].into_iter().find(is_epoch);
        let unit = unit.or(by_size).unwrap_or(TimeUnit::S);
        Self { first, unit, is_epoch: is_epoch(&unit), last: 0.0 }
    }

    /// The seconds, counted from the first stamp if that is a date. `None` if the kinds differ.
    pub fn seconds(&mut self, stamp: Stamp) -> Option<f64> {
        let count = match (self.first, stamp) {
            (Stamp::Date(first), Stamp::Date(date)) => return Some((date - first).as_secs_f64()),
            (Stamp::OfDay(first), Stamp::OfDay(time)) => {
                // A clock that falls back by over half a day has passed midnight.
                let since = (time - first).as_secs_f64();
                self.last = since + DAY * ((self.last - since) / DAY).round().max(0.0);
                return Some(self.last);
            }
            (Stamp::Number(..), Stamp::Number(value, _)) if !self.is_epoch => value,
            (Stamp::Number(_, Some(first)), Stamp::Number(_, Some(whole))) => {
                (i128::from(whole) - i128::from(first)) as f64
            }
            (Stamp::Number(first, _), Stamp::Number(value, _)) => value - first,
            _ => return None,
        };
        Some(count / self.unit.per_second())
    }

    /// How the unit was determined, given what was `stated` and the median `step` in seconds.
    pub fn basis(&self, stated: Option<&Result<TimeUnit, String>>, step: f64) -> Basis {
        let ((name, _), is_fine) = (self.unit.name_and_rate(), self.unit != TimeUnit::S);
        match (self.first, stated) {
            (Stamp::Date(_) | Stamp::OfDay(_), _) => Basis::Evident,
            (_, Some(Ok(unit))) => Basis::Stated(*unit),
            (_, Some(Err(unit))) => Basis::Unknown(format!(
                "the time's unit {unit:?} is not known{}",
                if unit.contains('\u{fffd}') { ", as the file is not UTF-8" } else { "" }
            )),
            _ if !self.is_epoch => Basis::Assumed { step },
            _ if step > LONGEST_STEPS[usize::from(is_fine)] => Basis::Unknown(format!(
                "the time has no unit, and as {name} since 1970 its rows would be {} s apart",
                literal(step)
            )),
            _ => Basis::Evident,
        }
    }

    /// What was done to the stamps, unless they were seconds already.
    pub fn note(&self) -> Option<String> {
        let (name, _) = self.unit.name_and_rate();
        let since = if self.is_epoch { " since 1970" } else { "" };
        match self.first {
            Stamp::Date(_) | Stamp::OfDay(_) => {
                Some("the time stamps became seconds since the first".into())
            }
            Stamp::Number(..) => (self.unit != TimeUnit::S).then(|| {
                format!("the time is in {name}{since}, and became seconds; --time-unit overrides")
            }),
        }
    }
}
