//! Random, well-typed shaders: their declarations and statements. One seed always gives one shader.

mod expressions;

use crate::Result;
use std::path::Path;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Base {
    Bool,
    Int,
    Uint,
    Float,
    Double,
}

#[derive(Clone, PartialEq, Eq)]
enum Type {
    /// A scalar has the size 1.
    Vector(Base, usize),
    Matrix(usize, usize),
    Struct(usize),
    Array(Box<Type>, usize),
}

const BOOL: Type = Type::Vector(Base::Bool, 1);
const INT: Type = Type::Vector(Base::Int, 1);
const FLOAT: Type = Type::Vector(Base::Float, 1);

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Type::Vector(base, 1) => f.write_str(["bool", "int", "uint", "float", "double"][*base as usize]),
            Type::Vector(base, size) => write!(f, "{}vec{size}", ["b", "i", "u", "", "d"][*base as usize]),
            Type::Matrix(columns, rows) => write!(f, "mat{columns}x{rows}"),
            Type::Struct(index) => write!(f, "S{index}"),
            Type::Array(element, length) => write!(f, "{element}[{length}]"),
        }
    }
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Type,
    is_writable: bool,
}

struct Generator {
    random: fastrand::Rng,
    is_es: bool,
    out: String,
    names: usize,
    structs: Vec<Vec<Variable>>,
    variables: Vec<Variable>,
    /// Each function as a variable of its result's type, with its parameters; the writable ones are `out`.
    functions: Vec<(Variable, Vec<Variable>)>,
    result: Option<Type>,
    loops: usize,
}

pub fn generate(folder: &Path, count: &str, seed: &str) -> Result<()> {
    let first: u64 = seed.parse()?;
    std::fs::create_dir_all(folder)?;
    for seed in (first..).take(count.parse()?) {
        std::fs::write(folder.join(format!("{seed}.frag")), shader(seed))?;
    }
    Ok(())
}

fn shader(seed: u64) -> String {
    let mut generator = Generator {
        random: fastrand::Rng::with_seed(seed),
        is_es: seed.is_multiple_of(3),
        out: String::new(),
        names: 0,
        structs: Vec::new(),
        variables: Vec::new(),
        functions: Vec::new(),
        result: None,
        loops: 0,
    };
    generator.globals();
    (0..generator.below(3)).for_each(|_| generator.function());
    generator.result = None;
    generator.line("void main()");
    generator.block(3);
    generator.out
}

