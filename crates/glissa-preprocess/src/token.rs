//! Tokens, as the preprocessor passes them around and as it hands them on.

use glissa_source::{Name, Span};

macro_rules! token_kinds {
    ($($variant:ident $text:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum TokenKind {
            End,
            Identifier,
            /// A number or string, once it has its value.
            Literal,
            Number,
            String,
            /// What `__FILE__` gives in preprocessed text, when files have names.
            FileName,
            /// The end of a directive.
            Newline,
            /// Bytes that begin no token.
            Stray,
            /// In the body of a macro.
            Parameter,
            LineComment,
            BlockComment,
            $($variant),*
        }

        impl TokenKind {
            pub(crate) fn is_punctuator(self) -> bool {
                matches!(self, $(TokenKind::$variant)|*)
            }
            /// How a punctuator is written. Empty for the other kinds.
            pub fn spelling(self) -> &'static str {
                match self {
                    $(TokenKind::$variant => $text,)*
                    _ => "",
                }
            }
        }
    };
}

token_kinds! {
    LeftParen "(" RightParen ")" LeftBracket "[" RightBracket "]" LeftBrace "{" RightBrace "}"
    Dot "." Ellipsis "..." Comma "," Colon ":" Semicolon ";" Question "?" Hash "#" HashHash "##"
    Plus "+" Minus "-" Star "*" Slash "/" Percent "%" Bang "!" Tilde "~" Increment "++" Decrement "--"
    Less "<" Greater ">" LessEqual "<=" GreaterEqual ">=" EqualEqual "==" NotEqual "!="
    ShiftLeft "<<" ShiftRight ">>" Ampersand "&" Caret "^" Bar "|" AndAnd "&&" XorXor "^^" OrOr "||"
    Equal "=" PlusEqual "+=" MinusEqual "-=" StarEqual "*=" SlashEqual "/=" PercentEqual "%="
    ShiftLeftEqual "<<=" ShiftRightEqual ">>=" AmpersandEqual "&=" CaretEqual "^=" BarEqual "|="
}

/// A token for the parser: an identifier, a literal, a punctuator or the end.
#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub(crate) value: u32,
    pub(crate) position: u32,
}

impl Token {
    pub fn span(self) -> Span {
        Span::at(self.position)
    }

    /// A token that was never written, in this one's place. If it is an identifier, its name is empty.
    pub fn stand_in(self, kind: TokenKind) -> Token {
        Token { kind, value: 0, ..self }
    }

    /// The name of an identifier.
    pub fn name(self) -> Name {
        Name::from_index(self.value as usize)
    }

    /// The index of a literal in [`crate::Preprocessed::literals`].
    pub fn literal(self) -> usize {
        self.value as usize
    }
}

/// A token before macro expansion is over.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lexeme {
    pub kind: TokenKind,
    pub after_space: bool,
    pub origin: Origin,
    /// It names a macro that was being expanded when it was read, so it is never replaced.
    pub frozen: bool,
    /// The spelling of an identifier, number, string (without quotes) or stray bytes; the index of a parameter.
    pub name: Name,
    /// The offset in the current file, unless it comes from a macro.
    pub start: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    StartOfLine,
    WithinLine,
    Macro,
    /// From a macro's argument, after that was expanded.
    Argument,
}

impl Origin {
    pub fn is_written(self) -> bool {
        matches!(self, Origin::StartOfLine | Origin::WithinLine)
    }
}

impl Lexeme {
    pub const END: Lexeme = Lexeme::made(TokenKind::End, Name::EMPTY);

    pub const fn made(kind: TokenKind, name: Name) -> Lexeme {
        Lexeme { kind, after_space: false, origin: Origin::Macro, frozen: false, name, start: 0 }
    }

    pub fn ends_line(self) -> bool {
        matches!(self.kind, TokenKind::Newline | TokenKind::End)
    }
}
