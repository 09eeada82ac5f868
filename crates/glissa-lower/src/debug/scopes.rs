//! NonSemantic.Shader.DebugInfo's descriptions of functions, scopes and variables.

use glissa_ir::{FunctionId, Stmt, Storage, Variable, VariableId};
use glissa_language::{Builtin, Stage};
use glissa_spirv::{DebugInfo, Id, Op, Words, joined};

use crate::code::Code;
use crate::debug;
use crate::debug::descriptions::PUBLIC;
use crate::debug::{descriptions, positions};
use crate::interface::named_constants;
use crate::module::Module;
use crate::walk::Walk;
use crate::walk::functions::Declared;

/// `FlagIsLocal`
const LOCAL: u32 = 4;

/// `FlagIsDefinition`
const DEFINITION: u32 = 8;

fn current_scope(module: &mut Module) -> Id {
    module.debug.scopes.last().copied().unwrap_or_else(|| debug::compilation_unit(module))
}

/// The source, line and column operands for the current position.
fn position_operands(module: &mut Module, column: u32) -> [Id; 3] {
    let position = module.position();
    [debug::source_of(module, position.file), module.uint(position.line), module.uint(column)]
}

/// The description of what a variable or parameter holds.
fn held_type(module: &mut Module, id: Id, is_pointer: bool) -> Id {
    descriptions::description_of(module, if is_pointer { module.pointee_of(id) } else { module.type_of(id) })
}

/// Describes a variable or constant that was just made.
pub fn describe_variable(code: &mut Code, id: Id, variable: &Variable) {
    if !code.module.debug.is_describing() || variable.qualifiers.builtin == Some(Builtin::EnableOpacityMicromapEXT) {
        return;
    }
    let is_pointer = code.module.op(id) == Op::Variable;
    let is_local = matches!(
        variable.qualifiers.storage,
        Storage::Temporary | Storage::Global | Storage::ReadOnly | Storage::Const
    );
    if is_local && !code.module.debug.scopes.is_empty() {
        return describe_local(code, id, variable, is_pointer, None);
    }
    if code.module.is_global(id) {
        describe_global(&mut code.module, id, code.input.names.text(variable.name));
    }
    // The variable has a second name in these stages.
    match (code.input.unit.env.stage, variable.qualifiers.builtin) {
        (Stage::AnyHit | Stage::ClosestHit, Some(Builtin::RayTmaxEXT)) => {
            describe_global(&mut code.module, id, Builtin::HitTEXT.name())
        }
        (Stage::AnyHit | Stage::ClosestHit, Some(Builtin::RayTmaxNV)) => {
            describe_global(&mut code.module, id, Builtin::HitTNV.name())
        }
        _ => {}
    }
}

fn describe_global(module: &mut Module, id: Id, name: &str) {
    let ty = held_type(module, id, module.op(id) == Op::Variable);
    // The set has no way to name a replicated constant.
    let is_replicated =
        matches!(module.op(id), Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT);
    let id = if is_replicated { descriptions::no_description(module) } else { id };
    debug::definition(module, DebugInfo::DebugGlobalVariable, |module| {
        let name = module.string(name);
        joined(
            &joined(&[name, ty], &position_operands(module, 0)),
            &[debug::compilation_unit(module), name, id, module.uint(DEFINITION)],
        )
    });
}

fn describe_local(code: &mut Code, id: Id, variable: &Variable, is_pointer: bool, argument: Option<u32>) {
    let own_type = code.module.type_of(id);
    let ty = match argument {
        Some(_) => descriptions::parameter_description(&mut code.module, own_type),
        None => held_type(&mut code.module, id, is_pointer),
    };
    let local = debug::definition(&mut code.module, DebugInfo::DebugLocalVariable, |module| {
        let name = module.string(module.input.names.text(variable.name));
        let mut operands =
            joined(&joined(&[name, ty], &position_operands(module, 0)), &[current_scope(module), module.uint(LOCAL)]);
        operands.extend(argument.map(|number| module.uint(number)));
        operands
    });
    // The statement takes its id before the empty expression does.
    let statement = code.module.new_id();
    let known = code.module.debug.empty_expression;
    let empty =
        known.unwrap_or_else(|| debug::definition(&mut code.module, DebugInfo::DebugExpression, |_| Words::new()));
    code.module.debug.empty_expression = Some(empty);
    let instruction = if is_pointer { DebugInfo::DebugDeclare } else { DebugInfo::DebugValue };
    debug::statement(code, statement, instruction, &[local, id, empty]);
}

