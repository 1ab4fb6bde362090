//! A grid of charts in one SVG.

use std::ops::Range;
use std::path::Path;

use plotters::coord::Shift;
use plotters::prelude::*;

use super::heat::Heat;
use super::{Outcome, write_file};

/// Okabe and Ito's colours, which readers with colour blindness can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];
pub(super) const FONT: &str = "sans-serif";

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Line,
    Dashed,
    Dots,
}

struct Series {
    label: String,
    style: Style,
    points: Vec<(f64, f64)>,
}

/// One chart. A series with an empty label has no legend entry and takes the last colour again.
pub struct Panel {
    title: String,
    x_label: String,
    y_label: String,
    series: Vec<Series>,
    heat: Option<Heat>,
    /// The extent of the x axis, and each disc's x, y and radius.
    discs: Option<(Range<f64>, Vec<[f64; 3]>)>,
}

impl Panel {
    pub fn new(title: &str, x_label: &str, y_label: &str) -> Self {
        Self {
            title: title.into(),
            x_label: x_label.into(),
            y_label: y_label.into(),
            series: Vec::new(),
            heat: None,
            discs: None,
        }
    }

    /// Puts a heat map behind the series. It sets the extent of both axes.
    pub fn heat(self, heat: Heat) -> Self {
        Self { heat: Some(heat), ..self }
    }

    /// Draws discs to scale, above y = 0 and within `x`. Each is its x, y and radius.
    pub fn discs(self, x: Range<f64>, discs: impl IntoIterator<Item = [f64; 3]>) -> Self {
        let within = discs.into_iter().filter(|disc| x.contains(&disc[0])).collect();
        Self { discs: Some((x, within)), ..self }
    }

    pub fn line(self, label: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.with(label, Style::Line, points)
    }

    pub fn dashed(self, label: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.with(label, Style::Dashed, points)
    }

    pub fn dots(self, label: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.with(label, Style::Dots, points)
    }

    fn with(
        mut self,
        label: &str,
        style: Style,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        let points = points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite()).collect();
        self.series.push(Series { label: label.into(), style, points });
        self
    }

    /// The extent of the data along one axis, widened by these shares below and above.
    fn extent(
        &self,
        coordinate: impl Fn(&(f64, f64)) -> f64,
        below: f64,
        above: f64,
    ) -> Range<f64> {
        let values = || self.series.iter().flat_map(|series| &series.points).map(&coordinate);
        let low = values().reduce(f64::min).unwrap_or(0.0).clamp(-1e300, 1e300);
        let high = values().reduce(f64::max).unwrap_or(0.0).clamp(-1e300, 1e300);
        let size = low.abs().max(high.abs());
        if high - low <= 1e-9 * size || size < 1e-300 {
            let margin = if size < 1e-300 { 1.0 } else { 0.1 * size };
            return low - margin..high + margin;
        }
        low - below * (high - low)..high + above * (high - low)
    }

    fn draw(&self, area: &DrawingArea<SVGBackend<'_>, Shift>) -> Outcome {
        let entries = self.series.iter().filter(|series| !series.label.is_empty()).count();
        // The legend gets room of its own above the data.
        let legend_share =
            (entries as f64 * 20.0 + 20.0) / (f64::from(area.dim_in_pixel().1) - 90.0);
        let headroom =
            if entries == 0 { 0.05 } else { legend_share / (1.0 - legend_share).max(0.3) };
        let (area, x, y) = match (&self.heat, &self.discs) {
            (None, Some((x, _))) => {
                // The margins, labels and caption take 106 pixels across and 87 up.
                let (width, height) = area.dim_in_pixel();
                let aspect = f64::from(height - 87) / f64::from(width - 106);
                (area.clone(), x.clone(), 0.0..(x.end - x.start) * aspect)
            }
            (None, None) => (
                area.clone(),
                self.extent(|point| point.0, 0.01, 0.01),
                self.extent(|point| point.1, 0.05, headroom),
            ),
            (Some(heat), _) => {
                let (map, bar) = area.split_horizontally(area.dim_in_pixel().0 - 95);
                heat.draw_bar(&bar)?;
                (map, heat.x.clone(), heat.y.clone())
            }
        };
        let mut chart = ChartBuilder::on(&area)
            .caption(&self.title, (FONT, 19))
            .margin(10)
            .margin_right(24)
            .x_label_area_size(42)
            .y_label_area_size(72)
            .build_cartesian_2d(x.clone(), y.clone())?;
        chart
            .configure_mesh()
            .x_desc(&self.x_label)
            .y_desc(&self.y_label)
            .x_labels(8)
            .y_labels(8)
            .x_label_formatter(&|value| tick(*value, &x))
            .y_label_formatter(&|value| tick(*value, &y))
            .label_style((FONT, 15))
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .draw()?;
        chart.draw_series(self.heat.iter().flat_map(Heat::rectangles))?;
        let pixels = f64::from(chart.plotting_area().dim_in_pixel().0) / (x.end - x.start);
        for &[x, y, radius] in self.discs.iter().flat_map(|discs| &discs.1) {
            let styles = [COLOURS[5].filled(), COLOURS[0].stroke_width(1)];
            chart.draw_series(
                styles.map(|style| Circle::new((x, y), (radius * pixels).round(), style)),
            )?;
        }
        let mut labelled = 0_usize;
        for series in &self.series {
            labelled += usize::from(!series.label.is_empty());
            let colour = COLOURS[labelled.saturating_sub(1) % COLOURS.len()];
            // Neighbours on one pixel would only make the file larger.
            let mut points = series.points.clone();
            points.dedup_by_key(|point| chart.backend_coord(point));
            let (points, stroke) = (points.into_iter(), colour.stroke_width(2));
            let drawn = match series.style {
                Style::Line => chart.draw_series(LineSeries::new(points, stroke))?,
                Style::Dashed => chart.draw_series(DashedLineSeries::new(points, 7, 5, stroke))?,
                Style::Dots => chart.draw_series(
                    points.map(|point| Circle::new(point, 2, colour.mix(0.7).filled())),
                )?,
            };
            if !series.label.is_empty() {
                drawn
                    .label(&series.label)
                    .legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], stroke));
            }
        }
        if entries > 0 {
            chart
                .configure_series_labels()
                .position(SeriesLabelPosition::UpperLeft)
                .label_font((FONT, 15))
                .background_style(WHITE.mix(0.85))
                .draw()?;
        }
        Ok(())
    }
}

/// An axis label without rounding noise.
pub(super) fn tick(value: f64, axis: &Range<f64>) -> String {
    let value = if value.abs() < 1e-9 * (axis.end - axis.start) { 0.0 } else { value };
    let rounded: f64 = format!("{value:.9e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-3..1e6).contains(&rounded.abs()) {
        format!("{}", rounded + 0.0)
    } else {
        format!("{rounded:e}")
    }
}

/// Draws the panels row by row, `columns` to a row, and writes the picture to `path`.
pub fn save(path: &Path, columns: usize, panels: &[Panel]) -> Outcome {
    let rows = panels.len().div_ceil(columns);
    let (width, height) = if columns == 1 { (900, 340) } else { (560, 440) };
    let mut svg = String::new();
    {
        let root =
            SVGBackend::with_string(&mut svg, (width * columns as u32, height * rows as u32))
                .into_drawing_area();
        root.fill(&WHITE)?;
        for (panel, area) in panels.iter().zip(root.split_evenly((rows, columns))) {
            panel.draw(&area)?;
        }
        root.present()?;
    }
    write_file(path, svg.as_bytes())
}
