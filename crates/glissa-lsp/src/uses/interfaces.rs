//! The names that OpenGL matches across the stages of a program. Vulkan matches only locations and bindings.

use glissa::Stage;
use glissa_ide::{Analysis, Symbol};
use glissa_ir::{Qualifiers, Slot, Storage};
use glissa_sema::Entity;

use super::{Group, Search, Spot};
use crate::project::graph::FileId;
use crate::transport::Cancelled;

#[derive(Clone, PartialEq, Eq)]
enum Kind {
    Variable,
    Block,
    /// With the name of its block.
    Member(String),
}

/// The declaration of an input, an output or a resource.
#[derive(Clone)]
pub(super) struct Port {
    pub spot: Spot,
    kind: Kind,
    stage: Stage,
    storage: Storage,
    has_location: bool,
}

impl Port {
    pub fn of(analysis: &Analysis, symbol: Symbol, spot: Spot) -> Option<Port> {
        let ir = analysis.ir();
        let (kind, qualifiers): (Kind, &Qualifiers) = match symbol {
            // The instance of a block may have another name in each stage.
            Symbol::Entity(Entity::Variable(id)) if !ir.types.is_block(ir[id].ty) => {
                (Kind::Variable, &ir[id].qualifiers)
            }
            Symbol::Entity(Entity::Struct(id)) => (Kind::Block, ir.types[id].block.as_ref()?),
            Symbol::Entity(Entity::Member(id, _)) => {
                (Kind::Member(analysis.text(ir.types[id].name).into()), ir.types[id].block.as_ref()?)
            }
            _ => return None,
        };
        let environment = analysis.environment();
        let storage = qualifiers.storage;
        let is_port = matches!(storage, Storage::In | Storage::Out | Storage::Uniform | Storage::Buffer);
        let has_location = qualifiers.layout.has(Slot::Location);
        (is_port && !environment.is_spirv()).then_some(Port {
            spot,
            kind,
            stage: environment.stage,
            storage,
            has_location,
        })
    }

    pub fn is_looked_up(&self) -> bool {
        let is_attribute = self.storage == Storage::In && self.stage == Stage::Vertex;
        self.kind == Kind::Variable && !self.has_location && (self.storage == Storage::Uniform || is_attribute)
    }

    fn is_varying(&self) -> bool {
        matches!(self.storage, Storage::In | Storage::Out)
    }

    /// Whether the two are one thing if their shaders are linked.
    fn meets(&self, other: &Port) -> bool {
        let is_by_name = self.kind != Kind::Variable || !self.has_location || !other.has_location;
        let fits = match (self.storage, other.storage) {
            (Storage::Out, Storage::In) => self.stage < other.stage,
            (Storage::In, Storage::Out) => self.stage > other.stage,
            (own, others) => own == others && !self.is_varying() && self.stage != other.stage,
        };
        self.kind == other.kind && is_by_name && fits
    }
}

impl Search<'_> {
    fn ports_in(&self, group: &Group) -> Vec<(FileId, Port)> {
        let all = self.ports.iter().flat_map(|(&shader, ports)| ports.iter().map(move |port| (shader, port)));
        all.filter(|(_, port)| group.spots.contains(&port.spot)).map(|(shader, port)| (shader, port.clone())).collect()
    }

    fn ports_that_meet(&self, port: &Port, shader: FileId) -> impl Iterator<Item = Spot> {
        self.ports.get(&shader).into_iter().flatten().filter(|other| port.meets(other)).map(|other| other.spot)
    }

    /// What the group's ports meet in the other stages of their programs. Those become shaders of the group.
    pub(super) fn matched_ports(&mut self, group: &mut Group) -> Result<Vec<Spot>, Cancelled> {
        let mut found = Vec::new();
        for (shader, port) in self.ports_in(group) {
            // One file may hold several stages.
            for partner in self.project.graph.partners(shader).into_iter().chain([shader]) {
                group.shaders.insert(partner);
                found.extend(self.analyse(partner, group)?);
                found.extend(self.ports_that_meet(&port, partner));
            }
        }
        Ok(found)
    }

    /// What the group's varyings would meet in shaders that they may be linked with, as one of the two has no partner.
    pub(super) fn borrowed_ports(&mut self, group: &Group) -> Result<Vec<Spot>, Cancelled> {
        let graph = &self.project.graph;
        let mut varyings = self.ports_in(group);
        varyings.retain(|(_, port)| port.is_varying());
        if varyings.is_empty() {
            return Ok(Vec::new());
        }
        let mut candidates =
            graph.with_includers(graph.ids().filter(|&id| graph[id].facts.mention(self.name).is_some()));
        candidates.retain(|&id| graph.is_shader(id) && !group.shaders.contains(&id));
        let mut found = Vec::new();
        for other in candidates {
            for (shader, port) in &varyings {
                if graph.may_borrow(*shader, other) || graph.may_borrow(other, *shader) {
                    self.analyse(other, group)?;
                    found.extend(self.ports_that_meet(port, other));
                }
            }
        }
        Ok(found)
    }
}
