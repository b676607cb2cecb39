//! FLWOR expressions.

use super::{Fragment, Parsed, Parser};
use crate::query::expr::{Boundary, Clause, Expr, OrderKey, Slot, Window};

/// Turns a time or a duration into a number that sorts as it does.
const AS_NUMBER: &str = "if ($it instance of xs:yearMonthDuration) then $it div xs:yearMonthDuration('P1M') else \
    (if ($it instance of xs:dayTimeDuration) then $it else if ($it instance of xs:time) then $it - xs:time('00:00:00Z') \
    else xs:dateTime($it) - xs:dateTime('1970-01-01T00:00:00Z')) div xs:dayTimeDuration('PT1S')";

/// A clause that plain XPath can say stays text until it is known whether all of them can.
enum Draft {
    For(Slot, Fragment),
    Let(Slot, Fragment),
    Where(Fragment),
    Done(Clause),
}

pub fn typed(value: Fragment, kind: Option<String>) -> Fragment {
    match kind {
        Some(kind) => value.within("((", &format!(") treat as {kind})")),
        None => value,
    }
}

pub fn each_typed(items: Fragment, kind: Option<String>) -> Fragment {
    match kind {
        Some(kind) => items.within("((", &format!(") ! (. treat as {kind}))")),
        None => items,
    }
}

