//! Qualifiers that stand alone: the layout of the stage, and the defaults of later declarations.

use glissa_ir::{Flags, MatrixOrder, Modes, Packing, Primitive, Qualifiers, Slot, Storage, TypeId, Unit, Value};
use glissa_language::{Builtin, Environment, Extension, Limit, Stage};
use glissa_source::Span;

use crate::checker::Checker;
use crate::context::Context;
use crate::decl::layout_table::{Count, StageItem};
use crate::decl::{Declared, blocks, qualifiers};
use crate::interface::{claims, io_arrays, layout_rules};
use crate::{builtins, quirks};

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
pub(crate) fn set_once<T: PartialEq + Copy>(slot: &mut Option<T>, value: T) -> bool {
    *slot.get_or_insert(value) == value
}

pub(crate) fn standalone_qualifiers(checker: &mut Checker, declared: &Declared, span: Span) {
    let qualifiers = &declared.qualifiers;
    let storage = qualifiers.storage;
    let layout = qualifiers.layout;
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
        stage_item(checker, item, storage, span);
    }

    let is_culling = declared.stage.iter().any(|item| item.0 == StageItem::Mode(Modes::PRIMITIVE_CULLING));
    let needs_declaration = [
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
    rules!(checker.cx, BadLayout, span;
        !takes_defaults && !is_culling => "qualifiers that stand alone need `uniform`, `buffer`, `in` or `out`";
        layout.has_any(&needs_declaration) || qualifiers.has(marks) || qualifiers.precision != glissa_ir::Precision::None
            => "this qualifier needs a declaration, and cannot be a default";
    );
    layout_rules::check_layout_storage(&checker.cx, qualifiers, span);
    if quirks::checks_default_packing(checker.interface.has_block) {
        blocks::check_packing(&checker.cx, qualifiers, span);
    }
    if storage == Storage::Shared {
        checker.cx.require(&crate::features::SHARED_BLOCK, span);
    }
    qualifiers::check_invariant(&checker.cx, qualifiers, span);
    // What is left becomes the default for later declarations of this storage.
    let Some(defaults) = checker.interface.defaults.of_mut(storage) else { return };
    defaults.packing = qualifiers.packing.or(defaults.packing);
    defaults.order = qualifiers.order.or(defaults.order);
    if storage == Storage::Out {
        for slot in [Slot::Stream, Slot::XfbBuffer] {
            if let Some(value) = layout.get(slot) {
                defaults.layout.set(slot, value);
            }
        }
    }
    if let (Some(buffer), Some(stride)) = (defaults.layout.get(Slot::XfbBuffer), layout.get(Slot::XfbStride)) {
        claims::set_xfb_stride(&checker.cx, &mut checker.unit, buffer, stride, span);
    }
}

fn stage_item(checker: &mut Checker, item: StageItem, storage: Storage, span: Span) {
    use Primitive::*;
    let stage = checker.cx.env.stage;
    let layout = &mut checker.unit.layout;
    // Each item goes with either `in` or `out`. Only `points` in a geometry shader goes with both.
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
            return error!(checker.cx, BadLayout, span, "this qualifier cannot go with `{}`", storage.keyword());
        }
        StageItem::Primitive(primitive) if side == Storage::In => set_once(&mut layout.input_primitive, primitive),
        StageItem::Primitive(primitive) => set_once(&mut layout.output_primitive, primitive),
        StageItem::Spacing(spacing) => set_once(&mut layout.spacing, spacing),
        StageItem::Winding(winding) => set_once(&mut layout.winding, winding),
        StageItem::Interlock(interlock) => set_once(&mut layout.interlock, interlock),
        StageItem::Depth(_) | StageItem::Stencil(_) => true,
        StageItem::Blend(bit) => return layout.blend_equations |= bit,
        StageItem::Mode(modes) => return stage_mode(&checker.cx, &mut checker.unit, modes, span),
        StageItem::Count(count, value) => stage_count(checker, count, value, span),
    };
    rules!(checker.cx, LayoutConflict, span; !agrees => "an earlier declaration set this to something else";);
    // These items size the arrays declared so far: the inputs of a geometry shader, and the outputs of other stages.
    if matches!(item, StageItem::Primitive(_) | StageItem::Count(Count::Vertices | Count::Primitives, _))
        && (stage == Stage::Geometry) == (side == Storage::In)
    {
        io_arrays::size_io_arrays(&mut checker.cx, &mut checker.interface, &checker.unit, span);
    }
}

fn stage_mode(cx: &Context, unit: &mut Unit, mut modes: Modes, span: Span) {
    if modes == Modes::POST_DEPTH_COVERAGE && cx.is_on(Extension::ARB_post_depth_coverage, span) {
        modes |= Modes::EARLY_FRAGMENT_TESTS;
    }
    let groups = Modes::DERIVATIVE_GROUPS;
    rules!(cx, LayoutConflict, span;
        groups.contains(modes) && (unit.layout.modes | modes).contains(groups)
            => "derivatives are grouped in quads or linearly, not both";
    );
    // That one belongs to the redeclaration of `gl_SampleMask`, and does nothing alone.
    unit.layout.modes |= modes - Modes::OVERRIDE_COVERAGE;
}

