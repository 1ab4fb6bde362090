//! Detects labels that alternate from row to row, which suggest that several joints share a file.

use std::collections::BTreeMap;

use crate::dialect::Row;
use crate::header::Header;
use crate::repeats::{MOST_JOINTS, is_label, listed};

/// The fewest cycles through all the labels. Fewer may be chance.
const FEWEST_ROUNDS: usize = 8;

/// The share of rows that must keep the order, which allows for lost ones.
const REGULAR_SHARE: f64 = 0.75;

/// A column that may name the joint.
struct Candidate {
    index: usize,
    /// For each label, the label that last followed it.
    next: BTreeMap<String, String>,
    /// The number of rows whose label followed the same label as in the last cycle.
    regular: usize,
}

pub struct Turns(Vec<Candidate>);

impl Turns {
    pub fn among(columns: impl Iterator<Item = usize>) -> Self {
        Self(columns.map(|index| Candidate { index, next: BTreeMap::new(), regular: 0 }).collect())
    }

    pub fn note(&mut self, before: &Row, row: &Row) {
        self.0.retain_mut(|column| {
            let (from, to) = (before.cell(column.index), row.cell(column.index));
            if from != to {
                let last = column.next.insert(from.into(), to.into());
                column.regular += usize::from(last.is_some_and(|last| last == to));
            }
            is_label(to) && column.next.len() <= MOST_JOINTS
        });
    }

    /// What to tell the user, if a column's labels took turns over these many rows.
    pub fn message(&self, header: &Header, rows: usize) -> Option<String> {
        let column = self.0.iter().find(|column| {
            column.regular as f64 > REGULAR_SHARE * rows as f64
                && rows >= FEWEST_ROUNDS * column.next.len()
        })?;
        Some(format!(
            "the rows take turns between {} in column {} ({:?}), and are fitted as one joint; if \
             they are several, pick one with --where COL=VALUE",
            listed(&column.next.keys().cloned().collect()),
            column.index + 1,
            header.label(column.index)
        ))
    }
}
