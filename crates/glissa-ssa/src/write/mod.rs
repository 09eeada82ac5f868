//! Writes the module. A global gets its id when something first names it, and is left out if nothing does. So dead
//! functions, variables, types and constants go without a pass of their own.

mod blocks;
mod function;
mod repeats;
mod roots;
mod sections;
mod undefined;
mod words;

use std::num::NonZero;

use glissa_spirv::enumerants::{Decoration, StorageClass};
use glissa_spirv::{Header, Id, Op};

pub use self::roots::Keep;
use self::words::Words;
use crate::error::{Error, Result};
use crate::{
    DecorationOperands, Decorations, FunctionId, Functions, IdMap, Inst, InstId, Module, NamesId, Opcode, Value,
    VariableId,
};

/// The most words of names and decorations. Each copy of an instruction repeats its own, however long they are.
const MOST_ANNOTATION_WORDS: usize = 1 << 26;

/// `roots` are the functions that stay, with all that they name.
pub fn write(module: &mut Module, functions: &Functions, roots: &[FunctionId], keep: Keep) -> Result<Vec<u32>> {
    let other_roots = roots::roots(module, keep);
    let mut writer = Writer::new(module);
    for root in roots.iter().map(|&function| function.into()).chain(other_roots) {
        writer.id_of(root);
    }
    // SPIR-V wants the functions that are only declared before those that are defined.
    let mut imported = Words::default();
    let mut defined = Words::default();
    const WORDS_PER_INSTRUCTION: usize = 5;
    defined.words.reserve(functions.values().map(|it| it.body.len() * WORDS_PER_INSTRUCTION).max().unwrap_or(0));
    while let Some(global) = writer.unvisited.pop() {
        match global.as_function() {
            Some(id) => {
                let out = if functions[id].is_defined { &mut defined } else { &mut imported };
                function::write(&mut writer, id, &functions[id], out);
            }
            None => writer.visit(global),
        }
    }
    if !writer.locals.is_empty() {
        return Err(Error::Damaged { offset: 0, problem: "a function's variable is used outside any function" });
    }
    if writer.has_too_many_annotations() {
        return Err(Error::Unsupported("would need over 256 MiB of names and decorations"));
    }
    let out = writer.join_sections(&[imported, defined]);
    if out.has_overlong {
        return Err(Error::Unsupported("would need a longer instruction than SPIR-V allows"));
    }
    if writer.bound > Header::GREATEST_BOUND {
        return Err(Error::Unsupported("would need more ids than SPIR-V allows"));
    }
    Ok(out.words)
}

struct Writer<'w> {
    module: &'w mut Module,
    /// By declaration, the id of each global that has been named.
    ids: IdMap<InstId, Option<NonZero<Id>>>,
    /// The next id.
    bound: Id,
    /// The globals that have an id, and whose operands may not.
    unvisited: Vec<Value>,
    /// The variables that the current function has named.
    locals: Vec<VariableId>,
    names: Words,
    decorations: Words,
}

impl<'w> Writer<'w> {
    fn new(module: &'w mut Module) -> Self {
        Writer {
            ids: IdMap::filled(None, module.declarations.len()),
            module,
            bound: 1,
            unvisited: Vec::new(),
            locals: Vec::new(),
            names: Words::default(),
            decorations: Words::default(),
        }
    }

    #[inline]
    fn new_id(&mut self) -> Id {
        self.bound += 1;
        self.bound - 1
    }

    /// The id of a global, if something has named it.
    #[inline]
    fn known_id(&self, global: impl Into<Value>) -> Option<Id> {
        self.ids.get(self.module.declaration(global)).copied().flatten().map(|id| id.get())
    }

    /// Names a global, which then is in the module.
    #[inline]
    fn id_of(&mut self, global: impl Into<Value>) -> Id {
        let global = global.into();
        self.known_id(global).unwrap_or_else(|| self.first_id_of(global))
    }

    fn first_id_of(&mut self, global: Value) -> Id {
        let id = self.new_id();
        // Writing makes a few globals too.
        self.ids.grow(self.module.declarations.len(), None);
        self.ids[self.module.declaration(global)] = NonZero::new(id);
        match global.as_variable() {
            Some(variable) if self.module[variable].class == StorageClass::Function => self.locals.push(variable),
            _ => self.unvisited.push(global),
        }
        id
    }

    /// Names all that a global's declaration, line and decorations name.
    fn visit(&mut self, global: Value) {
        let inst = *self.module.declared(global);
        if inst.has_result() {
            self.id_of(inst.ty);
        }
        self.name_operands(global);
        if let Some(line) = self.module.debug_info(inst.debug).line {
            self.name_operands(line.into());
        }
        let id = self.id_of(global);
        self.annotate(id, &inst);
    }

