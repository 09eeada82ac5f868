//! The table of layout qualifiers: what each name sets, and where it exists.

use glissa_ir::{
    Depth, Flags, Format, Interlock, MatrixOrder, Modes, Packing, Primitive, Slot, Spacing, Stencil, Winding,
};
use glissa_language::Extension::{self, *};
use glissa_language::Limit;
use glissa_language::Stage::{self, *};
use glissa_source::{Span, nearest};
use glissa_syntax::tree::{self, LayoutItem};

use super::Declared;
use crate::checker::Checker;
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
enum Sets {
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
enum Needs {
    Nothing,
    Feature(&'static Feature),
    Any(&'static [Extension]),
    Vulkan,
    Spirv,
}

const ANY: u32 = u32::MAX;
const PRE_RASTER: &[Stage] = &[Vertex, TessControl, TessEvaluation, Geometry];
const WORKGROUP: &[Stage] = &[Compute, Task, Mesh];
const BLEND_EQUATIONS: &str = "multiply screen overlay darken lighten colordodge colorburn hardlight softlight difference \
    exclusion hsl_hue hsl_saturation hsl_color hsl_luminosity all_equations";
const ES_FORMATS: &str =
    "rgba32f rgba16f r32f rgba8 rgba8_snorm rgba32i rgba16i rgba8i r32i rgba32ui rgba16ui rgba8ui r32ui r64ui";

macro_rules! layouts {
    ($($name:literal: $sets:expr, $stages:expr, $needs:expr;)*) => {
        /// Names are compared in lower case. No stages means all of them.
        fn named(name: &str) -> Option<(Sets, &'static [Stage], Needs)> {
            Some(match name {
                $($name => ($sets, $stages, $needs),)*
                _ => return None,
            })
        }

        const NAMES: &str = concat!($($name, " "),*);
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

use Needs::{Any, Feature as Has, Nothing};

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
    "input_attachment_index": Sets::Slot(Slot::InputAttachmentIndex, 0xff), &[], Needs::Vulkan;
    "constant_id": Sets::Slot(Slot::ConstantId, 0x7ff), &[], Needs::Spirv;
    "buffer_reference_align": Sets::Slot(Slot::BufferReferenceAlign, ANY), &[], Any(&[EXT_buffer_reference]);
    "secondary_view_offset": Sets::Slot(Slot::SecondaryViewOffset, ANY), PRE_RASTER, Any(&[NV_stereo_view_rendering]);
    "bank": Sets::Slot(Slot::Bank, ANY), &[], Any(&[NV_push_constant_bank]);
    "member_offset": Sets::Slot(Slot::MemberOffset, ANY), &[], Any(&[NV_push_constant_bank]);
    "descriptor_stride": Sets::Slot(Slot::DescriptorStride, ANY), &[], Any(&[EXT_descriptor_heap]);
    "descriptor_size": Sets::Slot(Slot::DescriptorSize, ANY), &[], Any(&[EXT_structured_descriptor_heap]);
    "heap_offset": Sets::HeapOffset, &[], Any(&[EXT_structured_descriptor_heap]);
    "column_major": Sets::Order(MatrixOrder::ColumnMajor), &[], Nothing;
    "row_major": Sets::Order(MatrixOrder::RowMajor), &[], Nothing;
    "packed": Sets::Packing(Packing::Packed), &[], Nothing;
    "shared": Sets::Packing(Packing::Shared), &[], Nothing;
    "std140": Sets::Packing(Packing::Std140), &[], Nothing;
    "std430": Sets::Packing(Packing::Std430), &[], Has(&features::STD430);
    "scalar": Sets::Packing(Packing::Scalar), &[], Any(&[EXT_scalar_block_layout]);
    "push_constant": Sets::Flag(Flags::PUSH_CONSTANT), &[], Needs::Vulkan;
    "buffer_reference": Sets::Flag(Flags::BUFFER_REFERENCE), &[], Any(&[EXT_buffer_reference]);
    "buffer_type": Sets::Flag(Flags::BUFFER_TYPE), &[], Any(&[EXT_structured_descriptor_heap]);
    "descriptor_heap": Sets::Flag(Flags::DESCRIPTOR_HEAP), &[], Any(&[EXT_descriptor_heap]);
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

fn find(name: &str) -> Option<(Sets, &'static [Stage], Needs)> {
    let blend = || BLEND_EQUATIONS.split(' ').position(|known| name.strip_prefix("blend_support_") == Some(known));
    let format = || Some((Sets::Format(Format::from_name(name)?), &[][..], Has(&features::FORMAT)));
    named(name)
        .or_else(format)
        .or_else(|| Some((Sets::Stage(StageItem::Blend(1 << blend()?)), &[Fragment], Has(&features::BLEND_EQUATIONS))))
}

impl Checker<'_> {
    pub(super) fn layout_item(&mut self, item: &LayoutItem, declared: &mut Declared) {
        let (name, span) = (self.text(item.name.name).to_ascii_lowercase(), item.name.span);
        let Some((sets, stages, needs)) = find(&name) else {
            let problem = problem!(UnknownLayout, span, "there is no layout qualifier `{}`", self.text(item.name.name));
            return self.report(problem.did_you_mean(span, nearest(&name, NAMES.split(' ').chain(Format::names()))));
        };
        let what = || format!("`{name}`");
        if !stages.is_empty() && !stages.contains(&self.env.stage) {
            return self.require_stage(stages, &what(), span);
        }
        match needs {
            Has(_) if self.env.is_spirv() && matches!(sets, Sets::Slot(Slot::Offset | Slot::Align, _)) => {}

            Has(feature) => self.require_as(feature, what, span),
            Any(extensions) => self.require_extension(extensions, &what(), span),
            Needs::Vulkan => self.require_vulkan(&what(), span),
            Needs::Spirv => self.require_spirv(&what(), span),
            Nothing => {}
        }
        if let (Some(value), false, Sets::Slot(..) | Sets::Count(_)) = (item.value, item.is_literal, sets) {
            self.require(&features::LAYOUT_EXPRESSION, self.tree[value].span);
        }
        match (sets, item.value) {
            (Sets::HeapOffset, Some(value)) => {
                self.require_extension(&[EXT_descriptor_heap], &what(), span);
                let offset = self.expression(value);
                let is_negative = self.ir.constant_integer(offset).is_some_and(i64::is_negative);
                rules!(self, BadLayout, span; is_negative => "`{name}` cannot be negative";);
                declared.qualifiers.heap_offset = Some(offset);
            }
            (Sets::Slot(slot, end), Some(value)) => {
                if let Some(value) = self.layout_value(value, slot == Slot::SecondaryViewOffset) {
                    self.set_slot(slot, value, end, &name, span, declared);
                }
            }
            (Sets::Count(count), Some(value)) => declared
                .stage
                .extend(self.layout_value(value, false).map(|value| (StageItem::Count(count, value), span))),
            (Sets::Slot(..) | Sets::Count(_) | Sets::HeapOffset, None) => {
                error!(self, BadLayout, span, "`{name}` needs a value, as in `{name} = 1`")
            }
            (_, Some(_)) => error!(self, BadLayout, span, "`{name}` takes no value"),
            (_, None) => self.set_word(sets, &name, span, declared),
        }
    }

    fn set_word(&mut self, sets: Sets, name: &str, span: Span, declared: &mut Declared) {
        let qualifiers = &mut declared.qualifiers;
        match sets {
            Sets::Packing(Packing::Packed | Packing::Shared) if self.env.is_spirv() => {
                rules!(self, WrongTarget, span; !self.env.target.relaxed_vulkan => "SPIR-V has no `{name}` layout";);
            }
            Sets::Packing(packing) => qualifiers.packing = Some(packing),
            Sets::Order(order) => qualifiers.order = Some(order),
            Sets::Format(format) => {
                if !ES_FORMATS.split(' ').any(|known| known == name) {
                    self.require(&features::DESKTOP_FORMAT, span);
                }
                qualifiers.format = Some(format);
            }
            Sets::Flag(flag) => {
                qualifiers.flags |= flag;
                if flag == Flags::PASSTHROUGH {
                    self.unit.layout.modes |= Modes::GEOMETRY_PASSTHROUGH;
                }
            }
            Sets::Stage(item) => declared.stage.push((item, span)),
            Sets::Slot(..) | Sets::Count(_) | Sets::HeapOffset => {}
        }
    }

    fn layout_value(&mut self, syntax: tree::ExprId, may_be_negative: bool) -> Option<u32> {
        let (value, span) = (self.expression(syntax), self.tree[syntax].span);
        let value = self.constant_integer(value, "a layout value")?;

        let fits = value as i32 >= 0 || may_be_negative;
        rules!(self, BadLayout, span; !fits => "a layout value lies between 0 and {}", i32::MAX;);
        fits.then_some(value as u32)
    }

    fn set_slot(&mut self, slot: Slot, value: u32, end: u32, name: &str, span: Span, declared: &mut Declared) {
        let is_storable = value < end;
        let end = match slot {
            Slot::XfbBuffer => end.min(self.limit(Limit::MaxTransformFeedbackBuffers) as u32),
            Slot::XfbStride => end.min(4 * self.limit(Limit::MaxTransformFeedbackInterleavedComponents) as u32 + 1),
            Slot::Set | Slot::Binding if self.options.relaxed_binding_limits => ANY,
            _ => end,
        };
        let is_alignment = matches!(slot, Slot::Align | Slot::BufferReferenceAlign | Slot::DescriptorStride);
        match slot {
            _ if value >= end && end != ANY => {
                error!(self, BadLayout, span, "`{name}` must be below {end}");
                if !is_storable {
                    return;
                }
            }
            _ if is_alignment && !value.is_power_of_two() => {
                return error!(self, BadLayout, span, "`{name}` must be a power of two");
            }
            Slot::Set if value != 0 => self.require_vulkan("a descriptor set", span),
            Slot::XfbBuffer | Slot::XfbOffset | Slot::XfbStride => self.unit.layout.modes |= Modes::XFB,
            Slot::Stream if value > 0 => self.unit.layout.modes |= Modes::MULTI_STREAM,
            Slot::ConstantId => {
                self.claim_constant_id(value, span);
                declared.qualifiers.flags |= Flags::SPECIALIZATION;
            }
            _ => {}
        }
        declared.qualifiers.layout.set(slot, value);
    }

    /// For a variable that is not built in.
    pub(super) fn forbid_builtin_items(&mut self, declared: &Declared) {
        for &(_, span) in declared.stage.iter().filter(|item| item.0.is_for_builtin()) {
            error!(self, BadLayout, span, "this qualifier is for the redeclaration of a built-in variable");
        }
    }

    pub(super) fn forbid_stage_items(&mut self, declared: &Declared) {
        for &(_, span) in declared.stage.iter().filter(|item| !item.0.is_for_builtin()) {
            let problem = problem!(BadLayout, span, "this qualifier speaks of the whole stage, not of a declaration");
            self.report(problem.help("let it stand alone, as in `layout(…) in;`"));
        }
    }
}
