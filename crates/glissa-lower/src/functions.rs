//! The shader's own functions: their declarations, their bodies, and calls of them.

use glissa_ir::{Direction, Expr, ExprId, Flags, FunctionId, Inlining, Precision, Storage, Variable};
use glissa_spirv::{
    BlockId, Capability, Decoration, FunctionControl, Id, LinkageType, Op, StorageClass, Words, joined, string_words,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Lowerer;
use crate::access::Place;
use crate::decorations::Target;
use crate::emit::{Marks, is_relaxed};
use crate::types::Context;

/// What the module has for a function.
#[derive(Clone, Default)]
pub struct Declared {
    pub id: Id,
    pub ty: Id,
    pub parameters: Words,
    function: glissa_spirv::FunctionId,
    /// Where the body goes on.
    block: BlockId,
}

/// The functions that have their ids.
#[derive(Default)]
pub struct Functions {
    declared: FxHashMap<FunctionId, Declared>,
}

impl Functions {
    pub fn get(&self, id: FunctionId) -> Option<&Declared> {
        self.declared.get(&id)
    }

    /// Says where the body of a function is to go on.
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

impl Lowerer<'_> {
    fn passing(&self, parameter: &Variable) -> Passing {
        match parameter.qualifiers.storage {
            _ if self.ir.types.contains_opaque(parameter.ty) => Passing::Original,
            Storage::Parameter(direction) => Passing::Copy(direction),
            _ => Passing::Value,
        }
    }

    pub fn is_passed_by_pointer(&self, parameter: &Variable) -> bool {
        self.passing(parameter) != Passing::Value
    }

    fn parameter_type(&mut self, parameter: &Variable) -> Id {
        let ty = self.declared_type(parameter);
        let class = match self.passing(parameter) {
            Passing::Original => self.storage_class(parameter.ty, &parameter.qualifiers),
            Passing::Copy(_) => StorageClass::Function,
            Passing::Value => return ty,
        };
        self.pointer_type(class, ty)
    }

    /// Gives a function its ids, ahead of all bodies.
    pub fn declare_function(&mut self, id: FunctionId, name: &str) -> Id {
        let function = &self.ir[id];
        self.at_declaration(id);
        let types: Words =
            function.parameters.iter().map(|&parameter| self.parameter_type(&self.ir[parameter])).collect();
        let result = self.type_in(function.result, Context { written: Some(function.span), ..Context::default() });
        let ty = self.shared_type(Op::TypeFunction, &joined(&[result], &types));
        let parameters: SmallVec<[(Id, Id); 8]> = types.iter().map(|&ty| (ty, self.module.new_id())).collect();
        let made = self.module.new_id();
        let control = match function.inlining {
            Inlining::Unspecified => FunctionControl::None,
            Inlining::Inline => FunctionControl::Inline,
            Inlining::DontInline => FunctionControl::DontInline,
        };
        let head = self.module.function();

        self.module.add_to_head(head, Op::Function, result, made, &[control, ty]);
        parameters.iter().for_each(|&(ty, id)| self.module.add_to_head(head, Op::FunctionParameter, ty, id, &[]));
        let block = self.module.new_block();
        self.module.set_entry_block(head, block);
        self.resume(head, block);
        self.name(made, name);
        self.relax(made, function.result_qualifiers.precision);
        if self.options.library {
            let mut operands = Words::from_slice(&[Decoration::LinkageAttributes]);
            string_words(&mut operands, self.names.text(function.name));
            operands.push(LinkageType::Export);
            self.module.capability(Capability::Linkage);
            self.decorate(made, &operands);
        }
        for (&parameter, &(_, made)) in function.parameters.iter().zip(&parameters) {
            self.variables.bind(parameter, made);
            self.decorate_parameter(made, &self.ir[parameter]);
        }
        let declared =
            Declared { id: made, ty, parameters: parameters.iter().map(|it| it.1).collect(), function: head, block };
        if Some(id) != self.entry_function() {
            self.debug_function(id, &declared, self.names.text(function.name));
        }
        self.functions.declared.insert(id, declared);
        made
    }

    #[track_caller]
    pub fn declared(&self, id: FunctionId) -> Declared {
        self.sure(self.functions.get(id).cloned())
    }

    fn decorate_parameter(&mut self, id: Id, parameter: &Variable) {
        let qualifiers = &parameter.qualifiers;
        self.name(id, self.names.text(parameter.name));
        self.relax(id, qualifiers.precision);
        // An array that is passed by value is no pointer, and cannot say anything about aliasing.
        let ty =
            if self.is_passed_by_pointer(parameter) { self.ir.types.innermost(parameter.ty) } else { parameter.ty };
        if matches!(self.ir.types[ty], glissa_ir::Type::Reference(_)) {
            let decoration = match (self.passing(parameter), qualifiers.has(Flags::RESTRICT)) {
                (Passing::Copy(_), true) => Decoration::RestrictPointer,
                (Passing::Copy(_), false) => Decoration::AliasedPointer,
                (_, true) => Decoration::Restrict,
                (_, false) => Decoration::Aliased,
            };
            self.decorate(id, &[decoration]);
        }
        self.decorate_memory(Target::Id(id), qualifiers.flags);
    }

    /// Goes on with the body of a function.
    pub fn resume_function(&mut self, id: FunctionId) -> Declared {
        let declared = self.declared(id);
        self.resume(declared.function, declared.block);
        declared
    }

    pub fn define_function(&mut self, id: FunctionId) {
        let function = &self.ir[id];
        let declared = self.resume_function(id);
        let result = self.operand_of(declared.ty, 0);
        self.flow.expect_result(result, function.result_qualifiers.precision);
        self.debug_enter_function(id, &declared);
        self.body(function.statements());
        if function.statements().iter().any(|statement| self.is_code(statement)) {
            self.at(function.end);
        }
        if result == self.void_type() {
            self.effect(Op::Return, &[]);
        } else {
            let undefined = self.op(Op::Undef, result, &[]);
            self.effect(Op::ReturnValue, &[undefined]);
        }
        self.debug_leave_scope();
    }

    /// All arguments are evaluated before any is copied, so `f(i, i++)` passes the new `i` first.
    pub fn call(&mut self, expr: &Expr, id: FunctionId, arguments: &[ExprId]) -> Option<Id> {
        let function = &self.ir[id];
        if let Some(instruction) = function.instruction {
            return self.intrinsic_call(expr, function, instruction, arguments);
        }
        let Some(&Declared { id: callee, ty: callee_type, .. }) = self.functions.get(id) else {
            return Some(self.unsupported(expr.span, "a call of a function without a body"));
        };
        let mut passed = SmallVec::<[(Place, &Expr, &Variable); 4]>::new();
        for (&argument, &parameter) in arguments.iter().zip(&function.parameters) {
            let place = if self.passing(&self.ir[parameter]) == Passing::Value {
                let value = self.value(argument);
                self.value_place(value)
            } else {
                self.place(argument)
            };
            passed.push((place, &self.ir[argument], &self.ir[parameter]));
        }
        self.at(expr.span.end());
        let mut operands = Words::from_slice(&[callee]);
        for (index, (place, argument, parameter)) in passed.iter().enumerate() {
            let ty = self.operand_of(callee_type, index + 1);
            operands.push(self.argument(place.clone(), argument, parameter, ty));
        }
        let result = self.op(Op::FunctionCall, self.operand_of(callee_type, 0), &operands);
        self.mark(result, Marks { precision: expr.precision, ..Marks::of(expr).without_contraction() });
        for ((mut place, argument, parameter), &copy) in passed.into_iter().zip(&operands[1..]) {
            if matches!(self.passing(parameter), Passing::Copy(Direction::Out | Direction::InOut)) {
                let value = self.load_pointer(copy, Precision::None);
                self.mark_nonuniform(value, Marks::of(argument).nonuniform);
                self.store(&mut place, argument.ty, value);
            }
        }
        Some(result)
    }

    /// The operand for one argument, where `ty` is the parameter's SPIR-V type.
    fn argument(&mut self, mut place: Place, argument: &Expr, parameter: &Variable, ty: Id) -> Id {
        let precision = parameter.qualifiers.precision;
        match self.passing(parameter) {
            Passing::Original if self.is_scattered(&place) => {
                self.unsupported(argument.span, "a handle that is no variable, as an argument,")
            }
            Passing::Original => self.pointer(&mut place),
            Passing::Copy(direction) => {
                let copy = self.temporary(self.contained(ty, 0), Some("param"), precision);
                if direction != Direction::Out {
                    let (value, mut target) = (self.load(&mut place, argument), self.pointer_place(copy));
                    // The pieces of a copy are marked as their source is.
                    let source = self.type_of(value);
                    target.nonuniform = Marks::of(argument).nonuniform
                        && source != target.ty
                        && !self.can_copy_logically(source, target.ty);
                    self.store(&mut target, argument.ty, value);
                }
                copy
            }
            Passing::Value if place.ty == ty && is_relaxed(precision) == is_relaxed(argument.precision) => place.base,
            Passing::Value => {
                let copy = self.temporary(ty, Some("arg"), precision);
                self.store(&mut self.pointer_place(copy), argument.ty, place.base);
                self.load_pointer(copy, precision)
            }
        }
    }
}
