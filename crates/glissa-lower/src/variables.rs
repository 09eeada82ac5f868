//! Variables and named constants: storage classes, decorations, and the entry point's interface.

use crate::Lowerer;
use crate::access::Place;
use crate::builtin_variables::Mention;
use crate::decorations::Target;
use crate::shapes::{FLOAT16, INT8, INT16};
use crate::types::Context;
use glissa_ir::{
    ExprKind, Flags, Ir, Modes, Precision, Qualifiers, Slot, Storage, Type, TypeId, Value, Variable, VariableId,
};
use glissa_language::{Extension, Opaque, SamplerKind, Scalar, SpirvVersion};
use glissa_source::Name;
use glissa_spirv::{Capability, Decoration, Id, Op, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};

pub struct Known {
    /// By `VariableId`: a pointer, or the value of a constant or a `const` parameter.
    pub ids: Vec<Id>,
    pub interface: BTreeSet<Id>,
    /// The variables that functions other than the entry point name, once that is asked for.
    named_by_callees: Option<FxHashSet<Name>>,
    /// The variables that are arguments of the shader's own functions, once that is asked for.
    passed: Option<FxHashSet<VariableId>>,
    /// The constants whose values instructions compute, such as `table[N]` for a specialization constant `N`.
    pub computed: Vec<VariableId>,
    /// The variable for each ray tracing built-in, which may have several names.
    pub ray_builtins: FxHashMap<u32, VariableId>,
    /// Payloads, callable data and hit object attributes, by storage and location.
    pub located: FxHashMap<(Storage, u32), VariableId>,
}

impl Known {
    pub fn new(ir: &Ir) -> Known {
        Known {
            ids: vec![0; ir.variables.len()],
            interface: BTreeSet::new(),
            named_by_callees: None,
            passed: None,
            computed: Vec::new(),
            ray_builtins: FxHashMap::default(),
            located: FxHashMap::default(),
        }
    }
}

