//! Finds the files that `#include` names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use crate::{IncludeRequest, Included, Source};

type Resolve = dyn Fn(IncludeRequest) -> Result<Included, String> + Send + Sync;

#[derive(Clone)]
pub enum Includes {
    Forbidden,
    Files(Vec<PathBuf>),
    Custom(Arc<Resolve>),
}

impl fmt::Debug for Includes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Includes::Forbidden => f.write_str("Forbidden"),
            Includes::Files(directories) => directories.fmt(f),
            Includes::Custom(_) => f.write_str("Custom"),
        }
    }
}

type Read = dyn Fn(&str) -> Option<Arc<[u8]>> + Send + Sync;

/// Has the text of files that differ from what is on disk.
#[derive(Clone, Default)]
pub struct Overlay(pub Option<Arc<Read>>);

impl fmt::Debug for Overlay {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.is_some().fmt(f)
    }
}

/// Resolves the includes of one compile, reading each file once.
pub struct Resolver<'a> {
    includes: &'a Includes,
    overlay: Option<&'a Read>,
    is_shaderc: bool,
    read: HashMap<String, Arc<[u8]>>,
}

impl<'a> Resolver<'a> {
    pub fn new(compiler: &'a crate::Compiler) -> Self {
        Resolver {
            includes: &compiler.includes,
            overlay: compiler.overlay.0.as_deref(),
            is_shaderc: compiler.is_shaderc,
            read: HashMap::new(),
        }
    }

    pub fn resolve(&mut self, request: IncludeRequest) -> Result<Included, String> {
        match self.includes {
            Includes::Forbidden => Err("this compiler was not given a way to read files".into()),
            Includes::Custom(resolve) => resolve(request),
            Includes::Files(directories) => self.search(request, directories),
        }
    }

    /// glslang looks beside every file of the include chain, and shaderc only beside the innermost.
    fn search(&mut self, request: IncludeRequest, directories: &[PathBuf]) -> Result<Included, String> {
        let beside = if request.system {
            0
        } else if self.is_shaderc {
            1
        } else {
            usize::MAX
        };
        let here = if self.is_shaderc { "" } else { "." };
        let local = request
            .includers
            .iter()
            .rev()
            .take(beside)
            .map(|file| file.rfind(['/', '\\']).map_or(here, |at| &file[..at.max(1)]));
        let mut searched: Vec<String> = Vec::new();
        // What has the name, and is not a file.
        let mut other = None;
        let wanted = request.name.replace('\\', "/");
        for directory in local.map(String::from).chain(directories.iter().map(|path| Source::name_of(path))) {
            let name = match directory.as_str() {
                _ if Path::new(&wanted).is_absolute() => wanted.clone(),
                "" => wanted.clone(),
                directory if self.is_shaderc && directory.ends_with('/') => format!("{directory}{wanted}"),
                directory => format!("{directory}/{wanted}"),
            };
            match self.read(&name) {
                Ok(text) => return Ok(Included { name, text }),
                Err(error) if Source::path_of(&name).is_file() => return Err(format!("{name}: {error}")),
                Err(_) if Source::path_of(&name).exists() => other = other.or(Some(name)),
                Err(_) => searched.push(format!("`{}`", if directory.is_empty() { "." } else { &directory })),
            }
        }
        searched.dedup();
        Err(if let Some(name) = other {
            format!(
                "`{name}` is {}, not a file",
                if Source::path_of(&name).is_dir() { "a folder" } else { "a device or a pipe" }
            )
        } else if searched.is_empty() {
            "no include directory was given".into()
        } else {
            format!("there is no such file in {}", searched.join(" or "))
        })
    }

    fn read(&mut self, name: &str) -> io::Result<Arc<[u8]>> {
        if let Some(text) = self.read.get(name).cloned().or_else(|| self.overlay?(name)) {
            return Ok(text);
        }
        // A device such as `/dev/zero` would never end.
        if !std::fs::metadata(Source::path_of(name))?.is_file() {
            return Err(io::ErrorKind::NotFound.into());
        }
        let text: Arc<[u8]> = std::fs::read(Source::path_of(name))?.into();
        self.read.insert(name.into(), text.clone());
        Ok(text)
    }
}
