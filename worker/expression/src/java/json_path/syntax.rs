//! The syntax of paths and of their filters.

use super::filter::Operator;
use super::{Condition, Operand, Path, Step};
use crate::java::json::Json;
use crate::java::regex::{Flags, Regex};
use crate::java::string;

const MAX_STEPS: usize = 128;
const MAX_NESTING: usize = 32;
const OPERATOR_CHARS: [char; 5] = ['<', '>', '=', '~', '!'];

type Parsed<T> = Result<T, String>;

pub(super) fn parse(text: &str) -> Parsed<Path> {
    let mut path =
        if text.starts_with(['$', '@']) { Reader::path(text, 0)? } else { Reader::path(&format!("$.{text}"), 0)? };
    // At the top, `@` is the root too.
    path.from_root = true;
    Ok(path)
}

struct Reader<'t> {
    rest: &'t str,
    depth: usize,
}

impl<'t> Reader<'t> {
    fn path(text: &'t str, depth: usize) -> Parsed<Path> {
        let text = text.trim_end_matches(' ');
        let mut reader = Self { rest: &text[1..], depth };
        if text.ends_with('.') {
            return Err("it ends with a dot".into());
        } else if !reader.rest.is_empty() && !reader.rest.starts_with(['.', '[']) {
            return Err(reader.expected("`.` or `[`"));
        }
        let mut steps = Vec::new();
        // Jayway ignores one stray character at the end.
        while reader.rest.chars().nth(usize::from(!steps.is_empty())).is_some() {
            if reader.accept("..") {
                steps.push(Step::Scan);
            } else {
                reader.accept(".");
            }
            steps.push(reader.step()?);
            if steps.len() > MAX_STEPS {
                return Err(format!("it has more than {MAX_STEPS} steps"));
            }
        }
        let from_root = text.starts_with('$');
        // After a leading scan, a function takes everything that was found as its argument.
        if let [Step::Scan, .., Step::Function(..)] = &steps[..]
            && let Some(first) = steps.iter().position(|step| matches!(step, Step::Function(..)))
        {
            let mut calls = steps.split_off(first);
            if let Step::Function(_, arguments) = &mut calls[0] {
                *arguments = vec![Operand::Path(Path::new(true, steps))];
            }
            steps = calls;
        }
        Ok(Path::new(from_root, steps))
    }

    fn expected(&self, what: &str) -> String {
        let found = if self.rest.is_empty() { "the end".into() } else { crate::error::quoted(self.rest) };
        format!("expected {what} but found {found}")
    }

    fn accept(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn spaced(&mut self) -> &mut Self {
        self.rest = self.rest.trim_start_matches(' ');
        self
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.spaced().accept(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn take_until(&mut self, is_end: impl FnMut(char) -> bool) -> &'t str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(is_end).unwrap_or(self.rest.len()));
        taken
    }

    fn nested<T>(&mut self, part: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_NESTING {
            return Err(format!("it is nested more than {MAX_NESTING} deep"));
        }
        self.depth += 1;
        let parsed = part(self);
        self.depth -= 1;
        parsed
    }

    fn separated<T>(&mut self, separator: &str, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self.spaced())?];
        while self.spaced().accept(separator) {
            items.push(item(self.spaced())?);
        }
        Ok(items)
    }

