//! Ion Reporter's rows, which give a genotype in place of an alternate allele.

use super::{
    Skip,
    interpreter::{Interpreter, Reads},
    role::{Fields, Role},
    transcript::{choose_from_lists, minimal},
    vcf::UNANNOTATED,
};
use crate::{Result, variant::call::is_bases};

/// Emits each called allele of a row with its own frequency and annotation.
pub(super) fn emit(
    row: Fields<'_>,
    cells: &[&str],
    lists: &[char],
    interpreter: &mut Interpreter,
) -> Result<()> {
    let reference = row[Role::Ref];
    let genotype = if row[Role::Genotype].is_empty() { row[Role::Alt] } else { row[Role::Genotype] };
    let mut alleles: Vec<_> = genotype.split(['/', '|']).map(str::trim).collect();
    alleles.retain(|allele| !allele.eq_ignore_ascii_case(reference));
    alleles.dedup();
    if let Some(reason) = reason_to_skip(&row, &alleles) {
        interpreter.summary.skip(reason);
        return Ok(());
    }
    for &allele in alleles.iter().filter(|allele| **allele != ".") {
        if !is_bases(allele) && allele != "-" {
            return Err(interpreter.cell_error(
                interpreter.binding.name(Role::Genotype),
                genotype,
                "is not bases",
            ));
        }
        let mut fields = row;
        fields[Role::Alt] = allele;
        for role in [Role::Vaf, Role::AltCount] {
            fields[role] = of_allele(row[role], allele, alleles.len());
        }
        // Two deletions can have one normalised spelling, and then nothing says which is which.
        let name = minimal(reference, allele).1;
        let is_unique = alleles.iter().filter(|other| minimal(reference, other).1 == name).count() == 1;
        let name = (alleles.len() > 1).then_some(if is_unique { name } else { "?" });
        if !choose_from_lists(&mut fields, lists, name) {
            interpreter.doubt(UNANNOTATED, allele);
        }
        interpreter.emit(&mut fields, cells, Reads::default())?;
    }
    Ok(())
}

fn reason_to_skip(row: &Fields<'_>, alleles: &[&str]) -> Option<Skip> {
    let kind = row[Role::RowType].to_ascii_lowercase();
    let is_small =
        ["snv", "snp", "mnv", "mnp", "ins", "del", "complex", "itd"].iter().any(|word| kind.contains(word));
    let has_bases = alleles.iter().any(|allele| is_bases(allele));
    match (kind.as_str(), row[Role::Filter]) {
        ("fusion" | "rnaexonvariant", _) => Some(Skip::Fusion),
        ("ref", _) | (_, "NEG") => Some(Skip::ReferenceCall),
        ("nocall" | "no call", _) => Some(Skip::NoCall),
        _ if !is_small && !kind.is_empty() && !has_bases
            || alleles.iter().any(|allele| allele.starts_with('<')) =>
        {
            Some(Skip::Symbolic)
        }
        (_, "NOCALL") => Some(Skip::NoCall),
        _ if alleles.is_empty() => Some(Skip::ReferenceCall),
        _ => alleles.iter().all(|allele| matches!(*allele, "" | ".")).then_some(Skip::NoCall),
    }
}

/// The allele's number in `G=268, A=1732`. A bare number belongs to the only called allele.
fn of_allele<'a>(text: &'a str, allele: &str, called: usize) -> &'a str {
    if !text.contains('=') {
        return if called == 1 { text } else { "" };
    }
    // Splitting at commas would cut a decimal comma.
    let without_name = |part: &'a str| part.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '-');
    let parts = || text.split('=');
    let found =
        parts().zip(parts().skip(1)).find(|(before, _)| &before[without_name(before).len()..] == allele);
    found.map_or("", |(_, after)| without_name(after).trim_matches(|c: char| c == ',' || c.is_whitespace()))
}
