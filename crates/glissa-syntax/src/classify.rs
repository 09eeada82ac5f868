//! Tells keywords from names, each at its own position, and reports reserved words.

use glissa_language::{BasicType, Environment, Extension, QualifierWord};
use glissa_preprocess::{Preprocessed, Token, TokenKind};
use glissa_source::{Diagnostic, Diagnostics, Name, Names};
use rustc_hash::FxHashSet;

use crate::keywords::{self, Keyword, Status};

/// What a name is, as far as that is the same throughout the shader.
#[derive(Clone, Copy)]
enum Word {
    Unseen,
    /// A keyword, or else a name.
    Settled(Option<Keyword>),
    /// It depends on the extensions, or it is an error.
    Unsettled,
}

pub struct Classified {
    /// For each token.
    pub keywords: Vec<Option<Keyword>>,
    /// The names that a structure or block has, in any scope.
    pub type_names: FxHashSet<Name>,
}

pub fn classify(input: &Preprocessed, names: &Names, diagnostics: &mut Diagnostics) -> Classified {
    let environment = &input.directives.environment;
    let mut words = vec![Word::Unseen; names.count()];
    words[Name::EMPTY.index()] = Word::Settled(None);
    let (tokens, mut type_names) = (&input.tokens[..], FxHashSet::default());
    let mut keywords: Vec<Option<Keyword>> = vec![None; tokens.len()];
    for (index, (&token, &next)) in tokens.iter().zip(&tokens[1..]).enumerate() {
        // Other tokens go by the empty name, which spares a branch that cannot be predicted.
        let is_word = token.kind == TokenKind::Identifier;
        let name = std::hint::select_unpredictable(is_word, token.name(), Name::EMPTY);
        let word = &mut words[name.index()];
        if let Word::Unseen = word {
            *word = first_sight(names.text(name), environment);
        }
        keywords[index] = match *word {
            Word::Settled(keyword) => keyword,
            _ if type_names.contains(&name) => None,
            _ => unsettled(token, next, input, names, diagnostics),
        };
        let after_buffer = matches!(keywords[index.saturating_sub(1)], Some(Keyword::Qualifier(QualifierWord::Buffer)));
        if (next.kind == TokenKind::LeftBrace || after_buffer && next.kind == TokenKind::Semicolon)
            && is_word
            && keywords[index].is_none()
        {
            type_names.insert(name);
        }
    }
    Classified { keywords, type_names }
}

#[inline(never)]
fn first_sight(text: &str, environment: &Environment) -> Word {
    match keywords::keyword(text, environment) {
        Some((keyword, rule)) if rule.is_settled(environment) => Word::Settled(Some(keyword)),
        None if !keywords::is_reserved(text, environment) => Word::Settled(None),
        _ => Word::Unsettled,
    }
}

#[cold]
fn unsettled(
    token: Token,
    next: Token,
    input: &Preprocessed,
    names: &Names,
    diagnostics: &mut Diagnostics,
) -> Option<Keyword> {
    let (text, span) = (names.text(token.name()), token.span());
    let environment = &input.directives.environment;
    let state = input.directives.extensions.at(span);
    let Some((keyword, rule)) = keywords::keyword(text, environment) else {
        if !(matches!(text, "inline" | "noinline") && state.on.contains(Extension::EXT_function_control_attributes)) {
            diagnostics.push(Diagnostic::error("reserved-word", span, format!("`{text}` is a reserved word")));
        }
        return None;
    };
    match rule.status(environment, state) {
        // glslang does not warn of these.
        Status::Keyword if matches!(keyword, Keyword::Type(BasicType::Opaque(_) | BasicType::Sampler(_))) => {}
        Status::Keyword => rule.warning(environment, state, span, text).into_iter().for_each(|it| diagnostics.push(it)),
        // No name is ever followed by a word, so `float16_t x` can only be meant as a declaration.
        Status::Name if next.kind != TokenKind::Identifier => return None,
        Status::Name => diagnostics.push(rule.refusal(environment, span, text)),
        Status::Reserved => {
            diagnostics.push(rule.refusal(environment, span, text).note("the word is reserved in this version"))
        }
    }
    Some(keyword)
}
