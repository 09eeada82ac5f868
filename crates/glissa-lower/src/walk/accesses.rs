//! Which memory an expression reads and writes, and which functions it calls.

use glissa_builtins::{Effects, Form, Passing};
use glissa_ir::{BuiltinId, ExprId, ExprKind, Flags, FunctionId, Ir, Storage, Type, VariableId};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// Memory that an expression names.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Object {
    /// A variable, and the members and elements chosen in it. `None` is an index that is not constant.
    Part(VariableId, SmallVec<[Option<i64>; 2]>),
    /// What a buffer reference points at, which can be any buffer.
    Referent,
    /// All memory that other invocations can write. A barrier counts as a write to it.
    Shared,
}

#[derive(Default)]
pub struct Accesses {
    pub reads: FxHashSet<Object>,
    pub writes: FxHashSet<Object>,
    pub callees: Vec<FunctionId>,
}

/// The memory that `expr` names, or `None` if it is a computed value.
pub fn object(ir: &Ir, mut expr: ExprId) -> Option<Object> {
    let mut path = SmallVec::new();
    loop {
        expr = match ir[expr].kind {
            ExprKind::Variable(id) => {
                path.reverse();
                return Some(Object::Part(id, path));
            }
            ExprKind::Member(base, _) if matches!(ir.types[ir[base].ty], Type::Reference(_)) => {
                return Some(Object::Referent);
            }
            ExprKind::Member(base, index) => {
                path.push(Some(index.into()));
                base
            }
            ExprKind::Index(base, index) => {
                path.push(ir.constant_integer(index));
                base
            }
            ExprKind::Swizzle(base, _) => {
                // A swizzle renumbers the components, so it counts as the whole vector.
                path.clear();
                base
            }
            ExprKind::Comma(_, last) => last,
            _ => return None,
        };
    }
}

impl Object {
    fn storage(&self, ir: &Ir) -> Storage {
        if let Object::Part(id, _) = self { ir[*id].qualifiers.storage } else { Storage::Buffer }
    }

    /// Whether a callee can reach it.
    pub fn is_global(&self, ir: &Ir) -> bool {
        !matches!(self.storage(ir), Storage::Temporary | Storage::ReadOnly | Storage::Parameter(_))
    }

    pub fn is_writable(&self, ir: &Ir) -> bool {
        !matches!(self.storage(ir), Storage::Const | Storage::ReadOnly | Storage::In | Storage::Uniform)
    }

    pub fn overlaps(&self, other: &Object, ir: &Ir) -> bool {
        match (self, other) {
            (Object::Part(a, first), Object::Part(b, second)) => {
                a == b && first.iter().zip(second).all(|(a, b)| a == b || a.is_none() || b.is_none())
            }
            (Object::Shared, it) | (it, Object::Shared) => {
                it.is_global(ir) && it.is_writable(ir) && it.storage(ir) != Storage::Global
            }
            _ => self.storage(ir) == other.storage(ir),
        }
    }
}

impl Accesses {
    pub fn of(ir: &Ir, exprs: impl Iterator<Item = ExprId>) -> Accesses {
        let mut accesses = Accesses::default();
        // In `a.b[i]`, only the outermost expression counts as a read. Its base is the next one visited, and is
        // skipped.
        let mut base = None;
        for expr in exprs {
            if base != Some(expr) {
                accesses.reads.extend(object(ir, expr).filter(|read| read.is_writable(ir)));
            }
            base = match ir[expr].kind {
                ExprKind::Member(of, _) if matches!(ir.types[ir[of].ty], Type::Reference(_)) => None,
                ExprKind::Index(of, _) | ExprKind::Member(of, _) | ExprKind::Swizzle(of, _) => Some(of),
                _ => None,
            };
            accesses.add_writes(ir, expr);
        }
        accesses
    }

    pub fn add_writes(&mut self, ir: &Ir, expr: ExprId) {
        match ir[expr].kind {
            ExprKind::Builtin(builtin, arguments) => {
                let effects = glissa_builtins::lowering(builtin).effects;
                if effects.contains(Effects::ORDERS) && !is_relaxed_atomic(builtin, arguments.len()) {
                    self.writes.insert(Object::Shared);
                }
                // The signatures of texture functions are not in their rows.
                let is_output = |index| match glissa_builtins::is_texturing(builtin) {
                    true => effects.contains(Effects::OUTPUTS),
                    false => glissa_builtins::passing(builtin, index) == Passing::Pointer,
                };
                if effects.intersects(Effects::WRITES | Effects::OUTPUTS) {
                    let outputs = ir.arguments[arguments].iter().enumerate().filter(|&(index, _)| is_output(index));
                    self.writes.extend(outputs.filter_map(|(_, &argument)| object(ir, argument)));
                }
            }
            ExprKind::Call(function, arguments) => {
                self.callees.push(function);
                for (&argument, &parameter) in ir.arguments[arguments].iter().zip(&ir[function].parameters) {
                    let qualifiers = &ir[parameter].qualifiers;
                    if qualifiers.storage.is_output_parameter() || qualifiers.has(Flags::SPIRV_BY_REFERENCE) {
                        self.writes.extend(object(ir, argument));
                    }
                }
            }
            _ => self.writes.extend(ir.assigned(expr).and_then(|target| object(ir, target))),
        }
    }
}

/// Whether this is an atomic call without a scope and semantics. Such a call makes no other writes visible.
fn is_relaxed_atomic(builtin: BuiltinId, arguments: usize) -> bool {
    // The scope and the two kinds of semantics follow the memory, or the image and its coordinates.
    const SCOPE_AND_SEMANTICS: usize = 3;
    match glissa_builtins::lowering(builtin).form {
        Form::Atomic => arguments < 1 + SCOPE_AND_SEMANTICS,
        Form::ImageAtomic => arguments < 2 + SCOPE_AND_SEMANTICS,
        _ => false,
    }
}

/// What finding the place of `target` reads and writes.
pub fn accesses_of_place(ir: &Ir, mut target: ExprId) -> Accesses {
    let mut roots = Vec::new();
    loop {
        target = match ir[target].kind {
            ExprKind::Member(base, _) if matches!(ir.types[ir[base].ty], Type::Reference(_)) => {
                roots.push(base);
                break;
            }
            ExprKind::Member(base, _) | ExprKind::Swizzle(base, _) => base,
            ExprKind::Index(base, index) => {
                roots.push(index);
                base
            }
            _ => break,
        };
    }
    Accesses::of(ir, roots.into_iter().flat_map(|root| ir.subexpressions(root)))
}
