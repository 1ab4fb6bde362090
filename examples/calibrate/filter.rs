//! Selects rows by the `--where` conditions.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use crate::dialect::{Row, number};
use crate::header::Header;
use crate::repeats::{listed, remember};
use crate::support::Outcome;

/// One `--where`.
#[derive(Clone)]
pub struct Condition {
    column: String,
    /// `=`, or a comparison of numbers.
    operator: &'static str,
    value: String,
}

impl Condition {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let found = |operator: &&'static str| Some((text.find(operator)?, *operator));
        let with_equals = ["<=", ">=", "="].iter().filter_map(found).min();
        let (at, operator) = with_equals
            .or_else(|| ["<", ">"].iter().filter_map(found).max())
            .ok_or("it must be COL=VALUE, COL<NUMBER or COL>NUMBER, such as joint=wrist")?;
        let (column, value) = (text[..at].into(), text[at + operator.len()..].trim());
        if operator != "=" && number(value).is_none_or(f64::is_nan) {
            return Err("< and > take a number");
        }
        Ok(Self { column, operator, value: value.into() })
    }

    fn holds_for(&self, cell: &str) -> bool {
        if self.operator == "=" {
            return same_label(cell) == same_label(&self.value);
        }
        match number(cell).and_then(|own| own.partial_cmp(&number(&self.value)?)) {
            Some(Ordering::Less) => self.operator.contains('<'),
            Some(Ordering::Equal) => self.operator.contains('='),
            Some(Ordering::Greater) => self.operator.contains('>'),
            None => false,
        }
    }
}

/// A condition applied to one file, with the values that it has rejected.
pub struct Filter<'a> {
    condition: &'a Condition,
    index: usize,
    others: BTreeSet<String>,
    has_matched: bool,
    refused: usize,
}

impl<'a> Filter<'a> {
    pub fn new(condition: &'a Condition, header: &Header) -> Outcome<Self> {
        let index = header.index("--where", &condition.column)?;
        Ok(Self { condition, index, others: BTreeSet::new(), has_matched: false, refused: 0 })
    }

    /// Whether a row belongs to the chosen joint. Only an `=` condition can say that it does not.
    pub fn is_same_joint(&self, row: &Row) -> bool {
        self.condition.operator != "=" || self.condition.holds_for(row.cell(self.index))
    }

    pub fn picks(&mut self, row: &Row) -> bool {
        let cell = row.cell(self.index);
        // An empty cell passes a comparison, since that signal may be logged on separate rows.
        if self.condition.operator != "=" && cell.is_empty() {
            return true;
        }
        let holds = self.condition.holds_for(cell);
        self.has_matched |= holds;
        if !holds {
            self.refused += 1;
            remember(&mut self.others, cell);
        }
        holds
    }

    /// A note on the rows that were left out, or an error if that is all of them.
    pub fn outcome(&self, header: &Header) -> Outcome<Option<String>> {
        let (Condition { operator, value, .. }, label) = (self.condition, header.label(self.index));
        let (wanted, others) = match *operator {
            "=" => (format!("{value:?}"), listed(&self.others)),
            _ => (format!("a number {operator} {value}"), format!("no number {operator} {value}")),
        };
        if !self.has_matched {
            let holds =
                if *operator == "=" { format!(", which holds {others}") } else { "".into() };
            return Err(format!("--where: no row has {wanted} in {label:?}{holds}").into());
        }
        let refused = self.refused;
        Ok((refused > 0)
            .then(|| format!("--where left out {refused} rows, where {label:?} is {others}")))
    }
}

/// Normalises a label, so that case is ignored and 2 equals 2.0.
pub fn same_label(cell: &str) -> String {
    number(cell).map_or_else(|| cell.trim().to_lowercase(), |value| value.to_string())
}
