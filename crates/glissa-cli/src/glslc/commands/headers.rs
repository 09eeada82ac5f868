//! The included files of one run. Each is read once, however many lines include it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use glissa::Source;

use crate::glslc::stamps::{Stamp, stamp};

/// Past this many bytes, the compiler reads a file itself each time.
const CAPACITY: u64 = 64 << 20;

/// How a file was when it was first asked for, and its text if that is kept.
type Entry = (Stamp, Option<Arc<[u8]>>);

#[derive(Default)]
pub struct Headers(Mutex<Contents>);

#[derive(Default)]
struct Contents {
    files: HashMap<String, Entry>,
    bytes: u64,
}

impl Headers {
    pub fn file(&self, name: &str) -> Entry {
        let mut contents = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(entry) = contents.files.get(name) {
            return entry.clone();
        }
        // The stamp comes first, so that no change is missed.
        let stamp = stamp(name);
        let text = match stamp {
            Some((_, length)) if contents.bytes + length <= CAPACITY => {
                contents.bytes += length;
                std::fs::read(Source::path_of(name)).ok().map(Arc::from)
            }
            _ => None,
        };
        contents.files.insert(name.into(), (stamp, text.clone()));
        (stamp, text)
    }
}
