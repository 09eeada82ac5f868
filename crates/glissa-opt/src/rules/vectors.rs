//! Vectors that are put together from others. Each component is traced to its source, and the vector is then made from
//! the sources in one instruction, if that can be done.

use glissa_spirv::Op;

use crate::builder::Builder;
use crate::ir::{Inst, Operands, Value};

/// How far a component is traced.
const MOST_STEPS: usize = 16;

/// One component: a scalar, a component of a vector, both, or, if it is undefined, neither.
#[derive(Clone, Copy, Default)]
struct Lane {
    scalar: Value,
    vector: Value,
    index: u32,
}

type Lanes = smallvec::SmallVec<[Lane; 4]>;

fn lanes_of(b: &Builder, value: Value) -> usize {
    b.module.lanes(b.type_of(value))
}

fn of_scalar(b: &Builder, scalar: Value) -> Lane {
    match b.view(scalar) {
        (Op::Undef, _) => Lane::default(),
        (Op::CompositeExtract, &[vector, Value(index)]) if lanes_of(b, vector) > 1 => Lane { scalar, vector, index },
        _ => Lane { scalar, ..Lane::default() },
    }
}

fn trace(b: &mut Builder, mut vector: Value, mut index: u32) -> Lane {
    for _ in 0..MOST_STEPS {
        let (op, operands) = b.view(vector);
        let (mut parts, mut rest) = match (op, operands) {
            (Op::Undef, _) => return Lane::default(),
            _ if !vector.is_local() => {
                return Lane { scalar: b.module.member(vector, index).unwrap_or_default(), vector, index };
            }
            (Op::CompositeInsert, &[scalar, _, at]) if at.0 == index => return of_scalar(b, scalar),
            (Op::CompositeInsert, [_, base, _]) => (std::slice::from_ref(base), index),
            (Op::VectorShuffle, _) if let Some(pick) = operands.get(2 + index as usize) => (&operands[..2], pick.0),
            (Op::CompositeConstruct, parts) => (parts, index),
            _ => break,
        };
        while let [first, others @ ..] = parts
            && let count @ 1.. = lanes_of(b, *first) as u32
            && rest >= count
        {
            (parts, rest) = (others, rest - count);
        }
        match parts.first().map(|&part| (part, lanes_of(b, part))) {
            Some((scalar, 1)) => return of_scalar(b, scalar),
            Some((part, 2..)) => (vector, index) = (part, rest),
            _ => break,
        }
    }
    Lane { scalar: Value::NONE, vector, index }
}

pub fn extract(b: &mut Builder, inst: Inst, vector: Value, index: u32) -> Value {
    match trace(b, vector, index) {
        Lane { scalar, .. } if scalar.is_some() => scalar,
        Lane { vector: Value::NONE, .. } => b.module.undefined(inst.ty),
        Lane { vector, index, .. } => b.emit(inst, &[vector, Value(index)], 0),
    }
}

pub fn insert(b: &mut Builder, inst: Inst, scalar: Value, vector: Value, at: u32) -> Option<Value> {
    let count = b.module.lanes(inst.ty) as u32;
    let lane = |index| if index == at { of_scalar(b, scalar) } else { trace(b, vector, index) };
    let lanes = (0..count).map(lane).collect::<Lanes>();
    assemble(b, inst, &lanes)
}

pub fn construct(b: &mut Builder, inst: Inst, parts: &[Value]) -> Option<Value> {
    let mut lanes = Lanes::new();
    for &part in parts {
        match lanes_of(b, part) as u32 {
            0 => return None,
            1 => lanes.push(of_scalar(b, part)),
            count => (0..count).for_each(|index| lanes.push(trace(b, part, index))),
        }
    }
    assemble(b, inst, &lanes)
}

pub fn shuffle(b: &mut Builder, inst: Inst, operands: &[Value]) -> Option<Value> {
    let &[first, second, ref picks @ ..] = operands else { return None };
    let (split @ 2.., 2..) = (lanes_of(b, first) as u32, lanes_of(b, second)) else { return None };
    let lane = |&Value(pick): &Value| match pick {
        u32::MAX => Lane::default(),
        _ if pick < split => trace(b, first, pick),
        _ => trace(b, second, pick - split),
    };
    let lanes = picks.iter().map(lane).collect::<Lanes>();
    assemble(b, inst, &lanes)
}

