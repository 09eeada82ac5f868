//! Random programs that end and have defined behaviour, to be run before and after optimising. One seed always gives
//! one program. Each statement has a line of its own, so that a program is easy to shrink.

mod expressions;
mod flow;
pub mod foreign;
mod forms;
mod places;
mod statements;

use std::ops::Range;
use std::path::Path;

use glissa::Stage;

use crate::Result;
use crate::dice::Dice;
use crate::generate::types::{Base, INT, Type};

/// Who is to run the program.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Runner {
    Interpreter,
    /// A driver may fuse and reorder float arithmetic, so floats are small whole numbers. The program is a compute
    /// shader with a uniform buffer and three storage buffers, which hold only integers.
    Driver,
}

pub struct Program {
    pub stage: Stage,
    pub text: String,
    /// Whether it needs Vulkan 1.1.
    pub has_subgroups: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    Read,
    /// A local or global of the invocation's own.
    Own,
    /// Memory that others can see.
    Outer,
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Type,
    access: Access,
}

#[derive(Clone)]
struct Function {
    name: String,
    result: Option<Type>,
    /// Each with its qualifier.
    parameters: Vec<(&'static str, Type)>,
    /// About how many statements a call runs.
    cost: usize,
}

/// Where in its function the next statement stands.
#[derive(Clone, Copy, Default)]
struct Position {
    can_break: bool,
    can_continue: bool,
    /// How often it may run in one call.
    rounds: usize,
}

struct Generator {
    random: fastrand::Rng,
    runner: Runner,
    stage: Stage,
    /// Whether it has types of 8, 16 and 64 bits.
    has_widths: bool,
    /// Whether it has barriers, images, addresses and subgroup operations.
    has_effects: bool,
    /// One in so many operands is a literal.
    literal_odds: usize,
    out: String,
    names: usize,
    observations: usize,
    structs: Vec<Vec<Type>>,
    /// What is in scope.
    variables: Vec<Variable>,
    /// Expressions in scope, to be repeated.
    earlier: Vec<(Type, String)>,
    functions: Vec<Function>,
    /// The function being written.
    result: Option<Type>,
    cost: usize,
    position: Position,
    /// Whether the expression being written must change nothing.
    is_pure: bool,
}

const EXTENSIONS: &str = "GL_EXT_control_flow_attributes GL_EXT_shader_explicit_arithmetic_types \
    GL_EXT_buffer_reference GL_EXT_nonuniform_qualifier \
    GL_KHR_shader_subgroup_arithmetic GL_EXT_demote_to_helper_invocation";

const RESOURCES: &str = "\
layout(binding = 4, r32i) uniform iimage2D picture;
layout(binding = 5) uniform sampler2D maps[2];
layout(binding = 6) uniform texture2D plain;
layout(binding = 7) uniform sampler filtering;
float folded(float x) { if (x < 0.0) return -x; return x * 0.5; }
float apart(texture2D t, sampler s, float x) { return textureLod(sampler2D(t, s), vec2(x), folded(x)).y; }
layout(buffer_reference) buffer Far { int n[4]; };
layout(push_constant) uniform Push { Far far; };
vec4 look(sampler2D map, vec2 at) { return at.x < 0.0 ? textureLod(map, at, 0.0) : texture(map, at); }";

/// Writes programs for a driver.
pub fn write(folder: &Path, seeds: Range<u64>) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    for seed in seeds {
        std::fs::write(folder.join(format!("{seed}.comp")), program(seed, Runner::Driver).text)?;
    }
    Ok(())
}

