//! How much of its volumes each repository may use.

use weir_crds::{RepositoryVolume, Size};
use weir_flow::plan::Repositories;
use weir_flow::units::{parse_duration, parse_size};

use crate::Problem;
use crate::problem::Place;

/// What a replica's volume has unless the group says otherwise.
const DEFAULT_VOLUME: u64 = 2 << 30;

pub fn plan(place: &Place, written: &weir_crds::Repositories, problems: &mut Vec<Problem>) -> Repositories {
    let defaults = Repositories::default();
    let (content, provenance) = (place.at("content"), place.at("provenance"));
    let max_age = provenance.parse("maxAge", written.provenance.max_age.as_deref(), parse_duration, problems);
    let mut size = |place: &Place, field, size: Option<&Size>, parse: fn(&str) -> _| {
        place.parse(field, size.map(Size::as_str), parse, problems)
    };
    let mut volume = |place: &Place, own: &Option<RepositoryVolume>| {
        size(&place.at("volume"), "size", own.as_ref().map(|volume| &volume.size), positive)
    };
    let content_volume = volume(&content, &written.content.volume);
    let provenance_volume = volume(&provenance, &written.provenance.volume);
    let main = size(place, "size", written.size.as_ref(), positive);
    let max_write_rate = size(place, "maxWriteRate", written.max_write_rate.as_ref(), positive);
    let appendable = size(&content, "maxAppendableSize", written.content.max_appendable_size.as_ref(), parse_size);
    let archive = size(&content, "archiveSize", written.content.archive_size.as_ref(), parse_size);
    let events = size(&provenance, "maxSize", written.provenance.max_size.as_ref(), parse_size);

    for (place, field, kept, volume) in
        [(&content, "archiveSize", archive, content_volume), (&provenance, "maxSize", events, provenance_volume)]
    {
        let volume = volume.or(main).unwrap_or(DEFAULT_VOLUME);
        if kept.is_some_and(|kept| kept >= volume) {
            let message = format!("{field} must be less than the size of its volume, {}", weir_flow::Size(volume));
            problems.push(place.at(field).error(message));
        }
    }
    let shared = main.unwrap_or(DEFAULT_VOLUME);
    let (volume, most) = provenance_volume.map_or((shared, shared / 2), |own| (own, own / 10 * 9));
    if events.is_some_and(|kept| (most + 1..volume).contains(&kept)) {
        let message =
            format!("maxSize can be {} at most: half of a shared volume, or 90% of its own", weir_flow::Size(most));
        problems.push(provenance.at("maxSize").error(message));
    }
    // On a small volume the defaults shrink, to leave most of it to the queues.
    let share = |default: u64, volume: Option<u64>, parts| volume.map_or(default, |volume| default.min(volume / parts));
    let default_archive = share(defaults.content_archive_size, content_volume.or(main), 16);
    let default_events = provenance_volume.map_or(share(defaults.provenance_max_size, main, 4), |own| own / 4 * 3);
    Repositories {
        size: main,
        max_flowfiles_per_claim: written.content.max_flow_files_per_claim.unwrap_or(defaults.max_flowfiles_per_claim),
        max_appendable_size: appendable.unwrap_or(defaults.max_appendable_size),
        content_archive_size: archive.unwrap_or(default_archive),
        exports_content: written.archive.is_some(),
        provenance_has_volume: provenance_volume.is_some(),
        provenance_max_age: max_age.unwrap_or(defaults.provenance_max_age),
        provenance_max_size: events.unwrap_or(default_events),
        max_write_rate,
    }
}

fn positive(text: &str) -> Result<u64, String> {
    Some(parse_size(text)?).filter(|bytes| *bytes > 0).ok_or_else(|| "it must be more than 0".to_owned())
}
