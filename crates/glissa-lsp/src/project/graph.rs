//! The project's GLSL files, and which may include which. It goes by names alone, so only a compile can tell for sure.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use glissa::{Source, Stage};
use glissa_ide::paths::normal;
use rustc_hash::FxHashSet;

use super::facts::{Api, Facts, Mention};

/// An index into the graph's files.
pub type FileId = usize;

pub struct File {
    pub path: Rc<Path>,
    pub facts: Rc<Facts>,
    /// Whether the project says how to build it.
    pub is_stated: bool,
    includes: Vec<FileId>,
    includers: Vec<FileId>,
    /// The folders that must be searched for its includes that are not beside it.
    folders: Vec<PathBuf>,
}

/// What the shaders of a folder have in common.
#[derive(Default)]
struct Neighbours {
    /// Those for Vulkan, less those for OpenGL.
    vulkan_lead: i32,
    stages: Vec<Stage>,
    /// The tessellation and geometry shaders.
    between: Vec<FileId>,
}

#[derive(Default)]
pub struct Graph {
    files: Vec<File>,
    ids: HashMap<Rc<Path>, FileId>,
    folders: HashMap<PathBuf, Neighbours>,
    vulkan_lead: i32,
    /// The shaders whose names differ only in their stages, by [`program_name`].
    programs: HashMap<PathBuf, Vec<FileId>>,
}

/// What a graph is built from.
pub struct Sources<'a> {
    pub root: &'a Path,
    /// Every file of the project, GLSL or not, by its name.
    pub by_name: &'a HashMap<OsString, Vec<PathBuf>>,
    /// The folders that the stated builds search.
    pub include_folders: &'a BTreeSet<PathBuf>,
    pub facts: &'a mut dyn FnMut(&Path) -> Option<Rc<Facts>>,
    pub is_stated: &'a dyn Fn(&Path) -> bool,
}

pub fn stage_by_name(path: &Path) -> Option<Stage> {
    glissa_hosts::stage_suggested_by(&Source::name_of(path))
}

/// The path without the words for stages in its file's name, if it has any.
fn program_name(path: &Path) -> Option<PathBuf> {
    let mut name = path.file_name()?.to_str()?.to_owned();
    let length = name.len();
    while let Some((at, word, _)) = glissa_hosts::stage_word(&name) {
        name.replace_range(at..at + word.len(), "*");
    }
    (name.len() < length).then(|| path.with_file_name(name))
}

impl Sources<'_> {
    /// The files that an `#include` may mean, and a folder that leads to the likeliest, unless that is beside `from`.
    fn resolve(&self, from: &Path, name: &str) -> (Vec<PathBuf>, Option<PathBuf>) {
        let folder = from.parent().unwrap_or(from);
        let exists = |path: &PathBuf| path.is_file();
        if let Some(rest) = name.strip_prefix('/') {
            return (folder.ancestors().map(|root| normal(&root.join(rest))).find(exists).into_iter().collect(), None);
        }
        let beside = [name, &format!("{name}.glsl")].map(|name| normal(&folder.join(name))).into_iter().find(exists);
        if let Some(beside) = beside {
            return (vec![beside], None);
        }
        // Any file of the project whose path ends in the name. The likeliest shares most of its path with `from`.
        let tail = normal(Path::new(name));
        let namesakes = tail.file_name().and_then(|name| self.by_name.get(name)).into_iter().flatten();
        let mut found: Vec<PathBuf> = namesakes.filter(|path| path.ends_with(&tail)).cloned().collect();
        let shared = |path: &&PathBuf| path.iter().zip(from).take_while(|(a, b)| a == b).count();
        let nearest = found.iter().max_by_key(shared).and_then(|path| path.ancestors().nth(tail.iter().count()));
        let nearest = nearest.map(PathBuf::from);
        let outside = self.include_folders.iter().map(|folder| normal(&folder.join(name)));
        found.extend(outside.filter(|path| !path.starts_with(self.root)).filter(exists));
        (found, nearest)
    }
}

