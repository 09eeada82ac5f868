//! Random, well-typed fragment shaders. One seed always gives one shader.
//!
//! They stay clear of the known places where glslang's output is wrong (`docs/compatibility.md`), so that a
//! difference between the two compilers is news.

mod declarations;
mod expressions;
mod operations;
mod statements;
pub mod types;

use std::ops::Range;
use std::path::Path;

use types::Type;

use crate::Result;
use crate::dice::Dice;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// ESSL 3.10, where precision matters and nothing converts implicitly.
    Es,
    Desktop,
    /// Desktop GLSL with the 8-bit, 16-bit and 64-bit types, scalar layout and buffer references.
    Extended,
}

/// A variable, or a path to a member of a block.
#[derive(Clone)]
struct Variable {
    name: String,
    ty: Type,
    is_writable: bool,
}

#[derive(Clone)]
struct Function {
    name: String,
    result: Type,
    /// The writable ones are `out` or `inout`.
    parameters: Vec<Variable>,
}

struct Generator {
    random: fastrand::Rng,
    dialect: Dialect,
    /// Whether variables may be `precise`.
    is_precise: bool,
    out: String,
    names: usize,
    structs: Vec<Vec<Variable>>,
    /// What is in scope.
    variables: Vec<Variable>,
    /// How many of the variables are global, once all of those are declared.
    global_count: Option<usize>,
    functions: Vec<Function>,
    /// The result type of the function being written.
    result: Option<Type>,
    loops: usize,
}

pub fn write(folder: &Path, seeds: Range<u64>) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    for seed in seeds {
        std::fs::write(folder.join(format!("{seed}.frag")), shader(seed))?;
    }
    Ok(())
}

fn shader(seed: u64) -> String {
    let dialect = [Dialect::Es, Dialect::Desktop, Dialect::Extended][(seed % 3) as usize];
    let mut generator = Generator {
        random: fastrand::Rng::with_seed(seed),
        dialect,
        is_precise: dialect != Dialect::Es && seed.is_multiple_of(4),
        out: String::new(),
        names: 0,
        structs: Vec::new(),
        variables: Vec::new(),
        global_count: None,
        functions: Vec::new(),
        result: None,
        loops: 0,
    };
    generator.globals();
    generator.global_count = Some(generator.variables.len());
    for _ in 0..generator.below(3) {
        generator.function();
    }
    generator.line("void main()");
    generator.block(3);
    generator.out
}

impl Dice for Generator {
    fn random(&mut self) -> &mut fastrand::Rng {
        &mut self.random
    }
}

impl Generator {
    fn is_es(&self) -> bool {
        self.dialect == Dialect::Es
    }

    fn line(&mut self, text: impl AsRef<str>) {
        self.out.extend([text.as_ref(), "\n"]);
    }
}

#[cfg(test)]
mod tests {
    use glissa::{Compiler, Source, Stage};

    #[test]
    fn generated_shaders_compile() {
        for seed in 0..200 {
            let text = super::shader(seed);
            if let Err(error) = Compiler::new().compile(&Source::new("generated.frag", Stage::Fragment, text.as_str()))
            {
                panic!("seed {seed}: {error}");
            }
        }
    }
}
