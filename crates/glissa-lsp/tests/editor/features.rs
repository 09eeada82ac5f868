//! The answers about one file.

use expect_test::expect;
use serde_json::{Value, json};

use crate::support::*;

fn in_shader(text: &str, method: &str) -> Value {
    let mut editor = Editor::with(&[("lib/noise.glsl", "")]);
    editor.open("a.frag", &format!("#version 450\n{text}"));
    editor.ask(method, json!({ "range": { "start": { "line": 0, "character": 0 }, "end": { "line": 99, "character": 0 } }, "context": { "diagnostics": [] } }))
}

fn offered(text: &str) -> Vec<String> {
    each(&in_shader(text, "completion"), "label")
}

fn hover(text: &str) -> String {
    in_shader(text, "hover")["contents"]["value"].as_str().unwrap().into()
}

#[test]
fn columns_count_utf16_after_crlf_and_a_fix_adds_the_extension() {
    let text = "#version 450\r\nvoid main() { /*𝄞*/ oops; }";
    assert_eq!(Editor::with(&[]).open("a.frag", text), ["1:21 `oops` is not declared here"]);
    let fixes = in_shader("void main() { subgroupElect(); }", "codeAction");
    let edits = &fixes[0]["edit"]["documentChanges"][0]["edits"];
    assert_eq!(
        (start(&edits[0]["range"]).as_str(), &edits[0]["newText"]),
        ("1:0", &json!("#extension GL_KHR_shader_subgroup_basic : require\n"))
    );
}

#[test]
fn bug_checks_are_on_unless_the_build_turns_them_off() {
    let text = "void main() { int idle; float sum; sum += 1.0; }";
    let shader = format!("#version 450\n{text}");
    assert_eq!(Editor::with(&[]).open("a.frag", &shader).len(), 2);
    let config = "[[shaders]]\nfiles = [\"*.frag\"]\ncommand = \"glissac -Werror -Wno-unused\"";
    assert_eq!(
        Editor::with(&[("glissa.toml", config), ("a.frag", &shader)]).open("a.frag", &shader),
        ["1:35? `sum` is read before it is written\nhelp: start it at `0.0`"]
    );
    let fixes = in_shader(text, "codeAction");
    assert_eq!(each(&fixes, "title"), ["remove it", "start it at `0.0`"]);
    assert_eq!(fixes[0]["diagnostics"][0]["tags"], json!([1]));
}

#[test]
fn completion_goes_by_type_and_scope_in_a_broken_file() {
    let types = "struct A { vec2 p; int q; }; A make(); oops oops oops;\n";
    assert_eq!(offered(&format!("{types}void main() {{ if (min(1, make().$")), ["p", "q"]);
    let swizzles = offered(&format!("{types}void main() {{ A a[2]; a[1].p.y$ }}"));
    assert!(swizzles.contains(&"yx".into()) && !swizzles.contains(&"z".into()));
    let names = offered("void f() { int gone; } void main() { int near; { int inner; } near = $; int later; }");
    let has = |name: &str| names.iter().any(|it| it == name);
    assert!(["near", "f", "gl_FragCoord", "dFdx", "vec3", "sampler2D"].iter().all(|name| has(name)));
    assert!(!["gone", "inner", "later", "gl_Position", "subgroupElect", "float16_t"].iter().any(|name| has(name)));
}

#[test]
fn completion_knows_directives_layouts_and_comments() {
    assert!(offered("#extension GL_EXT_$").contains(&"GL_EXT_ray_query".into()));
    assert_eq!(offered("#include \"lib/$"), ["noise.glsl"]);
    let layouts = offered("layout(set = 0, $");
    assert!(layouts.contains(&"binding".into()) && !layouts.contains(&"local_size_x".into()));
    assert!(offered("float x = 1.$").is_empty());
    for comment in ["// a.$", "float x = 1 / 2; /* a\n b$", "#extension all : warn // re$", "/*/ a$ */", "// a\\\nb$"] {
        assert!(offered(comment).is_empty(), "{comment}");
    }
    for code in ["/* // */ vec$", "// /*\nvec$", "/**/ vec$"] {
        assert!(offered(code).contains(&"vec3".into()), "{code}");
    }
}

