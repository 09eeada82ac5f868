//! Turns a syntax tree into a typed unit: names, types, conversions, overloads, constants, precision and the rules of
//! the language. Nothing here knows of SPIR-V ids.
//!
//! What was reported once gets the type [`glissa_ir::TypeId::ERROR`], which every rule accepts, so that one mistake
//! gives one error.
//!
//! A function takes the `Context`, and those owners of state that it needs. Only the walk takes the whole `Checker`.

#[macro_use]
mod report;

mod body;
mod builtins;
mod checker;
mod context;
mod decl;
mod expr;
mod features;
mod fold;
mod interface;
mod other_languages;
mod precise;
mod precision;
mod quirks;
mod record;
mod scopes;

pub use decl::layout_names;
use glissa_ir::{Ir, Modes, Unit};
use glissa_language::Limits;
use glissa_source::{Depth, Diagnostics, Names};
use glissa_syntax::Reader;
pub use record::{Conversion, Entity, Record};

use crate::checker::Checker;
use crate::context::Context;

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    pub limits: &'a Limits,
    /// The function that the stage starts in.
    pub entry_point: &'a str,
    /// Some errors become warnings.
    pub relaxed_errors: bool,
    /// Linking gives missing locations, so they are not an error.
    pub auto_locations: bool,
    /// Linking gives missing bindings, so they are not an error.
    pub auto_bindings: bool,
    /// `set` and `binding` may be as large as SPIR-V allows.
    pub relaxed_binding_limits: bool,
    /// A unit that is analysed with no target will still be compiled to SPIR-V.
    pub legacy: bool,
    /// Structures, and blocks that do not state their packing, place their members as HLSL does.
    pub hlsl_offsets: bool,
}

/// The typed unit. After errors it is still whole, with the error type in the place of what was reported.
pub fn analyze(
    reader: &mut Reader,
    options: &Options,
    names: &mut Names,
    ir: &mut Ir,
    diagnostics: &mut Diagnostics,
    record: Option<&mut Record>,
) -> Unit {
    let directives = reader.directives();
    let tokens = reader.token_count();
    // The ratios are guesses, to size the tables.
    ir.exprs.reserve(tokens / 5 * 3);
    ir.values.reserve(tokens / 6);
    ir.arguments.reserve(tokens / 6);
    ir.variables.reserve(12 + tokens / 20);
    let env = directives.environment;
    let diagnostics = diagnostics.into();
    let mut checker = Checker::new(
        Context {
            directives,
            options,
            env,
            names,
            ir,
            diagnostics,
            record: record.map(Into::into),
            is_in_global_constant: false,
        },
        reader.new_tree(),
    );
    checker.read_parts(reader);
    // The reader stops before a part that needs a larger stack.
    let mut depth = Depth::Shallow;
    while reader.depth() > depth {
        depth = reader.depth();
        if let Err(problem) = depth.run(|| checker.read_parts(reader)) {
            checker.cx.report(problem);
        }
    }
    let unit = checker.finish();
    if unit.layout.modes.contains(Modes::PRECISE) {
        precise::propagate(ir, &unit);
    }
    unit
}
