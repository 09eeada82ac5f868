//! Prototypes and definitions of functions.

use std::hash::BuildHasher;

use glissa_builtins::Overload;
use glissa_ir::{Direction, Flags, Function, FunctionId, Qualifiers, Storage, Type, TypeId, VariableId};
use glissa_language::Extension;
use glissa_source::{Name, Span};
use glissa_syntax::tree::{self, Ident, Parameter, Prototype};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::checker::Checker;
use crate::features;
use crate::scopes::Symbol;

type ParameterTypes = SmallVec<[TypeId; 4]>;
/// A function with its name and the types of its parameters.
type Overloaded = (Name, ParameterTypes, FunctionId);

#[derive(Default)]
pub(crate) struct Functions {
    by_name: FxHashMap<Name, SmallVec<[FunctionId; 1]>>,
    /// Keyed by a hash of the name and types, so that a call needs no copy of its own to search with.
    by_signature: FxHashMap<u64, SmallVec<[Overloaded; 1]>>,
    /// Keyed by [`Checker::outline`], so that a call with conversions need not try every overload of its name.
    by_outline: FxHashMap<u64, SmallVec<[FunctionId; 1]>>,
    /// Those with default values or `...`, which calls of many outlines fit.
    flexible: FxHashMap<Name, Vec<FunctionId>>,
    prototyped: rustc_hash::FxHashSet<FunctionId>,

    spare_overloads: Vec<Overload>,
}

impl Functions {
    pub fn named(&self, name: Name) -> &[FunctionId] {
        self.by_name.get(&name).map_or(&[], |overloads| overloads)
    }

    pub fn exact(&self, name: Name, types: &[TypeId]) -> Option<FunctionId> {
        let similar = self.by_signature.get(&FxBuildHasher.hash_one((name, types)))?;
        similar.iter().find(|known| known.0 == name && known.1[..] == *types).map(|known| known.2)
    }

    /// An empty list for the built-in overloads of one call. Giving it back saves the next call an allocation.
    pub fn lend_overloads(&mut self) -> Vec<Overload> {
        self.spare_overloads.clear();
        std::mem::take(&mut self.spare_overloads)
    }

    pub fn take_back(&mut self, overloads: Vec<Overload>) {
        self.spare_overloads = overloads;
    }

    fn add(&mut self, name: Name, types: ParameterTypes, id: FunctionId) {
        self.by_name.entry(name).or_default().push(id);
        self.by_signature.entry(FxBuildHasher.hash_one((name, &types[..]))).or_default().push((name, types, id));
    }
}

