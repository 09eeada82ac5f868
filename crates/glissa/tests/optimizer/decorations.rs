//! What decorations and modes mean survives every rewrite.

use expect_test::expect;
use glissa::{Compiler, Module, Optimization};

use super::foreign::assembled;
use super::{code, count, optimized, optimized_with, options};

fn optimized_assembly(modes: &str, body: &str) -> Module {
    optimized_with(&assembled(modes, body), &options(Optimization::Speed))
}

#[test]
fn an_instruction_with_a_rare_decoration_is_not_rewritten() {
    let body = "%b = OpLoad %float %x %c = OpFMul %float %b %b %d = OpFNegate %float %b %r = OpFAdd %float %c %d
        OpStore %f %r OpReturn";
    assert_eq!(count(&optimized_assembly("", body), "OpFSub"), 1);
    let kept = optimized_assembly("OpDecorate %r FPFastMathMode None", body);
    assert_eq!([count(&kept, "OpFAdd"), count(&kept, "FPFastMathMode")], [1, 1]);
}

#[test]
fn a_phi_and_a_load_keep_their_decorations() {
    let body = "%b = OpLoad %float %x OpSelectionMerge %end None OpBranchConditional %p %then %end
        %then = OpLabel OpBranch %end
        %end = OpLabel %r = OpPhi %float %b %entry %unit %then %again = OpLoad %float %x %sum = OpFAdd %float %r %again
        OpStore %f %sum OpReturn";
    let kept = optimized_assembly("OpDecorate %r FPFastMathMode None OpDecorate %again FPFastMathMode None", body);
    assert_eq!([count(&kept, "OpPhi"), count(&kept, "FPFastMathMode")], [1, 2]);
}

#[test]
fn a_promise_not_to_overflow_stays_behind_its_test() {
    let body = "OpSelectionMerge %end None OpBranchConditional %p %then %end
        %then = OpLabel %r = OpIAdd %int %a %one OpBranch %end
        %end = OpLabel %b = OpPhi %int %r %then %a %entry OpStore %n %b OpReturn";
    assert_eq!(count(&optimized_assembly("", body), "OpSelect"), 1);
    let kept = optimized_assembly("OpDecorate %r NoSignedWrap", body);
    assert_eq!([count(&kept, "OpSelect"), count(&kept, "NoSignedWrap")], [0, 1]);
}

#[test]
fn a_regrouped_sum_promises_nothing() {
    let body = "%b = OpISub %int %a %one %c = OpIAdd %int %b %one %r = OpIAdd %int %c %one %s = OpIAdd %int %r %one
        OpStore %n %s OpReturn";
    let regrouped = optimized_assembly("OpDecorate %s NoSignedWrap", body);
    assert_eq!([count(&regrouped, "OpIAdd"), count(&regrouped, "NoSignedWrap")], [1, 0]);
}

