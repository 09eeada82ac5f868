//! What a library needs whose caller chooses which steps to take, and reads a log after each.

use glissa_link::RelaxedBlocks;
use glissa_link::reflect::{ListingOption, Table};
use glissa_source::Diagnostics;

use super::{Linked, Product, Program, Reading, Session};
use crate::{Compiler, Source};

/// For setting a block's name, set and binding one by one.
pub fn relaxed_blocks(compiler: &mut Compiler) -> &mut RelaxedBlocks {
    &mut compiler.relaxed_blocks
}

impl Linked {
    /// With only the bindings and locations that the shaders state.
    pub fn unmapped(self) -> Program {
        self.0
    }
}

impl From<Program> for Linked {
    fn from(program: Program) -> Linked {
        Linked(program)
    }
}

impl Session {
    /// Nothing if there are errors.
    pub fn preprocessed_text(&mut self, compiler: &Compiler, source: &Source) -> Option<String> {
        let input = self.preprocess(compiler, source, Reading::Target, Product::Text);
        (!self.diagnostics.has_errors()).then(|| input.text.into_string())
    }

    /// Whether preprocessing gives no message. That is found much sooner than the text is written.
    pub fn preprocesses_quietly(mut self, compiler: &Compiler, source: &Source) -> bool {
        self.preprocess(compiler, source, Reading::Target, Product::Tokens);
        self.messages(compiler).is_empty()
    }

    pub fn forget_messages(&mut self) {
        self.replace_messages(Diagnostics::new());
    }

    pub fn active_resources(&self, program: &Program, options: &[ListingOption]) -> Table {
        glissa_link::reflect::active_resources(&self.ir, &program.stages, self.names(), options)
    }
}
