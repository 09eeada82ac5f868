//! Shaders that were written for an OpenGL driver, compiled to SPIR-V.

use expect_test::{Expect, expect};
use glissa::{Compiler, Stage, Switch, Target};

use crate::{FRAGMENT, VERTEX, gives, says, sources};

fn legacy() -> Compiler {
    Compiler::new().enable(Switch::Legacy)
}

/// Where reflection says that everything is.
fn places(compiler: Compiler, shaders: &[(Stage, &str)], expected: Expect) {
    let reflection = compiler.link(&sources(shaders)).unwrap().reflection();
    let mut text = String::new();
    for it in &reflection.resources {
        text += &format!("{}: binding {}, location {:?}\n", it.name, it.binding, it.location);
        text.extend(it.members.iter().map(|member| format!("  {} at {}\n", member.name, member.offset)));
    }
    for stage in &reflection.stages {
        for (side, variables) in [("in", &stage.inputs), ("out", &stage.outputs)] {
            let line = |it: &glissa::reflect::InterfaceVariable| {
                format!("{} {side} {} {} at {}\n", stage.stage.suffix(), it.type_name, it.name, it.location.unwrap())
            };
            text.extend(variables.iter().map(line));
        }
    }
    expected.assert_eq(&text);
}

const PROGRAM: [(Stage, &str); 2] = [
    (
        VERTEX,
        "#version 110
        attribute vec4 position; attribute mat2 spin; attribute float age;
        uniform mat4 view; uniform sampler2D height;
        varying vec2 uv; varying mat3 frame; varying float unread;
        void main() { gl_Position = view * position; }",
    ),
    (
        FRAGMENT,
        "#version 110
        uniform sampler2D maps[2]; uniform sampler2D height; uniform bool lit; uniform mat4 view;
        varying float unwritten; varying mat3 frame; varying vec2 uv;
        void main() { gl_FragColor = texture2D(maps[1], uv); }",
    ),
];