impl Lowerer<'_> {
    /// A variable of the current function.
    pub fn local(&mut self, ty: Id, name: Option<&str>, precision: Precision, initializer: Option<Id>) -> Id {
        let pointer = self.pointer_type(StorageClass::Function, ty);
        let id = self.module.new_id();
        let operands = [StorageClass::Function, initializer.unwrap_or(0)];
        self.module.local(
            self.function,
            Op::Variable,
            pointer,
            id,
            &operands[..1 + usize::from(initializer.is_some())],
        );
        if let Some(name) = name {
            self.name(id, name);
        }
        self.relax(id, precision)
    }

    /// A variable that the source does not have.
    pub fn temporary(&mut self, ty: Id, name: Option<&str>, precision: Precision) -> Id {
        if self.holds_references(ty) {
            let id = self.local(ty, name, precision, None);
            self.decorate(id, &[Decoration::AliasedPointer]);
            return id;
        }
        self.local(ty, name, precision, None)
    }

    /// The id of a variable, which is made at its first mention.
    pub fn variable_id(&mut self, id: VariableId) -> Id {
        self.variable_in(id, Context::default())
    }

    /// The same, with what the mention says about the variable's type.
    pub fn variable_in(&mut self, id: VariableId, mention: Context) -> Id {
        if self.variables.ids[id.index()] == 0 {
            let variable = &self.ir[id];
            if crate::heaps::is_in_heap(&variable.qualifiers) {
                return self.heap_variable(variable);
            }
            if let Some(twin) = self.builtin_twin(id) {
                self.variables.ids[id.index()] = twin;
                return twin;
            }
            let made = if variable.qualifiers.storage == Storage::Const {
                self.named_constant(variable)
            } else {
                self.new_variable(variable, mention)
            };
            if variable.qualifiers.storage == Storage::Const && !self.is_constant(made) {
                self.variables.computed.push(id);
            }
            self.decorate_variable(made, variable);
            self.variables.ids[id.index()] = made;
        }
        self.variables.ids[id.index()]
    }

    /// After a branch, forgets the constants that were computed within it; `kept` is how many there were before.
    pub fn forget_computed(&mut self, kept: usize) {
        let Known { ids, computed, .. } = &mut self.variables;
        computed.drain(kept.min(computed.len())..).for_each(|constant| ids[constant.index()] = 0);
    }

    /// Whether only instructions in a function can give a constant's value.
    pub fn is_computed(&self, variable: &Variable) -> bool {
        let mut pending = Vec::from_iter(variable.value.filter(|_| variable.qualifiers.has(Flags::SPECIALIZATION)));
        while let Some(expr) = pending.pop() {
            if matches!(self.ir[expr].kind, ExprKind::Index(_, index) if self.ir.constant(index).is_none()) {
                return true;
            }
            pending.extend(self.ir.operands(expr));
        }
        false
    }

    pub fn variable_place(&mut self, id: VariableId) -> Place {
        if crate::heaps::is_in_heap(&self.ir[id].qualifiers) {
            return self.heap_place(id);
        }
        let (made, variable) = (self.variable_id(id), &self.ir[id]);
        let is_value = match self.module.op(made) {
            Op::Variable => false,
            Op::FunctionParameter => !self.is_passed_by_pointer(variable),
            _ => true,
        };
        let mut place = if is_value { self.value_place(made) } else { self.pointer_place(made) };
        if variable.qualifiers.builtin.is_some() {
            place = self.adapt_builtin(variable, place);
        }
        place.flags = variable.qualifiers.flags & Flags::MEMORY;
        if variable.qualifiers.builtin.is_some_and(|name| self.is_volatile_builtin(name)) {
            place.flags |= Flags::VOLATILE;
        }
        if variable.qualifiers.storage == Storage::Shared {
            place.flags |= Flags::WORKGROUP_COHERENT;
        }
        place
    }

    pub fn local_size_constants(&mut self) -> [Id; 3] {
        let layout = &self.unit.layout;
        [0, 1, 2].map(|axis| {
            let size = layout.local_size[axis].unwrap_or(1);
            let Some(number) = layout.local_size_ids[axis] else { return self.uint(size) };
            let id = self.specialization_constant(Scalar::U32, Value::Uint(size.into()));
            self.decorate(id, &[Decoration::SpecId, number]);
            id
        })
    }

    fn named_constant(&mut self, variable: &Variable) -> Id {
        let qualifiers = &variable.qualifiers;
        if qualifiers.builtin == Some("gl_WorkGroupSize") && self.unit.layout.local_size_ids != [None; 3] {
            let sizes = self.local_size_constants();
            let ty = self.vector_of(Scalar::U32, 3);
            let id = self.composite_constant(ty, &sizes);
            self.debug_variable(id, variable);
            return id;
        }
        let Some(value) = variable.value else { return self.unsupported(variable.span, "a constant without a value") };
        if !qualifiers.has(Flags::SPECIALIZATION) {
            let id = self.constant(variable.ty, &mut self.ir.constant(value).unwrap_or_default());
            self.debug_variable(id, variable);
            return id;
        }
        let id = match (self.ir.constant(value), self.ir.types[variable.ty]) {
            (Some(&[default]), Type::Scalar(scalar)) => self.specialization_constant(scalar, default),
            _ => {
                let outer = std::mem::replace(&mut self.specializing, true);
                let id = self.value(value);
                self.specializing = outer;
                id
            }
        };
        self.declare_arithmetic_on(self.module.type_of(id));
        self.debug_variable(id, variable);
        if variable.used || qualifiers.builtin != Some("gl_EnableOpacityMicromapEXT") {
            self.name(id, self.names.text(variable.name));
        }
        id
    }

    pub fn storage_class(&mut self, ty: TypeId, qualifiers: &Qualifiers) -> u32 {
        let types = &self.ir.types;
        let innermost = types[types.innermost(ty)];
        let is_parameter = matches!(qualifiers.storage, Storage::Parameter(_) | Storage::ReadOnly);
        match (qualifiers.storage, innermost) {
            (_, Type::Opaque(Opaque::RayQuery | Opaque::HitObjectNV | Opaque::HitObjectEXT)) => StorageClass::Private,
            _ if is_parameter && qualifiers.has(Flags::SPIRV_BY_REFERENCE) => StorageClass::Function,
            (Storage::In, _) => StorageClass::Input,
            (Storage::Out, _) => StorageClass::Output,
            (Storage::Spirv(class), _) => class,
            _ if qualifiers.storage == Storage::TileImage
                || types.sampler_of(ty).is_some_and(|sampler| sampler.kind == SamplerKind::Attachment) =>
            {
                self.require(Capability::TileImageColorReadAccessEXT, "SPV_EXT_shader_tile_image");
                StorageClass::TileImageEXT
            }
            _ if qualifiers.has(Flags::TILE_ATTACHMENT) => {
                self.require(Capability::TileShadingQCOM, "SPV_QCOM_tile_shading");
                StorageClass::TileAttachmentQCOM
            }
            (_, Type::Opaque(Opaque::AtomicUint)) => StorageClass::AtomicCounter,
            _ if !types.is_block(ty) && types.contains_opaque(ty) => StorageClass::UniformConstant,
            _ if qualifiers.has(Flags::SHADER_RECORD) => StorageClass::ShaderRecordBufferKHR,
            _ if qualifiers.has(Flags::PUSH_CONSTANT) => StorageClass::PushConstant,
            (Storage::Buffer, _) if self.uses_storage_buffers() => {
                self.extension_until(SpirvVersion::V1_3, "SPV_KHR_storage_buffer_storage_class");
                StorageClass::StorageBuffer
            }
            (Storage::Uniform | Storage::Buffer, _) if types.is_block(ty) => StorageClass::Uniform,
            (Storage::Uniform | Storage::Buffer | Storage::ResourceHeap | Storage::SamplerHeap, _) => {
                StorageClass::UniformConstant
            }
            (Storage::Shared, _) => {
                if types.is_block(ty) {
                    self.require(
                        Capability::WorkgroupMemoryExplicitLayoutKHR,
                        "SPV_KHR_workgroup_memory_explicit_layout",
                    );
                }
                StorageClass::Workgroup
            }
            (Storage::Global, _) => StorageClass::Private,
            (Storage::RayPayload, _) => StorageClass::RayPayloadKHR,
            (Storage::RayPayloadIn, _) => StorageClass::IncomingRayPayloadKHR,
            (Storage::HitAttribute, _) => StorageClass::HitAttributeKHR,
            (Storage::CallableData, _) => StorageClass::CallableDataKHR,
            (Storage::CallableDataIn, _) => StorageClass::IncomingCallableDataKHR,
            (Storage::HitObjectAttributeNV, _) => StorageClass::HitObjectAttributeNV,
            (Storage::HitObjectAttributeEXT, _) => StorageClass::HitObjectAttributeEXT,
            (Storage::TaskPayloadShared, _) => StorageClass::TaskPayloadWorkgroupEXT,
            _ => StorageClass::Function,
        }
    }

    /// glslang takes a global such as `precise float x;` or `restrict Ref r;` for a local of the first function that
    /// names it. That is sound, and so followed, only if no function but the entry point does.
    fn stays_in_entry_point(&mut self, variable: &Variable) -> bool {
        let qualifiers = &variable.qualifiers;
        let is_mistaken =
            qualifiers.has(Flags::PRECISE | Flags::MEMORY | Flags::NONUNIFORM) || qualifiers.decorations.is_some();
        if qualifiers.storage != Storage::Global || !is_mistaken || self.options.library {
            return false;
        }
        let (ir, unit) = (self.ir, self.unit);
        let shared = self.variables.named_by_callees.get_or_insert_with(|| {
            let callees = unit.functions.iter().filter(|&&id| Some(id) != unit.entry_point);
            let bodies: BTreeMap<u32, u32> =
                callees.map(|&id| (ir[id].span.position(), ir[id].end.position())).collect();
            let is_inside = |position| bodies.range(..=position).next_back().is_some_and(|(_, &end)| position <= end);
            let named = ir.exprs.as_slice().iter().filter(|expr| is_inside(expr.at.position()));
            named
                .filter_map(|expr| if let ExprKind::Variable(id) = expr.kind { Some(ir[id].name) } else { None })
                .collect()
        });
        !shared.contains(&variable.name)
    }

    pub fn is_passed_to_function(&mut self, id: VariableId) -> bool {
        let ir = self.ir;
        let passed = self.variables.passed.get_or_insert_with(|| {
            let lists = ir
                .exprs
                .as_slice()
                .iter()
                .filter_map(|expr| if let ExprKind::Call(_, list) = expr.kind { Some(list) } else { None });
            lists.flat_map(|list| &ir.arguments[list]).filter_map(|&argument| ir.base_variable(argument)).collect()
        });
        passed.contains(&id)
    }

    fn new_variable(&mut self, variable: &Variable, mention: Context) -> Id {
        let qualifiers = &variable.qualifiers;
        let class = if self.stays_in_entry_point(variable) {
            StorageClass::Function
        } else {
            self.storage_class(variable.ty, qualifiers)
        };
        let ty = match self.builtin_type(variable) {
            Some(ty) => ty,
            None if mention.is_depth => self.type_in(variable.ty, mention),
            None => self.declared_type(variable),
        };
        self.declare_narrow_storage(ty, class, variable);
        let initializer = match variable.value.and_then(|value| self.ir.constant(value)) {
            Some(mut values) if qualifiers.storage == Storage::Uniform => Some(self.constant(variable.ty, &mut values)),
            _ if qualifiers.has(Flags::NULL_INITIALIZED) => Some(self.module.intern(Op::ConstantNull, ty, &[])),
            _ => None,
        };
        let name = self.names.text(variable.name);
        if class == StorageClass::Function {
            let id = self.local(ty, Some(name), Precision::None, initializer);
            self.debug_variable(id, variable);
            return id;
        }
        let pointer = self.pointer_type(class, ty);
        let id = self.module.global(
            Op::Variable,
            pointer,
            &[class, initializer.unwrap_or(0)][..1 + usize::from(initializer.is_some())],
        );
        self.debug_variable(id, variable);
        self.name(id, name);
        let is_empty = self.module.op(ty) == Op::TypeStruct && self.module.operands(ty).is_empty();
        if !is_empty
            && (self.version >= SpirvVersion::V1_4 || matches!(class, StorageClass::Input | StorageClass::Output))
        {
            self.variables.interface.insert(id);
        }
        id
    }

    /// Declares what it takes to keep 8-bit and 16-bit numbers in a storage class.
    fn declare_narrow_storage(&mut self, ty: Id, class: u32, variable: &Variable) {
        let scalars = self.scalars_in(ty);
        let is_shared_block = class == StorageClass::Workgroup && self.ir.types.is_block(variable.ty);
        if scalars & (INT16 | FLOAT16) != 0 {
            let capability = match class {
                StorageClass::Input | StorageClass::Output => Some(Capability::StorageInputOutput16),
                StorageClass::Uniform if variable.qualifiers.storage == Storage::Uniform => {
                    Some(Capability::UniformAndStorageBuffer16BitAccess)
                }
                StorageClass::Uniform | StorageClass::StorageBuffer => Some(Capability::StorageBuffer16BitAccess),
                StorageClass::PushConstant => Some(Capability::StoragePushConstant16),
                _ => None,
            };
            match capability {
                Some(capability) => self.require_until(SpirvVersion::V1_3, capability, "SPV_KHR_16bit_storage"),
                None if is_shared_block => {
                    self.module.capability(Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR)
                }
                None => self.declare_arithmetic(scalars & !INT8),
            }
        }
        if scalars & INT8 != 0 {
            let capability = match class {
                StorageClass::PushConstant => Capability::StoragePushConstant8,
                StorageClass::Uniform => Capability::UniformAndStorageBuffer8BitAccess,
                StorageClass::StorageBuffer => Capability::StorageBuffer8BitAccess,
                _ if is_shared_block => {
                    return self.module.capability(Capability::WorkgroupMemoryExplicitLayout8BitAccessKHR);
                }
                _ => return self.module.capability(Capability::Int8),
            };
            self.require_until(SpirvVersion::V1_5, capability, "SPV_KHR_8bit_storage");
        }
    }

    fn decorate_variable(&mut self, id: Id, variable: &Variable) {
        let (target, qualifiers, types) = (Target::Id(id), &variable.qualifiers, &self.ir.types);
        let is_block = types.is_block(variable.ty);
        self.decorate_common(target, qualifiers);
        self.decorate_memory(target, qualifiers.flags);
        if self.module.op(id) == Op::Variable
            && !is_block
            && types.contains(variable.ty, |part| matches!(part, Type::Reference(_)))
        {
            self.decorate(
                id,
                &[if qualifiers.has(Flags::RESTRICT) {
                    Decoration::RestrictPointer
                } else {
                    Decoration::AliasedPointer
                }],
            );
        }
        if matches!(qualifiers.storage, Storage::Temporary | Storage::Global) {
            return;
        }
        if !is_block {
            self.decorate_interpolation(target, qualifiers);
            let slots = [
                (Slot::ConstantId, Decoration::SpecId),
                (Slot::Component, Decoration::Component),
                (Slot::Index, Decoration::Index),
                (Slot::Offset, Decoration::Offset),
            ];
            self.decorate_slots(target, qualifiers, &slots);
        }
        if !self.is_located_by_call(qualifiers.storage) {
            self.decorate_slots(target, qualifiers, &[(Slot::Location, Decoration::Location)]);
        }
        if self.has_mode(Modes::MULTI_STREAM) && qualifiers.layout.has(Slot::Stream) {
            self.module.capability(Capability::GeometryStreams);
            self.decorate_slots(target, qualifiers, &[(Slot::Stream, Decoration::Stream)]);
        }
        if qualifiers.builtin == Some("gl_FragColor") {
            self.decorate(id, &[Decoration::Location, 0]);
        }
        self.decorate_resource(id, variable);
        self.decorate_transform_feedback(id, qualifiers);

        self.decorate_builtin(target, qualifiers, Mention::Variable);
        if qualifiers.has(Flags::PER_VERTEX | Flags::PER_VERTEX_NV) {
            let is_nv = qualifiers.has(Flags::PER_VERTEX_NV);
            let extension =
                if is_nv { "SPV_NV_fragment_shader_barycentric" } else { "SPV_KHR_fragment_shader_barycentric" };
            self.require(Capability::FragmentBarycentricKHR, extension);
            self.decorate(id, &[Decoration::PerVertexKHR]);
        }
    }

    /// GL_EXT_ray_tracing's instructions name these variables, so their locations stay out of the module.
    fn is_located_by_call(&self, storage: Storage) -> bool {
        use Storage::*;
        matches!(
            storage,
            RayPayload | RayPayloadIn | CallableData | CallableDataIn | HitObjectAttributeNV | HitObjectAttributeEXT
        ) && [
            Extension::EXT_ray_tracing,
            Extension::NV_shader_invocation_reorder,
            Extension::EXT_shader_invocation_reorder,
        ]
        .into_iter()
        .any(|extension| self.unit.extensions.contains(extension))
    }

    fn decorate_resource(&mut self, id: Id, variable: &Variable) {
        let (qualifiers, types) = (&variable.qualifiers, &self.ir.types);
        let is_descriptor = qualifiers.storage.is_uniform_or_buffer()
            && match types[types.innermost(variable.ty)] {
                Type::Struct(_) => {
                    types.is_block(variable.ty) && !qualifiers.has(Flags::SHADER_RECORD | Flags::PUSH_CONSTANT)
                }
                ty => matches!(ty, Type::Sampler(_) | Type::Opaque(Opaque::AccelerationStructure) | Type::Tensor(..)),
            };
        for (slot, decoration) in [(Slot::Set, Decoration::DescriptorSet), (Slot::Binding, Decoration::Binding)] {
            if let Some(number) = qualifiers.layout.get(slot).or(is_descriptor.then_some(0)) {
                self.decorate(id, &[decoration, number]);
            }
        }

        let banks = [(Slot::Bank, Decoration::BankNV), (Slot::MemberOffset, Decoration::MemberOffsetNV)];
        if qualifiers.layout.has_any(&[Slot::Bank, Slot::MemberOffset]) {
            self.require(Capability::PushConstantBanksNV, "SPV_NV_push_constant_bank");
            self.decorate_slots(Target::Id(id), qualifiers, &banks);
        }
        self.decorate_slots(
            Target::Id(id),
            qualifiers,
            &[(Slot::InputAttachmentIndex, Decoration::InputAttachmentIndex)],
        );
    }

    fn decorate_transform_feedback(&mut self, id: Id, qualifiers: &Qualifiers) {
        if !self.has_mode(Modes::XFB) {
            return;
        }
        if let Some(buffer) =
            qualifiers.layout.get(Slot::XfbBuffer).or((qualifiers.storage == Storage::Out).then_some(0))
        {
            self.decorate(id, &[Decoration::XfbBuffer, buffer]);
            let stride = self.unit.layout.xfb_buffers.get(&buffer).and_then(|buffer| buffer.stride);
            self.decorate(id, &[Decoration::XfbStride, stride.unwrap_or(0)]);
        }
        self.decorate_slots(Target::Id(id), qualifiers, &[(Slot::XfbOffset, Decoration::Offset)]);
    }
}
