//! Writes declarations as GLSL text, for hover, completion and signature help.

use glissa_builtins::Overload;
use glissa_ir::{Direction, Flags, FunctionId, Precision, Qualifiers, Slot, Storage, TypeId, Value};
use glissa_language::ExtensionSet;
use glissa_sema::Entity;
use glissa_source::{Name, Region};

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
    ///
    /// `call` is where a call names the function. Its overload comes first, and then those that start as it does.
    pub fn overloads(&self, name: &str, call: Option<Region>) -> Vec<(Signature, Overload)> {
        // Listing overloads interns their types, and the analysis is shared, so work on a copy.
        let mut types = self.ir().types.clone();
        let mut all = Vec::new();
        if let Some(function) = glissa_builtins::find(name, self.environment()) {
            glissa_builtins::all_overloads(function, self.environment(), &mut types, &mut all);
        }
        if all.iter().any(|overload| self.allows(overload.requires)) {
            all.retain(|overload| self.allows(overload.requires));
        }
        let used = call.and_then(|call| self.overload_at(call));
        let types_of = |overload: &Overload| overload.params.iter().map(|it| it.ty).collect::<Vec<_>>();
        let used_types = used.map(types_of);
        let first = used_types.as_ref().and_then(|types| types.first().copied()).or_else(|| self.first_argument(call?));
        // The table has no row to list for a type that takes its shape from the arguments.
        all.extend(used.filter(|_| all.iter().all(|it| Some(types_of(it)) != used_types)).cloned());
        let spell = |ty| types.spell(ty, self.recording.session.names());
        // The types that extensions add come last.
        let is_exotic =
            |ty| types.contains_scalar(ty, |scalar| scalar.bits() != 32 && scalar != glissa_language::Scalar::Bool);
        all.sort_by_cached_key(|overload| {
            let own = types_of(overload);
            let start = own.first().map(|&ty| spell(ty)).unwrap_or_default();
            let is_rare = start.contains("1D") || start.starts_with(['i', 'u']);
            let is_usual = matches!(&*start, "sampler2D" | "image2D");
            let order = [
                Some(&own) != used_types.as_ref(),
                own.first() != first.as_ref(),
                own.iter().any(|&ty| is_exotic(ty)),
                is_rare,
                !is_usual,
            ];
            order.into_iter().fold(0u32, |key, is_later| key << 1 | u32::from(is_later))
        });
        let entry = crate::reference::function(name);
        let signature = |overload: &Overload| {
            let first = overload.params.first().map(|it| spell(it.ty)).unwrap_or_default();
            let mut names = entry.parameters(&first, overload.params.len()).into_iter();
            let parameter = |parameter: &glissa_builtins::Parameter| {
                let direction = match parameter.direction {
                    Direction::In => "",
                    Direction::Out => "out ",
                    Direction::InOut => "inout ",
                };
                format!("{direction}{} {}", spell(parameter.ty), names.next().unwrap_or_default()).trim_end().into()
            };
            Signature {
                head: format!("{} {name}", spell(overload.result)),
                parameters: overload.params.iter().map(parameter).collect(),
            }
        };
        all.into_iter().map(|overload| (signature(&overload), overload)).collect()
    }

    fn overload_at(&self, name: Region) -> Option<&Overload> {
        let mut calls = self.recording.names.builtin_calls.iter();
        calls.find(|call| self.spelling(call.0) == Some(name)).map(|call| &call.1)
    }

    /// The type of the variable that a call starts with. It goes by the text, as an unfinished call is not analysed.
    fn first_argument(&self, name: Region) -> Option<TypeId> {
        let rest = self.sources().file(name.file).text.get(name.end as usize..)?;
        let word = glissa_preprocess::raw::words(rest).nth(1)?;
        let name = self.recording.session.names().get(str::from_utf8(word.text).ok()?)?;
        self.ir().variables.as_slice().iter().rfind(|variable| variable.name == name).map(|variable| variable.ty)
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
