//! A module of few instructions cannot grow without bound by way of long ones.

use glissa_opt::{Goal, Options, Outcome, optimize};

/// `%array` has 5,000 elements. `rest` goes on in `main`'s first block, and ends the last function.
fn optimized(names: &str, rest: &str) -> Outcome {
    let text = format!(
        r#"OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint Fragment %main "main" %out %list
        OpExecutionMode %main OriginUpperLeft {names}
        %void = OpTypeVoid %procedure = OpTypeFunction %void %bool = OpTypeBool %int = OpTypeInt 32 1
        %0 = OpConstant %int 0 %1 = OpConstant %int 1 %1000 = OpConstant %int 1000 %5000 = OpConstant %int 5000
        %array = OpTypeArray %int %5000 %out_int = OpTypePointer Output %int %out_array = OpTypePointer Output %array
        %out = OpVariable %out_int Output %list = OpVariable %out_array Output
        %main = OpFunction %void None %procedure %entry = OpLabel {rest} OpReturn OpFunctionEnd"#
    );
    let mut options = Options::default();
    options.goal = Some(Goal::Speed);
    optimize(&glissa_spirv::assemble(text, glissa_spirv::Version::new(1, 4).0).unwrap(), &options).unwrap()
}

/// Squares `%out`, so that no two copies compute the same.
const SQUARE: &str = "%old = OpLoad %int %out %new = OpIMul %int %old %old OpStore %out %new";

fn long_instruction() -> String {
    format!("{SQUARE} %all = OpCompositeConstruct %array{} OpStore %list %all", " %new".repeat(5000))
}

/// Ends `main` with some calls, and begins the function that they call.
fn calls(count: usize) -> String {
    let calls: String = (0..count).map(|number| format!("%call{number} = OpFunctionCall %void %callee ")).collect();
    format!("{calls} OpReturn OpFunctionEnd %callee = OpFunction %void None %procedure %start = OpLabel")
}

#[test]
fn a_long_instruction_is_not_inlined_a_thousand_times() {
    let outcome = optimized("", &format!("{} {}", calls(1000), long_instruction()));
    assert!(outcome.words.len() < 20_000, "{} words", outcome.words.len());
}

#[test]
fn a_long_instruction_is_not_unrolled_a_thousand_times() {
    let rest = format!(
        "OpBranch %loop %loop = OpLabel %k = OpPhi %int %0 %entry %next %body %more = OpSLessThan %bool %k %1000
        OpLoopMerge %end %body Unroll OpBranchConditional %more %body %end
        %body = OpLabel {} %next = OpIAdd %int %k %1 OpBranch %loop %end = OpLabel",
        long_instruction()
    );
    let outcome = optimized("", &rest);
    assert!(outcome.words.len() < 20_000, "{} words", outcome.words.len());
}

#[test]
fn a_long_name_is_not_copied_without_bound() {
    let name = format!("OpName %new \"{}\"", "a".repeat(250_000));
    let outcome = optimized(&name, &format!("{} {SQUARE}", calls(8000)));
    assert_eq!(outcome.hindrance.unwrap(), "the module would need over 256 MiB of names and decorations");
}
