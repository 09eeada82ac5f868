//! Gives each resource its group and binding, and lists them as WebGPU's layouts want them.

use std::fmt::Write;

use glissa_spirv::enumerants::Decoration;
use glissa_ssa::VariableId;

use crate::writer::Writer;
use crate::{Result, refuse};

/// The sampler of a combined image sampler has the texture's group, and its binding plus this.
pub const SAMPLER_BINDING_OFFSET: u32 = 500;

/// The buffer that stands for the push constants has this binding, in group 0.
pub const PUSH_CONSTANT_BINDING: u32 = 499;

/// A resource that the WGSL declares.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Binding {
    /// The name of its variable in the WGSL.
    pub name: String,
    /// The descriptor set.
    pub group: u32,
    /// Its number within the group.
    pub binding: u32,
    /// The stage that uses it, as a bit of `GPUShaderStage`.
    pub visibility: u32,
    /// What it is.
    pub kind: BindingKind,
}

/// The layout of a binding. The names and the values of the fields are those of `GPUBindGroupLayoutEntry`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BindingKind {
    Buffer { ty: &'static str, min_binding_size: u32 },
    Sampler { ty: &'static str },
    Texture { sample_type: &'static str, view_dimension: &'static str, multisampled: bool },
    StorageTexture { access: &'static str, format: &'static str, view_dimension: &'static str },
}

/// A buffer, a texture or a sampler, as a variable or a parameter declares it.
pub struct Resource {
    pub name: String,
    pub ty: String,
    pub kind: BindingKind,
}

impl Writer<'_> {
    pub fn binding_of(&self, variable: VariableId) -> [u32; 2] {
        [Decoration::DescriptorSet, Decoration::Binding].map(|it| self.decoration(variable, None, it).unwrap_or(0))
    }

    pub fn bind(
        &mut self,
        [group, binding]: [u32; 2],
        keyword: &str,
        Resource { name, ty, kind }: Resource,
    ) -> Result<()> {
        /// WebGPU's `maxBindingsPerBindGroup`.
        const MOST_BINDINGS: u32 = 1000;
        if binding >= MOST_BINDINGS {
            return refuse(format_args!(
                "`{name}` needs the binding {binding}, and WebGPU's are below {MOST_BINDINGS}"
            ));
        }
        if let Some(other) = self.bindings.iter().find(|it| [it.group, it.binding] == [group, binding]) {
            return refuse(format_args!(
                "`{}` and `{name}` both need binding {binding} of set {group}, which WebGPU forbids",
                other.name
            ));
        }
        _ = writeln!(self.text.resources, "@group({group}) @binding({binding}) {keyword} {name}: {ty};");
        self.bindings.push(Binding { name, group, binding, visibility: self.stage as u32, kind });
        Ok(())
    }
}
