//! What the stages of a program share: resources, and each stage's outputs with the next one's inputs.

use glissa_ir::{ExprKind, Qualifiers, Slot, Storage, Type, TypeId, Unit, VariableId};
use glissa_language::{Client, Stage, VulkanVersion};
use glissa_source::{Code, Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::by_location::Outputs;
use crate::compare::{Meeting, Twins};
use crate::has_producer;
use crate::linker::{Identity, Linker, is_builtin};
use crate::walk::live_variables;

impl Linker<'_> {
    pub(crate) fn check_program(&mut self, stages: &[Unit]) {
        if stages.len() < 2 || self.diagnostics.has_errors() {
            return;
        }
        self.check_essl_versions(stages);
        self.check_resources(stages);
        for (producer, consumer) in stages.iter().zip(&stages[1..]) {
            if has_producer(consumer.env.stage) {
                self.check_interface(producer, consumer);
            }
        }
    }

    fn check_resources(&mut self, stages: &[Unit]) {
        let mut known: FxHashMap<Identity, VariableId> = FxHashMap::default();
        let mut twins = Twins::default();
        let mut distinct = Vec::new();
        for (stage, id) in stages.iter().flat_map(|stage| stage.globals.iter().map(move |&id| (stage, id))) {
            if self.ir[id].qualifiers.storage.is_uniform_or_buffer() {
                let first = *known.entry(self.identity(id)).or_insert(id);
                if first == id {
                    distinct.push(id);
                } else {
                    let errors = self.diagnostics.error_count();
                    self.compare((first, self.ir[first].ty), (id, self.ir[id].ty), Meeting::SharedResource, &mut twins);
                    if self.diagnostics.error_count() == errors {
                        self.check_member_precisions(first, id, stage);
                    }
                    self.inherit(first, id);
                }
            }
        }
        self.check_names(&distinct);
    }

    pub(crate) fn with_storage(&self, unit: &Unit, storage: Storage) -> Vec<VariableId> {
        unit.globals.iter().copied().filter(|&id| self.ir[id].qualifiers.storage == storage).collect()
    }

    /// The type for one vertex.
    pub(crate) fn interface_type(&self, id: VariableId, stage: Stage) -> (VariableId, TypeId) {
        let variable = &self.ir[id];
        let per_vertex = variable.qualifiers.is_arrayed_io(stage) && self.ir.types.is_array(variable.ty);
        (id, self.ir.types.element(variable.ty).filter(|_| per_vertex).unwrap_or(variable.ty))
    }

    /// For each input of `consumer`, the output of `producer` that has its name.
    pub(crate) fn namesakes(&self, producer: &Unit, consumer: &Unit) -> FxHashMap<VariableId, VariableId> {
        let outputs = self.with_storage(producer, Storage::Out);
        let by_name: FxHashMap<Identity, VariableId> = outputs.into_iter().map(|id| (self.identity(id), id)).collect();
        let pair = |input: VariableId| {
            let identity = match self.identity(input) {
                Identity::Block(name, _) => Identity::Block(name, Storage::Out),
                variable => variable,
            };
            Some((input, *by_name.get(&identity)?))
        };
        self.with_storage(consumer, Storage::In).into_iter().filter_map(pair).collect()
    }

    /// Checks an input against the outputs that feed it, and gives those.
    fn match_input(
        &mut self,
        input: VariableId,
        namesake: Option<VariableId>,
        located: &Outputs,
        stages: [&Unit; 2],
        twins: &mut Twins,
    ) -> Vec<VariableId> {
        let [producer, consumer] = stages;
        let feeders = self.outputs_that_feed(input, consumer.env.stage, located);
        // Under Vulkan, a name counts only where locations do not settle the matter.
        let meeting = if self.is_vulkan() && !feeders.is_empty() { Meeting::Location } else { Meeting::Interface };
        let start = |id: VariableId| self.first_component(id);
        match namesake {
            Some(output) if meeting == Meeting::Interface || feeders == [output] && start(output) == start(input) => {
                let ours = self.interface_type(output, producer.env.stage);
                let theirs = self.interface_type(input, consumer.env.stage);
                if meeting == Meeting::Interface || !self.may_read_fewer_components(ours.1, theirs.1) {
                    self.compare(ours, theirs, meeting, twins);
                }
                self.check_essl_varying(output, input, stages);
                self.inherit(output, input);
                vec![output]
            }
            _ => {
                if meeting == Meeting::Location && self.ir[input].used {
                    self.check_components(input, consumer.env.stage, located);
                }
                feeders
            }
        }
    }

    /// The location and the component that a variable states.
    fn first_component(&self, id: VariableId) -> (Option<u32>, u32) {
        let layout = &self.ir[id].qualifiers.layout;
        (layout.get(Slot::Location), layout.get(Slot::Component).unwrap_or(0))
    }

    /// From Vulkan 1.3 on, an input may be a shorter vector than its output.
    fn may_read_fewer_components(&self, output: TypeId, input: TypeId) -> bool {
        let is_recent =
            matches!(self.options.target.client, Some(Client::Vulkan(version)) if version >= VulkanVersion::V1_3);
        is_recent
            && match (self.ir.types[output], self.ir.types[input]) {
                (Type::Vector(written, _), Type::Scalar(read)) => written == read,
                (Type::Vector(written, more), Type::Vector(read, fewer)) => written == read && more > fewer,
                _ => false,
            }
    }

    fn check_interface(&mut self, producer: &Unit, consumer: &Unit) {
        let outputs = self.with_storage(producer, Storage::Out);
        let mut inputs = self.with_storage(consumer, Storage::In);
        let namesakes = self.namesakes(producer, consumer);
        let located = self.outputs_by_location(&outputs, producer.env.stage);
        let needs_outputs = self.options.validate_io || self.is_for_essl_driver(consumer);
        let live = self.options.optimize_io.then(|| live_variables(self.ir, consumer));
        let mut twins = Twins::default();
        let mut read = FxHashSet::default();
        for &input in &inputs {
            let namesake = namesakes.get(&input).copied();
            let feeders = self.match_input(input, namesake, &located, [producer, consumer], &mut twins);
            if feeders.is_empty() && needs_outputs && self.ir[input].used && !is_builtin(self.ir, input) {
                self.report_missing_output(producer, consumer, input);
            }
            if live.as_ref().is_some_and(|live| live.contains(&input)) {
                read.extend(feeders);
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
        let problem = Diagnostic::new(Code::MissingOutput, first_use.map_or(Span::NONE, |expr| expr.span), message);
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
