//! Qualifiers that stand alone: the layout of the stage, and the defaults of later declarations.

use glissa_ir::{Flags, MatrixOrder, Modes, Packing, Primitive, Qualifiers, Slot, Storage, TypeId, Value};
use glissa_language::{Builtin, Environment, Extension, Limit, Stage};
use glissa_source::Span;

use super::Declared;
use super::layout_table::{Count, StageItem};
use crate::checker::Checker;
use crate::quirks;

pub(crate) struct Defaults {
    uniform: Qualifiers,
    buffer: Qualifiers,
    shared: Qualifiers,
    output: Qualifiers,
}

impl Defaults {
    pub fn new(env: &Environment) -> Self {
        let packed = |packing| Qualifiers {
            packing: Some(packing),
            order: Some(MatrixOrder::ColumnMajor),
            ..Qualifiers::default()
        };
        let mut output = Qualifiers::default();
        if env.stage <= Stage::Geometry {
            output.layout.set(Slot::XfbBuffer, 0);
        }
        if env.stage == Stage::Geometry {
            output.layout.set(Slot::Stream, 0);
        }
        let (uniform, buffer) =
            if env.is_spirv() { (Packing::Std140, Packing::Std430) } else { (Packing::Shared, Packing::Shared) };
        Defaults { uniform: packed(uniform), buffer: packed(buffer), shared: packed(Packing::Std430), output }
    }

    pub fn of(&self, storage: Storage) -> Qualifiers {
        match storage {
            Storage::Uniform => self.uniform,
            Storage::Buffer => self.buffer,
            Storage::Shared => self.shared,
            Storage::Out => self.output,
            _ => Qualifiers::default(),
        }
    }

    fn of_mut(&mut self, storage: Storage) -> Option<&mut Qualifiers> {
        match storage {
            Storage::Uniform => Some(&mut self.uniform),
            Storage::Buffer => Some(&mut self.buffer),
            Storage::Shared => Some(&mut self.shared),
            Storage::Out => Some(&mut self.output),
            _ => None,
        }
    }
}

/// Sets what may be set only once, and tells whether it now has this value.
pub(super) fn set_once<T: PartialEq + Copy>(slot: &mut Option<T>, value: T) -> bool {
    *slot.get_or_insert(value) == value
}

