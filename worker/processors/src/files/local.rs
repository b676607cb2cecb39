//! What reading and writing the worker's own file system share.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use percent_encoding::{AsciiSet, CONTROLS, percent_encode};

const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'%').add(b'<').add(b'>').add(b'?');

/// For provenance, in Java's form.
pub fn uri(absolute: &Path) -> String {
    format!("file:{}", percent_encode(absolute.as_os_str().as_bytes(), ESCAPED))
}
