//! Shapes that other compilers write, and modules that are strange or damaged.

use expect_test::{Expect, expect};
use glissa::{Compiler, Module, Optimization, OptimizerOptions};

use super::{code, compiled, count, optimized_with, options};

/// The capability and the extension that a mode or a decoration needs.
const NEEDS: [(&str, &str, &str); 4] = [
    ("FPFastMathMode", "OpCapability FloatControls2 ", "SPV_KHR_float_controls2"),
    ("DenormFlushToZero", "OpCapability DenormFlushToZero ", "SPV_KHR_float_controls"),
    ("RoundingModeRTZ", "OpCapability RoundingModeRTZ ", "SPV_KHR_float_controls"),
    ("SignedWrap", "", "SPV_KHR_no_integer_wrap_decoration"),
];

/// `modes` may end in decorations.
pub fn assembled(modes: &str, body: &str) -> Module {
    let (modes, decorations) = modes.split_at(modes.find("OpDecorate").unwrap_or(modes.len()));
    let needs = NEEDS.iter().filter(|row| [modes, decorations].concat().contains(row.0));
    let (capabilities, extensions): (String, String) =
        needs.map(|row| (row.1, format!("OpExtension \"{}\" ", row.2))).unzip();
    let text = format!(
        r#"OpCapability Shader {capabilities} {extensions}
        OpMemoryModel Logical GLSL450 OpEntryPoint Fragment %main "main" %i %x %n %f
        OpExecutionMode %main OriginUpperLeft {modes}
        OpName %main "main" OpName %i "i" OpName %x "x" OpName %n "n" OpName %f "f" {decorations}
        OpDecorate %i Location 0 OpDecorate %i Flat OpDecorate %x Location 1
        OpDecorate %n Location 0 OpDecorate %f Location 1
        %void = OpTypeVoid %bool = OpTypeBool %int = OpTypeInt 32 1 %float = OpTypeFloat 32
        %procedure = OpTypeFunction %void %function = OpTypeFunction %int
        %in_int = OpTypePointer Input %int %in_float = OpTypePointer Input %float
        %out_int = OpTypePointer Output %int %out_float = OpTypePointer Output %float
        %i = OpVariable %in_int Input %x = OpVariable %in_float Input
        %n = OpVariable %out_int Output %f = OpVariable %out_float Output
        %zero = OpConstant %int 0 %one = OpConstant %int 1 %unit = OpConstant %float 1
        %main = OpFunction %void None %procedure %entry = OpLabel
        %a = OpLoad %int %i %p = OpSLessThan %bool %a %one
        {body} OpFunctionEnd"#
    );
    Compiler::new().assemble("test.spvasm", text).unwrap_or_else(|error| panic!("{error}"))
}

fn check(body: &str, expected: Expect) {
    expected.assert_eq(&code(&optimized_with(&assembled("", body), &options(Optimization::Speed))));
}

