//! Parts of values: elements, members and lengths.

use glissa_ir::{Expr, ExprFlags, ExprId, ExprKind, Flags, Length, Modes, Type, TypeId};
use glissa_language::Scalar;
use glissa_spirv::{Id, Op};

use crate::code::places;
use crate::code::places::Place;
use crate::interface::{builtin_variables, descriptor_indexing, heaps};
use crate::module::Module;
use crate::module::marks::Marks;
use crate::types::structs;
use crate::values::conversions;
use crate::walk::Walk;
use crate::{quirks, types};

pub(super) fn element_of(walk: &mut Walk, expr: &Expr, base: ExprId, index: ExprId) -> Place {
    let ir = walk.input.ir;
    walk.code.module.at(expr.at);
    let mut place = walk.place(base);

    let base = &ir[base];
    let types = &ir.types;
    let is_vector = matches!(types[base.ty], Type::Vector(..));
    place.nonuniform |= ir[index].flags.contains(ExprFlags::NONUNIFORM);
    match ir.constant_integer(index) {
        Some(lane) if is_vector => {
            quirks::make_unused_type(walk, base.ty);
            places::push_lanes(&walk.code.module, &mut place, [lane as u32].into_iter());
        }
        Some(number) => {
            // glslang makes a constant index signed, whatever its type in the source.
            let is_wide =
                number > i32::MAX.into() || types.scalar_of(ir[index].ty).is_some_and(|scalar| scalar.bits() == 64);
            let index = walk.code.module.number(if is_wide { Scalar::I64 } else { Scalar::I32 }, number);
            places::push_index(&walk.code.module, &mut place, index);
        }
        None => {
            let value = index_value(walk, index);
            descriptor_indexing::declare_index(&mut walk.code.module, base.ty, &ir[index]);
            if is_vector {
                quirks::make_unused_type(walk, base.ty);
                places::push_component(&walk.code.module, &mut place, value);
            } else {
                places::push_index(&walk.code.module, &mut place, value);
            }
        }
    }
    place
}

/// An index counts as signed, so an unsigned one that may have its top bit set is widened.
fn index_value(walk: &mut Walk, index: ExprId) -> Id {
    let ir = walk.input.ir;
    let value = walk.value(index);
    // Sema refuses a constant that is negative, but `i = -1` is none.
    if matches!(ir[index].kind, ExprKind::Assign(..) | ExprKind::Comma(..)) && is_negative(&walk.code.module, value) {
        walk.code.module.warn(ir[index].span, "this index is always negative");
    }
    let wide = match ir.types.scalar_of(ir[index].ty) {
        Some(Scalar::U8 | Scalar::U16) => walk.code.module.scalar_type(Scalar::U32),
        Some(Scalar::U32) if walk.input.has_mode(Modes::PROMOTE_UINT32_INDICES) => {
            quirks::make_unused_type(walk, TypeId::scalar(Scalar::I64));
            walk.code.module.scalar_type(Scalar::U64)
        }
        _ => return value,
    };
    walk.code.op(Op::UConvert, wide, &[value])
}

fn is_negative(module: &Module, value: Id) -> bool {
    let is_signed = module.result_type(value).is_some_and(|ty| module.find_operand(ty, 1) == Some(1));
    module.op(value) == Op::Constant
        && is_signed
        && module.operands(value).last().is_some_and(|&high| (high as i32) < 0)
}

/// The place of a structure, or of the block that a reference points at.
fn structure_place(walk: &mut Walk, id: ExprId) -> Place {
    let ir = walk.input.ir;
    let mut place = walk.place(id);
    let expr = &ir[id];
    if let Type::Reference(block) = ir.types[expr.ty] {
        // Load the reference, and start a new access chain from it. The memory qualifiers carry over.
        let pointer = walk.load(&mut place, expr);
        let flags = place.flags;
        place = places::pointer_place(&walk.code.module, pointer);
        let qualifiers = walk.code.module.sure(ir.types[block].block);
        place.flags = flags | qualifiers.flags & Flags::MEMORY;
        place.alignment = qualifiers.reference_alignment();
    }
    if let (Type::Struct(block), Some(_)) = (ir.types[expr.ty], &place.heap) {
        heaps::enter_heap_buffer(walk, &mut place, block);
    }

    place
}

