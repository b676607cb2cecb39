//! The grammar and the type rules of one `${...}`.

use std::iter::Peekable;

use super::lexer::{self, Token};
use super::{Compiler, TYPOGRAPHIC_QUOTES, typographic_quotes};
use crate::error::{ParseError, quoted};
use crate::functions::{self, Function, Input, Kind, SEVERAL};
use crate::java::regex::Regex;
use crate::parameters;
use crate::tree::{Argument, Chain, Combine, Node, Scope, Step, Subject, Values};
use crate::value::{Type, Value};

pub(super) fn parse(text: &str, compiler: Compiler) -> Result<Chain, ParseError> {
    let tokens = lexer::tokens(text).map_err(|problem| ParseError::new(format!("{problem}, in {}", quoted(text))))?;
    let is_typographic = |word: &str| word.starts_with(TYPOGRAPHIC_QUOTES) || word.ends_with(TYPOGRAPHIC_QUOTES);
    if tokens.iter().any(|token| matches!(token, Token::Word(word) if is_typographic(word))) {
        return Err(typographic_quotes(text));
    }
    let mut parser = Parser { text, tokens: tokens.into_iter().peekable(), compiler };
    parser.expect('$')?;
    let chain = parser.chain()?;
    match parser.next() {
        Token::End => parser.check_reducers(chain),
        other => Err(parser.unexpected(&other, "the end")),
    }
}

struct Parser<'t, 'p> {
    text: &'t str,
    tokens: Peekable<std::vec::IntoIter<Token<'t>>>,
    compiler: Compiler<'p>,
}

