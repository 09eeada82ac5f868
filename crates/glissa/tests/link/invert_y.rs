//! The negation of `gl_Position.y`.

use expect_test::{Expect, expect};
use glissa::{Compiler, Stage, Switch};

use crate::{VERTEX, gives};

fn check(shaders: &[(Stage, &str)], expected: Expect) {
    let words = ["OpFunction ", "OpStore", "OpFNegate", "OpReturn", "OpEmit"];
    gives(Compiler::new().enable(Switch::InvertY), shaders, &words, expected);
}

#[test]
fn a_whole_assignment_goes_through_a_temporary() {
    check(
        &[(VERTEX, "void main() { gl_Position = vec4(1); }")],
        expect![[r#"
        %main = OpFunction %void None %3
        OpStore %_ %11
        %17 = OpFNegate %float %16
        OpStore %18 %17
        OpStore %27 %25
        OpReturn
    "#]],
    );
}

#[test]
fn uses_that_ignore_the_sign_keep_that_form() {
    check(
        &[(VERTEX, "void main() { gl_Position = vec4(1); gl_Position.z = gl_Position.w; gl_Position *= 2; }")],
        expect![[r#"
            %main = OpFunction %void None %3
            OpStore %_ %11
            %17 = OpFNegate %float %16
            OpStore %18 %17
            OpStore %27 %25
            OpStore %33 %31
            OpStore %38 %37
            OpReturn
        "#]],
    );
}

#[test]
fn a_position_that_is_written_in_parts_is_negated_at_each_exit() {
    check(
        &[(VERTEX, "void main() { gl_Position.y = 1; if (gl_VertexIndex > 0) return; gl_Position.y += 1; }")],
        expect![[r#"
            %main = OpFunction %void None %3
            OpStore %18 %float_1
            %28 = OpFNegate %float %27
            OpStore %29 %28
            OpReturn
            OpStore %34 %33
            %37 = OpFNegate %float %36
            OpStore %38 %37
            OpReturn
        "#]],
    );
}

#[test]
fn only_the_last_stage_is_changed() {
    let geometry = "layout(points) in; layout(points, max_vertices = 1) out;
        void main() { gl_Position.y = gl_in[0].gl_Position.y; EmitVertex(); }";
    check(
        &[(VERTEX, "void main() { gl_Position = vec4(1); }"), (Stage::Geometry, geometry)],
        expect![[r#"
        %main = OpFunction %void None %3
        OpStore %19 %17
        OpReturn
        %main = OpFunction %void None %3
        OpStore %24 %22
        %27 = OpFNegate %float %26
        OpStore %28 %27
        OpEmitVertex
        %31 = OpFNegate %float %30
        OpStore %32 %31
        OpReturn
    "#]],
    );
}
