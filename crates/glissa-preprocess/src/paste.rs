//! Puts arguments into a macro's body, with `#` and `##`.

use glissa_source::{Code, Diagnostic};

use crate::expand::Arguments;
use crate::preprocessor::Preprocessor;
use crate::token::{Lexeme, Origin};
use crate::{TokenKind, scan};

const LONGEST_RESULT: usize = 1024;

impl Preprocessor<'_> {
    pub(crate) fn substitute(&mut self, index: u32, arguments: &mut Arguments, output: &mut Vec<Lexeme>) {
        let mut at = 0;
        // Where the operand before the current one starts in `output`.
        let mut left_start = 0;
        let mut joining = false;
        while !self.truncated {
            let body = &self.macros.all[index as usize].body;
            let Some(&lexeme) = body.get(at) else { break };
            let next = body.get(at + 1).copied();
            at += 1;
            let start = output.len();
            match (lexeme.kind, next) {
                (TokenKind::HashHash, Some(_)) if left_start < start => {
                    joining = true;
                    continue;
                }
                (TokenKind::HashHash, _) => {
                    self.paste_error("`##` lacks an operand in this macro".into());
                    continue;
                }
                (TokenKind::Hash, Some(parameter)) => {
                    at += 1;
                    let (from, to) = self.expanded_argument(arguments, parameter.name);
                    output.push(self.stringify(&arguments.tokens[from..to]));
                }
                (TokenKind::Parameter, _) => {
                    // As in C, an operand of `##` is used as it was written. Any other argument is expanded first.
                    let is_pasted = joining || next.is_some_and(|next| next.kind == TokenKind::HashHash);
                    let (from, to) = if is_pasted {
                        arguments.written[lexeme.name.index()]
                    } else {
                        self.expanded_argument(arguments, lexeme.name)
                    };
                    let origin = |each: Lexeme| {
                        if is_pasted && each.origin != Origin::Argument { Origin::Macro } else { Origin::Argument }
                    };
                    output
                        .extend(arguments.tokens[from..to].iter().map(|&each| Lexeme { origin: origin(each), ..each }));
                    self.check_size(output.len());
                }
                _ => output.push(lexeme),
            }
            if let Some(first) = output.get_mut(start) {
                first.after_space = lexeme.after_space;
            }
            if std::mem::take(&mut joining) {
                self.join(output, start);
            } else {
                left_start = start;
            }
        }
    }

    #[inline(never)]
    fn stringify(&mut self, tokens: &[Lexeme]) -> Lexeme {
        let mut text = String::new();
        for &lexeme in tokens {
            if lexeme.after_space && !text.is_empty() {
                text.push(' ');
            }
            text.push_str(self.spelling(lexeme));
            if text.len() > LONGEST_RESULT {
                self.paste_error(format!("the result of `#` has more than {LONGEST_RESULT} characters"));
                break;
            }
        }
        Lexeme::made(TokenKind::String, self.names.intern(&text))
    }

    /// Joins `output[seam]` onto the token before it.
    #[inline(never)]
    fn join(&mut self, output: &mut Vec<Lexeme>, seam: usize) {
        let Some(&right) = output.get(seam) else { return };
        let left = output[seam - 1];
        // An argument such as `16vec2` is two tokens that were written as one word. Once it has passed through
        // another macro, glslang takes `e1 D` for one word too, and shaders rely on that.
        let is_word = |lexeme: &Lexeme| matches!(lexeme.kind, TokenKind::Identifier | TokenKind::Number);
        let glued = output[seam + 1..].iter().take_while(|next| {
            is_word(&right) && is_word(next) && (!next.after_space || next.origin == Origin::Argument)
        });
        let end = seam + 1 + glued.count();
        let text: String = output[seam - 1..end].iter().map(|&lexeme| self.spelling(lexeme)).collect();
        let (kind, length) = scan::token(text.as_bytes());
        let joined = if text.len() > LONGEST_RESULT {
            Err(format!("the result of `##` has more than {LONGEST_RESULT} characters"))
        } else if left.kind == TokenKind::Identifier && is_word(&right) {
            Ok(Lexeme::made(TokenKind::Identifier, self.names.intern(&text)))
        } else if left.kind == TokenKind::Identifier {
            // `prefix ## (x)` is common in C code, and means the two tokens.
            return;
        } else if left.kind.spelling().is_empty() {
            Err(format!("`##` can extend a name or an operator, but not `{}`", self.spelling(left)))
        } else if length == text.len() && !kind.spelling().is_empty() {
            Ok(Lexeme::made(kind, glissa_source::Name::EMPTY))
        } else {
            Err(format!("`##` gives `{text}`, which is not one token"))
        };
        match joined {
            Ok(joined) => output[seam - 1] = Lexeme { after_space: left.after_space, ..joined },
            Err(message) => self.paste_error(message),
        }
        output.drain(seam..end);
    }

    #[cold]
    #[inline(never)]
    fn paste_error(&mut self, message: String) {
        let span = self.mark_last(Lexeme::END);
        self.diagnostics.push(Diagnostic::new(Code::MacroPaste, span, message));
    }
}
