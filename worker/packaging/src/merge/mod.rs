//! MergeContent: [`bins`] decides which FlowFiles belong together, and [`formats`] writes them as one.

mod avro;
mod bins;
mod formats;
mod properties;

use std::collections::BTreeMap;
use std::time::SystemTime;

use weir_flow::{
    Attributes, ConfigError, Context, Declaration, Example, Fault, FlowFile, MAX_BATCH, Processor, Relationship,
    Result, Session, Settings, SmolStr, ToSmolStr,
};
use weir_processors::common::splitter::{FRAGMENT_COUNT, FRAGMENT_ID, FRAGMENT_INDEX, ORIGINAL_FILENAME};
use weir_processors::common::{FAILURE, FILENAME, MIME_TYPE, ORIGINAL, PATH, data_cause, key, number};

use self::bins::{Bin, Bins};
use self::formats::Format;
use self::properties::{ATTRIBUTE_STRATEGY, DEFRAGMENT, KEEP_UNIQUE, STRATEGY};
use crate::OCTET_STREAM;

const MERGED: Relationship = Relationship::new("merged", "One FlowFile for each bin.");
const COUNT: &str = "merge.count";
const AGE: &str = "merge.bin.age";
const REASON: &str = "merge.reason";
const UUID: &str = "merge.uuid";

pub static DECLARATION: Declaration = Declaration {
    properties: properties::ALL,
    relationships: &[MERGED, ORIGINAL, FAILURE],
    writes: &[
        (FILENAME, "A lone FlowFile's name, or `segment.original.filename`, or a time; with the format's extension."),
        (MIME_TYPE, "The format's media type; for concatenation, the one that all the FlowFiles have."),
        (COUNT, "How many FlowFiles the bin held."),
        (AGE, "How long it was open, in milliseconds."),
        (REASON, "Why it closed, such as `MAX_ENTRIES_THRESHOLD_REACHED` or `TIMEOUT`."),
        (UUID, "On each original: the `uuid` of the merged FlowFile."),
    ],
    serial: true,
    example: Some(Example {
        properties: &[("Delimiter Strategy", "Text"), ("Header", "["), ("Demarcator", ","), ("Footer", "]")],
        given: &[(&[("shop", "north")], "1"), (&[("shop", "north")], "2")],
        expect: &[("merged", &[(COUNT, "2"), ("shop", "north")], Some("[1,2]"))],
    }),
    ..Declaration::processor(
        "MergeContent",
        "Gathers FlowFiles in bins and makes one of each bin, or puts the pieces of a split together again.",
        build,
    )
};

struct MergeContent {
    bins: Bins,
    format: Format,
    defragment: bool,
    keep_unique: bool,
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    Ok(Box::new(MergeContent {
        bins: Bins::new(settings)?,
        format: Format::new(settings)?,
        defragment: settings.is(&STRATEGY, DEFRAGMENT),
        keep_unique: settings.is(&ATTRIBUTE_STRATEGY, KEEP_UNIQUE),
    }))
}

impl Processor for MergeContent {
    fn start(&mut self, _: &Context) -> Result<()> {
        self.format.check_files()
    }

    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        if !self.bins.has_closed() {
            self.bins.fill(session)?;
        }
        let mut merged = 0;
        while let Some(bin) = self.bins.next_closed(merged < 4 * MAX_BATCH) {
            merged += bin.held.len();
            self.merge(session, bin)?;
        }
        self.bins.ask_for_trigger(session);
        Ok(())
    }

    fn rolled_back(&mut self) {
        self.bins.clear();
    }
}

