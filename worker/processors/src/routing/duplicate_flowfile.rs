use weir_flow::{Attributes, Declaration, Example, FlowFile, Kind, Property, Relationship, Result, Scope, Session};

use crate::common::splitter::{Body, Pieces, Split, splitter};
use crate::common::{Evaluated, SUCCESS, key};

const COPIES: Property = Property::new("Number of Copies", Kind::NON_NEGATIVE, "How many copies to make of each.")
    .default("100")
    .scope(Scope::Attributes);

const COPY_INDEX: &str = "copy.index";

pub static DECLARATION: Declaration = Declaration {
    properties: &[COPIES],
    relationships: &[SUCCESS],
    writes: &[(COPY_INDEX, "0 for the FlowFile itself, and from 1 for its copies.")],
    example: Some(Example {
        properties: &[("Number of Copies", "1")],
        given: &[(&[], "order")],
        expect: &[("success", &[(COPY_INDEX, "1")], Some("order")), ("success", &[(COPY_INDEX, "0")], Some("order"))],
    }),
    ..Declaration::processor("DuplicateFlowFile", "Sends on each FlowFile together with copies of it.", |settings| {
        splitter(settings, DuplicateFlowFile { copies: Evaluated::new(settings, &COPIES, |text| text.trim().parse())? })
    })
};

struct DuplicateFlowFile {
    copies: Evaluated<i32>,
}

impl Split for DuplicateFlowFile {
    const PIECES: Relationship = SUCCESS;
    const FIRST_INDEX: u64 = 1;
    const INDEX: &'static str = COPY_INDEX;
    const FAILURE: Option<Relationship> = None;

    fn open(&self, _: &mut Session, parent: &FlowFile) -> Result<Box<dyn Pieces>> {
        Ok(Box::new((0..*self.copies.get(parent)?).map(|_| Ok(Body::Whole.into()))))
    }

    fn shared(&self, parent: &FlowFile, _: u64) -> Attributes {
        parent.attributes.clone()
    }

    fn finish(&self, session: &mut Session, mut parent: FlowFile, _: u64) {
        parent.put(key(COPY_INDEX), "0");
        session.transfer(parent, SUCCESS);
    }
}
