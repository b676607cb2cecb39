//! `shift`: copies what the spec's keys match to the paths that its values give.

use smol_str::{SmolStr, ToSmolStr};

use crate::key::Key;
use crate::path::Path;
use crate::walk::{Rules, Walk, each_rule, keyed};
use crate::{Budget, Map, Result, Value};

pub struct Shift {
    /// `@`, `$` and `#`, which apply whatever the input's keys are.
    unconditional: Vec<Rule>,
    rules: Rules<Rule>,
    /// A pattern could take a literal's key, so the input's order decides, not the spec's.
    in_input_order: bool,
}

struct Rule {
    key: Key,
    action: Action,
}
keyed!(Rule);

enum Action {
    Write(Vec<Path>),
    Descend(Shift),
}

impl Shift {
    pub fn new(spec: &Map) -> Result<Self> {
        let rules = each_rule(spec, Rule::new)?;
        if rules.is_empty() {
            return Err("an object in a shift spec cannot be empty".into());
        }
        let is_unconditional =
            |rule: &Rule| matches!(rule.key, Key::This | Key::Name(_) | Key::Text(_) | Key::Lookup(_));
        let (unconditional, rules) = rules.into_iter().partition(is_unconditional);
        let rules = Rules::<Rule>::new(rules);
        let overlaps =
            |pattern: &Rule, name| !matches!(pattern.key, Key::Stars(_)) || pattern.key.capture(name).is_some();
        let in_input_order =
            rules.patterns.iter().any(|pattern| rules.literal.keys().any(|name| overlaps(pattern, name)));
        Ok(Self { unconditional, rules, in_input_order })
    }

    pub fn apply(&self, input: Value, budget: &mut Budget) -> Result<Value> {
        let mut run = Run { walk: Walk::new(&input), output: vec![Value::Null].into(), budget };
        run.descend(self, &input)?;
        Ok(run.output.element(0).unwrap_or_default())
    }
}

impl Rule {
    fn new(written: &str, value: &Value) -> Result<Self> {
        let key = Key::parse(written)?;
        let path = |value: &Value| match value {
            Value::String(text) => Path::parse(text),
            _ => Err(format!("'{written}' must lead to a path, an array of paths, null or an object")),
        };
        let action = match value {
            Value::Map(_) if matches!(key, Key::This | Key::Name(_)) => {
                return Err(format!("'{written}' cannot lead to an object"));
            }
            Value::Map(spec) => Action::Descend(Shift::new(&spec.borrow())?),
            Value::List(paths) => Action::Write(paths.borrow().iter().map(path).collect::<Result<_>>()?),
            Value::Null => Action::Write(Vec::new()),
            one => Action::Write(vec![path(one)?]),
        };
        Ok(Self { key, action })
    }
}

struct Run<'a> {
    walk: Walk,
    /// A list whose one element is the result.
    output: Value,
    budget: &'a mut Budget,
}

impl Run<'_> {
    fn descend(&mut self, shift: &Shift, input: &Value) -> Result<()> {
        for rule in &shift.unconditional {
            self.unconditional(rule, input)?;
        }
        if !input.is_container() {
            // A scalar is matched as a key that has no value.
            return if input.is_null() { Ok(()) } else { self.offer(shift, input.to_smolstr(), &Value::Null, true) };
        }
        if !shift.in_input_order {
            for (name, rule) in &shift.rules.literal {
                if let Some(child) = input.child(name) {
                    self.matched(rule, name.clone(), Vec::new(), &child)?;
                }
            }
        }
        if !shift.rules.patterns.is_empty() {
            for (key, child) in input.children() {
                self.offer(shift, key, &child, shift.in_input_order)?;
            }
        }
        Ok(())
    }

    /// Gives a key to the first rule that takes it.
    fn offer(&mut self, shift: &Shift, key: SmolStr, value: &Value, with_literals: bool) -> Result<()> {
        let literal = if with_literals { shift.rules.literal.get(&key) } else { None };
        for rule in literal.into_iter().chain(&shift.rules.patterns) {
            let stars = match &rule.key {
                Key::Template(parts) => (self.walk.fill(parts)? == key).then(Vec::new),
                other => other.capture(&key),
            };
            if let Some(stars) = stars {
                return self.matched(rule, key, stars, value);
            }
        }
        Ok(())
    }

    fn matched(&mut self, rule: &Rule, key: SmolStr, stars: Vec<SmolStr>, value: &Value) -> Result<()> {
        self.walk.enter(value.clone(), key, stars);
        self.act(rule, value, value)?;
        self.walk.count_match();
        Ok(())
    }

    fn unconditional(&mut self, rule: &Rule, input: &Value) -> Result<()> {
        let descends = matches!(rule.action, Action::Descend(_));
        let (name, data) = match &rule.key {
            Key::Name(reference) => (Some(self.walk.key(*reference)?.clone()), None),
            Key::Text(text) => (Some(text.clone()), None),
            Key::Lookup(lookup) => (None, self.walk.value(lookup)?),
            _ => (None, Some(input.clone())),
        };
        let Some(data) = data.or(name.clone().map(Value::String)) else { return Ok(()) };
        let below = if descends && name.is_none() { &data } else { input };
        match name {
            Some(name) => self.walk.enter(below.clone(), name, Vec::new()),
            None => self.walk.enter_unnamed(below.clone()),
        }
        self.act(rule, &data, below)?;
        if descends {
            self.walk.count_match();
        }
        Ok(())
    }

    /// Writes `data` or descends into `below`, and leaves the level that the caller entered.
    fn act(&mut self, rule: &Rule, data: &Value, below: &Value) -> Result<()> {
        match &rule.action {
            Action::Write(paths) => {
                paths.iter().try_for_each(|path| path.write(&self.output, data, &self.walk, self.budget))?
            }
            Action::Descend(shift) => self.descend(shift, below)?,
        }
        self.walk.leave();
        Ok(())
    }
}
