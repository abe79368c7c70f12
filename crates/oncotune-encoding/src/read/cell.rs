//! What the text of one cell means.

/// Ends the message about text where a number belongs.
pub(crate) const NOT_A_NUMBER: &str = "is not a plain number; correct it, or tell the reader that it is a placeholder \
    (option `missing`, --missing) or which decimal mark it has (option `decimal_mark`, --decimal-mark)";

/// Whether the text stands for no value in any column.
#[inline]
pub(crate) fn is_missing(text: &str) -> bool {
    // Most cells are told by their first byte.
    matches!(text.as_bytes(), [] | [b'n' | b'N' | b'<' | b'\\' | b'.' | b'?' | b'#' | b'[' | b'\'', ..])
        && is_placeholder(text)
}

fn is_placeholder(text: &str) -> bool {
    const SPELLINGS: [&str; 14] =
        ["", "na", "n/a", "n.a.", "nan", "<na>", "null", "\\n", ".", "?", "nat", "#na", "#n/a", "#n/a n/a"];
    const SPREADSHEET_ERRORS: [&str; 14] = [
        "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#DATA!", "#NV",
        "#WERT!", "#VALEUR!", "#N/D", "#N/B",
    ];
    match text.as_bytes() {
        [b'[', .., b']'] => is_gap_phrase(&text[1..text.len() - 1]),
        [b'#', ..] if SPREADSHEET_ERRORS.contains(&text) => true,
        b"'--" => true,
        [b'0'..=b'9', ..] | [_, _, _, _, _, _, _, _, _, ..] => false,
        _ => SPELLINGS.iter().any(|spelling| text.eq_ignore_ascii_case(spelling)),
    }
}

/// Whether the text stands for no value among numbers. Among text, `None` or `-` is an answer.
pub(crate) fn is_missing_number(text: &str) -> bool {
    is_missing(text)
        || text.chars().all(|c| matches!(c, '-' | '–' | '—' | '_' | '.' | '?' | '*' | '/'))
        || is_gap_phrase(text)
}

fn is_gap_phrase(text: &str) -> bool {
    #[rustfmt::skip]
    const WORDS: [&str; 22] = [
        "none", "nil", "na", "nd", "n.d.", "n/d", "nk", "nr", "unk", "unknown", "missing", "no data", "blank",
        "unavailable", "undetermined", "pending", "discrepancy", "completed", "(blank)", "(null)", "k.a.", "tbd",
    ];
    #[rustfmt::skip]
    const AFTER_NOT: [&str; 16] = [
        "available", "applicable", "evaluated", "reported", "recorded", "done", "known", "assessed", "performed",
        "tested", "measured", "collected", "specified", "stated", "processed", "determined",
    ];
    let is_among = |words: &[&str], text: &str| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    match text.split_at_checked(4) {
        Some((start, rest)) if is_among(&["not ", "not_"], start) => is_among(&AFTER_NOT, rest),
        _ => is_among(&WORDS, text),
    }
}

/// A finite number written plainly, with a decimal point if any.
#[inline]
pub(crate) fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|x: &f64| x.is_finite())
}

/// As [`number`], with NaN for a placeholder.
pub(crate) fn number_or_missing(text: &str) -> Option<f64> {
    number(text).or_else(|| is_missing_number(text).then_some(f64::NAN))
}

/// Whether these digits would change as a number: `007`, or more of them than an `f64` holds.
#[inline]
pub(crate) fn is_code(text: &str) -> bool {
    (text.len() > 15 || (text.len() > 1 && text.starts_with('0'))) && text.bytes().all(|b| b.is_ascii_digit())
}

/// Whether the text is a calendar date, such as `2014-1-13`, `13.01.2014 09:30` or `13 Jan 2014`.
pub(crate) fn is_date(text: &str) -> bool {
    const MONTHS: [&str; 12] =
        ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    const MONTH: usize = usize::MAX;
    let size = |part: &str| match part.get(..3) {
        _ if part.bytes().all(|b| b.is_ascii_digit()) => part.len(),
        Some(start) if MONTHS.iter().any(|month| start.eq_ignore_ascii_case(month)) => MONTH,
        _ => 0,
    };
    let day =
        text.split_once(':').map_or(text, |(day, _)| day.rsplit_once([' ', 'T']).map_or("", |(day, _)| day));
    let mut parts = day.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty()).map(size);
    match [parts.next(), parts.next(), parts.next(), parts.next()].map(|size| size.unwrap_or(3)) {
        [1 | 2, MONTH, 2 | 4, 3] | [MONTH, 1 | 2, 4, 3] => true,
        [4, 1 | 2, 1 | 2, 3] | [1 | 2, 1 | 2, 2 | 4, 3] => !day.contains([' ', ',']) && day.len() <= 10,
        _ => false,
    }
}
