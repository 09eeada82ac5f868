//! Short vectors that are put together from others. Each component is traced to its source, and the vector is then made
//! from the sources in one instruction, if that can be done.

use glissa_spirv::Op;
use glissa_ssa::{Inst, Literals, Value, Values};
use smallvec::SmallVec;

use crate::builder::{Builder, Parts};

/// How many instructions a component is traced through.
const MOST_STEPS: usize = 16;
/// What `OpVectorShuffle` picks for a component that is undefined.
const UNDEFINED_PICK: u32 = u32::MAX;

/// Where one component can be had. It has both if it has been extracted, and neither if it is undefined.
#[derive(Clone, Copy, Default)]
struct Source {
    scalar: Option<Value>,
    /// A vector, and the index in it.
    place: Option<(Value, u32)>,
}

type Sources = SmallVec<[Source; 4]>;

impl Source {
    fn is_undefined(&self) -> bool {
        self.scalar.is_none() && self.place.is_none()
    }

    fn vector(&self) -> Option<Value> {
        self.place.map(|(vector, _)| vector)
    }

    fn constant(&self, b: &Builder) -> Option<Value> {
        self.scalar.filter(|&scalar| b.module.is_constant(scalar))
    }

    /// The constant, if it does not come from a vector.
    fn loose_constant(&self, b: &Builder) -> Option<Value> {
        if self.place.is_none() { self.constant(b) } else { None }
    }
}

fn source_of_scalar(b: &Builder, scalar: Value) -> Source {
    match b.parts(scalar) {
        Some(Parts { op: Op::CompositeExtract, operands: &[vector], literals: &[index] })
            if b.components_of(vector) > 1 =>
        {
            Source { scalar: Some(scalar), place: Some((vector, index)) }
        }
        _ if b.module.is_undefined(scalar) => Source::default(),
        _ => Source { scalar: Some(scalar), place: None },
    }
}

/// Follows a component back through insertions, shuffles and constructors.
fn trace(b: &mut Builder, mut vector: Value, mut index: u32) -> Source {
    for _ in 0..MOST_STEPS {
        if b.module.is_undefined(vector) {
            return Source::default();
        }
        if !vector.is_inst() {
            return Source { scalar: b.module.member(vector, index), place: Some((vector, index)) };
        }
        let Some(Parts { op, operands, literals }) = b.parts(vector) else { break };
        // The component is at a place among all the components of some operands.
        let (parts, place) = match (op, operands) {
            (Op::CompositeInsert, &[scalar, _]) if literals == [index] => return source_of_scalar(b, scalar),
            (Op::CompositeInsert, [_, base]) if literals.len() == 1 => (std::slice::from_ref(base), index),
            (Op::VectorShuffle, _) if let Some(&pick) = literals.get(index as usize) => (operands, pick),
            (Op::CompositeConstruct, parts) => (parts, index),
            _ => break,
        };
        match part_at(b, parts, place) {
            Some((scalar, _)) if b.components_of(scalar) == 1 => return source_of_scalar(b, scalar),
            Some(place) => (vector, index) = place,
            None => break,
        }
    }
    Source { scalar: None, place: Some((vector, index)) }
}

/// Which of some scalars and short vectors holds the component at a place, and its index there.
fn part_at(b: &Builder, parts: &[Value], mut place: u32) -> Option<(Value, u32)> {
    for &part in parts {
        match b.components_of(part) as u32 {
            0 => return None,
            count if place < count => return Some((part, place)),
            count => place -= count,
        }
    }
    None
}

pub fn extract(b: &mut Builder, inst: Inst, vector: Value, index: u32) -> Value {
    match trace(b, vector, index) {
        Source { scalar: Some(scalar), .. } => scalar,
        Source { place: Some((vector, index)), .. } => b.emit(inst, &[vector], &[index]),
        _ => b.module.undefined(inst.ty),
    }
}

pub fn insert(b: &mut Builder, inst: Inst, scalar: Value, vector: Value, at: u32) -> Option<Value> {
    let mut sources = Sources::new();
    for index in 0..b.module.components(inst.ty) as u32 {
        sources.push(if index == at { source_of_scalar(b, scalar) } else { trace(b, vector, index) });
    }
    assemble(b, inst, &sources)
}

pub fn construct(b: &mut Builder, inst: Inst, parts: &[Value]) -> Option<Value> {
    let mut sources = Sources::new();
    for &part in parts {
        match b.components_of(part) as u32 {
            0 => return None,
            1 => sources.push(source_of_scalar(b, part)),
            count => sources.extend((0..count).map(|index| trace(b, part, index))),
        }
    }
    assemble(b, inst, &sources)
}

pub fn shuffle(b: &mut Builder, inst: Inst, first: Value, second: Value, picks: &[u32]) -> Option<Value> {
    let first_count = b.components_of(first) as u32;
    if first_count < 2 || b.components_of(second) < 2 {
        return None;
    }
    let mut sources = Sources::new();
    for &pick in picks {
        sources.push(match pick {
            UNDEFINED_PICK => Source::default(),
            _ if pick < first_count => trace(b, first, pick),
            _ => trace(b, second, pick - first_count),
        });
    }
    assemble(b, inst, &sources)
}

