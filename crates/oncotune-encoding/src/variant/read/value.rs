//! From the text of one field to its value. An error ends a sentence that starts with the text.

use std::borrow::Cow;

use super::VafUnit;
use crate::{DecimalMark, read::cell};

pub(super) type Parsed<T> = Result<Option<T>, &'static str>;

/// Splits at an ASCII byte, faster than `str::split` on long text.
pub(super) fn split(text: &str, separator: u8) -> impl Iterator<Item = &str> {
    let mut start = 0;
    memchr::memchr_iter(separator, text.as_bytes()).chain([text.len()]).map(move |end| {
        let part = &text[start..end];
        start = end + 1;
        part
    })
}

/// Splits at an ASCII byte, faster than `str::split` on text of a few bytes.
pub(super) fn split_short(text: &str, separator: u8) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest?;
        let end = text.bytes().position(|byte| byte == separator).unwrap_or(text.len());
        rest = text.get(end + 1..);
        Some(&text[..end])
    })
}

/// Undoes VCF's percent codes and ANNOVAR's `\x3b`, once.
#[inline]
pub(super) fn decode(text: &str) -> Cow<'_, str> {
    if text.is_empty() || memchr::memchr2(b'%', b'\\', text.as_bytes()).is_none() {
        text.into()
    } else {
        decoded(text).into()
    }
}

