//! Copies a body, with the bodies of the functions that it calls in place of the calls.

use glissa_spirv::{DebugInfo, Op};

use crate::ir::flow::{self, Condition};
use crate::ir::{Code, Effect, Inst, Memory, Module, Note, NoteId, Operands, Value, effects};

/// SPIR-V allows constructs to nest 1,023 deep.
const DEEPEST: usize = 1000;

/// A body that can take the place of a call: its only return, if it has any, is its last instruction.
pub struct Inlinable {
    body: Code,
    variables: Vec<Value>,
    depth: usize,
    /// It has an instruction that ends the invocation, which a loop's continue construct must not.
    may_end: bool,
    /// It is copied more than once, and each copy needs variables of its own.
    is_shared: bool,
}

impl Inlinable {
    pub fn new(module: &Module, body: Code, is_shared: bool) -> Inlinable {
        let (mut depth, mut deepest, mut may_end, mut variables) = (0, 0, false, Vec::new());
        for &inst in &body.insts {
            depth = depth + usize::from(flow::opens(inst.op)) - usize::from(inst.op == flow::END);
            deepest = depth.max(deepest);
            if effects::may_take_pointer(inst.op) {
                may_end |= effects::effect(inst.op) == Effect::Ends;
                for operand in body.uses(inst) {
                    if module.facts(operand).memory == Memory::Function && variables.last() != Some(&operand) {
                        variables.push(operand);
                    }
                }
            }
        }
        variables.sort_by_cached_key(|variable| variable.0);
        variables.dedup();
        variables.retain(|&variable| module.initializer(variable).is_none());
        Inlinable { body, variables, depth: deepest + 1, may_end, is_shared }
    }

    pub fn body(&self) -> &Code {
        &self.body
    }
}

/// A body that is being copied.
struct Frame<'c> {
    code: &'c Code,
    position: usize,
    /// Where the map of its instructions starts, and where its own entries of `Inliner::forward` do.
    base: usize,
    forward: usize,
    has_copies: bool,
    call: Inst,
    /// The `IF` around a body that never returns.
    guard: Value,
    /// The `DebugInlinedAt` of its scopes, and the last note that was given it.
    site: Value,
    last_note: (NoteId, NoteId),
}

#[derive(Default)]
pub struct Inliner {
    map: Vec<Value>,
    /// For each variable, its copy in the body that is being inlined.
    copies: Vec<Value>,
    /// The phis of loops, whose second operands are not mapped yet.
    forward: Vec<usize>,
    /// For each open construct, whether it is in a continue construct.
    nest: Vec<bool>,
}

impl Inliner {
    pub fn expand(&mut self, module: &mut Module, root: &Code, callees: &[Option<Inlinable>]) -> Code {
        let mut out = Code::with_capacity(root.len() * 2);
        self.map.clear();
        let (mut frame, mut callers) = (self.frame(root, Inst::default()), Vec::new());
        loop {
            if frame.position == frame.code.len() {
                let result = self.finish(module, &mut out, &frame, callers.is_empty());
                let Some(caller) = callers.pop() else { return out };
                frame = caller;
                self.map.push(result);
                continue;
            }
            let (mut inst, operands) = frame.code.get(frame.position);
            frame.position += 1;
            if frame.site.is_some() {
                inst.note = frame.inlined_note(module, inst.note);
            }
            match inst.op {
                Op::FunctionCall
                    if module.may_vanish(inst.marks)
                        && let Some(callee) = self.callee(module, callees, operands) =>
                {
                    let arguments: Operands = operands[1..].iter().map(|&it| self.mapped(&frame, it)).collect();
                    let entered = self.enter(module, &mut out, callee, inst, &arguments);
                    callers.push(std::mem::replace(&mut frame, entered));
                    continue;
                }
                Op::Return | Op::ReturnValue | flow::DEFINITION if !callers.is_empty() => {
                    self.map.push(operands.first().map_or(Value::NONE, |&it| self.mapped(&frame, it)));
                    continue;
                }
                Op::Phi if operands.last().is_some_and(|it| it.is_local() && it.index() + 1 >= frame.position) => {
                    self.forward.push(out.len());
                    self.map.push(out.push(inst, &[self.mapped(&frame, operands[0]), operands[1]]));
                    continue;
                }
                op if flow::opens(op) => self.nest.push(self.nest.last() == Some(&true)),
                flow::CONTINUE => self.nest.last_mut().into_iter().for_each(|is_continuing| *is_continuing = true),
                flow::END => _ = self.nest.pop(),
                _ => {}
            }
            let new = out.push_mapped(inst, operands, |value| self.mapped(&frame, value));
            self.map.push(new);
        }
    }

