use foldhash::HashMap;

use super::Column;

/// Numbers distinct texts in order of first appearance.
#[derive(Debug, Default)]
pub(crate) struct Dictionary(HashMap<Box<str>, u32>);

impl Dictionary {
    /// The text's code, or [`Column::MISSING`] if it is empty.
    #[inline]
    pub(crate) fn code(&mut self, text: &str) -> u32 {
        if text.is_empty() {
            return Column::MISSING;
        }
        if let Some(&code) = self.0.get(text) {
            return code;
        }
        let code = self.0.len() as u32;
        self.0.insert(text.into(), code);
        code
    }

    /// The texts, each at its code.
    pub(crate) fn into_levels(self) -> Vec<String> {
        let mut levels = vec![String::new(); self.0.len()];
        for (text, code) in self.0 {
            levels[code as usize] = text.into();
        }
        levels
    }
}