impl Checker<'_> {
    /// A hash of the name and of what no implicit conversion changes about the types.
    fn outline(&self, name: Name, types: &[TypeId]) -> u64 {
        let all = &self.ir.types;
        let of = |&ty: &TypeId| {
            let kind = all.struct_of(ty).map_or_else(|| all.components(all.innermost(ty)), |of| of.name.index());
            (kind, all.total_elements(ty))
        };
        FxBuildHasher.hash_one((name, types.iter().map(of).collect::<SmallVec<[_; 4]>>()))
    }

    /// The shader's own overloads that might take these arguments, in the order of their declaration.
    pub(crate) fn likely_overloads(&self, name: Name, types: &[TypeId]) -> Vec<FunctionId> {
        let similar = self.functions.by_outline.get(&self.outline(name, types)).into_iter().flatten();
        let all = similar.chain(self.functions.flexible.get(&name).into_iter().flatten());
        let mut found: Vec<_> = all.copied().filter(|&id| self.ir[id].name == name).collect();
        found.sort_unstable_by_key(|id| id.index());
        found
    }
    pub(super) fn function_prototype(&mut self, prototype: &Prototype) {
        if !self.scopes.is_global() {
            self.require(&features::LOCAL_PROTOTYPE, prototype.name.span);
        }
        let (id, _) = self.function_header(prototype);
        if !self.functions.prototyped.insert(id) {
            self.require(&features::REPEATED_PROTOTYPE, prototype.name.span);
        }
    }

    pub(crate) fn function_definition(&mut self, prototype: &Prototype, body: tree::StmtId) {
        let (mut id, header) = self.function_header(prototype);
        let name = prototype.name;
        if self.ir[id].body.is_some() {
            let problem = problem!(Redefinition, name.span, "`{}` already has a body", self.text(name.name));
            self.report(problem.label(self.ir[id].span, "first defined here"));
            id = self.ir.functions.push(header.clone());
        }
        for (&parameter, first) in header.parameters.iter().zip(self.ir[id].parameters.clone()) {
            self.ir[parameter].value = self.ir[parameter].value.or(self.ir[first].value);
        }
        if self.text(name.name) == self.options.entry_point {
            rules!(self, BadFunction, name.span;
                !header.parameters.is_empty() => "the entry point takes no parameters";
                !self.same_type(header.result, TypeId::VOID) => "the entry point returns `void`";
            );
            self.unit.entry_point = Some(id);
        }
        self.scopes.open();
        for &parameter in &header.parameters {
            let name = Ident { name: self.ir[parameter].name, span: self.ir[parameter].span };
            if name.name != Name::EMPTY {
                self.declare(name, Symbol::Variable(parameter));
            }
        }
        let function = &mut self.ir[id];
        (function.span, function.parameters, function.end) = (name.span, header.parameters, self.tree[body].span.end());
        (function.result, function.result_qualifiers) = (header.result, header.result_qualifiers);

        // Only ESSL 1.00 lets the body hide a parameter.
        let is_nested = self.env.is_es() && self.env.version == 100;
        if is_nested {
            self.scopes.open();
        }
        self.ir[id].body = Some(self.function_body(id, body));
        if is_nested {
            self.scopes.close();
        }

        self.scopes.close();
        self.unit.functions.push(id);
    }

    /// The function that the prototype declares or repeats, and the prototype as it is written here.
    fn function_header(&mut self, prototype: &Prototype) -> (FunctionId, Function) {
        let (name, span) = (prototype.name, prototype.name.span);
        let (result, result_qualifiers) = self.result_type(prototype);
        let list = prototype.parameters;
        let parameters: Vec<VariableId> =
            list.ids().filter_map(|parameter| self.parameter(self.tree[parameter], list.len())).collect();
        let has_default = |id: &VariableId| self.ir[*id].value.is_some();
        let has_gap = !parameters.iter().skip_while(|id| !has_default(id)).all(has_default);
        rules!(self, BadFunction, span;
            has_gap => "parameters with a default value come last";
            prototype.variadic.is_some() && prototype.instruction.is_none() => "only a `spirv_instruction` takes `...`";
        );
        let header = Function {
            written_types: None,
            name: name.name,
            span,
            result,
            result_qualifiers,
            parameters,
            variadic: prototype.variadic.is_some() && prototype.instruction.is_some(),
            body: None,
            end: span,
            calls: Vec::new(),
            instruction: prototype.instruction.map(|arguments| self.spirv_instruction(arguments)),
            inlining: Default::default(),
        };
        let types: ParameterTypes = header.parameters.iter().map(|&parameter| self.ir[parameter].ty).collect();
        if self.env.is_es() && self.env.version < 300 && self.is_builtin_signature(name.name, &types) {
            error!(
                self,
                Redefinition,
                span,
                "ESSL does not let a shader replace the built-in `{}`",
                self.text(name.name)
            );
        }
        if self.scopes.get_here(name.name).is_none_or(|first| first.symbol != Symbol::Function) {
            if header.instruction.is_none() {
                self.check_reserved(name);
            }
            self.declare(name, Symbol::Function);
        }
        let id = match self.functions.exact(name.name, &types) {
            Some(first) => {
                self.check_repetition(first, &header);
                first
            }
            None => {
                let id = self.ir.functions.push(header.clone());
                let is_flexible = header.variadic
                    || types.contains(&TypeId::ERROR)
                    || header.parameters.iter().any(|&parameter| self.ir[parameter].value.is_some());
                match self.outline(name.name, &types) {
                    _ if is_flexible => self.functions.flexible.entry(name.name).or_default().push(id),
                    outline => self.functions.by_outline.entry(outline).or_default().push(id),
                }
                self.functions.add(name.name, types, id);
                id
            }
        };
        self.function_attributes(prototype.attributes, id);
        (id, header)
    }

    fn is_builtin_signature(&mut self, name: Name, types: &[TypeId]) -> bool {
        let Some(builtin) = glissa_builtins::find(self.text(name), &self.env) else { return false };
        let mut overloads = Vec::new();
        glissa_builtins::overloads(builtin, &self.env, types, &mut self.ir.types, &mut overloads);
        overloads.iter().any(|overload| overload.params.iter().map(|parameter| parameter.ty).eq(types.iter().copied()))
    }

    fn check_repetition(&mut self, first: FunctionId, header: &Function) {
        let first = &self.ir[first];
        let manner = |id: &VariableId| (self.ir[*id].qualifiers.storage, self.ir[*id].qualifiers.precision);
        let what = match () {
            _ if !self.same_type(first.result, header.result) => "result type",
            _ if first.instruction != header.instruction => "`spirv_instruction`",
            _ if !first.parameters.iter().map(manner).eq(header.parameters.iter().map(manner)) => {
                "parameter qualifiers"
            }
            _ => return,
        };
        let problem = problem!(
            BadFunction,
            header.span,
            "`{}` was declared with the same parameter types and other {what}",
            self.text(header.name)
        );
        self.report(problem.label(first.span, "first declared here"));
    }

    fn result_type(&mut self, prototype: &Prototype) -> (TypeId, Qualifiers) {
        let span = self.tree[prototype.result.specifier].span;
        let declared = self.qualifiers(prototype.result.qualifiers);
        self.forbid_stage_items(&declared);
        let (ty, mut qualifiers) = (self.type_specifier(prototype.result.specifier), declared.qualifiers);
        self.apply_default_precision(ty, &mut qualifiers, span);
        self.require_sized(ty, span);
        if self.scalar(ty).is_some() {
            self.require_arithmetic(ty, "a result", span);
        }
        if self.ir.types.contains(ty, |part| matches!(part, Type::Array(..))) {
            self.require(&features::ARRAY_OBJECTS, span);
        }
        if qualifiers.storage != Storage::Temporary {
            error!(self, BadQualifier, span, "a result cannot be `{}`", qualifiers.storage.keyword());
        } else if !qualifiers.flags.is_empty() {
            self.check_invariant(&qualifiers, span);
            self.check_qualified_type(ty, &qualifiers, span);
        }
        (ty, qualifiers)
    }

    /// Gives nothing for the `void` of an empty list.
    fn parameter(&mut self, parameter: Parameter, count: usize) -> Option<VariableId> {
        let Ident { name, span } = parameter.name.unwrap_or(Ident { name: Name::EMPTY, span: parameter.span });
        let declared = self.qualifiers(parameter.ty.qualifiers);
        self.forbid_stage_items(&declared);
        let element = self.element_type(parameter.ty.specifier);
        let inner = self.tree[parameter.ty.specifier].dimensions;
        let ty = match parameter.name {
            Some(_) => self.declared_type(element, inner, parameter.dimensions),
            None => self.with_dimensions(element, inner),
        };
        if element == TypeId::VOID {
            rules!(self, BadFunction, span;
                count > 1 || parameter.name.is_some() || ty != element => "a parameter cannot be `void`";
            );
            return None;
        }
        parameter.name.into_iter().for_each(|name| self.check_reserved(name));
        let mut qualifiers = declared.qualifiers;
        self.apply_default_precision(ty, &mut qualifiers, span);
        self.require_sized(ty, span);
        self.require_arithmetic(ty, "a parameter", span);
        self.check_parameter_qualifiers(ty, &mut qualifiers, span);
        let id = self.new_variable(name, span, ty, qualifiers);
        if let Some(default) = parameter.default {
            self.require_extension(&[Extension::EXT_spirv_intrinsics], "a default value", default.equals);
            let value = self.expression(default.value);
            let value = self
                .coerce_or_report(value, ty, "as this default", default.equals)
                .filter(|&value| !self.is_error(value));
            let is_constant = value.is_none_or(|value| self.ir.constant(value).is_some());
            rules!(self, NotConstant, span; !is_constant => "a default value must be known at compile time";);
            self.ir[id].value = value.filter(|_| self.is_on(Extension::EXT_spirv_intrinsics, span));
        }
        Some(id)
    }

    fn check_parameter_qualifiers(&mut self, ty: TypeId, qualifiers: &mut Qualifiers, span: Span) {
        qualifiers.storage = match qualifiers.storage {
            Storage::Const | Storage::ReadOnly => Storage::ReadOnly,
            Storage::Temporary => Storage::Parameter(Direction::In),
            storage @ (Storage::Parameter(_) | Storage::TileImage) => storage,
            other => {
                error!(self, BadQualifier, span, "a parameter cannot be `{}`", other.keyword());
                Storage::Parameter(Direction::In)
            }
        };
        let is_written = matches!(qualifiers.storage, Storage::Parameter(Direction::Out | Direction::InOut));
        let is_handle = self.ir.types.is_opaque(ty);

        rules!(self, BadQualifier, span;
            qualifiers.has_layout() || qualifiers.has(Flags::INTERPOLATION | Flags::AUXILIARY | Flags::INVARIANT)
                => "a parameter takes no layout, interpolation or `invariant` qualifier";
            is_written && is_handle => "an opaque parameter cannot be `out` or `inout`";
        );
        if qualifiers.has(Flags::PRECISE) && !is_written {
            warning!(self, NoEffect, span, "`precise` does nothing on a parameter that is only read");
            qualifiers.flags -= Flags::PRECISE;
        }
    }
}
