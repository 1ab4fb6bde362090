//! Detects a file's layout: its header, the wanted columns, and which rows hold data.

use crate::dialect::{self, Row, is_missing, is_numeral, number};
use crate::header::{Header, positions};
use crate::request::{Request, Role};
use crate::support::Outcome;
use crate::units;

/// The number of rows at the top of a file from which its layout is detected.
const HEAD_ROWS: usize = 1000;

/// The index of the column that has each role.
type Columns = Vec<(Role, usize)>;

pub enum Kind {
    Data,
    Incomplete,
    /// Units, a comment, a repeated header or a labelled total.
    Text,
}

pub struct Layout {
    pub separator: u8,
    pub header: Header,
    /// Zero if there is no header.
    pub header_line: usize,
    /// A row needs all `required` columns to count as data. `optional` ones are read if possible.
    pub required: Columns,
    pub optional: Columns,
    pub assumption: Option<&'static str>,
    /// The most cells that a row may have.
    width: usize,
    starts_with_number: bool,
}

impl Layout {
    pub fn find(text: &str, request: &Request<'_>) -> Outcome<Self> {
        let separator = dialect::separator(text);
        let mut head: Vec<Row> = dialect::rows(text, separator).take(HEAD_ROWS).collect();
        let numbers = |row: &Row| row.cells.iter().filter(|cell| is_numeral(cell)).count();
        // Take the median shape of a row as that of the data, so that a title with numbers is
        // ignored.
        let mut shapes: Vec<(usize, usize)> =
            head.iter().map(|row| (numbers(row), row.cells.len())).collect();
        shapes.retain(|&(numbers, _)| numbers >= 2);
        shapes.sort_unstable();
        let no_table = "the file has no rows with two or more numbers; save it as CSV";
        let &(usual_numbers, usual_width) = shapes.get(shapes.len() / 2).ok_or(no_table)?;
        let first_data = head.iter().position(|row| numbers(row) >= usual_numbers).unwrap_or(0);
        for row in &mut head[..first_data] {
            if row.cells.len() != usual_width && row.phrases.len() == usual_width {
                row.cells = std::mem::take(&mut row.phrases);
            }
        }

        let names: Vec<&str> = request.columns.iter().map(|&(_, name)| name).collect();
        let named = || names.iter().filter(|name| name.parse::<usize>().is_err());
        let matches = |row: &&Row| named().filter(|name| !positions(row, name).is_empty()).count();
        let labels =
            || head[..first_data].iter().filter(|row| row.cells.len() >= 2 && numbers(row) == 0);
        // A title may contain the names too, so prefer a row with a cell for each column.
        let spans = |row: &Row| row.line < head[first_data].line && row.cells.len() >= usual_width;
        let best = head.iter().rev().max_by_key(|row| (matches(row), spans(row)));
        let matching = best.filter(|row| matches(row) > 0);
        let data = head.iter().filter(|row| numbers(row) >= 2);
        let cells = data.map(|row| row.width).max().unwrap_or(usual_width);
        if let Some(row) = matching.filter(|row| row.cells.len() > cells) {
            let spaces = " (a name with a space in it needs two spaces on either side)";
            return Err(format!(
                "the header on line {} has {} names but the rows have {cells} cells{}; mend it, or \
                 give every column by number",
                row.line,
                row.cells.len(),
                if separator == b' ' { spaces } else { "" }
            )
            .into());
        }
        let main = matching.or_else(|| labels().find(|row| row.cells.len() >= usual_width));
        let is_beside = |row: &&Row| main.is_some_and(|main| row.line.abs_diff(main.line) == 1);
        let rows = main.into_iter().chain(labels().filter(is_beside)).cloned().collect();
        let header_line = main.map_or(0, |row| row.line);
        let below = head[..first_data].iter().filter(|row| row.line > header_line).cloned();
        let header = Header { rows, below: below.collect(), width: usual_width };

        let is_bare =
            labels().all(|row| row.cells.len() != 2) && matching.is_none() && usual_width == 2;
        let (required, assumption) = if is_bare && names == ["velocity", "effort"] {
            let note = "the file has no header, so its columns are taken as velocity and effort";
            (vec![(Role::Velocity, 0), (Role::Effort, 1)], Some(note))
        } else {
            required_columns(&header, request)?
        };
        // A regressor or weight column may also serve as the time, position or load that it is
        // named.
        let is_free = |&(role, index): &(Role, usize)| {
            let may_share = |other| matches!(other, Role::Regressor(_) | Role::Weight);
            required.iter().all(|&(other, at)| other != role && (at != index || may_share(other)))
        };
        // A header with more names than the rows have cells cannot identify a column.
        let is_aligned = main.is_none_or(|row| row.cells.len() <= cells);
        let roles = request.optional.iter().filter(|_| is_aligned);
        let optional = roles.filter_map(|&role| Some((role, usual(&header, role)?)));
        let (needed, optional): (Columns, Columns) =
            optional.filter(is_free).partition(|(role, _)| request.needed.contains(role));
        let widest = shapes.iter().map(|shape| shape.1).max().unwrap_or(usual_width);
        let named_width = header.rows.iter().map(|row| row.cells.len()).max();
        Ok(Self {
            separator,
            header_line,
            optional,
            required: [required, needed].concat(),
            assumption,
            width: matching.and(named_width).unwrap_or(if separator == b' ' {
                usual_width
            } else {
                widest
            }),
            starts_with_number: has_digits(&head[first_data].cells[0])
                || number(&head[first_data].cells[0]).is_some(),
            header,
        })
    }

