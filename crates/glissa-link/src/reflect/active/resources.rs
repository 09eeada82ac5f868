//! The entries for uniforms and buffers: one for each block, and one for each basic value that is reached.

use std::fmt::Write;
use std::rc::Rc;

use glissa_ir::layout::Rules;
use glissa_ir::{ExprId, ExprKind, Flags, Slot, Storage, StructId, Type, TypeId, Types, VariableId};
use glissa_source::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::table::{Declaration, Entry, Section, Subject};
use super::{Lister, ListingOption, MOST_VISITS};
use crate::quirks;
use crate::reflect::gl_types::gl_type;
use crate::reflect::placement::{self, loose_extent};

/// One step from a variable to the part that an expression reads.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Member(u32),
    Element(u32),
    AnyElement,
    /// To a member of what a reference points at. glslang lists what follows as if it lay in place of the reference.
    Through(StructId, TypeId),
}

/// A part of a variable, on the way to its basic types.
#[derive(Clone)]
struct Part {
    name: String,
    ty: TypeId,
    declaration: Declaration,
    /// Its own memory qualifiers, and those of all that it lies in.
    memory: Flags,
    rules: Rules,
    /// There is none outside a block.
    offset: Option<u32>,
    binding: Option<u32>,
    top_level_stride: u32,
    /// Whether it is a member of a block that no variable index chose.
    is_top_level: bool,
    is_past_variable_index: bool,
}

/// What holds for all parts of one use.
#[derive(Clone, Copy)]
struct Use {
    storage: Storage,
    block: Option<u32>,
    /// The elements that a constant index into an array of a basic type needs.
    elements: Option<u32>,
    is_active: bool,
}

/// What is worked out once for each stage, since a block may have thousands of members, each with its uses.
#[derive(Default)]
pub(super) struct Memory {
    /// The uses that have been listed.
    listed: FxHashSet<(VariableId, Vec<Step>, Option<u32>, bool)>,
    offsets: FxHashMap<(TypeId, Rules), Rc<[u32]>>,
    /// By the array, and by the rules if it is in a block.
    strides: FxHashMap<(TypeId, Option<Rules>), u32>,
}

fn count_members(types: &Types, ty: TypeId, first_elements_only: bool) -> u32 {
    let Some(definition) = types.struct_of(ty) else { return 1 };
    definition.members.iter().fold(0, |sum: u32, member| {
        let repeats = if first_elements_only || types.struct_id(member.ty).is_none() {
            1
        } else {
            types.total_elements(member.ty)
        };
        sum.saturating_add(count_members(types, member.ty, false).saturating_mul(repeats))
    })
}