pub(super) fn member_of(walk: &mut Walk, expr: &Expr, base: ExprId, index: u32) -> Place {
    let ir = walk.input.ir;
    walk.code.module.at(expr.at);
    let mut place = structure_place(walk, base);
    let (Type::Struct(id) | Type::Reference(id)) = ir.types[ir[base].ty] else { return place };
    let definition = &ir.types[id];
    let qualifiers = &definition.members[index as usize].qualifiers;
    let number = walk.code.module.int(structs::member_number(walk.input, definition, index) as i32);
    places::push_index(&walk.code.module, &mut place, number);
    place.flags |= qualifiers.flags & Flags::MEMORY;
    if place.heap.is_some()
        && heaps::is_heap_buffer(walk.input, expr.ty)
        && let Some(block) = ir.types.struct_id(expr.ty)
    {
        heaps::heap_buffer_type(walk, block);
    }
    // Some members of built-in blocks, such as `gl_ClipDistance`, need their capability only if they are used.
    if let Some(name) = qualifiers.builtin {
        builtin_variables::declare_builtin(&mut walk.code.module, name);
    }
    place
}

/// Lowers a `.length()` that sema could not fold.
pub(super) fn length_of(walk: &mut Walk, expr: &Expr, operand: ExprId) -> Id {
    let ir = walk.input.ir;
    let types = &ir.types;
    let operand_type = ir[operand].ty;
    let result = walk.code.module.sure_or(types.scalar_of(expr.ty), Scalar::I32);
    let unsigned = if result.bits() == 64 { Scalar::U64 } else { Scalar::U32 };
    let length = match (types[operand_type], ir[operand].kind) {
        (Type::CoopMatrix(matrix), _) => {
            let ty = walk.result_type(&ir[operand]);
            let uint = walk.code.module.scalar_type(Scalar::U32);
            if types.coop_matrices[matrix].usage.is_none() {
                // The NV length is a specialization constant. Adding 0 makes it signed, since those have no bit cast.
                let length =
                    walk.code.module.global(Op::SpecConstantOp, uint, &[Op::CooperativeMatrixLengthNV.0.into(), ty]);
                let int = walk.result_type(expr);
                let zero = walk.code.module.int(0);
                return walk.code.module.global(Op::SpecConstantOp, int, &[Op::IAdd.0.into(), length, zero]);
            }
            walk.code.compute(Op::CooperativeMatrixLengthKHR, uint, &[ty])
        }
        (Type::Array(..), ExprKind::Member(block, index)) if types.is_unsized(operand_type) => {
            let mut place = structure_place(walk, block);
            let pointer = walk.code.pointer(&mut place);
            let uint = walk.code.module.scalar_type(unsigned);
            walk.code.module.mark_nonuniform(pointer, place.nonuniform);
            walk.code.op(Op::ArrayLength, uint, &[pointer, index])
        }
        (Type::LongVector(_, length), _) => {
            quirks::make_unused_type(walk, operand_type);
            let length = match length {
                Length::Fixed(count) => walk.code.module.int(count as i32),
                _ => types::size_constant(walk, length, None),
            };
            let ty = walk.result_type(expr);
            return walk.code.op(Op::Bitcast, ty, &[length]);
        }
        (Type::CoopVector(..), _) => {
            let ty = walk.ty(operand_type);
            walk.code.module.length_id(ty)
        }
        (Type::Array(_, length), _) => match types.length(length) {
            Length::Fixed(count) => return walk.code.module.number(result, count.into()),
            Length::Implicit(_) => {
                return walk.code.module.unsupported(expr.span, "the length of an array of descriptors");
            }
            length => types::size_constant(walk, length, None),
        },
        _ => return walk.code.module.unsupported(expr.span, "this length"),
    };
    // SPIR-V's lengths are mostly unsigned, and GLSL's are signed.
    let from = walk.code.module.sure_or(walk.code.module.scalar_of(walk.code.module.type_of(length)), unsigned);
    let ty = walk.result_type(expr);
    conversions::convert(&mut walk.code, length, from, result, ty, Marks::default())
}
