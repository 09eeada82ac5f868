//! Variables, each made at its first mention.

use glissa_ir::{Expr, ExprFlags, Flags, Ir, Precision, Slot, Storage, Unit, Variable, VariableId};
use glissa_language::SpirvVersion;
use glissa_spirv::{Id, Op, StorageClass, joined};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::places;
use crate::code::places::Place;
use crate::debug::scopes;
use crate::interface::heaps::is_in_heap;
use crate::interface::{builtin_variables, decorations, heaps, named_constants, storage};
use crate::module::Module;
use crate::types::{Context, folded};
use crate::walk::{Walk, functions};
use crate::{memory_model, quirks, types};

/// The ids that variables and named constants have got.
pub struct Variables {
    /// By `VariableId`: a pointer, or the value of a constant or a `const` parameter.
    ids: Vec<Option<Id>>,
    /// In ascending order.
    interface: Vec<Id>,
    /// The constants whose values instructions compute, such as `table[N]` for a specialization constant `N`.
    computed: Vec<VariableId>,
    /// The constants that have ever been in `computed`.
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

    /// The id of an earlier variable with the same `BuiltIn`, if there is one. Otherwise `variable` becomes the first.
    pub fn twin(&mut self, decoration: u32, variable: VariableId) -> Option<Id> {
        let first = *self.shared_builtins.entry(decoration).or_insert(variable);
        if first == variable { None } else { self.id(first) }
    }

    pub fn was_computed(&self, constant: VariableId) -> bool {
        self.was_computed.contains(&constant)
    }

    pub fn computed_count(&self) -> usize {
        self.computed.len()
    }

    /// After a branch, forgets the constants that were computed within it; `kept` is how many there were before.
    pub fn forget_computed(&mut self, kept: usize) {
        for constant in self.computed.drain(kept.min(self.computed.len())..) {
            self.ids[constant.index()] = None;
        }
    }

    /// Forgets all computed constants, and gives them for [`Self::recall_computed`].
    pub fn take_computed(&mut self) -> Vec<(VariableId, Id)> {
        let constants = self.computed.drain(..);
        constants.filter_map(|constant| Some((constant, self.ids[constant.index()].take()?))).collect()
    }

    /// For a function that goes on where those constants were computed.
    pub fn recall_computed(&mut self, constants: &[(VariableId, Id)]) {
        for &(constant, id) in constants {
            self.bind(constant, id);
            self.computed.push(constant);
        }
    }
}

impl Walk<'_> {
    /// The id of a variable, which is made at its first mention.
    #[inline]
    pub fn variable_id(&mut self, id: VariableId) -> Id {
        match self.variables.ids[id.index()] {
            Some(known) if !self.code.needs_constant() => known,
            _ => variable_in(self, id, Context::default()),
        }
    }
}

/// Like [`Walk::variable_id`]. If the variable is made now, `mention` can change its type.
pub fn variable_in(walk: &mut Walk, id: VariableId, mention: Context) -> Id {
    let variable = &walk.input.ir[id];
    let is_const = variable.qualifiers.storage == Storage::Const;
    // A constant that instructions computed in a function cannot serve where a real constant is needed.
    let will_do = |&known: &Id| !(is_const && walk.code.needs_constant()) || walk.code.module.is_constant(known);
    if let Some(known) = walk.variables.id(id).filter(will_do) {
        return known;
    }
    if is_in_heap(&variable.qualifiers) {
        return heaps::heap_variable(&mut walk.code.module, &mut walk.heaps, variable);
    }
    if let Some(twin) = builtin_variables::builtin_twin(walk.input, &mut walk.variables, id) {
        walk.variables.bind(id, twin);
        return twin;
    }
    let made =
        if is_const { named_constants::named_constant(walk, variable) } else { new_variable(walk, variable, mention) };
    if is_const && !walk.code.module.is_constant(made) {
        walk.variables.computed.push(id);
        walk.variables.was_computed.insert(id);
    }
    decorations::decorate_variable(walk, made, variable);
    walk.variables.bind(id, made);
    made
}

