//! The entries for inputs and outputs.

use glissa_ir::{Slot, Storage, TypeId, VariableId};

use super::table::{Declaration, Entry, Section, Subject};
use super::{Lister, ListingOption, MOST_VISITS};
use crate::quirks;
use crate::reflect::gl_types::gl_type;

impl Lister<'_> {
    pub(super) fn interface(&mut self, id: VariableId) {
        let types = &self.ir.types;
        let variable = &self.ir[id];
        let section = match variable.qualifiers.storage {
            Storage::In if self.stage == self.ends.0 => Section::Inputs,
            Storage::Out if self.stage == self.ends.1 => Section::Outputs,
            _ => return,
        };
        let binding = variable.qualifiers.layout.get(Slot::Binding);
        let block = types.struct_of(variable.ty).filter(|it| it.block.is_some());
        let name = self.names.text(variable.name);
        let whole = Subject::new(variable.ty, Declaration::Variable(id));
        match block {
            _ if !self.has(ListingOption::UnwrapIoBlocks) => {
                let name =
                    if name.is_empty() { format!("anon@{}", self.unnamed.get(&id).unwrap_or(&0)) } else { name.into() };
                self.interface_entry(section, name, whole, binding);
            }
            Some(block) => {
                let name = if name.is_empty() { "" } else { self.names.text(block.name) };
                let ty = types.element(variable.ty).unwrap_or(variable.ty);
                self.unwrap(section, name.into(), Subject { ty, ..whole });
            }
            None => self.unwrap(section, name.into(), whole),
        }
    }

    fn unwrap(&mut self, section: Section, name: String, subject: Subject) {
        let types = &self.ir.types;
        let ty = subject.ty;
        self.visits += 1;
        if self.visits > MOST_VISITS {
        } else if self.is_basic(ty) {
            self.interface_entry(section, name + self.suffix(ty), subject, None);
        } else if let (Some(size), Some(element)) = (self.outer_size(ty), types.element(ty)) {
            for index in 0..size.clamp(1, MOST_VISITS) {
                self.unwrap(section, format!("{name}[{index}]"), Subject { ty: element, ..subject });
            }
        } else if let Some(id) = types.struct_id(ty) {
            let dot = if name.is_empty() { "" } else { "." };
            // `gl_in` and `gl_out` are listed with the members of every extension, unless they are redeclared.
            let is_whole = !name.is_empty() && types[id].span.is_none();
            for (index, member) in types[id].members.iter().enumerate() {
                let part = Subject::new(member.ty, Declaration::Member(id, index));
                let name = [&name, dot, self.names.text(member.name)].concat();
                if !member.hidden || is_whole {
                    self.unwrap(section, name, part);
                } else if quirks::is_listed_though_left_out(member) {
                    self.interface_entry(
                        section,
                        name + self.suffix(member.ty),
                        Subject { ty: TypeId::VOID, ..part },
                        None,
                    );
                }
            }
        }
    }

    pub(super) fn interface_entry(&mut self, section: Section, name: String, subject: Subject, binding: Option<u32>) {
        let gl_type = gl_type(&self.ir.types, subject.ty);
        let size = self.outer_size(subject.ty).unwrap_or(1).max(1);
        let stage = self.stage_bit();
        let new = || Entry {
            subject: Some(subject),
            offset: Some(0),
            gl_type,
            size,
            index: Some(0),
            binding,
            ..Entry::default()
        };
        self.table.entry(section, name, new).stages |= stage;
    }
}
