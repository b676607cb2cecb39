//! The stream of tuples in a FLWOR expression. Only `order by` and `group by` hold it in memory.

use std::cmp::Ordering;
use std::mem::discriminant;

use bigdecimal::BigDecimal;
use indexmap::IndexMap;
use xee_interpreter::atomic::Atomic;
use xee_interpreter::error::Error;

use super::{Item, Machine, Sequence, Step, integer, raise};
use crate::query::expr::{Boundary, Clause, Expr, OrderKey, Slot, Window};

/// Receives each tuple, in the machine's slots.
type Sink<'s, 'm> = &'s mut dyn FnMut(&mut Machine<'m>) -> Step<()>;

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Key {
    Empty,
    NotANumber,
    /// An infinity's sign, or zero and the value.
    Number(i8, BigDecimal),
    Text(String),
    Boolean(bool),
    Time(BigDecimal),
}

impl Key {
    fn is_missing(&self) -> bool {
        matches!(self, Self::Empty | Self::NotANumber)
    }

    fn compare(&self, other: &Self, how: &OrderKey) -> Ordering {
        let flipped = how.empty_greatest && (self.is_missing() || other.is_missing());
        if flipped == how.descending { self.cmp(other) } else { other.cmp(self) }
    }
}

impl<'m> Machine<'m> {
    pub(super) fn tuples(&mut self, clauses: &[Clause], each: Sink<'_, 'm>) -> Step<()> {
        let Some((last, before)) = clauses.split_last() else { return each(self) };
        let mut count = 0;
        match last {
            Clause::For { item, position, allowing_empty, over } => self.tuples(before, &mut |machine| {
                let items = machine.evaluate(over)?;
                let nothing = (*allowing_empty && items.is_empty()).then(|| (Sequence::default(), 0));
                items.iter().map(Sequence::from).zip(1..).chain(nothing).try_for_each(|(value, at)| {
                    machine.slots[*item] = value;
                    machine.set(*position, || integer(at));
                    each(machine)
                })
            }),
            Clause::Let(slot, value) => self.tuples(before, &mut |machine| {
                machine.slots[*slot] = machine.evaluate(value)?;
                each(machine)
            }),
            Clause::Where(test) => {
                self.tuples(before, &mut |machine| if machine.holds(test)? { each(machine) } else { Ok(()) })
            }
            Clause::Count(slot) => self.tuples(before, &mut |machine| {
                count += 1;
                machine.slots[*slot] = integer(count);
                each(machine)
            }),
            Clause::Window(window) => self.tuples(before, &mut |machine| machine.windows(window, each)),
            Clause::Order { keys, carried, as_number } => {
                let sorted = self.sorted(before, keys, carried, as_number)?;
                self.replay(carried, sorted, each)
            }
            Clause::Group { keys, carried, as_number } => {
                let groups = self.grouped(before, keys, carried, as_number)?;
                self.replay(&[&keys[..], carried].concat(), groups, each)
            }
        }
    }

    fn set(&mut self, slot: Option<Slot>, value: impl FnOnce() -> Sequence) {
        if let Some(slot) = slot {
            self.slots[slot] = value();
        }
    }

    fn snapshot(&mut self, slots: &[Slot]) -> Step<Vec<Sequence>> {
        self.tree.charge(((slots.len() + 4) * size_of::<Sequence>()) as u64)?;
        Ok(slots.iter().map(|slot| self.slots[*slot].clone()).collect())
    }

    fn replay(&mut self, slots: &[Slot], tuples: Vec<Vec<Sequence>>, each: Sink<'_, 'm>) -> Step<()> {
        tuples.into_iter().try_for_each(|tuple| {
            slots.iter().zip(tuple).for_each(|(slot, value)| self.slots[*slot] = value);
            each(self)
        })
    }

    fn key(&mut self, value: &Expr, as_number: &Expr) -> Step<Key> {
        let Ok(atom) = self.evaluate(value)?.atomized_option(&self.tree.xot) else {
            return raise(Error::XPTY0004, "a key to order or group by has more than one value");
        };
        let Some(atom) = atom else { return Ok(Key::Empty) };
        let text = Item::from(atom.clone()).string_value(&self.tree.xot)?;
        Ok(match atom {
            Atomic::Untyped(_) | Atomic::String(..) | Atomic::QName(_) => Key::Text(text),
            Atomic::Boolean(value) => Key::Boolean(value),
            _ if atom.is_nan() => Key::NotANumber,
            _ if atom.is_infinite() => Key::Number(if text == "INF" { 1 } else { -1 }, 0.into()),
            _ if atom.is_numeric() => Key::Number(0, text.parse().map_err(|_| Error::FORG0001)?),
            _ => match self.help(as_number, atom.into()) {
                Ok(number) => Key::Time(number.string_value(&self.tree.xot)?.parse().map_err(|_| Error::FORG0001)?),
                // The remaining types have no number, and are told apart by their canonical spelling.
                Err(_) => Key::Text(text),
            },
        })
    }

