//! Detects repeated time stamps, which suggest that several joints share a file.

use std::collections::BTreeSet;

use crate::dialect::{Row, number};
use crate::header::Header;

/// The most distinct values in a column that names joints. With more, it is a counter or a
/// measurement.
pub const MOST_JOINTS: usize = 64;

/// What the rows with repeated stamps have in common.
#[derive(Default)]
pub struct Repeats {
    /// The line of the first repeat.
    first_line: Option<usize>,
    /// The columns that differ within every pair of rows with the same stamp, and their values.
    labels: Vec<(usize, BTreeSet<String>)>,
}

impl Repeats {
    /// Notes two rows with the same stamp. The `measured` columns cannot name a joint.
    pub fn note(&mut self, before: &Row, row: &Row, measured: impl Fn(usize) -> bool) {
        if self.first_line.is_none() {
            self.first_line = Some(row.line);
            let columns = (0..row.cells.len()).filter(|&index| !measured(index));
            self.labels = columns.map(|index| (index, BTreeSet::new())).collect();
        }
        self.labels.retain_mut(|(index, values)| {
            let cells = [before.cell(*index), row.cell(*index)];
            values.extend(cells.map(str::to_owned));
            cells[0] != cells[1] && is_label(cells[1]) && values.len() <= MOST_JOINTS
        });
    }

    /// Whether a column of labels tells the repeated rows apart.
    pub fn are_labelled(&self) -> bool {
        !self.labels.is_empty()
    }

    /// What to tell the user, if any stamp repeats.
    pub fn message(&self, header: &Header) -> Option<String> {
        let choice = self.labels.first().map(|(index, values)| {
            format!("; column {} ({:?}) holds {}", index + 1, header.label(*index), listed(values))
        });
        Some(format!(
            "line {} repeats the time stamp before it; if the file holds several joints, pick one \
             with --where COL=VALUE{}",
            self.first_line?,
            choice.as_deref().unwrap_or(", and if not, log finer stamps")
        ))
    }
}

/// Whether a cell could name a joint: text or a whole number.
pub fn is_label(cell: &str) -> bool {
    number(cell).is_none_or(|value| value.fract() == 0.0)
}

/// Adds a value to those that a message will offer.
pub fn remember(values: &mut BTreeSet<String>, value: &str) {
    if values.len() < MOST_JOINTS && !values.contains(value) {
        values.insert(value.to_owned());
    }
}

pub fn listed(values: &BTreeSet<String>) -> String {
    values.iter().map(|value| format!("{value:?}")).collect::<Vec<_>>().join(", ")
}
