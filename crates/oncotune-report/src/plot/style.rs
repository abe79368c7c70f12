//! Colours and dashes.

pub(super) const INK: &str = "#1f2933";
pub(super) const GREY: &str = "#66727f";
pub(super) const BLUE: &str = "#0072b2";
pub(super) const VERMILION: &str = "#d55e00";

/// How a line, or a class's marks, look.
#[derive(Clone, Copy)]
pub(super) struct Style {
    pub colour: &'static str,
    pub dashes: Option<&'static str>,
    pub width: f64,
}

impl Style {
    /// What chance, or a perfect model, would give.
    pub(super) const REFERENCE: Self = Self { colour: GREY, dashes: Some("3 3"), width: 1.0 };

    pub(super) const fn solid(colour: &'static str, width: f64) -> Self {
        Self { colour, dashes: None, width }
    }

    /// The style of one of several models. No two of the first 35 are alike.
    pub(super) fn series(index: usize) -> Self {
        let colours = [BLUE, VERMILION, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", INK];
        let dashes = [None, Some("7 3"), Some("2 2"), Some("8 2 2 2"), Some("4 4")];
        Self { colour: colours[index % colours.len()], dashes: dashes[index % dashes.len()], width: 2.0 }
    }

    pub(super) fn class(positive: bool) -> Self {
        if positive {
            Self::solid(VERMILION, 2.0)
        } else {
            Self { colour: BLUE, dashes: Some("6 2"), width: 2.0 }
        }
    }
}

/// A class's fill. The two differ in lightness as well as hue.
pub(super) fn class_fill(positive: bool) -> &'static str {
    if positive { VERMILION } else { "#8ecbf0" }
}

/// The colour a `share` of the way from one to another.
pub(super) fn blend(from: [u8; 3], to: [u8; 3], share: f64) -> String {
    let [red, green, blue] = [0, 1, 2].map(|channel| {
        (f64::from(from[channel])
            + share.clamp(0.0, 1.0) * (f64::from(to[channel]) - f64::from(from[channel]))) as u8
    });
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// A cell's fill, from dark orange at -1 through near white to dark blue at 1; and the text that reads on it.
pub(super) fn shade(value: f64) -> (String, &'static str) {
    let end = if value < 0.0 { [0x9c, 0x3a, 0x00] } else { [0x00, 0x4f, 0x86] };
    (blend([0xf7, 0xf9, 0xfb], end, value.abs()), if value.abs() > 0.62 { "#ffffff" } else { "#000000" })
}
