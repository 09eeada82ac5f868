//! Bugs beside their mended twins.
//!
//! A file in `pairs/` holds the cases of one group. A case starts with a line such as `=== frag what it shows`, which names
//! the stage. Its text follows the stage's prelude, from `prelude.glsl`. A line that starts with `-` is only in the faulty
//! shader, and one with `+` only in the mended. A line that ends in `// ! NAME` must get a warning of that check in the
//! faulty shader, and no other line may get any. The mended shader must get none. So a case without marks is a trap that
//! must stay silent. Run with `UPDATE_EXPECT=1` to renew the `.rendered` files.

use glissa::{Check, Checks, Compiler, Included, Message, Source, Stage, Target, VulkanVersion};

const HEADER: &str = "float helper(float x, float spare) { float idle; return x; }\nfloat setting;\n";

fn warnings(stage: Stage, text: &str, checks: Checks) -> Vec<Message> {
    let compiler = Compiler::shaderc().target(Target::Vulkan(VulkanVersion::V1_3)).checks(checks);
    let compiler =
        compiler.includer(|request| Ok(Included { name: request.name.into(), text: HEADER.as_bytes().into() }));
    match compiler.compile(&Source::new(format!("a.{}", stage.suffix()), stage, text)) {
        Ok(output) => output.warnings().to_vec(),
        Err(error) => panic!("{error}\nin\n{text}"),
    }
}

/// One side of a diff. The other side's lines are left empty, so that both have the same line numbers.
fn side(diff: &str, own: char) -> String {
    let line = |line: &str| match line.chars().next() {
        Some(sign) if sign == own => format!(" {}\n", &line[1..]),
        Some('-' | '+') => "\n".into(),
        _ => format!("{line}\n"),
    };
    diff.lines().map(line).collect()
}

fn with_fixes(text: &str, messages: &[Message]) -> String {
    let mut edits: Vec<_> = messages.iter().flat_map(Message::edits).collect();
    edits.sort_by_key(|edit| (edit.bytes.start, edit.bytes.end));
    let mut text = text.to_owned();
    for edit in edits.into_iter().rev() {
        text.replace_range(edit.bytes, &edit.replacement);
    }
    text
}

fn check(group: &str, checks: Checks) {
    let path = format!("{}/tests/pairs/{group}", env!("CARGO_MANIFEST_DIR"));
    let mut rendered = String::new();
    let mut mismatches = String::new();
    for case in std::fs::read_to_string(format!("{path}.txt")).unwrap().replace('\r', "").split("=== ").skip(1) {
        let (heading, diff) = case.split_once('\n').unwrap();
        let suffix = heading.split(' ').next().unwrap();
        let stage = Stage::from_suffix(suffix).unwrap();
        let prelude =
            format!("#version 460\n#define {}\n{}#line 1\n", suffix.to_uppercase(), include_str!("pairs/prelude.glsl"));
        let marked = side(diff, '-');
        let marks = (1..).zip(marked.lines()).filter_map(|(line, text)| Some((line, text.split_once("// ! ")?.1)));
        let marks: Vec<_> = marks.flat_map(|(line, names)| names.split(' ').map(move |name| (line, name))).collect();
        let shader = |sign| {
            let lines = side(diff, sign)
                .lines()
                .map(|it| it.split(" // ! ").next().unwrap().to_owned() + "\n")
                .collect::<String>();
            prelude.clone() + &lines
        };
        let found = |messages: &[Message]| {
            messages.iter().map(|it| (it.location().unwrap().line, it.code())).collect::<Vec<_>>()
        };

        let faulty = warnings(stage, &shader('-'), checks);
        let mended = warnings(stage, &shader('+'), checks);
        if found(&faulty) != marks || !mended.is_empty() {
            mismatches += &format!("{heading}: faulty {:?}, mended {:?}\n", found(&faulty), found(&mended));
        }
        if !faulty.is_empty() && faulty.iter().all(|message| !message.edits().is_empty()) {
            let left = warnings(stage, &with_fixes(&shader('-'), &faulty), checks);
            assert!(left.is_empty(), "after the fixes of {heading}: {left:?}");
        }
        rendered.extend(faulty.iter().map(|message| format!("{heading}: {}\n", message.text())));
    }
    assert!(mismatches.is_empty(), "{mismatches}");
    expect_test::expect_file![format!("{path}.rendered")].assert_eq(&rendered);
}

/// The short cases of these groups leave variables unused.
fn bugs() -> Checks {
    Checks::all().with("no-unused").unwrap()
}

#[test]
fn undefined() {
    check("undefined", bugs());
}

#[test]
fn divergence() {
    check("divergence", bugs());
}

#[test]
fn arithmetic_and_slips() {
    check("slips", bugs());
}

#[test]
fn unused_and_pedantic() {
    check("unused", Checks::default().with("everything").unwrap());
}

#[test]
fn the_example_of_each_page_shows_its_check_and_no_other() {
    let mut rendered = String::new();
    for check in Check::ALL {
        let page = check.explanation();
        let diff = page.split_once("```diff\n").unwrap().1.trim_end().trim_end_matches('`');
        let stage = if page.contains("In this compute shader") { Stage::Compute } else { Stage::Fragment };
        let checks = Checks::all().with(check.name()).unwrap();
        let faulty = warnings(stage, &side(diff, '-'), checks);
        assert_eq!(faulty.iter().map(Message::code).collect::<Vec<_>>(), [check.name()]);
        let mended = warnings(stage, &side(diff, '+'), checks);
        assert!(mended.is_empty(), "{mended:?}");
        rendered += &format!("{}\n\n", faulty[0]);
    }
    expect_test::expect_file!["pairs/pages.rendered"].assert_eq(&rendered);
}
