//! Operators and paths, loosest first. Those that only combine their operands stay text for xee to read.

use super::primaries::converted;
use super::{Fragment, Link, OCCURRENCES, Parsed, Parser};
use crate::names::{Name, is_name_start};
use crate::query::expr::Expr;

const COMPARISONS_AND_CONCATENATION: &[&str] =
    &["!=", "<=", ">=", "<<", ">>", "=", "<", ">", "eq", "ne", "lt", "le", "gt", "ge", "is", "||"];
/// With the axes and the kinds of node, the words that xee cannot read after a namespace.
const KEYWORDS: &str = "and as cast castable div else eq every except for ge gt idiv in instance intersect is le let lt mod \
    namespace ne of or return satisfies some then to treat union array empty-sequence function if item map \
    schema-attribute schema-element switch typeswitch";
const REVERSE_AXES: &[&str] = &["parent", "ancestor", "ancestor-or-self", "preceding", "preceding-sibling"];
const FORWARD_AXES: &[&str] =
    &["child", "descendant", "attribute", "self", "descendant-or-self", "following", "following-sibling"];
const KIND_TESTS: &[&str] =
    &["node", "text", "comment", "element", "attribute", "document-node", "processing-instruction", "namespace-node"];

/// Saxon rounds a decimal quotient to 18 places, and more where the dividend has more than the divisor.
const DIVISION: &str = ", $q := $a div $b, $m := string($a) => substring-after('.') => string-length(), \
    $n := string($b) => substring-after('.') => string-length(), $places := if ($m > $n) then 18 + $m - $n else 18 \
    return if ($q instance of xs:decimal) then round-half-to-even($q, $places) else $q)";

