//! Making composites, and taking them apart.

use glissa_spirv::Op;
use glissa_spirv::enumerants::Capability;

use super::is_only_for_storage;
use super::patterns::{self, BOOLS, SAME};
use crate::check::{Check, Outcome};
use crate::module::Type;
use crate::options::Relaxation;

/// The most indices of `OpCompositeExtract` and `OpCompositeInsert`.
const MOST_INDICES: usize = 255;

pub fn construct(c: &Check) -> Outcome {
    let ty = c.result_type();
    require!(c, !is_only_for_storage(c, ty), "the type is only for storage");
    if !ty.is_vector() {
        return one_value_for_each_part(c);
    }
    let mut count = 0u32;
    // The length of a vector may be a specialization constant.
    let mut is_open = false;
    for &id in c.inst.operands {
        let part = c.type_of(id);
        let fits = part.is_scalar_or_vector() && part.element == ty.element;
        require!(c, fits, "%{id} must be a scalar or a vector of the result's component type");
        count = count.saturating_add(part.count);
        is_open |= part.count == 0;
    }
    require!(
        c,
        ty.op == Op::TypeVectorIdEXT || ty.count == 1 || c.has_operand(1),
        "a vector is made of at least two values"
    );
    require!(c, is_open || ty.may_have(count), "the vector has {} components", ty.count);
    Ok(())
}

pub fn one_value_for_each_part(c: &Check) -> Outcome {
    let ty = c.result_type();
    let values = c.inst.operands;
    let count = if ty.is_cooperative_matrix() { 1 } else { ty.count };
    require!(c, is_composite(ty), "the result must be a composite");
    let is_open = ty.has_unknown_count() && !ty.is_cooperative_matrix();
    require!(c, is_open || values.len() == count as usize, "the number of values must be {count}");
    let members = c.members(ty);
    for (index, &value) in values.iter().enumerate() {
        let wanted = members.get(index).copied().unwrap_or(ty.element);
        require!(c, c.type_of(value).id == wanted, "%{value} must have the type %{wanted}");
    }
    Ok(())
}

pub fn one_value_for_all_parts(c: &Check) -> Outcome {
    let ty = c.result_type();
    require!(c, is_composite(ty) || ty.op == Op::TypeTensorARM, "the result must be a composite");
    let given = c.operand_type(0).id;
    let fits =
        if ty.op == Op::TypeStruct { c.members(ty).iter().all(|&member| member == given) } else { ty.element == given };
    require!(c, fits, "the value must have the type of each part");
    Ok(())
}

fn is_composite(ty: &Type) -> bool {
    ty.is_vector() || ty.is_cooperative_matrix() || matches!(ty.op, Op::TypeMatrix | Op::TypeArray | Op::TypeStruct)
}

/// The type of the part that literal indices lead to.
fn part<'a>(c: &Check<'a>, mut ty: &'a Type, indices: &[u32]) -> Outcome<&'a Type> {
    require!(c, (1..=MOST_INDICES).contains(&indices.len()), "the instruction takes 1 to {MOST_INDICES} indices");
    for &index in indices {
        require!(c, is_composite(ty) || ty.is_array(), "an index is left, and the type %{} has no parts", ty.id);
        require!(c, ty.has_unknown_count() || index < ty.count, "the type %{} has no part {index}", ty.id);
        ty = c.module.ty(c.members(ty).get(index as usize).copied().unwrap_or(ty.element));
    }
    Ok(ty)
}

pub fn extract(c: &Check) -> Outcome {
    let part = part(c, c.operand_type(0), c.operands_from(1))?;
    require!(c, part == c.result_type(), "the result must have the part's type, which is %{}", part.id);
    Ok(())
}

pub fn insert(c: &Check) -> Outcome {
    require!(c, c.operand_type(1) == c.result_type(), "the composite must have the result's type");
    let part = part(c, c.result_type(), c.operands_from(2))?;
    require!(c, part == c.operand_type(0), "the object must have the part's type, which is %{}", part.id);
    Ok(())
}

pub fn shuffle(c: &Check) -> Outcome {
    let ty = c.result_type();
    let components = c.operands_from(2);
    require!(
        c,
        ty.is_vector() && ty.may_have(components.len() as u32),
        "the result is a vector with a component for each index"
    );
    let sources = [c.operand_type(0), c.operand_type(1)];
    let are_alike = sources.iter().all(|source| source.is_vector() && source.element == ty.element);
    require!(c, are_alike, "both operands must be vectors of the result's component type");
    let count = sources[0].count.saturating_add(sources[1].count);
    let is_open = sources.iter().any(|source| source.count == 0);
    // The greatest number stands for an undefined component.
    let exists = |&index: &u32| index < count || index == u32::MAX;
    require!(c, is_open || components.iter().all(exists), "the two vectors have only {count} components");
    Ok(())
}

pub fn select(c: &Check) -> Outcome {
    let ty = c.result_type();
    if ty.is_image_or_sampler() {
        if !c.relaxes(Relaxation::BeforeHlslLegalization) {
            c.needs(Capability::BindlessTextureNV, "choosing an image or a sampler")?;
        }
    } else if !ty.is_scalar_or_vector() && !ty.is_pointer() {
        let is_allowed = matches!(ty.op, Op::TypeMatrix | Op::TypeArray | Op::TypeStruct) && c.is_at_least_spirv(1, 4);
        require!(c, is_allowed, "the result must be a scalar or a vector, or from SPIR-V 1.4 on a composite");
    }
    patterns::check(c, signature![patterns::NOTHING; BOOLS, SAME, SAME])?;
    let condition = c.operand_type(0);
    let fits = if condition.is_vector() {
        ty.is_vector() && ty.may_have(condition.count)
    } else {
        !ty.is_vector() || c.is_at_least_spirv(1, 4)
    };
    require!(c, fits, "the condition must have as many components as the result");
    Ok(())
}

pub fn logical_copy(c: &Check) -> Outcome {
    let source = c.operand_type(0);
    require!(c, source != c.result_type(), "the result must have another type than the operand");
    require!(c, c.match_logically(source, c.result_type()), "the two types must have the same parts");
    Ok(())
}