#[test]
fn stages_agree_by_name_under_vulkan() {
    places(
        legacy(),
        &PROGRAM,
        expect![[r#"
        gl_DefaultUniformBlock: binding 0, location None
          view at 0
          lit at 64
        height: binding 1, location None
        maps: binding 2, location None
        vert in vec4 position at 0
        vert in mat2 spin at 1
        vert in float age at 3
        vert out vec2 uv at 5
        vert out mat3 frame at 0
        vert out float unread at 3
        vert out float unwritten at 4
        frag in float unwritten at 4
        frag in mat3 frame at 0
        frag in vec2 uv at 5
        frag out vec4 gl_FragColor at 0
    "#]],
    );
}

#[test]
fn uniforms_get_locations_under_opengl() {
    places(
        legacy().target(Target::OpenGl),
        &PROGRAM,
        expect![[r#"
        view: binding 0, location Some(0)
        height: binding 0, location Some(1)
        lit: binding 0, location Some(4)
        maps: binding 1, location Some(2)
        vert in vec4 position at 0
        vert in mat2 spin at 1
        vert in float age at 3
        vert out vec2 uv at 5
        vert out mat3 frame at 0
        vert out float unread at 3
        vert out float unwritten at 4
        frag in float unwritten at 4
        frag in mat3 frame at 0
        frag in vec2 uv at 5
        frag out vec4 gl_FragColor at 0
    "#]],
    );
}

#[test]
fn fixed_function_variables_become_ordinary_ones() {
    let program = |version, expected| {
        let vertex = format!("#version {version}
            void main() {{ gl_Position = ftransform(); gl_FrontColor = gl_Color; gl_TexCoord[1] = gl_MultiTexCoord1; }}");
        let fragment = format!(
            "#version {version}
            void main() {{ gl_FragData[1] = gl_Color * gl_TexCoord[0] * gl_Fog.density; }}"
        );
        places(legacy(), &[(VERTEX, &vertex), (FRAGMENT, &fragment)], expected);
    };
    program(
        "120",
        expect![[r#"
        gl_DefaultUniformBlock: binding 0, location None
          gl_ModelViewProjectionMatrix at 0
          gl_Fog at 64
        vert in vec4 gl_Vertex at 0
        vert in vec4 gl_Color at 1
        vert in vec4 gl_MultiTexCoord1 at 2
        vert out vec4[2] gl_TexCoord at 1
        vert out vec4 gl_FrontColor at 0
        frag in vec4[2] gl_TexCoord at 1
        frag in vec4 gl_Color at 0
        frag out vec4[2] gl_FragData at 0
    "#]],
    );
    program(
        "150 compatibility",
        expect![[r#"
        gl_DefaultUniformBlock: binding 0, location None
          gl_ModelViewProjectionMatrix at 0
          gl_Fog at 64
        vert in vec4 gl_Vertex at 0
        vert in vec4 gl_Color at 1
        vert in vec4 gl_MultiTexCoord1 at 2
        vert out vec4 gl_FrontColor at 0
        vert out vec4[2] gl_TexCoord at 1
        frag in vec4 gl_Color at 0
        frag in vec4[2] gl_TexCoord at 1
        frag out vec4[2] gl_FragData at 0
    "#]],
    );
}

#[test]
fn stated_locations_stay_and_blocks_get_offsets() {
    let shader = "#version 300 es
        in vec4 a; layout(location = 0) in vec4 b; uniform Bones { vec3 root; mat2 turn; };
        void main() { gl_Position = a * b * float(gl_VertexID); }";
    places(
        legacy(),
        &[(VERTEX, shader)],
        expect![[r#"
        Bones: binding 0, location None
          root at 0
          turn at 16
        vert in vec4 a at 1
        vert in vec4 b at 0
    "#]],
    );
    gives(
        legacy(),
        &[(VERTEX, shader)],
        &["BuiltIn", "Offset"],
        expect![[r#"
        OpDecorate %gl_Position BuiltIn Position
        OpDecorate %gl_VertexID BuiltIn VertexIndex
        OpMemberDecorate %Bones 0 Offset 0
        OpMemberDecorate %Bones 1 Offset 16
    "#]],
    );
}

#[test]
fn a_shader_that_compiles_without_the_option_keeps_its_module() {
    let shader = sources(&[(FRAGMENT, "#version 330\nlayout(location = 0) out int c; void main() { c = VULKAN; }")]);
    assert_eq!(legacy().link(&shader).unwrap().words(), Compiler::new().link(&shader).unwrap().words());
    let shader = "#version 330\nuniform sampler2D map; out vec4 c; void main() { c = texture2D(map, vec2(0)); }";
    gives(
        legacy(),
        &[(FRAGMENT, shader)],
        &["Origin", "OpImageSample"],
        expect![[r#"
        OpExecutionMode %main OriginUpperLeft
        %18 = OpImageSampleImplicitLod %v4float %14 %17
    "#]],
    );
}

#[test]
fn what_vulkan_lacks_is_an_error() {
    says(
        legacy(),
        &[(FRAGMENT, "#version 140\nuniform sampler2DRect map; void main() { texture2DRect(map, vec2(0)); }")],
        expect![[r#"
            ERROR: 0.frag:2: 'map' : Vulkan has no `sampler2DRect`
        "#]],
    );
    let shader = "#version 150 compatibility
        layout(points) in; layout(points, max_vertices = 1) out; out vec4 c; void main() { c = gl_in[0].gl_FrontColor; }";
    says(
        legacy(),
        &[(Stage::Geometry, shader)],
        expect![[r#"
            ERROR: 0.geom:2: 'gl_in' : SPIR-V has no `gl_FrontColor` in an array of vertices
        "#]],
    );
}

#[test]
fn frag_data_gets_a_location_under_vulkan_even_without_the_option() {
    let shader = "#version 330\nvoid main() { gl_FragData[2] = vec4(1); }";
    gives(
        Compiler::new(),
        &[(FRAGMENT, shader)],
        &["Location", "OpTypeArray"],
        expect![[r#"
        OpDecorate %gl_FragData Location 0
        %_arr_v4float_uint_3 = OpTypeArray %v4float %uint_3
    "#]],
    );
}

#[test]
fn what_drivers_take_is_taken() {
    let vertex = "#version 100\nuniform highp float aspect; void main() {};";
    let fragment = "#version 100\nprecision mediump float; uniform float aspect; vec2 stretch = vec2(aspect, 1.0);
        void main() { gl_FragColor = vec4(stretch, 0.0, 1.0); }";
    says(Compiler::new().enable(Switch::Legacy), &[(VERTEX, vertex), (FRAGMENT, fragment)], expect![""]);
    let suffix = "#version 110\nvoid main() { gl_FragColor = vec4(1.0f); }";
    says(Compiler::new().enable(Switch::Legacy), &[(FRAGMENT, suffix)], expect![""]);
}

#[test]
fn an_error_that_can_be_relaxed_says_so() {
    let shaders = sources(&[(FRAGMENT, "#version 100\n#if ABSENT\n#endif\nvarying vec2 uv; void main() {}")]);
    let error = Compiler::new().enable(Switch::Legacy).link(&shaders).unwrap_err();
    let hints: Vec<_> = error.messages().iter().map(|message| message.hints()).collect();
    assert_eq!(hints, [[glissa::Hint::RelaxedErrors]; 2]);
    assert!(Compiler::new().enable(Switch::Legacy).enable(Switch::RelaxedErrors).link(&shaders).is_ok());
}