pub fn program(seed: u64, runner: Runner) -> Program {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut one_in = |odds| random.u32(..odds) == 0 && runner == Runner::Interpreter;
    let mut generator = Generator {
        stage: if one_in(6) { Stage::Fragment } else { Stage::Compute },
        has_widths: one_in(4),
        has_effects: one_in(3),
        literal_odds: [3, 6, 12][random.u32(..3) as usize],
        random,
        runner,
        out: "#version 460\n".into(),
        names: 0,
        observations: 0,
        structs: Vec::new(),
        variables: Vec::new(),
        earlier: Vec::new(),
        functions: Vec::new(),
        result: None,
        cost: 0,
        position: Position { rounds: 1, ..Position::default() },
        is_pure: false,
    };
    generator.interface();
    let unset = generator.privates();
    for _ in 0..generator.below(5) {
        generator.function();
    }
    generator.main(&unset);
    Program { stage: generator.stage, text: generator.out, has_subgroups: generator.has_effects }
}

fn four(base: Base) -> Type {
    Type::Vector(base, 4)
}

impl Dice for Generator {
    fn random(&mut self) -> &mut fastrand::Rng {
        &mut self.random
    }
}

impl Generator {
    fn interface(&mut self) {
        for name in EXTENSIONS.split(' ') {
            self.line(format!("#extension {name} : enable"));
        }
        for index in 0..self.below(3) {
            let members: Vec<Type> = (0..1 + self.below(4)).map(|_| self.ty()).collect();
            let text: String = members.iter().enumerate().map(|(index, ty)| format!("{ty} m{index}; ")).collect();
            self.line(format!("struct S{index} {{ {text}}};"));
            self.structs.push(members);
        }
        self.line("layout(binding = 0) uniform In { ivec4 i, j; uvec4 u; vec4 f; };");
        self.add_all("i j", &four(Base::Int), Access::Read);
        self.add_all("u", &four(Base::Uint), Access::Read);
        self.add_all(if self.runner == Runner::Driver { "vec4(j)" } else { "f" }, &four(Base::Float), Access::Read);
        let stored = if self.runner == Runner::Driver { four(Base::Uint) } else { self.ty() };
        for (binding, name) in [(1, "a"), (2, "b")] {
            let qualifier = if self.has_effects && self.one_in(8) { self.word("volatile coherent") } else { "" };
            self.line(format!(
                "layout(binding = {binding}) {qualifier} buffer B{name} {{ int n[4]; {stored} m; }} {name};"
            ));
            self.add_all(&format!("{name}.n"), &Type::Array(Box::new(INT), 4), Access::Outer);
            self.add_all(&format!("{name}.m"), &stored, Access::Outer);
        }
        self.line("layout(binding = 3) restrict buffer Out { uint seen[]; };");
        if self.one_in(2) {
            self.line("layout(constant_id = 0) const int COUNT = 2;\nlayout(constant_id = 1) const bool FLAG = false;");
            self.add_all("COUNT", &INT, Access::Read);
            self.add_all("FLAG", &Type::Vector(Base::Bool, 1), Access::Read);
        }
        self.stage_interface();
    }

    fn stage_interface(&mut self) {
        if self.stage == Stage::Fragment {
            self.line("layout(location = 0) in vec4 place;\nlayout(location = 0) out vec4 color;");
            self.add_all("place", &four(Base::Float), Access::Read);
            self.line("layout(location = 1) out ivec2 extra[2];\nlayout(location = 1) flat in int id;");
            self.add_all("extra", &Type::Array(Box::new(Type::Vector(Base::Int, 2)), 2), Access::Outer);
            self.add_all("color", &four(Base::Float), Access::Outer);
        } else {
            self.line("int id = int(gl_GlobalInvocationID.x);");
            self.add_all("gl_GlobalInvocationID", &Type::Vector(Base::Uint, 3), Access::Read);
        }
        if self.has_effects {
            self.line(RESOURCES);
            self.add_all("far.n", &Type::Array(Box::new(INT), 4), Access::Outer);
        }
        if self.has_effects && self.stage == Stage::Compute {
            let ty = self.ty();
            self.line(format!("shared {ty} group;"));
            self.add_all("group", &ty, Access::Outer);
        }
    }

