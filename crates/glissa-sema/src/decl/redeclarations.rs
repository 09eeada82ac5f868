//! Declaring again a variable that exists: a built-in one, or `invariant x;`.

use glissa_ir::{Flags, Length, Modes, Qualifiers, Slot, Storage, Type, TypeId, VariableId};
use glissa_language::{Builtin, BuiltinTraits, Extension, Limit, Stage};
use glissa_source::{Name, Span};
use glissa_syntax::tree::Ident;

use super::Declared;
use super::layout_table::StageItem;
use super::stage_layout::set_once;
use crate::checker::Checker;
use crate::scopes::Symbol;

impl Checker<'_> {
    fn is_redeclarable(&self, builtin: Builtin, span: Span) -> bool {
        let is_modern = if self.env.is_es() {
            self.env.version >= 320
                || self.any_on(&[Extension::EXT_shader_io_blocks, Extension::OES_shader_io_blocks], span)
        } else {
            self.env.version >= 130
        };
        match builtin {
            Builtin::TexCoord => !self.env.is_es(),
            Builtin::Position | Builtin::PointSize | Builtin::ClipVertex | Builtin::FogFragCoord => {
                !self.env.is_es()
                    && (130..=140).contains(&self.env.version)
                    && self.is_on(Extension::ARB_separate_shader_objects, span)
            }
            Builtin::FragDepth if self.env.is_es() => is_modern || self.is_on(Extension::EXT_conservative_depth, span),
            Builtin::FragDepth => self.env.version >= 420 || self.is_on(Extension::ARB_conservative_depth, span),
            Builtin::FragCoord => {
                is_modern
                    && (self.env.is_es()
                        || self.env.version >= 140
                        || self.is_on(Extension::ARB_fragment_coord_conventions, span))
            }
            Builtin::Color => is_modern && self.env.stage == Stage::Fragment,
            _ => is_modern && builtin.has(BuiltinTraits::REDECLARABLE),
        }
    }

    /// The type and qualifiers of a variable, or of a member of an unnamed block.
    fn type_and_qualifiers(&mut self, symbol: Symbol) -> Option<(VariableId, TypeId, &mut Qualifiers)> {
        match symbol {
            Symbol::Variable(id) => Some((id, self.ir[id].ty, &mut self.ir[id].qualifiers)),
            Symbol::Member(id, index) => {
                let block = self.ir.types.struct_id(self.ir[id].ty)?;
                let member = self.ir.types.structs[block].members.get_mut(index as usize)?;
                Some((id, member.ty, &mut member.qualifiers))
            }
            _ => None,
        }
    }

    /// Gives nothing if `name` is not a built-in variable that can be redeclared here.
    pub(super) fn redeclare_builtin(&mut self, name: Ident, ty: TypeId, declared: &Declared) -> Option<VariableId> {
        let (span, new) = (name.span, &declared.qualifiers);
        let builtin = Builtin::from_name(self.text(name.name))?;
        let symbol =
            (self.scopes.is_global() && self.is_redeclarable(builtin, span)).then(|| self.builtin(name.name))??;
        let (id, old_type, qualifiers) = self.type_and_qualifiers(symbol)?;
        let (old, is_color) = (*qualifiers, builtin.has(BuiltinTraits::COLOR));
        qualifiers.flags |=
            new.flags & (Flags::VIEWPORT_RELATIVE | if is_color { Flags::INTERPOLATION } else { Flags::empty() });
        new.layout
            .get(Slot::SecondaryViewOffset)
            .into_iter()
            .for_each(|offset| qualifiers.layout.set(Slot::SecondaryViewOffset, offset));
        if symbol == Symbol::Variable(id) {
            self.ir[id].span = span;
        }
        let is_first = !self.builtins.adopted.contains(&id);
        self.adopt_builtin(id);
        let changes_interpolation = !is_color
            && builtin != Builtin::Layer
            && (new.flags ^ old.flags).intersects(Flags::FLAT | Flags::NOPERSPECTIVE);

        rules!(self, BadRedeclaration, span;
            new.storage != old.storage
                || changes_interpolation
                || new.has(Flags::MEMORY | Flags::AUXILIARY) && self.env.stage != Stage::Mesh
                || new.layout.has_any(&[Slot::Location, Slot::ConstantId])
                => "a redeclaration cannot give `{builtin}` these qualifiers";
            builtin.has(BuiltinTraits::BEFORE_USE)
                && (if builtin == Builtin::FragDepth { !declared.stage.is_empty() } else { is_first })
                && self.ir[id].used
                && symbol == Symbol::Variable(id)
                => "`{builtin}` is redeclared after it was used";
            builtin == Builtin::Layer && !new.has(Flags::VIEWPORT_RELATIVE) && !new.layout.has(Slot::SecondaryViewOffset)
                => "`gl_Layer` is redeclared only to give it a layout";
            builtin == Builtin::SampleMask && declared.stage.is_empty()
                => "`gl_SampleMask` is redeclared only to give it a layout";
        );
        self.resize_builtin(builtin, old_type, ty, span);
        self.builtin_stage_items(builtin, declared, span);
        Some(id)
    }

    fn builtin_stage_items(&mut self, builtin: Builtin, declared: &Declared, span: Span) {
        let (conventions, layout) = (Modes::ORIGIN_UPPER_LEFT | Modes::PIXEL_CENTER_INTEGER, &mut self.unit.layout);
        let (before, mut stated, mut agrees, mut fits) = (layout.modes, Modes::empty(), true, true);
        for &(item, _) in &declared.stage {
            match (builtin, item) {
                (Builtin::FragCoord, StageItem::Mode(modes)) if conventions.contains(modes) => stated |= modes,
                (Builtin::SampleMask, StageItem::Mode(Modes::OVERRIDE_COVERAGE)) => stated |= Modes::OVERRIDE_COVERAGE,
                (Builtin::FragDepth, StageItem::Depth(depth)) => agrees &= set_once(&mut layout.depth, depth),
                (Builtin::FragStencilRefARB, StageItem::Stencil(stencil)) => {
                    agrees &= set_once(&mut layout.stencil, stencil)
                }
                _ => fits = false,
            }
        }
        layout.modes |= stated;
        if builtin == Builtin::FragCoord {
            layout.modes |= Modes::FRAG_COORD_REDECLARED;
            agrees &= !before.contains(Modes::FRAG_COORD_REDECLARED)
                || before & conventions == stated
                || self.env.is_vulkan();
        }
        rules!(self, BadRedeclaration, span;
            !fits => "this layout qualifier is not for `{builtin}`";
            !agrees => "every redeclaration of `{builtin}` must have the same layout";
        );
    }

    pub(super) fn resize_builtin(&mut self, builtin: Builtin, old: TypeId, new: TypeId, span: Span) {
        let (Type::Array(element, Length::Implicit(open)), Type::Array(new_element, length)) =
            (self.shape(old), self.shape(new))
        else {
            let resized = self.sized_like(new, old);
            let resized = self.sized_like(old, resized);
            return rules!(self, BadRedeclaration, span;
                !self.same_type(resized, new)
                    && !self.same_type(self.ir.types.innermost(old), self.ir.types.innermost(new))
                    || self.is_array(old) != self.is_array(new)
                    => "`{builtin}` is `{}`, and a redeclaration cannot change that", self.spell(old);
            );
        };
        let known = self.ir.types.implicit[open];
        let Some(count) = self.ir.types.count_of(length) else { return };
        rules!(self, BadRedeclaration, span;
            !self.same_type(element, new_element)
                => "`{builtin}` is `{}`, and a redeclaration cannot change that", self.spell(old);
            count < known.used || known.given.is_some_and(|given| given != length)
                => "this size does not fit how `{builtin}` is already sized or used";
        );
        self.check_builtin_size(builtin, count, span);
        self.ir.types.implicit[open].given.get_or_insert(length);
    }

    pub(crate) fn check_builtin_size(&mut self, builtin: Builtin, count: u32, span: Span) {
        let limit = match builtin {
            Builtin::SampleMask | Builtin::SampleMaskIn if self.env.is_es() => {
                return self.check_sample_mask_size(count, span);
            }
            Builtin::TexCoord => Limit::MaxTextureCoords,
            Builtin::ClipDistance => Limit::MaxClipDistances,
            Builtin::CullDistance => Limit::MaxCullDistances,
            _ => return,
        };
        rules!(self, LimitExceeded, span;
            i64::from(count) > self.limit(limit) => "`{builtin}` has at most gl_{} elements", limit.name();
        );
    }

    pub(crate) fn check_sample_mask_size(&mut self, count: u32, span: Span) {
        let words = self.sample_mask_words();
        rules!(self, LimitExceeded, span;
            i64::from(count) > words => "a sample mask has one bit for each of gl_MaxSamples samples";
        );
    }

    /// `invariant x;`, `precise x;` and `layout(constant_id = 1) gl_MaxDrawBuffers;`
    pub(super) fn requalify(&mut self, new: &Qualifiers, name: Ident) {
        let (span, symbol) = (name.span, self.lookup(name.name));
        if symbol.is_none() && new.has(Flags::BUFFER_REFERENCE) {
            return self.forward_reference(new, name);
        }
        let others = Flags::INTERPOLATION | Flags::AUXILIARY | Flags::MEMORY | Flags::LAYOUT;
        let mut layout = new.layout;
        layout.clear(Slot::ConstantId);
        let is_allowed = new.storage == Storage::Temporary
            && !new.has(others)
            && layout.is_empty()
            && new.packing.is_none()
            && new.order.is_none()
            && new.precision == glissa_ir::Precision::None;
        let Some((id, _, qualifiers)) = symbol.and_then(|symbol| self.type_and_qualifiers(symbol)) else {
            let text = self.text(name.name);
            let near = self.nearest(text, self.scopes.names().map(|name| self.text(name)));
            let problem = problem!(Undeclared, span, "there is no variable `{text}` to qualify");
            return self.report(problem.did_you_mean(span, near));
        };
        if !is_allowed {
            return error!(
                self,
                BadRedeclaration, span, "a variable that exists can only be made `invariant` or `precise`"
            );
        }
        if new.layout.has(Slot::ConstantId) && qualifiers.storage != Storage::Const {
            return;
        }
        qualifiers.flags |= new.flags;
        qualifiers.layout.overlay(&new.layout);
        // A limit such as `gl_MaxImageUnits` is in the module only if the shader reads it.
        if new.layout.has(Slot::ConstantId) && qualifiers.builtin != Some(Builtin::EnableOpacityMicromapEXT) {
            return;
        }
        let qualifiers = *qualifiers;
        self.check_invariant(&qualifiers, span);
        let is_late = match self.ir[id].name {
            Name::EMPTY => self.interface.is_member_used(name.name),
            _ => self.ir[id].used && qualifiers.storage.is_interface(),
        };
        rules!(self, BadRedeclaration, span; is_late => "`{}` is qualified after it was used", self.text(name.name););
        // Qualifying a member, as in `invariant gl_Position;`, does not put its block into the module.
        if self.is_builtin(id) && symbol == Some(Symbol::Variable(id)) {
            self.adopt_builtin(id);
        }
    }
}
