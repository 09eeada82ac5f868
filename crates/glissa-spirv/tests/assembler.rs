//! Assembly text into words.

use expect_test::expect;
use glissa_spirv::{assemble, assembly};

const V1_0: u32 = 0x0001_0000;

fn body(text: &str) -> Vec<u32> {
    assemble(text, V1_0).unwrap().split_off(5)
}

/// The words of a constant's value.
fn literal(ty: &str, value: &str) -> Option<Vec<u32>> {
    let words = assemble(format!("%t = OpType{ty} %c = OpConstant %t {value}"), V1_0).ok()?;
    Some(words[5 + (words[5] >> 16) as usize + 3..].to_vec())
}

#[test]
fn ids_are_numbered_as_the_module_first_holds_them() {
    let words = assemble("OpName %7 \"x\" %sum = OpIAdd %int %7 %other", 0x0001_0300).unwrap();
    assert_eq!(words, [0x0723_0203, 0x0001_0300, 0, 5, 0, 0x3_0005, 1, 0x78, 0x5_0080, 2, 3, 1, 4]);
}

#[test]
fn a_comment_above_the_first_instruction_gives_the_version() {
    assert_eq!(assemble("; SPIR-V\r\n; Version: 1.5\r\nOpNop", V1_0).unwrap()[1], 0x0001_0500);
    assert_eq!(assemble("OpNop\n; Version: 1.5", V1_0).unwrap()[1], V1_0);
}

#[test]
fn a_file_may_be_saved_in_any_way() {
    let saved = b"\xef\xbb\xbfOpCapability Shader ; caf\xe9\r\n\tOpNop;last";
    assert_eq!(assemble(saved, V1_0), assemble("OpCapability Shader\nOpNop\n", V1_0));
}

#[test]
fn integers_follow_their_type() {
    for (ty, value, words) in [
        ("32 0", "0x10", Some(vec![16])),
        ("32 0", "010", Some(vec![8])),
        ("32 0", "4294967296", None),
        ("32 0", "-1", None),
        ("32 0", "1.0", None),
        ("16 0", "0x8000", Some(vec![0x8000])),
        ("16 1", "0x8000", Some(vec![0xffff_8000])),
        ("16 1", "-32768", Some(vec![0xffff_8000])),
        ("16 1", "32768", None),
        ("64 1", "-2", Some(vec![!1, !0])),
        ("64 0", "0x100000002", Some(vec![2, 1])),
    ] {
        assert_eq!(literal(&format!("Int {ty}"), value), words, "{value} as {ty}");
    }
}

#[test]
fn floats_follow_their_type() {
    for (ty, value, words) in [
        ("32", "-0", Some(vec![0x8000_0000])),
        ("32", ".5", Some(vec![0x3f00_0000])),
        ("32", "1e-45", Some(vec![1])),
        ("32", "1e39", None),
        ("32", "inf", None),
        ("32", "0x1p+128", Some(vec![0x7f80_0000])),
        ("32", "-0x1.8p+128", Some(vec![0xffc0_0000])),
        ("32", "0x1p+129", None),
        ("32", "0x1.ffffffp0", Some(vec![0x3fff_ffff])),
        ("32", "0x1.8p-150", Some(vec![0])),
        ("64", "0.1", Some(vec![0x9999_999a, 0x3fb9_9999])),
        ("16", "0.3", Some(vec![0x34cc])),
        ("16", "65536", None),
        ("16 BFloat16KHR", "0.3", Some(vec![0x3e99])),
        ("8 Float8E4M3EXT", "448", Some(vec![0x7e])),
        ("8 Float8UnsignedE8M0EXT", "2", Some(vec![0x80])),
        ("8 MXInt8EXT", "1", Some(vec![0x40])),
    ] {
        assert_eq!(literal(&format!("Float {ty}"), value), words, "{value} as {ty}");
    }
}

#[test]
fn every_small_float_survives_printing() {
    let formats = [("16", 1 << 16), ("8 Float8E4M3EXT", 256), ("8 Float8UnsignedE8M0EXT", 256), ("8 MXInt8EXT", 256)];
    for (ty, count) in formats {
        let constants = (0..count).step_by(1 + count / 999).map(|bits| format!("%c{bits} = OpConstant %t !{bits}\n"));
        let words = assemble(format!("%t = OpTypeFloat {ty}\n{}", constants.collect::<String>()), V1_0).unwrap();
        assert_eq!(assemble(assembly(&words).unwrap(), V1_0).unwrap(), words);
    }
}

