//! The shader's own functions: their declarations, their bodies, and calls of them.

use glissa_ir::{Direction, Expr, ExprId, Flags, FunctionId, Inlining, Precision, Storage, Variable};
use glissa_spirv::{
    BlockId, Capability, Decoration, FunctionControl, Id, LinkageType, Op, StorageClass, Words, joined, string_words,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::code::places::Place;
use crate::code::{Code, places, stores};
use crate::debug::{positions, scopes};
use crate::input::Input;
use crate::interface::{decorations, storage};
use crate::module::Module;
use crate::module::marks::{Marks, is_relaxed};
use crate::types;
use crate::types::Context;
use crate::walk::{Walk, intrinsics, statements};

/// What the module has for a function.
#[derive(Clone, Default)]
pub struct Declared {
    pub id: Id,
    pub ty: Id,
    pub parameters: Words,
    function: glissa_spirv::FunctionId,
    /// The block where the body continues.
    block: BlockId,
}

/// The functions that have been declared in the module.
#[derive(Default)]
pub struct Functions {
    declared: FxHashMap<FunctionId, Declared>,
}

impl Functions {
    pub fn get(&self, id: FunctionId) -> Option<&Declared> {
        self.declared.get(&id)
    }

    /// Records the block where the body of a function will continue.
    pub fn pause(&mut self, id: FunctionId, block: BlockId) {
        self.declared.entry(id).and_modify(|declared| declared.block = block);
    }
}

/// How an argument reaches a parameter.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Passing {
    /// A pointer to the argument itself.
    Original,
    /// A pointer to a copy.
    Copy(Direction),
    Value,
}

fn passing_of(input: &Input, parameter: &Variable) -> Passing {
    match parameter.qualifiers.storage {
        _ if input.ir.types.contains_opaque(parameter.ty) && !parameter.qualifiers.has(Flags::BY_VALUE) => {
            Passing::Original
        }
        Storage::Parameter(direction) => Passing::Copy(direction),
        _ => Passing::Value,
    }
}

pub fn is_passed_by_pointer(input: &Input, parameter: &Variable) -> bool {
    passing_of(input, parameter) != Passing::Value
}

fn parameter_type(walk: &mut Walk, parameter: &Variable) -> Id {
    let ty = types::declared_type(walk, parameter);
    let class = match passing_of(walk.input, parameter) {
        Passing::Original => storage::storage_class(&mut walk.code.module, parameter.ty, &parameter.qualifiers),
        Passing::Copy(_) => StorageClass::Function,
        Passing::Value => return ty,
    };
    walk.code.module.pointer_type(class, ty)
}

/// Gives a function its ids, ahead of all bodies.
pub(super) fn declare_function(walk: &mut Walk, id: FunctionId, name: &str) -> Id {
    let ir = walk.input.ir;
    let function = &ir[id];
    positions::at_declaration(&mut walk.code.module, id);
    // Ids are taken in glslang's order: parameter types, result type, function type, parameters, function, first block.
    let types: Words = function.parameters.iter().map(|&parameter| parameter_type(walk, &ir[parameter])).collect();
    let result = types::type_in(walk, function.result, Context { written: Some(function.span), ..Context::default() });
    let ty = walk.code.module.shared_type(Op::TypeFunction, &joined(&[result], &types));
    let parameters: SmallVec<[(Id, Id); 8]> = types.iter().map(|&ty| (ty, walk.code.module.new_id())).collect();
    let made = walk.code.module.new_id();
    let control = match function.inlining {
        Inlining::Unspecified => FunctionControl::None,
        Inlining::Inline => FunctionControl::Inline,
        Inlining::DontInline => FunctionControl::DontInline,
    };
    let head = walk.code.module.function();

    walk.code.module.add_to_head(head, Op::Function, result, made, &[control, ty]);
    for &(ty, id) in &parameters {
        walk.code.module.add_to_head(head, Op::FunctionParameter, ty, id, &[]);
    }
    let block = walk.code.module.new_block();
    walk.code.module.set_entry_block(head, block);
    walk.code.resume(head, block);
    walk.code.module.name(made, name);
    walk.code.module.relax(made, function.result_qualifiers.precision);
    if walk.input.options.library {
        let mut operands = Words::from_slice(&[Decoration::LinkageAttributes]);
        string_words(&mut operands, walk.input.names.text(function.name));
        operands.push(LinkageType::Export);
        walk.code.module.capability(Capability::Linkage);
        walk.code.module.decorate(made, &operands);
    }
    for (&parameter, &(_, made)) in function.parameters.iter().zip(&parameters) {
        walk.variables.bind(parameter, made);
        decorate_parameter(&mut walk.code.module, made, &ir[parameter]);
    }
    let declared =
        Declared { id: made, ty, parameters: parameters.iter().map(|it| it.1).collect(), function: head, block };
    // The entry point is described later, after the execution modes.
    if Some(id) != walk.input.entry_function() {
        scopes::describe_function(&mut walk.code, id, &declared, walk.input.names.text(function.name));
    }
    walk.functions.declared.insert(id, declared);
    made
}