impl Parser<'_> {
    pub fn flwor(&mut self) -> Parsed<Fragment> {
        let outer = self.variables.len();
        let mut drafts = Vec::new();
        while !self.scanner.sees("return") {
            let all = [
                "for tumbling window",
                "for sliding window",
                "for",
                "let",
                "where",
                "count",
                "group by",
                "order by",
                "stable order by",
            ];
            let keywords = if self.is_xquery() {
                &all[..]
            } else if drafts.is_empty() {
                &all[2..4]
            } else {
                &[]
            };
            let Some(keyword) = self.scanner.eat_any(keywords) else { return self.scanner.error("expected 'return'") };
            match keyword {
                "for" => drafts.extend(self.separated(Self::for_binding)?),
                "let" => drafts.extend(self.separated(Self::let_binding)?),
                "where" => drafts.push(Draft::Where(self.single()?)),
                "count" => drafts.push(Draft::Done(Clause::Count(self.declare_next()?))),
                "group by" => self.group_by(outer, &mut drafts)?,
                "order by" | "stable order by" => {
                    let (keys, carried) = (self.separated(Self::order_key)?, self.carried(outer));
                    drafts.push(Draft::Done(Clause::Order { keys, carried, as_number: self.helper(AS_NUMBER) }));
                }
                _ => drafts.push(Draft::Done(self.window(keyword.contains("sliding"))?)),
            }
            self.check_chain(drafts.len())?;
        }
        let result = self.after("return")?;
        let is_plain = |draft: &Draft| match draft {
            Draft::For(_, value) | Draft::Let(_, value) | Draft::Where(value) => value.is_plain(),
            Draft::Done(_) => false,
        };
        if result.is_plain() && drafts.iter().all(is_plain) {
            return Ok(drafts.into_iter().rfold(result, as_xpath));
        }
        let clauses = drafts.into_iter().map(|draft| self.clause(draft)).collect::<Parsed<_>>()?;
        let flwor = Expr::Flwor(clauses, Box::new(self.finish(result)?));
        Ok(self.hole(flwor))
    }

    fn clause(&mut self, draft: Draft) -> Parsed<Clause> {
        Ok(match draft {
            Draft::For(item, over) => {
                Clause::For { item, position: None, allowing_empty: false, over: self.finish(over)? }
            }
            Draft::Let(slot, value) => Clause::Let(slot, self.finish(value)?),
            Draft::Where(test) => Clause::Where(self.finish(test)?),
            Draft::Done(clause) => clause,
        })
    }

    fn carried(&self, outer: usize) -> Vec<Slot> {
        self.variables[outer..].iter().map(|variable| variable.1).collect()
    }

    fn for_binding(&mut self) -> Parsed<Draft> {
        let (name, kind) = (self.variable_name()?, self.type_declaration()?);
        let allowing_empty = self.scanner.eat("allowing empty");
        let position = self.scanner.eat("at").then(|| self.variable_name()).transpose()?;
        let over = each_typed(self.after("in")?, kind);
        let (item, position) = (self.declare(name), position.map(|name| self.declare(name)));
        if position.is_none() && !allowing_empty {
            return Ok(Draft::For(item, over));
        }
        Ok(Draft::Done(Clause::For { item, position, allowing_empty, over: self.finish(over)? }))
    }

    fn let_binding(&mut self) -> Parsed<Draft> {
        let (name, kind) = (self.variable_name()?, self.type_declaration()?);
        let value = typed(self.after(":=")?, kind);
        Ok(Draft::Let(self.declare(name), value))
    }

    fn collation(&mut self) -> Parsed<()> {
        if self.scanner.eat("collation") && !self.string()?.ends_with("/collation/codepoint") {
            return self.scanner.error("only the codepoint collation is supported");
        }
        Ok(())
    }

    fn order_key(&mut self) -> Parsed<OrderKey> {
        let value = self.single()?;
        let descending = self.scanner.eat_any(&["ascending", "descending"]) == Some("descending");
        let empty = self.scanner.eat_any(&["empty greatest", "empty least"]);
        self.collation()?;
        let empty_greatest = empty.map_or(self.empty_greatest, |empty| empty == "empty greatest");
        Ok(OrderKey { value: self.finish(value)?, descending, empty_greatest })
    }

    fn group_by(&mut self, outer: usize, drafts: &mut Vec<Draft>) -> Parsed<()> {
        let keys = self.separated(|parser| {
            let (name, kind) = (parser.variable_name()?, parser.type_declaration()?);
            let value =
                if parser.scanner.eat(":=") { parser.single()? } else { Fragment::variable(parser.lookup(&name)?) };
            parser.collation()?;
            let key = parser.declare(name);
            drafts.push(Draft::Let(key, typed(value.within("data(", ")"), kind)));
            Ok(key)
        })?;
        let carried = self.carried(outer).into_iter().filter(|slot| !keys.contains(slot)).collect();
        drafts.push(Draft::Done(Clause::Group { keys, carried, as_number: self.helper(AS_NUMBER) }));
        Ok(())
    }

    /// `distinct-values`, by grouping: xee's own takes more than linear time.
    pub fn distinct(&mut self, values: Fragment) -> Parsed<Fragment> {
        let (item, over) = (self.new_slot(), self.finish(values.within("data(", ")"))?);
        let clauses = vec![
            Clause::For { item, position: None, allowing_empty: false, over },
            Clause::Group { keys: vec![item], carried: Vec::new(), as_number: self.helper(AS_NUMBER) },
        ];
        Ok(self.hole(Expr::Flwor(clauses, Box::new(Expr::Variable(item)))))
    }

    fn window(&mut self, sliding: bool) -> Parsed<Clause> {
        let name = self.variable_name()?;
        let over = self.after("in")?;
        let over = self.finish(over)?;
        self.scanner.expect("start")?;
        let start = self.boundary()?;
        let ending = self.scanner.eat_any(&["only end", "end"]);
        let end = ending.map(|_| self.boundary()).transpose()?;
        if sliding && end.is_none() {
            return self.scanner.error("expected 'end'");
        }
        let only_end = ending == Some("only end");
        Ok(Clause::Window(Box::new(Window { slot: self.declare(name), over, sliding, start, end, only_end })))
    }

    fn boundary(&mut self) -> Parsed<Boundary> {
        let item = self.scanner.sees("$").then(|| self.declare_next()).transpose()?;
        let mut optional = |keyword| self.scanner.eat(keyword).then(|| self.declare_next()).transpose();
        let (position, previous, next) = (optional("at")?, optional("previous")?, optional("next")?);
        let when = self.after("when")?;
        Ok(Boundary { item, position, previous, next, when: self.finish(when)? })
    }
}

fn as_xpath(inner: Fragment, draft: Draft) -> Fragment {
    let (keyword, slot, joint, value) = match draft {
        Draft::For(slot, over) => ("for", slot, "in", over),
        Draft::Let(slot, value) => ("let", slot, ":=", value),
        Draft::Where(test) => return test.within("if (", ") then") + inner + "else ()",
        Draft::Done(_) => return inner,
    };
    (Fragment::variable(slot).within(keyword, joint) + value + "return" + inner).binding(&[slot])
}
