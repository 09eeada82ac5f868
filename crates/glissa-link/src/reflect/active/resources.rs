//! The entries for uniforms and buffers: one for each block, and one for each basic value that is reached.

use std::fmt::Write;
use std::rc::Rc;

use glissa_ir::layout::Rules;
use glissa_ir::{Flags, Slot, Storage, TypeId, Types, VariableId};
use glissa_source::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::access::{Access, Step};
use super::table::{Declaration, Entry, Section, Subject};
use super::{Lister, ListingOption};
use crate::linker::block_of;
use crate::quirks;
use crate::reflect::gl_types::gl_type;
use crate::reflect::placement::{self, loose_extent};

/// Whether the stage uses what is listed, or only an option asks for it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Activity {
    Active,
    Inactive,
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
    /// That of the outermost array that it lies in, or 0.
    top_level_stride: u32,
    /// Whether it is a member of a block that no variable index chose.
    is_top_level: bool,
    is_past_variable_index: bool,
}

/// What holds for all parts of one use.
#[derive(Clone, Copy)]
struct Use {
    storage: Storage,
    /// The index of the block's entry.
    block: Option<u32>,
    /// The elements that a constant index into an array of a basic type needs.
    elements: Option<u32>,
    activity: Activity,
}

/// What is worked out once for each stage, since a block may have thousands of members, each with its uses.
#[derive(Default)]
pub(super) struct Cache {
    /// The uses that have been listed.
    listed: FxHashSet<(VariableId, Vec<Step>, Option<u32>, Activity)>,
    offsets: FxHashMap<(TypeId, Rules), Rc<[u32]>>,
    /// By the array, and by the rules if it is in a block.
    strides: FxHashMap<(TypeId, Option<Rules>), u32>,
}

/// How many entries a type has if each element of its arrays of structures is listed.
fn count_entries(types: &Types, ty: TypeId) -> u32 {
    let Some(definition) = types.struct_of(ty) else { return 1 };
    let each = definition.members.iter().map(|member| count_entries(types, member.ty)).fold(0, u32::saturating_add);
    each.saturating_mul(types.total_elements(ty))
}

