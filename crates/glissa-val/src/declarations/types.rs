//! The declarations of types.

use glissa_spirv::enumerants::{Capability, Decoration, Dim, FPEncoding, ImageFormat, Scope, StorageClass};
use glissa_spirv::{Id, Op};
use rustc_hash::FxHashSet;

use crate::check::{Check, Outcome};
use crate::code::{Image, Usage};
use crate::module::{Contents, Scalar, Type};
use crate::options::{Limit, Relaxation};

/// The types that may be declared only once.
pub type Declared<'a> = FxHashSet<(Op, &'a [u32])>;

/// The capabilities that let a module declare a narrow type, for storage at least.
const STORAGE_8: [Capability; 4] = [
    Capability::StorageBuffer8BitAccess,
    Capability::UniformAndStorageBuffer8BitAccess,
    Capability::StoragePushConstant8,
    Capability::WorkgroupMemoryExplicitLayout8BitAccessKHR,
];
const STORAGE_16: [Capability; 5] = [
    Capability::StorageBuffer16BitAccess,
    Capability::UniformAndStorageBuffer16BitAccess,
    Capability::StoragePushConstant16,
    Capability::StorageInputOutput16,
    Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR,
];

const ENCODING_WIDTHS: [(FPEncoding, u32); 8] = [
    (FPEncoding::BFloat16KHR, 16),
    (FPEncoding::Float8E4M3EXT, 8),
    (FPEncoding::Float8E5M2EXT, 8),
    (FPEncoding::Float8UnsignedE8M0EXT, 8),
    (FPEncoding::MXInt8EXT, 8),
    (FPEncoding::Float6E2M3EXT, 6),
    (FPEncoding::Float6E3M2EXT, 6),
    (FPEncoding::Float4E2M1EXT, 4),
];

pub fn declaration<'a>(c: &Check<'a>, declared: &mut Declared<'a>) -> Outcome {
    let op = c.inst.op;
    let ty = c.ty(c.inst.id);
    if !(ty.is_array() || ty.is_pointer() || matches!(op, Op::TypeStruct | Op::TypeNodePayloadArrayAMDX)) {
        require!(c, declared.insert((op, c.inst.operands)), "the same type is declared earlier");
    }
    match op {
        Op::TypeInt => integer(c),
        Op::TypeFloat => float(c, ty),
        Op::TypeVector | Op::TypeVectorIdEXT => vector(c, ty),
        Op::TypeMatrix => {
            let column = c.element(ty);
            require!(
                c,
                column.op == Op::TypeVector && column.scalar == Scalar::Float,
                "a column is a vector of floats"
            );
            require!(c, (2..=4).contains(&ty.count), "a matrix has 2, 3 or 4 columns");
            Ok(())
        }
        Op::TypeArray | Op::TypeRuntimeArray => array(c, ty),
        Op::TypeStruct => structure(c, ty),
        Op::TypePointer | Op::TypeUntypedPointerKHR => pointer(c, ty),
        Op::TypeForwardPointer => forward_pointer(c),
        Op::TypeFunction => function(c),
        Op::TypeImage => image(c, ty),
        Op::TypeSampledImage => sampled_image(c),
        Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => cooperative_matrix(c, ty),
        Op::TypeTensorLayoutNV | Op::TypeTensorViewNV => tensor_addressing(c),
        Op::TypeTensorARM => tensor(c, ty),
        Op::TypeBufferEXT => {
            let is_buffer = matches!(StorageClass(c.operand(0)), StorageClass::Uniform | StorageClass::StorageBuffer);
            require!(c, is_buffer, "a buffer is in Uniform or StorageBuffer storage");
            Ok(())
        }
        _ => Ok(()),
    }
}

fn has_any(c: &Check, capabilities: &[Capability]) -> bool {
    capabilities.iter().any(|&capability| c.has(capability))
}

fn integer(c: &Check) -> Outcome {
    let width = c.operand(0);
    let signedness = c.operand(1);
    c.advise_if(width != 32, |c| {
        require!(c, signedness <= 1, "the signedness is 0 or 1");
        Ok(())
    })?;
    match width {
        32 => Ok(()),
        8 if has_any(c, &STORAGE_8) => Ok(()),
        8 => c.needs(Capability::Int8, "an integer of 8 bits"),
        16 if has_any(c, &STORAGE_16) || c.features.has_extension("SPV_AMD_gpu_shader_int16") => Ok(()),
        16 => c.needs(Capability::Int16, "an integer of 16 bits"),
        64 => c.needs(Capability::Int64, "an integer of 64 bits"),
        width => c.fail(format_args!("no integer has {width} bits")),
    }
}

