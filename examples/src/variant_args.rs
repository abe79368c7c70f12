//! The flags for reading a file of variants.

use oncotune::encoding::variant::{VafUnit, VariantReader};

use crate::TableArgs;

/// What a file of variants may leave open.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct VariantArgs {
    /// Names a column that is not recognised by itself; the roles are the names that `features` prints
    #[arg(long, value_name = "ROLE=COLUMN", value_parser = role_and_column)]
    pub map: Vec<(String, String)>,

    /// The sample to read, where a VCF does not say which is the tumour
    #[arg(long, value_name = "NAME|all")]
    pub sample: Option<String>,

    /// The unit of the VAF, where the file does not show it
    #[arg(long, value_name = "fraction|percent")]
    pub vaf_unit: Option<VafUnit>,

    #[command(flatten)]
    table: TableArgs,
}

impl VariantArgs {
    /// A reader with these options.
    pub fn reader(&self) -> VariantReader {
        let reader = VariantReader::new().table_options(self.table.options(0));
        let mut reader = self.map.iter().fold(reader, |reader, (role, column)| reader.map(role, column));
        if let Some(unit) = self.vaf_unit {
            reader = reader.vaf_unit(unit);
        }
        match self.sample.as_deref() {
            None => reader,
            Some("all") => reader.all_samples(),
            Some(name) => reader.sample(name),
        }
    }
}

fn role_and_column(text: &str) -> Result<(String, String), &'static str> {
    let (role, column) = text.split_once('=').ok_or("write ROLE=COLUMN, such as vaf=i_TumorVAF_WU")?;
    Ok((role.into(), column.into()))
}
