//! glslang's command line.

mod support;

use expect_test::{Expect, expect};
use support::Folder;

const GLISSA: &str = env!("CARGO_BIN_EXE_glissa");

fn check(arguments: &[&str], expected: Expect) {
    Folder::new().check(GLISSA, arguments, expected);
}

#[test]
fn each_stage_gets_its_default_output_name() {
    check(
        &["-V", "ok.frag", "my shaders/lit.vert"],
        expect![[r#"
        status 0, wrote ["frag.spv", "vert.spv"]
        err: ok.frag
        err: my shaders/lit.vert
    "#]],
    );
}

#[test]
fn the_exit_status_tells_the_kind_of_failure() {
    check(
        &["bad.frag"],
        expect![[r#"
            status 2, wrote []
            out: bad.frag
            out: ERROR: 0:2: ';' : expected an expression, found `;`
            out:  --> bad.frag, line 2
            out:   |
            out: 2 | void main() { int x = ; }
            out:   |                     - ^
            out:   |                     |
            out:   |                     this is one too many
            out:
        "#]],
    );
    check(
        &["-V", "--quiet", "--error-column", "--diagnostics=short", "bad.frag"],
        expect![[r#"
            status 2, wrote []
            err: ERROR: bad.frag:2:23: ';' : expected an expression, found `;`
        "#]],
    );
    check(
        &["-V", "--quiet", "empty.vert"],
        expect![[r#"
        status 3, wrote []
        err: ERROR: the vertex stage has no function `main`
        err:
    "#]],
    );
    check(
        &["ok.frag", "-o", "out.spv"],
        expect![[r#"
        status 1, wrote []
        err: glissa: error: `-o` needs `-V` or `-G`, since nothing else writes a file
    "#]],
    );
    check(
        &["-V", "-D", "ok.frag"],
        expect![[r#"
        status 1, wrote []
        err: glissa: error: `-D` is for HLSL, and glissa compiles only GLSL
    "#]],
    );
    check(
        &["-V", "--vn", "x[]; int y", "ok.frag"],
        expect![[r#"
        status 1, wrote []
        err: glissa: error: `--vn` needs a name that is an identifier in C
    "#]],
    );
}

#[test]
fn json_messages_carry_their_edits() {
    let folder = Folder::new();
    std::fs::write(folder.path().join("typo.frag"), "#version 450\n#defin A\n").unwrap();
    folder.check(GLISSA, &["--diagnostics=json", "typo.frag"], expect![[r#"
        status 2, wrote []
        out: {"code":"unknown-directive","edits":[{"end":19,"file":"typo.frag","replacement":"define","start":14}],"helps":["did you mean `define`?"],"labels":[],"location":{"column":2,"end":19,"file":"typo.frag","line":2,"source":"0","start":14},"message":"there is no directive `#defin`","notes":[],"severity":"error"}
    "#]]);
}

#[test]
fn a_header_and_a_depfile_are_written() {
    let folder = Folder::new();
    folder.check(
        GLISSA,
        &["-V", "--quiet", "-g0", "--vn", "lit", "-o", "lit.h", "--depfile", "lit.d", "my shaders/lit.vert"],
        expect![[r#"
        status 0, wrote ["lit.d", "lit.h"]
    "#]],
    );
    expect![[r#"
        lit.h: my\ shaders/lit.vert my\ shaders/$$cöst.h
    "#]]
    .assert_eq(&folder.read("lit.d"));
    assert!(folder.read("lit.h").contains("const uint32_t lit[] = {\n\t0x07230203,0x00010000,0x00000000,"));
}

#[test]
fn a_missing_optimiser_is_an_error() {
    check(
        &["-V", "--quiet", "-Os", "ok.frag", "my shaders/lit.vert"],
        expect![[r#"
            status 1, wrote []
            err: glissa: error: spirv-opt was not found; correct GLISSA_SPIRV_OPT, or unset it to use glissa's own optimiser
        "#]],
    );
}

#[test]
fn a_module_can_be_read_back() {
    let folder = Folder::new();
    folder.check(
        GLISSA,
        &["-V", "--quiet", "-e", "start", "--sep", "main", "ok.frag"],
        expect![[r#"
        status 0, wrote ["frag.spv"]
    "#]],
    );
    folder.check(
        GLISSA,
        &["--disassemble", "--spirv-dis", "frag.spv"],
        expect![[r#"
        status 0, wrote []
        out: ; SPIR-V
        out: ; Version: 1.0
        out: ; Generator: Unknown(0); 0
        out: ; Bound: 6
        out: ; Schema: 0
        out:                OpCapability Shader
        out:           %1 = OpExtInstImport "GLSL.std.450"
        out:                OpMemoryModel Logical GLSL450
        out:                OpEntryPoint Fragment %start "start"
        out:                OpExecutionMode %start OriginUpperLeft
        out:                OpSource GLSL 450
        out:                OpName %start "start"
        out:        %void = OpTypeVoid
        out:           %3 = OpTypeFunction %void
        out:       %start = OpFunction %void None %3
        out:           %5 = OpLabel
        out:                OpReturn
        out:                OpFunctionEnd
    "#]],
    );
    folder.check(
        GLISSA,
        &["--disassemble", "ok.frag"],
        expect![[r#"
        status 1, wrote []
        err: glissa: error: ok.frag: the SPIR-V magic number is missing at word 0
    "#]],
    );
}

#[test]
fn reflection_gives_offsets_and_strides() {
    let folder = Folder::new();
    let arguments = ["-V", "--reflect=json", "my shaders/lit.vert"];
    let output = folder.command(GLISSA, &arguments).output().unwrap();
    let json: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    expect![[r#"[{"binding":2,"count":1,"kind":"UniformBuffer","location":null,"members":[{"array_strides":[],"matrix_stride":null,"members":[],"name":"base","offset":0,"row_major":false,"size":12,"type":"vec3"},{"array_strides":[48],"matrix_stride":16,"members":[],"name":"scale","offset":16,"row_major":false,"size":96,"type":"mat3[2]"}],"min_count":1,"name":"Cost","set":1,"size":112,"stages":["vert"],"type":"Cost","used":false}]"#]].assert_eq(&json["resources"].to_string());
}

#[cfg(unix)]
#[test]
fn the_name_of_a_link_chooses_the_command_line() {
    let folder = Folder::new();
    let link = folder.path().join("glslc");
    std::os::unix::fs::symlink(GLISSA, &link).unwrap();
    folder.check(
        link,
        &["-c", "ok.frag"],
        expect![[r#"
        status 0, wrote ["ok.frag.spv"]
    "#]],
    );
}

#[cfg(target_os = "linux")]
#[test]
fn files_that_cannot_be_read_or_written_are_named() {
    check(
        &["-V", "--quiet", "ok.frag", "-o", "/dev/full"],
        expect![[r#"
        status 1, wrote []
        err: glissa: error: cannot write `/dev/full`: No space left on device (os error 28)
    "#]],
    );
    check(
        &["-V", "-S", "frag", "my shaders"],
        expect![[r#"
        status 1, wrote []
        err: glissa: error: cannot read `my shaders`: Is a directory (os error 21)
    "#]],
    );
}

#[test]
fn a_failure_to_write_one_file_takes_back_the_others() {
    let folder = Folder::new();
    let output =
        folder.command(GLISSA, &["-V", "--depfile", "absent/all.d", "ok.frag", "my shaders/lit.vert"]).output();
    assert_eq!(output.unwrap().status.code(), Some(1));
    assert!(!folder.path().join("vert.spv").exists() && !folder.path().join("frag.spv").exists());
}

#[cfg(unix)]
#[test]
fn a_closed_pipe_is_an_error() {
    let folder = Folder::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = folder.command(GLISSA, &["-E", "ok.frag"]).stdout(writer).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    expect![[r#"
        glissa: error: cannot write to standard output: Broken pipe (os error 32)
    "#]]
    .assert_eq(&String::from_utf8_lossy(&output.stderr));
}

#[test]
fn every_way_of_saving_a_file_gives_the_same_module() {
    let folder = Folder::new();
    let compile = |name: &str, text: &[u8]| {
        std::fs::write(folder.path().join(name), text).unwrap();
        let output = folder.command(GLISSA, &["-V", "--quiet", "-H", name]).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let clean = compile("clean.frag", b"#version 450\n// a comment\nvoid main() {}\n");
    assert!(clean.contains("EntryPoint"), "{clean}");
    assert_eq!(compile("größe der Datei.frag", b"\xef\xbb\xbf#version 450\r\n// caf\xe9\r\nvoid main() {}"), clean);
    assert_eq!(compile("影.frag", b"#version 450\r// \x89\x65\rvoid main() {}\r"), clean);
    let wide: Vec<u8> = "\u{feff}#version 450\nvoid main() {}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    expect!["ERROR: wide.frag:1: '' : this file is encoded as UTF-16"]
        .assert_eq(compile("wide.frag", &wide).lines().next().unwrap());
}

#[test]
fn flags_that_do_nothing_for_glsl_say_so() {
    check(
        &["-V", "--quiet", "ok.frag", "-e", "start", "--rsb", "frag", "t0", "1", "2"],
        expect![[r#"
        status 0, wrote ["frag.spv"]
        err: WARNING: the names after `--rsb` are those of HLSL registers, so they place nothing in GLSL
        err: WARNING: `-e` renames `main` only together with `--sep main`
    "#]],
    );
}

#[test]
fn a_conf_file_sets_every_limit() {
    let folder = Folder::new();
    std::fs::write(folder.path().join("small.conf"), "MaxDrawBuffers 2").unwrap();
    std::fs::write(folder.path().join("size.frag"), "#version 450\nint a[gl_MaxDrawBuffers],\nb[gl_MaxVertexAttribs];")
        .unwrap();
    folder.check(
        GLISSA,
        &["--diagnostics=short", "small.conf", "size.frag"],
        expect![[r#"
            status 2, wrote []
            out: ERROR: 0:3: 'gl_MaxVertexAttribs' : the size of an array must be a constant integer of 1 or more
        "#]],
    );
}

#[test]
fn one_file_can_hold_the_stages_of_a_program() {
    let folder = Folder::new();
    let text = "#ifdef V\nvarying lowp vec4 a;\n#endif\nvarying lowp vec4 b;\nvoid main() {}\n";
    std::fs::write(folder.path().join("both.glsl"), text).unwrap();
    let stages = ["--stage-macro", "vert", "V", "--stage-macro", "frag", "F"];
    let output = folder.command(GLISSA, &["-V", "--legacy", "--reflect=json", "both.glsl"]).args(stages).output();
    let json: serde_json::Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
    assert_eq!(json["stages"][0]["outputs"][1], json["stages"][1]["inputs"][0]);
    assert_eq!(json["stages"][1]["inputs"][0]["location"], 1);
}

#[test]
fn a_rule_names_each_file_once_and_the_limits_too() {
    let folder = Folder::new();
    std::fs::write(folder.path().join("all.conf"), folder.command(GLISSA, &["-c"]).output().unwrap().stdout).unwrap();
    let stages = ["--stage-macro", "vert", "V", "--stage-macro", "frag", "F"];
    folder.command(GLISSA, &["-V", "--depfile", "d", "ok.frag", "all.conf"]).args(stages).output().unwrap();
    assert_eq!(folder.read("d"), "vert.spv: ok.frag all.conf\nfrag.spv: ok.frag all.conf\n");
}

#[test]
fn a_list_of_active_resources_that_is_too_long_is_an_error() {
    let folder = Folder::new();
    let text = "#version 450\nstruct S { float x; }; buffer B { S all[5000000]; }; void main() { all = all; }";
    std::fs::write(folder.path().join("a.comp"), text).unwrap();
    folder.check(
        GLISSA,
        &["-l", "-q", "--quiet", "a.comp"],
        expect![[r#"
            status 1, wrote []
            err: glissa: error: there are too many active resources to list: over four million, counting each member and element
        "#]],
    );
}

#[test]
fn a_host_gives_the_stages_and_its_file_is_a_dependency() {
    let folder = Folder::new();
    let stages =
        "#version 450\n#pragma stage vertex\nvoid main() { gl_Position = K; }\n#pragma stage fragment\nvoid main() {}";
    std::fs::write(folder.path().join("crt.slang"), stages).unwrap();
    std::fs::write(folder.path().join("K.glsl"), "#define K vec4(gl_VertexIndex)").unwrap();
    let flags = ["--host", "libretro", "--host=K.glsl", "--quiet", "crt.slang"];
    folder.check(
        GLISSA,
        &flags,
        expect![[r#"
        status 0, wrote []
    "#]],
    );
    folder.check(
        GLISSA,
        &[&flags[..], &["-V", "--depfile", "d"]].concat(),
        expect![[r#"
        status 0, wrote ["d", "frag.spv", "vert.spv"]
    "#]],
    );
    assert_eq!(folder.read("d"), "vert.spv: crt.slang K.glsl\nfrag.spv: crt.slang K.glsl\n");
    folder.check(
        env!("CARGO_BIN_EXE_glissac"),
        &["--host", "libretro", "crt.slang"],
        expect![[r#"
        status 1, wrote []
        err: glissac: error: `crt.slang` holds several stages; choose one with `-fshader-stage=`
    "#]],
    );
    folder.check(GLISSA, &["--host", "unity", "ok.frag"], expect![[r#"
        status 1, wrote []
        err: glissa: error: there is no host `unity`; give one of libretro, godot, iris, gl-transitions, shadertoy, three, opengl, or the path of a file
    "#]]);
}

#[test]
fn formatting_checks_or_changes_files() {
    let folder = Folder::new();
    std::fs::write(folder.path().join("a.frag"), "int a;\nvoid main(){\n\ta=1;}").unwrap();
    folder.check(
        GLISSA,
        &["--format", "--check", "ok.frag", "a.frag"],
        expect![[r#"
        status 2, wrote []
        out: a.frag:2: not formatted
    "#]],
    );
    folder.check(
        GLISSA,
        &["--format", "a.frag", "absent.frag"],
        expect![[r#"
        status 1, wrote []
        err: glissa: error: cannot read `absent.frag`: No such file or directory (os error 2)
    "#]],
    );
    assert!(folder.read("a.frag").ends_with("a=1;}"));
    folder.check(
        GLISSA,
        &["--format", "a.frag"],
        expect![[r#"
        status 0, wrote []
    "#]],
    );
    assert_eq!(folder.read("a.frag"), "int a;\nvoid main() {\n\ta = 1;\n}\n");
    folder.check(
        GLISSA,
        &["--format", "--check", "--indent", "2", "a.frag"],
        expect![[r#"
        status 2, wrote []
        out: a.frag:3: not formatted
    "#]],
    );
}

#[test]
fn the_last_flag_for_debug_information_counts() {
    let folder = Folder::new();
    let is_described = |flags: [&str; 2]| {
        let arguments = ["-V", "--quiet", flags[0], flags[1], "-o", "lit.spv", "my shaders/lit.vert"];
        assert!(
            std::process::Command::new(GLISSA).args(arguments).current_dir(folder.path()).status().unwrap().success()
        );
        String::from_utf8_lossy(&std::fs::read(folder.path().join("lit.spv")).unwrap()).contains("NonSemantic")
    };
    assert_eq!([["-g", "-gV"], ["-gV", "-g"]].map(is_described), [true, false]);
}