#[test]
fn operands_follow_the_grammar() {
    assert_eq!(body("OpStore %p %v MakePointerAvailable|Aligned 4 %scope"), [0x6_003e, 1, 2, 0xa, 4, 3]);
    assert_eq!(body("OpDecorateStringGOOGLE %a HlslSemanticGOOGLE \"a\\\"\""), [0x4_1600, 1, 5635, 0x2261]);
    assert_eq!(body("%r = OpSpecConstantOp %t CompositeExtract %a 1 2"), [0x7_0034, 1, 2, 81, 3, 1, 2]);
    assert_eq!(body("%r = OpPhi %t %a %b"), [0x5_00f5, 1, 2, 3, 4]);
    assert_eq!(body("%l = OpTypeInt 64 1 %v = OpUndef %l OpSwitch %v %d -1 %c")[7..], [0x6_00fb, 2, 3, !0, !0, 4]);
    assert_eq!(
        body("%s = OpExtInstImport \"GLSL.std.450\" %r = OpExtInst %t %s FAbs %x")[6..],
        [0x6_000c, 2, 3, 1, 4, 4]
    );
    assert_eq!(body("%s = OpExtInstImport \"New\" %r = OpExtInst %t %s 9 %x")[3..], [0x6_000c, 2, 3, 1, 9, 4]);
}

#[test]
fn raw_words_leave_the_grammar() {
    assert_eq!(body("!0x20011 1 OpNop !0x10000"), [0x2_0011, 1, 0x1_0000, 0x1_0000]);
    assert_eq!(body("OpCapability !9999 \"ab\" %x 1.5 -1"), [0x6_0011, 9999, 0x6261, 1, 0x3fc0_0000, !0]);
    assert_eq!(body("%a = OpLoad !7 %b"), [0x4_003d, 7, 1, 2]);
}

#[test]
fn mistakes_are_placed_and_named() {
    let long = format!("%s = OpTypeStruct{}", " %m".repeat(70_000));
    let texts = [
        "OpNop\n  OpNothing",
        "OpTypeVoid",
        "%a = OpNop",
        "%a =",
        "OpStore %a\nOpNop",
        "OpStore %a %b Aligned",
        "OpNop %a",
        "OpCapability Shady",
        "OpName %a-b \"x\"",
        "OpName %a \"x",
        "%c = OpConstant %t 1",
        "OpSwitch %a %b 1 %c",
        "OpDecorate %a Location -1",
        "%s = OpExtInstImport \"New\" %r = OpExtInst %t %s FAbs %x",
        &long,
    ];
    let messages = texts.map(|text| format!("{}\n", assemble(text, V1_0).unwrap_err()));
    expect![[r#"
        2:3: expected an opcode, found `OpNothing`
        1:1: `OpTypeVoid` needs `%name =` before it
        1:1: `OpNop` has no result
        1:5: expected an opcode, found the end of the text
        1:1: `OpStore` lacks an operand: an id, such as `%name`
        1:1: `OpStore` lacks an operand: a number
        1:7: expected the end of `OpNop`, found `%a`
        1:14: expected an enumerant of `Capability`, found `Shady`
        1:8: expected an id, such as `%name`, found `%a-b`
        1:11: this string has no closing quote
        1:20: the type of this constant is not an integer or float type declared above
        1:16: the selector of this `OpSwitch` is not an integer defined above
        1:24: expected an unsigned integer of 32 bits, found `-1`
        1:49: expected a number, as the names of this instruction set are not known, found `FAbs`
        1:6: an instruction cannot be longer than 65535 words
    "#]]
    .assert_eq(&messages.concat());
}

#[test]
fn text_that_is_cut_anywhere_does_not_panic() {
    let text = "%f = OpTypeFloat 32 %c = OpConstant %f -0x1.8p+3 OpName %c \"é\\\"\" ; note\nOpStore %c %c !2 4";
    let accepted = (0..=text.len()).filter(|&end| assemble(&text.as_bytes()[..end], V1_0).is_ok());
    assert_eq!(accepted.max(), Some(text.len()));
}
