//! `glissa --install`, and the names that only it gives: spirv-as and spirv-dis.

#[expect(dead_code, reason = "these tests read no text file")]
mod support;

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::PathBuf;

use expect_test::expect;
use support::Folder;

const GLISSA: &str = env!("CARGO_BIN_EXE_glissa");

fn run(folder: &Folder, program: impl Into<PathBuf>, arguments: &str) -> String {
    let output = folder.command(program.into(), &arguments.split(' ').collect::<Vec<_>>()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn installed(folder: &Folder, name: &str) -> PathBuf {
    folder.path().join(format!("bin/{name}{EXE_SUFFIX}"))
}

/// With the programs in `bin`, and `frag.spv`.
fn folder() -> Folder {
    let folder = Folder::new();
    run(&folder, GLISSA, "--install bin");
    run(&folder, installed(&folder, "glslangValidator"), "-V ok.frag");
    folder
}

fn module(folder: &Folder, name: &str) -> glissa::Module {
    glissa::Module::from_bytes(&fs::read(folder.path().join(name)).unwrap()).unwrap()
}

#[test]
fn an_installed_program_installs_itself_again() {
    let folder = folder();
    let names = run(&folder, installed(&folder, "glissa"), "--install bin");
    expect![[r#"
        installed in bin: glissa glslang glslangValidator glissac glslc glissa-opt spirv-opt glissa-val spirv-val glissa-as spirv-as glissa-dis spirv-dis
    "#]].assert_eq(&names);
    assert!(run(&folder, installed(&folder, "glslc"), "--help").contains("glissac"));
    assert_eq!(fs::read_dir(folder.path().join("bin")).unwrap().count(), names.split(' ').count() - 3);
}

#[test]
fn another_program_is_never_replaced() {
    let folder = Folder::new();
    fs::create_dir(folder.path().join("bin")).unwrap();
    fs::write(installed(&folder, "spirv-dis"), "the real one").unwrap();
    folder.check(
        GLISSA,
        &["--install", "bin"],
        expect![[r#"
        status 1, wrote []
        err: glissa: error: bin has another `spirv-dis`; remove that, or choose another folder
    "#]],
    );
    assert_eq!(fs::read_dir(folder.path().join("bin")).unwrap().count(), 1);
    folder.check(
        GLISSA,
        &["--install"],
        expect![[r#"
        status 1, wrote []
        err: glissa: error: `--install` takes one folder, as in `glissa --install ~/.local/bin`
    "#]],
    );
}

#[test]
fn a_module_comes_back_from_its_text() {
    let folder = folder();
    run(&folder, installed(&folder, "spirv-dis"), "--raw-id --comment --offsets frag.spv -o frag.spvasm");
    run(&folder, installed(&folder, "spirv-as"), "--preserve-numeric-ids frag.spvasm");
    assert_eq!(module(&folder, "out.spv"), module(&folder, "frag.spv"));
    run(&folder, installed(&folder, "spirv-as"), "--target-env vulkan1.2 frag.spvasm -o later.spv");
    assert_eq!(module(&folder, "later.spv").version(), Some((1, 5)));
}

#[test]
fn the_last_flag_for_colours_counts() {
    let folder = folder();
    let has_color = |flags| run(&folder, installed(&folder, "spirv-dis"), flags).contains('\x1b');
    assert_eq!(["frag.spv", "--color frag.spv", "--color --no-color frag.spv"].map(has_color), [false, true, false]);
}

#[test]
fn a_module_is_packed_in_its_place() {
    let folder = folder();
    let optimizer = installed(&folder, "spirv-opt");
    // vkQuake's build looks for the flag in the help.
    assert!(run(&folder, &optimizer, "-h").contains("--canonicalize-ids"));
    run(&folder, &optimizer, "-Os --strip-debug frag.spv -o plain.spv");
    run(&folder, &optimizer, "-Os --canonicalize-ids --strip-debug frag.spv -o frag.spv");
    assert_ne!(module(&folder, "frag.spv"), module(&folder, "plain.spv"));
    run(&folder, &optimizer, "--compact-ids frag.spv -o frag.spv");
    run(&folder, &optimizer, "--compact-ids plain.spv -o plain.spv");
    assert_eq!(module(&folder, "frag.spv"), module(&folder, "plain.spv"));
}

#[test]
fn a_failure_writes_nothing() {
    let folder = folder();
    fs::write(folder.path().join("wrong.spvasm"), "OpCapability Shader\r\nOpCapability Shadow").unwrap();
    folder.check(
        installed(&folder, "spirv-as"),
        &["wrong.spvasm"],
        expect![[r#"
        status 1, wrote []
        err: ERROR: wrong.spvasm:2: 'Shadow' : expected an enumerant of `Capability`, found `Shadow`
        err:  --> wrong.spvasm, line 2
        err:   |
        err: 2 | OpCapability Shadow
        err:   |              ^^^^^^
        err:
    "#]],
    );
    folder.check(
        installed(&folder, "spirv-dis"),
        &["ok.frag", "-o", "out.spvasm"],
        expect![[r#"
        status 1, wrote []
        err: glissa-dis: error: ok.frag: the SPIR-V magic number is missing at word 0
    "#]],
    );
    folder.check(
        installed(&folder, "spirv-dis"),
        &["frag.spv", "-o", "frag.spv"],
        expect![[r#"
        status 1, wrote []
        err: glissa-dis: error: the output `frag.spv` would replace the input `frag.spv`
    "#]],
    );
    folder.check(
        installed(&folder, "spirv-dis"),
        &["--raw", "frag.spv"],
        expect![[r#"
        status 1, wrote []
        err: glissa-dis: error: `--raw` is not a flag of glissa-dis; `--help` lists them
    "#]],
    );
}
