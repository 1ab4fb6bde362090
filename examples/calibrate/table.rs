//! Reads a CSV or similar file into columns of numbers.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::dialect::{self, Marks, Row, is_missing, number};
use crate::filter::{Filter, same_label};
use crate::layout::{Kind, Layout};
use crate::repeats::Repeats;
use crate::request::{Request, Role};
use crate::stamps::{Basis, Clock, Stamp, TimeUnit};
use crate::support::Outcome;
use crate::turns::Turns;

/// The largest file that is read, in bytes. The whole file is held in memory.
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
    // A pipe reports no size, so limit the read as well.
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
    /// The value at each row, or NaN if it is missing. Such rows belong to no [run](Table::runs).
    pub values: Vec<f64>,
    /// Whether it was found by its name, and not requested by a flag.
    pub is_optional: bool,
    index: usize,
    factor: f64,
}

impl Column {
    /// The unit of the values: the header's, unless `--scale` has changed more than their sign.
    pub fn unit_of_values(&self) -> Option<&str> {
        self.unit.as_deref().filter(|_| self.factor.abs() == 1.0)
    }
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
        let (mut of_text, mut last_line) = (Vec::new(), 0);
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
                _ if !reading.filters.iter_mut().all(|filter| filter.picks(&row)) => {
                    // Under `--rate`, a row outside a range still advances the time. Another
                    // joint's does not.
                    if reading.filters.iter().all(|filter| filter.is_same_joint(&row)) {
                        reading.tick(&row);
                    }
                }
                kind => reading.push(row, matches!(kind, Kind::Data))?,
            }
        }
        let (mut table, without_value) = reading.finish()?;
        table.note_dropped("above the header", layout.header_line.saturating_sub(1), None);
        table.note_dropped("of text", of_text.len(), of_text.first());
        table.note_dropped("with a missing value", without_value.len(), without_value.first());
        table.note_dropped("with nothing in them", last_line - filled_lines, None);
        Ok(table)
    }

    /// Adds a time that the file does not have.
    fn add_time(&mut self, values: Vec<f64>) {
        let (role, label, index) = (Role::Time, "time".into(), usize::MAX);
        self.columns.push(Column {
            role,
            label,
            unit: None,
            values,
            is_optional: false,
            index,
            factor: 1.0,
        });
    }

    /// Frees the numbers, and keeps the names and units.
    pub fn forget_rows(&mut self) {
        (self.lines, self.runs) = Default::default();
        self.columns.iter_mut().for_each(|column| column.values = Vec::new());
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

    /// Drops an optional column with a note that gives `reason`. For a required one, that is an
    /// error.
    pub fn give_up(&mut self, role: Role, reason: String) -> Outcome {
        let Some(Column { label, is_optional: true, .. }) = self.column(role) else {
            return Err(reason.into());
        };
        self.notes.push(format!("the column {label:?} is not used, because {reason}"));
        self.columns.retain(|column| column.role != role);
        Ok(())
    }
}

