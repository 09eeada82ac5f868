//! Every layout qualifier: what it sets, the stages that have it, and what it needs.

use glissa_ir::{Depth, Flags, Interlock, MatrixOrder, Modes, Packing, Primitive, Slot, Spacing, Stencil, Winding};
use glissa_language::Extension::{self, *};
use glissa_language::Format;
use glissa_language::Stage::{self, *};

use crate::features::{self, Feature};

/// A number that holds for the whole stage.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Count {
    Vertices,
    Primitives,
    Invocations,
    Views,
    LocalSize(usize),
    LocalSizeId(usize),
    TileRate(usize),
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum StageItem {
    Primitive(Primitive),
    Spacing(Spacing),
    Winding(Winding),
    Mode(Modes),
    Depth(Depth),
    Stencil(Stencil),
    Interlock(Interlock),
    Blend(u32),
    Count(Count, u32),
}

impl StageItem {
    /// Such an item counts on `gl_FragCoord`, `gl_FragDepth` or `gl_FragStencilRefARB`, and is an error on another
    /// variable. Anywhere else glslang lets it pass.
    pub fn is_for_builtin(self) -> bool {
        use StageItem::*;
        matches!(self, Depth(_) | Stencil(_) | Mode(Modes::ORIGIN_UPPER_LEFT | Modes::PIXEL_CENTER_INTEGER))
    }
}

#[derive(Clone, Copy)]
pub(super) enum Sets {
    Packing(Packing),
    Order(MatrixOrder),
    Format(Format),
    Flag(Flags),
    Stage(StageItem),
    /// With the first value that is too large.
    Slot(Slot, u32),
    Count(Count),
    HeapOffset,
}

