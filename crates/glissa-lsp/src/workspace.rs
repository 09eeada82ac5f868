//! The open files, and the builds that each is analysed in.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use glissa_frontend::stamp::{Stamp, stamp};
use glissa_ide::paths::normal;
use glissa_ide::{Analysis, Place};
use lsp_types::{Location, Position, TextDocumentPositionParams, Url};

use crate::client::Client;
use crate::features::symbols::SymbolCache;
use crate::jobs::Texts;
use crate::project::{Project, Recipe};
use crate::text::Lines;
use crate::transport::Cancellation;

/// How many builds are tried in search of one that includes a header.
const MOST_TRIALS: usize = 400;
/// The same for guessed builds, which differ less.
const MOST_GUESSED_TRIALS: usize = 48;
/// The folder, which is on no disk, of the documents that are no files.
const NOWHERE: &str = "/glissa documents";

/// A file that is open in the editor, in any language.
pub struct Buffer {
    pub uri: Url,
    pub version: i32,
}

/// An open file that is GLSL.
#[derive(Default)]
pub struct Document {
    /// That of its project, when the file was last looked at.
    root: PathBuf,
    /// Those of one shader in one command: several if that holds several stages.
    pub builds: Vec<Rc<Recipe>>,
    /// Whether the user chose them.
    pub is_chosen: bool,
    /// Whether it is a header that every build leaves out. It is then analysed alone.
    pub is_unreached: bool,
    /// Whether something has changed that the guess may depend on.
    pub is_guess_old: bool,
    /// Whether making its SPIR-V has ever changed its diagnostics.
    pub has_module_messages: bool,
    /// The files that its last compile looked for.
    pub needs: BTreeMap<PathBuf, Stamp>,
    /// One for each build, or none.
    analyses: Vec<Rc<Analysis>>,
}

#[derive(Default)]
pub struct Workspace {
    pub client: Client,
    pub folders: Vec<PathBuf>,
    pub texts: Texts,
    pub buffers: BTreeMap<PathBuf, Buffer>,
    pub documents: BTreeMap<PathBuf, Document>,
    pub projects: BTreeMap<PathBuf, Project>,
    pub symbols: SymbolCache,
    /// For the request that is being answered.
    pub cancellation: Cancellation,
    /// What has not yet been shown to the user.
    pub warnings: Vec<String>,
    /// The files whose text has changed since the projects last looked.
    edited: BTreeSet<PathBuf>,
}

/// The path of a document. One that is no file gets a path of its own, even if its URI has that of a file in it.
pub fn path_of(uri: &Url) -> PathBuf {
    if let Some(path) = (uri.scheme() == "file").then(|| uri.to_file_path().ok()).flatten() {
        return normal(&path);
    }
    let flat = uri.as_str().replace('/', "%2F");
    let name = uri.path().rsplit('/').next().unwrap_or_default();
    Path::new(NOWHERE).join(flat).join(if name.is_empty() { "untitled" } else { name })
}

impl Workspace {
    fn find_root(&self, path: &Path) -> PathBuf {
        // An untitled buffer may include the files of the open folder.
        let is_untitled = self.buffers.get(path).is_some_and(|buffer| buffer.uri.scheme() == "untitled");
        let stated = path.ancestors().skip(1).find(|folder| Project::is_root(folder));
        let opened =
            self.folders.iter().rfind(|folder| is_untitled || path.starts_with(folder)).map(|folder| &**folder);
        stated.or(opened).or(path.parent()).unwrap_or(path).to_path_buf()
    }

    /// Finds the root of a file's project, and brings that project up to date.
    pub fn root_of(&mut self, path: &Path) -> PathBuf {
        let root = self.find_root(path);
        if self.projects.get(&root).is_none_or(|project| !project.is_current()) {
            let project = Project::load(&root);
            self.warnings.extend(project.problems.first().cloned());
            self.projects.insert(root.clone(), project);
            self.symbols = SymbolCache::default();
        }
        let edited = std::mem::take(&mut self.edited);
        if let Some(document) = self.documents.get_mut(path) {
            document.root.clone_from(&root);
        }
        for project in self.projects.values_mut().filter(|project| project.root == root || !edited.is_empty()) {
            let open: Vec<_> =
                self.documents.iter().filter(|it| it.1.root == project.root).map(|it| it.0.clone()).collect();
            project.survey(&self.texts, &open, &edited);
        }
        root
    }

