use foldhash::HashMap;

use super::Column;

/// A text of up to 15 bytes as two integers: its bytes from the lowest, and its length in the highest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Short(u64, u64);

impl Short {
    /// The text that takes up the first `length` of these bytes. Copying all 16 spares a branch on the length.
    #[inline]
    pub(crate) fn new(bytes: &[u8; 16], length: usize) -> Option<Self> {
        let text = (length < 16).then(|| u128::from_le_bytes(*bytes) & ((1 << (8 * length)) - 1))?;
        Some(Self(text as u64, (text >> 64) as u64 | (length as u64) << 56))
    }

    fn of(text: &str) -> Option<Self> {
        // Two overlapping reads cost less than a copy of unknown length.
        let (bytes, length) = (text.as_bytes(), text.len());
        let (low, high) = match (bytes.first_chunk().zip(bytes.last_chunk()), length) {
            (_, 16..) => return None,
            (Some((&first, &last)), _) => {
                (u64::from_le_bytes(first), u64::from_le_bytes(last) >> 8 >> (8 * (15 - length)))
            }
            (None, _) => (bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)), 0),
        };
        Some(Self(low, high | (length as u64) << 56))
    }
}

/// Numbers distinct texts in order of first appearance.
#[derive(Debug, Default)]
pub(crate) struct Dictionary {
    /// Most categories are short, and integers hash and compare much faster than strings.
    short: HashMap<Short, u32>,
    long: HashMap<Box<str>, u32>,
    /// With an empty string in the place of each long text.
    levels: Vec<String>,
}

impl Dictionary {
    /// The text's code, or [`Column::MISSING`] if it is empty.
    #[inline]
    pub(crate) fn code(&mut self, text: &str) -> u32 {
        if text.is_empty() {
            return Column::MISSING;
        }
        // Identifiers tend to come in order. While each text sorts after the last, it is new without a look-up.
        if self.short.is_empty() && self.long.is_empty() {
            if self.levels.last().is_none_or(|last| (last.len(), last.as_str()) < (text.len(), text)) {
                self.levels.push(text.to_owned());
                return self.levels.len() as u32 - 1;
            }
            for level in std::mem::take(&mut self.levels) {
                self.look_up(&level);
            }
        }
        self.look_up(text)
    }

    fn look_up(&mut self, text: &str) -> u32 {
        if let Some(short) = Short::of(text) {
            return self.code_of_short(short, text);
        }
        if let Some(&code) = self.long.get(text) {
            return code;
        }
        let code = self.levels.len() as u32;
        self.long.insert(text.into(), code);
        self.levels.push(String::new());
        code
    }

    /// The code of a text, if it has one that is quick to find.
    #[inline]
    pub(crate) fn find(&self, short: Short) -> Option<u32> {
        self.short.get(&short).copied()
    }

    fn code_of_short(&mut self, short: Short, text: &str) -> u32 {
        *self.short.entry(short).or_insert_with(|| {
            self.levels.push(text.to_owned());
            self.levels.len() as u32 - 1
        })
    }

    /// The texts, each at its code.
    pub(crate) fn into_levels(mut self) -> Vec<String> {
        for (text, code) in self.long {
            self.levels[code as usize] = text.into();
        }
        self.levels
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_keep_their_codes_once_they_stop_rising() {
        let (mut dictionary, long) = (Dictionary::default(), "a text of more than 15 bytes");
        assert_eq!(
            ["P9", "P10", long, long, "P1", "P10"].map(|text| dictionary.code(text)),
            [0, 1, 2, 2, 3, 1]
        );
        assert_eq!(dictionary.into_levels(), ["P9", "P10", long, "P1"]);
    }

    #[test]
    fn a_text_has_one_key_however_it_is_read() {
        const TEXT: &str = "abcdefghijklmnopq";
        for length in 0..=TEXT.len() {
            assert_eq!(
                Short::of(&TEXT[..length]),
                Short::new(TEXT.as_bytes().first_chunk().unwrap(), length)
            );
        }
    }
}
