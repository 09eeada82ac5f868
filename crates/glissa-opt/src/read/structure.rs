//! Follows a function's branches, and writes its blocks as a tree of constructs.

use glissa_spirv::Op;

use super::blocks::{Blocks, Role, block};
use super::instructions::BodyReader;
use super::{Outline, Reader};
use crate::error::{Result, Stop};
use crate::ir::flow::{self, Condition};
use crate::ir::{Code, Function, Inst, Operands, Value};

const UNSTRUCTURED: Stop = Stop::Beyond("has control flow that is not structured");

pub(super) fn read_function(reader: &mut Reader, blocks: &mut Blocks, outline: &Outline) -> Result<Function> {
    let parameters_end = blocks.find(reader, outline)?;
    let is_defined = !blocks.list.is_empty();
    let mut body = BodyReader::new(reader, blocks, Code::with_capacity(outline.instructions + 8));
    body.instructions(outline.words.start..parameters_end, 0)?;
    let mut walk = Walk { body, open: Vec::new() };
    let mut next = is_defined.then_some(0);
    while next.is_some() || !walk.open.is_empty() {
        next = match next {
            Some(block) => walk.block(block)?,
            None => walk.next_region()?,
        };
    }
    Ok(Function { global: outline.global, body: walk.body.code, is_defined, offset: outline.offset })
}

/// The block with which the current region goes on, or `None` if the region has ended.
type Next = Result<Option<usize>>;

struct Walk<'r, 'a> {
    body: BodyReader<'r, 'a>,
    open: Vec<Construct>,
}

struct Construct {
    kind: Kind,
    head: Value,
    /// Where its end leads. For a branch without a merge instruction, that is known when a region gets there.
    merge: Option<usize>,
    is_merge_reached: bool,
    /// The blocks that it gave a role, with the roles that they had before.
    roles: smallvec::SmallVec<[(usize, Role); 3]>,
    /// The depths of the innermost loop, and of the innermost loop or switch.
    innermost_loop: Option<usize>,
    innermost_breakable: Option<usize>,
}

enum Kind {
    /// The second region starts at `otherwise`; with none, it is never run.
    Then {
        otherwise: Option<usize>,
        has_merge: bool,
    },
    Else {
        has_merge: bool,
    },
    Body {
        header: usize,
        continue_target: usize,
        is_continued: bool,
    },
    Continue,
    Switch {
        cases: Vec<Case>,
        next: usize,
        falls_to: Option<usize>,
    },
}

struct Case {
    target: usize,
    /// Those of its marker.
    operands: Operands,
    is_read: bool,
}

impl Walk<'_, '_> {
    fn block(&mut self, index: usize) -> Next {
        if std::mem::replace(&mut self.body.blocks.list[index].is_read, true) {
            return Err(UNSTRUCTURED);
        }
        let mut selection = None;
        if let offset @ 1.. = self.body.blocks.list[index].merge {
            self.body.reader.at = offset;
            match self.body.reader.module.input_at(offset) {
                (Op::LoopMerge, &[merge, continue_target, ref control @ ..]) if !control.is_empty() => {
                    self.open_loop(index, self.label(merge)?, self.label(continue_target)?, control);
                }
                (Op::SelectionMerge, &[merge, control]) => selection = Some((self.label(merge)?, Value(control))),
                _ => return Err(self.body.reader.too_short()),
            }
        }
        let declared = selection.map(|(merge, _)| self.phis(merge)).unwrap_or_default();
        self.body.block(index, &declared)?;
        match self.body.reader.module.input_at(self.body.reader.at) {
            (Op::Branch, &[target]) if selection.is_none() => self.go_to(self.label(target)?),
            (Op::BranchConditional, &[condition, yes, no, ..]) => {
                let condition = Condition::of(self.body.reader.value(condition)?);
                self.branch(condition, [self.label(yes)?, self.label(no)?], selection)
            }
            (Op::Switch, words) if let Some((merge, control)) = selection => self.switch(words, merge, control),
            (Op::Branch | Op::Switch, _) => Err(UNSTRUCTURED),
            (op, words) if selection.is_none() => self.body.instruction(op, words).map(|()| None),
            _ => Err(UNSTRUCTURED),
        }
    }

