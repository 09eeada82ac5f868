//! The constants that checking has folded, made to fit their types.

use glissa_ir::{List, Type, TypeId, Value};
use glissa_language::Scalar;
use glissa_spirv::{Id, Op, Words};

use crate::module::Module;
use crate::walk::Walk;

/// A constant with more scalars than this is cached, because looking it up is cheaper than building it again.
const LARGE: usize = 16;

/// The large constants that were made, by their type and the address of their scalars.
pub type LargeConstants = rustc_hash::FxHashMap<(TypeId, *const Value), Id>;

/// The constant that a folded expression stands for. A large one is made once, however often it is named.
pub fn value(walk: &mut Walk, ty: TypeId, values: List<Value>) -> Id {
    let scalars = &walk.input.ir.values[values];
    if scalars.len() <= LARGE {
        return constant(walk, ty, &mut &*scalars);
    }
    if let Some(&known) = walk.type_cache.large_constants.get(&(ty, scalars.as_ptr())) {
        return known;
    }
    let id = constant(walk, ty, &mut &*scalars);
    if walk.code.module.is_constant(id) {
        walk.type_cache.large_constants.insert((ty, scalars.as_ptr()), id);
    }
    id
}

/// A constant of any type, from the front of its flattened scalars.
pub fn constant(walk: &mut Walk, ty: TypeId, values: &mut &[Value]) -> Id {
    let types = &walk.input.ir.types;

    if let Type::Scalar(scalar) = types[ty] {
        return next_scalar(&mut walk.code.module, scalar, values);
    }
    // The type takes its id before the constituents take theirs.
    let id = walk.ty(ty);
    let (element, count) = match types[ty] {
        Type::Struct(definition) => {
            let members: Words =
                types[definition].members.iter().map(|member| constant(walk, member.ty, values)).collect();
            return walk.code.module.composite_constant(id, &members);
        }
        Type::Reference(_) => {
            let address = next_scalar(&mut walk.code.module, Scalar::U64, values);
            return walk.code.op(Op::Bitcast, id, &[address]);
        }
        Type::CoopMatrix(matrix) => (TypeId::scalar(types.coop_matrices[matrix].scalar), 1),
        _ => match types.element(ty) {
            Some(element) => (element, walk.code.module.constituents(id)),
            None => return walk.code.module.intern(Op::ConstantNull, id, &[]),
        },
    };
    // A cooperative or long vector may have one value for all its lanes.
    let count = if walk.code.module.op(id) == Op::TypeVectorIdEXT && values.len() == 1 { 1 } else { count };
    let constituents: Words = (0..count).map(|_| constant(walk, element, values)).collect();
    walk.code.module.composite_constant(id, &constituents)
}

fn next_scalar(module: &mut Module, scalar: Scalar, values: &mut &[Value]) -> Id {
    let value = module.sure_or(values.split_off_first().copied(), Value::Int(0));
    module.scalar_constant(scalar, value)
}
