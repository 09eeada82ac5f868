//! Joins units into stages, checks what only a whole stage or program shows, and gives out bindings and locations.

mod bindings;
mod calls;
mod compare;
mod default_block;
mod interfaces;
mod linker;
mod locations;
mod merge;
mod merge_layout;
pub mod reflect;
mod rewrite;
mod sizes;
mod stage_rules;
mod walk;

use glissa_ir::{Ir, Unit};
use glissa_language::{Limits, Stage};
use glissa_source::{Diagnostics, Names};

pub use bindings::{BindingShift, Mapping, ResourceKind};
use linker::Linker;
pub use rewrite::{Backing, RelaxedBlocks};

pub struct Options<'a> {
    pub limits: &'a Limits,
    /// The name that the entry point has in the source.
    pub entry_point: &'a str,
    /// Keep the functions that nothing calls.
    pub keep_uncalled: bool,
    /// Each input needs an output in the stage before.
    pub validate_io: bool,
    /// Drop the outputs that the next stage does not read.
    pub optimize_io: bool,
    /// Turn textures into combined samplers, and drop the samplers.
    pub combine_textures: bool,
    pub mapping: &'a Mapping,
}

/// Gives one unit for each stage present, in pipeline order.
pub fn link(
    units: Vec<Unit>,
    options: &Options,
    ir: &mut Ir,
    names: &Names,
    diagnostics: &mut Diagnostics,
) -> Vec<Unit> {
    let mut linker = Linker { options, ir, names, diagnostics };
    let mut units = units;
    units.sort_by_key(|unit| unit.env.stage);
    if units.len() > 1 {
        linker.unite_default_blocks(&units);
    }
    let mut stages: Vec<Unit> = Vec::with_capacity(1);
    for unit in units {
        match stages.last_mut().filter(|stage| stage.env.stage == unit.env.stage) {
            Some(stage) => linker.merge(stage, unit),
            None => stages.push(unit),
        }
    }
    for stage in &mut stages {
        if options.combine_textures {
            linker.combine_textures(stage);
        }
        linker.check_calls(stage);
        linker.check_stage(stage);
    }
    linker.check_program(&mut stages);
    sizes::settle(linker.ir);
    if !linker.diagnostics.has_errors() && options.mapping.is_needed() {
        for stage in &stages {
            linker.map_locations(stage);
            linker.map_bindings(stage);
        }
    }
    stages
}

/// Completes units that are compiled without linking, as libraries.
pub fn finish_unlinked(ir: &mut Ir) {
    sizes::settle(ir);
}

fn is_graphics(stage: Stage) -> bool {
    stage <= Stage::Fragment
}
