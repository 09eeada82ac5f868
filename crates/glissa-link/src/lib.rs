//! Joins units into stages, checks what only a whole stage or program shows, and gives out bindings and locations.

mod bindings;
mod by_location;
mod calls;
mod combined_samplers;
mod compare;
mod edit;
mod essl;
mod handles;
mod interfaces;
mod invert_y;
mod legacy;
mod linker;
mod locations;
mod merge;
mod merge_layout;
mod quirks;
pub mod reflect;
mod relaxed;
mod sizes;
mod stage_rules;
mod taken;
mod twins;
mod walk;

pub use bindings::{BindingShift, Mapping, ResourceKind};
pub use combined_samplers::combine_textures;
use glissa_ir::{Ir, Unit};
use glissa_language::{Builtin, Client, Extension, Limits, Stage, Target};
use glissa_source::{Diagnostics, Names};
pub use invert_y::{invert_y, names_position};
use linker::Linker;
pub use relaxed::{Backing, BlockPlace, RelaxedBlocks};

pub struct Options<'a> {
    pub limits: &'a Limits,
    pub target: Target,
    /// Units may have been analysed with no target, and are then fitted to this one.
    pub legacy: bool,
    /// Leave each unit by itself, with all its functions.
    pub library: bool,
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
    pub invert_y: bool,
    pub mapping: &'a Mapping,
    pub relaxed_blocks: &'a RelaxedBlocks,
}

pub struct Linked {
    /// One unit for each stage present, in pipeline order.
    pub stages: Vec<Unit>,
    /// Whether the shaders fail to make a program. Any other error is the fault of one shader.
    pub is_mismatched: bool,
}

pub fn link(
    mut units: Vec<Unit>,
    options: &Options,
    ir: &mut Ir,
    names: &mut Names,
    diagnostics: &mut Diagnostics,
) -> Linked {
    let mut linker = Linker { options, ir, names, diagnostics };
    let is_legacy = units.iter().any(|unit| linker.needs_retarget(unit));
    units.iter_mut().for_each(|unit| linker.prepare(unit, is_legacy));
    if linker.diagnostics.has_errors() {
        return Linked { stages: units, is_mismatched: false };
    }
    let mut stages = if options.library { units } else { linker.join(units) };
    sizes::fix_sizes(linker.ir);
    if linker.diagnostics.has_errors() {
        return Linked { stages, is_mismatched: true };
    }
    linker.rewrite(&mut stages, is_legacy);
    Linked { stages, is_mismatched: false }
}

/// Gives out the bindings and locations of linked stages, as far as `options.mapping` asks for that.
pub fn map(stages: &[Unit], options: &Options, ir: &mut Ir, names: &mut Names, diagnostics: &mut Diagnostics) {
    let mut linker = Linker { options, ir, names, diagnostics };
    if options.mapping.is_needed() && options.target.spirv.is_some() && !options.library {
        for (index, stage) in stages.iter().enumerate() {
            let producer = stages[..index].last().filter(|_| has_producer(stage.env.stage));
            let consumer = stages.get(index + 1).filter(|next| has_producer(next.env.stage));
            linker.map_locations(producer, stage, consumer);
            linker.map_bindings(stage);
        }
    }
}

impl Linker<'_> {
    fn is_vulkan(&self) -> bool {
        matches!(self.options.target.client, Some(Client::Vulkan(_)))
    }

    /// Whether a unit was analysed with no target, and is linked for one. Versions of one target may differ.
    fn needs_retarget(&self, unit: &Unit) -> bool {
        !unit.env.is_spirv() && self.options.target.spirv.is_some()
    }

    /// Whether loose uniforms go into a block.
    fn is_relaxed(&self, is_legacy: bool) -> bool {
        self.options.target.relaxed_vulkan || is_legacy && self.is_vulkan()
    }

    /// What must happen to a unit before it meets the others.
    fn prepare(&mut self, unit: &mut Unit, is_legacy: bool) {
        if self.needs_retarget(unit) {
            self.retarget(unit);
        }
        if self.is_relaxed(is_legacy) {
            self.strip_loose_uniforms(unit);
        }
        if self.options.library {
            self.check_exports(unit);
        }
    }

    /// Applies the options that change a linked program.
    fn rewrite(&mut self, stages: &mut [Unit], is_legacy: bool) {
        for stage in stages.iter_mut() {
            // glslang takes `gl_FragData` in GLSL 3.30 but gives it no location, which Vulkan does not allow.
            let has_frag_data =
                stage.builtins.iter().any(|&id| self.ir[id].qualifiers.builtin == Some(Builtin::FragData));
            if is_legacy || has_frag_data && (self.is_vulkan() || self.options.legacy) {
                self.replace_old_builtins(stage);
            }
        }
        if self.is_relaxed(is_legacy) {
            self.relax(stages);
        }
        if is_legacy {
            self.assign_slots(stages);
        } else if self.options.target.relaxed_vulkan {
            stages.iter().for_each(|stage| self.check_bindings(stage));
        }
        let has_addresses = |stage: &Unit| {
            stage.extensions.contains(Extension::EXT_ray_tracing) || stage.extensions.contains(Extension::EXT_ray_query)
        };
        if stages.iter().any(has_addresses) {
            handles::pass_by_value(self.ir);
        }
        if self.options.invert_y {
            invert_y(self.ir, stages);
        }
    }

    /// Merges the units of each stage, and checks the stages and the program.
    fn join(&mut self, mut units: Vec<Unit>) -> Vec<Unit> {
        units.sort_by_cached_key(|unit| unit.env.stage as u32);
        let mut stages: Vec<Unit> = Vec::with_capacity(1);
        let mut units = units.into_iter().peekable();
        while let Some(mut stage) = units.next() {
            let others: Vec<Unit> =
                std::iter::from_fn(|| units.next_if(|unit| unit.env.stage == stage.env.stage)).collect();
            if !others.is_empty() {
                self.merge(&mut stage, others);
            }
            stages.push(stage);
        }
        for stage in &mut stages {
            if self.options.combine_textures {
                combine_textures(self.ir, stage);
            }
            self.check_calls(stage);
            self.check_stage(stage);
        }
        self.check_program(&stages);
        stages
    }
}

/// Whether the stage before this one in a program feeds its inputs.
fn has_producer(stage: Stage) -> bool {
    stage <= Stage::Fragment || stage == Stage::Mesh
}
