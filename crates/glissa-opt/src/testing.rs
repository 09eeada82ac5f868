//! Runs passes on a few lines of SPIR-V assembly, and compares the printed result with a text.

use expect_test::Expect;
use glissa_spirv::view::View;
use glissa_ssa::{FunctionId, Functions, Module, ReadOptions, Stage};

use crate::budget::Budget;
use crate::passes::{Passes, Privates, Verification};
use crate::sweep::Sweep;
use crate::{Goal, calls, rebuild};

/// A fragment shader with the inputs `i`, `x` and `v`, the outputs `n`, `f` and `color`, and a buffer `data`.
const DECLARATIONS: &str = r#"
    OpCapability Shader %glsl = OpExtInstImport "GLSL.std.450" OpMemoryModel Logical GLSL450
    OpEntryPoint Fragment %main "main" %i %x %v %n %f %color %data OpExecutionMode %main OriginUpperLeft
    OpName %main "main" OpName %i "i" OpName %x "x" OpName %v "v" OpName %n "n" OpName %f "f" OpName %color "color"
    OpName %data "data" OpName %callee "callee" OpName %local "local"
    OpDecorate %Data Block OpMemberDecorate %Data 0 Offset 0 OpMemberDecorate %Data 1 Offset 4
    %void = OpTypeVoid %bool = OpTypeBool %int = OpTypeInt 32 1 %float = OpTypeFloat 32 %vec4 = OpTypeVector %float 4
    %0 = OpConstant %int 0 %1 = OpConstant %int 1 %2 = OpConstant %int 2 %3 = OpConstant %int 3
    %unit = OpConstant %float 1 %true = OpConstantTrue %bool
    %triple = OpTypeArray %int %3 %Data = OpTypeStruct %int %int %one_two_three = OpConstantComposite %triple %1 %2 %3
    %procedure = OpTypeFunction %void %function = OpTypeFunction %int %int
    %own_int = OpTypePointer Function %int %own_triple = OpTypePointer Function %triple
    %in_int = OpTypePointer Input %int %in_float = OpTypePointer Input %float %in_vec4 = OpTypePointer Input %vec4
    %out_int = OpTypePointer Output %int %out_float = OpTypePointer Output %float %out_vec4 = OpTypePointer Output %vec4
    %buffer_int = OpTypePointer StorageBuffer %int %buffer = OpTypePointer StorageBuffer %Data
    %i = OpVariable %in_int Input %x = OpVariable %in_float Input %v = OpVariable %in_vec4 Input
    %n = OpVariable %out_int Output %f = OpVariable %out_float Output %color = OpVariable %out_vec4 Output
    %data = OpVariable %buffer StorageBuffer
    %main = OpFunction %void None %procedure %entry = OpLabel
"#;

const MAIN: FunctionId = FunctionId::new(0);

/// `body` is that of `main`, after its first label. It may end `main` and go on with another function.
fn read(body: &str) -> (Module, Functions) {
    let text = format!("{DECLARATIONS} {body} OpFunctionEnd");
    let words = glissa_spirv::assemble(text, glissa_spirv::Version::new(1, 4).0).unwrap();
    glissa_ssa::read(&View::new(&words).unwrap(), ReadOptions::default()).unwrap()
}

fn expect_main(module: &Module, functions: &Functions, expected: Expect) {
    let body = &functions[MAIN].body;
    if let Err(violation) = glissa_ssa::verify(module, body, Stage::Ssa) {
        panic!("{}\n{}", violation.problem, violation.excerpt(module, body));
    }
    expected.assert_eq(&glissa_ssa::print_function(module, MAIN, body));
}

/// Checks what the whole optimiser makes of `main`.
pub fn check(body: &str, expected: Expect) {
    let (mut module, mut functions) = read(body);
    let mut passes = Passes::new(Goal::Speed, 0, Verification::EachStep);
    calls::optimize(&mut module, &mut functions, &mut passes).unwrap();
    expect_main(&module, &functions, expected);
}

/// Checks what one rebuild makes of `main`. Dead code is still there.
pub fn check_rebuild(body: &str, expected: Expect) {
    let (mut module, mut functions) = read(body);
    let mut budget = Budget::for_module(0);
    let options = rebuild::Options { goal: Goal::Speed, privates: Privates::Own, budget: &mut budget };
    rebuild::rebuild(&mut module, &mut functions[MAIN].body, &mut Default::default(), options);
    expect_main(&module, &functions, expected);
}

/// Checks what one sweep makes of `main`, which must have no construct with two ways to its end.
pub fn check_sweep(body: &str, expected: Expect) {
    let (mut module, mut functions) = read(body);
    Sweep::default().run(&mut module, &mut functions[MAIN].body, Privates::Own);
    expect_main(&module, &functions, expected);
}
