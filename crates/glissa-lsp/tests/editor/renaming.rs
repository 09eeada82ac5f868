//! Rename and references.

use lsp_server::{Message, Request, Response};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_rename_reaches_every_build_and_refuses_a_capture() {
    let mut editor = project();
    assert_eq!(editor.open("a.comp", SHADER), ["3:4? the variable `a` is never used"]);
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

const USES_GAIN: &str = "#version 330\n#include \"math.hpp\"\nout float c;\nvoid main() { c = gain; }";

#[test]
fn a_header_in_another_language_is_followed_and_edits_name_its_version() {
    let mut editor =
        Editor::with(&[("math.hpp", "const float gain = 1.0;"), ("a.frag", USES_GAIN), ("b.fs", USES_GAIN)]);
    let header = json!({ "uri": editor.uri("math.hpp"), "languageId": "cpp", "version": 7, "text": "\n  const float gain = 2.0;" });
    editor.notify("textDocument/didOpen", json!({ "textDocument": header }));
    editor.open_at("a.frag", "gain");
    assert_eq!(editor.rename("volume"), "a.frag 3:18\nb.fs 3:18\nmath.hpp@7 1:14\n");
    let options = json!({ "tabSize": 2, "insertSpaces": true });
    assert_eq!(
        editor.request("textDocument/formatting", json!({ "textDocument": header, "options": options })),
        Value::Null
    );
}

const BRANCHES: &str = "#version 450
float $gain;
#define LOUD (gain * 2.0)
#define SCALE(gain) (gain * 2.0)
#ifdef QUIET
float f(vec2 v) { return gain + v.gain; }
#endif
float g(float gain) { return gain; }
void main() { gain = 1.0; }";

#[test]
fn what_no_build_explains_is_to_be_confirmed() {
    let mut editor = Editor::with(&[]);
    editor.open("a.frag", BRANCHES);
    assert_eq!(editor.rename("volume"), "a.frag 1:6 2:14? 5:25? 8:14\n");
    // A local variable can be meant only in its function, and in macros.
    editor.open("a.frag", &BRANCHES.replace('$', "").replace("return gain; }", "return $gain; }"));
    assert_eq!(editor.rename("volume"), "a.frag 2:14? 7:14 7:29\n");

    let broken = USES_GAIN.replace("#include", "#include \"missing.h\"\n#include");
    let pasted = "void main() { gl_FragColor = vec4(gain); }";
    let mut editor =
        Editor::with(&[("math.hpp", "float gain;"), ("a.frag", USES_GAIN), ("b.frag", &broken), ("c.frag", pasted)]);
    editor.open_at("a.frag", "gain");
    assert_eq!(editor.rename("volume"), "a.frag 3:18\nb.frag 4:18?\nc.frag 0:34?\nmath.hpp 0:6\n");
}

#[test]
fn an_editor_without_annotations_is_asked_or_refused() {
    let mut editor = Editor::able(&[], json!({}));
    editor.open("a.frag", BRANCHES);
    assert!(editor.rename("volume").contains("at a.frag:3, a.frag:6, and this editor cannot ask you"));

    let capabilities =
        json!({ "window": { "showMessage": {} }, "workspace": { "workspaceEdit": { "documentChanges": true } } });
    let mut editor = Editor::able(&[], capabilities);
    editor.open("a.frag", BRANCHES);
    for (choice, expected) in [(0, "a.frag 1:6 2:14 5:25 8:14\n"), (1, "a.frag 1:6 8:14\n")] {
        let mut params = editor.cursor.clone();
        params["newName"] = "volume".into();
        editor.send(Request::new(5.into(), "textDocument/rename".into(), params));
        let Message::Request(question) = editor.read() else { panic!("no question") };
        editor.send(Response::new_ok(question.id, &question.params["actions"][choice]));
        let Message::Response(answer) = editor.read() else { panic!("no answer") };
        assert_eq!(spell_edit(&answer.result.unwrap()), expected);
    }
}

#[test]
fn opengl_matches_the_other_stage_by_name_and_vulkan_does_not() {
    let vertex = "#version 330\nout vec2 uv;\nuniform float t;\nvoid main() { uv = vec2(t); }";
    let fragment = "#version 330\nin vec2 uv;\nuniform float t;\nout vec2 c;\nvoid main() { c = uv * t; }";
    let files = [("a.vs", vertex), ("a.fs", fragment), ("lone.fs", fragment), ("b.vs", vertex), ("b.fs", fragment)];
    let mut editor = Editor::with(&files);
    editor.open_at("a.vs", "uv");
    assert_eq!(editor.rename("st"), "a.fs 1:8 4:18\na.vs 1:9 3:14\nlone.fs 1:8? 4:18?\n");
    editor.open_at("a.vs", "t;");
    assert_eq!(editor.rename("time"), "a.fs 2:14 4:23\na.vs 2:14 3:24\n");
    editor.request("shutdown", Value::Null);
    assert!(editor.shown.last().unwrap().contains("looks up `t` by its name"));

    let stage = |way| format!("#version 450\nlayout(location = 0) {way} vec2 uv;\nvoid main() {{}}");
    let mut editor = Editor::with(&[("a.vert", &stage("out")), ("a.frag", &stage("in"))]);
    editor.open_at("a.frag", "uv");
    assert_eq!(editor.rename("st"), "a.frag 1:29\n");
}

#[test]
fn a_closed_file_that_is_not_utf8_counts_as_the_editor_will_read_it() {
    let renamed = |header: &[u8], encoding: &str| {
        let capabilities = json!({ "general": { "positionEncodings": [encoding] }, "workspace": { "workspaceEdit": { "documentChanges": true } } });
        let mut editor = Editor::able(&[("a.frag", USES_GAIN)], capabilities);
        std::fs::write(editor.root.path().join("math.hpp"), header).unwrap();
        editor.open_at("a.frag", "gain");
        editor.rename("volume")
    };
    assert!(renamed(b"/*\xe9*/float gain;", "utf-8").ends_with("math.hpp 0:12\n"));
    assert!(renamed(b"/*\xe9*/float gain;", "utf-16").ends_with("math.hpp 0:11\n"));
    assert!(renamed(b"/*\xe9\xa9*/float gain;", "utf-16").contains("is not UTF-8"));
}

#[test]
fn each_stage_of_a_file_is_renamed_and_a_hosts_names_are_not() {
    let mut editor = Editor::with(&[]);
    let stages = "#version 450\nfloat k;\n#pragma stage vertex\nvoid main() { k = 1.0; }\n#pragma stage fragment\nvoid main() { $k = 2.0; }";
    editor.open("a.slang", stages);
    assert_eq!(editor.rename("gain"), "a.slang 1:6 3:14 5:14\n");
    editor.open("toy.glsl", "void $mainImage(out vec4 c, vec2 p) { c = vec4(p, iTime, 1); }");
    assert!(editor.rename("draw").contains("where no edit reaches"));
}

#[test]
fn a_line_that_one_shader_leaves_out_may_mean_that_shaders_own_declaration() {
    let shader =
        |start| format!("#version 450\n{start}\nfloat gain;\n#include \"lib.glsl\"\nvoid main() {{ gain = 1.0; }}");
    let library = "#ifdef LOUD\nfloat f() { return gain; }\n#endif";
    let mut editor =
        Editor::with(&[("lib.glsl", library), ("a.frag", &shader("#define LOUD")), ("b.frag", &shader(""))]);
    editor.open_at("a.frag", "gain");
    assert_eq!(editor.rename("volume"), "a.frag 2:6 4:14\nb.frag 2:6? 4:14?\nlib.glsl 1:19\n");
}
