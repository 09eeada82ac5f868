//! Writes the module. A global gets its id when something first names it, and is left out if nothing does.

mod body;
mod constants;
mod repeats;
mod roots;

use glissa_spirv::{Decoration, Id, Op, StorageClass};

use crate::Options;
use crate::error::{Result, Stop};
use crate::ir::annotations::Annotations;
use crate::ir::{Function, Inst, Marks, Module, Value};
use crate::read::{MOST_IDS, interface_start};

/// `roots` are the functions that stay.
pub fn write(
    module: &mut Module,
    functions: &[Function],
    mut roots: Vec<Value>,
    options: &Options,
) -> Result<Vec<u32>> {
    roots.extend(roots::roots(module, options));
    let capacity = functions.iter().map(|function| function.body.len() * 5).max().unwrap_or(0);
    let mut writer = Writer::new(module);
    roots.into_iter().for_each(|root| _ = writer.id_of(root));
    let (mut imported, mut defined) = (Words::default(), Words::default());
    defined.words.reserve(capacity);
    while let Some(global) = writer.unvisited.pop() {
        match writer.module.global(global).0.op {
            Op::Function => {
                let function = &functions[writer.module.facts(global).bits as usize];
                body::write(&mut writer, function, if function.is_defined { &mut defined } else { &mut imported });
            }
            _ => writer.visit(global),
        }
    }
    let words = writer.finish([imported, defined])?;
    if words[3] > MOST_IDS { Err(Stop::Beyond("would need more ids than SPIR-V allows")) } else { Ok(words) }
}

/// A run of instructions.
#[derive(Default)]
struct Words {
    words: Vec<u32>,
    has_overlong: bool,
}

impl Words {
    #[inline]
    fn push(&mut self, op: Op, operands: &[u32]) {
        let start = self.begin(op);
        self.words.extend_from_slice(operands);
        self.end(start);
    }

    #[inline]
    fn begin(&mut self, op: Op) -> usize {
        self.words.push(op.0.into());
        self.words.len() - 1
    }

    #[inline]
    fn end(&mut self, start: usize) {
        let length = self.words.len() - start;
        self.has_overlong |= length > 0xffff;
        self.words[start] |= (length as u32) << 16;
    }
}

struct Writer<'w, 'a> {
    module: &'w mut Module<'a>,
    /// For each global, or zero.
    ids: Vec<Id>,
    bound: Id,
    /// Globals that have an id, and whose operands may not.
    unvisited: Vec<Value>,
    /// The variables that the current function has named.
    locals: Vec<Value>,
    names: Words,
    decorations: Words,
    lacks_value: bool,
}

impl<'w, 'a> Writer<'w, 'a> {
    fn new(module: &'w mut Module<'a>) -> Self {
        let (ids, names, decorations) = (vec![0; module.global_count()], Words::default(), Words::default());
        Writer {
            module,
            ids,
            bound: 1,
            unvisited: Vec::new(),
            locals: Vec::new(),
            names,
            decorations,
            lacks_value: false,
        }
    }

    #[inline]
    fn new_id(&mut self) -> Id {
        self.bound += 1;
        self.bound - 1
    }

    #[inline]
    fn id_of(&mut self, global: Value) -> Id {
        match self.ids.get(global.index()) {
            Some(&id) if id != 0 => id,
            _ => self.first_id_of(global),
        }
    }

    fn first_id_of(&mut self, global: Value) -> Id {
        let id = self.new_id();
        self.ids.resize(self.module.global_count(), 0);
        self.ids[global.index()] = id;
        self.lacks_value |= !global.is_some();
        let is_local =
            matches!(self.module.global(global), (Inst { op: Op::Variable, .. }, [Value(StorageClass::Function), ..]));
        if is_local { &mut self.locals } else { &mut self.unvisited }.push(global);
        id
    }

    fn visit(&mut self, global: Value) {
        let inst = self.module.global(global).0;
        if inst.ty.is_some() {
            self.id_of(inst.ty);
        }
        self.name_operands(global);
        self.name_operands(self.module.note(inst.note).line);
        self.annotate(self.ids[global.index()], inst);
    }

    fn name_operands(&mut self, global: Value) {
        let (inst, operands) = self.module.global(global);
        for index in (0..operands.len()).filter(|&index| !inst.is_literal(index)) {
            self.id_of(self.module.global(global).1[index]);
        }
    }

    /// Writes the decorations and the names of a result.
    #[inline]
    fn annotate(&mut self, id: Id, inst: Inst) {
        if inst.marks != Marks::NONE {
            for (_, decoration) in Marks::DECORATIONS.into_iter().filter(|row| inst.marks.has(row.0)) {
                self.decorations.push(Op::Decorate, &[id, decoration]);
            }
            self.copy_annotations(id, inst.marks.others());
        }
        let names = self.module.note(inst.note).names;
        if names != Annotations::NONE {
            self.copy_annotations(id, names);
        }
    }

