//! Numbers and names as people read them.

/// A count, or a sum of weights, with its thousands set apart.
pub(crate) fn count(value: f64) -> String {
    fn grouped(whole: u64) -> String {
        if whole < 1000 {
            whole.to_string()
        } else {
            format!("{},{:03}", grouped(whole / 1000), whole % 1000)
        }
    }
    if (value >= 100.0 || value.fract() == 0.0) && (0.0..1e15).contains(&value) {
        grouped(value.round() as u64)
    } else {
        number(value)
    }
}

/// A number to three significant digits.
pub(crate) fn number(value: f64) -> String {
    on_scale(value, value.abs())
}

/// A number to the decimals that give three significant digits of `largest`, so that a column lines up.
pub(crate) fn on_scale(value: f64, largest: f64) -> String {
    match largest {
        0.0 => "0".into(),
        1e-4..1e6 => fixed(value, (2.0 - largest.log10().floor()) as usize),
        _ => format!("{value:.2e}"),
    }
}

/// A number to so many decimals, with no minus sign before a zero.
pub(crate) fn fixed(value: f64, decimals: usize) -> String {
    let rounds_to_zero = value.abs() < 0.5 * 0.1_f64.powi(decimals as i32);
    format!("{:.decimals$}", if rounds_to_zero { 0.0 } else { value })
}

/// A share as a percentage, which reads 0% or 100% only if it is exactly that.
pub(crate) fn percent(share: f64) -> String {
    match 100.0 * share {
        whole @ (0.0 | 100.0) => format!("{whole}%"),
        0.0..0.05 => "<0.1%".into(),
        99.95..100.0 => ">99.9%".into(),
        percent => format!("{percent:.1}%"),
    }
}

/// A metric to three decimals, or a dash where it is undefined.
pub(crate) fn metric(value: Option<f64>) -> String {
    value.map_or("–".into(), |value| fixed(value, 3))
}

pub(crate) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Text of at most so many characters. The middle goes, since names often differ only at an end.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    let length = text.chars().count();
    if length <= most {
        return text.into();
    }
    // In `column=value`, the value is what tells features apart.
    let value = text.rsplit_once('=').map(|(_, value)| value.chars().count() + 1);
    let tail = value.map_or(most.saturating_sub(1) / 2, |value| value.min(most.saturating_sub(1) * 3 / 4));
    let head = text.chars().take(most.saturating_sub(1 + tail));
    head.chain(['…']).chain(text.chars().skip(length - tail)).collect()
}

/// `a`, `a and b`, or `a, b and c`.
pub(crate) fn list(items: &[&str]) -> String {
    match items {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => items.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_never_claims_perfection() {
        assert_eq!(
            [0.0, 0.0001, 0.1234, 0.9999, 1.0].map(percent),
            ["0%", "<0.1%", "12.3%", ">99.9%", "100%"]
        );
    }

    #[test]
    fn counts_and_names_are_kept_short() {
        assert_eq!([7.0, 0.25, 1_005_020.4].map(count), ["7", "0.250", "1,005,020"]);
        assert_eq!(shortened("HISTOLOGY Lobulär", 9), "HIST…ulär");
        assert_eq!(shortened("HISTOLOGY=Lobulär", 13), "HIST…=Lobulär");
    }
}
