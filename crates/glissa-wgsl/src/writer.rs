//! The parts of the text outside functions, and the order in which the whole is put together.

use std::rc::Rc;

use glissa_spirv::enumerants::Decoration;
use glissa_ssa::{EntryPoint, Functions, Module, TypeId, Value, VariableId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::body::{Body, Item};
use crate::interface::{Interface, Stage};
use crate::layout::{LayoutKey, Stored};
use crate::names::{Names, string_of};
use crate::syntax::Expr;
use crate::uniformity::{Broadcasts, discards};
use crate::usage::Usage;
use crate::{Binding, Result, Wgsl};

/// Each map has what is declared so far.
pub struct Writer<'a> {
    pub module: &'a Module,
    pub usage: &'a Usage,
    pub broadcasts: &'a Broadcasts,
    /// The loops that a discarded fragment leaves.
    pub loops_to_leave: discards::Loops,
    pub stage: Stage,
    pub entry: &'a EntryPoint,
    pub names: Names,
    /// The names that variables, functions and specialization constants have from the start.
    global_names: FxHashMap<Value, String>,
    pub type_names: FxHashMap<TypeId, String>,
    pub member_names: FxHashMap<TypeId, Rc<[String]>>,
    pub layouts: FxHashMap<LayoutKey, Rc<Stored>>,
    pub constants: FxHashMap<Value, Expr>,
    /// The shared arrays whose length a pipeline may set.
    pub resizable: FxHashSet<TypeId>,
    pub variables: FxHashMap<VariableId, Item>,
    /// The helper functions and padded types, by what they are for.
    pub helpers: FxHashMap<String, String>,
    pub interface: Interface,
    pub bindings: Vec<Binding>,
    directives: Vec<&'static str>,
    features: Vec<&'static str>,
    pub text: Sections,
    /// How deep the declaration of a type or a constant has recursed.
    pub depth: usize,
}

/// In the order of the text.
pub struct Sections {
    pub constants: String,
    pub types: String,
    pub resources: String,
    pub variables: String,
    pub helpers: String,
    pub functions: String,
}

impl Sections {
    /// The usual sections have room for a small shader, since growing a string from nothing copies it many times.
    fn with_room() -> Sections {
        let room = || String::with_capacity(1000);
        Sections {
            constants: String::new(),
            types: room(),
            resources: room(),
            variables: room(),
            helpers: String::new(),
            functions: room(),
        }
    }
}

impl<'a> Writer<'a> {
    pub fn new(
        module: &'a Module,
        usage: &'a Usage,
        broadcasts: &'a Broadcasts,
        stage: Stage,
        entry: &'a EntryPoint,
    ) -> Writer<'a> {
        Writer {
            module,
            usage,
            broadcasts,
            loops_to_leave: discards::Loops::default(),
            stage,
            entry,
            names: Names::new(),
            global_names: FxHashMap::with_capacity_and_hasher(module.variable_count(), Default::default()),
            type_names: FxHashMap::default(),
            member_names: FxHashMap::default(),
            layouts: FxHashMap::default(),
            constants: FxHashMap::default(),
            resizable: FxHashSet::default(),
            variables: FxHashMap::default(),
            helpers: FxHashMap::default(),
            interface: Interface::default(),
            bindings: Vec::new(),
            directives: Vec::new(),
            features: Vec::new(),
            text: Sections::with_room(),
            depth: 0,
        }
    }

    pub fn write(mut self, functions: &Functions) -> Result<Wgsl> {
        let entry_point = self.names.global(&string_of(&self.entry.name));
        self.name_globals();
        if self.stage == Stage::Fragment {
            self.loops_to_leave = discards::loops_to_leave(self.module, functions, self.usage);
        }
        self.declare_overrides(functions)?;
        for &function in &self.usage.callees_first {
            Body::write(&mut self, function, &functions[function].body)?;
        }
        self.write_entry_point(&entry_point)?;

        let directives: String = self.directives.iter().flat_map(|directive| [directive, ";\n"]).collect();
        let Sections { constants, types, resources, variables, helpers, functions } = self.text;
        let sections = [directives, constants, types, resources, variables, helpers, functions];
        let sections: Vec<&str> = sections.iter().map(|it| it.trim_end()).filter(|it| !it.is_empty()).collect();
        let mut text = String::with_capacity(sections.iter().map(|it| it.len() + 2).sum());
        for section in sections {
            text.extend([if text.is_empty() { "" } else { "\n" }, section, "\n"]);
        }
        self.bindings.sort_by_cached_key(|it| it.group.wrapping_shl(16) | it.binding);
        Ok(Wgsl { text, entry_point, bindings: self.bindings, features: self.features })
    }

    /// The user's globals choose their names before any local or helper can take one.
    fn name_globals(&mut self) {
        let module = self.module;
        for &global in module.globals() {
            let own = self.own_name(global);
            let fallback = match global.as_variable() {
                // A block without an instance name is called after its type.
                Some(variable) => self.own_name(module[variable].content).map_or("global".into(), lower_first),
                None if module.is_decorated(global, Decoration::SpecId) => self.role_of_constant(global).into(),
                None => continue,
            };
            let name = self.names.global(&own.unwrap_or(fallback));
            self.global_names.insert(global, name);
        }
        for &function in &self.usage.callees_first {
            let own = self.own_name(function).unwrap_or("function".into());
            let name = self.names.global(if function == self.entry.function { "main_body" } else { &own });
            self.global_names.insert(Value::from(function), name);
        }
    }

    /// A name for a specialization constant that has none.
    fn role_of_constant(&self, constant: Value) -> &'static str {
        let sizes = self.workgroup_size_constant().map_or(&[][..], |it| self.module.operands_of(it));
        let names = ["local_size_x", "local_size_y", "local_size_z"];
        sizes.iter().zip(names).find(|(size, _)| **size == constant).map_or("setting", |(_, name)| name)
    }

    pub fn global_name(&self, global: impl Into<Value>) -> String {
        self.global_names.get(&global.into()).cloned().unwrap_or_default()
    }

    /// The `OpName` of a global, unless it is empty.
    pub fn own_name(&self, global: impl Into<Value>) -> Option<String> {
        self.module.name(self.module.declared(global)).map(string_of).filter(|name| !name.is_empty())
    }

    /// The first operand of a decoration of a global, or of one of its members. It is 0 if there is none.
    pub fn decoration(&self, global: impl Into<Value>, member: Option<u32>, decoration: Decoration) -> Option<u32> {
        let mut all = self.module.decorations_of(global).iter();
        all.find(|it| it.member == member && it.decoration == decoration).map(|it| it.literal().unwrap_or(0))
    }

    /// Turns on an extension of WGSL, which needs a feature of the device.
    pub fn enable(&mut self, directive: &'static str, feature: &'static str) {
        self.add_directive(directive);
        self.require(feature);
    }

    pub fn add_directive(&mut self, directive: &'static str) {
        add_to_set(&mut self.directives, directive);
    }

    pub fn require(&mut self, feature: &'static str) {
        add_to_set(&mut self.features, feature);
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

fn add_to_set(sorted: &mut Vec<&'static str>, word: &'static str) {
    if let Err(place) = sorted.binary_search(&word) {
        sorted.insert(place, word);
    }
}

fn lower_first(mut name: String) -> String {
    let capitals = name.bytes().take_while(u8::is_ascii_uppercase).count();
    let length = if capitals == name.len() { capitals } else { capitals.min(1) };
    name[..length].make_ascii_lowercase();
    name
}
