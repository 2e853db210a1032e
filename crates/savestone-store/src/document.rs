//! One encoded state as the frames of a pack.

use savestone_disk::{Disk, DiskFile, Staged, stage};
use savestone_record::{Fault, FaultKind, Spelling};

use crate::pack::{self, BELIEVABLE_RATIO, Envelope, Frame, FullLabel, Index, Level};
use crate::world_file::WorldFile;
use crate::{Damage, Details, Error, Header, Limits, Part, Payload, parallel};

/// The most content in one frame. Frames are the unit of parallel work, and larger ones hardly
/// compress better.
const FRAME_CONTENT_BYTES: usize = 1 << 20;
const MALFORMED: Damage = Damage::Malformed(Part::Index);

/// One encoded state, compressed.
#[derive(Debug)]
pub struct Document {
    spelling: Spelling,
    frames: Vec<Frame>,
    stored: Vec<Vec<u8>>,
}

impl Document {
    /// Compresses `json`.
    ///
    /// # Errors
    /// When zstd runs out of memory.
    pub fn compress(json: &str) -> Result<Self, Error> {
        Self::of_bytes(Spelling::Json, json.as_bytes())
    }

    /// [`compress`](Self::compress), for either spelling.
    ///
    /// # Errors
    /// When zstd runs out of memory.
    pub fn of(payload: &Payload) -> Result<Self, Error> {
        Self::of_bytes(payload.spelling(), payload.bytes())
    }

    fn of_bytes(spelling: Spelling, content: &[u8]) -> Result<Self, Error> {
        let pieces = content.chunks(FRAME_CONTENT_BYTES).collect();
        let compress = |piece| pack::compress(piece, Level::Quickest, None);
        let compressed = parallel::map(content.len(), pieces, compress);
        let (frames, stored) = compressed.into_iter().collect::<Result<_, _>>()?;
        Ok(Self { spelling, frames, stored })
    }

    /// Writes the document as a pack, durable and ready to be published as `name`.
    ///
    /// # Errors
    /// [`Error::Unwritable`], with nothing left behind.
    pub fn stage<'d>(
        &self,
        disk: &'d dyn Disk,
        name: &str,
        label: impl Into<FullLabel>,
        details: &Details,
    ) -> Result<Staged<'d>, Error> {
        let label = &label.into();
        let mut index = postcard::to_stdvec(&self.frames).map_err(|_| MALFORMED)?;
        index.extend(pack::spare_header(label, self.spelling, &details.title)?);
        let envelope =
            Envelope::spelled(self.spelling, label, details, stored_bytes(&self.frames), &index)?;
        let parts = [&envelope.head].into_iter().chain(&self.stored).chain([&envelope.tail]);
        let parts: Vec<_> = parts.map(Vec::as_slice).collect();
        match label.world {
            // The slot is then one of a world's files, and heals like the others.
            Some(_) => WorldFile::stage(disk, name, &parts.concat()),
            None => stage(disk, name, &parts),
        }
        .map_err(Error::unwritable)
    }
}

/// The frames of a stored document, whose index has been checked.
pub(crate) struct StoredDocument<'f> {
    file: &'f dyn DiskFile,
    spelling: Spelling,
    /// Each frame, and where it starts.
    frames: Vec<(u64, Frame)>,
    pub(crate) content_bytes: u64,
}

impl<'f> StoredDocument<'f> {
    pub(crate) fn open(file: &'f dyn DiskFile, header: &Header) -> Result<Self, Error> {
        if header.role.has_spare_index() {
            let message = "this is one file of a world, not a save of its own: open its folder";
            return Err(Fault::new(FaultKind::WrongScope, message).into());
        }
        let index = Index::read(file)?;
        let (frames, _) = parse(&index)?;
        let mut offset = index.body_offset(file.len(), stored_bytes(&frames))?;
        if header.body() != (offset..offset + stored_bytes(&frames))
            || frames.iter().any(|frame| frame.content_bytes as usize > FRAME_CONTENT_BYTES)
        {
            return Err(MALFORMED.into());
        }
        file.read_ahead(header.body());
        let content_bytes = frames.iter().map(|frame| u64::from(frame.content_bytes)).sum();
        let place = |frame: Frame| {
            let start = offset;
            offset += u64::from(frame.stored_bytes);
            (start, frame)
        };
        Ok(Self {
            file,
            spelling: header.spelling,
            frames: frames.into_iter().map(place).collect(),
            content_bytes,
        })
    }

