//! Turns changes to places into the protocol's edit of a workspace.

use glissa_ide::Place;
use serde_json::{Map, Value, json};

use crate::workspace::Workspace;

const DOUBTFUL: &str = "doubtful";

pub struct Change {
    pub place: Place,
    pub text: String,
    /// Whether the editor must ask its user first.
    pub is_doubtful: bool,
}

impl Workspace {
    /// Each edit names the version of the text that it is for, if the editor can check that.
    pub fn edit(&self, mut changes: Vec<Change>) -> Result<Value, String> {
        changes.sort_by(|a, b| a.place.cmp(&b.place));
        let mut by_uri = Map::new();
        let mut documents = Vec::new();
        for changes in changes.chunk_by(|a, b| a.place.path == b.place.path) {
            let path = &*changes[0].place.path;
            let name = path.file_name().unwrap_or_default().display();
            let (uri, text) =
                self.uri(path).zip(self.texts.read(path)).ok_or_else(|| format!("{name} cannot be read"))?;
            let lines = self.lines(&text);
            let mut edits = Vec::new();
            for Change { place, text, is_doubtful } in changes {
                if !lines.is_column_certain(place.start as usize) {
                    return Err(format!("{name} is not UTF-8, so its columns are not known; open it, and try again"));
                }
                let mut edit = json!({ "range": lines.range(place.start, place.end), "newText": text });
                if *is_doubtful {
                    edit["annotationId"] = DOUBTFUL.into();
                }
                edits.push(edit);
            }
            if self.client.takes_versioned_edits() {
                let version = self.buffers.get(path).map(|buffer| buffer.version);
                documents.push(json!({ "textDocument": { "uri": uri, "version": version }, "edits": edits }));
            } else {
                by_uri.insert(uri.into(), edits.into());
            }
        }
        let mut edit = if self.client.takes_versioned_edits() {
            json!({ "documentChanges": documents })
        } else {
            json!({ "changes": by_uri })
        };
        if changes.iter().any(|change| change.is_doubtful) {
            let description = "These have the same name, and no build shows whether they mean the same thing.";
            let annotation =
                json!({ "label": "Doubtful places", "description": description, "needsConfirmation": true });
            edit["changeAnnotations"] = json!({ DOUBTFUL: annotation });
        }
        Ok(edit)
    }
}