fn decoded(text: &str) -> String {
    const CODES: [(&str, char); 8] = [
        ("3a", ':'),
        ("3b", ';'),
        ("3d", '='),
        ("25", '%'),
        ("2c", ','),
        ("0d", '\r'),
        ("0a", '\n'),
        ("09", '\t'),
    ];
    let (mut decoded, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(at) = rest.bytes().position(|byte| byte == b'%' || byte == b'\\') {
        decoded.push_str(&rest[..at]);
        rest = &rest[at..];
        let escaped =
            rest.strip_prefix('%').or(rest.strip_prefix("\\x")).and_then(|tail| tail.split_at_checked(2));
        let known = |(digits, tail): (&str, _)| {
            Some((CODES.iter().find(|c| c.0.eq_ignore_ascii_case(digits))?.1, tail))
        };
        let (character, tail) =
            escaped.and_then(known).unwrap_or((char::from(rest.as_bytes()[0]), &rest[1..]));
        decoded.push(character);
        rest = tail;
    }
    decoded + rest
}

/// A number that is too small to have thousands, so that a comma can only be its decimal mark.
pub(super) fn small_number(text: &str) -> Option<f64> {
    cell::number(text).or_else(|| cell::number(&text.replacen(',', ".", 1)))
}

/// The number before a percent sign.
pub(super) fn without_percent(text: &str) -> Option<&str> {
    text.strip_suffix('%').or(text.strip_suffix("%25")).map(str::trim_end)
}

/// A frequency from 0 to 1. A percent sign outranks `unit`.
pub(super) fn frequency(text: &str, unit: VafUnit) -> Parsed<f64> {
    let (digits, unit) = without_percent(text).map_or((text, unit), |digits| (digits, VafUnit::Percent));
    let Some(number) = small_number(digits) else {
        return if cell::is_missing_number(text) { Ok(None) } else { Err("is not a number") };
    };
    match unit {
        _ if number == -1.0 => Ok(None),
        VafUnit::Fraction if (0.0..=1.0).contains(&number) => Ok(Some(number)),
        // Moving the decimal point gives the same bits as the fraction's text; dividing does not.
        VafUnit::Percent if (0.0..=100.0).contains(&number) => {
            Ok(Some(cell::number(&format!("{number}e-2")).unwrap_or(number / 100.0)))
        }
        VafUnit::Fraction if number > 1.0 => Err(NOT_A_FRACTION),
        _ => Err("is neither a fraction from 0 to 1 nor a percentage from 0 to 100"),
    }
}

pub(super) const NOT_A_FRACTION: &str = "is not a fraction from 0 to 1";

/// The highest frequency in a field that may list several, or name the allele first (`T:0.01`).
pub(super) fn population_frequency(text: &str, unit: VafUnit) -> Parsed<f64> {
    let whole = frequency(text, unit);
    if whole.is_ok() {
        return whole;
    }
    let parts = text.split([':', '&', ',', ';', '|', ' ']).filter(|_| small_number(text).is_none());
    let (mut highest, mut readable) = (None::<f64>, false);
    for part in parts.filter(|part| cell::number(part).is_some() || *part == ".") {
        highest = frequency(part, unit)?.into_iter().chain(highest).reduce(f64::max);
        readable = true;
    }
    if readable { Ok(highest) } else { whole }
}

/// A count or a position, which may have thousands separators or have passed through floating point.
///
/// `mark` is the decimal mark, if the user has stated it.
fn quantity(text: &str, mark: Option<DecimalMark>) -> Parsed<f64> {
    match (DecimalMark::Point.read(text), DecimalMark::Comma.read(text)) {
        (Some(_), Some(_)) if let Some(mark) = mark => Ok(mark.read(text)),
        // `1.234` reads are 1234, but `2.000` or a mean depth of `523.417` could be either.
        (Some(point), Some(comma)) if comma > point && (point.fract() == 0.0 || point >= 100.0) => {
            Err("may have a decimal point or a thousands separator; state the mark (--decimal-mark)")
        }
        (Some(point), Some(comma)) => Ok(Some(point.max(comma))),
        (None, None) if !cell::is_missing_number(text) => Err("is not a number"),
        (point, comma) => Ok(point.or(comma)),
    }
}

/// A number of reads. A mean depth is rounded.
pub(super) fn reads(text: &str, mark: Option<DecimalMark>) -> Parsed<u32> {
    if let Ok(whole) = text.parse() {
        return Ok(Some(whole));
    }
    match quantity(text, mark)? {
        Some(-1.0) => Ok(None),
        Some(number) if !(0.0..=f64::from(u32::MAX)).contains(&number) => Err("is not a number of reads"),
        number => Ok(number.map(|number| number.round() as u32)),
    }
}

/// A position, or `None` for a placeholder: a word, 0, a negative number or nine nines.
pub(super) fn position(text: &str, mark: Option<DecimalMark>) -> Parsed<u32> {
    match text.parse() {
        Ok(position @ 1..999_999_999) => return Ok(Some(position)),
        _ if !text.contains(|c: char| c.is_ascii_digit()) => return Ok(None),
        _ => {}
    }
    let Some(number) = quantity(text, mark)?.filter(|&number| number > 0.0 && number != 999_999_999.0) else {
        return Ok(None);
    };
    if number.fract() != 0.0 || number > f64::from(i32::MAX) {
        return Err("is not a position");
    }
    match text.split_once(['e', 'E']) {
        Some((digits, _)) if digits.bytes().filter(u8::is_ascii_digit).count() <= number.log10() as usize => {
            Err("may have lost digits in a spreadsheet; export the positions again as whole numbers")
        }
        _ => Ok(Some(number as u32)),
    }
}

/// Whether a spreadsheet has turned the text into a date: `2-Sep`, `Mar-01`, `2024-09-02` or its serial number.
pub(super) fn is_date(text: &str) -> bool {
    const MONTHS: [&str; 19] = [
        "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "sept", "oct", "nov", "dec", "mär",
        "mrz", "mai", "okt", "dez", "mars",
    ];
    let has_mark = |c: char| !c.is_ascii_alphanumeric() && c != '/';
    if text.len() < 5 || !text.starts_with(|c: char| c.is_ascii_digit()) && !text.contains(has_mark) {
        return false;
    }
    // The usual `14/25`.
    if text.split_once(['/']).is_some_and(|(a, b)| a.parse::<u8>().is_ok() && b.parse::<u8>().is_ok()) {
        return false;
    }
    let parts = || text.split(['-', '/', '.', ' ', ':']).filter(|part| !part.is_empty());
    let numbers = parts().filter(|part| part.bytes().all(|byte| byte.is_ascii_digit())).count();
    match (numbers, parts().count() - numbers) {
        (1, 0) => text.parse().is_ok_and(|serial: u32| (36_526..60_000).contains(&serial)),
        // `14-15/25` is a span of exons.
        (3.., 0) => !text.contains('-') || !text.contains('/'),
        (3.., 1) => text.contains(':') && text.starts_with("20"),
        (1 | 2, 1) => parts().any(|part| MONTHS.iter().any(|month| part.eq_ignore_ascii_case(month))),
        _ => false,
    }
}

/// The first exon in `14`, `exon14`, `14/25` or `14-15/25`.
pub(super) fn exon(text: &str) -> Option<u32> {
    let (word, rest) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
    let is_exon = ["", "e", "ex", "exon"]
        .iter()
        .any(|known| word.trim_end_matches([' ', '_', '.']).eq_ignore_ascii_case(known));
    rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok().filter(|&exon| is_exon && exon < 1000)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_position_keeps_all_its_digits_or_is_refused() {
        for text in
            ["140753336", "140753336.0", "1.40753336E+08", "140,753,336", "140.753.336", "140753336,0"]
        {
            assert_eq!(position(text, None), Ok(Some(140_753_336)), "{text}");
        }
        for text in ["1.41E+08", "1E+08", "1,41E+08", "1.4075334e8", "12a", "1.5", "99999999999"] {
            assert!(position(text, None).is_err(), "{text}");
        }
        for text in ["0", "-1", "unknown", "999999999"] {
            assert_eq!(position(text, None), Ok(None), "{text}");
        }
    }

    #[test]
    fn a_percentage_has_the_bits_of_its_fraction() {
        for hundredths in 0..=10_000 {
            let percent = format!("{}.{:02}", hundredths / 100, hundredths % 100);
            let fraction = format!("{}.{:04}", hundredths / 10_000, hundredths % 10_000);
            assert_eq!(frequency(&percent, VafUnit::Percent), Ok(fraction.parse().ok()));
        }
        assert_eq!(frequency("12,5%", VafUnit::Fraction), Ok(Some(0.125)));
    }

    #[test]
    fn dates_are_told_from_genes_and_exons() {
        for text in
            ["2-Sep", "1-Mar", "Sep-02", "4-Nov", "02. Sep", "2024-09-02", "9/2/2024", "1-Mar-24", "45537"]
        {
            assert!(is_date(text), "{text}");
        }
        for text in [
            "SEPT2", "APRT:353", "MARCH1", "NKX2-1", "5S_rRNA", "7SK", "4/11", "14-15/25", "14", "TET2",
            "MT-ND1",
        ] {
            assert!(!is_date(text), "{text}");
        }
    }

    #[test]
    fn codes_are_decoded_once() {
        assert_eq!(decode(r"A\x3bB%3D%253D 5% \é"), r"A;B=%3D 5% \é");
    }
}
