//! Where glslang's module is wrong or invalid, ours is right. Each test is a row of `docs/compatibility.md`.

mod lowering;

use expect_test::expect;
use glissa::{DebugInfo, Stage};
use lowering::shader;

const REFERENCES: &str = "EXT_buffer_reference2";
const MEMORY_MODEL: &str = "KHR_memory_scope_semantics";

#[test]
fn a_half_that_can_only_be_stored_takes_an_integer_constant() {
    let text = "buffer B { float16_t h; }; void main() { h = float16_t(2); }";
    shader(Stage::Compute, "EXT_shader_16bit_storage", text).only(
        "FConvert",
        expect![[r#"
        %14 = OpFConvert %half %float_2
    "#]],
    );
}

#[test]
fn a_narrow_type_that_can_only_be_stored_converts_in_two_steps() {
    let text = "buffer B { float16_t h; int i; }; void main() { h = float16_t(i); }";
    shader(Stage::Compute, "EXT_shader_16bit_storage", text).only(
        "Convert",
        expect![[r#"
        %17 = OpConvertSToF %float %15
        %18 = OpFConvert %half %17
    "#]],
    );
}

#[test]
fn precise_reaches_through_swizzles_and_nested_assignments() {
    let text = "void main() { vec2 a; int i; float t[2]; precise float x = (a * a).y; t[int(x += 1.0)] = 0.0; }";
    shader(Stage::Compute, "", text).only(
        "NoContraction FMul FAdd",
        expect![[r#"
        OpDecorate %14 NoContraction
        OpDecorate %24 NoContraction
        %14 = OpFMul %v2float %12 %13
        %24 = OpFAdd %float %23 %float_1
    "#]],
    );
}

#[test]
fn precise_members_reach_what_their_structure_is_made_of() {
    let declarations = "struct S { float loose; precise float exact; }; struct T { S s[1]; }; float a;
        S make(float x) { return S(x, x); }";
    for body in ["S s = S(a / a, a * a);", "float b = a * a; T t; t = T(S[](make(b))); t.s[0].loose = a / a;"] {
        let module = shader(Stage::Compute, "", &format!("{declarations} void main() {{ {body} }}")).compile().unwrap();
        let text = module.modules()[0].assembly().unwrap();
        let is_marked = |op| {
            let id = text.lines().find(|line| line.contains(op)).and_then(|line| line.split_whitespace().next());
            text.contains(&format!("OpDecorate {} NoContraction", id.unwrap()))
        };
        assert!(is_marked("OpFMul") && !is_marked("OpFDiv"), "{text}");
    }
}

#[test]
fn a_uniform_steps_over_stated_locations() {
    let text = "uniform float first; uniform vec4 many[3]; layout(location = 2) uniform int stated; void main() {}";
    shader(Stage::Vertex, "", text).with(|it| it.target(glissa::Target::OpenGl)).only(
        "Location",
        expect![[r#"
        OpDecorate %first Location 0
        OpDecorate %many Location 3
        OpDecorate %stated Location 2
    "#]],
    );
}

#[test]
fn a_builtin_block_has_no_location() {
    let text = "layout(location = 1) out gl_PerVertex { vec4 gl_Position; }; void main() { gl_Position = vec4(1); }";
    shader(Stage::Vertex, "", text).only(
        "Location BuiltIn",
        expect![[r#"
        OpMemberDecorate %gl_PerVertex 0 BuiltIn Position
    "#]],
    );
}

#[test]
fn the_last_of_two_workgroup_sizes_counts() {
    shader(Stage::Compute, "", "layout(local_size_x = 8, local_size_x = 1) in; void main() {}").only(
        "LocalSize",
        expect![[r#"
            OpExecutionMode %main LocalSize 1 1 1
        "#]],
    );
}

#[test]
fn a_nonuniform_block_is_not_copied() {
    let text = "buffer B { int n; int d[]; } b[];
        void main() { int i; i = nonuniformEXT(b[i]).n + nonuniformEXT(b[i]).d.length(); }";
    shader(Stage::Compute, "EXT_nonuniform_qualifier", text).only(
        "NonUniform AccessChain Copy",
        expect![[r#"
        OpCapability ShaderNonUniform
        OpCapability StorageBufferArrayNonUniformIndexing
        OpDecorate %14 NonUniform
        OpDecorate %17 NonUniform
        OpDecorate %18 NonUniform
        OpDecorate %19 NonUniform
        OpDecorate %21 NonUniform
        OpDecorate %25 NonUniform
        %17 = OpAccessChain %_ptr_Uniform_int %b %14 %int_0
        %21 = OpAccessChain %_ptr_Uniform_B %b %19
    "#]],
    );
}

#[test]
fn a_structure_with_a_ray_query_is_private() {
    let text = "struct S { rayQueryEXT q; int steps; }; void step(S s) { rayQueryProceedEXT(s.q); }
        void main() { S s; step(s); }";
    shader(Stage::Compute, "EXT_ray_query", text).vulkan_1_3().only(
        "OpTypePointer",
        expect![[r#"
        %_ptr_Private_S = OpTypePointer Private %S
        %_ptr_Private_6 = OpTypePointer Private %6
    "#]],
    );
}

#[test]
fn a_qualifier_that_means_nothing_is_no_decoration() {
    let text = "uniform flat sampler2D map; layout(set = 1) in vec4 tint; writeonly out Colors { vec4 color; };
        layout(constant_id = 0) const sample int N = 1; void f(const restrict float a, readonly int b) {}
        void main() { writeonly int i = N; f(1.0, i); }";
    shader(Stage::Vertex, "", text).only(
        "Flat SampleRate DescriptorSet NonReadable NonWritable Restrict",
        expect![[r#"
            OpDecorate %map DescriptorSet 0
        "#]],
    );
}

#[test]
fn push_constants_are_not_decorated_as_read_only() {
    let text = "layout(push_constant) readonly uniform P { int count; }; void main() {}";
    shader(Stage::Compute, "", text).only(
        "NonWritable Block",
        expect![[r#"
        OpDecorate %P Block
    "#]],
    );
}

#[test]
fn narrow_floats_keep_their_bits() {
    let text = "void main() { uint bits = floate5m2BitsToUintEXT(floate5m2_t(1.0)); }";
    shader(Stage::Compute, "EXT_float_e5m2 EXT_shader_explicit_arithmetic_types", text).only(
        "Bitcast",
        expect![[r#"
        %12 = OpBitcast %uchar %fp8e5m2_0x1p_0
    "#]],
    );
}

#[test]
fn an_atomic_on_a_nonuniform_buffer_is_marked() {
    let text = "buffer B { int n; } b[]; void main() { int i; atomicAdd(b[nonuniformEXT(i)].n, 1); }";
    shader(Stage::Compute, "EXT_nonuniform_qualifier", text).only(
        "Atomic NonUniform",
        expect![[r#"
        OpCapability ShaderNonUniform
        OpCapability StorageBufferArrayNonUniformIndexing
        OpDecorate %14 NonUniform
        OpDecorate %17 NonUniform
        %22 = OpAtomicIAdd %int %17 %uint_1 %uint_0 %int_1
    "#]],
    );
}

#[test]
fn scoped_coherence_is_plain_coherence_without_the_vulkan_memory_model() {
    let text = "buffer B { workgroupcoherent int n; nonprivate int m; int plain; }; void main() { n = m; }";
    shader(Stage::Compute, MEMORY_MODEL, text).vulkan_1_3().only(
        "OpMemoryModel Coherent",
        expect![[r#"
        OpMemoryModel Logical GLSL450
        OpMemberDecorate %B 0 Coherent
        OpMemberDecorate %B 1 Coherent
    "#]],
    );
}

#[test]
fn semantics_of_the_vulkan_memory_model_put_the_whole_shader_under_it() {
    let fence = "memoryBarrier(gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, gl_SemanticsRelease);";
    let text = format!("coherent buffer B {{ int n; }}; void main() {{ n = 1; {fence} }}");
    shader(Stage::Compute, MEMORY_MODEL, &text).vulkan_1_3().only(
        "OpMemoryModel Coherent OpStore",
        expect![[r#"
        OpMemoryModel Logical Vulkan
        OpStore %13 %int_1 MakePointerAvailable|NonPrivatePointer %uint_5
    "#]],
    );
    let text = format!("buffer B {{ int n; }}; void main() {{ atomicAdd(n, 1); memoryBarrierBuffer(); {fence} }}");
    shader(Stage::Compute, MEMORY_MODEL, &text).vulkan_1_3().only(
        "OpAtomicIAdd OpMemoryBarrier",
        expect![[r#"
        %17 = OpAtomicIAdd %int %12 %uint_5 %uint_0 %int_1
        OpMemoryBarrier %uint_5 %uint_72
        OpMemoryBarrier %uint_5 %uint_68
    "#]],
    );
}

#[test]
fn an_increment_is_made_available() {
    let text = "#pragma use_vulkan_memory_model\nshared int n; void main() { n++; }";
    shader(Stage::Compute, MEMORY_MODEL, text).vulkan_1_3().only(
        "OpStore",
        expect![[r#"
        OpStore %n %13 MakePointerAvailable|NonPrivatePointer %uint_2
    "#]],
    );
}

#[test]
fn no_store_claims_more_alignment_than_its_reference() {
    let text = "layout(buffer_reference, buffer_reference_align = 4) buffer R { int a[4]; int n; };
        void main() { R r; r.n++; }";
    shader(Stage::Compute, REFERENCES, text).only(
        "OpStore",
        expect![[r#"
        OpStore %17 %19 Aligned 4
    "#]],
    );
}

#[test]
fn a_reference_steps_by_the_size_of_its_block() {
    let text = "layout(buffer_reference) buffer R { layout(row_major) mat4x3 m; }; void main() { R r; r += 1; }";
    shader(Stage::Compute, REFERENCES, text).only(
        "IAdd",
        expect![[r#"
        %17 = OpIAdd %ulong %15 %ulong_48
    "#]],
    );
}

#[test]
fn align_counts_under_the_default_packing() {
    let text = "uniform U { vec4 a; layout(align = 64) vec4 b; }; void main() {}";
    shader(Stage::Vertex, "", text).only(
        "Offset",
        expect![[r#"
        OpMemberDecorate %U 0 Offset 0
        OpMemberDecorate %U 1 Offset 64
    "#]],
    );
}

#[test]
fn a_cube_array_comparison_keeps_its_bias() {
    let text = "uniform samplerCubeArrayShadow s; void main() { texture(s, vec4(0), 0.5, 2.0); }";
    shader(Stage::Fragment, "EXT_texture_shadow_lod", text).only(
        "OpImageSample",
        expect![[r#"
        %17 = OpImageSampleDrefImplicitLod %float %11 %14 %float_0_5 Bias %float_2
    "#]],
    );
}

#[test]
fn mesh_tasks_get_a_payload_that_is_written_further_down() {
    let text =
        "taskPayloadSharedEXT int p; void launch() { EmitMeshTasksEXT(1, 1, 1); } void main() { p = 1; launch(); }";
    shader(Stage::Task, "EXT_mesh_shader", text).vulkan_1_3().only(
        "EmitMeshTasks",
        expect![[r#"
        OpEmitMeshTasksEXT %uint_1 %uint_1 %uint_1 %p
    "#]],
    );
}

#[test]
fn a_scalar_fills_a_vector_of_specialized_length() {
    let text = "layout(constant_id = 0) const int N = 5; void main() { vector<float, N> v; v *= 2.0; }";
    shader(Stage::Compute, "EXT_long_vector", text).vulkan_1_3().only(
        "Construct",
        expect![[r#"
        %14 = OpCompositeConstructReplicateEXT %9 %float_2
    "#]],
    );
}

#[test]
fn an_array_of_computed_size_receives_its_bits() {
    let text =
        "layout(constant_id = 0) const int N = 8; void main() { uint a[N / 2]; float b[N / 2]; bitcastQCOM(a, b); }";
    shader(Stage::Compute, "QCOM_cooperative_matrix_conversion", text).vulkan_1_3().only(
        "BitCast OpStore",
        expect![[r#"
        %20 = OpBitCastArrayQCOM %_arr_float_10 %19
        OpStore %b %20
    "#]],
    );
}

#[test]
fn a_texture_that_a_function_takes_is_no_depth_image() {
    let text = "uniform texture2D t; uniform samplerShadow s; void f(texture2D x) {}
        void main() { texture(sampler2DShadow(t, s), vec3(0)); f(t); }";
    shader(Stage::Fragment, "", text).only(
        "OpTypeImage OpTypePointer",
        expect![[r#"
        %7 = OpTypeImage %float 2D 0 0 0 1 Unknown
        %_ptr_UniformConstant_7 = OpTypePointer UniformConstant %7
        %_ptr_UniformConstant_15 = OpTypePointer UniformConstant %15
        %19 = OpTypeImage %float 2D 1 0 0 1 Unknown
    "#]],
    );
}

#[test]
fn specialized_vectors_are_compared_lane_by_lane() {
    let text = "layout(constant_id = 0) const int N = 1; const bool same = ivec2(N, 2) == ivec2(1); void main() {}";
    shader(Stage::Compute, "", text).only(
        "SpecConstantOp",
        expect![[r#"
        %14 = OpSpecConstantOp %int CompositeExtract %10 0
        %15 = OpSpecConstantOp %int CompositeExtract %12 0
        %16 = OpSpecConstantOp %bool IEqual %14 %15
        %17 = OpSpecConstantOp %int CompositeExtract %10 1
        %18 = OpSpecConstantOp %int CompositeExtract %12 1
        %19 = OpSpecConstantOp %bool IEqual %17 %18
        %same = OpSpecConstantOp %bool LogicalAnd %16 %19
    "#]],
    );
}

#[test]
fn an_element_that_specialization_chooses_is_read_in_each_branch() {
    let text = "layout(constant_id = 0) const int N = 1; const int T[2] = { 3, 4 }; const int X = T[N] + 1;
        void main() { int i; if (i > 0) i = X; i = X; }";
    shader(Stage::Compute, "", text).only(
        "IAdd",
        expect![[r#"
        %X = OpIAdd %int %25 %int_1
        %X_0 = OpIAdd %int %30 %int_1
    "#]],
    );
}

#[test]
fn booleans_in_a_block_are_not_copied_logically() {
    let text = "uniform U { bool u[1]; }; void main() { bool a[1] = u; }";
    shader(Stage::Compute, "", text).vulkan_1_3().code(expect![[r#"
        %19 = OpAccessChain %_ptr_Uniform__arr_uint_uint_1 %_ %int_0
        %20 = OpLoad %_arr_uint_uint_1 %19
        %21 = OpCompositeExtract %uint %20 0
        %23 = OpINotEqual %bool %21 %uint_0
        %24 = OpCompositeConstruct %_arr_bool_uint_1 %23
        OpStore %a %24
        OpReturn
    "#]]);
}

#[test]
fn a_global_that_a_callee_names_stays_global() {
    let text = "precise float g; void f() { g = 1.0; } void main() { g = 2.0; f(); }";
    shader(Stage::Compute, "", text).only(
        "OpVariable",
        expect![[r#"
        %g = OpVariable %_ptr_Private_float Private
    "#]],
    );
}

#[test]
fn a_long_vector_has_a_valid_description() {
    let text = "void main() { vector<float, 8> v; }";
    let case = shader(Stage::Compute, "EXT_long_vector", text).vulkan_1_3();
    case.with(|compiler| compiler.debug_info(DebugInfo::NonSemantic)).only(
        "DebugTypeVector",
        expect![[r#"
        %34 = OpExtInst %void %1 DebugTypeVectorIdEXT %31 %uint_8
    "#]],
    );
}

#[test]
fn a_function_name_holds_no_address() {
    let text = "layout(constant_id = 0) const int N = 1; void f(float a[N + 1]) {} void main() {}";
    let case = shader(Stage::Compute, "", text).with(|compiler| compiler.enable(glissa::Switch::KeepUncalled));
    case.only(
        "OpName",
        expect![[r#"
        OpName %main "main"
        OpName %N "N"
        OpName %f_f1_s__ "f(f1[s];"
        OpName %a "a"
    "#]],
    );
}

#[test]
fn a_sparse_cube_array_comparison_takes_gradients() {
    let text = "uniform samplerCubeArrayShadow s;
        void main() { float t; sparseTextureGradARB(s, vec4(0), 0.5, vec3(1), vec3(2), t); }";
    shader(Stage::Fragment, "ARB_sparse_texture2", text).only(
        "OpImageSparse",
        expect![[r#"
        %25 = OpImageSparseSampleDrefExplicitLod %ResType %11 %14 %float_0_5 Grad %18 %20
    "#]],
    );
}

#[test]
fn invariance_that_is_stated_later_survives_debug_information() {
    let case = shader(Stage::Vertex, "", "out vec4 o; invariant o; void main() {}");
    case.with(|compiler| compiler.debug_info(DebugInfo::NonSemantic)).only(
        "Invariant",
        expect![[r#"
        OpDecorate %o Invariant
    "#]],
    );
}

#[test]
fn a_parameter_that_is_no_pointer_is_not_aliased() {
    let text = "layout(buffer_reference) buffer R { int x; }; void f(const R all[2]) {} void main() { R r[2]; f(r); }";
    shader(Stage::Compute, REFERENCES, text).only(
        "Aliased",
        expect![[r#"
        OpDecorate %r AliasedPointer
    "#]],
    );
}

#[test]
fn cooperative_matrices_are_selected_by_a_branch() {
    let text = "void main() { coopmat<float, 3, 8, 8, 0> a, b; bool c; a = c ? a : b; }";
    let case = shader(Stage::Compute, "KHR_cooperative_matrix KHR_memory_scope_semantics", text).vulkan_1_3();
    case.only(
        "OpSelect",
        expect![[r#"
        OpSelectionMerge %20 None
    "#]],
    );
}

#[test]
fn arrays_are_selected_by_a_branch_before_spirv_1_4() {
    let text = "void main() { vec2 a[2], b[2]; bool c; a = c ? a : b; }";
    shader(Stage::Compute, "", text).only(
        "OpSelect",
        expect![[r#"
        OpSelectionMerge %19 None
    "#]],
    );
}

#[test]
fn a_redeclared_vertex_block_keeps_its_stream() {
    let text = "layout(points) in; layout(points, max_vertices = 1) out;
        layout(stream = 1) out gl_PerVertex { vec4 gl_Position; };
        void main() { gl_Position = vec4(1); EmitStreamVertex(1); }";
    shader(Stage::Geometry, "", text).with(|compiler| compiler.target(glissa::Target::OpenGl)).only(
        "OpDecorate",
        expect![[r#"
        OpDecorate %gl_PerVertex Block
        OpDecorate %_ Stream 1
    "#]],
    );
}

#[test]
fn the_element_of_a_cooperative_load_is_evaluated_once() {
    let calls = [
        ("uaddCarry(c, 0xffffffffu, c)", "OpIAddCarry"),
        ("uint(modf(f, f))", "ModfStruct"),
        ("uint(frexp(f, e))", "FrexpStruct"),
        ("borrow()", "OpFunctionCall"),
        ("uint(rayQueryProceedEXT(q))", "OpRayQueryProceedKHR"),
        ("atomicAdd(n, 1u)", "OpAtomicIAdd"),
    ];
    for (element, instruction) in calls {
        let body = format!(
            "buffer B {{ uint n; float d[]; }}; uint c; float f; int e; rayQueryEXT q;
            uint borrow() {{ return usubBorrow(c, 1u, c); }}
            void main() {{
                coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseA> m;
                coopMatLoad(m, d, {element}, 16, 0);
            }}"
        );
        let extensions = "KHR_cooperative_matrix KHR_memory_scope_semantics EXT_ray_query";
        let output = shader(Stage::Compute, extensions, &body).vulkan_1_3().compile().unwrap();
        assert_eq!(output.modules()[0].assembly().unwrap().matches(instruction).count(), 1, "{element}");
    }
}

#[test]
fn whatever_needs_glsl_s_model_gives_way_to_the_vulkan_one() {
    let shaders = [
        ("coherent buffer B { int n; };", ""),
        ("buffer B { volatile int n; };", ""),
        ("layout(buffer_reference) buffer R { coherent int m; }; buffer B { R r; int n; };", ""),
        ("buffer B { int n; };", "atomicAdd(n, 1);"),
        ("buffer B { int n; };", "memoryBarrier();"),
        ("layout(r32i) uniform iimage2DMS m; shared int n;", "imageAtomicCompSwap(m, ivec2(0), 0, 1, 2);"),
    ];
    let asks = [
        "atomicLoad(n, gl_ScopeQueueFamily, 0, 0);",
        "memoryBarrier(gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsRelease | gl_SemanticsMakeAvailable);",
    ];
    for ((globals, statement), ask) in shaders.into_iter().flat_map(|case| asks.map(|ask| (case, ask))) {
        let words = |pragma| {
            let body = format!("{pragma}\n{globals} void main() {{ {statement} {ask} }}");
            let extensions = format!("{MEMORY_MODEL} {REFERENCES}");
            shader(Stage::Compute, &extensions, &body).vulkan_1_3().compile().unwrap().words().to_vec()
        };
        assert_eq!(words(""), words("#pragma use_vulkan_memory_model"), "{globals} {statement} {ask}");
    }
}

#[test]
fn offsets_and_strides_follow_from_the_default_of_a_computed_size() {
    let text = "layout(constant_id = 0) const uint N = 4; const uvec2 V = uvec2(N, 1) * 3;
        struct S { float w[N > 2 ? N - 1 : 1]; };
        buffer B { vec4 rows[V.yx.y]; S s[2]; float tail; }; void main() {}";
    shader(Stage::Compute, "", text).only(
        "Offset ArrayStride",
        expect![[r#"
        OpDecorate %_arr_v4float_17 ArrayStride 16
        OpDecorate %_arr_float_23 ArrayStride 4
        OpMemberDecorate %S 0 Offset 0
        OpDecorate %_arr_S_uint_2 ArrayStride 12
        OpMemberDecorate %B 0 Offset 0
        OpMemberDecorate %B 1 Offset 192
        OpMemberDecorate %B 2 Offset 216
    "#]],
    );
}

#[test]
fn nonuniform_reaches_the_operand_that_vulkan_names() {
    let marked = |statement: &str, op: &str| {
        let text = format!(
            "uniform sampler2D maps[]; uniform texture2D t[]; uniform sampler s[]; buffer L {{ float d[]; }} lists[];
            flat in int a; out vec4 c; void main() {{ {statement}; }}"
        );
        let output = shader(Stage::Fragment, "EXT_nonuniform_qualifier", &text).compile().unwrap();
        let assembly = output.modules()[0].assembly().unwrap();
        let operand = assembly.split_once(op).unwrap().1.split_whitespace().nth(1).unwrap();
        assembly.contains(&format!("OpDecorate {operand} NonUniform")) && assembly.contains("ArrayNonUniformIndexing")
    };
    for sampler in [
        "maps[a > 3 ? nonuniformEXT(a) : 0]",
        "maps[uint(nonuniformEXT(a)) + 1]",
        "maps[ivec2(nonuniformEXT(a), 0).x]",
        "sampler2D(t[nonuniformEXT(a)], s[0])",
        "sampler2D(t[0], s[nonuniformEXT(a)])",
    ] {
        for at in ["c.xy", "a > 0 ? c.xy : c.zw"] {
            assert!(marked(&format!("c = texture({sampler}, {at})"), "OpImageSampleImplicitLod"), "{sampler}");
        }
        assert!(marked(&format!("c = texelFetch({sampler}, ivec2(0), 0)"), "OpImageFetch"), "{sampler}");
    }
    assert!(marked("c.x = lists[nonuniformEXT(a)].d.length()", "OpArrayLength"));
    assert!(!marked("c = texture(maps[a > 3 ? a : 0], c.xy)", "OpImageSampleImplicitLod"));
}

#[test]
fn swizzles_of_an_interpolant_are_joined() {
    let text = "in vec4 tint; out vec2 c; void main() { c = interpolateAtCentroid(tint.wzy.yx); }";
    shader(Stage::Fragment, "", text).only(
        "Interpolate Shuffle",
        expect![[r#"
        %13 = OpExtInst %v4float %1 InterpolateAtCentroid %tint
        %14 = OpVectorShuffle %v2float %13 %13 2 3
    "#]],
    );
}

#[test]
fn an_acceleration_structure_from_an_address_is_passed_as_a_value() {
    let text = "uniform P { uvec2 address; }; uniform accelerationStructureEXT scene;
        void inner(accelerationStructureEXT a) {} void outer(accelerationStructureEXT b) { inner(b); }
        void main() { outer(accelerationStructureEXT(address)); inner(scene); }";
    shader(Stage::Compute, "EXT_ray_query", text).vulkan_1_3().only(
        "Acceleration Parameter Call",
        expect![[r#"
        %6 = OpTypeAccelerationStructureKHR
        %25 = OpConvertUToAccelerationStructureKHR %6 %24
        %26 = OpFunctionCall %void %outer_as1_ %25
        %30 = OpFunctionCall %void %inner_as1_ %29
        %a = OpFunctionParameter %6
        %b = OpFunctionParameter %6
        %14 = OpFunctionCall %void %inner_as1_ %b
    "#]],
    );
}

#[test]
fn a_builtin_writes_behind_a_reference_with_an_alignment() {
    let text = "layout(buffer_reference) buffer R { float x, y; }; uniform P { R p; }; void main() { modf(1.5, p.y); }";
    shader(Stage::Compute, REFERENCES, text).only(
        "OpStore",
        expect![[r#"
        OpStore %swizzleTemp %22
        OpStore %26 %24 Aligned 4
    "#]],
    );
}

#[test]
fn a_stream_needs_its_capability_even_without_an_output() {
    let text = "layout(points) in; layout(points, max_vertices = 1) out; void main() { EmitStreamVertex(0); }";
    shader(Stage::Geometry, "", text).only(
        "Capability",
        expect![[r#"
        OpCapability Geometry
        OpCapability GeometryStreams
    "#]],
    );
}

#[test]
fn a_wide_vertex_input_is_given_two_locations_in_vulkan() {
    shader(Stage::Vertex, "", "in dvec3 wide; in float next; void main() {}").only(
        "Location",
        expect![[r#"
        OpDecorate %wide Location 0
        OpDecorate %next Location 2
    "#]],
    );
}

#[test]
fn what_spirv_cannot_hold_is_left_out() {
    let text = "layout(constant_id = 0) const int A = 1; layout(constant_id = 1) const int B = A * A;
        void main() { [[unroll, dont_unroll, dependency_length(2)]] for (int i = 0; i < B; i++) {} }";
    shader(Stage::Compute, "EXT_control_flow_attributes", text).only(
        "SpecId LoopMerge",
        expect![[r#"
        OpDecorate %A SpecId 0
        OpLoopMerge %12 %13 DontUnroll
    "#]],
    );
}

#[test]
fn warnings_that_glslang_lacks_are_never_errors() {
    let text = "layout(constant_id = 0) const int N = 1; layout(constant_id = 1) const int M = N - 1;
        shared float none[M]; uniform sampler2DRect r; void main() {}";
    let case = shader(Stage::Compute, "", text).with(|it| it.enable(glissa::Switch::WarningsAreErrors));
    let output = case.compile().unwrap();
    let codes: Vec<&str> = output.warnings().iter().map(|it| it.code()).collect();
    assert_eq!(codes, ["ignored", "specialized-size", "invalid-module"]);
}

#[test]
fn a_reference_is_as_coherent_as_its_block() {
    let text = "#pragma use_vulkan_memory_model
        layout(buffer_reference) workgroupcoherent buffer Seen { uint word; };
        layout(buffer_reference) volatile buffer Flag { uint word; };
        void main() { Seen seen; Flag flag; seen.word = flag.word; }";
    shader(Stage::Compute, "EXT_buffer_reference KHR_memory_scope_semantics", text).vulkan_1_3().only(
        "Aligned",
        expect![[r#"
            %21 = OpLoad %uint %20 Volatile|Aligned|MakePointerVisible|NonPrivatePointer 16 %uint_5
            OpStore %23 %21 Aligned|MakePointerAvailable|NonPrivatePointer 16 %uint_2
        "#]],
    );
}

#[test]
fn source_text_survives_a_zero_byte_and_a_cut_character() {
    for (info, padding) in
        [DebugInfo::Lines, DebugInfo::NonSemanticWithSource].into_iter().flat_map(|it| [(it, ""), (it, " ")])
    {
        let text = format!("// \0{padding}{}\nvoid main() {{}} // end", "é".repeat(140_000));
        let output = shader(Stage::Compute, "", &text).with(|it| it.debug_info(info)).compile().unwrap();
        let assembly = output.modules()[0].assembly().unwrap();
        assert_eq!(assembly.matches('é').count(), 140_000);
        assert!(assembly.contains("// end"));
    }
}

#[test]
fn a_storage_type_widens_by_its_own_sign() {
    let text = "buffer B { int8_t b; uint16_t w; }; void main() { w = uint16_t(b); }";
    shader(Stage::Compute, "EXT_shader_8bit_storage EXT_shader_16bit_storage", text).only(
        "Convert",
        expect![[r#"
        %18 = OpSConvert %int %16
        %20 = OpUConvert %ushort %19
    "#]],
    );
}

#[test]
fn a_member_is_described_in_the_file_that_declares_it() {
    let header = b"struct Light {\n    float power;\n};";
    shader(Stage::Compute, "GOOGLE_include_directive", "#include \"light.h\"\nshared Light light; void main() {}")
        .with(|it| it.debug_info(DebugInfo::NonSemanticWithSource))
        .with(|it| {
            it.includer(|request| Ok(glissa::Included { name: request.name.into(), text: header.as_slice().into() }))
        })
        .only(
            "light.h\" DebugSource DebugTypeMember",
            expect![[r#"
            %3 = OpString "light.h"
            %19 = OpExtInst %void %1 DebugSource %2 %20
            %25 = OpExtInst %void %1 DebugSource %3 %26
            %34 = OpExtInst %void %1 DebugTypeMember %35 %32 %25 %uint_2 %uint_11 %uint_0 %uint_0 %uint_3
        "#]],
        );
}

#[test]
fn a_line_past_the_embedded_source_gets_a_warning() {
    let warnings = |text| {
        let output = shader(Stage::Compute, "", text)
            .with(|it| it.debug_info(DebugInfo::NonSemanticWithSource))
            .compile()
            .unwrap();
        output.warnings().len()
    };
    assert_eq!([warnings("#line 1\nvoid main() {}"), warnings("#line 100\nvoid main() {}")], [0, 1]);
}

#[test]
fn an_extension_allows_a_decoration_by_a_constant_before_spirv_1_2() {
    let text = "uniform Count { uint n; } count;
        spirv_decorate_id(extensions = [\"SPV_GOOGLE_hlsl_functionality1\"], 5634, count) uniform Data { uint d; };
        void main() {}";
    assert!(shader(Stage::Compute, "EXT_spirv_intrinsics", text).compile().unwrap().warnings().is_empty());
}

#[test]
fn relaxed_rules_make_no_uniform_of_a_sampler_constructor() {
    let text = "uniform texture2D map; uniform sampler near;
        void read(texture2D a, sampler b) { textureLod(sampler2D(a, b), vec2(0), 0); } void main() { read(map, near); }";
    shader(Stage::Compute, "", text).with(|it| it.enable(glissa::Switch::RelaxedVulkan)).only(
        "OpVariable",
        expect![[r#"
            %map = OpVariable %_ptr_UniformConstant_7 UniformConstant
            %near = OpVariable %_ptr_UniformConstant_9 UniformConstant
        "#]],
    );
}

#[test]
fn a_member_follows_the_final_size_of_an_array_without_one() {
    let text =
        "layout(std430) buffer B { float open[]; layout(align = 8) float after; }; void main() { after = open[5]; }";
    shader(Stage::Compute, "", text).only(
        "Offset",
        expect![[r#"
        OpMemberDecorate %B 0 Offset 0
        OpMemberDecorate %B 1 Offset 24
    "#]],
    );
}

#[test]
fn a_handle_that_is_marked_after_it_is_chosen_has_the_capability_of_its_array() {
    let declarations = "uniform sampler2D maps[]; uniform texture2D textures[]; uniform sampler linear;
        uniform samplerBuffer texels[]; layout(r32f) uniform image2D images[]; flat in int i; out vec4 color;
        vec4 inner(sampler2D map) { return texture(nonuniformEXT(map), vec2(0)); }
        vec4 outer(sampler2D map) { return inner(map); }";
    for (value, expected) in [
        ("texture(nonuniformEXT(maps[i]), vec2(0))", Some("SampledImage")),
        ("texture(nonuniformEXT(sampler2D(textures[i], linear)), vec2(0))", Some("SampledImage")),
        ("texture(sampler2D(nonuniformEXT(textures[i]), linear), vec2(0))", Some("SampledImage")),
        ("outer(maps[i])", Some("SampledImage")),
        ("texelFetch(nonuniformEXT(texels[i]), 0)", Some("UniformTexelBuffer")),
        ("imageLoad(nonuniformEXT(images[i]), ivec2(0))", Some("StorageImage")),
        ("vec4(imageAtomicExchange(nonuniformEXT(images[i]), ivec2(0), 1.0))", Some("StorageImage")),
        ("texture(nonuniformEXT(maps[2]), vec2(0)) + outer(maps[1]) + texture(maps[i], vec2(0))", None),
    ] {
        let text = format!("{declarations} void main() {{ color = {value}; }}");
        let output = shader(Stage::Fragment, "EXT_nonuniform_qualifier", &text).vulkan_1_3().compile().unwrap();
        let assembly = output.modules()[0].assembly().unwrap();
        let kinds = assembly.split_whitespace().filter_map(|word| word.strip_suffix("ArrayNonUniformIndexing"));
        assert_eq!(kinds.collect::<Vec<_>>(), expected.as_slice(), "{value}");
    }
}

#[test]
fn a_structure_from_an_included_file_is_placed_where_it_is_defined() {
    let text = "#include \"light.glsl\"\nlayout(push_constant) uniform Push { Light light; };
        void main() { float p = light.power; }";
    let header = b"\n\n\n\n\n\n\n\nstruct Light { float power; };".as_slice();
    let case = shader(Stage::Compute, "GOOGLE_include_directive", text).with(|compiler| {
        let compiler = compiler.debug_info(glissa::DebugInfo::NonSemantic);
        compiler.includer(move |request| Ok(glissa::Included { name: request.name.into(), text: header.into() }))
    });
    let assembly = case.compile().unwrap().modules()[0].assembly().unwrap();
    // The operands of the first such instruction, which is that of `Light`.
    let operands = |instruction: &str| -> Vec<&str> {
        assembly.lines().find_map(|line| line.split_once(instruction)).unwrap().1.split(' ').collect()
    };
    let source_and_line = 2..4;
    let place = &operands("DebugTypeComposite ")[source_and_line.clone()];
    assert_eq!(place, &operands("DebugTypeMember ")[source_and_line]);
    assert_eq!(place[1], "%uint_9");
}

#[test]
fn a_global_constant_can_be_a_vector_of_specialized_halves() {
    let text = "layout(constant_id = 0) const float16_t H = 0.5hf; const f16vec2 BOTH = f16vec2(H);
        void main() { f16vec2 a = BOTH; f16vec3 b = f16vec3(H); }";
    shader(Stage::Compute, "EXT_shader_explicit_arithmetic_types", text).only(
        "Composite",
        expect![[r#"
        %BOTH = OpSpecConstantComposite %v2half %H %H
        %15 = OpCompositeConstruct %v3half %H %H %H
    "#]],
    );
}

#[test]
fn moving_a_reference_evaluates_its_target_once() {
    let text = "layout(buffer_reference) buffer Node { int x; }; Node nodes[2]; int count;
        int next() { return count++; } void main() { nodes[next()] += 1; }";
    let output = shader(Stage::Compute, REFERENCES, text).vulkan_1_3().compile().unwrap();
    assert_eq!(output.modules()[0].assembly().unwrap().matches("OpFunctionCall").count(), 1);
}

#[test]
fn intrinsic_types_of_different_specialization_constants_differ() {
    let text = "layout(constant_id = 0) const int M = 1; layout(constant_id = 1) const int N = 1;
        spirv_type(id = 28, float, M) a; spirv_type(id = 28, float, N) b; spirv_type(id = 28, float, N) c;
        void main() { b = c; }";
    let output = shader(Stage::Compute, "EXT_spirv_intrinsics", text).compile().unwrap();
    assert_eq!(output.modules()[0].assembly().unwrap().matches("OpTypeArray").count(), 2);
}
