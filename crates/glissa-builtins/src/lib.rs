//! Every built-in function: where it is visible, what it takes, what it needs and how it is lowered.
//!
//! The functions are declared in `functions/`. Nothing is expanded or built at run time: a generic signature is
//! matched against the arguments of one call.

mod generic;
mod hash;
mod lowering;
mod requirements;
mod tables;
#[cfg(test)]
mod tests;
mod textures;

use std::fmt;

use glissa_ir::{BuiltinId, Direction, Precision, Type, TypeId, Types};
use glissa_language::{Environment, Extension};
pub use lowering::{Effects, Form, Lowering, Memory, Traits};
pub use requirements::further_requirements;
use smallvec::SmallVec;
pub use tables::BuiltinFunction;
use tables::{Arity, FAMILIES, Family, ROWS, Row, SLOTS};

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub ty: TypeId,
    pub direction: Direction,
    pub precision: Precision,
    /// The argument must be a constant expression.
    pub constant: bool,
}

impl Parameter {
    fn of(ty: TypeId) -> Parameter {
        Parameter { ty, direction: Direction::In, precision: Precision::None, constant: false }
    }
}

#[derive(Clone, Debug)]
pub struct Overload {
    pub id: BuiltinId,
    pub result: TypeId,
    pub result_precision: Precision,
    pub params: SmallVec<[Parameter; 4]>,
    /// Any one of these suffices. See also [`further_requirements`].
    pub requires: &'static [Extension],
}

impl Overload {
    fn takes_exactly(&self, args: &[TypeId]) -> bool {
        self.params.iter().map(|parameter| parameter.ty).eq(args.iter().copied())
    }
}

impl Family {
    fn function(&self) -> BuiltinFunction {
        ROWS[self.rows.range().start].function
    }
}

impl BuiltinFunction {
    /// The function of this name in any version.
    pub fn from_name(name: &str) -> Option<BuiltinFunction> {
        // A slot has the index of a family plus one. An empty slot is zero, and ends the search.
        let probes = (hash::hash(name)..).map_while(|slot| SLOTS[slot % SLOTS.len()].checked_sub(1));
        let mut families = probes.map(|index| &FAMILIES[usize::from(index)]);
        families.find(|family| family.name.text() == name).map(Family::function)
    }

    /// The function that an overload belongs to.
    pub fn of(overload: BuiltinId) -> BuiltinFunction {
        row(overload).function
    }

    pub fn name(self) -> &'static str {
        FAMILIES[self as usize].name.text()
    }

    fn visible_rows(self, env: &Environment) -> impl Iterator<Item = (BuiltinId, &'static Row)> {
        let rows = FAMILIES[self as usize].rows.range().map(|index| (BuiltinId(index as u32), &ROWS[index]));
        rows.filter(|(_, row)| row.is_visible(env))
    }

    /// Whether a shader with these extensions on may call any overload.
    pub fn is_allowed(self, env: &Environment, on: &glissa_language::ExtensionSet) -> bool {
        let is_met = |needed: &[Extension]| needed.is_empty() || needed.iter().any(|&extension| on.contains(extension));
        self.visible_rows(env).any(|(_, row)| is_met(row.requires(env)))
    }

    fn is_visible(self, env: &Environment) -> bool {
        self.visible_rows(env).next().is_some()
    }
}

impl fmt::Display for BuiltinFunction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

fn row(id: BuiltinId) -> &'static Row {
    &ROWS[id.0 as usize]
}

/// The function of this name, if any of its overloads is visible.
pub fn find(name: &str, env: &Environment) -> Option<BuiltinFunction> {
    BuiltinFunction::from_name(name).filter(|function| function.is_visible(env))
}

/// The names of all visible functions, sorted.
pub fn names(env: &Environment) -> impl Iterator<Item = &'static str> {
    FAMILIES.iter().map(Family::function).filter(|function| function.is_visible(env)).map(BuiltinFunction::name)
}

/// Appends the overload that takes exactly these arguments, or else all that might take them after conversions.
pub fn overloads(
    function: BuiltinFunction,
    env: &Environment,
    args: &[TypeId],
    types: &mut Types,
    out: &mut Vec<Overload>,
) {
    let start = out.len();
    // Most calls match exactly, and the first search makes only one overload of each row to find that.
    for search in [generic::Search::Exact, generic::Search::Convertible] {
        for (id, row) in function.visible_rows(env) {
            match (row.arity, args.first().map(|&first| types[first])) {
                (Arity::Shaped, Some(Type::Sampler(sampler))) => {
                    textures::overloads(id, env, sampler, types, &mut |overload| {
                        if overload.params.len() == args.len() {
                            out.push(overload);
                        }
                    });
                }
                (Arity::Shaped, _) => {}
                _ => generic::overloads(id, env, args, search, types, out),
            }
            if let Some(exact) = out[start..].iter().position(|overload| overload.takes_exactly(args)) {
                out.swap(start, start + exact);
                return out.truncate(start + 1);
            }
            if search == generic::Search::Exact {
                out.truncate(start);
            }
        }
    }
}

/// Appends every visible overload, except those that take their types from the arguments.
pub fn all_overloads(function: BuiltinFunction, env: &Environment, types: &mut Types, out: &mut Vec<Overload>) {
    for (id, row) in function.visible_rows(env) {
        if row.arity == Arity::Shaped {
            for sampler in textures::samplers() {
                textures::overloads(id, env, sampler, types, &mut |overload| out.push(overload));
            }
        } else {
            generic::expand(id, env, types, out);
        }
    }
}

pub fn lowering(id: BuiltinId) -> &'static Lowering {
    row(id).lowering()
}

/// How one argument reaches the instruction.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Passing {
    Value,
    Constant,
    /// As a place in memory: an `out` or `inout` argument, or one that is read where it is.
    Pointer,
}

/// Not for the functions whose signatures follow from a sampler.
pub fn passing(id: BuiltinId, argument: usize) -> Passing {
    match row(id).parameters().get(argument) {
        Some(pattern) if pattern.pointer || pattern.direction != Direction::In => Passing::Pointer,
        Some(pattern) if pattern.constant => Passing::Constant,
        _ => Passing::Value,
    }
}

/// Where the precision of a call comes from.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct PrecisionRule {
    /// The operation works at the highest precision among this many leading arguments and their parameters.
    pub operands: usize,
    /// The result has the first argument's precision. Otherwise it has the declared one, or else the operation's.
    pub from_sampler: bool,
}

pub fn precision_rule(id: BuiltinId) -> PrecisionRule {
    let lowering = lowering(id);
    let counts = [(Traits::NO_PRECISION, 0), (Traits::FIRST_PRECISION, 1), (Traits::FIRST_TWO_PRECISIONS, 2)];
    PrecisionRule {
        operands: counts.into_iter().find(|&(traits, _)| lowering.has(traits)).map_or(usize::MAX, |(_, count)| count),
        from_sampler: match lowering.form {
            Form::Sample | Form::ModalGather | Form::Footprint | Form::FragmentMask => true,
            Form::Image => !lowering.has(Traits::SPARSE),
            _ => false,
        },
    }
}

/// Whether it is a texture or image function.
pub fn is_texturing(id: BuiltinId) -> bool {
    row(id).arity == Arity::Shaped || lowering(id).form == Form::Sample
}

/// Precision qualifiers on signatures mean nothing in desktop GLSL outside Vulkan.
fn declared(precision: Precision, env: &Environment) -> Precision {
    if env.is_es() || env.is_vulkan() { precision } else { Precision::None }
}
