//! What one file's raw tokens tell of it. No mistake in the file hides these facts, as it would from a compile.

use std::hash::BuildHasher;

use glissa::Stage;
use glissa_preprocess::TokenKind;
use glissa_preprocess::raw::{self, RawToken};
use rustc_hash::{FxBuildHasher, FxHashMap};

const VULKAN_WORDS: &str = "gl_VertexIndex gl_InstanceIndex push_constant constant_id input_attachment_index \
    subpassInput subpassLoad local_size_x_id local_size_y_id local_size_z_id nonuniformEXT accelerationStructureEXT";
/// Extensions that only Vulkan has, by the starts of their names.
const VULKAN_EXTENSIONS: &str = "GL_EXT_ray_ GL_NV_ray_ GL_EXT_mesh_shader GL_EXT_buffer_reference GL_EXT_debug_printf \
    GL_EXT_scalar_block_layout GL_EXT_nonuniform_qualifier GL_EXT_samplerless GL_EXT_multiview GL_EXT_spirv_intrinsics \
    GL_EXT_shader_16bit_storage GL_EXT_shader_8bit_storage GL_EXT_shader_explicit_arithmetic GL_KHR_cooperative \
    GL_KHR_memory_scope GL_KHR_vulkan_glsl GL_EXT_fragment_shading_rate";
const OPENGL_WORDS: &str =
    "gl_VertexID gl_FragColor gl_FragData atomic_uint attribute varying GL_ARB_bindless_texture ftransform";
/// A `uniform` of such a type, outside a block, is OpenGL's.
const PLAIN_TYPES: &str = "float double int uint bool vec ivec uvec bvec dvec mat dmat";
/// The words that may stand beside a stage in the name of a macro that selects it, as in `VERTEX_SHADER`.
const STAGE_MACRO_WORDS: &str = "SHADER STAGE TYPE PROGRAM COMPILING";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Vulkan,
    OpenGl,
}

/// What a file does with a word. Each level includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mention {
    /// After a `.`, or in a directive that defines nothing.
    Any,
    Use,
    Declaration,
    /// Outside all brackets, or as a macro.
    Definition,
}

#[derive(Default)]
pub struct Facts {
    /// The name in each `#include`, whatever the conditions around it.
    pub includes: Vec<String>,
    pub version: Option<u16>,
    /// The API of a construct that the other lacks.
    pub api: Option<Api>,
    /// Whether an input, output or sampler has no `layout`. That suits OpenGL, or is a slip under Vulkan.
    pub lacks_layouts: bool,
    /// The macros for stages that conditions test.
    pub stage_macros: Vec<(Stage, String)>,
    pub pastes: bool,
    /// By a hash of the word.
    words: FxHashMap<u64, Mention>,
}

fn is_among(word: &[u8], list: &str) -> bool {
    list.split(' ').any(|known| known.as_bytes() == word)
}

fn starts_with_any(word: &[u8], list: &str) -> bool {
    list.split(' ').any(|known| word.starts_with(known.as_bytes()))
}

fn stage_of_macro(name: &str) -> Option<Stage> {
    let mut others = name.split('_').filter(|word| !word.is_empty() && !is_among(word.as_bytes(), STAGE_MACRO_WORDS));
    let word = others.next().filter(|word| others.next().is_none() && !word.contains(char::is_lowercase))?;
    glissa_hosts::stage_of_suffix(&word.to_ascii_lowercase())
}

/// The name that a directive includes, and its offset. It may lack quotes, as bundlers for the web allow.
pub fn included_name<'t>(text: &'t [u8], directive: &[RawToken]) -> Option<(usize, &'t [u8])> {
    let first = match directive {
        [_, include, first, ..] if include.text == b"include" => first,
        [_, pragma, include, first, ..] if pragma.text == b"pragma" && include.text.starts_with(b"include") => first,
        _ => return None,
    };
    let is_quoted = matches!(first.text[0], b'"' | b'<');
    let start = first.start + usize::from(is_quoted);
    let ends =
        |byte: &u8| matches!(byte, b'"' | b'>' | b'\n' | b'\r') || !is_quoted && matches!(byte, b' ' | b'\t' | b';');
    Some((start, text[start..].split(ends).next()?))
}

impl Facts {
    pub fn of(text: &[u8]) -> Facts {
        let mut facts = Facts::default();
        let tokens: Vec<RawToken> = raw::words(text).collect();
        let mut code = Vec::with_capacity(tokens.len());
        for run in raw::runs(&tokens) {
            match raw::directive_name(run) {
                Some(name) => facts.read_directive(text, name, run),
                None => code.extend_from_slice(run),
            }
        }
        facts.read_names(&code);
        for declaration in code.split(|token| matches!(token.text, b";" | b"{" | b"}")) {
            facts.read_declaration(declaration);
        }
        for (api, words) in [(Api::Vulkan, VULKAN_WORDS), (Api::OpenGl, OPENGL_WORDS)] {
            if words.split(' ').any(|word| facts.mention(word) == Some(Mention::Use)) {
                facts.note_api(api);
            }
        }
        facts
    }

    pub fn mention(&self, word: &str) -> Option<Mention> {
        self.words.get(&FxBuildHasher.hash_one(word.as_bytes())).copied()
    }

    fn note(&mut self, word: &[u8], mention: Mention) {
        let known = self.words.entry(FxBuildHasher.hash_one(word)).or_insert(mention);
        *known = mention.max(*known);
    }

    /// Vulkan wins, since a slip in a shader for it can look like OpenGL, and hardly the other way round.
    fn note_api(&mut self, api: Api) {
        if self.api != Some(Api::Vulkan) {
            self.api = Some(api);
        }
    }

