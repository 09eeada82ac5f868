//! Where exits meet: makes the phis, or does without the construct.

use glissa_spirv::{Op, SelectionControl, StorageClass};
use smallvec::SmallVec;

use super::control::{Frame, Kind};
use super::{Prospect, Walk};
use crate::Goal;
use crate::ir::flow::{self, Condition};
use crate::ir::{Effect, Inst, Marks, Memory, Note, NoteId, Value, effects};

/// The first version in which one boolean can choose between vectors.
const WIDE_SELECT: u32 = 0x1_0400;
/// How many instructions may run needlessly, to spare a branch.
const MOST_SPECULATED: [(Goal, usize); 2] = [(Goal::Speed, 8), (Goal::Size, 24)];

#[derive(Clone, Copy, Default)]
pub struct Exit {
    /// Which operand of the old phis it takes.
    pub old_number: usize,
    /// Its position in the new body.
    pub at: usize,
    /// The `IF` around it, if that stands directly in the construct that it leaves.
    pub guard: Value,
    /// The range of the slots' values that it takes along.
    pub carried: [u32; 2],
}

/// A list of exits to one place: its last, and its length.
#[derive(Clone, Copy, Default)]
pub struct Exits {
    last: usize,
    count: usize,
}

impl Exits {
    pub fn is_empty(self) -> bool {
        self.count == 0
    }
}

#[derive(Default)]
pub struct Joins {
    /// Each exit, and the index of the one before it in its list.
    exits: Vec<(Exit, usize)>,
    /// What needs a phi, and for each of them a value from every exit.
    columns: Vec<(Target, Inst)>,
    values: Vec<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Target {
    Slot(usize),
    OldPhi(usize),
    /// All its values have turned out to be one.
    Settled,
}

impl Joins {
    /// Gives the exit's number.
    pub fn add(&mut self, list: &mut Exits, exit: Exit) -> usize {
        self.exits.push((exit, list.last));
        *list = Exits { last: self.exits.len() - 1, count: list.count + 1 };
        list.count - 1
    }

    pub fn list(&self, Exits { mut last, count }: Exits) -> SmallVec<[Exit; 4]> {
        let mut exits = SmallVec::from_elem(Exit::default(), count);
        exits.iter_mut().rev().for_each(|exit| (*exit, last) = self.exits[last]);
        exits
    }
}

impl Walk<'_, '_> {
    /// The old phis after a marker, where only one exit gets to it.
    pub(super) fn take_phis(&mut self, marker: usize, old_number: usize) {
        for phi in self.old.phis_after(marker) {
            self.state.map[phi] = self.mapped(self.old.get(phi).1[old_number]);
        }
    }

    /// Makes the phis after a marker that has just been written.
    pub(super) fn meet(&mut self, marker: usize, head: Value, exits: &[Exit]) {
        self.gather(marker, head, exits);
        self.make_phis(exits.len());
    }

    /// Ends a construct, at a marker of the old body.
    pub(super) fn close(&mut self, frame: &Frame, marker: usize) {
        let exits = self.state.joins.list(frame.breaks);
        let ends_last = exits.last().is_some_and(|exit| exit.at + 1 == self.b.code.len());
        let jumps = &exits[..exits.len() - usize::from(ends_last)];
        let (head, is_block) = (frame.head, matches!(frame.kind, Kind::Block));
        self.state.slots.close_region();
        self.gather(marker, head, &exits);
        if self.state.frames.is_empty() {
            self.state.joins.exits.clear();
        }
        if is_block && jumps.is_empty() {
            self.b.code.erase(head.index());
            exits.iter().for_each(|exit| self.b.code.erase(exit.at));
            return self.b.code.trim();
        }
        self.b.known.truncate(frame.known);
        let are_guarded =
            is_block && jumps.iter().all(|it| it.guard.is_some() && self.b.code.is_guarded(it.at, it.guard.index()));
        let branches: SmallVec<[Value; 4]> = match frame.kind {
            Kind::If if exits.len() == 2 => [head].into_iter().collect(),
            Kind::Block if are_guarded && ends_last => jumps.iter().map(|exit| exit.guard).collect(),
            _ => SmallVec::new(),
        };
        if !branches.is_empty() && self.can_flatten(&branches) {
            return self.flatten(head, &branches);
        }
        match (&frame.kind, jumps) {
            (Kind::Block, [jump]) if are_guarded => self.block_into_if(head, jump, ends_last),
            (Kind::If, [exit]) if !ends_last && exit.at == head.index() + 1 => return self.if_into_guard(head),
            _ => {}
        }
        self.b.code.marker(flow::END);
        self.make_phis(exits.len());
    }

