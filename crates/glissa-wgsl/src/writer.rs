//! The parts of the text outside functions, and the order in which the whole is put together.

use std::collections::BTreeSet;
use std::rc::Rc;

use glissa_spirv::enumerants::Decoration;
use glissa_ssa::{EntryPoint, FunctionId, Functions, Module, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::body::{Body, Item};
use crate::interface::{Interface, Stage};
use crate::layout::{LayoutKey, Stored};
use crate::names::Names;
use crate::syntax::Expr;
use crate::usage::Usage;
use crate::{Binding, Result, Wgsl};

/// Each map is by [`Value::key`], and has what is declared so far.
pub struct Writer<'a> {
    pub module: &'a Module,
    pub usage: &'a Usage,
    pub stage: Stage,
    pub entry: &'a EntryPoint,
    pub names: Names,
    /// The names that variables, functions and specialization constants have from the start.
    global_names: FxHashMap<u32, String>,
    pub type_names: FxHashMap<u32, String>,
    pub member_names: FxHashMap<u32, Rc<[String]>>,
    pub layouts: FxHashMap<LayoutKey, Rc<Stored>>,
    pub constants: FxHashMap<u32, Expr>,
    /// The specialization constants that give an array its length, and so keep their default.
    pub frozen: FxHashSet<u32>,
    pub variables: FxHashMap<u32, Item>,
    /// The helper functions and padded types, by what they are for.
    pub helpers: FxHashMap<String, String>,
    pub interface: Interface,
    pub bindings: Vec<Binding>,
    pub directives: BTreeSet<&'static str>,
    pub features: BTreeSet<&'static str>,
    pub text: Sections,
    /// How deep the declaration of a type or a constant has recursed.
    pub depth: usize,
}

/// In the order of the text.
#[derive(Default)]
pub struct Sections {
    pub constants: String,
    pub types: String,
    pub resources: String,
    pub variables: String,
    pub helpers: String,
    pub functions: String,
}

impl<'a> Writer<'a> {
    pub fn new(module: &'a Module, usage: &'a Usage, stage: Stage, entry: &'a EntryPoint) -> Writer<'a> {
        Writer {
            module,
            usage,
            stage,
            entry,
            names: Names::default(),
            global_names: FxHashMap::default(),
            type_names: FxHashMap::default(),
            member_names: FxHashMap::default(),
            layouts: FxHashMap::default(),
            constants: FxHashMap::default(),
            frozen: FxHashSet::default(),
            variables: FxHashMap::default(),
            helpers: FxHashMap::default(),
            interface: Interface::default(),
            bindings: Vec::new(),
            directives: BTreeSet::new(),
            features: BTreeSet::new(),
            text: Sections::default(),
            depth: 0,
        }
    }

    pub fn write(mut self, functions: &Functions) -> Result<Wgsl> {
        let entry_point = self.names.global(&self.entry.name.to_string());
        self.name_globals();
        self.declare_overrides()?;
        for &function in &self.usage.callees_first {
            Body::write(&mut self, function, &functions[function].body)?;
        }
        self.write_entry_point(&entry_point)?;

        let directives: String = self.directives.iter().map(|directive| format!("{directive};\n")).collect();
        let Sections { constants, types, resources, variables, helpers, functions } = self.text;
        let sections = [directives, constants, types, resources, variables, helpers, functions];
        let sections: Vec<&str> = sections.iter().map(|it| it.trim_end()).filter(|it| !it.is_empty()).collect();
        self.bindings.sort_by_cached_key(|it| it.group.wrapping_shl(16) | it.binding);
        let features = self.features.into_iter().collect();
        Ok(Wgsl { text: sections.join("\n\n") + "\n", entry_point, bindings: self.bindings, features })
    }

    /// The user's globals choose their names before any local or helper can take one.
    fn name_globals(&mut self) {
        let module = self.module;
        for &global in module.globals() {
            let own = self.own_name(global);
            let fallback = match global.as_variable() {
                // A block without an instance name is called after its type.
                Some(variable) => self.own_name(module[variable].content).map_or("global".into(), lower_first),
                None if module.is_decorated(global, Decoration::SpecId) => "setting".into(),
                None => continue,
            };
            let name = self.names.global(&own.unwrap_or(fallback));
            self.global_names.insert(global.key(), name);
        }
        for &function in &self.usage.callees_first {
            let own = self.own_name(function).unwrap_or("function".into());
            let name = self.names.global(if function == self.entry.function { "main_body" } else { &own });
            self.global_names.insert(Value::from(function).key(), name);
        }
    }

    pub fn global_name(&self, global: impl Into<Value>) -> String {
        self.global_names.get(&global.into().key()).cloned().unwrap_or_default()
    }

    pub fn function_name(&self, function: FunctionId) -> String {
        self.global_name(function)
    }

    /// The `OpName` of a global, unless it is empty.
    pub fn own_name(&self, global: impl Into<Value>) -> Option<String> {
        self.module.name(self.module.declared(global)).map(ToString::to_string).filter(|name| !name.is_empty())
    }

    /// The first operand of a decoration of a global, or of one of its members. It is 0 if there is none.
    pub fn decoration(&self, global: impl Into<Value>, member: Option<u32>, decoration: Decoration) -> Option<u32> {
        let mut all = self.module.decorations_of(global).iter();
        all.find(|it| it.member == member && it.decoration == decoration).map(|it| it.literal().unwrap_or(0))
    }

    /// Turns on an extension of WGSL, which needs a feature of the device.
    pub fn enable(&mut self, directive: &'static str, feature: &'static str) {
        self.directives.insert(directive);
        self.features.insert(feature);
    }

    /// Runs a step of a declaration that recurses on the input.
    pub fn nested<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        /// WGSL promises only 15 levels of types. Browsers take more.
        const DEEPEST: usize = 48;
        if self.depth == DEEPEST {
            return crate::refuse("a type or a constant is nested too deeply for WGSL");
        }
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }
}

fn lower_first(mut name: String) -> String {
    let capitals = name.bytes().take_while(u8::is_ascii_uppercase).count();
    let length = if capitals == name.len() { capitals } else { capitals.min(1) };
    name[..length].make_ascii_lowercase();
    name
}
