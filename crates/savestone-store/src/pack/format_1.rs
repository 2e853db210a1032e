//! The headers that Savestone 0.1.0 wrote, read as today's.

use std::borrow::Cow;

use savestone_record::{Opaque, decode};
use serde::Deserialize;

use super::header::{Fields, Lengths, MALFORMED};
use super::{FullLabel, Role};
use crate::{Damage, Lineage, Versions};

/// The root kind of the Bevy plugin, which kept its parts' versions in the summary.
const BEVY_KIND: &str = "bevy-world";

#[derive(Deserialize)]
struct Stored<'a> {
    role: Role,
    sequence: u64,
    kind: Option<&'a str>,
    version: Option<u32>,
    build: &'a str,
    lengths: Lengths,
    title: &'a str,
    summary: Option<&'a str>,
}

#[derive(Deserialize)]
struct BevySummary {
    game: Option<Opaque>,
    versions: Versions,
}

pub(super) fn parse(fields: &[u8]) -> Result<Fields<'_>, Damage> {
    let Stored { role, sequence, kind, version, build, lengths, title, summary } =
        postcard::from_bytes(fields).map_err(|_| MALFORMED)?;
    let of_bevy = summary.filter(|_| kind == Some(BEVY_KIND)).and_then(|it| decode(it).ok());
    let (summary, mut versions) = match of_bevy {
        Some(BevySummary { game, versions }) => {
            (game.map(|game| game.json().text().to_owned().into()), versions)
        }
        None => (summary.map(Cow::Borrowed), Versions::new()),
    };
    versions.extend(version.map(|version| (kind.unwrap_or_default().to_owned(), version)));
    let lineage = match role.has_spare_index() {
        true => Lineage::of_sequence(sequence),
        false => Lineage::of_format_1_save(sequence),
    };
    let (kind, build) = (kind.map(str::to_owned), build.to_owned());
    let label = FullLabel { kind, versions, build, ..FullLabel::new(role, lineage) };
    Ok(Fields { label: Cow::Owned(label), lengths, title, summary })
}

/// Stands in for a damaged header. No real save has the sequence number 0.
pub(super) fn unknown() -> Fields<'static> {
    let label = Cow::Owned(FullLabel::new(Role::Save, Lineage::of_format_1_save(0)));
    Fields { label, lengths: Lengths::default(), title: "", summary: None }
}