    fn name_operands(&mut self, global: Value) {
        let declaration = self.module.declaration(global);
        for place in 0..self.module.declarations.operands(declaration).len() {
            self.id_of(self.module.declarations.operands(declaration)[place]);
        }
    }

    /// Writes the declaration of a global. An `OpLine` or an `OpTypeForwardPointer` has no result.
    fn declare(&mut self, out: &mut Words, global: impl Into<Value>, result: Option<Id>) {
        let declaration = self.module.declaration(global);
        let inst = self.module.declarations[declaration];
        let Opcode::Core(op) = inst.op else { return };
        let start = out.begin(op);
        if inst.has_result() {
            out.words.push(self.id_of(inst.ty));
        }
        out.words.extend(result);
        // Naming an operand may add to the module, so nothing of it stays borrowed.
        let value_count = self.module.declarations.operands(declaration).len();
        let literal_count = self.module.declarations.literals(declaration).len();
        let mut values_written = 0;
        for place in 0..value_count + literal_count {
            if inst.literal_places.contains(place) || values_written == value_count {
                out.words.push(self.module.declarations.literals(declaration)[place - values_written]);
            } else {
                out.words.push(self.id_of(self.module.declarations.operands(declaration)[values_written]));
                values_written += 1;
            }
        }
        out.end(start);
    }

    /// Writes the decorations and the names of a result.
    #[inline]
    fn annotate(&mut self, id: Id, inst: &Inst) {
        if inst.decorations != Decorations::NONE {
            self.write_decorations(id, inst.decorations);
        }
        if let Some(names) = self.module.debug_info(inst.debug).names {
            self.write_names(id, names);
        }
    }

    /// Once that is so, no more are written, and the module is given up.
    fn has_too_many_annotations(&self) -> bool {
        self.names.len() + self.decorations.len() > MOST_ANNOTATION_WORDS
    }

    fn write_decorations(&mut self, id: Id, decorations: Decorations) {
        if self.has_too_many_annotations() {
            return;
        }
        for (flag, decoration) in Decorations::FLAGS {
            if decorations.has(flag) {
                self.decorations.push(Op::Decorate, &[id, decoration.0]);
            }
        }
        for index in 0..self.module.others(decorations).len() {
            // Naming a global changes the writer, so that is done before the decoration is borrowed.
            let ids: Vec<Id> = match &self.module.others(decorations)[index].operands {
                DecorationOperands::Values(globals) => globals.clone().into_iter().map(|it| self.id_of(it)).collect(),
                _ => Vec::new(),
            };
            let decorated = &self.module.others(decorations)[index];
            let (op, member_op, operands) = match &decorated.operands {
                DecorationOperands::Literals(literals) => (Op::Decorate, Op::MemberDecorate, &literals[..]),
                DecorationOperands::Text(text) => (Op::DecorateString, Op::MemberDecorateString, text.words()),
                DecorationOperands::Values(_) => (Op::DecorateId, Op::MemberDecorateIdEXT, &ids[..]),
            };
            match decorated.member {
                None => self.decorations.push_joined(op, &[id, decorated.decoration.0], operands),
                Some(member) => {
                    self.decorations.push_joined(member_op, &[id, member, decorated.decoration.0], operands)
                }
            }
        }
    }

    fn write_names(&mut self, id: Id, names: NamesId) {
        if self.has_too_many_annotations() {
            return;
        }
        for name in self.module.names(names) {
            match name.member {
                None => self.names.push_joined(Op::Name, &[id], name.text.words()),
                Some(member) => self.names.push_joined(Op::MemberName, &[id, member], name.text.words()),
            }
        }
    }

    /// Declares the variables that the current function has named. Another function that names one gets its own.
    fn declare_locals(&mut self) -> Words {
        let mut out = Words::default();
        for variable in std::mem::take(&mut self.locals) {
            let id = self.id_of(variable);
            self.ids[self.module.declaration(variable)] = None;
            self.declare(&mut out, variable, Some(id));
            let declared = *self.module.declared(variable);
            self.annotate(id, &declared);
            self.state_aliasing(id, variable);
        }
        out
    }

    /// A variable that holds physical pointers must say whether they alias. One that a pass made does not yet.
    fn state_aliasing(&mut self, id: Id, variable: VariableId) {
        let module = &*self.module;
        let element = module.innermost_element(module[variable].content);
        if module.storage_class(element) == Some(StorageClass::PhysicalStorageBuffer)
            && !module.is_decorated(variable, Decoration::AliasedPointer)
            && !module.is_decorated(variable, Decoration::RestrictPointer)
        {
            self.decorations.push(Op::Decorate, &[id, Decoration::AliasedPointer.0]);
        }
    }
}
