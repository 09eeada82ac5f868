//! Reads the tokens between a macro's parentheses.

use proc_macro::{Delimiter, Span, TokenStream, TokenTree};

use crate::Problem;

/// The value of a string literal.
pub struct Text {
    pub value: String,
    pub span: Span,
}

/// `"path" , name = "value" , …`
pub fn parse(input: TokenStream) -> Result<(Text, Vec<(String, Text)>), Problem> {
    let tokens: Vec<TokenTree> = input.into_iter().collect();
    let is = |token: &TokenTree, wanted: char| matches!(token, TokenTree::Punct(punct) if *punct == wanted);
    let mut arguments = tokens.split(|token| is(token, ',')).filter(|argument| !argument.is_empty());
    let Some([path]) = arguments.next() else {
        return Err((Span::call_site(), "expected the path of a shader".into()));
    };
    let option = |argument: &[TokenTree]| match argument {
        [TokenTree::Ident(name), equals, value] if is(equals, '=') => Ok((name.to_string(), text(value)?)),
        _ => Err((argument[0].span(), "expected `name = \"value\"`".into())),
    };
    Ok((text(path)?, arguments.map(option).collect::<Result<_, _>>()?))
}

fn text(token: &TokenTree) -> Result<Text, Problem> {
    // What another macro passes on comes in an invisible group.
    if let TokenTree::Group(group) = token
        && let (Delimiter::None, [inner]) = (group.delimiter(), &group.stream().into_iter().collect::<Vec<_>>()[..])
    {
        return text(inner);
    }
    match litrs::StringLit::parse(token.to_string()) {
        Ok(literal) => Ok(Text { value: literal.value().into(), span: token.span() }),
        Err(_) => Err((token.span(), "expected a string literal".into())),
    }
}
