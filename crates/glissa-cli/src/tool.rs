//! What the command lines of SPIRV-Tools share: one input, one output, and the names of target environments.

use glissa::Module;
use glissa::validation::Environment;

use crate::{Failure, files, output};

/// Whether a word of the command line names the input, and no flag.
pub fn is_input(word: &str) -> bool {
    word == "-" || !word.starts_with('-')
}

/// A flag, and the value that follows its `=`.
pub fn split_flag(word: &str) -> (&str, Option<&str>) {
    word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)))
}

pub fn unknown_flag(word: &str, program: &str) -> Failure {
    format!("`{word}` is not a flag of {program}; `--help` lists them").into()
}

/// The file that the command line names. Without one, or with `-`, it is standard input.
#[derive(Default)]
pub struct Input(Option<String>);

impl Input {
    pub fn set(&mut self, path: &str) -> Result<(), Failure> {
        match self.0.replace(path.into()) {
            Some(first) => Err(format!("there can be only one input, not both `{first}` and `{path}`").into()),
            None => Ok(()),
        }
    }

    /// `None` for standard input.
    pub fn path(&self) -> Option<&str> {
        self.0.as_deref().filter(|&path| path != "-")
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        self.path().unwrap_or("<stdin>")
    }

    /// Refuses an output that would replace the input.
    pub fn check_is_not(&self, output: &str) -> Result<(), Failure> {
        match self.path() {
            Some(path) if output != "-" => output::check_not_inputs([output], [path]),
            _ => Ok(()),
        }
    }

    pub fn bytes(&self) -> Result<Vec<u8>, Failure> {
        let bytes = self.path().map_or_else(files::read_stdin, files::read)?;
        if bytes.len() as u64 == files::MOST_BYTES {
            return Err(format!("{} is larger than 256 MiB", self.name()).into());
        }
        Ok(bytes)
    }

    pub fn module(&self) -> Result<Module, Failure> {
        Module::from_bytes(&self.bytes()?).map_err(|error| format!("{}: {error}", self.name()).into())
    }
}

/// Writes to a file, or for `-` to standard output.
pub fn write(path: String, bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
    if path == "-" { files::print(bytes) } else { output::write_all(&[(path, bytes)]) }
}

pub fn environment(name: &str) -> Result<Environment, Failure> {
    match Environment::named(name) {
        Some(environment) => Ok(environment),
        None if name.starts_with("opencl") => {
            Err(format!("{name} is for kernels, and glissa knows only shaders").into())
        }
        None => Err(format!("`{name}` is not a target environment; `--help` lists them").into()),
    }
}
