//! The command line of `glissa-val`, and invalid modules in the compilers.

#[expect(dead_code, reason = "these tests read no text file")]
mod support;

use std::fs;

use expect_test::expect;
use support::Folder;

const GLISSA: &str = env!("CARGO_BIN_EXE_glissa");
const GLISSAC: &str = env!("CARGO_BIN_EXE_glissac");
const GLISSA_VAL: &str = env!("CARGO_BIN_EXE_glissa-val");

const SCALAR: &str = "#version 450
#extension GL_EXT_scalar_block_layout : require
layout(binding = 0, scalar) buffer Points { vec3 points[]; };
void main() { points[0] = vec3(1); }
";
const NEGATIVE: &str = "#version 450
shared int a[4];
void main() {
    int i;
    a[i = -1] = 1;
}
";

/// With `spv/scalar.spv`, and `spv/lines/negative.spv`.
fn folder() -> Folder {
    let folder = Folder::new();
    fs::create_dir_all(folder.path().join("spv/lines")).unwrap();
    fs::write(folder.path().join("scalar.comp"), SCALAR).unwrap();
    fs::write(folder.path().join("negative.comp"), NEGATIVE).unwrap();
    for arguments in [["-O0", "scalar.comp", "-ospv/scalar.spv"], ["-g", "negative.comp", "-ospv/lines/negative.spv"]] {
        assert!(folder.command(GLISSAC, &arguments).output().unwrap().status.success());
    }
    folder
}

#[test]
fn the_environment_and_the_flags_decide() {
    let folder = folder();
    folder.check(
        GLISSA_VAL,
        &["spv/scalar.spv"],
        expect![[r#"
        status 0, wrote []
    "#]],
    );
    folder.check(
        GLISSA_VAL,
        &["--target-env", "vulkan1.2", "spv/scalar.spv"],
        expect![[r#"
        status 1, wrote []
        err: error: spv/scalar.spv: the stride of member 0 must be a multiple of 16
        err:   word 107: %Points = OpTypeStruct %_runtimearr_v3float
    "#]],
    );
    folder.check(
        GLISSA_VAL,
        &["--target-env", "vulkan1.2", "--scalar-block-layout", "spv/scalar.spv"],
        expect![[r#"
        status 0, wrote []
    "#]],
    );
    folder.check(
        GLISSA_VAL,
        &["--max-id-bound", "9", "spv/scalar.spv"],
        expect![[r#"
        status 1, wrote []
        err: error: spv/scalar.spv: the bound on ids is 18, and the limit is 9
    "#]],
    );
}

#[test]
fn a_folder_is_searched_and_a_finding_has_its_line() {
    let folder = folder();
    fs::write(folder.path().join("spv/cut.spv"), "abcde").unwrap();
    fs::write(folder.path().join("spv/notes.txt"), "no module").unwrap();
    folder.check(
        GLISSA_VAL,
        &["spv"],
        expect![[r#"
        status 1, wrote []
        err: error: spv/cut.spv: the file ends inside a word at word 1
        err: error: spv/lines/negative.spv: an index cannot be negative
        err:   word 193: %18 = OpAccessChain %_ptr_Workgroup_int %a %int_n1
        err:   negative.comp:5: a[i = -1] = 1;
    "#]],
    );
}

#[test]
fn wrong_flags_are_refused() {
    let folder = Folder::new();
    let flags = ["--fast", "--target-env=opencl2.0", "--max-struct-depth=deep", "--image-descriptor-layout=32:3"];
    let complaint = |flag| String::from_utf8(folder.command(GLISSA_VAL, &[flag]).output().unwrap().stderr).unwrap();
    expect![[r#"
        glissa-val: error: `--fast` is not a flag of glissa-val; `--help` lists them
        glissa-val: error: opencl2.0 is for kernels, and glissa knows only shaders
        glissa-val: error: `--max-struct-depth` needs a number, not `deep`
        glissa-val: error: `--image-descriptor-layout` needs a size and a power of two, as in `32:16`, not `32:3`
    "#]]
    .assert_eq(&flags.map(complaint).concat());
}

#[test]
fn an_invalid_module_is_an_error_only_when_asked_or_optimised() {
    let folder = folder();
    folder.check(
        GLISSAC,
        &["-w", "negative.comp"],
        expect![[r#"
        status 0, wrote ["a.spv"]
    "#]],
    );
    folder.check(
        GLISSAC,
        &["-w", "-O", "negative.comp", "-o", "b.spv"],
        expect![[r#"
        status 1, wrote []
        err: negative.comp:5: error: 'i' : this index is always negative
        err:  --> negative.comp, line 5
        err:   |
        err: 5 |     a[i = -1] = 1;
        err:   |       ^^^^^^
        err:   |
        err:   = note: a validator or a driver may refuse the module
        err:   = note: an invalid module cannot be optimised
        err:
        err: 1 error generated.
    "#]],
    );
    folder.check(
        GLISSA,
        &["-V", "--spirv-val", "--quiet", "-w", "negative.comp"],
        expect![[r#"
        status 2, wrote []
        err: ERROR: invalid SPIR-V: an index cannot be negative
        err:   word 99: %17 = OpAccessChain %_ptr_Workgroup_int %a %int_n1
    "#]],
    );
    folder.check(
        GLISSA,
        &["-V", "--spirv-val", "--quiet", "scalar.comp"],
        expect![[r#"
        status 0, wrote ["comp.spv"]
    "#]],
    );
}
