//! Which lines get a message, and the rendered text of each message.
//!
//! A file in `diagnostics/` holds the cases of one subject. A case starts with a line such as `=== a.frag vulkan`, which
//! names the shader and the options; `+++ b.vert` adds a shader to it. A line that ends in `// !` must get a message,
//! and no other may. Run with `UPDATE_EXPECT=1` to renew the `.rendered` files.

use std::collections::BTreeSet;

use glissa::{Compiler, Included, Limits, Message, Source, Switch, Target, VulkanVersion};
use glissa_source::Code;

const ESSL_100_LIMITS: &str = "nonInductiveForLoops 0 whileLoops 0 doWhileLoops 0 generalVariableIndexing 0";

fn with_option(compiler: Compiler, option: &str) -> Compiler {
    match option {
        "vulkan" => with_option(compiler.target(Target::Vulkan(VulkanVersion::V1_3)), "auto"),
        "vulkan1.0" => compiler.target(Target::Vulkan(VulkanVersion::V1_0)),
        "opengl" => compiler.target(Target::OpenGl),
        "auto" => compiler.enable(Switch::AutoBindings).enable(Switch::AutoLocations),
        "relaxed" => compiler.enable(Switch::RelaxedVulkan),
        "legacy" => compiler.enable(Switch::Legacy),
        "wgsl" => with_option(compiler.for_wgsl(), "vulkan"),
        "link" => compiler.enable(Switch::ValidateIo),
        "limits" => {
            let mut limits = Limits::default();
            limits.apply(ESSL_100_LIMITS).unwrap();
            compiler.limits(limits)
        }
        _ => panic!("there is no option `{option}`"),
    }
}

fn messages(case: &str) -> Vec<Message> {
    let compiler = Compiler::new().target(Target::Glsl).includer(|request| match request.name {
        "light.glsl" => Ok(Included { name: request.name.into(), text: b"float light = dark;".as_slice().into() }),
        _ => Err("there is no such file".into()),
    });
    let options: Vec<&str> = case.lines().next().unwrap().split(' ').skip(1).collect();
    let compiler = options.iter().copied().fold(compiler, with_option);
    let source = |shader: &str| {
        let (heading, text) = shader.split_once('\n').unwrap();
        let name = heading.split(' ').next().unwrap();
        Source::new(name, Source::stage_of(name).unwrap(), text.trim_end().replace(" // !", ""))
    };
    let sources: Vec<Source> = case.split("+++ ").map(source).collect();
    if options.contains(&"wgsl") {
        let output = compiler.compile(&sources[0]).unwrap();
        return vec![output.refusal(&output.modules()[0].to_wgsl().unwrap_err())];
    }
    match if options.contains(&"link") { compiler.link(&sources) } else { compiler.validate(&sources[0]) } {
        Ok(output) => output.warnings().to_vec(),
        Err(error) => error.messages().to_vec(),
    }
}

fn check(subject: &str) {
    let path = format!("{}/tests/diagnostics/{subject}", env!("CARGO_MANIFEST_DIR"));
    let mut rendered = String::new();
    let mut mismatches = String::new();
    for case in std::fs::read_to_string(format!("{path}.txt")).unwrap().replace('\r', "").split("=== ").skip(1) {
        let heading = case.lines().next().unwrap();
        let messages = messages(case);
        let lines = case.split("+++ ").flat_map(|shader| (0..).zip(shader.lines()));
        let marked: BTreeSet<i32> = lines.filter(|row| row.1.ends_with("// !")).map(|row| row.0).collect();
        let flagged: BTreeSet<i32> = messages.iter().filter_map(Message::location).map(|at| at.line).collect();
        if flagged != marked || messages.is_empty() {
            mismatches += &format!("{heading}: lines {:?}\n", &flagged ^ &marked);
        }
        rendered += &format!("=== {heading}\n");
        for message in messages {
            rendered += &format!("[{}] {}\n", message.code(), message.to_string().trim_end());
        }
    }
    expect_test::expect_file![format!("{path}.rendered")].assert_eq(&rendered);
    assert!(mismatches.is_empty(), "{mismatches}");
}

/// These take more than a few lines of GLSL: a huge or binary input, several files, or special options.
const WITHOUT_SNAPSHOT: &[Code] = &[
    Code::Internal,
    Code::Encoding,
    Code::TokenTooLong,
    Code::ShaderStage,
    Code::BindingRange,
    Code::TooManyIds,
    Code::InstructionTooLong,
    Code::DeepControlFlow,
    Code::Assembly,
];

macro_rules! subjects {
    ($($subject:ident)*) => {
        $(#[test]
        fn $subject() {
            check(stringify!($subject));
        })*

        #[test]
        fn every_code_has_a_snapshot() {
            let rendered = concat!($(include_str!(concat!("diagnostics/", stringify!($subject), ".rendered"))),*);
            let missing: Vec<_> = Code::ALL.iter().filter(|&&code| glissa::Check::of(code).is_none()).filter(|code| !rendered.contains(&format!("[{}]", code.name()))).collect();
            assert_eq!(missing, WITHOUT_SNAPSHOT.iter().collect::<Vec<_>>());
        }
    };
}

subjects!(preprocessor syntax expressions calls statements declarations layouts blocks extensions linking validity);
