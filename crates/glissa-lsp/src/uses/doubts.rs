//! The places that spell a name, and that no build explains: in other groups of an `#if`, in macros that nothing
//! expands, and in shaders that do not compile.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::spellings::Reach;
use super::{Group, Search, Spot};
use crate::project::facts::Mention;
use crate::project::graph::FileId;
use crate::transport::Cancelled;

impl Search<'_> {
    /// The doubtful spots, with all that must be renamed if they are. The group may share spots with `certain`.
    pub(super) fn doubtful(&mut self, certain: &Group) -> Result<Group, Cancelled> {
        let mut unsure = Group::default();
        let mut seeds = self.borrowed_ports(certain)?;
        loop {
            self.grow(&mut unsure, seeds)?;
            let shaders: Vec<FileId> = certain.shaders.union(&unsure.shaders).copied().collect();
            seeds = self.unexplained(certain, &shaders).into_iter().collect();
            // A macro's body may name a local variable, but that leads to no other shader's.
            if matches!(self.spellings.reach, Reach::Local(..)) {
                unsure.spots.extend(seeds);
                return Ok(unsure);
            }
            let is_renamed = |spot: &Spot| certain.spots.contains(spot) || unsure.spots.contains(spot);
            seeds.extend(shaders.iter().flat_map(|&shader| self.rivals(shader, is_renamed)));
            seeds.retain(|spot| !is_renamed(spot));
            if seeds.is_empty() {
                return Ok(unsure);
            }
        }
    }

    /// If a shader has a spot that is renamed and that it does not compile: its declarations that this could mean.
    fn rivals(&mut self, shader: FileId, is_renamed: impl Fn(&Spot) -> bool) -> Vec<Spot> {
        let Some(reading) = self.readings.get(&shader) else { return Vec::new() };
        let mut is_unread =
            |file| self.spellings.of(file).iter().any(|it| is_renamed(it) && !reading.spots.contains(it));
        let has_unread = self.project.graph.with_includes([shader]).into_iter().any(&mut is_unread);
        if has_unread { reading.outermost.clone() } else { Vec::new() }
    }

    fn unexplained(&mut self, group: &Group, shaders: &[FileId]) -> BTreeSet<Spot> {
        let mut files = self.project.graph.with_includes(shaders.iter().chain(&group.files).copied());
        files.extend(self.files_in_need(group));
        let mut spots = BTreeSet::new();
        for file in files {
            spots.extend(
                self.spellings.of(file).iter().filter(|it| !self.links.contains_key(it) && !group.spots.contains(it)),
            );
        }
        spots
    }

    /// A program may paste a library before its shaders. So if a library declares the name, these are the files that use
    /// it, and that get it from nowhere.
    fn files_in_need(&self, group: &Group) -> Vec<FileId> {
        let graph = &self.project.graph;
        let mention = |id: FileId| graph[id].facts.mention(self.name);
        let is_library = |id: FileId| graph[id].facts.mention("main") != Some(Mention::Definition);
        let is_offered = group.files.iter().any(|&id| is_library(id) && mention(id) >= Some(Mention::Declaration));
        if !is_offered || matches!(self.spellings.reach, Reach::Local(..) | Reach::Member) {
            return Vec::new();
        }
        let declaring = graph.ids().filter(|&id| mention(id) >= Some(Mention::Declaration));
        let supplied: FxHashSet<FileId> = graph.with_includers(declaring).into_iter().collect();
        // A header is supplied by any shader that includes it together with a declaration.
        let served: FxHashSet<FileId> = graph.with_includes(supplied).into_iter().collect();
        graph.ids().filter(|id| mention(*id) == Some(Mention::Use) && !served.contains(id)).collect()
    }
}
