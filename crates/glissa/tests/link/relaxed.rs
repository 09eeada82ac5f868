//! Relaxed Vulkan rules: loose uniforms, atomic counters, and samplers in structures.

use expect_test::expect;
use glissa::{Backing, Compiler, Switch};

use crate::{FRAGMENT, VERTEX, gives, says};

fn relaxed() -> Compiler {
    Compiler::new().enable(Switch::RelaxedVulkan).enable(Switch::AutoLocations)
}

fn bound() -> Compiler {
    relaxed().enable(Switch::AutoBindings)
}

#[test]
fn stages_share_one_block_of_loose_uniforms() {
    let vertex = "uniform float size; uniform float weights[]; void main() { gl_PointSize = size * weights[2]; }";
    let fragment = "uniform vec4 tint; uniform float size; out vec4 c; void main() { c = tint * size; }";
    let compiler = relaxed().default_uniform_block("Globals", 1, 2);
    gives(
        compiler,
        &[(VERTEX, vertex), (FRAGMENT, fragment)],
        &["Decorate %Globals", "Binding", "Set"],
        expect![[r#"
        OpDecorate %Globals Block
        OpMemberDecorate %Globals 0 Offset 0
        OpMemberDecorate %Globals 1 Offset 16
        OpMemberDecorate %Globals 2 Offset 64
        OpDecorate %__0 Binding 2
        OpDecorate %__0 DescriptorSet 1
        OpDecorate %Globals Block
        OpMemberDecorate %Globals 0 Offset 0
        OpMemberDecorate %Globals 1 Offset 16
        OpMemberDecorate %Globals 2 Offset 64
        OpDecorate %_ Binding 2
        OpDecorate %_ DescriptorSet 1
    "#]],
    );
}

#[test]
fn a_loose_uniform_loses_its_initializer_and_location() {
    says(
        bound(),
        &[(VERTEX, "uniform float a = 1.0;\nlayout(location = 3) uniform float b; void main() {}")],
        expect![[r#"
            WARNING: 0.vert:2: 'a' : `a` goes into a block, where it has no initializer
            WARNING: 0.vert:3: 'b' : `b` goes into a block, where it has no `location`
        "#]],
    );
}

#[test]
fn the_block_needs_a_binding_unless_it_is_a_push_constant() {
    let shader = [(FRAGMENT, "uniform float gain; out float c; void main() { c = gain; }")];
    says(
        relaxed(),
        &shader,
        expect![[r#"
            ERROR: 0.frag:2: 'gain' : `gl_DefaultUniformBlock` needs a `binding`
        "#]],
    );
    gives(
        relaxed().block_backing("gl_DefaultUniformBlock", Backing::PushConstant),
        &shader,
        &["OpVariable"],
        expect![[r#"
            %c = OpVariable %_ptr_Output_float Output
            %_ = OpVariable %_ptr_PushConstant_gl_DefaultUniformBlock PushConstant
        "#]],
    );
}

#[test]
fn atomic_counters_become_buffers() {
    let shader =
        "layout(binding = 2, offset = 8) uniform atomic_uint hits[2]; layout(binding = 2) uniform atomic_uint left;
        out uint c;
        void main() { c = atomicCounterIncrement(hits[1]) + atomicCounterDecrement(left) + atomicCounter(left); }";
    let compiler = relaxed().atomic_counter_blocks("Counters", 3);
    gives(
        compiler,
        &[(FRAGMENT, shader)],
        &["Offset", "Binding", "Set", "OpAtomic", "OpISub"],
        expect![[r#"
        OpMemberDecorate %Counters_2 0 Offset 8
        OpMemberDecorate %Counters_2 1 Offset 16
        OpDecorate %_ Binding 2
        OpDecorate %_ DescriptorSet 3
        %21 = OpAtomicIAdd %uint %18 %uint_1 %uint_0 %uint_1
        %24 = OpAtomicIAdd %uint %22 %uint_1 %uint_0 %uint_4294967295
        %25 = OpISub %uint %24 %uint_1
    "#]],
    );
}

#[test]
fn samplers_leave_their_structures() {
    let shader = "struct Layer { float gain; sampler2D maps[2]; }; uniform Layer layers[2]; out vec4 c;
        vec4 shade(Layer layer) { return texture(layer.maps[1], vec2(layer.gain)); }
        void main() { c = shade(layers[1]); }";
    gives(
        bound(),
        &[(FRAGMENT, shader)],
        &["OpFunctionCall", "OpMemberName", "OpLoad %1"],
        expect![[r#"
        OpMemberName %Layer 0 "gain"
        OpMemberName %Layer 1 "/*maps*/"
        OpMemberName %Layer_0 0 "gain"
        OpMemberName %Layer_0 1 "/*maps*/"
        OpMemberName %gl_DefaultUniformBlock 0 "layers"
        %58 = OpFunctionCall %v4float %shade_struct_Layer_f1_s21_2_1_s21_s21_ %param %layers_1__maps_0_ %layers_1__maps_1_
        %23 = OpLoad %14 %layer_maps_1_
    "#]],
    );
}

#[test]
fn a_sampler_in_a_structure_takes_no_run_time_index() {
    let shader = |index| {
        format!(
            "struct S {{ sampler2D t[2]; }}; uniform S s[N]; uniform int i; void main() {{ textureSize({index}, 0); }}"
        )
    };
    says(
        bound().define("N", "2"),
        &[(FRAGMENT, &shader("s[i].t[0]"))],
        expect![[r#"
            ERROR: 0.frag:2: 's' : under Vulkan, each opaque value in a structure is a variable of its own
        "#]],
    );
    says(
        bound().define("N", "1000000"),
        &[(FRAGMENT, &shader("s[0].t[0]"))],
        expect![[r#"
            ERROR: 0.frag:2: 's' : the structures of a program can hold at most 65536 opaque values
        "#]],
    );
}

#[test]
fn the_numbers_of_opengl_are_those_of_vulkan() {
    gives(
        relaxed(),
        &[(VERTEX, "out int n; void main() { n = gl_VertexID; }")],
        &["BuiltIn"],
        expect![[r#"
        OpDecorate %gl_VertexIndex BuiltIn VertexIndex
        OpDecorate %gl_InstanceIndex BuiltIn InstanceIndex
    "#]],
    );
}

#[test]
fn an_array_of_blocks_is_no_push_constant() {
    let shader = [(VERTEX, "uniform Bone { mat4 pose; } bones[2]; void main() {}")];
    says(
        bound().block_backing("Bone", Backing::PushConstant),
        &shader,
        expect![[r#"
            ERROR: 0.vert:2: 'Bone' : an array of blocks cannot become a push constant
        "#]],
    );
}
