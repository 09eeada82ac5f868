//! Tells keywords from names, each at its own position, and reports reserved words.

use glissa_language::{BasicType, Environment, Extension, QualifierWord};
use glissa_preprocess::{Preprocessed, Token, TokenKind};
use glissa_source::{Code, Diagnostic, Diagnostics, Edit, Name, Names, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::keywords::{self, Keyword, WordStatus};

/// What a name is, as far as that is the same throughout the shader.
#[derive(Clone, Copy)]
enum Word {
    /// A keyword, or else a name.
    Fixed(Option<Keyword>),
    /// It depends on the extensions, or it is an error.
    Conditional,
}

pub struct Keywords {
    /// By name.
    words: Vec<Word>,
    /// The conditional words that are keywords, by the span of their token.
    found: FxHashMap<Span, Keyword>,
}

impl Keywords {
    #[inline]
    pub fn of(&self, token: Token) -> Option<Keyword> {
        if token.kind != TokenKind::Identifier {
            return None;
        }
        match self.words[token.name().index()] {
            Word::Fixed(keyword) => keyword,
            Word::Conditional => self.found_at(token.span()),
        }
    }

    #[inline(never)]
    fn found_at(&self, span: Span) -> Option<Keyword> {
        self.found.get(&span).copied()
    }

    /// For a syntax error at the token `at`: if that is a keyword which the shader declares as a name, as it could in
    /// another version or outside Vulkan, gives the error for it. The word then counts as that name, so that its uses
    /// cause no more errors.
    #[cold]
    pub fn take_as_name(
        &mut self,
        tokens: &[Token],
        at: usize,
        type_names: &FxHashSet<Name>,
        input: &Preprocessed,
        names: &Names,
    ) -> Option<Diagnostic> {
        use TokenKind::*;
        let &[before, token, after] = tokens.get(at.checked_sub(1)?..)?.first_chunk()?;
        let keyword = self.of(token)?;
        let follows_type = matches!(self.of(before), Some(Keyword::Type(_)))
            || before.kind == Identifier && type_names.contains(&before.name());
        let ends_name = matches!(after.kind, Comma | Semicolon | Equal | LeftParen | RightParen | LeftBracket);
        if !follows_type || !ends_name {
            return None;
        }
        let word = names.text(token.name());
        let environment = &input.directives.environment;
        let (_, rule) = keywords::keyword(word, environment)?;
        let reason = rule.why_keyword(keyword, environment)?;

        // It stays a keyword before another word, as in `uniform sampler linear;`.
        self.words[token.name().index()] = Word::Conditional;
        for (each, next) in tokens.iter().zip(&tokens[1..]) {
            if each.kind != Identifier || each.name() != token.name() {
                continue;
            }
            if next.kind == Identifier {
                self.found.insert(each.span(), keyword);
            } else {
                self.found.remove(&each.span());
            }
        }
        let message = format!("`{word}` is a keyword {reason}, so it cannot be a name here");
        Some(Diagnostic::new(Code::Syntax, token.span(), message).help("rename it, here and where it is used"))
    }
}

/// Also gives the names that a structure or block has, in any scope.
pub fn classify(input: &Preprocessed, names: &Names, diagnostics: &mut Diagnostics) -> (Keywords, FxHashSet<Name>) {
    let tokens = &input.tokens[..];
    let environment = &input.directives.environment;
    let words = words_by_name(tokens, names, environment);
    let has_conditional = words.iter().any(|word| matches!(word, Word::Conditional));
    let mut keywords = Keywords { words, found: FxHashMap::default() };
    let mut type_names = FxHashSet::default();
    for (index, (&token, &next)) in tokens.iter().zip(&tokens[1..]).enumerate() {
        if has_conditional
            && token.kind == TokenKind::Identifier
            && matches!(keywords.words[token.name().index()], Word::Conditional)
            && !type_names.contains(&token.name())
        {
            keywords
                .found
                .extend(conditional(token, next, input, names, diagnostics).map(|keyword| (token.span(), keyword)));
        }
        if !matches!(next.kind, TokenKind::LeftBrace | TokenKind::Semicolon) || token.kind != TokenKind::Identifier {
            continue;
        }
        let is_buffer =
            |index: usize| matches!(keywords.of(tokens[index]), Some(Keyword::Qualifier(QualifierWord::Buffer)));
        if (next.kind == TokenKind::LeftBrace || index > 0 && is_buffer(index - 1)) && keywords.of(token).is_none() {
            type_names.insert(token.name());
        }
    }
    (keywords, type_names)
}

fn words_by_name(tokens: &[Token], names: &Names, environment: &Environment) -> Vec<Word> {
    if names.count() <= tokens.len() {
        return (0..names.count()).map(|index| word(names.text(Name::from_index(index)), environment)).collect();
    }
    // The names are those of all shaders so far, and to look each up again would be quadratic in their number.
    let mut words = vec![Word::Fixed(None); names.count()];
    for token in tokens.iter().filter(|token| token.kind == TokenKind::Identifier) {
        words[token.name().index()] = word(names.text(token.name()), environment);
    }
    words
}

fn word(text: &str, environment: &Environment) -> Word {
    match keywords::keyword(text, environment) {
        Some((keyword, rule)) if rule.is_unconditional(environment) => Word::Fixed(Some(keyword)),
        None if !keywords::is_reserved(text, environment) => Word::Fixed(None),
        _ => Word::Conditional,
    }
}

#[cold]
fn conditional(
    token: Token,
    next: Token,
    input: &Preprocessed,
    names: &Names,
    diagnostics: &mut Diagnostics,
) -> Option<Keyword> {
    let text = names.text(token.name());
    let span = token.span();
    let environment = &input.directives.environment;
    let state = input.directives.extensions.at(span);
    let Some((keyword, rule)) = keywords::keyword(text, environment) else {
        if !(matches!(text, "inline" | "noinline") && state.on.contains(Extension::EXT_function_control_attributes)) {
            let error = Diagnostic::new(Code::ReservedWord, span, format!("`{text}` is a reserved word"));
            diagnostics.push(match text {
                "static" | "inline" | "extern" if next.kind == TokenKind::Identifier => {
                    error.help(format!("GLSL has no `{text}`: leave it out")).edit(Edit::Replace(span, String::new()))
                }
                _ => error,
            });
        }
        return None;
    };
    match rule.status(environment, state) {
        // glslang does not warn of these.
        WordStatus::Keyword if matches!(keyword, Keyword::Type(BasicType::Opaque(_) | BasicType::Sampler(_))) => {}
        WordStatus::Keyword => {
            if let Some(warning) = rule.warning(environment, state, span, text) {
                diagnostics.push(warning);
            }
        }
        // No name is ever followed by a word, so `float16_t x` can only be meant as a declaration.
        WordStatus::Name if next.kind != TokenKind::Identifier => return None,
        WordStatus::Name => diagnostics.push(rule.refusal(environment, span, text)),
        WordStatus::Reserved => {
            diagnostics.push(rule.refusal(environment, span, text).note("the word is reserved in this version"))
        }
    }
    Some(keyword)
}
