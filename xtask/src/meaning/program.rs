//! The declarations and statements of a program, and the bytes that it must leave in its buffers.

use std::fmt::Write;

use super::layout::{Layout, Packing, Rules};
use super::types::{BASES, Base, Length, Type};
use crate::dice::Dice;

const HEAD: &str = "#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_buffer_reference : require
layout(binding = 0) buffer Seen { int64_t seen[]; };
";

/// Of the block that is reached through a reference.
const ADDRESS: usize = 4096;
/// The value of `N` in the text. A run gives it a smaller one.
const DEFAULT_LENGTH: usize = 4;

pub struct Program {
    pub text: String,
    /// By `constant_id`.
    pub specialized: Vec<u64>,
    pub results: Vec<Expected>,
}

/// A scalar in a buffer.
pub struct Expected {
    pub name: String,
    pub binding: Option<u32>,
    pub offset: usize,
    pub size: usize,
    pub bits: u64,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub scalars: Vec<i128>,
    pub kind: Kind,
}

/// What an expression may be made of. Each kind allows those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Kind {
    Constant,
    Specialized,
    ReadOnly,
    Writable,
}

pub struct Generator {
    pub random: fastrand::Rng,
    /// A few, so that values of one type often meet.
    bases: Vec<Base>,
    /// Those of the globals.
    pub types: Vec<Type>,
    /// The globals, and then the locals of each function that is being called.
    pub variables: Vec<Variable>,
    pub globals: usize,
    /// Where the locals of the current function start.
    pub frame: usize,
    pub allowed: Kind,
    /// The text before `main`.
    pub declarations: String,
    pub names: usize,
}

/// A member of a block.
struct Member {
    /// Its index among the variables.
    variable: usize,
    /// There is none for the block behind a reference.
    binding: Option<u32>,
    /// Of each scalar.
    offsets: Vec<usize>,
}

impl Program {
    pub fn new(seed: u64) -> Program {
        let mut generator = Generator::new(seed);
        let specialized = generator.specialization_constants();
        generator.private_globals(specialized[0] as usize);
        let members: Vec<Member> = [Some(1), Some(2), None].into_iter().flat_map(|it| generator.block(it)).collect();
        generator.globals = generator.variables.len();
        generator.frame = generator.variables.len();

        let mut body: String = (0..generator.globals).map(|index| generator.fill(index)).collect();
        let mut results = Vec::new();
        for _ in 0..6 {
            generator.allowed = generator.pick(&[Kind::Constant, Kind::Specialized, Kind::Writable, Kind::Writable]);
            body += &generator.local(3);
            body += &observe(&generator.variables[generator.variables.len() - 1], &mut results);
        }
        // The members of blocks are in buffers already. All else that may have changed is copied to one.
        for (index, variable) in generator.variables.iter().enumerate() {
            if variable.kind == Kind::Writable && members.iter().all(|member| member.variable != index) {
                body += &observe(variable, &mut results);
            }
        }
        for Member { variable, binding, offsets } in members {
            let Variable { name, ty, scalars, .. } = &generator.variables[variable];
            for (((name, base), &number), offset) in ty.leaves(name).into_iter().zip(scalars).zip(offsets) {
                results.push(Expected { name, binding, offset, size: base.bytes(), bits: base.bits(number) });
            }
        }
        Program { text: format!("{}void main() {{\n{body}}}\n", generator.declarations), specialized, results }
    }
}

/// The statements that copy each scalar of a variable to the next element of `seen`.
fn observe(variable: &Variable, results: &mut Vec<Expected>) -> String {
    let size = Base::Int64.bytes();
    let mut text = String::new();
    for ((leaf, _), &number) in variable.ty.leaves(&variable.name).into_iter().zip(&variable.scalars) {
        let name = format!("seen[{}]", results.len());
        _ = writeln!(text, "{name} = int64_t({leaf}); // {number}");
        results.push(Expected { name, binding: Some(0), offset: size * results.len(), size, bits: number as u64 });
    }
    text
}

