//! How the shaders under one folder are built.

mod commands;
mod config;
pub mod facts;
pub mod files;
pub mod graph;
mod guess;
mod recipe;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use glissa::Source;
use glissa_frontend::stamp::{Stamp, stamp};

use self::config::{Config, Settings};
use self::files::FactsCache;
use self::graph::{FileId, Graph};
pub use self::recipe::Recipe;
use crate::jobs::Texts;

pub const CONFIG: &str = "glissa.toml";
const DATABASES: [&str; 2] = ["compile_commands.json", "build/compile_commands.json"];
const NINJA_FILES: [&str; 2] = ["build.ninja", "build/build.ninja"];

pub struct Project {
    pub root: PathBuf,
    /// What could not be read or understood.
    pub problems: Vec<String>,
    /// As of the last [`Project::survey`].
    pub graph: Graph,
    config: Config,
    recipes: BTreeMap<PathBuf, Vec<Rc<Recipe>>>,
    /// The files that the configuration and the recipes were read from.
    stamps: BTreeMap<PathBuf, Stamp>,
    hosts: Vec<glissa_hosts::Host>,
    /// The files on disk, once they have been listed.
    by_name: Option<HashMap<OsString, Vec<PathBuf>>>,
    facts: FactsCache,
}

fn markers(folder: &Path) -> impl Iterator<Item = PathBuf> {
    [CONFIG].iter().chain(&DATABASES).chain(&NINJA_FILES).map(|name| folder.join(name))
}

impl Project {
    pub fn is_root(folder: &Path) -> bool {
        markers(folder).any(|marker| marker.is_file())
    }

    pub fn load(root: &Path) -> Project {
        let mut problems = Vec::new();
        let mut settings_files = Vec::new();
        let mut config = Config::read(&root.join(CONFIG), &mut settings_files).unwrap_or_else(|problem| {
            problems.push(format!("{CONFIG}: {problem}"));
            Config::default()
        });
        let named = |own: &Option<PathBuf>, usual: [&str; 2]| match own {
            Some(own) => vec![root.join(own)],
            None => usual.iter().map(|name| root.join(name)).filter(|path| path.is_file()).collect(),
        };
        let databases = named(&config.compile_commands, DATABASES);
        let ninja_files = named(&config.ninja.as_ref().map(|folder| folder.join("build.ninja")), NINJA_FILES);
        let all = markers(root).chain(databases.clone()).chain(ninja_files.clone()).chain(settings_files);
        let mut stamps: BTreeMap<_, _> = all.map(|path| (path.clone(), stamp(&path))).collect();

        // The commands of the build system. One that is listed twice counts once.
        let mut recipes = BTreeMap::<_, Vec<Rc<Recipe>>>::new();
        let from_databases = databases.iter().map(|path| (path, commands::of_database(path)));
        for (path, found) in from_databases.chain(ninja_files.iter().map(|path| (path, commands::of_ninja(path)))) {
            for recipe in found.unwrap_or_else(|problem| vec![Err(problem)]) {
                match recipe {
                    Ok(recipe) => {
                        config.include_folders.extend(recipe.build.compiler.include_directories().iter().cloned());
                        let settings = recipe.build.settings.iter();
                        stamps.extend(settings.map(|(name, stamp)| (Source::path_of(name).into(), *stamp)));
                        let known = recipes.entry(recipe.build.path.clone()).or_default();
                        if known.iter().all(|it| it.command != recipe.command || it.build.stage != recipe.build.stage) {
                            known.push(recipe.into());
                        }
                    }
                    Err(problem) => problems.push(format!("{}: {problem}", path.display())),
                }
            }
        }
        let hosts = glissa_hosts::Host::names().filter_map(glissa_hosts::Host::named).collect();
        let facts = FactsCache::default();
        Project {
            root: root.into(),
            problems,
            graph: Graph::default(),
            config,
            recipes,
            stamps,
            hosts,
            by_name: None,
            facts,
        }
    }

    pub fn is_current(&self) -> bool {
        self.stamps.iter().all(|(path, then)| stamp(path) == *then)
    }

    /// Makes the next survey look at the disk again.
    pub fn forget_files(&mut self) {
        self.by_name = None;
    }