#[test]
fn hover_gives_layouts_values_and_expansions() {
    let block = "layout(set = 1, binding = 2) uniform U {\n  // The <b>sun</b>.\n  vec3 su$n;\n  mat4 view; };";
    expect![[r#"
        ```glsl
        vec3 sun
        ```

        offset 0, size 12, padding 4 (std140)

        set 1, binding 2

        The \<b\>sun\</b\>."#]]
    .assert_eq(&hover(block));
    expect![[r#"
        ```glsl
        const vec2 halves = vec2(0.5, 1.5)
        ```"#]]
    .assert_eq(&hover("const vec2 h$alves = vec2(1, 3) / 2;"));
    expect![[r#"
        ```glsl
        #define SQ(x) ((x) * (x))
        ```

        Expands to

        ```glsl
        ((2.5) * (2.5))
        ```"#]]
    .assert_eq(&hover("#define SQ(x) ((x) * (x))\nfloat f = S$Q(2.5);"));
    expect![[r#"
        ```glsl
        bool subgroupElect()
        ```

        True in just one invocation of the subgroup: the active one with the lowest number.

        Needs `GL_KHR_shader_subgroup_basic`. [Specifications](https://github.com/KhronosGroup/GLSL#readme)"#]]
    .assert_eq(&hover("void main() { subgroupE$lect(); }"));
    let hints = in_shader("struct S { float f; }; layout(binding = 0) uniform U { vec3 a; S s; int b; };", "inlayHint");
    assert_eq!(
        each(&hints, "label"),
        ["offset 0, then 12 of padding", "offset 0, then 4 of padding", "offset 16", "offset 32"]
    );
}

#[test]
fn hover_follows_hlsl_offsets() {
    let layout_under = |flags: &str, declarations: &str| {
        let config = format!("[[shaders]]\nfiles = ['*.frag']\ncommand = 'glslc {flags}'");
        let mut editor = Editor::with(&[("glissa.toml", &config)]);
        editor.open("a.frag", &format!("#version 450\n{declarations}\nvoid main() {{}}"));
        let hover = editor.ask("hover", json!({}));
        let text = hover["contents"]["value"].as_str().unwrap();
        text.lines().find(|line| line.starts_with("offset")).unwrap().to_string()
    };
    let nested = "struct S { float a; vec3 $b; }; layout(binding = 0) uniform U { S s; };";
    assert_eq!(layout_under("", nested), "offset 16, size 12, padding 4 (std140)");
    assert_eq!(layout_under("-fhlsl-offsets", nested), "offset 4, size 12, padding 16 (std140)");
    let array = "layout(binding = 0) uniform U { float $a[2]; vec4 b; };";
    assert_eq!(layout_under("", array), "offset 0, size 32, stride 16, padding 0 (std140)");
    assert_eq!(layout_under("-fhlsl-offsets", array), "offset 0, size 20, stride 16, padding 12 (std140)");
}

#[test]
fn signature_help_counts_the_commas_of_its_own_call() {
    let help = in_shader("float f(vec2 p, out int n); void main() { f(vec2(1, 2), ($", "signatureHelp");
    assert_eq!(
        (each(&help["signatures"], "label"), &help["activeParameter"]),
        (vec!["float f(vec2 p, out int n)".into()], &json!(1))
    );
    assert_eq!(in_shader("// as in mix(a, $", "signatureHelp"), json!(null));
}

#[test]
fn the_outline_nests_members_and_inactive_lines_are_dimmed() {
    let outline = in_shader("struct S { int m; };\n#define N 1\nvoid main() { int local; }", "documentSymbol");
    assert_eq!(
        (each(&outline, "name").join(" "), each(&outline[0]["children"], "name").join(" ")),
        ("S N main".into(), "m".into())
    );
    assert_eq!(
        in_shader("#if 0\nint a;\n#endif\nint b;", "semanticTokens/full")["data"],
        json!([2, 0, 6, 6, 0, 2, 4, 1, 0, 1])
    );
    assert_eq!(each(&project().request("workspace/symbol", json!({ "query": "twc" })), "name"), ["TWICE"]);
}

#[test]
fn a_built_in_has_a_text_and_its_overload_in_use_first() {
    let samplers = "layout(binding = 0) uniform samplerCube sky; void main() { ";
    let text = hover(&format!("{samplers}vec4 c = text$ure(sky, vec3(1), 2.0); }}"));
    assert!(
        text.starts_with("```glsl\nvec4 texture(samplerCube sampler, vec3 P, float bias)\nvec4 texture(samplerCube"),
        "{text}"
    );
    assert!(text.contains("Samples a texture at `P`.") && text.contains("/texture.xhtml"));
    assert!(hover("void main() { dF$dy(1.0); }").contains("builtinfunctions.html"));
    assert!(hover("void main() { gl_Frag$Coord; }").contains("position in pixels"));
    let help = in_shader(&format!("{samplers}textureLod(sky, $"), "signatureHelp");
    assert_eq!(each(&help["signatures"], "label")[0], "vec4 textureLod(samplerCube sampler, vec3 P, float lod)");
    let item = Editor::with(&[]).request("completionItem/resolve", json!({ "label": "step", "kind": 3 }));
    assert_eq!(item["documentation"]["value"], "0 where `x` is below `edge`, and otherwise 1.");
}

#[test]
fn a_range_is_formatted_by_what_is_around_it() {
    let mut editor = Editor::with(&[]);
    editor.open("a.frag", "void main(){  \nif(a){  \n\n\nx=1;\ny=2;\n}}");
    let options = json!({ "tabSize": 2, "insertSpaces": true });
    let range = json!({ "start": { "line": 4, "character": 1 }, "end": { "line": 5, "character": 0 } });
    let edits = editor.ask("rangeFormatting", json!({ "range": range, "options": options }));
    let spell = |edit: &Value| format!("{}={}", start(&edit["range"]), edit["newText"]);
    assert_eq!(
        edits.as_array().unwrap().iter().map(spell).collect::<Vec<_>>(),
        [r#"4:0="    ""#, r#"4:1=" ""#, r#"4:2=" ""#]
    );
    assert_eq!(editor.ask("formatting", json!({ "options": options })).as_array().unwrap().len(), 13);
}

#[test]
fn folds_and_selections_follow_brackets_comments_and_conditionals() {
    let folds = in_shader("// a\n// b\n#if A\nint a;\n#else\nvoid f() {\n  g(\n    1);\n}\n#endif", "foldingRange");
    let spell = |fold: &Value| format!("{}-{}", fold["startLine"], fold["endLine"]);
    assert_eq!(folds.as_array().unwrap().iter().map(spell).collect::<Vec<_>>(), ["1-2", "3-4", "5-9", "6-8"]);

    let text = "int i; void f() { a; x = g(1, b + h[2]); c; }";
    let mut editor = Editor::with(&[]);
    editor.open("a.frag", text);
    let answer =
        editor.ask("selectionRange", json!({ "positions": [{ "line": 0, "character": text.find('b').unwrap() }] }));
    let ranges = std::iter::successors(Some(&answer[0]), |it| it.get("parent")).map(|it| {
        &text[it["range"]["start"]["character"].as_u64().unwrap() as usize
            ..it["range"]["end"]["character"].as_u64().unwrap() as usize]
    });
    expect![[r#"
        b
        b + h[2]
        1, b + h[2]
        g(1, b + h[2])
        x = g(1, b + h[2]);
        a; x = g(1, b + h[2]); c;
        { a; x = g(1, b + h[2]); c; }
        void f() { a; x = g(1, b + h[2]); c; }
        int i; void f() { a; x = g(1, b + h[2]); c; }"#]]
    .assert_eq(&ranges.collect::<Vec<_>>().join("\n"));
}

#[test]
fn includes_are_links_arguments_have_names_and_colours_have_swatches() {
    let links = in_shader("#include \"lib/noise.glsl\"", "documentLink");
    assert!(each(&links, "target")[0].ends_with("/lib/noise.glsl"));
    let hints =
        in_shader("int f(int size, int count); int g(int size) { return f(size, f(min(1, 2), 3)); }", "inlayHint");
    assert_eq!(each(&hints, "label"), ["count:", "size:", "count:"]);

    let mut editor = Editor::with(&[]);
    editor.open("a.frag", "vec3 up = vec3(0, 1, 0); vec4 skyColor = vec4(0.25, .5, 1.0f, 1) + vec4(2, 0, 0, 0);");
    let colours = editor.ask("documentColor", Value::Null);
    assert_eq!(colours.as_array().unwrap().len(), 1);
    assert_eq!(each(&editor.ask("colorPresentation", colours[0].clone()), "label"), ["vec4(0.25, 0.5, 1.0, 1.0)"]);
}

#[test]
fn calls_are_followed_into_every_shader() {
    let shader = |call| format!("#version 450\n#include \"lib.glsl\"\nvoid {call}() {{ outer(); outer(); }}");
    let library = "void inner() {}\nvoid outer() { inner(); }";
    let mut editor = Editor::with(&[("lib.glsl", library), ("a.frag", &shader("a")), ("b.frag", &shader("b"))]);
    editor.open_at("a.frag", "outer");
    let item = json!({ "item": editor.ask("prepareCallHierarchy", Value::Null)[0] });
    let spell = |calls: Value, key: &str| -> Vec<_> {
        calls
            .as_array()
            .unwrap()
            .iter()
            .map(|it| format!("{} {}", it[key]["name"], it["fromRanges"].as_array().unwrap().len()))
            .collect()
    };
    assert_eq!(spell(editor.request("callHierarchy/incomingCalls", item.clone()), "from"), [r#""a" 2"#, r#""b" 2"#]);
    assert_eq!(spell(editor.request("callHierarchy/outgoingCalls", item), "to"), [r#""inner" 1"#]);
}
