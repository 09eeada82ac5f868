//! `#pragma`

use glissa_source::{Code, Diagnostic, Hint, Span};

use crate::preprocessor::Preprocessor;
use crate::token::Lexeme;
use crate::{Pragma, PragmaKind};

impl Preprocessor<'_> {
    pub(crate) fn pragma(&mut self, span: Span) {
        let lexemes: Vec<Lexeme> = std::iter::repeat_with(|| self.lex()).take_while(|next| !next.ends_line()).collect();
        if lexemes.first().is_some_and(|&first| self.word(first) == "once") {
            return self.pragma_once(span, &lexemes);
        }
        self.write_pragma(span, &lexemes);
        let words: Vec<&str> = lexemes.iter().map(|&lexeme| self.spelling(lexeme)).collect();
        let kind = match words[..] {
            ["optimize", "(", state @ ("on" | "off"), ")"] => PragmaKind::Optimize(state == "on"),
            ["debug", "(", state @ ("on" | "off"), ")"] => PragmaKind::Debug(state == "on"),
            ["optimize" | "debug", "(", unknown, _] if !matches!(unknown, "on" | "off") => return,
            [name @ ("optimize" | "debug"), ..] if self.text.is_none() => {
                let message = format!("write `#pragma {name}(on)` or `#pragma {name}(off)`");
                return self.error(span, Code::PragmaSyntax, message);
            }
            // glslang does not look at the brackets.
            ["STDGL", "invariant", _, "all", _] => PragmaKind::InvariantAll,
            ["STDGL", ..] if self.text.is_none() => {
                return self.error(
                    span,
                    Code::PragmaSyntax,
                    "the only `#pragma STDGL` is `#pragma STDGL invariant(all)`",
                );
            }
            // As in glslc, the stage is all that follows, without the parentheses at its ends.
            ["shader_stage", ref rest @ ..] => {
                let stage = rest.concat();
                return self.stage_pragmas.push((self.names.intern(stage.trim_matches(['(', ')'])), span));
            }
            [name, ref rest @ ..] if self.environment.is_spirv() => {
                let kind = match name {
                    "use_storage_buffer" => PragmaKind::UseStorageBuffer,
                    "use_vulkan_memory_model" => PragmaKind::UseVulkanMemoryModel,
                    "use_variable_pointers" => PragmaKind::UseVariablePointers,
                    "use_replicated_composites" => PragmaKind::UseReplicatedComposites,
                    "shader_64bit_indexing" => PragmaKind::Shader64BitIndexing,
                    "promote_uint32_indices" => PragmaKind::PromoteUint32Indices,
                    _ => return,
                };
                if !rest.is_empty() {
                    self.error(span, Code::PragmaSyntax, format!("`#pragma {name}` takes no arguments"));
                }
                kind
            }
            _ => return,
        };
        if kind == PragmaKind::UseVariablePointers
            && !self.environment.spirv_at_least(glissa_language::SpirvVersion::V1_3)
        {
            let error =
                Diagnostic::new(Code::Unavailable, span, "`#pragma use_variable_pointers` needs SPIR-V 1.3 or later");
            self.diagnostics.push(error.hint(Hint::SpirvVersion { minor: 3 }));
        }
        self.pragmas.push(Pragma { kind, span });
    }

    /// The pragma of an included file is left out of `-E`'s text, where it would end up in the main file.
    fn pragma_once(&mut self, span: Span, lexemes: &[Lexeme]) {
        self.mark_read_once();
        // An editor also reads a header by itself.
        if self.suspended.is_empty() && self.options.editing.is_none() {
            self.write_pragma(span, lexemes);
            self.warn(span, Code::PragmaOnce, "`#pragma once` is for included files, and this is the shader itself");
        }
    }
}
