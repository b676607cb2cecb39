use weir_flow::{
    ConfigError, Declaration, Example, Fault, FlowFile, Kind, Processor, Property, Result, Session, Settings,
};
use weir_processors::choices;
use weir_processors::common::{FAILURE, FILENAME, MIME_TYPE, SUCCESS, key};

use crate::codecs::Codec;
use crate::expansion::{self, Bounded};
use crate::{LEVELS, bad_data, explained};

const BY_TYPE: &str = "use mime.type attribute";
const MODE: Property = Property::new(
    "Mode",
    choices!["compress", "decompress"],
    "Which way to convert. Content fails if it expands to more than 2000 times its size plus 256 MiB.",
)
.default("compress");
const FORMAT: Property = Property::new(
    "Compression Format",
    choices![
        BY_TYPE,
        "gzip",
        "deflate",
        "bzip2",
        "xz-lzma2",
        "lzma",
        "snappy",
        "snappy-hadoop",
        "snappy framed",
        "lz4-framed",
        "zstd",
        "brotli"
    ],
    "The format. A `mime.type` that names none lets the FlowFile pass unchanged, and a missing one is a failure.",
)
.default(BY_TYPE);
const LEVEL: Property =
    Property::new("Compression Level", LEVELS, "Higher is smaller and slower.").default("1").only_when(&[
        (FORMAT.name, &[BY_TYPE, "gzip", "deflate", "xz-lzma2", "zstd", "brotli"]),
        (MODE.name, &["compress"]),
    ]);
const UPDATE_FILENAME: Property =
    Property::new("Update Filename", Kind::Boolean, "Adds the format's extension to `filename`, or takes it off.")
        .default("false");

pub static DECLARATION: Declaration = Declaration {
    properties: &[MODE, FORMAT, LEVEL, UPDATE_FILENAME],
    relationships: &[SUCCESS, FAILURE],
    writes: &[(MIME_TYPE, "The format's media type. Decompressing removes it.")],
    example: Some(Example {
        properties: &[("Compression Format", "gzip"), ("Update Filename", "true")],
        given: &[(&[(FILENAME, "orders.csv")], "id,item\n1,pen\n")],
        expect: &[("success", &[(FILENAME, "orders.csv.gz"), (MIME_TYPE, "application/gzip")], None)],
    }),
    ..Declaration::processor("CompressContent", "Compresses or decompresses content.", build)
};

struct Format {
    name: &'static str,
    codec: Codec,
    extension: &'static str,
    media_types: &'static [&'static str],
}

const fn format(name: &'static str, codec: Codec, extension: &'static str, media_types: &'static [&str]) -> Format {
    Format { name, codec, extension, media_types }
}

/// The first media type is the one that is written. NiFi writes gzip's for deflate.
static FORMATS: [Format; 11] = [
    format("gzip", Codec::Gzip, ".gz", &["application/gzip", "application/x-gzip"]),
    format("deflate", Codec::Deflate, ".zlib", &["application/gzip", "application/deflate", "application/x-deflate"]),
    format("bzip2", Codec::Bzip2, ".bz2", &["application/x-bzip2", "application/bzip2"]),
    format("xz-lzma2", Codec::Xz, ".xz", &["application/x-xz"]),
    format("lzma", Codec::Lzma, ".lzma", &["application/x-lzma"]),
    format("snappy", Codec::Snappy, ".snappy", &["application/x-snappy"]),
    format("snappy-hadoop", Codec::SnappyHadoop, ".snappy", &["application/x-snappy-hadoop"]),
    format("snappy framed", Codec::SnappyFramed, ".sz", &["application/x-snappy-framed"]),
    format("lz4-framed", Codec::Lz4, ".lz4", &["application/x-lz4-framed"]),
    format("zstd", Codec::Zstd, ".zst", &["application/zstd"]),
    format("brotli", Codec::Brotli, ".br", &["application/x-brotli"]),
];

struct CompressContent {
    format: Option<&'static Format>,
    compress: bool,
    level: u32,
    update_filename: bool,
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let compress = settings.is(&MODE, "compress");
    if !compress && settings.is(&FORMAT, "snappy-hadoop") {
        return Err(ConfigError::at(&FORMAT, "snappy-hadoop can only be written"));
    }
    let format = FORMATS.iter().find(|format| settings.is(&FORMAT, format.name));
    let (level, update_filename) = (settings.get(&LEVEL)?, settings.get(&UPDATE_FILENAME)?);
    Ok(Box::new(CompressContent { format, compress, level, update_filename }))
}

impl Processor for CompressContent {
    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        session.for_each(FAILURE, |session, flowfile| {
            let format = match (self.format, flowfile.attribute(MIME_TYPE)) {
                (Some(format), _) => Some(format),
                (None, Some(given)) => FORMATS.iter().find(|format| format.media_types.contains(&&*given)),
                (None, None) => return Err(Fault::data("it has no mime.type to tell its format")),
            };
            format.map_or(Ok(()), |format| self.convert(session, flowfile, format)).map(|()| SUCCESS)
        })
    }
}

impl CompressContent {
    fn convert(&self, session: &mut Session, flowfile: &mut FlowFile, format: &Format) -> Result<()> {
        let (size, memory) = (flowfile.size(), session.memory_limit());
        session.transform(flowfile, |input, out| {
            if self.compress {
                return format.codec.compress(input, out, self.level, size, memory).map_err(bad_data);
            }
            let mut out = Bounded(out, expansion::limit(size));
            format
                .codec
                .decompress(input, &mut out, memory)
                .map_err(|error| explained(format!("it cannot be read as {}", format.name), bad_data(error)))
        })?;
        let mut name = flowfile.attribute(FILENAME).unwrap_or_default().into_owned();
        if self.compress {
            flowfile.put(key(MIME_TYPE), key(format.media_types[0]));
            name += format.extension;
        } else {
            flowfile.remove_attribute(MIME_TYPE);
            if name.to_ascii_lowercase().ends_with(format.extension) {
                name.truncate(name.len() - format.extension.len());
            }
        }
        if self.update_filename {
            flowfile.put(key(FILENAME), name);
        }
        Ok(())
    }
}