/// A run-time index into a short vector that has turned out to be a constant, and is in bounds.
pub fn constant_index(b: &Builder, vector: Value, index: Value) -> Option<u32> {
    b.module.index(index).filter(|&index| (index as usize) < b.components_of(vector))
}

/// The vector with these components, if it takes at most one instruction.
fn assemble(b: &mut Builder, inst: Inst, sources: &[Source]) -> Option<Value> {
    if sources.len() < 2 || sources.len() != b.module.components(inst.ty) || !b.module[inst.ty].contents.allows_phi {
        return None;
    }
    let Some(first) = sources.iter().find(|source| !source.is_undefined()) else {
        return Some(b.module.undefined(inst.ty));
    };

    // It is a vector that exists already.
    if let Some(vector) = first.vector()
        && b.type_of(vector) == inst.ty
        && (0..).zip(sources).all(|(index, source)| source.is_undefined() || source.place == Some((vector, index)))
    {
        return Some(vector);
    }

    // It is a constant. An undefined component may be any.
    let constant = |source: &Source| if source.is_undefined() { first.constant(b) } else { source.constant(b) };
    if sources.iter().all(|source| constant(source).is_some()) {
        let members: Values = sources.iter().filter_map(constant).collect();
        return Some(b.module.composite(inst.ty, &members));
    }

    // A shuffle is better than a constructor that needs extractions, since those may then be dead.
    let constructor = as_constructor(b, sources);
    if constructor.as_ref().is_none_or(|constructor| constructor.has_extractions)
        && let Some((vectors, picks)) = as_shuffle(b, inst, sources)
    {
        return Some(b.emit(inst.becomes(Op::VectorShuffle), &vectors, &picks));
    }
    let component_type = b.module.component_type(inst.ty);
    let parts: Values =
        constructor?.parts.iter().map(|part| part.unwrap_or_else(|| b.module.undefined(component_type))).collect();
    Some(b.emit(inst.becomes(Op::CompositeConstruct), &parts, &[]))
}

/// The operands of an `OpCompositeConstruct`.
#[derive(Default)]
struct Constructor {
    /// An undefined one is `None`.
    parts: SmallVec<[Option<Value>; 4]>,
    has_extractions: bool,
}

/// `None` if a component would have to be extracted first.
fn as_constructor(b: &Builder, mut sources: &[Source]) -> Option<Constructor> {
    let mut constructor = Constructor::default();
    while let Some(first) = sources.first() {
        // A run of components may be all of one vector.
        if let Some(vector) = first.vector()
            && let count @ 2.. = b.components_of(vector)
            && let Some((run, rest)) = sources.split_at_checked(count)
            && (0..).zip(run).all(|(index, source)| source.place == Some((vector, index)))
        {
            constructor.parts.push(Some(vector));
            sources = rest;
            continue;
        }
        if first.place.is_some() && first.scalar.is_none() {
            return None;
        }
        constructor.has_extractions |= first.vector().is_some_and(Value::is_inst);
        constructor.parts.push(first.scalar);
        sources = &sources[1..];
    }
    if constructor.parts.len() > 1 { Some(constructor) } else { None }
}

/// The two vectors and the picks of an `OpVectorShuffle`. Loose constants together make one of the vectors.
fn as_shuffle(b: &mut Builder, inst: Inst, sources: &[Source]) -> Option<([Value; 2], Literals)> {
    let mut vectors = Values::new();
    for source in sources {
        match source.vector() {
            Some(vector) if !vectors.contains(&vector) => vectors.push(vector),
            None if source.scalar.is_some() && source.loose_constant(b).is_none() => return None,
            _ => {}
        }
    }
    let any_constant = sources.iter().find_map(|source| source.loose_constant(b));
    if vectors.len() + usize::from(any_constant.is_some()) > 2
        || vectors.iter().any(|&vector| b.components_of(vector) < 2)
    {
        return None;
    }
    // Each constant stands at its own index in that vector. The other components are not picked.
    if let Some(filler) = any_constant {
        let members: Values = sources.iter().map(|source| source.loose_constant(b).unwrap_or(filler)).collect();
        vectors.push(b.module.composite(inst.ty, &members));
    }
    let first = *vectors.first()?;
    let second = *vectors.last()?;
    let first_count = b.components_of(first) as u32;
    let pick = |(own_index, source): (u32, &Source)| match (source.place, source.scalar) {
        (Some((vector, index)), _) if vector == first => index,
        // Only a damaged module has an index so far out of bounds.
        (Some((_, index)), _) => first_count.saturating_add(index),
        (None, Some(_)) => first_count + own_index,
        // Some drivers and translators do not take `UNDEFINED_PICK`.
        (None, None) => 0,
    };
    Some(([first, second], (0..).zip(sources).map(pick).collect()))
}
