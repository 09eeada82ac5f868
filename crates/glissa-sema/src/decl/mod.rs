//! Declarations: types, qualifiers, variables, blocks and functions.

mod arrays;
mod block_layout;
mod blocks;
mod builtin_blocks;
mod functions;
mod generic_types;
mod initializers;
mod intrinsics;
mod io_arrays;
mod layout_ids;
mod layout_rules;
mod layout_table;
mod placement;
mod qualifier_rules;
mod qualifiers;
mod redeclarations;
mod relaxed_uniforms;
mod stage_layout;
mod types;
mod variables;

pub(crate) use functions::Functions;
use glissa_ir::{Qualifiers, Stmt};
use glissa_source::Span;
use glissa_syntax::tree::{Declaration, DeclarationId, DeclarationKind};
pub(crate) use initializers::Specializations;
use layout_table::StageItem;
pub(crate) use placement::Interface;
pub(crate) use types::{MAX_TYPE_DEPTH, Structs};

use crate::checker::Checker;

/// The qualifiers of one declaration.
#[derive(Clone, Default)]
pub(crate) struct Declared {
    pub qualifiers: Qualifiers,
    /// The layout qualifiers that speak of the whole stage, not of what is declared.
    pub stage: Vec<(StageItem, Span)>,
}

impl Checker<'_> {
    /// Appends a `Declare` to `out` for each local variable, and for each global with a run-time initializer.
    pub(crate) fn declaration(&mut self, id: DeclarationId, out: &mut Vec<Stmt>) {
        let Declaration { kind, span } = self.tree[id];
        match kind {
            DeclarationKind::Variables { ty, declarators } => self.variables(ty, declarators, span, out),
            DeclarationKind::Prototype(ref prototype) => self.function_prototype(prototype),
            DeclarationKind::Precision { precision, ty } => self.precision_statement(precision, ty, span),
            DeclarationKind::Block(ref block) => self.block(block),
            DeclarationKind::Qualifiers { qualifiers, names } => {
                let mut declared = self.qualifiers(qualifiers);
                if names.is_empty() {
                    rules!(self, BadQualifier, span;
                        !self.scopes.is_global() => "qualifiers that stand alone belong at file scope";
                    );
                    self.read_as_stage_storage(&mut declared.qualifiers, span);
                    self.standalone_qualifiers(&declared, span);
                } else {
                    self.forbid_stage_items(&declared);
                    names.ids().for_each(|name| self.requalify(&declared.qualifiers, self.tree[name]));
                }
            }
            DeclarationKind::SpirvExecutionMode { by_id, arguments } => self.spirv_execution_mode(by_id, arguments),
        }
    }
}
