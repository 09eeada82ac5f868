//! Reads everything outside the functions.

use glissa_spirv::{Capability, ExecutionMode, Id, Op};

use super::{Outline, Parts, Reader, interface_start, is_debug, starts_with};
use crate::error::{Result, Stop};
use crate::ir::annotations::Annotations;
use crate::ir::{Inst, Marks, Memory, Note, Operands, Value};
use crate::rules;

/// A set of extended instructions, as the `bits` of its import.
pub const GLSL_SET: u64 = 1;
pub const DEBUG_SET: u64 = 2;
/// All that we know is that the operands are ids.
const OTHER_SET: u64 = 3;

const NAMES_FUNCTION: Stop = Stop::Beyond("names a function in one of its declarations");

impl<'a> Reader<'a> {
    pub(super) fn globals(&mut self) -> Result<Vec<Outline>> {
        let (mut outlines, mut line) = (Vec::new(), Value::NONE);
        let (mut is_shader, mut has_model) = (false, false);
        // Those that have been named, and are not yet defined.
        let mut promised = 0usize;
        while self.at < self.module.input.len() {
            let (op, words) = self.module.input_at(self.at);
            let mut next = self.at + 1 + words.len();
            is_shader |= op == Op::Capability && !matches!(words, [Capability::Linkage]);
            has_model |= op == Op::MemoryModel;
            match op {
                Op::Nop => {}
                _ if self.strips_debug && is_debug(op) && op != Op::String => {}
                Op::Line => line = self.line(words)?,
                Op::NoLine => line = Value::NONE,
                Op::Name | Op::MemberName | Op::Decorate | Op::MemberDecorate | Op::DecorateId => self.annotation()?,
                Op::DecorateString | Op::MemberDecorateString | Op::MemberDecorateIdEXT => self.annotation()?,
                Op::Capability | Op::Extension | Op::MemoryModel | Op::EntryPoint => self.preamble(op, words)?,
                Op::ExecutionMode | Op::ExecutionModeId | Op::SamplerImageAddressingModeNV => {
                    self.preamble(op, words)?
                }
                Op::Source | Op::SourceContinued | Op::SourceExtension | Op::ModuleProcessed => {
                    self.preamble(op, words)?;
                }
                Op::DecorationGroup => return Err(Stop::Beyond("has decoration groups")),
                Op::Function => {
                    outlines.push(self.outline(outlines.len(), line)?);
                    next = self.at + 1 + self.module.input_at(self.at).1.len();
                    line = Value::NONE;
                }
                _ => self.global(self.parts(op, words)?, line, &mut promised)?,
            }
            self.at = next;
        }
        if promised != 0 {
            return Err(self.damaged("the module ends, and an id that it uses has not been defined"));
        }
        if !has_model || !is_shader {
            return Err(self.damaged("the module ends without a memory model or a capability"));
        }
        self.check_preamble()?;
        Ok(outlines)
    }

    fn preamble(&mut self, op: Op, words: &[u32]) -> Result<()> {
        let features = &mut self.module.features;
        match (op, words) {
            (_, []) | (Op::EntryPoint | Op::ExecutionMode | Op::ExecutionModeId, [_]) => return Err(self.too_short()),
            (Op::Capability, [Capability::Kernel]) => return Err(Stop::Beyond("is an OpenCL kernel")),
            (Op::Capability, [Capability::Int8]) => features.has_int8 = true,
            (Op::Capability, [Capability::Int16]) => features.has_int16 = true,
            (Op::Capability, [Capability::Float16]) => features.has_float16 = true,
            (Op::ExecutionMode, &[_, mode, ..]) => {
                features.has_float_modes |=
                    matches!(mode, ExecutionMode::DenormFlushToZero | ExecutionMode::RoundingModeRTZ)
                        || mode >= ExecutionMode::SharedLocalMemorySizeINTEL
                            && mode != ExecutionMode::MaximallyReconvergesKHR;
            }
            _ => {}
        }
        self.module.preamble.push(self.at as u32);
        Ok(())
    }

    /// Every id that the writer will look up must be there.
    fn check_preamble(&mut self) -> Result<()> {
        let (mut has_entry_point, mut is_library) = (false, false);
        let end = self.at;
        for &offset in &self.module.preamble {
            self.at = offset as usize;
            let (op, words) = self.module.input_at(self.at);
            let (function, others): (Option<Id>, &[Id]) = match op {
                Op::EntryPoint => (Some(words[1]), &words[interface_start(words)..]),
                Op::ExecutionMode => (Some(words[0]), &[]),
                Op::ExecutionModeId => (Some(words[0]), &words[2..]),
                Op::Source => (None, words.get(2..3).unwrap_or_default()),
                _ => (None, &[]),
            };
            has_entry_point |= op == Op::EntryPoint;
            is_library |= op == Op::Capability && words[0] == Capability::Linkage;
            others.iter().try_for_each(|&id| self.value(id).map(drop))?;
            if function.is_some_and(|id| self.module.global(self.module.named_by(id)).0.op != Op::Function) {
                return Err(self.damaged("an entry point's function is missing"));
            }
        }
        if has_entry_point || is_library { Ok(()) } else { Err(Stop::Damaged(end, "the module has no entry point")) }
    }

