//! Vulkan's rule for the interface between two stages: an input takes what the output at its location holds, whatever
//! their names.

use glissa_ir::{Flags, Ir, Length, Qualifiers, Slot, Type, TypeId, Types, VariableId};
use glissa_language::{Scalar, Stage};
use glissa_source::{Code, Diagnostic, Diagnostics, Names, Span};
use rustc_hash::FxHashMap;

use crate::interfaces::interface_type;
use crate::linker::{error, title};

/// More than a shader can state. It keeps a huge array from being spelt out.
const MOST_LOCATIONS: u32 = 4096;
const COMPONENTS_PER_LOCATION: u32 = 4;

/// 32 bits of a location.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Component {
    location: u32,
    index: u32,
}

/// For each component that a stage writes, the output and the type of its scalars.
pub struct Outputs(FxHashMap<Component, (VariableId, Scalar)>);

/// Lists the components that a variable takes.
struct ComponentList<'a> {
    types: &'a Types,
    /// `None` until a location is stated.
    location: Option<u32>,
    components: Vec<(Component, Scalar)>,
}

impl ComponentList<'_> {
    /// Adds a variable or a member, at its own location if it states one.
    fn qualified(&mut self, ty: TypeId, qualifiers: &Qualifiers) {
        self.location = qualifiers.layout.get(Slot::Location).or(self.location);
        self.place(ty, qualifiers.layout.get(Slot::Component).unwrap_or(0));
    }

    /// Adds a value at the next location, from its component `first` on.
    fn place(&mut self, ty: TypeId, first: u32) {
        let types = self.types;
        match types[ty] {
            Type::Scalar(scalar) => self.vector(scalar, 1, first),
            Type::Vector(scalar, size) => self.vector(scalar, size, first),
            Type::Matrix(scalar, columns, rows) => (0..columns).for_each(|_| self.vector(scalar, rows, 0)),
            Type::Array(element, length) => {
                let count = types.count_of(length).unwrap_or_else(|| match types.length(length) {
                    Length::Implicit(open) => types.implicit[open].used.max(1),
                    _ => 1,
                });
                for _ in 0..count {
                    let start = self.location;
                    self.place(element, first);
                    // If this element took no location, nor will the others.
                    if self.location == start {
                        break;
                    }
                }
            }
            Type::Struct(id) => {
                for member in &types[id].members {
                    self.qualified(member.ty, &member.qualifiers);
                }
            }
            _ => {}
        }
    }

    fn vector(&mut self, scalar: Scalar, size: u8, first: u32) {
        let Some(start) = self.location.filter(|&start| start < MOST_LOCATIONS) else { return };
        let end = first + u32::from(size) * scalar.bits().div_ceil(32);
        for at in first..end {
            let location = start + at / COMPONENTS_PER_LOCATION;
            self.components.push((Component { location, index: at % COMPONENTS_PER_LOCATION }, scalar));
        }
        self.location = Some(start + end.div_ceil(COMPONENTS_PER_LOCATION));
    }
}

/// There are none for a variable without a location.
fn components_of(ir: &Ir, id: VariableId, stage: Stage) -> Vec<(Component, Scalar)> {
    let qualifiers = &ir[id].qualifiers;
    let mut list = ComponentList { types: &ir.types, location: None, components: Vec::new() };
    // These have a dimension for the views, or no locations at all.
    let is_special = |it: &Qualifiers| it.has(Flags::PER_VIEW | Flags::PER_TASK);
    let members = ir.types.struct_of(ir[id].ty).map_or(&[][..], |block| &block.members);
    if !is_special(qualifiers) && !members.iter().any(|member| is_special(&member.qualifiers)) {
        list.qualified(interface_type(ir, id, stage), qualifiers);
    }
    list.components
}

pub(crate) fn outputs_by_location(ir: &Ir, outputs: &[VariableId], stage: Stage) -> Outputs {
    let mut written = FxHashMap::default();
    for &output in outputs {
        let components = components_of(ir, output, stage);
        written.extend(components.into_iter().map(|(component, scalar)| (component, (output, scalar))));
    }
    Outputs(written)
}

/// The outputs that share a component with `input`, in the order of their locations.
pub(crate) fn outputs_that_feed(ir: &Ir, input: VariableId, stage: Stage, outputs: &Outputs) -> Vec<VariableId> {
    let components = components_of(ir, input, stage);
    let written = components.iter().filter_map(|(component, _)| outputs.0.get(component));
    let mut feeders: Vec<VariableId> = written.map(|&(output, _)| output).collect();
    feeders.dedup();
    feeders
}

/// Reports an input that reads another type than its location holds, or more components. It may read fewer.
pub(crate) fn check_components(
    ir: &Ir,
    names: &Names,
    diagnostics: &mut Diagnostics,
    input: VariableId,
    stage: Stage,
    outputs: &Outputs,
) {
    // The output that the last component came from, with its location.
    let mut previous = None;
    for (component, wanted) in components_of(ir, input, stage) {
        let location = component.location;
        let (output, what) = match (outputs.0.get(&component), previous) {
            (Some(&(output, written)), _) if written != wanted => {
                (output, format!("in type: `{}` and `{}`", written.name(), wanted.name()))
            }
            (Some(&(output, _)), _) => {
                previous = Some((output, location));
                continue;
            }
            (None, Some((output, at))) if at == location => (output, "in size: the input has more components".into()),
            (None, _) => continue,
        };
        let message = format!(
            "the output `{}` and the input `{}` share location {location}, and differ {what}",
            title(ir, names, output),
            title(ir, names, input)
        );
        // Two blocks can overlap in any way, and a stage may well read only the members that fit.
        let are_blocks = ir.types.is_block(ir[output].ty) && ir.types.is_block(ir[input].ty);
        let problem = if are_blocks {
            Diagnostic::invalid_module(Span::NONE, message)
        } else {
            error(Code::LinkMismatch, message)
        };
        let problem = problem.note("Vulkan matches stages by location, and not by name");
        let problem = problem.label(ir[input].span, "the input").label(ir[output].span, "the output");
        return diagnostics.push(problem);
    }
}