#[track_caller]
pub(super) fn declaration_of(module: &Module, functions: &Functions, id: FunctionId) -> Declared {
    module.sure(functions.get(id).cloned())
}

fn decorate_parameter(module: &mut Module, id: Id, parameter: &Variable) {
    let ir = module.input.ir;
    let qualifiers = &parameter.qualifiers;
    module.name(id, module.input.names.text(parameter.name));
    module.relax(id, qualifiers.precision);
    // An array that is passed by value is no pointer, and cannot say anything about aliasing.
    let ty =
        if is_passed_by_pointer(module.input, parameter) { ir.types.innermost(parameter.ty) } else { parameter.ty };
    if matches!(ir.types[ty], glissa_ir::Type::Reference(_)) {
        let decoration = match (passing_of(module.input, parameter), qualifiers.has(Flags::RESTRICT)) {
            (Passing::Copy(_), true) => Decoration::RestrictPointer,
            (Passing::Copy(_), false) => Decoration::AliasedPointer,
            (_, true) => Decoration::Restrict,
            (_, false) => Decoration::Aliased,
        };
        module.decorate(id, &[decoration]);
    }
    decorations::decorate_declared_memory(module, id, parameter);
}

/// Makes a declared function the current one, at the block where its body continues.
pub(super) fn resume_function(code: &mut Code, functions: &Functions, id: FunctionId) -> Declared {
    let declared = declaration_of(&code.module, functions, id);
    code.resume(declared.function, declared.block);
    declared
}

pub(super) fn define_function(walk: &mut Walk, id: FunctionId) {
    let function = &walk.input.ir[id];
    let declared = resume_function(&mut walk.code, &walk.functions, id);
    let result = walk.code.module.return_type(declared.ty);
    walk.code.flow.expect_result(result, function.result_qualifiers.precision);
    scopes::enter_function(&mut walk.code, id, &declared);
    statements::statement_list(walk, function.statements());
    if function.statements().iter().any(|statement| statements::is_code(walk.input, statement)) {
        walk.code.module.at(function.end);
    }
    // The last block needs a terminator even if the source has no `return` there.
    if result == walk.code.module.void_type() {
        walk.code.effect(Op::Return, &[]);
    } else {
        let undefined = walk.code.op(Op::Undef, result, &[]);
        walk.code.effect(Op::ReturnValue, &[undefined]);
    }
    scopes::pop_scope(&mut walk.code.module);
}

