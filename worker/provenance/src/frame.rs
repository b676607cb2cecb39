//! Checksummed frames, and the mark that begins a run of them.

/// Begins each block and each index file. The last byte is the format's version.
pub const MARK: &[u8; 8] = b"WEIRPRV\x01";
const HEADER: usize = 12;

/// Where bytes lie. It seeds their checksum, so frames that are merely some FlowFile's content never verify.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub segment: u64,
    pub offset: u64,
}

impl Place {
    pub fn plus(self, bytes: usize) -> Self {
        Self { offset: self.offset + bytes as u64, ..self }
    }

    fn checksum(self, bytes: &[u8]) -> [u8; 4] {
        let mut hasher = crc32fast::Hasher::new_with_initial(!(self.segment.wrapping_add(self.offset) as u32));
        hasher.update(bytes);
        hasher.finalize().to_le_bytes()
    }
}

/// A frame that waits to learn its place.
pub struct Unplaced {
    bytes: Vec<u8>,
    start: usize,
}

impl Unplaced {
    pub fn new(marked: bool, parts: [&[u8]; 2]) -> Self {
        let mark: &[u8] = if marked { MARK } else { &[] };
        let lengths = parts.map(|part| (part.len() as u32).to_le_bytes());
        Self { bytes: [mark, &[0; 4], lengths.as_flattened(), parts[0], parts[1]].concat(), start: mark.len() }
    }

    pub fn is_marked(&self) -> bool {
        self.start > 0
    }

    pub fn size(&self) -> u64 {
        self.bytes.len() as u64
    }

    pub fn at(&mut self, place: Place) -> &[u8] {
        let (checksum, rest) = self.bytes[self.start..].split_at_mut(4);
        checksum.copy_from_slice(&place.plus(self.start).checksum(rest));
        &self.bytes
    }
}

/// The sound frames after the mark at the front of `bytes`, and the bytes that they take with it.
pub fn read_run(bytes: &[u8], place: Place) -> (Vec<[&[u8]; 2]>, usize) {
    let (mut frames, mut end) = (Vec::new(), MARK.len());
    while let Some(parts) = bytes.starts_with(MARK).then(|| read_frame(&bytes[end..], place.plus(end))).flatten() {
        end += HEADER + parts[0].len() + parts[1].len();
        frames.push(parts);
    }
    let used = if frames.is_empty() { 0 } else { end };
    (frames, used)
}

fn read_frame(bytes: &[u8], place: Place) -> Option<[&[u8]; 2]> {
    let (header, rest) = bytes.split_at_checked(HEADER).filter(|_| !bytes.starts_with(MARK))?;
    let [checksum, first, second] = *header.as_chunks().0 else { return None };
    let (first, rest) = rest.split_at_checked(u32::from_le_bytes(first) as usize)?;
    let second = rest.get(..u32::from_le_bytes(second) as usize)?;
    (place.checksum(&bytes[4..HEADER + first.len() + second.len()]) == checksum).then_some([first, second])
}

/// How many bytes at the front, which could not be read, lie before the next mark; and what is wrong with them.
pub fn skip_damage(bytes: &[u8]) -> (usize, String) {
    let name = &MARK[..MARK.len() - 1];
    let skipped = memchr::memmem::find(&bytes[1..], MARK).map_or(bytes.len(), |found| found + 1);
    let cause = match bytes.strip_prefix(name).and_then(|rest| rest.first()) {
        Some(version) if !bytes.starts_with(MARK) => format!("are in format {version}, which this Weir cannot read"),
        _ => "are damaged or were cut short".to_owned(),
    };
    (skipped, cause)
}