#[derive(Clone, Copy)]
pub(super) enum Needs {
    Nothing,
    Feature(&'static Feature),
    Any(&'static [Extension]),
    /// Vulkan, and any of these if there are some.
    Vulkan(&'static [Extension]),
    Spirv,
}

pub(super) const ANY: u32 = u32::MAX;
const PRE_RASTER: &[Stage] = &[Vertex, TessControl, TessEvaluation, Geometry];
const WORKGROUP: &[Stage] = &[Compute, Task, Mesh];
const BLEND_EQUATIONS: &str = "multiply screen overlay darken lighten colordodge colorburn hardlight softlight difference \
    exclusion hsl_hue hsl_saturation hsl_color hsl_luminosity all_equations";

macro_rules! layouts {
    ($($name:literal: $sets:expr, $stages:expr, $needs:expr;)*) => {
        /// Names are compared in lower case. No stages means all of them.
        fn named(name: &str) -> Option<(Sets, &'static [Stage], Needs)> {
            Some(match name {
                $($name => ($sets, $stages, $needs),)*
                _ => return None,
            })
        }

        pub(super) const NAMES: &str = concat!($($name, " "),*);
    };
}

const fn mode(modes: Modes) -> Sets {
    Sets::Stage(StageItem::Mode(modes))
}

const fn primitive(primitive: Primitive) -> Sets {
    Sets::Stage(StageItem::Primitive(primitive))
}

const fn stencil(stencil: Stencil) -> Sets {
    Sets::Stage(StageItem::Stencil(stencil))
}

const fn interlock(interlock: Interlock) -> Sets {
    Sets::Stage(StageItem::Interlock(interlock))
}

use Needs::{Any, Feature as Has, Nothing, Vulkan};

#[rustfmt::skip]
layouts! {
    "location": Sets::Slot(Slot::Location, 0xfff), &[], Has(&features::LOCATION);
    "component": Sets::Slot(Slot::Component, 4), &[], Has(&features::ENHANCED_LAYOUTS);
    "index": Sets::Slot(Slot::Index, 2), &[Fragment], Has(&features::OUTPUT_INDEX);
    "set": Sets::Slot(Slot::Set, 0x3f), &[], Nothing;
    "binding": Sets::Slot(Slot::Binding, 0xffff), &[], Has(&features::BINDING);
    "offset": Sets::Slot(Slot::Offset, ANY), &[], Has(&features::OFFSET);
    "align": Sets::Slot(Slot::Align, ANY), &[], Has(&features::ENHANCED_LAYOUTS);
    "stream": Sets::Slot(Slot::Stream, 0xff), &[Geometry], Has(&features::STREAM);
    "xfb_buffer": Sets::Slot(Slot::XfbBuffer, 0xf), PRE_RASTER, Has(&features::ENHANCED_LAYOUTS);
    "xfb_offset": Sets::Slot(Slot::XfbOffset, 0x1fff), PRE_RASTER, Has(&features::ENHANCED_LAYOUTS);
    "xfb_stride": Sets::Slot(Slot::XfbStride, 0x3fff), PRE_RASTER, Has(&features::ENHANCED_LAYOUTS);
    "input_attachment_index": Sets::Slot(Slot::InputAttachmentIndex, ANY), &[], Vulkan(&[]);
    "constant_id": Sets::Slot(Slot::ConstantId, ANY), &[], Needs::Spirv;
    "buffer_reference_align": Sets::Slot(Slot::BufferReferenceAlign, ANY), &[], Any(&[EXT_buffer_reference]);
    "secondary_view_offset": Sets::Slot(Slot::SecondaryViewOffset, ANY), PRE_RASTER, Any(&[NV_stereo_view_rendering]);
    "bank": Sets::Slot(Slot::Bank, ANY), &[], Any(&[NV_push_constant_bank]);
    "member_offset": Sets::Slot(Slot::MemberOffset, ANY), &[], Any(&[NV_push_constant_bank]);
    "descriptor_stride": Sets::Slot(Slot::DescriptorStride, ANY), &[], Vulkan(&[EXT_descriptor_heap]);
    "descriptor_size": Sets::Slot(Slot::DescriptorSize, ANY), &[], Vulkan(&[EXT_structured_descriptor_heap]);
    "heap_offset": Sets::HeapOffset, &[], Vulkan(&[EXT_structured_descriptor_heap]);
    "column_major": Sets::Order(MatrixOrder::ColumnMajor), &[], Nothing;
    "row_major": Sets::Order(MatrixOrder::RowMajor), &[], Nothing;
    "packed": Sets::Packing(Packing::Packed), &[], Nothing;
    "shared": Sets::Packing(Packing::Shared), &[], Nothing;
    "std140": Sets::Packing(Packing::Std140), &[], Nothing;
    "std430": Sets::Packing(Packing::Std430), &[], Has(&features::STD430);
    "scalar": Sets::Packing(Packing::Scalar), &[], Vulkan(&[EXT_scalar_block_layout]);
    "push_constant": Sets::Flag(Flags::PUSH_CONSTANT), &[], Vulkan(&[]);
    "buffer_reference": Sets::Flag(Flags::BUFFER_REFERENCE), &[], Vulkan(&[EXT_buffer_reference]);
    "buffer_type": Sets::Flag(Flags::BUFFER_TYPE), &[], Vulkan(&[EXT_structured_descriptor_heap]);
    "descriptor_heap": Sets::Flag(Flags::DESCRIPTOR_HEAP), &[], Vulkan(&[EXT_descriptor_heap]);
    "shaderrecordnv": Sets::Flag(Flags::SHADER_RECORD), &[RayGen, Intersect, AnyHit, ClosestHit, Miss, Callable], Any(&[NV_ray_tracing]);
    "shaderrecordext": Sets::Flag(Flags::SHADER_RECORD), &[RayGen, Intersect, AnyHit, ClosestHit, Miss, Callable], Any(&[EXT_ray_tracing]);
    "passthrough": Sets::Flag(Flags::PASSTHROUGH), &[Geometry], Any(&[NV_geometry_shader_passthrough]);
    "viewport_relative": Sets::Flag(Flags::VIEWPORT_RELATIVE), PRE_RASTER, Any(&[NV_viewport_array2]);
    "bindless_sampler": Sets::Flag(Flags::BINDLESS_SAMPLER), &[], Any(&[ARB_bindless_texture]);
    "bindless_image": Sets::Flag(Flags::BINDLESS_IMAGE), &[], Any(&[ARB_bindless_texture]);
    "bound_sampler": Sets::Flag(Flags::empty()), &[], Any(&[ARB_bindless_texture]);
    "bound_image": Sets::Flag(Flags::empty()), &[], Any(&[ARB_bindless_texture]);
    "tile_attachmentqcom": Sets::Flag(Flags::TILE_ATTACHMENT), &[Fragment, Compute], Any(&[QCOM_tile_shading]);
    "points": primitive(Primitive::Points), &[Geometry, Mesh], Nothing;
    "lines": primitive(Primitive::Lines), &[Geometry, Mesh], Nothing;
    "triangles": primitive(Primitive::Triangles), &[Geometry, TessEvaluation, Mesh], Nothing;
    "lines_adjacency": primitive(Primitive::LinesAdjacency), &[Geometry], Nothing;
    "triangles_adjacency": primitive(Primitive::TrianglesAdjacency), &[Geometry], Nothing;
    "line_strip": primitive(Primitive::LineStrip), &[Geometry], Nothing;
    "triangle_strip": primitive(Primitive::TriangleStrip), &[Geometry], Nothing;
    "quads": primitive(Primitive::Quads), &[TessEvaluation], Nothing;
    "isolines": primitive(Primitive::Isolines), &[TessEvaluation], Nothing;
    "equal_spacing": Sets::Stage(StageItem::Spacing(Spacing::Equal)), &[TessEvaluation], Nothing;
    "fractional_even_spacing": Sets::Stage(StageItem::Spacing(Spacing::FractionalEven)), &[TessEvaluation], Nothing;
    "fractional_odd_spacing": Sets::Stage(StageItem::Spacing(Spacing::FractionalOdd)), &[TessEvaluation], Nothing;
    "cw": Sets::Stage(StageItem::Winding(Winding::Clockwise)), &[TessEvaluation], Nothing;
    "ccw": Sets::Stage(StageItem::Winding(Winding::CounterClockwise)), &[TessEvaluation], Nothing;
    "point_mode": mode(Modes::POINT_MODE), &[TessEvaluation], Nothing;
    "origin_upper_left": mode(Modes::ORIGIN_UPPER_LEFT), &[Fragment], Has(&features::COORD_CONVENTIONS);
    "pixel_center_integer": mode(Modes::PIXEL_CENTER_INTEGER), &[Fragment], Has(&features::COORD_CONVENTIONS);
    "early_fragment_tests": mode(Modes::EARLY_FRAGMENT_TESTS), &[Fragment], Has(&features::EARLY_TESTS);
    "early_and_late_fragment_tests_amd": mode(Modes::EARLY_AND_LATE_FRAGMENT_TESTS), &[Fragment], Any(&[AMD_shader_early_and_late_fragment_tests]);
    "post_depth_coverage": mode(Modes::POST_DEPTH_COVERAGE), &[Fragment], Any(&[ARB_post_depth_coverage, EXT_post_depth_coverage]);
    "non_coherent_color_attachment_readext": mode(Modes::NON_COHERENT_COLOR_READ), &[Fragment], Any(&[EXT_shader_tile_image]);
    "non_coherent_depth_attachment_readext": mode(Modes::NON_COHERENT_DEPTH_READ), &[Fragment], Any(&[EXT_shader_tile_image]);
    "non_coherent_stencil_attachment_readext": mode(Modes::NON_COHERENT_STENCIL_READ), &[Fragment], Any(&[EXT_shader_tile_image]);
    "non_coherent_attachment_readqcom": mode(Modes::NON_COHERENT_TILE_READ), &[Fragment], Any(&[QCOM_tile_shading]);
    "override_coverage": mode(Modes::OVERRIDE_COVERAGE), &[Fragment], Any(&[NV_sample_mask_override_coverage]);
    "derivative_group_quadsnv": mode(Modes::DERIVATIVE_GROUP_QUADS), &[Compute], Any(&[NV_compute_shader_derivatives]);
    "derivative_group_linearnv": mode(Modes::DERIVATIVE_GROUP_LINEAR), &[Compute], Any(&[NV_compute_shader_derivatives]);
    "derivative_group_quadskhr": mode(Modes::DERIVATIVE_GROUP_QUADS), WORKGROUP, Any(&[KHR_compute_shader_derivatives]);
    "derivative_group_linearkhr": mode(Modes::DERIVATIVE_GROUP_LINEAR), WORKGROUP, Any(&[KHR_compute_shader_derivatives]);
    "primitive_culling": mode(Modes::PRIMITIVE_CULLING), &[], Any(&[EXT_ray_flags_primitive_culling]);
    "quad_derivatives": mode(Modes::QUAD_DERIVATIVES), &[], Any(&[EXT_shader_quad_control]);
    "full_quads": mode(Modes::FULL_QUADS), &[Fragment], Any(&[EXT_shader_quad_control]);
    "depth_any": Sets::Stage(StageItem::Depth(Depth::Any)), &[Fragment], Has(&features::CONSERVATIVE_DEPTH);
    "depth_greater": Sets::Stage(StageItem::Depth(Depth::Greater)), &[Fragment], Has(&features::CONSERVATIVE_DEPTH);
    "depth_less": Sets::Stage(StageItem::Depth(Depth::Less)), &[Fragment], Has(&features::CONSERVATIVE_DEPTH);
    "depth_unchanged": Sets::Stage(StageItem::Depth(Depth::Unchanged)), &[Fragment], Has(&features::CONSERVATIVE_DEPTH);
    "stencil_ref_unchanged_front_amd": stencil(Stencil::UnchangedFront), &[Fragment], Any(&[AMD_shader_early_and_late_fragment_tests]);
    "stencil_ref_greater_front_amd": stencil(Stencil::GreaterFront), &[Fragment], Any(&[AMD_shader_early_and_late_fragment_tests]);
    "stencil_ref_less_front_amd": stencil(Stencil::LessFront), &[Fragment], Any(&[AMD_shader_early_and_late_fragment_tests]);
    "stencil_ref_unchanged_back_amd": stencil(Stencil::UnchangedBack), &[Fragment], Any(&[AMD_shader_early_and_late_fragment_tests]);
    "stencil_ref_greater_back_amd": stencil(Stencil::GreaterBack), &[Fragment], Any(&[AMD_shader_early_and_late_fragment_tests]);
    "stencil_ref_less_back_amd": stencil(Stencil::LessBack), &[Fragment], Any(&[AMD_shader_early_and_late_fragment_tests]);
    "pixel_interlock_ordered": interlock(Interlock::PixelOrdered), &[Fragment], Has(&features::INTERLOCK);
    "pixel_interlock_unordered": interlock(Interlock::PixelUnordered), &[Fragment], Has(&features::INTERLOCK);
    "sample_interlock_ordered": interlock(Interlock::SampleOrdered), &[Fragment], Has(&features::INTERLOCK);
    "sample_interlock_unordered": interlock(Interlock::SampleUnordered), &[Fragment], Has(&features::INTERLOCK);
    "shading_rate_interlock_ordered": interlock(Interlock::ShadingRateOrdered), &[Fragment], Any(&[NV_shading_rate_image]);
    "shading_rate_interlock_unordered": interlock(Interlock::ShadingRateUnordered), &[Fragment], Any(&[NV_shading_rate_image]);
    "vertices": Sets::Count(Count::Vertices), &[TessControl], Nothing;
    "max_vertices": Sets::Count(Count::Vertices), &[Geometry, Mesh], Nothing;
    "max_primitives": Sets::Count(Count::Primitives), &[Mesh], Nothing;
    "invocations": Sets::Count(Count::Invocations), &[Geometry], Has(&features::INVOCATIONS);
    "num_views": Sets::Count(Count::Views), &[], Any(&[OVR_multiview, OVR_multiview2]);
    "local_size_x": Sets::Count(Count::LocalSize(0)), WORKGROUP, Has(&features::LOCAL_SIZE);
    "local_size_y": Sets::Count(Count::LocalSize(1)), WORKGROUP, Has(&features::LOCAL_SIZE);
    "local_size_z": Sets::Count(Count::LocalSize(2)), WORKGROUP, Has(&features::LOCAL_SIZE);
    "local_size_x_id": Sets::Count(Count::LocalSizeId(0)), WORKGROUP, Needs::Spirv;
    "local_size_y_id": Sets::Count(Count::LocalSizeId(1)), WORKGROUP, Needs::Spirv;
    "local_size_z_id": Sets::Count(Count::LocalSizeId(2)), WORKGROUP, Needs::Spirv;
    "shading_rate_xqcom": Sets::Count(Count::TileRate(0)), &[Compute], Any(&[QCOM_tile_shading]);
    "shading_rate_yqcom": Sets::Count(Count::TileRate(1)), &[Compute], Any(&[QCOM_tile_shading]);
    "shading_rate_zqcom": Sets::Count(Count::TileRate(2)), &[Compute], Any(&[QCOM_tile_shading]);
}

pub(super) fn find(name: &str) -> Option<(Sets, &'static [Stage], Needs)> {
    let blend = || BLEND_EQUATIONS.split(' ').position(|known| name.strip_prefix("blend_support_") == Some(known));
    let format = || Some((Sets::Format(Format::from_name(name)?), &[][..], Has(&features::FORMAT)));
    named(name)
        .or_else(format)
        .or_else(|| Some((Sets::Stage(StageItem::Blend(1 << blend()?)), &[Fragment], Has(&features::BLEND_EQUATIONS))))
}

/// The layout qualifiers that a stage has with these extensions, apart from formats.
pub fn layout_names(stage: Stage, extensions: &glissa_language::ExtensionSet) -> impl Iterator<Item = &'static str> {
    let is_there = move |name: &&str| match named(name) {
        Some((_, stages, _)) if !stages.is_empty() && !stages.contains(&stage) => false,
        Some((_, _, Any(needed) | Vulkan(needed))) => {
            needed.is_empty() || needed.iter().any(|&it| extensions.contains(it))
        }
        found => found.is_some(),
    };
    NAMES.split(' ').filter(is_there)
}
