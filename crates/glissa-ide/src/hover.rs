//! What the name under the pointer is.

use std::path::Path;

use glissa_ir::{Flags, Qualifiers, Slot};
use glissa_language::{Builtin, BuiltinVariable, Extension};
use glissa_preprocess::{Literal, Token, TokenKind};
use glissa_sema::Entity;
use glissa_source::{Region, Span};

use crate::analysis::{Analysis, Symbol};
use crate::layouts::member_layouts;
use crate::reference;
use crate::text::is_word_byte;

const MOST_OVERLOADS: usize = 8;
const MOST_TOKENS: usize = 200;
const EXTENSION_PAGES: &str = "https://github.com/KhronosGroup/GLSL#readme";

pub struct Hover {
    /// The name that it is about.
    pub region: Region,
    pub markdown: String,
}

pub fn hover(analysis: &Analysis, path: &Path, offset: usize) -> Option<Hover> {
    let (region, symbol) = analysis.at(path, offset).next()?;
    let mut parts = match symbol {
        Symbol::Entity(Entity::Overloads(name)) if analysis.declaration(symbol).is_none() => {
            built_in_function(analysis, analysis.text(name), region)?
        }
        _ => vec![code(&declaration(analysis, symbol))],
    };
    parts.extend(facts(analysis, symbol, region));
    if analysis.name(symbol).is_some()
        && let Some(declared_at) = analysis.declaration(symbol)
    {
        parts.extend(comment(analysis, declared_at));
    }
    Some(Hover { region, markdown: parts.join("\n\n") })
}

/// A Markdown code block. Its fence is longer than any run of backticks in the text.
fn code(text: &str) -> String {
    let fence = "`".repeat(text.split(|it| it != '`').map(str::len).fold(2, usize::max) + 1);
    format!("{fence}glsl\n{text}\n{fence}")
}

fn declaration(analysis: &Analysis, symbol: Symbol) -> String {
    let mut text = analysis.summary(symbol);
    if let Symbol::Entity(Entity::Struct(id)) = symbol {
        let members =
            (0..analysis.ir().types[id].members.len() as u32).map(|index| Symbol::Entity(Entity::Member(id, index)));
        let members: String = members.map(|member| format!("    {};\n", analysis.summary(member))).collect();
        text += &format!(" {{\n{members}}}");
    }
    text
}

fn facts(analysis: &Analysis, symbol: Symbol, used_at: Region) -> Vec<String> {
    let ir = analysis.ir();
    let builtin = analysis.name(symbol).and_then(|name| Builtin::from_name(analysis.text(name)));
    if let Some(builtin) = builtin {
        let needed = BuiltinVariable::find(builtin, analysis.environment()).map_or(&[][..], |row| row.extensions());
        return vec![reference::variable(builtin.name()).text, requirement(needed, reference::VARIABLES_CHAPTER)];
    }
    match symbol {
        Symbol::Entity(Entity::Variable(id)) => resource(analysis, &ir[id].qualifiers).into_iter().collect(),
        Symbol::Entity(Entity::Struct(id)) => {
            ir.types[id].block.iter().filter_map(|block| resource(analysis, block)).collect()
        }
        Symbol::Entity(Entity::Member(id, index)) => {
            let block = ir.types[id].block.iter().filter_map(|block| resource(analysis, block));
            layouts(analysis, ir.types[id].members[index as usize].span).into_iter().chain(block).collect()
        }
        Symbol::Macro(_) => {
            expansion(analysis, used_at).map(|text| format!("Expands to\n\n{}", code(&text))).into_iter().collect()
        }
        _ => Vec::new(),
    }
}