/// Lowers a call of one of the shader's own functions. All arguments are evaluated before any is copied in. The
/// exception is an argument that a later one may change, which is loaded at once.
pub(super) fn call_function(walk: &mut Walk, expr: &Expr, id: FunctionId, arguments: &[ExprId]) -> Option<Id> {
    let ir = walk.input.ir;
    let function = &ir[id];
    if let Some(instruction) = function.instruction {
        return intrinsics::intrinsic_call(walk, expr, function, instruction, arguments);
    }
    let Some(&Declared { id: callee, ty: callee_type, .. }) = walk.functions.get(id) else {
        return Some(walk.code.module.unsupported(expr.span, "a call of a function without a body"));
    };
    // First, evaluate the arguments from left to right.
    let mut passed = SmallVec::<[(Place, Option<Id>, &Expr, &Variable); 4]>::new();
    let overwritten = walk.order.overwritten(ir, arguments);
    for ((&argument, &parameter), is_overwritten) in arguments.iter().zip(&function.parameters).zip(overwritten) {
        let passing = passing_of(walk.input, &ir[parameter]);
        let mut place = if passing == Passing::Value {
            let value = walk.value(argument);
            places::value_place(&walk.code.module, value)
        } else {
            walk.place(argument)
        };
        let is_read = matches!(passing, Passing::Copy(Direction::In | Direction::InOut));
        let early = (is_read && is_overwritten).then(|| walk.load(&mut place, &ir[argument]));
        passed.push((place, early, &ir[argument], &ir[parameter]));
    }
    // Second, copy them into the temporaries that are passed, and call.
    walk.code.module.at(expr.span.end());
    let mut operands = Words::from_slice(&[callee]);
    for (index, (place, early, argument, parameter)) in passed.iter().enumerate() {
        let ty = walk.code.module.operand(callee_type, index + 1);
        let place = early.map_or_else(|| place.clone(), |value| places::value_place(&walk.code.module, value));
        operands.push(pass_argument(walk, place, argument, parameter, ty));
    }
    let result = walk.code.op(Op::FunctionCall, walk.code.module.return_type(callee_type), &operands);
    walk.code.module.mark(result, Marks { precision: expr.precision, ..Marks::of(expr).without_contraction() });
    // Last, copy the `out` and `inout` temporaries back to their arguments.
    for ((mut place, _, argument, parameter), &copy) in passed.into_iter().zip(&operands[1..]) {
        if matches!(passing_of(walk.input, parameter), Passing::Copy(Direction::Out | Direction::InOut)) {
            let value = walk.code.load_pointer(copy, Precision::None);
            walk.code.module.mark_nonuniform(value, Marks::of(argument).nonuniform);
            walk.code.store(&mut place, argument.ty, value);
        }
    }
    Some(result)
}

/// The operand for one argument, where `ty` is the parameter's SPIR-V type.
fn pass_argument(walk: &mut Walk, mut place: Place, argument: &Expr, parameter: &Variable, ty: Id) -> Id {
    let precision = parameter.qualifiers.precision;
    match passing_of(walk.input, parameter) {
        Passing::Original if places::is_scattered(&place) => {
            walk.code.module.unsupported(argument.span, "a handle that is no variable, as an argument,")
        }
        Passing::Original => {
            let is_part = place.depth() > 0;
            let pointer = walk.code.pointer(&mut place);
            match walk.code.module.storage_class_of(pointer) {
                // Only a whole variable can be passed, and these cannot be copied to one.
                StorageClass::Private if is_part => {
                    let what = "an element of an array of ray queries or hit objects, as an argument,";
                    walk.code.module.unsupported(argument.span, what)
                }
                StorageClass::AtomicCounter if is_part => {
                    walk.code
                        .module
                        .warn(argument.span, "SPIR-V cannot pass an element of an array of atomic counters");
                    pointer
                }
                _ => {
                    if place.ty != walk.code.module.contained(ty, 0) {
                        let what = "SPIR-V needs this argument to have the very type of its parameter, format included";
                        walk.code.module.warn(argument.span, what);
                    }
                    pointer
                }
            }
        }
        Passing::Copy(direction) => {
            let copy = walk.code.temporary(walk.code.module.contained(ty, 0), Some("param"), precision);
            if direction != Direction::Out {
                let value = walk.load(&mut place, argument);
                let mut target = places::pointer_place(&walk.code.module, copy);
                // The pieces of a copy are marked as their source is.
                let source = walk.code.module.type_of(value);
                target.nonuniform = Marks::of(argument).nonuniform
                    && source != target.ty
                    && !stores::can_copy_logically(&walk.code.module, source, target.ty);
                walk.code.store(&mut target, argument.ty, value);
            }
            copy
        }
        Passing::Value if place.ty == ty && is_relaxed(precision) == is_relaxed(argument.precision) => place.base,
        // A value of another layout or precision is converted by a store and a load.
        Passing::Value => {
            let copy = walk.code.temporary(ty, Some("arg"), precision);
            walk.code.store(&mut places::pointer_place(&walk.code.module, copy), argument.ty, place.base);
            walk.code.load_pointer(copy, precision)
        }
    }
}
