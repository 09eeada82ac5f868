//! Linking, and the options that rewrite a linked program.

mod bindings;
mod interfaces;
mod invert_y;
mod legacy;
mod programs;
mod relaxed;

use expect_test::Expect;
use glissa::{Compiler, Source, Stage, Style};

const VERTEX: Stage = Stage::Vertex;
const FRAGMENT: Stage = Stage::Fragment;

/// A shader that names no version is GLSL 4.50.
fn sources(shaders: &[(Stage, &str)]) -> Vec<Source> {
    let source = |(&(stage, text), index): (&(Stage, &str), u32)| {
        let version = if text.starts_with("#version") { "" } else { "#version 450\n" };
        Source::new(format!("{index}.{}", stage.suffix()), stage, [version, text].concat())
    };
    shaders.iter().zip(0..).map(source).collect()
}

/// The first line of each error and warning.
fn says(compiler: Compiler, shaders: &[(Stage, &str)], expected: Expect) {
    let result = compiler.link(&sources(shaders));
    let messages = result.as_ref().map_or_else(|error| error.messages(), |output| output.warnings());
    expected.assert_eq(&Style { short: true, ..Style::default() }.render_all(messages));
}

/// The lines of assembly that hold one of `words`.
fn gives(compiler: Compiler, shaders: &[(Stage, &str)], words: &[&str], expected: Expect) {
    let output = compiler.link(&sources(shaders)).unwrap();
    let text: String = output.modules().iter().map(|module| module.assembly().unwrap()).collect();
    let lines = text.lines().filter(|line| words.iter().any(|word| line.contains(word)));
    expected.assert_eq(&lines.flat_map(|line| [line.trim(), "\n"]).collect::<String>());
}
