//! The code for control flow and calls.

mod lowering;

use expect_test::expect;
use glissa::Stage;
use lowering::shader;

#[test]
fn a_loop_has_a_header_a_test_a_body_and_a_continue_block() {
    let text = "void main() { for (int i = 0; i < 2; i++) continue; }";
    shader(Stage::Compute, "", text).code(expect![[r#"
        OpStore %i %int_0
        OpBranch %10
        %10 = OpLabel
        OpLoopMerge %12 %13 None
        OpBranch %14
        %14 = OpLabel
        %15 = OpLoad %int %i
        %18 = OpSLessThan %bool %15 %int_2
        OpBranchConditional %18 %11 %12
        %11 = OpLabel
        OpBranch %13
        %13 = OpLabel
        %20 = OpLoad %int %i
        %22 = OpIAdd %int %20 %int_1
        OpStore %i %22
        OpBranch %10
        %12 = OpLabel
        OpReturn
    "#]]);
}

#[test]
fn the_default_case_comes_first_and_cases_fall_through() {
    let text = "void main() { int i; switch (i) { case 1: case 2: i = 3; case 4: break; default: i = 5; } }";
    shader(Stage::Compute, "", text).code(expect![[r#"
        %9 = OpLoad %int %i
        OpSelectionMerge %13 None
        OpSwitch %9 %12 1 %10 2 %10 4 %11
        %12 = OpLabel
        OpStore %i %int_5
        OpBranch %13
        %10 = OpLabel
        OpStore %i %int_3
        OpBranch %11
        %11 = OpLabel
        OpBranch %13
        %13 = OpLabel
        OpReturn
    "#]]);
}

#[test]
fn a_merge_block_that_nothing_reaches_is_a_stub() {
    let text = "void main() { if (gl_FrontFacing) return; else discard; gl_FragDepth = 1.0; }";
    shader(Stage::Fragment, "", text).code(expect![[r#"
        %9 = OpLoad %bool %gl_FrontFacing
        OpSelectionMerge %11 None
        OpBranchConditional %9 %10 %13
        %10 = OpLabel
        OpReturn
        %13 = OpLabel
        OpKill
        %11 = OpLabel
        OpUnreachable
    "#]]);
}

#[test]
fn discard_demotes_from_spirv_1_6() {
    let text = "void main() { discard; }";
    shader(Stage::Fragment, "", text).vulkan_1_3().only(
        "Demote Kill Terminate",
        expect![[r#"
        OpCapability DemoteToHelperInvocation
        OpDemoteToHelperInvocation
    "#]],
    );
}

#[test]
fn arguments_are_copied_in_and_out() {
    let text = "void swap(inout int a, out int b, const int c) { b = a + c; }
        void main() { int x, y; swap(x, y, 1); }";
    shader(Stage::Compute, "", text).code(expect![[r#"
        %20 = OpLoad %int %x
        OpStore %param %20
        %22 = OpFunctionCall %void %swap_i1_i1_i1_ %param %param_0 %int_1
        %23 = OpLoad %int %param
        OpStore %x %23
        %24 = OpLoad %int %param_0
        OpStore %y %24
        OpReturn
        %swap_i1_i1_i1_ = OpFunction %void None %8
        %a = OpFunctionParameter %_ptr_Function_int
        %b = OpFunctionParameter %_ptr_Function_int
        %c = OpFunctionParameter %int
        %13 = OpLabel
        %14 = OpLoad %int %a
        %15 = OpIAdd %int %14 %c
        OpStore %b %15
        OpReturn
    "#]]);
}

#[test]
fn a_function_is_named_after_its_parameters() {
    let text = "struct S { mat2x3 m; uint u[2]; }; uniform isampler2DArray t;
        void f(S s, dvec2 d, isampler2DArray t) {} void main() { S s; f(s, dvec2(0), t); }";
    shader(Stage::Fragment, "", text).only(
        "(",
        expect![[r#"
        ; Generator: Unknown(0); 0
        OpName %f_struct_S_mf23_u1_2_1_vd2_isA21_ "f(struct-S-mf23-u1[2]1;vd2;isA21;"
    "#]],
    );
}

#[test]
fn loop_attributes_become_loop_controls() {
    let text = "void main() { [[unroll, dependency_length(4)]] for (int i = 0; i < 2; i++) { [[flatten]] if (i > 0) break; } }";
    shader(Stage::Compute, "EXT_control_flow_attributes", text).vulkan_1_3().only(
        "Merge",
        expect![[r#"
            OpLoopMerge %12 %13 Unroll|DependencyLength 4
            OpSelectionMerge %22 Flatten
        "#]],
    );
}

#[test]
fn declarations_alone_make_no_else_and_no_case_of_their_own() {
    let text = "void main() {
        int i;
        if (i > 0) i = 1; else { int unused; }
        switch (i) { case 0: { int unused; } case 1: i = 2; }
    }";
    shader(Stage::Compute, "", text).only(
        "Merge Conditional OpSwitch",
        expect![[r#"
        OpSelectionMerge %14 None
        OpBranchConditional %12 %13 %14
        OpSelectionMerge %18 None
        OpSwitch %16 %18 0 %17 1 %17
    "#]],
    );
}
