//! Parses a shader a part at a time, so that the tree of a long one stays small enough for the cache.

use glissa_preprocess::{Directives, Preprocessed, TokenKind};
use glissa_source::{Depth, Diagnostics, Name, Names};
use rustc_hash::FxHashSet;

use crate::classify::{Keywords, classify};
use crate::parser::Parser;
use crate::tree::Tree;

/// A part ends with the declaration in which it reaches so many tokens.
const PART: usize = 4096;

pub struct Reader<'a> {
    input: &'a Preprocessed,
    keywords: Keywords,
    type_names: FxHashSet<Name>,
    depth: Depth,
    /// The first token of the next part, if there is one.
    next: Option<usize>,
    last_error: Option<usize>,
}

impl<'a> Reader<'a> {
    pub fn new(input: &'a Preprocessed, names: &Names, diagnostics: &mut Diagnostics) -> Reader<'a> {
        let (keywords, type_names) = classify(input, names, diagnostics);
        Reader { input, keywords, type_names, depth: Depth::Shallow, next: Some(0), last_error: None }
    }

    pub fn directives(&self) -> &'a Directives {
        &self.input.directives
    }

    /// For sizing what is built from the shader.
    pub fn token_count(&self) -> usize {
        self.input.tokens.len()
    }

    /// An empty tree with room for a part.
    pub fn new_tree(&self) -> Tree {
        Tree::for_tokens(self.token_count().min(PART))
    }

    /// The stack that the parts need, from the next one on.
    pub fn depth(&self) -> Depth {
        self.depth
    }

    /// Replaces all that `tree` holds with the next part. Gives `false` if there is none, or if it nests
    /// too deep for this stack: then [`Self::depth`] has changed, and the same part is next.
    pub fn read(&mut self, tree: &mut Tree, names: &Names, diagnostics: &mut Diagnostics) -> bool {
        let Some(at) = self.next.filter(|_| !diagnostics.is_full()) else { return false };
        let reported = diagnostics.iter().len();
        tree.clear();
        let mut parser = Parser {
            input: self.input,
            tokens: &self.input.tokens,
            keywords: &self.keywords,
            type_names: &self.type_names,
            names,
            diagnostics,
            tree,
            at,
            depth: 0,
            deepest: self.depth.limit(),
            too_deep: false,
            last_error: self.last_error,
        };
        parser.items(at + PART);
        if parser.too_deep && self.depth == Depth::Shallow {
            self.depth = Depth::Deep;
            diagnostics.truncate(reported);
            return false;
        }
        self.next = (parser.kind() != TokenKind::End).then_some(parser.at);
        if self.next.is_none() {
            parser.require_stage();
        }
        self.last_error = parser.last_error;
        true
    }
}