    fn annotation(&mut self) -> Result<()> {
        let (op, words) = self.module.input_at(self.at);
        let is_member = !matches!(op, Op::Name | Op::Decorate | Op::DecorateId | Op::DecorateString);
        let Some(&first) = words.get(1 + usize::from(is_member)) else { return Err(self.too_short()) };
        let (mut marks, mut names) = self.annotations_of(words[0])?;
        match Marks::DECORATIONS.iter().find(|row| op == Op::Decorate && row.1 == first) {
            Some(&(mark, _)) => marks = marks.with(mark),
            None if matches!(op, Op::Name | Op::MemberName) => names = self.module.annotate(names, self.at),
            None => {
                self.module.features.has_volatile |= first == glissa_spirv::Decoration::Volatile;
                marks = marks.with_others(self.module.annotate(marks.others(), self.at));
            }
        }
        self.annotated[words[0] as usize] = [marks.0, names.0];
        Ok(())
    }

    pub(super) fn line(&mut self, words: &[u32]) -> Result<Value> {
        let &[file, line, column] = words else { return Err(self.too_short()) };
        let operands = [self.global_value(file)?, Value(line), Value(column)];
        self.module.features.has_lines = true;
        Ok(self.module.template(Inst::new(Op::Line, Value::NONE).literals_from(1), &operands))
    }

    pub(super) fn global_value(&self, id: Id) -> Result<Value> {
        let value = self.value(id)?;
        if value.is_local() {
            Err(self.damaged("a function's value is used where a global is needed"))
        } else {
            Ok(value)
        }
    }

    /// Reads an `OpFunction`, and moves on to its `OpFunctionEnd`.
    fn outline(&mut self, index: usize, line: Value) -> Result<Outline> {
        let (op, words) = self.module.input_at(self.at);
        let Parts { inst, result, names, operands } = self.parts(op, words)?;
        let note = self.module.add_note(Note { line, names, ..Note::default() });
        let global = self.module.add(inst.with_note(note), &[Value(operands[0]), self.ty(operands[1])?]);
        self.module.facts_mut(global).bits = index as u64;
        let earlier = self.module.named_by(result.unwrap_or(0));
        if earlier.is_some() && self.module.global(earlier).0.op == Op::Nop {
            return Err(NAMES_FUNCTION);
        }
        result.map_or(Ok(()), |id| self.define(id, global.0))?;
        let start = self.at + 1 + words.len();
        let (mut end, mut instructions) = (start, 0);
        loop {
            match self.module.input.get(end) {
                None => return Err(self.damaged("a function has no end")),
                Some(&first) if Op(first as u16) == Op::FunctionEnd => break,
                Some(&first) => (end, instructions) = (end + (first >> 16) as usize, instructions + 1),
            }
        }
        Ok(Outline { offset: std::mem::replace(&mut self.at, end), global, words: start..end, instructions })
    }

    fn global(&mut self, parts: Parts, line: Value, promised: &mut usize) -> Result<()> {
        let Parts { mut inst, result, names, operands: words } = parts;
        let is_extended = matches!(inst.op, Op::ExtInst | Op::ExtInstWithForwardRefsKHR);
        if is_extended {
            self.set(words[0])?;
        }
        let mut operands = Operands::new();
        for (index, &word) in words.iter().enumerate() {
            if !inst.is_literal(index) && self.value(word).is_err() && (is_extended || result.is_none()) {
                self.promise(word, inst.op, words)?;
                *promised += 1;
            }
            operands.push(if inst.is_literal(index) { Value(word) } else { self.value(word)? });
        }
        let is_function = |(index, &it)| !inst.is_literal(index) && self.module.global(it).0.op == Op::Function;
        if is_extended && operands.iter().enumerate().any(is_function) {
            return Err(NAMES_FUNCTION);
        }
        if !matches!(inst.op, Op::TypeForwardPointer) && result.is_none() {
            return Err(Stop::Beyond("has an instruction outside its functions that glissa does not expect there"));
        }
        let is_placed = matches!(inst.op, Op::Variable | Op::UntypedVariableKHR) || is_extended;
        inst.note =
            self.module.add_note(Note { line: if is_placed { line } else { Value::NONE }, names, ..Note::default() });
        let Some(id) = result else {
            let declaration = self.module.add(inst, &operands);
            self.module.order.push(declaration);
            return Ok(());
        };
        let earlier = self.module.named_by(id);
        let stand_in = self.module.global(earlier);
        let was_promised = earlier.is_some()
            && match inst.op {
                Op::TypePointer => stand_in.0.op == Op::TypePointer && !stand_in.1[1].is_some(),
                _ => is_extended && stand_in.0.op == Op::Nop,
            };
        if was_promised {
            *promised -= 1;
            self.module.fill(earlier, inst, &operands);
            self.module.order.push(earlier);
            return Ok(());
        }
        let global = self.new_global(inst, &operands, names);
        match inst.op {
            Op::ExtInstImport => self.import(global, words),
            Op::Variable | Op::UntypedVariableKHR => self.share_initializer(&operands),
            _ => {}
        }
        self.define(id, global.0)
    }

