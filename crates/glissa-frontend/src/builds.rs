//! What a command line would compile, for the language server.

use std::path::{Path, PathBuf};

use glissa::{Compiler, Source, Stage};

use crate::arguments::Arguments;
use crate::{Dialect, Failure, glslang, glslc};

/// One shader of a command line.
#[derive(Clone)]
pub struct Build {
    pub compiler: Compiler,
    pub path: PathBuf,
    /// Unless the file's name or a `#pragma` is to give it.
    pub stage: Option<Stage>,
    /// Whether it is linked, and so needs a `main`, or only validated.
    pub is_linked: bool,
}

impl Dialect {
    /// That of a program with this path, if it is one of the compilers.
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

impl Build {
    pub(crate) fn new(compiler: &Compiler, name: &str, stage: Option<Stage>, is_linked: bool) -> Build {
        Build { compiler: compiler.clone(), path: Source::path_of(name).into(), stage, is_linked }
    }
}
