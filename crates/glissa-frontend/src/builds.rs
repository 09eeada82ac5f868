//! What a command line would compile, for the language server.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use glissa::{Compiler, Source, Stage};

use crate::arguments::Arguments;
use crate::commands::{Commands, Line};
use crate::stamp::{Stamp, stamp};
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
    /// The files that its settings were read from, as they were then.
    pub settings: BTreeMap<String, Stamp>,
}

pub struct CommandLine {
    /// Without the program.
    pub words: Vec<String>,
    pub builds: Vec<Build>,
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

/// `words` are those after the program, which runs in `folder`. They are one command line, or with `--commands` many.
pub fn command_lines(dialect: Dialect, words: &[String], folder: &Path) -> Result<Vec<CommandLine>, Failure> {
    let arguments = Arguments::new(words.iter().map(Into::into)).in_folder(folder);
    let builds = match dialect {
        Dialect::Glslang => glslang::builds(arguments)?,
        Dialect::Glslc if Commands::are_asked_for(&arguments) => return lines_of(&Commands::parse(arguments)?),
        Dialect::Glslc => glslc::builds(&glslc::Flags::parse(arguments)?),
    };
    Ok(vec![CommandLine { words: words.to_vec(), builds }])
}

fn lines_of(commands: &Commands) -> Result<Vec<CommandLine>, Failure> {
    let stamp = stamp(&Source::path_of(&commands.name));
    let of_line = |Line { words, flags, .. }| {
        let mut builds = glslc::builds(&flags);
        for build in &mut builds {
            build.settings.insert(commands.name.clone(), stamp);
        }
        CommandLine { words, builds }
    };
    Ok(commands.read()?.into_iter().map(of_line).collect())
}
