//! Columns of numbers from a file as people save them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use friction_models::Error;

use crate::dialect::{self, Marks, Row, is_missing, is_numeral, number};
use crate::options::Role;
use crate::support::Outcome;

pub const SIZE_LIMIT: u64 = 256_000_000;

/// A file's text: UTF-8, or UTF-16 with a byte-order mark.
pub fn read_text(path: &Path) -> Outcome<String> {
    let unreadable = |error| format!("cannot read {}: {error}", path.display());
    let too_large =
        || format!("{} is over the limit of {} MB", path.display(), SIZE_LIMIT / 1_000_000);
    let file = File::open(path).map_err(unreadable)?;
    if file.metadata().map_err(unreadable)?.len() > SIZE_LIMIT {
        return Err(too_large().into());
    }
    // A pipe has no size to ask for.
    let mut bytes = Vec::new();
    if file.take(SIZE_LIMIT + 1).read_to_end(&mut bytes).map_err(unreadable)? as u64 > SIZE_LIMIT {
        return Err(too_large().into());
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// The columns that were asked for.
#[derive(Debug)]
pub struct Table {
    columns: Vec<(Role, Vec<f64>)>,
    /// Each row's line in the file.
    lines: Vec<usize>,
    /// What was dropped or assumed on the way.
    pub notes: Vec<String>,
}

impl Table {
    pub fn parse(text: &str, wanted: &[(Role, &str)], decimal_comma: bool) -> Outcome<Self> {
        if text.contains('\0') {
            return Err("the file is not text; save it as CSV".into());
        }
        let text = text.trim_end().replace("\r\n", "\n").replace('\r', "\n") + "\n";
        let layout = Layout::find(&text, wanted)?;
        let columns = wanted.iter().map(|&(role, _)| (role, Vec::new())).collect();
        let mut table =
            Self { columns, lines: Vec::new(), notes: Vec::from_iter(layout.assumption.clone()) };
        let (mut marks, mut without_value, mut of_text) =
            (Marks::default(), Vec::new(), Vec::new());
        for row in
            dialect::rows(&text, layout.separator).filter(|row| row.line > layout.header_line)
        {
            match layout.classify(&row)? {
                Kind::Text => of_text.push(row.line),
                Kind::Incomplete => without_value.push(row.line),
                Kind::Data => table.push(&row, &layout, &mut marks)?,
            }
        }
        marks.check(decimal_comma || layout.separator == b';')?;
        if table.lines.is_empty() {
            return Err("no row has a number in each of the chosen columns".into());
        }
        let counted = layout.header_line + table.lines.len() + without_value.len() + of_text.len();
        table.note_dropped("above the header", layout.header_line.saturating_sub(1), None);
        table.note_dropped("of text", of_text.len(), of_text.first());
        table.note_dropped("with a missing value", without_value.len(), without_value.first());
        table.note_dropped(
            "with nothing in them",
            text.lines().count().saturating_sub(counted),
            None,
        );
        Ok(table)
    }

    fn push(&mut self, row: &Row, layout: &Layout, marks: &mut Marks) -> Outcome {
        for ((role, values), &index) in self.columns.iter_mut().zip(&layout.indices) {
            let (cell, line) = (&row.cells[index], row.line);
            let value = number(cell).filter(|value| value.is_finite()).ok_or_else(|| {
                format!("line {line}: {} in the {} column is not a plain, finite number such as -1234.5", quoted(cell), role.flag())
            })?;
            marks.note(line, cell);
            values.push(value);
        }
        self.lines.push(row.line);
        Ok(())
    }

    fn note_dropped(&mut self, kind: &str, count: usize, first: Option<&usize>) {
        if count > 0 {
            let place = first.map(|line| format!(", starting on line {line}")).unwrap_or_default();
            self.notes.push(format!("dropped rows {kind}: {count}{place}"));
        }
    }

    pub fn column(&self, role: Role) -> Option<&[f64]> {
        self.columns.iter().find(|(other, _)| *other == role).map(|(_, values)| values.as_slice())
    }

    /// The library's error, with a row's index turned into its line in the file.
    pub fn locate(&self, error: Error) -> String {
        match error {
            Error::Parameter { name, index: Some(row), value, rule, .. } => {
                format!("line {}: {name} is {value}, but must be {rule}", self.lines[row])
            }
            other => other.to_string(),
        }
    }
}

enum Kind {
    Data,
    Incomplete,
    /// Units, a comment, a repeated header or a labelled total.
    Text,
}

/// Where in the file the columns are.
struct Layout {
    separator: u8,
    /// Zero if there is no header.
    header_line: usize,
    indices: Vec<usize>,
    /// The most cells that a row may have.
    width: usize,
    starts_with_number: bool,
    assumption: Option<String>,
}

impl Layout {
    fn find(text: &str, wanted: &[(Role, &str)]) -> Outcome<Self> {
        let separator = dialect::separator(text);
        let head: Vec<Row> = dialect::rows(text, separator).take(1000).collect();
        let numbers = |row: &Row| row.cells.iter().filter(|cell| is_numeral(cell)).count();
        // The usual row, which a title with a number or two in it is not.
        let mut shapes: Vec<(usize, usize)> =
            head.iter().map(|row| (numbers(row), row.cells.len())).collect();
        shapes.retain(|&(numbers, _)| numbers >= 2);
        shapes.sort_unstable();
        let &(usual_numbers, usual_width) =
            shapes.get(shapes.len() / 2).ok_or("the file has no rows with two or more numbers")?;
        let first_data = head.iter().position(|row| numbers(row) >= usual_numbers).unwrap_or(0);

        let names: Vec<&str> = wanted.iter().map(|&(_, name)| name).collect();
        let named = || names.iter().filter(|name| name.parse::<usize>().is_err());
        let matches = |row: &&Row| named().filter(|name| !positions(row, name).is_empty()).count();
        let labels =
            || head[..first_data].iter().filter(|row| row.cells.len() >= 2 && numbers(row) == 0);
        let header = head.iter().rev().max_by_key(matches).filter(|row| matches(row) > 0);
        let is_bare =
            labels().all(|row| row.cells.len() != 2) && header.is_none() && usual_width == 2;
        let shown = header.or_else(|| labels().find(|row| row.cells.len() >= usual_width));
        let (indices, assumption) = if is_bare && names == ["velocity", "effort"] {
            (
                vec![0, 1],
                Some(
                    "the file has no header, so its columns are taken as velocity and effort"
                        .into(),
                ),
            )
        } else {
            let index = |&(role, name): &(Role, &str)| column_index(role, name, shown, usual_width);
            (wanted.iter().map(index).collect::<Outcome<_>>()?, None)
        };
        if let Some(twice) = (1..indices.len())
            .find(|&k| indices[..k].contains(&indices[k]) && wanted[k].0 == Role::Effort)
        {
            return Err(format!(
                "column {} cannot be both the motion and the effort",
                indices[twice] + 1
            )
            .into());
        }
        let widest = shapes.iter().map(|shape| shape.1).max().unwrap_or(usual_width);
        let width = header
            .map_or(if separator == b' ' { usual_width } else { widest }, |row| row.cells.len());
        let starts_with_number = number(&head[first_data].cells[0]).is_some();
        let header_line = shown.map_or(0, |row| row.line);
        Ok(Self { separator, header_line, indices, width, starts_with_number, assumption })
    }

    fn classify(&self, row: &Row) -> Outcome<Kind> {
        let cells =
            || self.indices.iter().map(|&index| row.cells.get(index).map_or("", String::as_str));
        let first = &row.cells[0];
        let is_labelled = first.starts_with(|c: char| c.is_alphabetic() || "#%/".contains(c))
            && number(first).is_none()
            && !is_missing(first);
        let has_digits = |cell: &str| {
            cell.trim_start_matches(['+', '-', '−']).starts_with(|c: char| c.is_ascii_digit())
        };
        let is_unit =
            |cell: &str| !is_numeral(cell) && (!has_digits(cell) || cell.starts_with("1/"));
        if (is_labelled && self.starts_with_number)
            || (cells().all(is_unit) && !cells().all(is_missing))
        {
            return Ok(Kind::Text);
        }
        // Among spaces, a cell that is missing shifts all after it.
        let is_shifted = self.separator == b' ' && row.cells.len() < self.width;
        if row.cells.len() > self.width || is_shifted {
            return Err(format!(
                "line {} has {} cells where {} are expected; do cells contain the separator {:?}?",
                row.line,
                row.cells.len(),
                self.width,
                char::from(self.separator)
            )
            .into());
        }
        Ok(if cells().any(is_missing) { Kind::Incomplete } else { Kind::Data })
    }
}

/// The cells of a header that go by `name`, whatever their case. A unit in brackets may be left off.
fn positions(header: &Row, name: &str) -> Vec<usize> {
    let name = name.trim().to_lowercase();
    let matching = |shorten: fn(&str) -> &str| -> Vec<usize> {
        let label = |index: usize| {
            shorten(header.cells[index].trim_start_matches(['#', '%'])).trim().to_lowercase()
        };
        (0..header.cells.len()).filter(|&index| label(index) == name).collect()
    };
    let exact = matching(|cell| cell);
    if exact.is_empty() {
        matching(|cell| cell.split(['(', '[']).next().unwrap_or(cell))
    } else {
        exact
    }
}

fn column_index(role: Role, name: &str, header: Option<&Row>, width: usize) -> Outcome<usize> {
    let flag = role.flag();
    let problem = match (name.parse::<usize>(), header) {
        (Ok(number), _) if (1..=width).contains(&number) => return Ok(number - 1),
        (Ok(number), _) => {
            format!("there is no column {number}: they are numbered from 1 to {width}")
        }
        (Err(_), None) => format!(
            "the file has no header in which to find {name:?}; give a number from 1 to {width}"
        ),
        (Err(_), Some(header)) => match positions(header, name)[..] {
            [index] => return Ok(index),
            [] => {
                let labels: Vec<String> =
                    header.cells.iter().take(30).map(|cell| quoted(cell)).collect();
                format!(
                    "there is no column {name:?}; line {} has {}",
                    header.line,
                    labels.join(", ")
                )
            }
            _ => format!("several columns are called {name:?}; give a number from 1 to {width}"),
        },
    };
    Err(format!("{flag}: {problem}").into())
}

/// A cell for a message: short, and with control characters spelled out.
fn quoted(cell: &str) -> String {
    format!("{:?}", cell.chars().take(40).collect::<String>())
}
