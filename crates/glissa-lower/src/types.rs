//! GLSL types into SPIR-V types.

use glissa_ir::{
    CoopMatrix, Expr, ExprKind, Flags, Ir, Length, MatrixOrder, Packing, Qualifiers, Storage, Struct, StructId, Type,
    TypeId, Types, Variable, layout,
};
use glissa_language::{Format, Opaque, Scalar, SpirvVersion};
use glissa_source::Span;
use glissa_spirv::{Capability, Decoration, Id, Op, Words};
use rustc_hash::FxHashMap;

use crate::shapes::Spacing;
use crate::{Lowerer, quirks};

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
    pub(crate) structs: FxHashMap<(StructId, Variant), Id>,
    pub(crate) references: FxHashMap<StructId, Id>,
    pub(crate) large_constants: crate::constants::LargeConstants,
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
        Variant {
            packing: self.packing,
            order: self.order.filter(|_| self.packing.is_some() || self.shows_order),
            referent: self.referent,
            explicit_packing: self.explicit_packing.filter(|_| quirks::is_split_by_stated_packing(types, definition)),
            is_member_with_order: self.shows_order && self.forward,
        }
    }

    pub fn of_block(qualifiers: &Qualifiers) -> Context {
        let is_laid_out = matches!(qualifiers.storage, Storage::Uniform | Storage::Buffer | Storage::Shared)
            || qualifiers.storage.is_heap()
            || qualifiers.has(Flags::PER_TASK);
        let packing =
            qualifiers.packing.filter(|packing| is_laid_out && !matches!(packing, Packing::Shared | Packing::Packed));
        let explicit_packing = packing.filter(|_| qualifiers.has(Flags::EXPLICIT_PACKING));
        Context { packing, explicit_packing, order: qualifiers.order, ..Context::of(qualifiers) }
    }
}

