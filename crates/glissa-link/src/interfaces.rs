//! What the stages of a program share: resources, and each stage's outputs with the next one's inputs.

use glissa_ir::{ExprKind, Ir, Qualifiers, Slot, Storage, Type, TypeId, Unit, VariableId};
use glissa_language::{Client, Stage, VulkanVersion};
use glissa_source::{Code, Diagnostic, Diagnostics, Names, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::by_location::{Outputs, check_components, outputs_by_location, outputs_that_feed};
use crate::compare::{Declared, Meeting, Twins};
use crate::essl::{self, is_for_essl_driver};
use crate::linker::{Identity, Linker, identity, is_builtin, title};
use crate::liveness::live_variables;
use crate::merge::{check_names, inherit};
use crate::{Options, has_producer};

impl Linker<'_> {
    pub(crate) fn check_program(&mut self, stages: &[Unit]) {
        if stages.len() < 2 || self.diagnostics.has_errors() {
            return;
        }
        essl::check_versions(self.options, self.diagnostics, stages);
        self.check_resources(stages);
        for (producer, consumer) in stages.iter().zip(&stages[1..]) {
            if has_producer(consumer.env.stage) {
                self.check_interface(producer, consumer);
            }
        }
    }

    /// Compares each uniform and buffer with its first declaration in the program.
    fn check_resources(&mut self, stages: &[Unit]) {
        let mut known: FxHashMap<Identity, VariableId> = FxHashMap::default();
        let mut twins = Twins::default();
        let mut distinct = Vec::new();
        for stage in stages {
            for &id in &stage.globals {
                if !self.ir[id].qualifiers.storage.is_uniform_or_buffer() {
                    continue;
                }
                let first = *known.entry(identity(self.ir, id)).or_insert(id);
                if first == id {
                    distinct.push(id);
                    continue;
                }
                let errors = self.diagnostics.error_count();
                let ours = Declared::whole(self.ir, first);
                let theirs = Declared::whole(self.ir, id);
                self.compare(ours, theirs, Meeting::SharedResource, &mut twins);
                if self.diagnostics.error_count() == errors && is_for_essl_driver(self.options, stage) {
                    essl::check_member_precisions(self.ir, self.names, self.diagnostics, first, id, stage);
                }
                inherit(self.ir, first, id);
            }
        }
        check_names(self.ir, self.names, self.diagnostics, &distinct);
    }

    /// Checks an input against the outputs that feed it, and gives those. `namesake` is the output with its name.
    fn match_input(
        &mut self,
        input: VariableId,
        namesake: Option<VariableId>,
        located: &Outputs,
        stages: [&Unit; 2],
        twins: &mut Twins,
    ) -> Vec<VariableId> {
        let [producer, consumer] = stages;
        let feeders = outputs_that_feed(self.ir, input, consumer.env.stage, located);
        // Under Vulkan, locations decide. A name counts only if no output is at the input's location, or if the
        // namesake is the one output there and starts where the input does.
        let by_location = self.options.is_vulkan() && !feeders.is_empty();
        let start = |id: VariableId| first_component(self.ir, id);
        let namesake = namesake.filter(|&output| !by_location || feeders == [output] && start(output) == start(input));
        let Some(output) = namesake else {
            if by_location && self.ir[input].used {
                check_components(self.ir, self.names, self.diagnostics, input, consumer.env.stage, located);
            }
            return feeders;
        };

        let ours = Declared { id: output, ty: interface_type(self.ir, output, producer.env.stage) };
        let theirs = Declared { id: input, ty: interface_type(self.ir, input, consumer.env.stage) };
        if !by_location {
            self.compare(ours, theirs, Meeting::Interface, twins);
        } else if !may_read_fewer_components(self.options, self.ir, ours.ty, theirs.ty) {
            self.compare(ours, theirs, Meeting::Location, twins);
        }
        if is_for_essl_driver(self.options, consumer) {
            essl::check_varying(self.ir, self.names, self.diagnostics, output, input, stages);
        }
        inherit(self.ir, output, input);
        vec![output]
    }

    fn check_interface(&mut self, producer: &Unit, consumer: &Unit) {
        let namesakes = namesakes(self.ir, producer, consumer);
        let located = outputs_by_location(self.ir, &with_storage(self.ir, producer, Storage::Out), producer.env.stage);
        let needs_outputs = self.options.validate_io || is_for_essl_driver(self.options, consumer);
        let mut twins = Twins::default();
        let mut inputs = Vec::new();
        for input in with_storage(self.ir, consumer, Storage::In) {
            let namesake = namesakes.get(&input).copied();
            let feeders = self.match_input(input, namesake, &located, [producer, consumer], &mut twins);
            if feeders.is_empty() && needs_outputs && self.ir[input].used && !is_builtin(self.ir, input) {
                report_missing_output(self.ir, self.names, self.diagnostics, producer, consumer, input);
            }
            inputs.push((input, feeders));
        }
        if self.options.optimize_io {
            drop_unread(self.ir, producer, consumer, inputs);
        }
    }
}

