//! Every kind of problem that any phase reports: its stable name, its level, and what the options for warnings do to it.

use crate::Severity;

/// What the options "no warnings" and "warnings are errors" do to a code's warnings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WarningPolicy {
    /// The one drops them, and the other makes them errors.
    Usual,
    /// They never become errors. glslang lacks these warnings, and no build that works with it may break.
    NeverPromoted,
    /// They are never dropped, as in glslang: the shader itself asked for them, with `#extension … : warn`.
    NeverSilenced,
}

macro_rules! codes {
    ($($variant:ident $name:literal $severity:ident $policy:ident,)*) => {
        /// A kind of problem.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Code {
            $($variant),*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant),*];

            /// The name that tools see, in kebab case. It does not change between releases.
            pub fn name(self) -> &'static str {
                match self {
                    $(Code::$variant => $name),*
                }
            }

            /// The level of a diagnostic with this code, unless the rule that reports it gives another.
            pub fn default_severity(self) -> Severity {
                match self {
                    $(Code::$variant => Severity::$severity),*
                }
            }

            pub fn warning_policy(self) -> WarningPolicy {
                match self {
                    $(Code::$variant => WarningPolicy::$policy),*
                }
            }
        }
    };
}

// A row is the variant, its name, its default severity and its warning policy.
codes! {
    // Any phase
    Internal "internal" Error Usual,
    LimitExceeded "limit-exceeded" Error Usual,
    Unavailable "unavailable" Error Usual,
    InvalidModule "invalid-module" Warning NeverPromoted,
    NotInWebGpu "not-in-webgpu" Error Usual,

    // Reading and preprocessing
    Encoding "encoding" Error Usual,
    StrayCharacter "stray-character" Error Usual,
    UnterminatedComment "unterminated-comment" Error Usual,
    UnterminatedString "unterminated-string" Error Usual,
    TokenTooLong "token-too-long" Error Usual,
    BadLiteral "bad-literal" Error Usual,
    CommentContinuation "comment-continuation" Error Usual,
    Version "version" Error Usual,
    UnknownDirective "unknown-directive" Error Usual,
    MisplacedDirective "misplaced-directive" Error Usual,
    DirectiveSyntax "directive-syntax" Error Usual,
    DirectiveExpression "directive-expression" Error Usual,
    UnbalancedConditional "unbalanced-conditional" Error Usual,
    ErrorDirective "error-directive" Error Usual,
    MacroSyntax "macro-syntax" Error Usual,
    MacroArguments "macro-arguments" Error Usual,
    MacroPaste "macro-paste" Error Usual,
    MacroRedefined "macro-redefined" Error Usual,
    ReservedMacro "reserved-macro" Error Usual,
    UnknownExtension "unknown-extension" Error Usual,
    ExtensionAll "extension-all" Error Usual,
    ExtensionUsed "extension-used" Warning NeverSilenced,
    IncludeFailed "include-failed" Error Usual,
    PragmaSyntax "pragma-syntax" Error Usual,
    PragmaOnce "pragma-once" Warning Usual,
    ShaderStage "shader-stage" Error Usual,

    // Syntax
    Syntax "syntax" Error Usual,
    ReservedWord "reserved-word" Error Usual,

    // Analysis
    Undeclared "undeclared-name" Error Usual,
    Redefinition "redefinition" Error Usual,
    ReservedName "reserved-name" Error Usual,
    WrongKindOfName "wrong-kind-of-name" Error Usual,
    Deprecated "deprecated" Error Usual,
    WrongStage "wrong-stage" Error Usual,
    WrongTarget "wrong-target" Error Usual,
    TypeMismatch "type-mismatch" Error Usual,
    BadOperands "bad-operands" Error Usual,
    BadIndex "bad-index" Error Usual,
    NoSuchMember "no-such-member" Error Usual,
    BadSwizzle "bad-swizzle" Error Usual,
    BadMethod "bad-method" Error Usual,
    NotAssignable "not-assignable" Error Usual,
    NotReadable "not-readable" Error Usual,
    NotConstant "not-constant" Error Usual,
    BadConstructor "bad-constructor" Error Usual,
    NoOverload "no-overload" Error Usual,
    AmbiguousCall "ambiguous-call" Error Usual,
    BadArgument "bad-argument" Error Usual,
    MisplacedCall "misplaced-call" Error Usual,
    BadArraySize "bad-array-size" Error Usual,
    BadInitializer "bad-initializer" Error Usual,
    BadType "bad-type" Error Usual,
    BadTypeParameter "bad-type-parameter" Error Usual,
    BadQualifier "bad-qualifier" Error Usual,
    BadPrecision "bad-precision" Error Usual,
    BadInterface "bad-interface" Error Usual,
    UnknownLayout "unknown-layout" Error Usual,
    BadLayout "bad-layout" Error Usual,
    MissingLayout "missing-layout" Error Usual,
    LayoutConflict "layout-conflict" Error Usual,
    Overlap "overlap" Error Usual,
    BadBlock "bad-block" Error Usual,
    BadRedeclaration "bad-redeclaration" Error Usual,
    BadFunction "bad-function" Error Usual,
    BadReturn "bad-return" Error Usual,
    BadSwitch "bad-switch" Error Usual,
    MisplacedJump "misplaced-jump" Error Usual,
    BadAttribute "bad-attribute" Error Usual,
    BadIntrinsic "bad-intrinsic" Error Usual,
    RestrictedLoop "restricted-loop" Error Usual,
    NoEffect "no-effect" Warning Usual,
    SpecializedSize "specialized-size" Warning NeverPromoted,
    Ignored "ignored" Warning NeverPromoted,

    // Bug checks
    Uninitialized "uninitialized" Warning Usual,
    MaybeUninitialized "maybe-uninitialized" Warning Usual,
    MissingReturn "missing-return" Warning Usual,
    UnwrittenParameter "unwritten-parameter" Warning Usual,
    UnwrittenOutput "unwritten-output" Warning Usual,
    DivergentBarrier "divergent-barrier" Warning Usual,
    DivergentDerivative "divergent-derivative" Warning Usual,
    MissingNonuniform "missing-nonuniform" Warning Usual,
    DivisionByZero "division-by-zero" Warning Usual,
    ShiftOverflow "shift-overflow" Warning Usual,
    MathDomain "math-domain" Warning Usual,
    ReversedBounds "reversed-bounds" Warning Usual,
    IntegerDivision "integer-division" Warning Usual,
    MissingConstructor "missing-constructor" Warning Usual,
    UnusedResult "unused-result" Warning Usual,
    UnusedComparison "unused-comparison" Warning Usual,
    EmptyBody "empty-body" Warning Usual,
    UnsignedComparison "unsigned-comparison" Warning Usual,
    BindingConflict "binding-conflict" Warning Usual,
    UnusedVariable "unused-variable" Warning Usual,
    UnusedParameter "unused-parameter" Warning Usual,
    UnusedFunction "unused-function" Warning Usual,
    UnreachableCode "unreachable-code" Warning Usual,
    Shadow "shadow" Warning Usual,
    ImplicitFallthrough "implicit-fallthrough" Warning Usual,
    Padding "padding" Warning Usual,

    // Linking
    MissingEntryPoint "missing-entry-point" Error Usual,
    MissingBody "missing-body" Error Usual,
    DefinedTwice "defined-twice" Error Usual,
    Recursion "recursion" Error Usual,
    SeveralUnits "several-units" Error Usual,
    LinkMismatch "link-mismatch" Error Usual,
    InstanceNames "instance-names" Warning Usual,
    MissingOutput "missing-output" Error Usual,
    RivalOutputs "rival-outputs" Error Usual,
    MoreThanOne "more-than-one" Error Usual,
    SharedBlocks "shared-blocks" Error Usual,
    XfbStride "xfb-stride" Error Usual,
    MissingLocation "missing-location" Error Usual,
    BindingRange "binding-range" Error Usual,

    // Lowering and assembling
    NotInSpirv "not-in-spirv" Error Usual,
    TooManyIds "too-many-ids" Error Usual,
    InstructionTooLong "instruction-too-long" Error Usual,
    DeepControlFlow "deep-control-flow" Warning NeverPromoted,
    Assembly "assembly" Error Usual,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_codes_have_one_name() {
        let names: std::collections::HashSet<&str> = Code::ALL.iter().map(|code| code.name()).collect();
        assert_eq!(names.len(), Code::ALL.len());
    }
}