    /// Fills the columns with what differs between the exits, and settles the rest.
    fn gather(&mut self, marker: usize, head: Value, exits: &[Exit]) {
        self.is_reachable = !exits.is_empty();
        self.state.joins.columns.clear();
        self.state.joins.values.clear();
        for phi in self.old.phis_after(marker).take_while(|_| !exits.is_empty()) {
            let (inst, operands) = self.old.get(phi);
            self.state.joins.columns.push((Target::OldPhi(phi), inst));
            for exit in exits {
                self.state.joins.values.push(self.mapped(operands[exit.old_number]));
            }
        }
        for (number, exit) in exits.iter().enumerate() {
            for carried in exit.carried[0]..exit.carried[1] {
                let (index, value) = self.state.slots.carried(carried);
                let (slot, joins) = (&mut self.state.slots.list[index], &mut self.state.joins);
                if marker >= slot.dies_at as usize {
                    continue;
                }
                if joins.columns.get(slot.column as usize).is_none_or(|column| column.0 != Target::Slot(index)) {
                    slot.column = joins.columns.len() as u32;
                    joins.columns.push((Target::Slot(index), Inst::default()));
                    joins.values.extend(std::iter::repeat_n(slot.value, exits.len()));
                }
                joins.values[slot.column as usize * exits.len() + number] = value;
            }
        }
        for column in 0..self.state.joins.columns.len() {
            let target = self.state.joins.columns[column].0;
            if let Some(value) = self.only_value(&self.state.joins.values[column * exits.len()..][..exits.len()], head)
            {
                self.assign(target, value);
                self.state.joins.columns[column].0 = Target::Settled;
            } else if let Target::Slot(slot) = target {
                self.state.joins.columns[column].1 = self.phi_for(slot);
            }
        }
    }

    /// What is undefined may be any value, as long as that was computed before the construct.
    fn only_value(&self, values: &[Value], head: Value) -> Option<Value> {
        if values.iter().all(|&value| value == values[0]) {
            return Some(values[0]);
        }
        let mut defined = values.iter().filter(|&&value| value.is_some() && !self.b.module.is_undefined(value));
        let first = *defined.next().unwrap_or(&values[0]);
        (defined.all(|&value| value == first) && (!first.is_local() || first.index() < head.index())).then_some(first)
    }

    pub(super) fn phi_for(&mut self, slot: usize) -> Inst {
        let (slot, module) = (self.state.slots.list[slot], &mut *self.b.module);
        let variable = module.global(slot.variable).0;
        let names = module.note(variable.note).names;
        let note =
            if module.features.has_lines { module.add_note(Note { names, ..Note::default() }) } else { NoteId::NONE };
        let mut marks = Marks(variable.marks.0 & Marks::RELAXED.0);
        if variable.marks.has(Marks::PINNED) {
            marks = marks.with_others(variable.marks.others());
        }
        Inst::new(Op::Phi, slot.ty).with_marks(marks).with_note(note)
    }

    fn assign(&mut self, target: Target, value: Value) {
        match target {
            Target::Slot(slot) => self.state.slots.set(slot, value),
            Target::OldPhi(phi) => self.state.map[phi] = value,
            Target::Settled => {}
        }
    }

    /// Gives each column that is not settled the value that `join` makes of it.
    fn each_column(&mut self, exits: usize, mut join: impl FnMut(&mut Self, Inst, &[Value]) -> Value) {
        let mut values = std::mem::take(&mut self.state.joins.values);
        for column in 0..self.state.joins.columns.len() {
            let (target, phi) = self.state.joins.columns[column];
            if target != Target::Settled {
                let values = &mut values[column * exits..][..exits];
                values.iter_mut().filter(|it| !it.is_some()).for_each(|it| *it = self.b.module.undefined(phi.ty));
                let value = join(self, phi, values);
                self.assign(target, value);
            }
        }
        self.state.joins.values = values;
    }