/// Takes out of the interface the inputs that `consumer` does not read, and the outputs that feed none that it does.
/// Each input comes with the outputs that feed it.
fn drop_unread(ir: &mut Ir, producer: &Unit, consumer: &Unit, inputs: Vec<(VariableId, Vec<VariableId>)>) {
    let live = live_variables(ir, consumer);
    let mut read = FxHashSet::default();
    for (input, feeders) in inputs {
        if live.contains(&input) {
            read.extend(feeders);
        } else {
            make_private(ir, input);
        }
    }
    // The invocations of a tessellation control shader read one another's outputs.
    if producer.env.stage == Stage::TessControl {
        return;
    }
    for output in with_storage(ir, producer, Storage::Out) {
        if !read.contains(&output) {
            make_private(ir, output);
        }
    }
}

fn with_storage(ir: &Ir, unit: &Unit, storage: Storage) -> Vec<VariableId> {
    unit.globals.iter().copied().filter(|&id| ir[id].qualifiers.storage == storage).collect()
}

/// The type for one vertex.
pub(crate) fn interface_type(ir: &Ir, id: VariableId, stage: Stage) -> TypeId {
    let variable = &ir[id];
    let per_vertex = variable.qualifiers.is_arrayed_io(stage) && ir.types.is_array(variable.ty);
    match ir.types.element(variable.ty) {
        Some(element) if per_vertex => element,
        _ => variable.ty,
    }
}

/// For each input of `consumer`, the output of `producer` that has its name.
pub(crate) fn namesakes(ir: &Ir, producer: &Unit, consumer: &Unit) -> FxHashMap<VariableId, VariableId> {
    let outputs = with_storage(ir, producer, Storage::Out);
    let by_name: FxHashMap<Identity, VariableId> = outputs.into_iter().map(|id| (identity(ir, id), id)).collect();
    let pair = |input: VariableId| {
        let identity = match identity(ir, input) {
            Identity::Block(name, _) => Identity::Block(name, Storage::Out),
            variable => variable,
        };
        Some((input, *by_name.get(&identity)?))
    };
    with_storage(ir, consumer, Storage::In).into_iter().filter_map(pair).collect()
}

/// The location and the component that a variable states.
fn first_component(ir: &Ir, id: VariableId) -> (Option<u32>, u32) {
    let layout = &ir[id].qualifiers.layout;
    (layout.get(Slot::Location), layout.get(Slot::Component).unwrap_or(0))
}

/// From Vulkan 1.3 on, an input may be a shorter vector than its output.
fn may_read_fewer_components(options: &Options, ir: &Ir, output: TypeId, input: TypeId) -> bool {
    let is_recent = matches!(options.target.client, Some(Client::Vulkan(version)) if version >= VulkanVersion::V1_3);
    is_recent
        && match (ir.types[output], ir.types[input]) {
            (Type::Vector(written, _), Type::Scalar(read)) => written == read,
            (Type::Vector(written, more), Type::Vector(read, fewer)) => written == read && more > fewer,
            _ => false,
        }
}

fn report_missing_output(
    ir: &Ir,
    names: &Names,
    diagnostics: &mut Diagnostics,
    producer: &Unit,
    consumer: &Unit,
    input: VariableId,
) {
    let mut exprs = ir.exprs.as_slice()[consumer.exprs.clone()].iter();
    let first_use = exprs.find(|expr| matches!(expr.kind, ExprKind::Variable(id) if id == input));
    let message = format!("the {} stage has no output for `{}`", producer.env.stage.name(), title(ir, names, input));
    let problem = Diagnostic::new(Code::MissingOutput, first_use.map_or(Span::NONE, |expr| expr.span), message);
    diagnostics.push(problem.label(ir[input].span, "declared here"));
}

/// An input or output that nothing reads becomes a plain global.
fn make_private(ir: &mut Ir, id: VariableId) {
    let Qualifiers { precision, layout, .. } = ir[id].qualifiers;
    if !is_builtin(ir, id) && !layout.has(Slot::XfbOffset) && !ir.types.is_block(ir[id].ty) {
        ir[id].qualifiers = Qualifiers { precision, ..Qualifiers::of(Storage::Global) };
    }
}
