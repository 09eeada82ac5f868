//! Opens, leaves and continues constructs.

use glissa_spirv::Op;

use super::joins::{Exit, Exits};
use super::locals::{self, Place};
use super::unroll::{self, Unrolling};
use super::{Prospect, Walk};
use crate::ir::flow::{self, Condition};
use crate::ir::{Inst, NoteId, Value};

/// A construct of the old body that the walk is inside.
pub struct Frame {
    pub kind: Kind,
    /// In the new body.
    pub head: Value,
    /// The depth of its region among those of the slots, and how many instructions were known before that.
    pub depth: usize,
    pub known: usize,
    /// The exits so far to its end, and to its next region.
    pub breaks: Exits,
    pub onward: Exits,
}

pub enum Kind {
    If,
    /// Only this region of an `IF` runs, so it needs no construct. It was left by the old exit of this number.
    Inline(usize),
    Switch,
    /// Also a switch on a constant, and one turn of an unrolled loop.
    Block,
    Loop(Loop),
    Unrolled(Unrolling),
}

#[derive(Default)]
pub struct Loop {
    /// Each phi of the head, and what it takes from a turn.
    phis: Vec<(Value, Source)>,
    /// The position of its `CONTINUE`, unless a jump leads there.
    plain_continue: Option<usize>,
    /// An exit to it comes out of a switch, as it could not if the loop were a block.
    is_left_from_switch: bool,
    is_repeated: bool,
}

#[derive(Clone, Copy)]
enum Source {
    Old(Value),
    Slot(usize),
}

impl Walk<'_, '_> {
    /// Gives the position to go on from.
    pub(super) fn control(&mut self, position: usize) -> usize {
        self.state.clocks.begin_block();
        let (inst, operands) = self.old.get(position);
        match inst.op {
            flow::IF => return self.open_if(position),
            flow::LOOP => return self.open_loop(position),
            flow::SWITCH => return self.open_switch(position),
            flow::BLOCK => self.open_block(position),
            flow::REPEAT => return self.repeat(position),
            flow::BREAK | flow::NEXT | flow::FALL => self.exit(inst, position, operands[1].0 as usize),
            flow::ELSE => return self.otherwise(position),
            _ => {
                match inst.op {
                    flow::CONTINUE => self.begin_continue(position),
                    flow::CASE => self.case(position),
                    _ => self.end(position),
                }
                return self.old.phis_after(position).end;
            }
        }
        position + 1
    }

    pub(super) fn push_frame(&mut self, old_head: usize, kind: Kind, head: Value) {
        let state = &mut *self.state;
        let (depth, known) = (state.slots.depth(), self.b.known.len());
        if head.is_some() {
            state.slots.open_region();
        }
        state.map[old_head] = Value(state.frames.len() as u32);
        state.frames.push(Frame { kind, head, depth, known, breaks: Exits::default(), onward: Exits::default() });
    }

    pub(super) fn top(&mut self) -> &mut Frame {
        let depth = self.state.frames.len() - 1;
        &mut self.state.frames[depth]
    }

    /// Leaves one region of the innermost construct for the next.
    fn next_region(&mut self) {
        let known = self.top().known;
        self.b.known.truncate(known);
        self.state.slots.next_region();
    }

    /// The condition of the old instruction at a position, or whether it holds if that is known.
    fn condition(&self, position: usize) -> Result<Condition, bool> {
        let Some(old) = self.old.condition(position) else { return Err(true) };
        let mut condition = Condition { value: self.mapped(old.value), ..old };
        if let (Op::LogicalNot, &[value]) = self.b.view(condition.value) {
            condition = Condition { value, ..condition.not() };
        }
        self.b.module.splat(condition.value).map_or(Ok(condition), |bits| Err((bits != 0) != condition.is_negated))
    }

    fn open_if(&mut self, position: usize) -> usize {
        if let Some(next) = self.test_unrolled(position) {
            return next;
        }
        match self.condition(position) {
            Ok(condition) => {
                let (inst, operands) = self.old.get(position);
                let head = self.b.code.open_if(condition, operands[2], inst.note);
                self.push_frame(position, Kind::If, head);
            }
            Err(holds) => {
                self.push_frame(position, Kind::Inline(0), Value::NONE);
                if !holds {
                    return self.old.region_end(position + 1) + 1;
                }
            }
        }
        position + 1
    }

    fn otherwise(&mut self, position: usize) -> usize {
        let Frame { head, known, breaks, .. } = *self.top();
        if !head.is_some() {
            return self.old.region_end(position + 1);
        }
        if breaks.is_empty() {
            // Only the second region goes on, so it can as well follow the construct.
            self.b.known.truncate(known);
            self.state.slots.close_region();
            self.b.code.close_guard(head);
            (self.top().kind, self.top().head) = (Kind::Inline(0), Value::NONE);
        } else {
            self.next_region();
            self.b.code.marker(flow::ELSE);
        }
        self.is_reachable = true;
        position + 1
    }

    pub(super) fn open_block(&mut self, old_head: usize) {
        let head = self.b.code.marker(flow::BLOCK);
        self.push_frame(old_head, Kind::Block, head);
    }

