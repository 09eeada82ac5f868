//! Declares global variables: buffers, and private and shared memory.

use std::fmt::Write;

use glissa_spirv::enumerants::{Decoration, StorageClass};
use glissa_ssa::{Shape, TypeId, VariableId};

use crate::bindings::{BindingKind, PUSH_CONSTANT_BINDING, Resource};
use crate::body::{Item, Place};
use crate::interface::Stage;
use crate::syntax::{Expr, Stmt};
use crate::usage::{BufferKind, buffer_kind};
use crate::writer::Writer;
use crate::{Result, lacks, sound};

/// No device has more. Within it, no array has more elements than browsers accept.
const MOST_SHARED_BYTES: u32 = 2 * 65535;

impl Writer<'_> {
    pub fn variable(&mut self, variable: VariableId) -> Result<Item> {
        if let Some(known) = self.variables.get(&variable) {
            return Ok(known.clone());
        }
        let item = match self.module[variable].class {
            _ if self.module[variable].content == TypeId::UNIT => {
                return lacks("untyped memory");
            }
            StorageClass::Input | StorageClass::Output => self.declare_stage_variable(variable)?,
            StorageClass::Private => Item::Place(self.declare_private(variable)?),
            StorageClass::Workgroup => Item::Place(self.declare_shared(variable)?),
            StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PushConstant => {
                Item::Place(self.declare_buffer(variable)?)
            }
            StorageClass::UniformConstant => Item::Handle(self.declare_handle(variable)?),
            class => return lacks(format_args!("memory of the kind `{class:?}`")),
        };
        self.variables.insert(variable, item.clone());
        Ok(item)
    }

    pub fn declare_private(&mut self, variable: VariableId) -> Result<Place> {
        let glissa_ssa::Variable { content, initializer, .. } = self.module[variable];
        let place = self.private(self.global_name(variable), content)?;
        if let Some(initializer) = initializer {
            let value = self.constant(initializer)?;
            self.interface.first.push(Stmt::Assign(place.expr.clone(), value));
        }
        Ok(place)
    }

    pub fn private(&mut self, name: String, ty: TypeId) -> Result<Place> {
        let type_name = self.type_name(ty)?;
        self.text.variables.extend(["var<private> ", &name, ": ", &type_name, ";\n"]);
        Ok(Place::plain(Expr::name(name), ty))
    }

    /// WGSL sets it to zero, which is also the only initializer that SPIR-V allows.
    fn declare_shared(&mut self, variable: VariableId) -> Result<Place> {
        let ty = self.module[variable].content;
        if self.module.is_decorated(ty, Decoration::Block) {
            return lacks("`shared` blocks, which overlap");
        }
        let stored = self.stored(ty, &self.usage.atomics_in(variable))?;
        if stored.size > MOST_SHARED_BYTES {
            return lacks(format_args!("shared memory of {} bytes", stored.size));
        }
        let name = self.global_name(variable);
        let type_name = match self.module[ty].shape {
            Shape::Array { length, .. } if self.resizable.contains(&ty) => {
                let (start, _default_length) = sound(stored.name.rsplit_once(", "))?;
                format!("{start}, {}>", self.override_length(&name, length)?)
            }
            _ => stored.name.clone(),
        };
        _ = writeln!(self.text.variables, "var<workgroup> {name}: {type_name};");
        Ok(Place::stored(Expr::name(name), ty, &stored))
    }

    fn declare_buffer(&mut self, variable: VariableId) -> Result<Place> {
        let ty = self.module[variable].content;
        if self.module[ty].shape != Shape::Struct {
            return lacks("arrays of buffers");
        }
        let stored = self.stored(ty, &self.usage.atomics_in(variable))?;
        let is_written = self.usage.is_written(variable);
        let is_vertex = self.stage == Stage::Vertex;
        let (space, kind) = match buffer_kind(self.module, variable) {
            _ if is_written && is_vertex => return lacks("writes to buffers in vertex shaders"),
            // An atomic load counts as a write, even from a `readonly` buffer.
            _ if is_written => ("storage, read_write", "storage"),
            BufferKind::Writable if !is_vertex => ("storage, read_write", "storage"),
            BufferKind::Uniform if stored.fits_uniform => ("uniform", "uniform"),
            // That includes a uniform block with a tighter layout than `std140`, which only a storage buffer may have.
            _ => ("storage, read", "read-only-storage"),
        };
        let [group, binding] = match self.module[variable].class {
            StorageClass::PushConstant => [0, PUSH_CONSTANT_BINDING],
            _ => self.binding_of(variable),
        };
        let name = self.global_name(variable);
        let kind = BindingKind::Buffer { ty: kind, min_binding_size: stored.size };
        self.bind(
            [group, binding],
            &format!("var<{space}>"),
            Resource { name: name.clone(), ty: stored.name.clone(), kind },
        )?;
        Ok(Place::stored(Expr::name(name), ty, &stored))
    }
}
