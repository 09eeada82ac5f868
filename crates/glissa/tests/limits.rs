//! Input past a limit gets a message, and input within it compiles, on a thread with a small stack.

use expect_test::{Expect, expect};
use glissa::{Compiler, Included, Source, Stage, Style};

const FAR: usize = 20_000;

/// The first message, or nothing, for a shader of these declarations and statements.
fn first_message(declarations: &str, statements: &str) -> String {
    let text = format!(
        "#version 450\n#extension GL_GOOGLE_include_directive : require\nfloat x;\n{declarations}\nvoid main() {{ {statements} }}"
    );
    let compile = move || {
        let itself = b"#include \"itself\"".as_slice();
        let compiler = Compiler::new().includer(move |_| Ok(Included { name: "itself".into(), text: itself.into() }));
        let error = compiler.compile(&Source::new("a.comp", Stage::Compute, text)).err();
        error.map(|error| error.messages()[0].render(Style { short: true, ..Style::default() })).unwrap_or_default()
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(compile).unwrap().join().unwrap()
}

fn refuses(declarations: &str, statements: &str, expected: Expect) {
    expected.assert_eq(&first_message(declarations, statements));
}

/// One line for each number below `count`, with `$` for the number and `@` for the next.
fn ladder(line: &str, count: usize) -> String {
    (0..count).map(|step| line.replace('$', &step.to_string()).replace('@', &(step + 1).to_string()) + "\n").collect()
}

fn nest(open: &str, core: &str, close: &str, depth: usize) -> String {
    open.repeat(depth) + core + &close.repeat(depth)
}

#[test]
fn deep_nesting_compiles() {
    assert_eq!(first_message("", &(nest("(", "x", " + x)", 1000) + ";")), "");
    assert_eq!(first_message("", &nest("if (x > 0.0) {", "x++;", "}", 500)), "");
    let constants = "layout(constant_id = 0) const int k0 = 1;".to_owned() + &ladder("const int k@ = k$ + 1;", 120);
    assert_eq!(first_message(&constants, "x = k120;"), "");
}

#[test]
fn a_long_shader_that_nests_deep_at_its_end_reports_each_problem_once() {
    let functions = ladder("float f$(float a) { return a * $.0; }", 2000);
    let deep = nest("(", "f7(late)", ")", 200);
    let text = format!("#version 450\nfloat a = early;\nfloat b c;\n{functions}void main() {{ {deep}; }}");
    let error = Compiler::new().compile(&Source::new("a.comp", Stage::Compute, text)).unwrap_err();
    let messages: Vec<_> =
        error.messages().iter().map(|it| it.render(Style { short: true, ..Style::default() })).collect();
    expect![[r#"
        ERROR: a.comp:2: 'early' : `early` is not declared here
        ERROR: a.comp:3: 'c' : expected `;`, found `c`
        ERROR: a.comp:2004: 'late' : `late` is not declared here"#]]
    .assert_eq(&messages.join("\n"));
}

#[test]
fn expressions_and_statements_nest_only_so_deep() {
    let all = [
        nest("(", "x", ")", FAR),
        nest("- ", "x", "", FAR),
        nest("x = ", "x", "", FAR),
        nest("true ? x : ", "x", "", FAR),
        nest("sin(", "x", ")", FAR),
        nest("", "x", ".x", FAR),
        nest("{", "", "}", FAR),
        nest("for (;;) ", "", "", FAR),
    ];
    for statement in all {
        let message = first_message("", &(statement + ";"));
        assert!(
            message.starts_with("ERROR: a.comp:5: ") && message.ends_with(" : this nests more than 4000 deep"),
            "{message}"
        );
    }
}

#[test]
fn types_and_constants_grow_only_so_large() {
    refuses(
        &format!("float a{};", "[1]".repeat(300)),
        "",
        expect!["ERROR: a.comp:4: '[' : types nest at most 255 deep"],
    );
    refuses(
        &("struct S0 { float a; };".to_owned() + &ladder("struct S@ { S$ a; };", 300)),
        "",
        expect!["ERROR: a.comp:258: 'S255' : types nest at most 255 deep"],
    );
    refuses(
        &("struct S0 { float a; };".to_owned() + &ladder("struct S@ { S$ a, b; };", 60)),
        "",
        expect!["ERROR: a.comp:22: 'S19' : a structure has at most 1048576 members, counting those of its members"],
    );
    let doubling = ladder("struct S@ { S$ a[2]; }; const S@ c@ = S@(S$[](c$, c$));", 40);
    refuses(
        &format!("struct S0 {{ float a; }}; const S0 c0 = S0(1.0); {doubling}"),
        "",
        expect!["ERROR: a.comp:26: 'S22' : a constant holds at most 4194304 scalars, and all together four times that"],
    );
    let constants = ladder("const int k@ = k$ + 1;", FAR);
    refuses(
        &format!("layout(constant_id = 0) const int k0 = 1; {constants}"),
        "x = k20000;",
        expect!["ERROR: a.comp:131: 'k128' : specialization constants nest at most 255 deep"],
    );
}

#[test]
fn reading_stops_when_the_messages_run_out() {
    for fault in ["$", "int a = b;"] {
        let macros = ladder("#define M@ M$ M$", 19);
        let text = format!("#version 450\n#define M0 {fault}\n{macros}M19");
        let error = Compiler::new().compile(&Source::new("a.comp", Stage::Compute, text)).unwrap_err();
        assert!(error.messages().len() <= 100_001);
        assert_eq!(error.messages().last().unwrap().code(), "limit-exceeded", "{fault}");
    }
}

#[test]
fn the_preprocessor_expands_only_so_much() {
    refuses(
        &("#define M0\n".to_owned() + &ladder("#define M@ M$ M$", 60)),
        "M60",
        expect!["ERROR: a.comp:66: 'M60' : macros expand to more than 16777216 tokens"],
    );
    refuses(
        "#define F(a) a",
        &nest("F(", "x", ")", 300),
        expect!["ERROR: a.comp:5: '' : macro arguments nest more than 256 deep"],
    );
    refuses(
        &format!("#if {}\n#endif", nest("(", "1", ")", FAR)),
        "",
        expect!["ERROR: a.comp:4: '(' : this expression nests more than 256 deep"],
    );
    refuses(
        "#include \"itself\"",
        "",
        expect!["ERROR: itself:1: '' : the includes form a cycle: itself includes itself"],
    );
    refuses("", &"x".repeat(2000), expect!["ERROR: a.comp:5: '' : a token may have at most 1024 characters"]);
    refuses(
        "#define JOIN(a) a##a",
        &format!("JOIN({})", "x".repeat(1000)),
        expect!["ERROR: a.comp:5: '' : the result of `##` has more than 1024 characters"],
    );
    refuses(
        "#define QUOTE(a) #a",
        &format!("QUOTE({})", "x ".repeat(1000)),
        expect!["ERROR: a.comp:5: '' : the result of `#` has more than 1024 characters"],
    );
}

#[test]
fn only_the_first_messages_search_for_a_similar_name() {
    let text = "#version 450\n".to_owned() + &"#extension GL_EXT_multivew : enable\n".repeat(300) + "void main() {}";
    let output = Compiler::new().compile(&Source::new("a.comp", Stage::Compute, text)).unwrap();
    let suggested = output.warnings().iter().filter(|warning| !warning.helps().is_empty()).count();
    assert_eq!((output.warnings().len(), suggested), (300, 200));
}

#[test]
fn control_flow_past_the_limit_of_spirv_gets_a_warning() {
    let text = format!("#version 450\nvoid main() {{ int i;\n{} }}", ["if (i == 0) i++;"; 1100].join("\nelse "));
    let output = Compiler::new().compile(&Source::new("a.comp", Stage::Compute, text)).unwrap();
    expect![[r#"
        WARNING: a.comp:1026: 'i' : control flow is nested more than 1,023 deep
            --> a.comp, line 1026
             |
        1026 | else if (i == 0) i++;
             |                  ^^^^
             |
             = note: that is SPIR-V's limit, in which each `else if` counts as a level; a driver may refuse the module

    "#]]
    .assert_eq(&Style::default().render_all(output.warnings()));
}

#[test]
fn limits_are_set_and_listed_by_name() {
    let mut limits = glissa::Limits::shaderc();
    assert_eq!(limits.iter().next(), Some(("MaxLights".into(), 8)));
    assert_eq!(limits.set("MaxLights", 3), Ok(()));
    assert_eq!(limits.iter().next(), Some(("MaxLights".into(), 3)));
    assert_eq!(limits.set("MaxLamps", 3), Err("there is no limit `MaxLamps`".into()));
}

#[test]
fn buffer_references_chain_only_so_far() {
    let chain = |count| {
        "#extension GL_EXT_buffer_reference : require\nlayout(buffer_reference) buffer R0 { float f; };\n".to_owned()
            + &ladder("layout(buffer_reference) buffer R@ { R$ r; };", count)
            + &format!("layout(push_constant) uniform P {{ R{count} p; }};")
    };
    assert_eq!(first_message(&chain(3000), "p.r.r;"), "");
    refuses(
        &chain(FAR),
        "",
        expect!["ERROR: a.comp:16390: 'R16385' : at most 16384 reference blocks can hold references"],
    );
}

#[test]
fn precise_follows_a_structure_that_is_made_of_itself() {
    let make = "struct S { float a, b; }; S make(float p, float q) { return S(p, q); }";
    assert_eq!(first_message(make, "S s = S(x, x); s = make(s.a, s.b); precise float r = s.a;"), "");
}
