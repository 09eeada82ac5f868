//! Writes a function: its constructs as blocks, and no more of them than SPIR-V needs.

use glissa_spirv::{Id, Op};

use super::repeats::Repeats;
use super::{Words, Writer, constants};
use crate::ir::flow::{self, Condition};
use crate::ir::{Code, Function, Inst, Note, NoteId, Value};

pub(super) fn write(writer: &mut Writer, function: &Function, out: &mut Words) {
    let (code, inst) = (&function.body, writer.module.global(function.global).0);
    let (id, line) = (writer.id_of(function.global), writer.module.note(inst.note).line);
    if line.is_some() {
        writer.copy(out, line, 0);
    }
    writer.copy(out, function.global, id);
    writer.annotate(id, inst);
    let repeats = Repeats::of(writer.module, code);
    let mut body = Body {
        writer,
        code,
        out,
        ids: vec![0; code.len()],
        open: Vec::new(),
        block: Block::default(),
        sources: Vec::new(),
        repeats,
    };
    let mut position = code.insts.iter().take_while(|inst| inst.op == Op::FunctionParameter).count();
    body.block.is_bare = true;
    (0..position).for_each(|parameter| body.instruction(parameter));
    if function.is_defined {
        let label = body.writer.new_id();
        body.begin_block(label);
        let start = body.out.words.len();
        while position < code.len() {
            position = body.step(position);
        }
        let mut variables = Words::default();
        for variable in std::mem::take(&mut writer.locals) {
            let id = std::mem::take(&mut writer.ids[variable.index()]);
            writer.copy(&mut variables, variable, id);
            writer.annotate(id, writer.module.global(variable).0);
            writer.state_aliasing(id, variable);
        }
        out.words.splice(start..start, variables.words);
    }
    out.push(Op::FunctionEnd, &[]);
}

struct Body<'b, 'w, 'a> {
    writer: &'b mut Writer<'w, 'a>,
    code: &'b Code,
    out: &'b mut Words,
    /// For each instruction, its result, or the depth of its construct.
    ids: Vec<Id>,
    open: Vec<Construct>,
    block: Block,
    /// The blocks that lead to this one, for its phis.
    sources: Vec<Source>,
    repeats: Repeats,
}

#[derive(Default)]
struct Block {
    label: Id,
    /// It is the header of the innermost loop, and its `OpLoopMerge` is still to come.
    is_header: bool,
    /// No merge instruction names it, so it can become a continue target.
    is_plain: bool,
    /// No debug information may stand here.
    is_bare: bool,
    note: NoteId,
    place: Note,
}

#[derive(Clone, Copy)]
struct Source {
    label: Id,
    /// Nothing reaches it, and the phis have no operand for it.
    is_dead: bool,
}

#[derive(Default)]
struct Construct {
    head: usize,
    header: Id,
    merge: Id,
    breaks: Vec<Source>,
    /// Those that continue or fall through, and the label that they have named.
    onward: Vec<Source>,
    next: Id,
    /// The words that are to hold the label of each region still to come, last region first.
    holes: Vec<smallvec::SmallVec<[usize; 2]>>,
    /// Its header branches straight to its merge block already.
    has_shortcut: bool,
    /// Where the phis of a loop's header hold their operands for the back edge.
    phi_holes: Vec<(usize, Value)>,
    is_continuing: bool,
}

