//! The shorthand that reports a problem. The codes are in `glissa-source/src/code.rs`.

/// `problem!(Code, span, "format", arguments)` makes a diagnostic that can take labels and help.
macro_rules! problem {
    ($code:ident, $span:expr, $($message:tt)*) => {
        glissa_source::Diagnostic::new(glissa_source::Code::$code, $span, format!($($message)*))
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
