use weir_flow::units::parse_size;
use weir_flow::{Declaration, Example, FlowFile, Kind, Property, Relationship, Result, Scope, Session};

use crate::common::splitter::{
    Body, FRAGMENT_INDEX, Pieces, Split, WRITES, fragment_attributes, mark_original, splitter,
};
use crate::common::{Evaluated, ORIGINAL, key};

const SIZE: Property = Property::new("Segment Size", Kind::Size, "The size of each segment but the last.")
    .required()
    .scope(Scope::Attributes);

const SEGMENTS: Relationship = Relationship::new("segments", "The segments, numbered from 1.");

pub static DECLARATION: Declaration = Declaration {
    properties: &[SIZE],
    relationships: &[SEGMENTS, ORIGINAL],
    writes: WRITES,
    example: Some(Example {
        properties: &[("Segment Size", "64 B")],
        given: &[(&[], "Sixty-four bytes of this sentence go into the first segment, and the rest follow.")],
        expect: &[
            ("segments", &[("fragment.index", "1")], None),
            ("segments", &[("fragment.index", "2")], Some(" the rest follow.")),
        ],
    }),
    ..Declaration::processor("SegmentContent", "Cuts content into segments of one size.", |settings| {
        let positive = |text: &str| match parse_size(text)? {
            0 => Err("a segment must hold at least one byte".to_owned()),
            size => Ok(size),
        };
        splitter(settings, SegmentContent { size: Evaluated::new(settings, &SIZE, positive)? })
    })
};

struct SegmentContent {
    size: Evaluated<u64>,
}

impl Split for SegmentContent {
    const PIECES: Relationship = SEGMENTS;
    const FIRST_INDEX: u64 = 1;
    const FAILURE: Option<Relationship> = None;

    fn open(&self, _: &mut Session, parent: &FlowFile) -> Result<Box<dyn Pieces>> {
        let len = *self.size.get(parent)?;
        if parent.size() <= len {
            return Ok(Box::new(std::iter::once(Ok(Body::Whole.into()))));
        }
        let indices = 0..parent.size().div_ceil(len);
        Ok(Box::new(indices.map(move |index| Ok(Body::Range { offset: index * len, len }.into()))))
    }

    fn finish(&self, session: &mut Session, mut parent: FlowFile, count: u64) {
        // In NiFi a FlowFile that is its own only segment is marked as one.
        if count == 1 {
            *parent.attributes_mut() = fragment_attributes(&parent, 1);
            parent.put(key(FRAGMENT_INDEX), "1");
        }
        mark_original(&mut parent, count);
        session.transfer(parent, ORIGINAL);
    }
}
