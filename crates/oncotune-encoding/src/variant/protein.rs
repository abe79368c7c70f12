use super::AminoAcid::{self, Ter, Xaa};

/// What a [`ProteinChange`] does to the protein.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ChangeKind {
    /// One residue becomes another: `p.Val617Phe`.
    Missense,
    /// The first changed residue becomes a stop: `p.Arg213Ter`.
    Nonsense,
    /// The protein stays the same: `p.Cys188=`.
    Synonymous,
    /// The reading frame shifts: `p.Trp288CysfsTer12`.
    Frameshift,
    /// Residues are lost in frame: `p.Phe508del`.
    Deletion,
    /// Residues are repeated in frame: `p.Val7dup`.
    Duplication,
    /// Residues are added in frame: `p.D770_N771insSVD`.
    Insertion,
    /// Residues are replaced in frame: `p.L747_P753delinsS`.
    Delins,
    /// The protein grows at either end: `p.Ter110GlnextTer17`.
    Extension,
    /// The first residue changes: `p.Met1?`.
    StartLost,
    /// A splice site, as vcf2maf writes it: `p.X123_splice`.
    Splice,
    /// No protein is made: `p.0`.
    NoProtein,
    /// The effect is not known: `p.?`.
    Unknown,
}

/// A change to a protein, read from HGVS or from the older spellings that annotators write.
///
/// ```
/// use oncotune_encoding::variant::{ChangeKind, ProteinChange};
///
/// let change = ProteinChange::parse("NP_004324.2:p.(Val600Glu)").unwrap();
/// assert_eq!(change.kind, ChangeKind::Missense);
/// assert_eq!((change.position, change.grantham()), (Some(600), Some(121)));
/// assert_eq!(ProteinChange::parse("V600E"), Some(change));
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ProteinChange {
    /// What the change does.
    pub kind: ChangeKind,
    /// The first residue named.
    pub reference: Option<AminoAcid>,
    /// The number of the first residue named, from 1.
    pub position: Option<u32>,
    /// The new residue (the first one, for a frameshift or an extension) or the inserted sequence.
    pub alternate: Vec<AminoAcid>,
}

impl ProteinChange {
    /// Reads one- or three-letter codes in any case, with or without `p.`, parentheses and a
    /// sequence name in front. Gives `None` for text that is no protein change.
    pub fn parse(text: &str) -> Option<Self> {
        Self::one_residue(text).or_else(|| Self::any(text))
    }

    /// The commonest spellings, such as `p.Val617Phe`, `p.R213*` and `p.Leu57=`, at a fraction of the cost.
    fn one_residue(text: &str) -> Option<Self> {
        let residue = |name: &str| match name.as_bytes() {
            &[letter] => AminoAcid::from_letter(letter.into()),
            _ => AminoAcid::from_name(name),
        };
        let (old, position, new) = around_number(text.strip_prefix("p.")?)?;
        let old = residue(old).filter(|&old| old != Xaa)?;
        let new = if new == "=" { old } else { residue(new).filter(|&new| new != Xaa)? };
        let kind = if new == old { ChangeKind::Synonymous } else { ChangeKind::Missense };
        let kind = settled(kind, Some(old), position, Some(new));
        Some(Self { kind, reference: Some(old), position: Some(position), alternate: vec![new] })
    }

    fn any(text: &str) -> Option<Self> {
        let mut lower = without_prefix(text).to_ascii_lowercase();
        if split_at_word(&lower, "%3d").is_some() {
            lower = lower.replace("%3d", "=");
        }
        let body = unwrapped(&lower)?;
        let body = unwrapped(body.strip_prefix("p.").unwrap_or(body))?;
        let whole = |kind| Some(Self { kind, reference: None, position: None, alternate: Vec::new() });
        match body {
            "=" => return whole(ChangeKind::Synonymous),
            "?" => return whole(ChangeKind::Unknown),
            "0" | "0?" => return whole(ChangeKind::NoProtein),
            _ => {}
        }

        let (named, position, rest) = site(body)?;
        if rest == "_splice" {
            let reference = named.first().copied().filter(|&residue| residue != Ter);
            let (kind, position) = (ChangeKind::Splice, Some(position));
            return Some(Self { kind, reference, position, alternate: Vec::new() });
        }
        let (is_range, rest) = match rest.strip_prefix('_').map(site) {
            Some(end) => end.filter(|end| end.1 >= position).map(|end| (true, end.2))?,
            None => (named.len() > 1, rest),
        };
        let reference = named.first().copied();
        let (kind, alternate) = match edit(rest) {
            Some(edit) => edit?,
            None => substitution(&named, is_range, rest)?,
        };
        let kind = settled(kind, reference, position, alternate.first().copied());
        Some(Self { kind, reference, position: Some(position), alternate })
    }