    /// Checks every frame's checksum, and decompresses none.
    pub(crate) fn check(&self) -> Result<(), Error> {
        self.frames
            .iter()
            .try_for_each(|(start, frame)| Ok(frame.check(&self.read(*start, frame)?)?))
    }

    /// Decompresses every frame, holding one at a time.
    pub(crate) fn check_fully(&self) -> Result<(), Error> {
        let mut content =
            vec![0; self.frames.iter().map(|it| it.1.content_bytes).max().unwrap_or(0) as usize];
        self.frames.iter().try_for_each(|(start, frame)| {
            let place = &mut content[..frame.content_bytes as usize];
            Ok(frame.decompress_into(&self.read(*start, frame)?, None, place)?)
        })
    }

    /// Compares frame by frame, and stops at the first that differs.
    pub(crate) fn holds(&self, payload: &Payload) -> bool {
        let mut content = payload.bytes();
        (self.spelling, self.content_bytes) == (payload.spelling(), content.len() as u64)
            && self.frames.iter().all(|(start, frame)| {
                let stored = self.read(*start, frame).ok();
                let found = stored.and_then(|stored| frame.decompress(&stored, None).ok());
                found.as_deref() == content.split_off(..frame.content_bytes as usize)
            })
    }

    pub(crate) fn payload(&self, limits: &Limits) -> Result<Payload, Error> {
        limits.check_save_bytes(self.content_bytes)?;
        let believable = self.content_bytes <= self.file.len().saturating_mul(BELIEVABLE_RATIO);
        let content = match usize::try_from(self.content_bytes) {
            Ok(len) if believable => self.decompress_at_once(len)?,
            _ => self.decompress_one_by_one()?,
        };
        Ok(Payload::from_bytes(self.spelling, content)?)
    }

    fn decompress_at_once(&self, len: usize) -> Result<Vec<u8>, Error> {
        let mut content = vec![0; len];
        let mut rest = content.as_mut_slice();
        let places =
            self.frames.iter().map(|(_, frame)| rest.split_off_mut(..frame.content_bytes as usize));
        let work = self.frames.iter().zip(places.flatten()).collect();
        let done = parallel::map(len, work, |((start, frame), place)| {
            Ok::<_, Error>(frame.decompress_into(&self.read(*start, frame)?, None, place)?)
        });
        done.into_iter().collect::<Result<(), _>>().map(|()| content)
    }

    /// Memory grows only as frames turn out to be as long as the index says.
    fn decompress_one_by_one(&self) -> Result<Vec<u8>, Error> {
        let mut content = Vec::new();
        for (start, frame) in &self.frames {
            content.extend(frame.decompress(&self.read(*start, frame)?, None)?);
        }
        Ok(content)
    }

    fn read(&self, start: u64, frame: &Frame) -> Result<Vec<u8>, Error> {
        pack::read_range(self.file, start..start + u64::from(frame.stored_bytes))
    }
}

/// What the index at the end of a document can tell in place of a damaged header.
pub(crate) fn header_from_index(file: &dyn DiskFile) -> Result<Header, Error> {
    let index = Index::read(file)?;
    let (frames, spare) = parse(&index)?;
    let start = index.body_offset(file.len(), stored_bytes(&frames))?;
    Header::from_spare(spare, start..start + stored_bytes(&frames), file.len())
}

/// The frames, and the spare header.
fn parse(index: &Index) -> Result<(Vec<Frame>, &[u8]), Damage> {
    let parsed: Option<(Vec<Frame>, _)> = postcard::take_from_bytes(index.bytes()).ok();
    parsed.filter(|(frames, _)| !frames.is_empty()).ok_or(MALFORMED)
}

fn stored_bytes(frames: &[Frame]) -> u64 {
    frames.iter().map(|frame| u64::from(frame.stored_bytes)).sum()
}
