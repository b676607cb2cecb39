use std::io::{self, Write};

use data_encoding::{BASE32, BASE64, Encoding, HEXUPPER};
use weir_flow::{
    ConfigError, ContentWriter, Declaration, Example, Fault, Kind, Processor, Property, Result, Scope, Session,
    Settings,
};

use crate::common::{Evaluated, FAILURE, SUCCESS};

const MODE: Property =
    Property::new("Mode", Kind::Choice(&[("Encode", "Encode"), ("Decode", "Decode")]), "Which way to convert.")
        .default("Encode");
const ENCODING: Property = Property::new(
    "Encoding",
    Kind::Choice(&[("base64", "Base64"), ("base32", "Base32"), ("hex", "Hexadecimal")]),
    "The text form. Decoding Base64 and Base32 passes over white space, and needs no padding.",
)
.default("base64");
const LINES: Property = Property::new(
    "Line Output Mode",
    Kind::Choice(&[("SINGLE_LINE", "Single Line"), ("MULTIPLE_LINES", "Multiple Lines")]),
    "Whether the text is broken into lines, each ending in a line feed.",
)
.default("SINGLE_LINE")
.only_when(&[("Mode", &["Encode"]), ("Encoding", &["base64", "base32"])]);
const LINE_LENGTH: Property = Property::new(
    "Encoded Line Length",
    Kind::POSITIVE,
    "Characters in a line, rounded down to a multiple of 4 for Base64 and of 8 for Base32.",
)
.default("76")
.scope(Scope::Attributes)
.only_when(&[("Line Output Mode", &["MULTIPLE_LINES"])]);

pub static DECLARATION: Declaration = Declaration {
    properties: &[MODE, ENCODING, LINES, LINE_LENGTH],
    relationships: &[SUCCESS, FAILURE],
    example: Some(Example { properties: &[], given: &[(&[], "order")], expect: &[("success", &[], Some("b3JkZXI="))] }),
    ..Declaration::processor("EncodeContent", "Converts content to or from Base64, Base32 or hexadecimal.", build)
};

struct EncodeContent {
    name: String,
    encoding: Encoding,
    decode: bool,
    /// The smallest whole unit, in bytes and in characters.
    block: (usize, usize),
    line_length: Option<Evaluated<usize>>,
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let (name, decode): (String, _) = (settings.get(&ENCODING)?, settings.is(&MODE, "Decode"));
    let (mut encoding, block, other_spellings) = match name.as_str() {
        "base64" => (BASE64, (3, 4), ("-_", "+/")),
        "base32" => (BASE32, (5, 8), ("abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ")),
        _ => (HEXUPPER, (1, 2), ("abcdef", "ABCDEF")),
    };
    if decode {
        let mut lenient = encoding.specification();
        (lenient.padding, lenient.check_trailing_bits) = (None, false);
        (lenient.translate.from, lenient.translate.to) = (other_spellings.0.into(), other_spellings.1.into());
        encoding = lenient.encoding().map_err(ConfigError::new)?;
    }
    let wraps = !decode && name != "hex" && settings.is(&LINES, "MULTIPLE_LINES");
    let line_length = wraps.then(|| Evaluated::new(settings, &LINE_LENGTH, |text| text.trim().parse())).transpose()?;
    Ok(Box::new(EncodeContent { name, encoding, decode, block, line_length }))
}

impl Processor for EncodeContent {
    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        session.for_each(FAILURE, |session, flowfile| {
            let length = self.line_length.as_ref().map(|length| length.get(flowfile)).transpose()?;
            let width = length.map_or(0, |length| *length / self.block.1 * self.block.1);
            let mut coder = Coder { rules: self, pending: Vec::new(), width, column: 0, out: session.writer() };
            session.copy_to(flowfile, &mut coder)?;
            coder.convert(true)?;
            if coder.column > 0 {
                coder.out.write_all(b"\n")?;
            }
            session.set_content(flowfile, coder.out.finish()?);
            Ok(SUCCESS)
        })
    }
}

struct Coder<'a> {
    rules: &'a EncodeContent,
    pending: Vec<u8>,
    /// Of a line; 0 for no lines.
    width: usize,
    column: usize,
    out: ContentWriter,
}

impl Coder<'_> {
    /// Converts the whole blocks that are pending, or at an end all that is.
    fn convert(&mut self, end: bool) -> Result<()> {
        let EncodeContent { name, encoding, decode, block, .. } = self.rules;
        let block = if *decode { block.1 } else { block.0 };
        let input = &self.pending[..if end { self.pending.len() } else { self.pending.len() / block * block }];
        if *decode {
            let decoded = encoding.decode(input).map_err(|error| match error.kind {
                data_encoding::DecodeKind::Symbol => {
                    Fault::Data(format!("it is not {name}: it holds '{}'", input[error.position].escape_ascii()))
                }
                _ => Fault::Data(format!("it is not {name}: it ends in the middle of a byte")),
            })?;
            self.out.write_all(&decoded)?;
        } else if self.width == 0 {
            self.out.write_all(encoding.encode(input).as_bytes())?;
        } else {
            let text = encoding.encode(input);
            let mut rest = text.as_bytes();
            while let Some((line, after)) = rest.split_at_checked(self.width - self.column) {
                self.out.write_all(line)?;
                self.out.write_all(b"\n")?;
                (rest, self.column) = (after, 0);
            }
            self.out.write_all(rest)?;
            self.column += rest.len();
        }
        let count = input.len();
        self.pending.drain(..count);
        Ok(())
    }
}

impl Write for Coder<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.rules.decode || self.rules.name == "hex" {
            self.pending.extend_from_slice(bytes);
        } else {
            // Padding ends one encoded text, and another may follow it.
            for (index, run) in bytes.split(|byte| *byte == b'=').enumerate() {
                if index > 0 {
                    self.convert(true)?;
                }
                run.split(u8::is_ascii_whitespace).for_each(|word| self.pending.extend_from_slice(word));
            }
        }
        self.convert(false)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