impl Lowerer<'_> {
    /// The type of a value.
    pub fn ty(&mut self, ty: TypeId) -> Id {
        match self.types.plain[ty.index()] {
            None => self.type_in(ty, Context::default()),
            Some(known) => known,
        }
    }

    /// The type of an expression's value.
    pub fn result_type(&mut self, expr: &Expr) -> Id {
        match self.types.plain[expr.ty.index()] {
            None => self.type_in(
                expr.ty,
                Context {
                    written: self.debug.is_tracking().then(|| self.type_place(expr)).flatten(),
                    ..Context::default()
                },
            ),
            Some(known) => known,
        }
    }

    /// The type of a variable or parameter.
    pub fn declared_type(&mut self, variable: &Variable) -> Id {
        let Variable { ty, ref qualifiers, span, .. } = *variable;
        if let Some(known) = self.types.plain[ty.index()] {
            return known;
        }
        let context = if self.ir.types.is_block(ty) { Context::of_block(qualifiers) } else { Context::of(qualifiers) };
        self.type_in(ty, Context { written: Some(span), ..context })
    }

    pub fn type_in(&mut self, ty: TypeId, context: Context) -> Id {
        // A boolean has no size, so a block holds an unsigned integer in its place.
        let stored = |scalar| if scalar == Scalar::Bool && context.packing.is_some() { Scalar::U32 } else { scalar };
        let types = &self.ir.types;
        let id = match types[ty] {
            Type::Error | Type::Void | Type::String | Type::Function => self.void_type(),
            Type::Scalar(scalar) => self.scalar_type(stored(scalar)),
            Type::Vector(scalar, size) => self.vector_of(stored(scalar), size.into()),
            Type::Matrix(scalar, columns, rows) => {
                let column = self.vector_of(scalar, rows.into());
                self.shared_type(Op::TypeMatrix, &[column, columns.into()])
            }
            Type::Array(element, length) => return self.array_type(ty, element, length, context),
            Type::Struct(id) => return self.structure(id, context),
            Type::Reference(id) => return self.reference_type(id, context.forward),
            Type::Sampler(sampler) => return self.sampler_type(sampler, context),
            Type::Opaque(opaque) => self.opaque_type(opaque),
            Type::LongVector(scalar, length) => return self.long_vector_type(stored(scalar), length, context.written),
            Type::CoopVector(scalar, length) => {
                self.require(Capability::CooperativeVectorNV, "SPV_NV_cooperative_vector");
                return self.parameterized(Op::TypeVectorIdEXT, scalar, &[length], context.written);
            }
            Type::CoopMatrix(matrix) => {
                return self.cooperative_matrix_type(types.coop_matrices[matrix], context.written);
            }
            Type::Tensor(scalar, rank) => {
                self.require(Capability::TensorsARM, "SPV_ARM_tensors");
                return self.parameterized(Op::TypeTensorARM, scalar, &[Length::Fixed(rank)], None);
            }
            Type::TensorLayout(list) => {
                return self.tensor_addressing_type(Op::TypeTensorLayoutNV, &types.parameters[list]);
            }
            Type::TensorView(list) => {
                return self.tensor_addressing_type(Op::TypeTensorViewNV, &types.parameters[list]);
            }
            Type::Spirv(id) => return self.intrinsic_type(&types.spirv[id]),
        };
        if context.packing.is_none() {
            self.types.plain[ty.index()] = Some(id);
        }
        id
    }

    /// The constant for a size. One that is an expression of specialization constants is computed anew each time.
    pub fn size(&mut self, length: Length, written: Option<Span>) -> Id {
        match self.ir.types.length(length) {
            Length::Specialized { expr, default } => {
                let id = match self.ir[expr].kind {
                    // The expression is shared by all sizes that name this constant, so its own place says nothing.
                    ExprKind::Variable(constant) => {
                        written.into_iter().for_each(|span| self.at(span));
                        self.outside_functions(|this| this.variable_id(constant))
                    }
                    _ => self.outside_functions(|this| this.value(expr)),
                };

                self.note_default_size(id, default);
                id
            }
            length => self.uint(self.ir.types.count_of(length).unwrap_or(1)),
        }
    }

    fn array_type(&mut self, ty: TypeId, element: TypeId, length: Length, context: Context) -> Id {
        let types = &self.ir.types;
        let element = self.type_in(element, Context { ends_buffer: true, ..context });
        let packing = context.packing.filter(|_| !types.is_block(ty));
        let stride = packing.map(|packing| layout::extent(types, ty, packing, context.order).stride);
        // Arrays with a stride are never shared, not even with an equal one.
        let id = if types.is_unsized(ty) && !context.storage.is_interface() {
            if !context.ends_buffer {
                self.require_until(
                    SpirvVersion::V1_5,
                    Capability::RuntimeDescriptorArray,
                    "SPV_EXT_descriptor_indexing",
                );
            }
            self.module.new_type(Op::TypeRuntimeArray, &[element])
        } else {
            let size = self.size(length, context.written);
            if stride.is_none() {
                return self.shared_type(Op::TypeArray, &[element, size]);
            }
            self.module.new_type(Op::TypeArray, &[element, size])
        };
        self.debug_type(id);
        if let Some(stride) = stride.filter(|&stride| stride != 0) {
            self.decorate(id, &[Decoration::ArrayStride, stride]);
            self.note_spacing(id, 0, Spacing { offset: 0, stride });
        }
        id
    }

    fn opaque_type(&mut self, opaque: Opaque) -> Id {
        let op = match opaque {
            Opaque::AtomicUint => {
                self.module.capability(Capability::AtomicStorage);
                return self.scalar_type(Scalar::U32);
            }
            Opaque::AccelerationStructure => {
                if !self.unit.env.stage.is_ray_tracing()
                    && self.unit.extensions.contains(glissa_language::Extension::EXT_ray_query)
                {
                    self.require(Capability::RayQueryKHR, "SPV_KHR_ray_query");
                }
                Op::TypeAccelerationStructureKHR
            }
            Opaque::RayQuery => {
                self.require(Capability::RayQueryKHR, "SPV_KHR_ray_query");
                Op::TypeRayQueryKHR
            }
            Opaque::HitObjectNV => {
                self.require(Capability::ShaderInvocationReorderNV, "SPV_NV_shader_invocation_reorder");
                Op::TypeHitObjectNV
            }
            Opaque::HitObjectEXT => {
                self.require(Capability::ShaderInvocationReorderEXT, "SPV_EXT_shader_invocation_reorder");
                Op::TypeHitObjectEXT
            }
        };
        self.shared_type(op, &[])
    }

    fn long_vector_type(&mut self, scalar: Scalar, length: Length, written: Option<Span>) -> Id {
        if !matches!(length, Length::Fixed(2..=4)) {
            self.require(Capability::LongVectorEXT, "SPV_EXT_long_vector");
        }
        match length {
            Length::Fixed(count) => {
                let component = self.scalar_type(scalar);
                self.shared_type(Op::TypeVector, &[component, count])
            }
            _ => self.parameterized(Op::TypeVectorIdEXT, scalar, &[length], written),
        }
    }

    /// A type whose operands are a component type and constants.
    fn parameterized(&mut self, op: Op, scalar: Scalar, parameters: &[Length], written: Option<Span>) -> Id {
        let mut operands = Words::from_slice(&[self.scalar_type(scalar)]);
        if op != Op::TypeTensorARM {
            self.declare_arithmetic_on(operands[0]);
        }
        for &parameter in parameters {
            operands.push(self.size(parameter, written));
        }
        self.shared_type(op, &operands)
    }

    fn cooperative_matrix_type(&mut self, matrix: CoopMatrix, written: Option<Span>) -> Id {
        let CoopMatrix { scalar, scope, rows, columns, usage } = matrix;
        let Some(usage) = usage else {
            self.require(Capability::CooperativeMatrixNV, "SPV_NV_cooperative_matrix");
            return self.parameterized(Op::TypeCooperativeMatrixNV, scalar, &[scope, rows, columns], written);
        };
        self.require(Capability::CooperativeMatrixKHR, "SPV_KHR_cooperative_matrix");
        match scalar {
            Scalar::BF16 => self.module.capability(Capability::BFloat16CooperativeMatrixKHR),
            Scalar::E5M2 | Scalar::E4M3 => self.module.capability(Capability::Float8CooperativeMatrixEXT),
            _ => {}
        }
        self.parameterized(Op::TypeCooperativeMatrixKHR, scalar, &[scope, rows, columns, usage], written)
    }

    fn tensor_addressing_type(&mut self, op: Op, parameters: &[Length]) -> Id {
        self.require(Capability::TensorAddressingNV, "SPV_NV_tensor_addressing");
        let dimensions = parameters.first().and_then(|&first| self.ir.types.count_of(first)).unwrap_or(0) as usize;
        let mut operands = Words::new();
        for (index, &parameter) in parameters.iter().enumerate().take(dimensions + 2) {
            operands.push(match parameter {
                Length::Fixed(flag) if op == Op::TypeTensorViewNV && index == 1 => self.boolean(flag != 0),
                _ => self.size(parameter, None),
            });
        }
        self.shared_type(op, &operands)
    }
}
