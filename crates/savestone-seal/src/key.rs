//! The game's secret, and the cipher that it drives.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use chacha20poly1305::{AeadInOut, KeyInit, XChaCha20Poly1305};
use zeroize::{Zeroize, Zeroizing};

pub(crate) const TAG_BYTES: usize = 16;
const KEY_BYTES: usize = 32;
/// No segment has this nonce, since its last eight bytes are a number that no file reaches.
const ID_NONCE: Nonce = [0xff; 24];

pub(crate) type Nonce = [u8; 24];
pub(crate) type Tag = [u8; TAG_BYTES];

/// Tells which key a file was sealed with, and gives nothing of that key away.
pub(crate) type KeyId = [u8; 8];

/// A secret of 32 random bytes. It is never printed, and is wiped when its last clone is dropped.
///
/// Make one with `openssl rand -hex 32`. A password is no key, because it can be guessed.
#[derive(Clone)]
pub struct SealKey {
    cipher: Arc<XChaCha20Poly1305>,
    id: KeyId,
}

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
        let mut key =
            Self { cipher: Arc::new(XChaCha20Poly1305::new(bytes.into())), id: KeyId::default() };
        let mut id = KeyId::default();
        key.encrypt(&ID_NONCE, &[], &mut id);
        key.id = id;
        key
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

    /// Encrypts `bytes` in place. The tag also vouches for `context`.
    pub(crate) fn encrypt(&self, nonce: &Nonce, context: &[u8], bytes: &mut [u8]) -> Tag {
        let tag = self.cipher.encrypt_inout_detached(nonce.into(), context, bytes.into());
        tag.unwrap_or_else(|_| unreachable!("the cipher takes 256 GiB at once")).into()
    }

    /// Decrypts `bytes` in place, if the tag holds.
    pub(crate) fn decrypt<'b>(
        &self,
        nonce: &Nonce,
        context: &[u8],
        bytes: &'b mut [u8],
        tag: &Tag,
    ) -> Option<&'b [u8]> {
        let place = (&mut *bytes).into();
        self.cipher.decrypt_inout_detached(nonce.into(), context, place, tag.into()).ok()?;
        Some(bytes)
    }
}

impl fmt::Debug for SealKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SealKey").finish_non_exhaustive()
    }
}