fn float(c: &Check, ty: &Type) -> Outcome {
    if let Some(&(encoding, width)) = ENCODING_WIDTHS.iter().find(|&&(encoding, _)| Some(encoding) == ty.encoding) {
        require!(c, ty.width == width, "a float of {encoding:?} has {width} bits");
        return Ok(());
    }
    let has_amd_half = || {
        c.features.has_extension("SPV_AMD_gpu_shader_half_float")
            || c.features.has_extension("SPV_AMD_gpu_shader_half_float_fetch")
    };
    match ty.width {
        32 => Ok(()),
        16 if has_any(c, &STORAGE_16) || has_amd_half() => Ok(()),
        16 => c.needs(Capability::Float16, "a float of 16 bits"),
        64 => c.needs(Capability::Float64, "a float of 64 bits"),
        width => c.fail(format_args!("without an encoding, no float has {width} bits")),
    }
}

fn vector(c: &Check, ty: &Type) -> Outcome {
    require!(c, c.element(ty).is_scalar(), "a vector's components are scalars");
    if ty.op == Op::TypeVectorIdEXT {
        return positive_constant(c, c.operand(1), "the number of components");
    }
    let is_allowed = (2..=4).contains(&ty.count) || ty.count > 0 && c.has(Capability::LongVectorEXT);
    require!(c, vuid "None-12295", is_allowed, "a vector has 2, 3 or 4 components");
    Ok(())
}

fn positive_constant(c: &Check, id: Id, what: &str) -> Outcome {
    require!(c, c.is_constant(id) && c.type_of(id).op == Op::TypeInt, "{what} must be an integer constant");
    let is_unsigned = c.type_of(id).scalar == Scalar::Unsigned;
    // A great unsigned number of 64 bits reads as negative.
    let is_positive = |count| count > 0 || count < 0 && is_unsigned;
    require!(c, c.integer(id).is_none_or(is_positive), "{what} must be at least 1");
    Ok(())
}

fn array(c: &Check, ty: &Type) -> Outcome {
    let element = c.element(ty);
    require!(c, element.is_data(), "an array's element must be a type of data");
    vulkan!(c, "OpTypeRuntimeArray-04680", element.op != Op::TypeRuntimeArray, "an element cannot be a run-time array");
    if element.op == Op::TypeStruct && c.decorations.is_block(element.id) {
        require!(c, !c.decorations.has(ty.id, Decoration::ArrayStride), "an array of blocks has no ArrayStride");
    }
    if ty.op == Op::TypeArray {
        positive_constant(c, c.operand(1), "an array's length")?;
    }
    Ok(())
}

fn structure(c: &Check, ty: &Type) -> Outcome {
    let members = c.inst.operands;
    let most = c.options.limit(Limit::StructMembers);
    require!(c, members.len() <= most, "a structure has at most {most} members");
    let most = c.options.limit(Limit::StructDepth);
    // Only the first structure past the limit is reported, and not each that holds it.
    require!(c, ty.depth as usize != most + 1, "structures nest at most {most} deep");
    let is_block = c.decorations.is_block(ty.id);
    for (index, &id) in members.iter().enumerate() {
        let member = c.ty(id);
        require!(c, member.is_data(), "member {index} must have a type of data");
        let holds_built_ins = member.op == Op::TypeStruct && c.decorations.has_built_in_members(id);
        require!(c, !holds_built_ins, "a structure of built-in variables cannot be a member");
        require!(c, !(is_block && member.contains(Contents::BLOCK)), "a block cannot hold another block");
        if member.op == Op::TypeRuntimeArray {
            let vuid = "OpTypeRuntimeArray-04680";
            vulkan!(c, vuid, index + 1 == members.len(), "only the last member can be a run-time array");
            vulkan!(
                c,
                vuid,
                is_block || c.has(Capability::DescriptorHeapEXT),
                "only a block can hold a run-time array"
            );
        }
    }
    let built_ins = c.decorations.all(ty.id).iter().filter(|it| it.kind == Decoration::BuiltIn && it.member.is_some());
    let count = built_ins.count();
    require!(c, count == 0 || count >= members.len(), "either all members are built-in variables, or none");
    let may_be_opaque = c.relaxes(Relaxation::BeforeHlslLegalization)
        || has_any(c, &[Capability::BindlessTextureNV, Capability::DescriptorHeapEXT]);
    vulkan!(c, "None-04667", may_be_opaque || !ty.contains(Contents::OPAQUE), "a structure cannot hold an opaque type");
    Ok(())
}

