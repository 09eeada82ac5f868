//! A stage's inputs and outputs. SPIR-V has them as globals, and WGSL as the parameters and the result of the entry
//! point. So each becomes a private variable, and a small entry point copies it in or out.

use std::fmt::Write;

use glissa_spirv::enumerants::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, StorageClass};
use glissa_ssa::{ModeOperands, Shape, TypeId, Value, VariableId};

use crate::body::{Item, Place};
use crate::names::Scope;
use crate::syntax::{Block, Expr, Stmt};
use crate::types::{Numeric, Scalar};
use crate::usage::is_group_input;
use crate::writer::Writer;
use crate::{Result, lacks, print, refuse, sound};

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
    inputs: Vec<Field>,
    outputs: Vec<Field>,
    /// What the entry point does before the shader's own code.
    pub first: Block,
    /// The variable for each built-in member of a block that is used, by the block's key and the member's index.
    members: Vec<((u32, u32), Place)>,
    frag_coord: Option<Expr>,
}

/// A member of the entry point's parameter or result.
struct Field {
    attributes: String,
    wanted_name: String,
    /// Its type in the interface, and that of the variable if it is another.
    ty: String,
    own_type: Option<String>,
    /// Where it is copied to or from. A group input is passed on as an argument of that name.
    variable: Expr,
    group_input: Option<VariableId>,
}

/// What a variable's or a member's decorations say of its interpolation.
#[derive(Clone, Copy, Default)]
struct Interpolation {
    is_flat: bool,
    is_linear: bool,
    sampling: Option<&'static str>,
}

/// No device has more.
const MOST_LOCATIONS: u32 = 128;

/// The name in WGSL, and the type there.
fn builtin_of(builtin: BuiltIn, stage: Stage) -> Option<(&'static str, Numeric)> {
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
        _ => return None,
    })
}

