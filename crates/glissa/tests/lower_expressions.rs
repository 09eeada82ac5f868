//! The code for operators, constructors and access chains.

mod lowering;

use expect_test::expect;
use glissa::Stage;
use lowering::shader;

#[test]
fn a_partial_swizzle_is_stored_lane_by_lane() {
    let text = "out vec4 color; void main() { color.zx = vec2(1, 2); }";
    shader(Stage::Fragment, "", text).code(expect![[r#"
        %17 = OpAccessChain %_ptr_Output_float %color %uint_2
        %18 = OpCompositeExtract %float %13 0
        OpStore %17 %18
        %20 = OpAccessChain %_ptr_Output_float %color %uint_0
        %21 = OpCompositeExtract %float %13 1
        OpStore %20 %21
        OpReturn
    "#]]);
}

#[test]
fn a_compound_assignment_evaluates_its_index_once() {
    let text = "buffer B { int a[4]; }; void main() { int i = 0; a[i++] += 2; }";
    shader(Stage::Compute, "", text).code(expect![[r#"
        OpStore %i %int_0
        %16 = OpLoad %int %i
        %18 = OpIAdd %int %16 %int_1
        OpStore %i %18
        %21 = OpAccessChain %_ptr_Uniform_int %_ %int_0 %16
        %22 = OpLoad %int %21
        %23 = OpIAdd %int %22 %int_2
        %24 = OpAccessChain %_ptr_Uniform_int %_ %int_0 %16
        OpStore %24 %23
        OpReturn
    "#]]);
}

#[test]
fn a_matrix_is_added_to_by_columns_and_divided_by_a_reciprocal() {
    let text = "in mat2 m; out mat2 n; void main() { n = (m + 1.0) / 3.0; }";
    shader(Stage::Vertex, "", text).code(expect![[r#"
        %13 = OpLoad %mat2v2float %m
        %15 = OpCompositeConstruct %v2float %float_1 %float_1
        %16 = OpCompositeExtract %v2float %13 0
        %17 = OpFAdd %v2float %16 %15
        %18 = OpCompositeExtract %v2float %13 1
        %19 = OpFAdd %v2float %18 %15
        %20 = OpCompositeConstruct %mat2v2float %17 %19
        %22 = OpFDiv %float %float_1 %float_3
        %23 = OpMatrixTimesScalar %mat2v2float %20 %22
        OpStore %n %23
        OpReturn
    "#]]);
}

#[test]
fn a_boolean_in_a_block_is_an_unsigned_integer() {
    let text = "buffer B { bool flag; bvec2 flags; }; void main() { flags = bvec2(!flag); }";
    shader(Stage::Compute, "", text).code(expect![[r#"
        %15 = OpAccessChain %_ptr_Uniform_uint %_ %int_0
        %16 = OpLoad %uint %15
        %19 = OpINotEqual %bool %16 %uint_0
        %20 = OpLogicalNot %bool %19
        %22 = OpCompositeConstruct %v2bool %20 %20
        %26 = OpSelect %v2uint %22 %24 %25
        %28 = OpAccessChain %_ptr_Uniform_v2uint %_ %int_1
        OpStore %28 %26
        OpReturn
    "#]]);
}

#[test]
fn only_a_costly_right_operand_is_branched_around() {
    let text = "void main() { bool a; int i; a = a && i > 0; a = a || i + 1 > 0; }";
    shader(Stage::Compute, "", text).code(expect![[r#"
        %9 = OpLoad %bool %a
        %13 = OpLoad %int %i
        %15 = OpSGreaterThan %bool %13 %int_0
        %16 = OpLogicalAnd %bool %9 %15
        OpStore %a %16
        %17 = OpLoad %bool %a
        %18 = OpLogicalNot %bool %17
        OpSelectionMerge %20 None
        OpBranchConditional %18 %19 %20
        %19 = OpLabel
        %21 = OpLoad %int %i
        %23 = OpIAdd %int %21 %int_1
        %24 = OpSGreaterThan %bool %23 %int_0
        OpBranch %20
        %20 = OpLabel
        %25 = OpPhi %bool %17 %5 %24 %19
        OpStore %a %25
        OpReturn
    "#]]);
}

#[test]
fn a_constant_array_is_copied_to_be_indexed() {
    let text = "const float steps[2] = float[](0.5, 2.0);
        void main() { gl_PointSize = steps[gl_VertexIndex]; }";
    shader(Stage::Vertex, "", text).code(expect![[r#"
        %23 = OpLoad %int %gl_VertexIndex
        OpStore %indexable %20
        %27 = OpAccessChain %_ptr_Function_float %indexable %23
        %28 = OpLoad %float %27
        %30 = OpAccessChain %_ptr_Output_float %_ %int_1
        OpStore %30 %28
        OpReturn
    "#]]);
}

#[test]
fn a_structure_changes_layout_member_by_member() {
    let text = "struct S { float a; int b; }; buffer B { S s; }; void main() { S local = s; }";
    shader(Stage::Compute, "", text).code(expect![[r#"
        %17 = OpAccessChain %_ptr_Uniform_S_0 %_ %int_0
        %18 = OpLoad %S_0 %17
        %19 = OpCompositeExtract %float %18 0
        %21 = OpAccessChain %_ptr_Function_float %local %int_0
        OpStore %21 %19
        %22 = OpCompositeExtract %int %18 1
        %25 = OpAccessChain %_ptr_Function_int %local %int_1
        OpStore %25 %22
        OpReturn
    "#]]);
}

#[test]
fn a_structure_changes_layout_in_one_copy_from_spirv_1_4() {
    let text = "struct S { float a; int b; }; buffer B { S s; }; void main() { S local = s; }";
    shader(Stage::Compute, "", text).vulkan_1_3().code(expect![[r#"
        %17 = OpAccessChain %_ptr_StorageBuffer_S_0 %_ %int_0
        %18 = OpLoad %S_0 %17
        %19 = OpCopyLogical %S %18
        OpStore %local %19
        OpReturn
    "#]]);
}

#[test]
fn integers_change_width_before_sign() {
    let text = "void main() { int8_t small; uint64_t large = uint64_t(small); }";
    shader(Stage::Compute, "EXT_shader_explicit_arithmetic_types", text).code(expect![[r#"
        %12 = OpLoad %char %small
        %14 = OpSConvert %long %12
        %15 = OpBitcast %ulong %14
        OpStore %large %15
        OpReturn
    "#]]);
}

#[test]
fn specialization_constants_compute_outside_functions() {
    let text = "layout(constant_id = 4) const int n = 2; shared float a[n * 2]; void main() { a[0] = float(uint(n)); }";
    shader(Stage::Compute, "", text).only(
        "SpecConstant SpecId TypeArray",
        expect![[r#"
        OpDecorate %n SpecId 4
        %n = OpSpecConstant %int 2
        %10 = OpSpecConstantOp %int IMul %n %int_2
        %_arr_float_10 = OpTypeArray %float %10
        %17 = OpSpecConstantOp %uint IAdd %n %uint_0
    "#]],
    );
}

#[test]
fn relaxed_precision_follows_the_operands() {
    let text = "#version 310 es
        in mediump float m; in highp float h; out highp float o; void main() { o = m * m + h; }";
    shader(Stage::Fragment, "", text).only(
        "Relaxed FMul FAdd",
        expect![[r#"
        OpDecorate %m RelaxedPrecision
        OpDecorate %11 RelaxedPrecision
        OpDecorate %12 RelaxedPrecision
        OpDecorate %13 RelaxedPrecision
        %13 = OpFMul %float %11 %12
        %16 = OpFAdd %float %13 %15
    "#]],
    );
}

#[test]
fn precise_forbids_contraction_of_what_feeds_it() {
    let text = "in float x; precise out float p; out float q; void main() { float t = x * x; p = t + x; q = x * 2.0; }";
    shader(Stage::Vertex, "", text).only(
        "NoContraction FMul FAdd",
        expect![[r#"
        OpDecorate %13 NoContraction
        OpDecorate %18 NoContraction
        %13 = OpFMul %float %11 %12
        %18 = OpFAdd %float %16 %17
        %22 = OpFMul %float %20 %float_2
    "#]],
    );
}

#[test]
fn a_null_initialized_constant_is_zero() {
    let text = "struct S { int i; vec2 v; }; const S zero = {}; void main() { S s = zero; }";
    shader(Stage::Compute, "EXT_null_initializer", text).only(
        "OpConstant",
        expect![[r#"
        %int_0 = OpConstant %int 0
        %float_0 = OpConstant %float 0
        %14 = OpConstantComposite %v2float %float_0 %float_0
        %15 = OpConstantComposite %S %int_0 %14
    "#]],
    );
}

#[test]
fn an_integer_that_can_only_be_stored_is_narrowed_in_one_step() {
    let text = "buffer B { uint16_t narrow; int i; }; void main() { narrow = uint16_t(i); }";
    shader(Stage::Compute, "EXT_shader_16bit_storage", text).only(
        "Convert Bitcast",
        expect![[r#"
        %17 = OpUConvert %ushort %15
    "#]],
    );
}

#[test]
fn a_selected_structure_keeps_the_matrix_order_of_its_block() {
    let text =
        "struct S { mat2 m; }; uniform U { layout(row_major) S a, b; bool c; }; void main() { S s = c ? a : b; }";
    shader(Stage::Compute, "", text).only(
        "RowMajor OpVariable",
        expect![[r#"
        OpMemberDecorate %S_0 0 RowMajor
        OpMemberDecorate %S_1 0 RowMajor
        %_ = OpVariable %_ptr_Uniform_U Uniform
        %s = OpVariable %_ptr_Function_S Function
        %27 = OpVariable %_ptr_Function_S_1 Function
    "#]],
    );
}

#[test]
fn a_constructor_raises_a_function_to_the_precision_of_its_operand() {
    let text =
        "#version 310 es\nvoid main() { uint u; vec3(unpackHalf2x16(u), 1.0); vec3(unpackHalf2x16(u).xy, 1.0); }";
    shader(Stage::Compute, "", text).only(
        "Relaxed Construct",
        expect![[r#"
        OpDecorate %20 RelaxedPrecision
        OpDecorate %21 RelaxedPrecision
        OpDecorate %22 RelaxedPrecision
        %17 = OpCompositeConstruct %v3float %15 %16 %float_1
        %22 = OpCompositeConstruct %v3float %20 %21 %float_1
    "#]],
    );
}

#[test]
fn a_named_condition_branches_unless_a_type_needs_it() {
    let text = |body| {
        format!("layout(constant_id = 0) const bool A = true; const bool X = A && (A || A); void main() {{ {body} }}")
    };
    shader(Stage::Compute, "", &text("bool b = X;")).only(
        "%X",
        expect![[r#"
        OpName %X "X"
        %X = OpPhi %bool %A %5 %12 %10
        OpStore %b %X
    "#]],
    );
    shader(Stage::Compute, "", &text("float a[X ? 1 : 2]; a[0] = 0.0;")).only(
        "%X",
        expect![[r#"
        OpName %X "X"
        %X = OpSpecConstantOp %bool LogicalAnd %A %9
        %14 = OpSpecConstantOp %int Select %X %int_1 %int_2
    "#]],
    );
}

#[test]
fn an_operation_that_takes_the_type_of_a_precise_operand_is_not_contracted() {
    let text = "void main() { precise vec2 p; vec2 a = 1.0 - p, b = p - 1.0; }";
    shader(Stage::Compute, "", text).only(
        "NoContraction FSub",
        expect![[r#"
        OpDecorate %14 NoContraction
        %14 = OpFSub %v2float %13 %12
        %18 = OpFSub %v2float %16 %17
    "#]],
    );
}

#[test]
fn a_nonuniform_constant_is_a_run_time_index() {
    let text = "uniform sampler2D t[]; void main() { texture(t[nonuniformEXT(1)], vec2(0)); }";
    shader(Stage::Fragment, "EXT_nonuniform_qualifier", text).only(
        "CopyObject RuntimeArray",
        expect![[r#"
        %_runtimearr_8 = OpTypeRuntimeArray %8
        %14 = OpCopyObject %int %int_1
    "#]],
    );
}

#[test]
fn the_pieces_of_a_copy_into_a_nonuniform_buffer_are_marked() {
    let text = "struct S { int a; }; buffer B { S s; } b[]; void main() { int i; b[nonuniformEXT(i)].s = S(1); }";
    shader(Stage::Compute, "EXT_nonuniform_qualifier", text).only(
        "OpStore NonUniform",
        expect![[r#"
        OpCapability ShaderNonUniform
        OpCapability StorageBufferArrayNonUniformIndexing
        OpDecorate %15 NonUniform
        OpDecorate %24 NonUniform
        OpStore %24 %22
    "#]],
    );
}

#[test]
fn a_built_in_limit_can_be_specialized() {
    let text = "layout(constant_id = 3) gl_MaxImageUnits; void main() { int n = gl_MaxImageUnits; }";
    shader(Stage::Compute, "", text).only(
        "Spec",
        expect![[r#"
        OpDecorate %gl_MaxImageUnits SpecId 3
        %gl_MaxImageUnits = OpSpecConstant %int 8
    "#]],
    );
}
