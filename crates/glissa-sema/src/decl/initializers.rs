//! Initializers, in braces or not.

use glissa_ir::{Constness, ExprId, ExprKind, Flags, Ir, Length, Storage, Type, TypeId, VariableId};
use glissa_source::Span;
use glissa_syntax::tree;
use rustc_hash::FxHashMap;

use crate::checker::Checker;
use crate::features;

/// Operators within one another, counted through the specialization constants that they name.
const MAX_SPECIALIZATION_DEPTH: u32 = 255;

/// What is kept about specialization constants.
#[derive(Default)]
pub(crate) struct Specializations {
    /// The one expression that stands for each in types.
    in_types: FxHashMap<VariableId, ExprId>,
    /// How deep the value of each derived one nests.
    depths: FxHashMap<VariableId, u32>,
}

impl Specializations {
    /// The first `mention` of a constant in a type stands for all, so that such types are equal.
    pub fn in_types(&mut self, constant: VariableId, mention: ExprId) -> ExprId {
        *self.in_types.entry(constant).or_insert(mention)
    }

    /// Finds and keeps how deep the `value` of a constant nests. A chain of operators counts once.
    pub fn measure(&mut self, ir: &Ir, constant: VariableId, value: ExprId) -> u32 {
        let (mut deepest, mut pending) = (0, vec![(value, 1)]);
        while let Some((expr, depth)) = pending.pop() {
            let (below, chained) = match ir[expr].kind {
                ExprKind::Variable(other) => (self.depths.get(&other).copied().unwrap_or(0), None),
                ExprKind::Binary(_, left, _) if matches!(ir[left].kind, ExprKind::Binary(..)) => (0, Some(left)),
                _ => (0, None),
            };
            deepest = deepest.max(depth + below);
            pending.extend(ir.operands(expr).map(|next| (next, depth + u32::from(Some(next) != chained))));
        }
        self.depths.insert(constant, deepest);
        deepest
    }
}

/// An initializer whose expressions are typed, and whose braces wait for the type that they build.
pub(super) enum Initial {
    Value(ExprId),
    List(Vec<Initial>, Span),
}

impl Initial {
    fn value(&self) -> Option<ExprId> {
        if let Initial::Value(value) = *self { Some(value) } else { None }
    }
}

