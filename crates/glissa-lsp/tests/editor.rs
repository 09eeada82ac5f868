//! Sessions of an editor with the server. In a shader, `$` marks the cursor.

use std::io::{BufReader, Write};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};

use expect_test::expect;
use lsp_server::{Message, Notification, Request};
use lsp_types::Url;
use serde_json::{Value, json};

struct Editor {
    root: tempfile::TempDir,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    cursor: Value,
    /// What the server has shown to the user.
    shown: Vec<String>,
}

impl Editor {
    fn with(files: &[(&str, &str)]) -> Editor {
        let root = tempfile::Builder::new().prefix("my project").tempdir().unwrap();
        for (name, text) in files {
            std::fs::create_dir_all(root.path().join(name).parent().unwrap()).unwrap();
            std::fs::write(root.path().join(name), text).unwrap();
        }
        let mut command = Command::new(env!("CARGO_BIN_EXE_glissa-lsp"));
        #[expect(clippy::zombie_processes, reason = "it ends when its input is closed")]
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let input = child.stdin.unwrap();
        let output = BufReader::new(child.stdout.unwrap());
        let mut editor = Editor { root, input, output, cursor: Value::Null, shown: Vec::new() };
        editor.request("initialize", json!({ "rootUri": editor.uri(""), "capabilities": {} }));
        editor
    }

    fn uri(&self, name: &str) -> String {
        Url::from_file_path(self.root.path().join(name)).unwrap().into()
    }

    fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(&mut self.input).unwrap();
    }

    fn read(&mut self) -> Message {
        let message = Message::read(&mut self.output).unwrap().unwrap();
        if let Message::Notification(note) = &message
            && note.method == "window/showMessage"
        {
            self.shown.push(note.params["message"].as_str().unwrap().into());
        }
        message
    }

    /// An error gives its message.
    fn request(&mut self, method: &str, params: Value) -> Value {
        Message::from(Request::new(1.into(), method.into(), params)).write(&mut self.input).unwrap();
        loop {
            if let Message::Response(response) = self.read() {
                return response.error.map_or(response.result.unwrap_or_default(), |error| error.message.into());
            }
        }
    }

    /// Gives the file's diagnostics.
    fn open(&mut self, name: &str, text: &str) -> Vec<String> {
        let before = text.split('$').next().unwrap();
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({ "line": before.matches('\n').count(), "character": column });
        self.cursor = json!({ "textDocument": { "uri": self.uri(name) }, "position": position });
        let item = json!({ "uri": self.uri(name), "languageId": "glsl", "version": 1, "text": text.replace('$', "") });
        self.notify("textDocument/didOpen", json!({ "textDocument": item }));
        self.diagnostics(name)
    }

    fn diagnostics(&mut self, name: &str) -> Vec<String> {
        loop {
            if let Message::Notification(note) = self.read()
                && note.params["uri"] == self.uri(name)
            {
                let all = note.params["diagnostics"].as_array().unwrap().iter();
                return all.map(|it| format!("{} {}", start(&it["range"]), it["message"].as_str().unwrap())).collect();
            }
        }
    }

    fn ask(&mut self, method: &str, more: Value) -> Value {
        let mut params = self.cursor.clone();
        params.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
        self.request(&format!("textDocument/{method}"), params)
    }

    fn rename(&mut self, name: &str) -> String {
        let answer = self.ask("rename", json!({ "newName": name }));
        let Some(changes) = answer["changes"].as_object() else { return answer.as_str().unwrap().into() };
        let of_file = |(uri, edits): (&String, &Value)| {
            let starts = edits.as_array().unwrap().iter().map(|edit| start(&edit["range"]));
            format!("{} {}\n", uri.rsplit('/').next().unwrap(), starts.collect::<Vec<_>>().join(" "))
        };
        changes.iter().map(of_file).collect()
    }
}

fn start(range: &Value) -> String {
    format!("{}:{}", range["start"]["line"], range["start"]["character"])
}

fn each(list: &Value, key: &str) -> Vec<String> {
    list.as_array().into_iter().flatten().map(|item| item[key].as_str().unwrap().into()).collect()
}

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

const TWO_BUILDS: &str = r#"[
    { "directory": "out", "command": "cd .. && /sdk/glslc -DWIDE -Ilib a.comp -o out/wide.spv" },
    { "directory": ".", "arguments": ["glslc", "-Ilib", "a.comp"] },
    { "directory": ".", "command": "cc -c main.c" }
]"#;
const HEADER: &str = "#ifndef GUARD\n#define GUARD\n#define TWICE(x) (x + x + bias)\nconst int bias = 1;\n#endif\n";
const SHADER: &str = "#version 450\n#include <common.glsl>\n#ifdef WIDE\nint a = bias;\n#else\nint b = TWICE(bi$as);\n#endif\nvoid main() {}\n";

fn project() -> Editor {
    let shader = SHADER.replace('$', "");
    Editor::with(&[("compile_commands.json", TWO_BUILDS), ("lib/common.glsl", HEADER), ("a.comp", &shader)])
}

