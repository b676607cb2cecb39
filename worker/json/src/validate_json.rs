use jsonschema::Draft;
use weir_flow::{
    ConfigError, Context, Declaration, Example, Expression, Fault, FlowFile, Kind, Processor, Property, Relationship,
    Result, Scope, Session, Settings,
};
use weir_processors::common::{FAILURE, data_cause, key};

use crate::document::{JsonReader, MAX_STRING_LENGTH, Resource, find_in_lines, text, whole, with_deep_stack};
use crate::schema::{self, Schema, draft, to_value};
use crate::standard_json_schema_registry::{INTERFACE, Schemas};

const BY_NAME: &[(&str, &[&str])] = &[("Schema Access Strategy", &["SCHEMA_NAME_PROPERTY"])];
const BY_CONTENT: &[(&str, &[&str])] = &[("Schema Access Strategy", &["SCHEMA_CONTENT_PROPERTY"])];

const STRATEGY: Property = Property::new(
    "Schema Access Strategy",
    Kind::Choice(&[
        ("SCHEMA_NAME_PROPERTY", "Schema Name Property"),
        ("SCHEMA_CONTENT_PROPERTY", "JSON Schema Property"),
    ]),
    "Whether the schema is looked up in a registry, or given here.",
)
.default("SCHEMA_CONTENT_PROPERTY")
.required();
const NAME: Property = Property::new("Schema Name", Kind::Text, "The schema's name in the registry.")
    .default("${schema.name}")
    .required()
    .scope(Scope::Attributes)
    .only_when(BY_NAME);
const REGISTRY: Property =
    Property::new("JSON Schema Registry", Kind::Service(INTERFACE), "The service that holds the schemas.")
        .required()
        .only_when(BY_NAME);
const CONTENT: Property =
    Property::new("JSON Schema", Kind::Text, "The schema, or the path of its file. A `$ref` must stay within it.")
        .required()
        .only_when(BY_CONTENT);
const VERSION: Property = schema::VERSION.only_when(BY_CONTENT);
const INPUT_FORMAT: Property = Property::new(
    "Input Format",
    Kind::Choice(&[("FLOW_FILE", "FlowFile"), ("JSON_LINES", "JSON Lines")]),
    "Whether the content's first JSON value is checked, or each of its lines. Lines are streamed.",
)
.default("FLOW_FILE")
.required();

const VALID: Relationship = Relationship::new("valid", "JSON that meets the schema.");
const INVALID: Relationship = Relationship::new("invalid", "JSON that does not meet the schema.");
const ERRORS: &str = "json.validation.errors";

pub static DECLARATION: Declaration = Declaration {
    properties: &[STRATEGY, NAME, REGISTRY, CONTENT, VERSION, INPUT_FORMAT, MAX_STRING_LENGTH],
    relationships: &[VALID, INVALID, FAILURE],
    writes: &[(ERRORS, "On `invalid`: up to 1,000 findings, each with its place in the document.")],
    example: Some(Example {
        properties: &[("JSON Schema", r#"{"properties": {"id": {"type": "integer"}}}"#)],
        given: &[(&[], r#"{"id": "seven"}"#)],
        expect: &[("invalid", &[(ERRORS, "[/id: string found, integer expected]")], None)],
    }),
    ..Declaration::processor("ValidateJson", "Routes JSON by whether it meets a JSON Schema.", |settings| {
        let by_lines = settings.is(&INPUT_FORMAT, "JSON_LINES");
        Ok(Box::new(ValidateJson { source: Source::new(settings)?, by_lines, reader: JsonReader::new(settings)? }))
    })
};

enum Source {
    /// Read when the processor starts.
    File(String, Draft),
    Given(Box<Schema>),
    Registry {
        service: String,
        name: Expression,
        schemas: Schemas,
    },
}

impl Source {
    fn new(settings: &Settings) -> Result<Self, ConfigError> {
        if settings.is(&STRATEGY, "SCHEMA_NAME_PROPERTY") {
            return Ok(Self::Registry {
                service: settings.get(&REGISTRY)?,
                name: settings.get(&NAME)?,
                schemas: Schemas::default(),
            });
        }
        let source = Resource::new(settings.text(&CONTENT).unwrap_or_default()).and_then(|resource| match resource {
            Resource::File(path) => Ok(Self::File(path.to_owned(), draft(settings))),
            Resource::Text(text) => Ok(Self::Given(Schema::new(text, draft(settings))?.into())),
        });
        source.map_err(|cause| ConfigError::at(&CONTENT, cause))
    }

    fn schema(&self, flowfile: &FlowFile) -> Result<&Schema> {
        match self {
            Self::File(..) => Err(Fault::passing("the schema is not loaded yet")),
            Self::Given(schema) => Ok(schema),
            Self::Registry { service, name, schemas } => {
                let name = name.evaluate(flowfile)?;
                schemas
                    .get(&*name)
                    .ok_or_else(|| Fault::Data(format!("the registry '{service}' has no schema '{name}'")))
            }
        }
    }
}

struct ValidateJson {
    source: Source,
    by_lines: bool,
    reader: JsonReader,
}

impl Processor for ValidateJson {
    fn start(&mut self, context: &Context) -> Result<()> {
        match &mut self.source {
            Source::File(path, draft) => {
                let schema = Resource::File(path).load().and_then(|text| Schema::new(&text, *draft));
                self.source = Source::Given(schema.map_err(Fault::Passing)?.into());
            }
            Source::Registry { service, schemas, .. } => *schemas = context.service(service)?,
            Source::Given(_) => {}
        }
        Ok(())
    }

    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        with_deep_stack(|| self.route_batch(session))
    }
}

impl ValidateJson {
    fn route_batch(&mut self, session: &mut Session) -> Result<()> {
        for mut flowfile in session.batch()? {
            match self.findings(session, &flowfile) {
                Ok(None) => session.route(flowfile, VALID),
                Ok(Some(findings)) => {
                    flowfile.put(key(ERRORS), findings);
                    session.route(flowfile, INVALID);
                }
                Err(fault) => session.fail(flowfile, FAILURE, data_cause(fault)?),
            }
        }
        Ok(())
    }

    fn findings(&mut self, session: &mut Session, flowfile: &FlowFile) -> Result<Option<String>> {
        let schema = self.source.schema(flowfile)?;
        let mut check = |text: &str| Ok(schema.findings(&self.reader.read(text, to_value)?));
        if self.by_lines {
            return find_in_lines(session.reader(flowfile)?, session.memory_limit(), |line, number| {
                Ok(check(line)?.map(|findings| format!("JSON at line {number} is invalid: {findings}")))
            });
        }
        match text(whole(session, flowfile)?)? {
            // To NiFi, no JSON at all is a value of a type of its own.
            blank if blank.trim().is_empty() => {
                Ok(check("null")?.map(|findings| findings.replace(": null found", ": unknown found")))
            }
            text => check(&text),
        }
    }
}
