//! Parses a shader a part at a time, so that the tree of a long one stays small enough for the cache.

use std::borrow::Cow;

use glissa_preprocess::{Directives, Preprocessed, Token, TokenKind};
use glissa_source::{Code, Depth, Diagnostic, Diagnostics, Name, Names, Severity, Sources};
use rustc_hash::FxHashSet;

use crate::classify::{Keywords, classify};
use crate::parser::{Fault, Parser};
use crate::repair::{Damage, Mender};
use crate::tree::Tree;

/// A part ends with the declaration in which it reaches so many tokens.
const PART: usize = 4096;
/// Each attempt at a repair parses its part again.
const MOST_REPAIRS: usize = 24;

pub struct Reader<'a> {
    input: &'a Preprocessed,
    sources: &'a Sources,
    /// Those of the input, until one is mended.
    tokens: Cow<'a, [Token]>,
    keywords: Keywords,
    type_names: FxHashSet<Name>,
    depth: Depth,
    /// The first token of the next part, if there is one.
    next: Option<usize>,
    last_error: Option<usize>,
    /// One for each syntax error so far, mended or not, and the index of the token of the last of those.
    damage: Vec<Damage>,
    last_fault: Option<usize>,
    /// The last macro that a syntax error came from.
    last_macro: Option<Name>,
    /// How many messages there were before the parser's.
    first_message: usize,
}

/// A syntax error has been mended, and its part is to be parsed again.
struct Mended {
    /// What to report for it, unless that has been said already.
    error: Option<Diagnostic>,
}

impl<'a> Reader<'a> {
    pub fn new(
        input: &'a Preprocessed,
        sources: &'a Sources,
        names: &Names,
        diagnostics: &mut Diagnostics,
    ) -> Reader<'a> {
        let (keywords, type_names) = classify(input, names, diagnostics);
        Reader {
            input,
            sources,
            tokens: Cow::Borrowed(&input.tokens),
            keywords,
            type_names,
            depth: Depth::Shallow,
            next: Some(0),
            last_error: None,
            damage: Vec::new(),
            last_fault: None,
            last_macro: None,
            first_message: diagnostics.iter().len(),
        }
    }

    pub fn directives(&self) -> &'a Directives {
        &self.input.directives
    }

    /// For sizing what is built from the shader. Past a point the guess may cost more memory than there is.
    pub fn token_count(&self) -> usize {
        self.tokens.len().min(1 << 21)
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
        let Some(start) = self.next else { return false };
        if diagnostics.is_full() {
            return false;
        }
        loop {
            let reported = diagnostics.iter().len();
            tree.clear();
            let mut parser =
                Parser::new(self.input, &self.tokens, &self.keywords, &self.type_names, names, diagnostics, tree);
            parser.at = start;
            parser.deepest = self.depth.limit();
            parser.last_error = self.last_error;
            parser.items(start + PART);
            let next = (parser.kind() != TokenKind::End).then_some(parser.at);
            if next.is_none() && self.damage.is_empty() {
                parser.require_stage();
            }
            let Parser { too_deep, last_error, faults, .. } = parser;
            if too_deep && let Some(deeper) = self.depth.deeper() {
                self.depth = deeper;
                diagnostics.truncate(reported);
                return false;
            }
            let Some(Mended { error }) = self.mend_first(faults, names, diagnostics) else {
                self.next = next;
                self.last_error = last_error;
                return true;
            };
            diagnostics.truncate(reported);
            if let Some(error) = error {
                diagnostics.push(error);
            }
        }
    }

    /// Mends the first new error that can be mended.
    fn mend_first(&mut self, faults: Vec<Fault>, names: &Names, diagnostics: &Diagnostics) -> Option<Mended> {
        let last = self.last_fault;
        let earlier = &diagnostics.iter().as_slice()[..self.first_message];
        for fault in
            faults.iter().filter(|fault| Some(fault.at) > last).take(MOST_REPAIRS.saturating_sub(self.damage.len()))
        {
            if let Some(error) = self.keywords.take_as_name(&self.tokens, fault.at, &self.type_names, self.input, names)
            {
                return Some(Mended { error: Some(error) });
            }
            let sources = self.sources;
            let mender = Mender {
                input: self.input,
                tokens: &self.tokens,
                keywords: &self.keywords,
                type_names: &self.type_names,
                names,
                sources,
                earlier,
                deepest: self.depth.limit(),
            };
            let Some(repair) = mender.mend(fault) else {
                self.damage.push(mender.skipped(fault));
                self.last_fault = Some(fault.at);
                continue;
            };
            // A wrong macro is wrong at each use.
            let span = fault.error.span;
            let source = sources.expansion(fault.error.span).map(|it| it.name);
            let is_beside = |it: &Diagnostic| {
                it.severity == Severity::Error
                    && it.span.position().abs_diff(span.position()) < 3
                    && sources.line(it.span) == sources.line(span)
            };
            let is_said = self.damage.iter().any(|damage| damage.touches(span, sources))
                || source.is_some() && std::mem::replace(&mut self.last_macro, source) == source
                || earlier.iter().any(is_beside);
            repair.change.apply(self.tokens.to_mut(), 0);
            self.damage.push(repair.damage);
            return Some(Mended { error: if is_said { None } else { Some(repair.error) } });
        }
        None
    }

    /// Takes back the errors of the analysis that follow from syntax errors.
    pub fn drop_consequences(&mut self, diagnostics: &mut Diagnostics) {
        if self.damage.is_empty() {
            return;
        }
        let tokens = &self.input.tokens;
        let sources = self.sources;
        diagnostics.retain_since(self.first_message, |error| {
            matches!(error.code, Code::Syntax | Code::LimitExceeded)
                || !self.damage.iter_mut().any(|damage| damage.explains(error, tokens, sources))
        });
    }
}
