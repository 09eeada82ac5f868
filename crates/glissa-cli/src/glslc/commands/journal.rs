//! What `--only-stale` remembers of each line that has succeeded: the stamps of its inputs and outputs.
//!
//! The file is a cache. One that is damaged, or was written by another build of the program, counts as empty.

use std::collections::HashMap;

use glissa::Source;
use glissa_frontend::commands::Line;

use crate::glslc::stamps::{Snapshot, Stamp, Stamps, stamp};

pub struct Record {
    pub inputs: Stamps,
    pub outputs: Stamps,
    /// Whether the line writes to standard output, so that it must run every time.
    pub prints: bool,
}

/// By the words of a line.
#[derive(Default)]
pub struct Journal(HashMap<Vec<String>, Record>);

/// What else decides the outputs: the stamp of this program, the working folder, and `GLISSA_SPIRV_OPT`.
type Setting = (Stamp, String, Option<String>);
/// The words of a line, its inputs and its outputs.
type Row = (Vec<String>, Stamps, Stamps);

pub fn name(commands: &str) -> String {
    format!("{commands}.stamps")
}

fn setting() -> Setting {
    let name_of = |path: std::io::Result<std::path::PathBuf>| Source::name_of(&path.unwrap_or_default());
    let optimizer = std::env::var_os("GLISSA_SPIRV_OPT").map(|program| Source::name_of(program.as_ref()));
    (stamp(&name_of(std::env::current_exe())), name_of(std::env::current_dir()), optimizer)
}

impl Journal {
    pub fn read(name: &str) -> Journal {
        let mut journal = Journal::default();
        if let Ok(bytes) = crate::files::read(name)
            && let Ok((stored, rows)) = serde_json::from_slice::<(Setting, Vec<Row>)>(&bytes)
            && stored == setting()
        {
            for (words, inputs, outputs) in rows {
                journal.0.insert(words, Record { inputs, outputs, prints: false });
            }
        }
        journal
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let kept = self.0.iter().filter(|(_, record)| !record.prints);
        let rows: Vec<_> = kept.map(|(words, record)| (words, &record.inputs, &record.outputs)).collect();
        serde_json::to_vec(&(setting(), rows)).unwrap_or_default()
    }

    /// The records of those lines whose files are all as they were.
    pub fn still_true_of(mut self, lines: &[Line]) -> Journal {
        let mut now = Snapshot::default();
        let records = lines.iter().filter_map(|line| self.0.remove_entry(&line.words));
        Journal(
            records.filter(|(_, record)| now.agrees_with(&record.inputs) && now.agrees_with(&record.outputs)).collect(),
        )
    }

    pub fn record(&self, line: &Line) -> Option<&Record> {
        self.0.get(&line.words)
    }

    pub fn insert(&mut self, line: &Line, record: Record) {
        self.0.insert(line.words.clone(), record);
    }
}
