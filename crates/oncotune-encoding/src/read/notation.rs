//! Numbers as locales write them: `1,5`, `1.234,5`, `1 234`, `−2` and `20%`.

use unicode_normalization::UnicodeNormalization;

use super::{ReadOptions, Record, cell};

/// What stands between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    /// `1.5`, and `1,500` is fifteen hundred.
    Point,
    /// `1,5`, and `1.500` is fifteen hundred.
    Comma,
}

impl DecimalMark {
    /// The number, if the text is one under this mark.
    pub(crate) fn read(self, text: &str) -> Option<f64> {
        if text.starts_with(|c| ('０'..='９').contains(&c)) {
            return self.read(&text.nfkc().collect::<String>());
        }
        let (mark, other) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let (sign, digits) = text.strip_prefix(['-', '−', '–']).map_or(("", text), |rest| ("-", rest));
        if !digits.starts_with(|c: char| c.is_ascii_digit() || c == mark || c == '+') {
            return None;
        }
        let (whole, fraction) = digits.split_once(mark).map_or((digits, None), |(a, b)| (a, Some(b)));
        let groups: Vec<&str> =
            whole.split([other, ' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’']).collect();
        let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
        if let [first, rest @ ..] = &groups[..]
            && !rest.is_empty()
            && (!(1..=3).contains(&first.len())
                || first.starts_with('0')
                || !rest.iter().all(|group| group.len() == 3 && is_digits(group)))
        {
            return None;
        }
        let point = if fraction.is_some() { "." } else { "" };
        cell::number(&[sign, &groups.concat(), point, fraction.unwrap_or_default()].concat())
    }

    /// The mark under which alone the text is a number.
    fn proved_by(text: &str) -> Option<Self> {
        match text.contains(['.', ',']).then(|| (Self::Point.read(text), Self::Comma.read(text)))? {
            (Some(_), None) => Some(Self::Point),
            (None, Some(_)) => Some(Self::Comma),
            _ => None,
        }
    }
}

/// The text's value under either decimal mark, with or without a per cent sign.
pub(crate) fn any_number(text: &str) -> Option<f64> {
    let text = without_percent(text);
    cell::number(text).or_else(|| DecimalMark::Point.read(text)).or_else(|| DecimalMark::Comma.read(text))
}

fn without_percent(text: &str) -> &str {
    text.strip_suffix('%').map_or(text, str::trim_end)
}

/// How one file writes numbers and gaps.
#[derive(Clone, Debug, Default)]
pub(super) struct Notation {
    /// The mark that was given, or that the first rows prove.
    mark: Option<DecimalMark>,
    given: bool,
    /// None for a sheet.
    separator: Option<u8>,
    placeholders: Vec<String>,
}

impl Notation {
    pub(super) fn new(options: &ReadOptions, separator: Option<u8>, rows: &[Record]) -> Self {
        let proved = || {
            let marks: Vec<_> =
                rows.iter().take(30).flat_map(Record::iter).filter_map(DecimalMark::proved_by).collect();
            let points = marks.iter().filter(|&&mark| mark == DecimalMark::Point).count();
            // Lists such as `120,35` look like decimal commas, so a few points outweigh them.
            (!marks.is_empty()).then_some(if points * 5 >= marks.len() {
                DecimalMark::Point
            } else {
                DecimalMark::Comma
            })
        };
        let (mark, given) = (options.decimal_mark.or_else(proved), options.decimal_mark.is_some());
        Self { mark, given, separator, placeholders: options.missing.clone() }
    }

    pub(super) fn has_decimal_commas(&self) -> bool {
        self.mark == Some(DecimalMark::Comma)
    }

    /// Whether `1.234` is a little above 1, as it is unless the file hints otherwise.
    pub(super) fn trusts_points(&self) -> bool {
        self.mark.map_or(self.separator != Some(b';'), |mark| mark == DecimalMark::Point)
    }

    pub(super) fn is_missing(&self, text: &str) -> bool {
        let is_same = |placeholder: &String| {
            placeholder.to_lowercase() == text.to_lowercase()
                || cell::number(placeholder).is_some_and(|x| any_number(text) == Some(x))
        };
        cell::is_missing(text) || self.placeholders.iter().any(is_same)
    }

    pub(super) fn missing_numbers(&self) -> impl Iterator<Item = f64> {
        self.placeholders.iter().filter_map(|placeholder| cell::number(placeholder))
    }

    fn read(&self, text: &str, mark: Option<DecimalMark>) -> Option<f64> {
        match (DecimalMark::Point.read(text), DecimalMark::Comma.read(text), mark) {
            (Some(point), Some(comma), _) if point == comma => Some(point),
            (Some(point), Some(_), Some(DecimalMark::Point)) => Some(point),
            (Some(_), Some(comma), Some(DecimalMark::Comma)) => Some(comma),
            (Some(point), Some(_), None) => {
                (if text.contains('.') { self.trusts_points() } else { self.separator == Some(b',') })
                    .then_some(point)
            }
            (None, Some(_), Some(DecimalMark::Point)) if self.given => None,
            (point, comma, _) => point.or(comma),
        }
    }

    /// A column's distinct texts as numbers, where NaN is missing, if that is what they all are.
    ///
    /// The error is a text that looks like a plain number, but may be a thousand times as much.
    pub(super) fn numbers<'a>(&self, texts: &'a [String]) -> Result<Option<Vec<f64>>, &'a str> {
        let is_gap = |text: &str| self.is_missing(text) || cell::is_missing_number(text);
        let values = || texts.iter().map(String::as_str).filter(|text| !is_gap(text));
        if values().any(|text| cell::is_code(text) || any_number(text).is_none()) || values().next().is_none()
        {
            return Ok(None);
        }
        let proves = |mark| values().any(|text| DecimalMark::proved_by(without_percent(text)) == Some(mark));
        let own = match (proves(DecimalMark::Point), proves(DecimalMark::Comma)) {
            _ if self.given => self.mark,
            // Beside decimal points, a column of `12,5` holds lists, such as allele depths.
            (false, true) if self.mark == Some(DecimalMark::Point) && self.separator.is_some() => {
                return Ok(None);
            }
            (false, true) => Some(DecimalMark::Comma),
            (true, false) => Some(DecimalMark::Point),
            _ => self.mark,
        };
        // Beside `20%`, a bare 0.2 may be the same share or a hundredth of it.
        let is_fraction =
            |text: &str| !text.ends_with('%') && any_number(text).is_some_and(|x| 0.0 < x && x < 1.0);
        if values().any(|text| text.ends_with('%')) && values().any(is_fraction) {
            return Ok(None);
        }
        let mut numbers = Vec::with_capacity(texts.len());
        for text in texts {
            match if is_gap(text) { Some(f64::NAN) } else { self.read(without_percent(text), own) } {
                Some(number) => numbers.push(number),
                None if cell::number(text).is_some() => return Err(text),
                None => return Ok(None),
            }
        }
        Ok(Some(numbers))
    }
}
