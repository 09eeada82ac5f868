//! Variables, each made at its first mention.

use glissa_ir::{Expr, ExprFlags, ExprKind, Flags, Ir, Precision, Storage, Variable, VariableId};
use glissa_language::{Extension, SpirvVersion};
use glissa_source::Name;
use glissa_spirv::{Capability, Decoration, Id, Op, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::access::Place;
use crate::heaps::is_in_heap;
use crate::types::Context;
use crate::{Lowerer, memory_model};

pub struct Known {
    /// By `VariableId`: a pointer, or the value of a constant or a `const` parameter.
    pub ids: Vec<Id>,
    /// In ascending order.
    pub interface: Vec<Id>,
    /// The variables that functions other than the entry point name, once that is asked for.
    pub named_by_callees: Option<FxHashSet<Name>>,
    /// The variables that are arguments of the shader's own functions, once that is asked for.
    passed: Option<FxHashSet<VariableId>>,
    /// The constants whose values instructions compute, such as `table[N]` for a specialization constant `N`.
    pub computed: Vec<VariableId>,
    /// Those, and the ones that have been forgotten.
    pub was_computed: FxHashSet<VariableId>,
    /// The variable for each ray tracing built-in, which may have several names.
    pub ray_builtins: FxHashMap<u32, VariableId>,
    /// Payloads, callable data and hit object attributes, by storage and location.
    pub located: FxHashMap<(Storage, u32), VariableId>,
}

impl Known {
    pub fn new(ir: &Ir) -> Known {
        Known {
            ids: vec![0; ir.variables.len()],
            interface: Vec::with_capacity(16),
            named_by_callees: None,
            passed: None,
            computed: Vec::new(),
            was_computed: FxHashSet::default(),
            ray_builtins: FxHashMap::default(),
            located: FxHashMap::default(),
        }
    }
}

impl Lowerer<'_> {
    /// A variable of the current function.
    pub fn local(&mut self, ty: Id, name: Option<&str>, precision: Precision, initializer: Option<Id>) -> Id {
        let pointer = self.pointer_type(StorageClass::Function, ty);
        let id = self.module.new_id();
        let operands = [StorageClass::Function, initializer.unwrap_or(0)];
        self.module.local(
            self.function,
            Op::Variable,
            pointer,
            id,
            &operands[..1 + usize::from(initializer.is_some())],
        );
        if let Some(name) = name {
            self.name(id, name);
        }
        self.relax(id, precision)
    }

    /// A variable that the source does not have.
    pub fn temporary(&mut self, ty: Id, name: Option<&str>, precision: Precision) -> Id {
        let id = self.local(ty, name, precision, None);
        if self.holds_references(ty) {
            self.decorate(id, &[Decoration::AliasedPointer]);
        }
        id
    }

    /// The id of a variable, which is made at its first mention.
    #[inline]
    pub fn variable_id(&mut self, id: VariableId) -> Id {
        match self.variables.ids[id.index()] {
            known if known != 0 && !self.needs_constant => known,
            _ => self.variable_in(id, Context::default()),
        }
    }

    /// The same, with what the mention says about the variable's type.
    pub fn variable_in(&mut self, id: VariableId, mention: Context) -> Id {
        let known = self.variables.ids[id.index()];
        if known == 0
            || self.needs_constant && self.ir[id].qualifiers.storage == Storage::Const && !self.is_constant(known)
        {
            let variable = &self.ir[id];
            if is_in_heap(&variable.qualifiers) {
                return self.heap_variable(variable);
            }
            if let Some(twin) = self.builtin_twin(id) {
                self.variables.ids[id.index()] = twin;
                return twin;
            }
            let made = if variable.qualifiers.storage == Storage::Const {
                self.named_constant(variable)
            } else {
                self.new_variable(variable, mention)
            };
            if variable.qualifiers.storage == Storage::Const && !self.is_constant(made) {
                self.variables.computed.push(id);
                self.variables.was_computed.insert(id);
            }
            self.decorate_variable(made, variable);
            self.variables.ids[id.index()] = made;
        }
        self.variables.ids[id.index()]
    }

    /// The pointer of a variable that is made already, if a bare `OpLoad` gives the value of its `mention`.
    #[inline]
    pub fn plain_pointer(&self, id: VariableId, mention: &Expr) -> Option<Id> {
        let (pointer, qualifiers) = (self.variables.ids[id.index()], &self.ir[id].qualifiers);
        let is_plain =
            matches!(qualifiers.storage, Storage::Temporary | Storage::Global | Storage::In | Storage::Parameter(_))
                && qualifiers.builtin.is_none()
                && !qualifiers.has(Flags::MEMORY | Flags::DESCRIPTOR_HEAP)
                && !mention.flags.contains(ExprFlags::NONUNIFORM);
        let is_pointer = matches!(self.module.op(pointer), Op::Variable | Op::FunctionParameter);
        (is_plain && is_pointer).then_some(pointer)
    }

    pub fn variable_place(&mut self, id: VariableId) -> Place {
        if is_in_heap(&self.ir[id].qualifiers) {
            return self.heap_place(id);
        }
        let (made, variable) = (self.variable_id(id), &self.ir[id]);
        let is_value = match self.module.op(made) {
            Op::Variable => false,
            Op::FunctionParameter => !self.is_passed_by_pointer(variable),
            _ => true,
        };
        let mut place = if is_value { self.value_place(made) } else { self.pointer_place(made) };
        if variable.qualifiers.builtin.is_some() {
            place = self.adapt_builtin(variable, place);
        }
        place.flags = variable.qualifiers.flags & Flags::MEMORY;
        if variable.qualifiers.builtin.is_some_and(|builtin| memory_model::is_volatile(builtin, &self.unit.env)) {
            place.flags |= Flags::VOLATILE;
        }
        if variable.qualifiers.storage == Storage::Shared {
            place.flags |= Flags::WORKGROUP_COHERENT;
        }
        place
    }

    pub fn is_passed_to_function(&mut self, id: VariableId) -> bool {
        let ir = self.ir;
        let passed = self.variables.passed.get_or_insert_with(|| {
            let lists = ir
                .exprs
                .as_slice()
                .iter()
                .filter_map(|expr| if let ExprKind::Call(_, list) = expr.kind { Some(list) } else { None });
            lists.flat_map(|list| &ir.arguments[list]).filter_map(|&argument| ir.base_variable(argument)).collect()
        });
        passed.contains(&id)
    }

    fn new_variable(&mut self, variable: &Variable, mention: Context) -> Id {
        let qualifiers = &variable.qualifiers;
        // With the extension on, any resource asks for heaps, even one that lies outside them.
        if qualifiers.storage.is_uniform_or_buffer() && self.unit.extensions.contains(Extension::EXT_descriptor_heap) {
            self.require(Capability::DescriptorHeapEXT, "SPV_EXT_descriptor_heap");
        }
        let class = if self.stays_in_entry_point(variable) {
            StorageClass::Function
        } else {
            self.storage_class(variable.ty, qualifiers)
        };
        let ty = match self.builtin_type(variable) {
            Some(ty) => ty,
            None if mention.is_depth => self.type_in(variable.ty, mention),
            None => self.declared_type(variable),
        };
        self.declare_narrow_storage(ty, class, variable);
        let initializer = match variable.value.and_then(|value| self.ir.constant(value)) {
            Some(mut values) if qualifiers.storage == Storage::Uniform => Some(self.constant(variable.ty, &mut values)),
            _ if qualifiers.has(Flags::NULL_INITIALIZED) => Some(self.module.intern(Op::ConstantNull, ty, &[])),
            _ => None,
        };
        let name = self.names.text(variable.name);
        if class == StorageClass::Function {
            let id = self.local(ty, Some(name), Precision::None, initializer);
            self.debug_variable(id, variable);
            return id;
        }
        let pointer = self.pointer_type(class, ty);
        let id = self.module.global(
            Op::Variable,
            pointer,
            &[class, initializer.unwrap_or(0)][..1 + usize::from(initializer.is_some())],
        );
        self.debug_variable(id, variable);
        self.name(id, name);
        let is_empty = self.module.op(ty) == Op::TypeStruct && self.module.operands(ty).is_empty();
        if !is_empty
            && (self.version >= SpirvVersion::V1_4 || matches!(class, StorageClass::Input | StorageClass::Output))
        {
            self.variables.interface.push(id);
        }
        id
    }
}
