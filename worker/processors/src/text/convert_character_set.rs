use std::io::Write;

use weir_expression::java::charset::Charset;
use weir_flow::{Declaration, Example, Processor, Property, Result, Scope, Session};

use super::reading::{for_each_piece, open, without_mark};
use crate::common::{CHARSET, Evaluated, SUCCESS, for_each_or_retry};

const INPUT: Property =
    Property::new("Input Character Set", CHARSET, "How the content is encoded. Bytes that do not decode become `?`.")
        .required()
        .scope(Scope::Attributes);
const OUTPUT: Property =
    Property::new("Output Character Set", CHARSET, "How to encode it. Characters that this set lacks become `?`.")
        .required()
        .scope(Scope::Attributes);

pub static DECLARATION: Declaration = Declaration {
    properties: &[INPUT, OUTPUT],
    relationships: &[SUCCESS],
    example: Some(Example {
        properties: &[("Input Character Set", "UTF-8"), ("Output Character Set", "US-ASCII")],
        given: &[(&[], "café")],
        expect: &[("success", &[], Some("caf?"))],
    }),
    ..Declaration::processor("ConvertCharacterSet", "Encodes text in another character set.", |settings| {
        let charset = |property| Evaluated::new(settings, property, Charset::for_name);
        Ok(Box::new(ConvertCharacterSet { input: charset(&INPUT)?, output: charset(&OUTPUT)? }))
    })
};

struct ConvertCharacterSet {
    input: Evaluated<Charset>,
    output: Evaluated<Charset>,
}

impl Processor for ConvertCharacterSet {
    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        let mut bytes = Vec::new();
        for_each_or_retry(session, |session, flowfile| {
            let (input, output) = (*self.input.get(flowfile)?, *self.output.get(flowfile)?);
            // A byte order mark would become `?`, or follow the one that UTF-16 writes itself.
            let mut drops_mark = !output.name().starts_with("UTF-") || output.name() == "UTF-16";
            let (mut encoder, mut writer) = (output.encoder(), session.writer());
            for_each_piece(open(session, flowfile)?, input.decoder().replacing_with('?'), |text, is_last| {
                bytes.clear();
                encoder.push(if drops_mark { without_mark(text) } else { text }, is_last, &mut bytes);
                drops_mark &= text.is_empty();
                Ok(writer.write_all(&bytes)?)
            })?;
            session.set_content(flowfile, writer.finish()?);
            Ok(SUCCESS)
        })
    }
}
