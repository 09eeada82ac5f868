//! Variables, each made at its first mention.

use glissa_ir::{Expr, ExprFlags, Flags, Ir, Precision, Slot, Storage, Unit, Variable, VariableId};
use glissa_language::SpirvVersion;
use glissa_spirv::{Decoration, Id, Op, StorageClass, joined};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::access::Place;
use crate::heaps::is_in_heap;
use crate::types::Context;
use crate::{Lowerer, memory_model};

/// The ids that variables and named constants have got.
pub struct Variables {
    /// By `VariableId`: a pointer, or the value of a constant or a `const` parameter.
    ids: Vec<Option<Id>>,
    /// In ascending order.
    interface: Vec<Id>,
    /// The constants whose values instructions compute, such as `table[N]` for a specialization constant `N`.
    computed: Vec<VariableId>,
    /// Those, and the ones that have been forgotten.
    was_computed: FxHashSet<VariableId>,
    /// The variable for each `BuiltIn` that has several names.
    shared_builtins: FxHashMap<u32, VariableId>,
    /// Payloads, callable data and hit object attributes, by storage and location.
    located: FxHashMap<(Storage, u32), VariableId>,
}

impl Variables {
    pub fn new(ir: &Ir, unit: &Unit) -> Variables {
        let place = |&id: &VariableId| {
            let kind = match ir[id].qualifiers.storage {
                Storage::RayPayload | Storage::RayPayloadIn => Storage::RayPayload,
                Storage::CallableData | Storage::CallableDataIn => Storage::CallableData,
                Storage::HitObjectAttributeNV | Storage::HitObjectAttributeEXT => Storage::HitObjectAttributeEXT,
                _ => return None,
            };
            Some(((kind, ir[id].qualifiers.layout.get(Slot::Location)?), id))
        };
        Variables {
            ids: vec![None; ir.variables.len()],
            interface: Vec::with_capacity(16),
            computed: Vec::new(),
            was_computed: FxHashSet::default(),
            shared_builtins: FxHashMap::default(),
            // Of two at one location, the first counts.
            located: unit.globals.iter().rev().filter_map(place).collect(),
        }
    }

    pub fn id(&self, variable: VariableId) -> Option<Id> {
        self.ids[variable.index()]
    }

    pub fn bind(&mut self, variable: VariableId, id: Id) {
        self.ids[variable.index()] = Some(id);
    }

    /// What `OpEntryPoint` lists.
    pub fn interface(&self) -> impl Iterator<Item = Id> {
        self.interface.iter().copied()
    }

    /// The variable that a ray tracing function names by its location.
    pub fn located(&self, kind: Storage, location: u32) -> Option<VariableId> {
        self.located.get(&(kind, location)).copied()
    }

    /// The id of another variable that came first with this `BuiltIn`.
    pub fn twin(&mut self, decoration: u32, variable: VariableId) -> Option<Id> {
        let first = *self.shared_builtins.entry(decoration).or_insert(variable);
        self.id(first).filter(|_| first != variable)
    }

    pub fn was_computed(&self, constant: VariableId) -> bool {
        self.was_computed.contains(&constant)
    }

    pub fn computed_count(&self) -> usize {
        self.computed.len()
    }

    /// After a branch, forgets the constants that were computed within it; `kept` is how many there were before.
    pub fn forget_computed(&mut self, kept: usize) {
        self.computed.drain(kept.min(self.computed.len())..).for_each(|constant| self.ids[constant.index()] = None);
    }
}

impl Lowerer<'_> {
    /// A variable of the current function.
    pub fn local(&mut self, ty: Id, name: Option<&str>, precision: Precision, initializer: Option<Id>) -> Id {
        let pointer = self.pointer_type(StorageClass::Function, ty);
        let id = self.module.new_id();
        self.module.local(
            self.function,
            Op::Variable,
            pointer,
            id,
            &joined(&[StorageClass::Function], initializer.as_slice()),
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
            Some(known) if !self.needs_constant() => known,
            _ => self.variable_in(id, Context::default()),
        }
    }

    /// The same, with what the mention says about the variable's type.
    pub fn variable_in(&mut self, id: VariableId, mention: Context) -> Id {
        let variable = &self.ir[id];
        let is_const = variable.qualifiers.storage == Storage::Const;
        let will_do = |&known: &Id| !(is_const && self.needs_constant()) || self.is_constant(known);
        if let Some(known) = self.variables.id(id).filter(will_do) {
            return known;
        }
        if is_in_heap(&variable.qualifiers) {
            return self.heap_variable(variable);
        }
        if let Some(twin) = self.builtin_twin(id) {
            self.variables.bind(id, twin);
            return twin;
        }
        let made = if is_const { self.named_constant(variable) } else { self.new_variable(variable, mention) };
        if is_const && !self.is_constant(made) {
            self.variables.computed.push(id);
            self.variables.was_computed.insert(id);
        }
        self.decorate_variable(made, variable);
        self.variables.bind(id, made);
        made
    }

    /// The pointer of a variable that is made already, if a bare `OpLoad` gives the value of its `mention`.
    #[inline]
    pub fn plain_pointer(&self, id: VariableId, mention: &Expr) -> Option<Id> {
        let (pointer, qualifiers) = (self.variables.id(id)?, &self.ir[id].qualifiers);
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

    fn new_variable(&mut self, variable: &Variable, mention: Context) -> Id {
        let qualifiers = &variable.qualifiers;
        self.ask_for_heaps(qualifiers);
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
        let id = self.module.global(Op::Variable, pointer, &joined(&[class], initializer.as_slice()));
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
