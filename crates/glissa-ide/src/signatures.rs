//! The parameters of the call that is being written.

use std::path::Path;
use std::rc::Rc;

use glissa_sema::Entity;
use glissa_source::Region;

use crate::analysis::{Analysis, Symbol};
use crate::describe::Signature;
use crate::reference;
use crate::text::{ends_in_comment, open_call};

pub struct Help {
    /// The shader's own, and then those of the built-in function.
    pub signatures: Vec<Signature>,
    pub own_count: usize,
    /// What the built-in function does, in Markdown.
    pub documentation: String,
    /// The first signature with enough parameters for the commas typed so far.
    pub active_signature: usize,
    pub active_parameter: usize,
}

/// `typed` is the file at `path` up to the cursor. `analyze` is called only within a call, for the whole build.
pub fn help(path: &Path, typed: &[u8], analyze: impl FnOnce() -> Option<Rc<Analysis>>) -> Option<Help> {
    let call = open_call(typed)?;
    if ends_in_comment(typed) {
        return None;
    }
    let name = str::from_utf8(call.name).ok()?;
    let analysis = analyze()?;
    let start = call.start as u32;
    let region = analysis.file_at(path).map(|file| Region { file, start, end: start + name.len() as u32 });
    let called = analysis.occurrences_in(path).find(|(region, _)| region.start == start).map(|(_, it)| it.symbol);

    let mut signatures = declared(&analysis, name, called);
    let own_count = signatures.len();
    signatures.extend(analysis.overloads(name, region).into_iter().map(|(signature, _)| signature));
    if signatures.is_empty() {
        return None;
    }
    let active_parameter = call.commas as usize;
    let active_signature = signatures.iter().position(|it| it.parameters.len() > active_parameter).unwrap_or(0);
    let documentation = reference::function(name).text;
    Some(Help { signatures, own_count, documentation, active_signature, active_parameter })
}

/// The shader's macros, structure and functions of this name. Of the functions, the one that is `called` comes first.
fn declared(analysis: &Analysis, name: &str, called: Option<Symbol>) -> Vec<Signature> {
    let mut all = Vec::new();
    for definition in analysis.record.macros.iter().filter(|it| analysis.text(it.name) == name) {
        if let Some(parameters) = &definition.parameters {
            let parameters = parameters.iter().map(|&name| analysis.text(name).into()).collect();
            all.push(Signature { head: name.into(), parameters });
        }
    }
    if let Some((id, definition)) = analysis.structs().find(|(_, it)| analysis.text(it.name) == name) {
        let member = |index| analysis.summary(Symbol::Entity(Entity::Member(id, index)));
        all.push(Signature {
            head: name.into(),
            parameters: (0..definition.members.len() as u32).map(member).collect(),
        });
    }
    let mut functions: Vec<_> = analysis.functions_named(name).collect();
    functions.sort_by_cached_key(|&id| u32::from(called != Some(Symbol::Entity(Entity::Function(id)))));
    all.extend(functions.into_iter().map(|id| analysis.signature(id)));
    all
}
