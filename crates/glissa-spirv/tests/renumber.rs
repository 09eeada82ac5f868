//! Compact and canonical ids.

use std::collections::HashSet;

use glissa_spirv::Numbering::{Canonical, Compact};
use glissa_spirv::{Header, Instructions, RenumberError, assemble, assemble_keeping_numbers, renumber};

const VERSION: u32 = 0x0001_0300;

/// `before` comes first in the function. The switch has literals of two words that are also ids of the module.
fn shader(names: &str, before: &str) -> String {
    format!(
        r#"OpCapability Shader
        %glsl = OpExtInstImport "GLSL.std.450"
        OpEntryPoint Fragment %main "main" %out
        {names}
        OpDecorate %out Location 2
        %void = OpTypeVoid
        %signature = OpTypeFunction %void
        %long = OpTypeInt 64 0
        %pointer = OpTypePointer Output %long
        %out = OpVariable %pointer Output
        %three = OpConstant %long 3
        %main = OpFunction %void None %signature
        %entry = OpLabel
        {before}
        %old = OpLoad %long %out Aligned 8
        OpSelectionMerge %end None
        OpSwitch %old %end 2 %case 3 %case
        %case = OpLabel
        %least = OpExtInst %long %glsl UMin %old %three
        OpBranch %end
        %end = OpLabel
        %new = OpPhi %long %old %entry %least %case
        OpStore %out %new
        OpReturn
        OpFunctionEnd"#
    )
}

fn canonical(text: &str) -> Vec<u32> {
    renumber(&assemble(text, VERSION).unwrap(), Canonical).unwrap()
}

fn results(words: &[u32]) -> Vec<u32> {
    Instructions::of_module(words).map(|instruction| instruction.id).filter(|&id| id != 0).collect()
}

#[test]
fn only_the_ids_change() {
    let words = assemble(shader("", ""), VERSION).unwrap();
    let scattered = renumber(&words, Canonical).unwrap();
    assert_ne!(scattered, words);
    // The assembler numbers compactly too.
    assert_eq!(renumber(&scattered, Compact).unwrap(), words);
}

#[test]
fn old_ids_and_names_do_not_count() {
    let plain = canonical(&shader("", ""));
    let other_ids = assemble_keeping_numbers(shader("", "").replace("%long", "%500"), VERSION).unwrap();
    assert_eq!(renumber(&other_ids, Canonical).unwrap(), plain);
    assert_eq!(results(&canonical(&shader(r#"OpName %new "sum""#, ""))), results(&plain));
}

#[test]
fn one_instruction_more_leaves_the_other_ids() {
    let plain = results(&canonical(&shader("", "")));
    let mut longer = results(&canonical(&shader("", "%nine = OpIMul %long %three %three")));
    longer.retain(|id| plain.contains(id));
    assert_eq!(longer, plain);
}

#[test]
fn ids_stay_distinct_when_there_are_more_than_fit_in_16_bits() {
    let alike: String = (0..70_000).map(|index| format!("%v{index} = OpIMul %long %three %three\n")).collect();
    let words = canonical(&shader("", &alike));
    let ids = results(&words);
    assert_eq!(ids.iter().collect::<HashSet<_>>().len(), ids.len());
    assert_eq!(ids.iter().max().unwrap() + 1, Header::of(&words).unwrap().bound);
}

#[test]
fn words_that_might_be_ids_are_not_guessed_at() {
    let cases = [
        shader("", "!0x0002fde8 %three"),
        shader("OpDecorateId %out !65000 %three", ""),
        shader("", "OpStore %out %three !0x40000000 %three"),
        shader(r#"%cl = OpExtInstImport "OpenCL.DebugInfo.100""#, ""),
    ];
    for text in cases {
        let outcome = renumber(&assemble(&text, VERSION).unwrap(), Canonical);
        assert!(matches!(outcome, Err(RenumberError::Unsupported(_))), "{text}");
    }
}

#[test]
fn no_damaged_word_causes_a_panic() {
    let words = assemble(shader("", ""), VERSION).unwrap();
    let mut refused = 0;
    for offset in 0..words.len() {
        for value in [0, 1, 900, u32::MAX, words[offset] ^ 1 << 16, words[offset] ^ 1] {
            let mut damaged = words.clone();
            damaged[offset] = value;
            refused += usize::from(renumber(&damaged, Canonical).is_err());
        }
    }
    assert!(refused > words.len());
}
