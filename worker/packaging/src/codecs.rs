//! The compression formats, each streamed in bounded memory.

use std::io::{self, BufRead, Read, Write};

use flate2::Compression;
use lzma_rust2::{LzmaOptions, LzmaReader, LzmaWriter, XzOptions, XzReader, XzWriter};

use crate::package::{read_array, read_bytes};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codec {
    Gzip,
    Deflate,
    Bzip2,
    Xz,
    Lzma,
    Snappy,
    SnappyHadoop,
    SnappyFramed,
    Lz4,
    Zstd,
    Brotli,
}

/// What snappy-java's streams begin with: a mark and two version numbers.
const SNAPPY_HEADER: &[u8; 16] = b"\x82SNAPPY\0\0\0\0\x01\0\0\0\x01";
const SNAPPY_BLOCK: u64 = 32 << 10;
const BUFFER: usize = 32 << 10;

/// Feeds an encoder, and gives it back to be finished.
fn fed<W: Write>(input: &mut impl BufRead, mut encoder: W) -> io::Result<W> {
    while let chunk @ [_, ..] = input.fill_buf()? {
        encoder.write_all(chunk)?;
        let count = chunk.len();
        input.consume(count);
    }
    Ok(encoder)
}

impl Codec {
    /// `size` is the input's, and `memory` the most that the encoder should use.
    pub fn compress(
        self,
        mut input: impl BufRead,
        out: &mut impl Write,
        level: u32,
        size: u64,
        memory: u64,
    ) -> io::Result<()> {
        let input = &mut input;
        match self {
            Self::Gzip => _ = fed(input, flate2::write::GzEncoder::new(out, Compression::new(level)))?.finish()?,
            Self::Deflate => _ = fed(input, flate2::write::ZlibEncoder::new(out, Compression::new(level)))?.finish()?,
            Self::Bzip2 => {
                // Its level is its block size, in units of 100 kB.
                let blocks = bzip2::Compression::new((size / 100_000 + 1).min(9) as u32);
                fed(input, bzip2::write::BzEncoder::new(out, blocks))?.finish()?;
            }
            Self::Xz => {
                let options =
                    XzOptions { lzma_options: lzma_options(level, size, memory), ..XzOptions::with_preset(level) };
                fed(input, XzWriter::new(out, options)?)?.finish()?;
            }
            Self::Lzma => {
                _ = fed(input, LzmaWriter::new_use_header(out, &lzma_options(5, size, memory), None)?)?.finish()?
            }
            Self::Snappy | Self::SnappyHadoop => write_snappy_blocks(input, out, self == Self::SnappyHadoop)?,
            // The library writes nothing for no input, where readers expect the stream's first chunk.
            Self::SnappyFramed if size == 0 => out.write_all(b"\xff\x06\0\0sNaPpY")?,
            Self::SnappyFramed => fed(input, snap::write::FrameEncoder::new(out))?.flush()?,
            Self::Lz4 => {
                let frame = lz4_flex::frame::FrameInfo::new().content_checksum(true);
                fed(input, lz4_flex::frame::FrameEncoder::with_frame_info(frame, out))?.finish()?;
            }
            Self::Zstd => {
                let mut encoder = zstd::Encoder::new(out, level as i32 * 2)?;
                encoder.set_pledged_src_size(Some(size))?;
                fed(input, encoder)?.finish()?;
            }
            Self::Brotli => {
                let lgwin = (size.max(1).ilog2() + 1).min((memory / 16).max(1).ilog2()).clamp(16, 22) as i32;
                let params = brotli::enc::BrotliEncoderParams { quality: level as i32, lgwin, ..Default::default() };
                brotli::BrotliCompress(input, out, &params)?;
            }
        }
        Ok(())
    }

    /// Reads every stream, where several follow one another.
    pub fn decompress(self, mut input: impl BufRead, out: &mut impl Write, memory: u64) -> io::Result<()> {
        let kibibytes = u32::try_from(memory >> 10).unwrap_or(u32::MAX);
        if input.fill_buf()?.is_empty() {
            return Err(io::Error::other("it is empty"));
        }
        let mut decoder: Box<dyn Read> = match self {
            Self::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(input)),
            Self::Deflate => Box::new(flate2::bufread::ZlibDecoder::new(input)),
            Self::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(input)),
            Self::Xz => Box::new(XzReader::new_mem_limit(input, true, kibibytes)),
            Self::Lzma => Box::new(LzmaReader::new_mem_limit(input, kibibytes, None)?),
            Self::Snappy => return read_snappy_blocks(input, out, memory),
            Self::SnappyHadoop => return Err(io::Error::other("snappy-hadoop can only be written")),
            Self::SnappyFramed => Box::new(snap::read::FrameDecoder::new(input)),
            Self::Lz4 => {
                while !input.fill_buf()?.is_empty() {
                    io::copy(&mut lz4_flex::frame::FrameDecoder::new(MustGoOn(&mut input)), out)?;
                }
                return Ok(());
            }
            Self::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(input)?;
                decoder.window_log_max(memory.max(1).ilog2().clamp(10, 31))?;
                Box::new(decoder)
            }
            Self::Brotli => Box::new(brotli::Decompressor::new(input, BUFFER)),
        };
        io::copy(&mut decoder, out).map(drop)
    }
}

/// Makes the end of the input an error, for a decoder that would take it for the end of its frame.
struct MustGoOn<R>(R);

