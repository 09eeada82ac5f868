//! Declares textures and samplers.

use std::rc::Rc;

use glissa_spirv::Op;
use glissa_spirv::enumerants::{Dim, ImageFormat};
use glissa_ssa::{Opcode, TypeId, VariableId};

use crate::bindings::{BindingKind, Resource, SAMPLER_BINDING_OFFSET};
use crate::interface::Stage;
use crate::names::Names;
use crate::syntax::Expr;
use crate::types::Scalar;
use crate::usage::HandleUsage;
use crate::writer::Writer;
use crate::{Result, lacks, refuse, sound};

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

/// Those that one shader can both read and write with the feature `texture-formats-tier2`. Only `r32…` needs none.
const READ_WRITE_FORMATS: &str = "r8unorm r8uint r8sint r16uint r16sint r16float rgba8unorm rgba8uint rgba8sint \
    rgba16uint rgba16sint rgba16float rgba32uint rgba32sint rgba32float";

impl Texture {
    /// Its `GPUTextureViewDimension`.
    fn view_dimension(&self) -> Result<&'static str> {
        Ok(match (self.dim, self.is_arrayed) {
            (Dim::Dim1D, false) if !self.is_depth => "1d",
            (Dim::Dim1D, _) => return lacks("arrays of 1D textures, and no 1D shadow maps"),
            (Dim::Dim2D, true) if self.is_multisampled => return lacks("arrays of multisampled textures"),
            (Dim::Dim2D | Dim::SubpassData, false) => "2d",
            (Dim::Dim2D, true) => "2d-array",
            (Dim::Dim3D, false) => "3d",
            (Dim::Cube, _) if self.is_storage => return lacks("cube maps as storage images"),
            (Dim::Cube, false) => "cube",
            (Dim::Cube, true) => "cube-array",
            _ => return lacks(format_args!("textures of the kind `{:?}`", self.dim)),
        })
    }
}

impl Writer<'_> {
    pub fn declare_handle(&mut self, variable: VariableId) -> Result<Handle> {
        let usage = self.usage.of_handle(self.entry.function, variable.into());
        let ty = self.module[variable].content;
        let (handle, parts) = self.handle(self.global_name(variable), ty, usage, Names::global)?;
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
        claim: fn(&mut Names, &str) -> String,
    ) -> Result<(Handle, Vec<Resource>)> {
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
            let (ty, kind) = match usage {
                HandleUsage { is_compared: true, .. } => ("sampler_comparison", "comparison"),
                HandleUsage { must_not_filter: true, .. } => ("sampler", "non-filtering"),
                _ => ("sampler", "filtering"),
            };
            handle.sampler = Some(Expr::name(&name));
            parts.push(Resource { name, ty: ty.into(), kind: BindingKind::Sampler { ty: kind } });
        }
        Ok((handle, parts))
    }

    fn texture(&mut self, name: String, image: TypeId, usage: HandleUsage) -> Result<(Texture, Resource)> {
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
        let view_dimension = texture.view_dimension()?;
        let shape = view_dimension.replace('-', "_");
        let multisampled = if texture.is_multisampled { "multisampled_" } else { "" };
        let (ty, sample_type) = match texture.scalar {
            _ if texture.is_storage => {
                let (access, format) = self.storage_texture(&texture, ImageFormat(format), usage)?;
                let spelt = access.trim_end_matches("-only").replace('-', "_");
                let kind = BindingKind::StorageTexture { access, format, view_dimension };
                return Ok((
                    texture,
                    Resource { name, ty: format!("texture_storage_{shape}<{format}, {spelt}>"), kind },
                ));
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
        Ok((texture, Resource { name, ty, kind }))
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
                self.require("texture-formats-tier1");
                name
            }
            _ => return refuse("WebGPU must know the format of a storage image; state one, as in `layout(rgba8)`"),
        };
        if usage.is_read && usage.is_written && !name.starts_with("r32") {
            if !READ_WRITE_FORMATS.split(' ').any(|it| it == name) {
                return lacks(format_args!("way to both read and write an image of the format `{name}`"));
            }
            self.require("texture-formats-tier2");
        }
        let access = match (usage.is_read, usage.is_written) {
            (true, true) => "read-write",
            (false, true) => "write-only",
            (_, false) => "read-only",
        };
        Ok((access, name))
    }
}
