//! Copies the names and the decorations of an id into the module.

use glissa_spirv::view::{Annotation, Says};
use glissa_spirv::{Id, Op};

use super::Reader;
use crate::debug::Name;
use crate::error::{Error, Result};
use crate::{Decorated, DecorationOperands, Decorations, NamesId, Text, Value};

/// A decoration that still lacks its operands.
pub(super) struct Unresolved<'a> {
    /// Its place among all the module's decorations.
    entry: usize,
    ids: &'a [Id],
}

impl<'a> Reader<'a> {
    pub(super) fn read_annotations(&mut self, id: Id) -> (Decorations, Option<NamesId>) {
        let first_decoration = self.module.decoration_lists.entries.len();
        let first_name = self.module.debug.names.len();
        let mut flags = Decorations::NONE;
        for Annotation { op, member, says, operands, .. } in self.view.annotations(id) {
            let decoration = match says {
                Says::Name if self.options.strip_debug => continue,
                Says::Name => {
                    self.module.debug.names.push(Name { member, text: Text::from_words(operands) });
                    continue;
                }
                Says::Decoration(decoration) => decoration,
            };
            let entries = &mut self.module.decoration_lists.entries;
            let operands = match op {
                Op::Decorate
                    if let Some(&(flag, _)) = Decorations::FLAGS.iter().find(|&&(_, name)| name == decoration) =>
                {
                    flags = flags.with(flag);
                    continue;
                }
                Op::DecorateId | Op::MemberDecorateIdEXT => {
                    self.unresolved.push(Unresolved { entry: entries.len(), ids: operands });
                    DecorationOperands::Values(Vec::new())
                }
                Op::DecorateString | Op::MemberDecorateString => DecorationOperands::Text(Text::from_words(operands)),
                _ => DecorationOperands::Literals(operands.into()),
            };
            entries.push(Decorated { decoration, member, operands });
        }
        let decorations = self.module.decoration_lists.finish_list(flags, first_decoration);
        (decorations, self.module.debug.finish_names(first_name))
    }

    /// Gives the decorations that name ids their operands, now that all are defined.
    pub(super) fn resolve_decorations(&mut self) -> Result<()> {
        for Unresolved { entry, ids } in std::mem::take(&mut self.unresolved) {
            let globals: Result<Vec<Value>> = ids.iter().map(|&id| self.global(id)).collect();
            let globals = globals.map_err(|_| Error::Unsupported("has a decoration that names no global"))?;
            self.module.decoration_lists.entries[entry].operands = DecorationOperands::Values(globals);
        }
        Ok(())
    }
}