#[test]
fn columns_count_utf16_after_crlf_and_a_fix_adds_the_extension() {
    let text = "#version 450\r\nvoid main() { /*𝄞*/ oops; }";
    assert_eq!(Editor::with(&[]).open("a.frag", text), ["1:21 `oops` is not declared here"]);
    let fixes = in_shader("void main() { subgroupElect(); }", "codeAction");
    let edits = fixes[0]["edit"]["changes"].as_object().unwrap().values().next().unwrap();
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
        ["1:35 `sum` is read before it is written\nhelp: start it at `0.0`"]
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
    assert!(offered("// a.$").is_empty() && offered("float x = 1.$").is_empty());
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
fn a_rename_reaches_every_build_and_refuses_a_capture() {
    let mut editor = project();
    assert_eq!(editor.open("a.comp", SHADER), ["3:4 the variable `a` is never used"]);
    let builds = editor.request(
        "workspace/executeCommand",
        json!({ "command": "glissa.builds", "arguments": [editor.uri("a.comp")] }),
    );
    assert_eq!(
        builds,
        json!(["glslc -DWIDE -Ilib a.comp (compile_commands.json)", "glslc -Ilib a.comp (compile_commands.json)"])
    );
    assert_eq!(editor.ask("definition", Value::Null), json!([]));
    editor.request(
        "workspace/executeCommand",
        json!({ "command": "glissa.useBuild", "arguments": [editor.uri("a.comp"), 1] }),
    );
    assert_eq!(start(&editor.ask("definition", Value::Null)[0]["range"]), "3:10");
    assert_eq!(editor.rename("offset"), "a.comp 3:8 5:14\ncommon.glsl 2:26 3:10\n");
    assert_eq!(editor.rename("a"), "with the name `a`, a.comp would mean something else");
    assert_eq!(editor.rename("b"), "with the name `b`, a.comp would mean something else");
    assert_eq!(editor.rename("vec2"), "`vec2` cannot be a name in GLSL");
    editor.open("lib/common.glsl", &HEADER.replace("define GU", "define GU$"));
    assert_eq!(editor.rename("ONCE"), "common.glsl 0:8 1:8\n");
}

#[test]
fn a_pasted_name_is_not_renamed() {
    let mut editor = Editor::with(&[]);
    editor.open("a.frag", "#version 450\n#define GET(n) v##n\nint v$1; int w = GET(1);");
    assert!(editor.rename("other").contains("made by `##`"));
}

#[test]
fn a_header_is_seen_within_its_shader_and_its_unsaved_changes_reach_it() {
    let mut editor = project();
    editor.open("a.comp", SHADER);
    assert_eq!(editor.open("lib/common.glsl", "const int bias = gl_LocalInvocationID;").len(), 1);
    assert!(editor.diagnostics("a.comp")[0].starts_with("1:9 in common.glsl, line 1: "));
    assert_eq!(editor.open("lib/common.glsl", "uvec3 id = gl_LocalInvocationID;"), [""; 0]);
    assert_eq!(editor.diagnostics("a.comp").len(), 1);
}

#[test]
fn flags_come_from_the_configuration_or_are_guessed_aloud() {
    let needs_flag = "#version 450\n#ifndef FLAG\n#error no flag\n#endif\nvoid main() {}";
    let mut editor =
        Editor::with(&[("glissa.toml", "[[shaders]]\nfiles = ['fx/*']\ncommand = 'glslang -V -S frag -DFLAG'")]);
    assert!(editor.open("fx/a.fs", needs_flag).is_empty() && editor.shown.is_empty());
    assert!(editor.open("old.frag", "#version 120\nvoid main() { gl_FragColor = vec4(1); }").is_empty());
    assert!(editor.shown[0].contains("glissa guesses `glslang`"), "{:?}", editor.shown);

    let mut editor =
        Editor::with(&[("glissa.toml", "[[shaders]]\nfiles = []\ncommand = 'glslc --wrong'"), ("x/y/z.h", "")]);
    assert!(editor.open("a.frag", "#version 450\n#include \"y/z.h\"\nvoid main() {}").is_empty());
    assert!(editor.shown.iter().any(|text| text.starts_with("glissa.toml: ") && text.contains("--wrong")));
}

#[test]
fn malformed_messages_do_not_end_the_server() {
    let mut editor = Editor::with(&[]);
    editor.input.write_all(b"nonsense\r\n\r\nContent-Length: x\r\n\r\nContent-Length: 3\r\n\r\n{\xff]").unwrap();
    let mut header = String::new();
    std::io::BufRead::read_line(&mut editor.output, &mut header).unwrap();
    let mut rest = vec![0; 2 + header.trim().rsplit(' ').next().unwrap().parse::<usize>().unwrap()];
    std::io::Read::read_exact(&mut editor.output, &mut rest).unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&rest).unwrap()["error"]["code"], -32700);
    editor.notify("textDocument/didChange", json!(7));
    assert!(editor.request("textDocument/hover", json!({})).as_str().unwrap().contains("missing field"));
    assert_eq!(editor.request("no/such", Value::Null), "glissa-lsp has no `no/such`");
    assert_eq!(editor.open("a.frag", "#version 450\nvoid main() {}"), [""; 0]);
}
