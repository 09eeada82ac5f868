//! The entries of the listing, and their text.

use std::fmt::Write;

use glissa_ir::{Flags, StructId, TypeId, Unit, VariableId};
use glissa_language::Stage;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
pub enum Section {
    Uniforms,
    UniformBlocks,
    BufferVariables,
    BufferBlocks,
    Inputs,
    Outputs,
}

const TITLES: [&str; 6] =
    ["Uniform", "Uniform block", "Buffer variable", "Buffer block", "Pipeline input", "Pipeline output"];

/// The declaration that has an entry's qualifiers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Declaration {
    Variable(VariableId),
    Member(StructId, usize),
    /// An input that the shader has without naming it.
    Implicit,
}

/// What an entry stands for in the program.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Subject {
    /// That of the declaration, or of one of its elements.
    pub ty: TypeId,
    pub declaration: Declaration,
    /// The memory qualifiers, such as `readonly`, of what it lies in.
    pub inherited: Flags,
}

impl Subject {
    pub fn new(ty: TypeId, declaration: Declaration) -> Subject {
        Subject { ty, declaration, inherited: Flags::empty() }
    }
}

#[derive(Default)]
pub struct Entry {
    pub subject: Option<Subject>,
    pub offset: Option<u32>,
    pub gl_type: u32,
    pub size: u32,
    pub index: Option<u32>,
    pub binding: Option<u32>,
    pub stages: u32,
    pub members: Option<u32>,
    pub array_stride: u32,
    pub top_level_stride: u32,
}

impl Entry {
    fn write(&self, name: &str, text: &mut String) {
        let [offset, index, binding] = [self.offset, self.index, self.binding].map(|value| value.map_or(-1, i64::from));
        let Entry { gl_type, size, stages, .. } = self;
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

/// Each section keeps its entries in the order of their first mention.
#[derive(Default)]
pub struct Table {
    sections: [Vec<(String, Entry)>; 6],
    places: FxHashMap<(u8, String), usize>,
}

impl Table {
    /// The entry called `name`, which becomes `new` if there is none yet.
    pub fn entry(&mut self, section: Section, name: String, new: impl FnOnce() -> Entry) -> &mut Entry {
        let entries = &mut self.sections[section as usize];
        let place = *self.places.entry((section as u8, name)).or_insert_with_key(|(_, name)| {
            entries.push((name.clone(), new()));
            entries.len() - 1
        });
        &mut entries[place].1
    }

    pub fn entries(&mut self, section: Section) -> impl ExactSizeIterator<Item = &mut Entry> {
        self.sections[section as usize].iter_mut().map(|row| &mut row.1)
    }

    /// Each entry, with the number of its section and its name.
    pub fn rows(&self) -> impl Iterator<Item = (usize, &str, &Entry)> {
        let sections = self.sections.iter().enumerate();
        sections.flat_map(|(section, entries)| entries.iter().map(move |(name, entry)| (section, &**name, entry)))
    }

    pub fn text(&self, stages: &[Unit]) -> String {
        let mut text = String::new();
        for (title, entries) in TITLES.iter().zip(&self.sections) {
            let _ = writeln!(text, "{title} reflection:");
            entries.iter().for_each(|(name, entry)| entry.write(name, &mut text));
            text.push('\n');
        }
        for unit in stages.iter().filter(|unit| unit.env.stage == Stage::Compute) {
            let layout = &unit.layout;
            for (title, sizes) in
                [("Local size", layout.local_size), ("Tile shading rate QCOM", layout.tile_shading_rate)]
            {
                for (axis, size) in "XYZ".chars().zip(sizes) {
                    if let Some(size) = size.filter(|&size| size != 1) {
                        let _ = writeln!(text, "{title} {axis}: {size}");
                    }
                }
                if !text.ends_with("\n\n") {
                    text.push('\n');
                }
            }
        }
        text
    }
}