impl Body<'_, '_, '_> {
    #[inline]
    fn id_of(&mut self, value: Value) -> Id {
        if value.is_local() { self.ids[value.index()] } else { self.writer.id_of(value) }
    }

    fn top(&mut self) -> &mut Construct {
        let depth = self.open.len() - 1;
        &mut self.open[depth]
    }

    fn begin_block(&mut self, label: Id) {
        self.out.push(Op::Label, &[label]);
        self.block = Block { label, ..Block::default() };
    }

    fn begin_plain_block(&mut self, label: Id) {
        self.begin_block(label);
        self.block.is_plain = true;
    }

    fn source(&self) -> Source {
        Source { label: self.block.label, is_dead: false }
    }

    /// Gives the position to go on from.
    #[inline]
    fn step(&mut self, position: usize) -> usize {
        match self.code.op(position) {
            op if flow::is_control(op) => return self.control(position),
            Op::Phi => self.phi(position),
            op => {
                if self.block.is_header && crate::ir::effects::leaves(op) {
                    self.leave_header();
                }
                self.instruction(position);
            }
        }
        position + 1
    }

    #[inline]
    fn instruction(&mut self, position: usize) {
        if !self.repeats.is_deferred(position) {
            self.locate(self.code.insts[position].note);
            self.write(position);
        }
    }

    fn write(&mut self, position: usize) {
        let (inst, operands) = self.code.get(position);
        for operand in self.code.uses(inst) {
            if self.repeats.is_missing(operand, self.block.label) {
                self.write(operand.index());
            }
        }
        // SPIRV-Cross fails on some stores in the increment of a loop.
        self.block.is_plain &= crate::ir::effects::effect(inst.op) != crate::ir::Effect::Anything;
        let mut hidden = constants::undefined_operands(self.writer.module, self.code, inst, operands);
        for (index, id) in &mut hidden {
            let (constant, result) = (operands[*index], self.writer.new_id());
            let (ty, table) = (self.writer.module.global(constant).0.ty, self.writer.module.table(constant));
            let words = [self.id_of(ty), result, self.id_of(table)];
            self.out.push(Op::Load, &words);
            *id = result;
        }
        // naga cannot take the operand of an atomic out of its scope, as it does for other instructions.
        if (Op::AtomicStore..=Op::AtomicXor).contains(&inst.op) {
            for (index, &operand) in operands.iter().enumerate().skip(1) {
                if self.repeats.is_out_of_scope(operand) {
                    let ty = self.writer.module.type_of(self.code, operand);
                    let words = [self.id_of(ty), self.writer.new_id(), self.id_of(operand)];
                    self.out.push(Op::CopyObject, &words);
                    hidden.push((index, words[1]));
                }
            }
        }
        let start = self.begin(position, if inst.op.0 >= 0xfe00 { Op::ExtInst } else { inst.op });
        if let Some(number) = flow::as_glsl(inst.op) {
            self.out.words.extend([self.writer.id_of(self.writer.module.features.glsl), number]);
        }
        for (index, &operand) in operands.iter().enumerate() {
            let word = if inst.is_literal(index) { operand.0 } else { self.id_of(operand) };
            self.out.words.push(word);
        }
        for (index, id) in hidden {
            let first = self.out.words.len() - operands.len();
            self.out.words[first + index] = id;
        }
        self.out.end(start);
    }

    #[inline]
    fn begin(&mut self, position: usize, op: Op) -> usize {
        let (inst, start) = (self.code.insts[position], self.out.begin(op));
        if inst.ty.is_some() {
            let words = [self.writer.id_of(inst.ty), self.writer.new_id()];
            self.out.words.extend(words);
            self.ids[position] = words[1];
            self.repeats.note_written(position, self.block.label);
            self.writer.annotate(words[1], inst);
        }
        start
    }

    /// Writes the scope and the line of what comes next, where they change.
    #[inline]
    fn locate(&mut self, note: NoteId) {
        if note == self.block.note || self.block.is_bare {
            return;
        }
        let (new, old) = (self.writer.module.note(note), self.block.place);
        for (new, old) in [(new.scope, old.scope), (new.line, old.line)] {
            if new.is_some() && new != old {
                let id = if self.writer.module.global(new).0.ty.is_some() { self.writer.new_id() } else { 0 };
                self.writer.copy(self.out, new, id);
            }
        }
        (self.block.note, self.block.place) = (note, new);
    }

    fn phi(&mut self, position: usize) {
        let ((inst, operands), start) = (self.code.get(position), self.begin(position, Op::Phi));
        let mut operands = operands.iter().copied();
        for index in 0..self.sources.len() {
            let source = self.sources[index];
            let value = if source.is_dead { None } else { operands.next() };
            let value = value.unwrap_or_else(|| self.writer.module.undefined(inst.ty));
            let id = self.id_of(value);
            self.out.words.extend([id, source.label]);
        }
        if let Some(next) = operands.next() {
            let hole = self.out.words.len();
            self.top().phi_holes.push((hole, next));
            self.out.words.extend([0, 0]);
        }
        self.out.end(start);
    }

    fn control(&mut self, position: usize) -> usize {
        let (inst, operands) = self.code.get(position);
        if !flow::separates(inst.op) {
            self.locate(inst.note);
        }
        match inst.op {
            flow::IF if self.code.is_bare_guard(position) && operands[2].0 == 0 && !self.is_in_case() => {
                return self.guard(position);
            }
            flow::IF => return self.open_if(position),
            flow::LOOP => self.open_loop(position),
            flow::SWITCH | flow::BLOCK => self.open_switch(position),
            flow::ELSE | flow::CASE => return self.begin_region(position + 1),
            flow::NEXT if self.block.is_plain && operands[1].0 == 0 && self.code.op(position + 1) == flow::CONTINUE => {
                let label = self.block.label;
                self.begin_continue(label);
                return position + 2;
            }
            flow::CONTINUE => {
                let label = self.next_label(self.open.len() - 1);
                self.begin_continue(label);
                let sources = std::mem::take(&mut self.top().onward);
                self.join(label, sources);
            }
            flow::END => {
                self.repeats.close_region();
                let Construct { merge, breaks, .. } = self.open.pop().unwrap_or_default();
                self.join(merge, breaks);
            }
            flow::REPEAT => self.repeat(self.code.condition(position)),
            _ => {
                let target = self.exit(position);
                self.branch(target);
            }
        }
        position + 1
    }

    /// Notes that the current block takes the exit at a position, and gives its target.
    fn exit(&mut self, position: usize) -> Id {
        let (depth, source) = (self.ids[self.code.target(position)] as usize, self.source());
        if self.code.op(position) == flow::BREAK {
            self.open[depth].breaks.push(source);
            return self.open[depth].merge;
        }
        self.open[depth].onward.push(source);
        self.next_label(depth)
    }

    fn next_label(&mut self, depth: usize) -> Id {
        if self.open[depth].next == 0 {
            self.open[depth].next = self.writer.new_id();
        }
        self.open[depth].next
    }

    fn branch(&mut self, target: Id) {
        self.end_header();
        self.out.push(Op::Branch, &[target]);
    }

    fn branch_on(&mut self, condition: Condition, targets: [Id; 2]) {
        let (id, [yes, no]) = (self.id_of(condition.value), condition.order(targets));
        self.out.push(Op::BranchConditional, &[id, yes, no]);
    }

    /// There a guard keeps its merge block. naga takes the rest of the case for one side of a branch without one, and
    /// then refuses the case as falling through.
    fn is_in_case(&self) -> bool {
        self.open.last().is_some_and(|construct| self.code.op(construct.head) == flow::SWITCH)
    }

    fn guard(&mut self, head: usize) -> usize {
        let targets = [self.exit(head + 1), self.writer.new_id()];
        self.end_header();
        self.code.condition(head).into_iter().for_each(|condition| self.branch_on(condition, targets));
        self.begin_plain_block(targets[1]);
        head + flow::GUARD_LENGTH
    }

    fn push(&mut self, head: usize) -> Id {
        self.repeats.open_region();
        let merge = self.writer.new_id();
        self.ids[head] = self.open.len() as Id;
        self.open.push(Construct { head, header: self.block.label, merge, ..Construct::default() });
        merge
    }

    fn open_if(&mut self, head: usize) -> usize {
        self.leave_header();
        let (merge, control) = (self.push(head), self.code.get(head).1[2].0);
        self.out.push(Op::SelectionMerge, &[merge, control]);
        if let Some(condition) = self.code.condition(head) {
            self.branch_on(condition, [0, 0]);
            let [first, second] = condition.order([2, 1]).map(|back| self.out.words.len() - back);
            self.top().holes = vec![smallvec::smallvec![second], smallvec::smallvec![first]];
        }
        self.begin_region(head + 1)
    }

    fn open_switch(&mut self, head: usize) {
        self.leave_header();
        let (merge, operands) = (self.push(head), self.code.get(head).1);
        let module = &mut *self.writer.module;
        let &[selector, control] = operands else {
            let zero = module.index_constant(0);
            let words = [self.id_of(zero), self.writer.new_id()];
            self.out.push(Op::SelectionMerge, &[merge, 0]);
            self.out.push(Op::Switch, &words);
            return self.begin_block(words[1]);
        };
        let width = 1 + usize::from(module.scalar(module.type_of(self.code, selector)).width == 64);
        let selector = self.id_of(selector);
        self.out.push(Op::SelectionMerge, &[merge, control.0]);
        let (start, mut case, mut holes) = (self.out.begin(Op::Switch), head + 1, Vec::new());
        self.out.words.extend([selector, 0]);
        while let (Inst { op: flow::CASE, .. }, [is_default, literals @ ..]) = self.code.get(case) {
            let mut own: smallvec::SmallVec<_> = (is_default.0 != 0).then_some(start + 2).into_iter().collect();
            for literal in literals.chunks(width) {
                self.out.words.extend(literal.iter().map(|word| word.0).chain([0]));
                own.push(self.out.words.len() - 1);
            }
            holes.push(own);
            case = self.code.region_end(case + 1);
        }
        self.out.end(start);
        holes.reverse();
        self.top().holes = holes;
    }

    /// Of a selection or a switch. One that only leaves the construct needs no block.
    fn begin_region(&mut self, start: usize) -> usize {
        self.repeats.close_region();
        self.repeats.open_region();
        let (code, depth) = (self.code, self.open.len() - 1);
        let construct = &mut self.open[depth];
        let (holes, header) =
            (construct.holes.pop().unwrap_or_default(), Source { label: construct.header, is_dead: false });
        let is_empty =
            code.op(start) == flow::BREAK && code.target(start) == construct.head && construct.onward.is_empty();
        if is_empty && !std::mem::replace(&mut construct.has_shortcut, true) {
            construct.breaks.push(header);
            holes.into_iter().for_each(|hole| self.out.words[hole] = construct.merge);
            return start + 1;
        }
        self.sources.clear();
        self.sources.push(header);
        self.sources.append(&mut construct.onward);
        let label = self.next_label(depth);
        self.open[depth].next = 0;
        holes.into_iter().for_each(|hole| self.out.words[hole] = label);
        self.begin_block(label);
        start
    }

    fn open_loop(&mut self, head: usize) {
        let (header, entry) = (self.writer.new_id(), self.source());
        self.branch(header);
        self.begin_block(header);
        self.block.is_header = true;
        self.sources.clear();
        self.sources.push(entry);
        self.push(head);
    }

    /// Comes just before a branch.
    fn end_header(&mut self) {
        if std::mem::take(&mut self.block.is_header) {
            let Construct { head, merge, .. } = *self.top();
            let start = self.out.begin(Op::LoopMerge);
            self.out.words.extend([merge, 0].into_iter().chain(self.code.get(head).1.iter().map(|word| word.0)));
            self.out.end(start);
            self.top().holes = vec![smallvec::smallvec![start + 2]];
        }
    }

    /// A loop's header cannot also start a selection, or return.
    fn leave_header(&mut self) {
        if self.block.is_header {
            let (label, note) = (self.writer.new_id(), self.block.note);
            self.branch(label);
            self.begin_plain_block(label);
            self.locate(note);
        }
    }

    fn begin_continue(&mut self, label: Id) {
        self.repeats.close_region();
        self.repeats.open_region();
        self.top().is_continuing = true;
        for hole in self.top().holes.pop().unwrap_or_default() {
            self.out.words[hole] = label;
        }
    }

    fn repeat(&mut self, stay: Option<Condition>) {
        let (source, Construct { header, merge, .. }) = (self.source(), &mut *self.top());
        let targets = [*header, *merge];
        for (hole, value) in std::mem::take(&mut self.top().phi_holes) {
            self.out.words[hole] = self.id_of(value);
            self.out.words[hole + 1] = source.label;
        }
        let Some(stay) = stay else { return self.branch(targets[0]) };
        self.top().breaks.push(source);
        self.branch_on(stay, targets);
    }

    /// Begins a merge block or a continue target. One that nothing reaches must still be there, and every path through a
    /// loop's continue construct must come to its back edge.
    fn join(&mut self, label: Id, sources: Vec<Source>) {
        self.begin_block(label);
        self.sources = sources;
        if self.sources.iter().any(|source| !source.is_dead) {
            return;
        }
        if !self.open.iter().any(|construct| construct.is_continuing) {
            return self.out.push(Op::Unreachable, &[]);
        }
        if self.top().is_continuing {
            return self.repeat(None);
        }
        self.top().breaks.push(Source { label, is_dead: true });
        let merge = self.top().merge;
        self.branch(merge);
    }
}
