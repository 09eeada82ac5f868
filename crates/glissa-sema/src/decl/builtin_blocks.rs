//! Redeclaring `gl_PerVertex` and the other built-in blocks.

use glissa_ir::{Flags, Length, Member, Modes, Qualifiers, Slot, Storage, Type, TypeId, VariableId};
use glissa_language::{Builtin, Stage};
use glissa_source::{Name, Span};
use glissa_syntax::tree::Block;

use crate::checker::Checker;
use crate::features;
use crate::scopes::Symbol;

impl Checker<'_> {
    fn builtin_block_named(&mut self, block: &Block, storage: Storage) -> Option<VariableId> {
        let is_passed_through = self.unit.layout.modes.contains(Modes::GEOMETRY_PASSTHROUGH) && storage == Storage::In;
        let name = match block.instance {
            None if is_passed_through => self.names.intern(Builtin::In.name()),
            instance => instance.unwrap_or(block.name).name,
        };
        let Symbol::Variable(id) = self.builtin(name)? else { return None };
        let definition = self.ir.types.struct_of(self.ir[id].ty)?;
        (definition.name == block.name.name && self.ir[id].qualifiers.storage == storage).then_some(id)
    }

    /// `dimensions` is `void`, or arrays of it.
    pub(super) fn redeclare_builtin_block(
        &mut self,
        block: &Block,
        mut qualifiers: Qualifiers,
        mut members: Vec<Member>,
        dimensions: TypeId,
    ) {
        let span = block.name.span;
        self.require(&features::BUILTIN_BLOCK, span);
        let found = self.builtin_block_named(block, qualifiers.storage);
        let Some((id, definition)) = found.and_then(|id| Some((id, self.ir.types.struct_id(self.ir[id].ty)?))) else {
            return error!(
                self,
                BadRedeclaration,
                span,
                "this stage has no built-in `{}` block of these names",
                qualifiers.storage.keyword()
            );
        };
        if !self.builtins.redeclared.insert(id)
            || self.ir[id].used
                && self.builtins.adopted.contains(&id)
                && (block.instance.is_none()
                    || !matches!(self.env.stage, Stage::TessControl | Stage::TessEvaluation)
                    || qualifiers.storage == Storage::Out)
        {
            return error!(self, BadRedeclaration, span, "a built-in block is redeclared once, before any use");
        }
        self.interface.note_elements_matter(id);
        self.adopt_builtin(id);
        let mut layout = self.interface.defaults(qualifiers.storage).layout;
        layout.overlay(&qualifiers.layout);
        qualifiers.layout = layout;
        self.assign_xfb_offsets(&mut qualifiers, &mut members);
        for new in &members {
            let known = self.ir.types[definition].members.iter().any(|old| old.name == new.name);
            rules!(self, BadRedeclaration, span;
                !known => "the built-in block has no member `{}`", self.text(new.name);
            );
        }
        for index in 0..self.ir.types[definition].members.len() {
            let mut old = self.ir.types[definition].members[index].clone();
            match members.iter().find(|new| new.name == old.name) {
                Some(new) => self.redeclare_member(&mut old, new, &qualifiers, span),
                None => old.hidden = true,
            }
            self.ir.types.structs[definition].members[index] = old;
        }
        let own = &mut self.ir[id].qualifiers;
        own.layout.overlay(&qualifiers.layout);
        own.flags |= qualifiers.flags & Flags::PASSTHROUGH;
        self.ir.types.structs[definition].block = Some(*own);
        if let (Some(buffer), Some(stride)) = (layout.get(Slot::XfbBuffer), layout.get(Slot::XfbStride)) {
            self.set_xfb_stride(buffer, stride, span);
        }
        if block.instance.is_some() {
            self.resize_builtin_block(id, dimensions, span);
        } else if self.is_array(self.ir[id].ty) {
            // `layout(passthrough) in gl_PerVertex { … };` is one vertex, without a name.
            self.interface.forget_io_array(id);
            (self.ir[id].name, self.ir[id].ty) = (Name::EMPTY, self.ir.types.innermost(self.ir[id].ty));
        }
    }

    fn resize_builtin_block(&mut self, id: VariableId, dimensions: TypeId, span: Span) {
        let [old, new] = [self.ir[id].ty, dimensions].map(|ty| self.ir.types.dimensions(ty).next());
        match (old, new) {
            (Some(Length::Implicit(_)), Some(Length::Implicit(_))) | (None, None) => {}
            (Some(Length::Implicit(open)), Some(length)) => {
                self.ir.types.implicit[open].given = Some(length);
                self.size_io_array(id, span);
            }
            (Some(_), Some(Length::Implicit(_))) => {}
            _ => {
                rules!(self, BadRedeclaration, span;
                    old != new => "a redeclaration cannot change the dimensions of a built-in block";
                )
            }
        }
    }

    fn redeclare_member(&mut self, old: &mut Member, new: &Member, block: &Qualifiers, block_span: Span) {
        let (Some(builtin), own) = (old.qualifiers.builtin, &new.qualifiers) else { return };
        let is_per_view = old.qualifiers.has(Flags::PER_VIEW);
        let [old_type, new_type] = [old.ty, new.ty]
            .map(|ty| self.ir.types.element(ty).filter(|_| is_per_view && self.is_array(ty)).unwrap_or(ty));
        // An index into a member of `gl_in` does not bind its later size.
        if let Type::Array(_, Length::Implicit(open)) = self.shape(old_type) {
            self.ir.types.implicit[open].used = 0;
        }
        self.resize_builtin(builtin, old_type, new_type, new.span);
        let differs = |slot| own.layout.has(slot) && own.layout.get(slot) != block.layout.get(slot);
        rules!(self, BadRedeclaration, new.span;
            own.has(Flags::MEMORY | Flags::PATCH)
                || own.packing.is_some()
                || own.order.is_some()
                || own.layout.has_any(&[Slot::Location, Slot::Offset, Slot::Align])
                || differs(Slot::XfbBuffer)
                || differs(Slot::Stream)
                || (own.flags ^ old.qualifiers.flags).intersects(Flags::PER_VIEW)
                => "a redeclaration cannot give `{builtin}` these qualifiers";
        );
        old.qualifiers.flags |=
            own.flags & (Flags::INTERPOLATION | Flags::CENTROID | Flags::SAMPLE | Flags::INVARIANT | Flags::PRECISE);
        old.qualifiers.layout.overlay(&own.layout);
        old.span = new.span;
        if let Some(buffer) =
            block.layout.get(Slot::XfbBuffer).filter(|_| own.layout.has_any(&[Slot::XfbOffset, Slot::XfbStride]))
        {
            old.qualifiers.layout.set(Slot::XfbBuffer, buffer);
            self.check_layout_of_type(new.ty, &old.qualifiers, block_span);
        }
    }
}
