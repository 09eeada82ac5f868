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
            err: bad.frag:2: error: ';' : expected an expression, found `;`
            err: empty.vert: error: the vertex stage has no function `main`
            err: bad.frag:2: error: ';' : expected an expression, found `;`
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
fn the_words_of_an_error_directive_stay_as_they_are() {
    let folder = Folder::new();
    std::fs::write(folder.path().join("a.frag"), "#version 450\n#error use `-V` here\n").unwrap();
    folder.check(
        GLISSAC,
        &["--diagnostics=short", "a.frag"],
        expect![[r#"
        status 1, wrote []
        err: a.frag:2: error: 'error' : #error use `-V` here
    "#]],
    );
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
            err: bad.spvasm:2: error: 'GLSL' : expected an enumerant of `MemoryModel`, found `GLSL`
            err:  --> bad.spvasm, line 2
            err:   |
            err: 2 | OpMemoryModel Logical GLSL
            err:   |                       ^^^^
            err:
            err: 1 error generated.
        "#]],
    );
}

#[test]
fn a_missing_version_is_one_error_and_help_names_our_flags() {
    let folder = Folder::new();
    std::fs::write(
        folder.path().join("a.frag"),
        "layout(location = 0) in vec2 uv;\nlayout(binding = 0) uniform B { int b; };",
    )
    .unwrap();
    std::fs::write(folder.path().join("b.frag"), "#version 450\n#extension GL_NEW_thing : require\nin vec2 uv;")
        .unwrap();
    folder.check(
        GLISSAC,
        &["-c", "a.frag", "b.frag"],
        expect![[r#"
            status 1, wrote []
            err: a.frag:1: error: 'location' : `#version` is missing
            err:  --> a.frag, line 1
            err:   |
            err: 1 | layout(location = 0) in vec2 uv;
            err:   |        ^^^^^^^^ `location` needs `#version 330` or the extension GL_ARB_separate_shader_objects
            err:   |
            err:   = note: without it, the shader is read as version 140
            err:   = help: begin the file with `#version 450`
            err:
            err: b.frag:2: error: 'GL_NEW_thing' : extension not supported: GL_NEW_thing
            err:  --> b.frag, line 2
            err:   |
            err: 2 | #extension GL_NEW_thing : require
            err:   |            ^^^^^^^^^^^^
            err:
            err: b.frag:3: error: 'uv' : SPIR-V needs a `location` for this input or output
            err:  --> b.frag, line 3
            err:   |
            err: 3 | in vec2 uv;
            err:   |         ^^
            err:   |
            err:   = help: add `layout(location = …)`
            err:   = help: or compile with `-fauto-map-locations`
            err:
            err: 3 errors generated.
        "#]],
    );
}

#[test]
fn an_input_is_never_replaced() {
    let folder = Folder::new();
    folder.check(
        GLISSAC,
        &["ok.frag", "-o", "./ok.frag"],
        expect![[r#"
        status 1, wrote []
        err: glissac: error: the output `./ok.frag` would replace the input `ok.frag`
    "#]],
    );
    folder.check(
        GLISSAC,
        &["my shaders/lit.vert", "-MD", "-MF", "my shaders/$cöst.h"],
        expect![[r#"
        status 1, wrote []
        err: glissac: error: the output `my shaders/$cöst.h` would replace the input `my shaders/$cöst.h`
    "#]],
    );
    folder.check(
        GLISSAC,
        &["-E", "ok.frag", "-o", "ok.frag"],
        expect![[r#"
        status 1, wrote []
        err: glissac: error: the output `ok.frag` would replace the input `ok.frag`
    "#]],
    );
    assert!(folder.read("ok.frag").starts_with("#version"));
}

#[test]
fn dependencies_go_where_glslc_puts_them() {
    Folder::new().check(
        GLISSAC,
        &["-c", "-MD", "-MF", "-", "ok.frag"],
        expect![[r#"
        status 0, wrote ["ok.frag.spv"]
        out: ok.frag.spv: ok.frag
    "#]],
    );
    Folder::new().check(
        GLISSAC,
        &["-MD", "-E", "-o", "text", "ok.frag"],
        expect![[r#"
        status 0, wrote ["ok.frag.spv.d", "text"]
    "#]],
    );
}

#[test]
fn settings_are_read_as_glslc_reads_them() {
    let folder = Folder::new();
    let shader = "#version 450\nuniform U { int u; };\nvoid main() { while (u > 0) {} const int k[gl_MinProgramTexelOffset == -8 ? 1 : 0] = {1}; }";
    std::fs::write(folder.path().join("a.frag"), shader).unwrap();
    std::fs::write(folder.path().join("b.frag"), "#version 450\n#pragma shader_stage(vertex) x\n").unwrap();
    let flags =
        ["-flimit=whileLoops 0", "-fmax-id-bound=2", "-fauto-bind-uniforms", "-fubo-binding-base", "010", "-std=460"];
    folder.check(
        GLISSAC,
        &[&flags[..], &["--diagnostics=short", "-S", "a.frag", "b.frag"]].concat(),
        expect![[r#"
            status 1, wrote ["a.frag.spvasm"]
            err: a.frag: warning: the forced version 460 overrides the shader's own `#version`
            err: b.frag:2: error: 'pragma' : there is no shader stage `vertex)x`
        "#]],
    );
    assert!(folder.read("a.frag.spvasm").contains("Binding 8"));
}

#[test]
fn with_json_everything_is_json() {
    Folder::new().check(GLISSAC, &["--diagnostics=json", "-c", "absent.frag"], expect![[r#"
        status 1, wrote []
        err: {"code":"command-line","edits":[],"helps":[],"labels":[],"location":null,"message":"cannot read `absent.frag`: No such file or directory (os error 2)","notes":[],"severity":"error"}
    "#]]);
    Folder::new().check(GLISSAC, &["--wrong", "--diagnostics=json"], expect![[r#"
        status 1, wrote []
        err: {"code":"command-line","edits":[],"helps":[],"labels":[],"location":null,"message":"there is no option `--wrong`; `--help` lists them","notes":[],"severity":"error"}
    "#]]);
}

#[test]
fn it_reflects_and_writes_debug_information() {
    let folder = Folder::new();
    let shader = "#version 450\nlayout(constant_id = 0) const float FAR = -1.0 / 0.0;\nvoid main() {}";
    std::fs::write(folder.path().join("a.frag"), shader).unwrap();
    let output = folder.command(GLISSAC, &["-gVS", "--reflect=json", "-S", "a.frag"]).output().unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().contains(r#""default": "-Infinity""#));
    assert!(folder.read("a.frag.spvasm").contains("DebugCompilationUnit"));
}

#[test]
fn an_include_that_is_a_folder_or_a_cycle_is_called_so() {
    let folder = Folder::new();
    let files = [("a.frag", "my shaders"), ("b.frag", "b.h"), ("b.h", "c.h"), ("c.h", "b.h")];
    for (name, included) in files {
        let version = if name.ends_with(".h") { "" } else { "#version 450" };
        std::fs::write(folder.path().join(name), format!("{version}\n#include \"{included}\"\n")).unwrap();
    }
    folder.check(
        GLISSAC,
        &["--diagnostics=short", "-c", "a.frag", "b.frag"],
        expect![[r#"
        status 1, wrote []
        err: a.frag:2: error: '' : cannot include `my shaders`: `my shaders` is a folder, not a file
        err: c.h:2: error: '' : the includes form a cycle: c.h includes b.h includes c.h
    "#]],
    );
}

#[cfg(target_os = "linux")]
#[test]
fn paths_need_not_be_unicode() {
    use std::os::unix::ffi::OsStrExt;
    let folder = Folder::new();
    let odd = std::path::Path::new(std::ffi::OsStr::from_bytes(b"caf\xe9"));
    std::fs::rename(folder.path().join("my shaders"), folder.path().join(odd)).unwrap();
    let mut command = folder.command(GLISSAC, &["-MD", "-o"]);
    assert!(command.args([odd.join("out"), odd.join("lit.vert")]).status().unwrap().success());
    assert!(
        std::fs::read(folder.path().join(odd).join("out.d"))
            .unwrap()
            .starts_with(b"caf\xe9/out: caf\xe9/lit.vert caf\xe9/")
    );
}

/// A reader that has the old file open never sees a part of the new one.
#[cfg(unix)]
#[test]
fn an_output_is_replaced_whole_and_a_link_or_device_stays() {
    let folder = Folder::new();
    std::fs::write(folder.path().join("real.spv"), "old").unwrap();
    std::os::unix::fs::symlink("real.spv", folder.path().join("link.spv")).unwrap();
    let old = std::fs::File::open(folder.path().join("real.spv")).unwrap();
    folder.check(
        GLISSAC,
        &["ok.frag", "-o", "link.spv"],
        expect![[r#"
        status 0, wrote []
    "#]],
    );
    folder.check(
        GLISSAC,
        &["ok.frag", "-o", "/dev/null"],
        expect![[r#"
        status 0, wrote []
    "#]],
    );
    assert_eq!(std::io::read_to_string(old).unwrap(), "old");
    assert!(folder.path().join("link.spv").is_symlink());
    assert!(
        glissa::Module::from_bytes(&std::fs::read(folder.path().join("real.spv")).unwrap()).unwrap().listing().is_ok()
    );
}

#[test]
fn watch_compiles_again_only_what_a_change_affects() {
    use std::io::BufRead;
    let folder = Folder::new();
    let mut command =
        folder.command(env!("CARGO_BIN_EXE_glissac"), &["--watch", "-c", "ok.frag", "my shaders/lit.vert"]);
    let mut child = command.stderr(std::process::Stdio::piped()).spawn().unwrap();
    let mut lines = std::io::BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let first: Vec<_> = lines.by_ref().take(2).collect();
    std::fs::write(folder.path().join("new.h"), "layout(location = 0) out float fresh;").unwrap();
    std::fs::rename(folder.path().join("new.h"), folder.path().join("my shaders/$cöst.h")).unwrap();
    let next = lines.next();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(first, ["compiled ok.frag", "compiled my shaders/lit.vert"]);
    assert_eq!(next.as_ref(), first.last());
    assert!(std::fs::read(folder.path().join("lit.vert.spv")).unwrap().windows(5).any(|bytes| bytes == b"fresh"));
}

#[test]
fn watch_reads_changed_limits_and_hosts_again() {
    use std::io::BufRead;
    let folder = Folder::new();
    let replace = |name: &str, text: &str| {
        std::fs::write(folder.path().join("new"), text).unwrap();
        std::fs::rename(folder.path().join("new"), folder.path().join(name)).unwrap();
    };
    replace("a.comp", "#version 450\nlayout(local_size_x = gl_MaxDrawBuffers, local_size_y = Y) in; void main() {}");
    replace("limits.conf", "MaxDrawBuffers 2");
    replace("host.glsl", "#define Y 3");
    let flags = ["--watch", "-S", "-flimit-file", "limits.conf", "--host=host.glsl", "a.comp"];
    let mut child = folder.command(GLISSAC, &flags).stderr(std::process::Stdio::piped()).spawn().unwrap();
    let mut lines = std::io::BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut log = String::new();
    let edits = [("host.glsl", "#define Y 44"), ("limits.conf", "MaxNothing 1"), ("limits.conf", "MaxDrawBuffers 5")];
    for edit in [None].into_iter().chain(edits.map(Some)) {
        if let Some((name, text)) = edit {
            replace(name, text);
        }
        let line = lines.next().unwrap_or_default();
        let assembly = std::fs::read_to_string(folder.path().join("a.comp.spvasm")).unwrap_or_default();
        let size = assembly.lines().find_map(|line| line.split("LocalSize ").nth(1)).unwrap_or_default();
        log += &format!("{size}: {line}\n");
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    expect![[r#"
        2 3 1: compiled a.comp
        2 44 1: compiled a.comp
        2 44 1: glissac: error: limits.conf: there is no limit `MaxNothing`
        5 44 1: compiled a.comp
    "#]]
    .assert_eq(&log);
}

#[test]
fn a_file_of_limits_is_a_dependency() {
    let folder = Folder::new();
    std::fs::write(folder.path().join("limits.conf"), "MaxLights 3").unwrap();
    folder.check(
        GLISSAC,
        &["-M", "-flimit-file", "limits.conf", "ok.frag"],
        expect![[r#"
            status 0, wrote []
            out: ok.frag.spv: ok.frag limits.conf
        "#]],
    );
}

#[test]
fn a_value_in_a_word_of_its_own_is_told_to_be_joined() {
    Folder::new().check(
        GLISSAC,
        &["--target-env", "vulkan1.2", "ok.frag"],
        expect![[r#"
            status 1, wrote []
            err: glissac: error: `--target-env` needs a value, joined to it with `=`
        "#]],
    );
}

#[test]
fn assembly_has_no_reflection() {
    Folder::new().check(
        GLISSAC,
        &["--reflect=json", "a.spvasm"],
        expect![[r#"
            status 1, wrote []
            err: glissac: error: `--reflect=json` describes GLSL, and not a `.spvasm` file
        "#]],
    );
}

#[test]
fn a_mistake_in_a_file_of_limits_names_the_file() {
    let folder = Folder::new();
    std::fs::write(folder.path().join("limits.conf"), "MaxNothing 3").unwrap();
    folder.check(
        GLISSAC,
        &["-flimit-file", "limits.conf", "ok.frag"],
        expect![[r#"
            status 1, wrote []
            err: glissac: error: limits.conf: there is no limit `MaxNothing`
        "#]],
    );
}