/// The pointer of a variable that is made already, if a bare `OpLoad` gives the value of its `mention`.
#[inline]
pub fn plain_pointer(module: &Module, variables: &Variables, id: VariableId, mention: &Expr) -> Option<Id> {
    let pointer = variables.id(id)?;
    let qualifiers = &module.input.ir[id].qualifiers;
    let is_plain =
        matches!(qualifiers.storage, Storage::Temporary | Storage::Global | Storage::In | Storage::Parameter(_))
            && qualifiers.builtin.is_none()
            && !qualifiers.has(Flags::MEMORY | Flags::DESCRIPTOR_HEAP)
            && !mention.flags.contains(ExprFlags::NONUNIFORM);
    let is_pointer = matches!(module.op(pointer), Op::Variable | Op::FunctionParameter);
    (is_plain && is_pointer).then_some(pointer)
}

pub fn variable_place(walk: &mut Walk, id: VariableId) -> Place {
    let ir = walk.input.ir;
    if is_in_heap(&ir[id].qualifiers) {
        return heaps::heap_place(walk, id);
    }
    let made = walk.variable_id(id);
    let variable = &ir[id];
    let is_value = match walk.code.module.op(made) {
        Op::Variable => false,
        Op::FunctionParameter => !functions::is_passed_by_pointer(walk.input, variable),
        _ => true,
    };
    let mut place = if is_value {
        places::value_place(&walk.code.module, made)
    } else {
        places::pointer_place(&walk.code.module, made)
    };
    if variable.qualifiers.builtin.is_some() {
        place = builtin_variables::adapt_builtin(walk, variable, place);
    }
    place.flags = variable.qualifiers.flags & Flags::MEMORY;
    if variable.qualifiers.builtin.is_some_and(|builtin| memory_model::is_volatile(builtin, &walk.input.unit.env)) {
        place.flags |= Flags::VOLATILE;
    }
    if variable.qualifiers.storage == Storage::Shared {
        // Under the Vulkan memory model, `shared` variables are implicitly coherent within the workgroup.
        place.flags |= Flags::WORKGROUP_COHERENT;
    }
    place
}

fn new_variable(walk: &mut Walk, variable: &Variable, mention: Context) -> Id {
    let qualifiers = &variable.qualifiers;
    walk.code.module.trace_declarations(variable.span);
    quirks::ask_for_heaps(&mut walk.code.module, qualifiers);
    let class = if quirks::stays_in_entry_point(walk.input, &walk.uses, variable) {
        StorageClass::Function
    } else {
        storage::storage_class(&mut walk.code.module, variable.ty, qualifiers)
    };
    // Ids are taken in glslang's order: the type, the initializer, the pointer type, the variable.
    let ty = match builtin_variables::builtin_type(walk, variable) {
        Some(ty) => ty,
        None if mention.is_depth => types::type_in(walk, variable.ty, mention),
        None => types::declared_type(walk, variable),
    };
    storage::declare_narrow_storage(&mut walk.code.module, ty, class, variable);
    let initializer = match variable.value.and_then(|value| walk.input.ir.constant(value)) {
        Some(mut values) if qualifiers.storage == Storage::Uniform => {
            Some(folded::constant(walk, variable.ty, &mut values))
        }
        _ if qualifiers.has(Flags::NULL_INITIALIZED) => Some(walk.code.module.intern(Op::ConstantNull, ty, &[])),
        _ => None,
    };
    let name = walk.input.names.text(variable.name);
    if class == StorageClass::Function {
        let id = walk.code.local(ty, Some(name), Precision::None, initializer);
        scopes::describe_variable(&mut walk.code, id, variable);
        return id;
    }
    let pointer = walk.code.module.pointer_type(class, ty);
    let id = walk.code.module.global(Op::Variable, pointer, &joined(&[class], initializer.as_slice()));
    scopes::describe_variable(&mut walk.code, id, variable);
    walk.code.module.name(id, name);
    // Before SPIR-V 1.4, the entry point lists only inputs and outputs. From then on, it lists every global.
    let is_empty = walk.code.module.op(ty) == Op::TypeStruct && walk.code.module.operands(ty).is_empty();
    if !is_empty
        && (walk.input.version >= SpirvVersion::V1_4 || matches!(class, StorageClass::Input | StorageClass::Output))
    {
        walk.variables.interface.push(id);
    }
    id
}
