//! NonSemantic.Shader.DebugInfo's descriptions of functions, scopes and variables.

use glissa_ir::{FunctionId, Stmt, Storage, Variable, VariableId};
use glissa_language::{Builtin, Stage};
use glissa_spirv::{DebugInfo, Id, Op, Words, joined};

use crate::Lowerer;
use crate::debug_types::PUBLIC;
use crate::functions::Declared;

/// `FlagIsLocal` and `FlagIsDefinition`
const LOCAL: u32 = 4;
const DEFINITION: u32 = 8;

impl Lowerer<'_> {
    fn scope(&mut self) -> Id {
        self.debug.scopes.last().copied().unwrap_or_else(|| self.compilation_unit())
    }

    /// The source, line and column operands for the current position.
    fn here(&mut self, column: u32) -> [Id; 3] {
        let position = self.position();
        [self.debug_source(position.file), self.uint(position.line), self.uint(column)]
    }

    /// The description of what a variable or parameter holds.
    fn held_type(&mut self, id: Id, is_pointer: bool) -> Id {
        self.description(if is_pointer { self.pointee_of(id) } else { self.type_of(id) })
    }

    /// Describes a variable or constant that was just made.
    pub fn debug_variable(&mut self, id: Id, variable: &Variable) {
        if !self.debug.is_describing() || variable.qualifiers.builtin == Some(Builtin::EnableOpacityMicromapEXT) {
            return;
        }
        let is_pointer = self.module.op(id) == Op::Variable;
        let is_local = matches!(
            variable.qualifiers.storage,
            Storage::Temporary | Storage::Global | Storage::ReadOnly | Storage::Const
        );
        if is_local && !self.debug.scopes.is_empty() {
            return self.debug_local(id, variable, is_pointer, None);
        }
        if self.module.is_global(id) {
            self.debug_global(id, self.names.text(variable.name));
        }
        // The variable has a second name in these stages.
        match (self.unit.env.stage, variable.qualifiers.builtin) {
            (Stage::AnyHit | Stage::ClosestHit, Some(Builtin::RayTmaxEXT)) => {
                self.debug_global(id, Builtin::HitTEXT.name())
            }
            (Stage::AnyHit | Stage::ClosestHit, Some(Builtin::RayTmaxNV)) => {
                self.debug_global(id, Builtin::HitTNV.name())
            }
            _ => {}
        }
    }

    fn debug_global(&mut self, id: Id, name: &str) {
        let ty = self.held_type(id, self.module.op(id) == Op::Variable);
        // The set has no way to name a replicated constant.
        let is_replicated =
            matches!(self.module.op(id), Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT);
        let id = if is_replicated { self.debug_none() } else { id };
        self.debug_definition(DebugInfo::DebugGlobalVariable, |this| {
            let name = this.string(name);
            joined(&joined(&[name, ty], &this.here(0)), &[this.compilation_unit(), name, id, this.uint(DEFINITION)])
        });
    }

    fn debug_local(&mut self, id: Id, variable: &Variable, is_pointer: bool, argument: Option<u32>) {
        let ty = match argument {
            Some(_) => self.parameter_description(self.type_of(id)),
            None => self.held_type(id, is_pointer),
        };
        let local = self.debug_definition(DebugInfo::DebugLocalVariable, |this| {
            let name = this.string(this.names.text(variable.name));
            let mut operands = joined(&joined(&[name, ty], &this.here(0)), &[this.scope(), this.uint(LOCAL)]);
            operands.extend(argument.map(|number| this.uint(number)));
            operands
        });
        let statement = self.module.new_id();
        let empty = self
            .debug
            .empty_expression
            .unwrap_or_else(|| self.debug_definition(DebugInfo::DebugExpression, |_| Words::new()));
        self.debug.empty_expression = Some(empty);
        let instruction = if is_pointer { DebugInfo::DebugDeclare } else { DebugInfo::DebugValue };
        self.debug_statement(statement, instruction, &[local, id, empty]);
    }

    /// With debug information, a variable is made where it is declared rather than where it is first used.
    pub fn debug_declaration(&mut self, variable: VariableId) {
        if self.debug.is_describing() && !self.is_computed(&self.ir[variable]) {
            let start = self.ir.types.struct_of(self.ir[variable].ty).map(|block| block.start);
            self.at(start.filter(|start| !start.is_none()).unwrap_or(self.ir[variable].span));
            self.outside_functions(|this| this.variable_id(variable));
        }
    }

    /// `declared` is what the module has for the function `id`.
    pub fn debug_function(&mut self, id: FunctionId, declared: &Declared, name: &str) {
        if !self.debug.is_describing() {
            return;
        }
        let function = &self.ir[id];

        let (name, ty) = (self.string(name), self.description(declared.ty));
        let description = self.debug_definition(DebugInfo::DebugFunction, |this| {
            let here = this.here(0);
            joined(&joined(&[name, ty], &here), &[this.compilation_unit(), name, this.uint(PUBLIC), here[1]])
        });
        self.debug.descriptions.insert(declared.id, description);
        self.debug.scopes.push(description);
        for ((number, &parameter), &id) in (1..).zip(&function.parameters).zip(&declared.parameters) {
            let variable = &self.ir[parameter];
            self.debug_local(id, variable, self.is_indirect(self.type_of(id)), Some(number));
        }
        self.debug.scopes.pop();
    }

    pub fn debug_entry_point(&mut self, id: FunctionId, declared: &Declared, name: &str) {
        self.at_header(&self.ir[id]);
        if !self.debug.is_describing() {
            return;
        }
        self.debug_function(id, declared, name);
        self.debug_definition(DebugInfo::DebugEntryPoint, |this| {
            let strings =
                ["glissa", this.options.command_line, this.options.working_folder].map(|text| this.string(text));
            joined(&[this.description(declared.id), this.compilation_unit()], &strings)
        });
    }

    pub fn debug_enter_function(&mut self, id: FunctionId, declared: &Declared) {
        self.at_header(&self.ir[id]);
        self.debug_function_line(&self.ir[id]);
        let Some(&description) = self.debug.descriptions.get(&declared.id) else { return };
        self.debug.scopes.push(description);
        let statement = self.module.new_id();
        self.debug_statement(statement, DebugInfo::DebugFunctionDefinition, &[description, declared.id]);
    }

    /// Opens a lexical block for braces or a loop.
    pub fn debug_enter_scope(&mut self, statement: &Stmt) {
        if !self.debug.is_describing() {
            return;
        }
        let span = self.statement_place(statement);
        let block = self.debug_definition(DebugInfo::DebugLexicalBlock, |this| {
            let source = this.debug_source(this.position().file);
            joined(
                &joined(&[source], &this.uints(&[this.sources.line(span) as u32, this.column(span)])),
                &[this.scope()],
            )
        });
        self.debug.scopes.push(block);
        self.debug.is_stale = true;
    }

    pub fn debug_leave_scope(&mut self) {
        self.debug.is_stale |= self.debug.scopes.pop().is_some();
    }
}
