//! What the optimiser makes of small shaders. Each result is also run beside its input, in the interpreter.

mod calls;
mod consumers;
mod control;
mod debug;
mod decorations;
mod foreign;
mod growth;
mod memory;
mod rules;

use std::collections::HashMap;

use expect_test::Expect;
use glissa::{Compiler, Module, Optimization, OptimizerOptions, Source, Stage, Target, VulkanVersion};
use glissa_interpret::{Effort, Verdict, compare};

const PRELUDE: &str = "#version 460
    #extension GL_EXT_control_flow_attributes : require
    #extension GL_EXT_nonuniform_qualifier : require
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    #extension GL_KHR_shader_subgroup_arithmetic : require
    layout(location = 0) flat in int i;
    layout(location = 1) flat in int j;
    layout(location = 2) flat in uint u;
    layout(location = 3) in float x;
    layout(location = 4) in float y;
    layout(location = 5) in vec4 v;
    layout(location = 6) in vec4 w;
    layout(location = 0) out vec4 color;
    layout(constant_id = 0) const int COUNT = 3;
    layout(binding = 0) buffer Out { int n; float f; int list[]; } o;
";

fn compiled_by(compiler: Compiler, text: &str) -> Module {
    let source = Source::new("test.frag", Stage::Fragment, [PRELUDE, text].concat());
    compiler.compile(&source).unwrap_or_else(|error| panic!("{error}")).modules()[0].clone()
}

fn compiled(text: &str) -> Module {
    compiled_by(Compiler::new().target(Target::Vulkan(VulkanVersion::V1_2)), text)
}

fn options(goal: Optimization) -> OptimizerOptions {
    let mut options = OptimizerOptions::default();
    options.goal = Some(goal);
    options
}

/// A second run verifies what the first one wrote.
fn optimized_with(module: &Module, options: &OptimizerOptions) -> Module {
    let optimized = module.optimize(options).unwrap();
    assert_eq!(optimized.hindrance, None);
    assert_eq!(optimized.module.optimize(options).unwrap().hindrance, None);
    // A comparison that is inconclusive has checked nothing, so it fails too.
    let verdict = compare(module.words(), optimized.module.words(), Effort::default()).verdict;
    assert_eq!(verdict, Verdict::Same, "{}", optimized.module.assembly().unwrap());
    optimized.module
}

fn optimized(text: &str) -> Module {
    optimized_with(&compiled(text), &options(Optimization::Speed))
}

fn count(module: &Module, word: &str) -> usize {
    module.assembly().unwrap().split_whitespace().filter(|&it| it == word).count()
}

/// The functions of a module, a block on each line. A value that is used once stands where it is used.
fn code(module: &Module) -> String {
    let text = module.assembly().unwrap();
    let lines: Vec<Vec<&str>> = text.lines().map(|line| line.split_whitespace().collect()).collect();
    let (globals, code) = lines.split_at(lines.iter().position(|line| line.contains(&"OpFunction")).unwrap());
    let mut names: HashMap<&str, String> = HashMap::new();
    let name = |names: &HashMap<&str, String>, word: &str| names.get(word).cloned().unwrap_or(word.replace('%', ""));
    for line in globals {
        let shown = match line[..] {
            [_, "=", "OpConstant", _, value] => value.into(),
            [_, "=", "OpUndef", _] => "undef".into(),
            [_, "=", "OpConstantComposite", _, ref members @ ..] => {
                format!("{{{}}}", members.iter().map(|it| name(&names, it)).collect::<Vec<_>>().join(" "))
            }
            _ => continue,
        };
        names.insert(line[0], shown);
    }
    let uses = |id: &str| code.iter().flat_map(|line| &line[1..]).filter(|&&word| word == id).count();
    let is_carried = |id: &str| code.iter().any(|line| line.get(2) == Some(&"OpPhi") && line[3..].contains(&id));
    let results = |is_label| code.iter().filter(move |it| it.get(1) == Some(&"=") && (it[2] == "OpLabel") == is_label);
    names.extend(results(true).zip(0..).map(|(line, number)| (line[0], format!("L{number}"))));
    let is_shown = |line: &&Vec<&str>| uses(line[0]) != 1 || is_carried(line[0]) || line[2] == "OpPhi";
    let unnamed = results(false).filter(is_shown).filter(|line| line[0][1..].parse::<u32>().is_ok());
    names.extend(unnamed.zip(0..).map(|(line, number)| (line[0], format!("t{number}"))));
    let mut out = String::new();
    for line in code {
        let (result, op, operands) = match line[..] {
            [label, "=", "OpLabel"] => {
                out += &format!("\n{}:", name(&names, label));
                continue;
            }
            [function, "=", "OpFunction", ..] => {
                out += &format!("\nfunction {}", name(&names, function));
                continue;
            }
            [_, "=", "OpFunctionParameter", _] | ["OpFunctionEnd"] => continue,
            [result, "=", "OpExtInst", _, _, op, ref operands @ ..] | [result, "=", op, _, ref operands @ ..] => {
                (result, op, operands)
            }
            _ => ("", line[0], &line[1..]),
        };
        let operands: Vec<String> = operands.iter().filter(|&&it| it != "None").map(|it| name(&names, it)).collect();
        let op = op.trim_start_matches("Op").trim_start_matches("Composite");
        let (shown, is_free) = match op {
            "AccessChain" => (operands.join("."), true),
            "Load" if ["i", "j", "u", "x", "y", "v", "w"].contains(&&*operands[0]) => (operands.join(" "), true),
            "Variable" => (format!("Variable({})", operands[1..].join(" ")), false),
            _ => (format!("{op}({})", operands.join(" ")), false),
        };
        if result.is_empty() {
            out += &format!(" {}", shown.trim_end_matches("()"));
        } else if is_free || !is_shown(&line) && op != "Variable" {
            names.insert(result, shown);
        } else {
            out += &format!(" {}={shown}", name(&names, result));
        }
    }
    out.trim_start().to_owned() + "\n"
}

fn check(text: &str, expected: Expect) {
    expected.assert_eq(code(&optimized(text)).trim_start_matches("function main\n"));
}
