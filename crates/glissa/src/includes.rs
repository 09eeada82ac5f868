//! Finds the files that `#include` names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use glissa_preprocess::{Includer, LARGEST_FILE};

use crate::{IncludeRequest, Included, Source};

/// A program's own way to find files.
pub trait IncludeCallbacks: Send + Sync {
    /// Called for every `#include`. The error says why there is no such file.
    fn find(&self, request: IncludeRequest) -> Result<Included, String>;

    /// Called once for each file that was found, when it has been read. Inner files come first.
    fn release(&self) {}
}

impl<F: Fn(IncludeRequest) -> Result<Included, String> + Send + Sync> IncludeCallbacks for F {
    fn find(&self, request: IncludeRequest) -> Result<Included, String> {
        self(request)
    }
}

/// What one reading of a shader was told about its includes. With it, the same reading needs no files or callbacks.
#[derive(Clone, Debug, Default)]
pub struct IncludeLog {
    /// One for each `#include`, in order.
    answers: Vec<Result<Included, String>>,
    /// By name. See [`Includer::identity`].
    identities: HashMap<String, String>,
}

impl IncludeLog {
    pub fn files(&self) -> impl Iterator<Item = &Included> {
        self.answers.iter().flatten()
    }
}

/// Refuses an included file before it is copied, if it is larger than any that can be compiled.
pub fn check_include_size(bytes: usize) -> Result<(), String> {
    if bytes > LARGEST_FILE {
        return Err(format!("the included text may have at most {} MiB in all", LARGEST_FILE >> 20));
    }
    Ok(())
}

#[derive(Clone)]
pub enum Includes {
    Forbidden,
    Files(Vec<PathBuf>),
    Custom(Arc<dyn IncludeCallbacks>),
    /// Gives the answers of an earlier reading.
    Replayed(Arc<IncludeLog>),
}

impl fmt::Debug for Includes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Includes::Forbidden => f.write_str("Forbidden"),
            Includes::Files(directories) => directories.fmt(f),
            Includes::Custom(_) => f.write_str("Custom"),
            Includes::Replayed(_) => f.write_str("Replayed"),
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
    bytes_read: usize,
    /// Where a host looks for a name that begins with `/`.
    pub root: Option<PathBuf>,
    pub log: IncludeLog,
}

impl Includer for Resolver<'_> {
    fn find(&mut self, request: IncludeRequest) -> Result<Included, String> {
        let answer = match self.includes {
            Includes::Forbidden => Err("this compiler was not given a way to read files".into()),
            Includes::Custom(callbacks) => callbacks.find(request),
            Includes::Files(directories) => match (self.root.clone(), request.name.strip_prefix('/')) {
                (Some(root), Some(name)) => self.search(IncludeRequest { name, system: true, ..request }, &[root]),
                _ => self.search(request, directories),
            },
            Includes::Replayed(earlier) => match earlier.answers.get(self.log.answers.len()) {
                Some(answer) => answer.clone(),
                None => Err("it was not included when the shader was first read".into()),
            },
        };
        self.log.answers.push(answer.clone());
        answer
    }

    fn release(&mut self) {
        if let Includes::Custom(callbacks) = self.includes {
            callbacks.release();
        }
    }

    fn identity(&mut self, name: &str) -> String {
        let includes = self.includes;
        let identity = self.log.identities.entry(name.into()).or_insert_with(|| {
            let known = match includes {
                Includes::Files(_) => Source::path_of(name).canonicalize().ok().map(|path| Source::name_of(&path)),
                Includes::Replayed(earlier) => earlier.identities.get(name).cloned(),
                Includes::Forbidden | Includes::Custom(_) => None,
            };
            known.unwrap_or_else(|| without_detours(name))
        });
        identity.clone()
    }
}

/// Makes `b.glsl` of `./a/../b.glsl`, for a file that is not on disk.
fn without_detours(name: &str) -> String {
    let mut parts = Vec::new();
    for (index, part) in name.split(['/', '\\']).enumerate() {
        match part {
            "." => {}
            // An empty first part is the root, and any other comes from a doubled slash.
            "" if index > 0 => {}
            ".." if parts.last().is_some_and(|last| !matches!(*last, "" | "..")) => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

impl<'a> Resolver<'a> {
    pub fn new(compiler: &'a crate::Compiler) -> Self {
        Resolver {
            includes: &compiler.includes,
            overlay: compiler.overlay.0.as_deref(),
            is_shaderc: compiler.is_shaderc,
            read: HashMap::new(),
            bytes_read: 0,
            root: None,
            log: IncludeLog::default(),
        }
    }

    /// The folders to try before the include directories. glslang looks beside every file of the include chain, and
    /// shaderc only beside the innermost.
    fn local_folders(&self, request: IncludeRequest) -> Vec<String> {
        if request.system {
            return Vec::new();
        }
        let files = if self.is_shaderc { 1 } else { request.includers.len() };
        let folder_of = |file: &&str| match file.rfind(['/', '\\']) {
            // The root keeps its slash.
            Some(slash) => file[..slash.max(1)].into(),
            None if self.is_shaderc => String::new(),
            None => ".".into(),
        };
        request.includers.iter().rev().take(files).map(folder_of).collect()
    }

    fn search(&mut self, request: IncludeRequest, directories: &[PathBuf]) -> Result<Included, String> {
        let wanted = request.name.replace('\\', "/");
        let mut searched: Vec<String> = Vec::new();
        // The first thing that has the name, and is not a file.
        let mut other = None;
        for folder in
            self.local_folders(request).into_iter().chain(directories.iter().map(|path| Source::name_of(path)))
        {
            let name = if folder.is_empty() || Path::new(&wanted).is_absolute() {
                wanted.clone()
            } else if self.is_shaderc && folder.ends_with('/') {
                format!("{folder}{wanted}")
            } else {
                format!("{folder}/{wanted}")
            };
            match self.read(&name) {
                Ok(text) => return Ok(Included { name, text }),
                Err(error) if Source::path_of(&name).is_file() => return Err(format!("{name}: {error}")),
                Err(_) if Source::path_of(&name).exists() => other = other.or(Some(name)),
                Err(_) => searched.push(format!("`{}`", if folder.is_empty() { "." } else { &folder })),
            }
        }
        if let Some(name) = other {
            let kind = if Source::path_of(&name).is_dir() { "a folder" } else { "a device or a pipe" };
            return Err(format!("`{name}` is {kind}, not a file"));
        }
        if searched.is_empty() {
            return Err("no include directory was given".into());
        }
        searched.dedup();
        Err(format!("there is no such file in {}", searched.join(" or ")))
    }

    fn read(&mut self, name: &str) -> io::Result<Arc<[u8]>> {
        if let Some(text) = self.read.get(name).cloned().or_else(|| self.overlay?(name)) {
            return Ok(text);
        }
        let path = Source::path_of(name);
        let metadata = std::fs::metadata(&path)?;
        // A device such as `/dev/zero` would never end.
        if !metadata.is_file() {
            return Err(io::ErrorKind::NotFound.into());
        }
        let size = usize::try_from(metadata.len()).unwrap_or(usize::MAX);
        check_include_size(self.bytes_read.saturating_add(size)).map_err(io::Error::other)?;
        let text: Arc<[u8]> = std::fs::read(&path)?.into();
        self.bytes_read += text.len();
        self.read.insert(name.into(), text.clone());
        Ok(text)
    }
}
