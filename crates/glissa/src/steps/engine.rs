//! What a library needs whose caller chooses which steps to take, and reads a log after each.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use glissa_ir::Unit;
use glissa_link::reflect::{ListingOption, Table};
use glissa_lower::{Invocation, SourceFile};
use glissa_preprocess::Spacing;
use glissa_source::{Code, Diagnostic, Diagnostics, Severity};

use super::validity::EmbeddedText;
use super::{Linked, Product, Program, Reading, Session, Shader, options};
use crate::includes::Includes;
use crate::{Compiler, Included, Module, Phase, ResourceKind, Source};

/// What debug information says of a stage, where the caller decides that and not the compiler's options.
#[derive(Clone, Debug, Default)]
pub struct Provenance {
    /// The name of the first file.
    pub name: String,
    /// The text of the first file.
    pub text: Vec<u8>,
    /// The texts of the included files, by name.
    pub includes: BTreeMap<String, Arc<[u8]>>,
    /// The operands of `OpModuleProcessed`.
    pub processes: Vec<String>,
    /// The name that the entry point had when it was parsed.
    pub entry_function: Option<String>,
    /// The compiler's name, its command line and its working folder.
    pub invocation: Option<[String; 3]>,
    /// Whether it has the place of each declaration, and lexical blocks.
    pub has_declarations: bool,
}

impl Provenance {
    /// The kinds of resource in glslang's order, each with the word that a shift of its bindings has among the processes.
    pub const SHIFTS: [(ResourceKind, &str); 8] = [
        (ResourceKind::Sampler, "sampler"),
        (ResourceKind::Texture, "texture"),
        (ResourceKind::Image, "image"),
        (ResourceKind::UniformBuffer, "ubo"),
        (ResourceKind::StorageBuffer, "ssbo"),
        (ResourceKind::UnorderedAccess, "uav"),
        (ResourceKind::CombinedSampler, "combined-sampler"),
        (ResourceKind::AccelerationStructure, "as"),
    ];
}

impl Linked {
    /// With only the bindings and locations that the shaders state.
    pub fn unmapped(self) -> Program {
        self.0
    }
}

impl Session {
    /// The text as `glslang -E` prints it, or nothing if there are errors.
    pub fn preprocessed_text(&mut self, compiler: &Compiler, source: &Source) -> Option<String> {
        let input = self.preprocess(compiler, source, Reading::Target, Product::Text(Spacing::Glslang));
        (!self.diagnostics.has_errors()).then(|| input.text.to_glsl())
    }

    /// Whether preprocessing gives no message. That is found much sooner than the text is written.
    pub fn preprocesses_quietly(&mut self, compiler: &Compiler, source: &Source) -> bool {
        self.preprocess(compiler, source, Reading::Target, Product::Tokens);
        self.diagnostics.iter().len() == 0
    }

    /// The compiler answers each `#include` as it was answered for the last shader that this session has read.
    pub fn with_replayed_includes(&self, mut compiler: Compiler) -> Compiler {
        compiler.includes = Includes::Replayed(Arc::new(self.include_log.clone()));
        compiler
    }

    /// Those of the last shader that this session has read.
    pub fn included_files(&self) -> impl Iterator<Item = &Included> {
        self.include_log.files()
    }

    /// Drops the errors and warnings so far, once the caller has shown them.
    pub fn forget_messages(&mut self) {
        self.replace_messages(Diagnostics::new());
    }

    /// Makes an error of each use of what is deprecated, as a forward-compatible context does.
    pub fn refuse_deprecated(&mut self, shader: &mut Shader) {
        let uses: Vec<Diagnostic> = self.diagnostics.iter().filter(|it| it.code == Code::Deprecated).cloned().collect();
        self.diagnostics.retain_since(0, |it| it.code != Code::Deprecated);
        for diagnostic in uses {
            self.diagnostics.push(diagnostic.with_severity(Severity::Error));
            shader.has_errors = true;
        }
    }

    /// As [`crate::Switch::AutoSampledTextures`], for one shader.
    pub fn combine_textures(&mut self, shader: &mut Shader) {
        glissa_link::combine_textures(&mut self.ir, &mut shader.unit);
    }

    /// Whether the shader uses `gl_Position`.
    pub fn names_position(&self, shader: &Shader) -> bool {
        glissa_link::names_position(&self.ir, &shader.unit)
    }

    /// As [`crate::Switch::InvertY`], for one of the program's stages.
    pub fn invert_y(&mut self, program: &Program, stage: &Unit) -> Result<(), Phase> {
        self.change(program.depth, |ir, _, _| glissa_link::invert_y(ir, std::slice::from_ref(stage)))
    }

    /// As [`Session::map`], for some of the program's stages.
    pub fn map_stages(&mut self, compiler: &Compiler, program: &Program, stages: Range<usize>) -> Result<(), Phase> {
        let options = options::of_linking(compiler);
        self.change(program.depth, |ir, names, diagnostics| {
            glissa_link::map(&program.stages[stages], &options, ir, names, diagnostics)
        })?;
        self.blame_errors_on(Phase::Link)
    }

    /// As [`Session::lower`], with the debug information of glslang's library.
    pub fn lower_as_library(
        &mut self,
        compiler: &Compiler,
        program: &Program,
        stage: &Unit,
        provenance: &Provenance,
    ) -> Result<Module, Phase> {
        let mut files = vec![SourceFile { name: provenance.name.clone(), text: provenance.text.as_slice().into() }];
        for (name, text) in &provenance.includes {
            files.push(SourceFile { name: name.clone(), text: text.clone() });
        }
        let mut options = options::of_lowering(compiler, &files, &provenance.processes);
        options.invocation = provenance
            .invocation
            .as_ref()
            .map(|[compiler, command_line, working_folder]| Invocation { compiler, command_line, working_folder });
        options.entry_function = provenance.entry_function.as_deref();
        options.debug.describes_declarations = provenance.has_declarations;
        self.lower_with(compiler, program, stage, &options, EmbeddedText::Given)
    }

    /// The table behind [`crate::Output::active_resources`].
    pub fn active_resources(&self, program: &Program, options: &[ListingOption]) -> Table {
        glissa_link::reflect::active_resources(&self.ir, &program.stages, self.names(), options)
    }
}