    /// As [`Workspace::root_of`], after a new look at the disk. Not every editor tells of changes there.
    pub fn fresh_root_of(&mut self, path: &Path) -> PathBuf {
        let root = self.find_root(path);
        if let Some(project) = self.projects.get_mut(&root) {
            project.forget_files();
        }
        self.root_of(path)
    }

    /// Up to `most` builds that an open file is part of. Those of open shaders come first. A header may have none.
    pub fn builds_with(&mut self, path: &Path, most: usize) -> Vec<Rc<Recipe>> {
        let root = self.root_of(path);
        let project = &self.projects[&root];
        let graph = &project.graph;
        let Some(id) = graph.id(path) else { return Vec::new() };
        let mut shaders = graph.shaders_with(id);
        if graph[id].is_stated
            || shaders == [id]
            || graph.is_shader(id) && shaders.iter().all(|&it| !graph[it].is_stated)
        {
            return project.recipes(&self.texts, id);
        }
        // The file is a header. Preprocess the builds that may include it, to see which do.
        shaders.retain(|&shader| shader != id);
        shaders.sort_by_key(|&it| {
            (!self.documents.contains_key(&*graph[it].path), !graph[it].is_stated, graph[it].facts.version.is_none())
        });
        let mut guesses = 0;
        shaders.retain(|&shader| {
            guesses += usize::from(!graph[shader].is_stated);
            graph[shader].is_stated || guesses <= MOST_GUESSED_TRIALS
        });
        let open = self
            .documents
            .values()
            .filter(|it| it.is_chosen && it.needs.contains_key(path))
            .flat_map(|it| it.builds.clone());
        let all = open
            .filter(|it| it.build.path != path)
            .chain(shaders.iter().flat_map(|&it| project.recipes(&self.texts, it)));
        all.take(MOST_TRIALS).filter(|recipe| self.texts.job(recipe).reads(path)).take(most).collect()
    }

    /// The builds of a shader in its project as it now is.
    pub fn builds_of(&mut self, shader: &Path, seen_from: &Path) -> Vec<Rc<Recipe>> {
        let root = self.root_of(seen_from);
        let project = &self.projects[&root];
        project.graph.id(shader).map(|id| project.recipes(&self.texts, id)).unwrap_or_default()
    }

    /// Analyses an open file in `recipe`, and in the other stages that go with it.
    pub fn use_build(&mut self, path: &Path, recipe: Rc<Recipe>) {
        let mut builds = self.builds_of(&recipe.build.path, path);
        builds.retain(|it| it.is_beside(&recipe) && it.build.stage != recipe.build.stage);
        builds.insert(0, recipe);
        if let Some(document) = self.documents.get_mut(path) {
            document.builds = builds;
            document.is_guess_old = false;
            document.analyses.clear();
        }
    }

    /// Chooses the builds of an open file. Those that the user chose are kept if they still exist.
    pub fn choose_builds(&mut self, path: &Path) {
        let Some(document) = self.documents.get(path) else { return };
        let chosen = if document.is_chosen { document.builds.first().cloned() } else { None };
        let kept = chosen.and_then(|old| {
            self.builds_of(&old.build.path, path)
                .into_iter()
                .find(|it| it.is_beside(&old) && it.build.stage == old.build.stage)
        });
        let found = kept.or_else(|| self.builds_with(path, 1).into_iter().next());
        let is_unreached = found.is_none();
        if let Some(recipe) = found.or_else(|| self.builds_of(path, path).into_iter().next()) {
            self.use_build(path, recipe);
        }
        if let Some(document) = self.documents.get_mut(path) {
            document.is_unreached = is_unreached;
        }
    }

    /// The builds of an open file. A guess is made again after each edit, so that it follows a new file as it grows.
    pub fn builds(&mut self, path: &Path) -> Option<Vec<Rc<Recipe>>> {
        let document = self.documents.get(path)?;
        let first = document.builds.first()?.clone();
        if document.is_guess_old && (first.origin.is_none() || first.build.compiler.chosen_host().is_some()) {
            let again = self.builds_of(&first.build.path, path);
            let same = again.iter().find(|it| it.is_beside(&first) && it.build.stage == first.build.stage);
            self.use_build(path, same.or(again.first()).unwrap_or(&first).clone());
        }
        Some(self.documents.get(path)?.builds.clone())
    }

