//! The shader's own functions: their declarations, their bodies, and calls of them.

use glissa_ir::{Direction, Expr, ExprId, Flags, FunctionId, Inlining, Precision, Storage, Variable};
use glissa_spirv::{
    BlockId, Capability, Decoration, FunctionControl, Id, LinkageType, Op, StorageClass, Words, joined, string_words,
};
use smallvec::SmallVec;

use crate::Lowerer;
use crate::access::Place;
use crate::decorations::Target;
use crate::emit::{Marks, is_relaxed};
use crate::types::Context;

#[derive(Clone, Copy)]
pub struct Declared {
    pub id: Id,
    pub ty: Id,
    pub function: glissa_spirv::FunctionId,
    /// Where the body goes on.
    pub block: BlockId,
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
    pub fn declare_function(&mut self, id: FunctionId, name: &str) {
        let function = &self.ir[id];
        self.at_declaration(function);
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
        self.function = self.module.function();

        self.module.add_to_head(self.function, Op::Function, result, made, &[control, ty]);
        parameters
            .iter()
            .for_each(|&(ty, id)| self.module.add_to_head(self.function, Op::FunctionParameter, ty, id, &[]));
        let block = self.module.new_block();
        self.module.set_entry_block(self.function, block);
        self.enter(block);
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
            self.variables.ids[parameter.index()] = made;
            self.decorate_parameter(made, &self.ir[parameter]);
        }
        self.functions.insert(id, Declared { id: made, ty, function: self.function, block });
        if Some(id) != self.unit.entry_point || self.options.library {
            self.debug_function(id, self.names.text(function.name));
        }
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

    pub fn resume_function(&mut self, id: FunctionId) {
        let Some(&Declared { function, block, ty, .. }) = self.functions.get(&id) else { return };
        self.function = function;
        self.enter(block);
        self.flow.result_type = self.module.operand(ty, 0);
        self.flow.result_precision = self.ir[id].result_qualifiers.precision;
    }

    pub fn define_function(&mut self, id: FunctionId) {
        let function = &self.ir[id];
        self.resume_function(id);
        self.debug_enter_function(id);
        self.body(function.statements());
        if function.statements().iter().any(|statement| self.is_code(statement)) {
            self.at(function.end);
        }
        if self.flow.result_type == self.void_type() {
            self.effect(Op::Return, &[]);
        } else {
            let undefined = self.op(Op::Undef, self.flow.result_type, &[]);
            self.effect(Op::ReturnValue, &[undefined]);
        }
        self.debug_leave_scope();
    }

    /// All arguments are evaluated before any is copied, so `f(i, i++)` passes the new `i` first.
    pub fn call(&mut self, expr: &Expr, id: FunctionId, arguments: &[ExprId]) -> Id {
        let function = &self.ir[id];
        if let Some(instruction) = function.instruction {
            return self.intrinsic_call(expr, function, instruction, arguments);
        }
        let Some(&declared) = self.functions.get(&id) else {
            return self.unsupported(expr.span, "a call of a function without a body");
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
        let mut operands = Words::from_slice(&[declared.id]);
        for (index, (place, argument, parameter)) in passed.iter().enumerate() {
            let ty = self.module.operand(declared.ty, index + 1);
            operands.push(self.argument(place.clone(), argument, parameter, ty));
        }
        let result = self.op(Op::FunctionCall, self.module.operand(declared.ty, 0), &operands);
        self.mark(result, Marks { precision: expr.precision, ..Marks::of(expr).without_contraction() });
        for ((mut place, argument, parameter), &copy) in passed.into_iter().zip(&operands[1..]) {
            if matches!(self.passing(parameter), Passing::Copy(Direction::Out | Direction::InOut)) {
                let value = self.load_pointer(copy, Precision::None);
                self.mark_nonuniform(value, Marks::of(argument).nonuniform);
                self.store(&mut place, argument.ty, value);
            }
        }
        result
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
                    let source = self.module.type_of(value);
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
