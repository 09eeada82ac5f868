//! A shader to compile.

use std::borrow::Cow;
use std::io;
use std::path::Path;
use std::sync::Arc;

use glissa_preprocess::SourceString;

use crate::Stage;
use crate::compiler::Preamble;

/// The text of one shader, with its stage and a name for messages and includes.
#[derive(Clone, Debug)]
pub struct Source {
    pub(crate) name: String,
    pub(crate) stage: Stage,
    pub(crate) text: Arc<[u8]>,
    pub(crate) preamble: Vec<Preamble>,
    pub(crate) later_strings: Vec<SourceString>,
}

impl Source {
    /// The text need not be UTF-8 within comments, and may start with a byte-order mark.
    pub fn new(name: impl Into<String>, stage: Stage, text: impl AsRef<[u8]>) -> Source {
        Source { name: name.into(), stage, text: text.as_ref().into(), preamble: Vec::new(), later_strings: Vec::new() }
    }

    /// A shader of several source strings, each with its name if it has one. Each counts its own lines.
    pub fn from_strings(stage: Stage, strings: &[(Option<String>, &[u8])]) -> Source {
        let mut text = Vec::new();
        let mut later_strings = Vec::new();
        for (index, (name, string)) in strings.iter().enumerate() {
            if index > 0 {
                later_strings.push(SourceString { start: text.len(), name: name.clone() });
            }
            text.extend_from_slice(string);
        }
        let first_name = strings.first().and_then(|(name, _)| name.clone());
        Source { later_strings, ..Source::new(first_name.unwrap_or_default(), stage, text) }
    }

    /// Reads a file whose name gives its stage, as `blur.comp` or `blur.comp.glsl` does.
    pub fn from_file(path: impl AsRef<Path>) -> io::Result<Source> {
        let path = path.as_ref();
        let name = Source::name_of(path);
        let unknown =
            || io::Error::new(io::ErrorKind::InvalidInput, format!("the name `{name}` does not give a shader stage"));
        let stage = Source::stage_of(&name).ok_or_else(unknown)?;
        Ok(Source::new(name, stage, std::fs::read(path)?))
    }

    /// The text of a file that goes with shaders, such as a `.conf` file. The error says why a shader that is saved
    /// in the same way would be refused.
    pub fn text_of(bytes: &[u8]) -> Result<Cow<'_, str>, String> {
        match glissa_source::refusal_of_text(bytes) {
            Some(refusal) => Err([vec![refusal.message], refusal.helps].concat().join("; ")),
            None => Ok(String::from_utf8_lossy(bytes)),
        }
    }

    /// The stage that a file name ends in, with or without a last `.glsl`.
    pub fn stage_of(name: &str) -> Option<Stage> {
        Stage::from_suffix(name.strip_suffix(".glsl").unwrap_or(name).rsplit_once('.')?.1)
    }

    /// The same text as a shader of another stage.
    #[must_use]
    pub fn with_stage(self, stage: Stage) -> Source {
        Source { stage, ..self }
    }

    /// Defines a macro for this shader alone, so that one text can be several stages of a program.
    ///
    /// ```
    /// use glissa::{Compiler, Source, Stage};
    ///
    /// let text = "#version 450
    ///     void main() {
    ///     #ifdef VERTEX
    ///         gl_Position = vec4(0.0);
    ///     #endif
    ///     }";
    /// let fragment = Source::new("both.glsl", Stage::Fragment, text);
    /// let vertex = fragment.clone().with_stage(Stage::Vertex).define("VERTEX", "");
    /// assert_eq!(Compiler::new().link(&[vertex, fragment])?.modules().len(), 2);
    /// # Ok::<(), glissa::Error>(())
    /// ```
    #[must_use]
    pub fn define(mut self, name: impl Into<String>, value: impl Into<String>) -> Source {
        self.preamble.push(Preamble::Define(name.into(), value.into()));
        self
    }

    /// Text to read after `#version`, which debug information does not record.
    #[must_use]
    pub fn with_preamble(mut self, text: &str) -> Source {
        if !text.is_empty() {
            self.preamble.push(Preamble::Text(text.into()));
        }
        self
    }

    /// The bytes that it was made from.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// The name that messages and debug information use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The stage that it is compiled as.
    pub fn stage(&self) -> Stage {
        self.stage
    }
}