#[test]
fn a_loop_of_one_block_swaps_its_phis() {
    check(
        "OpBranch %loop
         %loop = OpLabel %b = OpPhi %int %a %entry %c %loop %c = OpPhi %int %zero %entry %d %loop
         %d = OpIAdd %int %b %one %q = OpSLessThan %bool %c %a OpLoopMerge %end %loop None OpBranchConditional %q %loop %end
         %end = OpLabel OpStore %n %b OpReturn",
        expect![[r#"
            function main
            L0: Branch(L1)
            L1: t1=Phi(i L0 t2 L2) t2=Phi(0 L0 t3 L2) t3=IAdd(t1 1) LoopMerge(L3 L2) Branch(L2)
            L2: BranchConditional(SLessThan(t2 i) L1 L3)
            L3: Store(n t1) Return
        "#]],
    );
}

#[test]
fn a_branch_needs_no_merge_to_end_its_selection() {
    check(
        "OpSelectionMerge %end None OpBranchConditional %p %then %end
         %then = OpLabel %q = OpIEqual %bool %a %zero OpBranchConditional %q %end %rest
         %rest = OpLabel OpStore %f %unit OpBranch %end
         %unused = OpLabel OpBranch %end
         %end = OpLabel %b = OpPhi %int %a %entry %one %then %zero %rest %a %unused OpStore %n %b OpReturn",
        expect![[r#"
            function main
            L0: SelectionMerge(L4) BranchConditional(SLessThan(i 1) L1 L4)
            L1: SelectionMerge(L3) BranchConditional(IEqual(i 0) L3 L2)
            L2: Store(f 1) Branch(L3)
            L3: t1=Phi(1 L1 0 L2) Branch(L4)
            L4: t2=Phi(t1 L3 i L0) Store(n t2) Return
        "#]],
    );
}

#[test]
fn a_value_from_a_loop_outlives_an_early_return() {
    check(
        "%b = OpFunctionCall %int %find OpStore %n %b OpReturn OpFunctionEnd
         %find = OpFunction %int None %function %start = OpLabel %limit = OpLoad %int %i OpBranch %loop
         %loop = OpLabel %k = OpPhi %int %zero %start %next %again %found = OpIEqual %bool %k %limit
         OpLoopMerge %end %again None OpBranchConditional %found %early %again
         %early = OpLabel OpReturnValue %zero
         %again = OpLabel %next = OpIAdd %int %k %one %square = OpIMul %int %next %next
         %more = OpSLessThan %bool %k %one OpBranchConditional %more %loop %end
         %end = OpLabel OpReturnValue %square",
        expect![[r#"
            function main
            L0: Branch(L1)
            L1: t0=Phi(undef L0 t3 L3) t1=Phi(0 L0 t2 L3) LoopMerge(L4 L3) BranchConditional(IEqual(t1 i) L2 L3)
            L2: Branch(L4)
            L3: t2=IAdd(t1 1) t3=IMul(t2 t2) BranchConditional(SLessThan(t1 1) L1 L4)
            L4: t4=Phi(true L2 false L3) t5=Phi(t0 L2 t3 L3) Store(n Select(t4 0 t5)) Return
        "#]],
    );
}

#[test]
fn float_modes_stop_float_rules() {
    let body = "%b = OpLoad %float %x %c = OpFMul %float %b %unit %d = OpFAdd %float %unit %unit
                %e = OpFSub %float %c %d OpStore %f %e OpReturn";
    let operations = |modes| {
        let module = optimized_with(&assembled(modes, body), &options(Optimization::Speed));
        count(&module, "OpFMul") + count(&module, "OpFAdd")
    };
    let modes = ["", "OpExecutionMode %main DenormFlushToZero 32", "OpExecutionMode %main RoundingModeRTZ 32"];
    assert_eq!(modes.map(operations), [0, 2, 2]);
}

/// With a capability that the grammar lacks, so that the validator cannot judge it.
fn of_later_grammar(body: &str) -> Module {
    let mut words = assembled("", body).words().to_vec();
    words.splice(5..5, [2 << 16 | 17, 64_999]);
    Module::from_words(words)
}

#[test]
fn an_unknown_capability_is_no_hindrance() {
    let module = of_later_grammar("%b = OpIAdd %int %a %zero OpStore %n %b OpReturn");
    let module = optimized_with(&module, &options(Optimization::Speed));
    assert_eq!([count(&module, "64999"), count(&module, "OpIAdd")], [1, 0]);
}

#[test]
fn what_is_not_understood_stays_as_it_is() {
    let cases = [
        ("!0x0002fde8 %p OpReturn", "has an instruction that glissa does not know"),
        ("OpStore %n %a !0x8000 OpReturn", "has an operand that glissa does not know"),
        (
            "OpBranchConditional %p %left %right %left = OpLabel OpBranch %right %right = OpLabel OpReturn",
            "has control flow that is not structured",
        ),
    ];
    for (body, reason) in cases {
        let module = of_later_grammar(body);
        let optimized = module.optimize(&options(Optimization::Speed)).unwrap();
        assert_eq!((optimized.module, optimized.hindrance), (module, Some(format!("the module {reason}"))));
    }
}

#[test]
fn damage_is_named() {
    let bodies = [
        "OpStore %n %missing OpReturn",
        "OpStore %n %a",
        "OpBranch %a",
        "OpStore %n %unit OpReturn",
        "%b = OpFunctionCall %void %main OpReturn",
        "%b = OpFunctionCall %void %main %a OpReturn",
        "OpSelectionMerge %end None OpBranchConditional %p %then %end
         %then = OpLabel %b = OpIAdd %int %a %a OpBranch %end %end = OpLabel OpStore %n %b OpReturn",
    ];
    let error = |body| assembled("", body).optimize(&options(Optimization::Speed)).unwrap_err().to_string() + "\n";
    expect![[r#"
        invalid SPIR-V: %22 is not defined
          word 134: OpStore %n %22
        invalid SPIR-V: a block has no terminator
          word 137: OpFunctionEnd
        invalid SPIR-V: the target %20 is no block of this function
          word 134: OpBranch %20
        invalid SPIR-V: the object must have the type that the pointer points to
          word 134: OpStore %n %float_1
        invalid SPIR-V: an entry point cannot be called
          word 118: %main = OpFunction %void None %10
        invalid SPIR-V: an entry point cannot be called
          word 118: %main = OpFunction %void None %10
        the function takes 0 arguments
          word 134: %22 = OpFunctionCall %void %main %20
        invalid SPIR-V: the definition of %24 does not dominate this use
          word 152: OpStore %n %24
    "#]]
    .assert_eq(&bodies.map(error).concat());
}

#[test]
fn no_changed_word_causes_a_panic() {
    let module = compiled(
        "int find(inout vec4 c) { for (int k = 0; k < 2; k++) switch (i) { case 1: return k; default: c.y++; } return 1; }
         void main() { vec4 c[2]; c[j] = v; color.x = x > y ? find(c[1]) : c[0].z; }",
    );
    let mut options = options(Optimization::Speed);
    let mut refused = 0;
    for (index, &word) in module.words().iter().enumerate() {
        for changed in [0, word + 1, word.wrapping_sub(2), word ^ 1 << 16, u32::MAX] {
            let mut bytes = module.to_bytes();
            bytes[index * 4..][..4].copy_from_slice(&changed.to_le_bytes());
            options.skip_validation ^= true;
            refused += usize::from(Module::from_bytes(&bytes).unwrap().optimize(&options).is_err());
        }
    }
    assert!(refused > module.words().len());
}

#[test]
fn specialization_waits_until_it_is_frozen() {
    let module = compiled("void main() { o.n = COUNT * 2 > 5 ? COUNT + 1 : i; }");
    let frozen = |goal, value: &str| {
        let mut options = OptimizerOptions::default();
        options.goal = goal;
        options.freeze_spec_constants = true;
        options.default_values = vec![(0, value.into())];
        module.optimize(&options).map(|optimized| optimized.module).map_err(|error| error.to_string())
    };
    assert_eq!(count(&optimized_with(&module, &options(Optimization::Speed)), "OpSelect"), 1);
    assert_eq!(
        ["%COUNT", "OpSpecConstant", "SpecId"].map(|it| count(&frozen(None, "7").unwrap(), it) > 0),
        [true, false, false]
    );
    assert_eq!(code(&frozen(Some(Optimization::Size), "0x10").unwrap()), "function main\nL0: Store(o.0 17) Return\n");
    assert_eq!(frozen(None, "1.5").unwrap_err(), "`1.5` is not a value of the type of specialization constant 0");
}

#[test]
fn a_block_that_never_runs_may_fall_into_a_case() {
    check(
        "OpSelectionMerge %end None OpSwitch %a %default 0 %first 1 %second 2 %third
         %first = OpLabel OpSelectionMerge %dead None OpBranchConditional %p %yes %no
         %yes = OpLabel OpReturn %no = OpLabel OpReturn %dead = OpLabel OpBranch %second
         %second = OpLabel OpStore %n %zero OpBranch %end
         %third = OpLabel OpStore %n %one OpBranch %default
         %default = OpLabel OpStore %f %unit OpBranch %end
         %end = OpLabel OpReturn",
        expect![[r#"
            function main
            L0: SelectionMerge(L7) Switch(i L6 0 L1 1 L4 2 L5)
            L1: SelectionMerge(L3) BranchConditional(SLessThan(i 1) L2 L3)
            L2: Return
            L3: Return
            L4: Store(n 0) Branch(L7)
            L5: Store(n 1) Branch(L6)
            L6: Store(f 1) Branch(L7)
            L7: Return
        "#]],
    );
}