    /// A variable that holds a physical pointer must say whether that aliases. One that the optimiser made does not yet.
    fn state_aliasing(&mut self, id: Id, variable: Value) {
        let module = &*self.module;
        let mut ty = module.pointee(module.global(variable).0.ty);
        while let (Inst { op: Op::TypeArray, .. }, &[element, _]) = module.global(ty)
            && element != ty
        {
            ty = element;
        }
        if module.storage_class(ty) == Some(StorageClass::PhysicalStorageBuffer)
            && !module.is_decorated(variable, Decoration::AliasedPointer)
            && !module.is_decorated(variable, Decoration::RestrictPointer)
        {
            self.decorations.push(Op::Decorate, &[id, Decoration::AliasedPointer]);
        }
    }

    fn copy_annotations(&mut self, id: Id, list: Annotations) {
        let list: smallvec::SmallVec<[_; 8]> = self.module.annotations(list).collect();
        for (op, operands) in list.into_iter().rev() {
            let first_id = match op {
                Op::DecorateId => 1,
                Op::MemberDecorateIdEXT => 2,
                _ => operands.len(),
            };
            let ids: glissa_spirv::Words =
                operands[first_id..].iter().map(|&it| self.id_of(self.module.named_by(it))).collect();
            let out = if matches!(op, Op::Name | Op::MemberName) { &mut self.names } else { &mut self.decorations };
            let start = out.begin(op);
            out.words.push(id);
            out.words.extend_from_slice(&operands[..first_id]);
            out.words.extend_from_slice(&ids);
            out.end(start);
        }
    }

    /// Writes a global's instruction, with `id` as its result unless that is zero.
    fn copy(&mut self, out: &mut Words, global: Value, id: Id) {
        let (inst, operands) = self.module.global(global);
        let (start, count) = (out.begin(inst.op), operands.len());
        if inst.ty.is_some() {
            out.words.push(self.id_of(inst.ty));
        }
        out.words.extend(Some(id).filter(|&id| id != 0));
        for index in 0..count {
            let operand = self.module.global(global).1[index];
            out.words.push(if inst.is_literal(index) { operand.0 } else { self.id_of(operand) });
        }
        out.end(start);
    }

    fn copy_globals(&mut self, out: &mut Words, is_wanted: impl Fn(Op) -> bool) {
        let mut line = Value::NONE;
        for index in 0..self.module.order.len() {
            let global = self.module.order[index];
            let (inst, operands) = self.module.global(global);
            let id_of = |global: Value| self.ids.get(global.index()).copied().unwrap_or(0);
            let (id, is_declaration) = (id_of(global), inst.op == Op::TypeForwardPointer);
            if !is_wanted(inst.op) || (if is_declaration { id_of(operands[0]) } else { id }) == 0 {
                continue;
            }
            let own_line = self.module.note(inst.note).line;
            if own_line.is_some() && own_line != line {
                line = own_line;
                self.copy(out, line, 0);
            }
            self.copy(out, global, id);
        }
    }

    /// Writes the instructions of the preamble that have these opcodes.
    fn copy_preamble(&self, out: &mut Words, ops: &[Op]) {
        for &offset in &self.module.preamble {
            let (op, words) = self.module.input_at(offset as usize);
            if !ops.contains(&op) {
                continue;
            }
            let (start, interface) = (out.begin(op), interface_start(words));
            for (index, &word) in words.iter().enumerate() {
                if roots::is_id(op, index) || op == Op::EntryPoint && index >= interface {
                    let id = self.ids[self.module.named_by(word).index()];
                    out.words.extend(Some(id).filter(|&id| id != 0));
                } else {
                    out.words.push(word);
                }
            }
            out.end(start);
        }
    }

    fn finish(mut self, functions: [Words; 2]) -> Result<Vec<u32>> {
        let [names, decorations] = [&mut self.names, &mut self.decorations].map(std::mem::take);
        let mut out = Words::default();
        let known: usize = [&names, &decorations, &functions[0], &functions[1]].iter().map(|it| it.words.len()).sum();
        out.words.reserve(known + self.module.order.len() * 4 + 64);
        out.words.extend_from_slice(&self.module.input[..3]);
        out.words.extend([self.bound, 0]);
        let append = |out: &mut Words, part: &Words| {
            out.words.extend_from_slice(&part.words);
            out.has_overlong |= part.has_overlong;
        };
        self.copy_preamble(&mut out, &[Op::Capability, Op::Extension]);
        self.copy_globals(&mut out, |op| op == Op::ExtInstImport);
        let modes = [Op::ExecutionMode, Op::ExecutionModeId];
        self.copy_preamble(
            &mut out,
            &[Op::MemoryModel, Op::SamplerImageAddressingModeNV, Op::EntryPoint, modes[0], modes[1]],
        );
        self.copy_globals(&mut out, |op| op == Op::String);
        self.copy_preamble(&mut out, &[Op::Source, Op::SourceContinued, Op::SourceExtension]);
        append(&mut out, &names);
        self.copy_preamble(&mut out, &[Op::ModuleProcessed]);
        append(&mut out, &decorations);
        self.copy_globals(&mut out, |op| !matches!(op, Op::ExtInstImport | Op::String));
        functions.iter().for_each(|part| append(&mut out, part));
        if self.lacks_value || !self.locals.is_empty() {
            return Err(Stop::Damaged(0, "a value is used where it is not defined"));
        }
        if out.has_overlong {
            Err(Stop::Beyond("would need a longer instruction than SPIR-V allows"))
        } else {
            Ok(out.words)
        }
    }
}
