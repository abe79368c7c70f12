//! A rule tree, with the rows that end in each leaf.

use kuva::render::render_utils::wrap_text;
use oncotune_models::RuleTree;
use oncotune_models::rule_tree::Leaf;

use super::canvas::{Canvas, Font, MARGIN, TEXT_SIZE, WIDTH, fitted};
use super::style::{GREY, Style, class_fill};
use super::{Classes, Svg};
use crate::error::{Result, at_most};
use crate::words;

const TEST_WIDTH: f64 = 176.0;
const LEAF_WIDTH: f64 = 170.0;
const LEAF_HEIGHT: f64 = 68.0;
const LINE: f64 = 15.0;
const ARROW: Style = Style::solid(GREY, 1.5);

/// The tests from top to bottom, each with its exit beside it and the training rows of each class that took it.
pub fn rule_tree(title: &str, tree: &RuleTree, classes: Classes<'_>) -> Result<Svg> {
    at_most("tests", tree.tests().len(), 50)?;
    let mut canvas = Canvas::new(title);
    let leaves = tree.leaves();
    let (centre, leaf_left) = (MARGIN + TEST_WIDTH / 2.0, WIDTH - MARGIN - LEAF_WIDTH);
    let answer = |met: bool| if met { "yes" } else { "no" };
    for (test, leaf) in tree.tests().iter().zip(&leaves) {
        let question = wrap_text(&words::shortened(&test.question(), 160), 24);
        let height = (LINE * (question.len() + 1) as f64 + 14.0).max(LEAF_HEIGHT);
        let top = canvas.grow(height + 26.0);
        let (middle, bottom) = (top + height / 2.0, top + height);

        canvas.rectangle((MARGIN, top), (TEST_WIDTH, height), "#e9edf1");
        let first_line = middle - LINE * question.len() as f64 / 2.0;
        let name = fitted(test.name(), TEXT_SIZE, TEST_WIDTH / 1.25);
        canvas.text((centre, first_line), &name, Font { bold: true, ..Font::CENTRED });
        for (line, text) in question.iter().enumerate() {
            let text = fitted(text, 11, TEST_WIDTH - 6.0);
            canvas.text(
                (centre, first_line + LINE * (line + 1) as f64),
                &text,
                Font { size: 11, ..Font::CENTRED },
            );
        }

        let (right, exits_when) = (MARGIN + TEST_WIDTH, test.exit().when_met());
        canvas.line(&[(right, middle), (leaf_left - 5.0, middle)], ARROW);
        canvas.polygon(
            &[(leaf_left, middle), (leaf_left - 7.0, middle - 4.0), (leaf_left - 7.0, middle + 4.0)],
            GREY,
            1.0,
        );
        canvas.text((right.midpoint(leaf_left) - 2.0, middle - 11.0), answer(exits_when), Font::CENTRED);
        draw_leaf(&mut canvas, leaf_left, middle - LEAF_HEIGHT / 2.0, leaf, classes);

        canvas.line(&[(centre, bottom), (centre, bottom + 21.0)], ARROW);
        canvas.polygon(
            &[(centre, bottom + 26.0), (centre - 4.0, bottom + 19.0), (centre + 4.0, bottom + 19.0)],
            GREY,
            1.0,
        );
        canvas.text((centre + 9.0, bottom + 11.0), answer(!exits_when), Font::LEFT);
    }
    if let Some(last) = leaves.last() {
        let top = canvas.grow(LEAF_HEIGHT + MARGIN);
        draw_leaf(&mut canvas, centre - LEAF_WIDTH / 2.0, top, last, classes);
    }
    Ok(canvas.finish())
}

/// The leaf's class, the count of each class, and a bar of their shares.
fn draw_leaf(canvas: &mut Canvas, left: f64, top: f64, leaf: &Leaf, classes: Classes<'_>) {
    canvas.rectangle((left, top), (LEAF_WIDTH, LEAF_HEIGHT), if leaf.class { "#fbe6d6" } else { "#e3f1fa" });
    let name = fitted(classes.name(leaf.class), TEXT_SIZE, LEAF_WIDTH / 1.3);
    canvas.text((left + 8.0, top + 13.0), &name, Font { bold: true, ..Font::LEFT });
    let total = (leaf.counts[0] + leaf.counts[1]).max(f64::MIN_POSITIVE);
    let mut start = left;
    for (line, class) in [true, false].into_iter().enumerate() {
        let (count, y) = (leaf.counts[usize::from(class)], top + 31.0 + LINE * line as f64);
        canvas.rectangle((left + 8.0, y - 4.0), (8.0, 8.0), class_fill(class));
        canvas.text(
            (left + 20.0, y),
            &fitted(classes.name(class), 11, 82.0),
            Font { size: 11, ..Font::LEFT },
        );
        canvas.text((left + LEAF_WIDTH - 8.0, y), &words::count(count), Font { size: 11, ..Font::RIGHT });
        canvas.rectangle(
            (start, top + LEAF_HEIGHT - 8.0),
            (LEAF_WIDTH * count / total, 8.0),
            class_fill(class),
        );
        start += LEAF_WIDTH * count / total;
    }
}
