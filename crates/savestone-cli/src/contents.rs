//! What a world holds, as `inspect` and `list` show it. Neither reads a chunk.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use savestone_region::{Key, Stub};
use serde::Serialize;
use serde_json::value::RawValue;

use crate::context::Context;
use crate::failure::{About, Failure, Status};
use crate::form::Form;
use crate::header::{HeaderView, kind_label, spelling_label};
use crate::lineage::LineageView;
use crate::output::{Format, Output, Report, raw, size};
use crate::source::{Source, existing};

#[derive(Serialize)]
struct Inspection {
    generation: Option<String>,
    lineage: Option<LineageView>,
    /// That of the saved game, or of the generation.
    header: Option<HeaderView>,
    title: String,
    summary: Option<Box<RawValue>>,
    thumbnail_bytes: usize,
    #[serde(flatten)]
    total: Total,
    kinds: Vec<Kind>,
    largest: Chunks,
}

#[derive(Serialize)]
struct Kind {
    kind: Option<String>,
    version: u32,
    #[serde(flatten)]
    total: Total,
}

#[derive(Default, Serialize)]
struct Total {
    chunks: u64,
    content_bytes: u64,
    stored_bytes: u64,
}

#[derive(Serialize)]
struct Chunks(Vec<Chunk>);

#[derive(Serialize)]
struct Chunk {
    key: Key,
    kind: Option<String>,
    version: u32,
    spelling: &'static str,
    content_bytes: u32,
    stored_bytes: u32,
    digest: String,
}

pub(crate) fn inspect(
    source: &Source,
    top: usize,
    context: &Context,
    format: Format,
    out: &mut Output,
) -> Result<Status, Failure> {
    let view = source.view(context)?;
    let (details, mut stubs) = (view.details().about(&source.world)?, view.stubs());
    let (mut total, mut kinds) = (Total::default(), BTreeMap::<_, Total>::new());
    for stub in &stubs {
        total.add(stub);
        kinds.entry((stub.kind.clone(), stub.version)).or_default().add(stub);
    }
    stubs.sort_by_key(|stub| Reverse(stub.content_bytes));
    let kinds = kinds.into_iter().map(|((kind, version), total)| Kind { kind, version, total });
    let (lineage, header) = match Form::of(&source.world, context).about(&source.world)? {
        Form::SavedGame(file) => (Some(file.header().lineage.clone()), Some(file.into_header())),
        Form::Folder | Form::Bundle => {
            let all = existing(&source.world, context)?.generations().about(&source.world)?;
            let own = all.into_iter().find(|it| Some(it.generation) == view.generation());
            own.map_or((None, None), |it| (Some(it.lineage), it.header))
        }
    };
    let inspection = Inspection {
        generation: view.generation().map(|it| it.to_string()),
        lineage: lineage.as_ref().map(LineageView::from),
        header: header.map(HeaderView::from),
        title: details.title,
        summary: details.summary.and_then(|summary| raw(summary.json().text())),
        thumbnail_bytes: details.thumbnail.len(),
        total,
        kinds: kinds.collect(),
        largest: Chunks(stubs.into_iter().take(top).map(Chunk::from).collect()),
    };
    out.report(&inspection, format);
    Ok(Status::Success)
}

pub(crate) fn list(
    source: &Source,
    context: &Context,
    format: Format,
    out: &mut Output,
) -> Result<Status, Failure> {
    let stubs = source.view(context)?.stubs();
    out.report(&Chunks(stubs.into_iter().map(Chunk::from).collect()), format);
    Ok(Status::Success)
}

impl Total {
    fn add(&mut self, stub: &Stub) {
        self.chunks += 1;
        self.content_bytes += u64::from(stub.content_bytes);
        self.stored_bytes += u64::from(stub.stored_bytes);
    }
}

impl From<Stub> for Chunk {
    fn from(stub: Stub) -> Self {
        let Stub { key, kind, version, spelling, content_bytes, stored_bytes, digest, .. } = stub;
        Self {
            key,
            kind,
            version,
            spelling: spelling_label(spelling),
            content_bytes,
            stored_bytes,
            digest: digest.to_string(),
        }
    }
}

impl Report for Chunks {
    fn print(&self, out: &mut Output) {
        let rows = self.0.iter().map(|it| {
            let (content, stored) = (size(it.content_bytes.into()), size(it.stored_bytes.into()));
            [
                it.key.as_str().to_owned(),
                kind_label(it.kind.as_deref(), it.version),
                content,
                stored,
            ]
        });
        out.table(
            [["chunk", "kind", "content", "stored"].map(String::from)].into_iter().chain(rows),
        );
    }
}

impl Report for Inspection {
    fn print(&self, out: &mut Output) {
        let thumbnail = Some(self.thumbnail_bytes as u64).filter(|&bytes| bytes > 0);
        let facts = [
            ("generation", self.generation.clone()),
            ("role", self.header.as_ref().map(|it| it.role.clone())),
            ("build", self.header.as_ref().map(|it| it.build.clone())),
            ("title", Some(self.title.clone())),
            ("summary", self.summary.as_ref().map(ToString::to_string)),
            ("thumbnail", thumbnail.map(size)),
            ("chunks", Some(self.total.chunks.to_string())),
            ("content", Some(size(self.total.content_bytes))),
            ("stored", Some(size(self.total.stored_bytes))),
        ];
        out.facts(facts.into_iter().chain(self.lineage.iter().flat_map(LineageView::facts)));
        let kinds = self.kinds.iter().map(|Kind { kind, version, total }| {
            let (content, stored) = (size(total.content_bytes), size(total.stored_bytes));
            [kind_label(kind.as_deref(), *version), total.chunks.to_string(), content, stored]
        });
        out.section(["kind", "chunks", "content", "stored"], kinds);
        out.line("");
        self.largest.print(out);
    }
}
