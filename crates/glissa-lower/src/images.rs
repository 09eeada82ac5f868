//! Image types, and the reading and writing of images and attachments.

use glissa_builtins::{Form, Traits};
use glissa_language::{Dim, Format, Sampler, SamplerKind, Scalar, SpirvVersion};
use glissa_spirv::{Capability, Id, ImageFormat, ImageOperands, Op, StorageClass, Words};

use crate::Lowerer;
use crate::builtin_calls::Call;
use crate::emit::Marks;
use crate::memory::Access;
use crate::textures::{Arguments, Optional};
use crate::types::Context;

impl Lowerer<'_> {
    pub fn sampler_type(&mut self, sampler: Sampler, context: Context) -> Id {
        let Sampler { kind, scalar, dim, arrayed, shadow, multisample } = sampler;
        if kind == SamplerKind::Sampler {
            return self.sampler_type_described_anew();
        }
        let is_sampled = sampler.is_combined() || kind == SamplerKind::Texture;
        let format = context.format.map_or(ImageFormat::Unknown, Format::number);
        let shape = self.declare_image(sampler, format);
        let texel = self.scalar_type(scalar);

        let operands = [
            texel,
            shape,
            (shadow || context.is_depth).into(),
            arrayed.into(),
            multisample.into(),
            if is_sampled { 1 } else { 2 },
            format,
        ];
        let texture = if sampler.is_combined() { Sampler { kind: SamplerKind::Texture, ..sampler } } else { sampler };
        let image = self.image_type(Op::TypeImage, &operands, texture);
        // SPIR-V 1.6 has no sampled buffers.
        let stays_image = !sampler.is_combined() || dim == Dim::Buffer && self.version >= SpirvVersion::V1_6;
        if stays_image { image } else { self.image_type(Op::TypeSampledImage, &[image], sampler) }
    }

    fn image_type(&mut self, op: Op, operands: &[u32], described: Sampler) -> Id {
        self.module.find_type(op, operands).unwrap_or_else(|| {
            let id = self.module.intern_type(op, operands);
            self.debug_image_type(id, described);
            id
        })
    }

    /// Declares what an image type needs, and gives its `Dim`.
    fn declare_image(&mut self, sampler: Sampler, format: u32) -> u32 {
        let Sampler { kind, scalar, dim, arrayed, multisample, .. } = sampler;
        let is_sampled = sampler.is_combined() || kind == SamplerKind::Texture;
        let either = |sampled, storage| Some(if is_sampled { sampled } else { storage });
        let (shape, capability) = match (kind, dim) {
            (SamplerKind::Subpass, _) => (glissa_spirv::Dim::SubpassData, Some(Capability::InputAttachment)),
            (SamplerKind::Attachment, _) => (glissa_spirv::Dim::TileImageDataEXT, None),
            (_, Dim::D1) => (glissa_spirv::Dim::Dim1D, either(Capability::Sampled1D, Capability::Image1D)),
            (_, Dim::D2) => (glissa_spirv::Dim::Dim2D, None),
            (_, Dim::D3) => (glissa_spirv::Dim::Dim3D, None),
            (_, Dim::Cube) => (
                glissa_spirv::Dim::Cube,
                either(Capability::SampledCubeArray, Capability::ImageCubeArray).filter(|_| arrayed),
            ),
            (_, Dim::Rect) => (glissa_spirv::Dim::Rect, either(Capability::SampledRect, Capability::ImageRect)),
            (_, Dim::Buffer) => (glissa_spirv::Dim::Buffer, either(Capability::SampledBuffer, Capability::ImageBuffer)),
        };
        let is_multisample_image = kind == SamplerKind::Image && multisample;
        let extended = [
            ImageFormat::Rg32f..=ImageFormat::R8Snorm,
            ImageFormat::Rg32i..=ImageFormat::R8i,
            ImageFormat::Rgb10a2ui..=ImageFormat::R8ui,
        ];
        let is_extended = extended.iter().any(|formats| formats.contains(&format));
        let capabilities = [
            capability,
            is_multisample_image.then_some(Capability::StorageImageMultisample),
            (is_multisample_image && arrayed).then_some(Capability::ImageMSArray),
            is_extended.then_some(Capability::StorageImageExtendedFormats),
        ];
        capabilities.into_iter().flatten().for_each(|capability| self.module.capability(capability));
        match scalar {
            Scalar::F16 => self.require(Capability::Float16ImageAMD, "SPV_AMD_gpu_shader_half_float_fetch"),
            Scalar::I64 | Scalar::U64 => self.require(Capability::Int64ImageEXT, "SPV_EXT_shader_image_int64"),
            _ => {}
        }
        shape
    }

    pub fn image_access(&mut self, call: Call) -> Option<Id> {
        let output = call.has(Traits::SPARSE).then(|| call.arguments.len() - 1);
        let Arguments { sampler, flags, operands, .. } = self.texture_arguments(call, output);
        let mut rest = operands.ids[1..].iter().copied();
        let mut take = |present: bool| if present { rest.next() } else { None };
        let mut required = Words::from_slice(&[self.image_of(operands.ids[0], call.arguments[0])]);
        if sampler.kind == SamplerKind::Subpass {
            let (zero, pair) = (self.int(0), self.vector_of(Scalar::I32, 2));
            required.push(self.composite_constant(pair, &[zero, zero]));
        } else {
            required.extend(take(true));
        }
        let op = match call.lowering.form {
            Form::Subpass => Op::ImageRead,
            Form::Attachment => Op::ColorAttachmentReadEXT,
            _ => call.op(),
        };
        let mut optional = Optional::default();
        if matches!(call.lowering.form, Form::Image | Form::Subpass) {
            optional.add(ImageOperands::Sample, take(sampler.multisample));
            optional.add(ImageOperands::Lod, take(call.has(Traits::LOD)));
            self.extend_texels(sampler.scalar, &mut optional);
        }
        let is_write = op == Op::ImageWrite;
        if call.lowering.form == Form::Image {
            optional.add_memory(self.texel_operands(flags, Some(if is_write { Access::Write } else { Access::Read })));
            if self.operand_of(self.type_of(required[0]), 6) == ImageFormat::Unknown {
                self.module.capability(if is_write {
                    Capability::StorageImageWriteWithoutFormat
                } else {
                    Capability::StorageImageReadWithoutFormat
                });
            }
        }
        required.extend(take(output.is_none()));
        let (words, ty) = (optional.after(&required), self.result_type(call.expr));
        let result = match output {
            Some(index) => Some(self.sparse(op, ty, &words, operands.ids[index])),
            None if is_write => {
                self.effect(op, &words);
                None
            }
            None => Some(self.op(op, ty, &words)),
        };
        self.write_back(operands);
        result.map(|result| self.relax(result, call.expr.precision))
    }

    pub fn image_atomic(&mut self, call: Call) -> Option<Id> {
        let Arguments { sampler, flags, ty: image_type, operands } = self.texture_arguments(call, Some(0));
        let ids = &operands.ids;
        let (sample, rest) = if sampler.multisample { (ids[2], &ids[3..]) } else { (self.uint(0), &ids[2..]) };
        let texel = if call.op() == Op::AtomicStore { self.type_of(rest[0]) } else { self.result_type(call.expr) };
        let ty = self.pointer_type(StorageClass::Image, texel);
        let pointer = match self.class_of(ids[0]) {
            Op::TypeUntypedPointerKHR => self.heap_texel_pointer(image_type, &[ids[0], ids[1], sample]),
            _ => self.op(Op::ImageTexelPointer, ty, &[ids[0], ids[1], sample]),
        };
        self.mark_nonuniform(pointer, Marks::of(&self.ir[call.arguments[0]]).nonuniform);
        self.atomic(call, pointer, texel, rest, flags)
    }
}
