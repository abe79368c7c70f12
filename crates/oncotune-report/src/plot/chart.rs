//! A canvas with axes, which kuva lays out, and marks placed by value.

use std::sync::Arc;

use kuva::render::axis::{add_axes_and_grid, add_labels_and_title};
use kuva::render::layout::{AxisLabelOverlap, ComputedLayout, Layout, TickFormat};
use kuva::render::render_utils::auto_nice_range;

use super::canvas::{Canvas, Font, MARGIN, Point, TEXT_SIZE, WIDTH, fitted, text_width};
use super::style::{GREY, Style};
use super::{Svg, is_drawable};

const TICKS: usize = 5;
/// The room below the plot, for the ticks and the label.
const FOOT: f64 = 46.0;
pub(super) const HEIGHT: f64 = 240.0;

pub(super) struct Axis {
    label: String,
    range: (f64, f64),
}

impl Axis {
    pub(super) fn new(label: &str, low: f64, high: f64) -> Self {
        let slack = 1e-6 * low.abs().max(1e-9);
        let range = if high - low > slack {
            (low, high)
        } else {
            (low - 0.1 * low.abs().max(1.0), high + 0.1 * high.abs().max(1.0))
        };
        Self { label: label.into(), range }
    }

    pub(super) fn unit(label: &str) -> Self {
        Self::new(label, 0.0, 1.0)
    }

    /// An axis between round numbers that holds all of the values.
    pub(super) fn holding(label: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = extent(values).unwrap_or((0.0, 1.0));
        let (low, high) = Self::new(label, low, high).range;
        let (low, high) = auto_nice_range(low, high, TICKS);
        Self::new(label, low, high)
    }
}

/// The least and greatest of the values that can be drawn.
pub(super) fn extent(values: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
    let ranges = values.into_iter().filter(|&value| is_drawable(value)).map(|value| (value, value));
    ranges.reduce(|(low, high), (value, _)| (low.min(value), high.max(value)))
}

/// Writes all the ticks of an axis in one unit.
fn tick_format((from, to): (f64, f64)) -> TickFormat {
    // Narrowing to `f32` drops the noise that a sum of steps leaves in the last digits.
    TickFormat::Custom(Arc::new(move |value| match from.abs().max(to.abs()) {
        _ if value == 0.0 => "0".into(),
        1e-3..1e4 => (value as f32).to_string(),
        1e4..1e6 => format!("{}k", (value / 1e3) as f32),
        1e6..1e10 => format!("{}M", (value / 1e6) as f32),
        _ => format!("{value:.1e}"),
    }))
}

pub(super) struct Chart {
    pub canvas: Canvas,
    frame: ComputedLayout,
}

impl Chart {
    /// Two numeric axes, below what the canvas holds already.
    pub(super) fn new(canvas: Canvas, x: Axis, y: Axis, height: f64) -> Self {
        let layout = Layout::new(x.range, y.range).with_y_label(y.label).with_ticks(TICKS);
        Self::with_layout(canvas, layout, &x.label, height)
    }

    /// A numeric axis and named rows. Row `i` is at the height `i`, from the top down.
    ///
    /// `beside` is the room to keep at the right, for [`Self::annotate`].
    pub(super) fn with_rows(canvas: Canvas, x: Axis, names: &[&str], row_height: f64, beside: f64) -> Self {
        let names: Vec<String> = names.iter().map(|name| fitted(name, TEXT_SIZE, 165.0)).collect();
        let widest = names.iter().map(|name| text_width(name, TEXT_SIZE)).fold(0.0, f64::max);
        let mut layout = Layout::new(x.range, (names.len() as f64 - 0.5, -0.5)).with_y_categories(Vec::new());
        let (left, right) = (2.0 * MARGIN + widest, beside.max(22.0));
        layout = layout.with_force_margins(left, right).with_ticks(((WIDTH - left - right) / 55.0) as usize);
        let mut chart = Self::with_layout(canvas, layout, &x.label, row_height * names.len() as f64);
        for (row, name) in names.iter().enumerate() {
            let (left, y) = chart.at((x.range.0, row as f64));
            chart.canvas.text((left - 6.0, y), name, Font::RIGHT);
        }
        chart
    }