fn count_limit(cx: &Context, count: Count, span: Span) -> Option<Limit> {
    use Limit::*;
    let pick = |ext, nv| if cx.is_on(Extension::EXT_mesh_shader, span) { ext } else { nv };
    Some(match (count, cx.env.stage) {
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
            // The limits for x, y and z follow each other in the table.
            Limit::ALL[first as usize + axis]
        }
        _ => return None,
    })
}

/// Sets one of the stage's counts. Gives `false` if an earlier declaration set another value.
fn stage_count(checker: &mut Checker, count: Count, value: u32, span: Span) -> bool {
    let may_be_zero = matches!(count, Count::LocalSizeId(_) | Count::Primitives)
        || count == Count::Vertices && checker.cx.env.stage != Stage::TessControl;
    if value == 0 && !may_be_zero {
        error!(checker.cx, BadLayout, span, "this must be 1 or more");
        return true;
    }
    if let Some(limit) =
        count_limit(&checker.cx, count, span).filter(|&limit| i64::from(value) > checker.cx.limit(limit))
    {
        error!(
            checker.cx,
            LimitExceeded,
            span,
            "{value} is more than the limit {}, which is {}",
            limit.name(),
            checker.cx.limit(limit)
        );
    }
    rules!(checker.cx, BadLayout, span;
        matches!(count, Count::TileRate(0 | 1)) && !value.is_power_of_two() => "this rate must be a power of two";
    );
    let layout = &mut checker.unit.layout;
    let slot = match count {
        Count::Vertices => &mut layout.vertices,
        Count::Primitives => &mut layout.primitives,
        Count::Invocations => &mut layout.invocations,
        Count::Views => &mut layout.views,
        Count::LocalSize(axis) => &mut layout.local_size[axis],
        Count::LocalSizeId(axis) => &mut layout.local_size_ids[axis],
        Count::TileRate(axis) => &mut layout.tile_shading_rate[axis],
    };
    let is_first = slot.is_none();
    let agrees = set_once(slot, value);
    // Earlier reads of `gl_WorkGroupSize` saw the default of 1, which is now wrong.
    if let (Count::LocalSize(axis), 2..) | (Count::LocalSizeId(axis), _) = (count, value)
        && is_first
    {
        checker.interface.workgroup_reads.outdate(&checker.cx, axis, span);
    }
    if matches!(count, Count::LocalSize(_) | Count::LocalSizeId(_)) {
        update_workgroup_size(checker, span);
    }
    agrees
}

fn update_workgroup_size(checker: &mut Checker, span: Span) {
    let Some(id) = builtins::builtin_named(checker, Builtin::WorkGroupSize) else { return };
    let sizes = checker.unit.layout.local_size.map(|size| Value::Uint(size.unwrap_or(1).into()));
    checker.cx.ir[id].value = Some(checker.cx.constant(TypeId::vector(glissa_language::Scalar::U32, 3), &sizes, span));
    checker.cx.ir[id]
        .qualifiers
        .flags
        .set(Flags::SPECIALIZATION, checker.unit.layout.local_size_ids.iter().any(Option::is_some));
    builtins::adopt_builtin(&mut checker.builtins, &mut checker.unit, id);
}

fn check_derivative_group(cx: &Context, unit: &Unit, groups: Modes, span: Span) {
    let [x, y, z] = unit.layout.local_size.map(|size| u64::from(size.unwrap_or(1)));
    let is_known = unit.layout.local_size_ids == [None; 3];
    rules!(cx, BadLayout, span;
        is_known && groups == Modes::DERIVATIVE_GROUP_QUADS && (x | y) % 2 != 0
            => "quads need an even workgroup width and height";
        is_known && groups == Modes::DERIVATIVE_GROUP_LINEAR && (x * y).wrapping_mul(z) % 4 != 0
            => "linear groups need a workgroup size that is a multiple of four";
    );
}

pub(crate) fn finish_stage(cx: &Context, unit: &mut Unit) {
    let layout = &mut unit.layout;
    let end = cx.directives.end;
    if layout.modes.contains(Modes::GEOMETRY_PASSTHROUGH) {
        // A passthrough shader's output follows from its input.
        let (output, vertices) = match layout.input_primitive {
            Some(Primitive::Points) => (Primitive::Points, 1),
            Some(Primitive::Lines) => (Primitive::LineStrip, 2),
            _ => (Primitive::TriangleStrip, 3),
        };
        layout.output_primitive.get_or_insert(output);
        layout.vertices.get_or_insert(vertices);
    }
    let groups = layout.modes & Modes::DERIVATIVE_GROUPS;
    check_derivative_group(cx, unit, groups, end);
    let wants_group = matches!(cx.env.stage, Stage::Compute | Stage::Task | Stage::Mesh)
        && cx.is_on(Extension::KHR_compute_shader_derivatives, end);
    rules!(cx, MissingLayout, end;
        wants_group && groups.is_empty() => "GL_KHR_compute_shader_derivatives needs a `derivative_group_…` layout";
    );
}