    pub fn classify(&self, row: &Row) -> Outcome<Kind> {
        let cells = || self.required.iter().map(|&(_, index)| row.cell(index));
        let first = &row.cells[0];
        let is_labelled = first.starts_with(|c: char| c.is_alphabetic() || "#%/".contains(c))
            && number(first).is_none()
            && !is_missing(first);
        let is_unit = |cell: &str| !is_numeral(cell) && (!has_digits(cell) || units::is_unit(cell));
        if (is_labelled && self.starts_with_number)
            || (cells().all(is_unit) && !cells().all(is_missing))
        {
            return Ok(Kind::Text);
        }
        // With spaces as separators, a missing cell shifts all later ones.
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

fn has_digits(cell: &str) -> bool {
    cell.trim_start_matches(['+', '-', '−']).starts_with(|c: char| c.is_ascii_digit())
}

/// The one column that goes by a usual name for this role.
fn usual(header: &Header, role: Role) -> Option<usize> {
    let mut found = role.usual_names().iter().map(|name| header.find(name));
    found.find(|columns| !columns.is_empty()).filter(|columns| columns.len() == 1).map(|c| c[0])
}

/// The columns that must be there, and what was assumed to find them.
fn required_columns(
    header: &Header,
    request: &Request<'_>,
) -> Outcome<(Columns, Option<&'static str>)> {
    let mut wanted = request.columns.clone();
    let has_time = request.rate.is_some() || wanted.iter().any(|&(role, _)| role == Role::Time);
    let derives = request.may_derive_velocity
        && header.find("velocity").is_empty()
        && usual(header, Role::Position).is_some();
    if derives {
        wanted.retain(|&(role, _)| role != Role::Velocity);
        wanted.insert(0, (Role::Position, "position"));
        wanted.extend((!has_time).then_some((Role::Time, "time")));
    }
    if let Some(time) = wanted.iter_mut().find(|(role, _)| *role == Role::Time)
        && let Some((seconds, nanoseconds)) = time.1.split_once('+')
        && header.find(time.1).is_empty()
    {
        time.1 = seconds;
        wanted.push((Role::Nanoseconds, nanoseconds));
    }
    let locate = |(role, name): (Role, &str)| -> Outcome<_> {
        let by_default = (role == Role::Time && name == "time").then(|| usual(header, role));
        let advice =
            if by_default.is_some() { "\nfor a log with no time, pass --rate HZ" } else { "" };
        let named = || header.index(role.flag(), name).map_err(|error| format!("{error}{advice}"));
        Ok((role, by_default.flatten().map_or_else(named, Ok)?))
    };
    let columns: Vec<_> = wanted.into_iter().map(locate).collect::<Outcome<_>>()?;
    let of_time = columns.iter().filter(|(role, _)| matches!(role, Role::Time | Role::Nanoseconds));
    if let [(_, index)] = of_time.collect::<Vec<_>>()[..] {
        check_whole_time(header, &header.label(*index))?;
    }
    let is_motion = |role: Role| matches!(role, Role::Velocity | Role::Position);
    for &(_, index) in columns.iter().filter(|&&(role, _)| role == Role::Effort) {
        if columns.iter().any(|&(role, other)| is_motion(role) && other == index) {
            let number = index + 1;
            return Err(format!("column {number} cannot be both the motion and the effort").into());
        }
    }
    let note = "the file has no velocity, so it is derived from the position";
    Ok((columns, derives.then_some(note)))
}

/// Refuses one half of a time that is kept in two columns, such as `sec` and `nanosec`.
fn check_whole_time(header: &Header, label: &str) -> Outcome {
    let label = label.to_lowercase();
    for [whole, part] in [["sec", "nanosec"], ["sec", "nsec"], ["secs", "nsecs"]] {
        if let Some(stem) = label.strip_suffix(part).or(label.strip_suffix(whole))
            && [whole, part].iter().all(|end| !header.find(&format!("{stem}{end}")).is_empty())
        {
            let both = format!("{stem}{whole}+{stem}{part}");
            return Err(format!("{label:?} is only half of the time; pass --time {both}").into());
        }
    }
    Ok(())
}
