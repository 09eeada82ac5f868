//! Copies a body, with the bodies of the functions that it calls in place of the calls.
//!
//! A callee's own calls are expanded as it is copied. That takes a stack of frames and no recursion, since calls may
//! nest without limit.

use glissa_spirv::Op;
use glissa_ssa::{
    Code, Condition, DebugId, DebugInfo, Decorations, Effect, FunctionId, IdMap, Inst, InstId, Memory, MetaId, Module,
    Opcode, Value, Values, VariableId,
};

/// SPIR-V allows constructs to nest 1,023 deep.
const DEEPEST_NESTING: usize = 1000;

/// A body that can take the place of a call: its only return, if it has any, is its last instruction.
pub struct Callee {
    body: Code,
    /// Its own variables.
    variables: Vec<VariableId>,
    /// How deep its constructs nest, with one more for the guard that it may need.
    depth: usize,
    /// It has an instruction that ends the invocation, which a loop's continue construct must not.
    may_end_invocation: bool,
    /// It is copied more than once, and each copy needs variables of its own.
    is_copied_often: bool,
}

pub type Callees = IdMap<FunctionId, Option<Callee>>;

impl Callee {
    pub fn for_one_call(module: &Module, body: Code) -> Callee {
        let mut depth = 0;
        let mut deepest = 0;
        let mut may_end_invocation = false;
        let mut variables = Vec::new();
        for (at, inst) in body.iter() {
            if inst.op.opens_construct() {
                depth += 1;
                deepest = depth.max(deepest);
            } else if inst.op == Opcode::End {
                depth -= 1;
            } else if inst.op.may_take_pointer() {
                may_end_invocation |= inst.op.effect() == Effect::Ends;
                for variable in body.operands(at).iter().filter_map(|operand| operand.as_variable()) {
                    // A table never changes, so all copies can share it.
                    let is_own = module[variable].memory == Memory::Function && module[variable].initializer.is_none();
                    if is_own && variables.last() != Some(&variable) {
                        variables.push(variable);
                    }
                }
            }
        }
        variables.sort_by_cached_key(|variable| variable.index() as u32);
        variables.dedup();
        Callee { body, variables, depth: deepest + 1, may_end_invocation, is_copied_often: false }
    }

    pub fn for_many_calls(module: &Module, body: Code) -> Callee {
        Callee { is_copied_often: true, ..Callee::for_one_call(module, body) }
    }

    pub fn body(&self) -> &Code {
        &self.body
    }
}

/// A body that is being copied.
struct Frame<'c> {
    code: &'c Code,
    /// Of the next instruction to copy.
    at: InstId,
    /// Where its own entries start in `Inliner::copies` and in `Inliner::loop_phis`.
    first_copy: usize,
    first_loop_phi: usize,
    /// Whether `Inliner::variable_copies` is for this body.
    has_variable_copies: bool,
    /// The call that it replaces. The outermost body has none.
    call: Option<Call>,
}

struct Call {
    inst: Inst,
    /// The `if (true)` around a body that never returns. Without it, the code after the call would be unreachable,
    /// which the form does not allow.
    guard: Option<InstId>,
    /// The `DebugInlinedAt` that the body's scopes get.
    site: Option<MetaId>,
    /// The last debug information that was given that site, and what it became. Neighbours mostly share theirs.
    last_debug: (Option<DebugId>, Option<DebugId>),
}

/// It is kept from one body to the next for its memory.
#[derive(Default)]
pub struct Inliner {
    /// What each instruction of the open frames has become, frame after frame. A return has become the returned value.
    copies: Vec<Option<Value>>,
    variable_copies: IdMap<VariableId, Option<VariableId>>,
    /// The copied phis of loops, each with the old position of what it takes by the back edge. That is not copied yet.
    loop_phis: Vec<(InstId, InstId)>,
    /// For each open construct, whether it is in the continue construct of a loop.
    is_continuing: Vec<bool>,
}

impl Inliner {
    pub fn expand(&mut self, module: &mut Module, outermost: &Code, callees: &Callees) -> Code {
        let mut out = Code::with_capacity(outermost.len() * 2);
        self.copies.clear();
        let mut frame = self.new_frame(outermost);
        let mut callers = Vec::new();
        loop {
            if frame.at == frame.code.end() {
                let result = self.leave(module, &mut out, &frame);
                let Some(caller) = callers.pop() else { return out };
                frame = caller;
                self.copies.push(result);
                continue;
            }
            let at = frame.at;
            frame.at = at + 1;
            let mut inst = frame.code[at];
            if let Some(call) = &mut frame.call {
                inst.debug = call.inlined_debug(module, inst.debug);
            }
            if inst.op == Op::FunctionCall
                && let [function, arguments @ ..] = frame.code.operands(at)
                && module.are_droppable(inst.decorations)
                && let Some(callee) = self.callee_for_here(*function, callees)
            {
                let arguments: Values =
                    arguments.iter().map(|&argument| self.copy_of(module, &frame, argument)).collect();
                let entered = self.enter(module, &mut out, callee, inst, &arguments);
                callers.push(std::mem::replace(&mut frame, entered));
            } else {
                let copy = self.copy_instruction(module, &mut out, &frame, at, inst);
                self.copies.push(copy);
            }
        }
    }

