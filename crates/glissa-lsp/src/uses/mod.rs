//! Finds every use of a name in a project, for references and rename.
//!
//! Each build that reads a use links it to its declaration, and the links of all builds are followed from the cursor.
//! That gives the certain uses. `interfaces` adds those that other stages match by name. `doubts` adds the same word in
//! places that no build explains, which `spellings` finds.

mod doubts;
mod interfaces;
mod spellings;

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;

use glissa_ide::{Analysis, Place, Symbol};
use glissa_sema::Entity;
use rustc_hash::{FxHashMap, FxHashSet};

use self::interfaces::Port;
use self::spellings::Spellings;
use crate::jobs::Texts;
use crate::project::graph::FileId;
use crate::project::{Project, Recipe};
use crate::transport::{Cancellation, Cancelled};
use crate::workspace::Workspace;

/// Where the name starts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Spot {
    file: FileId,
    start: u32,
}

pub struct Uses {
    pub certain: Vec<Place>,
    /// Each may or may not mean the same thing.
    pub doubtful: Vec<Place>,
    /// Whether some use is in no file, so that no edit can reach it.
    pub is_partial: bool,
    /// Whether an application for OpenGL would look it up by its name.
    pub is_looked_up: bool,
    /// The shaders that hold any of these places, in the project's graph.
    pub shaders: Vec<FileId>,
}

struct Search<'a> {
    project: &'a Project,
    texts: &'a Texts,
    cancellation: &'a Cancellation,
    name: &'a str,
    spellings: Spellings<'a>,
    /// Each spot that some build understood, with those that it links it to. `None` is in no file.
    links: FxHashMap<Spot, Vec<Option<Spot>>>,
    /// The inputs, outputs and uniforms of this name, by their shader.
    ports: FxHashMap<FileId, Vec<Port>>,
    /// What the builds of each shader understood.
    readings: FxHashMap<FileId, Reading>,
    analysed: FxHashSet<FileId>,
}

#[derive(Default)]
struct Reading {
    spots: FxHashSet<Spot>,
    /// The declarations that a use in any function could mean.
    outermost: Vec<Spot>,
}

/// Spots that are linked to each other.
#[derive(Default)]
struct Group {
    spots: FxHashSet<Spot>,
    files: FxHashSet<FileId>,
    /// Those that may include one of the files.
    shaders: BTreeSet<FileId>,
    is_partial: bool,
}

impl Workspace {
    /// `start` is where an open file names `symbol`, which is of `analysis`.
    pub fn uses(&mut self, start: &Place, symbol: Symbol, analysis: &Analysis) -> Result<Uses, Cancelled> {
        let root = self.fresh_root_of(&start.path);
        let project = &self.projects[&root];
        let graph = &project.graph;
        let name = analysis.name(symbol).map_or("", |name| analysis.text(name));
        let mut search = Search {
            project,
            texts: &self.texts,
            cancellation: &self.cancellation,
            name,
            spellings: Spellings::new(graph, &self.texts, analysis, symbol),
            links: FxHashMap::default(),
            ports: FxHashMap::default(),
            readings: FxHashMap::default(),
            analysed: FxHashSet::default(),
        };
        let shader = analysis.path(analysis.recording.input.directives.file).and_then(|path| graph.id(path));
        if let Some(shader) = shader {
            search.add_links(shader, analysis);
        }
        let mut certain = Group::default();
        search.grow(
            &mut certain,
            graph.id(&start.path).map(|file| Spot { file, start: start.start }).into_iter().collect(),
        )?;
        let unsure = search.doubtful(&certain)?;

        let shaders: Vec<FileId> = certain.shaders.union(&unsure.shaders).copied().collect();
        let doubtful = unsure.spots.difference(&certain.spots).copied().collect();
        let is_looked_up =
            search.ports.values().flatten().any(|it| it.is_looked_up() && certain.spots.contains(&it.spot));
        let places = |spots: BTreeSet<Spot>| {
            let place =
                |Spot { file, start }| Place { path: graph[file].path.clone(), start, end: start + name.len() as u32 };
            spots.into_iter().map(place).collect()
        };
        Ok(Uses {
            certain: places(certain.spots.into_iter().collect()),
            doubtful: places(doubtful),
            is_partial: certain.is_partial,
            is_looked_up,
            shaders,
        })
    }
}

