//! Which build a file is seen in.

use serde_json::{Value, json};

use crate::support::*;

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
    assert!(editor.shown[0].contains("glissa guesses `glissa --host opengl`"), "{:?}", editor.shown);

    let mut editor =
        Editor::with(&[("glissa.toml", "[[shaders]]\nfiles = []\ncommand = 'glslc --wrong'"), ("x/y/z.h", "")]);
    assert!(editor.open("a.frag", "#version 450\n#include \"y/z.h\"\nvoid main() {}").is_empty());
    assert!(editor.shown.iter().any(|text| text.starts_with("glissa.toml: ") && text.contains("--wrong")));
}

fn errors(all: Vec<String>) -> Vec<String> {
    let is_error = |text: &&String| !text.split(' ').next().unwrap().ends_with('?');
    all.iter().filter(is_error).map(|text| text.lines().next().unwrap().into()).collect()
}

#[test]
fn typos_do_not_change_the_guess() {
    let mut editor = Editor::with(&[("lib.glsl", "float one() { return 1.0; }")]);
    let text =
        "#version 450\n#include \"lib.glsl\"\nlayout(location = 0) out float c;\nvoid main() { c = onne() + tow; }";
    assert_eq!(
        errors(editor.open("a.frag", text)),
        ["3:18 there is no function `onne` here", "3:27 `tow` is not declared here"]
    );
    // A forgotten location is an error where the neighbours are for Vulkan.
    let plain = "#version 450\nout float c;\nvoid main() { c = 1.0; }";
    assert_eq!(editor.open("b.frag", plain), [""; 0]);
    let mut editor = Editor::with(&[("a.vert", "#version 450\nvoid main() { gl_Position = vec4(gl_VertexIndex); }")]);
    assert_eq!(errors(editor.open("b.frag", plain)).len(), 1);
}

#[test]
fn the_guess_follows_an_untitled_buffer_as_it_grows() {
    let mut editor = Editor::with(&[]);
    let uri = "untitled:Untitled-1";
    editor.notify(
        "textDocument/didOpen",
        json!({ "textDocument": { "uri": uri, "languageId": "glsl", "version": 1, "text": "" } }),
    );
    editor.cursor = json!({ "textDocument": { "uri": uri } });
    let texts = [
        ("// The domain of x.\nfloat f(float x) { return x; }", "--host opengl Untitled-1 (guessed, fragment)", 0),
        (
            "#version 450\nlayout(local_size_x = 8) in;\nvoid main() { oops; }",
            "vulkan1.3 Untitled-1 (guessed, compute)",
            1,
        ),
        ("attribute vec4 p;\nvoid main() { gl_Position = p; }", "--host opengl Untitled-1 (guessed, vertex)", 0),
    ];
    for (text, build, count) in texts {
        editor.notify(
            "textDocument/didChange",
            json!({ "textDocument": { "uri": uri, "version": 2 }, "contentChanges": [{ "text": text }] }),
        );
        assert!(editor.build().ends_with(build), "{}", editor.build());
        editor.notify("textDocument/didSave", json!({}));
        assert_eq!(errors(editor.diagnostics_at(uri)).len(), count, "{text}");
    }
}

#[test]
fn hosts_and_stages_are_recognised() {
    let pack = [("pack/shaders/shaders.properties", ""), ("pack/shaders/lib/fog.glsl", "const int fog = MC_VERSION;")];
    let cases = [
        (
            "toy.glsl",
            "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel1, p.xyy) * iTime; }",
            "shadertoy -DCHANNEL1=samplerCube",
        ),
        (
            "fade.glsl",
            "vec4 transition(vec2 p) { return mix(getFromColor(p), getToColor(p), progress); }",
            "gl-transitions",
        ),
        ("vertex.glsl", "void main() { gl_Position = projectionMatrix * vec4(position, 1); }", "three"),
        (
            "raw.vert",
            "attribute vec4 position; uniform mat4 viewMatrix; void main() { gl_Position = viewMatrix * position; }",
            "opengl",
        ),
        (
            "old.fsh",
            "uniform sampler2D t; void main() { vec4 sample = texture2D(t, vec2(0)); gl_FragColor = sample; }",
            "opengl",
        ),
        (
            "both.glsl",
            "#version 130\nvoid main() {\n#if defined(VERTEX)\ngl_Position = vec4(0);\n#elif defined(FRAGMENT)\ndiscard;\n#endif\n}",
            "opengl",
        ),
        ("fill.glsl", "#[compute]\n#version 450\nlayout(local_size_x = 8) in;\nvoid main() {}", "godot"),
        (
            "pack/shaders/world0/final.fsh",
            "#version 120\n#include \"/lib/fog.glsl\"\nvoid main() { gl_FragData[0] = vec4(fog); }",
            "iris",
        ),
    ];
    let mut editor = Editor::with(&pack);
    for (name, text, host) in cases {
        assert_eq!(editor.open(name, text), [""; 0], "{name}");
        assert!(editor.build().starts_with(&format!("glissa --host {host} ")), "{}", editor.build());
    }
}

