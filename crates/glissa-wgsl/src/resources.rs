//! Declares global variables: buffers, textures, samplers, and private and shared memory.

use std::fmt::Write;
use std::rc::Rc;

use glissa_spirv::Op;
use glissa_spirv::enumerants::{Decoration, Dim, ImageFormat, StorageClass};
use glissa_ssa::{Opcode, Shape, TypeId, Value, VariableId};

use crate::body::{Item, Place};
use crate::interface::Stage;
use crate::syntax::Expr;
use crate::types::Scalar;
use crate::usage::{HandleUsage, storage_access};
use crate::writer::Writer;
use crate::{Result, lacks, refuse, sound};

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

/// A texture, a sampler or both.
#[derive(Clone, Default)]
pub struct Handle {
    pub texture: Option<Rc<Texture>>,
    pub sampler: Option<Expr>,
}

pub struct Texture {
    pub name: Expr,
    pub dim: Dim,
    pub is_arrayed: bool,
    pub is_multisampled: bool,
    pub is_depth: bool,
    pub is_storage: bool,
    pub scalar: Scalar,
}

/// One of the one or two variables or parameters that stand for a handle.
pub struct Part {
    pub name: String,
    pub ty: String,
    kind: BindingKind,
}

/// The formats that every device can store to.
const CORE_FORMATS: [(ImageFormat, &str); 16] = [
    (ImageFormat::Rgba32f, "rgba32float"),
    (ImageFormat::Rgba16f, "rgba16float"),
    (ImageFormat::Rg32f, "rg32float"),
    (ImageFormat::R32f, "r32float"),
    (ImageFormat::Rgba8, "rgba8unorm"),
    (ImageFormat::Rgba8Snorm, "rgba8snorm"),
    (ImageFormat::Rgba32i, "rgba32sint"),
    (ImageFormat::Rgba16i, "rgba16sint"),
    (ImageFormat::Rgba8i, "rgba8sint"),
    (ImageFormat::Rg32i, "rg32sint"),
    (ImageFormat::R32i, "r32sint"),
    (ImageFormat::Rgba32ui, "rgba32uint"),
    (ImageFormat::Rgba16ui, "rgba16uint"),
    (ImageFormat::Rgba8ui, "rgba8uint"),
    (ImageFormat::Rg32ui, "rg32uint"),
    (ImageFormat::R32ui, "r32uint"),
];

/// Those that need the feature `texture-formats-tier1`.
const OPTIONAL_FORMATS: [(ImageFormat, &str); 23] = [
    (ImageFormat::Rg16f, "rg16float"),
    (ImageFormat::R16f, "r16float"),
    (ImageFormat::R11fG11fB10f, "rg11b10ufloat"),
    (ImageFormat::Rgb10A2, "rgb10a2unorm"),
    (ImageFormat::Rgb10a2ui, "rgb10a2uint"),
    (ImageFormat::Rgba16, "rgba16unorm"),
    (ImageFormat::Rg16, "rg16unorm"),
    (ImageFormat::R16, "r16unorm"),
    (ImageFormat::Rg8, "rg8unorm"),
    (ImageFormat::R8, "r8unorm"),
    (ImageFormat::Rgba16Snorm, "rgba16snorm"),
    (ImageFormat::Rg16Snorm, "rg16snorm"),
    (ImageFormat::R16Snorm, "r16snorm"),
    (ImageFormat::Rg8Snorm, "rg8snorm"),
    (ImageFormat::R8Snorm, "r8snorm"),
    (ImageFormat::Rg16i, "rg16sint"),
    (ImageFormat::R16i, "r16sint"),
    (ImageFormat::Rg8i, "rg8sint"),
    (ImageFormat::R8i, "r8sint"),
    (ImageFormat::Rg16ui, "rg16uint"),
    (ImageFormat::R16ui, "r16uint"),
    (ImageFormat::Rg8ui, "rg8uint"),
    (ImageFormat::R8ui, "r8uint"),
];

