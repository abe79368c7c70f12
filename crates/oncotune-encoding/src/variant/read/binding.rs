//! Which of a file's fields plays which role, and which are carried along.

use std::ops::Range;

use super::{
    VariantReader,
    role::{self, Fields, Names, ROLES, Role},
};
use crate::{
    Error, Result,
    error::{letters, list},
    read::cell,
    variant::{PAPER_FEATURES, columns::is_canonical},
};

/// A file's fields, each in a numbered slot, bound to roles.
#[derive(Clone)]
pub(crate) struct Binding {
    names: Vec<String>,
    /// Each name as letters and digits, with and without what it has in brackets.
    keys: Vec<[String; 2]>,
    slots: [Vec<usize>; ROLES],
    /// The roles that have slots.
    bound: Vec<Role>,
    /// The slots that go into the table as they are, and their names there.
    kept: Vec<(usize, String)>,
}

impl Binding {
    /// Binds what the user has mapped.
    pub(super) fn new(names: Vec<String>, reader: &VariantReader) -> Result<Self> {
        let keys = names.iter().map(|name| keys(name)).collect();
        let mut binding =
            Self { names, keys, slots: [const { Vec::new() }; ROLES], bound: Vec::new(), kept: Vec::new() };
        for (name, column) in &reader.maps {
            let roles = || role::PUBLIC.iter().chain(role::FEATURES);
            let spellings = roles().map(|role| role.1).chain(PAPER_FEATURES);
            let Some(name) = closest(spellings, name).map(|found| found.1) else {
                let known = role::PUBLIC.iter().map(|role| role.1).collect::<Vec<_>>().join(", ");
                let problem =
                    format!("has no role `{name}`; the roles are {known} and the paper's 14 features");
                return Err(Error::Parameter { name: "map", problem });
            };
            let role = roles().find(|role| role.1 == name).map(|role| role.0);
            let slot = binding.find(column, matches!(role, Some(Role::Vaf | Role::Depth)))?;
            match role {
                Some(role) if binding.has(role) && binding.slots(role) != [slot] => {
                    return Err(Error::Parameter {
                        name: "map",
                        problem: format!("gives `{name}` two columns"),
                    });
                }
                Some(role) => binding.set(role, vec![slot]),
                None => binding.kept.push((slot, name.into())),
            }
        }
        Ok(binding)
    }

    fn set(&mut self, role: Role, slots: Vec<usize>) {
        self.bound.push(role);
        self.slots[role as usize] = slots;
    }

    /// In a VCF, a bare key may stand for `FORMAT/key` or `INFO/key`.
    fn find(&self, column: &str, per_sample: bool) -> Result<usize> {
        let mut spellings = [column.to_owned(), format!("INFO/{column}"), format!("FORMAT/{column}")];
        if per_sample {
            spellings.reverse();
        }
        spellings
            .iter()
            .find_map(|name| self.slot(name))
            .or_else(|| self.slot_like(column))
            .ok_or_else(|| Error::NoColumn { name: column.into(), available: self.names.clone() })
    }