    fn label(&self, id: u32) -> Result<usize> {
        block(self.body.reader, id)
    }

    fn phis(&self, block: usize) -> Operands {
        Operands::from_slice(&self.body.blocks.phis[self.body.blocks.list[block].phis.clone()])
    }

    fn role(&self, block: usize) -> Role {
        self.body.blocks.list[block].role
    }

    fn push(&mut self, kind: Kind, head: Value, merge: Option<usize>) {
        let (depth, outer) = (self.open.len(), self.open.last());
        let inherited =
            |is_one: bool, of: fn(&Construct) -> Option<usize>| if is_one { Some(depth) } else { outer.and_then(of) };
        let innermost_loop = inherited(matches!(kind, Kind::Body { .. }), |it| it.innermost_loop);
        let innermost_breakable = inherited(!matches!(kind, Kind::Then { .. }), |it| it.innermost_breakable);
        let roles = Default::default();
        self.open.push(Construct {
            kind,
            head,
            merge,
            is_merge_reached: false,
            roles,
            innermost_loop,
            innermost_breakable,
        });
        if let Some(merge) = merge {
            self.assign(merge, Role::Merge(depth));
        }
    }

    fn assign(&mut self, block: usize, role: Role) {
        let before = std::mem::replace(&mut self.body.blocks.list[block].role, role);
        self.open.last_mut().into_iter().for_each(|construct| construct.roles.push((block, before)));
    }

    fn open_loop(&mut self, header: usize, merge: usize, continue_target: usize, control: &[u32]) {
        self.body.declare(&self.phis(merge));
        let inst = Inst::new(flow::LOOP, Value::NONE).literals_from(0).with_note(self.body.note);
        let head = self.body.code.push_each(inst, control.iter().map(|&word| Value(word)));
        let depth = self.open.len();
        self.push(Kind::Body { header, continue_target, is_continued: false }, head, Some(merge));
        self.assign(continue_target, Role::Continue(depth));
        self.assign(header, Role::Header(depth));
    }

    fn go_to(&mut self, target: usize) -> Next {
        let role = self.role(target);
        let (Role::Merge(depth) | Role::Continue(depth) | Role::Case(depth) | Role::Header(depth)) = role else {
            return Ok(Some(target));
        };
        if role == Role::Header(depth) {
            return self.repeat(depth, None);
        }
        let top = self.open.len() - 1;
        let Construct { innermost_loop, innermost_breakable, .. } = self.open[top];
        let construct = &mut self.open[depth];
        let op = match (role, &mut construct.kind) {
            (Role::Merge(_), Kind::Then { .. } | Kind::Else { .. }) if depth == top => flow::BREAK,
            (Role::Merge(_), Kind::Body { .. }) if innermost_loop == Some(depth) => flow::BREAK,
            (Role::Merge(_), Kind::Switch { .. }) if innermost_breakable == Some(depth) => flow::BREAK,
            (Role::Continue(_), Kind::Body { is_continued, .. }) if innermost_loop == Some(depth) => {
                *is_continued = true;
                flow::NEXT
            }
            (Role::Case(_), Kind::Switch { falls_to, .. }) if depth == top => {
                *falls_to = Some(target);
                flow::FALL
            }
            _ => return self.go_on_after_branch(target),
        };
        construct.is_merge_reached |= op == flow::BREAK;
        self.body.code.exit(op, construct.head, usize::from(op == flow::FALL), self.body.note);
        Ok(None)
    }