    /// Declares the private globals. Gives those that `main` must set, each with its value.
    fn privates(&mut self) -> Vec<(Variable, String)> {
        let mut unset = Vec::new();
        for _ in 0..self.below(4) {
            let variable = self.variable();
            let is_set = self.one_in(2);
            let Variable { name, ty, .. } = &variable;
            let value = self.literal(&variable.ty);
            self.line(if is_set { format!("{ty} {name} = {value};") } else { format!("{ty} {name};") });
            if !is_set {
                unset.push((variable.clone(), value));
            }
            self.variables.push(variable);
        }
        unset
    }

    fn function(&mut self) {
        let name = self.name("fn");
        let outer = self.variables.len();
        let mut parameters = Vec::new();
        let mut list = Vec::new();
        let mut starts = Vec::new();
        for _ in 0..self.below(4) {
            let mut variable = self.variable();
            let qualifier = self.word("in in in const out inout inout");
            list.push(format!("{qualifier} {} {}", variable.ty, variable.name));
            match qualifier {
                "out" => starts.push(format!("{} = {};", variable.name, self.literal(&variable.ty))),
                "const" => variable.access = Access::Read,
                _ => {}
            }
            parameters.push((qualifier, variable.ty.clone()));
            self.variables.push(variable);
        }
        let result = (!self.one_in(4)).then(|| self.ty());
        self.result = result.clone();
        self.cost = 1;
        let returned = result.as_ref().map_or("void".into(), Type::to_string);
        self.line(format!("{returned} {name}({}) {{", list.join(", ")));
        for line in starts {
            self.line(line);
        }
        let depth = self.below(4);
        self.statements(depth);
        let end = self.leave();
        self.line(format!("{end}\n}}"));
        self.variables.truncate(outer);
        self.earlier.clear();
        self.functions.push(Function { name, result, parameters, cost: self.cost });
    }

    fn main(&mut self, unset: &[(Variable, String)]) {
        self.result = None;
        self.cost = 1;
        self.line("void main() {");
        for (variable, value) in unset {
            self.line(format!("{} = {value};", variable.name));
        }
        for _ in 0..1 + self.below(3) {
            self.local();
        }
        let depth = 2 + self.below(2);
        for _ in 0..2 {
            self.statements(depth);
        }
        for function in &self.functions.clone() {
            self.call_statement(function);
        }
        for variable in self.variables.clone() {
            if variable.access == Access::Own && !self.one_in(4) {
                self.observe(&variable.name, &variable.ty);
            }
        }
        self.line("}");
    }

    fn base(&mut self) -> Base {
        use Base::*;
        if self.has_widths && self.one_in(2) {
            self.pick(&[Half, Double, Int8, Uint8, Int16, Uint16, Int64, Uint64])
        } else {
            self.pick(&[Bool, Bool, Int, Int, Int, Int, Uint, Uint, Float, Float])
        }
    }

    fn ty(&mut self) -> Type {
        match self.below(16) {
            0 => Type::Matrix(2 + self.below(2), 2 + self.below(2)),
            1 | 2 if !self.structs.is_empty() => Type::Struct(self.below(self.structs.len())),
            3 | 4 => match self.ty() {
                large if self.scalars(&large) > 8 => large,
                element => Type::Array(Box::new(element), 2 + self.below(3)),
            },
            5..9 => Type::Vector(self.base(), 2 + self.below(3)),
            _ => Type::Vector(self.base(), 1),
        }
    }

    /// A new one, which is not yet in scope.
    fn variable(&mut self) -> Variable {
        Variable { name: self.name("v"), ty: self.ty(), access: Access::Own }
    }

    fn add_all(&mut self, names: &str, ty: &Type, access: Access) {
        self.variables.extend(names.split(' ').map(|name| Variable { name: name.into(), ty: ty.clone(), access }));
    }

    fn name(&mut self, start: &str) -> String {
        self.names += 1;
        format!("{start}{}", self.names)
    }

    fn line(&mut self, text: impl AsRef<str>) {
        self.out.extend([text.as_ref(), "\n"]);
    }
}