impl Lister<'_> {
    pub(super) fn accessed_resource(&mut self, access: &Access) {
        if self.has(ListingOption::AllBlockVariables) && self.ir.types.is_block(self.ir[access.variable].ty) {
            self.whole_resource(access.variable, Activity::Inactive);
        }
        self.resource(access.variable, &access.steps, access.elements, Activity::Active);
    }

    pub(super) fn whole_resource(&mut self, id: VariableId, activity: Activity) {
        self.resource(id, &[], None, activity);
    }

    /// The bits to add to the `stages` of an entry.
    fn stages(&self, activity: Activity) -> u32 {
        if activity == Activity::Active { self.stage_bit() } else { 0 }
    }

    /// Whether only element 0 of a top-level array is listed.
    fn is_strict_buffer(&self, storage: Storage) -> bool {
        storage == Storage::Buffer && self.has(ListingOption::StrictArraySuffix)
    }

    fn resource(&mut self, id: VariableId, steps: &[Step], elements: Option<u32>, activity: Activity) {
        if !self.cache.listed.insert((id, steps.to_vec(), elements, activity)) {
            return;
        }
        let variable = &self.ir[id];
        let block = block_of(self.ir, id);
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
        // The unused members of a block are listed either because it is used, or because its layout is shared.
        let block_activity = if self.is_always_listed(id) { activity } else { Activity::Active };
        let block = block.map(|block| self.block(id, self.names.text(block.name).into(), variable.ty, block_activity));
        self.follow(part, steps, Use { storage: variable.qualifiers.storage, block, elements, activity });
    }

    /// Lists a block, or each block of an array. Gives the index of the first.
    fn block(&mut self, id: VariableId, name: String, ty: TypeId, activity: Activity) -> u32 {
        let types = &self.ir.types;
        let qualifiers = &self.ir[id].qualifiers;
        self.visits += 1;
        if let (Some(size), Some(element)) = (self.outer_size(ty), types.element(ty)) {
            let mut first = None;
            for index in 0..size {
                if !self.has_room_for(size - index) {
                    break;
                }
                first.get_or_insert(self.block(id, format!("{name}[{index}]"), element, activity));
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
        let members = types.struct_of(ty).map_or(&[][..], |block| &block.members);
        let is_strict = self.is_strict_buffer(qualifiers.storage);
        let entries = |ty| count_entries(types, if is_strict { types.innermost(ty) } else { ty });
        let stages = self.stages(activity);
        let new = || Entry {
            subject: Some(Subject::new(ty, Declaration::Variable(id))),
            gl_type: u32::MAX,
            size: placement::listed_size(types, members, Rules::of(qualifiers)),
            index: Some(index),
            binding: qualifiers.layout.get(Slot::Binding),
            members: Some(members.iter().map(|member| entries(member.ty)).fold(0, u32::saturating_add)),
            ..Entry::default()
        };
        let entry = self.table.entry(section, name, new);
        entry.stages |= stages;
        entry.index.unwrap_or(0)
    }

    fn member(&self, part: &Part, index: usize, offsets: &[u32]) -> Option<Part> {
        let id = self.ir.types.struct_id(part.ty)?;
        let member = self.ir.types[id].members.get(index)?;
        Some(Part {
            name: self.member_name(&part.name, member),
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
        self.cache.offsets.entry((part.ty, part.rules)).or_insert_with(place).clone()
    }

    fn stride(&mut self, part: &Part) -> u32 {
        let types = &self.ir.types;
        let rules = part.offset.map(|_| part.rules);
        if types.is_block(part.ty) || !types.is_array(part.ty) {
            return 0;
        }
        let extent = || rules.map_or_else(|| loose_extent(types, part.ty), |rules| rules.extent(types, part.ty));
        *self.cache.strides.entry((part.ty, rules)).or_insert_with(|| extent().stride)
    }

    /// Without an index, the element keeps the name and offset of the array.
    fn element(&mut self, part: &Part, index: Option<u32>) -> Part {
        let stride = self.stride(part);
        let ty = self.ir.types.element(part.ty).unwrap_or(part.ty);
        let mut element = Part { ty, is_top_level: false, ..part.clone() };
        if let Some(index) = index {
            let _ = write!(element.name, "[{index}]");
            element.offset = part.offset.map(|offset| offset.saturating_add(stride.saturating_mul(index)));
        }
        if part.top_level_stride == 0 {
            element.top_level_stride = stride;
        }
        element
    }

    /// Takes `steps` from `part`, and lists what they lead to. A variable index leads to every element.
    ///
    /// Within a block, arrays get no subscripts until past the first variable index, unless the rules are strict.
    fn follow(&mut self, mut part: Part, steps: &[Step], mut usage: Use) {
        let from_block = self.ir.types.is_block(part.ty);
        let is_strict = self.has(ListingOption::StrictArraySuffix);
        let is_strict_buffer = self.is_strict_buffer(usage.storage);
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
                _ if is_strict_buffer && part.is_top_level => self.element(&part, Some(0)),
                Step::Element(index) => self.element(&part, subscripts.then_some(index)),
                Step::AnyElement => {
                    let count = if subscripts { self.outer_size(part.ty).unwrap_or(1).max(1) } else { 1 };
                    for index in 0..count {
                        if !self.has_room_for(count - index) {
                            break;
                        }
                        let element = self.element(&part, subscripts.then_some(index));
                        self.follow(Part { is_past_variable_index: true, ..element }, &steps[at + 1..], usage);
                    }
                    return;
                }
            };
        }
        if is_strict_buffer
            && self.has(ListingOption::AllBlockVariables)
            && quirks::overlooks_whole_use(&self.ir.types, part.ty, part.top_level_stride)
        {
            usage.activity = Activity::Inactive;
        }
        self.expand(part, usage);
    }

    /// Lists everything within a part.
    fn expand(&mut self, part: Part, usage: Use) {
        self.visits += 1;
        if self.is_basic(part.ty) {
            self.leaf(part, usage);
        } else if let Some(size) = self.outer_size(part.ty) {
            self.expand_elements(&part, size, usage);
        } else {
            self.expand_members(&part, usage);
        }
    }

    fn expand_elements(&mut self, part: &Part, size: u32, usage: Use) {
        // The blocks of an array share the entries of their members, which have no subscript for the block.
        let is_block = self.ir.types.is_block(part.ty);
        let first_only = is_block || part.is_top_level && self.is_strict_buffer(usage.storage);
        let count = if first_only { 1 } else { size.max(1) };
        for index in 0..count {
            if !self.has_room_for(count - index) {
                break;
            }
            let mut element = self.element(part, (!is_block).then_some(index));
            // Outside a block, an array has a top-level stride only where the shader indexes it.
            if part.offset.is_none() {
                element.top_level_stride = part.top_level_stride;
            }
            self.expand(element, usage);
        }
    }

    fn expand_members(&mut self, part: &Part, usage: Use) {
        let offsets = self.member_offsets(part);
        for index in 0..offsets.len() {
            if !self.has_room_for(1) {
                break;
            }
            if let Some(member) = self.member(part, index, &offsets) {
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
        let stages = self.stages(usage.activity);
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
