//! The active uniforms, blocks, inputs and outputs of a program, as `glslang -q` lists them.

use std::fmt::Write;

use glissa_ir::{ExprId, ExprKind, Ir, Packing, Slot, Storage, StructId, Type, TypeId, Unit, VariableId};
use glissa_language::Stage;
use glissa_source::{Name, Names};
use rustc_hash::FxHashMap;

use super::gl_types::gl_type;
use super::placement::{Rules, loose_extent};
use crate::walk::{Branches, each_root};

/// Arrays of structures are listed element by element, so the listing needs an end of its own.
const MOST_VISITS: u32 = 1 << 22;

/// A change to what the listing of active resources holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListingOption {
    /// Subscript every array on the way to a variable, and list only element 0 of a buffer's top-level arrays.
    StrictArraySuffix,
    /// Arrays of basic types end in `[0]`.
    BasicArraySuffix,
    /// List the inputs and outputs of the first and last stage present, not only of vertex and fragment shaders.
    IntermediateIo,
    /// List buffers apart from uniforms.
    SeparateBuffers,
    /// List the inactive members of active blocks too.
    AllBlockVariables,
    /// List the members of input and output blocks.
    UnwrapIoBlocks,
    /// List inactive inputs and outputs too.
    AllIoVariables,
    /// List inactive uniform blocks with `shared` or `std140` layout too.
    SharedStd140Uniforms,
    /// List inactive buffer blocks with `shared` or `std140` layout too.
    SharedStd140Buffers,
}

#[derive(Clone, Copy)]
enum Section {
    Uniforms,
    UniformBlocks,
    BufferVariables,
    BufferBlocks,
    Inputs,
    Outputs,
}

const TITLES: [&str; 6] =
    ["Uniform", "Uniform block", "Buffer variable", "Buffer block", "Pipeline input", "Pipeline output"];

#[derive(Default)]
struct Entry {
    name: String,
    offset: Option<u32>,
    gl_type: u32,
    size: u32,
    index: Option<u32>,
    binding: Option<u32>,
    stages: u32,
    members: Option<u32>,
    array_stride: u32,
    top_level_stride: u32,
}

/// One step from a variable to the part that an expression reads.
#[derive(Clone, Copy)]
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

struct Lister<'a> {
    ir: &'a Ir,
    names: &'a Names,
    options: &'a [ListingOption],
    stage: Stage,
    /// The stages whose inputs and whose outputs are listed.
    ends: (Stage, Stage),
    /// Unnamed blocks are numbered in the order of declaration.
    unnamed: FxHashMap<VariableId, usize>,
    sections: [Vec<Entry>; 6],
    places: FxHashMap<(u8, String), usize>,
    visits: u32,
}

pub fn active_resources(ir: &Ir, stages: &[Unit], names: &Names, options: &[ListingOption]) -> String {
    let ends = match (stages.first(), stages.last()) {
        (Some(first), Some(last)) if options.contains(&ListingOption::IntermediateIo) => {
            (first.env.stage, last.env.stage)
        }
        _ => (Stage::Vertex, Stage::Fragment),
    };
    let (unnamed, sections, places) = Default::default();
    let mut lister = Lister { ir, names, options, stage: Stage::Vertex, ends, unnamed, sections, places, visits: 0 };
    stages.iter().for_each(|unit| lister.list_stage(unit));
    let mut text = String::new();
    for (title, entries) in TITLES.iter().zip(&lister.sections) {
        let _ = writeln!(text, "{title} reflection:");
        entries.iter().for_each(|entry| entry.write(&mut text));
        text.push('\n');
    }
    for unit in stages.iter().filter(|unit| unit.env.stage == Stage::Compute) {
        for (title, sizes) in
            [("Local size", unit.layout.local_size), ("Tile shading rate QCOM", unit.layout.tile_shading_rate)]
        {
            for (axis, size) in "XYZ".chars().zip(sizes) {
                if let Some(size) = size.filter(|&size| size != 1) {
                    let _ = writeln!(text, "{title} {axis}: {size}");
                }
            }
        }
    }
    text
}