impl Checker<'_> {
    pub(super) fn standalone_qualifiers(&mut self, declared: &Declared, span: Span) {
        let qualifiers = &declared.qualifiers;
        let (storage, layout) = (qualifiers.storage, qualifiers.layout);
        for (place, &(item, span)) in declared.stage.iter().enumerate() {
            // Within one declaration, the last of a kind counts.
            let replaces = |later: &(StageItem, Span)| match (item, later.0) {
                (StageItem::Count(count, _), StageItem::Count(other, _)) => count == other,
                (StageItem::Mode(_) | StageItem::Blend(_), _) => false,
                (_, other) => std::mem::discriminant(&item) == std::mem::discriminant(&other),
            };
            if item.is_for_builtin() || declared.stage[place + 1..].iter().any(replaces) {
                continue;
            }
            self.stage_item(item, storage, span);
        }

        let is_culling = declared.stage.iter().any(|item| item.0 == StageItem::Mode(Modes::PRIMITIVE_CULLING));
        let personal = [
            Slot::Location,
            Slot::Component,
            Slot::Index,
            Slot::Binding,
            Slot::Offset,
            Slot::Align,
            Slot::XfbOffset,
            Slot::ConstantId,
        ];
        let marks = Flags::INTERPOLATION
            | Flags::AUXILIARY
            | Flags::MEMORY
            | Flags::PUSH_CONSTANT
            | Flags::BUFFER_REFERENCE
            | Flags::SHADER_RECORD;
        let takes_defaults =
            matches!(storage, Storage::Uniform | Storage::Buffer | Storage::Shared | Storage::In | Storage::Out);
        rules!(self, BadLayout, span;
            !takes_defaults && !is_culling => "qualifiers that stand alone need `uniform`, `buffer`, `in` or `out`";
            layout.has_any(&personal) || qualifiers.has(marks) || qualifiers.precision != glissa_ir::Precision::None
                => "this qualifier needs a declaration, and cannot be a default";
        );
        self.check_layout_storage(qualifiers, span);
        if quirks::checks_default_packing(self.interface.has_block) {
            self.check_packing(qualifiers, span);
        }
        if storage == Storage::Shared {
            self.require(&crate::features::SHARED_BLOCK, span);
        }
        self.check_invariant(qualifiers, span);
        let Some(defaults) = self.interface.defaults.of_mut(storage) else { return };
        (defaults.packing, defaults.order) =
            (qualifiers.packing.or(defaults.packing), qualifiers.order.or(defaults.order));
        for slot in [Slot::Stream, Slot::XfbBuffer] {
            layout
                .get(slot)
                .filter(|_| storage == Storage::Out)
                .into_iter()
                .for_each(|value| defaults.layout.set(slot, value));
        }
        if let (Some(buffer), Some(stride)) = (defaults.layout.get(Slot::XfbBuffer), layout.get(Slot::XfbStride)) {
            self.set_xfb_stride(buffer, stride, span);
        }
    }

    fn stage_item(&mut self, item: StageItem, storage: Storage, span: Span) {
        use Primitive::*;
        let (stage, layout) = (self.env.stage, &mut self.unit.layout);
        let side = match item {
            StageItem::Mode(Modes::PRIMITIVE_CULLING) => Storage::Temporary,
            StageItem::Primitive(Points) if stage == Stage::Geometry && storage == Storage::Out => storage,
            StageItem::Primitive(LineStrip | TriangleStrip)
            | StageItem::Blend(_)
            | StageItem::Count(Count::Vertices | Count::Primitives, _) => Storage::Out,
            StageItem::Primitive(_) if stage == Stage::Mesh => Storage::Out,
            _ => Storage::In,
        };
        let agrees = match item {
            _ if side != storage => {
                return error!(self, BadLayout, span, "this qualifier cannot go with `{}`", storage.keyword());
            }
            StageItem::Primitive(primitive) if side == Storage::In => set_once(&mut layout.input_primitive, primitive),
            StageItem::Primitive(primitive) => set_once(&mut layout.output_primitive, primitive),
            StageItem::Spacing(spacing) => set_once(&mut layout.spacing, spacing),
            StageItem::Winding(winding) => set_once(&mut layout.winding, winding),
            StageItem::Interlock(interlock) => set_once(&mut layout.interlock, interlock),
            StageItem::Depth(_) | StageItem::Stencil(_) => true,
            StageItem::Blend(bit) => return layout.blend_equations |= bit,
            StageItem::Mode(modes) => return self.stage_mode(modes, span),
            StageItem::Count(count, value) => self.stage_count(count, value, span),
        };
        rules!(self, LayoutConflict, span; !agrees => "an earlier declaration set this to something else";);
        if matches!(item, StageItem::Primitive(_) | StageItem::Count(Count::Vertices | Count::Primitives, _))
            && (stage == Stage::Geometry) == (side == Storage::In)
        {
            self.size_io_arrays(span);
        }
    }

    fn stage_mode(&mut self, mut modes: Modes, span: Span) {
        if modes == Modes::POST_DEPTH_COVERAGE && self.is_on(Extension::ARB_post_depth_coverage, span) {
            modes |= Modes::EARLY_FRAGMENT_TESTS;
        }
        let groups = Modes::DERIVATIVE_GROUPS;
        rules!(self, LayoutConflict, span;
            groups.contains(modes) && (self.unit.layout.modes | modes).contains(groups)
                => "derivatives are grouped in quads or linearly, not both";
        );
        // That one belongs to the redeclaration of `gl_SampleMask`, and does nothing alone.
        self.unit.layout.modes |= modes - Modes::OVERRIDE_COVERAGE;
    }

    fn count_limit(&self, count: Count, span: Span) -> Option<Limit> {
        use Limit::*;
        let pick = |ext, nv| if self.is_on(Extension::EXT_mesh_shader, span) { ext } else { nv };
        Some(match (count, self.env.stage) {
            (Count::Vertices, Stage::TessControl) => MaxPatchVertices,
            (Count::Vertices, Stage::Geometry) => MaxGeometryOutputVertices,
            (Count::Vertices, _) => pick(MaxMeshOutputVerticesEXT, MaxMeshOutputVerticesNV),
            (Count::Primitives, _) => pick(MaxMeshOutputPrimitivesEXT, MaxMeshOutputPrimitivesNV),
            (Count::LocalSize(axis), stage) => {
                let first = match stage {
                    Stage::Mesh => pick(MaxMeshWorkGroupSizeX_EXT, MaxMeshWorkGroupSizeX_NV),
                    Stage::Task => pick(MaxTaskWorkGroupSizeX_EXT, MaxTaskWorkGroupSizeX_NV),
                    _ => MaxComputeWorkGroupSizeX,
                };
                Limit::ALL[first as usize + axis]
            }
            _ => return None,
        })
    }

    fn stage_count(&mut self, count: Count, value: u32, span: Span) -> bool {
        let may_be_zero = matches!(count, Count::LocalSizeId(_) | Count::Primitives)
            || count == Count::Vertices && self.env.stage != Stage::TessControl;
        if value == 0 && !may_be_zero {
            error!(self, BadLayout, span, "this must be 1 or more");
            return true;
        }
        if let Some(limit) = self.count_limit(count, span).filter(|&limit| i64::from(value) > self.limit(limit)) {
            error!(
                self,
                LimitExceeded,
                span,
                "{value} is more than the limit {}, which is {}",
                limit.name(),
                self.limit(limit)
            );
        }
        rules!(self, BadLayout, span;
            matches!(count, Count::TileRate(0 | 1)) && !value.is_power_of_two() => "this rate must be a power of two";
        );
        let layout = &mut self.unit.layout;
        let slot = match count {
            Count::Vertices => &mut layout.vertices,
            Count::Primitives => &mut layout.primitives,
            Count::Invocations => &mut layout.invocations,
            Count::Views => &mut layout.views,
            Count::LocalSize(axis) => &mut layout.local_size[axis],
            Count::LocalSizeId(axis) => &mut layout.local_size_ids[axis],
            Count::TileRate(axis) => &mut layout.tile_shading_rate[axis],
        };
        let agrees = set_once(slot, value);
        if matches!(count, Count::LocalSize(_) | Count::LocalSizeId(_)) {
            self.update_workgroup_size(span);
        }
        agrees
    }

    fn update_workgroup_size(&mut self, span: Span) {
        let Some(id) = self.builtin_named(Builtin::WorkGroupSize) else { return };
        let sizes = self.unit.layout.local_size.map(|size| Value::Uint(size.unwrap_or(1).into()));
        self.ir[id].value = Some(self.constant(TypeId::vector(glissa_language::Scalar::U32, 3), &sizes, span));
        self.ir[id]
            .qualifiers
            .flags
            .set(Flags::SPECIALIZATION, self.unit.layout.local_size_ids.iter().any(Option::is_some));
        self.adopt_builtin(id);
    }

    fn check_derivative_group(&mut self, groups: Modes, span: Span) {
        let [x, y, z] = self.unit.layout.local_size.map(|size| u64::from(size.unwrap_or(1)));
        let is_known = self.unit.layout.local_size_ids == [None; 3];
        rules!(self, BadLayout, span;
            is_known && groups == Modes::DERIVATIVE_GROUP_QUADS && (x | y) % 2 != 0
                => "quads need an even workgroup width and height";
            is_known && groups == Modes::DERIVATIVE_GROUP_LINEAR && (x * y).wrapping_mul(z) % 4 != 0
                => "linear groups need a workgroup size that is a multiple of four";
        );
    }

    pub(crate) fn finish_stage(&mut self) {
        let (layout, end) = (&mut self.unit.layout, self.directives.end);
        if layout.modes.contains(Modes::GEOMETRY_PASSTHROUGH) {
            let (output, vertices) = match layout.input_primitive {
                Some(Primitive::Points) => (Primitive::Points, 1),
                Some(Primitive::Lines) => (Primitive::LineStrip, 2),
                _ => (Primitive::TriangleStrip, 3),
            };
            layout.output_primitive.get_or_insert(output);
            layout.vertices.get_or_insert(vertices);
        }
        let groups = layout.modes & Modes::DERIVATIVE_GROUPS;
        self.check_derivative_group(groups, end);
        let wants_group =
            self.env.stage == Stage::Compute && self.is_on(Extension::KHR_compute_shader_derivatives, end);
        rules!(self, MissingLayout, end;
            wants_group && groups.is_empty() => "GL_KHR_compute_shader_derivatives needs a `derivative_group_…` layout";
        );
    }
}