    fn sorted(
        &mut self,
        clauses: &[Clause],
        by: &[OrderKey],
        carried: &[Slot],
        as_number: &Expr,
    ) -> Step<Vec<Vec<Sequence>>> {
        let mut rows = Vec::new();
        self.tuples(clauses, &mut |machine| {
            let keys = by.iter().map(|key| machine.key(&key.value, as_number)).collect::<Step<Vec<_>>>()?;
            rows.push((keys, machine.snapshot(carried)?));
            Ok(())
        })?;
        for column in 0..by.len() {
            let mut kinds = rows.iter().map(|row| &row.0[column]).filter(|key| !key.is_missing()).map(discriminant);
            if kinds.next().is_some_and(|first| kinds.any(|kind| kind != first)) {
                return raise(Error::XPTY0004, "the keys to order by are of types that cannot be compared");
            }
        }
        rows.sort_by(|(a, _), (b, _)| {
            let mut orders = a.iter().zip(b).zip(by).map(|((a, b), how)| a.compare(b, how));
            orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
        });
        Ok(rows.into_iter().map(|row| row.1).collect())
    }

    /// Each group's keys and then its other variables, in the order of first appearance.
    fn grouped(
        &mut self,
        clauses: &[Clause],
        by: &[Slot],
        carried: &[Slot],
        as_number: &Expr,
    ) -> Step<Vec<Vec<Sequence>>> {
        let mut groups = IndexMap::<Vec<Key>, (Vec<Sequence>, Vec<Vec<Item>>)>::new();
        self.tuples(clauses, &mut |machine| {
            let keys = by.iter().map(|slot| machine.key(&Expr::Variable(*slot), as_number)).collect::<Step<_>>()?;
            let (values, others) = (machine.snapshot(by)?, machine.snapshot(carried)?);
            let group = groups.entry(keys).or_insert_with(|| (values, vec![Vec::new(); carried.len()]));
            group.1.iter_mut().zip(others).for_each(|(all, more)| all.extend(more.iter()));
            Ok(())
        })?;
        let tuple = |(keys, others): (Vec<_>, Vec<Vec<Item>>)| {
            keys.into_iter().chain(others.into_iter().map(Sequence::from_iter)).collect()
        };
        Ok(groups.into_values().map(tuple).collect())
    }

    /// Binds a boundary's variables for one place, and gives whether the boundary is there.
    fn is_at(&mut self, boundary: &Boundary, items: &[Item], at: usize) -> Step<bool> {
        self.bind(boundary, items, at);
        self.holds(&boundary.when)
    }

    fn bind(&mut self, boundary: &Boundary, items: &[Item], at: usize) {
        for (slot, index) in [(boundary.item, at), (boundary.previous, at.wrapping_sub(1)), (boundary.next, at + 1)] {
            self.set(slot, || items.get(index).into_iter().collect());
        }
        self.set(boundary.position, || integer(at + 1));
    }

    fn windows(&mut self, window: &Window, each: Sink<'_, 'm>) -> Step<()> {
        let items = Vec::from_iter(self.evaluate(&window.over)?.iter());
        let mut next_free = 0;
        for start in 0..items.len() {
            if start < next_free || !self.is_at(&window.start, &items, start)? {
                continue;
            }
            let (mut last, mut is_closed) = (start, false);
            for at in start..items.len() {
                last = at;
                is_closed = match &window.end {
                    Some(end) => self.is_at(end, &items, at)?,
                    None => at + 1 < items.len() && self.is_at(&window.start, &items, at + 1)?,
                };
                if is_closed {
                    break;
                }
            }
            next_free = if window.sliding { 0 } else { last + 1 };
            if is_closed || !window.only_end {
                self.bind(&window.start, &items, start);
                self.slots[window.slot] = items[start..=last].iter().collect();
                each(self)?;
            }
        }
        Ok(())
    }
}
