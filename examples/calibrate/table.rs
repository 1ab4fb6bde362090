//! Columns of numbers from a file as people save them.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::dialect::{self, Marks, Row, number};
use crate::layout::{Kind, Layout};
use crate::repeats::{Repeats, listed, remember};
use crate::request::{Request, Role};
use crate::stamps::{Basis, Clock, Stamp, TimeUnit};
use crate::support::Outcome;
use crate::turns::Turns;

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

#[derive(Debug)]
pub struct Column {
    pub role: Role,
    /// Its name in the file.
    pub label: String,
    /// The unit that the header states.
    pub unit: Option<String>,
    pub values: Vec<f64>,
    /// Whether it was found rather than asked for.
    pub is_optional: bool,
    index: usize,
}

/// The columns that were asked for, with the time in seconds.
#[derive(Debug)]
pub struct Table {
    pub columns: Vec<Column>,
    /// Each row's line in the file.
    pub lines: Vec<usize>,
    /// The rows of each value of the run column, or all rows as one run.
    pub runs: Vec<Vec<usize>>,
    pub time_basis: Basis,
    /// What was dropped or assumed on the way.
    pub notes: Vec<String>,
}

impl Table {
    pub fn parse(text: &str, request: &Request<'_>) -> Outcome<Self> {
        let layout = Layout::find(text, request)?;
        let mut reading = Reading::new(&layout, request)?;
        let (mut without_value, mut of_text, mut last_line) = (Vec::new(), Vec::new(), 0);
        let rows =
            dialect::rows(text, layout.separator).filter(|row| row.line > layout.header_line);
        let mut filled_lines = layout.header_line;
        for row in rows {
            (last_line, filled_lines) = (row.line, filled_lines + 1);
            match layout.classify(&row)? {
                Kind::Text => {
                    if !reading.table.lines.is_empty() {
                        let used = reading.table.columns.iter().map(|column| column.index);
                        layout.header.check_repeat(&row, used)?;
                    }
                    of_text.push(row.line);
                }
                _ if !reading.is_picked(&row) => {}
                Kind::Incomplete => without_value.push(row.line),
                Kind::Data => reading.push(row)?,
            }
        }
        let mut table = reading.finish()?;
        table.note_dropped("above the header", layout.header_line.saturating_sub(1), None);
        table.note_dropped("of text", of_text.len(), of_text.first());
        table.note_dropped("with a missing value", without_value.len(), without_value.first());
        table.note_dropped("with nothing in them", last_line - filled_lines, None);
        Ok(table)
    }

    fn note_dropped(&mut self, kind: &str, count: usize, first: Option<&usize>) {
        if count > 0 {
            let place = first.map(|line| format!(", starting on line {line}")).unwrap_or_default();
            self.notes.push(format!("dropped rows {kind}: {count}{place}"));
        }
    }

    pub fn column(&self, role: Role) -> Option<&Column> {
        self.columns.iter().find(|column| column.role == role)
    }

    /// Does without a column that was only found, and says why. For any other that is an error.
    pub fn give_up(&mut self, role: Role, reason: String) -> Outcome {
        let Some(Column { label, is_optional: true, .. }) = self.column(role) else {
            return Err(reason.into());
        };
        self.notes.push(format!("the column {label:?} is not used, because {reason}"));
        self.columns.retain(|column| column.role != role);
        Ok(())
    }
}

/// One `--where`, with the other values that its column has shown.
struct Filter<'a> {
    index: usize,
    value: &'a str,
    others: BTreeSet<String>,
    has_matched: bool,
    refused: usize,
}

/// A table as it grows.
struct Reading<'a> {
    layout: &'a Layout,
    request: &'a Request<'a>,
    table: Table,
    filters: Vec<Filter<'a>>,
    run_column: Option<usize>,
    /// The place in the table's runs of each label.
    run_labels: HashMap<String, usize>,
    marks: Marks,
    time_unit: Option<Result<TimeUnit, String>>,
    clock: Option<Clock>,
    repeats: Repeats,
    turns: Turns,
    /// The row before, with its run.
    last: Option<(Row, usize)>,
}