impl<R: Read> Read for MustGoOn<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        match self.0.read(into)? {
            0 if !into.is_empty() => Err(io::Error::other("it ends in the middle of a frame")),
            count => Ok(count),
        }
    }
}

/// A dictionary larger than the input gains nothing, and a smaller one only compresses less.
fn lzma_options(level: u32, size: u64, memory: u64) -> LzmaOptions {
    // The match finder takes about twelve bytes for each byte of dictionary.
    let fitting = size.next_power_of_two().min(1 << (memory / 12).max(1).ilog2()).clamp(1 << 12, 1 << 30);
    let mut options = LzmaOptions::with_preset(level);
    options.dict_size = options.dict_size.min(fitting as u32);
    options
}

/// Each block follows its length. Hadoop puts the length of its plain bytes first, and has no header.
fn write_snappy_blocks(input: &mut impl Read, out: &mut impl Write, hadoop: bool) -> io::Result<()> {
    let (mut encoder, mut plain) = (snap::raw::Encoder::new(), Vec::new());
    out.write_all(if hadoop { &[] } else { SNAPPY_HEADER })?;
    while input.take(SNAPPY_BLOCK).read_to_end(&mut plain)? > 0 {
        let block = encoder.compress_vec(&plain)?;
        for len in hadoop.then_some(plain.len()).into_iter().chain([block.len()]) {
            out.write_all(&(len as u32).to_be_bytes())?;
        }
        out.write_all(&block)?;
        plain.clear();
    }
    Ok(())
}

/// Without a header, all of the input is one block.
fn read_snappy_blocks(mut input: impl BufRead, out: &mut impl Write, memory: u64) -> io::Result<()> {
    let fits = |len: u64| {
        if len < memory / 2 { Ok(len) } else { Err(io::Error::other("a block is too large for this group's memory")) }
    };
    let mut write = |block: &[u8]| {
        fits(snap::raw::decompress_len(block)?.max(block.len()) as u64)?;
        out.write_all(&snap::raw::Decoder::new().decompress_vec(block)?)
    };
    let mut start = Vec::new();
    input.by_ref().take(SNAPPY_HEADER.len() as u64).read_to_end(&mut start)?;
    if start.len() < SNAPPY_HEADER.len() || start[..8] != SNAPPY_HEADER[..8] {
        input.take(memory / 2).read_to_end(&mut start)?;
        return write(&start);
    }
    while !input.fill_buf()?.is_empty() {
        match read_array::<4>(&mut input)? {
            next if next == SNAPPY_HEADER[..4] => _ = read_array::<12>(&mut input)?,
            len => write(&read_bytes(&mut input, fits(u32::from_be_bytes(len).into())?)?)?,
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::Codec::*;
    use super::*;
    use crate::expansion::Bounded;

    const READABLE: [Codec; 10] = [Gzip, Deflate, Bzip2, Xz, Lzma, Snappy, SnappyFramed, Lz4, Zstd, Brotli];
    const MEMORY: u64 = 32 << 20;

    fn compressed(codec: Codec, plain: &[u8], level: u32) -> Vec<u8> {
        let mut out = Vec::new();
        codec.compress(plain, &mut out, level, plain.len() as u64, MEMORY).unwrap();
        out
    }

    fn decompressed(codec: Codec, bytes: &[u8]) -> io::Result<Vec<u8>> {
        let mut out = Vec::new();
        codec.decompress(bytes, &mut out, MEMORY).map(|()| out)
    }

    #[test]
    fn every_format_gives_back_what_went_in() {
        let mut random = fastrand::Rng::with_seed(1);
        for (size, level) in [(0, 1), (1, 0), (3000, 9), (70_000, 1)] {
            let plain: Vec<u8> = (0..size).map(|_| random.u8(b'a'..b'e')).collect();
            for codec in READABLE {
                assert!(decompressed(codec, &compressed(codec, &plain, level)).unwrap() == plain, "{codec:?} {size}");
            }
        }
    }

    #[test]
    fn a_file_that_is_cut_short_never_passes_for_a_shorter_one() {
        let plain = b"one order, and another order, and one more order";
        for codec in READABLE {
            let whole = compressed(codec, plain, 1);
            // Snappy's streams have no end mark, so their header alone is a whole one.
            for len in (0..whole.len()).filter(|len| !matches!((codec, len), (Snappy, 16) | (SnappyFramed, 10))) {
                assert!(decompressed(codec, &whole[..len]).ok().is_none_or(|out| out == plain), "{codec:?} {len}");
            }
        }
    }

    #[test]
    fn joined_files_are_read_to_their_end() {
        for codec in [Gzip, Bzip2, Xz, Snappy, SnappyFramed, Lz4, Zstd] {
            let joined = [compressed(codec, b"one ", 1), compressed(codec, b"two", 1)].concat();
            assert_eq!(decompressed(codec, &joined).unwrap(), b"one two", "{codec:?}");
        }
    }

    #[test]
    fn expansion_stops_at_its_bound() {
        let zeros = compressed(Zstd, &[0; 100_000], 1);
        assert!(Zstd.decompress(&*zeros, &mut Bounded(io::sink(), 100_000), MEMORY).is_ok());
        let error = Zstd.decompress(&*zeros, &mut Bounded(io::sink(), 99_999), MEMORY).unwrap_err();
        assert_eq!(crate::bad_data(error), crate::expansion::refusal());
    }
}