impl Graph {
    /// Starts from the files that are known to be GLSL, and adds what they include, whatever its suffix.
    pub fn new(known: impl Iterator<Item = PathBuf>, sources: &mut Sources) -> Graph {
        let mut graph = Graph::default();
        for path in known {
            graph.add(&path, sources);
        }
        let hosts: Vec<_> = glissa_hosts::Host::names().filter_map(glissa_hosts::Host::named).collect();
        let mut next = 0;
        while let Some(File { path, facts, .. }) = graph.files.get(next) {
            let path = path.clone();
            let facts = facts.clone();
            // A host may paste a shared file before each shader.
            let is_for = |host: &&glissa_hosts::Host| {
                host.entry_points().any(|it| facts.mention(it) == Some(Mention::Definition))
            };
            let shared = hosts.iter().filter(is_for).flat_map(|host| &host.shared_files);
            for name in facts.includes.iter().chain(shared.filter(|name| path.with_file_name(name).is_file())) {
                let (found, folder) = sources.resolve(&path, name);
                graph.files[next].folders.extend(folder);
                for included in found {
                    if let Some(id) = graph.add(&included, sources).filter(|&id| id != next) {
                        graph.files[next].includes.push(id);
                        graph.files[id].includers.push(next);
                    }
                }
            }
            next += 1;
        }
        graph.group_shaders();
        graph
    }

    fn add(&mut self, path: &Path, sources: &mut Sources) -> Option<FileId> {
        if let Some(id) = self.id(path) {
            return Some(id);
        }
        let facts = (sources.facts)(path)?;
        let is_stated = (sources.is_stated)(path);
        let path: Rc<Path> = path.into();
        self.ids.insert(path.clone(), self.files.len());
        self.files.push(File { path, facts, is_stated, includes: vec![], includers: vec![], folders: vec![] });
        Some(self.files.len() - 1)
    }

    fn group_shaders(&mut self) {
        for id in 0..self.files.len() {
            let File { path, facts, .. } = &self.files[id];
            let is_shader = self.is_shader(id);
            let neighbours = self.folders.entry(path.with_file_name("")).or_default();
            let vote = facts.api.map_or(0, |api| if api == Api::Vulkan { 1 } else { -1 });
            neighbours.vulkan_lead += vote;
            self.vulkan_lead += vote;
            if is_shader {
                neighbours.stages.extend(stage_by_name(path).filter(|stage| !neighbours.stages.contains(stage)));
                if stage_by_name(path).is_some_and(|stage| (Stage::TessControl..Stage::Fragment).contains(&stage)) {
                    neighbours.between.push(id);
                }
                if let Some(name) = program_name(path) {
                    self.programs.entry(name).or_default().push(id);
                }
            }
        }
    }

    /// Takes the facts of a file that was edited. Gives whether the graph still holds.
    pub fn update(&mut self, path: &Path, facts: Rc<Facts>) -> bool {
        let Some(id) = self.id(path) else { return false };
        let old = std::mem::replace(&mut self.files[id].facts, facts);
        let new = &self.files[id].facts;
        old.includes == new.includes && old.version.is_some() == new.version.is_some() && old.api == new.api
    }

    pub fn id(&self, path: &Path) -> Option<FileId> {
        self.ids.get(path).copied()
    }

    pub fn ids(&self) -> std::ops::Range<FileId> {
        0..self.files.len()
    }

    /// Whether a file is compiled by itself. It may be a library that nothing includes.
    pub fn is_shader(&self, id: FileId) -> bool {
        let file = &self.files[id];
        file.is_stated || file.facts.version.is_some() || file.includers.is_empty()
    }

    /// These files and all that they may include, nearest first.
    pub fn with_includes(&self, start: impl IntoIterator<Item = FileId>) -> Vec<FileId> {
        self.reach(start, |file| &file.includes)
    }

