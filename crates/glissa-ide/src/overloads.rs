//! The overloads of a built-in function, the likeliest first.

use glissa_builtins::{Overload, Parameter};
use glissa_ir::{Direction, TypeId, Types};
use glissa_language::Scalar;
use glissa_source::Region;

use crate::analysis::Analysis;
use crate::describe::Signature;
use crate::reference::{self, Entry};

fn parameter_types(overload: &Overload) -> Vec<TypeId> {
    overload.params.iter().map(|parameter| parameter.ty).collect()
}

impl Analysis {
    /// The overloads that the shader may call. If there are none, those that need an extension.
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
        // The table has no row to list for a type that takes its shape from the arguments.
        if let Some(used) = used
            && all.iter().all(|other| parameter_types(other) != parameter_types(used))
        {
            all.push(used.clone());
        }
        let used = used.map(parameter_types);
        let first = used.as_ref().and_then(|types| types.first().copied()).or_else(|| self.first_argument(call?));
        all.sort_by_cached_key(|overload| self.rank(&types, &parameter_types(overload), used.as_deref(), first));

        let entry = reference::function(name);
        all.into_iter().map(|overload| (self.signature_of(&types, name, &entry, &overload), overload)).collect()
    }

    /// Lower is likelier. `used` are the parameters of the overload that is called, and `first` is its first argument.
    fn rank(&self, types: &Types, own: &[TypeId], used: Option<&[TypeId]>, first: Option<TypeId>) -> u32 {
        let needs_extension = |&ty| types.contains_scalar(ty, |scalar| scalar.bits() != 32 && scalar != Scalar::Bool);
        let start = own.first().map(|&ty| types.spell(ty, self.recording.session.names())).unwrap_or_default();
        // From the weightiest.
        let reasons_to_come_later = [
            Some(own) != used,
            own.first() != first.as_ref(),
            own.iter().any(needs_extension),
            start.contains("1D") || start.starts_with(['i', 'u']),
            !matches!(&*start, "sampler2D" | "image2D"),
        ];
        reasons_to_come_later.into_iter().fold(0, |rank, holds| rank << 1 | u32::from(holds))
    }

    fn signature_of(&self, types: &Types, name: &str, entry: &Entry, overload: &Overload) -> Signature {
        let spell = |ty| types.spell(ty, self.recording.session.names());
        let first = overload.params.first().map(|it| spell(it.ty)).unwrap_or_default();
        let mut names = entry.parameters(&first, overload.params.len()).into_iter();
        let parameter = |parameter: &Parameter| {
            let direction = match parameter.direction {
                Direction::In => "",
                Direction::Out => "out ",
                Direction::InOut => "inout ",
            };
            format!("{direction}{} {}", spell(parameter.ty), names.next().unwrap_or_default()).trim_end().into()
        };
        let parameters = overload.params.iter().map(parameter).collect();
        Signature { head: format!("{} {name}", spell(overload.result)), parameters }
    }

    fn overload_at(&self, name: Region) -> Option<&Overload> {
        let mut calls = self.recording.names.builtin_calls.iter();
        calls.find(|(span, _)| self.spelling(*span) == Some(name)).map(|(_, overload)| overload)
    }

    /// The type of the variable that a call starts with. It goes by the text, as an unfinished call is not analysed.
    fn first_argument(&self, name: Region) -> Option<TypeId> {
        let rest = self.sources().file(name.file).text.get(name.end as usize..)?;
        let word = glissa_preprocess::raw::words(rest).nth(1)?;
        let name = self.recording.session.names().get(str::from_utf8(word.text).ok()?)?;
        self.ir().variables.as_slice().iter().rfind(|variable| variable.name == name).map(|variable| variable.ty)
    }
}
