//! Each file in `rules` is a valid module, and then edits that each break one rule.
//!
//! An edit is a line `old => new`, in which `;` stands for a line end. `&&` joins several. What the validator says of
//! each edit stands below it, indented. `UPDATE_EXPECT=1` renews those lines.

use std::fmt::Write;

use expect_test::expect_file;
use glissa_val::{Descriptor, DescriptorLayout, Environment, Finding, Limit, Options, Relaxation, Verdict, validate};

const DIVIDER: &str = "\n; Edits\n";

fn vulkan() -> Options {
    Options::new(Environment::named("vulkan1.3").unwrap())
}

fn assemble(text: &str) -> Vec<u32> {
    glissa_spirv::assemble(text, 0x1_0600).unwrap_or_else(|error| panic!("{error:?} in\n{text}"))
}

fn edited(module: &str, edits: &str) -> Vec<u32> {
    let apply = |text: String, edit: &str| {
        let edit = edit.replace("; ", "\n");
        let (old, new) = edit.split_once(" =>").unwrap();
        assert_eq!(text.matches(old).count(), 1, "`{old}` must occur once");
        text.replace(old, new.trim_start())
    };
    assemble(&edits.split(" && ").fold(module.to_owned(), apply))
}

fn read(name: &str) -> (String, String) {
    let text = std::fs::read_to_string(format!("{}/tests/rules/{name}.txt", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let (module, edits) = text.split_once(DIVIDER).unwrap();
    (module.into(), edits.into())
}

fn check(name: &str) {
    let (module, edits) = read(name);
    assert_eq!(validate(&assemble(&module), &vulkan()), []);
    let mut page = format!("{module}{DIVIDER}");
    for edit in edits.lines().filter(|line| !line.starts_with(' ')) {
        let findings = validate(&edited(&module, edit), &vulkan());
        assert!(!findings.is_empty(), "`{edit}` passes");
        writeln!(page, "{edit}").unwrap();
        for Finding { verdict, message, vuid, .. } in findings.iter().take(3) {
            let vuid = vuid.as_ref().map(|vuid| format!(" [{vuid}]")).unwrap_or_default();
            writeln!(page, "    {verdict:?}: {message}{vuid}").unwrap();
        }
    }
    expect_file![format!("rules/{name}.txt")].assert_eq(&page);
}

#[test]
fn form_and_control_flow() {
    check("flow");
}

#[test]
fn arithmetic_memory_and_groups() {
    check("compute");
}

#[test]
fn images_and_the_interface() {
    check("fragment");
}

#[test]
fn layouts() {
    check("layout");
}

#[test]
fn rays_cooperative_matrices_and_debug_information() {
    check("extensions");
}

#[test]
fn a_relaxation_lifts_its_rule() {
    let cases = [
        ("layout", "%block 1 Offset 16 => %block 1 Offset 8", Relaxation::ScalarBlockLayout),
        ("layout", "ArrayStride 16 => ArrayStride 4", Relaxation::UniformBufferStandardLayout),
        ("layout", "%block 1 Offset 16 => %block 1 Offset 1", Relaxation::SkipBlockLayout),
        ("fragment", "Bias|ConstOffset => Bias|Offset", Relaxation::OffsetTextureOperand),
        ("compute", "%void %take %local => %void %take %part", Relaxation::LogicalPointer),
    ];
    for (name, edit, relaxation) in cases {
        let words = edited(&read(name).0, edit);
        let mut options = vulkan();
        assert!(validate(&words, &options).iter().any(Finding::is_fatal), "{edit}");
        options.relax(relaxation);
        assert_eq!(validate(&words, &options), [], "{edit}");
    }
}

#[test]
fn a_limit_holds_exactly() {
    let cases = [
        ("layout", Limit::StructMembers, 5),
        ("layout", Limit::StructDepth, 2),
        ("compute", Limit::LocalVariables, 2),
        ("fragment", Limit::GlobalVariables, 8),
        ("flow", Limit::SwitchBranches, 2),
        ("compute", Limit::FunctionArguments, 1),
        ("flow", Limit::ControlFlowNesting, 2),
        ("compute", Limit::AccessChainIndexes, 2),
    ];
    for (name, limit, needed) in cases {
        let words = assemble(&read(name).0);
        for most in [needed - 1, needed] {
            let mut options = vulkan();
            options.set_limit(limit, most);
            assert_eq!(validate(&words, &options).is_empty(), most == needed, "{limit:?} of {most}");
        }
    }
}

#[test]
fn a_heap_is_checked_against_the_sizes_of_descriptors() {
    let words = assemble(
        r#"OpCapability Shader OpCapability UntypedPointersKHR OpCapability DescriptorHeapEXT
        OpExtension "SPV_KHR_untyped_pointers" OpExtension "SPV_EXT_descriptor_heap" OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %heap OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %heap BuiltIn SamplerHeapEXT OpDecorateId %samplers ArrayStrideIdEXT %stride
        %void = OpTypeVoid %action = OpTypeFunction %void %uint = OpTypeInt 32 0 %stride = OpConstant %uint 16
        %sampler = OpTypeSampler %samplers = OpTypeRuntimeArray %sampler
        %pointer = OpTypeUntypedPointerKHR UniformConstant %heap = OpUntypedVariableKHR %pointer UniformConstant
        %main = OpFunction %void None %action %start = OpLabel
        %one = OpUntypedAccessChainKHR %pointer %samplers %heap %stride OpReturn OpFunctionEnd"#,
    );
    for (size, is_valid) in [(16, true), (32, false)] {
        let mut options = vulkan();
        options.set_descriptor_layout(Descriptor::Sampler, DescriptorLayout { size, alignment: 8 });
        assert_eq!(validate(&words, &options).is_empty(), is_valid);
    }
}

#[test]
fn vulkans_rules_hold_only_for_vulkan() {
    let words = edited(&read("fragment").0, "OriginUpperLeft => OriginLowerLeft");
    assert_eq!(validate(&words, &Options::default()), []);
    assert_eq!(validate(&words, &vulkan()).len(), 1);
    let old = validate(&words, &Options::new(Environment::named("vulkan1.1").unwrap()));
    assert_eq!(old[0].message, "the module is SPIR-V 1.6, which vulkan1.1 does not take");
}

#[test]
fn a_kernel_is_not_judged() {
    let findings = validate(&assemble("OpCapability Kernel OpMemoryModel Logical OpenCL"), &Options::default());
    assert_eq!(findings.iter().map(|finding| finding.verdict).collect::<Vec<_>>(), [Verdict::CannotJudge]);
}

/// `text` for each number below `count`. `@` stands for the number, and `#` for the next one.
fn repeated(count: usize, text: &str) -> String {
    (0..count).map(|number| text.replace('@', &number.to_string()).replace('#', &(number + 1).to_string())).collect()
}

#[test]
fn deep_types_match_logically_only_at_the_same_depth() {
    let module = format!(
        r#"OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint Vertex %main "main"
        %void = OpTypeVoid %action = OpTypeFunction %void %int = OpTypeInt 32 1 %one = OpConstant %int 1
        %a0 = OpTypeStruct %int %b0 = OpTypeStruct %int {} %deep = OpUndef %a6000
        %main = OpFunction %void None %action %start = OpLabel {} OpReturn OpFunctionEnd"#,
        repeated(6000, "%a# = OpTypeArray %a@ %one %b# = OpTypeArray %b@ %one "),
        repeated(6000, "%copy# = OpCopyLogical %b# %deep "),
    );
    assert_eq!(validate(&assemble(&module), &vulkan()).len(), 5999);
}

#[test]
fn thousands_of_entry_points_over_thousands_of_functions_are_not_judged() {
    for (entry_points, verdicts) in [(100, &[][..]), (2000, &[Verdict::CannotJudge])] {
        let module = format!(
            "OpCapability Shader OpMemoryModel Logical GLSL450 {} %void = OpTypeVoid %action = OpTypeFunction %void {}
            %f2000 = OpFunction %void None %action %last = OpLabel OpReturn OpFunctionEnd",
            repeated(entry_points, r#"OpEntryPoint Vertex %f0 "main@" "#),
            repeated(
                2000,
                "%f@ = OpFunction %void None %action %in@ = OpLabel %call@ = OpFunctionCall %void %f#
                OpReturn OpFunctionEnd "
            ),
        );
        let findings = validate(&assemble(&module), &vulkan());
        assert_eq!(findings.iter().map(|finding| finding.verdict).collect::<Vec<_>>(), verdicts);
    }
}

#[test]
fn a_finding_shows_its_instruction_and_its_line() {
    let words = edited(&read("extensions").0, "OpRayQueryProceedKHR %bool => OpRayQueryProceedKHR %uint");
    let text = validate(&words, &vulkan())[0].to_string();
    let (rule, rest) = text.split_once("\n  word ").unwrap();
    assert_eq!(rule, "the result must be a scalar Boolean");
    assert!(rest.contains("= OpRayQueryProceedKHR %uint %query\n  rays.comp:2: trace();"), "{rest}");
}

/// Every word of every module takes each of a few values.
#[test]
fn no_damage_causes_a_panic() {
    let mut refused = 0;
    for name in ["flow", "compute", "fragment", "layout", "extensions"] {
        let sound = assemble(&read(name).0);
        for at in (4..sound.len()).step_by(2) {
            for word in [0, sound[at] ^ 1, sound[at].wrapping_add(0x1_0000), u32::MAX] {
                let mut words = sound.clone();
                words[at] = word;
                refused += usize::from(!validate(&words, &vulkan()).is_empty());
            }
        }
    }
    assert!(refused > 2000);
}