    /// What stands between two unescaped delimiters, escapes included.
    fn delimited(&mut self, delimiter: &str) -> Parsed<&'t str> {
        self.expect(delimiter)?;
        let mut escaped = false;
        let content = self.take_until(|c| {
            let is_end = !escaped && delimiter.starts_with(c);
            escaped = !escaped && c == '\\';
            is_end
        });
        self.expect(delimiter).map(|()| content)
    }

    fn quoted(&mut self, quote: &str) -> Parsed<String> {
        string::unescape(self.delimited(quote)?).ok_or_else(|| "a \\u escape is incomplete".into())
    }

    fn step(&mut self) -> Parsed<Step> {
        if self.accept("*") {
            return Ok(Step::Wildcard);
        } else if self.accept("[") {
            let step = self.spaced().bracketed()?;
            return self.expect("]").map(|()| step);
        }
        let name = self.take_until(|c| matches!(c, '.' | '[' | '(' | ' ')).to_owned();
        if self.rest.starts_with(' ') {
            Err("a name with a space needs brackets, as in $['a b']".into())
        } else if self.rest.starts_with("()") {
            // Jayway leaves the `)` unread, so a step after it looks for a member of that name.
            self.accept("(");
            Ok(Step::Function(name, Vec::new()))
        } else if self.accept("(") {
            let arguments = self.nested(|reader| reader.separated(",", Self::argument))?;
            self.expect(")").map(|()| Step::Function(name, arguments.into_iter().flatten().collect()))
        } else if name.is_empty() {
            Err(self.expected("a name"))
        } else {
            Ok(Step::Member(name))
        }
    }

    fn bracketed(&mut self) -> Parsed<Step> {
        if let Some(quote) = ["'", "\""].into_iter().find(|quote| self.rest.starts_with(quote)) {
            let mut names = self.separated(",", |reader| reader.quoted(quote))?;
            return Ok(if names.len() == 1 { Step::Member(names.remove(0)) } else { Step::Members(names) });
        } else if self.accept("*") {
            return Ok(Step::Wildcard);
        } else if self.accept("?") {
            self.expect("(")?;
            let condition = self.nested(Self::any)?;
            return self.expect(")").map(|()| Step::Filter(condition));
        }
        let invalid = self.expected("a quoted name, an index, a slice, `*` or a filter");
        let body = self.take_until(|c| !c.is_ascii_digit() && !",-: ".contains(c)).trim_end();
        let Some((from, to)) = body.split_once(':') else {
            return body
                .split(',')
                .map(|index| index.trim().parse())
                .collect::<Result<_, _>>()
                .map(Step::Indexes)
                .or(Err(invalid));
        };
        // A slice's third part, the step, is accepted and ignored.
        let bound = |text: &str| if text.is_empty() { Ok(None) } else { text.parse().map(Some) };
        match (bound(from), bound(to.split(':').next().unwrap_or_default())) {
            (Ok(from), Ok(to)) if from.or(to).is_some() => Ok(Step::Slice(from, to)),
            _ => Err(invalid),
        }
    }

    /// A path inside another, up to one of `ends` that is outside brackets and parentheses.
    fn inner_path(&mut self, ends: impl Fn(char) -> bool) -> Parsed<Path> {
        let (mut open, mut quote, mut escaped) = (0usize, None, false);
        let text = self.take_until(|c| {
            match c {
                _ if quote.is_some() => quote = quote.filter(|quote| escaped || *quote != c),
                '\'' | '"' if open > 0 => quote = Some(c),
                '[' | '(' => open += 1,
                ']' | ')' if open > 0 => open -= 1,
                _ => return open == 0 && (c == ')' || ends(c)),
            }
            escaped = !escaped && c == '\\';
            false
        });
        Self::path(text, self.depth)
    }

    /// Jayway skips an argument that starts in any other way, such as with a single quote.
    fn argument(&mut self) -> Parsed<Option<Operand>> {
        self.take_until(|c| c.is_ascii_digit() || "$@{\"-,)".contains(c));
        Ok(match self.rest.chars().next() {
            Some('$' | '@') => Some(Operand::Path(self.inner_path(|c| c == ',')?)),
            Some(',' | ')') => None,
            _ => Some(Operand::Literal(self.literal(false)?)),
        })
    }

    fn any(&mut self) -> Parsed<Condition> {
        self.separated("||", |reader| reader.separated("&&", Self::term).map(Condition::All)).map(Condition::Any)
    }

    fn term(&mut self) -> Parsed<Condition> {
        let is_negated = self.accept("!");
        let negated = |condition| if is_negated { Condition::Not(Box::new(condition)) } else { condition };
        if is_negated && !self.spaced().rest.starts_with(['$', '@']) {
            return self.nested(Self::term).map(negated);
        } else if self.accept("(") {
            let inner = self.nested(Self::any)?;
            return self.expect(")").map(|()| inner);
        }
        let left = self.operand()?;
        let before = self.spaced().rest;
        let is_symbol = before.starts_with(OPERATOR_CHARS);
        let name = self.take_until(|c| if is_symbol { !OPERATOR_CHARS.contains(&c) } else { c == ' ' });
        match (Operator::named(name), left) {
            // A `!` before a compared path has no effect in Jayway.
            (Some(operator), left) => Ok(Condition::Compare(Box::new((left, operator, self.spaced().operand()?)))),
            (None, left) => {
                self.rest = before;
                let Operand::Path(path) = left else { return Err(self.expected("an operator")) };
                Ok(negated(Condition::Exists(path)))
            }
        }
    }

    fn operand(&mut self) -> Parsed<Operand> {
        if self.rest.starts_with(['$', '@']) {
            return self.inner_path(|c| c == ' ' || OPERATOR_CHARS.contains(&c)).map(Operand::Path);
        } else if !self.rest.starts_with('/') {
            return self.literal(false).map(Operand::Literal);
        }
        let pattern = self.delimited("/")?;
        let mut flags = Flags::default();
        self.take_until(|letter| !flags.set(letter, true));
        Regex::with_flags(pattern, flags).map(Operand::Pattern).map_err(|error| error.to_string())
    }

    /// JSON in which strings may have single quotes or, inside an array or an object, none.
    fn literal(&mut self, is_inner: bool) -> Parsed<Json<'static>> {
        if let Some(quote) = ["'", "\""].into_iter().find(|quote| self.rest.starts_with(quote)) {
            return Ok(Json::String(self.quoted(quote)?.into()));
        } else if self.accept("[") {
            return self.container("]", |reader| reader.literal(true)).map(Json::List);
        } else if self.accept("{") {
            let member = |reader: &mut Self| {
                let name = reader.literal(true)?.into_text().unwrap_or("null".into());
                reader.expect(":")?;
                Ok((name, reader.spaced().literal(true)?))
            };
            return self.container("}", member).map(Json::Map);
        }
        let invalid = self.expected("a value");
        let word = self.take_until(|c| {
            if is_inner { ",:]}".contains(c) } else { !c.is_ascii_alphanumeric() && !"-.".contains(c) }
        });
        Ok(match word.trim() {
            "null" => Json::Null,
            word @ ("true" | "false") => Json::Boolean(word == "true"),
            word => match super::filter::number(word) {
                Some(number) => number,
                None if is_inner && !word.is_empty() => Json::String(word.to_owned().into()),
                None => return Err(invalid),
            },
        })
    }

    fn container<T>(&mut self, close: &str, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if self.spaced().accept(close) {
            return Ok(Vec::new());
        }
        let items = self.nested(|reader| reader.separated(",", item))?;
        self.expect(close).map(|()| items)
    }
}
