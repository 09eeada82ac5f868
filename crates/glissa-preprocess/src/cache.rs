//! What one compile learns of a file for the next: where each group that `#if` skips ends.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use rustc_hash::FxHashMap;

/// A smaller file is scanned as fast as it is looked up.
const SMALLEST_FILE: usize = 512;
/// A lookup goes through all of them.
const MOST_FILES: usize = 1024;

/// Lets compiles skip the inactive groups of a file that an earlier one has scanned. It is for the variants of a shader.
///
/// Files are known by their contents, so a cache never changes a result or a call of an includer. A clone is the same
/// cache, and threads may share it.
#[derive(Clone)]
pub struct Cache(Arc<Mutex<Files>>);

struct Files {
    /// The one that was used last is at the back.
    outlines: VecDeque<Arc<Outline>>,
    bytes: usize,
    capacity: usize,
}

pub(crate) struct Outline {
    text: Arc<[u8]>,
    /// From the offset at which skipping starts, to that after the `#` of the group's `#elif`, `#else` or `#endif`.
    ends: RwLock<FxHashMap<u32, u32>>,
}

/// It keeps 16 MiB of text.
impl Default for Cache {
    fn default() -> Cache {
        Cache::with_capacity(16 << 20)
    }
}

impl fmt::Debug for Cache {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Cache")
    }
}

impl Cache {
    /// One that keeps at most so many bytes of text, and forgets first the file that was used longest ago.
    pub fn with_capacity(bytes: usize) -> Cache {
        Cache(Arc::new(Mutex::new(Files { outlines: VecDeque::new(), bytes: 0, capacity: bytes })))
    }

    /// How many bytes of text it keeps now.
    pub fn bytes(&self) -> usize {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).bytes
    }

    pub(crate) fn outline(&self, text: &Arc<[u8]>) -> Option<Arc<Outline>> {
        let mut files = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !(SMALLEST_FILE..=files.capacity).contains(&text.len()) {
            return None;
        }
        let known = files.outlines.iter().rposition(|it| Arc::ptr_eq(&it.text, text) || it.text == *text);
        let outline = known.and_then(|index| files.outlines.remove(index)).unwrap_or_else(|| {
            files.bytes += text.len();
            Arc::new(Outline { text: text.clone(), ends: RwLock::default() })
        });
        files.outlines.push_back(outline.clone());
        while files.bytes > files.capacity || files.outlines.len() > MOST_FILES {
            files.bytes -= files.outlines.pop_front()?.text.len();
        }
        Some(outline)
    }
}

impl Outline {
    pub fn end_of_group(&self, start: usize) -> Option<usize> {
        let ends = self.ends.read().unwrap_or_else(PoisonError::into_inner);
        ends.get(&(start as u32)).map(|&end| end as usize)
    }

    pub fn note_group(&self, start: usize, end: usize) {
        self.ends.write().unwrap_or_else(PoisonError::into_inner).insert(start as u32, end as u32);
    }
}
