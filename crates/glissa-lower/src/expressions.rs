//! The walk over expressions: places, assignments, chains of operators, and the operators that branch.

use crate::Lowerer;
use crate::access::Place;

use crate::emit::Marks;
use glissa_ir::{
    BinaryOp, Constness, Direction, Expr, ExprFlags, ExprId, ExprKind, Flags, Modes, Precision, SelectionControl,
    Storage, Type, TypeId, UnaryOp,
};
use glissa_language::{Dim, SamplerKind, Scalar, SpirvVersion};
use glissa_spirv::{Capability, Id, Op};
use smallvec::SmallVec;

impl Lowerer<'_> {
    /// Runs `lower` with operations turned into specialization constants, if `expr` is one.
    fn within<T>(&mut self, expr: &Expr, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.specializing;
        self.specializing |= expr.constness == Constness::Specialization;
        let result = lower(self);
        self.specializing = outer;
        result
    }

    pub fn value(&mut self, id: ExprId) -> Id {
        let expr = &self.ir[id];
        match expr.kind {
            ExprKind::Constant(values) => self.folded(expr.ty, values),
            ExprKind::Binary(..) => self.chain(id),
            ExprKind::String(text) => self.string(self.names.text(text)),
            ExprKind::Function(function) => self.functions.get(&function).map_or(0, |declared| declared.id),
            _ => {
                let mut place = self.place(id);
                self.load(&mut place, expr)
            }
        }
    }

    /// The value of one of a list of arguments. A variable that repeats the argument before it is not read again.
    pub fn next_argument(&mut self, arguments: &[ExprId], earlier: &[Id]) -> Id {
        let index = earlier.len();
        match (index.checked_sub(1).map(|before| self.ir[arguments[before]].kind), self.ir[arguments[index]].kind) {
            (Some(ExprKind::Variable(before)), ExprKind::Variable(this))
                if before == this && self.module.op(earlier[index - 1]) != Op::Variable =>
            {
                earlier[index - 1]
            }
            _ => self.value(arguments[index]),
        }
    }

    /// Evaluates an expression, short of reading the variable that it may end in.
    pub fn place(&mut self, id: ExprId) -> Place {
        let expr = &self.ir[id];
        let value = match expr.kind {
            ExprKind::Constant(_) | ExprKind::Binary(..) | ExprKind::String(_) | ExprKind::Function(_) => {
                self.value(id)
            }
            ExprKind::Variable(variable) => {
                self.at(expr.at);
                // A built-in has no precision of its own in desktop GLSL, and takes that of its first use.
                let is_new = self.variables.ids[variable.index()] == 0;
                let place = self.variable_place(variable);

                if is_new && self.ir[variable].qualifiers.precision == Precision::None {
                    self.relax(self.variables.ids[variable.index()], expr.precision);
                }
                return place;
            }
            ExprKind::Index(base, index) => return self.within(expr, |this| this.index(expr, base, index)),
            ExprKind::Member(base, index) => return self.member(expr, base, index),
            ExprKind::Swizzle(base, swizzle) => {
                self.at(expr.at);
                let mut place = self.place(base);
                // The vector's own type is made, although in a block or under a swizzle no value may have it.
                self.ty(self.ir[base].ty);
                self.push_lanes(&mut place, swizzle.lanes().iter().map(|&lane| lane.into()));
                return place;
            }
            ExprKind::Comma(..) => return self.sequence(id),
            ExprKind::Select(condition, yes, no) => return self.select(expr, condition, [yes, no]),
            _ => self.within(expr, |this| this.operation(expr)),
        };
        self.value_place(value)
    }

    fn operation(&mut self, expr: &Expr) -> Id {
        if self.debug.is_tracking {
            self.at(self.expression_place(expr));
        }
        match expr.kind {
            ExprKind::Assign(op, target, source) => self.assign(expr, op, target, source),
            ExprKind::Unary(op, operand) => self.unary(expr, op, operand),
            ExprKind::Convert(operand) => self.conversion(expr, operand),
            ExprKind::Construct(arguments) => self.constructor(expr, &self.ir.arguments[arguments]),
            ExprKind::Call(function, arguments) => self.call(expr, function, &self.ir.arguments[arguments]),
            ExprKind::Builtin(builtin, arguments) => self.builtin_call(expr, builtin, &self.ir.arguments[arguments]),
            ExprKind::Length(array) => self.length(expr, array),
            ExprKind::CopyObject(operand) => {
                let operand = self.value(operand);
                let copy = self.op(Op::CopyObject, self.module.type_of(operand), &[operand]);
                self.mark(copy, Marks::of(expr).without_contraction())
            }
            _ => self.unsupported(expr.span, "this expression"),
        }
    }

    fn sequence(&mut self, mut id: ExprId) -> Place {
        let mut rights = SmallVec::<[ExprId; 4]>::new();
        while let ExprKind::Comma(left, right) = self.ir[id].kind {
            rights.push(right);
            id = left;
        }
        let first = self.place(id);
        rights.into_iter().rev().fold(first, |_, right| self.place(right))
    }

    fn index(&mut self, expr: &Expr, base: ExprId, index: ExprId) -> Place {
        self.at(expr.at);
        let mut place = self.place(base);

        let (base, types) = (&self.ir[base], &self.ir.types);
        let is_vector = matches!(types[base.ty], Type::Vector(..));
        place.nonuniform |= self.ir[index].flags.contains(ExprFlags::NONUNIFORM);
        match self.ir.constant_integer(index) {
            Some(lane) if is_vector => {
                self.ty(base.ty);
                self.push_lanes(&mut place, [lane as u32].into_iter());
            }
            Some(number) => {
                let is_wide = number > i32::MAX.into()
                    || types.scalar_of(self.ir[index].ty).is_some_and(|scalar| scalar.bits() == 64);
                let index = self.number(if is_wide { Scalar::I64 } else { Scalar::I32 }, number);
                self.push_index(&mut place, index);
            }
            None => {
                let mut value = self.value(index);
                self.declare_indexing(base, &self.ir[index]);
                // An index counts as signed, so an unsigned one that may have its top bit set is widened.
                match types.scalar_of(self.ir[index].ty) {
                    Some(Scalar::U8 | Scalar::U16) => {
                        let wide = self.scalar_type(Scalar::U32);
                        value = self.op(Op::UConvert, wide, &[value]);
                    }
                    Some(Scalar::U32) if self.has_mode(Modes::PROMOTE_UINT32_INDICES) => {
                        let [_, wide] = [Scalar::I64, Scalar::U64].map(|scalar| self.scalar_type(scalar));
                        value = self.op(Op::UConvert, wide, &[value]);
                    }
                    _ => {}
                }
                if is_vector {
                    self.ty(base.ty);
                    self.push_component(&mut place, value);
                    return place;
                }

                self.push_index(&mut place, value);
            }
        }
        place
    }

    /// Declares what it takes to choose a descriptor at run time.
    fn declare_indexing(&mut self, array: &Expr, index: &Expr) {
        use Capability as C;
        let types = &self.ir.types;
        let (nonuniform, dynamic) = match types[types.innermost(array.ty)] {
            Type::Sampler(sampler) => match (sampler.kind, sampler.dim) {
                (SamplerKind::Subpass, _) => {
                    (C::InputAttachmentArrayNonUniformIndexing, Some(C::InputAttachmentArrayDynamicIndexing))
                }
                (SamplerKind::Image, Dim::Buffer) => {
                    (C::StorageTexelBufferArrayNonUniformIndexing, Some(C::StorageTexelBufferArrayDynamicIndexing))
                }
                (_, Dim::Buffer) => {
                    (C::UniformTexelBufferArrayNonUniformIndexing, Some(C::UniformTexelBufferArrayDynamicIndexing))
                }
                (SamplerKind::Image, _) => (C::StorageImageArrayNonUniformIndexing, None),
                (SamplerKind::Sampler | SamplerKind::Attachment, _) => return,
                _ => (C::SampledImageArrayNonUniformIndexing, None),
            },
            Type::Struct(id) => match types[id].block.map(|block| block.storage) {
                Some(Storage::Buffer) => (C::StorageBufferArrayNonUniformIndexing, None),
                Some(Storage::Uniform) => (C::UniformBufferArrayNonUniformIndexing, None),
                _ => return,
            },
            _ => return,
        };
        if let Some(capability) = if index.flags.contains(ExprFlags::NONUNIFORM) { Some(nonuniform) } else { dynamic } {
            self.require_until(SpirvVersion::V1_5, capability, "SPV_EXT_descriptor_indexing");
        }
    }

    /// The place of a structure, or of the block that a reference points at.
    fn structure_place(&mut self, id: ExprId) -> Place {
        let (mut place, expr) = (self.place(id), &self.ir[id]);
        if let Type::Reference(block) = self.ir.types[expr.ty] {
            let (pointer, flags) = (self.load(&mut place, expr), place.flags);
            place = self.pointer_place(pointer);
            (place.flags, place.alignment) = (flags, self.reference_alignment(block));
        }
        if let (Type::Struct(block), Some(_)) = (self.ir.types[expr.ty], &place.heap) {
            self.enter_heap_buffer(&mut place, block);
        }

        place
    }

    fn member(&mut self, expr: &Expr, base: ExprId, index: u32) -> Place {
        self.at(expr.at);
        let mut place = self.structure_place(base);
        let (Type::Struct(id) | Type::Reference(id)) = self.ir.types[self.ir[base].ty] else { return place };
        let definition = &self.ir.types[id];
        let qualifiers = &definition.members[index as usize].qualifiers;
        let number = self.int(self.member_number(definition, index) as i32);
        self.push_index(&mut place, number);
        place.flags |= qualifiers.flags & Flags::MEMORY;
        if let Some(block) =
            self.ir.types.struct_id(expr.ty).filter(|_| place.heap.is_some() && self.is_heap_buffer(expr.ty))
        {
            self.heap_buffer_type(block);
        }
        if let Some(name) = qualifiers.builtin {
            self.declare_builtin(name);
        }
        place
    }

    fn length(&mut self, expr: &Expr, operand: ExprId) -> Id {
        let types = &self.ir.types;
        let (operand_type, result) = (self.ir[operand].ty, types.scalar_of(expr.ty).unwrap_or(Scalar::I32));
        let unsigned = if result.bits() == 64 { Scalar::U64 } else { Scalar::U32 };
        let length = match (types[operand_type], self.ir[operand].kind) {
            (Type::CoopMatrix(matrix), _) => {
                let ty = self.result_type(&self.ir[operand]);
                let uint = self.scalar_type(Scalar::U32);
                if types.coop_matrices[matrix].usage.is_none() {
                    let length =
                        self.module.global(Op::SpecConstantOp, uint, &[Op::CooperativeMatrixLengthNV.0.into(), ty]);
                    let (int, zero) = (self.result_type(expr), self.int(0));
                    return self.module.global(Op::SpecConstantOp, int, &[Op::IAdd.0.into(), length, zero]);
                }
                self.compute(Op::CooperativeMatrixLengthKHR, uint, &[ty])
            }
            (Type::Array(..), ExprKind::Member(block, index)) if types.is_unsized(operand_type) => {
                let mut place = self.structure_place(block);
                let (pointer, uint) = (self.pointer(&mut place), self.scalar_type(unsigned));
                self.op(Op::ArrayLength, uint, &[pointer, index])
            }
            (Type::LongVector(_, length), _) => {
                self.ty(operand_type);
                let (length, ty) = (
                    match length {
                        glissa_ir::Length::Fixed(count) => self.int(count as i32),
                        _ => self.size(length, None),
                    },
                    self.result_type(expr),
                );
                return self.op(Op::Bitcast, ty, &[length]);
            }
            (Type::CoopVector(..), _) => {
                let ty = self.ty(operand_type);
                self.module.operand(ty, 1)
            }
            (Type::Array(_, length), _) => match types.length(length) {
                glissa_ir::Length::Fixed(count) => return self.number(result, count.into()),
                glissa_ir::Length::Implicit(_) => {
                    return self.unsupported(expr.span, "the length of an array of descriptors");
                }
                length => self.size(length, None),
            },
            _ => return self.unsupported(expr.span, "this length"),
        };
        let from = self.scalar_of(self.module.type_of(length)).unwrap_or(unsigned);
        let ty = self.result_type(expr);
        self.convert(length, from, result, ty, Marks::default())
    }

    fn assign(&mut self, expr: &Expr, op: Option<BinaryOp>, target: ExprId, source: ExprId) -> Id {
        let mut place = self.place(target);
        let mut value = self.value(source);
        let target = &self.ir[target];
        self.at(expr.at);
        if let Some(op) = op {
            // The chain that the load makes is not kept for the store.
            let old = self.load(&mut place.clone(), target);
            value = self.binary(op, expr, target.ty, old, value);
        }
        self.store(&mut place, target.ty, value);
        value
    }

    fn unary(&mut self, expr: &Expr, op: UnaryOp, operand: ExprId) -> Id {
        let scalar = self.ir.types.scalar_of(expr.ty).unwrap_or(Scalar::I32);
        let step = match op {
            UnaryOp::PreIncrement | UnaryOp::PostIncrement => BinaryOp::Add,
            UnaryOp::PreDecrement | UnaryOp::PostDecrement => BinaryOp::Subtract,
            UnaryOp::Negate | UnaryOp::Not | UnaryOp::Complement => {
                let (operand, ty) = (self.value(operand), self.result_type(expr));
                let op = match op {
                    UnaryOp::Negate if scalar.is_float() => Op::FNegate,
                    UnaryOp::Negate => Op::SNegate,
                    UnaryOp::Not => Op::LogicalNot,
                    _ => Op::Not,
                };
                return self.componentwise_unary(op, ty, operand, Marks::of(expr));
            }
        };
        let mut place = self.place(operand);
        let old = self.load(&mut place, &self.ir[operand]);
        // Unsigned integers step by a signed 1.
        let one = self.number(
            if scalar.is_unsigned() { crate::conversions::integer(scalar.bits(), Scalar::I32) } else { scalar },
            1,
        );
        let new = self.binary(step, expr, expr.ty, old, one);
        place.is_piece = true;
        self.store(&mut place, expr.ty, new);
        if matches!(op, UnaryOp::PreIncrement | UnaryOp::PreDecrement) { new } else { old }
    }

    /// `a + b + c + …` leans to the left, and is walked without recursion however long it is.
    fn chain(&mut self, mut id: ExprId) -> Id {
        let mut links = SmallVec::<[(&Expr, bool, bool); 8]>::new();
        while let expr @ &Expr { kind: ExprKind::Binary(op, left, right), .. } = &self.ir[id] {
            let branches = self.short_circuits(op, right);
            links.push((expr, self.specializing, branches));
            self.specializing |= expr.constness == Constness::Specialization;
            self.at(expr.at);
            if branches {
                self.bool_type();
            }
            id = left;
        }
        let mut value = self.value(id);
        for (expr, outer, branches) in links.into_iter().rev() {
            let ExprKind::Binary(op, left, right) = expr.kind else { continue };
            value = if branches {
                self.short_circuit(op, value, right)
            } else {
                let right = self.value(right);
                self.binary(op, expr, self.ir[left].ty, value, right)
            };
            self.specializing = outer;
        }
        value
    }

    /// Whether `&&` or `||` branches. It does not around a right operand that is cheap and has no effect.
    fn short_circuits(&self, op: BinaryOp, right: ExprId) -> bool {
        use BinaryOp::*;
        if !matches!(op, And | Or) || self.specializing {
            return false;
        }
        let is_leaf = |id: ExprId| match self.ir[id].kind {
            ExprKind::Constant(_) => true,
            ExprKind::Variable(variable) => matches!(
                self.ir[variable].qualifiers.storage,
                Storage::Temporary
                    | Storage::Global
                    | Storage::Const
                    | Storage::ReadOnly
                    | Storage::Uniform
                    | Storage::Parameter(Direction::In | Direction::InOut)
            ),
            _ => false,
        };
        let is_cheap = match self.ir[right].kind {
            ExprKind::Unary(UnaryOp::Not, _) | ExprKind::Convert(_) | ExprKind::Member(..) => true,
            ExprKind::Binary(op, ..) => {
                matches!(op, Equal | NotEqual | Less | Greater | LessEqual | GreaterEqual | Xor)
            }
            ExprKind::Index(_, index) => self.ir.constant(index).is_some(),
            ExprKind::Builtin(builtin, _) => matches!(glissa_builtins::name(builtin), "any" | "all"),
            _ => return !is_leaf(right),
        };
        !(is_cheap && self.ir.operands(right).all(is_leaf))
    }

    fn short_circuit(&mut self, op: BinaryOp, left: Id, right: ExprId) -> Id {
        let (ty, left_block) = (self.bool_type(), self.module.label(self.block));
        let condition = if op == BinaryOp::Or { self.compute(Op::LogicalNot, ty, &[left]) } else { left };
        let selection = self.begin_if(condition, SelectionControl::None);
        let (right, right_block) = (self.value(right), self.module.label(self.block));
        self.end_if(selection);
        self.op(Op::Phi, ty, &[left, left_block, right, right_block])
    }

    fn select(&mut self, expr: &Expr, condition: ExprId, sides: [ExprId; 2]) -> Place {
        let condition = self.value(condition);
        let is_selectable = match self.ir.types[expr.ty] {
            Type::Void => false,
            Type::Scalar(_) | Type::Vector(..) | Type::Reference(_) => true,
            _ => self.version >= SpirvVersion::V1_4,
        };
        let is_free = |side: &ExprId| {
            matches!(self.ir[*side].kind, ExprKind::Variable(_)) || self.ir[*side].constness != Constness::Runtime
        };
        if is_selectable && sides.iter().all(is_free) {
            let value = self.within(expr, |this| this.select_without_branch(expr, condition, sides));
            return self.value_place(value);
        }
        let result = (expr.ty != TypeId::VOID).then(|| {
            let ty = self.selected_type(expr, sides[0]);
            self.temporary(ty, None, expr.precision)
        });
        let mut selection = self.begin_if(condition, SelectionControl::None);
        for (index, side) in sides.into_iter().enumerate() {
            if index == 1 {
                self.begin_else(&mut selection);
            }
            let mut place = self.place(side);
            if let Some(result) = result {
                let value = self.load(&mut place, &self.ir[side]);
                self.store(&mut self.pointer_place(result), expr.ty, value);
            }
        }
        self.end_if(selection);
        result.map_or_else(Place::default, |result| self.pointer_place(result))
    }

    fn select_without_branch(&mut self, expr: &Expr, mut condition: Id, sides: [ExprId; 2]) -> Id {
        let ty = self.result_type(expr);
        let values = sides.map(|side| self.value(side));
        self.at(expr.at);
        if self.version < SpirvVersion::V1_4 && self.is_vector(values[0]) {
            condition = self.widen(condition, ty, Precision::None);
        }
        let [yes, no] = values.map(|value| self.relayout(value, ty));
        self.compute(Op::Select, ty, &[condition, yes, no])
    }
}
