//! Joins the units of one stage, so that each global, function and type that several declare becomes one.

use glissa_ir::{ExprKind, FunctionId, Ir, Slot, StmtKind, Storage, Unit, VariableId};
use glissa_source::{Code, Diagnostics, Name, Names};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::compare::{Declared, Meeting, Twins, same_type};
use crate::linker::{Identity, Linker, block_of, error, identity, is_builtin, label_both};
use crate::merge_layout;
use crate::sizes::{check_vertex_counts, size_vertex_arrays};
use crate::twins::TypeGroups;

/// What has been learnt from the units so far. It is applied once at the end, so that the time is linear in their number.
#[derive(Default)]
struct Merged {
    globals: FxHashMap<Identity, VariableId>,
    /// The functions that have a body, by [`signature`].
    definitions: FxHashMap<(Name, String), FunctionId>,
    /// For each global that an earlier unit has too, the one that stays.
    variables: FxHashMap<VariableId, VariableId>,
    types: TypeGroups,
    /// How many of the stage's globals have the size that its layout gives to arrays of vertices.
    sized_globals: usize,
}

impl Linker<'_> {
    pub(crate) fn merge(&mut self, stage: &mut Unit, others: Vec<Unit>) {
        let mut merged = Merged::default();
        merged.globals.extend(stage.builtins.iter().chain(&stage.globals).map(|&id| (identity(self.ir, id), id)));
        add_definitions(self.ir, self.names, self.diagnostics, stage, &mut merged);
        for unit in others {
            self.merge_unit(stage, unit, &mut merged);
        }
        let functions = resolve_prototypes(self.ir, self.names, self.diagnostics, stage, &mut merged);
        redirect(self.ir, stage, &merged.variables, &functions);
        merged.types.replace_in(self.ir);
        check_names(self.ir, self.names, self.diagnostics, &stage.globals);
    }

    fn merge_unit(&mut self, stage: &mut Unit, mut unit: Unit, merged: &mut Merged) {
        let name = stage.env.stage.name();
        if stage.env.is_es() || unit.env.is_es() {
            let message = if stage.env.is_es() && unit.env.is_es() {
                format!("ESSL allows only one {name} shader in a program")
            } else {
                "ESSL and desktop GLSL shaders cannot be linked together".to_owned()
            };
            return self.diagnostics.push(error(Code::SeveralUnits, message));
        }
        check_vertex_counts(self.ir, self.names, self.diagnostics, stage, &unit);
        stage.env.version = stage.env.version.max(unit.env.version);
        stage.env.target.spirv = stage.env.target.spirv.max(unit.env.target.spirv);
        stage.extensions = stage.extensions.union(&unit.extensions);
        for conflict in merge_layout::merge(&mut stage.layout, std::mem::take(&mut unit.layout)) {
            self.diagnostics.push(error(Code::LayoutConflict, format!("the {name} shaders disagree on {conflict}")));
        }
        self.merge_variables(stage, &unit, merged);
        add_definitions(self.ir, self.names, self.diagnostics, &unit, merged);
        stage.functions.extend(&unit.functions);
        stage.initializers.append(&mut unit.initializers);
        stage.initializer_calls.append(&mut unit.initializer_calls);
        stage.entry_point = stage.entry_point.or(unit.entry_point);
        // This also covers any units of other stages that lie between. They name none of the globals of this stage.
        stage.exprs = stage.exprs.start..unit.exprs.end;
        size_vertex_arrays(self.ir, stage, &mut merged.sized_globals);
    }

    fn merge_variables(&mut self, stage: &mut Unit, unit: &Unit, merged: &mut Merged) {
        let mut twins = Twins::default();
        for &theirs in unit.globals.iter().chain(&unit.builtins) {
            let identity = identity(self.ir, theirs);
            // Within a stage, a uniform block and a buffer block cannot have one name.
            let rival = match identity {
                Identity::Block(name, Storage::Uniform) => Identity::Block(name, Storage::Buffer),
                Identity::Block(name, Storage::Buffer) => Identity::Block(name, Storage::Uniform),
                other => other,
            };
            let Some(&ours) = merged.globals.get(&identity).or_else(|| merged.globals.get(&rival)) else { continue };
            if merged.variables.insert(theirs, ours).is_none() {
                let first = Declared::whole(self.ir, ours);
                let second = Declared::whole(self.ir, theirs);
                self.compare(first, second, Meeting::SameStage, &mut twins);
                inherit(self.ir, ours, theirs);
            }
        }
        merged.types.add(&self.ir.types, twins);
        let is_new = |id: &&VariableId| !merged.variables.contains_key(id);
        stage.globals.extend(unit.globals.iter().filter(is_new));
        stage.builtins.extend(unit.builtins.iter().filter(is_new));
        let new = unit.builtins.iter().chain(&unit.globals).filter(is_new);
        merged.globals.extend(new.map(|&id| (identity(self.ir, id), id)));
    }
}

