//! Which shaders may include a file. It goes by names alone, so only a compile can tell for sure.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Project;

type Read<'a> = &'a dyn Fn(&Path) -> Option<Arc<[u8]>>;

pub struct Graph<'a> {
    project: &'a Project,
    read: Read<'a>,
    /// The name in each `#include` of a file.
    names: HashMap<PathBuf, Vec<PathBuf>>,
}

fn included_names(text: &[u8]) -> Vec<PathBuf> {
    let name = |at: usize| {
        let rest = text[at + "include".len()..].trim_ascii_start();
        let rest = rest.strip_prefix(b"\"").or(rest.strip_prefix(b"<"))?;
        let name = &rest[..memchr::memchr3(b'"', b'>', b'\n', rest)?];
        Some(String::from_utf8_lossy(name).replace('\\', "/").into())
    };
    let directives =
        memchr::memmem::find_iter(text, b"include").filter(|&at| text[..at].trim_ascii_end().ends_with(b"#"));
    directives.filter_map(name).collect()
}

impl<'a> Graph<'a> {
    pub fn new(project: &'a Project, read: Read<'a>) -> Graph<'a> {
        Graph { project, read, names: HashMap::new() }
    }

    /// The files that a shader may include, and the folders that must be searched to find them.
    pub fn reach(&mut self, shader: &Path) -> (BTreeSet<PathBuf>, BTreeSet<PathBuf>) {
        let mut files = BTreeSet::new();
        let mut folders = BTreeSet::new();
        let mut work = vec![shader.to_path_buf()];
        while let Some(file) = work.pop() {
            let scan = || (self.read)(&file).map(|text| included_names(&text)).unwrap_or_default();
            for name in self.names.entry(file.clone()).or_insert_with(scan).iter() {
                let beside = crate::text::normal(&file.with_file_name("").join(name));
                let mut found = vec![beside];
                if !found[0].is_file() {
                    // It is not beside the file that includes it, so take every project file whose path ends in the
                    // name. The one nearest to the shader gives the folder for a guessed `-I`.
                    let tail = crate::text::normal(name);
                    found = self.project.files().iter().filter(|path| path.ends_with(&tail)).cloned().collect();
                    let shared = |path: &&PathBuf| path.iter().zip(shader).take_while(|(a, b)| a == b).count();
                    let nearest = found.iter().max_by_key(shared);
                    folders
                        .extend(nearest.and_then(|path| path.ancestors().nth(tail.iter().count())).map(PathBuf::from));
                }
                work.extend(found.into_iter().filter(|path| files.insert(path.clone())));
            }
        }
        (files, folders)
    }

    /// The shaders that are one of these files, or may include one.
    pub fn shaders_with(&mut self, files: &BTreeSet<PathBuf>) -> Vec<PathBuf> {
        let project = self.project;
        let names = files.iter().map(|file| file.file_name()).collect::<BTreeSet<_>>();
        let shaders = project.files().iter().filter(|path| project.is_shader(path));
        let mut includes = |shader: &Path| {
            let reached = self.reach(shader).0;
            // A header outside the project is reached through a flag, and so is known by its name only.
            let written = reached.iter().map(|path| &**path).chain([shader]).filter_map(|path| self.names.get(path));
            let is_outside = files.iter().any(|file| !file.starts_with(&project.root));
            !reached.is_disjoint(files) || is_outside && written.flatten().any(|name| names.contains(&name.file_name()))
        };
        shaders.filter(|shader| files.contains(*shader) || includes(shader)).cloned().collect()
    }
}
