//! The tokens inside one `${...}`.

use crate::error::quoted;

#[derive(Debug, PartialEq)]
pub(super) enum Token<'t> {
    Symbol(char),
    /// An attribute, a function or a keyword.
    Word(&'t str),
    Whole(&'t str),
    Decimal(&'t str),
    Quoted(String),
    Parameter(&'t str),
    End,
}

impl Token<'_> {
    pub fn describe(&self) -> String {
        match self {
            Self::Symbol(symbol) => format!("`{symbol}`"),
            Self::Word(text) | Self::Whole(text) | Self::Decimal(text) => quoted(text),
            Self::Quoted(text) => format!("the string {}", quoted(text)),
            Self::Parameter(name) => format!("the parameter {}", quoted(name)),
            Self::End => "the end".into(),
        }
    }
}

const SPACES: [char; 4] = [' ', '\t', '\r', '\n'];
const SYMBOLS: &str = "${}()[],:;/*";

pub(super) fn tokens(mut rest: &str) -> Result<Vec<Token<'_>>, String> {
    let mut tokens = Vec::new();
    loop {
        rest = rest.trim_start_matches(SPACES);
        let Some(first) = rest.chars().next() else { return Ok(tokens) };
        let (token, length) = match first {
            '#' if rest.starts_with("#{") => {
                let end = rest.find('}').filter(|end| *end > 2).ok_or("a parameter reference has no name")?;
                let name = &rest[2..end];
                let unquoted = ['\'', '"'].iter().find_map(|quote| name.strip_prefix(*quote)?.strip_suffix(*quote));
                (Token::Parameter(unquoted.unwrap_or(name)), end + 1)
            }
            '#' => {
                let end = rest.bytes().skip(2).position(|byte| byte == b'\n');
                rest = &rest[end.ok_or("a comment must end with a line break")? + 3..];
                continue;
            }
            '\'' | '"' => string(rest, first)?,
            _ if SYMBOLS.contains(first) => (Token::Symbol(first), 1),
            _ => word_or_number(rest),
        };
        tokens.push(token);
        rest = &rest[length..];
    }
}

/// An escaped backslash stays doubled here, because a second pass follows.
fn string(text: &str, quote: char) -> Result<(Token<'_>, usize), String> {
    let mut content = String::new();
    let mut chars = text.char_indices().skip(1);
    while let Some((at, c)) = chars.next() {
        match c {
            _ if c == quote => return Ok((Token::Quoted(content), at + 1)),
            '\n' | '\r' | '\t' => return Err("a string holds a line break or a tab: write \\n, \\r or \\t".into()),
            '\\' => match chars.next().map(|(_, c)| c) {
                Some('n') => content.push('\n'),
                Some('r') => content.push('\r'),
                Some('t') => content.push('\t'),
                Some(quote @ ('\'' | '"')) => content.push(quote),
                other => content.extend(std::iter::once('\\').chain(other)),
            },
            _ => content.push(c),
        }
    }
    Err("a string is not closed".into())
}

/// The longer reading wins, and a word cannot start with a digit.
fn word_or_number(text: &str) -> (Token<'_>, usize) {
    let bytes = text.as_bytes();
    let after_sign = |at: usize| at + usize::from(matches!(bytes.get(at), Some(b'+' | b'-')));
    let after_digits = |at: usize| at + bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let whole = after_digits(after_sign(0));
    let mut number = if bytes.get(whole) == Some(&b'.') { after_digits(whole + 1) } else { whole };
    let has_digits = bytes[..number].iter().any(u8::is_ascii_digit);
    if matches!(bytes.get(number), Some(b'e' | b'E')) && after_digits(after_sign(number + 1)) > after_sign(number + 1) {
        number = after_digits(after_sign(number + 1));
    }
    let word = text.find(|c| c == '\'' || SYMBOLS.contains(c) || SPACES.contains(&c)).unwrap_or(text.len());
    if has_digits && (number >= word || bytes[0].is_ascii_digit()) {
        (if number == whole { Token::Whole(&text[..number]) } else { Token::Decimal(&text[..number]) }, number)
    } else if &text[..word] == "." {
        (Token::Symbol('.'), 1)
    } else {
        (Token::Word(&text[..word]), word)
    }
}
