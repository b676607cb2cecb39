//! What follows a backslash.

use super::{Escape, Translator};
use crate::java::regex::classes;

impl Translator<'_> {
    pub(super) fn escape_outside_class(&mut self) -> Result<(), String> {
        match self.next()? {
            'A' => self.emit(r"\A"),
            'z' => self.emit(r"\z"),
            'Z' => self.line_end(false),
            'G' => self.emit_backtracking(r"\G"),
            'R' => self.emit(&format!(r"(?:\r\n|[{}])", classes::VERTICAL_SPACE)),
            letter @ ('b' | 'B') if self.flags.unicode_character_class => self.emit(&format!("\\{letter}")),
            letter @ ('b' | 'B') if !self.out.backtracks => self.emit(&format!("(?-u:\\{letter})")),
            letter @ ('b' | 'B') => {
                let word = "[0-9A-Za-z_]";
                let sign = if letter == 'b' { '=' } else { '!' };
                self.emit(&format!("(?{sign}(?<={word})(?!{word})|(?<!{word}){word})"));
            }
            'k' if self.accept("<") => {
                let name = self.until('>')?;
                let named = self.out.names.iter().find(|(known, _)| *known == name);
                self.back_reference(named.ok_or("a back reference names no group")?.1);
            }
            digit @ '1'..='9' => {
                let mut group = digit as usize - '0' as usize;
                while let Some(longer) = self.peek().and_then(|c| Some(group * 10 + c.to_digit(10)? as usize))
                    && longer <= self.out.groups
                {
                    (group, self.at) = (longer, self.at + 1);
                }
                self.back_reference(group);
            }
            other => match self.escape(other)? {
                Escape::Char(c) => self.literal(c)?,
                Escape::Class(class) => self.emit(&class),
            },
        }
        Ok(())
    }

    fn back_reference(&mut self, group: usize) {
        if group > self.out.groups {
            return self.emit(r"[^\s\S]");
        }
        self.emit_backtracking(&format!("(?{}:\\{group})", if self.flags.case_insensitive { "i" } else { "" }));
    }

    /// The escapes that mean the same inside and outside a class.
    pub(super) fn escape(&mut self, letter: char) -> Result<Escape, String> {
        let class =
            |items: &str| Escape::Class(format!("[{}{items}]", if letter.is_ascii_uppercase() { "^" } else { "" }));
        if let Some(items) = classes::shorthand(letter.to_ascii_lowercase(), self.flags) {
            return Ok(class(items));
        }
        let code = match letter {
            'p' | 'P' => {
                let name = if self.accept("{") { self.until('}')? } else { self.next()?.to_string() };
                let items = classes::property(&name, self.flags);
                return Ok(class(&items.ok_or_else(|| format!("the character property {name:?} is not supported"))?));
            }
            't' => Some(9),
            'n' => Some(10),
            'f' => Some(12),
            'r' => Some(13),
            'a' => Some(7),
            'e' => Some(27),
            'c' => Some(u32::from(self.next()?) ^ 64),
            '0' => {
                let most = if matches!(self.peek(), Some('0'..='3')) { 3 } else { 2 };
                u32::from_str_radix(&self.take_while(most, |c| c.is_digit(8)), 8).ok()
            }
            'x' if self.accept("{") => u32::from_str_radix(&self.until('}')?, 16).ok(),
            'x' => self.hexadecimal(2),
            'u' => match self.hexadecimal(4) {
                Some(high @ 0xd800..0xdc00) if self.accept("\\u") => {
                    self.hexadecimal(4).map(|low| 0x10000 + ((high & 0x3ff) << 10) + (low & 0x3ff))
                }
                unit => unit,
            },
            _ if letter.is_ascii_alphanumeric() => None,
            _ => Some(letter.into()),
        };
        // Text never holds half a surrogate pair, so the nearest character outside their range stands in for one.
        let code = code.map(|code| if (0xd800..0xe000).contains(&code) { 0xd7ff } else { code });
        code.and_then(char::from_u32).map(Escape::Char).ok_or_else(|| format!("the escape \\{letter} is not supported"))
    }

    fn hexadecimal(&mut self, digits: usize) -> Option<u32> {
        let text = self.take_while(digits, |c| c.is_ascii_hexdigit());
        u32::from_str_radix(&text, 16).ok().filter(|_| text.len() == digits)
    }
}