    fn open_switch(&mut self, position: usize) -> usize {
        let (inst, operands) = self.old.get(position);
        let selector = self.mapped(operands[0]);
        if let Some(case) = self.only_case(position, selector) {
            self.open_block(position);
            self.take_phis(case, 0);
            return self.old.phis_after(case).end;
        }
        let head = self.b.code.push(inst, &[selector, operands[1]]);
        self.push_frame(position, Kind::Switch, head);
        position + 1
    }

    /// The position of the case that the switch is known to start with.
    fn only_case(&self, head: usize, selector: Value) -> Option<usize> {
        let next = |case: usize| Some(self.old.region_end(case + 1)).filter(|&next| self.old.op(next) == flow::CASE);
        let Some(bits) = self.b.module.splat(selector) else {
            let is_bare_default = self.old.get(head + 1).1 == [Value(1)];
            return (is_bare_default && next(head + 1).is_none()).then_some(head + 1);
        };
        let ty = self.b.module.scalar(self.b.type_of(selector));
        let value =
            |words: &[Value]| words.iter().rev().fold(0, |bits, word| bits << 32 | u64::from(word.0)) & ty.mask();
        let cases =
            || std::iter::successors(Some(head + 1), |&case| next(case)).map(|case| (case, self.old.get(case).1));
        let named = cases().find(|row| row.1[1..].chunks(1 + usize::from(ty.width == 64)).any(|it| value(it) == bits));
        named.or_else(|| cases().find(|row| row.1[0].0 != 0)).map(|row| row.0)
    }

    fn case(&mut self, position: usize) {
        if matches!(self.top().kind, Kind::Block) {
            return if self.is_reachable {
                self.take_phis(position, 1)
            };
        }
        self.next_region();
        let (inst, operands) = self.old.get(position);
        self.b.code.push(inst, operands);
        let (head, onward) = (self.top().head, std::mem::take(&mut self.top().onward));
        let mut exits = self.state.joins.list(onward);
        exits.insert(0, Exit::default());
        self.meet(position, head, &exits);
    }

    fn exit(&mut self, inst: Inst, position: usize, old_number: usize) {
        let target = self.state.map[self.old.target(position)].0 as usize;
        match (&mut self.state.frames[target].kind, inst.op) {
            (Kind::Inline(number), _) => *number = old_number,
            (Kind::Block, flow::FALL) => {}
            (Kind::Block, _) => self.leave(flow::BREAK, target, position, old_number, inst.note),
            (_, op) => self.leave(op, target, position, old_number, inst.note),
        }
    }

    fn leave(&mut self, op: Op, target: usize, position: usize, old_number: usize, note: NoteId) {
        let (head, number) = (self.state.frames[target].head, self.record_exit(op, target, position, old_number));
        self.b.code.exit(op, head, if op == flow::FALL { 1 } else { number }, note);
        self.is_reachable = false;
    }

    /// For the exit that is written next. Gives its number.
    fn record_exit(&mut self, op: Op, target: usize, position: usize, old_number: usize) -> usize {
        let state = &mut *self.state;
        let (frames, inner) = state.frames.split_at_mut(target + 1);
        let frame = &mut frames[target];
        if let Kind::Loop(state) = &mut frame.kind {
            state.is_left_from_switch |= inner.iter().any(|frame| matches!(frame.kind, Kind::Switch | Kind::Block));
        }
        let guard = match inner.last() {
            Some(&Frame { kind: Kind::If, head, depth, .. }) if depth == frame.depth + 1 => head,
            _ => Value::NONE,
        };
        let arrival = match (&frame.kind, op) {
            (Kind::Loop(_), flow::BREAK) => state.survey.loop_at(self.old.target(position)).end,
            _ => position,
        };
        let carried = state.slots.carry(frame.depth, position, arrival);
        let exit = Exit { old_number, at: self.b.code.len(), guard, carried: [carried.start, carried.end] };
        state.joins.add(if op == flow::BREAK { &mut frame.breaks } else { &mut frame.onward }, exit)
    }

    fn open_loop(&mut self, position: usize) -> usize {
        let old_phis = self.old.phis_after(position);
        if let Some(unrolling) = unroll::plan(self, position) {
            self.begin_unrolling(position, unrolling);
            return old_phis.end;
        }
        let (inst, control) = self.old.get(position);
        let head = self.b.code.push(inst, control);
        let mut phis = Vec::new();
        for old in old_phis.clone() {
            let (inst, operands) = self.old.get(old);
            self.state.map[old] = self.mapped(operands[0]);
            if operands[1] != Value::local(old) {
                self.state.map[old] = self.open_phi(inst, self.state.map[old]);
                phis.push((self.state.map[old], Source::Old(operands[1])));
            }
        }
        for store in self.state.survey.loop_at(position).stores.clone() {
            for slot in self.slots_stored(self.state.survey.stores[store], position) {
                let value = self.state.slots.list[slot].value;
                if !value.is_local() || value.index() < head.index() {
                    let first = locals::current(&mut self.b, &self.state.slots, slot);
                    let inst = self.phi_for(slot);
                    let phi = self.open_phi(inst, first);
                    self.state.slots.set(slot, phi);
                    phis.push((phi, Source::Slot(slot)));
                    if self.b.module.is_constant(first) {
                        self.expect(Prospect::Much);
                    }
                }
            }
        }
        self.state.clocks.begin_loop();
        self.push_frame(position, Kind::Loop(Loop { phis, ..Loop::default() }), head);
        old_phis.end
    }

