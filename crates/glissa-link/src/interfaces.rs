//! What the stages of a program share: resources, and each stage's outputs with the next one's inputs.

use glissa_ir::{ExprKind, Qualifiers, Slot, Storage, TypeId, Unit, VariableId};
use glissa_language::Stage;
use glissa_source::{Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::compare::{Meeting, Twins};
use crate::is_graphics;
use crate::linker::{Identity, Linker, is_builtin};
use crate::walk::live_variables;

impl Linker<'_> {
    pub(crate) fn check_program(&mut self, stages: &[Unit]) {
        if stages.len() < 2 || self.diagnostics.has_errors() {
            return;
        }
        self.check_resources(stages);
        for (producer, consumer) in stages.iter().zip(&stages[1..]) {
            if is_graphics(consumer.env.stage) || consumer.env.stage == Stage::Mesh {
                self.check_interface(producer, consumer);
            }
        }
    }

    fn check_resources(&mut self, stages: &[Unit]) {
        let mut known: FxHashMap<Identity, VariableId> = FxHashMap::default();
        let mut twins = Twins::default();
        let mut distinct = Vec::new();
        for &id in stages.iter().flat_map(|stage| &stage.globals) {
            if self.ir[id].qualifiers.storage.is_uniform_or_buffer() {
                let first = *known.entry(self.identity(id)).or_insert(id);
                if first == id {
                    distinct.push(id);
                } else {
                    self.compare((first, self.ir[first].ty), (id, self.ir[id].ty), Meeting::SharedResource, &mut twins);
                    self.inherit(first, id);
                }
            }
        }
        self.check_names(&distinct);
    }

    fn with_storage(&self, unit: &Unit, storage: Storage) -> Vec<VariableId> {
        unit.globals.iter().copied().filter(|&id| self.ir[id].qualifiers.storage == storage).collect()
    }

    /// The type for one vertex.
    fn interface_type(&self, id: VariableId, stage: Stage) -> (VariableId, TypeId) {
        let variable = &self.ir[id];
        let per_vertex = variable.qualifiers.is_arrayed_io(stage) && self.ir.types.is_array(variable.ty);
        (id, self.ir.types.element(variable.ty).filter(|_| per_vertex).unwrap_or(variable.ty))
    }

    fn check_interface(&mut self, producer: &Unit, consumer: &Unit) {
        let outputs = self.with_storage(producer, Storage::Out);
        let by_name: FxHashMap<Identity, VariableId> = outputs.iter().map(|&id| (self.identity(id), id)).collect();
        let location = |linker: &Self, id: VariableId| linker.ir[id].qualifiers.layout.get(Slot::Location);
        let by_location: FxHashMap<u32, VariableId> =
            outputs.iter().filter_map(|&id| Some((location(self, id)?, id))).collect();
        let mut twins = Twins::default();
        let mut read = FxHashSet::default();
        let mut inputs = self.with_storage(consumer, Storage::In);
        let live = self.options.optimize_io.then(|| live_variables(self.ir, consumer));
        for &input in &inputs {
            let identity = match self.identity(input) {
                Identity::Block(name, _) => Identity::Block(name, Storage::Out),
                variable => variable,
            };
            let named = by_name.get(&identity).copied();
            if let Some(output) = named {
                let (ours, theirs) =
                    (self.interface_type(output, producer.env.stage), self.interface_type(input, consumer.env.stage));
                self.compare(ours, theirs, Meeting::Interface, &mut twins);
                self.inherit(output, input);
            }
            match named.or_else(|| by_location.get(&location(self, input)?).copied()) {
                Some(output) => read.extend(live.as_ref().is_some_and(|live| live.contains(&input)).then_some(output)),
                None if self.options.validate_io && self.ir[input].used && !is_builtin(self.ir, input) => {
                    self.report_missing_output(producer, consumer, input)
                }
                None => {}
            }
        }
        if let Some(live) = live {
            // The invocations of a tessellation control shader read one another's outputs.
            let is_needed = |id: &VariableId| read.contains(id) || producer.env.stage == Stage::TessControl;
            inputs.retain(|id| !live.contains(id));
            outputs.into_iter().filter(|id| !is_needed(id)).chain(inputs).for_each(|id| self.make_private(id));
        }
    }

    fn report_missing_output(&mut self, producer: &Unit, consumer: &Unit, input: VariableId) {
        let mut exprs = self.ir.exprs.as_slice()[consumer.exprs.clone()].iter();
        let first_use = exprs.find(|expr| matches!(expr.kind, ExprKind::Variable(id) if id == input));
        let message = format!("the {} stage has no output for `{}`", producer.env.stage.name(), self.title(input));
        let problem = Diagnostic::error("missing-output", first_use.map_or(Span::NONE, |expr| expr.span), message);
        self.diagnostics.push(problem.label(self.ir[input].span, "declared here"));
    }

    /// An input or output that nothing reads becomes a plain global.
    fn make_private(&mut self, id: VariableId) {
        let Qualifiers { precision, layout, .. } = self.ir[id].qualifiers;
        if !is_builtin(self.ir, id) && !layout.has(Slot::XfbOffset) && !self.ir.types.is_block(self.ir[id].ty) {
            self.ir[id].qualifiers = Qualifiers { precision, ..Qualifiers::of(Storage::Global) };
        }
    }
}