fn has_lexical_blocks(module: &Module) -> bool {
    module.debug.is_describing() && module.input.options.debug.describes_declarations
}

/// With debug information, a variable is made where it is declared rather than where it is first used.
pub fn declare(walk: &mut Walk, variable: VariableId) {
    let ir = walk.input.ir;
    if walk.input.options.debug.describes_declarations && !named_constants::is_computed(walk.input, &ir[variable]) {
        let start = ir.types.struct_of(ir[variable].ty).map(|block| block.start);
        walk.code.module.at(start.filter(|start| !start.is_none()).unwrap_or(ir[variable].span));
        walk.outside_functions(|walk| walk.variable_id(variable));
    }
}

/// `declared` is what the module has for the function `id`.
pub fn describe_function(code: &mut Code, id: FunctionId, declared: &Declared, name: &str) {
    let ir = code.input.ir;
    if !code.module.debug.is_describing() {
        return;
    }
    let function = &ir[id];

    let name = code.module.string(name);
    let ty = descriptions::description_of(&mut code.module, declared.ty);
    let description = debug::definition(&mut code.module, DebugInfo::DebugFunction, |module| {
        let here = position_operands(module, 0);
        joined(&joined(&[name, ty], &here), &[debug::compilation_unit(module), name, module.uint(PUBLIC), here[1]])
    });
    code.module.debug.descriptions.insert(declared.id, description);
    code.module.debug.scopes.push(description);
    for ((number, &parameter), &id) in (1..).zip(&function.parameters).zip(&declared.parameters) {
        let variable = &ir[parameter];
        describe_local(
            code,
            id,
            variable,
            descriptions::is_indirect(&code.module, code.module.type_of(id)),
            Some(number),
        );
    }
    code.module.debug.scopes.pop();
}

pub fn describe_entry_point(code: &mut Code, id: FunctionId, declared: &Declared, name: &str) {
    positions::at_header(&mut code.module, &code.input.ir[id]);
    if !code.module.debug.is_describing() {
        return;
    }
    describe_function(code, id, declared, code.input.options.entry_function.unwrap_or(name));
    let Some(invocation) = code.input.options.invocation else { return };
    debug::definition(&mut code.module, DebugInfo::DebugEntryPoint, |module| {
        let strings =
            [invocation.compiler, invocation.command_line, invocation.working_folder].map(|text| module.string(text));
        joined(&[descriptions::description_of(module, declared.id), debug::compilation_unit(module)], &strings)
    });
}

pub fn enter_function(code: &mut Code, id: FunctionId, declared: &Declared) {
    let ir = code.input.ir;
    positions::at_header(&mut code.module, &ir[id]);
    positions::state_function_line(code, &ir[id]);
    let Some(&description) = code.module.debug.descriptions.get(&declared.id) else { return };
    code.module.debug.scopes.push(description);
    let statement = code.module.new_id();
    debug::statement(code, statement, DebugInfo::DebugFunctionDefinition, &[description, declared.id]);
}

/// Opens a lexical block for braces or a loop.
pub fn enter_scope(module: &mut Module, statement: &Stmt) {
    if !has_lexical_blocks(module) {
        return;
    }
    let span = positions::statement_place(module.input, statement);
    let block = debug::definition(module, DebugInfo::DebugLexicalBlock, |module| {
        joined(&debug::place_operands(module, span), &[current_scope(module)])
    });
    module.debug.scopes.push(block);
    module.debug.is_stale = true;
}

pub fn leave_scope(module: &mut Module) {
    if has_lexical_blocks(module) {
        pop_scope(module);
    }
}

/// Ends a function or a lexical block.
pub fn pop_scope(module: &mut Module) {
    module.debug.is_stale |= module.debug.scopes.pop().is_some();
}
