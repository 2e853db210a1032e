//! What a save shows in a load menu.

use savestone_record::Opaque;
use serde::Serialize;

/// What a game shows in its load menu. All of it can be read without the body.
///
/// ```
/// use savestone_store::Details;
///
/// let details = Details::titled("The old mill").with_summary(&("day", 12))?;
/// # Ok::<(), savestone_record::Fault>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Details {
    /// A name for people to read, free of the limits on a slot's name.
    pub title: String,
    /// Whatever else the menu needs: play time, the place, the party.
    pub summary: Option<Opaque>,
    /// An image in a format of the game's choosing, or nothing.
    pub thumbnail: Vec<u8>,
}

impl Details {
    /// Details with only a title.
    pub fn titled(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// Adds a summary. Make it a record, and it migrates like any other.
    ///
    /// # Errors
    /// When it cannot be encoded.
    pub fn with_summary(self, summary: &impl Serialize) -> Result<Self, savestone_record::Fault> {
        Ok(Self { summary: Some(Opaque::encode(summary)?), ..self })
    }

    /// Adds a thumbnail.
    #[must_use]
    pub fn with_thumbnail(self, thumbnail: impl Into<Vec<u8>>) -> Self {
        Self { thumbnail: thumbnail.into(), ..self }
    }
}