fn pointer(c: &Check, ty: &Type) -> Outcome {
    use StorageClass as S;
    let storage = ty.storage;
    let is_foreign =
        matches!(storage, S::CrossWorkgroup | S::Generic | S::AtomicCounter) || storage >= S::CodeSectionINTEL;
    vulkan!(c, "None-04643", !is_foreign, "Vulkan has no storage class {storage:?}");
    if ty.op == Op::TypePointer {
        require!(c, c.element(ty).exists(), "a pointer must point to a type");
        return Ok(());
    }
    let is_buffer = matches!(storage, S::StorageBuffer | S::Uniform | S::PushConstant | S::PhysicalStorageBuffer);
    let is_allowed = is_buffer || matches!(storage, S::Image | S::UniformConstant | S::Workgroup);
    vulkan!(c, "OpTypeUntypedPointerKHR-11417", is_allowed, "an untyped pointer cannot point into {storage:?} storage");
    if storage == S::Workgroup && c.is_vulkan() {
        c.needs(Capability::WorkgroupMemoryExplicitLayoutKHR, "an untyped pointer into Workgroup storage")?;
    }
    Ok(())
}

fn forward_pointer(c: &Check) -> Outcome {
    let pointer = c.ty(c.operand(0));
    require!(c, pointer.op == Op::TypePointer, "%{} is no pointer type", c.operand(0));
    require!(c, pointer.storage.0 == c.operand(1), "the pointer type has another storage class");
    require!(c, c.element(pointer).op == Op::TypeStruct, "a forward pointer must point to a structure");
    let is_physical = pointer.storage == StorageClass::PhysicalStorageBuffer;
    vulkan!(
        c,
        "OpTypeForwardPointer-04711",
        is_physical,
        "a forward pointer points into PhysicalStorageBuffer storage"
    );
    Ok(())
}

fn function(c: &Check) -> Outcome {
    let result = c.ty(c.operand(0));
    require!(c, result.is_data() || result.op == Op::TypeVoid, "a function returns a type of data, or void");
    let parameters = c.operands_from(1);
    require!(c, parameters.iter().all(|&id| c.ty(id).is_data()), "a parameter must have a type of data");
    let most = c.options.limit(Limit::FunctionArguments);
    require!(c, parameters.len() <= most, "a function has at most {most} parameters");
    Ok(())
}

fn image(c: &Check, ty: &Type) -> Outcome {
    let Some(image) = Image::of(c, ty) else { return Ok(()) };
    let texel = image.texel;
    require!(c, texel.is_number() || texel.op == Op::TypeVoid, "the sampled type is a number, or void");
    let is_long = texel.op == Op::TypeInt && texel.width == 64;
    if is_long {
        c.needs(Capability::Int64ImageEXT, "an image of 64-bit integers")?;
    }
    vulkan!(
        c,
        "OpTypeImage-04656",
        texel.width == 32 || is_long,
        "the sampled type has 32 bits, or is a 64-bit integer"
    );
    let [depth, arrayed, multisampled] = [2, 3, 4].map(|index| c.operand(index));
    require!(c, depth <= 2, "Depth is 0, 1 or 2");
    require!(c, arrayed <= 1, "Arrayed is 0 or 1");
    require!(c, multisampled <= 1, "MS is 0 or 1");
    require!(c, image.usage != Usage::Invalid, "Sampled is 0, 1 or 2");
    vulkan!(c, "OpTypeImage-04657", image.usage != Usage::Unknown, "Sampled is 1 or 2");
    vulkan!(c, "OpTypeImage-09638", image.dim != Dim::Rect, "Vulkan has no rectangle images");
    if matches!(image.dim, Dim::SubpassData | Dim::TileImageDataEXT) {
        require!(c, image.usage == Usage::Storage, "an attachment has Sampled 2");
        require!(c, image.format == ImageFormat::Unknown, "an attachment has the format Unknown");
        vulkan!(c, "OpTypeImage-06214", !image.is_arrayed, "an attachment is not arrayed");
        require!(c, image.dim == Dim::SubpassData || depth == 0, "a tile image has Depth 0");
    } else if image.is_multisampled && image.usage == Usage::Storage {
        c.needs(Capability::StorageImageMultisample, "a multisampled storage image")?;
    }
    image_format(c, &image)
}

