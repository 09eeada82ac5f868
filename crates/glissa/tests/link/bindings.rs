//! Automatic bindings in a program of several stages.

use expect_test::expect;
use glissa::{Compiler, ResourceKind, Stage, Switch, Target};

use crate::{FRAGMENT, VERTEX, gives};

const CAMERA: &str = "uniform Camera { vec4 eye; } camera;";
const LIGHT: &str = "uniform Light { vec4 power; } light;";
const MAP: &str = "uniform sampler2D map;";
const TEXEL: &str = "texture(map, vec2(0))";

fn bound() -> Compiler {
    Compiler::new().enable(Switch::AutoBindings)
}

fn vertex(declarations: &[&str], value: &str) -> String {
    format!("{} void main() {{ gl_Position = {value}; }}", declarations.concat())
}

fn fragment(declarations: &[&str], value: &str) -> String {
    format!("{} layout(location = 0) out vec4 color; void main() {{ color = {value}; }}", declarations.concat())
}

fn bindings(compiler: Compiler, vertex: String, fragment: String, expected: expect_test::Expect) {
    gives(compiler, &[(VERTEX, &vertex), (FRAGMENT, &fragment)], &["Binding"], expected);
}

#[test]
fn a_shared_resource_gets_one_binding() {
    let first = vertex(&[CAMERA], "camera.eye");
    let second = fragment(&[LIGHT, CAMERA], "light.power + camera.eye");
    bindings(
        bound(),
        first,
        second,
        expect![[r#"
        OpDecorate %camera Binding 0
        OpDecorate %light Binding 1
        OpDecorate %camera Binding 0
    "#]],
    );
}

#[test]
fn a_binding_that_one_stage_states_holds_in_the_other() {
    let first = vertex(&["layout(binding = 3) ", CAMERA], "camera.eye");
    bindings(
        bound(),
        first,
        fragment(&[CAMERA], "camera.eye"),
        expect![[r#"
        OpDecorate %camera Binding 3
        OpDecorate %camera Binding 3
    "#]],
    );
}

#[test]
fn two_kinds_of_resource_do_not_share_a_binding_under_vulkan() {
    let first = || vertex(&[CAMERA], "camera.eye");
    bindings(
        bound(),
        first(),
        fragment(&[MAP], TEXEL),
        expect![[r#"
        OpDecorate %camera Binding 0
        OpDecorate %map Binding 1
    "#]],
    );
    bindings(
        bound(),
        first(),
        fragment(&["layout(binding = 0) ", MAP], TEXEL),
        expect![[r#"
        OpDecorate %camera Binding 1
        OpDecorate %map Binding 0
    "#]],
    );
}

#[test]
fn kinds_that_are_bound_apart_keep_glslangs_numbers() {
    let own_sets = bound().default_set(Some(Stage::Fragment), 1);
    for compiler in [bound().target(Target::OpenGl), bound().enable(Switch::BindingsPerKind), own_sets] {
        bindings(
            compiler,
            vertex(&[CAMERA], "camera.eye"),
            fragment(&[MAP], TEXEL),
            expect![[r#"
            OpDecorate %camera Binding 0
            OpDecorate %map Binding 0
        "#]],
        );
    }
}

#[test]
fn a_shift_for_one_stage_keeps_a_shared_resource_apart() {
    let compiler = bound().shift_bindings(ResourceKind::UniformBuffer, Some(Stage::Fragment), None, 10);
    bindings(
        compiler,
        vertex(&[CAMERA], "camera.eye"),
        fragment(&[CAMERA], "camera.eye"),
        expect![[r#"
        OpDecorate %camera Binding 0
        OpDecorate %camera Binding 10
    "#]],
    );
}
