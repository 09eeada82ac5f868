//! What only a whole stage or program shows.

use expect_test::{Expect, expect};
use glissa::{Compiler, ResourceKind, Stage, Style, Switch, Target};

use crate::{FRAGMENT, VERTEX, gives, says, sources};

fn refuses(shaders: &[(Stage, &str)], expected: Expect) {
    let error = Compiler::new().target(Target::Glsl).enable(Switch::ValidateIo).link(&sources(shaders)).unwrap_err();
    assert_eq!(error.phase(), glissa::Phase::Link, "{error}");
    expected.assert_eq(&Style { short: true, ..Style::default() }.render_all(error.messages()));
}

#[test]
fn the_call_graph_must_be_whole_and_without_circles() {
    refuses(
        &[(VERTEX, "void mian() {}")],
        expect![[r#"
        ERROR: the vertex stage has no function `main`
    "#]],
    );
    refuses(
        &[(VERTEX, "void f(); void g(); void unused() { g(); } void main() { f(); }")],
        expect![[r#"
        ERROR: `f` is called, but never defined
    "#]],
    );
    refuses(
        &[(VERTEX, "void f(); void g() { f(); } void main() {}"), (VERTEX, "void g(); void f() { g(); }")],
        expect![[r#"
        ERROR: `g` is recursive, which GLSL does not allow
    "#]],
    );
    refuses(
        &[(VERTEX, "void main() {}"), (VERTEX, "void main() {}")],
        expect![[r#"
        ERROR: two shaders define `main`
    "#]],
    );
}

#[test]
fn a_stage_declares_its_layout_once() {
    refuses(
        &[(Stage::Geometry, "layout(points) in; void main() {}")],
        expect![[r#"
        ERROR: the geometry stage does not declare an output primitive
        ERROR: the geometry stage does not declare `max_vertices`
    "#]],
    );
    refuses(
        &[
            (Stage::Compute, "layout(local_size_x = 2) in; void main() {}"),
            (Stage::Compute, "layout(local_size_x = 4) in;"),
        ],
        expect![[r#"
            ERROR: the compute shaders disagree on the local size
        "#]],
    );
    refuses(
        &[(VERTEX, "layout(xfb_stride = 8, xfb_offset = 0) out vec4 a; void main() {}")],
        expect![[r#"
        ERROR: `xfb_buffer` 0 has a stride of 8, which is too small for the 16 bytes that it captures
    "#]],
    );
}

#[test]
fn declarations_in_two_shaders_must_agree() {
    let pair = |vertex, fragment, expected| {
        refuses(
            &[(VERTEX, &format!("{vertex} void main() {{}}")), (FRAGMENT, &format!("{fragment} void main() {{}}"))],
            expected,
        );
    };
    pair(
        "out vec2 uv;",
        "in vec3 uv;",
        expect![[r#"
        ERROR: two declarations of `uv` differ in type: `vec2` and `vec3`
    "#]],
    );
    pair(
        "uniform float gain = 1.0;",
        "uniform float gain = 2.0;",
        expect![[r#"
        ERROR: two declarations of `gain` differ in their initializers
    "#]],
    );
    pair(
        "uniform B { mat4 m; };",
        "uniform B { layout(row_major) mat4 m; };",
        expect![[r#"
        ERROR: two declarations of `B` differ in the matrix order of the member `m`
    "#]],
    );
    pair(
        "uniform A { float x; };",
        "uniform B { float x; };",
        expect![[r#"
        ERROR: `x` names two different things
    "#]],
    );
    refuses(
        &[(VERTEX, "float a[2]; void main() {}"), (VERTEX, "float a[]; void f() { a[5] = 1.0; }")],
        expect![[r#"
        ERROR: two declarations of `a` differ in size: one has 2 elements, and the other is indexed at 5
    "#]],
    );
    refuses(
        &[(VERTEX, "void main() {}"), (FRAGMENT, "in vec4 tint; out vec4 c; void main() { c = tint; }")],
        expect![[r#"
            ERROR: 1.frag:2: 'tint' : the vertex stage has no output for `tint`
        "#]],
    );
}

#[test]
fn the_shaders_of_a_stage_share_globals_and_types() {
    gives(
        Compiler::new(),
        &[
            (VERTEX, "struct S { float x; }; float table[]; S make(); void main() { table[1] = make().x; }"),
            (VERTEX, "struct S { float x; }; float table[]; S make() { return S(table[4]); } void unused() {}"),
        ],
        &["OpTypeStruct", "OpTypeArray", "OpVariable", "OpFunction "],
        expect![[r#"
            %S = OpTypeStruct %float
            %_arr_float_uint_5 = OpTypeArray %float %uint_5
            %table = OpVariable %_ptr_Private__arr_float_uint_5 Private
            %main = OpFunction %void None %3
            %make_ = OpFunction %S None %8
        "#]],
    );
}

#[test]
fn a_location_that_the_shader_states_is_not_given_out() {
    let shader = "in vec2 a; in mat2 b; layout(location = 2) in vec2 stated; in Block { layout(location = 5) vec2 m; }; in vec2 c;
        layout(location = 0, index = 1) out vec4 second; out vec4 first;
        void main() { first = second = vec4(a * b, stated + m + c); }";
    gives(
        Compiler::new().enable(Switch::AutoLocations),
        &[(FRAGMENT, shader)],
        &["Location"],
        expect![[r#"
        OpDecorate %first Location 0
        OpDecorate %second Location 0
        OpDecorate %a Location 0
        OpDecorate %b Location 3
        OpDecorate %stated Location 2
        OpMemberDecorate %Block 0 Location 5
        OpDecorate %c Location 6
    "#]],
    );
}

#[test]
fn missing_bindings_and_locations_are_given_out() {
    let shader = "uniform sampler2D unused; layout(binding = 0) uniform sampler2D fixed_; uniform U { vec4 u; }; uniform sampler2D map;
        in mat2 a; in vec2 b; out vec4 c;
        void main() { c = texture(map, a * b) + texture(fixed_, b) + u; }";
    let compiler = Compiler::new().enable(Switch::AutoBindings).enable(Switch::AutoLocations);
    gives(
        compiler.clone(),
        &[(FRAGMENT, shader)],
        &["Binding", "Location"],
        expect![[r#"
        OpDecorate %c Location 0
        OpDecorate %map Binding 2
        OpDecorate %a Location 0
        OpDecorate %b Location 2
        OpDecorate %fixed_ Binding 0
        OpDecorate %_ Binding 1
        OpDecorate %unused Binding 0
    "#]],
    );
    let shifted = compiler.shift_bindings(ResourceKind::CombinedSampler, None, None, 10);
    gives(
        shifted,
        &[(FRAGMENT, shader)],
        &["Binding"],
        expect![[r#"
            OpDecorate %map Binding 11
            OpDecorate %fixed_ Binding 10
            OpDecorate %_ Binding 0
            OpDecorate %unused Binding 0
        "#]],
    );
}

#[test]
fn unread_outputs_and_inputs_can_be_dropped() {
    let vertex = "layout(location = 0) out float a; layout(location = 1) out float b; void main() { a = b = 1; }";
    let fragment =
        "layout(location = 0) in float renamed; layout(location = 1) in float b; layout(location = 0) out float c;
        void main() { c = renamed; if (false) c = b; }";
    let compiler = Compiler::new().enable(Switch::OptimizeIo);
    gives(
        compiler,
        &[(VERTEX, vertex), (FRAGMENT, fragment)],
        &["OpVariable"],
        expect![[r#"
        %a = OpVariable %_ptr_Output_float Output
        %b = OpVariable %_ptr_Private_float Private
        %c = OpVariable %_ptr_Output_float Output
        %renamed = OpVariable %_ptr_Input_float Input
        %b = OpVariable %_ptr_Private_float Private
    "#]],
    );
}

#[test]
fn a_layout_in_one_shader_sizes_the_arrays_of_another() {
    let layout =
        (Stage::Geometry, "layout(triangles) in; layout(points, max_vertices = 1) out; void f(); void main() { f(); }");
    let arrays = (Stage::Geometry, "layout(location = 0) in float g[]; void f() { g[0]; }");
    gives(
        Compiler::new(),
        &[arrays, layout],
        &["OpTypeArray"],
        expect![[r#"
        %_arr_float_uint_3 = OpTypeArray %float %uint_3
    "#]],
    );
    refuses(
        &[layout, arrays],
        expect![[r#"
        ERROR: `g` does not have the 3 elements of the input primitive
    "#]],
    );
}

#[test]
fn textures_can_become_combined_samplers() {
    let shader = "layout(binding = 0) uniform texture2D t; layout(binding = 1) uniform sampler s; layout(location = 0) out vec4 c;
        vec4 fetch(texture2D t, sampler s) { return texture(sampler2D(t, s), vec2(0)); }
        void main() { c = fetch(t, s); }";
    gives(
        Compiler::new().enable(Switch::AutoSampledTextures),
        &[(FRAGMENT, shader)],
        &["Sample", "Binding"],
        expect![[r#"
        OpDecorate %t_0 Binding 0
        %8 = OpTypeSampledImage %7
        %19 = OpImageSampleImplicitLod %v4float %15 %18
    "#]],
    );
}

#[test]
fn the_textures_of_a_library_are_combined_too() {
    let shader = "layout(binding = 0) uniform texture2D t; layout(binding = 1) uniform sampler s;
        vec4 fetch() { return texture(sampler2D(t, s), vec2(0)); }";
    gives(
        Compiler::new().enable(Switch::AutoSampledTextures).enable(Switch::NoLink),
        &[(FRAGMENT, shader)],
        &["OpTypeSampler", "OpSampledImage", "Binding"],
        expect![[r#"
            OpDecorate %t Binding 0
        "#]],
    );
}

#[test]
fn a_stage_is_not_blamed_for_another_that_lies_between_its_units() {
    let clips = "#version 450 compatibility\nvoid main() { gl_ClipDistance[0] = 1.0; }";
    let geometry = "#version 450 compatibility
        layout(points) in; layout(points, max_vertices = 1) out;
        void main() { gl_ClipVertex = vec4(1); }";
    let shaders = [(VERTEX, clips), (Stage::Geometry, geometry), (VERTEX, "#version 450 compatibility\n")];
    says(Compiler::new().target(glissa::Target::Glsl), &shaders, expect![""]);
}

#[test]
fn a_combined_texture_still_compares_depths_and_names_its_function_as_written() {
    let shader = "layout(binding = 0) uniform texture2D t; layout(binding = 1) uniform samplerShadow s;
        layout(location = 0) out float c;
        float lit(texture2D t, samplerShadow s) { return texture(sampler2DShadow(t, s), vec3(0)); }
        void main() { c = lit(t, s); }";
    gives(
        Compiler::new().enable(Switch::AutoSampledTextures),
        &[(FRAGMENT, shader)],
        &["OpImageSample", "lit("],
        expect![[r#"
            OpName %lit_t21_pS1_ "lit(t21;pS1;"
            %19 = OpImageSampleDrefImplicitLod %float %14 %17 %18
        "#]],
    );
}

#[test]
fn the_listed_size_of_a_block_follows_its_last_member() {
    let shader = "#extension GL_EXT_scalar_block_layout : require
        layout(std430) buffer Tail { vec3 a; float b[]; };
        layout(scalar) buffer ScalarTail { vec3 c; float d[]; };
        layout(std430) buffer Rows { layout(row_major) mat2x3 e; };
        void main() { gl_Position = vec4(a + c + e[0], 1); }";
    let output = Compiler::new().enable(Switch::AutoBindings).link(&sources(&[(VERTEX, shader)])).unwrap();
    let listing = output.active_resources(&[glissa::reflect::ListingOption::StrictArraySuffix]);
    let blocks: Vec<_> = listing.lines().filter(|line| line.contains("numMembers")).collect();
    expect![[r#"
        Tail: offset -1, type ffffffff, size 16, index 0, binding 0, stages 1, numMembers 2
        ScalarTail: offset -1, type ffffffff, size 12, index 1, binding 1, stages 1, numMembers 2
        Rows: offset -1, type ffffffff, size 24, index 2, binding 2, stages 1, numMembers 1"#]]
    .assert_eq(&blocks.join("\n"));
}

#[test]
fn active_resources_are_those_that_the_code_reads() {
    let shader = "struct Light { vec3 place; float power; };
        layout(std140) uniform Scene { mat4 view; Light lights[2]; float unused; } scene;
        uniform float weights[8]; in vec4 position;
        void main() { gl_Position = scene.view * position * weights[2] * scene.lights[1].power; }";
    let output = Compiler::new().target(Target::Glsl).link(&sources(&[(VERTEX, shader)])).unwrap();
    expect![[r#"
        Uniform reflection:
        Scene.view: offset 0, type 8b5c, size 1, index 0, binding -1, stages 1
        weights: offset -1, type 1406, size 3, index -1, binding -1, stages 1, arrayStride 4, topLevelArrayStride 4
        Scene.lights[1].power: offset 92, type 1406, size 1, index 0, binding -1, stages 1, topLevelArrayStride 16

        Uniform block reflection:
        Scene: offset -1, type ffffffff, size 100, index 0, binding -1, stages 1, numMembers 6

        Buffer variable reflection:

        Buffer block reflection:

        Pipeline input reflection:
        position: offset 0, type 8b52, size 1, index 0, binding -1, stages 1

        Pipeline output reflection:

    "#]]
    .assert_eq(&output.active_resources(&[glissa::reflect::ListingOption::StrictArraySuffix]));
}

#[test]
fn a_list_of_active_resources_says_when_it_is_cut_short() {
    use glissa::reflect::{ListingOption, ListingTooLong};
    let shaders = [
        "uniform S all[5000000]; void main() { all[gl_VertexID].x; }",
        "uniform B { S one; } all[5000000]; void main() { all[0].one.x; }",
        "out S all[5000000]; void main() { all[0].x = 1.0; }",
    ];
    let options = [ListingOption::IntermediateIo, ListingOption::UnwrapIoBlocks];
    for shader in shaders {
        let shader = format!("struct S {{ float x; }}; {shader}");
        let output = Compiler::new().target(Target::Glsl).link(&sources(&[(VERTEX, &shader)])).unwrap();
        assert_eq!(output.try_active_resources(&options), Err(ListingTooLong));
        assert!(output.active_resources(&options).ends_with(&format!("ERROR: {ListingTooLong}\n")));
    }
}

#[test]
fn an_array_of_samplers_is_listed_with_the_stride_of_unit_numbers() {
    let shader = "struct Map { sampler2D t; float gain; }; uniform Map maps[2]; uniform sampler2D rest[3];
        void main() { textureSize(maps[1].t, 0); if (false) textureSize(rest[1], 0); }";
    let output = Compiler::new().target(Target::Glsl).link(&sources(&[(VERTEX, shader)])).unwrap();
    expect![[r#"
        Uniform reflection:
        maps[1].t: offset -1, type 8b5e, size 1, index -1, binding -1, stages 1, topLevelArrayStride 8
        rest: offset -1, type 8b5e, size 2, index -1, binding -1, stages 1, arrayStride 4, topLevelArrayStride 4"#]]
    .assert_eq(output.active_resources(&[]).split("\n\n").next().unwrap());
}

#[test]
fn a_library_has_no_entry_point() {
    says(
        Compiler::new().enable(Switch::NoLink),
        &[(VERTEX, "void main() {}")],
        expect![[r#"
            ERROR: 0.vert:2: 'main' : a shader that is compiled without linking cannot have an entry point
        "#]],
    );
}

#[test]
fn a_shift_cannot_take_a_binding_out_of_range() {
    let compiler = Compiler::new().shift_bindings(ResourceKind::CombinedSampler, None, None, 65_000);
    says(
        compiler,
        &[(VERTEX, "layout(binding = 600) uniform sampler2D map; void main() {}")],
        expect![[r#"
        ERROR: `map` would get binding 65600, which is too large
    "#]],
    );
}

#[test]
fn a_structure_is_one_type_however_many_shaders_share_it() {
    let common = "struct S { float x; }; const float NAN = 0.0 / 0.0; S make(); float take(S s);";
    let shaders = [
        "layout(location = 0) out float color; float other(); void main() { color = take(make()) + other(); }",
        "float other() { return take(S(NAN)); }",
        "S make() { return S(1.0); }",
        "float take(S s) { return s.x; }",
    ]
    .map(|text| format!("{common} {text}"));
    let shaders: Vec<_> = shaders.iter().map(|text| (FRAGMENT, text.as_str())).collect();
    gives(
        Compiler::new(),
        &shaders,
        &["OpTypeStruct"],
        expect![[r#"
        %S = OpTypeStruct %float
    "#]],
    );
}

#[test]
fn a_block_may_have_the_name_of_an_instance_of_another_kind() {
    let text = "layout(binding = 0) buffer First { vec4 a; } buf; layout(binding = 1) uniform buf { vec4 b; } second;
        void main() { gl_Position = buf.a + second.b; }";
    says(Compiler::new(), &[(VERTEX, text)], expect![""]);
}
