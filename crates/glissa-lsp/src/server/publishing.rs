//! Decides which file's diagnostics are worked out next, and how thoroughly.
//!
//! Making and validating the SPIR-V takes a third of a large shader's time, and hardly ever gives a message. So a keystroke
//! leaves it out, and it follows when the typing pauses, unless the shader has errors.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use lsp_types::Diagnostic;

use super::Server;
use crate::features::diagnostics::{self, Publication};
use crate::jobs::Extent;

#[derive(Default)]
pub struct Pending {
    /// The open files whose diagnostics are out of date, the one being edited first.
    stale: VecDeque<(PathBuf, Extent)>,
    /// The files whose diagnostics have been published without those of the module.
    provisional: Vec<(PathBuf, Vec<Diagnostic>)>,
}

impl Server {
    /// Queues new diagnostics for the open files that depend on `path`. The file itself goes first.
    pub(super) fn mark_stale(&mut self, path: &Path, extent: Extent) {
        let affected = self.workspace.invalidate(path);
        let Pending { stale, provisional } = &mut self.pending;
        stale.retain(|(own, _)| !affected.contains(own));
        provisional.retain(|(own, _)| !affected.contains(own));
        for own in affected {
            if own == path { stale.push_front((own, extent)) } else { stale.push_back((own, extent)) }
        }
    }

    /// Brings the diagnostics of one file up to date. Gives whether any needed it.
    pub fn publish_next(&mut self) -> bool {
        let Some((path, mut extent)) = self.pending.stale.pop_front() else { return false };
        // Without this, the module's messages would vanish at each keystroke.
        if self.workspace.documents.get(&path).is_some_and(|document| document.has_module_messages) {
            extent = Extent::Module;
        }
        if let Some(Publication { params, is_provisional }) = self.diagnostics(&path, extent) {
            if is_provisional {
                self.pending.provisional.push((path, params.diagnostics.clone()));
            }
            self.notify("textDocument/publishDiagnostics", params);
        }
        true
    }

    pub fn has_provisional_diagnostics(&self) -> bool {
        !self.pending.provisional.is_empty()
    }

    /// Makes the modules that keystrokes have left out, and publishes again where that changes the diagnostics.
    pub fn complete_diagnostics(&mut self) {
        for (path, published) in std::mem::take(&mut self.pending.provisional) {
            if let Some(Publication { params, .. }) = self.diagnostics(&path, Extent::Module)
                && params.diagnostics != published
                && let Some(document) = self.workspace.documents.get_mut(&path)
            {
                document.has_module_messages = true;
                self.notify("textDocument/publishDiagnostics", params);
            }
        }
    }

    /// A panic loses this file's diagnostics, and the server goes on.
    fn diagnostics(&mut self, path: &Path, extent: Extent) -> Option<Publication> {
        catch_unwind(AssertUnwindSafe(|| diagnostics::publish(&mut self.workspace, path, extent))).ok()?
    }
}

#[cfg(test)]
mod tests {
    use lsp_server::{Notification, Request};
    use serde_json::{Value, json};

    use super::*;

    /// Whether typing `body` leaves a compile for the pause.
    fn compiles_again(command: &str, body: &str) -> bool {
        let folder = tempfile::tempdir().unwrap();
        let rule = format!("[[shaders]]\nfiles = [\"*\"]\ncommand = \"{command}\"\n");
        std::fs::write(folder.path().join("glissa.toml"), rule).unwrap();
        let uri = lsp_types::Url::from_file_path(folder.path().join("a.comp")).unwrap();
        let mut server = Server::default();
        server.handle(Request::new(1.into(), "initialize".into(), json!({ "capabilities": {} })).into());
        let mut send = |method: &str, params: Value| {
            server.handle(Notification::new(format!("textDocument/{method}"), params).into());
            assert!(server.publish_next());
        };
        send("didOpen", json!({ "textDocument": { "uri": uri, "languageId": "glsl", "version": 1, "text": "" } }));
        let text = format!("#version 450\nvoid main() {{ {body} }}");
        send(
            "didChange",
            json!({ "textDocument": { "uri": uri, "version": 2 }, "contentChanges": [{ "text": text }] }),
        );
        server.has_provisional_diagnostics()
    }

    #[test]
    fn a_pause_compiles_again_only_if_a_module_can_be_made() {
        assert!(compiles_again("glslc", "int unused;"));
        assert!(!compiles_again("glslc", "absent();"));
        assert!(!compiles_again("glslang", ""));
    }
}
