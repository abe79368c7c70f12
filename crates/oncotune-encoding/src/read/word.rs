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

/// A number such as `-12.50` of up to eight characters, and its count of decimals; NaN for `NA` or nothing.
///
/// The digits and the power of ten are exact in an `f64`, so their quotient is correctly rounded.
#[inline]
pub(super) fn decimal((word, length): (u64, usize)) -> Option<(f64, u8)> {
    const POWERS: [f64; 8] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];
    if length == 0 || (word, length) == (u64::from_le_bytes(*b"NA\0\0\0\0\0\0"), 2) {
        return Some((f64::NAN, 0));
    }
    if length > 8 {
        return None;
    }
    let sign = usize::from(word as u8 == b'-');
    let (word, length) = (word >> (8 * sign), length - sign);
    let point = (equal_bytes(word, b'.').trailing_zeros() as usize / 8).min(length);
    let decimals = length.saturating_sub(point + 1);
    // Leading zeros, `.5` and `5.` would not be spelt the same again.
    if (point == 0) | (point + 1 == length) | ((word as u8 == b'0') & (point > 1)) {
        return None;
    }
    let whole = u64::MAX >> (64 - 8 * point);
    let digits = (((word & whole) | ((word >> 8) & !whole)) ^ each(b'0')) << (64 - 8 * (point + decimals));
    if (digits | digits.wrapping_add(each(6))) & each(0xf0) != 0 {
        return None;
    }
    // Neighbouring digits, then pairs, then fours, are joined in one multiplication each.
    let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    let value = f64::from((fours.wrapping_mul(10_000) + (fours >> 32)) as u32) / POWERS[decimals % 8];
    Some((f64::from_bits(value.to_bits() | (sign as u64) << 63), decimals as u8))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_short_text_is_read_as_the_standard_library_does_or_declined() {
        let mut accepted = 0;
        for length in 1..=8 {
            for choice in 0..5_usize.pow(length) {
                let text: String =
                    (0..length).map(|at| b"09.-:"[choice / 5_usize.pow(at) % 5] as char).collect();
                let word = text.bytes().rev().fold(0, |word, byte| word << 8 | u64::from(byte));
                if let Some((value, decimals)) = decimal((word, text.len())) {
                    assert_eq!(value.to_bits(), text.parse::<f64>().unwrap().to_bits());
                    assert_eq!(format!("{value:.*}", usize::from(decimals)), text);
                    accepted += 1;
                }
            }
        }
        assert!(accepted > 1000, "{accepted}");
    }
}
