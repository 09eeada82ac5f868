//! GL_EXT_vulkan_glsl_relaxed: OpenGL's loose uniforms and atomic counters, put into the blocks that Vulkan needs.
//!
//! They are ordinary globals until every stage is linked, so that all stages get the same blocks.

mod default_blocks;
mod opaque_members;

use glissa_ir::{Flags, Packing, Slot, Storage, Unit, VariableId};
use glissa_language::Extension;
use glissa_source::{Code, Diagnostic, Hint};

pub(crate) use self::default_blocks::strip_loose_uniforms;
use crate::bindings::is_resource;
use crate::edit::requalify_block;
use crate::linker::{Linker, title};
use crate::relaxed::default_blocks::gather_default_blocks;
use crate::relaxed::opaque_members::split_opaque_members;
use crate::stage_rules::check_push_constants;

/// What a block is made into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[warn(missing_docs)]
pub enum Backing {
    /// A uniform block.
    Uniform,
    /// A storage buffer.
    Buffer,
    /// A block of push constants.
    PushConstant,
}

/// Changes to the blocks of a shader under relaxed Vulkan rules.
#[derive(Clone, Debug, Default)]
#[warn(missing_docs)]
pub struct RelaxedBlocks {
    /// The block of loose uniforms.
    pub uniforms: BlockPlace,
    /// The blocks of atomic counters. Each adds its own binding to the name.
    pub counters: BlockPlace,
    /// The blocks to change to another kind, by name. Of two entries for one block, the later counts.
    pub backings: Vec<(String, Backing)>,
}

/// The name, set and binding of a block that the compiler makes. `None` keeps the default.
#[derive(Clone, Debug, Default)]
#[warn(missing_docs)]
pub struct BlockPlace {
    /// The block's name.
    pub name: Option<String>,
    /// Its descriptor set.
    pub set: Option<u32>,
    /// Its binding.
    pub binding: Option<u32>,
}

impl Linker<'_> {
    pub(crate) fn relax(&mut self, stages: &mut [Unit]) {
        split_opaque_members(self.ir, self.names, self.diagnostics, stages);
        gather_default_blocks(self.options, self.ir, self.names, stages);
        for stage in stages {
            for &id in &stage.globals {
                self.change_backing(id);
            }
            check_push_constants(self.ir, self.diagnostics, stage);
        }
    }

    fn change_backing(&mut self, id: VariableId) {
        let mut qualifiers = self.ir[id].qualifiers;
        let name = title(self.ir, self.names, id);
        let chosen = self.options.relaxed_blocks.backings.iter().rfind(|(block, _)| block == name);
        let Some(&(_, backing)) = chosen else { return };
        let Some(block) = self.ir.types.struct_id(self.ir[id].ty) else { return };
        if !qualifiers.storage.is_uniform_or_buffer() {
            return;
        }
        if backing == Backing::PushConstant && self.ir.types.is_array(self.ir[id].ty) {
            let message = "an array of blocks cannot become a push constant";
            return self.diagnostics.push(Diagnostic::new(Code::BadLayout, self.ir[id].span, message));
        }
        qualifiers.storage = if backing == Backing::Buffer { Storage::Buffer } else { Storage::Uniform };
        qualifiers.flags.set(Flags::PUSH_CONSTANT, backing == Backing::PushConstant);
        if backing == Backing::Uniform && qualifiers.packing == Some(Packing::Std430) {
            qualifiers.packing = Some(Packing::Std140);
        }
        if backing == Backing::PushConstant {
            for slot in [Slot::Set, Slot::Binding] {
                qualifiers.layout.clear(slot);
            }
        }
        requalify_block(&mut self.ir.types, block, qualifiers);
        self.ir[id].qualifiers = qualifiers;
    }

    /// Analysis has not seen the blocks and samplers that are made here, nor any block's final backing.
    pub(crate) fn check_bindings(&mut self, unit: &Unit) {
        if self.options.mapping.auto_bindings || unit.extensions.contains(Extension::EXT_descriptor_heap) {
            return;
        }
        for &id in &unit.globals {
            let variable = &self.ir[id];
            let types = &self.ir.types;
            let qualifiers = &variable.qualifiers;
            let is_descriptor = types.is_block(variable.ty) || types.sampler_of(variable.ty).is_some();
            let is_placed = qualifiers.layout.has(Slot::Binding) || qualifiers.decorations.is_some();
            if is_descriptor && !is_placed && is_resource(self.ir, id) {
                let message = format!("`{}` needs a `binding`", title(self.ir, self.names, id));
                let mut problem = Diagnostic::new(Code::MissingLayout, variable.span, message);
                if qualifiers.has(Flags::DEFAULT_BLOCK) {
                    problem = problem.note("it holds the loose uniforms").hint(Hint::DefaultUniformBlock);
                }
                self.diagnostics.push(problem.hint(Hint::AutoBindings));
            }
        }
    }
}
