//! Structures, arrays and matrices, and pointers into them.

use glissa_spirv::Op;

use super::vectors;
use crate::builder::Builder;
use crate::ir::{Inst, Operands, Value, effects};

/// How many insertions an extraction looks past.
const MOST_STEPS: usize = 64;
/// A composite with at most this many members is built anew in place of an insertion.
const MOST_REBUILT: u32 = 4;

/// Chains of chains are joined, and constant indices all get one type.
pub fn access_chain(b: &mut Builder, inst: Inst, operands: &[Value]) -> Option<Value> {
    let (&base, indices) = operands.split_first()?;
    if indices.is_empty() {
        return Some(base).filter(|&base| b.type_of(base) == inst.ty);
    }
    let (op, mut chain) = match b.view(base) {
        (op, inner) if effects::is_access_chain(op) && inner.len() < MOST_STEPS => (op, joined(inner, &[])),
        _ => (inst.op, joined(&[base], &[])),
    };
    for &index in indices {
        chain.push(match b.module.index(index) {
            Some(number) if b.type_of(index) != b.module.index_type() => b.module.index_constant(number),
            _ => index,
        });
    }
    Some(b.emit(inst.becomes(if op == inst.op { op } else { Op::AccessChain }), &chain, 0))
}

pub fn copy(b: &mut Builder, inst: Inst, operands: &[Value]) -> Option<Value> {
    match (*operands.first()?, b.view(operands[0])) {
        (value, _) if b.type_of(value) == inst.ty => Some(value),
        (_, (Op::CopyLogical, &[value])) => Some(b.make(inst, &[value])),
        _ => None,
    }
}

fn extraction(inst: Inst, ty: Value) -> Inst {
    Inst { ty, ..inst.becomes(Op::CompositeExtract).literals_from(1) }
}

fn joined(first: &[Value], path: &[Value]) -> Operands {
    first.iter().chain(path).copied().collect()
}

/// Whether each operand of an `OpCompositeConstruct` is one member.
fn has_members(b: &Builder, ty: Value, operands: &[Value]) -> bool {
    // A long vector may be made of vectors, even of those with one component.
    let are_scalars = || operands.iter().all(|&operand| b.module.lanes(b.type_of(operand)) == 1);
    b.module.lanes(ty) == 0
        && b.module.member_count(ty) == Some(operands.len() as u32)
        && (b.module.global(ty).0.op != Op::TypeVector || are_scalars())
}

pub fn extract(b: &mut Builder, inst: Inst, operands: &[Value]) -> Option<Value> {
    let (&(mut composite), mut path) = operands.split_first()?;
    for _ in 0..MOST_STEPS {
        let Some((&Value(index), rest)) = path.split_first() else { return Some(composite) };
        let ty = b.type_of(composite);
        if b.module.lanes(ty) > 1 && rest.is_empty() && b.module.facts(ty).layout.is_joinable {
            return Some(vectors::extract(b, inst, composite, index));
        }
        (composite, path) = match b.view(composite) {
            _ if !composite.is_local() => match b.module.member(composite, index) {
                Some(member) => (member, rest),
                None => break,
            },
            (Op::CompositeConstruct, members) if has_members(b, ty, members) => (*members.get(index as usize)?, rest),
            (Op::CompositeInsert, &[part, _, ref at @ ..]) if let Some(rest) = path.strip_prefix(at) => (part, rest),
            (Op::CompositeInsert, &[_, base, ref at @ ..]) if !at.starts_with(path) => (base, path),
            // The two types differ only in their structures and arrays.
            (Op::CopyLogical, &[source]) if b.module.lanes(inst.ty) > 0 => (source, path),
            (Op::CompositeExtract, outer) if outer.len() < MOST_STEPS => {
                let operands = joined(outer, path);
                return Some(b.emit(inst, &operands, 0));
            }
            _ => break,
        };
    }
    Some(if path.is_empty() { composite } else { b.emit(inst, &joined(&[composite], path), 0) })
}

pub fn insert(b: &mut Builder, inst: Inst, operands: &[Value]) -> Option<Value> {
    let &[part, base, ref path @ ..] = operands else { return None };
    let (&Value(index), rest) = path.split_first()?;
    let member_type = b.module.member_type(inst.ty, index)?;
    if b.module.lanes(inst.ty) > 1 {
        return vectors::insert(b, inst, part, base, index).or_else(|| overwrite(b, inst, operands));
    }
    let count = b.module.member_count(inst.ty).filter(|&count| count <= MOST_REBUILT);
    let members: Option<Operands> = count.and_then(|count| match b.view(base) {
        (Op::CompositeConstruct, members) if has_members(b, inst.ty, members) => Some(members.into()),
        _ => (0..count).map(|index| b.module.member(base, index)).collect(),
    });
    let Some(mut members) = members else { return overwrite(b, inst, operands) };
    let member = &mut members[index as usize];
    *member =
        if rest.is_empty() { part } else { b.make(Inst { ty: member_type, ..inst }, &joined(&[part, *member], rest)) };
    Some(b.make(inst.becomes(Op::CompositeConstruct), &members))
}

/// An insertion that changes nothing, or that undoes the last.
fn overwrite(b: &mut Builder, inst: Inst, operands: &[Value]) -> Option<Value> {
    let &[part, base, ref path @ ..] = operands else { return None };
    match (b.view(part), b.view(base)) {
        ((Op::CompositeExtract, &[source, ref at @ ..]), _) if source == base && at == path => Some(base),
        (_, (Op::CompositeInsert, &[_, earlier, ref at @ ..])) if at.starts_with(path) => {
            Some(b.make(inst, &joined(&[part, earlier], path)))
        }
        _ => None,
    }
}

pub fn construct(b: &mut Builder, inst: Inst, members: &[Value]) -> Option<Value> {
    if b.module.lanes(inst.ty) > 1 {
        return vectors::construct(b, inst, members);
    }
    if !has_members(b, inst.ty, members) || !b.module.facts(inst.ty).layout.is_joinable {
        return None;
    }
    if members.iter().all(|&member| b.module.is_constant(member)) {
        return Some(b.module.composite(inst.ty, members));
    }
    if members.iter().all(|&member| b.module.is_undefined(member)) {
        return Some(b.module.undefined(inst.ty));
    }
    // Every member of one composite, in order.
    let (Op::CompositeExtract, &[ref whole @ .., _]) = b.view(members[0]) else { return None };
    let is_in_place = |(index, &member)| match b.view(member) {
        (Op::CompositeExtract, &[ref from @ .., Value(at)]) => from == whole && at == index,
        _ => false,
    };
    let (&source, path) = whole.split_first().filter(|_| (0..).zip(members).all(is_in_place))?;
    path.iter()
        .try_fold(b.type_of(source), |ty, index| b.module.member_type(ty, index.0))
        .filter(|&ty| ty == inst.ty)?;
    let operands = Operands::from_slice(whole);
    Some(b.make(extraction(inst, inst.ty), &operands))
}