    /// These files and all that may include them, nearest first.
    pub fn with_includers(&self, start: impl IntoIterator<Item = FileId>) -> Vec<FileId> {
        self.reach(start, |file| &file.includers)
    }

    /// The shaders that are or may include a file. One in a circle of includes that no shader enters stands for itself.
    pub fn shaders_with(&self, id: FileId) -> Vec<FileId> {
        let mut shaders = self.with_includers([id]);
        shaders.retain(|&id| self.is_shader(id));
        if shaders.is_empty() { vec![id] } else { shaders }
    }

    fn reach(&self, start: impl IntoIterator<Item = FileId>, edges: fn(&File) -> &Vec<FileId>) -> Vec<FileId> {
        let mut seen = FxHashSet::default();
        let mut found: Vec<FileId> = start.into_iter().filter(|&id| seen.insert(id)).collect();
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            found.extend(edges(&self.files[id]).iter().filter(|&&id| seen.insert(id)));
            next += 1;
        }
        found
    }

    /// The most that any of these files does with a word.
    pub fn mention(&self, files: &[FileId], word: &str) -> Option<Mention> {
        files.iter().filter_map(|&id| self.files[id].facts.mention(word)).max()
    }

    pub fn include_folders(&self, files: &[FileId]) -> Vec<PathBuf> {
        let mut seen = FxHashSet::default();
        files.iter().flat_map(|&id| &self.files[id].folders).filter(|&folder| seen.insert(folder)).cloned().collect()
    }

    /// What most files in the same folder are for, or else most in the project.
    pub fn usual_api(&self, id: FileId) -> Option<Api> {
        let near = self.folders.get(&self.files[id].path.with_file_name("")).map_or(0, |it| it.vulkan_lead);
        let lead = if near == 0 { self.vulkan_lead } else { near };
        (lead != 0).then_some(if lead > 0 { Api::Vulkan } else { Api::OpenGl })
    }

    /// The other stages of a shader's program, to judge by their names: `sky.frag` for `sky.vert`.
    pub fn partners(&self, id: FileId) -> Vec<FileId> {
        let path = &self.files[id].path;
        let is_drawn = |path: &Path| stage_by_name(path).is_some_and(|stage| stage <= Stage::Fragment);
        if !is_drawn(path) {
            return Vec::new();
        }
        let program = program_name(path).and_then(|name| self.programs.get(&name));
        let is_other = |other: &FileId| {
            is_drawn(&self.files[*other].path) && stage_by_name(&self.files[*other].path) != stage_by_name(path)
        };
        program.into_iter().flatten().copied().filter(is_other).collect()
    }

    /// Whether a shader's folder has a tessellation or geometry shader that lacks a vertex shader of its own name.
    pub fn may_have_stage_between(&self, id: FileId) -> bool {
        let near = self.folders.get(&self.files[id].path.with_file_name("")).into_iter().flat_map(|it| &it.between);
        let is_vertex = |id: FileId| stage_by_name(&self.files[id].path) == Some(Stage::Vertex);
        near.copied().any(|other| !self.partners(other).into_iter().any(is_vertex))
    }

    /// Whether a shader that has no partner may be linked with `other`. One in its own folder is likelier than any else.
    pub fn may_borrow(&self, id: FileId, other: FileId) -> bool {
        let folder = self.files[id].path.with_file_name("");
        let stage = stage_by_name(&self.files[other].path);
        let has_nearer =
            self.folders.get(&folder).is_some_and(|it| stage.is_some_and(|stage| it.stages.contains(&stage)));
        (self.files[other].path.with_file_name("") == folder || !has_nearer) && self.partners(id).is_empty()
    }
}

impl std::ops::Index<FileId> for Graph {
    type Output = File;

    fn index(&self, id: FileId) -> &File {
        &self.files[id]
    }
}
