//! Finds names in text that gave no token: lines that `#if` leaves out, the bodies of macros, and their arguments.
//! Another build of the shader may use what is named there.

use std::cell::OnceCell;

use glissa_preprocess::TokenKind;
use glissa_source::{Name, Region, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Shader;

/// The text is read only when a check first asks, which is when it is about to warn.
pub struct Mentions<'a> {
    shader: &'a Shader<'a>,
    /// The offsets of each name's mentions in the shader's own file, in order.
    in_root: OnceCell<FxHashMap<Name, Vec<u32>>>,
    in_headers: OnceCell<FxHashSet<Name>>,
}

impl<'a> Mentions<'a> {
    pub fn new(shader: &'a Shader<'a>) -> Mentions<'a> {
        Mentions { shader, in_root: OnceCell::new(), in_headers: OnceCell::new() }
    }

    /// Whether a name is mentioned within a span of the shader's own file.
    pub fn within(&self, name: Name, scope: Span) -> bool {
        let (Some(region), Some(offsets)) = (self.shader.sources.region(scope), self.in_root().get(&name)) else {
            return false;
        };
        let first = offsets.partition_point(|&at| at < region.start);
        offsets.get(first).is_some_and(|&at| at < region.end)
    }

    /// Whether a name is mentioned in the shader's own file, or occurs at all in a header.
    pub fn anywhere(&self, name: Name) -> bool {
        self.in_root().contains_key(&name) || self.in_headers().contains(&name)
    }

    fn in_root(&self) -> &FxHashMap<Name, Vec<u32>> {
        self.in_root.get_or_init(|| {
            let Shader { sources, root, tokens, .. } = *self.shader;
            let text = &sources.file(root).text;
            let identifiers = tokens.iter().filter(|it| it.kind == TokenKind::Identifier).map(|token| token.span());
            let written = identifiers.filter(|&span| sources.expansion(span).is_none());
            let regions = written.filter_map(|span| sources.region(span)).filter(|region| region.file == root);
            let end = Region { file: root, start: text.len() as u32, end: text.len() as u32 };
            // Any word between two identifiers gave no token of its own.
            let mut offsets: FxHashMap<Name, Vec<u32>> = FxHashMap::default();
            let mut start = 0;
            for region in regions.chain([end]) {
                let gap = text.get(start as usize..region.start as usize).unwrap_or_default();
                self.each_name(gap, |offset, name| offsets.entry(name).or_default().push(start + offset));
                start = region.end;
            }
            offsets
        })
    }

    fn in_headers(&self) -> &FxHashSet<Name> {
        self.in_headers.get_or_init(|| {
            let mut found = FxHashSet::default();
            for (_, file) in self.shader.sources.files().filter(|&(id, _)| id > self.shader.root) {
                self.each_name(&file.text, |_, name| _ = found.insert(name));
            }
            found
        })
    }

    /// Visits each known name outside comments, with its offset.
    fn each_name(&self, text: &[u8], mut visit: impl FnMut(u32, Name)) {
        let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let mut at = 0;
        while let Some(skipped) = text[at..].iter().position(|byte| *byte == b'/' || is_in_word(byte)) {
            at += skipped;
            let rest = &text[at..];
            at += match rest {
                [b'/', b'/', ..] => memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()),
                [b'/', b'*', comment @ ..] => {
                    memchr::memmem::find(comment, b"*/").map_or(rest.len(), |length| length + "/**/".len())
                }
                [b'/', ..] => 1,
                _ => {
                    let length = rest.iter().position(|byte| !is_in_word(byte)).unwrap_or(rest.len());
                    if !rest[0].is_ascii_digit()
                        && let Some(name) =
                            str::from_utf8(&rest[..length]).ok().and_then(|it| self.shader.names.get(it))
                    {
                        visit(at as u32, name);
                    }
                    length
                }
            };
        }
    }
}