impl Writer<'_> {
    pub fn variable(&mut self, variable: VariableId) -> Result<Item> {
        let key = Value::from(variable).key();
        if let Some(known) = self.variables.get(&key) {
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
        self.variables.insert(key, item.clone());
        Ok(item)
    }

    pub fn declare_private(&mut self, variable: VariableId) -> Result<Place> {
        let glissa_ssa::Variable { content, initializer, .. } = self.module[variable];
        let place = self.private(self.global_name(variable), content)?;
        if let Some(initializer) = initializer {
            let value = self.constant(initializer)?;
            self.interface.first.push(crate::syntax::Stmt::Assign(place.expr.clone(), value));
        }
        Ok(place)
    }

    pub fn private(&mut self, name: String, ty: TypeId) -> Result<Place> {
        let type_name = self.type_name(ty)?;
        _ = writeln!(self.text.variables, "var<private> {name}: {type_name};");
        Ok(Place::plain(Expr::name(name), ty))
    }

    /// WGSL sets it to zero, which is also the only initializer that SPIR-V allows.
    fn declare_shared(&mut self, variable: VariableId) -> Result<Place> {
        let ty = self.module[variable].content;
        if self.module.is_decorated(ty, Decoration::Block) {
            return lacks("`shared` blocks, which overlap");
        }
        let stored = self.stored(ty, &self.usage.atomics_in(variable))?;
        let name = self.global_name(variable);
        _ = writeln!(self.text.variables, "var<workgroup> {name}: {};", stored.name);
        Ok(Place::stored(Expr::name(name), ty, &stored))
    }

    fn declare_buffer(&mut self, variable: VariableId) -> Result<Place> {
        let ty = self.module[variable].content;
        if self.module[ty].shape != Shape::Struct {
            return lacks("arrays of buffers");
        }
        let stored = self.stored(ty, &self.usage.atomics_in(variable))?;
        let is_written = self.usage.is_written(variable);
        let (space, kind) = match storage_access(self.module, variable) {
            Some(_) if is_written && self.stage == Stage::Vertex => {
                return lacks("writes to buffers in vertex shaders");
            }
            Some(is_read_only) if is_written || !is_read_only && self.stage != Stage::Vertex => {
                ("storage, read_write", "storage")
            }
            None if stored.fits_uniform => ("uniform", "uniform"),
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
            Part { name: name.clone(), ty: stored.name.clone(), kind },
        )?;
        Ok(Place::stored(Expr::name(name), ty, &stored))
    }

    fn binding_of(&self, variable: VariableId) -> [u32; 2] {
        [Decoration::DescriptorSet, Decoration::Binding].map(|it| self.decoration(variable, None, it).unwrap_or(0))
    }

    fn bind(&mut self, [group, binding]: [u32; 2], keyword: &str, Part { name, ty, kind }: Part) -> Result<()> {
        /// WebGPU's `maxBindingsPerBindGroup`.
        const MOST_BINDINGS: u32 = 1000;
        if binding >= MOST_BINDINGS {
            return refuse(format!("`{name}` needs the binding {binding}, and WebGPU's are below {MOST_BINDINGS}"));
        }
        if let Some(other) = self.bindings.iter().find(|it| [it.group, it.binding] == [group, binding]) {
            return refuse(format!(
                "`{}` and `{name}` both need binding {binding} of set {group}, which WebGPU forbids",
                other.name
            ));
        }
        _ = writeln!(self.text.resources, "@group({group}) @binding({binding}) {keyword} {name}: {ty};");
        self.bindings.push(Binding { name, group, binding, visibility: self.stage as u32, kind });
        Ok(())
    }

    fn declare_handle(&mut self, variable: VariableId) -> Result<Handle> {
        let usage = self.usage.of_handle(self.entry.function, variable.into());
        let ty = self.module[variable].content;
        let (handle, parts) = self.handle(self.global_name(variable), ty, usage, crate::names::Names::global)?;
        let [group, binding] = self.binding_of(variable);
        for (part, offset) in parts.into_iter().zip([0, SAMPLER_BINDING_OFFSET]) {
            self.bind([group, binding.saturating_add(offset)], "var", part)?;
        }
        Ok(handle)
    }

    /// Splits a variable or a parameter into a texture and a sampler. `claim` gives the second its name.
    pub fn handle(
        &mut self,
        name: String,
        ty: TypeId,
        usage: HandleUsage,
        claim: fn(&mut crate::names::Names, &str) -> String,
    ) -> Result<(Handle, Vec<Part>)> {
        let module = self.module;
        let (image, sampler) = match (module.declared(ty).op, module.element(ty)) {
            (Opcode::Core(Op::TypeImage), _) => (Some(ty), None),
            (Opcode::Core(Op::TypeSampler), _) => (None, Some(name.clone())),
            (Opcode::Core(Op::TypeSampledImage), image) => {
                (image, Some(claim(&mut self.names, &format!("{name}_sampler"))))
            }
            (Opcode::Core(Op::TypeAccelerationStructureKHR), _) => return lacks("ray tracing"),
            (Opcode::Core(Op::TypeArray | Op::TypeRuntimeArray), _) if module[ty].contents.has_handle => {
                return lacks("arrays of textures or samplers");
            }
            _ if module[ty].contents.has_handle => return lacks("textures or samplers in structures"),
            _ => return lacks("uniforms outside blocks"),
        };
        let mut handle = Handle::default();
        let mut parts = Vec::new();
        if let Some(image) = image {
            let (texture, part) = self.texture(name, image, usage)?;
            handle.texture = Some(Rc::new(texture));
            parts.push(part);
        }
        if let Some(name) = sampler {
            if usage.is_compared && usage.is_sampled {
                return lacks("sampler that serves both with and without comparison");
            }
            let (ty, kind) =
                if usage.is_compared { ("sampler_comparison", "comparison") } else { ("sampler", "filtering") };
            handle.sampler = Some(Expr::name(&name));
            parts.push(Part { name, ty: ty.into(), kind: BindingKind::Sampler { ty: kind } });
        }
        Ok((handle, parts))
    }

    fn texture(&mut self, name: String, image: TypeId, usage: HandleUsage) -> Result<(Texture, Part)> {
        /// The value of the operand `Sampled` for an image that is used without a sampler.
        const WITHOUT_SAMPLER: u32 = 2;
        let &[dim, _, arrayed, multisampled, sampled, format, ..] = self.module.literals_of(image) else {
            return sound(None);
        };
        let dim = Dim(dim);
        let texture = Texture {
            name: Expr::name(&name),
            dim,
            is_arrayed: arrayed != 0,
            is_multisampled: multisampled != 0,
            is_depth: usage.is_compared,
            is_storage: sampled == WITHOUT_SAMPLER && dim != Dim::SubpassData,
            scalar: self.numeric(sound(self.module.element(image))?)?.scalar,
        };
        let view_dimension = match (dim, texture.is_arrayed) {
            (Dim::Dim1D, false) if !texture.is_depth => "1d",
            (Dim::Dim1D, _) => return lacks("arrays of 1D textures, and no 1D shadow maps"),
            (Dim::Dim2D, true) if texture.is_multisampled => return lacks("arrays of multisampled textures"),
            (Dim::Dim2D | Dim::SubpassData, false) => "2d",
            (Dim::Dim2D, true) => "2d-array",
            (Dim::Dim3D, false) => "3d",
            (Dim::Cube, _) if texture.is_storage => return lacks("cube maps as storage images"),
            (Dim::Cube, false) => "cube",
            (Dim::Cube, true) => "cube-array",
            _ => return lacks(format_args!("textures of the kind `{dim:?}`")),
        };
        let shape = view_dimension.replace('-', "_");
        let multisampled = if texture.is_multisampled { "multisampled_" } else { "" };
        let (ty, sample_type) = match texture.scalar {
            _ if texture.is_storage => {
                let (access, format) = self.storage_texture(&texture, ImageFormat(format), usage)?;
                let spelt = access.trim_end_matches("-only").replace('-', "_");
                let kind = BindingKind::StorageTexture { access, format, view_dimension };
                return Ok((texture, Part { name, ty: format!("texture_storage_{shape}<{format}, {spelt}>"), kind }));
            }
            _ if texture.is_depth => (format!("texture_depth_{shape}"), "depth"),
            Scalar::F16 | Scalar::Bool => return lacks("textures that give 16-bit floats"),
            scalar => {
                let is_filtered = usage.is_sampled && !texture.is_multisampled;
                let sample_type = match scalar {
                    Scalar::I32 => "sint",
                    Scalar::U32 => "uint",
                    _ if is_filtered => "float",
                    _ => "unfilterable-float",
                };
                (format!("texture_{multisampled}{shape}<{}>", scalar.name()), sample_type)
            }
        };
        let kind = BindingKind::Texture { sample_type, view_dimension, multisampled: texture.is_multisampled };
        Ok((texture, Part { name, ty, kind }))
    }

    /// Gives the access and the format.
    fn storage_texture(
        &mut self,
        texture: &Texture,
        format: ImageFormat,
        usage: HandleUsage,
    ) -> Result<(&'static str, &'static str)> {
        if texture.is_multisampled {
            return lacks("multisampled storage images");
        }
        if usage.is_written && self.stage == Stage::Vertex {
            return lacks("writes to images in vertex shaders");
        }
        let find = |table: &[(ImageFormat, &'static str)]| table.iter().find(|row| row.0 == format).map(|row| row.1);
        let name = match (find(&CORE_FORMATS), find(&OPTIONAL_FORMATS)) {
            (Some(name), _) => name,
            (_, Some(name)) => {
                self.features.insert("texture-formats-tier1");
                name
            }
            _ => return refuse("WebGPU must know the format of a storage image; state one, as in `layout(rgba8)`"),
        };
        if usage.is_read && usage.is_written && !name.starts_with("r32") {
            self.features.insert("texture-formats-tier2");
        }
        let access = match (usage.is_read, usage.is_written) {
            (true, true) => "read-write",
            (false, true) => "write-only",
            (_, false) => "read-only",
        };
        Ok((access, name))
    }
}
