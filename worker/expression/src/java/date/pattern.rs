//! From a pattern's letters to the parts that print and parse.

use std::iter::Peekable;
use std::str::Chars;

use super::fields::{Field, Style};

const MAX_NESTING: usize = 32;

#[derive(Debug, Clone)]
pub(super) enum Part {
    Literal(String),
    Number(Number),
    Name(Field, Style),
    Offset(Offset),
    /// `GMT+8`, or in full `GMT+08:00`.
    PrefixedOffset {
        is_full: bool,
    },
    ZoneId,
    ZoneName {
        is_full: bool,
    },
    Optional(Vec<Part>),
    Padded(usize, Box<Part>),
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Number {
    pub field: Field,
    pub least: usize,
    pub most: usize,
    pub form: Form,
    /// In a run of numbers such as `yyyyMMdd`, the first leaves this many digits to the others.
    pub reserved: usize,
    /// Set on the others, whose width is then exact even in a lenient pattern.
    pub is_adjacent: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Form {
    Signed,
    Unsigned,
    /// With a plus sign when it is wider than its padding.
    SignedWhenWide,
    /// A year from 2000 to 2099.
    TwoDigitYear,
    Fraction,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Offset {
    pub has_colons: bool,
    pub needs_minutes: bool,
    pub allows_seconds: bool,
    pub zero: &'static str,
}

impl Offset {
    pub const ID: Self = Self { has_colons: true, needs_minutes: true, allows_seconds: true, zero: "Z" };

    /// The form of that many `X`.
    fn new(count: usize, zero: &'static str) -> Self {
        Self { has_colons: matches!(count, 3 | 5), needs_minutes: count > 1, allows_seconds: count > 3, zero }
    }
}

impl Number {
    pub fn has_one_width(&self) -> bool {
        self.least == self.most && !matches!(self.form, Form::Signed | Form::SignedWhenWide)
    }
}

pub(super) fn compile(pattern: &str) -> Result<Vec<Part>, String> {
    section(&mut pattern.chars().peekable(), 0)
}

/// ISO 8601 and RFC 1123, each with whether it is lenient.
pub(super) fn instant_forms() -> [(Vec<Part>, bool); 2] {
    let parts = |pattern| compile(pattern).unwrap_or_default();
    let fraction = Part::Optional(vec![Part::Literal(".".into()), number(Field::Nanosecond, 0, 9, Form::Fraction)]);
    let seconds = Part::Optional([parts(":ss"), vec![fraction]].concat());
    let offset = Part::Offset(Offset { needs_minutes: false, ..Offset::ID });
    [
        ([parts("uuuu-MM-dd'T'HH:mm"), vec![seconds, offset]].concat(), false),
        ([parts("[EEE, ]d MMM uuuu HH:mm[:ss] "), vec![Part::Offset(Offset::new(2, "GMT"))]].concat(), true),
    ]
}

fn section(chars: &mut Peekable<Chars>, depth: usize) -> Result<Vec<Part>, String> {
    let mut parts = Vec::new();
    let mut run_start = None;
    while let Some(c) = chars.next() {
        let mut part = match c {
            '[' if depth == MAX_NESTING => return Err(format!("it is nested more than {MAX_NESTING} deep")),
            '[' => Part::Optional(section(chars, depth + 1)?),
            ']' if depth > 0 => break,
            ']' | '{' | '}' | '#' => return Err(format!("`{c}` must be in single quotes")),
            '\'' => quoted_literal(chars)?,
            'p' => {
                let width = count(chars, 'p');
                let letter = chars.next_if(char::is_ascii_alphabetic).ok_or("a letter must follow `p`")?;
                Part::Padded(width, Box::new(letters(letter, count(chars, letter))?))
            }
            'a'..='z' | 'A'..='Z' => letters(c, count(chars, c))?,
            _ => Part::Literal(c.into()),
        };
        match (run_start.and_then(|start| parts.get_mut(start)), &mut part) {
            (Some(Part::Number(first)), Part::Number(next)) if next.has_one_width() => {
                first.reserved += next.most;
                next.is_adjacent = true;
            }
            (Some(Part::Number(first)), Part::Number(_)) => {
                (first.reserved, first.is_adjacent) = (0, true);
                run_start = Some(parts.len());
            }
            (_, part) => run_start = matches!(part, Part::Number(_)).then_some(parts.len()),
        }
        parts.push(part);
    }
    Ok(parts)
}

/// The length of a run of one letter, whose first has been read.
fn count(chars: &mut Peekable<Chars>, letter: char) -> usize {
    1 + std::iter::from_fn(|| chars.next_if_eq(&letter)).count()
}

fn quoted_literal(chars: &mut Peekable<Chars>) -> Result<Part, String> {
    let mut text = String::new();
    loop {
        match chars.next().ok_or("a quote is not closed")? {
            '\'' if chars.next_if_eq(&'\'').is_none() => break,
            c => text.push(c),
        }
    }
    Ok(Part::Literal(if text.is_empty() { "'".into() } else { text }))
}

fn number(field: Field, least: usize, most: usize, form: Form) -> Part {
    Part::Number(Number { field, least, most, form, reserved: 0, is_adjacent: false })
}

fn letters(letter: char, count: usize) -> Result<Part, String> {
    let field = match letter {
        'G' => Field::Era,
        'u' => Field::Year,
        'y' => Field::YearOfEra,
        'Y' => Field::WeekYear,
        'Q' | 'q' => Field::Quarter,
        'M' | 'L' => Field::Month,
        'd' => Field::Day,
        'D' => Field::DayOfYear,
        'g' => Field::ModifiedJulianDay,
        'e' | 'c' if count < 3 => Field::LocalWeekday,
        'E' | 'e' | 'c' => Field::Weekday,
        'w' => Field::Week,
        'W' => Field::WeekOfMonth,
        'F' => Field::AlignedWeekOfMonth,
        'a' => Field::HalfDay,
        'H' => Field::Hour,
        'k' => Field::ClockHour,
        'K' => Field::HourOfHalfDay,
        'h' => Field::ClockHourOfHalfDay,
        'm' => Field::Minute,
        's' => Field::Second,
        'S' | 'n' => Field::Nanosecond,
        'A' => Field::MillisecondOfDay,
        'N' => Field::NanosecondOfDay,
        'V' | 'z' | 'Z' | 'O' | 'X' | 'x' => Field::Offset,
        'B' | 'v' => return Err(format!("the letter `{letter}` is not supported")),
        _ => return Err(format!("the letter `{letter}` means nothing: put plain text in single quotes")),
    };
    Ok(match (letter, count) {
        ('u' | 'y' | 'Y', 2) => number(field, 2, 2, Form::TwoDigitYear),
        ('u' | 'y' | 'Y', 4..=19) => number(field, count, 19, Form::SignedWhenWide),
        ('u' | 'y' | 'Y' | 'g', ..=19)
        | ('Q' | 'q' | 'M' | 'L' | 'd' | 'D' | 'F' | 'H' | 'k' | 'K' | 'h' | 'm' | 's', 1) => {
            number(field, count, 19, Form::Signed)
        }
        ('Q' | 'q' | 'M' | 'L' | 'd' | 'H' | 'k' | 'K' | 'h' | 'm' | 's' | 'e', 2) | ('e' | 'c' | 'W', 1) => {
            number(field, count, count, Form::Unsigned)
        }
        ('D', ..=3) => number(field, count, 3, Form::Unsigned),
        ('w', ..=2) => number(field, count, 2, Form::Unsigned),
        ('A' | 'n' | 'N', ..=19) => number(field, count, 19, Form::Unsigned),
        ('S', ..=9) => number(field, count, count, Form::Fraction),
        ('a', 1) | ('G' | 'E', ..=3) | ('Q' | 'q' | 'M' | 'L' | 'e' | 'c', 3) => Part::Name(field, Style::Short),
        ('G' | 'E' | 'Q' | 'q' | 'M' | 'L' | 'e' | 'c', 4 | 5) => {
            Part::Name(field, if count == 4 { Style::Full } else { Style::Narrow })
        }
        ('V', 2) => Part::ZoneId,
        ('z', ..=4) => Part::ZoneName { is_full: count == 4 },
        ('O', 1 | 4) | ('Z', 4) => Part::PrefixedOffset { is_full: count == 4 },
        ('Z', ..=3) => Part::Offset(Offset::new(2, "+0000")),
        ('X', ..=5) | ('Z', 5) => Part::Offset(Offset::new(count, "Z")),
        ('x', ..=5) => Part::Offset(Offset::new(count, ["+00", "+0000", "+00:00", "+0000", "+00:00"][count - 1])),
        _ => return Err(format!("the letter `{letter}` cannot stand {count} times")),
    })
}
