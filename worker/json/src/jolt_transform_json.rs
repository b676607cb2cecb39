use std::io::Write;

use indexmap::IndexMap;
use weir_expression::java::json;
use weir_expression::java::string::is_blank;
use weir_flow::{
    ConfigError, Context, Declaration, Example, Expression, Fault, FlowFile, Kind, Processor, Property, Result, Scope,
    Session, Settings,
};
use weir_jolt::{Budget, Mode, Operation, Transform, Value};
use weir_processors::common::{FAILURE, MIME_TYPE, SUCCESS, choices, key};

use crate::document::{JsonReader, MAX_STRING_LENGTH, Resource, find_in_lines, text, whole, with_deep_stack};
use crate::flat::escape_non_ascii;

const CUSTOM: &str = "jolt-transform-custom";
const NO_JAVA: &str = "Weir runs no Java classes; use a chain of Jolt's own operations";

const TRANSFORM: Property = Property::new(
    "Jolt Transform",
    Kind::Choice(&[
        ("jolt-transform-shift", "Shift"),
        ("jolt-transform-chain", "Chain"),
        ("jolt-transform-default", "Default"),
        ("jolt-transform-remove", "Remove"),
        ("jolt-transform-card", "Cardinality"),
        ("jolt-transform-sort", "Sort"),
        (CUSTOM, "Custom"),
        ("jolt-transform-modify-default", "Modify - Default"),
        ("jolt-transform-modify-overwrite", "Modify - Overwrite"),
        ("jolt-transform-modify-define", "Modify - Define"),
    ]),
    "The operation that the spec is for. A chain lists several. `Custom` is refused.",
)
.aliases(&["jolt-transform", "Jolt Transformation DSL"])
.default("jolt-transform-chain")
.required();
const SPEC: Property =
    Property::new("Jolt Specification", Kind::Text, "The spec, or the path of its file. A sort needs none.")
        .aliases(&["jolt-spec"])
        .scope(Scope::Attributes);
const CUSTOM_CLASS: Property =
    Property::new("Custom Transformation Class Name", Kind::Text, "A transformation in Java.")
        .scope(Scope::Attributes)
        .only_when(&[("Jolt Transform", &[CUSTOM])])
        .unsupported(NO_JAVA);
const MODULES: Property =
    Property::new("Custom Module Directory", Kind::Text, "Where a Java transformation's jars are.")
        .scope(Scope::Environment)
        .only_when(&[("Jolt Transform", &[CUSTOM])])
        .unsupported(NO_JAVA);
const CACHE_SIZE: Property = Property::new(
    "Transform Cache Size",
    Kind::POSITIVE,
    "How many compiled specs are kept, where the spec varies by FlowFile.",
)
.default("1")
.required();
const SOURCE: Property = Property::new(
    "JSON Source",
    choices!["FLOW_FILE", "ATTRIBUTE", "JSON_LINES"],
    "What is transformed: the content, an attribute, or each line of the content. Lines are streamed.",
)
.default("FLOW_FILE")
.required();
const SOURCE_ATTRIBUTE: Property =
    Property::new("JSON Source Attribute", Kind::Text, "The attribute that is read and replaced.")
        .required()
        .only_when(&[("JSON Source", &["ATTRIBUTE"])]);
const PRETTY: Property = Property::new("Pretty Print", Kind::Boolean, "Whether the result is indented.")
    .aliases(&["pretty_print"])
    .default("false")
    .required()
    .only_when(&[("JSON Source", &["FLOW_FILE", "ATTRIBUTE"])]);
const ESCAPE: Property = Property::new(
    "Retain Unicode Escape Sequences",
    Kind::Boolean,
    r"Whether every character beyond ASCII is written like `\u00E9`.",
)
.default("false")
.required();