    pub fn set_text(&mut self, path: &Path, text: Option<Arc<[u8]>>) {
        self.texts.set(path, text);
        self.edited.insert(path.into());
    }

    /// Drops the analyses that depend on a file. Gives the open files that they belong to.
    pub fn invalidate(&mut self, path: &Path) -> Vec<PathBuf> {
        let mut affected = Vec::new();
        for (own, document) in &mut self.documents {
            if own == path || document.needs.contains_key(path) {
                document.analyses.clear();
                document.is_guess_old = true;
                affected.push(own.clone());
            }
        }
        affected
    }

    /// Records the files that an open file's results come from.
    pub fn add_needs(&mut self, path: &Path, files: BTreeSet<PathBuf>) {
        let Some(document) = self.documents.get_mut(path) else { return };
        for file in files {
            document.needs.entry(file).or_insert_with_key(|file| stamp(file));
        }
    }

    /// Whether a file on disk has changed that some result comes from.
    pub fn is_behind_disk(&self) -> bool {
        let mut needs = self.documents.values().flat_map(|document| &document.needs);
        needs.any(|(path, then)| !self.buffers.contains_key(path) && stamp(path) != *then)
            || self.projects.values().any(|project| !project.is_current())
    }

    /// The analyses of an open file, one for each stage. They are cached until the file or one of its includes changes.
    pub fn analyses(&mut self, path: &Path) -> Option<Vec<Rc<Analysis>>> {
        let builds = self.builds(path)?;
        if self.documents.get(path)?.analyses.is_empty() {
            for recipe in builds {
                let job = self.texts.job(&recipe);
                self.documents.get_mut(path)?.analyses.push(job.analyze(None).into());
                self.add_needs(path, job.asked());
            }
        }
        Some(self.documents.get(path)?.analyses.clone())
    }

    /// The build that compiles a place, or else the first, with its analysis.
    pub fn build_at(&mut self, path: &Path, offset: usize) -> Option<(Rc<Recipe>, Rc<Analysis>)> {
        let analyses = self.analyses(path)?;
        let text = self.texts.read(path)?;
        let index = analyses.iter().position(|it| analyses.len() == 1 || it.compiles(path, &text, offset)).unwrap_or(0);
        Some((self.documents.get(path)?.builds.get(index)?.clone(), analyses.get(index)?.clone()))
    }

    pub fn analysis_at(&mut self, path: &Path, offset: usize) -> Option<Rc<Analysis>> {
        Some(self.build_at(path, offset)?.1)
    }

    /// The path and text of an open file that is GLSL.
    pub fn document(&self, uri: &Url) -> Option<(PathBuf, Arc<[u8]>)> {
        let path = path_of(uri);
        if !self.documents.contains_key(&path) {
            return None;
        }
        let text = self.texts.unsaved(&path)?;
        Some((path, text))
    }

    /// The file, its text, and the offset in it.
    pub fn cursor(&self, at: &TextDocumentPositionParams) -> Option<(PathBuf, Arc<[u8]>, usize)> {
        let (path, text) = self.document(&at.text_document.uri)?;
        let offset = self.offset(&text, at.position);
        Some((path, text, offset))
    }

    pub fn lines<'a>(&self, text: &'a [u8]) -> Lines<'a> {
        Lines::new(text, self.client.encoding)
    }

    pub fn offset(&self, text: &[u8], position: Position) -> usize {
        self.lines(text).offset(position)
    }

    pub fn uri(&self, path: &Path) -> Option<Url> {
        self.buffers.get(path).map(|buffer| buffer.uri.clone()).or_else(|| Url::from_file_path(path).ok())
    }

    /// Converts places to the protocol's locations. It is fastest if they are sorted by file.
    pub fn locations(&self, places: &[Place]) -> Vec<Location> {
        let of_file = |places: &[Place]| {
            let uri = self.uri(&places[0].path)?;
            let text = self.texts.read(&places[0].path)?;
            let lines = self.lines(&text);
            Some(places.iter().map(|it| Location::new(uri.clone(), lines.range(it.start, it.end))).collect::<Vec<_>>())
        };
        places.chunk_by(|a, b| a.path == b.path).filter_map(of_file).flatten().collect()
    }
}
