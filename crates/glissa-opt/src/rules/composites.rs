//! Structures, arrays and matrices, and pointers into them. A *path* is a list of literal indices.

use glissa_spirv::Op;
use glissa_ssa::{Inst, Literals, Shape, TypeId, Value, Values};

use super::vectors;
use crate::builder::{Builder, Parts};

/// How many instructions an extraction looks through, and how long a path may grow by joining.
const MOST_STEPS: usize = 64;
/// A composite with at most this many members is built anew in place of an insertion.
const MOST_REBUILT: u32 = 4;

/// A chain of a chain becomes one, and constant indices all get one type. So equal places get equal pointers.
pub fn access_chain(b: &mut Builder, mut inst: Inst, base: Value, indices: &[Value]) -> Option<Value> {
    if indices.is_empty() {
        return if b.type_of(base) == inst.ty { Some(base) } else { None };
    }
    let mut chain = Values::new();
    match b.parts(base) {
        Some(Parts { op: op @ (Op::AccessChain | Op::InBoundsAccessChain), operands, .. })
            if operands.len() < MOST_STEPS =>
        {
            chain.extend_from_slice(operands);
            // It is in bounds only if both parts say so.
            if inst.op != op {
                inst = inst.becomes(Op::AccessChain);
            }
        }
        _ => chain.push(base),
    }
    for &index in indices {
        chain.push(match b.module.index(index) {
            Some(number) if b.type_of(index) != b.module.index_type() => b.module.index_constant(number),
            _ => index,
        });
    }
    Some(b.emit(inst, &chain, &[]))
}

/// `OpCopyObject` and `OpCopyLogical`.
pub fn copy(b: &mut Builder, inst: Inst, source: Value) -> Option<Value> {
    if b.type_of(source) == inst.ty {
        return Some(source);
    }
    let &[original] = b.made_by(source, Op::CopyLogical)? else { return None };
    Some(b.make(inst, &[original]))
}

/// Whether the operands of an `OpCompositeConstruct` are one for each member. Short vectors have rules of their own.
fn are_members(b: &Builder, ty: TypeId, operands: &[Value]) -> bool {
    // A long vector may be made of vectors, even of those with one component.
    let is_vector = matches!(b.module[ty].shape, Shape::Vector { .. });
    b.module.components(ty) == 0
        && b.module.member_count(ty) == Some(operands.len() as u32)
        && (!is_vector || operands.iter().all(|&operand| b.components_of(operand) == 1))
}

/// Follows the path back through what built the composite, as far as that is known.
pub fn extract(b: &mut Builder, inst: Inst, mut composite: Value, mut path: &[u32]) -> Option<Value> {
    for _ in 0..MOST_STEPS {
        let Some((&index, rest)) = path.split_first() else { return Some(composite) };
        let ty = b.type_of(composite);
        if b.module.components(ty) > 1 && rest.is_empty() && b.module[ty].contents.allows_phi {
            return Some(vectors::extract(b, inst, composite, index));
        }
        if let Some(member) = b.module.member(composite, index) {
            composite = member;
            path = rest;
            continue;
        }
        let Some(Parts { op, operands, literals: their_path }) = b.parts(composite) else { break };
        (composite, path) = match (op, operands) {
            (Op::CompositeConstruct, members) if are_members(b, ty, members) => (*members.get(index as usize)?, rest),
            // It lies within what was inserted.
            (Op::CompositeInsert, &[part, _]) if let Some(within) = path.strip_prefix(their_path) => (part, within),
            // It lies apart from that.
            (Op::CompositeInsert, &[_, base]) if !their_path.starts_with(path) => (base, path),
            // The two types differ only in their structures and arrays.
            (Op::CopyLogical, &[source]) if b.module.components(inst.ty) > 0 => (source, path),
            (Op::CompositeExtract, &[whole]) if their_path.len() + 1 < MOST_STEPS => {
                let joined = glissa_spirv::joined(their_path, path);
                return Some(b.emit(inst, &[whole], &joined));
            }
            _ => break,
        };
    }
    Some(if path.is_empty() { composite } else { b.emit(inst, &[composite], path) })
}

pub fn insert(b: &mut Builder, inst: Inst, part: Value, base: Value, path: &[u32]) -> Option<Value> {
    let (&index, rest) = path.split_first()?;
    let member_type = b.module.member_type(inst.ty, index)?;
    if b.module.components(inst.ty) > 1 {
        return vectors::insert(b, inst, part, base, index).or_else(|| redundant_insert(b, inst, part, base, path));
    }
    let Some(mut members) = few_members(b, inst.ty, base) else { return redundant_insert(b, inst, part, base, path) };
    let member = &mut members[index as usize];
    *member = if rest.is_empty() { part } else { b.insert(inst.with_type(member_type), part, *member, rest) };
    Some(b.make(inst.becomes(Op::CompositeConstruct), &members))
}

/// The members of a small composite, if each has a value already.
fn few_members(b: &mut Builder, ty: TypeId, composite: Value) -> Option<Values> {
    let count = b.module.member_count(ty)?;
    match b.made_by(composite, Op::CompositeConstruct) {
        _ if count > MOST_REBUILT => None,
        Some(members) if are_members(b, ty, members) => Some(members.into()),
        _ => (0..count).map(|index| b.module.member(composite, index)).collect(),
    }
}

/// An insertion of what is there already, or one that overwrites all of the last.
fn redundant_insert(b: &mut Builder, inst: Inst, part: Value, base: Value, path: &[u32]) -> Option<Value> {
    if let Some(Parts { op: Op::CompositeExtract, operands, literals }) = b.parts(part)
        && operands == [base]
        && literals == path
    {
        return Some(base);
    }
    match b.parts(base)? {
        Parts { op: Op::CompositeInsert, operands: &[_, earlier], literals } if literals.starts_with(path) => {
            Some(b.insert(inst, part, earlier, path))
        }
        _ => None,
    }
}

pub fn construct(b: &mut Builder, inst: Inst, members: &[Value]) -> Option<Value> {
    if b.module.components(inst.ty) > 1 {
        return vectors::construct(b, inst, members);
    }
    if !are_members(b, inst.ty, members) || !b.module[inst.ty].contents.allows_phi {
        return None;
    }
    if members.iter().all(|&member| b.module.is_constant(member)) {
        return Some(b.module.composite(inst.ty, members));
    }
    if members.iter().all(|&member| b.module.is_undefined(member)) {
        return Some(b.module.undefined(inst.ty));
    }
    // A composite that is taken apart and put together again: `S(t.s.a, t.s.b)` is `t.s`.
    let (whole, path, _) = extraction_of(b, members[0])?;
    let is_in_place = |(index, &member)| extraction_of(b, member) == Some((whole, path, index));
    if !(0..).zip(members).all(is_in_place) || b.module.part_type(b.type_of(whole), path) != Some(inst.ty) {
        return None;
    }
    let path = Literals::from_slice(path);
    Some(b.extract(inst, whole, &path))
}

/// If a value is an extraction: what from, the path to the composite that it is a member of, and its index there.
fn extraction_of<'a>(b: &'a Builder, value: Value) -> Option<(Value, &'a [u32], u32)> {
    match b.parts(value)? {
        Parts { op: Op::CompositeExtract, operands: &[whole], literals: &[ref path @ .., index] } => {
            Some((whole, path, index))
        }
        _ => None,
    }
}
