//! A grid of coloured cells, and the bar that explains the colours.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::prelude::*;

use super::Outcome;
use super::plot::{FONT, tick};

const CELLS: u32 = 72;

/// A function of two variables, as the background of a panel.
pub struct Heat {
    label: String,
    pub(super) x: Range<f64>,
    pub(super) y: Range<f64>,
    values: Range<f64>,
    /// Each cell's opposite corners, and its value.
    cells: Vec<([(f64, f64); 2], f64)>,
}

/// The point this many cells into a range.
fn along(range: &Range<f64>, cells: f64) -> f64 {
    range.start + (range.end - range.start) * cells / f64::from(CELLS)
}

impl Heat {
    /// Takes `value` at the middle of each cell. A cell without one stays blank.
    pub fn sample(
        label: &str,
        x: Range<f64>,
        y: Range<f64>,
        value: impl Fn(f64, f64) -> Outcome<Option<f64>>,
    ) -> Outcome<Self> {
        let mut cells = Vec::new();
        for cell in 0..CELLS * CELLS {
            let (column, row) = (f64::from(cell % CELLS), f64::from(cell / CELLS));
            let point = |offset| (along(&x, column + offset), along(&y, row + offset));
            let middle = point(0.5);
            cells.extend(value(middle.0, middle.1)?.map(|value| ([point(0.0), point(1.0)], value)));
        }
        let extreme = |pick| cells.iter().map(|cell| cell.1).reduce(pick).unwrap_or(0.0);
        let values = extreme(f64::min as fn(f64, f64) -> f64)..extreme(f64::max);
        Ok(Self { label: label.into(), x, y, values, cells })
    }

    /// From pale yellow to dark red, so that lightness alone tells the value.
    fn colour(&self, value: f64) -> ShapeStyle {
        let share = (value - self.values.start) / (self.values.end - self.values.start);
        HSLColor(0.15 * (1.0 - share), 0.9, 0.8 - 0.55 * share).filled()
    }

    pub(super) fn rectangles(&self) -> impl Iterator<Item = Rectangle<(f64, f64)>> {
        self.cells.iter().map(|&(corners, value)| Rectangle::new(corners, self.colour(value)))
    }

    pub(super) fn draw_bar(&self, area: &DrawingArea<SVGBackend<'_>, Shift>) -> Outcome {
        let mut bar = ChartBuilder::on(area)
            .margin_top(38)
            .margin_bottom(52)
            .margin_right(10)
            .right_y_label_area_size(64)
            .build_cartesian_2d(0.0..1.0, self.values.clone())?;
        bar.configure_mesh()
            .disable_mesh()
            .y_desc(&self.label)
            .y_labels(6)
            .y_label_formatter(&|value| tick(*value, &self.values))
            .label_style((FONT, 15))
            .draw()?;
        bar.draw_series((0..CELLS).map(f64::from).map(|cell| {
            let (low, high) = (along(&self.values, cell), along(&self.values, cell + 1.0));
            Rectangle::new([(0.0, low), (1.0, high)], self.colour(low))
        }))?;
        Ok(())
    }
}
