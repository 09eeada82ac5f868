//! The module being written, without regard to any function: its types, constants, capabilities and decorations.

pub mod constants;
mod faults;
pub mod marks;
pub mod narrow_numbers;
mod ordinary;
mod plain_types;
mod requirements;
pub mod shapes;
mod small_floats;

use std::cell::{Cell, OnceCell};
use std::ops::{Deref, DerefMut};

use glissa_source::{Diagnostic, Span};
use glissa_spirv::{Builder, Gives, Id, Op, Section};
use smallvec::SmallVec;

use crate::debug::DebugState;
use crate::input::Input;
use crate::module::shapes::Shapes;

/// A [`Builder`] that knows what the stage is compiled for.
pub struct Module<'a> {
    pub input: &'a Input<'a>,
    pub debug: DebugState,
    builder: Builder,
    shapes: Shapes,
    imports: SmallVec<[(&'a str, Id); 2]>,
    /// The first reason why there will be no module.
    error: OnceCell<Diagnostic>,
    /// What makes the module invalid, though drivers take it.
    warnings: Vec<(Span, &'static str)>,
    /// Where an internal error would be.
    statement: Span,
    /// Whether the ids have run out. From then on aggregates count as empty, so that the walk soon ends.
    is_exhausted: Cell<bool>,
}

impl Deref for Module<'_> {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        &self.builder
    }
}

impl DerefMut for Module<'_> {
    fn deref_mut(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl<'a> Module<'a> {
    pub fn new(input: &'a Input<'a>) -> Self {
        Module {
            input,
            debug: DebugState::default(),
            // The number of expressions gives an estimate of the ids, to size the builder's tables.
            builder: Builder::for_ids((input.unit.exprs.len() * 5 / 4).min(faults::MOST_IDS as usize)),
            shapes: Shapes::default(),
            imports: SmallVec::new(),
            error: OnceCell::new(),
            warnings: Vec::new(),
            statement: Span::NONE,
            is_exhausted: Cell::new(false),
        }
    }

    pub fn import(&mut self, name: &'a str) -> Id {
        if let Some(&(_, id)) = self.imports.iter().find(|import| import.0 == name) {
            return id;
        }
        let id = self.new_id();
        self.imports.push((name, id));
        id
    }

    /// Asks for another version of an instruction set, if `old` is imported.
    pub fn replace_import(&mut self, old: &str, new: &'a str) {
        if let Some(import) = self.imports.iter_mut().find(|import| import.0 == old) {
            import.0 = new;
        }
    }

    /// Writes the imports. This is done last, because `replace_import` may change their versions.
    pub fn write_imports(&mut self) {
        for (name, id) in std::mem::take(&mut self.imports) {
            self.add_text(Section::Imports, Op::ExtInstImport, Gives::Id(id), &[], name);
        }
    }

    pub fn name(&mut self, id: Id, name: &str) {
        self.add_text(Section::Names, Op::Name, Gives::Nothing, &[id], name);
    }

    pub fn name_member(&mut self, ty: Id, index: u32, name: &str) {
        self.add_text(Section::Names, Op::MemberName, Gives::Nothing, &[ty, index], name);
    }
}
