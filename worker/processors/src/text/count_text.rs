use weir_expression::java::charset::Charset;
use weir_expression::java::string;
use weir_flow::{ConfigError, Declaration, Example, Kind, Processor, Property, Result, Session, Settings};

use super::reading::{for_each_piece, open, without_mark};
use crate::common::{FAILURE, SUCCESS, charset, choices, key, number};

const fn switch(name: &'static str, old_name: &'static [&'static str], description: &'static str) -> Property {
    Property::new(name, Kind::Boolean, description).aliases(old_name).default("false")
}

const LINES: Property = switch("Count Lines", &["text-line-count"], "Whether to count lines.").default("true");
const FILLED_LINES: Property =
    switch("Count Non-Empty Lines", &["text-line-nonempty-count"], "Whether to count the lines that are not blank.");
const WORDS: Property = switch("Count Words", &["text-word-count"], "Whether to count words.");
const CHARACTERS: Property =
    switch("Count Characters", &["text-character-count"], "Whether to count UTF-16 units, line endings aside.");
const SYMBOLS: Property =
    switch("Split Words on Symbols", &["split-words-on-symbols"], "Whether `-`, `.` and `_` end a word, as spaces do.");
const ENCODING: Property = Property::new(
    "Character Encoding",
    choices!["UTF-8", "US-ASCII", "ISO-8859-1", "UTF-16", "UTF-16LE", "UTF-16BE"],
    "How the content is encoded.",
)
.aliases(&["character-encoding"])
.default("UTF-8");
const IMMEDIATELY: Property = switch(
    "Call Immediate Adjustment",
    &["ajust-immediately"],
    "Whether the counters grow after each FlowFile, rather than after each batch that succeeds.",
);

/// In the order of [`Tally::totals`], as are the next two.
const SWITCHES: [Property; 4] = [LINES, FILLED_LINES, WORDS, CHARACTERS];
const WRITES: [(&str, &str); 4] = [
    ("text.line.count", "The number of lines."),
    ("text.line.nonempty.count", "The number of lines that are not blank."),
    ("text.word.count", "The number of words."),
    ("text.character.count", "The number of characters."),
];
const COUNTERS: [&str; 4] = ["Lines Counted", "Lines (non-empty) Counted", "Words Counted", "Characters Counted"];

pub static DECLARATION: Declaration = Declaration {
    properties: &[LINES, FILLED_LINES, WORDS, CHARACTERS, SYMBOLS, ENCODING, IMMEDIATELY],
    relationships: &[SUCCESS, FAILURE],
    writes: &WRITES,
    example: Some(Example {
        properties: &[("Count Words", "true")],
        given: &[(&[], "two pens\none ink\n")],
        expect: &[("success", &[("text.line.count", "2"), ("text.word.count", "4")], None)],
    }),
    ..Declaration::processor("CountText", "Counts lines, words and characters.", build)
};

struct CountText {
    wanted: [bool; 4],
    splits_on_symbols: bool,
    charset: Charset,
    adjusts_immediately: bool,
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    Ok(Box::new(CountText {
        wanted: SWITCHES.map(|switch| settings.is(&switch, "true")),
        splits_on_symbols: settings.get(&SYMBOLS)?,
        charset: charset(settings, &ENCODING)?,
        adjusts_immediately: settings.get(&IMMEDIATELY)?,
    }))
}

impl Processor for CountText {
    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        let mut uncounted = [0; 4];
        session.for_each(FAILURE, |session, flowfile| {
            let mut tally = Tally { splits_on_symbols: self.splits_on_symbols, ..Tally::default() };
            for_each_piece(open(session, flowfile)?, self.charset.decoder(), |text, _| {
                if tally.last.is_none() { without_mark(text) } else { text }.chars().for_each(|c| tally.add(c));
                Ok(())
            })?;
            for index in (0..4).filter(|index| self.wanted[*index]) {
                flowfile.put(key(WRITES[index].0), number(tally.totals[index]));
                uncounted[index] += tally.totals[index];
            }
            if self.adjusts_immediately {
                adjust(session, std::mem::take(&mut uncounted));
            }
            Ok(SUCCESS)
        })?;
        adjust(session, uncounted);
        Ok(())
    }
}

fn adjust(session: &Session, changes: [i64; 4]) {
    for (counter, change) in COUNTERS.iter().zip(changes).filter(|(_, change)| *change > 0) {
        session.adjust_counter(counter, change);
    }
}

/// Counts each thing at its first character, so a line may have any length.
#[derive(Default)]
struct Tally {
    totals: [i64; 4],
    splits_on_symbols: bool,
    last: Option<char>,
    is_line_filled: bool,
    is_in_word: bool,
}

impl Tally {
    #[inline]
    fn add(&mut self, c: char) {
        let [lines, filled_lines, words, characters] = &mut self.totals;
        *lines += i64::from(matches!(self.last, None | Some('\n')) || (self.last == Some('\r') && c != '\n'));
        self.last = Some(c);
        if matches!(c, '\n' | '\r') {
            (self.is_line_filled, self.is_in_word) = (false, false);
            return;
        }
        *characters += c.len_utf16() as i64;
        let is_visible = c.is_ascii_graphic() || !string::is_whitespace(c);
        *filled_lines += i64::from(is_visible && !self.is_line_filled);
        self.is_line_filled |= is_visible;
        if matches!(c, ' ' | '\t'..='\r') || (self.splits_on_symbols && matches!(c, '-' | '.' | '_')) {
            self.is_in_word = false;
        } else if is_visible && !self.is_in_word {
            (*words, self.is_in_word) = (*words + 1, true);
        }
    }
}