impl Checker<'_> {
    pub(super) fn initial_value(&mut self, id: tree::ExprId) -> Initial {
        let tree::Expr { kind: tree::ExprKind::InitializerList(items), span } = self.tree[id] else {
            let value = self.expression(id);
            self.check_readable(value, self.span_of(value));

            return Initial::Value(value);
        };
        self.require(if items.is_empty() { &features::NULL_INITIALIZER } else { &features::INITIALIZER_LIST }, span);
        Initial::List(items.ids().map(|item| self.initial_value(self.tree[item])).collect(), span)
    }

    /// Gives the assignment, unless the value is known at compile time.
    pub(super) fn initialize(&mut self, id: VariableId, initial: Initial, at: Span) -> Option<ExprId> {
        let (declared, storage) = (self.with_current_size(self.ir[id].ty), self.ir[id].qualifiers.storage);
        let is_null = matches!(&initial, Initial::List(items, _) if items.is_empty());
        match storage {
            Storage::Temporary | Storage::Global | Storage::Const => {}
            Storage::Shared if is_null => {}
            Storage::Uniform => self.require(&features::UNIFORM_INITIALIZER, at),
            _ => {
                error!(
                    self,
                    BadInitializer,
                    at,
                    "a variable that is `{}` cannot have an initializer",
                    storage.keyword()
                );
                return None;
            }
        }
        if self.ir.types.contains(declared, |part| matches!(part, Type::Array(..))) {
            self.require(&features::ARRAY_OBJECTS, at);
        }
        if is_null {
            self.initialize_with_zeros(id, at);
            return None;
        }
        let value = self.build(declared, initial, self.ir[id].span, at);
        self.ir[id].ty = self.sized_like(declared, self.type_of(value));
        if let (Type::Array(_, Length::Implicit(open)), Type::Array(_, length @ Length::Fixed(_))) =
            (self.shape(declared), self.shape(self.ir[id].ty))
        {
            self.ir.types.implicit[open].given = Some(length);
        }
        let Some(value) = self.fit_initializer(self.ir[id].ty, value, at).filter(|_| declared != TypeId::ERROR) else {
            // Without a value, its uses would be reported as not constant.
            if storage == Storage::Const {
                self.ir[id].ty = TypeId::ERROR;
            }
            return None;
        };
        if self.keep_constant(id, value, at) {
            return None;
        }
        let target = self.variable(id, self.ir[id].span);
        let assignment = self.assign(None, target, value, at)?;
        self.ir[assignment].at = self.ir[id].span;
        Some(assignment)
    }

    /// `= {}`
    fn initialize_with_zeros(&mut self, id: VariableId, at: Span) {
        let ty = self.with_current_size(self.ir[id].ty);
        if self.contains_unsized(ty) || self.ir.types.contains_opaque(ty) {
            error!(self, BadInitializer, at, "`{{}}` cannot initialize an opaque type, or an array without a size");
        } else if self.ir[id].qualifiers.storage == Storage::Const {
            self.ir[id].value = Some(self.zero(ty, at));
        } else {
            self.ir[id].qualifiers.flags |= Flags::NULL_INITIALIZED;
        }
    }

    /// `value` as one of type `ty`, unless something about it is reported.
    fn fit_initializer(&mut self, ty: TypeId, value: ExprId, at: Span) -> Option<ExprId> {
        let refusal = if self.ir.types.is_unsized(self.type_of(value)) {
            "an array without a size cannot be an initializer"
        } else if self.ir.types.contains(ty, |part| matches!(part, Type::Array(_, Length::Specialized { .. }))) {
            "an array whose size is a specialization constant cannot have an initializer"
        } else if self.innermost(ty) == Type::Opaque(glissa_language::Opaque::RayQuery) {
            "a ray query is initialized by `rayQueryInitializeEXT`"
        } else {
            return self.coerce_or_report(value, ty, "in this initializer", at).filter(|&value| !self.is_error(value));
        };
        error!(self, BadInitializer, at, "{refusal}");
        None
    }

    /// Stores the value of a constant or a uniform, and tells whether nothing is left to do at run time.
    fn keep_constant(&mut self, id: VariableId, value: ExprId, at: Span) -> bool {
        let (constness, is_global) = (self.ir[value].constness, self.scopes.is_global());
        let qualifiers = &mut self.ir[id].qualifiers;

        match (qualifiers.storage, constness) {
            (Storage::Const | Storage::Uniform, Constness::Constant) => {}
            (Storage::Const, Constness::Specialization) => qualifiers.flags |= Flags::SPECIALIZATION,
            (Storage::Const, Constness::Runtime) if !is_global => {
                qualifiers.storage = Storage::ReadOnly;
                self.require(&features::RUNTIME_CONST, at);
                return false;
            }
            (Storage::Const | Storage::Uniform, _) => {
                error!(self, NotConstant, at, "this initializer must be known at compile time");
                self.ir[id].qualifiers.storage = Storage::Global;
                return true;
            }
            _ => {
                if is_global && constness == Constness::Runtime {
                    self.require(&features::RUNTIME_GLOBAL, at);
                }
                return false;
            }
        }
        self.ir[id].value = Some(value);
        if constness == Constness::Specialization {
            self.check_specialization_depth(id, value);
        }
        true
    }

    /// Lowering makes a specialization constant at its first use, and so recurses through those that it is made of.
    fn check_specialization_depth(&mut self, id: VariableId, value: ExprId) {
        if self.constants.measure(self.ir, id, value) > MAX_SPECIALIZATION_DEPTH {
            error!(
                self,
                LimitExceeded,
                self.ir[id].span,
                "specialization constants nest at most {MAX_SPECIALIZATION_DEPTH} deep"
            );
            self.ir[id].ty = TypeId::ERROR;
        }
    }

    /// Turns braces into the constructor of `ty`.
    fn build(&mut self, ty: TypeId, initial: Initial, name: Span, equals: Span) -> ExprId {
        let (items, span) = match initial {
            Initial::Value(value) => return value,
            Initial::List(items, span) => (items, span),
        };
        let count = match self.shape(ty) {
            Type::Array(..) if !items.is_empty() => Some(items.len()),
            Type::Struct(id) => Some(self.ir.types[id].members.len()),
            Type::Vector(_, count) | Type::Matrix(_, count, _) => Some(count.into()),
            Type::LongVector(..) | Type::CoopVector(..) => Some(self.ir.types.components(ty)),
            _ => None,
        };
        if count != Some(items.len()) {
            if ty != TypeId::ERROR {
                let (ty, given) = (self.spell(ty), items.len());
                let problem = match count {
                    Some(count) => {
                        problem!(BadInitializer, span, "`{ty}` has {count} parts, and these braces hold {given}")
                    }
                    None => problem!(BadInitializer, span, "`{ty}` has no parts to put in braces"),
                };
                self.report(problem.reported_at(equals));
            }
            return self.invalid(span);
        }
        if matches!(self.shape(ty), Type::Matrix(..))
            && let Some(columns) = items.iter().map(Initial::value).collect::<Option<Vec<_>>>()
            && self.braces_count_as_constructor(ty, &columns)
        {
            return self.constructor_call(ty, &columns, span);
        }
        let (mut parts, mut element) = (Vec::with_capacity(items.len()), self.ir.types.element(ty));
        for (item, index) in items.into_iter().zip(0..) {
            let wanted = element.or_else(|| Some(self.member(ty, index)?.ty));
            let wanted = self.sure_or(wanted, TypeId::ERROR, span);
            let part = self.build(wanted, item, name, equals);
            let wanted = self.sized_like(wanted, self.type_of(part));
            element = element.map(|_| wanted);
            if self.is_error(part) || self.coerce_or_report(part, wanted, "in these braces", equals).is_none() {
                return self.invalid(span);
            }
            parts.push(part);
        }
        let ty = match element {
            Some(element) if self.is_array(ty) => {
                self.ir.types.intern(Type::Array(element, Length::Fixed(parts.len() as u32)))
            }
            _ => ty,
        };
        let whole = self.construct(ty, &parts, span);
        self.ir[whole].at = name;
        whole
    }
}
