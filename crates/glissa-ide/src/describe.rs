//! Writes declarations as GLSL text, for hover, completion and signature help.

use glissa_ir::{Flags, FunctionId, Precision, Qualifiers, Slot, Storage, TypeId, Value};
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

fn flags_among(table: &[(Flags, &'static str)], qualifiers: &Qualifiers) -> Vec<&'static str> {
    table.iter().filter(|(flag, _)| qualifiers.has(*flag)).map(|&(_, word)| word).collect()
}

/// `layout(…)`, or nothing.
fn layout(qualifiers: &Qualifiers) -> String {
    let mut parts = Vec::new();
    if let Some(packing) = qualifiers.packing {
        parts.push(format!("{packing:?}").to_lowercase());
    }
    for (slot, name) in SLOTS {
        if let Some(number) = qualifiers.layout.get(slot) {
            parts.push(format!("{name} = {number}"));
        }
    }
    parts.extend(flags_among(&LAYOUT_WORDS, qualifiers).into_iter().map(String::from));
    if let Some(format) = qualifiers.format {
        parts.push(format.name().into());
    }
    if parts.is_empty() { String::new() } else { format!("layout({})", parts.join(", ")) }
}

impl Analysis {
    pub fn spell(&self, ty: TypeId) -> String {
        self.ir().types.spell(ty, self.recording.session.names())
    }

    /// Each is followed by a space.
    fn qualifiers(&self, qualifiers: &Qualifiers) -> String {
        let layout = layout(qualifiers);
        let precision = match qualifiers.precision {
            Precision::Low => "lowp",
            Precision::Medium => "mediump",
            // Outside ESSL, `highp` is the default and would only be noise.
            Precision::High if self.environment().is_es() => "highp",
            _ => "",
        };
        let storage = match qualifiers.storage {
            Storage::Temporary | Storage::Global => "",
            storage => storage.keyword(),
        };
        let mut words = vec![layout.as_str()];
        words.extend(flags_among(&WORDS, qualifiers));
        words.extend([storage, precision]);
        words.into_iter().filter(|word| !word.is_empty()).flat_map(|word| [word, " "]).collect()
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
        let mut shown: Vec<_> = values.iter().take(MOST_VALUES).map(spell).collect();
        if values.len() > MOST_VALUES {
            shown.push("…".into());
        }
        match &shown[..] {
            [] => None,
            [scalar] => Some(format!(" = {scalar}")),
            _ => Some(format!(" = {}({})", self.spell(ty), shown.join(", "))),
        }
    }
}