    /// Gives what takes the place of its result.
    #[inline]
    fn copy_instruction(
        &mut self,
        module: &mut Module,
        out: &mut Code,
        frame: &Frame,
        at: InstId,
        inst: Inst,
    ) -> Option<Value> {
        let operands = frame.code.operands(at);
        match inst.op {
            Opcode::Core(Op::Return | Op::ReturnValue) if frame.call.is_some() => {
                return operands.first().map(|&returned| self.copy_of(module, frame, returned));
            }
            Opcode::DebugFunctionDefinition if frame.call.is_some() => return None,
            // The phi of a loop takes a value that has no copy yet. `leave` puts that in.
            Opcode::Core(Op::Phi)
                if let &[initial, next] = operands
                    && let Some(next) = next.as_inst()
                    && next >= at =>
            {
                let initial = self.copy_of(module, frame, initial);
                let phi = out.push(inst, &[initial, initial]);
                self.loop_phis.push((phi, next));
                return Some(phi.into());
            }
            op if op.opens_construct() => self.is_continuing.push(self.is_in_continuing()),
            Opcode::Continuing => {
                self.is_continuing.pop();
                self.is_continuing.push(true);
            }
            Opcode::End => _ = self.is_continuing.pop(),
            _ => {}
        }
        Some(out.push_mapped(inst, frame.code, at, |operand| self.copy_of(module, frame, operand)).into())
    }

    fn is_in_continuing(&self) -> bool {
        self.is_continuing.last() == Some(&true)
    }

    fn new_frame<'c>(&self, code: &'c Code) -> Frame<'c> {
        Frame {
            code,
            at: InstId::FIRST,
            first_copy: self.copies.len(),
            first_loop_phi: self.loop_phis.len(),
            has_variable_copies: false,
            call: None,
        }
    }

    /// What an operand of a frame's body has become.
    #[inline]
    fn copy_of(&self, module: &mut Module, frame: &Frame, operand: Value) -> Value {
        if let Some(at) = operand.as_inst() {
            // Only the call of a function that returns nothing has no copy.
            return self.copies[frame.first_copy + at.index()].unwrap_or_else(|| module.undefined(frame.code[at].ty));
        }
        if frame.has_variable_copies
            && let Some(variable) = operand.as_variable()
            && let Some(&Some(copy)) = self.variable_copies.get(variable)
        {
            return copy.into();
        }
        operand
    }

    /// The body for a call at the current place, unless SPIR-V would not allow it there.
    fn callee_for_here<'c>(&self, function: Value, callees: &'c Callees) -> Option<&'c Callee> {
        let callee = callees[function.as_function()?].as_ref()?;
        let is_too_deep = self.is_continuing.len() + callee.depth > DEEPEST_NESTING;
        if is_too_deep || self.is_in_continuing() && callee.may_end_invocation { None } else { Some(callee) }
    }

    /// Begins the copy of a callee. The arguments are of the new body.
    fn enter<'c>(
        &mut self,
        module: &mut Module,
        out: &mut Code,
        callee: &'c Callee,
        call: Inst,
        arguments: &[Value],
    ) -> Frame<'c> {
        let mut frame = self.new_frame(&callee.body);
        let site = module.call_site(&call);

        // The arguments are the copies of the parameters.
        for (parameter, &argument) in callee.body.parameters().zip(arguments) {
            self.copies.push(Some(keep_non_uniform(out, &callee.body[parameter], argument)));
        }
        frame.at = InstId::new(arguments.len());

        if callee.is_copied_often {
            frame.has_variable_copies = true;
            self.variable_copies.grow(module.variable_count(), None);
            for &variable in &callee.variables {
                self.variable_copies[variable] = Some(module.copy_local(variable));
            }
        }
        // In a loop, the callee's variables must not seem to keep their values from the last call.
        if !callee.variables.is_empty() {
            let variables = callee.variables.iter().map(|&variable| self.copy_of(module, &frame, variable.into()));
            out.push_with(Inst::without_result(Opcode::Declare), variables, &[]);
        }

        let returns = callee.body.op(callee.body.end() - 1).is_return();
        let guard = if returns { None } else { Some(out.push_if(Condition::of(module.boolean(true)), None)) };
        frame.call = Some(Call { inst: call, guard, site, last_debug: (None, None) });
        frame
    }

    /// Ends the copy of a body. Gives the result of the frame's call, if it has one.
    fn leave(&mut self, module: &mut Module, out: &mut Code, frame: &Frame) -> Option<Value> {
        for (phi, next) in self.loop_phis.split_off(frame.first_loop_phi) {
            out.set_next(phi, self.copy_of(module, frame, next.into()));
        }
        let returned = self.copies.last().copied().flatten();
        self.copies.truncate(frame.first_copy);
        let call = frame.call.as_ref()?;
        let result = match call.guard {
            None => returned?,
            Some(guard) => {
                out.close_guard(guard);
                module.undefined(call.inst.ty)
            }
        };
        Some(keep_non_uniform(out, &call.inst, result))
    }
}

/// `value`, as the result of a parameter or a call. If that is `NonUniform`, a copy carries the decoration.
fn keep_non_uniform(out: &mut Code, inst: &Inst, value: Value) -> Value {
    if !inst.decorations.has(Decorations::NON_UNIFORM) {
        return value;
    }
    out.push(inst.becomes(Op::CopyObject).with_decorations(inst.decorations.of_copy()), &[value]).into()
}

impl Call {
    /// The debug information of an instruction of the callee, once it stands here.
    #[inline]
    fn inlined_debug(&mut self, module: &mut Module, debug: Option<DebugId>) -> Option<DebugId> {
        let Some(site) = self.site else { return debug };
        if self.last_debug.0 != debug {
            let info = module.debug_info(debug);
            // Code that has no scope gets that of the call.
            let scope = info.scope.and_then(|scope| module.inlined_scope(scope, site));
            let scope = scope.or(module.debug_info(self.inst.debug).scope);
            self.last_debug = (debug, module.add_debug_info(DebugInfo { scope, ..info }));
        }
        self.last_debug.1
    }
}
