//! Declarations: types, qualifiers, variables, blocks and functions.

pub(crate) mod arrays;
pub(crate) mod blocks;
pub(crate) mod function_table;
pub(crate) mod functions;
pub(crate) mod generic_types;
mod initializers;
mod intrinsics;
mod layout_ids;
pub(crate) mod layout_table;
mod qualifier_rules;
pub(crate) mod qualifiers;
mod relaxed_uniforms;
pub(crate) mod specializations;
pub(crate) mod structs;
pub(crate) mod types;
mod variables;

use glissa_ir::{Flags, Qualifiers, Stmt};
use glissa_source::Span;
use glissa_syntax::tree::{Declaration, DeclarationId, DeclarationKind};
use layout_table::StageItem;
pub use layout_table::layout_names;

use crate::builtins::redeclarations;
use crate::checker::Checker;
use crate::interface::stage_layout;
use crate::precision;
use crate::scopes::Symbol;

/// The qualifiers of one declaration.
#[derive(Clone, Default)]
pub(crate) struct Declared {
    pub qualifiers: Qualifiers,
    /// The layout qualifiers that speak of the whole stage, not of what is declared.
    pub stage: Vec<(StageItem, Span)>,
}

/// Appends a `Declare` to `out` for each local variable, and for each global with a run-time initializer.
pub(crate) fn declaration(checker: &mut Checker, id: DeclarationId, out: &mut Vec<Stmt>) {
    let Declaration { kind, span } = checker.tree[id];
    match kind {
        DeclarationKind::Variables { ty, declarators } => variables::declare(checker, ty, declarators, span, out),
        DeclarationKind::Prototype(ref prototype) => functions::function_prototype(checker, prototype),
        DeclarationKind::Precision { precision, ty } => precision::precision_statement(checker, precision, ty, span),
        DeclarationKind::Block(ref block) => blocks::declare(checker, block),
        DeclarationKind::Qualifiers { qualifiers, names } => {
            let mut declared = qualifiers::read(checker, qualifiers);
            if names.is_empty() {
                rules!(checker.cx, BadQualifier, span;
                    !checker.scopes.is_global() => "qualifiers that stand alone belong at file scope";
                );
                qualifiers::read_as_stage_storage(&checker.cx, &mut declared.qualifiers, span);
                stage_layout::standalone_qualifiers(checker, &declared, span);
            } else if let [name] = checker.tree[names]
                && let Some(Symbol::Type(ty)) = checker.scopes.get(name.name)
                && !declared.qualifiers.has(Flags::BUFFER_REFERENCE)
            {
                // The parser cannot tell `const Light;` from `invariant color;`.
                variables::declare_nothing(checker, declared, ty, span);
            } else {
                layout_ids::forbid_stage_items(&checker.cx, &declared);
                for name in names.ids() {
                    redeclarations::requalify(checker, &declared.qualifiers, checker.tree[name]);
                }
            }
        }
        DeclarationKind::SpirvExecutionMode { by_id, arguments } => {
            intrinsics::spirv_execution_mode(checker, by_id, arguments)
        }
    }
}
