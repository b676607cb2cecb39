//! IdentifyMimeType: content decides, and the file name may only make its verdict more exact.

mod custom;
mod preset;
mod rules;

use std::io::Read;

use weir_flow::{
    ConfigError, Context, Declaration, Example, Fault, Kind, Processor, Property, Result, Session, Settings,
};
use weir_processors::choices;
use weir_processors::common::{FILENAME, MIME_TYPE, SUCCESS, for_each_or_retry, key};

use self::rules::Types;

const USE_FILENAME: Property = Property::new(
    "Use Filename In Detection",
    Kind::Boolean,
    "Lets `filename` make the type more exact: text named `a.csv` is `text/csv`.",
)
.aliases(&["use-filename-in-detection"])
.default("true");
const STRATEGY: Property = Property::new(
    "Config Strategy",
    choices!["Preset", "Replace", "Merge"],
    "Whether Weir's own types are used, or the custom ones, or both.",
)
.aliases(&["config-strategy"])
.default("Preset");
const CUSTOM: Property = Property::new(
    "Custom MIME Configuration",
    Kind::Text,
    "Types in Apache Tika's `<mime-info>` format: the XML itself, or the path of a file.",
)
.required()
.only_when(&[(STRATEGY.name, &["Replace", "Merge"])]);

const EXTENSION: &str = "mime.extension";
const CHARSET: &str = "mime.charset";

pub static DECLARATION: Declaration = Declaration {
    properties: &[USE_FILENAME, STRATEGY, CUSTOM],
    relationships: &[SUCCESS],
    writes: &[
        (MIME_TYPE, "The media type; `application/octet-stream` if it is unknown."),
        (EXTENSION, "Its usual extension, with the dot; empty if it has none."),
        (CHARSET, "For `text/` types: the likely character set."),
    ],
    example: Some(Example {
        properties: &[],
        given: &[(&[], "%PDF-1.7")],
        expect: &[("success", &[(MIME_TYPE, "application/pdf"), (EXTENSION, ".pdf")], None)],
    }),
    ..Declaration::processor("IdentifyMimeType", "Tells the media type from the first 64 KiB of content.", build)
};

const HEAD: u64 = 64 << 10;

struct IdentifyMimeType {
    types: Types,
    /// Read at the start, since validation reads no files.
    custom_file: Option<String>,
    use_filename: bool,
    head: Vec<u8>,
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let mut types = Types::new(if settings.is(&STRATEGY, "Replace") { Vec::new() } else { preset::types() });
    let custom = settings.text(&CUSTOM).filter(|_| !settings.is(&STRATEGY, "Preset"));
    let custom_file = match custom.map(|text| text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')) {
        Some(xml) if xml.starts_with('<') => {
            types.prepend(custom::parse(xml).map_err(|error| ConfigError::at(&CUSTOM, error))?);
            None
        }
        Some(url) if url.starts_with("http:") || url.starts_with("https:") => {
            return Err(ConfigError::at(&CUSTOM, "a URL is not supported; give the XML itself or a file"));
        }
        path => path.map(|path| path.strip_prefix("file:").unwrap_or(path).to_owned()),
    };
    Ok(Box::new(IdentifyMimeType { types, custom_file, use_filename: settings.get(&USE_FILENAME)?, head: Vec::new() }))
}

impl Processor for IdentifyMimeType {
    fn start(&mut self, _: &Context) -> Result<()> {
        let Some(path) = &self.custom_file else { return Ok(()) };
        let custom =
            std::fs::read_to_string(path).map_err(|error| error.to_string()).and_then(|xml| custom::parse(&xml));
        self.types.prepend(custom.map_err(|error| Fault::Passing(format!("{} '{path}': {error}", CUSTOM.name)))?);
        Ok(())
    }

    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        for_each_or_retry(session, |session, flowfile| {
            self.head.clear();
            if flowfile.size() <= HEAD {
                self.head.extend_from_slice(session.bytes(flowfile)?);
            } else {
                session.reader(flowfile)?.take(HEAD).read_to_end(&mut self.head)?;
            }
            let found =
                self.types.identify(&self.head, flowfile.attribute(FILENAME).filter(|_| self.use_filename).as_deref());
            flowfile.put(key(MIME_TYPE), found.name.clone());
            flowfile.put(key(EXTENSION), found.extension());
            if found.name.starts_with("text/") {
                flowfile.put(key(CHARSET), key(charset(&self.head)));
            }
            Ok(SUCCESS)
        })
    }
}

/// For ASCII, NiFi names the Latin set of the system that the line ends suggest.
fn charset(head: &[u8]) -> &'static str {
    match head {
        [0xff, 0xfe, ..] => "UTF-16LE",
        [0xfe, 0xff, ..] => "UTF-16BE",
        _ if !rules::is_text(head) || !head.is_ascii() && rules::is_utf8(head) => "UTF-8",
        _ if head.iter().any(|byte| matches!(byte, b'\r' | 0x80..0xa0)) => "windows-1252",
        _ => "ISO-8859-1",
    }
}
