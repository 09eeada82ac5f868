//! Specialization constants, as `override`s.
//!
//! WGSL lets an `override` give the length only of a whole `var<workgroup>`. A constant that any other array depends on
//! is frozen: it becomes a `const` with its default.

use std::fmt::Write;

use glissa_spirv::Op;
use glissa_spirv::enumerants::{Decoration, StorageClass};
use glissa_ssa::{Functions, Shape, TypeId, Value};
use rustc_hash::FxHashSet;

use crate::syntax::Expr;
use crate::types::Numeric;
use crate::writer::Writer;
use crate::{Result, lacks, sound};

const MOST_ID: u32 = 65535;

/// The default of an `override` that has to tell whether the pipeline has set it. No one is likely to choose this value.
const UNSET: u32 = 0x7e5e_7a17;

/// A specialization constant that has an id.
struct Setting {
    name: String,
    ty: Numeric,
    default: Expr,
}

impl Writer<'_> {
    /// Declares each specialization constant, used or not, since a pipeline may set only those that exist.
    pub fn declare_overrides(&mut self, functions: &Functions) -> Result<()> {
        let mut by_id = Vec::new();
        for &global in self.module.globals() {
            // One that WGSL cannot declare is refused where it is used.
            if let Some(id) = self.decoration(global, None, Decoration::SpecId)
                && self.scalar_constant(global).is_ok()
            {
                by_id.push((id, global));
            }
        }
        if by_id.is_empty() {
            return Ok(());
        }
        let frozen = self.find_frozen(functions);
        // Several constants may have one id, as `local_size_x_id = 0` and `constant_id = 0` do.
        by_id.sort_by_cached_key(|&(id, _)| id);
        for same_id in by_id.chunk_by(|a, b| a.0 == b.0) {
            let mut settings = Vec::new();
            for &(_, constant) in same_id {
                settings.push(self.setting(constant)?);
            }
            if same_id.iter().any(|(_, constant)| frozen.contains(constant)) {
                for Setting { name, ty, default } in settings {
                    _ = writeln!(self.text.constants, "const {name}: {ty} = {default}; // It gives an array its size.");
                }
            } else {
                self.declare_id(same_id[0].0, &settings)?;
            }
        }
        Ok(())
    }

    fn setting(&mut self, constant: Value) -> Result<Setting> {
        let name = self.global_name(constant);
        let default = self.scalar_constant(constant)?;
        if !default.is_constant {
            return lacks(format_args!("`override` like `{name}`, whose default is not finite"));
        }
        self.constants.insert(constant, Expr::constant(&name));
        Ok(Setting { name, ty: self.numeric(self.module.declared(constant).ty)?, default })
    }

    /// WGSL gives an id to one `override`, so the other constants with that id follow it.
    fn declare_id(&mut self, id: u32, settings: &[Setting]) -> Result<()> {
        let (first, others) = sound(settings.split_first())?;
        let Setting { name, ty, default } = first;
        if id > MOST_ID {
            return lacks(format_args!("`override` like `{name}`, with an id above {MOST_ID}"));
        }
        let text = &mut self.text.constants;
        if others.iter().all(|it| it.ty == *ty && it.default.text == default.text) {
            _ = writeln!(text, "@id({id}) override {name}: {ty} = {default};");
            for other in others {
                _ = writeln!(text, "override {}: {ty} = {name};", other.name);
            }
        } else if settings.iter().all(|it| it.ty.scalar.is_integer()) {
            let given = self.names.global(&format!("constant_{id}"));
            _ = writeln!(
                text,
                "@id({id}) override {given}: {ty} = {UNSET:#x}; // This default stands for \"not set\"."
            );
            for Setting { name, ty, default } in settings {
                _ = writeln!(text, "override {name}: {ty} = select({ty}({given}), {default}, {given} == {UNSET:#x});");
            }
        } else {
            return lacks(format_args!("way to give the id {id} to constants with different types or defaults"));
        }
        Ok(())
    }

    /// Chooses the arrays whose length a pipeline may set, and gives the constants that the others need.
    fn find_frozen(&mut self, functions: &Functions) -> FxHashSet<Value> {
        let module = self.module;
        let fixed = self.types_of_fixed_size(functions);
        let mut open = Vec::new();
        for ty in module.globals().iter().filter_map(|global| global.as_type()) {
            let Shape::Array { length, .. } = module[ty].shape else { continue };
            if module.is_constant(length) {
                continue;
            }
            if !fixed.contains(&ty) && self.default_value(length).is_ok() && self.is_spelt_as_override(length) {
                self.resizable.insert(ty);
            } else {
                open.push(length);
            }
        }
        let mut frozen = FxHashSet::default();
        while let Some(constant) = open.pop() {
            if !module.is_constant(constant) && frozen.insert(constant) {
                match self.extracted(constant) {
                    Some(member) => open.push(member),
                    None => open.extend(module.operands_of(constant)),
                }
            }
        }
        frozen
    }

    /// The types of values, of parts of other types, and of variables that are not shared.
    fn types_of_fixed_size(&self, functions: &Functions) -> FxHashSet<TypeId> {
        let module = self.module;
        let mut types = FxHashSet::default();
        for &global in module.globals() {
            match global.as_type() {
                Some(ty) if module.storage_class(ty) == Some(StorageClass::Workgroup) => {}
                Some(_) => types.extend(module.operands_of(global).iter().filter_map(|it| it.as_type())),
                None => _ = types.insert(module.declared(global).ty),
            }
        }
        for code in functions.values().map(|function| &function.body) {
            for (at, inst) in code.iter() {
                types.insert(inst.ty);
                if inst.op == Op::CopyMemory {
                    types.extend(code.operands(at).iter().filter_map(|&it| module.pointee(module.type_of(code, it))));
                }
            }
        }
        types
    }
}