    /// Grantham's distance, for a missense change between standard residues.
    pub fn grantham(&self) -> Option<u8> {
        match (self.kind, self.reference, self.alternate.as_slice()) {
            (ChangeKind::Missense, Some(from), &[to]) => from.grantham(to),
            _ => None,
        }
    }
}

/// Drops the sequence name, and a `c.` change that is wrapped round `(p....)`.
pub(super) fn without_prefix(text: &str) -> &str {
    let text = text[text.bytes().rposition(|byte| byte == b':').map_or(0, |at| at + 1)..].trim();
    let wrapped = text.strip_suffix(')').and_then(|open| Some(&open[open.find("(p.")? + 1..]));
    wrapped.unwrap_or(text)
}

/// As `str::split_once`, whose set-up takes longer than a search of so few bytes.
#[inline]
fn split_at_word<'a>(text: &'a str, word: &str) -> Option<(&'a str, &'a str)> {
    let at = text.as_bytes().windows(word.len()).position(|window| window == word.as_bytes())?;
    Some((&text[..at], &text[at + word.len()..]))
}

fn unwrapped(text: &str) -> Option<&str> {
    text.strip_prefix('(').map_or(Some(text), |inner| inner.strip_suffix(')'))
}

/// Splits `val617phe` into the residues before the number, the number and the rest.
fn site(text: &str) -> Option<(Vec<AminoAcid>, u32, &str)> {
    let (named, position, rest) = around_number(text)?;
    // Oncotator writes `-` where an insertion replaces no residue.
    Some((residues(named.strip_prefix('-').unwrap_or(named), Ter)?, position, rest))
}

