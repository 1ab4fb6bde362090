//! A subset of a log's rows, stored as a range or a list.

use std::ops::Range;

/// Ascending row indices. Most fits use one unbroken stretch, which needs no list.
#[derive(Clone)]
pub(crate) enum Rows {
    Stretch(Range<usize>),
    Listed(Vec<usize>),
}

impl Rows {
    /// Those of the first `count` rows that pass `test`.
    pub(crate) fn matching(count: usize, test: impl Fn(usize) -> bool) -> Self {
        let next = |from: usize, passes: bool| {
            (from..count).find(|&row| test(row) == passes).unwrap_or(count)
        };
        let start = next(0, true);
        let end = next(start, false);
        match next(end, true) {
            resumed if resumed == count => Self::Stretch(start..end),
            resumed => (start..end).chain((resumed..count).filter(|&row| test(row))).collect(),
        }
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Stretch(rows) => rows.len(),
            Self::Listed(rows) => rows.len(),
        }
    }

    /// The log's row at this index in the subset.
    pub(crate) fn at(&self, place: usize) -> usize {
        match self {
            Self::Stretch(rows) => rows.start + place,
            Self::Listed(rows) => rows[place],
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).map(|place| self.at(place))
    }

    /// How many lie before `row`.
    pub(crate) fn before(&self, row: usize) -> usize {
        match self {
            Self::Stretch(rows) => row.clamp(rows.start, rows.end) - rows.start,
            Self::Listed(rows) => rows.partition_point(|&own| own < row),
        }
    }

    /// The rows whose index in the subset passes `test`.
    pub(crate) fn subset(&self, test: impl Fn(usize) -> bool) -> Self {
        match (self, Self::matching(self.len(), test)) {
            (Self::Stretch(rows), Self::Stretch(places)) => {
                Self::Stretch(rows.start + places.start..rows.start + places.end)
            }
            (_, places) => places.iter().map(|place| self.at(place)).collect(),
        }
    }

    /// A column's entries in these rows.
    pub(crate) fn pick(&self, column: &[f64]) -> Vec<f64> {
        match self {
            Self::Stretch(rows) => column[rows.clone()].to_vec(),
            Self::Listed(rows) => rows.iter().map(|&row| column[row]).collect(),
        }
    }
}

impl FromIterator<usize> for Rows {
    fn from_iter<I: IntoIterator<Item = usize>>(rows: I) -> Self {
        Self::Listed(rows.into_iter().collect())
    }
}
