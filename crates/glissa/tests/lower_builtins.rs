//! The code for built-in functions.

mod lowering;

use expect_test::expect;
use glissa::Stage;
use lowering::shader;

#[test]
fn the_instruction_follows_the_component_type() {
    let text = "void main() { vec2 f; int i; uint u; f = min(f, f.x); i = min(i, i); u = min(u, u); }";
    shader(Stage::Compute, "", text).only(
        "ExtInst Construct",
        expect![[r#"
        %1 = OpExtInstImport "GLSL.std.450"
        %16 = OpCompositeConstruct %v2float %15 %15
        %17 = OpExtInst %v2float %1 FMin %10 %16
        %23 = OpExtInst %int %1 SMin %21 %22
        %28 = OpExtInst %uint %1 UMin %26 %27
    "#]],
    );
}

#[test]
fn a_projective_comparison_moves_its_divisor() {
    let text =
        "uniform sampler2DShadow s; in vec4 p; out float o; void main() { o = textureProjOffset(s, p, ivec2(1)); }";
    shader(Stage::Fragment, "", text).code(expect![[r#"
        %13 = OpLoad %10 %s
        %17 = OpLoad %v4float %p
        %22 = OpCompositeExtract %float %17 2
        %23 = OpCompositeExtract %float %17 3
        %24 = OpCompositeInsert %v4float %23 %17 2
        %25 = OpImageSampleProjDrefImplicitLod %float %13 %24 %22 ConstOffset %21
        OpStore %o %25
        OpReturn
    "#]]);
}

#[test]
fn outside_fragment_shaders_the_level_is_zero() {
    let text = "uniform sampler2D s; void main() { gl_Position = texture(s, vec2(0)); }";
    shader(Stage::Vertex, "", text).only(
        "ImageSample",
        expect![[r#"
        %24 = OpImageSampleExplicitLod %v4float %20 %23 Lod %float_0
    "#]],
    );
}

#[test]
fn a_sparse_fetch_splits_its_result() {
    let text = "uniform sampler2D s; out vec4 o; void main() { int code = sparseTexelFetchARB(s, ivec2(0), 1, o); }";
    shader(Stage::Fragment, "ARB_sparse_texture2", text).code(expect![[r#"
        %14 = OpLoad %11 %s
        %22 = OpImage %10 %14
        %24 = OpImageSparseFetch %ResType %22 %17 Lod %int_1
        %25 = OpCompositeExtract %v4float %24 1
        OpStore %o %25
        %26 = OpCompositeExtract %int %24 0
        OpStore %code %26
        OpReturn
    "#]]);
}

#[test]
fn a_second_result_goes_to_scattered_lanes_through_a_temporary() {
    let text = "out vec4 o; void main() { modf(vec2(o), o.wx); }";
    shader(Stage::Fragment, "", text).code(expect![[r#"
        %10 = OpLoad %v4float %o
        %12 = OpCompositeExtract %float %10 0
        %13 = OpCompositeExtract %float %10 1
        %14 = OpCompositeConstruct %v2float %12 %13
        %18 = OpExtInst %ResType %1 ModfStruct %14
        %19 = OpCompositeExtract %v2float %18 1
        OpStore %swizzleTemp %19
        %20 = OpCompositeExtract %v2float %18 0
        %21 = OpLoad %v2float %swizzleTemp
        %25 = OpAccessChain %_ptr_Output_float %o %uint_3
        %26 = OpCompositeExtract %float %21 0
        OpStore %25 %26
        %28 = OpAccessChain %_ptr_Output_float %o %uint_0
        %29 = OpCompositeExtract %float %21 1
        OpStore %28 %29
        OpReturn
    "#]]);
}

#[test]
fn compare_and_swap_takes_its_value_first() {
    let text = "layout(r32ui) uniform uimage2D image; void main() { imageAtomicCompSwap(image, ivec2(0), 5u, 6u); }";
    shader(Stage::Compute, "", text).only(
        "Atomic TexelPointer",
        expect![[r#"
        %18 = OpImageTexelPointer %_ptr_Image_uint %image %13 %uint_0
        %20 = OpAtomicCompareExchange %uint %18 %uint_1 %uint_0 %uint_0 %uint_6 %uint_5
    "#]],
    );
}

#[test]
fn subgroup_operations_name_their_scope_and_kind() {
    let text = "void main() { subgroupInclusiveMax(1u); subgroupXor(true); subgroupQuadSwapVertical(1.0); }";
    shader(Stage::Compute, "KHR_shader_subgroup_arithmetic KHR_shader_subgroup_quad", text).vulkan_1_3().only(
        "GroupNonUniform",
        expect![[r#"
        OpCapability GroupNonUniform
        OpCapability GroupNonUniformArithmetic
        OpCapability GroupNonUniformQuad
        %9 = OpGroupNonUniformUMax %uint %uint_3 InclusiveScan %uint_1
        %12 = OpGroupNonUniformLogicalXor %bool %uint_3 Reduce %true
        %15 = OpGroupNonUniformQuadSwap %float %uint_3 %float_1 %uint_1
    "#]],
    );
}

#[test]
fn a_trace_names_its_payload_by_location() {
    let text = "uniform accelerationStructureEXT scene; layout(location = 2) rayPayloadEXT vec3 hit;
        void main() { traceRayEXT(scene, 0, 255, 0, 0, 0, vec3(0), 0.0, vec3(1), 9.0, 2); }";
    shader(Stage::RayGen, "EXT_ray_tracing", text).vulkan_1_3().only(
        "TraceRay Variable",
        expect![[r#"
        %scene = OpVariable %_ptr_UniformConstant_6 UniformConstant
        %hit = OpVariable %_ptr_RayPayloadKHR_v3float RayPayloadKHR
        OpTraceRayKHR %9 %uint_0 %uint_255 %uint_0 %uint_0 %uint_0 %16 %float_0 %18 %float_9 %hit
    "#]],
    );
}

#[test]
fn a_cooperative_matrix_is_loaded_from_its_first_element() {
    let text = "buffer B { int data[]; };
        void main() { coopmat<int, gl_ScopeSubgroup, 8, 8, gl_MatrixUseA> a; coopMatLoad(a, data, 16, 8, 0); }";
    shader(Stage::Compute, "KHR_cooperative_matrix KHR_memory_scope_semantics", text).vulkan_1_3().code(expect![[r#"
        %21 = OpAccessChain %_ptr_StorageBuffer_int %_ %int_0 %uint_16
        %22 = OpCooperativeMatrixLoadKHR %11 %21 %int_0 %uint_8 None
        OpStore %a %22
        OpReturn
    "#]]);
}

#[test]
fn an_instruction_can_be_given_by_number() {
    let text = "spirv_instruction(extensions = [\"SPV_KHR_shader_clock\"], capabilities = [5055], id = 5056) uvec2 now(uint scope);
        void main() { now(3); }";
    shader(Stage::Compute, "EXT_spirv_intrinsics", text).only(
        "Clock Extension",
        expect![[r#"
        OpCapability ShaderClockKHR
        OpExtension "SPV_KHR_shader_clock"
        OpSourceExtension "GL_EXT_spirv_intrinsics"
        %9 = OpReadClockKHR %v2uint %uint_3
    "#]],
    );
}

#[test]
fn a_transposed_cooperative_matrix_is_a_decorated_conversion() {
    let text = "void main() { coopmat<float, 3, 8, 8, 2> a; coopmat<float, 3, 8, 8, 1> b; coopMatTransposeEXT(b, a); }";
    let extensions = "KHR_cooperative_matrix KHR_memory_scope_semantics EXT_cooperative_matrix_maintenance1";
    shader(Stage::Compute, extensions, text).vulkan_1_3().only(
        "Transpose ConvertUse",
        expect![[r#"
        OpDecorate %19 CooperativeMatrixTransposeEXT
        %19 = OpCooperativeMatrixConvertUseEXT %11 %18
    "#]],
    );
}
