//! Short cells that are spelt once, and then copied with no branch on their length.

use std::io::{self, Write};

/// A text and the tab after it, with their length in the last byte.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cell([u8; 16]);

impl Cell {
    /// `None` if the text is too long.
    pub(super) fn new(text: &[u8]) -> Option<Self> {
        let mut bytes = [b'\t'; 16];
        bytes[..14].get_mut(..text.len())?.copy_from_slice(text);
        bytes[15] = text.len() as u8 + 1;
        Some(Self(bytes))
    }

    #[inline]
    pub(super) fn push(&self, text: &mut Vec<u8>) {
        let end = text.len() + usize::from(self.0[15]);
        text.extend_from_slice(&self.0);
        text.truncate(end);
    }
}

/// The latest numbers by a hash of their bits. Most features are codes, and come again and again.
#[derive(Debug)]
pub(super) struct Spellings(Box<[(u64, Cell); 2048]>);

impl Spellings {
    pub(super) fn new() -> Self {
        Self(Box::new([(f64::NAN.to_bits(), Cell::new(b"").expect("it is short")); _]))
    }

    /// Writes the number, or nothing for NaN, and a tab.
    #[inline]
    pub(super) fn push(&mut self, number: f64, text: &mut Vec<u8>) -> io::Result<()> {
        let bits = number.to_bits();
        let latest = &mut self.0[((bits ^ bits >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 53) as usize];
        if latest.0 == bits {
            latest.1.push(text);
            return Ok(());
        }
        let start = text.len();
        if !number.is_nan() {
            push_number(text, number)?;
        }
        *latest = Cell::new(&text[start..]).map_or(*latest, |cell| (bits, cell));
        text.push(b'\t');
        Ok(())
    }
}

/// Writes what `Display` would, several times faster for the short decimals that most cells are.
fn push_number(text: &mut Vec<u8>, number: f64) -> io::Result<()> {
    const SCALE: u64 = 1_000_000;
    let size = number.abs();
    let millionths = (size * SCALE as f64 + 0.5) as u64;
    if !(1e-6..1e9).contains(&size) && number.to_bits() != 0 || millionths as f64 / SCALE as f64 != size {
        return write!(text, "{number}");
    }
    text.extend(number.is_sign_negative().then_some(b'-'));
    let (start, mut whole, mut fraction) = (text.len(), millionths / SCALE, millionths % SCALE);
    while whole > 0 || text.len() == start {
        text.push(b'0' + (whole % 10) as u8);
        whole /= 10;
    }
    text[start..].reverse();
    text.extend((fraction > 0).then_some(b'.'));
    while fraction > 0 {
        text.push(b'0' + (fraction * 10 / SCALE) as u8);
        fraction = fraction * 10 % SCALE;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_as_display_writes_them() {
        let scaled =
            (0..3000).flat_map(|n| [1.0, -7.0, 1e3, 1e6, 1e8, 1e-6].map(|by| f64::from(n * 37) / by));
        let mut spellings = Spellings::new();
        for number in
            scaled.chain((-130..130).map(f64::from)).chain([999_999_999.999_999, 1e300, f64::INFINITY])
        {
            let mut text = Vec::new();
            [number, f64::NAN, number].into_iter().for_each(|x| spellings.push(x, &mut text).unwrap());
            assert_eq!(String::from_utf8(text).unwrap(), format!("{number}\t\t{number}\t"));
        }
    }
}
