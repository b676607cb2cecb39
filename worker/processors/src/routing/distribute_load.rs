use weir_flow::{
    ConfigError, Declaration, DynamicProperties, Example, Kind, MAX_BATCH, Processor, Property, Relationship, Result,
    Scope, Session, Settings, SmolStr,
};

use crate::common::{choices, key, number};

const COUNT: Property = Property::new(
    "Number of Relationships",
    Kind::Integer(1, 10_000),
    "The relationships are named from 1 up to this.",
)
.default("1");
const STRATEGY: Property = Property::new(
    "Distribution Strategy",
    choices!["round robin", "next available", "overflow"],
    "`round robin` takes turns and waits while any relationship is full. `next available` takes turns among those with \
     room. `overflow` uses the first with room.",
)
.default("round robin");

const CHOSEN: &str = "distribute.load.relationship";

pub static DECLARATION: Declaration = Declaration {
    properties: &[COUNT, STRATEGY],
    dynamic_properties: Some(DynamicProperties {
        kind: Kind::POSITIVE,
        scope: Scope::None,
        description: "A relationship's number, and how many FlowFiles it gets in each turn. The default is 1.",
    }),
    relationships: &[Relationship::new("1", "Its share of the FlowFiles. The others are named 2, 3 and so on.")],
    dynamic_relationships: Some(|settings| (1..=settings.get(&COUNT).unwrap_or(1u32)).map(|n| n.to_string()).collect()),
    writes: &[(CHOSEN, "The relationship that the FlowFile went to.")],
    serial: true,
    example: Some(Example {
        properties: &[("Number of Relationships", "2"), ("1", "2")],
        given: &[(&[], "a"), (&[], "b"), (&[], "c")],
        expect: &[("1", &[], Some("a")), ("1", &[], Some("b")), ("2", &[(CHOSEN, "2")], Some("c"))],
    }),
    ..Declaration::processor("DistributeLoad", "Shares FlowFiles out among numbered relationships.", build)
};

/// Room is known only between triggers, so the strategies that go by it take few at a time.
const CAREFUL_BATCH: usize = 64;

struct DistributeLoad {
    /// Each with its weight.
    relationships: Vec<(SmolStr, u32)>,
    round_robin: bool,
    overflow: bool,
    /// Whose turn it is, and how many it has had.
    turn: (usize, u32),
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let count: u32 = settings.get(&COUNT)?;
    let mut relationships: Vec<_> = (1..=count).map(|name| (number(name), 1)).collect();
    for value in settings.dynamic() {
        let refused = || ConfigError::named(&value.name, format!("only relationships 1 to {count} can have a weight"));
        let found = relationships.iter_mut().find(|(name, _)| *name == value.name).ok_or_else(refused)?;
        found.1 = value.text.trim().parse().map_err(|error| ConfigError::named(&value.name, error))?;
    }
    let (round_robin, overflow) = (settings.is(&STRATEGY, "round robin"), settings.is(&STRATEGY, "overflow"));
    Ok(Box::new(DistributeLoad { relationships, round_robin, overflow, turn: (0, 0) }))
}

impl Processor for DistributeLoad {
    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        let room: Vec<_> =
            self.relationships.iter().map(|(name, _)| self.round_robin || session.has_room(name)).collect();
        let Some(first) = room.iter().position(|has| *has) else { return Ok(()) };
        for mut flowfile in session.get(if self.round_robin { MAX_BATCH } else { CAREFUL_BATCH })? {
            let (index, had) = &mut self.turn;
            while !room[*index] || *had >= self.relationships[*index].1 {
                (*index, *had) = ((*index + 1) % room.len(), 0);
            }
            *had += 1;
            let name = &self.relationships[if self.overflow { first } else { *index }].0;
            flowfile.put(key(CHOSEN), name.clone());
            session.route(flowfile, name);
        }
        Ok(())
    }

    fn needs_all_outputs(&self) -> bool {
        self.round_robin
    }
}