impl Lister<'_> {
    /// Lists the part of a resource that a chain of indices and members reads. Gives whether it is such a chain.
    pub(super) fn access(&mut self, top: ExprId, pending: &mut Vec<ExprId>) -> bool {
        let ir = self.ir;
        let mut steps = Vec::new();
        let mut indices = Vec::new();
        let mut elements = None;
        let mut expr = top;
        let variable = loop {
            let (base, step) = match ir[expr].kind {
                ExprKind::Variable(id) if ir[id].qualifiers.storage.is_uniform_or_buffer() => break id,
                ExprKind::Member(base, _) if let Type::Reference(referent) = ir.types[ir[base].ty] => {
                    if steps.is_empty() {
                        return false;
                    }
                    steps.push(Step::Through(referent, ir[expr].ty));
                    indices.push(base);
                    expr = base;
                    continue;
                }
                ExprKind::Member(base, index) => (base, Step::Member(index)),
                ExprKind::Index(base, index) if expr != top || ir.types.is_array(ir[base].ty) => {
                    indices.push(index);
                    (base, ir.constant_integer(index).map_or(Step::AnyElement, |index| Step::Element(index as u32)))
                }
                _ => return false,
            };
            match step {
                _ if !self.is_basic(ir[base].ty) => steps.push(step),
                Step::Element(index) if expr == top => elements = Some(index.saturating_add(1)),
                _ => {}
            }
            expr = base;
        };
        steps.reverse();
        if self.has(ListingOption::AllBlockVariables) && ir.types.is_block(ir[variable].ty) {
            self.resource(variable, &[], None, false);
        }
        self.resource(variable, &steps, elements, true);
        pending.extend(indices);
        true
    }

    pub(super) fn whole_resource(&mut self, id: VariableId, is_active: bool) {
        self.resource(id, &[], None, is_active);
    }

    fn resource(&mut self, id: VariableId, steps: &[Step], elements: Option<u32>, is_active: bool) {
        if !self.memory.listed.insert((id, steps.to_vec(), elements, is_active)) {
            return;
        }
        let variable = &self.ir[id];
        let block = self.ir.types.struct_of(variable.ty).filter(|it| it.block.is_some());
        let name = match block {
            Some(block) if variable.name != Name::EMPTY => block.name,
            _ => variable.name,
        };
        let part = Part {
            name: self.names.text(name).into(),
            ty: variable.ty,
            declaration: Declaration::Variable(id),
            memory: variable.qualifiers.flags & Flags::MEMORY,
            rules: Rules::of(&variable.qualifiers),
            offset: block.map(|_| 0),
            binding: variable.qualifiers.layout.get(Slot::Binding),
            top_level_stride: 0,
            is_top_level: false,
            is_past_variable_index: false,
        };
        let block = block.map(|block| {
            self.block(id, self.names.text(block.name).into(), variable.ty, is_active || !self.is_always_listed(id))
        });
        self.follow(part, steps, Use { storage: variable.qualifiers.storage, block, elements, is_active });
    }

    /// Lists a block, or each block of an array. Gives the index of the first.
    fn block(&mut self, id: VariableId, name: String, ty: TypeId, is_active: bool) -> u32 {
        let types = &self.ir.types;
        let qualifiers = &self.ir[id].qualifiers;
        self.visits += 1;
        if let (Some(size), Some(element)) = (self.outer_size(ty), types.element(ty)) {
            let mut first = None;
            for index in 0..size.min(MOST_VISITS.saturating_sub(self.visits)) {
                first.get_or_insert(self.block(id, format!("{name}[{index}]"), element, is_active));
            }
            return first.unwrap_or(0);
        }
        let is_buffer = qualifiers.storage == Storage::Buffer;
        let section = if is_buffer && self.has(ListingOption::SeparateBuffers) {
            Section::BufferBlocks
        } else {
            Section::UniformBlocks
        };
        let index = self.table.entries(section).len() as u32;
        let first_elements_only = is_buffer && self.has(ListingOption::StrictArraySuffix);
        let stages = self.stage_bit() * u32::from(is_active);
        let new = || Entry {
            subject: Some(Subject::new(ty, Declaration::Variable(id))),
            gl_type: u32::MAX,
            size: types
                .struct_of(ty)
                .map_or(0, |block| placement::listed_size(types, &block.members, Rules::of(qualifiers))),
            index: Some(index),
            binding: qualifiers.layout.get(Slot::Binding),
            members: Some(count_members(types, ty, first_elements_only)),
            ..Entry::default()
        };
        let entry = self.table.entry(section, name, new);
        entry.stages |= stages;
        entry.index.unwrap_or(0)
    }

    fn member(&self, part: &Part, index: usize, offsets: &[u32]) -> Option<Part> {
        let id = self.ir.types.struct_id(part.ty)?;
        let member = self.ir.types[id].members.get(index)?;
        let dot = if part.name.is_empty() { "" } else { "." };
        Some(Part {
            name: [&part.name, dot, self.names.text(member.name)].concat(),
            ty: member.ty,
            declaration: Declaration::Member(id, index),
            memory: part.memory | member.qualifiers.flags & Flags::MEMORY,
            rules: part.rules.within(member),
            offset: part.offset.map(|offset| offset.saturating_add(offsets[index])),
            binding: member.qualifiers.layout.get(Slot::Binding),
            top_level_stride: part.top_level_stride,
            is_top_level: self.ir.types.is_block(part.ty) && !part.is_past_variable_index,
            is_past_variable_index: part.is_past_variable_index,
        })
    }

    fn member_offsets(&mut self, part: &Part) -> Rc<[u32]> {
        let types = &self.ir.types;
        let members = types.struct_of(part.ty).map_or(&[][..], |it| &it.members);
        let place = || placement::offsets(types, members, part.rules).into();
        self.memory.offsets.entry((part.ty, part.rules)).or_insert_with(place).clone()
    }

    fn stride(&mut self, part: &Part) -> u32 {
        let types = &self.ir.types;
        let rules = part.offset.map(|_| part.rules);
        if types.is_block(part.ty) || !types.is_array(part.ty) {
            return 0;
        }
        let extent = || rules.map_or_else(|| loose_extent(types, part.ty), |rules| rules.extent(types, part.ty));
        *self.memory.strides.entry((part.ty, rules)).or_insert_with(|| extent().stride)
    }

    /// Without an index, the element keeps the name and offset of the array.
    fn element(&mut self, part: &Part, index: Option<u32>, counts_as_top_level: bool) -> Part {
        let stride = self.stride(part);
        let ty = self.ir.types.element(part.ty).unwrap_or(part.ty);
        let mut element = Part { ty, is_top_level: false, ..part.clone() };
        if let Some(index) = index {
            let _ = write!(element.name, "[{index}]");
            element.offset = part.offset.map(|offset| offset.saturating_add(stride.saturating_mul(index)));
        }
        if counts_as_top_level && part.top_level_stride == 0 {
            element.top_level_stride = stride;
        }
        element
    }

    /// Within a block, arrays get no subscripts until past the first variable index, unless the rules are strict.
    fn follow(&mut self, mut part: Part, steps: &[Step], usage: Use) {
        let from_block = self.ir.types.is_block(part.ty);
        let is_strict = self.has(ListingOption::StrictArraySuffix);
        let is_strict_buffer = is_strict && usage.storage == Storage::Buffer;
        for (at, &step) in steps.iter().enumerate() {
            let subscripts = !self.ir.types.is_block(part.ty) && (is_strict || !from_block);
            part = match step {
                Step::Member(index) => {
                    let offsets = self.member_offsets(&part);
                    let Some(member) = self.member(&part, index as usize, &offsets) else { return };
                    member
                }
                Step::Through(referent, ty) => {
                    Part { ty, rules: self.ir.types[referent].block.as_ref().map_or(part.rules, Rules::of), ..part }
                }
                _ if is_strict_buffer && part.is_top_level => self.element(&part, Some(0), true),
                Step::Element(index) => self.element(&part, subscripts.then_some(index), true),
                Step::AnyElement => {
                    for index in 0..if subscripts { self.outer_size(part.ty).unwrap_or(1).max(1) } else { 1 } {
                        if self.visits > MOST_VISITS {
                            break;
                        }
                        let element = self.element(&part, subscripts.then_some(index), true);
                        self.follow(Part { is_past_variable_index: true, ..element }, &steps[at + 1..], usage);
                    }
                    return;
                }
            };
        }
        let is_structure = quirks::overlooks_whole_use(&self.ir.types, part.ty, part.top_level_stride);
        let is_overlooked = is_strict_buffer && is_structure && self.has(ListingOption::AllBlockVariables);
        self.expand(part, Use { is_active: usage.is_active && !is_overlooked, ..usage });
    }

    /// Lists everything within a part.
    fn expand(&mut self, part: Part, usage: Use) {
        self.visits += 1;
        let types = &self.ir.types;
        if self.is_basic(part.ty) {
            return self.leaf(part, usage);
        }
        let is_block = types.is_block(part.ty);
        let is_strict_buffer = usage.storage == Storage::Buffer && self.has(ListingOption::StrictArraySuffix);
        let first_only = is_block || part.is_top_level && is_strict_buffer;
        if let Some(size) = self.outer_size(part.ty) {
            for index in 0..if first_only { 1 } else { size.max(1) } {
                if self.visits > MOST_VISITS {
                    break;
                }
                let element = self.element(&part, (!is_block).then_some(index), part.offset.is_some());
                self.expand(element, usage);
            }
            return;
        }
        let offsets = self.member_offsets(&part);
        for index in 0..offsets.len() {
            if let (Some(member), true) = (self.member(&part, index, &offsets), self.visits <= MOST_VISITS) {
                self.expand(member, usage);
            }
        }
    }

    fn leaf(&mut self, mut part: Part, usage: Use) {
        let types = &self.ir.types;
        let size = usage.elements.or(self.outer_size(part.ty)).unwrap_or(1);
        part.name += self.suffix(part.ty);
        let separate = self.has(ListingOption::SeparateBuffers);
        let section =
            if separate && usage.storage == Storage::Buffer { Section::BufferVariables } else { Section::Uniforms };
        let array_stride = self.stride(&part);
        let stages = self.stage_bit() * u32::from(usage.is_active);
        let new = || Entry {
            subject: Some(Subject { ty: part.ty, declaration: part.declaration, inherited: part.memory }),
            offset: part.offset,
            gl_type: gl_type(types, part.ty),
            size,
            index: usage.block,
            binding: part.binding,
            array_stride,
            top_level_stride: if part.top_level_stride == 0 { array_stride } else { part.top_level_stride },
            ..Entry::default()
        };
        let entry = self.table.entry(section, part.name.clone(), new);
        entry.stages |= stages;
        if size > 1 {
            entry.size = entry.size.max(size);
        }
    }
}
