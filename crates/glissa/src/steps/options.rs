//! What each phase takes from the options of a compile.

use glissa_lower::SourceFile;

use crate::{Compiler, DebugInfo, Switch};

pub fn of_analysis(compiler: &Compiler) -> glissa_sema::Options<'_> {
    glissa_sema::Options {
        limits: &compiler.limits.0,
        entry_point: "main",
        relaxed_errors: compiler.has(Switch::RelaxedErrors),
        auto_locations: compiler.has(Switch::AutoLocations),
        // A block that may yet become a push constant has its binding checked by linking.
        auto_bindings: compiler.has(Switch::AutoBindings) || compiler.changes_backings(),
        legacy: compiler.is_legacy(),
        hlsl_offsets: compiler.has(Switch::HlslOffsets),
        relaxed_binding_limits: compiler.has(Switch::RelaxedBindingLimits),
    }
}

pub fn of_linking(compiler: &Compiler) -> glissa_link::Options<'_> {
    glissa_link::Options {
        limits: &compiler.limits.0,
        target: compiler.language_target(),
        legacy: compiler.is_legacy(),
        library: compiler.has(Switch::NoLink),
        entry_point: "main",
        keep_uncalled: compiler.has(Switch::KeepUncalled),
        validate_io: compiler.has(Switch::ValidateIo),
        optimize_io: compiler.has(Switch::OptimizeIo),
        combine_textures: compiler.has(Switch::AutoSampledTextures),
        invert_y: compiler.has(Switch::InvertY),
        mapping: &compiler.mapping,
        relaxed_blocks: &compiler.relaxed_blocks,
    }
}

pub fn of_lowering<'a>(
    compiler: &'a Compiler,
    files: &'a [SourceFile],
    processes: &'a [String],
) -> glissa_lower::Options<'a> {
    let non_semantic = matches!(compiler.debug_info, DebugInfo::NonSemantic | DebugInfo::NonSemanticWithSource);
    glissa_lower::Options {
        generator: compiler.generator,
        entry_point: compiler.entry_point.as_deref(),
        entry_function: None,
        library: compiler.has(Switch::NoLink),
        nan_clamp: compiler.has(Switch::NanClamp),
        discard_is_terminate: compiler.has(Switch::DiscardIsTerminate),
        debug: glissa_lower::DebugLevel {
            lines: compiler.debug_info == DebugInfo::Lines,
            non_semantic,
            non_semantic_source: compiler.debug_info == DebugInfo::NonSemanticWithSource,
            describes_declarations: non_semantic,
            has_spans_for_lines: false,
        },
        files,
        processes,
        invocation: Some(glissa_lower::Invocation {
            compiler: "glissa",
            command_line: &compiler.command_line,
            working_folder: &compiler.working_folder,
        }),
    }
}
