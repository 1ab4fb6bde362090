//! Finds columns and their units in a file's header rows.

use crate::dialect::{Row, is_missing, is_numeral};
use crate::request::Role;
use crate::stamps::TimeUnit;
use crate::support::Outcome;
use crate::units;

/// A file's header. It may have no rows, one, or several, such as names above units.
pub struct Header {
    /// The row that has most of the wanted names comes first.
    pub rows: Vec<Row>,
    /// The rows between the names and the data, where units may stand.
    pub below: Vec<Row>,
    /// The number of columns of data.
    pub width: usize,
}

impl Header {
    /// The columns that go by `name`, in the first row that has any.
    pub fn find(&self, name: &str) -> Vec<usize> {
        let mut found = self.rows.iter().map(|row| positions(row, name));
        found.find(|columns| !columns.is_empty()).unwrap_or_default()
    }

    /// The index of the column with this name or number. An error message names `flag`.
    pub fn index(&self, flag: &str, name: &str) -> Outcome<usize> {
        let width = self.width;
        let problem = match (name.parse::<usize>(), &self.find(name)[..]) {
            (Ok(number), _) if (1..=width).contains(&number) => return Ok(number - 1),
            (Ok(number), _) => {
                format!("there is no column {number}: they are numbered from 1 to {width}")
            }
            (_, &[index]) => return Ok(index),
            _ if self.rows.is_empty() => format!(
                "the file has no header in which to find {name:?}; give a number from 1 to {width}"
            ),
            (_, []) => format!("there is no column {name:?}; the columns are{}", self.list()),
            _ => format!("several columns are called {name:?}; give one's number:{}", self.list()),
        };
        Err(format!("{flag}: {problem}").into())
    }

    /// Every column on a line of its own, with its number and its whole names.
    fn list(&self) -> String {
        let count = self.rows.iter().map(|row| row.cells.len()).fold(self.width, usize::max);
        let line = |index: usize| {
            let names: String = self.names(index).map(|name| format!(" {name:?}")).collect();
            format!("\n{:>4}{names}", index + 1)
        };
        (0..count).map(line).collect()
    }

    fn names(&self, index: usize) -> impl Iterator<Item = &str> {
        let cells = self.rows.iter().filter_map(move |row| row.cells.get(index));
        cells.map(|cell| bare(cell)).filter(|name| !name.is_empty())
    }

    /// A column's first name, or else its number.
    pub fn label(&self, index: usize) -> String {
        self.names(index).next().map_or_else(|| format!("column {}", index + 1), str::to_owned)
    }

    /// The unit that is stated for a column, in brackets or in a row of units.
    pub fn unit(&self, index: usize) -> Option<&str> {
        let is_blank = |cell: &str| is_missing(cell) || cell == "1";
        let holds_units = |row: &&Row| {
            let filled = || row.cells.iter().map(|cell| bare(cell)).filter(|cell| !is_blank(cell));
            2 * filled().filter(|cell| units::is_unit(cell)).count() >= filled().count()
        };
        let rows = self.rows.iter().skip(1).chain(&self.below).filter(holds_units);
        let cells = rows.map(|row| bare(row.cell(index)));
        let mut in_rows = cells.map(|cell| units::bracketed(cell).unwrap_or(cell));
        let in_row = in_rows.find(|cell| !is_blank(cell) && !is_numeral(cell));
        in_row.or_else(|| self.names(index).find_map(units::bracketed).filter(|u| !is_blank(u)))
    }

    /// The unit that is stated for a time column. An unknown unit gives `Err` with its spelling.
    pub fn time_unit(&self, index: usize) -> Option<Result<TimeUnit, String>> {
        let below = self.below.iter().map(|row| bare(row.cell(index)));
        let labels = self.names(index).chain(below.filter(|cell| units::is_unit(cell)));
        let stated: Vec<&str> = labels.filter_map(units::of_time).chain(self.unit(index)).collect();
        let known = stated.iter().find_map(|unit| TimeUnit::named(unit));
        known.map(Ok).or_else(|| Some(Err((*stated.first()?).to_owned())))
    }

    /// Refuses a row of text that names the `used` columns again, in other places or units.
    pub fn check_repeat(&self, row: &Row, used: impl Iterator<Item = usize>) -> Outcome {
        let again = |index: usize| {
            let name = self.names(index).next()?.split(['(', '[']).next()?;
            Some((index, positions(row, name))).filter(|(_, places)| !places.is_empty())
        };
        let named: Vec<_> = used.filter_map(again).collect();
        let has_changed = |(index, places): &&(usize, Vec<usize>)| {
            let both = self.unit(*index).zip(units::bracketed(row.cell(*index)));
            !places.contains(index) || both.is_some_and(|(old, new)| units::differ(old, new))
        };
        match named.iter().find(has_changed) {
            Some((index, _)) if named.len() >= 2 => Err(format!(
                "line {} is a second header, with {:?} where the first has {:?}; save each part \
                 as a file of its own",
                row.line,
                row.cell(*index),
                self.label(*index)
            )
            .into()),
            _ => Ok(()),
        }
    }
}

/// A header cell without a leading `#` or `%`.
fn bare(cell: &str) -> &str {
    cell.trim_start_matches(['#', '%']).trim()
}

/// The cells of a row that go by `name`, whatever their case. A unit in brackets may be left off,
/// and so may one that follows the name of the time, as in `time_ms`.
pub fn positions(row: &Row, name: &str) -> Vec<usize> {
    let name = bare(name).to_lowercase();
    let is_time = Role::Time.usual_names().contains(&name.as_str());
    let tests: [&dyn Fn(&str) -> bool; 3] = [
        &|label| label == name,
        &|label| label.split(['(', '[']).next().is_some_and(|start| start.trim() == name),
        &|label| {
            let parts = label.rsplit_once(['_', '/', ' ']).filter(|_| is_time);
            parts.is_some_and(|(start, unit)| {
                start.trim_end_matches([' ', '/']) == name && units::of_time(unit).is_some()
            })
        },
    ];
    let labels: Vec<String> = row.cells.iter().map(|cell| bare(cell).to_lowercase()).collect();
    let mut found = tests.iter().map(|test| {
        (0..labels.len()).filter(|&index| test(&labels[index])).collect::<Vec<usize>>()
    });
    found.find(|columns| !columns.is_empty()).unwrap_or_default()
}
