use weir_expression::java::json::Parser;
use weir_expression::java::json_path::JsonPath;
use weir_flow::{
    ConfigError, Declaration, Example, Fault, FlowFile, Processor, Property, Relationship, Result, Session, Settings,
};

use super::{JSON_PATH, MAX_STRING_LENGTH, NULL_VALUE, Printer, parser, with_document};
use crate::common::splitter::{Body, Pieces, Split, WRITES, splitter};
use crate::common::{FAILURE, ORIGINAL};

const PATH: Property =
    Property::new("JsonPath Expression", JSON_PATH, "A path to an array, or one that selects several values.")
        .required();

const SPLIT: Relationship = Relationship::new("split", "One FlowFile for each element, numbered from 0.");

pub static DECLARATION: Declaration = Declaration {
    properties: &[PATH, NULL_VALUE, MAX_STRING_LENGTH],
    relationships: &[SPLIT, ORIGINAL, FAILURE],
    writes: WRITES,
    example: Some(Example {
        properties: &[("JsonPath Expression", "$.orders")],
        given: &[(&[], r#"{"orders": [{"id": 1}, {"id": 2}]}"#)],
        expect: &[
            ("split", &[("fragment.index", "0")], Some(r#"{"id":1}"#)),
            ("split", &[("fragment.index", "1")], Some(r#"{"id":2}"#)),
        ],
    }),
    ..Declaration::processor("SplitJson", "Makes a FlowFile of each element of a JSON array.", build)
};

struct SplitJson {
    path: JsonPath,
    printer: Printer,
    parser: Parser,
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let path = JsonPath::new(&settings.get::<String>(&PATH)?).map_err(|error| ConfigError::at(&PATH, error))?;
    // NiFi splits the first document, and silently drops any that follow it.
    let parser = parser(settings)?.refuse_trailing_text();
    splitter(settings, SplitJson { path, printer: Printer::new(settings), parser })
}

impl Split for SplitJson {
    const PIECES: Relationship = SPLIT;
    const FIRST_INDEX: u64 = 0;

    fn open(&self, session: &mut Session, parent: &FlowFile) -> Result<Box<dyn Pieces>> {
        let mut room = session.memory_limit() / 2;
        let (mut printed, mut ends) = (String::new(), Vec::new());
        with_document(session, parent, &mut self.parser.clone(), std::iter::once(&self.path), |root| {
            let failure = |problem| Fault::Data(format!("{} {problem}", self.path.as_str()));
            let found = self.path.read(root).map_err(Fault::data)?.ok_or_else(|| failure("is not found"))?;
            for element in found.into_elements().ok_or_else(|| failure("does not give an array"))? {
                printed.push_str(&self.printer.print(element, &mut room)?);
                ends.push(printed.len());
            }
            Ok(())
        })?;
        let mut start = 0;
        let pieces =
            ends.into_iter().map(move |end| printed.as_bytes()[std::mem::replace(&mut start, end)..end].to_vec());
        Ok(Box::new(pieces.map(|bytes| Ok(Body::Bytes(bytes).into()))))
    }
}
