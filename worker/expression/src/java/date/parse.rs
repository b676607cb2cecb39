//! Reading the fields of a text, without yet asking whether they make a date.

use super::fields::{FIELD_COUNT, Field, Style};
use super::pattern::{Form, Number, Offset, Part};
use super::{Zone, starts_with};
use crate::error::quoted;

#[derive(Debug, Clone, Default)]
pub(super) struct Fields {
    values: [Option<(Field, i64)>; FIELD_COUNT],
    pub zone: Option<Zone>,
    pub names_standard_time: bool,
}

impl Fields {
    pub fn get(&self, field: Field) -> Option<i64> {
        self.values[field as usize].map(|(_, value)| value)
    }

    pub fn take(&mut self, field: Field) -> Option<i64> {
        self.values[field as usize].take().map(|(_, value)| value)
    }

    /// `None` when the field already has another value.
    pub fn set(&mut self, field: Field, value: i64) -> Option<()> {
        (self.values[field as usize].get_or_insert((field, value)).1 == value).then_some(())
    }

    pub fn iter(&self) -> impl Iterator<Item = (Field, i64)> {
        self.values.iter().flatten().copied()
    }
}

pub(super) fn parse(parts: &[Part], text: &str, is_lenient: bool) -> Result<Fields, String> {
    let mut reader = Reader { rest: text, is_lenient, fields: Fields::default() };
    match reader.parts(parts) {
        Some(()) if reader.rest.is_empty() => Ok(reader.fields),
        None if reader.rest.is_empty() => Err("it ends too early".into()),
        _ => Err(format!("{} is unexpected", quoted(reader.rest))),
    }
}

#[derive(Clone)]
struct Reader<'t> {
    rest: &'t str,
    is_lenient: bool,
    fields: Fields,
}

