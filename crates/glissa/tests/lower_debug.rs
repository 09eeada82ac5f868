//! Debug information.

mod lowering;

use expect_test::expect;
use glissa::Stage;
use lowering::shader;

#[test]
fn lines_are_stated_in_each_block() {
    let text = "void main() {
        int i = 0;
        if (i > 0)
        i = 1;
        }";
    shader(Stage::Compute, "", text).with(|compiler| compiler.debug_info(glissa::DebugInfo::Lines)).only(
        "OpLine Label Store",
        expect![[r#"
        OpLine %1 2 11
        %6 = OpLabel
        OpLine %1 3 0
        OpStore %i %int_0
        OpLine %1 4 0
        %14 = OpLabel
        OpLine %1 5 0
        OpStore %i %int_1
        %15 = OpLabel
        OpLine %1 6 0
    "#]],
    );
}

#[test]
fn variables_and_scopes_are_described() {
    let text = "float total;
        void main() {
        { int inner = 1; }
        }";
    shader(Stage::Compute, "", text).with(|compiler| compiler.debug_info(glissa::DebugInfo::NonSemantic)).only(
        "Variable Lexical DebugFunction Declare",
        expect![[r#"
        %17 = OpExtInst %void %1 DebugFunction %16 %6 %18 %uint_3 %uint_0 %19 %16 %uint_3 %uint_3
        %total = OpVariable %_ptr_Private_float Private
        %32 = OpExtInst %void %1 DebugGlobalVariable %33 %28 %18 %uint_2 %uint_0 %19 %33 %total %uint_8
        %38 = OpExtInst %void %1 DebugLexicalBlock %18 %uint_4 %uint_15 %17
        %47 = OpExtInst %void %1 DebugLocalVariable %48 %42 %18 %uint_4 %uint_0 %38 %uint_4
        %inner = OpVariable %_ptr_Function_int Function
        %35 = OpExtInst %void %1 DebugFunctionDefinition %17 %main
        %49 = OpExtInst %void %1 DebugDeclare %47 %inner %50
    "#]],
    );
}

#[test]
fn an_array_sized_by_specialization_is_described_at_its_own_line() {
    let text = "layout(constant_id = 0) const int N = 1;
        shared int a[N];
        shared int b[N];
        void main() {}";
    let case = shader(Stage::Compute, "", text).with(|compiler| compiler.debug_info(glissa::DebugInfo::NonSemantic));
    case.only(
        "DebugGlobalVariable",
        expect![[r#"
        %31 = OpExtInst %void %1 DebugGlobalVariable %32 %29 %18 %uint_2 %uint_0 %20 %32 %N %uint_8
        %39 = OpExtInst %void %1 DebugGlobalVariable %40 %35 %18 %uint_3 %uint_0 %20 %40 %a %uint_8
        %42 = OpExtInst %void %1 DebugGlobalVariable %43 %35 %18 %uint_4 %uint_0 %20 %43 %b %uint_8
    "#]],
    );
}

#[test]
fn each_cooperative_variable_asks_for_the_memory_model() {
    let text = "void main() { coopvecNV<float, 4> a, b; }";
    let case = shader(Stage::Compute, "NV_cooperative_vector", text).vulkan_1_3();
    case.with(|compiler| compiler.debug_info(glissa::DebugInfo::Lines)).only(
        "use-vulkan",
        expect![[r#"
        OpModuleProcessed "use-vulkan-memory-model"
        OpModuleProcessed "use-vulkan-memory-model"
    "#]],
    );
}

#[test]
fn braces_are_on_the_line_of_their_declaration() {
    let text = "void main() { float a;
        vec2 v = { a,
        1.0 }; }";
    let case = shader(Stage::Compute, "", text).with(|compiler| compiler.debug_info(glissa::DebugInfo::Lines));
    case.only(
        "OpLine Construct",
        expect![[r#"
        OpLine %1 2 11
        OpLine %1 3 0
        %15 = OpCompositeConstruct %v2float %13 %float_1
        OpLine %1 4 0
    "#]],
    );
}

#[test]
fn a_block_is_described_at_its_first_qualifier() {
    let text = "layout(
        binding = 0)
        uniform Scene { float time; } scene;
        void main() {}";
    let case = shader(Stage::Compute, "", text).with(|compiler| compiler.debug_info(glissa::DebugInfo::NonSemantic));
    case.only(
        "DebugTypeComposite DebugGlobalVariable",
        expect![[r#"
        %34 = OpExtInst %void %1 DebugTypeComposite %35 %uint_1 %18 %uint_3 %uint_0 %20 %35 %uint_0 %uint_3 %31
        %39 = OpExtInst %void %1 DebugGlobalVariable %40 %34 %18 %uint_3 %uint_0 %20 %40 %scene %uint_8
    "#]],
    );
}

#[test]
fn braces_that_start_with_several_declarators_are_at_the_last() {
    let text = "void main() { {
        float a,
        b
        = 1.0; } }";
    let case = shader(Stage::Compute, "", text).with(|compiler| compiler.debug_info(glissa::DebugInfo::NonSemantic));
    case.only(
        "DebugLexicalBlock",
        expect![[r#"
        %29 = OpExtInst %void %1 DebugLexicalBlock %18 %uint_5 %uint_9 %17
    "#]],
    );
}

#[test]
fn a_function_that_only_declares_returns_on_its_first_line() {
    let text = "void main() {
        int unused;
        }";
    let case = shader(Stage::Compute, "", text).with(|compiler| compiler.debug_info(glissa::DebugInfo::Lines));
    case.only(
        "OpLine OpReturn",
        expect![[r#"
        OpLine %1 2 11
        OpLine %1 2 0
        OpReturn
    "#]],
    );
}

#[test]
fn an_array_in_a_heap_is_described() {
    let text = "layout(descriptor_heap) uniform texture2D maps[]; void main() { textureSize(maps[1], 0); }";
    let case = shader(Stage::Compute, "EXT_descriptor_heap EXT_samplerless_texture_functions", text).vulkan_1_3();
    case.with(|compiler| compiler.debug_info(glissa::DebugInfo::NonSemantic)).only(
        "DebugTypeArray",
        expect![[r#"
        %41 = OpExtInst %void %1 DebugTypeArray %35 %uint_0
    "#]],
    );
}
