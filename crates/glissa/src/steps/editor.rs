//! An analysis that keeps what an editor needs.

use std::collections::HashSet;
use std::sync::Arc;

use glissa_ir::VariableId;
use glissa_preprocess::{Editing, Preprocessed};
use glissa_syntax::Reader;

use super::{Product, Session, options};
use crate::message::Context;
use crate::{Compiler, Source};

/// Stands for what the user is about to type.
pub const PROBE: &str = "glissa_cursor";

/// A shader, with where its tokens come from and what its names mean.
pub struct Recording {
    /// The files, names and typed tree.
    pub session: Session,
    /// The tokens, the directives and the record of macros.
    pub input: Preprocessed,
    /// What each name in the shader stands for.
    pub names: glissa_sema::Record,
    /// The variables that are declared outside any function.
    pub globals: HashSet<VariableId>,
}

impl Recording {
    /// Analyses a shader. `typed_in` says whether a file, given by its name, is the one that is being edited. The text of
    /// that file must be cut at the cursor, and end in [`PROBE`].
    pub fn of(compiler: &Compiler, source: &Source, typed_in: Option<&(dyn Fn(&str) -> bool + Sync)>) -> Recording {
        let mut session = Session::new();
        let input =
            session.preprocess(compiler, source, compiler.first_reading(), Product::Record(Editing { typed_in }));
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

    /// How many errors the analysis found.
    pub fn error_count(&self) -> usize {
        self.session.diagnostics.error_count()
    }
}
