//! GLSL types into SPIR-V types.

pub mod folded;
mod generic;
mod opaque;
pub mod structs;

use glissa_ir::{
    Expr, ExprKind, Flags, Ir, Length, MatrixOrder, Packing, Qualifiers, Storage, Struct, StructId, Type, TypeId,
    Types, Variable, layout,
};
use glissa_language::{Format, Scalar, SpirvVersion};
use glissa_source::Span;
use glissa_spirv::{Capability, Decoration, Id, Op};
use rustc_hash::FxHashMap;

use crate::debug::{descriptions, positions};
use crate::module::shapes::Spacing;
use crate::quirks;
use crate::walk::{Walk, intrinsics};

/// What tells the SPIR-V types of one structure apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Variant {
    packing: Option<Packing>,
    order: Option<MatrixOrder>,
    referent: Option<StructId>,
    explicit_packing: Option<Packing>,
    is_member_with_order: bool,
}

/// The SPIR-V types that GLSL types have become.
pub struct TypeCache {
    /// By `TypeId`, the types that are the same in every context.
    plain: Vec<Option<Id>>,
    structs: FxHashMap<(StructId, Variant), Id>,
    references: FxHashMap<StructId, Id>,
    large_constants: folded::LargeConstants,
}

impl TypeCache {
    pub fn new(ir: &Ir) -> TypeCache {
        TypeCache {
            plain: vec![None; ir.types.count()],
            structs: FxHashMap::default(),
            references: FxHashMap::default(),
            large_constants: FxHashMap::default(),
        }
    }
}

/// What a SPIR-V type depends on beside the GLSL type.
#[derive(Clone, Copy, Default)]
pub struct Context {
    pub storage: Storage,
    pub flags: Flags,
    /// The explicit layout.
    pub packing: Option<Packing>,
    /// The packing, if the block states it.
    pub explicit_packing: Option<Packing>,
    pub order: Option<MatrixOrder>,
    /// Whether members state their matrix order even without an explicit layout.
    pub shows_order: bool,
    pub format: Option<Format>,
    /// Whether an array without a size is the last member of a buffer, rather than an array of descriptors.
    pub ends_buffer: bool,
    /// Whether a reference is only declared, because the structure that holds it is not complete yet.
    pub forward: bool,
    /// Where the type is spelt. Debug information moves there whenever a specialization constant gives a size.
    pub written: Option<Span>,
    /// Whether a texture is known to hold depths.
    pub is_depth: bool,
    /// The `buffer_reference` block that is being made. Each has its own copies of the structures in it.
    pub referent: Option<StructId>,
}

impl Context {
    pub fn of(qualifiers: &Qualifiers) -> Context {
        let &Qualifiers { storage, flags, format, .. } = qualifiers;
        Context { storage, flags, format, ..Context::default() }
    }

    pub fn variant(&self, types: &Types, definition: &Struct) -> Variant {
        let has_order = self.packing.is_some() || self.shows_order;
        let explicit_packing = match self.explicit_packing {
            Some(packing) if quirks::is_split_by_stated_packing(types, definition) => Some(packing),
            _ => None,
        };
        Variant {
            packing: self.packing,
            order: if has_order { self.order } else { None },
            referent: self.referent,
            explicit_packing,
            is_member_with_order: self.shows_order && self.forward,
        }
    }

    pub fn of_block(qualifiers: &Qualifiers) -> Context {
        let is_laid_out = matches!(qualifiers.storage, Storage::Uniform | Storage::Buffer | Storage::Shared)
            || qualifiers.storage.is_heap()
            || qualifiers.has(Flags::PER_TASK);
        let packing =
            qualifiers.packing.filter(|packing| is_laid_out && !matches!(packing, Packing::Shared | Packing::Packed));
        let explicit_packing = if qualifiers.has(Flags::EXPLICIT_PACKING) { packing } else { None };
        Context { packing, explicit_packing, order: qualifiers.order, ..Context::of(qualifiers) }
    }
}

impl Walk<'_> {
    /// The type of a value.
    pub fn ty(&mut self, ty: TypeId) -> Id {
        match self.type_cache.plain[ty.index()] {
            None => type_in(self, ty, Context::default()),
            Some(known) => known,
        }
    }

    /// The type of an expression's value.
    pub fn result_type(&mut self, expr: &Expr) -> Id {
        if let Some(known) = self.type_cache.plain[expr.ty.index()] {
            return known;
        }
        let written = if self.code.module.debug.is_tracking() { positions::type_place(self.input, expr) } else { None };
        type_in(self, expr.ty, Context { written, ..Context::default() })
    }
}

/// The type of a variable or parameter.
pub fn declared_type(walk: &mut Walk, variable: &Variable) -> Id {
    let Variable { ty, ref qualifiers, span, .. } = *variable;
    if let Some(known) = walk.type_cache.plain[ty.index()] {
        return known;
    }
    let context =
        if walk.input.ir.types.is_block(ty) { Context::of_block(qualifiers) } else { Context::of(qualifiers) };
    type_in(walk, ty, Context { written: Some(span), ..context })
}

