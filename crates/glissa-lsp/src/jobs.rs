//! Runs the compiler on the text that the editor has.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use glissa::steps::Recording;
use glissa::{Compiler, Error, Message, Output, Severity, Source, Stage};
use glissa_ide::Analysis;
use glissa_ide::paths::path_named;

use crate::project::Recipe;

/// The text of the files that may differ from what is on disk.
#[derive(Clone, Default)]
pub struct Texts(Arc<HashMap<PathBuf, Arc<[u8]>>>);

/// How far a compile goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// Through the rules of the language, which give nearly every message.
    Source,
    /// Also makes the SPIR-V, and validates it.
    Module,
}

/// A shader that is ready to be compiled.
pub struct Job {
    pub compiler: Compiler,
    pub source: Source,
    is_linked: bool,
    /// The files that the compiler has looked for.
    asked: Arc<Mutex<BTreeSet<PathBuf>>>,
}

pub fn messages(result: &Result<Output, Error>) -> &[Message] {
    result.as_ref().map_or_else(Error::messages, Output::warnings)
}

impl Texts {
    pub fn set(&mut self, path: &Path, text: Option<Arc<[u8]>>) {
        let all = Arc::make_mut(&mut self.0);
        match text {
            Some(text) => all.insert(path.into(), text),
            None => all.remove(path),
        };
    }

    pub fn unsaved(&self, path: &Path) -> Option<Arc<[u8]>> {
        self.0.get(path).cloned()
    }

    pub fn read(&self, path: &Path) -> Option<Arc<[u8]>> {
        self.unsaved(path).or_else(|| Some(path.is_file().then(|| std::fs::read(path))?.ok()?.into()))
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
        self.compile_with(&self.compiler, Extent::Module)
    }

    /// Compiles with the bug checks of `-Wall`, but for those that the build turns off.
    pub fn check(&self, extent: Extent) -> Result<Output, Error> {
        self.compile_with(&self.compiler.clone().checks(self.compiler.chosen_checks().with_defaults()), extent)
    }

    pub fn errors(&self) -> Vec<Message> {
        let result = self.compile_with(&self.compiler, Extent::Source);
        messages(&result).iter().filter(|message| message.severity() == Severity::Error).cloned().collect()
    }

    fn compile_with(&self, compiler: &Compiler, extent: Extent) -> Result<Output, Error> {
        match extent {
            _ if !self.is_linked => compiler.validate(&self.source),
            Extent::Source => compiler.analyze(std::slice::from_ref(&self.source)),
            Extent::Module => compiler.compile(&self.source),
        }
    }

    /// Analyses the shader. `typed_in` is the file being edited, for completion. Its text must be cut at the cursor and
    /// end in `PROBE`.
    pub fn analyze(&self, typed_in: Option<&Path>) -> Analysis {
        let is_typed_in = |name: &str| Some(&*path_named(name)) == typed_in;
        Analysis::new(Recording::of(&self.compiler, &self.source, typed_in.map(|_| &is_typed_in as _)))
    }

    /// Whether the preprocessor gets to a file.
    pub fn reads(&self, path: &Path) -> bool {
        let _ = self.compiler.preprocess(&self.source);
        self.asked().contains(path)
    }

    pub fn asked(&self) -> BTreeSet<PathBuf> {
        self.asked.lock().map(|asked| asked.clone()).unwrap_or_default()
    }
}