/// The state of a table while its rows are read.
struct Reading<'a> {
    layout: &'a Layout,
    request: &'a Request<'a>,
    table: Table,
    filters: Vec<Filter<'a>>,
    run_column: Option<usize>,
    /// The index in the table's runs for each label of the run column.
    run_labels: HashMap<String, usize>,
    marks: Marks,
    time_unit: Option<Result<TimeUnit, String>>,
    /// The index of the column that holds the part of a second, with its unit.
    nanoseconds: Option<(usize, TimeUnit)>,
    /// How many rows each run has had so far, from which `--rate` gives the time.
    run_ticks: Vec<f64>,
    /// That time in seconds, at each row of the table.
    ticks: Vec<f64>,
    clock: Option<Clock>,
    repeats: Repeats,
    turns: Turns,
    /// The complete row before, with its run and its time.
    last: Option<(Row, usize, Option<f64>)>,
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
            factor: 1.0,
        };
        let required = layout.required.iter().map(|found| column(found, false));
        let mut table = Table {
            columns: required
                .chain(layout.optional.iter().map(|found| column(found, true)))
                .collect(),
            lines: Vec::new(),
            runs: Vec::new(),
            time_basis: Basis::Evident,
            notes: Vec::from_iter(layout.assumption.map(String::from)),
        };
        for (name, factor) in request.scales {
            let index = header.index("--scale", name)?;
            let mut scaled =
                table.columns.iter_mut().filter(|column| column.index == index).peekable();
            scaled.peek().ok_or(format!("--scale: the column {name:?} is not used by the fit"))?;
            scaled.for_each(|column| column.factor *= factor);
        }
        // The two parts of a time are read together, as one count of nanoseconds.
        let unit_of = |index| header.time_unit(index).and_then(Result::ok).unwrap_or(TimeUnit::Ns);
        let nanoseconds = table.column(Role::Nanoseconds).map(|it| (it.index, unit_of(it.index)));
        if nanoseconds.is_some_and(|(_, unit)| unit == TimeUnit::S) {
            return Err("--time: give the whole seconds first, as in sec+nanosec".into());
        }
        table.columns.retain(|column| column.role != Role::Nanoseconds);
        let labelled_unit = || header.time_unit(table.column(Role::Time)?.index);
        let run_column = request.run.map(|name| header.index("--run", name)).transpose()?;
        let is_unused = |&index: &usize| {
            run_column != Some(index) && table.columns.iter().all(|column| column.index != index)
        };
        Ok(Self {
            layout,
            request,
            filters: request
                .filters
                .iter()
                .map(|it| Filter::new(it, header))
                .collect::<Outcome<_>>()?,
            run_column,
            run_labels: HashMap::new(),
            marks: Marks::default(),
            time_unit: nanoseconds
                .map(|_| TimeUnit::Ns)
                .or(request.time_unit)
                .map(Ok)
                .or_else(labelled_unit),
            nanoseconds,
            run_ticks: Vec::new(),
            ticks: Vec::new(),
            clock: None,
            repeats: Repeats::default(),
            turns: Turns::among((0..header.width).filter(is_unused)),
            last: None,
            table,
        })
    }

    /// Advances the row count of this row's run, and returns the run's index.
    fn tick(&mut self, row: &Row) -> usize {
        let next = self.run_ticks.len();
        let run = self
            .run_column
            .map_or(0, |index| *self.run_labels.entry(same_label(row.cell(index))).or_insert(next));
        self.run_ticks.resize(next.max(run + 1), 0.0);
        self.run_ticks[run] += 1.0;
        run
    }

    /// Adds a row. In an incomplete row, an unreadable cell becomes NaN and is no error.
    fn push(&mut self, row: Row, is_complete: bool) -> Outcome {
        let mut faults = Vec::new();
        for column in &mut self.table.columns {
            let cell = row.cell(column.index);
            let value = if column.role == Role::Time {
                let in_parts = |(index, unit)| Stamp::of_parts(cell, row.cell(index), unit);
                self.nanoseconds.map_or_else(|| Stamp::parse(cell), in_parts).and_then(|stamp| {
                    let first =
                        || Clock::starting_at(stamp, self.time_unit.clone().and_then(Result::ok));
                    self.clock.get_or_insert_with(first).seconds(stamp)
                })
            } else {
                number(cell).filter(|value| value.is_finite())
            };
            match value {
                Some(value) => column.values.push(column.factor * value),
                None if !is_complete || is_missing(cell) => column.values.push(f64::NAN),
                None => faults.push((column.role, unreadable(&row, column))),
            }
            if !column.is_optional && number(cell).is_some() {
                self.marks.note(row.line, cell);
            }
        }
        faults.into_iter().try_for_each(|(role, fault)| self.table.give_up(role, fault))?;

        let (run, runs) = (self.tick(&row), &mut self.table.runs);
        self.ticks.extend(self.request.rate.map(|rate| (self.run_ticks[run] - 1.0) / rate));
        runs.resize_with(runs.len().max(run + 1), Vec::new);
        runs[run].push(self.table.lines.len());
        self.table.lines.push(row.line);

        if !is_complete {
            return Ok(());
        }
        let time = self.table.column(Role::Time).and_then(|time| time.values.last().copied());
        if let Some((before, its_run, its_time)) = &self.last {
            if time.is_some() && (*its_run, *its_time) == (run, time) {
                let measured = |index| {
                    self.nanoseconds.is_some_and(|(own, _)| own == index)
                        || self.table.columns.iter().any(|column| column.index == index)
                };
                self.repeats.note(before, &row, measured);
            }
            self.turns.note(before, &row);
        }
        self.last = Some((row, run, time));
        Ok(())
    }

    /// The table, and the lines of the rows that lack a value.
    fn finish(mut self) -> Outcome<(Table, Vec<usize>)> {
        self.marks.check(self.request.decimal_comma || self.layout.separator == b';')?;
        for filter in &self.filters {
            self.table.notes.extend(filter.outcome(&self.layout.header)?);
        }
        if self.request.rate.is_some() {
            self.table.add_time(std::mem::take(&mut self.ticks));
        }
        let without_value = self.table.close_gaps(self.request.turn);
        if self.table.runs.is_empty() {
            return Err("no row has a number in each of the chosen columns".into());
        }
        for role in self.request.optional.iter().copied() {
            let lacks =
                |&&row: &&usize| self.table.column(role).is_some_and(|it| it.values[row].is_nan());
            if let Some(&row) = self.table.runs.iter().flatten().find(lacks) {
                self.table
                    .give_up(role, format!("line {} has no value in it", self.table.lines[row]))?;
            }
        }
        match self.repeats.message(&self.layout.header) {
            Some(message) if self.repeats.are_labelled() => return Err(message.into()),
            Some(message) if self.table.column(Role::Time).is_some() => {
                self.table.give_up(Role::Time, message)?
            }
            _ => {}
        }
        self.table.notes.extend(self.turns.message(&self.layout.header, self.table.lines.len()));
        if let (Some(time), Some(clock)) = (self.table.column(Role::Time), &self.clock) {
            let steps = self.table.runs.iter().flat_map(|rows| rows.windows(2));
            let step = median(steps.map(|pair| time.values[pair[1]] - time.values[pair[0]]));
            self.table.time_basis = clock.basis(self.time_unit.as_ref(), step.unwrap_or(0.0));
            if !matches!(self.table.time_basis, Basis::Unknown(_)) {
                self.table.notes.extend(clock.note());
            }
        }
        Ok((self.table, without_value))
    }
}

pub fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    let middle = values.len() / 2;
    (!values.is_empty()).then(|| *values.select_nth_unstable_by(middle, f64::total_cmp).1)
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
