//! Character sets by their Java names. As in Java, bytes that do not decode become U+FFFD, and characters that do not
//! encode become `?`.

mod stream;
mod tables;

use std::borrow::Cow;
use std::fmt;
use std::io::{BufRead, Read};

pub use stream::{Decoder, Encoder};
use tables::{CHARSETS, Definition, Scheme};

use super::Error;
use crate::error::quoted;

#[derive(Clone, Copy)]
pub struct Charset(&'static Definition);

impl Charset {
    pub const UTF_8: Self = Self(&CHARSETS[0]);

    /// Letter case, hyphens and underscores do not matter.
    pub fn for_name(name: &str) -> Result<Self, Error> {
        fn key(name: &str) -> impl Iterator<Item = u8> {
            name.bytes().filter(|byte| !b"-_".contains(byte)).map(|byte| byte.to_ascii_lowercase())
        }
        let found = CHARSETS.iter().find(|charset| charset.names.split(' ').any(|known| key(known).eq(key(name))));
        found.map(Self).ok_or_else(|| Error::new(format!("{} is not a supported character set", quoted(name))))
    }

    pub fn all() -> impl Iterator<Item = Self> {
        CHARSETS.iter().map(Self)
    }

    /// Java's canonical name.
    pub fn name(self) -> &'static str {
        self.0.names.split(' ').next().unwrap_or_default()
    }

    pub fn is_utf8(self) -> bool {
        matches!(self.0.scheme, Scheme::Utf8)
    }

    /// A UTF-8 byte order mark stays in the text, as in Java.
    #[inline]
    pub fn decode(self, bytes: &[u8]) -> Cow<'_, str> {
        if self.is_utf8() {
            return encoding_rs::UTF_8.decode_without_bom_handling(bytes).0;
        }
        let mut text = String::new();
        self.decoder().push(bytes, true, &mut text);
        text.into()
    }

    pub fn encode(self, text: &str) -> Cow<'_, [u8]> {
        if self.is_utf8() {
            return text.as_bytes().into();
        }
        let mut bytes = Vec::new();
        self.encoder().push(text, true, &mut bytes);
        bytes.into()
    }

    pub fn decoder(self) -> Decoder {
        Decoder::new(self.0)
    }

    pub fn encoder(self) -> Encoder {
        Encoder::new(self.0)
    }

    /// Reads this character set, and gives valid UTF-8.
    pub fn reader(self, source: impl Read) -> impl BufRead {
        stream::Reader::new(source, self.decoder())
    }
}

impl Default for Charset {
    fn default() -> Self {
        Self::UTF_8
    }
}

impl PartialEq for Charset {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl fmt::Debug for Charset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl std::str::FromStr for Charset {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::for_name(name)
    }
}