impl MergeContent {
    fn merge(&self, session: &mut Session, bin: Bin) -> Result<()> {
        let mut members = Vec::with_capacity(bin.held.len());
        for held in bin.held {
            members.push(session.resume(held)?);
        }
        let ordered = if self.defragment { order_fragments(&mut members) } else { Ok(()) };
        let mut out = session.writer();
        let left_out = match ordered.and_then(|()| self.format.write(session, &members, &mut out)) {
            Ok(left_out) => left_out,
            Err(fault) => {
                let cause = data_cause(fault)?;
                members.into_iter().for_each(|member| session.fail(member, FAILURE, &cause));
                return Ok(());
            }
        };
        let content = out.finish()?;

        let mut attributes = if self.keep_unique { unique_attributes(&members) } else { common_attributes(&members) };
        let media_type = self.format.media_type().map(key).or_else(|| {
            let shared = attributes.get(MIME_TYPE)?;
            (!self.keep_unique || members.iter().all(|it| it.attributes.get(MIME_TYPE).is_some()))
                .then(|| shared.clone())
        });
        attributes.extend([
            (key(PATH), attributes.get(PATH).cloned().unwrap_or(key("./"))),
            (key(MIME_TYPE), media_type.unwrap_or(key(OCTET_STREAM))),
            (key(COUNT), number(members.len())),
            (key(AGE), number(bin.opened.elapsed().as_millis())),
            (key(REASON), key(bin.reason)),
        ]);
        let is_in = |place: &usize| left_out.binary_search_by_key(place, |(place, _)| *place).is_err();
        let parents = (0..members.len()).filter(is_in).map(|place| members[place].id).collect();
        let lineage_start = members.iter().map(|member| member.lineage_start).min().unwrap_or(session.now());
        let mut merged = session.join(parents, lineage_start, attributes);
        let uuid = merged.id.to_smolstr();
        merged.put(
            key(FILENAME),
            self.format.extension().map_or(uuid.clone(), |it| format!("{}{it}", stem(&members)).into()),
        );
        session.set_content(&mut merged, content);
        session.transfer(merged, MERGED);

        for (place, cause) in left_out {
            let copy = session.duplicate(&members[place]);
            session.fail(copy, FAILURE, cause);
        }
        let goes_on = session.is_connected(ORIGINAL);
        for mut member in members {
            if goes_on {
                member.put(key(UUID), uuid.clone());
            }
            session.transfer(member, ORIGINAL);
        }
        Ok(())
    }
}

fn stem(members: &[FlowFile]) -> SmolStr {
    let name = if members.len() == 1 { FILENAME } else { ORIGINAL_FILENAME };
    let given = members.first().and_then(|first| first.attributes.get(name)).cloned();
    given.unwrap_or_else(|| number(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos()))
}

/// Only the layers in which a member differs from the first are read, and a name is settled once it is known to vary.
fn common_attributes(members: &[FlowFile]) -> Attributes {
    let Some((first, others)) = members.split_first() else { return Attributes::default() };
    let mut common: Vec<_> = first.attributes.to_map().into_iter().collect();
    let mut varying = Vec::new();
    for member in others {
        member.attributes.differences(&first.attributes, |name| {
            if varying.contains(&name) {
                return;
            }
            match common.binary_search_by_key(&name, |(name, _)| name) {
                Ok(place) if member.attributes.get(name) == Some(common[place].1) => return,
                Ok(place) => _ = common.remove(place),
                Err(_) => {}
            }
            varying.extend((varying.len() < 16).then_some(name));
        });
    }
    common.into_iter().map(|(name, value)| (name.clone(), value.clone())).collect()
}

/// Those that have one value wherever they occur.
fn unique_attributes(members: &[FlowFile]) -> Attributes {
    let mut values = BTreeMap::new();
    let mut see = |name, value| {
        let seen = values.entry(name).or_insert(Some(value));
        *seen = seen.filter(|seen| *seen == value);
    };
    let Some((first, others)) = members.split_first() else { return Attributes::default() };
    first.attributes.to_map().into_iter().for_each(|(name, value)| see(name, value));
    for attributes in others.iter().map(|member| &member.attributes) {
        attributes
            .differences(&first.attributes, |name| attributes.get(name).into_iter().for_each(|value| see(name, value)));
    }
    values
        .into_iter()
        .filter_map(|(name, value): (&SmolStr, Option<&SmolStr>)| Some((name.clone(), value?.clone())))
        .collect()
}

/// An attribute that is all digits.
fn whole_number(flowfile: &FlowFile, name: &str) -> Option<u64> {
    flowfile.attributes.get(name).filter(|text| !text.starts_with('+'))?.parse().ok()
}

fn order_fragments(members: &mut [FlowFile]) -> Result<()> {
    let identifier = members.first().and_then(|first| first.attributes.get(FRAGMENT_ID)).cloned().unwrap_or_default();
    let refuse = |reason: String| Err(Fault::Data(format!("the fragments of '{identifier}' {reason}")));
    let mut count = None;
    for member in &*members {
        let own = member.attributes.get(FRAGMENT_COUNT).map(|_| whole_number(member, FRAGMENT_COUNT));
        if whole_number(member, FRAGMENT_INDEX).is_none() || own == Some(None) {
            return refuse(format!("need whole numbers in {FRAGMENT_INDEX} and {FRAGMENT_COUNT}"));
        } else if own.flatten().is_some_and(|own| *count.get_or_insert(own) != own) {
            return refuse(format!("disagree on {FRAGMENT_COUNT}"));
        }
    }
    match count {
        None => refuse(format!("have no {FRAGMENT_COUNT}")),
        Some(count) if count != members.len() as u64 => refuse(format!("are {} and should be {count}", members.len())),
        Some(_) => {
            members.sort_by_cached_key(|member| whole_number(member, FRAGMENT_INDEX));
            Ok(())
        }
    }
}