    fn frame<'c>(&self, code: &'c Code, call: Inst) -> Frame<'c> {
        let (base, forward, none) = (self.map.len(), self.forward.len(), Value::NONE);
        Frame {
            code,
            position: 0,
            base,
            forward,
            has_copies: false,
            call,
            guard: none,
            site: none,
            last_note: Default::default(),
        }
    }

    #[inline]
    fn mapped(&self, frame: &Frame, value: Value) -> Value {
        if value.is_local() {
            return self.map[frame.base + value.index()];
        }
        match self.copies.get(value.index()) {
            Some(&copy) if frame.has_copies && copy.is_some() => copy,
            _ => value,
        }
    }

    fn callee<'c>(
        &self,
        module: &Module,
        callees: &'c [Option<Inlinable>],
        operands: &[Value],
    ) -> Option<&'c Inlinable> {
        let callee = callees[super::function_index(module, operands[0])?].as_ref()?;
        let is_continuing = self.nest.last() == Some(&true);
        (self.nest.len() + callee.depth <= DEEPEST && !(is_continuing && callee.may_end)).then_some(callee)
    }

    fn enter<'c>(
        &mut self,
        module: &mut Module,
        out: &mut Code,
        callee: &'c Inlinable,
        call: Inst,
        arguments: &[Value],
    ) -> Frame<'c> {
        let mut frame =
            Frame { position: arguments.len(), has_copies: callee.is_shared, ..self.frame(&callee.body, call) };
        frame.site = site(module, call.note);
        for (&parameter, &argument) in callee.body.insts.iter().zip(arguments) {
            self.map.push(keep_marks(out, parameter, argument));
        }
        if callee.is_shared {
            self.copies.resize(module.global_count(), Value::NONE);
            for &variable in &callee.variables {
                let inst = module.global(variable).0;
                self.copies[variable.index()] = module.local_variable(module.pointee(inst.ty), inst.marks, inst.note);
            }
        }
        if !callee.variables.is_empty() {
            out.push_each(
                Inst::new(flow::DECLARE, Value::NONE),
                callee.variables.iter().map(|&it| self.mapped(&frame, it)),
            );
        }
        if !matches!(callee.body.op(callee.body.len() - 1), Op::Return | Op::ReturnValue) {
            frame.guard = out.open_if(Condition::of(module.boolean(true)), Value(0), NoteId::NONE);
        }
        frame
    }

    /// Gives the result of the call.
    fn finish(&mut self, module: &mut Module, out: &mut Code, frame: &Frame, is_root: bool) -> Value {
        for phi in self.forward.drain(frame.forward..) {
            let next = &mut out.operands_mut(phi)[1];
            *next = self.map[frame.base + next.index()];
        }
        let mut result = self.map.last().copied().unwrap_or_default();
        self.map.truncate(frame.base);
        if frame.guard.is_some() {
            out.close_guard(frame.guard);
            result = module.undefined(frame.call.ty);
        }
        if is_root || !result.is_some() { result } else { keep_marks(out, frame.call, result) }
    }
}

/// `value`, as the result of a parameter or a call that may be `NonUniform`.
fn keep_marks(out: &mut Code, inst: Inst, value: Value) -> Value {
    match inst.marks.has(crate::ir::Marks::NON_UNIFORM) {
        true => out.push(inst.becomes(Op::CopyObject).with_marks(inst.marks.of_copy()), &[value]),
        false => value,
    }
}

/// The `DebugInlinedAt` for a call, if it has a scope.
fn site(module: &mut Module, call: NoteId) -> Value {
    let Note { line, scope, .. } = module.note(call);
    let (inst, &[set, _, ref scope @ ..]) = module.global(scope) else { return Value::NONE };
    let scope = Operands::from_slice(scope);
    let line = match *module.global(line).1 {
        [_, _, _, first_line, _, ..] => first_line,
        ref operands => {
            let (number, ty) = (operands.get(1).map_or(0, |number| number.0), module.unsigned_type());
            module.constant(ty, number.into())
        }
    };
    let operands: Operands = [set, Value(DebugInfo::DebugInlinedAt), line].into_iter().chain(scope).collect();
    module.intern(inst, &operands)
}

impl Frame<'_> {
    /// The same note, for code that is inlined here, and may have been inlined before.
    fn inlined_note(&mut self, module: &mut Module, id: NoteId) -> NoteId {
        if self.last_note.0 == id {
            return self.last_note.1;
        }
        let note = module.note(id);
        // The scope, and the places that it was inlined at, each without its last operand, which names the next.
        let (mut chain, mut link, mut length) = (Vec::new(), note.scope, 3);
        while let (inst, operands) = module.global(link)
            && let Some((kept, rest)) = operands.split_at_checked(length)
            && chain.len() < DEEPEST
        {
            chain.push((inst, Operands::from_slice(kept)));
            (link, length) = (rest.first().copied().unwrap_or_default(), 4);
        }
        let mut scope = self.site;
        for (index, (inst, mut operands)) in chain.into_iter().enumerate().rev() {
            operands.push(scope);
            scope = if index == 0 { module.template(inst, &operands) } else { module.intern(inst, &operands) };
        }
        let scope = if scope == self.site { module.note(self.call.note).scope } else { scope };
        self.last_note = (id, module.add_note(Note { scope, ..note }));
        self.last_note.1
    }
}