impl Dice for Generator {
    fn random(&mut self) -> &mut fastrand::Rng {
        &mut self.random
    }
}

impl Generator {
    fn new(seed: u64) -> Generator {
        let mut random = fastrand::Rng::with_seed(seed);
        // The first four of `BASES` are `bool` and the types of 32 bits.
        let common = BASES[random.usize(..4)];
        let bases = vec![Base::Int, common, BASES[random.usize(..BASES.len())], BASES[random.usize(..BASES.len())]];
        Generator {
            random,
            bases,
            types: Vec::new(),
            variables: Vec::new(),
            globals: 0,
            frame: 0,
            allowed: Kind::Writable,
            declarations: HEAD.into(),
            names: 0,
        }
    }

    pub fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub fn base(&mut self) -> Base {
        self.pick(&self.bases.clone())
    }

    pub fn number(&mut self, base: Base) -> i128 {
        let sign = 1 << (8 * base.bytes() - 1);
        let number = match self.below(8) {
            _ if base == Base::Bool => self.random.i128(0..2),
            0 if base.is_integer() => self.random.i64(..).into(),
            1 if base.is_integer() => self.pick(&[sign, sign - 1, -1]),
            _ => self.random.i128(-3..10),
        };
        base.fit(number).unwrap_or(0)
    }

    fn simple_type(&mut self) -> Type {
        match (self.base(), self.below(6)) {
            (base, 0 | 1) if base.is_float() => Type::Matrix(base, 2 + self.below(3), 2 + self.below(3)),
            (base, 0..4) => Type::Vector(base, 1),
            (base, _) => Type::Vector(base, 2 + self.below(3)),
        }
    }

    pub fn ty(&mut self) -> Type {
        if self.types.is_empty() || self.below(3) > 0 { self.simple_type() } else { self.pick(&self.types.clone()) }
    }

    pub fn plain_type(&mut self) -> Type {
        let ty = self.ty();
        if ty.is_specialized() { self.simple_type() } else { ty }
    }

    pub fn declare(&mut self, name: &str, ty: &Type, scalars: Vec<i128>, kind: Kind) -> usize {
        self.variables.push(Variable { name: name.into(), ty: ty.clone(), scalars, kind });
        self.variables.len() - 1
    }

    /// Statements that give each scalar of a variable a value, unless it has one.
    pub fn fill(&mut self, index: usize) -> String {
        let Variable { name, ty, scalars, .. } = &self.variables[index];
        let mut text = String::new();
        for (leaf, base) in ty.leaves(name).into_iter().skip(scalars.len()) {
            let number = self.number(base);
            self.variables[index].scalars.push(number);
            _ = write!(text, "{leaf} = {}; ", base.literal(number));
        }
        text + "\n"
    }

    pub fn local(&mut self, depth: usize) -> String {
        let name = self.name("v");
        let ty = self.plain_type();
        let value = self.convertible(&ty, depth);
        let (qualifier, kind) = self.pick(&[("", Kind::Writable), ("", Kind::Writable), ("const ", Kind::ReadOnly)]);
        self.declare(&name, &ty, value.scalars, kind);
        format!("{qualifier}{ty} {name} = {};\n", value.text)
    }

    /// Declares them, and gives their values. The first is `N`, the length of some arrays.
    fn specialization_constants(&mut self) -> Vec<u64> {
        let mut specialized = vec![1 + self.below(DEFAULT_LENGTH - 1) as u64];
        _ = writeln!(self.declarations, "layout(constant_id = 0) const int N = {DEFAULT_LENGTH};");
        for (index, base) in self.bases.clone().into_iter().enumerate() {
            let name = self.name("s");
            let ty = Type::Vector(base, 1);
            let default = self.number(base);
            let actual = self.number(base);
            let default = base.literal(default);
            _ = writeln!(self.declarations, "layout(constant_id = {}) const {ty} {name} = {default};", index + 1);
            self.declare(&name, &ty, vec![actual], Kind::Specialized);
            specialized.push(base.bits(actual));
        }
        specialized
    }

