//! The flags for bug checks, and SARIF, in both command lines.

use std::process::{Command, Output};

use serde_json::{Value, json};

const GLISSA: &[&str] = &[env!("CARGO_BIN_EXE_glissa"), "-V", "--quiet"];
const GLISSAC: &[&str] = &[env!("CARGO_BIN_EXE_glissac"), "-c"];

const SHADER: &str = "\u{feff}#version 450\r\n#line 50\r\nvoid main() { int idle; /* 𝄞 */ gl_Position = vec4(1 / 2); }";

/// Gives the program's output, and the module if it wrote one.
fn run(program: &[&str], arguments: &[&str]) -> (Output, Option<Vec<u8>>) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("my half.vert"), SHADER).unwrap();
    let mut command = Command::new(program[0]);
    command.args(&program[1..]).args(arguments).args(["my half.vert", "-o", "a.spv"]).current_dir(&folder);
    (command.output().unwrap(), std::fs::read(folder.path().join("a.spv")).ok())
}

fn found(program: &[&str], arguments: &[&str]) -> String {
    let (output, _) = run(program, &[arguments, &["--diagnostics=json"]].concat());
    let describe = |line: &str| {
        let message: Value = serde_json::from_str(line).unwrap();
        format!("{} {}", message["severity"].as_str().unwrap(), message["code"].as_str().unwrap())
    };
    String::from_utf8(output.stderr).unwrap().lines().map(describe).collect::<Vec<_>>().join(", ")
}

#[test]
fn switches_choose_the_checks_and_their_level() {
    for program in [GLISSA, GLISSAC] {
        assert_eq!(found(program, &[]), "");
        assert_eq!(found(program, &["-Wall"]), "warning unused-variable, warning integer-division");
        assert_eq!(found(program, &["-Wall", "-Wno-unused"]), "warning integer-division");
        assert_eq!(found(program, &["-Wunused-variable"]), "warning unused-variable");
        assert_eq!(found(program, &["-Werror=integer-division"]), "error integer-division");
        assert_eq!(
            found(program, &["-Wall", "-Werror", "-Wno-error=unused"]),
            "warning unused-variable, error integer-division"
        );
        assert_eq!(found(program, &["-Wall", "-w"]), "");
        assert_eq!(found(program, &["-Wunusd"]), "error command-line");
    }
}

#[test]
fn warnings_leave_the_module_as_it_is_and_errors_leave_none() {
    for program in [GLISSA, GLISSAC] {
        assert_eq!(run(program, &["-Weverything"]).1.unwrap(), run(program, &[]).1.unwrap());
        let (output, module) = run(program, &["-Werror=slips"]);
        assert!(!output.status.success() && module.is_none());
    }
}

#[test]
fn explain_prints_a_page() {
    for program in [GLISSA, GLISSAC] {
        for arguments in [&["--explain", "shadow"][..], &["--explain=-Wshadow"]] {
            let output = Command::new(program[0]).args(arguments).output().unwrap();
            assert!(output.status.success() && output.stdout.starts_with(b"# shadow\n"));
        }
        assert_eq!(found(program, &["--explain", "nothing"]), "error command-line");
    }
}

#[test]
fn sarif_is_one_log_with_the_lines_and_columns_of_an_editor() {
    for program in [GLISSA, GLISSAC] {
        let (output, _) = run(program, &["-Wslips", "--diagnostics=sarif"]);
        let log: Value = serde_json::from_slice(&output.stderr).unwrap();
        let [result] = &log["runs"][0]["results"].as_array().unwrap()[..] else { panic!("{log}") };
        assert_eq!(log["runs"][0]["tool"]["driver"]["rules"][0]["id"], result["ruleId"]);
        assert_eq!(
            result["locations"][0]["physicalLocation"],
            json!({
                "artifactLocation": {"uri": "my%20half.vert"},
                "region": {"startLine": 3, "startColumn": 53, "endLine": 3, "endColumn": 58},
            })
        );
        assert_eq!(result["fixes"][0]["artifactChanges"][0]["replacements"][0]["insertedContent"]["text"], "1.0");
    }
}

#[test]
fn sarif_holds_a_file_that_cannot_be_read() {
    for program in [GLISSA, GLISSAC] {
        let output = Command::new(program[0]).args(&program[1..]).args(["--diagnostics=sarif", "gone.vert"]).output();
        let output = output.unwrap();
        let log: Value = serde_json::from_slice(&output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert_eq!(log["runs"][0]["invocations"][0]["executionSuccessful"], false);
    }
}