fn layouts(analysis: &Analysis, member: Span) -> Vec<String> {
    let own = member_layouts(analysis).into_iter().filter(|layout| layout.name == member).map(|layout| {
        let stride = if layout.stride == 0 { String::new() } else { format!(", stride {}", layout.stride) };
        let packing = format!("{:?}", layout.packing).to_lowercase();
        format!("offset {}, size {}{stride}, padding {} ({packing})", layout.offset, layout.size, layout.padding)
    });
    own.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

fn resource(analysis: &Analysis, qualifiers: &Qualifiers) -> Option<String> {
    if qualifiers.has(Flags::PUSH_CONSTANT) {
        return None;
    }
    let binding = qualifiers.layout.get(Slot::Binding)?;
    let set = qualifiers.layout.get(Slot::Set).or(analysis.environment().is_vulkan().then_some(0));
    Some(format!("{}binding {binding}", set.map(|set| format!("set {set}, ")).unwrap_or_default()))
}

fn built_in_function(analysis: &Analysis, name: &str, call: Region) -> Option<Vec<String>> {
    let overloads = analysis.overloads(name, Some(call));
    let needed = overloads.iter().map(|(_, overload)| overload.requires).min_by_key(|needed| needed.len())?;
    let mut lines: Vec<_> = overloads.iter().take(MOST_OVERLOADS).map(|(signature, _)| signature.label()).collect();
    if overloads.len() > MOST_OVERLOADS {
        lines.push(format!("// and {} more", overloads.len() - MOST_OVERLOADS));
    }
    Some(vec![
        code(&lines.join("\n")),
        reference::function(name).text,
        requirement(needed, &reference::page_of_function(name)),
    ])
}

fn requirement(needed: &[Extension], page: &str) -> String {
    let names: Vec<_> = needed.iter().map(|extension| format!("`{}`", extension.name())).collect();
    if names.is_empty() {
        format!("Built into this version and stage. [Reference]({page})")
    } else {
        format!("Needs {}. [Specifications]({EXTENSION_PAGES})", names.join(" or "))
    }
}

/// The tokens that the use of a macro gave.
fn expansion(analysis: &Analysis, name: Region) -> Option<String> {
    let input = &analysis.recording.input;
    let sources = analysis.sources();
    let is_of_use = |token: &&Token| {
        let region = sources.expansion(token.span()).and_then(|_| sources.region(token.span()));
        region.is_some_and(|region| region.file == name.file && region.start == name.start)
    };
    // Join the tokens with spaces, except where GLSL is usually written without them.
    let mut text = String::new();
    for (index, word) in
        input.tokens.iter().filter(is_of_use).map(|token| spell(analysis, token)).take(MOST_TOKENS + 1).enumerate()
    {
        let follows_word = text.as_bytes().last().is_some_and(is_word_byte);
        let is_tight = text.ends_with(['(', '[', '.'])
            || matches!(&*word, ")" | "[" | "]" | "." | "," | ";")
            || word == "(" && follows_word;
        text += if index == 0 || is_tight { "" } else { " " };
        text += if index == MOST_TOKENS { "…" } else { &word };
    }
    (!text.is_empty()).then_some(text)
}

fn spell(analysis: &Analysis, token: &Token) -> String {
    match token.kind {
        TokenKind::Identifier => analysis.text(token.name()).into(),
        TokenKind::Literal => match analysis.recording.input.literals[token.literal()] {
            Literal::Bool(value) => value.to_string(),
            Literal::Int(value) => value.to_string(),
            Literal::Uint(value) => format!("{value}u"),
            Literal::Int16(value) => format!("{value}s"),
            Literal::Uint16(value) => format!("{value}us"),
            Literal::Int64(value) => format!("{value}l"),
            Literal::Uint64(value) => format!("{value}ul"),
            Literal::Float(value) | Literal::Narrow(_, value) => format!("{value:?}"),
            Literal::Float16(value) => format!("{value:?}hf"),
            Literal::Double(value) => format!("{value:?}lf"),
            Literal::String(text) => format!("{:?}", analysis.text(text)),
        },
        kind => kind.spelling().into(),
    }
}

/// The comment that ends on the line above a declaration, or else follows it on its line.
fn comment(analysis: &Analysis, name: Region) -> Option<String> {
    let (before, after) = analysis.sources().file(name.file).text.split_at(name.start as usize);
    let above = String::from_utf8_lossy(&before[..memchr::memrchr(b'\n', before).unwrap_or(0)]);
    let rest_of_line = String::from_utf8_lossy(&after[..memchr::memchr(b'\n', after).unwrap_or(after.len())]);
    let mut lines = last_comment(above.trim_end_matches([' ', '\t', '\r']));
    if lines.is_empty()
        && let Some((_, comment)) = rest_of_line.split_once("//")
    {
        lines.push(comment);
    }
    let text = lines.iter().map(|line| line.trim()).collect::<Vec<_>>().join("\n");
    let text = text.trim();
    (!text.is_empty()).then(|| escape_markdown(text))
}

/// The lines of the comment that a text ends in, without their marks. It counts only if it starts its line.
fn last_comment(text: &str) -> Vec<&str> {
    if let Some((before, body)) = text.strip_suffix("*/").and_then(|text| text.rsplit_once("/*"))
        && before.rsplit('\n').next().is_some_and(|start| start.trim().is_empty())
    {
        return body.lines().map(|line| line.trim().trim_start_matches('*')).collect();
    }
    let upwards = text.rsplit('\n').map_while(|line| line.trim().strip_prefix("//"));
    let mut lines: Vec<_> = upwards.map(|line| line.trim_start_matches('/')).collect();
    lines.reverse();
    lines
}

fn escape_markdown(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if "\\`*_[]<>#!&|~".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
