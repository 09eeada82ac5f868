//! Reading, printing, verifying and writing, without any pass between.

use expect_test::expect;
use glissa_spirv::enumerants::{Decoration, ExecutionMode, ExecutionModel};
use glissa_spirv::view::View;
use glissa_spirv::{Op, Version};
use glissa_ssa::{Control, FunctionId, Functions, Inst, Keep, Module, ReadOptions, Stage};

const SHADER: &str = r#"
    OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint Fragment %main "main" %i %n
    OpExecutionMode %main OriginUpperLeft %file = OpString "a.frag" OpName %main "main" OpName %i "i" OpName %n "n"
    OpDecorate %i Location 3 OpDecorate %i Flat OpDecorate %n Location 0 OpDecorate %sum RelaxedPrecision
    %void = OpTypeVoid %bool = OpTypeBool %int = OpTypeInt 32 1 %procedure = OpTypeFunction %void
    %in = OpTypePointer Input %int %out = OpTypePointer Output %int %one = OpConstant %int 1
    %i = OpVariable %in Input %n = OpVariable %out Output
    %main = OpFunction %void None %procedure %entry = OpLabel
    OpLine %file 7 0 %a = OpLoad %int %i OpNoLine %p = OpSLessThan %bool %a %one
    OpSelectionMerge %end DontFlatten OpBranchConditional %p %then %end
    %then = OpLabel %sum = OpIAdd %int %a %one OpStore %n %sum OpBranch %end
    %end = OpLabel OpReturn OpFunctionEnd"#;

const MAIN: FunctionId = FunctionId::new(0);

fn read(words: &[u32]) -> (Module, Functions) {
    glissa_ssa::read(&View::new(words).unwrap(), ReadOptions::default()).unwrap()
}

fn shader() -> (Module, Functions) {
    read(&glissa_spirv::assemble(SHADER, Version::new(1, 0).0).unwrap())
}

#[test]
fn a_module_prints_with_names_decorations_and_lines() {
    let (module, functions) = shader();
    expect![[r#"
        function main {
            %0: int = Load i  ; a.frag:7
            %1: bool = SLessThan %0, 1
            @0: if %1 [DontFlatten] {
                %2: int = IAdd %0, 1 #RelaxedPrecision
                Store n, %2
                break @0
            } else {
                break @0
            }
            Return
        }
    "#]]
    .assert_eq(&glissa_ssa::print(&module, &functions));
}

#[test]
fn entry_points_and_decorations_are_typed() {
    let (module, _) = shader();
    let entry_point = &module.preamble.entry_points[0];
    assert_eq!((entry_point.model, entry_point.function), (ExecutionModel::Fragment, MAIN));
    assert_eq!(entry_point.name.to_string(), "main");
    assert_eq!(module.preamble.modes[0].mode, ExecutionMode::OriginUpperLeft);
    let decorations = module.decorations_of(entry_point.interface[0]).iter().map(|it| (it.decoration, it.literal()));
    assert_eq!(decorations.collect::<Vec<_>>(), [(Decoration::Location, Some(3)), (Decoration::Flat, None)]);
}

#[test]
fn a_negated_branch_is_written_with_its_targets_swapped() {
    let (mut module, mut functions) = shader();
    let body = &mut functions[MAIN].body;
    let head = body.ids().find(|&at| matches!(body.control(at), Some(Control::If { .. }))).unwrap();
    body.negate(head);
    let (module, functions) = read(&glissa_ssa::write(&mut module, &functions, &[MAIN], Keep::default()).unwrap());
    expect![[r#"
        function main {
            %0: int = Load i  ; a.frag:7
            %1: bool = SLessThan %0, 1  ; a.frag:7
            @0: if %1 [DontFlatten] {
                break @0
            } else {
                %2: int = IAdd %0, 1 #RelaxedPrecision
                Store n, %2
                break @0
            }
            Return
        }
    "#]]
    .assert_eq(&glissa_ssa::print(&module, &functions));
}

#[test]
fn a_violation_shows_its_place() {
    let (module, mut functions) = shader();
    let body = &mut functions[MAIN].body;
    assert_eq!(glissa_ssa::verify(&module, body, Stage::Read), Ok(()));
    let sum = body.ids().find(|&at| body[at].op == Op::IAdd).unwrap();
    let last = body.end() - 1;
    body.replace(last, Inst::without_result(Op::ReturnValue), &[sum.into()], &[]);
    let violation = glissa_ssa::verify(&module, body, Stage::Read).unwrap_err();
    assert_eq!(violation.at, last);
    expect![[r#"
        a value is used where its definition does not dominate
            %0: int = Load i  ; a.frag:7
            %1: bool = SLessThan %0, 1
            @0: if %1 [DontFlatten] {
                %2: int = IAdd %0, 1 #RelaxedPrecision
                Store n, %2
                break @0
            } else {
                break @0
            }
            ReturnValue %2    <-- here
    "#]]
    .assert_eq(&format!("{}\n{}", violation.problem, violation.excerpt(&module, body)));
}
