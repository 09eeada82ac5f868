//! glslc's command line.

mod support;

use expect_test::{Expect, expect};
use support::Folder;

const GLISSAC: &str = env!("CARGO_BIN_EXE_glissac");

fn check(arguments: &[&str], expected: Expect) {
    Folder::new().check(GLISSAC, arguments, expected);
}

#[test]
fn outputs_are_named_after_their_inputs() {
    check(
        &["ok.frag"],
        expect![[r#"
        status 0, wrote ["a.spv"]
    "#]],
    );
    check(
        &["-c", "ok.frag", "staged.glsl", "my shaders/lit.vert"],
        expect![[r#"
        status 0, wrote ["lit.vert.spv", "ok.frag.spv", "staged.spv"]
    "#]],
    );
    check(
        &["-c", "--target-env=vulkan1.2", "sky.rmiss"],
        expect![[r#"
        status 0, wrote ["sky.spv"]
    "#]],
    );
    check(
        &["-S", "-fshader-stage=vertex", "staged.glsl"],
        expect![[r#"
        status 0, wrote ["staged.spvasm"]
    "#]],
    );
}

#[test]
fn a_batch_goes_on_after_a_failure_and_reports_in_order() {
    check(
        &["-c", "--diagnostics=short", "bad.frag", "ok.frag", "empty.vert", "bad.frag"],
        expect![[r#"
        status 1, wrote ["ok.frag.spv"]
        err: bad.frag:2: error: expected an expression, found `;`
        err: empty.vert: error: the vertex stage has no function `main`
        err: bad.frag:2: error: expected an expression, found `;`
    "#]],
    );
}

#[test]
fn dependencies_are_printed_or_written() {
    check(
        &["-M", "-MT", "lit", "my shaders/lit.vert"],
        expect![[r#"
        status 0, wrote []
        out: lit: my\ shaders/lit.vert my\ shaders/$$cöst.h
    "#]],
    );
    let folder = Folder::new();
    folder.check(
        GLISSAC,
        &["-MD", "my shaders/lit.vert", "-o", "lit.spv"],
        expect![[r#"
        status 0, wrote ["lit.spv", "lit.spv.d"]
    "#]],
    );
    expect![[r#"
        lit.spv: my\ shaders/lit.vert my\ shaders/$$cöst.h
    "#]]
    .assert_eq(&folder.read("lit.spv.d"));
}

#[test]
fn preprocessed_text_compiles_again() {
    let folder = Folder::new();
    std::fs::write(folder.path().join("top.vert"), "#version 450\n#include <$cöst.h>\nvoid main() { N; }\n").unwrap();
    folder.check(
        GLISSAC,
        &["-E", "-DN=4", "-I", "my shaders", "top.vert", "-o", "flat.vert"],
        expect![[r#"
        status 0, wrote ["flat.vert"]
    "#]],
    );
    expect![[r##"
        #version 450
        #extension GL_GOOGLE_include_directive : enable
        #line 1 "top.vert"

        #line 1 "my shaders/$cöst.h"
        layout(set = 1, binding = 2) uniform Cost { vec3 base; mat3 scale[2]; };
        #line 3 "top.vert"
        void main() { 4; }
    "##]]
    .assert_eq(&folder.read("flat.vert"));
    folder.check(
        GLISSAC,
        &["flat.vert"],
        expect![[r#"
        status 0, wrote ["a.spv"]
    "#]],
    );
}

#[test]
fn words_can_be_written_as_c() {
    check(
        &["-mfmt=c", "--generator=0xd000b", "ok.frag", "-o", "-"],
        expect![[r#"
        status 0, wrote []
        out: {0x07230203,0x00010000,0x000d000b,0x00000006,
        out: 0x00000000,0x00020011,0x00000001,0x0006000b,
        out: 0x00000001,0x4c534c47,0x6474732e,0x3035342e,
        out: 0x00000000,0x0003000e,0x00000000,0x00000001,
        out: 0x0005000f,0x00000004,0x00000004,0x6e69616d,
        out: 0x00000000,0x00030010,0x00000004,0x00000007,
        out: 0x00030003,0x00000002,0x000001c2,0x000a0004,
        out: 0x475f4c47,0x4c474f4f,0x70635f45,0x74735f70,
        out: 0x5f656c79,0x656e696c,0x7269645f,0x69746365,
        out: 0x00006576,0x00080004,0x475f4c47,0x4c474f4f,
        out: 0x6e695f45,0x64756c63,0x69645f65,0x74636572,
        out: 0x00657669,0x00040005,0x00000004,0x6e69616d,
        out: 0x00000000,0x00020013,0x00000002,0x00030021,
        out: 0x00000003,0x00000002,0x00050036,0x00000002,
        out: 0x00000004,0x00000000,0x00000003,0x000200f8,
        out: 0x00000005,0x000100fd,0x00010038}
    "#]],
    );
}

#[test]
fn wrong_command_lines_say_why() {
    check(
        &["ok.frag", "empty.vert"],
        expect![[r#"
        status 1, wrote []
        err: glissac: error: several files cannot be linked; pass `-c` to compile each alone
    "#]],
    );
    check(
        &["--target-env=vulkan2.0", "ok.frag"],
        expect![[r#"
        status 1, wrote []
        err: glissac: error: `--target-env=vulkan2.0` is not understood; `--help` lists the options and their values
    "#]],
    );
    check(
        &["-flimit=MaxLight 2", "ok.frag"],
        expect![[r#"
        status 1, wrote []
        err: glissac: error: there is no limit `MaxLight`
    "#]],
    );
    check(
        &["my shaders/$cöst.h"],
        expect![[r#"
        status 1, wrote []
        err: glissac: error: the stage of `my shaders/$cöst.h` is unknown; put `-fshader-stage=` before it, or `#pragma shader_stage(…)` in it
    "#]],
    );
}

#[test]
fn a_rule_without_an_output_is_named_after_the_input() {
    check(
        &["-MD", "ok.frag"],
        expect![[r#"
        status 0, wrote ["a.spv", "ok.frag.spv.d"]
    "#]],
    );
}

#[test]
fn a_second_definition_replaces_the_first() {
    let folder = Folder::new();
    std::fs::write(folder.path().join("n.frag"), "#version 450\nN").unwrap();
    folder.check(
        GLISSAC,
        &["-E", "-DN=1", "-DN=2", "n.frag"],
        expect![[r#"
            status 0, wrote []
            out: #version 450
            out: 2
        "#]],
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_leaves_no_module_without_its_rule() {
    check(
        &["-MD", "-MF", "/dev/full", "ok.frag"],
        expect![[r#"
        status 1, wrote []
        err: glissac: error: cannot write `/dev/full`: No space left on device (os error 28)
    "#]],
    );
}

#[test]
fn of_two_inputs_with_one_output_the_last_stays() {
    let folder = Folder::new();
    let slow = format!("#version 450\nvoid main() {{ float x; {} }}", "x++;".repeat(5000));
    std::fs::write(folder.path().join("my shaders/ok.frag"), slow).unwrap();
    assert!(folder.command(GLISSAC, &["-S", "my shaders/ok.frag", "ok.frag"]).status().unwrap().success());
    assert!(folder.read("ok.frag.spvasm").contains("; Bound: 6\n"));
}

#[test]
fn assembly_is_assembled() {
    let folder = Folder::new();
    assert!(folder.command(GLISSAC, &["-S", "ok.frag"]).status().unwrap().success());
    folder.check(
        GLISSAC,
        &["-c", "-MD", "ok.frag.spvasm"],
        expect![[r#"
        status 0, wrote ["ok.frag.spv", "ok.frag.spv.d"]
    "#]],
    );
    let module = glissa::Module::from_bytes(&std::fs::read(folder.path().join("ok.frag.spv")).unwrap()).unwrap();
    assert!(module.assembly().unwrap().contains("OpEntryPoint Fragment %main \"main\""));
    std::fs::write(folder.path().join("bad.spvasm"), "OpCapability Shader\nOpMemoryModel Logical GLSL\n").unwrap();
    folder.check(
        GLISSAC,
        &["-c", "bad.spvasm"],
        expect![[r#"
        status 1, wrote []
        err: bad.spvasm:2: error: expected an enumerant of `MemoryModel`, found `GLSL`
        err:  --> bad.spvasm:2:23
        err:   |
        err: 2 | OpMemoryModel Logical GLSL
        err:   |                       ^^^^
        err:
        err: 1 error generated.
    "#]],
    );
}
