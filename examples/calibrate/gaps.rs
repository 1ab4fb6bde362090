//! Drops rows that lack a value, or interpolates signals that are logged on separate rows.

use crate::request::Role;
use crate::table::{Table, median};

/// The longest gap that is interpolated, as a multiple of the signal's median time step.
const LONGEST_GAP: f64 = 5.0;

impl Table {
    /// Whether a row has every column that was asked for. A missing value is NaN.
    fn is_complete(&self, row: usize) -> bool {
        self.columns.iter().all(|column| column.is_optional || !column.values[row].is_nan())
    }

    /// Leaves only complete rows, and returns the lines of those that were lost.
    ///
    /// Where most efforts have no motion beside them, the other signals are first interpolated to
    /// the efforts' times. The effort jumps at each reversal, so it is never interpolated itself.
    pub fn close_gaps(&mut self, turn: Option<f64>) -> Vec<usize> {
        let rows = 0..self.lines.len();
        let efforts = self
            .column(Role::Effort)
            .map_or(0, |column| column.values.iter().filter(|value| !value.is_nan()).count());
        let complete = rows.clone().filter(|&row| self.is_complete(row)).count();
        let takes_turns = 2 * complete < efforts && self.column(Role::Time).is_some();
        if takes_turns {
            self.interpolate(turn);
            let note =
                "the signals are on separate rows, so they were interpolated to the effort's times";
            self.notes.push(note.into());
        }
        let kept: Vec<bool> = rows.clone().map(|row| self.is_complete(row)).collect();
        let lost =
            rows.filter(|&row| !kept[row] && !takes_turns).map(|row| self.lines[row]).collect();
        self.runs.iter_mut().for_each(|run| run.retain(|&row| kept[row]));
        self.runs.retain(|run| !run.is_empty());
        lost
    }

    fn interpolate(&mut self, turn: Option<f64>) {
        let time = self.column(Role::Time).map(|column| column.values.clone()).unwrap_or_default();
        let effort =
            self.column(Role::Effort).map(|column| column.values.clone()).unwrap_or_default();
        for column in
            self.columns.iter_mut().filter(|it| ![Role::Time, Role::Effort].contains(&it.role))
        {
            // Fill only one row between two readings of the motion. More would turn its derivative
            // into a staircase.
            let is_motion =
                [Role::Position, Role::Velocity].contains(&column.role) && !column.is_optional;
            let (turn, values) =
                (turn.filter(|_| column.role == Role::Position), &mut column.values);
            let [low, high] =
                [f64::min, f64::max].map(|pick| values.iter().copied().fold(f64::NAN, pick));
            let range = high - low;
            for run in &self.runs {
                let known: Vec<usize> =
                    (0..run.len()).filter(|&k| !(values[run[k]] + time[run[k]]).is_nan()).collect();
                let step = |pair: &[usize]| time[run[pair[1]]] - time[run[pair[0]]];
                let longest = LONGEST_GAP * median(known.windows(2).map(step)).unwrap_or(0.0);
                for pair in
                    known.windows(2).filter(|pair| step(pair) > 0.0 && step(pair) <= longest)
                {
                    let (from, to) = (run[pair[0]], run[pair[1]]);
                    let rise = values[to] - values[from];
                    let rise = turn.map_or(rise, |turn| rise - turn * (rise / turn).round());
                    // A jump of over half the range is a wrapped angle. Do not smooth it, so that
                    // the fit can report it.
                    if is_motion && 2.0 * rise.abs() > range {
                        continue;
                    }
                    let between =
                        run[pair[0] + 1..pair[1]].iter().filter(|&&row| !effort[row].is_nan());
                    for &row in between.take(if is_motion { 1 } else { usize::MAX }) {
                        values[row] = values[from] + rise * (time[row] - time[from]) / step(pair);
                    }
                }
            }
        }
    }
}