#[test]
fn max_of_one_value_flushes_it() {
    let flushing = "#extension GL_EXT_spirv_intrinsics : require
        spirv_execution_mode(extensions = [\"SPV_KHR_float_controls\"], capabilities = [4465], 4460, 32);\n";
    let main = "void main() { o.f = max(x, x) + min(y, y); }";
    for (modes, expected) in [("", [0, 0]), (flushing, [1, 1])] {
        let module = optimized(&[modes, main].concat());
        assert_eq!([count(&module, "FMax"), count(&module, "FMin")], expected);
    }
}

#[test]
fn an_operation_of_full_precision_is_not_regrouped_into_a_relaxed_one() {
    let module = optimized("void main() { mediump int high = i >> 16; o.n = high >> 1; }");
    assert_eq!([count(&module, "OpShiftRightArithmetic"), count(&module, "RelaxedPrecision")], [1, 0]);
}

#[test]
fn a_precise_identity_still_keeps_a_product_from_being_fused() {
    let body = "%b = OpLoad %float %x %c = OpFMul %float %b %b %r = OpFMul %float %c %unit %sum = OpFAdd %float %r %b
        OpStore %f %sum OpReturn";
    assert_eq!(count(&optimized_assembly("OpDecorate %r NoContraction", body), "NoContraction"), 1);
}

#[test]
fn a_variable_made_for_physical_pointers_says_that_they_alias() {
    let module = optimized(
        "#extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer Far { int n; };
        layout(push_constant) uniform Push { Far p, q; };
        struct Pair { Far both[2]; int k; };
        void main() { Pair s; s.both[0] = p; s.both[1] = q; s.k = j; s.both[i & 1].n = s.k; }",
    );
    assert_eq!(count(&module, "AliasedPointer"), 1);
}

#[test]
fn vectors_of_one_component_and_of_many() {
    let text = r#"OpCapability Shader OpCapability LongVectorEXT OpExtension "SPV_EXT_long_vector"
        OpMemoryModel Logical GLSL450 OpEntryPoint Fragment %main "main" %i %j %n %m
        OpExecutionMode %main OriginUpperLeft OpName %i "i" OpName %j "j" OpName %n "n" OpName %m "m"
        OpDecorate %i Location 0 OpDecorate %i Flat OpDecorate %j Location 1 OpDecorate %j Flat
        OpDecorate %n Location 0 OpDecorate %m Location 1
        %void = OpTypeVoid %bool = OpTypeBool %int = OpTypeInt 32 1 %procedure = OpTypeFunction %void
        %int1 = OpTypeVector %int 1 %int3 = OpTypeVector %int 3 %int5 = OpTypeVector %int 5 %bool5 = OpTypeVector %bool 5
        %in = OpTypePointer Input %int %out = OpTypePointer Output %int %no = OpConstantNull %bool5
        %i = OpVariable %in Input %j = OpVariable %in Input %n = OpVariable %out Output %m = OpVariable %out Output
        %main = OpFunction %void None %procedure %entry = OpLabel %a = OpLoad %int %i %b = OpLoad %int %j
        %one = OpCompositeConstruct %int1 %a %three = OpCompositeConstruct %int3 %one %b %a
        %squares = OpIMul %int3 %three %three %second = OpCompositeExtract %int %squares 1 OpStore %n %second
        %five = OpCompositeConstruct %int5 %one %b %b %b %b %first = OpCompositeExtract %int %five 0
        %all = OpAll %bool %no %chosen = OpSelect %int %all %b %first OpStore %m %chosen OpReturn OpFunctionEnd"#;
    let module = Compiler::new().assemble("test.spvasm", text).unwrap();
    expect![[r#"
        function t0
        L0: t3=Construct(i) t4=Construct(t3 j i) Store(n Extract(IMul(t4 t4) 1)) Store(m Select(All(24) j Extract(Construct(t3 j j j j) 0))) Return
    "#]].assert_eq(&code(&optimized_with(&module, &options(Optimization::Speed))));
}

#[test]
fn types_that_freezing_makes_equal_become_one() {
    let text = "#version 450
        #extension GL_KHR_cooperative_matrix : require
        #extension GL_KHR_memory_scope_semantics : require
        layout(constant_id = 0) const uint M = 16;
        layout(constant_id = 1) const uint N = 16;
        layout(binding = 0) buffer B { float d[]; };
        void main() {
            coopmat<float, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator> a;
            coopmat<float, gl_ScopeSubgroup, N, M, gl_MatrixUseAccumulator> b;
            coopMatLoad(a, d, 0, 16, 0); coopMatLoad(b, d, 256, 16, 0);
            coopMatStore(a, d, 512, 16, 0); coopMatStore(b, d, 768, 16, 0);
        }";
    let compiler = Compiler::new().target(glissa::Target::Vulkan(glissa::VulkanVersion::V1_3));
    let output = compiler.compile(&glissa::Source::new("test.comp", glissa::Stage::Compute, text)).unwrap();
    let mut options = options(Optimization::Speed);
    options.freeze_spec_constants = true;
    options.strip_debug = true;
    let frozen = output.modules()[0].optimize(&options).unwrap().module;
    assert_eq!(count(&frozen, "OpTypeCooperativeMatrixKHR"), 1);
}
