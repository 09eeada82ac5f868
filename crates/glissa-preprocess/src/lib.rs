//! Turns the bytes of a shader into tokens: lexing, macros, conditionals, includes, `#version` and `#extension`.

mod cache;
mod conditional;
mod define;
mod directives;
mod evaluate;
mod expand;
mod extension;
mod gate;
mod include;
mod lexer;
mod line;
mod literal;
mod paste;
mod plain;
mod pragma;
mod predefined;
mod preprocessor;
pub mod raw;
mod record;
mod reports;
mod scan;
mod strings;
#[cfg(test)]
mod tests;
mod text;
mod token;
mod version;

use std::sync::Arc;

pub use cache::Cache;
pub use directives::{Directives, ExtensionState, Extensions, Pragma, PragmaKind};
pub use gate::Gate;
use glissa_language::{Profile, Stage, Target};
use glissa_source::{Diagnostics, FileId, Name, Names, Sources, Span};
pub use literal::Literal;
pub use predefined::ClientMacros;
pub use preprocessor::LARGEST_FILE;
pub use record::{MacroDefinition, Record};
pub use strings::SourceString;
pub use text::{Spacing, Text};
pub use token::{Token, TokenKind};

/// The file name that [`Options::preamble`] and [`Options::postamble`] go by.
pub const PREAMBLE_NAME: &str = "<preamble>";

#[derive(Clone)]
pub struct Options<'a> {
    pub stage: Stage,
    pub target: Target,
    /// For a shader without `#version`.
    pub default_version: (u16, Profile),
    /// Overrides `#version`. Without a profile, that of the shader stays.
    pub forced_version: Option<(u16, Option<Profile>)>,
    /// An earlier desktop version is read as this one, and each desktop version in this profile.
    pub least_version: Option<(u16, Profile)>,
    /// Read before the shader, under the shader's version.
    pub preamble: &'a str,
    /// Read after the shader.
    pub postamble: &'a str,
    /// Whether `__FILE__` and locations give the root file's name rather than the string number 0.
    pub named: bool,
    /// Where the second and later source strings of the root file start, in order.
    pub later_strings: &'a [SourceString],
    /// Overrides those that go with the target.
    pub client_macros: Option<ClientMacros>,
    /// Some errors become warnings.
    pub relaxed_errors: bool,
    pub reading: Reading,
    /// Whether `#include` works without an `#extension`.
    pub enable_includes: bool,
    /// Whether the name in an `#include` may stand without quotes.
    pub bare_includes: bool,
    /// Whether it is only a warning to define a macro again differently.
    pub allows_redefinition: bool,
    /// Whether to make [`Preprocessed::text`] in place of tokens.
    pub text: Option<Spacing>,
    /// Whether to make [`Preprocessed::record`] too.
    pub editing: Option<Editing<'a>>,
    pub cache: Option<&'a Cache>,
}

#[derive(Clone, Copy)]
pub struct Editing<'a> {
    /// Tests whether a file name is that of the file being edited. Its text is cut at the cursor, and reading stops
    /// there.
    pub typed_in: Option<&'a (dyn Fn(&str) -> bool + Sync)>,
}

/// The last version in which a desktop shader may be meant for an OpenGL driver under [`Reading::Driver`].
pub const LAST_DRIVER_VERSION: u16 = 330;

/// Which shaders are read with no target, as an OpenGL driver reads them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[warn(missing_docs)]
pub enum Reading {
    /// Every shader is read for the target.
    Target,
    /// Those of a version or profile that the target does not accept are read with none.
    ByVersion,
    /// Like `ByVersion`, and so is every desktop version up to [`LAST_DRIVER_VERSION`].
    Driver,
    /// Every shader is read with no target.
    NoTarget,
    /// Like `NoTarget`, and what drivers overlook is overlooked.
    AlwaysDriver,
}

impl Options<'_> {
    pub fn new(stage: Stage, target: Target) -> Self {
        Options {
            stage,
            target,
            default_version: (100, Profile::Es),
            forced_version: None,
            least_version: None,
            preamble: "",
            postamble: "",
            named: true,
            later_strings: &[],
            client_macros: None,
            relaxed_errors: false,
            reading: Reading::Target,
            enable_includes: false,
            bare_includes: false,
            allows_redefinition: false,
            text: None,
            editing: None,
            cache: None,
        }
    }
}

#[derive(Debug)]
pub struct Preprocessed {
    /// The last is [`TokenKind::End`].
    pub tokens: Vec<Token>,
    /// The values of the [`TokenKind::Literal`] tokens.
    pub literals: Vec<Literal>,
    pub directives: Directives,
    /// The word in each `#pragma shader_stage(…)`.
    pub stage_pragmas: Vec<(Name, Span)>,
    /// The name that each `#include` led to which `#pragma once` then skipped.
    pub skipped_includes: Vec<String>,
    pub text: Text,
    /// An error stopped reading before the end of the input.
    pub truncated: bool,
    /// The input ends where the user is typing, so what is missing at its end is taken to follow.
    pub is_open_ended: bool,
    pub record: Option<Box<Record>>,
    pub relaxed_errors: bool,
}

/// An `#include` that the compiler asks an includer to resolve.
#[derive(Clone, Copy, Debug)]
#[warn(missing_docs)]
pub struct IncludeRequest<'a> {
    /// The text between the quotes or the angle brackets.
    pub name: &'a str,
    /// `<name>` rather than `"name"`.
    pub system: bool,
    /// The files being read, from the root to the one with the directive.
    pub includers: &'a [&'a str],
}

/// The file that an includer found.
#[derive(Clone, Debug)]
#[warn(missing_docs)]
pub struct Included {
    /// Its name, for messages, debug information and the requests that it makes in turn.
    pub name: String,
    /// Its contents.
    pub text: Arc<[u8]>,
}

/// Supplies the files that `#include` names.
pub trait Includer {
    /// Called for every `#include`. The error says why there is no such file.
    fn find(&mut self, request: IncludeRequest) -> Result<Included, String>;

    /// Called once for each file that was found, when it has been read. Inner files come first.
    fn release(&mut self) {}

    /// A key that all names of one file share, for `#pragma once`.
    fn identity(&mut self, name: &str) -> String {
        name.into()
    }
}

impl<F: FnMut(IncludeRequest) -> Result<Included, String>> Includer for F {
    fn find(&mut self, request: IncludeRequest) -> Result<Included, String> {
        self(request)
    }
}

pub fn preprocess(
    root: FileId,
    options: &Options,
    includer: &mut dyn Includer,
    sources: &mut Sources,
    names: &mut Names,
    diagnostics: &mut Diagnostics,
) -> Preprocessed {
    preprocessor::Preprocessor::new(root, options, includer, sources, names, diagnostics).run()
}
