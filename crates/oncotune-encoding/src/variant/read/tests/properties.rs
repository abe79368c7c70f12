use crate::variant::{PAPER_FEATURES, VariantReader, paper_features};
use proptest::prelude::*;

use super::{cells, file, open, read};

/// A position, the bases that go and come after a padding `G`, and a VAF in hundredths of a per cent.
type Call = (u32, String, String, u32);

fn calls() -> impl Strategy<Value = Vec<Call>> {
    let call = (2..200_000_000_u32, "[AC]{0,3}", "T{0,3}", 101..10_000_u32);
    prop::collection::vec(call.prop_filter("no change", |call| call.1.len() + call.2.len() > 0), 1..12)
}

/// The same calls as a VCF, a MAF and an Ion Reporter export.
fn formats(calls: &[Call]) -> [String; 3] {
    let mut texts = [
        "##INFO=<ID=CSQ,Description=\"Format:~Consequence|HGVSp|EXON\">\n#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT S\n",
        "Chromosome Start_Position Reference_Allele Tumor_Seq_Allele2 Variant_Classification HGVSp_Short Exon_Number VAF t_depth\n",
        "Locus Type Ref Genotype Variant~Effect Amino~Acid~Change Exon %~Frequency Coverage\n",
    ]
    .map(String::from);
    for (at, old, new, vaf) in calls {
        let (fraction, percent) = (format!("0.{vaf:04}"), format!("{}.{:02}", vaf / 100, vaf % 100));
        let dash = |bases: &str| if bases.is_empty() { "-".into() } else { bases.to_owned() };
        let start = at + u32::from(!old.is_empty());
        texts[0] += &format!(
            "chrX {at} . G{old} G{new} . . CSQ=stop_gained|NP_1:p.Arg9Ter|3/8 GT:AF:DP 0/1:{fraction}:500\n"
        );
        texts[1] +=
            &format!("X {start} {} {} Nonsense_Mutation p.R9* 3 {percent} 500\n", dash(old), dash(new));
        texts[2] += &format!("chrX:{at} INDEL G{old} G{old}/G{new} nonsense p.Arg9Ter 3 {percent} 500\n");
    }
    texts
}

proptest! {
    #![proptest_config(crate::variant::seeded(48))]

    #[test]
    fn every_format_gives_the_same_features(calls in calls()) {
        let [vcf, maf, ion] = formats(&calls).map(|text| {
            cells(&paper_features(&read(&VariantReader::new(), &text).unwrap()).unwrap(), &PAPER_FEATURES.join(" "))
        });
        prop_assert_eq!(vcf.len(), calls.len());
        prop_assert_eq!(&vcf, &maf);
        prop_assert_eq!(&vcf, &ion);
    }

    #[test]
    fn batches_add_up_to_the_whole(calls in calls(), size in 1..5_usize, format in 0..3_usize) {
        let (text, names) = (&formats(&calls)[format], "pos ref alt vaf");
        let (mut variants, mut rows) = (open(&VariantReader::new(), text).unwrap(), Vec::new());
        while let Some(batch) = variants.next_batch(size).unwrap() {
            prop_assert!(batch.rows() <= size);
            rows.extend(cells(&batch, names));
        }
        prop_assert_eq!(rows, cells(&read(&VariantReader::new(), text).unwrap(), names));
    }

    #[test]
    fn a_damaged_file_is_refused_or_gives_valid_variants(
        calls in calls(),
        edits in prop::collection::vec((any::<prop::sample::Index>(), "[\t\n,;:|/=%.é\"0-9A-]{0,2}"), 1..4),
    ) {
        for text in formats(&calls) {
            let mut text = file(&text);
            for (at, new) in &edits {
                let at = text.floor_char_boundary(at.index(text.len()));
                text.replace_range(at..text.ceil_char_boundary(at + 1), new);
            }
            match VariantReader::new().open_bytes("calls", text.as_bytes()).and_then(|file| file.collect::<Result<Vec<_>, _>>()) {
                Ok(variants) => prop_assert!(variants.iter().all(|v| v.vaf.is_none_or(|vaf| (0.0..=1.0).contains(&vaf)))),
                Err(error) => prop_assert!(error.to_string().contains("calls"), "{}", error),
            }
        }
    }
}
