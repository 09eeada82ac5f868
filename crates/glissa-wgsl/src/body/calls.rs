//! Parameters and arguments. A combined sampler becomes two, and a pointer that is only read becomes a value.

use std::fmt::Write;

use glissa_spirv::enumerants::StorageClass;
use glissa_ssa::{InstId, TypeId};

use super::{Body, Item, Operation, Place};
use crate::names::Names;
use crate::syntax::{Expr, Stmt};
use crate::{Result, lacks, sound};

const MOST_PARAMETERS: usize = 255;

impl Body<'_, '_> {
    /// The text of the function up to its brace.
    pub(super) fn header(&mut self, result: TypeId) -> Result<String> {
        let mut parameters = Vec::new();
        for at in self.code.parameters() {
            self.results[at] = Some(self.parameter(at, &mut parameters)?);
        }
        for &input in &self.writer.usage.functions[self.function].group_inputs {
            let type_name = self.writer.type_name(self.module[input].content)?;
            parameters.push(format!("{}: {type_name}", self.writer.global_name(input)));
        }
        if parameters.len() > MOST_PARAMETERS {
            return lacks(format_args!("functions of more than {MOST_PARAMETERS} parameters"));
        }
        let mut header = format!("fn {}({}) ", self.writer.global_name(self.function), parameters.join(", "));
        if !self.is_void(result) {
            _ = write!(header, "-> {} ", self.writer.type_name(result)?);
        }
        Ok(header)
    }

    /// Adds the declarations that stand for a parameter.
    fn parameter(&mut self, at: InstId, declarations: &mut Vec<String>) -> Result<Item> {
        let module = self.module;
        let name = self.new_name(at, "parameter");
        let declared = self.code[at].ty;
        let ty = module.pointee(declared).unwrap_or(declared);
        if module[ty].contents.has_handle {
            let usage = self.writer.usage.of_handle(self.function, at.into());
            // Only the variable knows the format of a storage image.
            let own = usage.variable.map(|it| module[it].content);
            let ty = own.filter(|&it| module.declared(it).op == module.declared(ty).op).unwrap_or(ty);
            let (handle, parts) = self.writer.handle(name, ty, usage, Names::local)?;
            declarations.extend(parts.iter().map(|part| format!("{}: {}", part.name, part.ty)));
            return Ok(Item::Handle(handle));
        }
        let type_name = self.writer.type_name(ty)?;
        let item = match module.storage_class(declared) {
            Some(StorageClass::Function) if self.writer.usage.functions[self.function].writes_parameter[at.index()] => {
                declarations.push(format!("{name}: ptr<function, {type_name}>"));
                return Ok(Item::Place(Place::plain(Expr::pointee(&name), ty)));
            }
            Some(StorageClass::Function) => Item::Place(Place::plain(Expr::name(&name), ty)),
            Some(StorageClass::PhysicalStorageBuffer) => return lacks("buffer references"),
            Some(class) => return lacks(format_args!("parameters that point to memory of the kind `{class:?}`")),
            None => Item::Value(Expr::name(&name)),
        };
        declarations.push(format!("{name}: {type_name}"));
        Ok(item)
    }

    /// Gives nothing if the function has no result. The call is then written at once.
    pub(super) fn call(&mut self, operation: Operation) -> Result<Option<Expr>> {
        let callee = sound(operation.operand(0)?.as_function())?;
        let usage = &self.writer.usage.functions[callee];
        let mut arguments = Vec::new();
        let passed = &operation.operands[1..];
        for (&argument, &is_written) in passed.iter().zip(&usage.writes_parameter) {
            let root = self.code.root(argument);
            if is_written && (root != argument || passed.iter().filter(|&&it| self.code.root(it) == root).count() > 1) {
                return lacks("pointer arguments that overlap, or that point into a variable");
            }
            match self.item(self.plan.forwarded(argument))? {
                Item::Value(value) => arguments.push(value),
                Item::Place(place) if is_written => arguments.push(place.expr.address()),
                Item::Place(place) => arguments.push(self.load(&place)?),
                Item::Handle(handle) => {
                    arguments.extend(handle.texture.map(|it| it.name.clone()).into_iter().chain(handle.sampler))
                }
                Item::BuiltinBlock(_) => return sound(None),
            }
        }
        arguments.extend(usage.group_inputs.iter().map(|&input| Expr::name(self.writer.global_name(input))));
        let call = Expr::call_own(&self.writer.global_name(callee), &arguments);
        if self.is_void(operation.ty) {
            self.block.push(Stmt::Simple(call));
            return Ok(None);
        }
        Ok(Some(call))
    }
}
