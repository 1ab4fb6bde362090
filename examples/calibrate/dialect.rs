//! Splits a file into cells, and detects its separator and decimal mark.

use crate::support::Outcome;

/// The separators that are tried. If several fit a file equally well, the earliest wins.
const SEPARATORS: [u8; 5] = *b"\t;|, ";

/// The separator is chosen on this many rows.
const SAMPLED_ROWS: usize = 500;

/// One row that is not blank, without its trailing empty cells.
#[derive(Clone)]
pub struct Row {
    pub line: usize,
    pub cells: Vec<String>,
    /// The number of cells, with the trailing empty ones.
    pub width: usize,
    /// For a space-separated row with no numbers, its cells when split only at two or more spaces.
    pub phrases: Vec<String>,
}

impl Row {
    pub fn cell(&self, index: usize) -> &str {
        self.cells.get(index).map_or("", String::as_str)
    }
}

/// The rows of a text, each with the line on which it ends.
pub fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let (mut record, mut line, mut counted) = (csv::StringRecord::new(), 1, 0);
    let next_row = move || {
        // Valid text in memory, with rows of any length, leaves the reader nothing to fail on.
        reader.read_record(&mut record).ok().filter(|&more| more)?;
        let cells = record.iter().map(|cell| cell.trim().trim_matches('"').to_owned());
        let (mut cells, mut phrases): (Vec<String>, _) = (cells.collect(), Vec::new());
        if separator == b' ' {
            if !cells.iter().any(|cell| number(cell).is_some()) {
                let groups = cells.split(String::is_empty).map(|group| words(group).join(" "));
                phrases = groups.filter(|phrase| !phrase.is_empty()).collect();
            }
            cells = words(&cells);
        }
        let width = cells.len();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        // The reader takes any line ending, but its own count knows only `\n`.
        let read = text[counted..reader.position().byte() as usize].trim_end_matches(['\r', '\n']);
        line += read.matches(['\r', '\n']).count() - read.matches("\r\n").count();
        counted += read.len();
        Some(Row { line, cells, width, phrases })
    };
    std::iter::from_fn(next_row).filter(|row| !row.cells.is_empty())
}

/// The cells of a row that is padded with spaces. A unit in brackets belongs to the name before
/// it, and is a cell of its own only in a row of units.
fn words(parts: &[String]) -> Vec<String> {
    let is_bracketed = |part: &str| part.starts_with(['(', '[']);
    let (mut cells, mut rest) = (Vec::<String>::new(), parts);
    while let Some(first) = rest.first() {
        let closing = || rest.iter().position(|part| part.contains([')', ']']));
        let last = first.contains(['(', '[']).then(closing).flatten().unwrap_or(0);
        cells.push(rest[..=last].join(" "));
        rest = &rest[last + 1..];
    }
    cells.retain(|cell| !matches!(cell.as_str(), "" | "#" | "%"));
    if cells.iter().all(|cell| is_bracketed(cell)) {
        return cells;
    }
    cells.dedup_by(|unit, name| {
        if is_bracketed(unit) && !name.starts_with(|c: char| c.is_numeric() || "+-−.".contains(c))
        {
            *name = format!("{name} {unit}");
        }
        is_bracketed(unit)
    });
    cells.retain(|cell| !is_bracketed(cell));
    cells
}

/// The separator that turns most of the first lines into numbers.
pub fn separator(text: &str) -> u8 {
    let numeric_share = |row: Row| {
        let numbers = row.cells.iter().filter(|cell| number(cell).is_some()).count();
        let numerals = row.cells.iter().filter(|cell| is_numeral(cell)).count();
        let filled = row.cells.iter().filter(|cell| !cell.is_empty()).count();
        if numerals < 2 { 0 } else { 50 * (numbers + numerals) / filled }
    };
    // `max_by_key` returns the last of equal scores, so the list is reversed.
    let score = |&separator: &u8| {
        rows(text, separator).take(SAMPLED_ROWS).map(numeric_share).sum::<usize>()
    };
    SEPARATORS.into_iter().rev().max_by_key(score).unwrap_or(b',')
}

/// A cell's value, with either decimal mark.
pub fn number(cell: &str) -> Option<f64> {
    let respelled = || cell.replace(',', ".").replace('−', "-").parse().ok();
    cell.parse().ok().or_else(|| if cell.ends_with(',') { None } else { respelled() })
}

/// Whether a cell is meant as a number, including one with grouped digits or in brackets.
pub fn is_numeral(cell: &str) -> bool {
    let is_digit_or_mark = |c: char| c.is_numeric() || ".,'()+-− \u{a0}\u{202f}".contains(c);
    number(cell).is_some()
        || (cell.contains(char::is_numeric) && cell.chars().all(is_digit_or_mark))
}

pub fn is_missing(cell: &str) -> bool {
    ["", "-", "na", "nan", "-nan", "n/a", "#n/a", "null", "none"]
        .iter()
        .any(|word| cell.eq_ignore_ascii_case(word))
}

/// Evidence on whether commas in numbers are decimal marks, since 1,234 could be either.
#[derive(Default)]
pub struct Marks {
    point: Option<(usize, String)>,
    comma: Option<(usize, String)>,
    has_sure_comma: bool,
}

impl Marks {
    pub fn note(&mut self, line: usize, cell: &str) {
        if let Some((whole, fraction)) = cell.trim_start_matches(['+', '-', '−']).split_once(',')
        {
            self.comma.get_or_insert_with(|| (line, cell.to_owned()));
            self.has_sure_comma |=
                fraction.len() != 3 || !(1..=3).contains(&whole.len()) || whole.starts_with('0');
        } else if cell.contains('.') {
            self.point.get_or_insert_with(|| (line, cell.to_owned()));
        }
    }

    pub fn check(&self, expects_comma: bool) -> Outcome {
        match (&self.point, &self.comma) {
            (Some((line, point)), Some((other, comma))) => Err(format!(
                "line {line} has {point:?} but line {other} has {comma:?}; save the file with one \
                 decimal mark and no thousands separators"
            )
            .into()),
            (None, Some((line, comma))) if !self.has_sure_comma && !expects_comma => Err(format!(
                "line {line}: the comma in {comma:?} may be a decimal mark or a thousands separator; \
                 pass --decimal-comma, or save the file without thousands separators"
            )
            .into()),
            _ => Ok(()),
        }
    }
}
