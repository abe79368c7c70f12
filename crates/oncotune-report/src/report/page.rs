//! The parts of a page. The template escapes every text; only a finished plot goes in as markup.

use askama::Template;

use crate::plot::Svg;
use crate::{Error, Result};

#[derive(Template)]
#[template(path = "report.html")]
pub(super) struct Page<'a> {
    title: &'a str,
    simulated: bool,
    sections: Vec<Section>,
}

impl<'a> Page<'a> {
    pub(super) fn new(title: &'a str, simulated: bool, sections: impl IntoIterator<Item = Section>) -> Self {
        Self {
            title,
            simulated,
            sections: sections.into_iter().filter(|section| !section.blocks.is_empty()).collect(),
        }
    }
}

pub(super) struct Section {
    heading: &'static str,
    blocks: Vec<Block>,
}

pub(super) enum Block {
    /// A paragraph in larger type.
    Lead(String),
    Paragraph(String),
    Warning(String),
    List(Vec<String>),
    /// Terms, each with its value.
    Facts(Vec<(&'static str, String)>),
    Tiles(Vec<Tile>),
    Table(Grid),
    Code(String),
    /// Plots side by side, each with its caption.
    Figures(Vec<(Svg, String)>),
}

/// One headline figure.
pub(super) struct Tile {
    pub label: String,
    pub value: String,
    pub remarks: [String; 2],
}

/// A table whose first column names the rows.
pub(super) struct Grid {
    pub header: Vec<String>,
    pub rows: Vec<(String, Vec<Cell>)>,
}

/// A value, and a remark in smaller type below it, such as its interval.
pub(super) struct Cell(pub String, pub String);

impl From<String> for Cell {
    fn from(value: String) -> Self {
        Self(value, String::new())
    }
}

impl From<Option<oncotune_metrics::Estimate>> for Cell {
    fn from(estimate: Option<oncotune_metrics::Estimate>) -> Self {
        let interval = estimate.and_then(|estimate| estimate.interval).filter(|it| it.high - it.low > 1e-9);
        let interval = interval.map(|interval| interval.to_string());
        Self(crate::words::metric(estimate.map(|estimate| estimate.value)), interval.unwrap_or_default())
    }
}

impl Section {
    pub(super) fn new(heading: &'static str) -> Self {
        Self { heading, blocks: Vec::new() }
    }

    pub(super) fn add(&mut self, block: Block) {
        self.blocks.push(block);
    }

    pub(super) fn paragraph(&mut self, text: impl Into<String>) {
        self.add(Block::Paragraph(text.into()));
    }

    pub(super) fn table(
        &mut self,
        header: &[impl AsRef<str>],
        rows: impl IntoIterator<Item = (String, Vec<Cell>)>,
    ) {
        let header = header.iter().map(|heading| heading.as_ref().into()).collect();
        self.add(Block::Table(Grid { header, rows: rows.into_iter().collect() }));
    }

    /// Adds a plot beside any that come just before it, unless the run gave it nothing to draw.
    pub(super) fn figure(&mut self, plot: Result<Svg>, caption: impl Into<String>) -> Result<()> {
        let figure = match plot {
            Err(Error::NothingToDraw { .. }) => return Ok(()),
            plot => (plot?, caption.into()),
        };
        match self.blocks.last_mut() {
            Some(Block::Figures(figures)) => figures.push(figure),
            _ => self.add(Block::Figures(vec![figure])),
        }
        Ok(())
    }
}
