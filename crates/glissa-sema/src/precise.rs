//! Marks the arithmetic that feeds a `precise` variable, backwards through assignments and across statements.

use glissa_builtins::BuiltinFunction as F;
use glissa_ir::{
    BinaryOp, ExprFlags, ExprId, ExprKind, Flags, Ir, Stmt, StmtKind, Type, TypeId, Types, UnaryOp, Unit, VariableId,
};
use glissa_language::Scalar;
use rustc_hash::{FxHashMap, FxHashSet};

/// A variable and the members selected in it. Array elements and vector components are not told apart.
type Object = (VariableId, Vec<u32>);

/// The most paths to `precise` members that are followed for one type.
const MOST_PATHS: usize = 64;

struct Propagation<'a> {
    ir: &'a mut Ir,
    pending: Vec<Object>,
    seen: FxHashSet<Object>,
}

pub(crate) fn propagate(ir: &mut Ir, unit: &Unit) {
    let mut propagation = Propagation { ir, pending: Vec::new(), seen: FxHashSet::default() };
    let mut definitions: FxHashMap<VariableId, Vec<(ExprId, Vec<u32>)>> = FxHashMap::default();
    let mut members = FxHashMap::default();
    // First, index every assignment by the variable that it writes, and start from those with a `precise` target.
    for expr in unit.exprs.clone().map(ExprId::new) {
        if inherits_precise(propagation.ir, expr) {
            propagation.ir[expr].flags |= ExprFlags::NO_CONTRACTION;
        }
        let Some((object, is_precise)) =
            propagation.ir.assigned(expr).and_then(|target| object(propagation.ir, target))
        else {
            continue;
        };
        definitions.entry(object.0).or_default().push((expr, object.1.clone()));
        if is_precise {
            propagation.add(object);
        } else {
            for path in precise_members(&propagation.ir.types, propagation.ir[expr].ty, &mut members) {
                propagation.add((object.0, [object.1.as_slice(), &path].concat()));
            }
        }
    }
    // What a function with a `precise` result returns is a starting point too.
    for &function in &unit.functions {
        if propagation.ir[function].result_qualifiers.has(Flags::PRECISE) {
            let all = glissa_ir::walk::statements(propagation.ir[function].statements());
            let returns = all.filter(|statement| matches!(statement.kind, StmtKind::Return(_)));
            let values: Vec<ExprId> = returns.flat_map(Stmt::expressions).collect();
            for value in values {
                propagation.mark(value, &[]);
            }
        }
    }
    // Then mark the assignments to each precise object. What they read becomes precise in turn.
    while let Some((variable, path)) = propagation.pending.pop() {
        for (definition, target) in definitions.get(&variable).into_iter().flatten() {
            // An assignment matters if it writes a part of the object, or something that contains the object.
            let within = if target.starts_with(&path) { Some(&[][..]) } else { path.strip_prefix(target.as_slice()) };
            let Some(within) = within else { continue };
            if is_arithmetic(propagation.ir[*definition].kind) {
                propagation.ir[*definition].flags |= ExprFlags::NO_CONTRACTION;
            }
            if let ExprKind::Assign(_, _, value) = propagation.ir[*definition].kind {
                propagation.mark(value, within);
            }
        }
    }
}

