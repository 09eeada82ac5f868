//! A stage's inputs and outputs. SPIR-V has them as globals, and WGSL as the parameters and the result of the entry
//! point. So each becomes a private variable, and a field that the entry point copies it from or to.

use std::fmt::Write;

use glissa_spirv::enumerants::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, StorageClass};
use glissa_ssa::{Shape, TypeId, Value, VariableId};

use crate::body::{Item, Place};
use crate::syntax::{Block, Expr};
use crate::types::{Numeric, Scalar};
use crate::usage::{builtin_of, is_group_input};
use crate::writer::Writer;
use crate::{Result, lacks, sound};

/// The numbers are the bits of `GPUShaderStage`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Vertex = 1,
    Fragment = 2,
    Compute = 4,
}

impl Stage {
    pub fn of(model: ExecutionModel) -> Result<Stage> {
        match model {
            ExecutionModel::Vertex => Ok(Stage::Vertex),
            ExecutionModel::Fragment => Ok(Stage::Fragment),
            ExecutionModel::GLCompute => Ok(Stage::Compute),
            _ => lacks(format_args!("`{model:?}` stage; it has only vertex, fragment and compute shaders")),
        }
    }
}

#[derive(Default)]
pub struct Interface {
    pub inputs: Vec<Field>,
    pub outputs: Vec<Field>,
    /// What the entry point does before the shader's own code.
    pub first: Block,
    /// The variable for each built-in member of a block that is used, by the block and the member's index.
    members: Vec<((VariableId, u32), Place)>,
    /// The built-in inputs that only bridges need.
    added: Vec<(BuiltIn, Expr)>,
}

/// A member of the entry point's parameter or result.
pub struct Field {
    /// The attributes that no other field may have, such as its location.
    pub slot: String,
    /// The other attributes, each after a space.
    pub qualifiers: &'static str,
    pub wanted_name: String,
    /// Its type in the interface, and that of the variable if it is another.
    pub ty: String,
    pub own_type: Option<String>,
    /// Where it is copied to or from. A group input is passed on as an argument of that name.
    pub variable: Expr,
    pub group_input: Option<VariableId>,
}

impl Field {
    pub fn new(slot: String, variable: Expr, ty: String) -> Field {
        let wanted_name = variable.text.replace(']', "");
        Field { slot, qualifiers: "", wanted_name, ty, own_type: None, variable, group_input: None }
    }
}

/// What a variable's or a member's decorations say of its interpolation.
#[derive(Clone, Copy, Default)]
struct Interpolation {
    is_flat: bool,
    is_linear: bool,
    sampling: Sampling,
}

#[derive(Clone, Copy, Default)]
enum Sampling {
    #[default]
    Center,
    Centroid,
    Sample,
}

impl Interpolation {
    fn attribute(self) -> &'static str {
        match (self.is_linear, self.sampling) {
            _ if self.is_flat => " @interpolate(flat)",
            (false, Sampling::Center) => "",
            (false, Sampling::Centroid) => " @interpolate(perspective, centroid)",
            (false, Sampling::Sample) => " @interpolate(perspective, sample)",
            (true, Sampling::Center) => " @interpolate(linear)",
            (true, Sampling::Centroid) => " @interpolate(linear, centroid)",
            (true, Sampling::Sample) => " @interpolate(linear, sample)",
        }
    }
}

/// No device has more.
const MOST_LOCATIONS: u32 = 128;

/// The name in WGSL, and the type there.
fn counterpart(builtin: BuiltIn, stage: Stage) -> Option<(&'static str, Numeric)> {
    let [unsigned, three] = [1, 3].map(|count| Scalar::U32.times(count));
    Some(match (builtin, stage) {
        (BuiltIn::Position, Stage::Vertex) | (BuiltIn::FragCoord, _) => ("position", Scalar::F32.times(4)),
        (BuiltIn::VertexIndex | BuiltIn::VertexId, _) => ("vertex_index", unsigned),
        (BuiltIn::InstanceIndex, _) => ("instance_index", unsigned),
        (BuiltIn::FrontFacing, _) => ("front_facing", Scalar::Bool.times(1)),
        (BuiltIn::FragDepth, _) => ("frag_depth", Scalar::F32.times(1)),
        (BuiltIn::SampleId, _) => ("sample_index", unsigned),
        (BuiltIn::SampleMask, _) => ("sample_mask", unsigned),
        (BuiltIn::PrimitiveId, Stage::Fragment) => ("primitive_index", unsigned),
        (BuiltIn::LocalInvocationId, _) => ("local_invocation_id", three),
        (BuiltIn::LocalInvocationIndex, _) => ("local_invocation_index", unsigned),
        (BuiltIn::GlobalInvocationId, _) => ("global_invocation_id", three),
        (BuiltIn::WorkgroupId, _) => ("workgroup_id", three),
        (BuiltIn::NumWorkgroups, _) => ("num_workgroups", three),
        (BuiltIn::SubgroupSize, Stage::Fragment | Stage::Compute) => ("subgroup_size", unsigned),
        (BuiltIn::SubgroupLocalInvocationId, Stage::Fragment | Stage::Compute) => ("subgroup_invocation_id", unsigned),
        (BuiltIn::SubgroupId, Stage::Compute) => ("subgroup_id", unsigned),
        (BuiltIn::NumSubgroups, Stage::Compute) => ("num_subgroups", unsigned),
        _ => return None,
    })
}