pub fn type_in(walk: &mut Walk, ty: TypeId, context: Context) -> Id {
    // A boolean has no size, so a block holds an unsigned integer in its place.
    let stored = |scalar| if scalar == Scalar::Bool && context.packing.is_some() { Scalar::U32 } else { scalar };
    let types = &walk.input.ir.types;
    let id = match types[ty] {
        Type::Error | Type::Void | Type::String | Type::Function => walk.code.module.void_type(),
        Type::Scalar(scalar) => walk.code.module.scalar_type(stored(scalar)),
        Type::Vector(scalar, size) => walk.code.module.vector_of(stored(scalar), size.into()),
        Type::Matrix(scalar, columns, rows) => {
            let column = walk.code.module.vector_of(scalar, rows.into());
            walk.code.module.shared_type(Op::TypeMatrix, &[column, columns.into()])
        }
        Type::Array(element, length) => return array_type(walk, ty, element, length, context),
        Type::Struct(id) => return structs::structure(walk, id, context),
        Type::Reference(id) if context.forward => return structs::declared_reference(walk, id),
        Type::Reference(id) => return structs::reference_type(walk, id),
        Type::Sampler(sampler) => return opaque::sampler_type(&mut walk.code.module, sampler, context),
        Type::Opaque(opaque) => opaque::opaque_type(&mut walk.code.module, opaque),
        Type::LongVector(scalar, length) => {
            return generic::long_vector_type(walk, stored(scalar), length, context.written);
        }
        Type::CoopVector(scalar, length) => {
            walk.code.module.require(Capability::CooperativeVectorNV, "SPV_NV_cooperative_vector");
            return generic::parameterized(walk, Op::TypeVectorIdEXT, scalar, &[length], context.written);
        }
        Type::CoopMatrix(matrix) => {
            return generic::cooperative_matrix_type(walk, types.coop_matrices[matrix], context.written);
        }
        Type::Tensor(scalar, rank) => {
            walk.code.module.require(Capability::TensorsARM, "SPV_ARM_tensors");
            return generic::parameterized(walk, Op::TypeTensorARM, scalar, &[Length::Fixed(rank)], None);
        }
        Type::TensorLayout(list) => {
            return generic::tensor_addressing_type(walk, Op::TypeTensorLayoutNV, &types.parameters[list]);
        }
        Type::TensorView(list) => {
            return generic::tensor_addressing_type(walk, Op::TypeTensorViewNV, &types.parameters[list]);
        }
        Type::Spirv(id) => return intrinsics::intrinsic_type(walk, &types.spirv[id]),
    };
    // Only the arms that do not return get here. Without a packing, their types are the same in every context.
    if context.packing.is_none() {
        walk.type_cache.plain[ty.index()] = Some(id);
    }
    id
}

/// The constant for a size. One that is an expression of specialization constants is computed anew each time.
pub fn size_constant(walk: &mut Walk, length: Length, written: Option<Span>) -> Id {
    let ir = walk.input.ir;
    match ir.types.length(length) {
        Length::Specialized { expr, default } => {
            let id = match ir[expr].kind {
                // The expression is shared by all sizes that name this constant, so its own place says nothing.
                ExprKind::Variable(constant) => {
                    if let Some(span) = written {
                        walk.code.module.at(span);
                    }
                    walk.outside_functions(|walk| walk.variable_id(constant))
                }
                _ => walk.outside_functions(|walk| walk.value(expr)),
            };
            if !walk.code.module.is_constant(id) {
                walk.code.module.unsupported(ir[expr].span, "a size that is looked up by a specialization constant");
            }
            walk.code.module.note_default_size(id, default);
            id
        }
        length => walk.code.module.uint(ir.types.count_of(length).unwrap_or(1)),
    }
}

fn array_type(walk: &mut Walk, ty: TypeId, element: TypeId, length: Length, context: Context) -> Id {
    let types = &walk.input.ir.types;
    // The element type takes its id before the size does.
    let element = type_in(walk, element, Context { ends_buffer: true, ..context });
    // An array of blocks is an array of descriptors, which has no stride.
    let packing = if types.is_block(ty) { None } else { context.packing };
    let stride = packing.map(|packing| layout::extent(types, ty, packing, context.order).stride);
    // Arrays with a stride are never shared, not even with an equal one.
    let id = if types.is_unsized(ty) && !context.storage.is_interface() {
        if !context.ends_buffer {
            walk.code.module.require_until(
                SpirvVersion::V1_5,
                Capability::RuntimeDescriptorArray,
                "SPV_EXT_descriptor_indexing",
            );
        }
        walk.code.module.new_type(Op::TypeRuntimeArray, &[element])
    } else {
        let size = size_constant(walk, length, context.written);
        if stride.is_none() {
            return walk.code.module.shared_type(Op::TypeArray, &[element, size]);
        }
        walk.code.module.new_type(Op::TypeArray, &[element, size])
    };
    descriptions::describe_type(&mut walk.code.module, id);
    if let Some(stride) = stride.filter(|&stride| stride != 0) {
        walk.code.module.decorate(id, &[Decoration::ArrayStride, stride]);
        walk.code.module.note_spacing(id, 0, Spacing { offset: 0, stride });
    }
    id
}