impl Search<'_> {
    /// Adds spots to a group, and all that any build links to them.
    fn grow(&mut self, group: &mut Group, mut work: Vec<Spot>) -> Result<(), Cancelled> {
        let graph = &self.project.graph;
        let mut shaders = Vec::new();
        loop {
            while let Some(spot) = work.pop() {
                if !group.spots.insert(spot) {
                    continue;
                }
                let links = self.links.get(&spot).into_iter().flatten();
                work.extend(links.flatten());
                // A spot in a new file brings in the shaders that may include it.
                if group.files.insert(spot.file) {
                    shaders.extend(graph.shaders_with(spot.file).into_iter().filter(|&it| group.shaders.insert(it)));
                }
            }
            if let Some(shader) = shaders.pop() {
                if !self.adds_nothing(shader, group) {
                    work = self.analyse(shader, group)?;
                }
                continue;
            }
            work.extend(self.matched_ports(group)?);
            work.retain(|spot| !group.spots.contains(spot));
            if work.is_empty() {
                group.is_partial =
                    group.spots.iter().filter_map(|spot| self.links.get(spot)).any(|it| it.contains(&None));
                return Ok(());
            }
        }
    }

    /// Whether the group has every place where a shader spells the name. That spares most of the work for a header
    /// that hundreds of shaders include.
    fn adds_nothing(&mut self, shader: FileId, group: &Group) -> bool {
        let graph = &self.project.graph;
        let is_covered = |file: FileId| {
            !graph[file].facts.pastes && self.spellings.of(file).iter().all(|spot| group.spots.contains(spot))
        };
        self.ports.is_empty() && !graph[shader].is_stated && graph.with_includes([shader]).into_iter().all(is_covered)
    }

    /// Adds the links of a shader's builds. Gives the spots that these link to the group.
    fn analyse(&mut self, shader: FileId, group: &Group) -> Result<Vec<Spot>, Cancelled> {
        let mut joined = Vec::new();
        let recipes: Vec<Rc<Recipe>> =
            if self.analysed.insert(shader) { self.project.recipes(self.texts, shader) } else { Vec::new() };
        for recipe in recipes {
            self.cancellation.check()?;
            for (a, b) in self.add_links(shader, &self.texts.job(&recipe).analyze(None)) {
                if group.spots.contains(&a) != group.spots.contains(&b) {
                    joined.extend([a, b]);
                }
            }
        }
        Ok(joined)
    }

    /// Gives each use with its declaration.
    fn add_links(&mut self, shader: FileId, analysis: &Analysis) -> Vec<(Spot, Spot)> {
        let graph = &self.project.graph;
        let Some(name) = analysis.recording.session.names().get(self.name) else { return Vec::new() };
        let spot = |region: Option<glissa_source::Region>| {
            let path: &Path = analysis.path(region?.file)?;
            Some(Spot { file: graph.id(path)?, start: region?.start })
        };
        let is_overloaded = analysis.functions_named(self.name).nth(1).is_some();
        let mut pairs = Vec::new();
        let reading = self.readings.entry(shader).or_default();
        for occurrence in &analysis.occurrences {
            match occurrence.symbol {
                // `v.x` is understood, and so is no doubtful use of a member `x`.
                Symbol::Entity(Entity::Swizzle(_)) if self.name.len() <= 4 => {
                    if let Some(spot) = spot(occurrence.region) {
                        self.links.entry(spot).or_default();
                    }
                }
                // The call fits no overload, so it is not known which one it means.
                Symbol::Entity(Entity::Overloads(_))
                    if is_overloaded && analysis.declaration(occurrence.symbol).is_some() => {}
                symbol if analysis.name(symbol) == Some(name) => {
                    let used = spot(occurrence.region);
                    let declared = spot(analysis.declaration(symbol));
                    for (from, to) in [(used, declared), (declared, used)] {
                        if let Some(from) = from {
                            self.links.entry(from).or_default().push(to);
                        }
                    }
                    pairs.extend(used.zip(declared));
                    reading.spots.extend(used);
                    if analysis.is_outer_declaration(occurrence) {
                        reading.outermost.extend(used);
                    }
                    if occurrence.is_declaration
                        && let Some(port) = declared.and_then(|it| Port::of(analysis, symbol, it))
                    {
                        self.ports.entry(shader).or_default().push(port);
                    }
                }
                _ => {}
            }
        }
        pairs
    }
}