/// Only one of the declarations needs to give an initializer, a binding or a location.
pub(crate) fn inherit(ir: &mut Ir, ours: VariableId, theirs: VariableId) {
    let theirs = ir[theirs].clone();
    let ours = &mut ir[ours];
    ours.value = ours.value.or(theirs.value);
    ours.used |= theirs.used;
    for slot in [Slot::Binding, Slot::Location] {
        if let (None, Some(value)) = (ours.qualifiers.layout.get(slot), theirs.qualifiers.layout.get(slot)) {
            ours.qualifiers.layout.set(slot, value);
        }
    }
}

fn add_definitions(ir: &Ir, names: &Names, diagnostics: &mut Diagnostics, unit: &Unit, merged: &mut Merged) {
    for &function in &unit.functions {
        if let Some(first) = merged.definitions.insert(signature(ir, names, function), function) {
            let twice = error(Code::DefinedTwice, format!("two shaders define `{}`", names.text(ir[function].name)));
            diagnostics.push(twice.label(ir[function].span, "defined here").label(ir[first].span, "and here"));
        }
    }
}

/// Gives, for each prototype without a body, the definition that another unit has.
fn resolve_prototypes(
    ir: &mut Ir,
    names: &Names,
    diagnostics: &mut Diagnostics,
    stage: &Unit,
    merged: &mut Merged,
) -> FxHashMap<FunctionId, FunctionId> {
    let calls = stage.functions.iter().flat_map(|&id| &ir[id].calls).chain(&stage.initializer_calls);
    let mut seen = FxHashSet::default();
    let prototypes: Vec<FunctionId> =
        calls.map(|&(callee, _)| callee).filter(|&id| ir[id].body.is_none() && seen.insert(id)).collect();
    let mut resolved = FxHashMap::default();
    for prototype in prototypes {
        let Some(&definition) = merged.definitions.get(&signature(ir, names, prototype)) else { continue };
        // A twin goes from the later type to the earlier.
        let (earlier, later) =
            if definition.index() < prototype.index() { (definition, prototype) } else { (prototype, definition) };
        let types = |id: FunctionId| ir[id].parameters.iter().map(|&each| ir[each].ty).chain([ir[id].result]);
        let pairs: Vec<_> = types(earlier).zip(types(later)).collect();
        let mut twins = Twins::default();
        if !pairs.into_iter().all(|(ours, theirs)| same_type(ir, names, ours, theirs, &mut twins)) {
            let name = names.text(ir[prototype].name);
            let problem =
                error(Code::LinkMismatch, format!("the prototype and the definition of `{name}` differ in a type"));
            diagnostics
                .push(problem.label(ir[prototype].span, "declared here").label(ir[definition].span, "defined here"));
        }
        merged.types.add(&ir.types, twins);
        resolved.insert(prototype, definition);
    }
    resolved
}

/// The name, and the types of the parameters as text. Each unit has its own ids for the structures that it declares.
fn signature(ir: &Ir, names: &Names, id: FunctionId) -> (Name, String) {
    let function = &ir[id];
    let spell = |&parameter: &VariableId| ir.types.spell(ir[parameter].ty, names) + ",";
    (function.name, function.parameters.iter().map(spell).collect())
}

/// Makes the code of a stage name the variables and functions that stay, in place of their duplicates.
fn redirect(
    ir: &mut Ir,
    stage: &mut Unit,
    variables: &FxHashMap<VariableId, VariableId>,
    functions: &FxHashMap<FunctionId, FunctionId>,
) {
    let variable = |id: &mut VariableId| *id = variables.get(id).copied().unwrap_or(*id);
    let function = |id: &mut FunctionId| *id = functions.get(id).copied().unwrap_or(*id);
    for expr in &mut ir.exprs.as_mut_slice()[stage.exprs.clone()] {
        match &mut expr.kind {
            ExprKind::Variable(id) => variable(id),
            ExprKind::Call(id, _) | ExprKind::Function(id) => function(id),
            _ => {}
        }
    }
    for statement in &mut stage.initializers {
        if let StmtKind::Declare(id, _) = &mut statement.kind {
            variable(id);
        }
    }
    for (callee, _) in &mut stage.initializer_calls {
        function(callee);
    }
    for &id in &stage.functions {
        for (callee, _) in &mut ir[id].calls {
            function(callee);
        }
    }
}

/// Among distinct globals, two unnamed blocks may not share a member's name, nor an instance and a variable theirs.
pub(crate) fn check_names(ir: &Ir, names: &Names, diagnostics: &mut Diagnostics, globals: &[VariableId]) {
    let mut members = FxHashMap::default();
    let mut variables = FxHashMap::default();
    let mut report = |name: Name, earlier, later| {
        let problem = error(Code::LinkMismatch, format!("`{}` names two different things", names.text(name)));
        diagnostics.push(label_both(problem, earlier, later));
    };
    for &id in globals.iter().filter(|&&id| !is_builtin(ir, id)) {
        let variable = &ir[id];
        let block = block_of(ir, id);
        if let Some(block) = block
            && variable.name == Name::EMPTY
        {
            for member in &block.members {
                if let Some(earlier) = members.insert(member.name, member.span) {
                    report(member.name, earlier, member.span);
                }
            }
        } else if let Some((earlier, was_block)) = variables.insert(variable.name, (variable.span, block.is_some()))
            && was_block != block.is_some()
        {
            report(variable.name, earlier, variable.span);
        }
    }
}
