//! Text eight bytes at a time, in one integer whose lowest byte is the first character.

const fn each(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// The top bit of each byte that is `wanted`.
#[inline]
fn equal_bytes(word: u64, wanted: u8) -> u64 {
    let differing = word ^ each(wanted);
    !(((differing & each(0x7f)) + each(0x7f)) | differing) & each(0x80)
}

/// The number that the first `count` bytes spell, if all are digits.
#[inline]
fn digits(word: u64, count: usize) -> Option<u64> {
    let digits = (word ^ each(b'0')).unbounded_shl(64 - 8 * count as u32);
    if (digits | digits.wrapping_add(each(6))) & each(0xf0) != 0 {
        return None;
    }
    // Neighbouring digits, then pairs, then fours, are joined in one multiplication each.
    let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    Some((fours.wrapping_mul(10_000) + (fours >> 32)) & 0xffff_ffff)
}

/// A cell's bytes, and whatever follows them.
pub(super) type Window = [u8; 40];

const FIVES: [u64; 25] = {
    let (mut powers, mut at) = ([1; 25], 1);
    while at < powers.len() {
        powers[at] = 5 * powers[at - 1];
        at += 1;
    }
    powers
};

/// A number such as `-12.50`, correctly rounded, and its count of decimals; NaN for `NA` or nothing.
#[inline]
pub(super) fn decimal(bytes: &Window, length: usize) -> Option<(f64, u8)> {
    let word = |at: usize| Some(u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
    if length == 0 || (bytes.starts_with(b"NA") & (length == 2)) {
        return Some((f64::NAN, 0));
    }
    let sign = usize::from(bytes[0] == b'-');
    let (first, unsigned) = (word(sign)?, length - sign);
    let point = (equal_bytes(first, b'.').trailing_zeros() as usize / 8).min(unsigned);
    let decimals = unsigned.saturating_sub(point + 1);
    // Leading zeros, `.5` and `5.` would not be spelt the same again.
    if (point == 0) | (point + 1 == unsigned) | ((first as u8 == b'0') & (point > 1)) {
        return None;
    }
    let size = if length <= 8 {
        let whole = u64::MAX >> (64 - 8 * point);
        let digits = digits((first & whole) | ((first >> 8) & !whole), point + decimals)?;
        // Both are exact in an `f64`.
        digits as i64 as f64 / (FIVES[decimals % 8] << decimals) as i64 as f64
    } else if point < 8 && decimals < FIVES.len() {
        let mut number = digits(first, point)?;
        for done in [0, 8, 16] {
            let count = decimals.saturating_sub(done).min(8);
            let next = digits(word(sign + point + 1 + done)?, count)?;
            number = number.checked_mul(FIVES[count] << count)?.checked_add(next)?;
        }
        over_power_of_ten(number, decimals)
    } else {
        return None;
    };
    Some((f64::from_bits(size.to_bits() | (sign as u64) << 63), decimals as u8))
}

/// Divides to at least 62 bits, of which the last tells of any remainder, so that the one rounding is right.
#[inline]
fn over_power_of_ten(number: u64, power: usize) -> f64 {
    let divisor = FIVES[power];
    let shift = 62 + (number | 1).leading_zeros() - divisor.leading_zeros();
    let dividend = u128::from(number) << shift;
    let quotient = (dividend / u128::from(divisor)) as u64;
    let is_inexact = quotient.wrapping_mul(divisor) != dividend as u64;
    (quotient | u64::from(is_inexact)) as i64 as f64
        * f64::from_bits((1023 - u64::from(shift) - power as u64) << 52)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether the text is accepted. If so, it must be read as the standard library reads it.
    fn is_accepted(text: &str) -> bool {
        let window = format!("{text}{}", "7.".repeat(20));
        decimal(window.as_bytes().first_chunk().unwrap(), text.len()).is_some_and(|(value, decimals)| {
            assert_eq!(value.to_bits(), text.parse::<f64>().unwrap().to_bits(), "{text}");
            assert!(text.len() > 15 || format!("{value:.*}", usize::from(decimals)) == text, "{text}");
            true
        })
    }

    #[test]
    fn every_short_text_is_read_as_the_standard_library_does_or_declined() {
        let text = |length, choice: usize| -> String {
            (0..length).map(|at| b"09.-:"[choice / 5_usize.pow(at) % 5] as char).collect()
        };
        let texts =
            (1..=8).flat_map(|length| (0..5_usize.pow(length)).map(move |choice| text(length, choice)));
        assert!(texts.filter(|text| is_accepted(text)).count() > 1000);
    }

    #[test]
    fn long_decimals_are_rounded_as_the_standard_library_rounds_them() {
        let mut accepted = 0;
        for step in 0..20_000_u64 {
            let share = step.wrapping_mul(0x9e37_79b9_7f4a_7c15) as f64 / u64::MAX as f64 - 0.5;
            let number = share * 10_f64.powi(step as i32 % 16 - 7);
            // Written with 18 or 19 digits, a number may lie all but halfway between two of `f64`.
            for text in [number.to_string(), format!("{number:.*}", step as usize % 29)] {
                accepted += usize::from(is_accepted(&text));
                assert!(!is_accepted(&format!("{text}e5")) && !is_accepted(&format!("{text}.5.")));
            }
        }
        assert!(accepted > 30_000, "{accepted}");
        assert!(is_accepted("1.000000000000000111") && is_accepted("1.000000000000000112"));
    }
}
