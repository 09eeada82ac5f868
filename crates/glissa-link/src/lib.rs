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
mod liveness;
mod locations;
mod mapping;
mod mentions;
mod merge;
mod merge_layout;
mod quirks;
pub mod reflect;
mod relaxed;
mod sizes;
mod stage_rules;
mod taken;
mod twins;

pub use combined_samplers::combine_textures;
use glissa_ir::{Ir, Unit};
use glissa_language::{Builtin, Client, Extension, Limits, Stage, Target};
use glissa_source::{Diagnostics, Names};
pub use invert_y::{invert_y, names_position};
use linker::Linker;
pub use mapping::{BindingShift, Mapping, ResourceKind};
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
    /// Negate the `y` of `gl_Position`.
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

/// Joins `units` into a program, and applies the options that rewrite it. [`map`] is the step after this one.
pub fn link(
    mut units: Vec<Unit>,
    options: &Options,
    ir: &mut Ir,
    names: &mut Names,
    diagnostics: &mut Diagnostics,
) -> Linked {
    let mut linker = Linker { options, ir, names, diagnostics };
    let is_legacy = units.iter().any(|unit| options.needs_retarget(unit));
    for unit in &mut units {
        linker.prepare(unit, is_legacy);
    }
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
pub fn map(stages: &[Unit], options: &Options, ir: &mut Ir, names: &Names, diagnostics: &mut Diagnostics) {
    if !options.mapping.is_needed() || options.target.spirv.is_none() || options.library {
        return;
    }
    for (index, stage) in stages.iter().enumerate() {
        let producer = if has_producer(stage.env.stage) { stages[..index].last() } else { None };
        let consumer = stages.get(index + 1).filter(|next| has_producer(next.env.stage));
        locations::map_locations(options, ir, names, producer, stage, consumer);
    }
    bindings::map_bindings(options.mapping, ir, names, diagnostics, stages);
}

impl Options<'_> {
    pub(crate) fn is_vulkan(&self) -> bool {
        matches!(self.target.client, Some(Client::Vulkan(_)))
    }

    /// Whether a unit was analysed with no target, and is linked for one. Versions of one target may differ.
    fn needs_retarget(&self, unit: &Unit) -> bool {
        !unit.env.is_spirv() && self.target.spirv.is_some()
    }

    /// Whether loose uniforms go into a block.
    fn is_relaxed(&self, is_legacy: bool) -> bool {
        self.target.relaxed_vulkan || is_legacy && self.is_vulkan()
    }
}

impl Linker<'_> {
    /// What must happen to a unit before it meets the others.
    fn prepare(&mut self, unit: &mut Unit, is_legacy: bool) {
        if self.options.needs_retarget(unit) {
            self.retarget(unit);
        }
        if self.options.is_relaxed(is_legacy) {
            relaxed::strip_loose_uniforms(self.ir, self.names, self.diagnostics, unit);
        }
        if self.options.library {
            calls::check_exports(self.ir, self.diagnostics, unit);
            // In a program, this waits until the units of a stage are joined.
            if self.options.combine_textures {
                combine_textures(self.ir, unit);
            }
        }
    }

    /// Applies the options that change a linked program.
    fn rewrite(&mut self, stages: &mut [Unit], is_legacy: bool) {
        for stage in stages.iter_mut() {
            // glslang takes `gl_FragData` in GLSL 3.30 but gives it no location, which Vulkan does not allow.
            let has_frag_data =
                stage.builtins.iter().any(|&id| self.ir[id].qualifiers.builtin == Some(Builtin::FragData));
            if is_legacy || has_frag_data && (self.options.is_vulkan() || self.options.legacy) {
                legacy::replace_old_builtins(self.ir, self.names, self.diagnostics, stage);
            }
        }
        if self.options.is_relaxed(is_legacy) {
            self.relax(stages);
        }
        if is_legacy {
            legacy::assign_slots(self.options, self.ir, self.names, stages);
        } else if self.options.target.relaxed_vulkan {
            for stage in stages.iter() {
                self.check_bindings(stage);
            }
        }
        // Only these extensions can make an acceleration structure from an address.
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
            let mut others = Vec::new();
            while let Some(unit) = units.next_if(|unit| unit.env.stage == stage.env.stage) {
                others.push(unit);
            }
            if !others.is_empty() {
                self.merge(&mut stage, others);
            }
            stages.push(stage);
        }
        for stage in &mut stages {
            if self.options.combine_textures {
                combine_textures(self.ir, stage);
            }
            calls::check_calls(self.options, self.ir, self.names, self.diagnostics, stage);
            stage_rules::check_stage(self.options, self.ir, self.diagnostics, stage);
        }
        self.check_program(&stages);
        stages
    }
}

/// Whether the stage before this one in a program feeds its inputs.
fn has_producer(stage: Stage) -> bool {
    stage <= Stage::Fragment || stage == Stage::Mesh
}
