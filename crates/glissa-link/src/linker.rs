//! How linking names globals and reports errors.

use glissa_ir::{Ir, Storage, Struct, VariableId};
use glissa_source::{Code, Diagnostic, Diagnostics, Name, Names, Span};

use crate::Options;

/// For the steps that need all of these. Any other function takes only what it reads or changes.
pub struct Linker<'a> {
    pub options: &'a Options<'a>,
    pub ir: &'a mut Ir,
    pub names: &'a mut Names,
    pub diagnostics: &'a mut Diagnostics,
}

/// A link error belongs to no one line; its labels show the places.
pub fn error(code: Code, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(code, Span::NONE, message)
}

/// Says that two declarations of the global `id` differ in `what`. The caller labels the two places.
pub fn declarations_differ(ir: &Ir, names: &Names, id: VariableId, what: &str) -> Diagnostic {
    error(Code::LinkMismatch, format!("two declarations of `{}` differ in {what}", title(ir, names, id)))
}

pub fn label_both(problem: Diagnostic, earlier: Span, later: Span) -> Diagnostic {
    problem.label(later, "declared here").label(earlier, "and here")
}

/// The block that a variable is an instance of, or an array of instances.
pub fn block_of(ir: &Ir, id: VariableId) -> Option<&Struct> {
    ir.types.struct_of(ir[id].ty).filter(|definition| definition.block.is_some())
}

/// What makes globals of different units the same thing.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Identity {
    Variable(Name),
    /// Each kind of interface has its own block names.
    Block(Name, Storage),
}

pub fn identity(ir: &Ir, id: VariableId) -> Identity {
    let variable = &ir[id];
    match block_of(ir, id) {
        Some(block) => Identity::Block(block.name, variable.qualifiers.storage),
        None => Identity::Variable(variable.name),
    }
}

/// The name of a variable, or that of its block.
pub fn title<'n>(ir: &Ir, names: &'n Names, id: VariableId) -> &'n str {
    let (Identity::Variable(name) | Identity::Block(name, _)) = identity(ir, id);
    names.text(name)
}

/// Whether it is a built-in variable or block. Those that `--legacy` has made ordinary keep their names, and are not.
pub fn is_builtin(ir: &Ir, id: VariableId) -> bool {
    let first = ir.types.struct_of(ir[id].ty).and_then(|block| block.members.first());
    ir[id].qualifiers.builtin.is_some() || first.is_some_and(|member| member.qualifiers.builtin.is_some())
}