fn image_format(c: &Check, image: &Image) -> Outcome {
    let texel = image.texel;
    // The grammar lists the formats of floats first.
    let (scalar_is_float, width) = match image.format {
        ImageFormat::Unknown => return Ok(()),
        ImageFormat::R64i | ImageFormat::R64ui => (false, 64),
        format => (format <= ImageFormat::R8Snorm, 32),
    };
    let fits = (texel.op == Op::TypeFloat) == scalar_is_float && texel.width == width;
    vulkan!(c, "Image-04965", fits, "the sampled type does not suit the format {:?}", image.format);
    Ok(())
}

fn sampled_image(c: &Check) -> Outcome {
    let Some(image) = Image::of(c, c.ty(c.operand(0))) else {
        return c.fail(format_args!("the operand is no image type"));
    };
    require!(c, vuid "OpTypeSampledImage-06671", image.may_be_sampled(), "a storage image cannot be sampled");
    require!(c, image.dim != Dim::Buffer || !c.is_at_least_spirv(1, 6), "from SPIR-V 1.6 on, a buffer has no sampler");
    Ok(())
}

fn cooperative_matrix(c: &Check, ty: &Type) -> Outcome {
    let component = c.element(ty);
    require!(c, component.is_number(), "a cooperative matrix holds integers or floats");
    match component.encoding {
        Some(FPEncoding::BFloat16KHR) => c.needs(Capability::BFloat16CooperativeMatrixKHR, "this component type")?,
        Some(FPEncoding::Float8E4M3EXT | FPEncoding::Float8E5M2EXT) => {
            c.needs(Capability::Float8CooperativeMatrixEXT, "this component type")?;
        }
        _ => {}
    }
    let is_integer_constant = |&id: &Id| c.is_constant(id) && c.type_of(id).op == Op::TypeInt;
    require!(c, c.operands_from(1).iter().all(is_integer_constant), "the scope, sizes and use are integer constants");
    let scope = c.integer(c.operand(1)).map(|scope| Scope(scope as u32));
    let is_allowed = matches!(scope, None | Some(Scope::Workgroup | Scope::Subgroup));
    vulkan!(c, "Scope-12243", is_allowed, "a cooperative matrix has the scope Workgroup or Subgroup");
    Ok(())
}

/// The types of SPV_NV_tensor_addressing.
fn tensor_addressing(c: &Check) -> Outcome {
    require!(c, c.operand_type(0).is_int32(), "the number of dimensions is a 32-bit integer");
    let dimensions = c.integer(c.operand(0));
    require!(c, dimensions.is_none_or(|count| (1..=5).contains(&count)), "a tensor has 1 to 5 dimensions");
    if c.inst.op == Op::TypeTensorLayoutNV {
        require!(c, c.operand_type(1).is_int32(), "the clamp mode is a 32-bit integer");
        require!(c, c.integer(c.operand(1)).is_none_or(|mode| (0..=4).contains(&mode)), "there is no such clamp mode");
        return Ok(());
    }
    require!(c, c.operand_type(1).op == Op::TypeBool, "HasDimensions is a Boolean");
    let order = c.operands_from(2);
    require!(c, order.iter().all(|&id| c.type_of(id).is_int32()), "a permutation is made of 32-bit integers");
    require!(c, dimensions.is_none_or(|count| count == order.len() as i64), "a permutation names each dimension");
    let values: Option<Vec<i64>> = order.iter().map(|&id| c.integer(id)).collect();
    let is_permutation = |values: Vec<i64>| (0..values.len().min(5) as i64).all(|index| values.contains(&index));
    require!(c, values.is_none_or(is_permutation), "a permutation names each dimension once");
    Ok(())
}

fn tensor(c: &Check, ty: &Type) -> Outcome {
    require!(c, c.element(ty).is_scalar(), "a tensor holds scalars");
    if c.has_operand(1) {
        positive_constant(c, c.operand(1), "a tensor's rank")?;
    }
    if c.has_operand(2) {
        let shape = c.operand_type(2);
        let rank = c.integer(c.operand(1)).unwrap_or(0) as u32;
        let is_shape = shape.op == Op::TypeArray && c.element(shape).op == Op::TypeInt && shape.may_have(rank);
        require!(
            c,
            c.is_constant(c.operand(2)) && is_shape,
            "the shape is a constant with an integer for each dimension"
        );
    }
    Ok(())
}
