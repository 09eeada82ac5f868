//! What becomes of debug information.

use glissa::{Compiler, DebugInfo, Module, Optimization};

use super::{PRELUDE, compiled_by, count, optimized_with, options};

const TEXT: &str = "float square(float side) {
        float area = side * side;
        return area;
    }
    void main() {
        o.f = square(x) + square(y);
    }";

fn optimized(debug_info: DebugInfo) -> Module {
    optimized_with(&compiled_by(Compiler::new().debug_info(debug_info), TEXT), &options(Optimization::Speed))
}

/// The line of `TEXT` that is in force at each instruction with an opcode.
fn lines_of(module: &Module, op: &str) -> Vec<usize> {
    let text = module.assembly().unwrap();
    let mut line = 0;
    let mut lines = Vec::new();
    for words in text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>()) {
        match words[..] {
            ["OpLine", _, number, _] | [_, _, _, _, _, "DebugLine", _, number, ..] => {
                line = number.trim_start_matches("%uint_").parse().unwrap();
            }
            _ if words.contains(&op) => lines.push(line - PRELUDE.matches('\n').count()),
            _ => {}
        }
    }
    lines
}

#[test]
fn lines_and_names_survive() {
    for debug_info in [DebugInfo::Lines, DebugInfo::NonSemantic] {
        let module = optimized(debug_info);
        assert_eq!([lines_of(&module, "OpFMul"), lines_of(&module, "OpFAdd")], [vec![2, 2], vec![6]]);
        assert_eq!([count(&module, "\"main\"") > 0, count(&module, "%area") > 0], [true; 2]);
    }
}

#[test]
fn inlined_code_knows_its_call_and_its_variables() {
    let module = optimized(DebugInfo::NonSemantic);
    let words = ["DebugInlinedAt", "DebugValue", "DebugDeclare", "DebugFunctionDefinition"];
    assert_eq!(words.map(|word| count(&module, word)), [1, 4, 0, 1]);
}

#[test]
fn a_parameter_that_becomes_a_constant_is_not_declared() {
    let text = "int pick(const int[2] all) { return all[1]; } void main() { o.n = pick(int[](4, 5)); }";
    let module = compiled_by(Compiler::new().debug_info(DebugInfo::NonSemantic), text);
    let module = optimized_with(&module, &options(Optimization::Speed));
    assert_eq!(["DebugValue", "DebugDeclare"].map(|word| count(&module, word)), [1, 0]);
}

#[test]
fn stripping_keeps_the_formats_of_prints() {
    let text = "#extension GL_EXT_debug_printf : require\nvoid main() { debugPrintfEXT(\"%d\", i); }";
    let module = compiled_by(Compiler::new().debug_info(DebugInfo::Lines), text);
    for goal in [None, Some(Optimization::Size)] {
        let mut options = options(Optimization::Size);
        options.goal = goal;
        options.strip_debug = true;
        let words = |options| {
            ["OpString", "OpName", "OpLine", "OpExtInst", "OpExtension"]
                .map(|it| count(&module.optimize(options).unwrap().module, it))
        };
        assert_eq!(words(&options), [1, 0, 0, 1, 1]);
        let mut options = options.clone();
        options.strip_nonsemantic = true;
        assert_eq!(words(&options), [0; 5]);
    }
}
