//! The layouts of assembly text.

use expect_test::expect;
use glissa_spirv::{AssemblyStyle, assemble, assemble_keeping_numbers, disassemble};

const VERSION: u32 = 0x0001_0000;
/// The merge block comes before the body of its loop.
const LOOP: &str = r#"
    OpName %main "main"
    OpDecorate %go SpecId 4
    %void = OpTypeVoid
    %signature = OpTypeFunction %void
    %bool = OpTypeBool
    %go = OpSpecConstantTrue %bool
    %main = OpFunction %void None %signature
    %head = OpLabel
    OpLoopMerge %end %next None
    OpBranchConditional %go %body %end
    %end = OpLabel
    OpReturn
    %body = OpLabel
    OpBranch %next
    %next = OpLabel
    OpBranch %head
    OpFunctionEnd"#;

fn style(choose: impl FnOnce(&mut AssemblyStyle)) -> AssemblyStyle {
    let mut style = AssemblyStyle::default();
    choose(&mut style);
    style
}

fn nested_and_commented(style: &mut AssemblyStyle) {
    style.nested = true;
    style.reorder_blocks = true;
    style.comments = true;
}

#[test]
fn blocks_are_nested_and_sections_have_headings() {
    let text = disassemble(&assemble(LOOP, VERSION).unwrap(), &style(nested_and_commented)).unwrap();
    expect![[r#"
        ; SPIR-V
        ; Version: 1.0
        ; Generator: Khronos; 0
        ; Bound: 10
        ; Schema: 0

                       ; Debug Information
                       OpName %main "main"                  ; id %1

                       ; Annotations
                       OpDecorate %2 SpecId 4

                       ; Types, variables and constants
               %void = OpTypeVoid
                  %4 = OpTypeFunction %void
               %bool = OpTypeBool
                  %2 = OpSpecConstantTrue %bool             ; SpecId 4


                       ; Function main
               %main = OpFunction %void None %4

                  %6 = OpLabel
                         OpLoopMerge %7 %8 None
                         OpBranchConditional %2 %9 %7

                  %9 =     OpLabel
                             OpBranch %8

                  %8 =   OpLabel
                           OpBranch %6

                  %7 = OpLabel
                         OpReturn
                       OpFunctionEnd
    "#]]
    .assert_eq(&text);
}

#[test]
fn raw_ids_and_offsets() {
    let words = assemble("OpName %a \"a\"\n%a = OpTypeVoid", VERSION).unwrap();
    let style = style(|style| {
        style.no_header = true;
        style.raw_ids = true;
        style.no_indent = true;
        style.offsets = true;
    });
    expect![[r#"
        OpName %1 "a"                                       ; 0x00000014
        %1 = OpTypeVoid                                     ; 0x00000020
    "#]]
    .assert_eq(&disassemble(&words, &style).unwrap());
}

#[test]
fn the_header_names_the_generator() {
    let text = disassemble(&[0x0723_0203, VERSION, 8 << 16 | 11, 1, 0], &AssemblyStyle::default()).unwrap();
    assert!(text.contains("; Generator: Khronos Glslang Reference Front End; 11\n"), "{text}");
}

#[test]
fn an_unknown_opcode_is_an_error_or_raw_words() {
    let words = assemble("!0x0003fde8 1 2", VERSION).unwrap();
    assert!(disassemble(&words, &AssemblyStyle::default()).is_err());
    let text = disassemble(&words, &style(|style| style.unknown_opcodes = true)).unwrap();
    assert_eq!(assemble(text, VERSION).unwrap(), words);
}

#[test]
fn numbers_are_kept_and_names_fill_the_gaps() {
    let words = assemble_keeping_numbers("%a = OpTypeVoid %b = OpTypeBool %2 = OpTypeSampler", VERSION).unwrap();
    assert_eq!([words[3], words[6], words[8], words[10]], [4, 1, 3, 2]);
    assert!(assemble_keeping_numbers("%4294967295 = OpTypeVoid", VERSION).is_err());
}

#[test]
fn no_damaged_word_causes_a_panic() {
    let words = assemble(LOOP, VERSION).unwrap();
    let mut printed = 0;
    for offset in 0..words.len() {
        for value in [0, 1, 7, u32::MAX, words[offset] ^ 1 << 16, words[offset] ^ 1] {
            let mut damaged = words.clone();
            damaged[offset] = value;
            printed += usize::from(disassemble(&damaged, &style(nested_and_commented)).is_ok());
        }
    }
    assert!(printed > words.len());
}
