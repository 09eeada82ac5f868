//! How the shaders under one folder are built.

mod commands;
mod config;
mod includes;

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use glissa::Source;
use glissa_frontend::builds::Build;

use self::config::Config;
pub use self::includes::Graph;

const CONFIG: &str = "glissa.toml";
const DATABASES: [&str; 2] = ["compile_commands.json", "build/compile_commands.json"];
const NINJA_FILES: [&str; 2] = ["build.ninja", "build/build.ninja"];
const HEADER_SUFFIXES: [&str; 6] = ["glsl", "glslh", "glsli", "h", "inc", "inl"];
const MOST_FILES: usize = 200_000;

/// One way to build one shader.
pub struct Recipe {
    pub build: Build,
    /// The command, without its files.
    pub command: String,
    /// The file that the command is from, unless it is a guess.
    pub origin: Option<&'static str>,
}

pub struct Project {
    pub root: PathBuf,
    /// What could not be read or understood.
    pub problems: Vec<String>,
    config: Config,
    recipes: BTreeMap<PathBuf, Vec<Rc<Recipe>>>,
    /// The files that the configuration and the recipes were read from, with their modification times.
    stamps: Vec<(PathBuf, Option<SystemTime>)>,
    files: OnceCell<Vec<PathBuf>>,
}

fn stamp(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|metadata| metadata.modified()).ok()
}

fn markers(folder: &Path) -> impl Iterator<Item = PathBuf> {
    [CONFIG].iter().chain(&DATABASES).chain(&NINJA_FILES).map(|name| folder.join(name))
}

pub fn has_stage(path: &Path) -> bool {
    Source::stage_of(&Source::name_of(path)).is_some()
}

/// Whether the name is that of a shader or of something that a shader might include.
pub fn may_be_glsl(path: &Path) -> bool {
    has_stage(path) || path.extension().is_some_and(|suffix| HEADER_SUFFIXES.iter().any(|known| suffix == *known))
}

impl Project {
    pub fn is_root(folder: &Path) -> bool {
        markers(folder).any(|marker| marker.is_file())
    }

    pub fn load(root: &Path) -> Project {
        let mut problems = Vec::new();
        let config = Config::read(&root.join(CONFIG)).unwrap_or_else(|problem| {
            problems.push(format!("{CONFIG}: {problem}"));
            Config::default()
        });
        let named = |own: &Option<PathBuf>, usual: [&str; 2]| match own {
            Some(own) => vec![root.join(own)],
            None => usual.iter().map(|name| root.join(name)).filter(|path| path.is_file()).collect(),
        };
        let databases = named(&config.compile_commands, DATABASES);
        let ninja_files = named(&config.ninja.as_ref().map(|folder| folder.join("build.ninja")), NINJA_FILES);
        let all = markers(root).chain(databases.clone()).chain(ninja_files.clone());
        let stamps = all.map(|path| (path.clone(), stamp(&path))).collect();

        let mut recipes = BTreeMap::<_, Vec<Rc<Recipe>>>::new();
        let from_databases = databases.iter().map(|path| (path, commands::of_database(path)));
        for (path, found) in from_databases.chain(ninja_files.iter().map(|path| (path, commands::of_ninja(path)))) {
            for recipe in found.unwrap_or_else(|problem| vec![Err(problem)]) {
                match recipe {
                    Ok(recipe) => {
                        let known = recipes.entry(recipe.build.path.clone()).or_default();
                        if known.iter().all(|it| it.command != recipe.command || it.build.stage != recipe.build.stage) {
                            known.push(recipe.into());
                        }
                    }
                    Err(problem) => problems.push(format!("{}: {problem}", path.display())),
                }
            }
        }
        Project { root: root.into(), problems, config, recipes, stamps, files: OnceCell::new() }
    }

    pub fn is_current(&self) -> bool {
        self.stamps.iter().all(|(path, then)| stamp(path) == *then)
    }

    /// The builds that the project states for a file. `glissa.toml` takes precedence over the build system.
    pub fn recipes(&self, path: &Path) -> Vec<Rc<Recipe>> {
        let relative = path.strip_prefix(&self.root).unwrap_or(path);
        let own = self.config.commands(relative).flat_map(|words| self.recipes_from(words, path, Some(CONFIG)));
        let own: Vec<_> = own.collect();
        if own.is_empty() { self.recipes.get(path).cloned().unwrap_or_default() } else { own }
    }

    /// The builds that the command `words` gives, with `path` appended as its input.
    pub fn recipes_from(&self, words: &[String], path: &Path, origin: Option<&'static str>) -> Vec<Rc<Recipe>> {
        let words = [words, &[Source::name_of(path)]].concat();
        commands::of_words(&words, &self.root, origin).into_iter().flatten().map(Rc::new).collect()
    }

    /// The shaders, and the files that they might include.
    pub fn files(&self) -> &[PathBuf] {
        self.files.get_or_init(|| {
            let is_own = |entry: &walkdir::DirEntry| {
                let name = entry.file_name();
                entry.depth() == 0 || !name.as_encoded_bytes().starts_with(b".") && name != "node_modules"
            };
            let entries = walkdir::WalkDir::new(&self.root).into_iter().filter_entry(is_own).take(MOST_FILES);
            let found = entries.flatten().filter(|entry| !entry.file_type().is_dir()).map(|entry| entry.into_path());
            let found = found.filter(|path| may_be_glsl(path) || self.states(path));
            let mut files: Vec<_> = found.chain(self.recipes.keys().cloned()).collect();
            files.sort();
            files.dedup();
            files
        })
    }

    pub fn forget_files(&mut self) {
        self.files.take();
    }

    /// Whether the project says how to build a file.
    pub fn states(&self, path: &Path) -> bool {
        let relative = path.strip_prefix(&self.root).unwrap_or(path);
        self.recipes.contains_key(path) || self.config.commands(relative).next().is_some()
    }

    /// Whether a file is compiled by itself, and not only included.
    pub fn is_shader(&self, path: &Path) -> bool {
        self.states(path) || has_stage(path)
    }
}
