//! Finds a name in every build of every shader, for references, rename and workspace symbols.

use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use glissa_sema::Entity;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Analysis, Place, Symbol};
use crate::project::{Graph, Recipe};
use crate::workspace::{Texts, Workspace};

/// A name, and its declaration. Either is missing if it is built in, made by `##`, or on the command line.
type Link = (Option<Place>, Option<Place>);

/// The links of all builds of one shader.
pub struct Links {
    pub recipes: Vec<Rc<Recipe>>,
    /// The files that were read, with a hash of each, to tell when this is out of date.
    files: Vec<(PathBuf, Option<u64>)>,
    /// Each link, from both its ends.
    neighbours: FxHashMap<Place, Vec<Option<Place>>>,
    pub declarations: FxHashMap<Place, lsp_types::SymbolKind>,
}

#[derive(Default)]
pub struct LinkCache(HashMap<PathBuf, Rc<Links>>);

/// All the places that must be renamed together.
pub struct RenameSet {
    pub places: Vec<Place>,
    /// Whether some occurrences are in no file, so that no edit can reach them.
    pub is_partial: bool,
    pub shaders: Vec<Rc<Links>>,
}

fn fingerprint(texts: &Texts, path: &Path) -> Option<u64> {
    let mut hasher = DefaultHasher::new();
    texts.read(path)?.hash(&mut hasher);
    Some(hasher.finish())
}

impl Links {
    fn new(texts: &Texts, recipes: Vec<Rc<Recipe>>) -> Links {
        let mut files = BTreeSet::new();
        let mut links = FxHashSet::<Link>::default();
        let mut declarations = FxHashMap::default();
        for recipe in &recipes {
            let job = texts.job(recipe);
            let analysis = job.analyze(None);
            files.extend(job.asked());
            links.extend(Links::of(&analysis));
            declarations.extend(crate::features::symbols::outermost(&analysis));
        }
        let mut neighbours = FxHashMap::<Place, Vec<_>>::default();
        for (a, b) in links {
            for (from, to) in [(a.clone(), b.clone()), (b, a)] {
                if let Some(from) = from {
                    neighbours.entry(from).or_default().push(to);
                }
            }
        }
        let files = files.into_iter().map(|path| (path.clone(), fingerprint(texts, &path))).collect();
        Links { recipes, files, neighbours, declarations }
    }

    /// Whether `word` occurs in the shader's files or command lines, so that a new name might clash with it.
    pub fn mentions(&self, texts: &Texts, word: &str) -> bool {
        let has = |text: &[u8]| text.split(|byte| !crate::text::is_word_byte(byte)).any(|it| it == word.as_bytes());
        self.recipes.iter().any(|recipe| recipe.command.contains(word))
            || self.files.iter().filter_map(|file| texts.read(&file.0)).any(|text| has(&text))
    }

    fn of(analysis: &Analysis) -> impl Iterator<Item = Link> {
        let place = |region: Option<_>| analysis.place(region?);
        let all = analysis.occurrences.iter();
        let named = all.filter(|it| !matches!(it.symbol, Symbol::File(_) | Symbol::Entity(Entity::Swizzle(_))));
        named.map(move |it| (place(it.region), place(analysis.declaration(it.symbol))))
    }
}

impl Workspace {
    /// The links of the shaders that are or may include one of `files`. With `None`, those of all the project's
    /// shaders.
    pub fn links(&mut self, root: &Path, files: Option<&BTreeSet<PathBuf>>) -> Vec<Rc<Links>> {
        let project = &self.projects[root];
        let shaders = match files {
            Some(files) => Graph::new(project, &|path| self.texts.read(path)).shaders_with(files),
            None => project.files().iter().filter(|path| project.is_shader(path)).cloned().collect(),
        };
        // A cached result holds while none of its files has changed. Shaders share headers, so each is hashed only
        // once.
        let mut fingerprints = HashMap::new();
        let mut is_same = |(path, then): &(PathBuf, Option<u64>)| {
            fingerprints.entry(path.clone()).or_insert_with(|| fingerprint(&self.texts, path)) == then
        };
        let mut all = Vec::new();
        for shader in shaders {
            let known = self.links.0.get(&shader).filter(|links| links.files.iter().all(&mut is_same)).cloned();
            let links = known.unwrap_or_else(|| Links::new(&self.texts, self.recipes(project, &shader)).into());
            self.links.0.insert(shader, links.clone());
            all.push(links);
        }
        all
    }

    /// Finds all the places that must be renamed with `start`, which is in an open file.
    pub fn rename_set(&mut self, start: Place) -> RenameSet {
        let root = self.root_of(&start.path);
        let own = self.documents.get(&*start.path).map(|document| document.recipe.clone());
        let own = Rc::new(Links::new(&self.texts, own.into_iter().collect()));
        let mut files = BTreeSet::from([start.path.to_path_buf()]);
        // Following the links can lead into new files, which other shaders include. Repeat until no file is added.
        loop {
            let mut shaders = self.links(&root, Some(&files));
            shaders.push(own.clone());
            let mut places = BTreeSet::from([start.clone()]);
            let mut work = vec![start.clone()];
            let mut is_partial = false;
            while let Some(place) = work.pop() {
                for other in shaders.iter().filter_map(|links| links.neighbours.get(&place)).flatten() {
                    is_partial |= other.is_none();
                    work.extend(other.iter().filter(|&other| places.insert(other.clone())).cloned());
                }
            }
            let known = files.len();
            files.extend(places.iter().map(|place| place.path.to_path_buf()));
            if files.len() == known {
                shaders.retain(|links| places.iter().any(|place| links.neighbours.contains_key(place)));
                return RenameSet { places: places.into_iter().collect(), is_partial, shaders };
            }
        }
    }
}
