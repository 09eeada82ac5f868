//! What the module says about its source.

use crate::Lowerer;
use glissa_ir::{Function, FunctionId, Member, Stmt, Struct, Variable, VariableId};
use glissa_source::Span;
use glissa_spirv::{Id, Op, Section, SourceLanguage};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct State {
    pub is_stale: bool,
    pub sampler: Option<glissa_language::Sampler>,
    strings: FxHashMap<String, Id>,
}

impl Lowerer<'_> {
    pub fn string(&mut self, text: &str) -> Id {
        if let Some(&id) = self.debug.strings.get(text) {
            return id;
        }
        let id = self.module.new_id();
        self.module.add_text(Section::Strings, Op::String, id, &[], text);
        self.debug.strings.insert(text.into(), id);
        id
    }

    pub fn debug_sources(&mut self) {
        let env = &self.unit.env;

        let language = if env.is_es() { SourceLanguage::ESSL } else { SourceLanguage::GLSL };
        self.module.add(Section::Sources, Op::Source, 0, 0, &[language, env.version.into()]);
        for extension in self.unit.extensions.iter() {
            self.module.add_text(Section::Sources, Op::SourceExtension, 0, &[], extension.name());
        }
        let _ = self.sources;
    }
    pub fn at(&mut self, _: Span) {}
    pub fn debug_position(&mut self) {}
    pub fn debug_new_block(&mut self) {}
    pub fn debug_type(&mut self, _: Id) {}
    pub fn debug_forward_pointer(&mut self, _: Id) {}
    pub fn debug_struct(&mut self, _: Id, _: &Struct, _: &[&Member]) {}
    pub fn debug_global(&mut self, _: Id, _: &Variable) {}
    pub fn debug_local(&mut self, _: Id, _: &Variable) {}
    pub fn debug_declaration(&mut self, _: VariableId) {}
    pub fn debug_enter_scope(&mut self, _: Span, _: &[Stmt]) {}
    pub fn debug_leave_scope(&mut self, _: &[Stmt]) {}
    pub fn debug_function_line(&mut self, _: &Function) {}
    pub fn debug_function(&mut self, _: FunctionId) {}
    pub fn debug_entry_point(&mut self, _: FunctionId) {}
    pub fn debug_enter_function(&mut self, _: FunctionId) {}
    pub fn debug_leave_function(&mut self) {}
}