impl<'a> Reading<'a> {
    fn new(layout: &'a Layout, request: &'a Request<'a>) -> Outcome<Self> {
        let header = &layout.header;
        let column = |&(role, index): &(Role, usize), is_optional| Column {
            role,
            label: header.label(index),
            unit: header.unit(index).map(str::to_owned),
            values: Vec::new(),
            is_optional,
            index,
        };
        let required = layout.required.iter().map(|found| column(found, false));
        let table = Table {
            columns: required
                .chain(layout.optional.iter().map(|found| column(found, true)))
                .collect(),
            lines: Vec::new(),
            runs: Vec::new(),
            time_basis: Basis::Evident,
            notes: Vec::from_iter(layout.assumption.map(String::from)),
        };
        let filter = |(name, value): &'a (String, String)| -> Outcome<_> {
            let index = header.index("--where", name)?;
            Ok(Filter { index, value, others: BTreeSet::new(), has_matched: false, refused: 0 })
        };
        let labelled_unit = || header.time_unit(table.column(Role::Time)?.index);
        let run_column = request.run.map(|name| header.index("--run", name)).transpose()?;
        let is_unused = |&index: &usize| {
            run_column != Some(index) && table.columns.iter().all(|column| column.index != index)
        };
        Ok(Self {
            layout,
            request,
            filters: request.filters.iter().map(filter).collect::<Outcome<_>>()?,
            run_column,
            run_labels: HashMap::new(),
            marks: Marks::default(),
            time_unit: request.time_unit.map(Ok).or_else(labelled_unit),
            clock: None,
            repeats: Repeats::default(),
            turns: Turns::among((0..header.width).filter(is_unused)),
            last: None,
            table,
        })
    }

    fn is_picked(&mut self, row: &Row) -> bool {
        self.filters.iter_mut().all(|filter| {
            let cell = row.cell(filter.index);
            let is_same = same_label(cell) == same_label(filter.value);
            if is_same {
                filter.has_matched = true;
            } else {
                filter.refused += 1;
                remember(&mut filter.others, cell);
            }
            is_same
        })
    }

    fn push(&mut self, row: Row) -> Outcome {
        let mut faults = Vec::new();
        for column in &mut self.table.columns {
            let cell = row.cell(column.index);
            let value = if column.role == Role::Time {
                Stamp::parse(cell).and_then(|stamp| {
                    let first =
                        || Clock::starting_at(stamp, self.time_unit.clone().and_then(Result::ok));
                    self.clock.get_or_insert_with(first).seconds(stamp)
                })
            } else {
                number(cell).filter(|value| value.is_finite())
            };
            match value {
                Some(value) => column.values.push(value),
                None => faults.push((column.role, unreadable(&row, column))),
            }
            if !column.is_optional && number(cell).is_some() {
                self.marks.note(row.line, cell);
            }
        }
        faults.into_iter().try_for_each(|(role, fault)| self.table.give_up(role, fault))?;

        let runs = &mut self.table.runs;
        let run = self.run_column.map_or(0, |index| {
            *self.run_labels.entry(same_label(row.cell(index))).or_insert(runs.len())
        });
        runs.resize_with(runs.len().max(run + 1), Vec::new);
        runs[run].push(self.table.lines.len());
        self.table.lines.push(row.line);

        if let (Some(time), Some((before, its_run))) = (self.table.column(Role::Time), &self.last)
            && *its_run == run
            && matches!(time.values[..], [.., earlier, later] if earlier == later)
        {
            let measured = |index| self.table.columns.iter().any(|column| column.index == index);
            self.repeats.note(before, &row, measured);
        }
        if let Some((before, _)) = &self.last {
            self.turns.note(before, &row);
        }
        self.last = Some((row, run));
        Ok(())
    }

    fn finish(mut self) -> Outcome<Table> {
        self.marks.check(self.request.decimal_comma || self.layout.separator == b';')?;
        if let Some(Filter { index, value, others, .. }) =
            self.filters.iter().find(|f| !f.has_matched)
        {
            let (label, others) = (self.layout.header.label(*index), listed(others));
            return Err(format!(
                "--where: no row has {value:?} in {label:?}, which holds {others}"
            )
            .into());
        }
        if self.table.lines.is_empty() {
            return Err("no row has a number in each of the chosen columns".into());
        }
        for Filter { index, others, refused, .. } in self.filters.iter().filter(|f| f.refused > 0) {
            let (label, others) = (self.layout.header.label(*index), listed(others));
            self.table
                .notes
                .push(format!("--where left out {refused} rows, where {label:?} is {others}"));
        }
        match self.repeats.message(&self.layout.header) {
            Some(message) if self.repeats.are_labelled() => return Err(message.into()),
            Some(message) if self.table.column(Role::Time).is_some() => {
                self.table.give_up(Role::Time, message)?
            }
            _ => {}
        }
        self.table.notes.extend(self.turns.message(&self.layout.header, self.table.lines.len()));
        if let (Some(time), Some(clock)) = (self.table.column(Role::Time), self.clock) {
            let steps = self.table.runs.iter().flat_map(|rows| rows.windows(2));
            let step = median(steps.map(|pair| time.values[pair[1]] - time.values[pair[0]]));
            self.table.time_basis = clock.basis(self.time_unit.as_ref(), step.unwrap_or(0.0));
            if !matches!(self.table.time_basis, Basis::Unknown(_)) {
                self.table.notes.extend(clock.note());
            }
        }
        Ok(self.table)
    }
}

pub fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    let middle = values.len() / 2;
    (!values.is_empty()).then(|| *values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// A label in a form that is the same whatever its case, and for 2 as for 2.0.
fn same_label(cell: &str) -> String {
    number(cell).map_or_else(|| cell.trim().to_lowercase(), |value| value.to_string())
}

fn unreadable(row: &Row, column: &Column) -> String {
    let expected = match column.role {
        Role::Time if column.values.is_empty() => {
            "a time: a number, hours:minutes:seconds, or a stamp such as 2024-03-05T23:59:55.020"
        }
        Role::Time => {
            "a time like those before it: a number, or a stamp such as 2024-03-05T23:59:55.020"
        }
        _ => "a plain, finite number such as -1234.5",
    };
    let (cell, flag) = (quoted(row.cell(column.index)), column.role.flag());
    format!("line {}: {cell} in the {flag} column is not {expected}", row.line)
}

/// A cell for a message: short, and with control characters spelled out.
fn quoted(cell: &str) -> String {
    format!("{:?}", cell.chars().take(40).collect::<String>())
}