impl Writer<'_> {
    pub fn declare_stage_variable(&mut self, variable: VariableId) -> Result<Item> {
        let ty = self.module[variable].content;
        if self.module.is_decorated(ty, Decoration::BuiltIn) {
            return Ok(Item::BuiltinBlock(variable));
        }
        if let Some(builtin) = builtin_of(self.module, variable) {
            let place = if is_group_input(self.module, variable) {
                Place::plain(Expr::name(self.global_name(variable)), ty)
            } else {
                self.declare_private(variable)?
            };
            let is_invariant = self.module.is_decorated(variable, Decoration::Invariant);
            self.add_builtin(variable, builtin, &place, is_invariant)?;
            return Ok(Item::Place(place));
        }
        let place = self.declare_private(variable)?;
        let mut location = self.decoration(variable, None, Decoration::Location).unwrap_or(0);
        let interpolation = self.interpolation(variable.into(), None, Interpolation::default())?;
        self.flatten(variable, place.expr.clone(), ty, &mut location, interpolation)?;
        Ok(Item::Place(place))
    }

    /// A member of `gl_PerVertex`. Each that is used becomes a variable of its own.
    pub fn builtin_member(&mut self, block: VariableId, index: u32) -> Result<Place> {
        let key = (block, index);
        if let Some((_, known)) = self.interface.members.iter().find(|it| it.0 == key) {
            return Ok(known.clone());
        }
        let ty = self.module[block].content;
        let member_type = self.part_type(ty, index)?;
        let wanted = self.member_names(ty)[index as usize].clone();
        let name = self.names.global(&wanted);
        let place = self.private(name, member_type)?;
        let builtin = BuiltIn(sound(self.decoration(ty, Some(index), Decoration::BuiltIn))?);
        let is_invariant = self.decoration(ty, Some(index), Decoration::Invariant).is_some();
        self.add_builtin(block, builtin, &place, is_invariant)?;
        self.interface.members.push((key, place.clone()));
        Ok(place)
    }

    /// A built-in input that a bridge needs, whether or not the shader has it. `wanted` is its name if not.
    pub fn builtin_input(&mut self, builtin: BuiltIn, wanted: &str) -> Result<Expr> {
        if let Some(&own) = self.entry.interface.iter().find(|&&it| builtin_of(self.module, it) == Some(builtin)) {
            self.variable(own)?;
            return Ok(Expr::name(self.global_name(own)));
        }
        if let Some((_, known)) = self.interface.added.iter().find(|it| it.0 == builtin) {
            return Ok(known.clone());
        }
        let (attribute, ty) = sound(counterpart(builtin, self.stage))?;
        let name = Expr::name(self.names.global(wanted));
        _ = writeln!(self.text.variables, "var<private> {name}: {ty};");
        self.interface.inputs.push(Field::new(format!("@builtin({attribute})"), name.clone(), ty.name().to_owned()));
        self.interface.added.push((builtin, name.clone()));
        Ok(name)
    }

    fn add_builtin(&mut self, variable: VariableId, builtin: BuiltIn, place: &Place, is_invariant: bool) -> Result<()> {
        let mut expr = place.expr.clone();
        let mut own_type = self.type_name(place.ty)?;
        let (name, ty) = match (builtin, counterpart(builtin, self.stage)) {
            // Vulkan clamps the size to what the device has, and for WebGPU that is 1.
            (BuiltIn::PointSize, _) => {
                self.text.variables.pop();
                self.text.variables.push_str(" // WebGPU draws each point one pixel wide.\n");
                return Ok(());
            }
            (BuiltIn::ClipDistance, _) if self.stage == Stage::Vertex && self.part_count(place.ty)? <= 8 => {
                self.enable("enable clip_distances", "clip-distances");
                ("clip_distances", own_type.clone())
            }
            (_, Some((name, ty))) => (name, ty.name().to_owned()),
            _ => return lacks(format_args!("built-in variable like `{}` in this stage", place.expr)),
        };
        match builtin {
            BuiltIn::SampleMask => {
                expr = expr.element(0);
                own_type = self.type_name(self.part_type(place.ty, 0)?)?;
            }
            BuiltIn::PrimitiveId => self.enable("enable primitive_index", "primitive-index"),
            BuiltIn::SubgroupSize
            | BuiltIn::SubgroupLocalInvocationId
            | BuiltIn::SubgroupId
            | BuiltIn::NumSubgroups => self.enable("enable subgroups", "subgroups"),
            BuiltIn::FragCoord
                if self.has_mode(ExecutionMode::OriginLowerLeft)
                    || self.has_mode(ExecutionMode::PixelCenterInteger) =>
            {
                return lacks("`gl_FragCoord` that counts as OpenGL's does; compile for Vulkan");
            }
            _ => {}
        }
        let field = Field {
            qualifiers: if is_invariant && builtin == BuiltIn::Position { " @invariant" } else { "" },
            wanted_name: name.into(),
            own_type: (own_type != ty).then_some(own_type),
            group_input: is_group_input(self.module, variable).then_some(variable),
            ..Field::new(format!("@builtin({name})"), expr, ty)
        };
        self.fields_of(variable).push(field);
        Ok(())
    }

    fn fields_of(&mut self, variable: VariableId) -> &mut Vec<Field> {
        if self.module[variable].class == StorageClass::Input {
            &mut self.interface.inputs
        } else {
            &mut self.interface.outputs
        }
    }

    fn interpolation(&self, global: Value, member: Option<u32>, mut outer: Interpolation) -> Result<Interpolation> {
        for decorated in self.module.decorations_of(global).iter().filter(|it| it.member == member) {
            match decorated.decoration {
                Decoration::Flat => outer.is_flat = true,
                Decoration::NoPerspective => outer.is_linear = true,
                Decoration::Centroid => outer.sampling = Sampling::Centroid,
                Decoration::Sample => outer.sampling = Sampling::Sample,
                Decoration::Component if decorated.literal() != Some(0) => return lacks("`component` qualifier"),
                Decoration::XfbBuffer => return lacks("transform feedback"),
                Decoration::PerVertexKHR | Decoration::PerPrimitiveEXT | Decoration::ExplicitInterpAMD => {
                    return lacks("inputs for each vertex or each primitive in fragment shaders");
                }
                _ => {}
            }
        }
        Ok(outer)
    }

    /// Adds a field for each location of a value, since WGSL takes only scalars and vectors.
    fn flatten(
        &mut self,
        variable: VariableId,
        expr: Expr,
        ty: TypeId,
        location: &mut u32,
        interpolation: Interpolation,
    ) -> Result<()> {
        if self.module.components(ty) > 0 {
            if *location >= MOST_LOCATIONS {
                return lacks(format_args!("location {location}"));
            }
            let numeric = self.numeric(ty)?;
            let field = self.location_field(variable, expr, *location, numeric, interpolation);
            self.fields_of(variable).push(field);
            *location += 1;
            return Ok(());
        }
        for index in 0..self.part_count(ty)? {
            let mut interpolation = interpolation;
            let part = if self.module[ty].shape == Shape::Struct {
                *location = self.decoration(ty, Some(index), Decoration::Location).unwrap_or(*location);
                interpolation = self.interpolation(ty.into(), Some(index), interpolation)?;
                expr.clone().member(&self.member_names(ty)[index as usize])
            } else {
                expr.clone().element(index)
            };
            self.flatten(variable, part, self.part_type(ty, index)?, location, interpolation)?;
        }
        Ok(())
    }

    fn location_field(
        &mut self,
        variable: VariableId,
        expr: Expr,
        location: u32,
        ty: Numeric,
        how: Interpolation,
    ) -> Field {
        let mut field = Field::new(format!("@location({location})"), expr, ty.name().to_owned());
        let is_output = self.module[variable].class == StorageClass::Output;
        let source = |it: VariableId| self.decoration(it, None, Decoration::Index).unwrap_or(0);
        let is_between_stages = is_output == (self.stage == Stage::Vertex);
        if is_between_stages {
            field.qualifiers = Interpolation { is_flat: how.is_flat || ty.scalar.is_integer(), ..how }.attribute();
        } else if is_output && self.entry.interface.iter().any(|&it| source(it) != 0) {
            _ = write!(field.slot, " @blend_src({})", source(variable));
            self.enable("enable dual_source_blending", "dual-source-blending");
        }
        field
    }

    pub fn has_mode(&self, mode: ExecutionMode) -> bool {
        self.module.preamble.modes.iter().any(|it| it.mode == mode)
    }
}