    /// A branch without a merge instruction became an `IF`. What cannot be reached from inside that is reached from its
    /// end.
    fn go_on_after_branch(&mut self, target: usize) -> Next {
        let Some(top) = self.open.last_mut() else { return Err(UNSTRUCTURED) };
        let lacks_merge = matches!(top.kind, Kind::Then { has_merge: false, .. } | Kind::Else { has_merge: false });
        if !lacks_merge || *top.merge.get_or_insert(target) != target {
            return Err(UNSTRUCTURED);
        }
        top.is_merge_reached = true;
        self.body.code.exit(flow::BREAK, top.head, 0, self.body.note);
        Ok(None)
    }

    fn repeat(&mut self, depth: usize, way_out: Option<Condition>) -> Next {
        let is_top = depth + 1 == self.open.len();
        let construct = &mut self.open[depth];
        match construct.kind {
            Kind::Continue if is_top => {}
            // A loop may be its own continue target.
            Kind::Body { header, continue_target, .. } if is_top && header == continue_target => {
                self.body.code.exit(flow::NEXT, construct.head, 0, self.body.note);
                self.body.code.marker(flow::CONTINUE);
                construct.kind = Kind::Continue;
            }
            _ => return Err(UNSTRUCTURED),
        }
        construct.is_merge_reached |= way_out.is_some();
        self.body.code.repeat(construct.head, way_out.map(|stay| (0, stay)), self.body.note);
        Ok(None)
    }

    fn branch(&mut self, condition: Condition, [yes, no]: [usize; 2], selection: Option<(usize, Value)>) -> Next {
        if let Some((merge, control)) = selection {
            let condition = if yes == no { Condition::of(self.body.reader.module.boolean(true)) } else { condition };
            let head = self.body.code.open_if(condition, control, self.body.note);
            self.push(Kind::Then { otherwise: (yes != no).then_some(no), has_merge: true }, head, Some(merge));
            return self.go_to(yes);
        }
        if yes == no {
            return self.go_to(yes);
        }
        for (condition, taken, other) in [(condition, yes, no), (condition.not(), no, yes)] {
            if let Role::Header(depth) = self.role(taken) {
                return if self.role(other) == Role::Merge(depth) {
                    self.repeat(depth, Some(condition))
                } else {
                    Err(UNSTRUCTURED)
                };
            }
        }
        let is_exit = |block| self.is_exit(block);
        let is_break = |block| is_exit(block) && matches!(self.role(block), Role::Merge(_));
        let (condition, first, second) = if is_break(no) || is_exit(no) && !is_exit(yes) {
            (condition.not(), no, yes)
        } else {
            (condition, yes, no)
        };
        let is_guard = is_exit(first);
        let head = self.body.code.open_if(condition, Value(0), self.body.note);
        if is_guard {
            self.go_to(first)?;
            self.body.code.close_guard(head);
            return self.go_to(second);
        }
        self.push(Kind::Then { otherwise: Some(second), has_merge: false }, head, None);
        self.go_to(first)
    }

    /// Whether a branch to a block breaks or continues, and is allowed here.
    fn is_exit(&self, block: usize) -> bool {
        let (Role::Merge(depth) | Role::Continue(depth), Some(top)) = (self.role(block), self.open.last()) else {
            return false;
        };
        match self.open[depth].kind {
            Kind::Body { .. } => top.innermost_loop == Some(depth),
            Kind::Switch { .. } => top.innermost_breakable == Some(depth),
            _ => false,
        }
    }