    /// Brings the graph up to date. `open` are the shaders in the editor, and `edited` the files that have changed there.
    pub fn survey(&mut self, texts: &Texts, open: &[PathBuf], edited: &BTreeSet<PathBuf>) {
        // If one file is new, others may be too.
        if open.iter().any(|path| self.graph.id(path).is_none()) {
            self.forget_files();
        }
        // Most edits change no include, and so leave the graph as it is.
        let mut holds = self.by_name.is_some();
        for path in edited {
            if self.graph.id(path).is_some() {
                holds &= self.facts.get(texts, path).is_some_and(|facts| self.graph.update(path, facts));
            }
        }
        if holds {
            return;
        }
        let by_name = self.by_name.take().unwrap_or_else(|| files::list(&self.root));
        let mut facts = std::mem::take(&mut self.facts);
        let mut is_glsl = |path: &PathBuf| {
            let may_be = files::has_glsl_suffix(path) || self.config.names(self.relative(path));
            files::is_surely_glsl(path)
                || self.states(path)
                || may_be && facts.get(texts, path).is_some_and(|facts| files::looks_like_glsl(&facts))
        };
        let on_disk = by_name.values().flatten().filter(|path| is_glsl(path));
        let known: BTreeSet<_> = on_disk.chain(self.recipes.keys()).chain(open).cloned().collect();
        let mut sources = graph::Sources {
            root: &self.root,
            by_name: &by_name,
            include_folders: &self.config.include_folders,
            facts: &mut |path| facts.get(texts, path),
            is_stated: &|path| self.states(path),
        };
        self.graph = Graph::new(known.into_iter(), &mut sources);
        self.by_name = Some(by_name);
        self.facts = facts;
    }

    fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.root).unwrap_or(path)
    }

    /// Whether the project says how to build a file.
    fn states(&self, path: &Path) -> bool {
        self.recipes.contains_key(path) || self.config.commands(self.relative(path)).next().is_some()
    }

    /// The builds of a file as a shader of its own. There is at least one: if the project states none, they are guessed.
    pub fn recipes(&self, texts: &Texts, id: FileId) -> Vec<Rc<Recipe>> {
        let path = &*self.graph[id].path;
        let settings = self.config.settings(self.relative(path));
        let mut recipes = self.stated(path);
        if recipes.iter().all(|it| it.build.compiler.chosen_host().is_none())
            && settings.is_empty()
            && !recipes.is_empty()
        {
            return recipes;
        }
        let text = texts.read(path).unwrap_or_default();
        if recipes.is_empty() {
            recipes = guess::guess(&self.graph, id, &text, &settings, &self.hosts).into_iter().map(Rc::new).collect();
        }
        let set = recipes.into_iter().map(|recipe| settings.apply(Rc::unwrap_or_clone(recipe)));
        set.flat_map(|recipe| recipe.for_each_stage(&text))
            .map(|recipe| self.with_choices(texts, recipe).into())
            .collect()
    }

    /// `glissa.toml` takes precedence over the build system.
    fn stated(&self, path: &Path) -> Vec<Rc<Recipe>> {
        let of_command = |words: &[String]| {
            commands::of_words(&[words, &[Source::name_of(path)]].concat(), &self.root, Some(CONFIG))
        };
        let own: Vec<_> =
            self.config.commands(self.relative(path)).flat_map(of_command).flatten().map(Rc::new).collect();
        if own.is_empty() { self.recipes.get(path).cloned().unwrap_or_default() } else { own }
    }

    /// What a host's user sets outside the shader, such as the kind of a texture, shows only in what compiles.
    fn with_choices(&self, texts: &Texts, mut recipe: Recipe) -> Recipe {
        if recipe.origin.is_some() {
            return recipe;
        }
        let name = recipe.build.compiler.chosen_host().map(|host| host.name());
        let Some(host) = self.hosts.iter().find(|host| Some(&*host.name) == name && !host.choices.is_empty()) else {
            return recipe;
        };
        let mut fewest = texts.job(&recipe).errors().len();
        for name in &host.choices_for {
            if recipe.command.contains(name) {
                continue;
            }
            let before = recipe.clone();
            for value in &host.choices {
                let mut trial = before.define(name, value);
                let count = if fewest == 0 { 0 } else { texts.job(&trial).errors().len() };
                if count < fewest {
                    trial.command += &format!(" -D{name}={value}");
                    fewest = count;
                    recipe = trial;
                }
            }
        }
        recipe
    }

    /// Appends a rule to `glissa.toml`, which it makes if there is none.
    pub fn write_definitions(&self, shader: &Path, definitions: &[String]) -> std::io::Result<()> {
        config::append_definitions(&self.root.join(CONFIG), self.relative(shader), definitions)
    }
}
