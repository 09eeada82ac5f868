//! Shaders that are written for a host.

use expect_test::{Expect, expect};
use glissa::{Compiler, Host, Included, Output, Source, Stage, Style, Target};

fn compile(host: Host, name: &str, text: &str, files: &'static [(&str, &str)]) -> Result<Output, glissa::Error> {
    let sources: Vec<_> =
        host.stages(name, text.as_bytes()).into_iter().map(|stage| Source::new(name, stage, text)).collect();
    let compiler = Compiler::new().host(host).includer(|request| {
        let (name, text) = files.iter().find(|file| file.0 == request.name).ok_or("there is none")?;
        Ok(Included { name: name.to_string(), text: text.as_bytes().into() })
    });
    compiler.link(&sources)
}

fn stages(host: &str, name: &str, text: &str, files: &'static [(&str, &str)]) -> Vec<Stage> {
    let output = compile(Host::named(host).unwrap(), name, text, files).unwrap();
    assert!(output.files().all(|file| file == name || files.iter().any(|known| known.0 == file)));
    output.modules().iter().filter_map(|module| module.stage()).collect()
}

fn check_error(host: &str, text: &str, expected: Expect) {
    let error = compile(Host::named(host).unwrap(), "a.frag", text, &[]).unwrap_err();
    expected.assert_eq(&Style::default().render_all(error.messages()));
}

#[test]
fn each_host_gives_modules() {
    let cases = [
        (
            "shadertoy",
            "a.glsl",
            "float t = iTime;; void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p) * t; }",
        ),
        ("shadertoy", "a.glsl", "vec2 mainSound(int at, float time) { return vec2(sin(time)); }"),
        ("gl-transitions", "a.glsl", "uniform float k; vec4 transition(vec2 p) { return getToColor(p * ratio) * k; }"),
        (
            "three",
            "fragment.glsl",
            "varying vec2 st; void main() { gl_FragColor = st.xyxy;\n#include <colorspace_fragment>\n}",
        ),
        ("three", "a.frag", "out vec3 c; void main() { c = cameraPosition; }"),
        (
            "iris",
            "a.fsh",
            "#version 120\n#define A 1\n#define A \\\n2\nflat in int k;\nvoid main() { gl_FragData[0] = vec4(k * A); }",
        ),
        ("opengl", "a.fs", "#version 450 core\nuniform vec4 tint; out vec4 c; void main() { c = tint; }"),
        (
            "godot",
            "a.glsl",
            "#[versions]\nlow = \"#define LOW\";\n#[fragment]\n#version 450\n#VERSION_DEFINES\nvoid main() {}",
        ),
    ];
    for (host, name, text) in cases {
        assert_eq!(stages(host, name, text, &[]), [Stage::Fragment], "{text}");
    }
    let vertex = "#include ./lift;\nvoid main() { gl_Position = projectionMatrix * modelViewMatrix * lift(position); }";
    assert_eq!(
        stages("three", "a.vert", vertex, &[("./lift.glsl", "vec4 lift(vec3 p) { return vec4(p, 1); }")]),
        [Stage::Vertex]
    );
}

#[test]
fn a_shared_file_is_read_first() {
    let image = "void mainImage(out vec4 c, vec2 p) { c = RED; }";
    assert_eq!(
        stages("shadertoy", "Image.glsl", image, &[("Common.glsl", "#define RED vec4(1, 0, 0, iTime)")]).len(),
        1
    );
}

#[test]
fn a_marker_in_an_included_file_holds_on_after_it() {
    let text = "\u{feff}#version 450\r\n#pragma parameter k \"it's\" 1\r\n#pragma include_optional \"absent.inc\"\r\n\
                #pragma include_optional \"k.inc\"\r\n#pragma stage vertex\r\n#include \"vertex.inc\"\r\nvoid main() { c = gl_FragCoord * K; }";
    let vertex = "void main() { gl_Position = vec4(K); }\n#pragma stage fragment\nlayout(location = 0) out vec4 c;";
    let files =
        Box::leak(Box::new([("vertex.inc", vertex), ("k.inc", "#pragma once\n#include \"k.inc\"\n#define K 2.0")]));
    assert_eq!(stages("libretro", "a.slang", text, files), [Stage::Vertex, Stage::Fragment]);
}

#[test]
fn a_host_for_vulkan_has_its_rules_even_in_a_check() {
    let source = Source::new(
        "a.glsl",
        Stage::Vertex,
        "#[vertex]\n#version 450\nvoid main() { gl_Position = vec4(gl_VertexIndex); }",
    );
    let output = Compiler::new().target(Target::Glsl).host(Host::named("godot").unwrap()).compile(&source).unwrap();
    assert!(output.modules().is_empty());
}

#[test]
fn no_message_points_into_added_text() {
    check_error(
        "shadertoy",
        "uniform int iTime;\nvoid mainImage(out vec4 c, vec2 p) {}",
        expect![[r#"
        ERROR: a.frag:1: 'iTime' : `iTime` is already declared in this scope
         --> a.frag, line 1
          |
        1 | uniform int iTime;
          |             ^^^^^
          |
          = note: the host `shadertoy` adds `uniform float iTime;`

    "#]],
    );
    check_error(
        "shadertoy",
        "void mainImage(out vec3 c) {}",
        expect![[r#"
        ERROR: no overload fits `mainImage(vec4, vec2)`
         = note: there is `mainImage(vec3)`
         = note: the host `shadertoy` adds `mainImage(shadertoy_result, gl_FragCoord.xy);`

    "#]],
    );
    check_error(
        "gl-transitions",
        "vec4 transition(vec2 p) {\n    return vec4(p, p);",
        expect![[r#"
        ERROR: a.frag:1: '{' : this `{` is never closed
         --> a.frag, line 1
          |
        1 | vec4 transition(vec2 p) {
          |                         ^
        2 |     return vec4(p, p);
          |                      - by the indentation, `}` belongs after this

    "#]],
    );
}

#[test]
fn a_host_of_ones_own_may_be_a_plain_preamble() {
    let host = Host::parse("engine", "#version 450\nlayout(push_constant) uniform P { float seconds; };").unwrap();
    assert!(compile(host.clone(), "a.comp", "void main() { float t = seconds; }", &[]).is_ok());
    let host = host.extended("effect", "//@ stages: comp\n//@ after\nvoid main() { run(seconds); }").unwrap();
    assert!(compile(host, "a.fx", "void run(float t) {}", &[]).is_ok());
    assert_eq!(
        Host::parse("x", "\n//@ stage: frag").unwrap_err().to_string(),
        "line 2: `//@ stage: frag` is no setting of a host"
    );
}