/// An index that has turned out to be constant.
pub fn dynamic(b: &mut Builder, inst: Inst, operands: &[Value]) -> Option<Value> {
    let index = b.module.index(*operands.last()?).filter(|&index| (index as usize) < lanes_of(b, operands[0]))?;
    Some(match *operands {
        [vector, scalar, _] => {
            b.make(inst.becomes(Op::CompositeInsert).literals_from(2), &[scalar, vector, Value(index)])
        }
        _ => b.make(inst.becomes(Op::CompositeExtract).literals_from(1), &[operands[0], Value(index)]),
    })
}

fn assemble(b: &mut Builder, inst: Inst, lanes: &[Lane]) -> Option<Value> {
    if lanes.len() < 2 || lanes.len() != b.module.lanes(inst.ty) || !b.module.facts(inst.ty).layout.is_joinable {
        return None;
    }
    let is_undefined = |lane: &Lane| !lane.scalar.is_some() && !lane.vector.is_some();
    let Some(first) = lanes.iter().find(|lane| !is_undefined(lane)) else { return Some(b.module.undefined(inst.ty)) };
    let is_in_place =
        |(index, lane): (u32, &Lane)| is_undefined(lane) || (lane.vector, lane.index) == (first.vector, index);
    if first.vector.is_some() && b.type_of(first.vector) == inst.ty && (0..).zip(lanes).all(is_in_place) {
        return Some(first.vector);
    }
    if lanes.iter().all(|lane| is_undefined(lane) || b.module.is_constant(lane.scalar)) {
        let members: Operands = lanes.iter().map(|lane| if is_undefined(lane) { first } else { lane }.scalar).collect();
        return Some(b.module.composite(inst.ty, &members));
    }
    // An extraction that is left out here may become dead.
    let parts = as_parts(b, lanes);
    if parts.as_ref().is_none_or(|&(_, extractions)| extractions > 0)
        && let Some(operands) = as_shuffle(b, inst, lanes)
    {
        return Some(b.emit(inst.becomes(Op::VectorShuffle).literals_from(2), &operands, 0));
    }
    let (mut parts, _) = parts?;
    for part in parts.iter_mut().filter(|part| !part.is_some()) {
        *part = b.module.undefined(b.module.component_type(inst.ty));
    }
    Some(b.emit(inst.becomes(Op::CompositeConstruct), &parts, 0))
}

/// The operands of an `OpCompositeConstruct`, and how many of them are extractions.
fn as_parts(b: &Builder, mut lanes: &[Lane]) -> Option<(Operands, usize)> {
    let (mut parts, mut extractions) = (Operands::new(), 0);
    while let Some(first) = lanes.first() {
        let count = if first.vector.is_some() { lanes_of(b, first.vector) } else { 0 };
        let is_whole =
            |run: &[Lane]| (0..).zip(run).all(|(index, lane)| (lane.vector, lane.index) == (first.vector, index));
        if count > 1 && lanes.get(..count).is_some_and(is_whole) {
            parts.push(first.vector);
            lanes = &lanes[count..];
            continue;
        }
        if first.vector.is_some() && !first.scalar.is_some() {
            return None;
        }
        extractions += usize::from(first.vector.is_local());
        parts.push(first.scalar);
        lanes = &lanes[1..];
    }
    (parts.len() > 1).then_some((parts, extractions))
}

/// The operands of an `OpVectorShuffle`. Constant components make one of its two vectors.
fn as_shuffle(b: &mut Builder, inst: Inst, lanes: &[Lane]) -> Option<Operands> {
    let is_loose = |lane: &Lane| b.module.is_constant(lane.scalar) && !lane.vector.is_some();
    let mut sources = Operands::new();
    for lane in lanes {
        if lane.vector.is_some() && !sources.contains(&lane.vector) {
            sources.push(lane.vector);
        } else if lane.scalar.is_some() && !lane.vector.is_some() && !is_loose(lane) {
            return None;
        }
    }
    let filler = lanes.iter().find(|lane| is_loose(lane)).map(|lane| lane.scalar);
    if sources.len() + usize::from(filler.is_some()) > 2 || sources.iter().any(|&source| lanes_of(b, source) < 2) {
        return None;
    }
    if let Some(filler) = filler {
        let members: Operands = lanes.iter().map(|lane| if is_loose(lane) { lane.scalar } else { filler }).collect();
        sources.push(b.module.composite(inst.ty, &members));
    }
    let (first, second) = (*sources.first()?, *sources.last()?);
    let split = lanes_of(b, first) as u32;
    let pick = |(at, lane): (u32, &Lane)| match lane.vector {
        Value::NONE if lane.scalar.is_some() => split + at,
        Value::NONE => 0,
        vector => lane.index + if vector == first { 0 } else { split },
    };
    Some([first, second].into_iter().chain((0..).zip(lanes).map(pick).map(Value)).collect())
}