impl Writer<'_> {
    pub fn declare_stage_variable(&mut self, variable: VariableId) -> Result<Item> {
        let ty = self.module[variable].content;
        if self.module.is_decorated(ty, Decoration::BuiltIn) {
            return Ok(Item::BuiltinBlock(variable));
        }
        if let Some(builtin) = self.decoration(variable, None, Decoration::BuiltIn) {
            let place = match is_group_input(self.module, variable) {
                true => Place::plain(Expr::name(self.global_name(variable)), ty),
                false => self.declare_private(variable)?,
            };
            let is_invariant = self.module.is_decorated(variable, Decoration::Invariant);
            self.add_builtin(variable, BuiltIn(builtin), &place, is_invariant)?;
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
        let key = (Value::from(block).key(), index);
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

    /// The position of the fragment, which reading an input attachment needs.
    pub fn frag_coord(&mut self) -> Result<Expr> {
        let is_it = |&&it: &&VariableId| self.decoration(it, None, Decoration::BuiltIn) == Some(BuiltIn::FragCoord.0);
        if let Some(&own) = self.entry.interface.iter().find(is_it) {
            self.variable(own)?;
            return Ok(Expr::name(self.global_name(own)));
        }
        if let Some(known) = &self.interface.frag_coord {
            return Ok(known.clone());
        }
        let name = Expr::name(self.names.global("gl_FragCoord"));
        _ = writeln!(self.text.variables, "var<private> {name}: vec4f;");
        self.interface.inputs.push(Field::new("@builtin(position)".into(), name.clone(), "vec4f".into()));
        Ok(self.interface.frag_coord.insert(name).clone())
    }

    fn add_builtin(&mut self, variable: VariableId, builtin: BuiltIn, place: &Place, is_invariant: bool) -> Result<()> {
        let mut expr = place.expr.clone();
        let mut own_type = self.type_name(place.ty)?;
        let (name, ty) = match (builtin, builtin_of(builtin, self.stage)) {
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
            (_, Some((name, ty))) => (name, ty.to_string()),
            _ => return lacks(format_args!("built-in variable like `{}` in this stage", place.expr)),
        };
        match builtin {
            BuiltIn::SampleMask => {
                expr = expr.select(format_args!("[0]"));
                own_type = self.type_name(self.part_type(place.ty, 0)?)?;
            }
            BuiltIn::PrimitiveId => self.enable("enable primitive_index", "primitive-index"),
            BuiltIn::SubgroupSize | BuiltIn::SubgroupLocalInvocationId => self.enable("enable subgroups", "subgroups"),
            BuiltIn::FragCoord
                if self.has_mode(ExecutionMode::OriginLowerLeft)
                    || self.has_mode(ExecutionMode::PixelCenterInteger) =>
            {
                return lacks("`gl_FragCoord` that counts as OpenGL's does; compile for Vulkan");
            }
            _ => {}
        }
        let invariant = if is_invariant && builtin == BuiltIn::Position { " @invariant" } else { "" };
        let field = Field {
            wanted_name: name.into(),
            own_type: (own_type != ty).then_some(own_type),
            group_input: is_group_input(self.module, variable).then_some(variable),
            ..Field::new(format!("@builtin({name}){invariant}"), expr, ty)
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
                Decoration::Centroid => outer.sampling = Some("centroid"),
                Decoration::Sample => outer.sampling = Some("sample"),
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
            let attributes = self.location_attributes(variable, *location, numeric, interpolation);
            self.fields_of(variable).push(Field::new(attributes, expr, numeric.to_string()));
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
                expr.clone().select(format_args!("[{index}]"))
            };
            self.flatten(variable, part, self.part_type(ty, index)?, location, interpolation)?;
        }
        Ok(())
    }

    fn location_attributes(&mut self, variable: VariableId, location: u32, ty: Numeric, how: Interpolation) -> String {
        let mut attributes = format!("@location({location})");
        let is_output = self.module[variable].class == StorageClass::Output;
        let source = |it: VariableId| self.decoration(it, None, Decoration::Index).unwrap_or(0);
        if is_output != (self.stage == Stage::Vertex) {
            if is_output && self.entry.interface.iter().any(|&it| source(it) != 0) {
                _ = write!(attributes, " @blend_src({})", source(variable));
                self.enable("enable dual_source_blending", "dual-source-blending");
            }
            return attributes;
        }
        let kind = if how.is_linear { "linear" } else { "perspective" };
        _ = match how.sampling {
            _ if how.is_flat || ty.scalar.is_integer() => write!(attributes, " @interpolate(flat)"),
            Some(sampling) => write!(attributes, " @interpolate({kind}, {sampling})"),
            None if how.is_linear => write!(attributes, " @interpolate({kind})"),
            None => Ok(()),
        };
        attributes
    }

    fn has_mode(&self, mode: ExecutionMode) -> bool {
        self.module.preamble.modes.iter().any(|it| it.mode == mode)
    }

    /// The attributes of the entry point, from the stage and its execution modes.
    fn stage_attributes(&mut self) -> Result<String> {
        let module = self.module;
        let mut size = Vec::new();
        for mode in &module.preamble.modes {
            use ExecutionMode as M;
            match (mode.mode, &mode.operands) {
                (M::LocalSize, ModeOperands::Literals(numbers)) => {
                    size = numbers.iter().map(|it| format!("{it}u")).collect()
                }
                (M::LocalSizeId, ModeOperands::Values(values)) => size = self.sizes(values)?,
                // Without effects, a test that comes early has the same result as one that comes late.
                (M::EarlyFragmentTests, _) if !self.usage.has_side_effects && !self.has_mode(M::DepthReplacing) => {}
                (M::EarlyFragmentTests, _) => return lacks("`early_fragment_tests` for a shader with effects"),
                (M::OriginUpperLeft | M::OriginLowerLeft | M::PixelCenterInteger, _) => {}
                (M::DepthReplacing | M::DepthGreater | M::DepthLess | M::DepthUnchanged, _) => {}
                (other, _) => return lacks(format_args!("execution mode `{other:?}`")),
            }
        }
        // This constant overrides the modes.
        let is_size = |&&it: &&Value| self.decoration(it, None, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize.0);
        if let Some(&constant) = module.globals().iter().find(is_size) {
            size = self.sizes(module.operands_of(constant))?;
        }
        Ok(match self.stage {
            Stage::Vertex => "@vertex".into(),
            Stage::Fragment => "@fragment".into(),
            Stage::Compute if size.is_empty() => return refuse("the compute shader states no size of its workgroup"),
            Stage::Compute => format!("@compute @workgroup_size({})", size.join(", ")),
        })
    }

    fn sizes(&mut self, constants: &[Value]) -> Result<Vec<String>> {
        let mut sizes = Vec::new();
        for &constant in constants {
            let size = self.constant(constant)?;
            let is_unsigned = self.numeric(self.module.declared(constant).ty)?.scalar == Scalar::U32;
            sizes.push(if is_unsigned { size.text } else { format!("u32({size})") });
        }
        Ok(sizes)
    }

    pub fn write_entry_point(&mut self, name: &str) -> Result<()> {
        // An output that is never written is declared too, since the next stage may list it.
        for &variable in &self.entry.interface {
            let is_builtin = self.module.is_decorated(variable, Decoration::BuiltIn);
            if self.module[variable].class == StorageClass::Output && !is_builtin {
                self.variable(variable)?;
            }
        }
        let attributes = self.stage_attributes()?;
        let Interface { inputs, mut outputs, first: mut body, .. } = std::mem::take(&mut self.interface);
        if self.stage == Stage::Vertex && !outputs.iter().any(|it| it.attributes.starts_with("@builtin(position)")) {
            let unwritten = Field::new("@builtin(position)".into(), Expr::constant("vec4f()"), "vec4f".into());
            outputs.push(Field { wanted_name: "position".into(), ..unwritten });
        }

        self.names.start_function();
        // WGSL takes a whole structure to vary if one member does, so the group inputs are parameters of their own.
        let (group_inputs, inputs): (Vec<Field>, Vec<Field>) =
            inputs.into_iter().partition(|it| it.group_input.is_some());
        let mut parameters: Vec<String> =
            group_inputs.iter().map(|it| format!("{} {}: {}", it.attributes, it.variable, it.ty)).collect();
        if !inputs.is_empty() {
            let (ty, members) = self.declare_fields("Input", &inputs)?;
            let parameter = self.names.local("input");
            parameters.push(format!("{parameter}: {ty}"));
            for (field, member) in inputs.iter().zip(members) {
                body.push(Stmt::Assign(field.variable.clone(), field.received(Expr::name(&parameter).member(&member))));
            }
        }
        let passed = |input| {
            sound(
                group_inputs.iter().find(|it| it.group_input == Some(input)).map(|it| it.received(it.variable.clone())),
            )
        };
        let needed = &self.usage.functions[self.entry.function].group_inputs;
        let arguments = needed.iter().copied().map(passed).collect::<Result<Vec<_>>>()?;
        body.push(Stmt::Simple(Expr::call(&self.function_name(self.entry.function), &arguments).text));

        let mut result = String::new();
        if !outputs.is_empty() {
            let (ty, _) = self.declare_fields("Output", &outputs)?;
            let value =
                |it: Field| if it.own_type.is_some() { Expr::call(&it.ty, &[it.variable]) } else { it.variable };
            body.push(Stmt::Return(Some(Expr::call(&ty, &outputs.into_iter().map(value).collect::<Vec<_>>()))));
            result = format!("-> {ty} ");
        }
        _ = write!(self.text.functions, "{attributes}\nfn {name}({}) {result}", parameters.join(", "));
        print::block(&mut self.text.functions, &body, 0);
        Ok(())
    }

    /// Gives the names of the structure and of its members.
    fn declare_fields(&mut self, wanted: &str, fields: &[Field]) -> Result<(String, Vec<String>)> {
        let mut scope = Scope::default();
        let names: Vec<String> = fields.iter().map(|it| self.names.member(&mut scope, &it.wanted_name)).collect();
        for (index, field) in fields.iter().enumerate() {
            if let Some(other) = fields[..index].iter().find(|it| it.slot() == field.slot()) {
                return refuse(format!(
                    "`{}` and `{}` share a location, which WebGPU forbids",
                    other.variable, field.variable
                ));
            }
        }
        let line = |(field, name): (&Field, &String)| format!("{} {name}: {}", field.attributes, field.ty);
        let lines: Vec<String> = fields.iter().zip(&names).map(line).collect();
        Ok((self.declare_structure(wanted, &lines)?, names))
    }
}

impl Field {
    fn new(attributes: String, variable: Expr, ty: String) -> Field {
        let wanted_name = variable.text.replace(']', "");
        Field { attributes, wanted_name, ty, own_type: None, variable, group_input: None }
    }

    /// An input as its variable takes it.
    fn received(&self, value: Expr) -> Expr {
        match &self.own_type {
            Some(ty) => Expr::call(ty, &[value]),
            None => value,
        }
    }

    /// The attributes that no other field may have.
    fn slot(&self) -> &str {
        self.attributes.split(" @interpolate").next().unwrap_or_default()
    }
}
