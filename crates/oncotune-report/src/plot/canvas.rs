//! A page of fixed width that grows downwards, drawn with kuva's primitives.

use std::fmt::Write;

use kuva::backend::svg::SvgBackend;
use kuva::render::layout::{ComputedLayout, Layout};
pub(super) use kuva::render::render::TextAnchor as Anchor;
use kuva::render::render::{PathData, Primitive, Scene};

use super::Svg;
use super::style::{INK, Style};
use crate::words::shortened;

/// Narrow enough for its text to be legible on a phone.
pub(super) const WIDTH: f64 = 400.0;
pub(super) const MARGIN: f64 = 8.0;
pub(super) const TEXT_SIZE: u32 = 12;
const LINE_HEIGHT: f64 = 17.0;

pub(super) type Point = (f64, f64);

/// The width of a text in DejaVu Sans, the widest of the fonts that a reader may get.
pub(super) fn text_width(text: &str, size: u32) -> f64 {
    // kuva measures text only as it lays out an axis.
    let axis = Layout::new((0.0, 1.0), (0.0, 1.0)).with_y_categories(vec![text.into()]).with_tick_size(size);
    let wide_letters = text.chars().filter(|&letter| letter >= '\u{2e80}').count();
    ComputedLayout::from_layout(&axis).y_tick_label_px + 0.5 * f64::from(size) * wide_letters as f64
}

/// A text on one line, shortened until it is no wider than `width`.
pub(super) fn fitted(text: &str, size: u32, width: f64) -> String {
    let text =
        shortened(text, 100).replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
    let mut lengths = (2..=text.chars().count()).rev().map(|most| shortened(&text, most));
    lengths.find(|text| text_width(text, size) <= width).unwrap_or_else(|| shortened(&text, 1))
}

/// How a piece of text is set.
#[derive(Clone, Copy)]
pub(super) struct Font {
    pub size: u32,
    pub anchor: Anchor,
    pub colour: &'static str,
    pub bold: bool,
    /// Degrees clockwise.
    pub angle: Option<f64>,
}

impl Font {
    pub(super) const LEFT: Self =
        Self { size: TEXT_SIZE, anchor: Anchor::Start, colour: INK, bold: false, angle: None };
    pub(super) const CENTRED: Self = Self { anchor: Anchor::Middle, ..Self::LEFT };
    pub(super) const RIGHT: Self = Self { anchor: Anchor::End, ..Self::LEFT };
}

/// What a legend shows beside a label.
#[derive(Clone, Copy)]
pub(super) enum Key {
    Line(Style),
    Patch(&'static str),
}

pub(super) struct Canvas {
    pub scene: Scene,
    title: String,
}

impl Canvas {
    pub(super) fn new(title: &str) -> Self {
        Self::with_width(title, WIDTH)
    }

    pub(super) fn with_width(title: &str, width: f64) -> Self {
        let mut scene = Scene::new(width, 30.0);
        scene.font_family = Some("DejaVu Sans, Arial, Helvetica, sans-serif".into());
        scene.text_color = Some(INK.into());
        // Bold letters are wider than those that are measured.
        let mut canvas = Self { scene, title: fitted(title, 14, (width - 2.0 * MARGIN) / 1.17) };
        canvas.text((MARGIN, 14.0), &canvas.title.clone(), Font { size: 14, bold: true, ..Font::LEFT });
        canvas
    }

    /// Adds room at the bottom, and gives its top.
    pub(super) fn grow(&mut self, height: f64) -> f64 {
        self.scene.height += height;
        self.scene.height - height
    }

    /// Adds a legend at the bottom, on as many lines as it needs.
    pub(super) fn legend<'a>(&mut self, entries: impl IntoIterator<Item = (&'a str, Key)>) {
        let (mut x, mut y) = (f64::INFINITY, 0.0);
        for (label, key) in entries {
            let key_width = if matches!(key, Key::Line(_)) { 28.0 } else { 16.0 };
            let label = fitted(label, TEXT_SIZE, self.scene.width - 2.0 * MARGIN - key_width);
            let width = key_width + text_width(&label, TEXT_SIZE);
            if x + width > self.scene.width - MARGIN {
                (x, y) = (MARGIN, self.grow(LINE_HEIGHT) + 6.0);
            }
            match key {
                Key::Line(style) => self.line(&[(x, y), (x + 23.0, y)], style),
                Key::Patch(fill) => self.rectangle((x, y - 5.5), (11.0, 11.0), fill),
            }
            self.text((x + key_width, y), &label, Font::LEFT);
            x += width + 14.0;
        }
    }

    /// Writes one line of text, centred vertically on the point.
    pub(super) fn text(&mut self, (x, y): Point, text: &str, font: Font) {
        let Font { size, anchor, colour, bold, angle } = font;
        let (sin, cos) = angle.unwrap_or(0.0).to_radians().sin_cos();
        let drop = 0.35 * f64::from(size);
        let (x, y) = ((x - drop * sin).round(), (y + drop * cos).round());
        // kuva would read a pair of dollar signs as a formula.
        let content = text.replace('$', "\\$");
        self.scene.add(Primitive::Text {
            x,
            y,
            content,
            size,
            anchor,
            rotate: angle,
            bold,
            color: Some(colour.into()),
        });
    }

    pub(super) fn rectangle(&mut self, (x, y): Point, (width, height): Point, fill: &str) {
        let fill = fill.into();
        self.scene.add(Primitive::Rect {
            x,
            y,
            width,
            height,
            fill,
            stroke: None,
            stroke_width: None,
            opacity: None,
        });
    }

    pub(super) fn dots(
        &mut self,
        points: impl IntoIterator<Item = Point>,
        radius: f64,
        fill: &str,
        opacity: f64,
    ) {
        let (cx, cy) = points.into_iter().map(|(x, y)| (x.round(), y.round())).unzip();
        let (fill, fill_opacity) = (fill.into(), (opacity < 1.0).then_some(opacity));
        self.scene.add(Primitive::CircleBatch {
            cx,
            cy,
            r: radius,
            fill,
            fill_opacity,
            stroke: None,
            stroke_width: None,
        });
    }

    pub(super) fn line(&mut self, points: &[Point], style: Style) {
        self.path(points, style, "none", None);
    }

    pub(super) fn polygon(&mut self, points: &[Point], fill: &str, opacity: f64) {
        self.path(points, Style::solid("none", 0.0), fill, Some(opacity));
    }

    fn path(&mut self, points: &[Point], style: Style, fill: &str, opacity: Option<f64>) {
        let mut d = String::new();
        for (x, y) in points {
            write!(d, "{}{x:.1} {y:.1}", if d.is_empty() { 'M' } else { 'L' })
                .expect("a string takes any text");
        }
        self.scene.add(Primitive::Path(Box::new(PathData {
            d,
            fill: Some(fill.into()),
            stroke: style.colour.into(),
            stroke_width: style.width,
            opacity,
            stroke_dasharray: style.dashes.map(String::from),
        })));
    }

    pub(super) fn finish(mut self) -> Svg {
        self.scene.height = self.scene.height.ceil();
        let Scene { width, height, .. } = self.scene;
        let Ok(label) = askama::filters::escape(&self.title, askama::filters::Html);
        let opening = format!(
            r#"<svg viewBox="0 0 {width} {height}" role="img" aria-label="{label}" stroke-linejoin="round" "#
        );
        Svg(SvgBackend::new().render_scene(&self.scene).replacen("<svg ", &opening, 1))
    }
}