    /// Gives an id a stand-in until its definition comes.
    fn promise(&mut self, id: Id, user: Op, words: &[u32]) -> Result<()> {
        self.annotations_of(id)?;
        let stand_in = match (user, words) {
            (Op::TypeForwardPointer, &[_, class]) => {
                self.module.add(Inst::new(Op::TypePointer, Value::NONE).with_literals(1), &[Value(class), Value::NONE])
            }
            _ => self.module.add(Inst::default(), &[]),
        };
        self.define(id, stand_in.0)
    }

    /// Types and constants that are the same become one.
    fn new_global(&mut self, inst: Inst, operands: &[Value], names: Annotations) -> Value {
        let module = &mut self.module;
        let is_plain = inst.marks == Marks::NONE;
        // SPIR-V allows only aggregates and pointers to be declared twice. Two other types become the same when the
        // constants in them do.
        let is_unique = match inst.op {
            Op::TypeBool | Op::TypeInt | Op::TypeFloat | Op::TypeVector | Op::TypeFunction => true,
            Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray | Op::TypePointer | Op::TypeUntypedPointerKHR => {
                false
            }
            Op::String | Op::ExtInstImport => false,
            _ => !inst.ty.is_some() && is_plain,
        };
        if inst.op == Op::SpecConstantOp
            && is_plain
            && let Some(constant) = rules::fold_specialized(module, inst, operands)
        {
            return constant;
        }
        let inst = match inst.op {
            Op::SpecConstantComposite if operands.iter().all(|&member| module.is_constant(member)) => {
                inst.becomes(Op::ConstantComposite)
            }
            _ => inst,
        };
        let may_merge = is_unique
            || is_plain
                && (matches!(inst.op, Op::TypePointer | Op::Undef | Op::ConstantNull)
                    || (Op::ConstantTrue..=Op::ConstantComposite).contains(&inst.op));
        let same = if may_merge { module.find(inst, operands) } else { None };
        if let Some(same) = same.filter(|_| is_unique || names == Annotations::NONE) {
            return same;
        }
        let global = module.add(inst, operands);
        module.order.push(global);
        if may_merge && same.is_none() {
            module.register(global);
        }
        module.features.has_handles |= module.facts(global).layout.has_handle;
        if inst.op == Op::Variable && module.facts(module.pointee(inst.ty)).layout.has_handle {
            module.features.has_coherent_image |= module.is_decorated(global, glissa_spirv::Decoration::Coherent);
        }
        global
    }

    fn import(&mut self, global: Value, name: &[u32]) {
        let sets = [
            ("GLSL.std.450", GLSL_SET),
            ("NonSemantic.Shader.DebugInfo.", DEBUG_SET),
            ("NonSemantic.", OTHER_SET),
            ("SPV_AMD_", OTHER_SET),
        ];
        if let Some(&(_, set)) = sets.iter().find(|row| starts_with(name, row.0)) {
            self.module.facts_mut(global).bits = set;
            if set == GLSL_SET {
                self.module.features.glsl = global;
            }
        }
    }

    pub(super) fn set(&self, import: Id) -> Result<u64> {
        let import = self.value(import)?;
        match (self.module.global(import).0.op, self.module.facts(import).bits) {
            (Op::ExtInstImport, 0) => Err(Stop::Beyond("uses a set of instructions that glissa does not know")),
            (Op::ExtInstImport, set) => Ok(set),
            _ => Err(self.damaged("an extended instruction names no imported set")),
        }
    }

    /// A variable may start with the address of another.
    fn share_initializer(&mut self, operands: &[Value]) {
        if let [_, .., initializer] = *operands
            && self.module.facts(initializer).memory == Memory::Private
        {
            self.module.facts_mut(initializer).memory = Memory::Shared;
        }
    }
}
