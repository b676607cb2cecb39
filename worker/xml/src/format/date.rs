use chrono::{Datelike, FixedOffset, NaiveDate, NaiveTime, Timelike};

use super::integer::{in_case_of, spell};
use super::mandatory_digits;

struct Moment {
    date: Option<NaiveDate>,
    time: Option<NaiveTime>,
    /// In minutes.
    offset: Option<i32>,
}

/// One `[...]` of a picture, without its component letter.
struct Marker<'a> {
    token: &'a str,
    /// `o` for an ordinal, `t` for a `Z` in place of a zero offset.
    modifier: Option<char>,
    min: usize,
    max: Option<usize>,
}

/// `value` is an `xs:date`, an `xs:time` or an `xs:dateTime` in its canonical spelling.
pub fn format_date(value: &str, mut picture: &str) -> Result<String, String> {
    let (date, rest) =
        NaiveDate::parse_and_remainder(value, "%F").map_or((None, value), |(date, rest)| (Some(date), rest));
    let time = NaiveTime::parse_and_remainder(rest.trim_start_matches('T'), "%T%.f");
    let (time, zone) = time.map_or((None, rest), |(time, zone)| (Some(time), zone));
    let offset = zone.replace('Z', "+00:00").parse().ok().map(|zone: FixedOffset| zone.local_minus_utc() / 60);
    let moment = Moment { date, time, offset };
    let mut out = String::new();
    while let Some(at) = picture.find(['[', ']']) {
        let (bracket, rest) = picture[at..].split_at(1);
        out += &picture[..at];
        if let Some(rest) = rest.strip_prefix(bracket) {
            out += bracket;
            picture = rest;
            continue;
        }
        let (marker, rest) =
            rest.split_once(']').filter(|_| bracket == "[").ok_or("a bracket in the picture has no partner")?;
        let shown = moment.component(&marker.split_whitespace().collect::<String>());
        out += &shown.ok_or_else(|| format!("'[{marker}]' is not a component of {value}"))?;
        picture = rest;
    }
    Ok(out + picture)
}

impl<'a> Marker<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (style, width) = text.rsplit_once(',').unwrap_or((text, "*"));
        let (min, max) = width.split_once('-').unwrap_or((width, "*"));
        let bound = |text: &str| if text == "*" { Some(None) } else { text.parse::<u8>().ok().map(|n| Some(n.into())) };
        let token = style.strip_suffix(['o', 'c', 't']).unwrap_or(style);
        Some(Self {
            token,
            modifier: style[token.len()..].chars().next(),
            min: bound(min)?.unwrap_or(0),
            max: bound(max)?,
        })
    }

    fn name(&self, name: String) -> String {
        let name: String = in_case_of(self.token, name).chars().take(self.max.unwrap_or(usize::MAX)).collect();
        format!("{name:0$}", self.min)
    }

    fn number(&self, number: u32) -> String {
        let text = spell(number.into(), self.token, self.modifier == Some('o'));
        if mandatory_digits(self.token) > 0 { format!("{text:0>0$}", self.min) } else { format!("{text:0$}", self.min) }
    }

    /// The most digits to show, where the picture limits them.
    fn most_digits(&self) -> Option<usize> {
        self.max.or(Some(self.token.len()).filter(|&len| len > 1 && mandatory_digits(self.token) > 0))
    }

    fn fraction(&self, nanoseconds: u32) -> String {
        let mut digits = format!("{nanoseconds:09}");
        digits.truncate(self.most_digits().unwrap_or(9));
        format!("{:0<1$}", digits.trim_end_matches('0'), mandatory_digits(self.token).clamp(1, 99).max(self.min))
    }

    fn offset(&self, offset: i32) -> String {
        if offset == 0 && self.modifier == Some('t') {
            return "Z".into();
        }
        let (sign, hours, minutes) = (if offset < 0 { '-' } else { '+' }, offset.abs() / 60, offset.abs() % 60);
        match (self.token.find(|c: char| !c.is_ascii_digit()), self.token.len().min(4)) {
            (Some(0), _) => format!("{sign}{hours:02}:{minutes:02}"),
            (Some(at), _) => {
                format!("{sign}{hours:00$}{1}{minutes:02}", at.min(2), self.token.trim_matches(char::is_numeric))
            }
            (None, len @ ..=2) if minutes == 0 => format!("{sign}{hours:0len$}"),
            (None, len @ ..=2) => format!("{sign}{hours:0len$}:{minutes:02}"),
            (None, len) => format!("{sign}{hours:00$}{minutes:02}", len - 2),
        }
    }
}

impl Moment {
    fn component(&self, text: &str) -> Option<String> {
        let letter = text.chars().next().filter(char::is_ascii)?;
        let mut marker = Marker::parse(&text[1..])?;
        if marker.token.is_empty() {
            marker.token = match letter {
                'F' => "Nn",
                'P' => "n",
                'E' | 'C' => "N",
                'm' | 's' => "01",
                'Z' | 'z' => "01:01",
                _ => "1",
            };
        }
        let by_name = marker.token.starts_with(['N', 'n']);
        let number = match letter {
            'Y' => self.date?.year().unsigned_abs() % 10u32.pow(marker.most_digits().unwrap_or(9).min(9) as u32),
            'M' if by_name => return Some(marker.name(self.date?.format("%B").to_string())),
            'F' if by_name => return Some(marker.name(self.date?.format("%A").to_string())),
            'M' => self.date?.month(),
            'F' => self.date?.weekday().number_from_monday(),
            'D' => self.date?.day(),
            'd' => self.date?.ordinal(),
            'W' => self.date?.iso_week().week(),
            // A week belongs to the month of its Thursday.
            'w' => self.date?.week(chrono::Weekday::Mon).checked_first_day()?.iter_days().nth(3)?.day0() / 7 + 1,
            'H' => self.time?.hour(),
            'h' => self.time?.hour12().1,
            'm' => self.time?.minute(),
            's' => self.time?.second(),
            'f' => return Some(marker.fraction(self.time?.nanosecond())),
            'P' => {
                let half = if self.time?.hour12().0 { "p.m." } else { "a.m." };
                return Some(marker.name(if marker.max.is_some_and(|max| max < 4) {
                    half.replace('.', "")
                } else {
                    half.into()
                }));
            }
            'Z' => return Some(self.offset.map(|offset| marker.offset(offset)).unwrap_or_default()),
            'z' => return Some(self.offset.map(|offset| format!("GMT{}", marker.offset(offset))).unwrap_or_default()),
            'E' => return Some(if self.date?.year() > 0 { "AD" } else { "BC" }.into()),
            'C' => return Some("Gregorian".into()),
            _ => return None,
        };
        Some(marker.number(number))
    }
}
