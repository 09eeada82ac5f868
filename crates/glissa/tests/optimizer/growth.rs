//! Splitting variables does not make a module large, and following pointers does not take long.

use glissa::{AssemblerOptions, Module, Optimization};

use super::{compiled, count, optimized, optimized_with, options};

const LARGE_COPIES: [&str; 3] = [
    "struct S { float a[255]; float k; }; layout(binding = 1) buffer B { S s[4]; };
    void main() { S t = s[0]; t.k = 1.0; if (i > 3) t = s[1]; if (i > 5) t = s[2]; s[3] = t; }",
    "layout(binding = 1) buffer B { float s[4][250]; };
    void main() { float t[250] = s[0]; t[7] = x; if (i > 3) t = s[1]; s[3] = t; }",
    "layout(binding = 1) buffer B { float s[4][2000]; };
    void main() { float t[2000] = s[0]; if (i > 3) t[7] = x; t[8] = y; s[3] = t; }",
];

#[test]
fn optimising_for_size_never_gives_more_words() {
    for text in LARGE_COPIES {
        let module = compiled(text);
        let smaller = optimized_with(&module, &options(Optimization::Size));
        assert!(smaller.words().len() < module.words().len(), "{text}");
    }
}

#[test]
fn a_large_member_that_is_only_copied_stays_whole() {
    assert!(count(&optimized(LARGE_COPIES[0]), "OpCompositeExtract") <= 6);
}

#[test]
fn no_store_copies_a_whole_array() {
    let piecemeal = "void main() {
        int a[300];
        [[unroll]] for (int k = 0; k < 300; k++) a[k] = o.list[k] + k;
        [[unroll]] for (int k = 1; k < 300; k++) if (a[k] > a[k - 1]) a[k] -= a[k - 1];
        o.n = a[299];
    }";
    let split = optimized(piecemeal);
    assert_eq!([count(&split, "OpCompositeInsert"), count(&split, "OpTypeArray")], [0, 0]);
    assert_eq!(count(&optimized(LARGE_COPIES[2]), "OpCompositeInsert"), 0);
}

#[test]
fn splitting_stops_when_the_budget_is_spent() {
    let copies = "{ float t[256] = s[i & 1]; t[3] = x; s[j & 1] = t; }\n".repeat(400);
    let module = compiled(&format!("layout(binding = 1) buffer B {{ float s[2][256]; }}; void main() {{ {copies} }}"));
    let optimized = module.optimize(&options(Optimization::Speed)).unwrap().module;
    assert!(count(&optimized, "OpCompositeExtract") < 100_000);
}

/// Following each pointer to its variable would take quadratic time. The far ones must still be seen to reach it.
#[test]
fn a_long_row_of_pointer_copies_keeps_its_meaning() {
    for copy in ["OpCopyObject", "OpAccessChain"] {
        let step = |n| {
            format!(
                "%p{} = {copy} %own %p{n} %a{n} = OpLoad %int %p0 %b{n} = OpIAdd %int %a{n} %one OpStore %p{n} %b{n}\n",
                n + 1
            )
        };
        // A copy with a decoration is not folded away.
        let decorations: String = (1..=300).map(|n| format!("OpDecorateString %p{n} UserSemantic \"p\"\n")).collect();
        let steps: String = (0..300).map(step).collect();
        for decorations in ["", &decorations] {
            let text = format!(
                r#"OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint Vertex %main "main" %out
                OpDecorate %out Location 0 {decorations}
                %void = OpTypeVoid %procedure = OpTypeFunction %void %int = OpTypeInt 32 1 %one = OpConstant %int 1
                %own = OpTypePointer Function %int %output = OpTypePointer Output %int %out = OpVariable %output Output
                %main = OpFunction %void None %procedure %start = OpLabel %p0 = OpVariable %own Function %one
                {steps} %sum = OpLoad %int %p0 OpStore %out %sum OpReturn OpFunctionEnd"#
            );
            let module = Module::assemble("row.spvasm", text, &AssemblerOptions::default()).unwrap();
            optimized_with(&module, &options(Optimization::Speed));
        }
    }
}
