//! Random compute shaders that move values between blocks of random layouts, whole and in parts. They have the buffers
//! of the chore `programs`, and only types that WebGPU has.

use std::fmt::Write;
use std::ops::Range;
use std::path::Path;

use crate::Result;
use crate::dice::Dice;

const LEAVES: &str =
    "float int uint bool vec2 vec3 vec4 ivec2 uvec3 ivec4 bvec2 mat2 mat3 mat4 mat2x3 mat3x2 mat4x2 mat2x4";
/// A block of more scalars might not fit into the buffers that run it.
const MOST_SCALARS: usize = 40;

#[derive(Clone)]
enum Type {
    Leaf(&'static str),
    Array(Box<Type>, usize),
    Structure(usize, Vec<Type>),
}

impl Type {
    fn spelling(&self) -> String {
        match self {
            Type::Leaf(name) => (*name).into(),
            Type::Structure(number, _) => format!("S{number}"),
            Type::Array(element, length) => {
                let element = element.spelling();
                let (name, inner) = element.split_at(element.find('[').unwrap_or(element.len()));
                format!("{name}[{length}]{inner}")
            }
        }
    }

    /// A rough count: a matrix has as many as the digits in its name add up to.
    fn scalars(&self) -> usize {
        match self {
            Type::Leaf(name) => name.chars().filter_map(|it| it.to_digit(10)).sum::<u32>().max(1) as usize,
            Type::Array(element, length) => element.scalars() * length,
            Type::Structure(_, members) => members.iter().map(Type::scalars).sum(),
        }
    }
}

/// The number and the type of the columns of a matrix, or of the components of a vector.
fn parts_of_leaf(name: &str) -> Option<(usize, &'static str)> {
    let digits: Vec<usize> = name.chars().filter_map(|it| it.to_digit(10)).map(|it| it as usize).collect();
    let rows = digits.last()?;
    let part = match &name[..1] {
        "m" => ["vec2", "vec3", "vec4"][rows - 2],
        "i" => "int",
        "u" => "uint",
        "b" => "bool",
        _ => "float",
    };
    Some((digits[0], part))
}

struct Generator {
    random: fastrand::Rng,
    text: String,
    structures: usize,
}

impl Dice for Generator {
    fn random(&mut self) -> &mut fastrand::Rng {
        &mut self.random
    }
}

pub fn write(folder: &Path, seeds: Range<u64>) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    for seed in seeds {
        let text = "#version 460\n#extension GL_EXT_scalar_block_layout : require\n".into();
        let generator = Generator { random: fastrand::Rng::with_seed(seed), text, structures: 0 };
        std::fs::write(folder.join(format!("layout{seed}.comp")), generator.shader())?;
    }
    Ok(())
}

impl Generator {
    fn shader(mut self) -> String {
        let members: Vec<Type> = (0..2 + self.below(4)).map(|_| self.small_type()).collect();
        for (binding, name) in ["u", "a", "b"].into_iter().enumerate() {
            let packing = if binding == 0 { "std140" } else { self.word("std140 std430 scalar") };
            let storage = if binding == 0 { "uniform" } else { "buffer" };
            _ = writeln!(self.text, "layout(binding = {binding}, {packing}) {storage} Block{binding} {{");
            for (index, member) in members.iter().enumerate() {
                let mut layout = self.word("row_major column_major").to_owned();
                if index == 0 && self.one_in(4) {
                    layout += ", offset = 32";
                } else if self.one_in(6) {
                    layout += ", align = 32";
                }
                _ = writeln!(self.text, "    layout({layout}) {} m{index};", member.spelling());
            }
            _ = writeln!(self.text, "}} {name};");
        }
        self.text += "layout(binding = 3) buffer Indices { uint chosen[]; };\nvoid main() {\n";
        for _ in 0..10 {
            let index = self.below(members.len());
            self.statement(format!(".m{index}"), &members[index]);
        }
        self.text + "}\n"
    }

    fn small_type(&mut self) -> Type {
        loop {
            let ty = self.any_type(0);
            if ty.scalars() <= MOST_SCALARS {
                return ty;
            }
        }
    }

    fn any_type(&mut self, depth: usize) -> Type {
        match self.below(if depth < 3 { 5 } else { 1 }) {
            0..3 => Type::Leaf(self.word(LEAVES)),
            3 => Type::Array(Box::new(self.any_type(depth + 1)), 1 + self.below(5)),
            _ => {
                let members: Vec<Type> = (0..=self.below(3)).map(|_| self.any_type(depth + 1)).collect();
                let declarations =
                    members.iter().enumerate().map(|(index, it)| format!("{} m{index}; ", it.spelling()));
                self.structures += 1;
                _ = writeln!(self.text, "struct S{} {{ {}}};", self.structures, declarations.collect::<String>());
                Type::Structure(self.structures, members)
            }
        }
    }

    fn index(&mut self, length: usize) -> String {
        if self.one_in(2) {
            format!("[{}]", self.below(length))
        } else {
            format!("[chosen[{}] % {length}]", self.below(16))
        }
    }

    /// Goes some way into a member, and copies what is there from one block to another.
    fn statement(&mut self, path: String, member: &Type) {
        let mut paths = [path.clone(), path];
        let mut ty = member.clone();
        while !self.one_in(4) {
            let (length, part) = match ty {
                Type::Structure(_, ref members) => {
                    let index = self.below(members.len());
                    paths = paths.map(|path| format!("{path}.m{index}"));
                    ty = members[index].clone();
                    continue;
                }
                Type::Array(ref element, length) => (length, (**element).clone()),
                Type::Leaf(name) => {
                    let Some((length, part)) = parts_of_leaf(name) else { break };
                    (length, Type::Leaf(part))
                }
            };
            paths = paths.map(|path| path + &self.index(length));
            ty = part;
        }
        let target = format!("{}{}", self.word("a b"), paths[0]);
        let source = format!("{}{}", self.word("u u a b"), paths[1]);
        let statement = match ty {
            Type::Leaf("int" | "uint") if self.one_in(2) => {
                format!("{}({target}, {source})", self.word("atomicAdd atomicMax atomicXor atomicExchange"))
            }
            _ => format!("{target} = {source}"),
        };
        _ = writeln!(self.text, "    {statement};");
    }
}