impl Reader<'_> {
    fn accept(&mut self, text: &str) -> bool {
        let found = starts_with(self.rest, text, self.is_lenient);
        self.rest = &self.rest[if found { text.len() } else { 0 }..];
        found
    }

    fn parts(&mut self, parts: &[Part]) -> Option<()> {
        parts.iter().try_for_each(|part| self.part(part))
    }

    fn part(&mut self, part: &Part) -> Option<()> {
        match part {
            Part::Literal(text) => self.accept(text).then_some(()),
            Part::Number(number) => self.number(number),
            Part::Name(field, style) => self.name(*field, *style),
            Part::Offset(form) => {
                let is_exact = !self.is_lenient;
                let form = Offset {
                    needs_minutes: form.needs_minutes && is_exact,
                    allows_seconds: form.allows_seconds || !is_exact,
                    ..*form
                };
                let seconds = if self.accept(form.zero) { 0 } else { self.offset(&form, 2)? };
                self.fields.set(Field::Offset, seconds)
            }
            Part::PrefixedOffset { is_full } => {
                self.accept("GMT").then_some(())?;
                let form = Offset { needs_minutes: *is_full, ..Offset::ID };
                let seconds =
                    if self.rest.starts_with(['+', '-']) { self.offset(&form, 1 + usize::from(*is_full))? } else { 0 };
                self.fields.set(Field::Offset, seconds)
            }
            Part::ZoneId => self.zone(None),
            Part::ZoneName { is_full } => self.zone(Some(*is_full)),
            Part::Optional(parts) => {
                let mut attempt = self.clone();
                if attempt.parts(parts).is_some() {
                    *self = attempt;
                }
                Some(())
            }
            Part::Padded(width, part) => {
                let whole = self.rest;
                let field = whole.get(..if self.is_lenient { whole.len().min(*width) } else { *width })?;
                self.rest = field.trim_start_matches(' ');
                self.part(part).filter(|()| self.is_lenient || self.rest.is_empty())?;
                self.rest = &whole[field.len() - self.rest.len()..];
                Some(())
            }
        }
    }

    fn count_digits(&self, most: usize) -> usize {
        self.rest.bytes().take(most).take_while(u8::is_ascii_digit).count()
    }

    fn take_digits(&mut self, count: usize) -> Option<i64> {
        let (digits, rest) = self.rest.split_at(count);
        self.rest = rest;
        if digits.is_empty() { Some(0) } else { digits.parse().ok() }
    }

    fn number(&mut self, number: &Number) -> Option<()> {
        let is_exact = !self.is_lenient
            || (!matches!(number.form, Form::TwoDigitYear | Form::Fraction)
                && (number.is_adjacent || (number.reserved > 0 && number.has_one_width())));
        let (least, most) = if is_exact { (number.least, number.most) } else { (1, 9) };
        if number.form == Form::Fraction {
            let count = self.count_digits(most);
            if !is_exact && self.rest.is_empty() {
                return Some(());
            }
            let value = self.take_digits(count).filter(|_| !is_exact || count >= least)?;
            return self.fields.set(number.field, value * 10i64.pow(9 - count as u32));
        }
        let sign = self.rest.chars().next().filter(|c| matches!(c, '+' | '-'));
        let allows_sign = match number.form {
            Form::SignedWhenWide => true,
            Form::Signed => self.is_lenient || sign == Some('-'),
            _ => self.is_lenient && number.least != number.most,
        };
        if sign.is_some() {
            self.rest = self.rest.get(1..).filter(|_| allows_sign)?;
        }
        let available = Some(self.count_digits(most + number.reserved)).filter(|available| *available >= least)?;
        let count = available.saturating_sub(number.reserved).max(least);
        if number.form == Form::SignedWhenWide
            && !self.is_lenient
            && sign != Some('-')
            && sign.is_some() != (count > least)
        {
            return None;
        }
        let value = self.take_digits(count)? * if sign == Some('-') { -1 } else { 1 };
        self.fields
            .set(number.field, if number.form == Form::TwoDigitYear && count == 2 { 2000 + value } else { value })
    }

    fn name(&mut self, field: Field, style: Style) -> Option<()> {
        let styles = if self.is_lenient { &[Style::Full, Style::Short, Style::Narrow][..] } else { &[style] };
        // Where two values share a one-letter name, Java keeps the later.
        let mut candidates = styles.iter().flat_map(|style| field.range().rev().map(move |value| (value, *style)));
        match candidates.find(|(value, style)| self.accept(field.name(*value, *style))) {
            Some((value, _)) => self.fields.set(field, value),
            None if self.is_lenient => {
                self.number(&Number { field, least: 1, most: 19, form: Form::Signed, reserved: 0, is_adjacent: false })
            }
            None => None,
        }
    }

    fn offset(&mut self, form: &Offset, least_hour_digits: usize) -> Option<i64> {
        let sign = if self.accept("+") { 1 } else { self.accept("-").then_some(-1)? };
        let count = Some(self.count_digits(2)).filter(|count| *count >= least_hour_digits)?;
        let hours = self.take_digits(count).filter(|hours| *hours < 24)?;
        let mut sixtieths = |is_allowed: bool| {
            let rest = if form.has_colons { self.rest.strip_prefix(':')? } else { self.rest };
            let digits =
                rest.get(..2).filter(|digits| is_allowed && digits.bytes().all(|byte| byte.is_ascii_digit()))?;
            digits.parse::<i64>().ok().filter(|value| *value < 60).inspect(|_| self.rest = &rest[2..])
        };
        let minutes = sixtieths(true);
        let seconds = sixtieths(minutes.is_some() && form.allows_seconds).unwrap_or(0);
        Some(sign * (hours * 3600 + minutes.or((!form.needs_minutes).then_some(0))? * 60 + seconds))
    }

    /// With `names`, also a zone's short or full name.
    fn zone(&mut self, names: Option<bool>) -> Option<()> {
        let start = self.rest;
        let prefix = ["UTC", "GMT", "UT", ""].into_iter().find(|prefix| self.accept(prefix))?;
        let after_prefix = self.rest;
        let zone = match self.offset(&Offset::ID, 2) {
            Some(seconds) => Zone::fixed(prefix, seconds as i32)?,
            None if prefix.is_empty() => {
                let (zone, length) = Zone::at_start_of(start, names, self.is_lenient)?;
                self.rest = &start[length..];
                self.fields.names_standard_time = Zone::names_standard_time(&start[..length]);
                zone
            }
            None => {
                self.rest = after_prefix;
                Zone::fixed(prefix, 0)?
            }
        };
        self.fields.zone = Some(zone);
        Some(())
    }
}
