//! The open files, and the build that each is analysed in.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use glissa::steps::Recording;
use glissa::{Compiler, Error, Output, Phase, Source, Stage};
use lsp_types::{Location, Position, TextDocumentPositionParams, Url};

use crate::analysis::{Analysis, Place};
use crate::links::LinkCache;
use crate::project::{Graph, Project, Recipe, has_stage};
use crate::text::{Encoding, Lines, normal};

/// How many builds are tried in search of one that includes a header.
const MOST_TRIALS: usize = 400;

/// The text of the files that may differ from what is on disk.
#[derive(Clone, Default)]
pub struct Texts(Arc<HashMap<PathBuf, Arc<[u8]>>>);

/// A shader that is ready to be compiled.
pub struct Job {
    compiler: Compiler,
    source: Source,
    is_linked: bool,
    /// The files that the compiler has looked for.
    asked: Arc<Mutex<BTreeSet<PathBuf>>>,
}

pub struct Document {
    pub uri: Url,
    pub version: i32,
    pub recipe: Rc<Recipe>,
    /// Whether the user chose the recipe.
    pub is_chosen: bool,
    /// The files that its last compile looked for.
    pub needs: BTreeSet<PathBuf>,
    pub analysis: Option<Rc<Analysis>>,
}

#[derive(Default)]
pub struct Workspace {
    pub encoding: Encoding,
    pub folders: Vec<PathBuf>,
    pub texts: Texts,
    pub documents: BTreeMap<PathBuf, Document>,
    pub projects: BTreeMap<PathBuf, Project>,
    pub links: LinkCache,
    /// Problems with project files that have not yet been shown to the user.
    pub problems: Vec<String>,
}

/// The path of a document. One that has not been saved gets a path made from its URI.
pub fn path_of(uri: &Url) -> PathBuf {
    normal(&uri.to_file_path().unwrap_or_else(|()| Path::new(uri.scheme()).join(uri.path().trim_start_matches('/'))))
}

/// The path of the file that the compiler knows by `name`.
pub fn path_named(name: &str) -> PathBuf {
    normal(&Source::path_of(name))
}

impl Texts {
    pub fn set(&mut self, path: &Path, text: Option<Arc<[u8]>>) {
        let all = Arc::make_mut(&mut self.0);
        match text {
            Some(text) => all.insert(path.into(), text),
            None => all.remove(path),
        };
    }

    pub fn read(&self, path: &Path) -> Option<Arc<[u8]>> {
        self.0.get(path).cloned().or_else(|| Some(path.is_file().then(|| std::fs::read(path))?.ok()?.into()))
    }

    pub fn job(&self, recipe: &Recipe) -> Job {
        let build = &recipe.build;
        let name = Source::name_of(&recipe.build.path);
        let asked = Arc::new(Mutex::new(BTreeSet::from([build.path.clone()])));
        let texts = self.0.clone();
        let noted = asked.clone();
        // The overlay gives the compiler the editor's unsaved text, and records every file that it looks for.
        let compiler = build.compiler.clone().include_overlay(move |name| {
            let path = path_named(name);
            let text = texts.get(&path).cloned();
            noted.lock().ok()?.insert(path);
            text
        });
        let text = self.read(&build.path).unwrap_or_default();
        let named = Source::stage_of(&name);
        let mut source = Source::new(name, build.stage.or(named).unwrap_or(Stage::Fragment), &text);
        // Looking for `#pragma shader_stage` means preprocessing, so a quick search comes first.
        if build.stage.is_none()
            && memchr::memmem::find(&text, b"shader_stage").is_some()
            && let Ok(Some(declared)) = compiler.declared_stage(&source)
        {
            source = source.with_stage(declared);
        }
        Job { compiler, source, is_linked: build.is_linked, asked }
    }
}

impl Job {
    pub fn compile(&self) -> Result<Output, Error> {
        self.compile_with(&self.compiler)
    }

    /// Compiles with the bug checks of `-Wall`, but for those that the build turns off.
    pub fn check(&self) -> Result<Output, Error> {
        self.compile_with(&self.compiler.clone().checks(self.compiler.chosen_checks().with_defaults()))
    }

    fn compile_with(&self, compiler: &Compiler) -> Result<Output, Error> {
        if self.is_linked { compiler.compile(&self.source) } else { compiler.validate(&self.source) }
    }

    /// Analyses the shader. `typed_in` is the file being edited, for completion. Its text must be cut at the cursor and
    /// end in `PROBE`.
    pub fn analyze(&self, typed_in: Option<&Path>) -> Analysis {
        let is_typed_in = |name: &str| Some(&*path_named(name)) == typed_in;
        Analysis::new(Recording::of(&self.compiler, &self.source, typed_in.map(|_| &is_typed_in as _)))
    }

    pub fn asked(&self) -> BTreeSet<PathBuf> {
        self.asked.lock().map(|asked| asked.clone()).unwrap_or_default()
    }
}

impl Workspace {
    /// Finds the root of a file's project, and loads that project if it is new or has changed.
    pub fn root_of(&mut self, path: &Path) -> PathBuf {
        let stated = path.ancestors().skip(1).find(|folder| Project::is_root(folder));
        let opened = self.folders.iter().rfind(|folder| path.starts_with(folder)).map(|folder| &**folder);
        let root = stated.or(opened).or(path.parent()).unwrap_or(path).to_path_buf();
        if self.projects.get(&root).is_none_or(|project| !project.is_current()) {
            let project = Project::load(&root);
            self.problems.extend(project.problems.first().cloned());
            self.projects.insert(root.clone(), project);
            self.links = LinkCache::default();
        }
        root
    }