    fn make_phis(&mut self, exits: usize) {
        self.each_column(exits, |walk, phi, values| walk.b.emit(phi, values, walk.state.clocks.block()));
    }

    /// Whether all that follows the first of these `IF`s may run in any case, with selections for the phis.
    fn can_flatten(&self, branches: &[Value]) -> bool {
        let (code, module) = (&self.b.code, &*self.b.module);
        let most = MOST_SPECULATED.iter().find(|row| row.0 == self.options.goal).map_or(0, |row| row.1);
        let rest = &code.insts[branches[0].index()..];
        let (mut speculated, mut ifs) = (0, 0);
        // Of all loads, only that of a whole input is sure to be in bounds.
        let is_input = |inst: &Inst| match (inst.op, code.operands(inst)) {
            (Op::Load, &[variable]) => {
                module.facts(variable).memory == Memory::Constant
                    && module.global(variable).1[0].0 == StorageClass::Input
            }
            _ => false,
        };
        let is_harmless = |inst: &Inst| match inst.op {
            flow::IF => {
                ifs += 1;
                code.operands(inst)[2].0 & SelectionControl::DontFlatten == 0
            }
            flow::ELSE | flow::BREAK | flow::END | Op::Nop => true,
            op => {
                speculated += 1;
                (effects::effect(op) == Effect::Cheap || is_input(inst))
                    && inst.marks.allows_any_operands()
                    && module.lanes(inst.ty) > 0
                    && speculated <= most
            }
        };
        let is_selectable = |&(target, phi): &(Target, Inst)| {
            // SPIR-V 1.4 can select any composite, but naga only scalars and vectors.
            target == Target::Settled || module.scalar(phi.ty).kind != crate::ir::Kind::Other && !phi.marks.has_others()
        };
        rest.len() <= 8 * most
            && rest.iter().all(is_harmless)
            && ifs == branches.len()
            && self.state.joins.columns.iter().all(is_selectable)
    }

    /// Each `IF` decides for one exit, and the last exit is taken if none does.
    fn flatten(&mut self, head: Value, branches: &[Value]) {
        let code = &mut self.b.code;
        let decision = |branch: &Value| Some((code.condition(branch.index())?, code.insts[branch.index()].note));
        let decisions: SmallVec<[_; 4]> = branches.iter().filter_map(decision).collect();
        code.erase(head.index());
        for position in branches[0].index()..code.len() {
            if flow::is_control(code.op(position)) {
                code.erase(position);
            }
        }
        code.trim();
        self.each_column(branches.len() + 1, |walk, phi, values| {
            let choose = |otherwise, (&(condition, note), &value)| {
                walk.select(phi.with_note(note), condition, [value, otherwise])
            };
            decisions.iter().zip(values).rev().fold(values[branches.len()], choose)
        });
        self.expect(Prospect::Little);
    }

    fn select(&mut self, phi: Inst, condition: Condition, choices: [Value; 2]) -> Value {
        let (b, [yes, no], mut value) = (&mut self.b, condition.order(choices), condition.value);
        let lanes = b.module.lanes(phi.ty);
        if lanes > 1 && b.module.features.version < WIDE_SELECT {
            let ty = b.module.vector_type(b.type_of(value), lanes);
            value = b.make(Inst::new(Op::CompositeConstruct, ty).with_note(phi.note), &[value; 4][..lanes]);
        }
        b.make(phi.becomes(Op::Select), &[value, yes, no])
    }

    /// `{ if (c) { a; break; } b; }` becomes `if (c) a; else b;`.
    fn block_into_if(&mut self, head: Value, jump: &Exit, ends_last: bool) {
        let code = &mut self.b.code;
        [head.index(), jump.at + 2, jump.at + 3].into_iter().for_each(|position| code.erase(position));
        code.operands_mut(jump.at)[0] = jump.guard;
        if ends_last {
            code.operands_mut(code.len() - 1)[0] = jump.guard;
        }
        self.expect(Prospect::Little);
    }

    /// `if (c) {} else { a; break; }` becomes `if (!c) { a; break; }`.
    fn if_into_guard(&mut self, head: Value) {
        let code = &mut self.b.code;
        code.operands_mut(head.index())[1].0 ^= 1;
        code.erase(head.index() + 1);
        code.erase(head.index() + 2);
        code.close_guard(head);
    }
}
