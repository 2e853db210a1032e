//! The game's secret, and the cipher that it drives.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use aes_gcm::{AeadInOut, Aes256Gcm, KeyInit};
use hkdf::Hkdf;
use sha2::Sha256;
use zeroize::{Zeroize, Zeroizing};

pub(crate) const TAG_BYTES: usize = 16;
const KEY_BYTES: usize = 32;

pub(crate) type Tag = [u8; TAG_BYTES];

/// Tells which key a file was sealed with, and gives nothing of that key away.
pub(crate) type KeyId = [u8; 8];

/// A secret of 32 random bytes. It is never printed, and is wiped when its last clone is dropped.
///
/// Make one with `openssl rand -hex 32`. A password is no key, because it can be guessed.
#[derive(Clone)]
pub struct SealKey {
    secret: Arc<Zeroizing<[u8; KEY_BYTES]>>,
    id: KeyId,
}

/// The cipher of one file. Its key is that file's alone, so a segment's number can be its nonce.
pub(crate) struct FileKey(Aes256Gcm);

/// Why some text is no key. The message holds none of that text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BadKey {
    /// It has something other than hex digits.
    #[error("a key is 64 hex digits, and this has other characters: try `openssl rand -hex 32`")]
    NotHex,
    /// It has this many hex digits.
    #[error("a key is 64 hex digits, and this has {0}: try `openssl rand -hex 32`")]
    Length(usize),
}

impl SealKey {
    /// The key with these bytes. Wiping them is up to the caller.
    pub fn new(bytes: &[u8; KEY_BYTES]) -> Self {
        let mut secret = Arc::<Zeroizing<[u8; KEY_BYTES]>>::default();
        Arc::make_mut(&mut secret).copy_from_slice(bytes);
        Self { secret, id: *derive(bytes, &[b"Savestone key id"]) }
    }

    /// Reads 64 hex digits, from a string or from the bytes of a key file. White space is ignored,
    /// and a file may be in UTF-8, or in UTF-16 with a byte order mark.
    ///
    /// ```
    /// use savestone_seal::{BadKey, SealKey};
    ///
    /// assert!(SealKey::from_hex("5e".repeat(32) + "\r\n").is_ok());
    /// assert_eq!(SealKey::from_hex("hunter2").err(), Some(BadKey::NotHex));
    /// ```
    ///
    /// # Errors
    /// When the text is anything else.
    pub fn from_hex(text: impl AsRef<[u8]>) -> Result<Self, BadKey> {
        let (mut text, ..) = encoding_rs::UTF_8.decode(text.as_ref());
        // A string that grew would leave copies of the key behind.
        let mut digits = Zeroizing::new(String::with_capacity(text.len()));
        digits.extend(text.split_whitespace());
        if let Cow::Owned(copy) = &mut text {
            copy.zeroize();
        }
        if !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return Err(BadKey::NotHex);
        }
        let mut bytes = Zeroizing::new([0; KEY_BYTES]);
        match base16ct::mixed::decode(&*digits, &mut *bytes).map(<[u8]>::len) {
            Ok(KEY_BYTES) => Ok(Self::new(&bytes)),
            _ => Err(BadKey::Length(digits.len())),
        }
    }

    pub(crate) fn id(&self) -> KeyId {
        self.id
    }

    pub(crate) fn for_file(&self, header: &[u8]) -> FileKey {
        let key = derive::<KEY_BYTES>(&self.secret, &[b"Savestone file key", header]);
        FileKey(Aes256Gcm::new((&*key).into()))
    }
}

impl FileKey {
    /// Encrypts the segment with this `number` in place.
    pub(crate) fn encrypt(&self, number: u64, bytes: &mut [u8]) -> Tag {
        let tag = self.0.encrypt_inout_detached(&nonce(number).into(), &[], bytes.into());
        tag.unwrap_or_else(|_| unreachable!("the cipher takes 64 GiB at once")).into()
    }

    /// Decrypts the segment with this `number` in place, if its tag holds.
    pub(crate) fn decrypt<'b>(&self, number: u64, segment: &'b mut [u8]) -> Option<&'b [u8]> {
        let (bytes, tag) = segment.split_last_chunk_mut::<TAG_BYTES>()?;
        let (nonce, tag) = (nonce(number).into(), (*tag).into());
        self.0.decrypt_inout_detached(&nonce, &[], (&mut *bytes).into(), &tag).ok()?;
        Some(bytes)
    }
}

fn derive<const N: usize>(secret: &[u8; KEY_BYTES], purpose: &[&[u8]]) -> Zeroizing<[u8; N]> {
    let mut derived = Zeroizing::new([0; N]);
    let expanded = Hkdf::<Sha256>::new(None, secret).expand_multi_info(purpose, &mut *derived);
    expanded.unwrap_or_else(|_| unreachable!("HKDF gives up to 8,160 bytes"));
    derived
}

fn nonce(segment: u64) -> [u8; 12] {
    let mut nonce = [0; 12];
    nonce[..8].copy_from_slice(&segment.to_le_bytes());
    nonce
}

impl fmt::Debug for SealKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SealKey").finish_non_exhaustive()
    }
}