fn around_number(text: &str) -> Option<(&str, u32, &str)> {
    let (before, rest) = text.split_at(text.bytes().position(|byte| byte.is_ascii_digit())?);
    let (digits, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    Some((before, digits.parse().ok().filter(|&position| position > 0)?, after))
}

/// Reads a run of three-letter codes or, failing that, of one-letter codes. `X` stands for `x`.
fn residues(text: &str, x: AminoAcid) -> Option<Vec<AminoAcid>> {
    let letter = |c| if c == 'x' { Some(x) } else { AminoAcid::from_letter(c) };
    if text == "stop" {
        return Some(vec![Ter]);
    }
    let (mut found, mut rest) = (Vec::new(), text);
    while let Some(residue) = rest.get(..3).and_then(AminoAcid::from_name) {
        found.push(residue);
        rest = &rest[3..];
    }
    if !matches!(rest, "" | "*" | "x") {
        (found, rest) = (Vec::new(), text);
    }
    for c in rest.chars() {
        found.push(letter(c)?);
    }
    Some(found)
}

type Edit = (ChangeKind, Vec<AminoAcid>);

/// Reads a change that has a keyword. The outer `None` says that there is no keyword.
fn edit(text: &str) -> Option<Option<Edit>> {
    // A length may stand in for a sequence: `ins12`, `insX[5]`, `ins(5)`, `del5`.
    let sequence = |text: &str, x| {
        residues(text.trim_end_matches(|c: char| c.is_ascii_digit() || "()[]?".contains(c)), x)
    };
    let replaced = (text.strip_prefix("del").and_then(|rest| rest.split_once("ins")))
        .or_else(|| split_at_word(text, ">"))
        .filter(|(old, _)| sequence(old, Ter).is_some());
    let tail = |keyword| text.strip_prefix(keyword);
    Some(if let Some((_, new)) = replaced {
        sequence(new, Ter).filter(|_| !new.is_empty()).map(|new| (ChangeKind::Delins, new))
    } else if let Some(new) = tail("ins") {
        sequence(new, Xaa).filter(|_| !new.is_empty()).map(|new| (ChangeKind::Insertion, new))
    } else if let Some(old) = tail("del") {
        sequence(old, Ter).map(|_| (ChangeKind::Deletion, Vec::new()))
    } else if let Some(old) = tail("dup") {
        sequence(old, Ter).map(|_| (ChangeKind::Duplication, Vec::new()))
    } else {
        let (kind, (new, end)) = (split_at_word(text, "fs").map(|parts| (ChangeKind::Frameshift, parts)))
            .or_else(|| split_at_word(text, "ext").map(|parts| (ChangeKind::Extension, parts)))?;
        let end = ["ter", "*", "x", "-"].iter().find_map(|stop| end.strip_prefix(stop)).unwrap_or(end);
        let is_length = end == "?" || end.bytes().all(|byte| byte.is_ascii_digit());
        residues(new, Ter).filter(|_| is_length).map(|new| (kind, new.into_iter().take(1).collect()))
    })
}

fn substitution(named: &[AminoAcid], is_range: bool, text: &str) -> Option<Edit> {
    let new = match text {
        "=" => return Some((ChangeKind::Synonymous, named.iter().copied().take(1).collect())),
        "?" => return Some((ChangeKind::Unknown, Vec::new())),
        // Three letters that name no residue are a slip, not three residues.
        _ => residues(text, Ter).filter(|new| !new.is_empty() && !matches!(named.len(), 0 | 3))?,
    };
    let kind = match new.as_slice() {
        same if same == named => ChangeKind::Synonymous,
        [Xaa] => ChangeKind::Unknown,
        [_] if !is_range => ChangeKind::Missense,
        // Oncotator's `p.QQ3037H*`.
        _ if is_range => ChangeKind::Delins,
        _ => return None,
    };
    Some((kind, new))
}

/// What happens at the first residue outranks how the change is spelled.
fn settled(kind: ChangeKind, old: Option<AminoAcid>, position: u32, new: Option<AminoAcid>) -> ChangeKind {
    use ChangeKind::*;
    match kind {
        Missense | Unknown if position == 1 => StartLost,
        Missense | Delins if old == Some(Ter) && new != Some(Ter) => Extension,
        Missense | Delins | Frameshift if new == Some(Ter) => Nonsense,
        _ => kind,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::variant::seeded;

    #[test]
    fn every_listed_spelling_is_read() {
        for case in include_str!("../../tests/cases/hgvs_protein.tsv").lines().skip(1) {
            let (text, expected) = case.split_once('\t').unwrap();
            let found = ProteinChange::parse(text).map_or("invalid\t.\t.\t.".into(), |change| {
                let new: String = change.alternate.iter().map(|residue| residue.letter()).collect();
                format!(
                    "{}\t{}\t{}\t{}",
                    format!("{:?}", change.kind).to_lowercase(),
                    change.reference.map_or('.', AminoAcid::letter),
                    change.position.map_or(".".into(), |position| position.to_string()),
                    if new.is_empty() { "." } else { &new },
                )
            });
            assert_eq!(found, expected.replace('_', ""), "{text}");
        }
    }

    #[test]
    fn only_missense_has_a_grantham_distance() {
        use ChangeKind::*;
        for (texts, kind, position) in [
            ("p.Val600Glu p.(Val600Glu) p.V600E NP_004324.2:p.Val600Glu", Missense, 600),
            ("p.Leu57= p.Leu57%3D p.(Leu57=)", Synonymous, 57),
            ("p.Gln61Ter p.Q61* p.Gln61Stop", Nonsense, 61),
            ("p.Gly646TrpfsTer12 p.Gly646fs p.GIM646fs p.-646fs", Frameshift, 646),
            ("p.Ter394GlnextTer9 p.*394Qext*9", Extension, 394),
            ("p.Leu747_Pro753delinsSer p.LR747S p.747_748LR>S p.L747_R748delLRinsS", Delins, 747),
        ] {
            for text in texts.split(' ') {
                let change = ProteinChange::parse(text).expect(text);
                assert_eq!((change.kind, change.position), (kind, Some(position)), "{text}");
                assert_eq!(change.grantham(), (kind == Missense).then_some(121), "{text}");
            }
        }
    }

    #[test]
    fn the_short_way_agrees_with_the_grammar() {
        let names = || "V v Val VAL Phe F * Ter X Xaa Sec U = ? del fs é".split(' ');
        for (old, new) in names().flat_map(|old| names().map(move |new| (old, new))) {
            for text in [0, 1, 617].map(|position| format!("p.{old}{position}{new}")) {
                assert_eq!(ProteinChange::parse(&text), ProteinChange::any(&text), "{text}");
            }
        }
    }

    proptest! {
        #![proptest_config(seeded(512))]

        #[test]
        fn one_and_three_letters_agree(
            old in "[ACDEFGHIKLMNPQRSTVWY]",
            new in "[ACDEFGHIKLMNPQRSTVWY]",
            position in 1..40_000u32,
            form in prop::sample::select(vec!["", "fs", "fs*7", "ext*?"]),
        ) {
            let name = |letter: &str| format!("{:?}", AminoAcid::from_letter(letter.parse().unwrap()).unwrap());
            let short = ProteinChange::parse(&format!("{old}{position}{new}{form}"));
            let long = format!("NP_1.2:p.({}{position}{}{form})", name(&old), name(&new));
            prop_assert_eq!(short.as_ref().and_then(|change| change.position), Some(position));
            prop_assert_eq!(short, ProteinChange::parse(&long));
        }

        #[test]
        fn any_text_is_read_or_refused(text in r"(p\.|\(p\.|[():_*=?>é%]|del|ins|fs|ext|Ter|[A-Z]|[0-9]{1,3}){0,9}") {
            let position = ProteinChange::parse(&text).and_then(|change| change.position);
            prop_assert!(position.is_none_or(|position| position > 0 && text.contains(&position.to_string())));
        }
    }
}
