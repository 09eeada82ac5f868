//! Finds a project's files on disk, and keeps their facts until they change.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use glissa_frontend::stamp::{Stamp, stamp};

use super::facts::{Facts, Mention};
use crate::jobs::Texts;

/// The suffixes that are GLSL's, beside those of stages.
pub const SUFFIXES: [&str; 7] = ["glsl", "glslh", "glsli", "glslinc", "glh", "essl", "slang"];
/// F#, C#, Apps Script and the Slang language have these too.
const SHARED_SUFFIXES: [&str; 6] = ["fs", "cs", "gs", "vs", "csh", "slang"];
const HEADER_SUFFIXES: [&str; 5] = ["h", "hpp", "inc", "inl", "params"];
const MOST_FILES: usize = 200_000;
/// A `.mesh` that is larger than this is a model.
const LARGEST_SCANNED: u64 = 16 << 20;

fn suffix(path: &Path) -> &str {
    path.extension().and_then(|suffix| suffix.to_str()).unwrap_or_default()
}

pub fn has_glsl_suffix(path: &Path) -> bool {
    SUFFIXES.contains(&suffix(path)) || glissa_hosts::stage_of_suffix(suffix(path)).is_some()
}

/// Whether no other language has the file's suffix.
pub fn is_surely_glsl(path: &Path) -> bool {
    has_glsl_suffix(path) && !SHARED_SUFFIXES.contains(&suffix(path))
}

/// Whether the name is that of a shader or of something that a shader might include.
pub fn may_be_glsl(path: &Path) -> bool {
    has_glsl_suffix(path) || HEADER_SUFFIXES.contains(&suffix(path))
}

/// For a file whose suffix does not tell.
pub fn looks_like_glsl(facts: &Facts) -> bool {
    let has_vector = ["vec2", "vec3", "vec4"].iter().any(|ty| facts.mention(ty) == Some(Mention::Use));
    facts.version.is_some() || has_vector
}

/// Every file below a folder, by its name.
pub fn list(root: &Path) -> HashMap<OsString, Vec<PathBuf>> {
    let is_own = |entry: &walkdir::DirEntry| {
        let name = entry.file_name();
        entry.depth() == 0 || !name.as_encoded_bytes().starts_with(b".") && name != "node_modules"
    };
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for entry in
        walkdir::WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_own).take(MOST_FILES).flatten()
    {
        if !entry.file_type().is_dir() {
            by_name.entry(entry.file_name().to_owned()).or_default().push(entry.into_path());
        }
    }
    by_name
}

enum Origin {
    Disk(Stamp),
    Editor(Arc<[u8]>),
}

#[derive(Default)]
pub struct FactsCache(HashMap<PathBuf, (Origin, Rc<Facts>)>);

impl FactsCache {
    pub fn get(&mut self, texts: &Texts, path: &Path) -> Option<Rc<Facts>> {
        let origin = texts.unsaved(path).map_or_else(|| Origin::Disk(stamp(path)), Origin::Editor);
        match (self.0.get(path), &origin) {
            (_, Origin::Disk(stamp)) if stamp.is_none_or(|(_, size)| size > LARGEST_SCANNED) => return None,
            (Some((Origin::Disk(then), facts)), Origin::Disk(now)) if then == now => return Some(facts.clone()),
            (Some((Origin::Editor(then), facts)), Origin::Editor(now)) if Arc::ptr_eq(then, now) => {
                return Some(facts.clone());
            }
            _ => {}
        }
        let text = texts.read(path)?;
        let is_binary = memchr::memchr(0, &text).is_some() && matches!(origin, Origin::Disk(_));
        let facts = Rc::new(if is_binary { Facts::default() } else { Facts::of(&text) });
        self.0.insert(path.into(), (origin, facts.clone()));
        Some(facts)
    }
}
