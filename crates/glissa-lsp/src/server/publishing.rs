//! Decides which file's diagnostics are worked out next, and how thoroughly.
//!
//! Making and validating the SPIR-V takes a third of a large shader's time, and hardly ever gives a message. So a keystroke
//! leaves it out, and it follows when the typing pauses.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use lsp_types::{Diagnostic, PublishDiagnosticsParams};

use super::Server;
use crate::features::diagnostics;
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
        if let Some(params) = self.diagnostics(&path, extent) {
            if extent == Extent::Source {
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
            if let Some(params) = self.diagnostics(&path, Extent::Module)
                && params.diagnostics != published
                && let Some(document) = self.workspace.documents.get_mut(&path)
            {
                document.has_module_messages = true;
                self.notify("textDocument/publishDiagnostics", params);
            }
        }
    }

    /// A panic loses this file's diagnostics, and the server goes on.
    fn diagnostics(&mut self, path: &Path, extent: Extent) -> Option<PublishDiagnosticsParams> {
        catch_unwind(AssertUnwindSafe(|| diagnostics::publish(&mut self.workspace, path, extent))).ok()?
    }
}