impl<'t> Parser<'t, '_> {
    fn error(&self, problem: impl std::fmt::Display) -> ParseError {
        ParseError::new(format!("{problem}, in {}", quoted(self.text)))
    }

    fn unexpected(&self, found: &Token, expected: &str) -> ParseError {
        self.error(format_args!("expected {expected} but found {}", found.describe()))
    }

    fn next(&mut self) -> Token<'t> {
        self.tokens.next().unwrap_or(Token::End)
    }

    fn is_next(&mut self, symbol: char) -> bool {
        self.tokens.peek() == Some(&Token::Symbol(symbol))
    }

    fn accept(&mut self, symbol: char) -> bool {
        self.tokens.next_if_eq(&Token::Symbol(symbol)).is_some()
    }

    fn expect(&mut self, symbol: char) -> Result<(), ParseError> {
        match self.next() {
            Token::Symbol(found) if found == symbol => Ok(()),
            other => Err(self.unexpected(&other, &format!("`{symbol}`"))),
        }
    }

    /// Everything after the `$`.
    fn chain(&mut self) -> Result<Chain, ParseError> {
        let outer = self.compiler;
        self.compiler = outer.nested()?;
        self.expect('{')?;
        let mut chain = self.subject()?;
        while self.accept(':') {
            let function = match self.next() {
                Token::Word(name) => self.function(name, false)?,
                other => return Err(self.unexpected(&other, "a function")),
            };
            self.call(function, &mut chain)?;
        }
        match self.next() {
            Token::Symbol('}') => {}
            other => return Err(self.unexpected(&other, "`:` or `}`")),
        }
        self.compiler = outer;
        if let Subject::Several(_, combine) = &mut chain.subject
            && chain.result != Type::Boolean
        {
            if *combine == Combine::Any {
                return Err(self.error("a test of any attribute or value must end in a function that gives a boolean"));
            }
            if chain.steps.last().is_none_or(|step| step.function.kind != Kind::Reducer) {
                return Err(self.error("several values must end in join(), count() or a function that gives a boolean"));
            }
            *combine = Combine::Reduce;
        }
        Ok(chain)
    }

    fn check_reducers(&self, chain: Chain) -> Result<Chain, ParseError> {
        let misplaced = chain.steps.windows(2).find(|pair| pair[0].function.kind == Kind::Reducer);
        match misplaced {
            Some([reducer, next]) if !matches!(chain.subject, Subject::Several(_, Combine::Reduce)) => {
                let (reducer, next) = (reducer.function.name, next.function.name);
                Err(self.error(format_args!(
                    "{next}() cannot follow {reducer}(): write ${{literal(${{...:{reducer}(...)}}):{next}(...)}}"
                )))
            }
            _ => Ok(chain),
        }
    }

    fn subject(&mut self) -> Result<Chain, ParseError> {
        let start = |subject| Chain { subject, steps: Vec::new(), result: Type::Text };
        Ok(start(match self.next() {
            Token::Word(name) if SEVERAL.contains(&name) && self.is_next('(') => self.several(name)?,
            Token::Word(name) if self.is_next('(') => {
                let mut chain = start(Subject::Value(Node::Constant(Value::Null)));
                self.call(self.function(name, true)?, &mut chain)?;
                return Ok(chain);
            }
            Token::Word(name) if functions::is_reserved(name) => {
                return Err(
                    self.error(format_args!("`{name}` is reserved: for the attribute, write '{name}' in quotes"))
                );
            }
            Token::Word(name) => Subject::Attribute(self.compiler.string(name)?),
            Token::Quoted(name) => Subject::Attribute(self.compiler.string(&name)?),
            Token::Symbol('$') => Subject::Attribute(Node::Chain(Box::new(self.chain()?))),
            Token::Parameter(name) => Subject::Value(self.parameter(name)?),
            other => return Err(self.unexpected(&other, "an attribute's name (quote an unusual one) or a function")),
        }))
    }

    fn parameter(&self, name: &str) -> Result<Node, ParseError> {
        Ok(match self.compiler.parameters {
            Some(known) => Node::Parameter(parameters::resolve(name, known)?.into()),
            None => Node::Constant(Value::Null),
        })
    }

    fn several(&mut self, name: &str) -> Result<Subject, ParseError> {
        let arguments = self.list(|parser| match parser.next() {
            Token::Quoted(text) => Ok((parser.compiler.string(&text)?, true)),
            Token::Symbol('$') => Ok((Node::Chain(Box::new(parser.chain()?)), false)),
            other => Err(parser.unexpected(&other, "a string or an expression")),
        })?;
        let combine = if name.starts_with("any") { Combine::Any } else { Combine::All };
        if name.contains("Delineated") {
            let mut nodes = arguments.into_iter().map(|(node, _)| node);
            let (Some(text), Some(delimiter)) = (nodes.next(), nodes.next()) else {
                return Err(self.error(format_args!("{name}() takes a text and a delimiter")));
            };
            return Ok(Subject::Several(Values::Delineated { text, delimiter }, combine));
        }
        // NiFi fixes these names before there is a FlowFile, and takes its own node's label for an unquoted one.
        let fixed = |(node, is_quoted): &(Node, bool)| match node.evaluate(Scope::new(&())) {
            _ if !is_quoted => Ok("EXPRESSION".to_owned()),
            Ok(value) => value.into_text().map(String::from).ok_or_else(|| self.error("an attribute's name is null")),
            Err(error) => Err(self.error(error)),
        };
        let names = arguments.iter().map(fixed).collect::<Result<Vec<_>, _>>()?;
        let is_matching = name.contains("Matching");
        if names.is_empty() || (!is_matching && names.iter().any(|name| name.trim().is_empty())) {
            return Err(self.error(format_args!("{name}() needs the name of an attribute")));
        }
        let values = if is_matching {
            let patterns = names.iter().map(|name| Regex::new(name)).collect::<Result<_, _>>();
            Values::Matching(patterns.map_err(|error| self.error(error))?)
        } else {
            Values::Named(names)
        };
        Ok(Subject::Several(values, combine))
    }

    fn function(&self, name: &str, starts_chain: bool) -> Result<&'static Function, ParseError> {
        if let Some(function) = functions::find(name, starts_chain) {
            return Ok(function);
        }
        Err(if functions::function_names().all(|known| known != name) {
            let hint = functions::closest(name).map(|known| format!(" (did you mean {known}()?)")).unwrap_or_default();
            self.error(format_args!("there is no function {}{hint}", quoted(name)))
        } else if starts_chain {
            self.error(format_args!("{name}() needs a subject, as in ${{attribute:{name}(...)}}"))
        } else {
            self.error(format_args!("{name}() takes no subject and must start an expression"))
        })
    }

    fn list<T>(&mut self, item: fn(&mut Self) -> Result<T, ParseError>) -> Result<Vec<T>, ParseError> {
        self.expect('(')?;
        let mut items = Vec::new();
        if self.accept(')') {
            return Ok(items);
        }
        loop {
            items.push(item(self)?);
            match self.next() {
                Token::Symbol(',') => {}
                Token::Symbol(')') => return Ok(items),
                other => return Err(self.unexpected(&other, "`,` or `)`")),
            }
        }
    }

    fn argument(&mut self) -> Result<Node, ParseError> {
        let number = |parsed: Option<Value<'static>>| parsed.map(Node::Constant);
        match self.next() {
            Token::Whole(text) | Token::Decimal(text) => {
                let is_whole = !text.contains(['.', 'e', 'E']);
                number(if is_whole {
                    text.parse::<i64>().ok().map(Value::from)
                } else {
                    text.parse::<f64>().ok().map(Value::from)
                })
                .ok_or_else(|| self.error(format_args!("{} is not a valid 64-bit number", quoted(text))))
            }
            Token::Quoted(text) => self.compiler.string(&text),
            Token::Word(word @ ("true" | "false")) => Ok(Node::Constant((word == "true").into())),
            Token::Word("null") => Ok(Node::Constant(Value::Null)),
            Token::Symbol('$') => Ok(Node::Chain(Box::new(self.chain()?))),
            Token::Parameter(name) => self.parameter(name),
            other => Err(self.unexpected(&other, "a quoted string, a number, a boolean or ${...}")),
        }
    }

    fn call(&mut self, function: &'static Function, chain: &mut Chain) -> Result<(), ParseError> {
        let name = function.name;
        let mut nodes = self.list(Self::argument)?;
        if !function.arity.allows(nodes.len()) {
            return Err(self.error(format_args!("{name}() takes {}, not {}", function.arity, nodes.len())));
        }
        if !function.subject.accepts(chain.result) {
            return Err(self.error(format_args!("{name}() cannot be applied to {}", chain.result)));
        }
        // NiFi ignores the pattern when the subject is not a string, and drops a conversion that changes nothing.
        if matches!(name, "toDate" | "toInstant") && chain.result != Type::Text {
            nodes.clear();
        } else if name == "toNumber" && chain.result == Type::Whole {
            return Ok(());
        }
        let mut arguments = Vec::new();
        let mut is_checked = function.checks_literals;
        for (node, input) in nodes.into_iter().zip(function.arguments.iter().cycle()) {
            if !input.accepts(node.result()) {
                return Err(self.error(format_args!("{name}() cannot take {} as this argument", node.result())));
            }
            is_checked &= matches!(node, Node::Literal(_) | Node::Constant(Value::Null));
            let prepared = match (input, &node) {
                (Input::Compiled(compile), Node::Literal(text) | Node::Parameter(text)) => match compile(text) {
                    Err(error) if is_checked => return Err(self.error(format_args!("{name}(): {error}"))),
                    compiled => compiled.ok(),
                },
                (Input::Compiled(_), _) if is_checked => {
                    return Err(self.error(format_args!("{name}() cannot take null")));
                }
                (Input::BooleanLiteral, node) if !matches!(node, Node::Constant(_)) => {
                    return Err(self.error(format_args!("{name}() takes only true or false")));
                }
                _ => None,
            };
            arguments.push(Argument { node, prepared });
        }
        chain.steps.push(Step { function, arguments });
        chain.result = function.result;
        Ok(())
    }
}
