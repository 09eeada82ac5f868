//! The words that the language gives a shader of one version and stage, with its extensions.

use glissa_language::{BasicType, BuiltinType, BuiltinVariable, Format, QualifierWord, Scalar};
use glissa_syntax::WordStatus;

use crate::analysis::Analysis;

pub const DIRECTIVES: &str = "define undef if ifdef ifndef elif else endif include extension version pragma error line";
pub const BEHAVIORS: &str = "require enable warn disable";

/// Those that no table lists. Like all others, each is offered only if the parser takes it.
const KEYWORDS: &str = "if else for while do switch case default return break continue discard struct true false layout \
    precision lowp mediump highp void demote terminateInvocation terminateRayEXT ignoreIntersectionEXT atomic_uint sampler \
    samplerShadow accelerationStructureEXT rayQueryEXT hitObjectEXT coopmat subpassInput subpassInputMS";
const IMAGE_SHAPES: &str = "1D 2D 3D Cube 2DRect Buffer 1DArray 2DArray CubeArray 2DMS 2DMSArray";

pub fn keywords(analysis: &Analysis) -> Vec<String> {
    let mut types: Vec<_> = Scalar::all().map(BasicType::Scalar).collect();
    for (scalar, size) in Scalar::all().flat_map(|scalar| (2..=4).map(move |size| (scalar, size))) {
        types.push(BasicType::Vector(scalar, size));
        types.extend((2..=4).map(|rows| BasicType::Matrix(scalar, size, rows)));
    }
    let mut words: Vec<_> = types.iter().map(BasicType::to_string).collect();
    for kind in ["sampler", "texture", "image"] {
        for shape in IMAGE_SHAPES.split(' ') {
            words.extend(["", "i", "u"].map(|prefix| format!("{prefix}{kind}{shape}")));
            words.push(format!("{kind}{shape}Shadow"));
        }
    }
    words
        .extend(KEYWORDS.split_whitespace().chain(QualifierWord::ALL.iter().map(|word| word.name())).map(String::from));
    let directives = &analysis.recording.input.directives;
    words.retain(|word| {
        glissa_syntax::word_status(word, analysis.environment(), directives.extensions.at(directives.end))
            == WordStatus::Keyword
    });
    words
}

pub fn functions(analysis: &Analysis) -> impl Iterator<Item = &'static str> {
    let env = analysis.environment();
    let on = analysis.extensions();
    glissa_builtins::names(env)
        .filter(move |name| glissa_builtins::find(name, env).is_some_and(|it| it.is_allowed(env, on)))
}

pub fn variables(analysis: &Analysis) -> impl Iterator<Item = &'static BuiltinVariable> {
    let named = |row: &'static BuiltinVariable| match row.ty() {
        BuiltinType::Block { members, has_instance: false, .. } => members,
        _ => std::slice::from_ref(row),
    };
    let rows = BuiltinVariable::all(analysis.environment()).flat_map(named);
    rows.filter(|row| row.is_visible(analysis.environment()) && analysis.allows(row.extensions()))
}

pub fn layout_names(analysis: &Analysis) -> impl Iterator<Item = &'static str> {
    glissa_sema::layout_names(analysis.environment().stage, analysis.extensions())
        .chain(Format::all().map(Format::name))
}

/// Shortest first. A component is repeated only in `xyzw` and `rgba`, or the list would be too long to help.
pub fn swizzles(size: usize) -> Vec<String> {
    let mut all = Vec::new();
    for letters in ["xyzw", "rgba", "stpq"] {
        let mut longest = vec![String::new()];
        for _ in 0..4 {
            let longer = longest.iter().flat_map(|start| {
                let next = letters[..size].chars().filter(|&letter| letters != "stpq" || !start.contains(letter));
                next.map(move |letter| format!("{start}{letter}"))
            });
            longest = longer.collect();
            all.extend(longest.iter().cloned());
        }
    }
    all.sort_by_cached_key(|swizzle| swizzle.len() as u32);
    all
}
