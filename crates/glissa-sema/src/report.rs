//! The stable code of each kind of problem, and the shorthand that reports one.

macro_rules! codes {
    ($($variant:ident $text:literal,)*) => {
        #[derive(Clone, Copy)]
        pub(crate) enum Code {
            $($variant),*
        }

        /// The code of every diagnostic that analysis can give.
        pub const CODES: &[&str] = &[$($text),*];
    };
}

codes! {
    Undeclared "undeclared-name",
    Redefinition "redefinition",
    ReservedName "reserved-name",
    WrongKindOfName "wrong-kind-of-name",
    Unavailable "unavailable",
    Deprecated "deprecated",
    WrongStage "wrong-stage",
    WrongTarget "wrong-target",
    TypeMismatch "type-mismatch",
    BadOperands "bad-operands",
    BadIndex "bad-index",
    NoSuchMember "no-such-member",
    BadSwizzle "bad-swizzle",
    BadMethod "bad-method",
    NotAssignable "not-assignable",
    NotReadable "not-readable",
    NotConstant "not-constant",
    BadConstructor "bad-constructor",
    NoOverload "no-overload",
    AmbiguousCall "ambiguous-call",
    BadArgument "bad-argument",
    MisplacedCall "misplaced-call",
    BadArraySize "bad-array-size",
    BadInitializer "bad-initializer",
    BadType "bad-type",
    BadTypeParameter "bad-type-parameter",
    BadQualifier "bad-qualifier",
    BadPrecision "bad-precision",
    BadInterface "bad-interface",
    UnknownLayout "unknown-layout",
    BadLayout "bad-layout",
    MissingLayout "missing-layout",
    LayoutConflict "layout-conflict",
    Overlap "overlap",
    BadBlock "bad-block",
    BadRedeclaration "bad-redeclaration",
    BadFunction "bad-function",
    BadReturn "bad-return",
    BadSwitch "bad-switch",
    MisplacedJump "misplaced-jump",
    BadAttribute "bad-attribute",
    BadIntrinsic "bad-intrinsic",
    RestrictedLoop "restricted-loop",
    LimitExceeded "limit-exceeded",
    NoEffect "no-effect",
    SpecializedSize "specialized-size",
    Ignored "ignored",
}

impl Code {
    pub(crate) fn text(self) -> &'static str {
        CODES[self as usize]
    }
}

/// `problem!(Code, span, "format", arguments)` makes an error that can take labels and help.
macro_rules! problem {
    ($code:ident, $span:expr, $($message:tt)*) => {
        glissa_source::Diagnostic::error($crate::report::Code::$code.text(), $span, format!($($message)*))
    };
}

/// `error!(cx, Code, span, "format", arguments)` reports an error.
macro_rules! error {
    ($cx:expr, $($problem:tt)*) => {{
        let problem = problem!($($problem)*);
        $cx.report(problem)
    }};
}

/// Like `error!`, for a warning.
macro_rules! warning {
    ($cx:expr, $($problem:tt)*) => {{
        let problem = problem!($($problem)*);
        $cx.warn(problem)
    }};
}

/// Reports each rule whose condition holds: `rules!(cx, Code, span; broken => "format"; …)`.
macro_rules! rules {
    ($cx:expr, $code:ident, $span:expr; $($broken:expr => $message:literal $(, $argument:expr)*;)*) => {{
        $(let broken: bool = $broken;
        if broken {
            error!($cx, $code, $span, $message $(, $argument)*);
        })*
    }};
}
