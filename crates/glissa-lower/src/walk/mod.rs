//! The walk over a stage's tree, in the order that gives the ids.

mod accesses;
mod assignments;
mod conditionals;
mod expressions;
pub mod functions;
pub mod intrinsics;
mod order;
mod selections;
mod statements;

use glissa_ir::Storage;
use glissa_language::Builtin;
use glissa_source::Span;
use glissa_spirv::{Capability, ExecutionMode as Mode, Id, Op};

use crate::code::Code;
use crate::debug;
use crate::debug::scopes;
use crate::input::Input;
use crate::interface::heaps::Heaps;
use crate::interface::variables::Variables;
use crate::interface::{descriptor_indexing, entry_point, modes, named_constants};
use crate::module::narrow_numbers;
use crate::quirks::{Uses, signature};
use crate::types::TypeCache;
use crate::walk::functions::Functions;
use crate::walk::order::Order;

/// The state of the walk over the tree: the code so far, and the ids of the tree's types, variables and functions.
///
/// A function takes a `Walk` only if it may evaluate an expression. Making a type may do so, for an array's size.
pub struct Walk<'a> {
    pub input: &'a Input<'a>,
    pub code: Code<'a>,
    pub type_cache: TypeCache,
    pub variables: Variables,
    pub functions: Functions,
    pub heaps: Heaps,
    pub uses: Uses,
    order: Order,
}

impl<'a> Walk<'a> {
    pub fn new(input: &'a Input<'a>) -> Self {
        Walk {
            input,
            code: Code::new(input),
            type_cache: TypeCache::new(input.ir),
            variables: Variables::new(input.ir, input.unit),
            functions: Functions::default(),
            heaps: Heaps::default(),
            uses: Uses::default(),
            order: Order::default(),
        }
    }
}

/// Lowers a whole stage. The order of the steps decides the ids, and is glslang's.
pub fn stage(walk: &mut Walk) {
    let unit = walk.input.unit;
    let entry = walk.input.entry_function();
    let name = walk.input.options.entry_point.unwrap_or("main");

    debug::open_module(&mut walk.code.module);
    // Every module imports this set, whether or not it uses it.
    walk.code.module.import("GLSL.std.450");

    if entry.is_none() && !walk.input.options.library {
        walk.code.module.unsupported(Span::NONE, "a stage without an entry point");
        return;
    }
    // Declare every function before any body, so that a call can name one that is defined later. The entry point comes
    // first, then any constants of its execution modes, then the other functions.
    let entry_id = entry.map(|entry| functions::declare_function(walk, entry, name));
    modes::execution_modes(walk, entry_id);
    for &function in &unit.functions {
        if Some(function) == entry {
            let declared = functions::declaration_of(&walk.code.module, &walk.functions, function);
            scopes::describe_entry_point(&mut walk.code, function, &declared, name);
        } else {
            functions::declare_function(
                walk,
                function,
                &signature::function_name(walk.input, &walk.input.ir[function]),
            );
        }
    }

    // The initializers of globals run at the start of the entry point.
    if let Some(entry) = entry {
        functions::resume_function(&mut walk.code, &walk.functions, entry);
        global_initializers(walk);
        walk.functions.pause(entry, walk.code.block());
    }
    // The constants that those initializers computed are values of the entry point, which no other function can use.
    let computed = walk.variables.take_computed();
    for &function in &unit.functions {
        if Some(function) == entry {
            walk.variables.recall_computed(&computed);
        }
        functions::define_function(walk, function);
        walk.variables.forget_computed(0);
    }

    remaining_globals(walk, entry_id);

    // What remains depends on the finished code, and takes no ids.
    descriptor_indexing::declare_marked_handles(&mut walk.code.module);
    narrow_numbers::declare_capabilities(&mut walk.code.module);
    entry_point::declare_memory_model(&mut walk.code.module);
    if let Some(id) = entry_id {
        entry_point::declare_entry_point(&mut walk.code.module, &walk.variables, &walk.heaps, id, name);
    }
}

/// Lowers the initializers of globals. With debug information, it also makes every declared global, in source order.
fn global_initializers(walk: &mut Walk) {
    let ir = walk.input.ir;
    let unit = walk.input.unit;
    let is_described = walk.input.options.debug.describes_declarations;
    let globals = if is_described { &unit.globals[..] } else { &[] };
    let mut declared = globals.iter().filter(|&&global| !ir[global].span.is_none()).peekable();
    for initializer in &unit.initializers {
        while let Some(&global) = declared.next_if(|&&global| ir[global].span.position() < initializer.span.position())
        {
            scopes::declare(walk, global);
        }
        statements::statement_list(walk, std::slice::from_ref(initializer));
    }
    declared.for_each(|&global| scopes::declare(walk, global));
}

/// Makes the globals that no code has used. `gl_EnableOpacityMicromapEXT` comes last, with its execution mode.
fn remaining_globals(walk: &mut Walk, entry: Option<Id>) {
    let ir = walk.input.ir;
    let mut switch = None;
    for &variable in &walk.input.unit.globals {
        if ir[variable].qualifiers.builtin == Some(Builtin::EnableOpacityMicromapEXT) {
            switch = Some(variable);
        } else if ir[variable].qualifiers.storage != Storage::Const {
            walk.variable_id(variable);
        } else if !walk.variables.was_computed(variable) && !named_constants::is_computed(walk.input, &ir[variable]) {
            walk.outside_functions(|walk| walk.variable_id(variable));
        }
    }
    if let Some(switch) = switch {
        walk.code.module.require(Capability::RayTracingOpacityMicromapExecutionModeKHR, "SPV_KHR_opacity_micromap");
        let switch = walk.variable_id(switch);
        modes::add_mode(&mut walk.code.module, entry, Op::ExecutionModeId, &[Mode::OpacityMicromapIdKHR, switch]);
    }
}