pub static DECLARATION: Declaration = Declaration {
    properties: &[
        TRANSFORM,
        SPEC,
        CUSTOM_CLASS,
        MODULES,
        CACHE_SIZE,
        SOURCE,
        SOURCE_ATTRIBUTE,
        PRETTY,
        MAX_STRING_LENGTH,
        ESCAPE,
    ],
    relationships: &[SUCCESS, FAILURE],
    writes: &[(MIME_TYPE, "`application/json`, or `application/jsonl` for lines. Not written for an attribute.")],
    example: Some(Example {
        properties: &[
            ("Jolt Transform", "Shift"),
            ("Jolt Specification", r#"{"id": "order", "items": {"*": {"sku": "skus[]"}}}"#),
        ],
        given: &[(&[], r#"{"id": 7, "items": [{"sku": "pen"}, {"sku": "ink"}]}"#)],
        expect: &[("success", &[("mime.type", "application/json")], Some(r#"{"order":7,"skus":["pen","ink"]}"#))],
    }),
    ..Declaration::processor("JoltTransformJSON", "Reshapes JSON by a Jolt spec.", |settings| {
        let source = match settings.text(&SOURCE) {
            Some("ATTRIBUTE") => Source::Attribute(settings.get(&SOURCE_ATTRIBUTE)?),
            Some("JSON_LINES") => Source::Lines,
            _ => Source::Content,
        };
        let (pretty, ascii_only) = (settings.is(&PRETTY, "true"), settings.get(&ESCAPE)?);
        let codec = Codec { reader: JsonReader::new(settings)?, pretty, ascii_only };
        Ok(Box::new(JoltTransformJson { specs: Specs::new(settings)?, source, codec }))
    })
};

struct JoltTransformJson {
    specs: Specs,
    source: Source,
    codec: Codec,
}

enum Source {
    Content,
    Attribute(String),
    Lines,
}

impl Processor for JoltTransformJson {
    /// A spec's file that cannot be used stops the processor, and does not fail every FlowFile.
    fn start(&mut self, _: &Context) -> Result<()> {
        self.specs.prepare().map_err(Fault::Passing)
    }

    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        with_deep_stack(|| {
            session.for_each(FAILURE, |session, flowfile| self.transform(session, flowfile).map(|()| SUCCESS))
        })
    }
}

impl JoltTransformJson {
    fn transform(&mut self, session: &mut Session, flowfile: &mut FlowFile) -> Result<()> {
        let (transform, memory) = (self.specs.for_flowfile(flowfile)?, session.memory_limit());
        match &self.source {
            Source::Content => {
                let result = self.codec.apply(transform, &text(whole(session, flowfile)?)?, memory)?;
                session.transform(flowfile, |_, out| self.codec.write(&result, out))?;
                flowfile.put(key(MIME_TYPE), key("application/json"));
            }
            Source::Lines => {
                session.transform(flowfile, |input, out| {
                    find_in_lines(input, memory, |line, _| {
                        let result = self.codec.apply(transform, line, memory)?;
                        self.codec.write(&result, out)?;
                        Ok(out.write_all(b"\n").map(|()| None::<()>)?)
                    })
                })?;
                flowfile.put(key(MIME_TYPE), key("application/jsonl"));
            }
            Source::Attribute(name) => {
                let given = flowfile.attribute(name).filter(|given| !is_blank(given));
                let given = given.ok_or_else(|| Fault::Data(format!("the attribute '{name}' is missing or empty")))?;
                let (result, mut out) = (self.codec.apply(transform, &given, memory)?, Vec::new());
                self.codec.write(&result, &mut out)?;
                flowfile.put(name.as_str(), String::from_utf8_lossy(&out));
            }
        }
        Ok(())
    }
}

struct Codec {
    reader: JsonReader,
    pretty: bool,
    ascii_only: bool,
}

impl Codec {
    fn apply(&mut self, transform: &Transform, text: &str, memory: u64) -> Result<Value> {
        let input = self.reader.read(text, |json| Value::from(json))?;
        transform.apply(input, &mut Budget(memory)).map_err(Fault::Data)
    }

    fn write(&self, value: &Value, out: &mut impl Write) -> Result<()> {
        if !self.ascii_only {
            return Ok(json::to_writer(out, value, self.pretty)?);
        }
        let text = if self.pretty { json::to_string_pretty(value) } else { json::to_string(value) };
        Ok(out.write_all(escape_non_ascii(&text).as_bytes())?)
    }
}

/// Compiled specs by the property's value, the last used last.
struct Specs {
    operation: Operation,
    spec: Expression,
    compiled: IndexMap<String, Transform>,
    capacity: usize,
}

impl Specs {
    fn new(settings: &Settings) -> Result<Self, ConfigError> {
        let operation = match settings.text(&TRANSFORM).unwrap_or_default().trim_start_matches("jolt-transform-") {
            "chain" => Operation::Chain,
            "shift" => Operation::Shift,
            "default" => Operation::Default,
            "remove" => Operation::Remove,
            "card" => Operation::Cardinality,
            "sort" => Operation::Sort,
            "modify-default" => Operation::Modify(Mode::Default),
            "modify-overwrite" => Operation::Modify(Mode::Overwrite),
            "modify-define" => Operation::Modify(Mode::Define),
            _ => return Err(ConfigError::at(&TRANSFORM, NO_JAVA)),
        };
        let spec = if operation == Operation::Sort { Expression::literal("") } else { settings.get(&SPEC)? };
        let mut specs = Self { operation, spec, compiled: IndexMap::new(), capacity: settings.get(&CACHE_SIZE)? };
        if !matches!(specs.spec.constant().map(Resource::new), Some(Ok(Resource::File(_)))) {
            specs.prepare().map_err(|cause| ConfigError::at(&SPEC, cause))?;
        }
        Ok(specs)
    }

    /// Compiles a spec that does not depend on the FlowFile.
    fn prepare(&mut self) -> Result<(), String> {
        self.spec.clone().constant().map_or(Ok(()), |spec| self.compile(spec))
    }

    fn compile(&mut self, spec: &str) -> Result<(), String> {
        if let Some(index) = self.compiled.get_index_of(spec) {
            self.compiled.move_index(index, self.compiled.len() - 1);
            return Ok(());
        }
        let transform = Transform::new(self.operation, &Resource::new(spec)?.load()?)?;
        if self.compiled.len() >= self.capacity {
            self.compiled.shift_remove_index(0);
        }
        self.compiled.insert(spec.to_owned(), transform);
        Ok(())
    }

    fn for_flowfile(&mut self, flowfile: &FlowFile) -> Result<&Transform> {
        if self.spec.constant().is_none() {
            let spec = self.spec.clone();
            self.compile(&spec.evaluate(flowfile)?)
                .map_err(|cause| Fault::Data(format!("the Jolt spec is not valid: {cause}")))?;
        }
        self.compiled.last().map(|entry| entry.1).ok_or_else(|| Fault::passing("the Jolt spec is not loaded yet"))
    }
}