    fn switch(&mut self, words: &[u32], merge: usize, control: Value) -> Next {
        let reader = &*self.body.reader;
        let &[selector, default, ref pairs @ ..] = words else { return Err(reader.too_short()) };
        let selector = reader.value(selector)?;
        let width = 1 + usize::from(reader.module.scalar(reader.module.type_of(&self.body.code, selector)).width == 64);
        if pairs.len() % (width + 1) != 0 {
            return Err(reader.too_short());
        }
        // Literals with one target make one case, in the place of the first. The default stays last for now.
        let mut rows = Vec::with_capacity(pairs.len() / 2 + 1);
        for (position, pair) in pairs.chunks(width + 1).enumerate() {
            rows.push((self.label(pair[width])?, position, &pair[..width]));
        }
        rows.push((self.label(default)?, rows.len(), &[]));
        rows.sort_by_cached_key(|row| row.0 as u32);
        let mut groups: Vec<_> = rows.chunk_by(|a, b| a.0 == b.0).collect();
        groups.sort_by_cached_key(|group| group[0].1 as u32);
        let case = |group: &&[(usize, usize, &[u32])]| {
            let is_default = group.iter().any(|row| row.2.is_empty());
            let literals = group.iter().flat_map(|row| row.2).map(|&word| Value(word));
            let operands = std::iter::once(Value(is_default.into())).chain(literals).collect();
            Case { target: group[0].0, operands, is_read: false }
        };
        let cases: Vec<Case> = groups.iter().map(case).collect();
        let targets: Vec<usize> = cases.iter().map(|case| case.target).collect();
        let inst = Inst::new(flow::SWITCH, Value::NONE).literals_from(1).with_note(self.body.note);
        let head = self.body.code.push(inst, &[selector, control]);
        let depth = self.open.len();
        self.push(Kind::Switch { cases, next: 0, falls_to: None }, head, Some(merge));
        for (index, target) in targets.into_iter().enumerate() {
            if self.role(target) == Role::None {
                self.body.blocks.list[target].case = index;
                self.assign(target, Role::Case(depth));
            }
        }
        Ok(None)
    }

    /// Starts the next region of the innermost construct, or ends the construct.
    fn next_region(&mut self) -> Next {
        let depth = self.open.len() - 1;
        let (construct, code) = (&mut self.open[depth], &mut self.body.code);
        match construct.kind {
            Kind::Then { otherwise, has_merge } => {
                code.marker(flow::ELSE);
                construct.kind = Kind::Else { has_merge };
                if otherwise.is_none() {
                    code.marker(Op::Unreachable);
                }
                return otherwise.map_or(Ok(None), |block| self.go_to(block));
            }
            Kind::Body { continue_target, is_continued, .. } => {
                code.marker(flow::CONTINUE);
                construct.kind = Kind::Continue;
                return Ok(is_continued.then_some(continue_target));
            }
            Kind::Switch { ref mut cases, ref mut next, ref mut falls_to } => {
                if let Some(index) = next_case(cases, next, falls_to.take(), self.body.blocks, depth)? {
                    let case = &mut cases[index];
                    case.is_read = true;
                    code.push(Inst::new(flow::CASE, Value::NONE).literals_from(0), &case.operands);
                    let target = case.target;
                    return if self.role(target) == Role::Case(depth) { Ok(Some(target)) } else { self.go_to(target) };
                }
            }
            Kind::Else { .. } | Kind::Continue => {}
        }
        code.marker(flow::END);
        construct.roles.iter().rev().for_each(|&(block, role)| self.body.blocks.list[block].role = role);
        let merge = construct.merge.filter(|_| construct.is_merge_reached);
        self.open.pop();
        merge.map_or(Ok(None), |merge| self.go_to(merge))
    }
}

/// A case that another falls into is read right after that one. The others are read in their order.
fn next_case(cases: &[Case], next: &mut usize, fallen_to: Option<usize>, blocks: &Blocks, depth: usize) -> Next {
    if let Some(target) = fallen_to {
        let index = blocks.list[target].case;
        return if cases[index].is_read { Err(UNSTRUCTURED) } else { Ok(Some(index)) };
    }
    while let Some(case) = cases.get(*next) {
        *next += 1;
        let block = &blocks.list[case.target];
        if !(block.role == Role::Case(depth) && block.is_branched_to) {
            return Ok(Some(*next - 1));
        }
    }
    if cases.iter().all(|case| case.is_read) { Ok(None) } else { Err(UNSTRUCTURED) }
}
