//! The entries of the listing, and their text.

use std::fmt::{self, Write};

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

/// By [`Section`].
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

/// One line of the listing. `None` is printed as -1.
#[derive(Default)]
pub struct Entry {
    pub subject: Option<Subject>,
    pub offset: Option<u32>,
    pub gl_type: u32,
    /// The bytes of a block, or the elements of a variable.
    pub size: u32,
    /// For a block, its place in its section. For a member, that of its block.
    pub index: Option<u32>,
    pub binding: Option<u32>,
    /// A bit for each stage that uses it.
    pub stages: u32,
    /// How many entries a block has with all its members listed.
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
        if let Some(members) = self.members {
            let _ = write!(text, ", numMembers {members}");
        }
        if self.array_stride != 0 {
            let _ = write!(text, ", arrayStride {}", self.array_stride);
        }
        if self.top_level_stride != 0 {
            let _ = write!(text, ", topLevelArrayStride {}", self.top_level_stride);
        }
        text.push('\n');
    }
}

/// A listing of active resources would be too long to make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ListingTooLong;

impl fmt::Display for ListingTooLong {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("there are too many active resources to list: over four million, counting each member and element")
    }
}

impl std::error::Error for ListingTooLong {}

/// Each section keeps its entries in the order of their first mention.
#[derive(Default)]
pub struct Table {
    sections: [Vec<(String, Entry)>; 6],
    places: FxHashMap<(u8, String), usize>,
    pub(super) is_truncated: bool,
}

impl Table {
    /// Fails if entries were left out.
    pub fn complete(self) -> Result<Table, ListingTooLong> {
        if self.is_truncated { Err(ListingTooLong) } else { Ok(self) }
    }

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
        self.sections[section as usize].iter_mut().map(|(_, entry)| entry)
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
            for (name, entry) in entries {
                entry.write(name, &mut text);
            }
            text.push('\n');
        }
        for unit in stages.iter().filter(|unit| unit.env.stage == Stage::Compute) {
            write_sizes("Local size", unit.layout.local_size, &mut text);
            write_sizes("Tile shading rate QCOM", unit.layout.tile_shading_rate, &mut text);
        }
        if self.is_truncated {
            let _ = writeln!(text, "ERROR: {ListingTooLong}");
        }
        text
    }
}

/// A line for each axis whose size is not 1, and after any of those an empty line.
fn write_sizes(title: &str, sizes: [Option<u32>; 3], text: &mut String) {
    let length = text.len();
    for (axis, size) in "XYZ".chars().zip(sizes) {
        if let Some(size) = size.filter(|&size| size != 1) {
            let _ = writeln!(text, "{title} {axis}: {size}");
        }
    }
    if text.len() > length {
        text.push('\n');
    }
}
