//! The entry point. It copies the inputs into their variables, calls the shader's own `main`, and returns the outputs.

use std::fmt::Write;

use glissa_spirv::enumerants::{BuiltIn, Decoration, ExecutionMode, StorageClass};
use glissa_ssa::{ModeOperands, Value};

use crate::interface::{Field, Interface, Stage};
use crate::names::Scope;
use crate::syntax::{Block, Expr, Stmt};
use crate::types::Scalar;
use crate::usage::builtin_of;
use crate::writer::Writer;
use crate::{Result, lacks, print, refuse, sound};

const POSITION: &str = "@builtin(position)";

impl Writer<'_> {
    pub fn write_entry_point(&mut self, name: &str) -> Result<()> {
        // An output that is never written is declared too, since the next stage may list it.
        for &variable in &self.entry.interface {
            let is_builtin = self.module.is_decorated(variable, Decoration::BuiltIn);
            if self.module[variable].class == StorageClass::Output && !is_builtin {
                self.variable(variable)?;
            }
        }
        let attributes = self.stage_attributes()?;
        let Interface { inputs, outputs, first: mut body, .. } = std::mem::take(&mut self.interface);
        self.names.start_function();
        let parameters = self.pass_inputs(inputs, &mut body)?;
        let result = self.return_outputs(outputs, &mut body)?.map(|ty| format!("-> {ty} ")).unwrap_or_default();
        _ = write!(self.text.functions, "{attributes}\nfn {name}({}) {result}", parameters.join(", "));
        print::block(&mut self.text.functions, &body, 0);
        Ok(())
    }

    /// Adds the copies of the inputs and the call of the shader's `main`. Gives the entry point's parameters.
    fn pass_inputs(&mut self, inputs: Vec<Field>, body: &mut Block) -> Result<Vec<String>> {
        // WGSL takes a whole structure to vary if one member does, so the group inputs are parameters of their own.
        let (group_inputs, inputs): (Vec<Field>, Vec<Field>) =
            inputs.into_iter().partition(|it| it.group_input.is_some());
        let mut parameters: Vec<String> = group_inputs.iter().map(|it| it.declaration(&it.variable.text)).collect();
        if !inputs.is_empty() {
            let (ty, members) = self.declare_fields("Input", &inputs)?;
            let parameter = self.names.local("input");
            parameters.push(format!("{parameter}: {ty}"));
            for (field, member) in inputs.into_iter().zip(members) {
                let value = field.received(Expr::name(&parameter).member(&member));
                body.push(Stmt::Assign(field.variable, value));
            }
        }
        let mut arguments = Vec::new();
        for &input in &self.usage.functions[self.entry.function].group_inputs {
            let field = sound(group_inputs.iter().find(|it| it.group_input == Some(input)))?;
            arguments.push(field.received(field.variable.clone()));
        }
        body.push(Stmt::Simple(Expr::call(&self.global_name(self.entry.function), &arguments)));
        Ok(parameters)
    }

    /// Adds the `return`, and gives its type.
    fn return_outputs(&mut self, mut outputs: Vec<Field>, body: &mut Block) -> Result<Option<String>> {
        if self.stage == Stage::Vertex && !outputs.iter().any(|it| it.slot == POSITION) {
            let unwritten = Field::new(POSITION.into(), Expr::constant("vec4f()"), "vec4f".into());
            outputs.push(Field { wanted_name: "position".into(), ..unwritten });
        }
        if outputs.is_empty() {
            return Ok(None);
        }
        let (ty, _) = self.declare_fields("Output", &outputs)?;
        let values: Vec<Expr> = outputs.into_iter().map(Field::sent).collect();
        body.push(Stmt::Return(Some(Expr::call(&ty, &values))));
        Ok(Some(ty))
    }

    /// Gives the names of the structure and of its members.
    fn declare_fields(&mut self, wanted: &str, fields: &[Field]) -> Result<(String, Vec<String>)> {
        for (index, Field { slot, variable, .. }) in fields.iter().enumerate() {
            if let Some(other) = fields[..index].iter().find(|it| it.slot == *slot) {
                return refuse(format_args!(
                    "`{}` and `{variable}` share a location, which WebGPU forbids",
                    other.variable
                ));
            }
        }
        let mut scope = Scope::with_capacity(fields.len());
        let names: Vec<String> = fields.iter().map(|it| scope.member(&it.wanted_name)).collect();
        let lines: Vec<String> = fields.iter().zip(&names).map(|(field, name)| field.declaration(name)).collect();
        Ok((self.declare_structure(wanted, &lines)?, names))
    }

    /// `gl_WorkGroupSize`.
    pub fn workgroup_size_constant(&self) -> Option<Value> {
        self.module.globals().iter().copied().find(|&it| builtin_of(self.module, it) == Some(BuiltIn::WorkgroupSize))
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
        if let Some(constant) = self.workgroup_size_constant() {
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
            sizes.push(if is_unsigned { size.text.clone() } else { format!("u32({size})") });
        }
        Ok(sizes)
    }
}

impl Field {
    fn declaration(&self, name: &str) -> String {
        [&self.slot, self.qualifiers, " ", name, ": ", &self.ty].concat()
    }

    /// An input as its variable takes it.
    fn received(&self, value: Expr) -> Expr {
        match &self.own_type {
            Some(ty) => Expr::call(ty, &[value]),
            None => value,
        }
    }

    /// An output as the interface takes it.
    fn sent(self) -> Expr {
        if self.own_type.is_some() { Expr::call(&self.ty, &[self.variable]) } else { self.variable }
    }
}
