//! Writes declarations as GLSL text, for hover, completion and signature help.

use glissa_builtins::Overload;
use glissa_ir::{Direction, Flags, FunctionId, Precision, Qualifiers, Slot, Storage, TypeId, Value};
use glissa_language::ExtensionSet;
use glissa_sema::Entity;
use glissa_source::Name;

use crate::analysis::{Analysis, Symbol};

const MOST_VALUES: usize = 16;
const SLOTS: [(Slot, &str); 6] = [
    (Slot::Set, "set"),
    (Slot::Binding, "binding"),
    (Slot::Location, "location"),
    (Slot::Component, "component"),
    (Slot::InputAttachmentIndex, "input_attachment_index"),
    (Slot::ConstantId, "constant_id"),
];
const LAYOUT_WORDS: [(Flags, &str); 2] =
    [(Flags::PUSH_CONSTANT, "push_constant"), (Flags::BUFFER_REFERENCE, "buffer_reference")];
const WORDS: [(Flags, &str); 12] = [
    (Flags::PRECISE, "precise"),
    (Flags::INVARIANT, "invariant"),
    (Flags::FLAT, "flat"),
    (Flags::NOPERSPECTIVE, "noperspective"),
    (Flags::CENTROID, "centroid"),
    (Flags::SAMPLE, "sample"),
    (Flags::PATCH, "patch"),
    (Flags::COHERENT, "coherent"),
    (Flags::VOLATILE, "volatile"),
    (Flags::RESTRICT, "restrict"),
    (Flags::READONLY, "readonly"),
    (Flags::WRITEONLY, "writeonly"),
];

/// A function, or what is called like one.
pub struct Signature {
    /// The text before the `(`.
    pub head: String,
    pub parameters: Vec<String>,
}

impl Signature {
    pub fn label(&self) -> String {
        format!("{}({})", self.head, self.parameters.join(", "))
    }
}

impl Analysis {
    pub fn spell(&self, ty: TypeId) -> String {
        self.ir().types.spell(ty, self.recording.session.names())
    }

