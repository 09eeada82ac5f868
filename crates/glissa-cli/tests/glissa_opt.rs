//! The command line of `glissa-opt`, and optimising from the other two.

mod support;

use std::io::Write;
use std::process::Stdio;

use expect_test::expect;
use support::Folder;

const GLISSA_OPT: &str = env!("CARGO_BIN_EXE_glissa-opt");
const SHADER: &str = "#version 450
    layout(constant_id = 4) const int COUNT = 1;
    layout(binding = 0) buffer Used { int n; };
    layout(binding = 1) buffer Unused { int m; };
    int twice(int a) { return a + a; }
    void main() { n = twice(COUNT); }";

/// With `in.spv`, for SPIR-V 1.3.
fn folder() -> Folder {
    let folder = Folder::new();
    std::fs::write(folder.path().join("a.comp"), SHADER).unwrap();
    run(&folder, env!("CARGO_BIN_EXE_glissac"), "--target-env=vulkan1.1 a.comp -o in.spv");
    folder
}

/// Gives the standard output. No other program can be found.
fn run(folder: &Folder, program: &str, arguments: &str) -> Vec<u8> {
    let mut command = folder.command(program, &arguments.split(' ').collect::<Vec<_>>());
    let output = command.env_remove("GLISSA_SPIRV_OPT").env("PATH", "").output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn assembly(bytes: &[u8]) -> String {
    glissa::Module::from_bytes(bytes).unwrap().assembly().unwrap()
}

#[test]
fn all_three_programs_have_one_optimiser() {
    let folder = folder();
    let expected = run(&folder, GLISSA_OPT, "--strip-debug -Os in.spv -o -");
    run(&folder, env!("CARGO_BIN_EXE_glissac"), "-O -S a.comp");
    assert!(!folder.read("a.comp.spvasm").contains("OpFunctionCall"));
    assert_eq!(run(&folder, env!("CARGO_BIN_EXE_glissac"), "--target-env=vulkan1.1 -Os a.comp -o -"), expected);
    run(&folder, env!("CARGO_BIN_EXE_glissa"), "--target-env vulkan1.1 --quiet -Os -g0 a.comp");
    assert_eq!(std::fs::read(folder.path().join("comp.spv")).unwrap(), expected);
    let bindings = run(&folder, env!("CARGO_BIN_EXE_glissac"), "-O -fpreserve-bindings a.comp -o -");
    assert_eq!([&expected, &bindings].map(|bytes| assembly(bytes).contains("Binding 1")), [false, true]);
}

#[test]
fn unused_inputs_stay_if_asked() {
    let folder = folder();
    let text = "#version 450\nlayout(location = 3) in vec4 unused;\nvoid main() {}";
    std::fs::write(folder.path().join("a.frag"), text).unwrap();
    let has_input = |flags| assembly(&run(&folder, env!("CARGO_BIN_EXE_glissac"), flags)).contains("Location 3");
    assert_eq!(["-O a.frag -o -", "-O -fpreserve-interface a.frag -o -"].map(has_input), [false, true]);
}

#[test]
fn without_flags_standard_input_is_copied() {
    let folder = folder();
    let bytes = std::fs::read(folder.path().join("in.spv")).unwrap();
    let mut child =
        folder.command(GLISSA_OPT, &["-o", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(&bytes).unwrap();
    assert_eq!(child.wait_with_output().unwrap().stdout, bytes);
}

#[test]
fn specialization_constants_are_set_and_frozen() {
    let flags = "--set-spec-const-default-value 4:21 --freeze-spec-const -O --ccp --scalar-block-layout in.spv -o -";
    assert!(assembly(&run(&folder(), GLISSA_OPT, flags)).contains("OpConstant %int 42"));
}

#[test]
fn what_cannot_be_done_is_refused() {
    let folder = folder();
    let bytes = std::fs::read(folder.path().join("in.spv")).unwrap();
    std::fs::write(folder.path().join("short.spv"), &bytes[..bytes.len() - 4]).unwrap();
    let lines = [
        "-O in.spv",
        "--merge-blocks in.spv -o out.spv",
        "-O --loop-unswitch in.spv -o out.spv",
        "--fast in.spv -o out.spv",
        "--target-env=vulkan1.0 in.spv -o out.spv",
        "--target-env metal in.spv -o out.spv",
        "--max-id-bound=5 -O in.spv -o out.spv",
        "--set-spec-const-default-value=4:true in.spv -o out.spv",
        "-O short.spv -o out.spv",
        "-O ok.frag -o out.spv",
    ];
    let refusal = |line: &str| {
        let output = folder.command(GLISSA_OPT, &line.split(' ').collect::<Vec<_>>()).output().unwrap();
        assert_eq!((output.status.code(), folder.path().join("out.spv").exists()), (Some(1), false));
        String::from_utf8(output.stderr).unwrap()
    };
    expect![[r#"
        glissa-opt: error: there is no output; name one with `-o`, or `-o -` for standard output
        glissa-opt: error: `--merge-blocks` cannot run alone; `-O` does its work with all the rest
        glissa-opt: error: `--loop-unswitch` names a pass of spirv-opt that glissa-opt does not have
        glissa-opt: error: `--fast` is not a flag of glissa-opt; `--help` lists them
        glissa-opt: error: in.spv: invalid SPIR-V: the module is SPIR-V 1.3, which vulkan1.0 does not take
        glissa-opt: error: `metal` is not a target environment; `--help` lists them
        glissa-opt: error: in.spv: the ids need a bound of 14, and `--max-id-bound` allows 5
        glissa-opt: error: in.spv: `true` is not a value of the type of specialization constant 4
        glissa-opt: error: short.spv: invalid SPIR-V: a function has no end
          word 206: %twice_i1_ = OpFunction %int None %8
        glissa-opt: error: ok.frag: the SPIR-V magic number is missing (word 0)
    "#]]
    .assert_eq(&lines.map(refusal).concat());
}

#[test]
fn a_module_that_is_left_alone_gets_a_warning() {
    let folder = folder();
    let mut bytes = std::fs::read(folder.path().join("in.spv")).unwrap();
    bytes.splice(bytes.len() - 4..bytes.len() - 4, (1u32 << 16 | 65_000).to_le_bytes());
    bytes.splice(20..20, [2u32 << 16 | 17, 64_999].into_iter().flat_map(u32::to_le_bytes));
    std::fs::write(folder.path().join("new.spv"), &bytes).unwrap();
    folder.check(
        GLISSA_OPT,
        &["-O", "new.spv", "-o", "out.spv"],
        expect![[r#"
        status 0, wrote ["out.spv"]
        err: glissa-opt: warning: new.spv is not optimised, as the module has an instruction that glissa does not know
    "#]],
    );
    assert_eq!(std::fs::read(folder.path().join("out.spv")).unwrap(), bytes);
}
