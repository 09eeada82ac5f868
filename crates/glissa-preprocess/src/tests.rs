//! Shaders in, preprocessed text and messages out.

use expect_test::{Expect, expect};
use glissa_language::{Extension, Stage, Target};
use glissa_source::{Diagnostics, Names, Sources};

use crate::{IncludeRequest, Included, Literal, Options, Preprocessed, Spacing, preprocess};

fn run(text: &[u8], as_text: bool) -> (Preprocessed, String) {
    let mut sources = Sources::new();
    let mut names = Names::new();
    let mut diagnostics = Diagnostics::new();
    let root = sources.add_file("main.vert", text.into());
    let mut includer = |request: IncludeRequest| {
        let text = match request.name {
            "guarded.h" => "#ifndef GUARD\n#define GUARD\nint line = __LINE__;\n#endif\n",
            "unended.h" => "#if 1\n#endif",
            "itself.h" => "#include \"itself.h\"\n#include \"itself.h\"\n",
            _ => return Err("no such file".to_owned()),
        };
        Ok(Included { name: request.name.into(), text: text.as_bytes().into() })
    };
    let options =
        Options { text: as_text.then_some(Spacing::Readable), ..Options::new(Stage::Vertex, Target::default()) };
    let output = preprocess(root, &options, &mut includer, &mut sources, &mut names, &mut diagnostics);
    let messages =
        diagnostics.iter().map(|it| format!("{}: {:?}: {}\n", sources.line(it.span), it.severity, it.message));
    (output, messages.collect())
}

/// The lines of the text that are not empty, under `#version 450`.
fn expands(text: &str, expected: Expect) {
    let (output, messages) = run(format!("#version 450\n{text}").as_bytes(), true);
    let text = output.text.to_glsl();
    let lines = text.lines().skip(1).map(str::trim).filter(|line| !line.is_empty());
    expected.assert_eq(&(lines.flat_map(|line| [line, "\n"]).collect::<String>() + &messages));
}

fn reports(text: &str, expected: Expect) {
    expected.assert_eq(&run(text.as_bytes(), false).1);
}

