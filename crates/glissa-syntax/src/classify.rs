//! Tells keywords from names, each at its own position, and reports reserved words.

use glissa_language::{BasicType, Extension};
use glissa_preprocess::{Preprocessed, Token, TokenKind};
use glissa_source::{Diagnostic, Diagnostics, Name, Names};
use rustc_hash::FxHashSet;

use crate::keywords::{self, Keyword, Status};

/// What a name is, as far as that is the same throughout the shader.
#[derive(Clone, Copy)]
enum Word {
    Unseen,
    Name,
    Keyword(Keyword),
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
    let mut output = Classified { keywords: vec![None; input.tokens.len()], type_names: FxHashSet::default() };
    for (index, pair) in input.tokens.windows(2).enumerate() {
        let (token, next) = (pair[0], pair[1]);
        if token.kind != TokenKind::Identifier {
            continue;
        }
        let word = &mut words[token.name().index()];
        if let Word::Unseen = word {
            let text = names.text(token.name());
            *word = match keywords::keyword(text, environment) {
                Some((keyword, rule)) if rule.is_settled(environment) => Word::Keyword(keyword),
                None if !keywords::is_reserved(text, environment) => Word::Name,
                _ => Word::Unsettled,
            };
        }
        let keyword = match *word {
            Word::Keyword(keyword) => Some(keyword),
            Word::Unsettled if !output.type_names.contains(&token.name()) => {
                unsettled(token, next, input, names, diagnostics)
            }
            _ => None,
        };
        output.keywords[index] = keyword;
        let after_buffer = || {
            index > 0 && output.keywords[index - 1] == Some(Keyword::Qualifier(glissa_language::QualifierWord::Buffer))
        };
        if keyword.is_none()
            && (next.kind == TokenKind::LeftBrace || next.kind == TokenKind::Semicolon && after_buffer())
        {
            output.type_names.insert(token.name());
        }
    }
    output
}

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
