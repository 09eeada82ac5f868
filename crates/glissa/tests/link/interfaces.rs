//! How the outputs of one stage meet the inputs of the next.

use expect_test::expect;
use glissa::{Compiler, Stage, Switch, Target, VulkanVersion};

use crate::{FRAGMENT, VERTEX, says, sources};

/// The first line of each message for a vertex and a fragment shader with these declarations and uses.
fn complaints(compiler: &Compiler, version: &str, vertex: &str, fragment: &str) -> Vec<String> {
    let [vertex, fragment] = [vertex, fragment].map(|text| {
        let (declarations, uses) = text.split_once('|').unwrap_or((text, ""));
        format!("#version {version}\nprecision mediump float; {declarations} void main() {{ {uses} }}")
    });
    match compiler.link(&sources(&[(VERTEX, &vertex), (FRAGMENT, &fragment)])) {
        Ok(_) => Vec::new(),
        Err(error) => error.messages().iter().map(|message| message.text().into()).collect(),
    }
}

/// `@1` stands for `layout(location = 1)`.
fn under_vulkan(version: VulkanVersion, vertex: &str, fragment: &str) -> Vec<String> {
    let [vertex, fragment] = [vertex, fragment].map(|text| {
        (0..4).fold(text.to_owned(), |text, n| text.replace(&format!("@{n}"), &format!("layout(location = {n})")))
    });
    complaints(&Compiler::new().target(Target::Vulkan(version)), "450", &vertex, &fragment)
}

#[test]
fn under_vulkan_names_mean_nothing() {
    for (vertex, fragment) in [
        ("@0 out vec2 uv; @1 out vec4 data;", "@0 in vec2 data; @1 in vec4 tint; | data; tint;"),
        ("@0 out vec4 a; @1 out vec4 b;", "@0 in vec4 b; @1 in vec4 a; | a; b;"),
        ("@0 out V { vec2 uv; };", "@0 in V { vec2 st; }; | st;"),
        ("struct A { vec2 a; }; @0 out A v;", "struct B { vec2 b; }; @0 in B v; | v;"),
        ("@0 out vec4 wide;", "@0 in vec2 narrow; | narrow;"),
        (
            "@0 out vec2 a; layout(location = 0, component = 2) out float b;",
            "@0 in vec2 b; layout(location = 0, component = 2) in float a; | a; b;",
        ),
    ] {
        assert_eq!(under_vulkan(VulkanVersion::V1_0, vertex, fragment), [""; 0], "{vertex}");
    }
    assert_eq!(under_vulkan(VulkanVersion::V1_3, "@0 out vec4 a;", "@0 in vec2 a; | a;"), [""; 0]);
}