    fn read_directive(&mut self, text: &[u8], name: &[u8], tokens: &[RawToken]) {
        if let Some((_, name)) = included_name(text, tokens) {
            return self.includes.push(String::from_utf8_lossy(name).replace('\\', "/"));
        }
        let operands = tokens.get(2..).unwrap_or_default();
        match (name, operands) {
            (b"version", [number, profile @ ..]) if self.version.is_none() => {
                let version = String::from_utf8_lossy(number.text).parse().unwrap_or(450);
                let has_profile = |name: &[u8]| profile.iter().any(|word| word.text == name);
                if has_profile(b"compatibility") || version < 140 || has_profile(b"es") && version < 310 {
                    self.note_api(Api::OpenGl);
                }
                self.version = Some(version);
            }
            (b"extension", [extension, ..]) if starts_with_any(extension.text, VULKAN_EXTENSIONS) => {
                self.note_api(Api::Vulkan);
            }
            (b"define", [name, ..]) => self.note(name.text, Mention::Definition),
            (b"if" | b"ifdef" | b"ifndef" | b"elif", _) => {
                let names = operands.iter().filter_map(|token| str::from_utf8(token.text).ok());
                self.stage_macros.extend(names.filter_map(|name| Some((stage_of_macro(name)?, name.into()))));
            }
            _ => {}
        }
        self.pastes |= operands.iter().any(|token| token.kind == TokenKind::HashHash);
        // The parameters of a macro are no uses of other names.
        let parameters = macro_parameters(tokens);
        for (index, token) in operands.iter().enumerate().filter(|(_, token)| token.kind == TokenKind::Identifier) {
            let is_use = (name == b"define" || name == b"extension")
                && tokens[index + 1].kind != TokenKind::Dot
                && !parameters.iter().take(MOST_PARAMETERS).any(|parameter| parameter.text == token.text);
            self.note(token.text, if is_use { Mention::Use } else { Mention::Any });
        }
    }

    /// A name is declared where it follows a type, or a comma after such a name.
    fn read_names(&mut self, code: &[RawToken]) {
        let mut depth = 0usize;
        // The depth of the declaration that a comma would go on with.
        let mut declaring = None;
        for (index, token) in code.iter().enumerate() {
            match token.text {
                b"(" | b"[" | b"{" => depth += 1,
                b")" | b"]" | b"}" => depth = depth.saturating_sub(1),
                _ => {}
            }
            if token.text == b";" || declaring > Some(depth) {
                declaring = None;
            }
            if token.kind != TokenKind::Identifier {
                continue;
            }
            let previous = index.checked_sub(1).map(|index| &code[index]);
            let follows_type = previous.is_some_and(|previous| match previous.text {
                b"return" | b"else" | b"case" | b"do" => false,
                b"," => declaring == Some(depth),
                b"]" => true,
                b"}" => depth == 0,
                _ => previous.kind == TokenKind::Identifier,
            });
            let is_last = code
                .get(index + 1)
                .is_some_and(|next| matches!(next.text, b";" | b"," | b"=" | b"(" | b")" | b"[" | b"{"));
            let mention = match (follows_type && is_last, depth) {
                (true, 0) => Mention::Definition,
                (true, _) => Mention::Declaration,
                _ if previous.is_some_and(|previous| previous.kind == TokenKind::Dot) => Mention::Any,
                _ => Mention::Use,
            };
            if mention >= Mention::Declaration {
                declaring = Some(depth);
            }
            self.note(token.text, mention);
        }
    }

    /// The tokens are those up to a `;` or a brace.
    fn read_declaration(&mut self, tokens: &[RawToken]) {
        let has_layout = tokens.first().is_some_and(|first| first.text == b"layout");
        if has_layout && tokens.windows(2).any(|pair| pair[0].text == b"set" && pair[1].text == b"=") {
            self.note_api(Api::Vulkan);
        }
        let words = tokens.iter().map(|token| token.text).filter(|word| !is_among(word, "lowp mediump highp flat"));
        match words.skip_while(|word| has_layout && *word != b"uniform").take(3).collect::<Vec<_>>()[..] {
            [b"uniform", b"sampler" | b"texture2D" | b"textureCube" | b"texture3D", _] => self.note_api(Api::Vulkan),
            [b"uniform", ty, _] if is_among(ty.split(u8::is_ascii_digit).next().unwrap_or(ty), PLAIN_TYPES) => {
                self.note_api(Api::OpenGl);
            }
            [b"uniform" | b"in" | b"out", _, _] => self.lacks_layouts |= !has_layout,
            _ => {}
        }
    }
}

/// More would make a long directive take quadratic time.
const MOST_PARAMETERS: usize = 128;

/// The tokens between the parentheses of `#define NAME(…)`.
pub fn macro_parameters<'a, 't>(directive: &'a [RawToken<'t>]) -> &'a [RawToken<'t>] {
    match directive {
        [_, define, name, open, rest @ ..]
            if define.text == b"define" && open.text == b"(" && open.start == name.end() =>
        {
            rest.split(|token| token.text == b")").next().unwrap_or_default()
        }
        _ => &[],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn declarations_are_told_from_uses() {
        let facts = Facts::of(
            b"uniform mat4 a, b[2];\n#define M(p) p + c\nvec2 f(int d) { int e = g(h, i), j; return k.l; } // m",
        );
        let mentions = |words: &str| words.split(' ').map(|word| facts.mention(word)).collect::<Vec<_>>();
        assert!(mentions("a b M f") == [Some(Mention::Definition); 4]);
        assert!(mentions("d e j") == [Some(Mention::Declaration); 3]);
        assert!(mentions("c g h i k") == [Some(Mention::Use); 5]);
        assert!(mentions("p l m") == [Some(Mention::Any), Some(Mention::Any), None]);
    }
}
