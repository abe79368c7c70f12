use foldhash::HashMap;

use crate::Predictions;

/// The independent cases of some predictions: their groups, or else their rows.
pub(crate) struct Cases {
    /// Each row's case, numbered from zero; `None` when each row is its own.
    of_row: Option<Vec<u32>>,
    count: usize,
}

impl Cases {
    pub(crate) fn new(predictions: &Predictions<'_>) -> Self {
        let rows = Self { of_row: None, count: predictions.rows() };
        let Some(groups) = predictions.groups else { return rows };
        let mut numbers = HashMap::default();
        let number = |&group: &u32| {
            let next = numbers.len() as u32;
            *numbers.entry(group).or_insert(next)
        };
        let of_row = groups.iter().map(number).collect();
        if numbers.len() == rows.count { rows } else { Self { of_row: Some(of_row), count: numbers.len() } }
    }

    pub(crate) fn count(&self) -> usize {
        self.count
    }

    pub(crate) fn of(&self, row: usize) -> usize {
        self.of_row.as_ref().map_or(row, |cases| cases[row] as usize)
    }

    /// Whether the rows are independent and alike, as the textbook formulas assume.
    pub(crate) fn are_plain(&self, predictions: &Predictions<'_>) -> bool {
        self.of_row.is_none() && predictions.weights.is_none_or(|weights| weights.iter().all(|&w| w == 1.0))
    }

    /// Adds up one value per row into one per case.
    pub(crate) fn totals(&self, values: impl Iterator<Item = f64>) -> Vec<f64> {
        let Some(cases) = &self.of_row else { return values.collect() };
        let mut totals = vec![0.0; self.count];
        cases.iter().zip(values).for_each(|(&case, value)| totals[case as usize] += value);
        totals
    }

    /// How many cases hold a row that has weight and is `wanted`.
    pub(crate) fn holding(&self, predictions: &Predictions<'_>, wanted: impl Fn(usize) -> bool) -> usize {
        let weights =
            (0..predictions.rows()).map(|row| predictions.weight(row) * f64::from(u8::from(wanted(row))));
        self.totals(weights).iter().filter(|&&weight| weight > 0.0).count()
    }
}