    /// The slots that a store changes, if their values pass from one turn of a loop to the next.
    fn slots_stored(&self, pointer: Value, head: usize) -> std::ops::Range<usize> {
        let variable = self.state.survey.root(pointer).map(|index| &self.state.survey.variables[index]);
        let variable = variable.filter(|variable| variable.life.start <= head && head < variable.life.end);
        let place =
            variable.and_then(|variable| Place::of(self.b.module, variable, &locals::indices(self.old, pointer)));
        place.map_or(0..0, |place| place.slots(self.b.module))
    }

    /// Until the loop repeats, the phi takes itself.
    fn open_phi(&mut self, inst: Inst, first: Value) -> Value {
        self.b.code.push(inst, &[first, Value::local(self.b.code.len())])
    }

    fn begin_continue(&mut self, position: usize) {
        match self.top().kind {
            Kind::Loop(_) => {}
            Kind::Block => return self.end(position),
            _ => return,
        }
        let (head, onward) = (self.top().head, self.top().onward);
        let exits = self.state.joins.list(onward);
        let is_plain = exits.iter().all(|exit| exit.at + 1 == self.b.code.len());
        let marker = self.b.code.marker(flow::CONTINUE).index();
        if let (Kind::Loop(state), true) = (&mut self.top().kind, is_plain) {
            state.plain_continue = Some(marker);
        }
        if !is_plain {
            self.next_region();
        }
        self.meet(position, head, &exits);
    }

    fn repeat(&mut self, position: usize) -> usize {
        let (inst, operands) = self.old.get(position);
        let (target, old_number) = (self.state.frames.len() - 1, operands.get(1).map_or(0, |it| it.0 as usize));
        let Kind::Loop(state) = &self.state.frames[target].kind else { return self.repeat_unrolled(position) };
        let stay = match self.condition(position) {
            Err(true) => None,
            Err(false) if state.can_be_block() => {
                self.leave(flow::BREAK, target, position, old_number, inst.note);
                return position + 1;
            }
            Err(false) => Some(Condition::of(self.b.module.boolean(false))),
            Ok(condition) => Some(condition),
        };
        let way_out = stay.map(|stay| (self.record_exit(flow::BREAK, target, position, old_number), stay));
        self.b.code.repeat(self.state.frames[target].head, way_out, inst.note);
        self.is_reachable = false;
        let Kind::Loop(state) = &mut self.top().kind else { return position + 1 };
        state.is_repeated = true;
        for (phi, source) in std::mem::take(&mut state.phis) {
            let mut next = match source {
                Source::Old(old) => self.mapped(old),
                Source::Slot(slot) => locals::current(&mut self.b, &self.state.slots, slot),
            };
            while let (Inst { op: flow::ALIAS, .. }, &[same]) = self.b.definition(next) {
                next = same;
            }
            let operands = self.b.code.operands_mut(phi.index());
            operands[1] = next;
            if next == phi || next == operands[0] {
                self.keep_first(phi);
            }
        }
        position + 1
    }

    /// A phi of a loop's head has turned out never to change.
    fn keep_first(&mut self, phi: Value) {
        let (inst, operands) = self.b.code.get(phi.index());
        let first = operands[0];
        self.b.code.replace(phi.index(), Inst::new(flow::ALIAS, inst.ty), &[first]);
        self.expect(if self.b.module.is_constant(first) { Prospect::Much } else { Prospect::Little });
    }

    fn end(&mut self, position: usize) {
        let Some(mut frame) = self.state.frames.pop() else { return };
        match frame.kind {
            Kind::Inline(number) => {
                return if self.is_reachable {
                    self.take_phis(position, number)
                };
            }
            Kind::Unrolled(_) => {
                return if self.is_reachable {
                    self.take_phis(position, 0)
                };
            }
            Kind::Loop(ref state) if !state.is_repeated => {
                state.phis.iter().for_each(|&(phi, _)| self.keep_first(phi));
                if let Some(marker) = state.plain_continue.filter(|_| state.can_be_block()) {
                    self.b.code.replace(frame.head.index(), Inst::new(flow::BLOCK, Value::NONE), &[]);
                    self.b.code.erase(marker);
                    if !frame.onward.is_empty() {
                        self.b.code.erase(marker - 1);
                    }
                    self.b.code.trim();
                    frame.kind = Kind::Block;
                }
            }
            _ => {}
        }
        self.close(&frame, position);
    }
}

impl Loop {
    fn can_be_block(&self) -> bool {
        self.plain_continue.is_some() && !self.is_left_from_switch
    }
}
