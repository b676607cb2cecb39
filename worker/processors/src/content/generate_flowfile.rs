use std::io::Write;
use std::time::Duration;

use weir_expression::java::charset::Charset;
use weir_flow::{
    ConfigError, Declaration, DynamicProperties, Example, Expression, Input, Kind, MAX_BATCH, NewContent, Processor,
    Property, Result, Scope, Session, Settings, Size, SmolStr, Supply,
};

use crate::common::{CHARSET, MIME_TYPE, SUCCESS, charset, key};

const FILE_SIZE: Property =
    Property::new("File Size", Kind::Size, "The size of random content.").default("0B").scope(Scope::Environment);
const BATCH_SIZE: Property =
    Property::new("Batch Size", Kind::POSITIVE, "How many FlowFiles each scheduled run makes.").default("1");
const FORMAT: Property = Property::new(
    "Data Format",
    Kind::Choice(&[("Binary", "Binary"), ("Text", "Text")]),
    "Whether random content is any bytes or ASCII text.",
)
.default("Text");
const UNIQUE: Property =
    Property::new("Unique FlowFiles", Kind::Boolean, "Whether each FlowFile gets random content of its own.")
        .default("false");
const TEXT: Property =
    Property::new("Custom Text", Kind::Text, "The content, in place of random content. Evaluated for each batch.")
        .aliases(&["generate-ff-custom-text"])
        .scope(Scope::Environment);
const CHARACTER_SET: Property =
    Property::new("Character Set", CHARSET, "How Custom Text is encoded.").aliases(&["character-set"]).default("UTF-8");
const MEDIA_TYPE: Property =
    Property::new("Mime Type", Kind::Text, "The value of `mime.type`.").aliases(&["mime-type"]);

pub static DECLARATION: Declaration = Declaration {
    properties: &[FILE_SIZE, BATCH_SIZE, FORMAT, UNIQUE, TEXT, CHARACTER_SET, MEDIA_TYPE],
    dynamic_properties: Some(DynamicProperties {
        kind: Kind::AnyText,
        scope: Scope::Environment,
        description: "An attribute to set. Evaluated for each batch.",
    }),
    relationships: &[SUCCESS],
    input: Input::Forbidden,
    writes: &[(MIME_TYPE, "Mime Type, if that is set.")],
    default_period: Some("1 min"),
    example: Some(Example {
        properties: &[("Custom Text", "ping"), ("origin", "heartbeat")],
        given: &[],
        expect: &[("success", &[("origin", "heartbeat")], Some("ping"))],
    }),
    ..Declaration::processor("GenerateFlowFile", "Makes FlowFiles with given or random content.", build)
};

const TEXT_BYTES: &[u8] =
    b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ1234567890!@#$%^&*()-_=+/?.,';:\"<>\n\t ";
/// A larger batch is spread over triggers, which keeps it under back pressure.
const TRIGGER_COUNT: usize = 16 * MAX_BATCH;

struct GenerateFlowFile {
    size: u64,
    batch_size: usize,
    binary: bool,
    unique: bool,
    text: Option<(Expression, Charset)>,
    attributes: Vec<(SmolStr, Expression)>,
    /// Content that is not unique is made again from this, rather than kept in memory.
    seed: u64,
    /// What is left of the current batch.
    owed: usize,
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let (binary, unique, text) = (settings.is(&FORMAT, "Binary"), settings.get(&UNIQUE)?, settings.optional(&TEXT)?);
    if text.is_some() && (binary || unique) {
        return Err(ConfigError::at(&TEXT, "it needs Data Format 'Text' and Unique FlowFiles 'false'"));
    }
    let named = settings.dynamic().iter().map(|value| (value.name.as_str().into(), value.expression.clone()));
    let media_type = settings.optional(&MEDIA_TYPE)?.map(|value| (key(MIME_TYPE), value));
    Ok(Box::new(GenerateFlowFile {
        size: settings.get::<Size>(&FILE_SIZE)?.0,
        batch_size: settings.get(&BATCH_SIZE)?,
        binary,
        unique,
        text: text.zip(Some(charset(settings, &CHARACTER_SET)?)),
        attributes: named.chain(media_type).collect(),
        seed: fastrand::u64(..),
        owed: 0,
    }))
}

impl GenerateFlowFile {
    fn content(&self, session: &Session) -> Result<NewContent> {
        let mut writer = session.writer();
        if let Some((text, charset)) = &self.text {
            writer.write_all(&charset.encode(&text.evaluate(&())?))?;
            return writer.finish();
        }
        let mut random = if self.unique { fastrand::Rng::new() } else { fastrand::Rng::with_seed(self.seed) };
        let mut buffer = [0; 4096];
        for offset in (0..self.size).step_by(buffer.len()) {
            let chunk = &mut buffer[..(self.size - offset).min(4096) as usize];
            random.fill(chunk);
            if !self.binary {
                chunk.iter_mut().for_each(|byte| *byte = TEXT_BYTES[usize::from(*byte) * TEXT_BYTES.len() / 256]);
            }
            writer.write_all(chunk)?;
        }
        writer.finish()
    }
}

impl Processor for GenerateFlowFile {
    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        let owed = if self.owed == 0 { self.batch_size } else { self.owed };
        let fit = if self.unique { ((32 << 20) / self.size.max(1)).max(1) as usize } else { usize::MAX };
        let count = owed.min(TRIGGER_COUNT).min(fit);
        let evaluate = |(name, value): &(SmolStr, Expression)| Ok((name.clone(), SmolStr::from(value.evaluate(&())?)));
        let attributes = self.attributes.iter().map(evaluate).collect::<Result<Vec<_>>>()?;
        let mut shared = None;
        for _ in 0..count {
            let new = match shared.clone() {
                Some(content) => NewContent { content, pin: None },
                None => self.content(session)?,
            };
            shared = shared.or_else(|| (!self.unique).then(|| new.content.clone()));
            let mut flowfile = session.create();
            flowfile.attributes_mut().extend(attributes.iter().cloned());
            session.set_content(&mut flowfile, new);
            session.transfer(flowfile, SUCCESS);
        }
        self.owed = owed - count;
        if self.owed > 0 {
            session.wake_after(Duration::ZERO);
        }
        Ok(())
    }

    fn supply(&self) -> Supply {
        if self.owed > 0 { Supply::Polled } else { Supply::Endless }
    }
}