#[test]
fn macros_are_rescanned_but_never_within_themselves() {
    expands(
        "#define TWICE(x) (x + x)\n#define A B\n#define B A\n#define CALL TWICE\n#define SAME(x) x
        TWICE(TWICE(1))\nA B\nCALL(2) TWICE\nSAME(SAME)(3)\nTWICE(\n(1, 2)\n)",
        expect![[r#"
            ((1 + 1) + (1 + 1))
            A B
            (2 + 2) TWICE
            SAME(3)
            ((1, 2) + (1, 2))
        "#]],
    );
}

#[test]
fn pasting_takes_arguments_as_written() {
    expands(
        "#define JOIN(a, b) a##b\n#define EXPANDED(a, b) JOIN(a, b)\n#define N 4
        JOIN(vec, N) EXPANDED(vec, N) JOIN(f, 16vec2) JOIN(<, <=) JOIN(x, )\nJOIN(1, 2)\nJOIN(+, -)",
        expect![[r#"
            vecN vec4 f16vec2 <<= x
            1
            +
            6: Error: `##` can extend a name or an operator, but not `1`
            7: Error: `##` gives `+-`, which is not one token
        "#]],
    );
}

#[test]
fn stringifying_expands_first() {
    expands(
        "#extension GL_EXT_debug_printf : enable\n#define TEXT(x) #x\n#define N 4\nTEXT(a +  N)",
        expect![[r##"
        #extension GL_EXT_debug_printf : enable
        "a + 4"
    "##]],
    );
}

#[test]
fn only_the_first_true_group_is_read() {
    expands(
        "#if 0\n#if 1\na\n#else\nb\n#endif\n/*\n#else\n*/ \"/*\"
        #elif defined GL_core_profile && __VERSION__ / 100 == 4 && !UNDEFINED\nc\n#elif 1 / 0\nd\n#else\ne\n#endif",
        expect![[r#"
            c
        "#]],
    );
}

#[test]
fn line_numbers_follow_line_directives_and_includes() {
    expands(
        "#extension GL_GOOGLE_include_directive : enable\n#include \"guarded.h\"\n#include <guarded.h>
        __LINE__ __FILE__\n#line 20 7\n__LINE__ __FILE__",
        expect![[r##"
            #extension GL_GOOGLE_include_directive : enable
            #line 1 "guarded.h"
            int line = 3;
            #line 4 "main.vert"
            #line 1 "guarded.h"
            #line 5 "main.vert"
            5 "main.vert"
            #line 20 7
            20 7
        "##]],
    );
    reports(
        "#version 150\n#line 20\n#error here",
        expect![[r#"
        21: Error: #error here
    "#]],
    );
}

#[test]
fn a_continuation_can_split_any_token() {
    expands(
        "fl\\\noat x +\\\r\n= 1.\\\n5e\\\n+2; /\\\n/ comment\ny",
        expect![[r#"
        float
        x +=
        1.5e+2
        ;
        y
    "#]],
    );
    reports(
        "#version 330\nint \\\nx; // \\\n",
        expect![[r#"
        2: Error: a line continuation needs `#version 420` or the extension GL_ARB_shading_language_420pack
        3: Warning: this version has no line continuations, so the comment ends here
    "#]],
    );
}

#[test]
fn wrong_directives_are_reported_and_skipped() {
    reports(
        "#version 310 es\n#defne A\n#define A 1\n#define A 2\n#define GL_B\n#define F(x, x)\n#if B\n#endif extra\n#else
        #extension GL_EXT_ray_quer : require\n#extension all : enable\n#pragma optimize\nF()\n#if (1",
        expect![[r#"
            2: Error: there is no directive `#defne`
            4: Error: `A` is already defined differently
            5: Error: macro names that begin with `GL_` are reserved
            6: Error: this macro already has a parameter `x`
            7: Error: `B` is not a macro
            8: Error: unexpected `extra` after the end of `#endif`
            9: Error: this `#else` has no `#if`
            10: Error: extension not supported: GL_EXT_ray_quer
            11: Error: `all` can only be set to `warn` or `disable`
            12: Error: write `#pragma optimize(on)` or `#pragma optimize(off)`
            13: Error: this use of `F` has 0 arguments, but the macro takes 1
            14: Error: expected `)`, found the end of the line
            14: Error: the input ends before `#endif`
        "#]],
    );
}

#[test]
fn versions_must_exist_and_come_first() {
    reports(
        "#version 300\n",
        expect![[r#"
        0: Error: write `#version 300 es`
    "#]],
    );
    reports(
        "#version 451\n",
        expect![[r#"
        0: Error: there is no such version of GLSL
    "#]],
    );
    reports(
        "// comment\n#version 310 es\n",
        expect![[r#"
        0: Error: in ESSL, `#version` must be the very first line, even before comments
        2: Error: `#version` must come once, before anything else
    "#]],
    );
    reports(
        "int x;\n#version 450\n",
        expect![[r#"
        2: Error: `#version` must come once, before anything else
    "#]],
    );
}

#[test]
fn literals_have_their_values() {
    let (output, messages) = run(b"#version 450\n010 0x1Fu 4294967295 .5e1 2.lf", false);
    assert_eq!(messages, "");
    assert_eq!(
        output.literals,
        [Literal::Int(8), Literal::Uint(31), Literal::Int(-1), Literal::Float(5.0), Literal::Double(2.0)]
    );
    reports(
        "#version 110\n09\n0x\n4294967296\n1e\n1f\n1u\n1.0f\n1.0hf\n\"text\"\n$",
        expect![[r#"
        2: Error: a number that starts with 0 is octal, and cannot have the digit 8 or 9
        3: Error: this hexadecimal number has no digits
        4: Error: this number does not fit in 32 bits
        5: Error: this exponent has no digits
        6: Error: a floating-point number needs a point or an exponent
        7: Error: the suffix `u` needs `#version 130` or later
        8: Error: the suffix `f` needs `#version 120` or later
        9: Error: the suffix `f` needs `#version 120` or later
        9: Error: the suffix `hf` needs the extension GL_EXT_shader_explicit_arithmetic_types_float16
        10: Error: a string needs the extension GL_EXT_debug_printf
        11: Error: `$` may only stand in a comment
    "#]],
    );
}

#[test]
fn an_extension_holds_from_its_line_on() {
    let text = b"#version 450\na\n#extension GL_EXT_buffer_reference2 : enable\nb\n#extension all : disable\nc";
    let output = run(text, false).0;
    let is_on =
        |index: usize| output.directives.extensions.is_on(Extension::EXT_buffer_reference, output.tokens[index].span());
    assert_eq!([0, 1, 2].map(is_on), [false, true, false]);
}

#[test]
fn files_read_the_same_however_they_are_saved() {
    let clean = run(b"#version 450\n#define A 1 // x\nint a = A;\n", true).0.text.to_glsl();
    let saved: [&[u8]; 3] = [
        b"\xef\xbb\xbf#version 450\r\n#define A 1 // x\r\nint a = A;",
        b"#version 450\r#define A 1 // x\rint a = A;\r",
        b"#version 450\n#define A 1 // \xe9\x82\xa0\0\nint a = A;\n",
    ];
    saved.iter().for_each(|text| assert_eq!(run(text, true).0.text.to_glsl(), clean));
    expect![[r#"
        1: Error: this file is encoded as UTF-16
    "#]]
    .assert_eq(&run(b"\xff\xfe#\0v\0", false).1);
}

#[test]
fn runaway_input_ends_in_an_error() {
    reports(
        "#version 450\n#extension GL_GOOGLE_include_directive : enable\n#include \"itself.h\"",
        expect![[r#"
            1: Error: the includes form a cycle: itself.h includes itself.h
        "#]],
    );
    reports(
        &format!("#define F(x) x\n{}1{}", "F(".repeat(300), ")".repeat(300)),
        expect![[r#"
        2: Error: macro arguments nest more than 256 deep
    "#]],
    );
    reports(
        &format!("#if {}1\n#endif", "(".repeat(300)),
        expect![[r#"
        1: Error: this expression nests more than 256 deep
    "#]],
    );
    let wide = "x ".repeat(1000);
    reports(
        &format!("#define F(x) {wide}\nF(F(F(F(1))))"),
        expect![[r#"
        2: Error: macros expand to more than 16777216 tokens
    "#]],
    );
}

#[test]
fn text_keeps_the_last_line_of_an_include_that_has_no_line_end() {
    let text = "#version 450\n#extension GL_GOOGLE_include_directive : enable\n#include \"unended.h\"\n";
    let output = run(text.as_bytes(), true).0.text.to_glsl();
    assert!(output.contains("#line 1 \"unended.h\"\n\n\n#line 4"), "{output}");
}

#[test]
fn text_passes_a_malformed_pragma_on() {
    expands(
        "#pragma optimize off",
        expect![[r#"
        #pragma optimize off
    "#]],
    );
}
