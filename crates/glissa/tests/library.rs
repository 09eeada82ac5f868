//! The promises of the API: messages, threads and stacks.

use expect_test::expect;
use glissa::{Compiler, Included, Source, Stage, Switch};

fn fragment(body: &str) -> Source {
    Source::new("test.frag", Stage::Fragment, format!("#version 450\n{body}"))
}

#[test]
fn a_message_shows_the_macro_and_the_include_chain() {
    let compiler = Compiler::shaderc().includer(|request| {
        let text = b"#define HALF(x) (x / )\nfloat y = HALF(1.0);\n";
        Ok(Included { name: request.name.into(), text: text.as_slice().into() })
    });
    let error = compiler.compile(&fragment("#include \"half.glsl\"\nvoid main() {}")).unwrap_err();
    expect![[r#"
        ERROR: half.glsl:2: 'HALF(1.0)' : expected an expression, found `)`
         --> half.glsl, line 2
          |
        1 | #define HALF(x) (x / )
          |         ---- the text comes from the macro `HALF`
        2 | float y = HALF(1.0);
          |           ^^^^^^^^^
          |           |
          |           this is one too many
          |
          = note: included from test.frag, line 2"#]]
    .assert_eq(&error.to_string());
}

#[test]
fn applying_the_suggested_edits_cures_the_shader() {
    let mut text = "#version 450\nvoid main() {\n    float16_t x\n}\n".to_owned();
    let compile = |text: &str| Compiler::new().compile(&Source::new("test.frag", Stage::Fragment, text));
    let error = compile(&text).unwrap_err();
    for edit in error.messages().iter().rev().flat_map(|message| message.edits()).take(2) {
        text.replace_range(edit.bytes, &edit.replacement);
    }
    compile(&text).unwrap();
}

#[test]
fn any_bytes_can_be_shown() {
    let source = Source::new("test.frag", Stage::Fragment, b"#version 450\r/* \xe9\xff */ int \xe2\x80\x9c;\r");
    expect![[r#"
        ERROR: test.frag:2: '' : `“` may only stand in a comment
         --> test.frag, line 2
          |
        2 | /* ?? */ int “;
          |              ^"#]]
    .assert_eq(&Compiler::new().compile(&source).unwrap_err().to_string());
}

#[test]
fn no_file_is_read_unless_asked_for() {
    let source = fragment("#include \"Cargo.toml\"");
    let error = Compiler::shaderc().preprocess(&source).unwrap_err();
    expect!["cannot include `Cargo.toml`: this compiler was not given a way to read files"]
        .assert_eq(error.messages()[0].text());
}

#[test]
fn a_file_with_pragma_once_is_known_by_any_spelling_of_its_name() {
    let compiler = Compiler::shaderc().includer(|request| {
        Ok(Included { name: request.name.into(), text: b"#pragma once\nfloat once;\n".as_slice().into() })
    });
    let includes = ["a.glsl", "./a.glsl", ".//a.glsl", "b//../a.glsl", "b/..//a.glsl"];
    let text = includes.map(|name| format!("#include \"{name}\"\n")).concat();
    assert_eq!(compiler.preprocess(&fragment(&text)).unwrap().text().matches("float once").count(), 1);
}

#[test]
fn a_definition_stays_on_its_line() {
    let output =
        Compiler::new().define("A", "1\n2").define("B", "\\").define("C", "3").preprocess(&fragment("A C")).unwrap();
    assert_eq!(output.text(), "#version 450\n1 2 3\n");
}

#[test]
fn warnings_can_be_dropped_or_made_errors() {
    let source = fragment("#extension GL_NONE_such : enable\nvoid main() {}");
    assert_eq!(Compiler::new().compile(&source).unwrap().warnings()[0].code(), "unknown-extension");
    assert!(Compiler::new().enable(Switch::NoWarnings).compile(&source).unwrap().warnings().is_empty());
    assert!(Compiler::new().enable(Switch::WarningsAreErrors).compile(&source).is_err());
}

#[test]
fn threads_that_share_a_compiler_get_the_same_bytes() {
    let compiler = Compiler::new();
    let sources: Vec<Source> = (0..40)
        .map(|n| fragment(&format!("layout(location = 0) out float a[{n} + 1]; void main() {{ a[{n}] = sin(a[0]); }}")))
        .collect();
    let all = || sources.iter().map(|source| compiler.compile(source).unwrap().words().to_vec()).collect::<Vec<_>>();
    let alone = all();
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..8).map(|_| scope.spawn(all)).collect();
        threads.into_iter().for_each(|thread| assert!(thread.join().unwrap() == alone));
    });
}

#[test]
fn nesting_never_overflows_a_small_stack() {
    let shapes = [
        ("x = ", "(x + ", "x", ")"),
        ("x = ", "-(", "x", ")"),
        ("x = ", "sin(", "x", ")"),
        ("", "if (x > 0) {", "x++;", "}"),
        ("x = ", "x > 0 ? x : ", "x", ""),
    ];
    let check = move || {
        for (start, open, core, close) in shapes {
            let compile = |depth| {
                Compiler::new().compile(&fragment(&format!(
                    "float x; void main() {{ {start}{}{core}{}; }}",
                    open.repeat(depth),
                    close.repeat(depth)
                )))
            };
            for depth in [22, 45, 1500] {
                compile(depth).unwrap();
            }
            assert_eq!(compile(50_000).unwrap_err().messages()[0].code(), "limit-exceeded");
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn an_array_of_descriptors_without_a_size_has_no_count() {
    let text = "#version 460\n#extension GL_EXT_nonuniform_qualifier : require
        layout(binding = 0) uniform sampler2D unused[];
        layout(binding = 1) uniform sampler2D constant[];
        layout(binding = 2) buffer Data { int n; } variable[];
        layout(binding = 3) uniform sampler2D sized[]; layout(binding = 3) uniform sampler2D sized[5];
        void main() { variable[gl_LocalInvocationIndex].n = textureSize(constant[2], 0).x; }";
    let output = Compiler::new().compile(&Source::new("a.comp", Stage::Compute, text)).unwrap();
    let resources = output.reflection().resources;
    let counts: Vec<_> = resources.iter().map(|it| (it.type_name.as_str(), it.count, it.min_count)).collect();
    assert_eq!(
        counts,
        [("sampler2D[]", None, 1), ("sampler2D[]", None, 3), ("Data[]", None, 1), ("sampler2D[5]", Some(5), 5)]
    );
}