#[test]
fn each_stage_of_a_file_has_its_errors_and_its_names() {
    let text = "#version 450\nfloat half_of(float x) { return x / 2.0; }\n#pragma stage vertex\n\
                void main() { gl_Position = vec4(0); }\n#pragma stage fragment\n\
                layout(location = 0) out float c;\nvoid main() { c = half_of(gl_Frag$Coord.x); }";
    let mut editor = Editor::with(&[]);
    assert_eq!(editor.open("a.slang", text), [""; 0]);
    assert!(editor.ask("hover", Value::Null)["contents"]["value"].as_str().unwrap().contains("position in pixels"));
    assert!(each(&editor.ask("completion", Value::Null), "label").contains(&"gl_FragCoord".into()));
    assert_eq!(errors(editor.open("a.slang", &text.replace("gl_", "lg_"))).len(), 2);
}

#[test]
fn a_projects_own_preamble_comes_from_the_configuration() {
    let config = "[[shaders]]\nfiles = ['*.glsl']\npreamble = 'engine.txt'\ndefines = ['GAIN=2.0']";
    let mut editor = Editor::with(&[("glissa.toml", config), ("engine.txt", "#version 330\nuniform float seconds;")]);
    let text = "out float c;\nvoid main() { c = seconds * GAIN; }";
    assert_eq!(editor.open("a.glsl", text), [""; 0]);
    let redeclared = editor.open("a.glsl", &format!("int seconds;\n{text}"));
    assert!(
        redeclared[0].starts_with("0:4 ") && redeclared[0].contains("adds `uniform float seconds;`"),
        "{redeclared:?}"
    );
}

#[test]
fn a_missing_macro_is_told_once_and_its_fix_writes_the_configuration() {
    let text = "#version 450\nlayout(binding = 0) buffer B { ITEM data[]; };\nvoid main() { ITEM x = ITEM(1); data[0] = x; oops; }";
    let mut editor = Editor::with(&[("a [1].comp", text)]);
    let all = editor.open_at("a [1].comp", "ITEM");
    assert!(all.len() == 2 && all[0].starts_with("1:31? `ITEM` is not defined, which causes"), "{all:?}");
    let range = json!({ "start": editor.cursor["position"], "end": editor.cursor["position"] });
    let fixes = editor.ask("codeAction", json!({ "range": range, "context": { "diagnostics": [] } }));
    assert_eq!(each(&fixes, "title"), ["define `ITEM=float` in glissa.toml"]);
    editor.request("workspace/executeCommand", fixes[0]["command"].clone());
    assert_eq!(errors(editor.diagnostics("a [1].comp")), ["2:45 `oops` is not declared here"]);
    assert!(editor.build().contains("-DITEM=float"));
}

#[test]
fn a_header_that_changes_on_disk_counts() {
    let mut editor = Editor::with(&[("lib.h", "")]);
    assert_eq!(errors(editor.open("a.frag", "#version 450\n#include \"lib.h\"\nvoid main() { f(); }")).len(), 1);
    std::fs::write(editor.root.path().join("lib.h"), "void f() {}").unwrap();
    assert_eq!(editor.diagnostics("a.frag"), [""; 0]);
}

#[test]
fn stages_that_do_not_fit_are_reported() {
    let vertex = "layout(location = 0) out vec2 uv;\nlayout(binding = 0) uniform U { vec2 a; };\nvoid main() { uv = a; gl_Position = vec4(0); }";
    let fragment = "layout(location = 0) in vec3 uv;\nlayout(location = 0) out vec3 c;\nvoid main() { c = uv; }";
    for version in ["450", "450 compatibility"] {
        let mut editor = Editor::with(&[("a.vert", &format!("#version {version}\n{vertex}"))]);
        let all = editor.open("a.frag", &format!("#version {version}\n{fragment}"));
        assert!(all.len() == 1 && all[0].starts_with("1:29? ") && all[0].ends_with("linked with a.vert"), "{all:?}");
    }
    // Under Vulkan, the blocks of two stages may share a name.
    let mut editor = Editor::with(&[("a.vert", &format!("#version 450\n{vertex}"))]);
    let own_block = "#version 450\nlayout(binding = 1) uniform U { int b; };\nlayout(location = 0) out int c;\nvoid main() { c = b; }";
    assert_eq!(editor.open("a.frag", own_block), [""; 0]);
}
