//! Decorations, capabilities and execution modes.

mod lowering;

use expect_test::expect;
use glissa::Stage;
use lowering::shader;

#[test]
fn a_block_has_offsets_and_strides() {
    let text =
        "layout(set = 1, binding = 2) uniform U { vec3 a; float b[2]; layout(row_major) mat2x3 m; }; void main() {}";
    shader(Stage::Vertex, "", text).only(
        "Decorate",
        expect![[r#"
        OpDecorate %_arr_float_uint_2 ArrayStride 16
        OpDecorate %U Block
        OpMemberDecorate %U 0 Offset 0
        OpMemberDecorate %U 1 Offset 16
        OpMemberDecorate %U 2 RowMajor
        OpMemberDecorate %U 2 MatrixStride 16
        OpMemberDecorate %U 2 Offset 48
        OpDecorate %_ Binding 2
        OpDecorate %_ DescriptorSet 1
    "#]],
    );
}

#[test]
fn a_member_of_a_built_in_block_needs_its_capability_only_when_used() {
    let text = "void main() { gl_ClipDistance[1] = 0.0; }";
    shader(Stage::Vertex, "", text).only(
        "Capability BuiltIn",
        expect![[r#"
        OpCapability Shader
        OpCapability ClipDistance
        OpMemberDecorate %gl_PerVertex 0 BuiltIn Position
        OpMemberDecorate %gl_PerVertex 1 BuiltIn PointSize
        OpMemberDecorate %gl_PerVertex 2 BuiltIn ClipDistance
        OpMemberDecorate %gl_PerVertex 3 BuiltIn CullDistance
    "#]],
    );
}

#[test]
fn a_geometry_shader_states_its_primitives() {
    let text = "layout(triangles, invocations = 2) in; layout(line_strip, max_vertices = 4) out; void main() { gl_Layer = 1; }";
    shader(Stage::Geometry, "", text).only(
        "Capability ExecutionMode",
        expect![[r#"
        OpCapability Geometry
        OpExecutionMode %main Triangles
        OpExecutionMode %main Invocations 2
        OpExecutionMode %main OutputLineStrip
        OpExecutionMode %main OutputVertices 4
    "#]],
    );
}

#[test]
fn every_global_is_in_the_interface_from_spirv_1_4() {
    let text = "layout(local_size_x_id = 1) in; buffer B { uint n; } b; shared uint s; void main() { b.n = s; }";
    shader(Stage::Compute, "", text).vulkan_1_3().only(
        "EntryPoint ExecutionMode",
        expect![[r#"
        OpEntryPoint GLCompute %main "main" %b %s
        OpExecutionModeId %main LocalSizeId %7 %uint_1 %uint_1
    "#]],
    );
}

#[test]
fn storing_halves_needs_no_arithmetic_on_them() {
    let text = "buffer B { float16_t h; }; void main() { h = float16_t(float(h) + 1.0); }";
    shader(Stage::Compute, "EXT_shader_16bit_storage", text).only(
        "Capability OpExtension",
        expect![[r#"
        OpCapability Shader
        OpCapability StorageBuffer16BitAccess
        OpExtension "SPV_KHR_16bit_storage"
    "#]],
    );
}

#[test]
fn a_reference_says_how_each_access_is_aligned() {
    let text = "layout(buffer_reference) buffer Node;
        layout(buffer_reference) buffer Node { vec4 a; float b; float c; Node next; };
        layout(push_constant) uniform P { Node head; }; void main() { head.next.c = head.a.y + head.b; }";
    shader(Stage::Compute, "EXT_buffer_reference", text).only(
        "Aligned Forward MemoryModel",
        expect![[r#"
        OpMemoryModel PhysicalStorageBuffer64 GLSL450
        OpTypeForwardPointer %_ptr_PhysicalStorageBuffer_Node PhysicalStorageBuffer
        %21 = OpLoad %_ptr_PhysicalStorageBuffer_Node %20 Aligned 8
        %29 = OpLoad %float %28 Aligned 4
        %34 = OpLoad %float %33 Aligned 16
        OpStore %36 %35 Aligned 4
    "#]],
    );
}

#[test]
fn the_vulkan_memory_model_marks_each_access() {
    let text = "#pragma use_vulkan_memory_model
        coherent buffer B { uint n; }; shared uint s; void main() { n = s; }";
    shader(Stage::Compute, "KHR_memory_scope_semantics", text).only(
        "Load Store MemoryModel",
        expect![[r#"
        OpCapability VulkanMemoryModel
        OpMemoryModel Logical Vulkan
        %14 = OpLoad %uint %s MakePointerVisible|NonPrivatePointer %uint_2
        OpStore %17 %14 MakePointerAvailable|NonPrivatePointer %uint_5
    "#]],
    );
}

#[test]
fn a_descriptor_heap_is_reached_through_untyped_pointers() {
    let text = "layout(descriptor_heap) buffer B { uint n; } buffers[]; void main() { buffers[3].n = 1; }";
    shader(Stage::Compute, "EXT_descriptor_heap", text).vulkan_1_3().only(
        "Untyped EXT",
        expect![[r#"
        OpCapability UntypedPointersKHR
        OpCapability DescriptorHeapEXT
        OpExtension "SPV_EXT_descriptor_heap"
        OpSourceExtension "GL_EXT_descriptor_heap"
        OpDecorate %resource_heap BuiltIn ResourceHeapEXT
        OpDecorateId %_runtimearr_8 ArrayStrideIdEXT %10
        %_ptr_UniformConstant = OpTypeUntypedPointerKHR UniformConstant
        %resource_heap = OpUntypedVariableKHR %_ptr_UniformConstant UniformConstant
        %8 = OpTypeBufferEXT StorageBuffer
        %10 = OpConstantSizeOfEXT %uint %8
        %17 = OpUntypedAccessChainKHR %_ptr_UniformConstant %_runtimearr_8 %resource_heap %int_3
        %19 = OpBufferPointerEXT %_ptr_StorageBuffer_B %17
    "#]],
    );
}

#[test]
fn a_structure_has_a_type_of_its_own_where_the_packing_is_stated() {
    let text = "struct S { mat2 m; }; uniform A { S a; }; layout(std140) uniform B { S b; }; uniform C { S c; }; void main() {}";
    shader(Stage::Vertex, "", text).only(
        "OpTypeStruct",
        expect![[r#"
        %S = OpTypeStruct %mat2v2float
        %A = OpTypeStruct %S
        %S_0 = OpTypeStruct %mat2v2float
        %B = OpTypeStruct %S_0
        %C = OpTypeStruct %S
    "#]],
    );
}

#[test]
fn a_member_lies_behind_the_final_size_of_the_array_before_it() {
    let text = "buffer B { float a[]; float b; }; void main() { a[3] = b; }";
    shader(Stage::Compute, "", text).only(
        "Offset",
        expect![[r#"
        OpMemberDecorate %B 0 Offset 0
        OpMemberDecorate %B 1 Offset 16
    "#]],
    );
}

#[test]
fn a_texture_first_used_with_a_shadow_sampler_is_a_depth_image() {
    let text = "uniform texture2D t; uniform samplerShadow s; void main() { texture(sampler2DShadow(t, s), vec3(0)); }";
    shader(Stage::Fragment, "", text).only(
        "OpTypeImage",
        expect![[r#"
        %7 = OpTypeImage %float 2D 1 0 0 1 Unknown
    "#]],
    );
}

#[test]
fn a_vertex_that_is_passed_through_has_no_name_and_is_no_array() {
    let text = "layout(triangles) in; layout(passthrough) in gl_PerVertex { vec4 gl_Position; }; void main() {}";
    shader(Stage::Geometry, "NV_geometry_shader_passthrough", text).only(
        "OpVariable",
        expect![[r#"
        %_ = OpVariable %_ptr_Input_gl_PerVertex Input
    "#]],
    );
}

#[test]
fn opacity_micromaps_are_declared_by_their_ray_flag() {
    let text = |value| format!("void main() {{ uint flags = {value}; }}");
    let case = |value| shader(Stage::RayGen, "EXT_ray_tracing EXT_opacity_micromap", &text(value)).vulkan_1_3();
    case("1").only(
        "Capability",
        expect![[r#"
        OpCapability RayTracingKHR
    "#]],
    );
    case("gl_RayFlagsForceOpacityMicromap2StateEXT").only(
        "Capability",
        expect![[r#"
        OpCapability RayTracingKHR
        OpCapability RayTracingOpacityMicromapKHR
    "#]],
    );
}

#[test]
fn a_structure_with_a_reference_is_aliased_only_in_a_function() {
    let text = "layout(buffer_reference) buffer R { int x; }; struct S { R r; }; S global; R plain;
        void f(S parameter) {} void main() { S local; f(local); }";
    shader(Stage::Compute, "EXT_buffer_reference", text).only(
        "Aliased",
        expect![[r#"
        OpDecorate %local AliasedPointer
        OpDecorate %param AliasedPointer
        OpDecorate %plain AliasedPointer
    "#]],
    );
}

#[test]
fn only_a_write_replaces_the_stencil_reference() {
    let case = |body| shader(Stage::Fragment, "ARB_shader_stencil_export", &format!("void main() {{ {body} }}"));
    case("int i = gl_FragStencilRefARB;").only(
        "OpExecutionMode",
        expect![[r#"
        OpExecutionMode %main OriginUpperLeft
    "#]],
    );
    case("gl_FragStencilRefARB = 1;").only(
        "OpExecutionMode",
        expect![[r#"
        OpExecutionMode %main OriginUpperLeft
        OpExecutionMode %main StencilRefReplacingEXT
    "#]],
    );
}

#[test]
fn the_simd_group_is_the_subgroup() {
    shader(Stage::Compute, "AMD_gcn_shader", "void main() { int n = int(gl_SIMDGroupSizeAMD); }").only(
        "BuiltIn",
        expect![[r#"
        OpDecorate %gl_SIMDGroupSizeAMD BuiltIn SubgroupSize
    "#]],
    );
}

#[test]
fn qualifying_a_member_does_not_declare_its_block() {
    shader(Stage::Vertex, "", "invariant gl_Position; void main() {}").only(
        "OpEntryPoint",
        expect![[r#"
        OpEntryPoint Vertex %main "main"
    "#]],
    );
}

#[test]
fn nontemporal_counts_only_under_the_vulkan_memory_model() {
    let text = "nontemporal buffer B { int n; }; void main() { n = 1; }";
    shader(Stage::Compute, "EXT_nontemporal_keyword", text).only(
        "OpStore",
        expect![[r#"
        OpStore %13 %int_1
    "#]],
    );
    let text = format!("#pragma use_vulkan_memory_model\n{text}");
    shader(Stage::Compute, "EXT_nontemporal_keyword", &text).only(
        "OpStore",
        expect![[r#"
        OpStore %13 %int_1 Nontemporal
    "#]],
    );
}

#[test]
fn a_long_vector_variable_brings_the_storage_buffer_class() {
    let text = "buffer B { float x; }; void main() { vector<float, 5> v; x = v[1]; }";
    shader(Stage::Compute, "EXT_long_vector", text).only(
        "Block StorageBuffer",
        expect![[r#"
        OpDecorate %B Block
        %_ptr_StorageBuffer_B = OpTypePointer StorageBuffer %B
        %_ = OpVariable %_ptr_StorageBuffer_B StorageBuffer
        %_ptr_StorageBuffer_float = OpTypePointer StorageBuffer %float
        %20 = OpAccessChain %_ptr_StorageBuffer_float %_ %int_0
    "#]],
    );
}

#[test]
fn a_uniform_of_a_spirv_type_gets_no_location() {
    let text = "uniform spirv_type(id = 26) state; void main() {}";
    shader(Stage::Compute, "EXT_spirv_intrinsics", text).only(
        "OpDecorate",
        expect![[r#"
        OpDecorate %state DescriptorSet 0
    "#]],
    );
}
