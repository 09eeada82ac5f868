//! The rendered text of each kind of diagnostic that analysis gives.
//!
//! `diagnostics/shaders.txt` has a shader for each code. Run with `UPDATE_EXPECT=1` to renew `rendered.txt`.

use glissa::{Compiler, Limits, Message, Source, Stage, Switch};

fn messages(code: &str, stage: &str, body: &str) -> Vec<Message> {
    let mut compiler = Compiler::new().enable(Switch::AutoBindings).enable(Switch::AutoLocations);
    if code == "restricted-loop" {
        let mut limits = Limits::default();
        limits.apply("nonInductiveForLoops 0").unwrap();
        compiler = compiler.limits(limits);
    }
    let source =
        Source::new(format!("shader.{stage}"), Stage::from_suffix(stage).unwrap(), format!("#version 450\n{body}"));
    match compiler.compile(&source) {
        Ok(output) => output.warnings().to_vec(),
        Err(error) => error.messages().to_vec(),
    }
}

#[test]
fn every_code_has_a_snapshot() {
    let (mut codes, mut rendered) = (Vec::new(), String::new());
    for case in include_str!("diagnostics/shaders.txt").split("// ").skip(1) {
        let (head, body) = case.split_once('\n').unwrap();
        let (code, stage) = head.trim_end().split_once(' ').unwrap();
        rendered += &format!("=== {code}\n");
        let messages = messages(code, stage, body);
        assert!(!messages.is_empty(), "{code}");
        for message in messages {
            assert_eq!(message.code(), code, "{message}");
            rendered += &format!("{}\n", message.to_string().trim_end());
        }
        codes.push(code);
    }
    assert_eq!(codes, glissa_sema::CODES);
    expect_test::expect_file!["diagnostics/rendered.txt"].assert_eq(&rendered);
}