impl Entry {
    fn write(&self, text: &mut String) {
        let [offset, index, binding] = [self.offset, self.index, self.binding].map(|value| value.map_or(-1, i64::from));
        let Entry { name, gl_type, size, stages, .. } = self;
        let _ = write!(
            text,
            "{name}: offset {offset}, type {gl_type:x}, size {size}, index {index}, binding {binding}, stages {stages}"
        );
        let nonzero = |stride| Some(stride).filter(|&stride| stride != 0);
        let extras = [
            ("numMembers", self.members),
            ("arrayStride", nonzero(self.array_stride)),
            ("topLevelArrayStride", nonzero(self.top_level_stride)),
        ];
        for (label, value) in extras.into_iter().filter_map(|(label, value)| Some((label, value?))) {
            let _ = write!(text, ", {label} {value}");
        }
        text.push('\n');
    }
}

impl Lister<'_> {
    fn has(&self, option: ListingOption) -> bool {
        self.options.contains(&option)
    }

    fn list_stage(&mut self, unit: &Unit) {
        let ir = self.ir;
        self.stage = unit.env.stage;
        let unnamed =
            unit.globals.iter().filter(|&&id| ir[id].name == Name::EMPTY && ir[id].qualifiers.builtin.is_none());
        self.unnamed = unnamed.copied().zip(0..).collect();
        let initializers = unit.initializers.iter().map(|statement| (statement.span, std::slice::from_ref(statement)));
        let bodies = unit.functions.iter().filter_map(|&id| Some((ir[id].span, ir[id].body.as_deref()?)));
        let mut code: Vec<_> = initializers.chain(bodies).collect();
        code.sort_by_key(|row| row.0);
        code.iter().for_each(|row| each_root(ir, row.1, Branches::All, &mut |root| self.visit(root)));
        for &id in &unit.globals {
            match ir[id].qualifiers.storage {
                Storage::In | Storage::Out if self.has(ListingOption::AllIoVariables) => self.interface(id),
                _ if self.is_always_listed(id) => self.resource(id, &[], None, false),
                _ => {}
            }
        }
        if !self.has(ListingOption::AllBlockVariables) {
            // glslang counts a variable as used by every stage from the first that uses it.
            for section in [Section::Uniforms, Section::BufferVariables] {
                self.sections[section as usize].iter_mut().for_each(|entry| entry.stages |= 1 << self.stage as u32);
            }
        }
        if self.has(ListingOption::AllIoVariables) && self.stage == Stage::Vertex && !unit.env.is_vulkan() {
            // OpenGL's vertex shaders have these inputs whether they name them or not.
            for name in ["gl_VertexID", "gl_InstanceID"].into_iter().filter(|_| unit.env.at_least(140, 300)) {
                self.interface_entry(Section::Inputs, name.into(), TypeId::INT, None);
            }
        }
    }

    fn is_always_listed(&self, id: VariableId) -> bool {
        let qualifiers = &self.ir[id].qualifiers;
        let is_wanted = match qualifiers.storage {
            Storage::Uniform => self.has(ListingOption::SharedStd140Uniforms),
            storage => storage == Storage::Buffer && self.has(ListingOption::SharedStd140Buffers),
        };
        is_wanted
            && matches!(qualifiers.packing, Some(Packing::Std140 | Packing::Shared))
            && self.ir.types.is_block(self.ir[id].ty)
    }

    fn visit(&mut self, root: ExprId) {
        let ir = self.ir;
        let mut pending = vec![root];
        while let Some(expr) = pending.pop() {
            match ir[expr].kind {
                ExprKind::Variable(id) if ir[id].qualifiers.storage.is_interface() => self.interface(id),
                ExprKind::Variable(id)
                    if ir[id].qualifiers.storage == Storage::Uniform && !ir.types.is_block(ir[id].ty) =>
                {
                    self.resource(id, &[], None, true)
                }
                ExprKind::Index(..) | ExprKind::Member(..) if self.access(expr, &mut pending) => {}
                _ => pending.extend(ir.operands(expr).rev()),
            }
        }
    }

    /// Lists the part of a resource that a chain of indices and members reads. Gives whether it is such a chain.
    fn access(&mut self, top: ExprId, pending: &mut Vec<ExprId>) -> bool {
        let ir = self.ir;
        let (mut steps, mut indices, mut elements, mut expr) = (Vec::new(), Vec::new(), None, top);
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

    /// Whether a type gets one entry: it is no structure, and has at most one dimension.
    fn is_basic(&self, ty: TypeId) -> bool {
        self.ir.types.struct_id(ty).is_none() && self.ir.types.dimensions(ty).count() < 2
    }

    fn suffix(&self, ty: TypeId) -> &'static str {
        if self.ir.types.is_array(ty) && self.has(ListingOption::BasicArraySuffix) { "[0]" } else { "" }
    }

    fn outer_size(&self, ty: TypeId) -> Option<u32> {
        let types = &self.ir.types;
        types.dimensions(ty).next().map(|length| types.count_of(length).unwrap_or(0))
    }

    fn resource(&mut self, id: VariableId, steps: &[Step], elements: Option<u32>, is_active: bool) {
        let variable = &self.ir[id];
        let block = self.ir.types.struct_of(variable.ty).filter(|it| it.block.is_some());
        let name = block.filter(|_| variable.name != Name::EMPTY).map_or(variable.name, |block| block.name);
        let part = Part {
            name: self.names.text(name).into(),
            ty: variable.ty,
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
        let (types, qualifiers) = (&self.ir.types, &self.ir[id].qualifiers);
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
        let index = self.sections[section as usize].len() as u32;
        let make = |lister: &Self| Entry {
            gl_type: u32::MAX,
            size: types.struct_of(ty).map_or(0, |block| Rules::of(qualifiers).offsets(types, &block.members).1),
            index: Some(index),
            binding: qualifiers.layout.get(Slot::Binding),
            members: Some(lister.count_members(ty, is_buffer && lister.has(ListingOption::StrictArraySuffix))),
            ..Entry::default()
        };
        self.entry(section, name, is_active, make).index.unwrap_or(0)
    }

    fn count_members(&self, ty: TypeId, first_elements_only: bool) -> u32 {
        let types = &self.ir.types;
        let Some(definition) = types.struct_of(ty) else { return 1 };
        definition.members.iter().fold(0, |sum: u32, member| {
            let repeats = if first_elements_only || types.struct_id(member.ty).is_none() {
                1
            } else {
                types.total_elements(member.ty)
            };
            sum.saturating_add(self.count_members(member.ty, false).saturating_mul(repeats))
        })
    }

    fn entry(
        &mut self,
        section: Section,
        name: String,
        is_active: bool,
        make: impl FnOnce(&Self) -> Entry,
    ) -> &mut Entry {
        let key = (section as u8, name);
        let place = self.places.get(&key).copied().unwrap_or_else(|| {
            let entry = Entry { name: key.1.clone(), ..make(self) };
            let entries = &mut self.sections[section as usize];
            entries.push(entry);
            self.places.insert(key, entries.len() - 1);
            entries.len() - 1
        });
        let entry = &mut self.sections[section as usize][place];
        entry.stages |= u32::from(is_active) << self.stage as u32;
        entry
    }

    fn member(&self, part: &Part, index: usize, offsets: &[u32]) -> Option<Part> {
        let member = self.ir.types.struct_of(part.ty)?.members.get(index)?;
        let dot = if part.name.is_empty() { "" } else { "." };
        Some(Part {
            name: [&part.name, dot, self.names.text(member.name)].concat(),
            ty: member.ty,
            rules: part.rules.within(member),
            offset: part.offset.map(|offset| offset.saturating_add(offsets[index])),
            binding: member.qualifiers.layout.get(Slot::Binding),
            top_level_stride: part.top_level_stride,
            is_top_level: self.ir.types.is_block(part.ty) && !part.is_past_variable_index,
            is_past_variable_index: part.is_past_variable_index,
        })
    }

    fn member_offsets(&self, part: &Part) -> Vec<u32> {
        let types = &self.ir.types;
        types.struct_of(part.ty).map(|it| part.rules.offsets(types, &it.members).0).unwrap_or_default()
    }

    fn stride(&self, part: &Part) -> u32 {
        let types = &self.ir.types;
        match part.offset {
            _ if types.is_block(part.ty) || !types.is_array(part.ty) => 0,
            Some(_) => part.rules.extent(types, part.ty).stride,
            None => loose_extent(types, part.ty).stride,
        }
    }

    /// Without an index, the element keeps the name and offset of the array.
    fn element(&self, part: &Part, index: Option<u32>, counts_as_top_level: bool) -> Part {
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
                Step::Member(index) => match self.member(&part, index as usize, &self.member_offsets(&part)) {
                    Some(member) => member,
                    None => return,
                },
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
        // glslang does not count the use of a whole structure, as in `S s = buffer.s;`, under these two options.
        let is_structure = matches!(self.ir.types[part.ty], Type::Struct(_)) && part.top_level_stride == 0;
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
        let make = |_: &Self| Entry {
            offset: part.offset,
            gl_type: gl_type(types, part.ty),
            size,
            index: usage.block,
            binding: part.binding,
            array_stride,
            top_level_stride: if part.top_level_stride == 0 { array_stride } else { part.top_level_stride },
            ..Entry::default()
        };
        let entry = self.entry(section, part.name.clone(), usage.is_active, make);
        if size > 1 {
            entry.size = entry.size.max(size);
        }
    }

    fn interface(&mut self, id: VariableId) {
        let (types, variable) = (&self.ir.types, &self.ir[id]);
        let section = match variable.qualifiers.storage {
            Storage::In if self.stage == self.ends.0 => Section::Inputs,
            Storage::Out if self.stage == self.ends.1 => Section::Outputs,
            _ => return,
        };
        let binding = variable.qualifiers.layout.get(Slot::Binding);
        let block = types.struct_of(variable.ty).filter(|it| it.block.is_some());
        let name = self.names.text(variable.name);
        match block {
            _ if !self.has(ListingOption::UnwrapIoBlocks) => {
                let name =
                    if name.is_empty() { format!("anon@{}", self.unnamed.get(&id).unwrap_or(&0)) } else { name.into() };
                self.interface_entry(section, name, variable.ty, binding);
            }
            Some(block) => {
                let name = if name.is_empty() { "" } else { self.names.text(block.name) };
                let is_arrayed = types.is_array(variable.ty);
                self.unwrap(
                    section,
                    name.into(),
                    types.element(variable.ty).filter(|_| is_arrayed).unwrap_or(variable.ty),
                );
            }
            None => self.unwrap(section, name.into(), variable.ty),
        }
    }

    fn unwrap(&mut self, section: Section, name: String, ty: TypeId) {
        let types = &self.ir.types;
        self.visits += 1;
        if self.visits > MOST_VISITS {
        } else if self.is_basic(ty) {
            self.interface_entry(section, name + self.suffix(ty), ty, None);
        } else if let (Some(size), Some(element)) = (self.outer_size(ty), types.element(ty)) {
            (0..size.clamp(1, MOST_VISITS)).for_each(|index| self.unwrap(section, format!("{name}[{index}]"), element));
        } else {
            let dot = if name.is_empty() { "" } else { "." };
            // `gl_in` and `gl_out` are listed with the members of every extension, unless they are redeclared.
            let is_whole = !name.is_empty() && types.struct_of(ty).is_some_and(|it| it.span.is_none());
            for member in types.struct_of(ty).into_iter().flat_map(|it| &it.members) {
                let own = self.names.text(member.name);
                let name = [&name, dot, own].concat();
                if !member.hidden || is_whole {
                    self.unwrap(section, name, member.ty);
                } else if matches!(own, "gl_Position" | "gl_PointSize" | "gl_ClipDistance" | "gl_CullDistance") {
                    // What a redeclaration of `gl_PerVertex` leaves out is still listed, without a type.
                    self.interface_entry(section, name + self.suffix(member.ty), TypeId::VOID, None);
                }
            }
        }
    }

    fn interface_entry(&mut self, section: Section, name: String, ty: TypeId, binding: Option<u32>) {
        let (gl_type, size) = (gl_type(&self.ir.types, ty), self.outer_size(ty).unwrap_or(1).max(1));
        self.entry(section, name, true, |_| Entry {
            offset: Some(0),
            gl_type,
            size,
            index: Some(0),
            binding,
            ..Entry::default()
        });
    }
}
