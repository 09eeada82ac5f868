//! An analysis that keeps what an editor needs.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use glissa_ir::VariableId;
use glissa_preprocess::{Editing, Preprocessed, Reading};
use glissa_syntax::Reader;

use super::{Product, Session, options};
use crate::includes::{Includes, Overlay};
use crate::message::Context;
use crate::{Compiler, Location, Message, Source};

/// Stands for what the user is about to type.
pub const PROBE: &str = "glissa_cursor";

/// A shader, with where its tokens come from and what its names mean.
pub struct Recording {
    pub session: Session,
    pub input: Preprocessed,
    pub names: glissa_sema::Record,
    pub globals: HashSet<VariableId>,
}

impl Recording {
    /// If the user is typing in a file, `typed_in` tells it by its name. Its text must then end there, in [`PROBE`].
    pub fn of(compiler: &Compiler, source: &Source, typed_in: Option<&(dyn Fn(&str) -> bool + Sync)>) -> Recording {
        let mut session = Session::new();
        let reading = if compiler.is_legacy() { Reading::ByVersion } else { Reading::Target };
        let input = session.preprocess(compiler, source, reading, Product::Record(Editing { typed_in }));
        let Context { sources, names, .. } = Arc::make_mut(&mut session.context);
        let mut record = glissa_sema::Record { probe: names.get(PROBE), ..Default::default() };
        let mut reader = Reader::new(&input, sources, names, &mut session.diagnostics);
        let options = options::of_analysis(compiler);
        let unit = glissa_sema::analyze(
            &mut reader,
            &options,
            names,
            &mut session.ir,
            &mut session.diagnostics,
            Some(&mut record),
        );
        Recording { session, input, names: record, globals: unit.globals.into_iter().collect() }
    }

    pub fn error_count(&self) -> usize {
        self.session.diagnostics.error_count()
    }
}

/// The compiler asks `read` for each included file first, by its name.
pub fn with_overlay(
    mut compiler: Compiler,
    read: impl Fn(&str) -> Option<Arc<[u8]>> + Send + Sync + 'static,
) -> Compiler {
    compiler.overlay = Overlay(Some(Arc::new(read)));
    compiler
}

pub fn include_folders(compiler: &Compiler) -> &[PathBuf] {
    if let Includes::Files(folders) = &compiler.includes { folders } else { &[] }
}

/// The `#include` directives that lead to a message, innermost first.
pub fn include_chain(message: &Message) -> Vec<Location> {
    let chain = message.context.sources.include_chain(message.diagnostic.span);
    chain.filter_map(|span| message.locate(span)).collect()
}