    /// Makes up some types, and declares a global of each. `actual` is the value of `N`.
    fn private_globals(&mut self, actual: usize) {
        let length = Length { default: DEFAULT_LENGTH, actual };
        while self.types.len() < 5 {
            let count = 1 + self.below(3);
            let parts = [(); 3].map(|()| self.ty());
            let is_nested = matches!(parts[0], Type::Array(..));
            let ty = match self.below(5) {
                // Only the outermost length can be a specialization constant.
                _ if is_nested && parts[0].is_specialized() => continue,
                0 => Type::Array(parts[0].clone().into(), length),
                1 | 2 => Type::Array(parts[0].clone().into(), Length { default: count, actual: count }),
                _ => Type::Struct(self.types.len(), parts[..count].into()),
            };
            if ty.size() > 24 {
                continue;
            }
            if let Type::Struct(_, members) = &ty {
                let members = members.iter().enumerate().map(|(index, member)| format!("{member} m{index}; "));
                _ = writeln!(self.declarations, "struct {ty} {{ {}}};", members.collect::<String>());
            }
            self.types.push(ty);
        }
        for ty in self.types.clone() {
            let name = self.name("g");
            let storage = self.pick(&["", "", "shared "]);
            _ = writeln!(self.declarations, "{storage}{ty} {name};");
            self.declare(&name, &ty, Vec::new(), Kind::Writable);
        }
    }

    fn block(&mut self, binding: Option<u32>) -> Vec<Member> {
        const ORDERS: [(&str, bool); 2] = [("column_major", false), ("row_major", true)];
        let packings = [("std140", Packing::Std140), ("std430", Packing::Std430), ("scalar", Packing::Scalar)];
        let (packing_name, packing) = self.pick(&packings);
        let (order, is_row_major) = self.pick(&ORDERS);
        let name = self.name("b");
        let (kind, instance, start) = match binding {
            Some(binding) => (format!("binding = {binding}"), format!("}} {name};"), 0),
            None => ("buffer_reference".into(), format!("}};\nB{name} {name} = B{name}({ADDRESS}ul);"), ADDRESS),
        };
        _ = writeln!(self.declarations, "layout({kind}, {packing_name}, {order}) buffer B{name} {{");
        let mut block = Layout::default();
        let mut members = Vec::new();
        for index in 0..2 + self.below(3) {
            let ty = self.ty();
            let choice = self.below(8);
            let (own_order, is_own_row_major) = self.pick(&ORDERS);
            let layout =
                Rules { packing, is_row_major: if choice < 2 { is_own_row_major } else { is_row_major } }.layout(&ty);
            let next = block.size.next_multiple_of(layout.alignment);
            let later = next + self.below(3) * layout.alignment;
            let alignment = 4 << self.below(5);
            let (qualifier, offset) = match choice {
                0 | 1 => (format!("layout({own_order})"), next),
                2 => (format!("layout(offset = {later})"), later),
                3 => (format!("layout(align = {alignment})"), next.next_multiple_of(alignment)),
                4 => (format!("layout(offset = {later}, align = {alignment})"), later.next_multiple_of(alignment)),
                _ => (String::new(), next),
            };
            _ = writeln!(self.declarations, "{qualifier} {ty} m{index};");
            block.add(&layout, offset);
            let variable = self.declare(&format!("{name}.m{index}"), &ty, Vec::new(), Kind::Writable);
            let offsets = layout.offsets.iter().map(|inner| start + offset + inner).collect();
            members.push(Member { variable, binding, offsets });
        }
        _ = writeln!(self.declarations, "{instance}");
        members
    }
}