#[test]
fn under_vulkan_a_location_has_one_type() {
    let all = [
        ("@0 out vec4 a;", "@0 flat in ivec4 b; | b;"),
        ("@0 out vec2 a;", "@0 in vec3 b; | b;"),
        ("@0 out V { vec2 a; float b[2]; };", "@2 in vec2 c; | c;"),
        ("@0 out vec2 a;", "@0 in vec4 a;"),
        ("@0 out vec4 a;", "@1 in vec4 a;"),
    ]
    .map(|(vertex, fragment)| under_vulkan(VulkanVersion::V1_3, vertex, fragment).join("; ") + "\n");
    expect![[r#"
        the output `a` and the input `b` share location 0, and differ in type: `float` and `int`
        the output `a` and the input `b` share location 0, and differ in size: the input has more components
        the output `V` and the input `c` share location 2, and differ in size: the input has more components
        two declarations of `a` differ in type: `vec2` and `vec4`
        two declarations of `a` differ in location
    "#]]
    .assert_eq(&all.concat());
}

#[test]
fn essl_has_rules_for_a_whole_program() {
    let compiler = Compiler::new().target(Target::Glsl);
    let fog = |precision| format!("struct In {{ {precision} float d; }}; struct Fog {{ In i[2]; }}; uniform Fog fog;");
    let all = [
        ("300 es", fog("highp"), fog("mediump")),
        ("100", fog("highp") + "| fog;", fog("") + "| fog;"),
        ("300 es", "flat out float a;".into(), "in float a;".into()),
        ("100", "invariant varying float a;".into(), "varying float a;".into()),
        ("300 es", String::new(), "in float a; | a;".into()),
    ]
    .map(|(version, vertex, fragment)| complaints(&compiler, version, &vertex, &fragment).join("; ") + "\n");
    expect![[r#"
        two declarations of `fog` differ in the precision of the member `d`
        two declarations of `fog` differ in the precision of the member `d`
        two declarations of `a` differ in `flat`
        two declarations of `a` differ in `invariant`
        the vertex stage has no output for `a`
    "#]]
    .assert_eq(&all.concat());
    says(
        compiler.clone(),
        &[(VERTEX, "#version 100\nvoid main() {}"), (FRAGMENT, "#version 300 es\nvoid main() {}")],
        expect![[r#"
            ERROR: the stages of an ESSL program need one version, but the vertex shader has 100 and the fragment shader has 300
        "#]],
    );

    for (version, vertex, fragment) in [
        ("100", fog("highp").as_str(), fog("mediump").as_str()),
        ("450", &fog("highp"), &fog("mediump")),
        ("300 es", "uniform B { highp float d; };", "uniform B { mediump float d; };"),
        ("300 es", "out highp float a;", "in mediump float a; in float unread; | a;"),
    ] {
        assert_eq!(complaints(&compiler, version, vertex, fragment), [""; 0], "{vertex}");
    }
}

/// The name and location of each stage's outputs and inputs, from the first output to the last input.
fn automatic_locations(shaders: &[(Stage, &str)]) -> String {
    let output = Compiler::new().enable(Switch::AutoLocations).link(&sources(shaders)).unwrap();
    let stages = output.reflection().stages;
    let lists = stages.iter().flat_map(|stage| [&stage.inputs, &stage.outputs]).filter(|list| !list.is_empty());
    let describe = |it: &glissa::reflect::InterfaceVariable| format!("{}={}", it.name, it.location.unwrap());
    lists.map(|list| list.iter().map(describe).collect::<Vec<_>>().join(" ")).collect::<Vec<_>>().join(" | ")
}

#[test]
fn an_automatic_location_follows_the_name_across_stages() {
    for (vertex, fragment, expected) in [
        ("out vec4 a; out vec4 b;", "in vec4 b; in vec4 a;", "a=0 b=1 | b=1 a=0"),
        ("out mat2 a; out vec4 b;", "in vec4 b;", "a=0 b=2 | b=2"),
        ("out A { vec4 x, y; }; out B { vec4 z; };", "in B { vec4 z; }; in A { vec4 x, y; };", "A=0 B=2 | B=2 A=0"),
        ("layout(location = 3) out vec4 a; out vec4 b;", "in vec4 a; in vec4 b;", "a=3 b=0 | a=3 b=0"),
        ("out vec4 a; out vec4 b;", "in vec4 a; layout(location = 0) in vec4 b;", "a=1 b=0 | a=1 b=0"),
        ("out vec4 a; out vec4 b;", "in vec4 x; in vec4 y;", "a=0 b=1 | x=0 y=1"),
    ] {
        let [vertex, fragment] = [vertex, fragment].map(|text| format!("{text} void main() {{}}"));
        assert_eq!(automatic_locations(&[(VERTEX, &vertex), (FRAGMENT, &fragment)]), expected);
    }
    let geometry = "layout(points) in; layout(points, max_vertices = 1) out;
        in vec4 b[]; in vec4 a[]; out vec4 c; out vec4 d; void main() {}";
    let shaders = [
        (VERTEX, "out vec4 a; out vec4 b; void main() {}"),
        (Stage::Geometry, geometry),
        (FRAGMENT, "in vec4 d; in vec4 c; void main() {}"),
    ];
    assert_eq!(automatic_locations(&shaders), "a=0 b=1 | b=1 a=0 | c=0 d=1 | d=1 c=0");
}