    pub(super) fn slot(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|other| other == name)
    }

    fn slot_like(&self, name: &str) -> Option<usize> {
        closest(self.names.iter().map(String::as_str), name.trim_start_matches(['#', ' ']))
            .map(|found| found.0)
    }

    /// Binds the columns that have a canonical column's exact name.
    pub(super) fn bind_canonical(&mut self) {
        for &(role, name) in role::PUBLIC {
            if let Some(slot) = self.slot(name).filter(|&slot| !self.has(role) && !self.is_bound(slot)) {
                self.set(role, vec![slot]);
            }
        }
    }

    /// Binds the roles that are still free to the fields in `scope` that have one of their `names`.
    pub(super) fn bind(&mut self, scope: Range<usize>, names: &Names) {
        for &(role, patterns) in names {
            if self.has(role) {
                continue;
            }
            // One column, `chr7:5000`, can hold both the chromosome and the position.
            let is_free = |slot: &usize| role == Role::Pos || !self.is_bound(*slot);
            let find = |pattern| {
                let with = |key: usize| {
                    scope.clone().filter(is_free).find(|&s| role::fits(pattern, &self.keys[s][key]))
                };
                with(0).or_else(|| with(1))
            };
            let mut choices =
                patterns.split(' ').map(|group| group.split('+').filter_map(find).collect::<Vec<_>>());
            if let Some(slots) = choices.find(|slots| !slots.is_empty()) {
                self.set(role, slots);
            }
        }
    }

    /// Carries along the paper's features that the file has already encoded.
    pub(super) fn keep_features(&mut self) {
        // Other files have an `Exon` or a `Grantham` too, which are not in the paper's coding.
        let is_encoded = self.slot_like("aamutbin").is_some();
        for feature in PAPER_FEATURES {
            let is_wanted = (is_encoded || !matches!(feature, "Exon" | "Grantham"))
                && role::FEATURES.iter().all(|role| role.1 != feature)
                && self.kept.iter().all(|kept| kept.1 != feature);
            self.kept
                .extend(self.slot_like(feature).filter(|_| is_wanted).map(|slot| (slot, feature.into())));
        }
    }

    /// Carries along the fields that the user has asked for.
    pub(super) fn keep(&mut self, reader: &VariantReader) -> Result<()> {
        let is_reserved = |name: &str| is_canonical(name) || PAPER_FEATURES.contains(&name);
        for name in &reader.keep {
            if self.slot(name).is_none() && !is_reserved(name) {
                self.kept.push((self.find(name, false)?, name.clone()));
            }
        }
        for (slot, name) in self.names.iter().enumerate() {
            // A column of the user's that is called `clinvar` is a label in the user's own words.
            let is_label = name == "clinvar" && reader.keep.contains(name);
            if is_label || !is_reserved(name) && reader.keeps(name) {
                self.kept.push((slot, name.clone()));
            }
        }
        Ok(())
    }

    /// Pairs of slots that share a name, of which the first plays a role.
    pub(super) fn twins(&self) -> Vec<(usize, usize)> {
        let twins = |&slot: &usize| {
            let others = (0..self.names.len()).filter(move |&other| other != slot);
            others.filter(move |&other| self.names[other] == self.names[slot]).map(move |other| (slot, other))
        };
        self.slots.iter().flatten().flat_map(twins).collect()
    }

    pub(super) fn names(&self) -> &[String] {
        &self.names
    }

    pub(super) fn kept(&self) -> &[(usize, String)] {
        &self.kept
    }

    pub(super) fn slots(&self, role: Role) -> &[usize] {
        &self.slots[role as usize]
    }

    pub(super) fn has(&self, role: Role) -> bool {
        !self.slots(role).is_empty()
    }

    fn is_bound(&self, slot: usize) -> bool {
        self.slots.iter().any(|slots| slots.contains(&slot))
    }

    /// Whether the slot's text is ever looked at.
    pub(super) fn is_used(&self, slot: usize) -> bool {
        self.is_bound(slot) || self.kept.iter().any(|kept| kept.0 == slot)
    }

    /// The name of the role's field, for messages.
    pub(super) fn name(&self, role: Role) -> &str {
        let fixed = if role == Role::Pos { "POS" } else { "" };
        self.slots(role).first().map_or(fixed, |&slot| &self.names[slot])
    }

    /// Says which fields were taken for the canonical columns, where the names do not.
    pub(super) fn describe(&self) -> Option<String> {
        let bound = role::PUBLIC
            .iter()
            .filter(|&&(role, name)| self.has(role) && letters(self.name(role)) != letters(name));
        let sources = bound.map(|&(role, name)| {
            format!(
                "{name} from {}",
                list(self.slots(role).iter().map(|&slot| &self.names[slot])).replace(',', " or")
            )
        });
        Some(sources.collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty())
    }

    /// The role's text among one record's `cells`, or nothing if it is missing.
    #[inline(always)]
    pub(super) fn get<'a>(&self, role: Role, cells: &[&'a str]) -> &'a str {
        let is_allele = matches!(role, Role::Ref | Role::Alt | Role::OtherAlt | Role::Allele);
        for &slot in self.slots(role) {
            let text = cells[slot];
            if !text.is_empty() && (is_allele || text != "-") && !cell::is_missing(text) {
                return text;
            }
        }
        ""
    }

    #[inline]
    pub(super) fn fields<'a>(&self, cells: &[&'a str]) -> Fields<'a> {
        let mut fields = Fields([""; ROLES]);
        for &role in &self.bound {
            fields[role] = self.get(role, cells);
        }
        fields
    }
}

/// SnpSift's prefix is dropped, so that dbNSFP's columns have one name.
pub(super) fn keys(name: &str) -> [String; 2] {
    let name = name.strip_prefix("dbNSFP_").unwrap_or(name);
    [letters(name), letters(name.split(['(', '[', '（']).next().unwrap_or(name))]
}

/// The name that equals `wanted`, or else the first that differs from it only in case.
fn closest<'a>(names: impl Iterator<Item = &'a str> + Clone, wanted: &str) -> Option<(usize, &'a str)> {
    let exact = names.clone().enumerate().find(|name| name.1 == wanted);
    exact.or_else(|| names.enumerate().find(|name| name.1.eq_ignore_ascii_case(wanted)))
}
