//! The entries for inputs and outputs.

use glissa_ir::{Slot, Storage, StructId, TypeId, VariableId};

use super::table::{Declaration, Entry, Section, Subject};
use super::{Lister, ListingOption};
use crate::linker::block_of;
use crate::quirks;
use crate::reflect::gl_types::gl_type;

impl Lister<'_> {
    pub(super) fn interface(&mut self, id: VariableId) {
        let types = &self.ir.types;
        let variable = &self.ir[id];
        let section = match variable.qualifiers.storage {
            Storage::In if self.stage == self.first_stage => Section::Inputs,
            Storage::Out if self.stage == self.last_stage => Section::Outputs,
            _ => return,
        };
        let binding = variable.qualifiers.layout.get(Slot::Binding);
        let name = self.names.text(variable.name);
        let whole = Subject::new(variable.ty, Declaration::Variable(id));
        match block_of(self.ir, id) {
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

    /// Lists each basic value within an input or output by itself.
    fn unwrap(&mut self, section: Section, name: String, subject: Subject) {
        let types = &self.ir.types;
        let ty = subject.ty;
        if !self.has_room_for(1) {
            return;
        }
        self.visits += 1;
        if self.is_basic(ty) {
            self.interface_entry(section, name + self.suffix(ty), subject, None);
        } else if let (Some(size), Some(element)) = (self.outer_size(ty), types.element(ty)) {
            let count = size.max(1);
            for index in 0..count {
                if !self.has_room_for(count - index) {
                    break;
                }
                self.unwrap(section, format!("{name}[{index}]"), Subject { ty: element, ..subject });
            }
        } else if let Some(id) = types.struct_id(ty) {
            self.unwrap_members(section, &name, id);
        }
    }

    fn unwrap_members(&mut self, section: Section, name: &str, id: StructId) {
        let definition = &self.ir.types[id];
        // `gl_in` and `gl_out` are listed with the members of every extension, unless they are redeclared.
        let is_whole = !name.is_empty() && definition.span.is_none();
        for (index, member) in definition.members.iter().enumerate() {
            let part = Subject::new(member.ty, Declaration::Member(id, index));
            let name = self.member_name(name, member);
            if !member.hidden || is_whole {
                self.unwrap(section, name, part);
            } else if quirks::is_listed_though_left_out(member) {
                let typeless = Subject { ty: TypeId::VOID, ..part };
                self.interface_entry(section, name + self.suffix(member.ty), typeless, None);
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