    fn qualifiers(&self, qualifiers: &Qualifiers) -> String {
        let numbers =
            SLOTS.iter().filter_map(|&(slot, name)| Some(format!("{name} = {}", qualifiers.layout.get(slot)?)));
        let having =
            |table: &'static [(Flags, &'static str)]| table.iter().filter(|it| qualifiers.has(it.0)).map(|it| it.1);
        let packing = qualifiers.packing.map(|packing| format!("{packing:?}").to_lowercase());
        let words = having(&LAYOUT_WORDS).chain(qualifiers.format.map(|format| format.name())).map(String::from);
        let layout = packing.into_iter().chain(numbers).chain(words).collect::<Vec<_>>().join(", ");
        let layout = if layout.is_empty() { layout } else { format!("layout({layout})") };
        let precision = match qualifiers.precision {
            Precision::Low => "lowp",
            Precision::Medium => "mediump",
            // Outside ESSL, `highp` is the default and would only be noise.
            Precision::High if self.environment().is_es() => "highp",
            _ => "",
        };
        let storage = if matches!(qualifiers.storage, Storage::Temporary | Storage::Global) {
            ""
        } else {
            qualifiers.storage.keyword()
        };
        let words = having(&WORDS).map(|word| word as &str);
        [&*layout]
            .into_iter()
            .chain(words)
            .chain([storage, precision])
            .filter(|it| !it.is_empty())
            .flat_map(|it| [it, " "])
            .collect()
    }

    fn typed(&self, qualifiers: &Qualifiers, ty: TypeId, name: Name) -> String {
        format!("{}{} {}", self.qualifiers(qualifiers), self.spell(ty), self.text(name)).trim_end().into()
    }

    pub fn signature(&self, id: FunctionId) -> Signature {
        let ir = self.ir();
        let function = &self.ir()[id];
        let parameters = function.parameters.iter().map(|&id| self.typed(&ir[id].qualifiers, ir[id].ty, ir[id].name));
        Signature {
            head: format!("{} {}", self.spell(function.result), self.text(function.name)),
            parameters: parameters.map(|text| text.strip_prefix("in ").unwrap_or(&text).into()).collect(),
        }
    }

    /// The extensions that are on at the end of the input.
    pub fn extensions(&self) -> &ExtensionSet {
        let directives = &self.recording.input.directives;
        &directives.extensions.at(directives.end).on
    }

    /// The overloads of a built-in function that the shader may call. If there are none, those that need an extension.
    pub fn overloads(&self, name: &str) -> Vec<(Signature, Overload)> {
        // Listing overloads interns their types, and the analysis is shared, so work on a copy.
        let mut types = self.ir().types.clone();
        let mut all = Vec::new();
        if let Some(function) = glissa_builtins::find(name, self.environment()) {
            glissa_builtins::all_overloads(function, self.environment(), &mut types, &mut all);
        }
        if all.iter().any(|overload| self.allows(overload.requires)) {
            all.retain(|overload| self.allows(overload.requires));
        }
        // The types that extensions add come last.
        let is_exotic =
            |ty| types.contains_scalar(ty, |scalar| scalar.bits() != 32 && scalar != glissa_language::Scalar::Bool);
        all.sort_by_key(|overload| overload.params.iter().any(|parameter| is_exotic(parameter.ty)));
        let spell = |ty| types.spell(ty, self.recording.session.names());
        let parameter = |parameter: &glissa_builtins::Parameter| match parameter.direction {
            Direction::In => spell(parameter.ty),
            Direction::Out => format!("out {}", spell(parameter.ty)),
            Direction::InOut => format!("inout {}", spell(parameter.ty)),
        };
        let signature = |it: &Overload| Signature {
            head: format!("{} {name}", spell(it.result)),
            parameters: it.params.iter().map(parameter).collect(),
        };
        all.into_iter().map(|overload| (signature(&overload), overload)).collect()
    }

    /// Whether `needed` is empty, or one of its extensions is on.
    pub fn allows(&self, needed: &[glissa_language::Extension]) -> bool {
        needed.is_empty() || needed.iter().any(|&extension| self.extensions().contains(extension))
    }

    /// The symbol's declaration, on one line.
    pub fn summary(&self, symbol: Symbol) -> String {
        let ir = self.ir();
        match symbol {
            Symbol::Entity(Entity::Variable(id)) => {
                let value = ir[id].value.and_then(|value| self.value(ir[id].ty, ir.constant(value)?));
                self.typed(&ir[id].qualifiers, ir[id].ty, ir[id].name) + &value.unwrap_or_default()
            }
            Symbol::Entity(Entity::Struct(id)) => {
                let kind = ir.types[id].block.as_ref().map_or("struct ".into(), |block| self.qualifiers(block));
                kind + self.text(ir.types[id].name)
            }
            Symbol::Entity(Entity::Member(id, index)) => {
                let member = &ir.types[id].members[index as usize];
                let own = Qualifiers { storage: Storage::Temporary, packing: None, ..member.qualifiers };
                self.typed(&own, member.ty, member.name)
            }
            Symbol::Entity(Entity::Function(id)) => self.signature(id).label(),
            Symbol::Entity(Entity::Overloads(name)) => {
                self.functions_named(self.text(name)).next().map_or_else(String::new, |id| self.signature(id).label())
            }
            Symbol::Entity(Entity::Swizzle(ty)) => self.spell(ty),
            Symbol::Macro(index) => {
                let region = self.record.macros[index].region;
                let text = &self.sources().file(region.file).text[region.start as usize..region.end as usize];
                format!("#define {}", String::from_utf8_lossy(text).trim_end())
            }
            Symbol::File(file) => self.path(file).map_or_else(String::new, |path| path.display().to_string()),
        }
    }

    fn value(&self, ty: TypeId, values: &[Value]) -> Option<String> {
        let spell = |value: &Value| match *value {
            Value::Bool(value) => value.to_string(),
            Value::Int(value) => value.to_string(),
            Value::Uint(value) => format!("{value}u"),
            Value::Float(value) if self.ir().types.contains_scalar(ty, |scalar| scalar.bits() == 64) => {
                format!("{value:?}")
            }
            Value::Float(value) => format!("{:?}", value as f32),
        };
        let shown = values.iter().take(MOST_VALUES).map(spell).chain((values.len() > MOST_VALUES).then(|| "…".into()));
        let list = shown.collect::<Vec<_>>().join(", ");
        (!list.is_empty())
            .then(|| if values.len() == 1 { format!(" = {list}") } else { format!(" = {}({list})", self.spell(ty)) })
    }
}
