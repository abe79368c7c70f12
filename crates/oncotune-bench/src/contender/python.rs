use std::fs;
use std::path::Path;

use anyhow::Result;
use ndarray::ArrayViewD;
use serde_json::{Map, Value, json};

use super::{Arena, Contender, FirstRun};
use crate::machine;

/// A type that an array shared with Python can hold.
pub trait Element: Copy {
    /// NumPy's name for it.
    const DTYPE: &'static str;

    /// Appends its bytes, as NumPy reads them.
    fn write(self, bytes: &mut Vec<u8>);
}

impl Element for bool {
    const DTYPE: &'static str = "?";

    fn write(self, bytes: &mut Vec<u8>) {
        bytes.push(self.into());
    }
}

macro_rules! numbers {
    ($($number:ty => $dtype:literal),*) => {$(
        impl Element for $number {
            const DTYPE: &'static str = $dtype;

            fn write(self, bytes: &mut Vec<u8>) {
                bytes.extend(self.to_le_bytes());
            }
        }
    )*};
}
numbers!(f64 => "<f8", f32 => "<f4", u32 => "<u4", i64 => "<i8");

/// The arguments that every Python peer of a case gets.
#[derive(Default)]
pub(crate) struct Shared {
    pub values: Map<String, Value>,
    arrays: Map<String, Value>,
}

impl Shared {
    pub(crate) fn add_array<T: Element>(
        &mut self,
        name: &str,
        array: ArrayViewD<'_, T>,
        folder: &Path,
    ) -> Result<()> {
        let column_major = !array.is_standard_layout() && array.t().is_standard_layout();
        let mut bytes = Vec::with_capacity(array.len() * size_of::<T>());
        let in_order = if column_major { array.t() } else { array.view() };
        in_order.iter().for_each(|value| value.write(&mut bytes));
        let path = folder.join(format!("{name}.array"));
        fs::write(&path, bytes)?;
        let order = if column_major { "F" } else { "C" };
        let description = json!({ "path": path, "dtype": T::DTYPE, "shape": array.shape(), "order": order });
        self.arrays.insert(name.to_owned(), description);
        Ok(())
    }
}

/// A function in `peers/`, timed inside its worker.
pub(crate) struct Python {
    pub job: usize,
    pub function: String,
}

impl Contender for Python {
    fn first_run(&mut self, arena: &mut Arena<'_>) -> Result<FirstRun> {
        let Self { job, function } = self;
        let mut values = arena.shared.values.clone();
        values.insert("threads".to_owned(), arena.threads.into());
        let worker = arena.workers.with_threads(arena.threads)?;
        let arrays = &arena.shared.arrays;
        worker.call::<()>(
            "prepare",
            json!({ "job": job, "function": function, "values": values, "arrays": arrays }),
        )?;
        worker.call::<()>("release_memory", json!({}))?;
        let (seconds, memory) =
            machine::memory_growth(worker.id(), || worker.call("time", json!({ "job": job, "repeats": 1 })));
        let (seconds, path) = (seconds?, arena.folder.join("output"));
        worker.call::<()>("write_output", json!({ "job": job, "path": path }))?;
        let output = fs::read(path)?.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect();
        Ok(FirstRun { seconds, memory, output })
    }

    fn time(&mut self, arena: &mut Arena<'_>, repeats: usize) -> Result<f64> {
        arena
            .workers
            .with_threads(arena.threads)?
            .call("time", json!({ "job": self.job, "repeats": repeats }))
    }
}
