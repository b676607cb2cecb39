use jiff::Timestamp;

use crate::java::date::epoch_millis;
use crate::tree::Outcome;
use crate::value::Value;

pub(super) const FUNCTIONS: &[super::Function] = &[];

pub(super) fn date(time: Timestamp) -> Outcome<'static> {
    Ok(Timestamp::from_millisecond(epoch_millis(time)).map_or(Value::Null, Value::Date))
}
