use jiff::Timestamp;
use jiff::civil::DateTime;

use super::Zone;
use super::fields::Field;
use super::pattern::{Form, Number, Offset, Part};
use crate::java::Error;

pub(super) fn format(parts: &[Part], time: Timestamp, zone: &Zone) -> Result<String, Error> {
    let offset = zone.rules().to_offset(time);
    let moment = Moment { time, zone, local: offset.to_datetime(time), offset: offset.seconds() };
    let mut out = String::with_capacity(32);
    parts.iter().try_for_each(|part| moment.write(part, &mut out))?;
    Ok(out)
}

struct Moment<'z> {
    time: Timestamp,
    zone: &'z Zone,
    local: DateTime,
    offset: i32,
}

impl Moment<'_> {
    fn get(&self, field: Field) -> i64 {
        field.of_time(self.local.time()).or_else(|| field.of_date(self.local.date())).unwrap_or_default()
    }

    fn write(&self, part: &Part, out: &mut String) -> Result<(), Error> {
        match part {
            Part::Literal(text) => out.push_str(text),
            Part::Number(number) => write_number(number, self.get(number.field), out),
            Part::Name(field, style) => out.push_str(field.name(self.get(*field), *style)),
            Part::Offset(form) => write_offset(form, self.offset, out),
            Part::PrefixedOffset { is_full } => {
                out.push_str("GMT");
                let start = out.len();
                write_offset(&Offset { needs_minutes: *is_full, zero: "", ..Offset::ID }, self.offset, out);
                if !is_full && out.as_bytes().get(start + 1) == Some(&b'0') {
                    out.remove(start + 1);
                }
            }
            Part::ZoneId => out.push_str(self.zone.id()),
            Part::ZoneName { is_full } => match self.zone.name_at(self.time, *is_full) {
                Some(name) => out.push_str(&name),
                None => self.write(&Part::PrefixedOffset { is_full: true }, out)?,
            },
            Part::Optional(parts) => parts.iter().try_for_each(|part| self.write(part, out))?,
            Part::Padded(width, part) => {
                let start = out.len();
                self.write(part, out)?;
                let missing = width.checked_sub(out.len() - start);
                out.insert_str(
                    start,
                    &" ".repeat(missing.ok_or_else(|| Error::new("a value is wider than its padding"))?),
                );
            }
        }
        Ok(())
    }
}

fn write_digits(value: u64, width: usize, out: &mut String) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(value);
    out.extend(std::iter::repeat_n('0', width.saturating_sub(digits.len())));
    out.push_str(digits);
}

fn write_number(number: &Number, value: i64, out: &mut String) {
    let magnitude = match number.form {
        Form::Fraction => value.unsigned_abs() / 10u64.pow(9 - number.most as u32),
        Form::TwoDigitYear => value.unsigned_abs() % 100,
        _ => {
            out.extend((value < 0).then_some('-'));
            value.unsigned_abs()
        }
    };
    write_digits(magnitude, number.least, out);
}

pub(super) fn write_offset(form: &Offset, offset: i32, out: &mut String) {
    let total = u64::from(offset.unsigned_abs());
    let (hours, minutes, seconds) = (total / 3600, total / 60 % 60, if form.allows_seconds { total % 60 } else { 0 });
    if hours + minutes + seconds == 0 {
        return out.push_str(form.zero);
    }
    out.push(if offset < 0 { '-' } else { '+' });
    write_digits(hours, 2, out);
    for (value, is_shown) in [(minutes, form.needs_minutes || minutes + seconds > 0), (seconds, seconds > 0)] {
        if is_shown {
            out.extend(form.has_colons.then_some(':'));
            write_digits(value, 2, out);
        }
    }
}
