//! Checks on the columns of a log.

use crate::error::{Error, Result};
use crate::numerics::check::{self, Rule};

/// Checks that a column has `rows` finite entries.
pub(crate) fn check_column(name: &'static str, values: &[f64], rows: usize) -> Result<()> {
    check::length(name, rows, values.len())?;
    Rule::Finite.check_each(name, values)
}

/// Checks that there are `rows` loads, none of which is negative.
pub(crate) fn check_load(load: &[f64], rows: usize) -> Result<()> {
    check_column("load", load, rows)?;
    let rule = "zero or more; of a signed torque, give the size";
    check::require_each("load", load, rule, |_, load| load >= 0.0)
}

/// Checks that times are finite, rise, and span a finite duration.
pub(crate) fn check_time(time: &[f64]) -> Result<()> {
    Rule::Finite.check_each("time", time)?;
    check::ascending("time", time)?;
    check::no_overflow("duration", &[time[time.len() - 1] - time[0]])
}

pub(crate) fn require_count(name: &'static str, needed: usize, found: usize) -> Result<()> {
    if found >= needed { Ok(()) } else { Err(Error::TooFew { name, needed, found }) }
}