impl Propagation<'_> {
    fn add(&mut self, object: Object) {
        if self.seen.insert(object.clone()) {
            self.pending.push(object);
        }
    }

    /// Marks the operations in `root` that compute its part `within`.
    fn mark(&mut self, root: ExprId, within: &[u32]) {
        let mut pending = vec![(root, within)];
        while let Some((expr, within)) = pending.pop() {
            let node = self.ir[expr];
            match (node.kind, within) {
                (ExprKind::Variable(_) | ExprKind::Index(..) | ExprKind::Member(..) | ExprKind::Swizzle(..), _) => {
                    if let Some(((variable, mut path), _)) = object(self.ir, expr) {
                        path.extend(within);
                        path.truncate(crate::decl::structs::MAX_TYPE_DEPTH as usize);
                        self.add((variable, path));
                    } else {
                        pending.push((self.ir.base(expr), &[]));
                    }
                }
                (ExprKind::Construct(arguments), [member, rest @ ..])
                    if matches!(self.ir.types[node.ty], Type::Struct(_)) =>
                {
                    pending
                        .extend(self.ir.arguments[arguments].get(*member as usize).map(|&argument| (argument, rest)));
                }
                (kind, _) => {
                    // glslang leaves binary operations on `int` unmarked, though not those on `uint`.
                    let is_int = self.ir.types.scalar_of(node.ty) == Some(Scalar::I32);
                    if is_arithmetic(kind) && (!is_int || matches!(kind, ExprKind::Unary(..))) {
                        self.ir[expr].flags |= ExprFlags::NO_CONTRACTION;
                    }
                    // A path means something only in the structure that it was made for.
                    let structure = |expr: ExprId| self.ir.types.struct_id(self.ir[expr].ty);
                    let part = |operand| if structure(operand) == structure(expr) { within } else { &[] };
                    pending.extend(self.ir.operands(expr).map(|operand| (operand, part(operand))));
                }
            }
        }
    }
}

/// The paths to the members of `ty` that were declared `precise`. If there are many, the whole stands for them.
fn precise_members(types: &Types, ty: TypeId, known: &mut FxHashMap<TypeId, Vec<Vec<u32>>>) -> Vec<Vec<u32>> {
    let Type::Struct(id) = types[types.innermost(ty)] else { return Vec::new() };
    if let Some(paths) = known.get(&ty) {
        return paths.clone();
    }
    let mut paths = Vec::new();
    for (member, index) in types[id].members.iter().zip(0..) {
        let is_precise = member.qualifiers.has(Flags::PRECISE);
        let inner = if is_precise { vec![Vec::new()] } else { precise_members(types, member.ty, known) };
        paths.extend(inner.iter().map(|path| [&[index], path.as_slice()].concat()));
    }
    if paths.len() > MOST_PATHS {
        paths = vec![Vec::new()];
    }
    known.insert(ty, paths.clone());
    paths
}

/// `-x`, `~x` and `1.0 - vector` have the qualifiers of that operand, whatever their value is used for.
fn inherits_precise(ir: &Ir, expr: ExprId) -> bool {
    let is_scalar = |expr: ExprId| matches!(ir.types[ir[expr].ty], Type::Scalar(_));
    let operand = match ir[expr].kind {
        ExprKind::Unary(_, operand) => operand,
        ExprKind::Binary(op, left, right) if op != BinaryOp::Multiply && is_scalar(left) && !is_scalar(right) => right,
        _ => return false,
    };
    match ir[operand].kind {
        ExprKind::Unary(..) | ExprKind::Binary(..) => ir[operand].flags.contains(ExprFlags::NO_CONTRACTION),
        _ => object(ir, operand).is_some_and(|(_, is_precise)| is_precise),
    }
}

/// The object that `expr` reads or writes, and whether it was declared `precise`.
fn object(ir: &Ir, mut expr: ExprId) -> Option<(Object, bool)> {
    let mut path = Vec::new();
    let mut is_precise = false;
    loop {
        expr = match ir[expr].kind {
            ExprKind::Variable(id) => {
                path.reverse();
                return Some(((id, path), is_precise || ir[id].qualifiers.has(Flags::PRECISE)));
            }
            ExprKind::Member(base, index) => {
                let member = ir.types.struct_of(ir[base].ty).and_then(|of| of.members.get(index as usize));
                is_precise |= member.is_some_and(|member| member.qualifiers.has(Flags::PRECISE));
                path.push(index);
                base
            }
            ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) => base,
            _ => return None,
        };
    }
}

fn is_arithmetic(kind: ExprKind) -> bool {
    use BinaryOp::*;
    match kind {
        ExprKind::Binary(op, ..) | ExprKind::Assign(Some(op), ..) => {
            matches!(op, Add | Subtract | Multiply | Divide | Remainder)
        }
        ExprKind::Builtin(builtin, _) => matches!(F::of(builtin), F::Dot | F::Mod | F::MatrixCompMult),
        ExprKind::Unary(op, _) => !matches!(op, UnaryOp::Not | UnaryOp::Complement),
        _ => false,
    }
}