    /// The builds of a shader. If its project states none, this guesses one.
    pub fn recipes(&self, project: &Project, path: &Path) -> Vec<Rc<Recipe>> {
        let stated = project.recipes(path);
        if !stated.is_empty() {
            return stated;
        }
        // The candidates: for Vulkan and then as plain validation, in each stage that the file might be.
        let folders = Graph::new(project, &|path| self.texts.read(path)).reach(path).1;
        let text = self.texts.read(path).unwrap_or_default();
        let has = |word: &str| memchr::memmem::find(&text, word.as_bytes()).is_some();
        let stages: &[&str] = if has_stage(path) || has("shader_stage") { &[""] } else { &["frag", "vert", "comp"] };
        let mut guesses = Vec::new();
        for (program, stage_flag) in [("glslc --target-env=vulkan1.3", "-fshader-stage="), ("glslang", "-S ")] {
            for stage in stages {
                let mut command = program.to_string();
                command.extend((!stage.is_empty()).then(|| format!(" {stage_flag}{stage}")));
                command.extend((!has("#version") && program != "glslang").then_some(" -std=460core"));
                let includes = folders.iter().map(|folder| format!("-I{}", Source::name_of(folder)));
                let words: Vec<_> = command.split(' ').map(String::from).chain(includes).collect();
                guesses.extend(project.recipes_from(&words, path, None));
            }
        }
        // Take the first that compiles, or else the one with the fewest messages.
        let mut best: Option<(usize, Rc<Recipe>)> = None;
        for mut guess in guesses {
            // A file without a stage may be a header, which needs no `main`.
            if let Some(guess) = Rc::get_mut(&mut guess) {
                guess.build.is_linked &= has_stage(path) || has("main");
            }
            let error = self.texts.job(&guess).compile().err().filter(|error| error.phase() == Phase::Compile);
            let faults = error.map_or(0, |error| error.messages().len());
            best = best.filter(|best| best.0 <= faults).or(Some((faults, guess)));
            if faults == 0 {
                break;
            }
        }
        best.into_iter().map(|best| best.1).collect()
    }

    /// Up to `most` builds that a file is part of. Those of open shaders come first.
    pub fn recipes_with(&mut self, path: &Path, most: usize) -> Vec<Rc<Recipe>> {
        let root = self.root_of(path);
        let project = &self.projects[&root];
        let is_own_shader = has_stage(path) && !project.files().iter().any(|file| project.states(file));
        if project.states(path) || is_own_shader {
            return self.recipes(project, path);
        }
        // The file is a header. Find the shaders that may include it, and preprocess each build to see if it does.
        let mut shaders = Graph::new(project, &|path| self.texts.read(path)).shaders_with(&[path.into()].into());
        shaders.retain(|shader| shader != path);
        shaders.sort_by_key(|shader| !project.states(shader));
        let open = self.documents.values().filter(|it| it.recipe.build.path != path && it.needs.contains(path));
        let open = open.map(|document| document.recipe.clone());
        let all = open.chain(shaders.iter().flat_map(|shader| self.recipes(project, shader))).take(MOST_TRIALS);
        let includes = |recipe: &Rc<Recipe>| {
            let job = self.texts.job(recipe);
            let _ = job.compiler.preprocess(&job.source);
            job.asked().contains(path)
        };
        let found: Vec<_> = all.filter(includes).take(most).collect();
        if found.is_empty() { self.recipes(project, path) } else { found }
    }

    /// Drops the analyses that depend on a file. Gives the open files that they belong to.
    pub fn invalidate(&mut self, path: &Path) -> Vec<PathBuf> {
        let mut affected = Vec::new();
        for (own, document) in &mut self.documents {
            if own == path || document.needs.contains(path) {
                document.analysis = None;
                affected.push(own.clone());
            }
        }
        affected
    }

    /// The analysis of an open file. It is cached until the file or one of its includes changes.
    pub fn analysis(&mut self, path: &Path) -> Option<Rc<Analysis>> {
        let document = self.documents.get_mut(path)?;
        if document.analysis.is_none() {
            let job = self.texts.job(&document.recipe);
            document.analysis = Some(job.analyze(None).into());
            document.needs.extend(job.asked());
        }
        document.analysis.clone()
    }

    /// The file, its text, and the offset in it.
    pub fn cursor(&self, at: &TextDocumentPositionParams) -> Option<(PathBuf, Arc<[u8]>, usize)> {
        let path = path_of(&at.text_document.uri);
        let text = self.texts.read(&path)?;
        let offset = self.offset(&text, at.position);
        Some((path, text, offset))
    }

    pub fn offset(&self, text: &[u8], position: Position) -> usize {
        Lines::new(text, self.encoding).offset(position)
    }

    pub fn uri(&self, path: &Path) -> Option<Url> {
        self.documents.get(path).map(|document| document.uri.clone()).or_else(|| Url::from_file_path(path).ok())
    }

    /// Converts places to the protocol's locations. It is fastest if they are sorted by file.
    pub fn locations(&self, places: &[Place]) -> Vec<Location> {
        let of_file = |places: &[Place]| {
            let uri = self.uri(&places[0].path)?;
            let text = self.texts.read(&places[0].path)?;
            let lines = Lines::new(&text, self.encoding);
            Some(places.iter().map(|it| Location::new(uri.clone(), lines.range(it.start, it.end))).collect::<Vec<_>>())
        };
        places.chunk_by(|a, b| a.path == b.path).filter_map(of_file).flatten().collect()
    }
}
