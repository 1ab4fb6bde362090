//! Reads units from headers, and checks that several files agree on them.

use crate::dialect::number;
use crate::request::Role;
use crate::stamps::{Basis, TimeUnit};
use crate::support::Outcome;
use crate::table::Table;

/// Units of time that the example cannot turn into seconds.
const ODD_TIMES: &str = "tick ticks count counts cycles samples steps frames d day days ps";

/// Common units, by which a row of units is recognised.
const COMMON: &str = "rad deg ° rev rpm m mm um µm n kn nm mnm a ma v %";

/// The SI units of a position, a velocity and an effort, as `spelling` gives them.
const SI: &str = "m rad m/s rad/s 1/s ms^1 rads^1 n nm";

pub fn is_si(unit: &str) -> bool {
    is_among(SI, unit)
}

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|own| own == spelling(word))
}

/// A unit in a form that is the same for `N m`, `N·m` and `Nm`.
fn spelling(unit: &str) -> String {
    unit.to_lowercase().replace([' ', '·', '⋅', '*', '.', '-'], "").replace("sec", "s")
}

/// What stands in a label's last pair of brackets.
pub fn bracketed(label: &str) -> Option<&str> {
    let (_, rest) = label.rsplit_once(['[', '('])?;
    Some(rest.split_once([']', ')'])?.0.trim()).filter(|unit| !unit.is_empty())
}

pub fn is_unit(cell: &str) -> bool {
    (cell.starts_with(['[', '(']) && bracketed(cell).is_some())
        || is_time(cell)
        || cell.split('/').next().is_some_and(|top| is_among(COMMON, top))
        || cell.starts_with("1/")
}

/// Whether a word is meant as a unit of time, including one like `10ms` or with a garbled `µ`.
fn is_time(word: &str) -> bool {
    let base = word.trim_start_matches(|c: char| c.is_ascii_digit() || ". \u{fffd}".contains(c));
    TimeUnit::named(base).is_some() || is_among(ODD_TIMES, base)
}

/// The unit in a label such as `time [ms]`, `t_ms`, `timeMs`, `time/ms` or just `ms`.
pub fn of_time(label: &str) -> Option<&str> {
    let is_break = |c: char| !c.is_alphanumeric() && c != '\u{fffd}';
    let word = label.rsplit(is_break).next()?;
    let stem = &label[..label.len() - word.len()];
    if is_time(word) {
        let has_factor = stem.split_whitespace().next_back().and_then(number).is_some();
        return Some(if has_factor { label } else { word });
    }
    let mut humps = word
        .char_indices()
        .filter(|&(at, letter)| letter.is_uppercase() && word[..at].ends_with(char::is_lowercase));
    let hump = humps.next_back().map(|(at, _)| &word[at..]);
    let in_brackets = bracketed(label).and_then(|unit| unit.split(" since ").next());
    hump.filter(|hump| is_time(hump)).or(in_brackets)
}

pub fn differ(one: &str, other: &str) -> bool {
    spelling(one) != spelling(other)
}

/// Refuses files whose units differ, and adds a note if only some state one. Each table comes with
/// its file's name.
pub fn compare(
    files: &[(&str, &Table)],
    time_matters: bool,
    note: &mut dyn FnMut(String),
) -> Outcome {
    let mut roles: Vec<Role> = Vec::new();
    for column in files.iter().flat_map(|(_, table)| &table.columns) {
        if !column.is_optional && column.role != Role::Time && !roles.contains(&column.role) {
            roles.push(column.role);
        }
    }
    for role in roles {
        let units = || {
            files.iter().filter_map(|(file, table)| Some((file, table.column(role)?.unit.as_ref())))
        };
        let mut stated = units().filter_map(|(file, unit)| Some((file, unit?)));
        let (Some((first, unit)), flag) = (stated.next(), role.flag()) else { continue };
        let start = format!("the {flag} column is in {unit:?} in {first}");
        if let Some((file, other)) = stated.find(|(_, other)| differ(unit, other)) {
            return Err(format!("{start} but in {other:?} in {file}; save both in one unit").into());
        }
        if let Some((file, _)) = units().find(|(_, unit)| unit.is_none()) {
            note(format!("{start}; {file} states no unit, and is taken to have the same"));
        }
    }
    let with = |test: fn(&Basis) -> bool| files.iter().find(|(_, table)| test(&table.time_basis));
    let scaled = with(|basis| matches!(basis, Basis::Stated(unit) if *unit != TimeUnit::S));
    match (scaled, with(|basis| matches!(basis, Basis::Assumed { .. }))) {
        (Some((first, _)), Some((file, _))) if time_matters => Err(format!(
            "the time is not in seconds in {first}, and has no unit in {file}; pass --time-unit \
             if they are the same, or state the unit in each header"
        )
        .into()),
        _ => Ok(()),
    }
}