impl Generator {
    fn below(&mut self, limit: usize) -> usize {
        self.random.u32(..limit as u32) as usize
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn word(&mut self, words: &'static str) -> &'static str {
        self.pick(&words.split(' ').collect::<Vec<_>>())
    }

    fn line(&mut self, text: impl AsRef<str>) {
        self.out.extend([text.as_ref(), "\n"]);
    }

    fn base(&mut self) -> Base {
        use Base::*;
        self.pick(&[Bool, Int, Int, Uint, Float, Float, Float, if self.is_es { Float } else { Double }])
    }

    fn ty(&mut self) -> Type {
        match self.below(12) {
            0 => Type::Matrix(2 + self.below(3), 2 + self.below(3)),
            1 if !self.structs.is_empty() => Type::Struct(self.below(self.structs.len())),
            2 => match self.ty() {
                array @ Type::Array(..) => array,
                element => Type::Array(Box::new(element), 1 + self.below(3)),
            },
            3..7 => Type::Vector(self.base(), 1),
            _ => Type::Vector(self.base(), 2 + self.below(3)),
        }
    }

    /// A new variable, and its declaration with perhaps a precision.
    fn declare(&mut self, ty: Type, is_writable: bool) -> (Variable, String) {
        self.names += 1;
        let innermost = if let Type::Array(element, _) = &ty { element } else { &ty };
        let has_precision =
            matches!(innermost, Type::Vector(Base::Int | Base::Uint | Base::Float, _) | Type::Matrix(..));
        let precision = if has_precision && self.below(if self.is_es { 2 } else { 8 }) == 0 {
            self.pick(&["lowp ", "mediump ", "highp "])
        } else {
            ""
        };
        let name = format!("v{}", self.names);
        (Variable { name: name.clone(), ty: ty.clone(), is_writable }, format!("{precision}{ty} {name}"))
    }

    fn members(&mut self, is_writable: bool, layouts: &[&str]) -> (Vec<Variable>, String) {
        let mut member = |_| {
            let ty = self.ty();
            let (variable, text) = self.declare(ty, is_writable);
            (variable, format!(" {}{text};", self.pick(layouts)))
        };
        (0..3).map(&mut member).unzip()
    }

    fn globals(&mut self) {
        let precision = self.word("mediump highp");
        self.line(if self.is_es {
            format!("#version 310 es\nprecision {precision} float;")
        } else {
            "#version 450".into()
        });
        self.line("layout(binding = 0) uniform sampler2D image;");
        for index in 0..self.below(3) {
            let (members, text) = self.members(true, &[""]);
            self.line(format!("struct S{index} {{{text} }};"));
            self.structs.push(members);
        }
        for (index, head) in
            ["binding = 1) uniform", "binding = 2, std430) buffer", "push_constant) uniform"].into_iter().enumerate()
        {
            let (members, text) = self.members(head.ends_with("buffer"), &["", "", "", "layout(row_major) "]);
            let instance = self.pick(&[String::new(), format!("b{index}")]);
            self.line(format!("layout({head} B{index} {{{text} }} {instance};"));
            let path = |member: Variable| Variable {
                name: format!("{instance}.{}", member.name).trim_start_matches('.').into(),
                ..member
            };
            self.variables.extend(members.into_iter().map(path));
        }
        for index in 0..self.below(8) {
            let (kind, base) = (self.below(5), self.pick(&[Base::Int, Base::Uint, Base::Float]));
            let ty = match kind {
                0 => Type::Vector(base, 1 + self.below(4)),
                // ES cannot index an output with a variable.
                1 => Type::Vector(base, if self.is_es { 1 } else { 4 }),
                2 => Type::Vector(self.pick(&[base, Base::Bool]), 1),
                _ => self.ty(),
            };
            let (variable, text) = self.declare(ty.clone(), matches!(kind, 1 | 4));
            let text = match kind {
                0 => format!("layout(location = {index}) flat in {text};"),
                1 => format!("layout(location = {index}) out {text};"),
                2 => format!("layout(constant_id = {index}) const {text} = {};", self.literal(&ty)),
                3 => format!("const {text} = {};", self.literal(&ty)),
                _ => format!("{text} = {};", self.literal(&ty)),
            };
            self.line(text);
            self.variables.push(variable);
        }
    }

    fn function(&mut self) {
        let (outer, result) = (self.variables.len(), self.ty());
        let (function, head) = self.declare(result.clone(), false);
        let (mut parameters, mut texts) = (Vec::new(), Vec::new());
        for _ in 0..self.below(4) {
            let (direction, ty) = (self.word("in in const out inout"), self.ty());
            let (parameter, text) = self.declare(ty, direction.ends_with("out"));
            texts.push(format!("{direction} {text}"));
            self.variables.push(Variable { is_writable: direction != "const", ..parameter.clone() });
            parameters.push(parameter);
        }
        self.line(format!("{head}({}) {{", texts.join(", ")));
        self.result = Some(result.clone());
        self.statement(2);
        let value = self.converted(&result, 2);
        self.line(format!("return {value};\n}}"));
        self.variables.truncate(outer);
        self.functions.push((function, parameters));
    }

    fn block(&mut self, depth: usize) {
        let outer = self.variables.len();
        self.line("{");
        (0..self.below(2 + 2 * depth)).for_each(|_| self.statement(depth));
        self.line("}");
        self.variables.truncate(outer);
    }

    fn loop_body(&mut self, head: String, depth: usize) {
        self.line(head);
        self.loops += 1;
        self.block(depth - 1);
        self.loops -= 1;
    }

    fn statement(&mut self, depth: usize) {
        let (ty, condition) = (self.ty(), self.expression(&BOOL, 2));
        let text = match self.below(if depth == 0 { 12 } else { 18 }) {
            0 if self.loops > 0 => self.word("break; continue;").into(),
            1 if depth < 2 => match self.result.clone() {
                Some(result) => format!("return {};", self.converted(&result, 1)),
                None => self.word("return; discard;").into(),
            },
            0..6 => {
                let value = self.converted(&ty, 3);
                let (variable, text) = self.declare(ty, true);
                self.variables.push(variable);
                let precise = if !self.is_es && self.below(12) == 0 { "precise " } else { "" };
                format!("{precise}{text} = {value};")
            }
            6..12 => self.assignment(&ty, 3).unwrap_or(condition) + ";",
            12 | 13 => {
                self.line(format!("if ({condition})"));
                self.block(depth - 1);
                if self.random.bool() {
                    self.line("else");
                    self.block(depth - 1);
                }
                return;
            }
            14 => return self.loop_body(format!("for (int i = 0; {condition}; i++)"), depth),
            15 => return self.loop_body(format!("while ({condition})"), depth),
            16 => {
                self.loop_body("do".into(), depth);
                format!("while ({condition});")
            }
            _ => {
                let selector = self.expression(&INT, 1);
                self.line(format!("switch ({selector}) {{"));
                for label in &["case 1:", "case 2: case 5:", "default:", "case -3:"][self.below(4)..] {
                    self.line(label);
                    self.block(depth - 1);
                    let end = self.word("break; break; ;");
                    self.line(end);
                }
                "break; }".into()
            }
        };
        self.line(text);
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
