//! The entry points, their modes, and the functions that they reach.

use glissa_spirv::enumerants::{ExecutionMode, ExecutionModel};
use glissa_spirv::view::View;
use glissa_spirv::{Id, Instruction, Op, string_length};
use rustc_hash::FxHashMap;

use super::Stages;
use crate::form::Uses;

pub struct EntryPoint<'a> {
    pub inst: Instruction<'a>,
    pub model: ExecutionModel,
    /// The model, as a set.
    pub stage: Stages,
    pub function: Id,
    /// The words of its name.
    pub name: &'a [u32],
    pub interface: &'a [Id],
}

pub struct EntryPoints<'a> {
    pub list: Vec<EntryPoint<'a>>,
    /// The operands of each mode of each function.
    modes: FxHashMap<(Id, ExecutionMode), &'a [u32]>,
    /// The greatest first operand of each mode.
    greatest: FxHashMap<ExecutionMode, u32>,
    /// The stages that each function is itself an entry point for.
    own_stages: FxHashMap<Id, Stages>,
    /// By function: the stages of the entry points that reach it.
    pub stages: Vec<Stages>,
    /// By function: the indices of those that it calls, each once.
    pub callees: Vec<Vec<u32>>,
    /// The index of each function.
    pub functions: FxHashMap<Id, u32>,
}

pub const INTERLOCK_MODES: [ExecutionMode; 6] = [
    ExecutionMode::PixelInterlockOrderedEXT,
    ExecutionMode::PixelInterlockUnorderedEXT,
    ExecutionMode::SampleInterlockOrderedEXT,
    ExecutionMode::SampleInterlockUnorderedEXT,
    ExecutionMode::ShadingRateInterlockOrderedEXT,
    ExecutionMode::ShadingRateInterlockUnorderedEXT,
];

impl<'a> EntryPoints<'a> {
    pub fn of(view: &View<'a>, uses: &[Uses]) -> EntryPoints<'a> {
        let ids = view.functions().iter().map(|function| view.at(function.words.start).id);
        let functions: FxHashMap<Id, u32> = ids.zip(0..).collect();
        let callees = |uses: &Uses| {
            let mut callees: Vec<u32> = uses.functions.iter().filter_map(|id| functions.get(id).copied()).collect();
            callees.sort_by_cached_key(|&index| index);
            callees.dedup();
            callees
        };
        let mut entry_points = EntryPoints {
            list: Vec::new(),
            modes: FxHashMap::default(),
            greatest: FxHashMap::default(),
            own_stages: FxHashMap::default(),
            stages: vec![Stages::NONE; uses.len()],
            callees: uses.iter().map(callees).collect(),
            functions,
        };
        for inst in view.instructions().take_while(|inst| !inst.op.is_annotation() && !inst.op.declares_type()) {
            match (inst.op, inst.operands) {
                (Op::EntryPoint, &[model, function, ref rest @ ..]) => {
                    let (name, interface) = rest.split_at(string_length(rest));
                    let model = ExecutionModel(model);
                    let stage = Stages::of(model);
                    let own = entry_points.own_stages.entry(function).or_default();
                    *own = own.or(stage);
                    entry_points.list.push(EntryPoint { inst, model, stage, function, name, interface });
                }
                (Op::ExecutionMode | Op::ExecutionModeId, &[function, mode, ref operands @ ..]) => {
                    entry_points.modes.insert((function, ExecutionMode(mode)), operands);
                    let greatest = entry_points.greatest.entry(ExecutionMode(mode)).or_default();
                    *greatest = operands.first().map_or(0, |&first| first.max(*greatest));
                }
                _ => {}
            }
        }
        entry_points.spread_stages();
        entry_points
    }

    /// A function is visited again only when it gains a stage, so the work is linear.
    fn spread_stages(&mut self) {
        let mut work: Vec<(u32, Stages)> = Vec::new();
        for entry in &self.list {
            if let Some(&index) = self.functions.get(&entry.function) {
                work.push((index, self.stage_with_modes(entry)));
            }
        }
        while let Some((index, stages)) = work.pop() {
            let known = &mut self.stages[index as usize];
            if stages.without(*known) != Stages::NONE {
                *known = known.or(stages);
                work.extend(self.callees[index as usize].iter().map(|&callee| (callee, stages)));
            }
        }
    }

    /// An entry point's model, with the bits that say which modes it has or lacks.
    fn stage_with_modes(&self, entry: &EntryPoint) -> Stages {
        let derivative_modes = [ExecutionMode::DerivativeGroupQuadsKHR, ExecutionMode::DerivativeGroupLinearKHR];
        let mut stages = entry.stage;
        if entry.stage.intersects(Stages::WITH_WORKGROUPS) && self.count(entry, &derivative_modes) == 0 {
            stages = stages.or(Stages::LACKS_DERIVATIVES);
        }
        if self.count(entry, &INTERLOCK_MODES) == 0 {
            stages = stages.or(Stages::LACKS_INTERLOCK);
        }
        if self.mode(entry, ExecutionMode::MaximallyReconvergesKHR).is_some() {
            stages = stages.or(Stages::MAXIMALLY_RECONVERGES);
        }
        stages
    }

    /// `None` for a function that is no entry point.
    pub fn own_stages(&self, function: Id) -> Option<Stages> {
        self.own_stages.get(&function).copied()
    }

    /// The operands of a mode, if the entry point has it.
    pub fn mode(&self, entry: &EntryPoint, mode: ExecutionMode) -> Option<&'a [u32]> {
        self.modes.get(&(entry.function, mode)).copied()
    }

    /// The greatest first operand that any entry point gives a mode.
    pub fn greatest(&self, mode: ExecutionMode) -> Option<u32> {
        self.greatest.get(&mode).copied()
    }

    pub fn function_has_mode(&self, function: Id, mode: ExecutionMode) -> bool {
        self.modes.contains_key(&(function, mode))
    }

    /// How many of the modes the entry point has.
    pub fn count(&self, entry: &EntryPoint, modes: &[ExecutionMode]) -> usize {
        modes.iter().filter(|&&mode| self.mode(entry, mode).is_some()).count()
    }
}
