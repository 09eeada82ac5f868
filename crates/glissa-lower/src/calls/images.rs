//! The reading and writing of images and attachments.

use glissa_builtins::{Form, Traits};
use glissa_ir::Precision;
use glissa_language::{SamplerKind, Scalar};
use glissa_spirv::{Capability, Id, ImageFormat, ImageOperands, Op, StorageClass, Words};

use crate::calls::arguments::Arguments;
use crate::calls::textures::Optional;
use crate::calls::{Call, arguments, atomics, textures};
use crate::code::memory::Access;
use crate::code::{Code, memory};
use crate::interface::heaps;
use crate::module::Module;
use crate::module::marks::Marks;

/// The position of the format among the operands of `OpTypeImage`.
const IMAGE_FORMAT: usize = 6;

pub(super) fn image_access(code: &mut Code, call: Call, arguments: Arguments) -> Option<Id> {
    let output = call.has(Traits::SPARSE).then(|| call.arguments.len() - 1);
    let Arguments { sampler, flags, operands, .. } = arguments;
    // `take` gives the next argument if the function has one of that kind, so the calls follow GLSL's order.
    let mut rest = operands.ids[1..].iter().copied();
    let mut take = |present: bool| if present { rest.next() } else { None };
    let mut required = Words::from_slice(&[textures::image_of(code, operands.ids[0], call.arguments[0])]);
    if sampler.kind == SamplerKind::Subpass {
        // A subpass input is read at (0, 0), relative to the fragment.
        let zero = code.module.int(0);
        let pair = code.module.vector_of(Scalar::I32, 2);
        required.push(code.module.composite_constant(pair, &[zero, zero]));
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
        textures::extend_texels(code.input, sampler.scalar, &mut optional);
    }
    let is_write = op == Op::ImageWrite;
    if call.lowering.form == Form::Image {
        let access = if is_write { Access::Write } else { Access::Read };
        optional.add_memory(memory::texel_operands(&mut code.module, flags, Some(access)));
        if code.module.operand(code.module.type_of(required[0]), IMAGE_FORMAT) == ImageFormat::Unknown {
            code.module.capability(if is_write {
                Capability::StorageImageWriteWithoutFormat
            } else {
                Capability::StorageImageReadWithoutFormat
            });
        }
    }
    // The texel of a write, if there is one. The last argument of a sparse read is its output instead.
    required.extend(take(output.is_none()));
    let words = optional.after(&required);
    let ty = code.module.texel_type(call.expr.ty);
    let result = match output {
        Some(index) => Some(textures::sparse(code, op, ty, &words, operands.ids[index], Precision::None)),
        None if is_write => {
            code.effect(op, &words);
            None
        }
        None => Some(code.op(op, ty, &words)),
    };
    arguments::write_back(code, operands);
    result.map(|result| code.module.relax(result, call.expr.precision))
}

pub(super) fn image_atomic(code: &mut Code, call: Call, arguments: Arguments) -> Option<Id> {
    let Arguments { sampler, flags, ty: image_type, operands } = arguments;
    let ids = &operands.ids;
    // `OpImageTexelPointer` always takes a sample, which is 0 for an image that is not multisampled.
    let (sample, rest) = if sampler.multisample { (ids[2], &ids[3..]) } else { (code.module.uint(0), &ids[2..]) };
    let texel =
        if call.op() == Op::AtomicStore { code.module.type_of(rest[0]) } else { code.module.texel_type(call.expr.ty) };
    if code.input.unit.env.is_vulkan()
        && code.module.op(texel) != Op::TypeVector
        && !has_atomic_format(&code.module, image_type)
    {
        code.module.warn(call.expr.span, "Vulkan needs a format of one 32-bit or 64-bit channel for this");
    }
    let ty = code.module.pointer_type(StorageClass::Image, texel);
    let pointer = match code.module.class_of(ids[0]) {
        Op::TypeUntypedPointerKHR => heaps::heap_texel_pointer(code, image_type, &[ids[0], ids[1], sample]),
        _ => code.op(Op::ImageTexelPointer, ty, &[ids[0], ids[1], sample]),
    };
    code.module.mark_nonuniform(pointer, Marks::of(&code.input.ir[call.arguments[0]]).nonuniform);
    atomics::atomic(code, call, pointer, texel, rest, flags)
}

fn has_atomic_format(module: &Module, image_type: Id) -> bool {
    use ImageFormat as F;
    matches!(module.operands(image_type), [.., F::R32f | F::R32i | F::R32ui | F::R64i | F::R64ui])
}