impl Parser<'_> {
    pub fn expression(&mut self) -> Parsed<Fragment> {
        let mut items = self.separated(Self::single)?;
        if items.len() == 1 {
            return Ok(items.remove(0));
        }
        if items.iter().all(Fragment::is_plain) && items.len() <= super::MAX_CHAIN {
            return Ok(Fragment::list(items).within("(", ")"));
        }
        let items = self.finish_all(items)?;
        Ok(self.hole(Expr::Sequence(items)))
    }

    pub fn disjunction(&mut self) -> Parsed<Fragment> {
        self.logical("or", |parser| parser.logical("and", Self::comparison))
    }

    /// Becomes a row of `if`s: xee evaluates every operand, but flows guard a cast or a division with the first.
    fn logical(&mut self, operator: &str, operand: fn(&mut Self) -> Parsed<Fragment>) -> Parsed<Fragment> {
        let (mut before, mut last) = (Vec::new(), operand(self)?);
        while self.scanner.eat(operator) {
            self.check_chain(before.len())?;
            before.push(std::mem::replace(&mut last, operand(self)?));
        }
        if before.is_empty() {
            return Ok(last);
        }
        before.into_iter().try_rfold(last.within("boolean(", ")"), |rest, first| match operator {
            "or" => self.conditional(first, "true()".into(), rest),
            _ => self.conditional(first, rest, "false()".into()),
        })
    }

    fn comparison(&mut self) -> Parsed<Fragment> {
        self.row(COMPARISONS_AND_CONCATENATION, Self::range)
    }

    fn row(&mut self, operators: &[&'static str], operand: fn(&mut Self) -> Parsed<Fragment>) -> Parsed<Fragment> {
        let first = operand(self)?;
        self.chain(first, |parser, left| match parser.scanner.eat_any(operators) {
            Some(operator) => Ok(Link::More(left + operator + operand(parser)?)),
            None => Ok(Link::End(left)),
        })
    }

    fn range(&mut self) -> Parsed<Fragment> {
        let from = self.row(&["+", "-"], Self::product)?;
        if !self.scanner.eat("to") {
            return Ok(from);
        }
        // xee's `to` refuses the untyped values that nodes have.
        Ok(converted(from, "xs:integer?") + "to" + converted(self.row(&["+", "-"], Self::product)?, "xs:integer?"))
    }

    fn product(&mut self) -> Parsed<Fragment> {
        let first = self.union()?;
        self.chain(first, |parser, left| match parser.scanner.eat_any(&["*", "div", "idiv", "mod"]) {
            Some("div") => {
                let quotient = left.within("(let $a :=", ", $b :=") + parser.union()? + DIVISION;
                parser.shallow(quotient).map(Link::More)
            }
            Some(operator) => Ok(Link::More(left + operator + parser.union()?)),
            None => Ok(Link::End(left)),
        })
    }

    fn union(&mut self) -> Parsed<Fragment> {
        let first = self.typed()?;
        self.chain(first, |parser, left| {
            let is_concatenation = parser.scanner.sees("||");
            match if is_concatenation { None } else { parser.scanner.eat_any(&["|", "union", "intersect", "except"]) } {
                Some(operator) => Ok(Link::More(left + operator + parser.typed()?)),
                None => Ok(Link::End(left)),
            }
        })
    }

    fn typed(&mut self) -> Parsed<Fragment> {
        let mut negative = None;
        while let Some(sign) = self.scanner.eat_any(&["-", "+"]) {
            negative = Some(negative.unwrap_or(false) ^ (sign == "-"));
        }
        // xee's signs refuse the untyped values that nodes have.
        let first = match negative {
            Some(negative) => self.mapping()?.within(if negative { "(-1 *" } else { "(1 *" }, ")"),
            None => self.mapping()?,
        };
        self.chain(first, |parser, left| {
            let longer = match parser.scanner.eat_any(&["=>", "cast as", "castable as", "treat as", "instance of"]) {
                None => return Ok(Link::End(left)),
                Some("=>") => parser.arrow(left)?,
                Some(operator) => {
                    let occurrences = if operator.starts_with("cast") { &["?"] } else { OCCURRENCES };
                    (left + operator + parser.scanner.sequence_type(occurrences)?).within("(", ")")
                }
            };
            parser.shallow(longer).map(Link::More)
        })
    }

    fn mapping(&mut self) -> Parsed<Fragment> {
        let first = self.path()?;
        self.chain(first, |parser, left| {
            if parser.scanner.sees("!=") || !parser.scanner.eat("!") {
                return Ok(Link::End(left));
            }
            let right = parser.path()?;
            if right.is_plain() {
                return Ok(Link::More(left + "!" + right.under_own_focus()));
            }
            let operands = parser.finish_pair(left, right)?;
            Ok(Link::More(parser.hole(Expr::Map(operands))))
        })
    }

    fn path(&mut self) -> Parsed<Fragment> {
        let mut ahead = self.scanner;
        let first = if ahead.eat("/") { "(/)".into() } else { self.step()? };
        if self.scanner.sees("/") && first.text == "(/)" {
            ahead.skip();
            if !ahead.rest.starts_with(|c: char| is_name_start(c) || "/*@.$(\"'".contains(c)) {
                self.scanner = ahead;
            }
        }
        self.chain(first, |parser, left| {
            let left = match parser.scanner.eat_any(&["//", "/"]) {
                None => return Ok(Link::End(left)),
                Some("/") => left,
                Some(_) => left + "/descendant-or-self::node()",
            };
            let right = parser.step()?;
            if right.is_plain() {
                return Ok(Link::More(left + "/" + right.under_own_focus()));
            }
            let operands = parser.finish_pair(left.within("(", ") treat as node()*"), right)?;
            let in_document_order = "return if (head($r) instance of node()) then $r/. else $r)";
            Ok(Link::More(parser.hole(Expr::Map(operands)).within("(let $r :=", in_document_order)))
        })
    }

    fn step(&mut self) -> Parsed<Fragment> {
        let (base, is_reverse) = match self.axis_step()? {
            Some(step) => step,
            None => (self.primary()?, false),
        };
        self.chain(base, |parser, base| {
            let longer = match parser.scanner.eat_any(&["[", "(", "?"]) {
                None => return Ok(Link::End(base)),
                Some("(") => base + Fragment::list(parser.until(")", Self::argument)?).within("(", ")"),
                Some("?") => base + parser.key_lookup()?,
                Some(_) => {
                    let predicate = parser.expression()?;
                    parser.scanner.expect("]")?;
                    if predicate.is_plain() && (base.is_plain() || !is_reverse) {
                        base + predicate.under_own_focus().within("[", "]")
                    } else {
                        let operands = parser.finish_pair(base, predicate)?;
                        parser.hole(Expr::Filter(operands, is_reverse))
                    }
                }
            };
            Ok(Link::More(longer))
        })
    }

    /// Gives the step, spelt out in full, and whether its axis runs backwards.
    fn axis_step(&mut self) -> Parsed<Option<(Fragment, bool)>> {
        if self.scanner.eat("..") {
            return Ok(Some(("parent::node()".into(), true)));
        }
        let mut ahead = self.scanner;
        let axis = match ahead.name() {
            Some(axis) if ahead.eat("::") => {
                if !REVERSE_AXES.contains(&axis) && !FORWARD_AXES.contains(&axis) {
                    return self.scanner.error(format!("the axis '{axis}' is not supported"));
                }
                self.scanner = ahead;
                axis
            }
            _ if self.scanner.eat("@") => "attribute",
            Some("attribute") if ahead.sees("(") => "attribute",
            Some(name) if ahead.sees("(") && KIND_TESTS.contains(&name) => "child",
            Some(_) if ahead.sees("(") || ahead.sees("#") || self.sees_braced_primary() => return Ok(None),
            None if !self.scanner.sees("*") && !self.scanner.sees("Q{") => return Ok(None),
            _ => "child",
        };
        let test = self.node_test(axis != "attribute")?;
        // xee would gather every sibling first, for each node of a path.
        if axis.ends_with("-sibling") && self.inline_functions == 0 && self.scanner.eat("[ 1 ]") {
            let test = self.finish(format!("self::{test}").as_str().into())?;
            return Ok(Some((self.hole(Expr::Sibling(Box::new(test), axis == "preceding-sibling")), false)));
        }
        Ok(Some((format!("{axis}::{test}").as_str().into(), REVERSE_AXES.contains(&axis))))
    }

    fn node_test(&mut self, of_elements: bool) -> Parsed<String> {
        if self.scanner.eat("*:") {
            return Ok(name_test(None, self.scanner.expect_name()?));
        }
        if self.scanner.eat("*") {
            return Ok("*".into());
        }
        let start = self.scanner;
        let Some(name) = self.scanner.name() else {
            self.scanner.expect("Q{").or_else(|_| start.error("expected a name"))?;
            return Ok(format!("Q{{{}}}*", self.scanner.take_until("}*")?));
        };
        if self.scanner.eat_raw(":*") {
            return Ok(format!("Q{{{}}}*", self.resolve(&format!("{name}:any"), true)?.uri));
        }
        if !KIND_TESTS.contains(&name) || !self.scanner.eat("(") {
            let Name { uri, local, .. } = self.resolve(name, of_elements)?;
            return Ok(if local == name { local } else { name_test(Some(&uri), &local) });
        }
        // xee finds no instruction by its name.
        if name == "processing-instruction" && !self.scanner.sees(")") {
            let target = self.scanner.name().map_or_else(|| self.string(), |target| Ok(target.to_owned()))?;
            self.scanner.expect(")")?;
            return Ok(format!("{name}()[name() = {}]", Fragment::string(&target).text));
        }
        self.scanner = start;
        self.scanner.sequence_type(&[]).map(str::to_owned)
    }
}

/// With no namespace given, any will do.
fn name_test(uri: Option<&str>, local: &str) -> String {
    let is_keyword = KEYWORDS.split(' ').any(|word| word == local)
        || [REVERSE_AXES, FORWARD_AXES, KIND_TESTS].concat().contains(&local);
    match (uri, is_keyword) {
        (None, false) => format!("*:{local}"),
        (Some(uri), false) => format!("Q{{{uri}}}{local}"),
        (None, true) => format!("*[local-name() = '{local}']"),
        (Some(uri), true) => format!("*[local-name() = '{local}'][namespace-uri() = {}]", Fragment::string(uri).text),
    }
}
