//! The header of a save or a generation, as the commands show it.

use savestone_slots::{Header, Role, Spelling};
use savestone_store::Versions;
use serde::Serialize;
use serde_json::value::RawValue;

use crate::lineage::LineageView;
use crate::output::raw;

/// What stands for the kind of a record that was imported without a type.
const NO_KIND: &str = "(no kind)";

#[derive(Serialize)]
pub(crate) struct HeaderView {
    pub(crate) role: String,
    sequence: u64,
    pub(crate) lineage: LineageView,
    kind: Option<String>,
    version: Option<u32>,
    versions: Versions,
    pub(crate) spelling: &'static str,
    pub(crate) build: String,
    pub(crate) title: String,
    pub(crate) summary: Option<Box<RawValue>>,
    pub(crate) file_bytes: u64,
    pub(crate) is_world: bool,
}

impl HeaderView {
    /// The root's kind and version, such as `hero v2`, or `world`.
    pub(crate) fn root(&self) -> String {
        if self.is_world {
            return "world".into();
        }
        let kind = self.kind.as_deref();
        self.version.map_or_else(|| kind.unwrap_or(NO_KIND).into(), |it| kind_label(kind, it))
    }

    /// Every kind that the header names with its version, such as `hero v2, pet v1`.
    pub(crate) fn versions(&self) -> String {
        let labels = self.versions.iter().map(|(kind, &version)| {
            kind_label(Some(kind.as_str()).filter(|kind| !kind.is_empty()), version)
        });
        Vec::from_iter(labels).join(", ")
    }
}

/// A kind with its version, such as `hero v2`.
pub(crate) fn kind_label(kind: Option<&str>, version: u32) -> String {
    format!("{} v{version}", kind.unwrap_or(NO_KIND))
}

pub(crate) fn spelling_label(spelling: Spelling) -> &'static str {
    match spelling {
        Spelling::Json => "json",
        Spelling::Binary => "binary",
    }
}

impl From<Header> for HeaderView {
    fn from(header: Header) -> Self {
        Self {
            role: format!("{:?}", header.role).to_lowercase(),
            sequence: header.sequence,
            lineage: LineageView::from(&header.lineage),
            kind: header.kind,
            version: header.version,
            versions: header.versions,
            spelling: spelling_label(header.spelling),
            build: header.build,
            title: header.title,
            summary: header.summary.and_then(|summary| raw(summary.json().text())),
            file_bytes: header.file_bytes,
            is_world: header.world.is_some() || header.role == Role::Generation,
        }
    }
}