    fn with_layout(mut canvas: Canvas, mut layout: Layout, x_label: &str, height: f64) -> Self {
        let top = canvas.grow(6.0 + height + FOOT) + 6.0;
        (layout.x_axis_min, layout.x_axis_max) = (Some(layout.x_range.0), Some(layout.x_range.1));
        (layout.y_axis_min, layout.y_axis_max) = (Some(layout.y_range.0), Some(layout.y_range.1));
        // The rows run downwards, but kuva needs a rising range to lay them out.
        layout.y_range = (layout.y_range.0.min(layout.y_range.1), layout.y_range.0.max(layout.y_range.1));
        (layout.x_tick_format, layout.y_tick_format) =
            (tick_format(layout.x_range), tick_format(layout.y_range));
        layout.force_margin_right.get_or_insert(22.0);
        layout.theme.grid_color = "#e6eaee".into();
        (layout.theme.axis_color, layout.theme.tick_color) = (GREY.into(), GREY.into());
        let layout = layout
            .with_width(WIDTH)
            .with_height(canvas.scene.height)
            .with_force_margins_y(top, FOOT)
            .with_tick_size(TEXT_SIZE)
            .with_label_size(TEXT_SIZE)
            .with_x_label_overlap(AxisLabelOverlap::Thin);
        let frame = ComputedLayout::from_layout(&layout);
        add_axes_and_grid(&mut canvas.scene, &frame, &layout);
        add_labels_and_title(&mut canvas.scene, &frame, &layout);

        let label = fitted(x_label, TEXT_SIZE, WIDTH - 2.0 * MARGIN);
        let rightmost = WIDTH - MARGIN - text_width(&label, TEXT_SIZE) / 2.0;
        let centre = (frame.margin_left + frame.plot_width() / 2.0).min(rightmost).max(WIDTH - rightmost);
        canvas.text((centre, top + height + 34.0), &label, Font::CENTRED);
        Self { canvas, frame }
    }

    /// Where a pair of values falls on the canvas. One beyond an axis is held at its end.
    pub(super) fn at(&self, (x, y): Point) -> Point {
        let share = |value: f64, (from, to): (f64, f64)| ((value - from) / (to - from)).clamp(0.0, 1.0);
        let frame = &self.frame;
        (
            frame.margin_left + share(x, frame.x_range) * frame.plot_width(),
            frame.margin_top + (1.0 - share(y, frame.y_range)) * frame.plot_height(),
        )
    }

    /// The points on the canvas, less those that add nothing to a line through them.
    fn thinned(&self, points: impl IntoIterator<Item = Point>) -> Vec<Point> {
        let drawable = points.into_iter().filter(|&(x, y)| is_drawable(x) && is_drawable(y));
        let points: Vec<Point> = drawable.map(|point| self.at(point)).collect();
        let mut kept = Vec::new();
        for column in points.chunk_by(|a, b| a.0 as u32 == b.0 as u32) {
            let by_height = |a: &usize, b: &usize| column[*a].1.total_cmp(&column[*b].1);
            let extremes = [(0..column.len()).min_by(by_height), (0..column.len()).max_by(by_height)];
            let mut places = [0, extremes[0].unwrap_or(0), extremes[1].unwrap_or(0), column.len() - 1];
            places.sort_unstable();
            kept.extend(places.map(|place| column[place]));
        }
        kept.dedup_by(|a, b| (a.0 - b.0).abs() < 0.25 && (a.1 - b.1).abs() < 0.25);
        kept
    }

    pub(super) fn line(&mut self, points: impl IntoIterator<Item = Point>, style: Style) {
        self.canvas.line(&self.thinned(points), style);
    }

    /// Shades between two heights at each place: `(x, low, high)`.
    pub(super) fn band(&mut self, points: &[(f64, f64, f64)], colour: &str) {
        let (lows, highs) = (points.iter().map(|p| (p.0, p.1)), points.iter().rev().map(|p| (p.0, p.2)));
        self.canvas.polygon(&self.thinned(lows.chain(highs)), colour, 0.15);
    }

    pub(super) fn dots(
        &mut self,
        points: impl IntoIterator<Item = Point>,
        radius: f64,
        fill: &str,
        opacity: f64,
    ) {
        let drawable = points.into_iter().filter(|&(x, y)| is_drawable(x) && is_drawable(y));
        let points: Vec<Point> = drawable.map(|point| self.at(point)).collect();
        self.canvas.dots(points, radius, fill, opacity);
    }

    /// Fills the rectangle between two corners.
    pub(super) fn bar(&mut self, from: Point, to: Point, fill: &str) {
        let ((x0, y0), (x1, y1)) = (self.at(from), self.at(to));
        self.canvas.rectangle((x0.min(x1), y0.min(y1)), ((x1 - x0).abs(), (y1 - y0).abs()), fill);
    }

    /// A line of reference from top to bottom.
    pub(super) fn rule(&mut self, x: f64) {
        self.line([(x, self.frame.y_range.0), (x, self.frame.y_range.1)], Style::REFERENCE);
    }

    /// Writes at the right of a row.
    pub(super) fn annotate(&mut self, row: f64, text: &str) {
        let (_, y) = self.at((0.0, row));
        self.canvas.text((WIDTH - MARGIN, y), text, Font { size: 11, colour: GREY, ..Font::RIGHT });
    }

    pub(super) fn finish(self) -> Svg {
        self.canvas.finish()
    }
}
