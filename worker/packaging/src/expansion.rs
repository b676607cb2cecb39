//! The bound on how far compressed data may expand.

use std::io::{self, Write};

use weir_flow::{Fault, Size};

/// Above deflate's greatest ratio, which is 1032.
const RATIO: u64 = 2000;
const ALLOWANCE: u64 = 256 << 20;

/// The most that this many bytes may become.
pub fn limit(compressed: u64) -> u64 {
    compressed.saturating_mul(RATIO).saturating_add(ALLOWANCE)
}

pub fn refusal() -> Fault {
    Fault::Data(format!("it expands to more than {RATIO} times its size plus {}", Size(ALLOWANCE)))
}

/// A writer that takes this many more bytes.
pub struct Bounded<W>(pub W, pub u64);

impl<W: Write> Write for Bounded<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1 = self.1.checked_sub(bytes.len() as u64).ok_or_else(refusal)?;
        self.0.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
