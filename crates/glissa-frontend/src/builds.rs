//! What a command line would compile, for the language server.

use std::path::{Path, PathBuf};

use glissa::{Compiler, Stage};

use crate::arguments::Arguments;
use crate::{Dialect, Failure, glslang, glslc};

/// One shader of a command line.
#[derive(Clone)]
pub struct Build {
    pub compiler: Compiler,
    pub path: PathBuf,
    /// `None` if the file's name or a `#pragma` gives it.
    pub stage: Option<Stage>,
    /// Whether it is linked, and so needs a `main`, or only validated.
    pub is_linked: bool,
}

impl Dialect {
    /// The dialect of the program at `path`, if it is one of the compilers.
    pub fn of_program(path: &str) -> Option<Dialect> {
        match Path::new(path).file_stem()?.to_str()?.to_ascii_lowercase().as_str() {
            "glissa" | "glslang" | "glslangvalidator" => Some(Dialect::Glslang),
            "glissac" | "glslc" => Some(Dialect::Glslc),
            _ => None,
        }
    }
}

/// `words` are those after the program, which runs in `folder`.
pub fn builds(dialect: Dialect, words: &[String], folder: &Path) -> Result<Vec<Build>, String> {
    let arguments = Arguments::new(words.iter().map(Into::into)).in_folder(folder);
    let builds = match dialect {
        Dialect::Glslang => glslang::builds(arguments),
        Dialect::Glslc => glslc::builds(arguments),
    };
    builds.map_err(|Failure(message)| message)
}
