//! Compiling a shader as its host does: with the host's text around it, and with the host's way to find includes.

use std::path::Path;
use std::sync::Arc;

use glissa_hosts::{Rules, Selection};
use glissa_preprocess::{Includer, PREAMBLE_NAME};
use glissa_source::{Code, Diagnostic, Edit, Sources, Span};

use crate::includes::Resolver;
use crate::{Check, Compiler, HostError, IncludeRequest, Included, Source, Stage};

/// A program that adds declarations, a `main` or markers for stages to GLSL, as Shadertoy does.
///
/// ```
/// use glissa::{Compiler, Host, Source, Stage};
///
/// let compiler = Compiler::new().host(Host::named("shadertoy").unwrap());
/// let text = "void mainImage(out vec4 color, vec2 at) { color = vec4(at / iResolution.xy, sin(iTime), 1); }";
/// let output = compiler.compile(&Source::new("waves.glsl", Stage::Fragment, text))?;
/// assert_eq!(output.modules().len(), 1);
/// # Ok::<(), glissa::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Host(pub(crate) Arc<glissa_hosts::Host>);

impl Host {
    /// The names of the hosts that glissa knows.
    pub fn names() -> impl Iterator<Item = &'static str> {
        glissa_hosts::Host::names()
    }

    /// One of [`Host::names`].
    pub fn named(name: &str) -> Option<Host> {
        glissa_hosts::Host::named(name).map(|host| Host(host.into()))
    }

    /// A host of your own. Plain GLSL is read before each shader; the manual has the settings that it may hold.
    pub fn parse(name: &str, text: &str) -> Result<Host, HostError> {
        glissa_hosts::Host::parse(name, text).map(|host| Host(host.into()))
    }

    /// As [`Host::parse`], for a text that adds to this host.
    pub fn extended(&self, name: &str, text: &str) -> Result<Host, HostError> {
        self.0.extended(name, text).map(|host| Host(host.into()))
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The stages that a file holds, in pipeline order: those that the host gives it, or else the one that its name
    /// suggests, as `sky.fsh` and `water/vertex.glsl` do. Give each to [`Compiler::link`] as a [`Source`] with the whole text.
    pub fn stages(&self, name: &str, text: &[u8]) -> Vec<Stage> {
        let stages = self.0.stages(text);
        if stages.is_empty() { glissa_hosts::stage_suggested_by(name).into_iter().collect() } else { stages }
    }
}

impl Compiler {
    pub(crate) fn host_rules(&self) -> Rules {
        self.host.as_ref().map_or(Rules::Target, |host| host.0.rules)
    }
}

/// The includes of one shader, as its host finds them.
pub(crate) struct Hosted<'a, 'c> {
    host: &'a glissa_hosts::Host,
    source: &'a Source,
    resolver: &'a mut Resolver<'c>,
    selection: Selection,
    /// For each file that is being read, from the outside in.
    open: Vec<Origin>,
}

#[derive(PartialEq, Eq)]
enum Origin {
    Resolver,
    /// It is one of the host's `empty_includes`, so the resolver has nothing to release.
    Host,
}

impl<'a, 'c> Hosted<'a, 'c> {
    pub fn new(host: &'a Host, source: &'a Source, resolver: &'a mut Resolver<'c>) -> Hosted<'a, 'c> {
        let host = &*host.0;
        // The root's name may not show the folder, if the compiler runs within it.
        let path = Source::path_of(&source.name);
        let absolute = std::path::absolute(&path).unwrap_or_default();
        resolver.root = host.root_of(&path).or(host.root_of(&absolute)).map(Path::to_path_buf);
        let mut hosted = Hosted { host, source, resolver, selection: Selection::default(), open: Vec::new() };
        let shader = Included { name: source.name.clone(), text: source.text.clone() };
        hosted.selection = host.select(source.stage, &shader, &mut |request| hosted.look_ahead(request));
        hosted
    }

    fn look_ahead(&mut self, request: IncludeRequest) -> Option<Included> {
        let found = self.find(request).ok()?;
        self.release();
        Some(found)
    }

    /// The shader's text, with only its own stage.
    pub fn text(&self) -> Arc<[u8]> {
        self.selection.text_of(&self.source.name).unwrap_or_else(|| self.source.text.clone())
    }

    /// What is read between `#version` and the shader.
    pub fn before(&mut self) -> String {
        let Source { name, stage, text, .. } = self.source;
        let mut before = "#extension GL_GOOGLE_include_directive : enable\n".to_owned();
        before += &self.host.before(*stage, name, text);
        // A shader that has includes of its own gets the shared file by them, and that file does not get itself.
        let shared = &self.host.shared_files;
        let is_shared = shared.iter().any(|file| Path::new(name).ends_with(file));
        let has_includes = text.windows(b"#include".len()).any(|word| word == b"#include");
        if !is_shared && !has_includes {
            let exists = |file: &&String| {
                self.look_ahead(IncludeRequest { name: file, system: false, includers: &[name] }).is_some()
            };
            if let Some(file) = shared.iter().find(exists) {
                before += &format!("#include \"{file}\"\n");
            }
        }
        before
    }
}

impl Includer for Hosted<'_, '_> {
    fn find(&mut self, request: IncludeRequest) -> Result<Included, String> {
        // What the host's own text includes is looked for beside the shader.
        let mut includers = request.includers.to_vec();
        includers[0] = &self.source.name;
        let request = IncludeRequest { includers: &includers, ..request };
        let mut answer = self.resolver.find(request);
        if let (Err(_), Some(suffix)) = (&answer, &self.host.bare_includes) {
            answer =
                self.resolver.find(IncludeRequest { name: &format!("{}{suffix}", request.name), ..request }).or(answer);
        }
        match answer {
            Ok(Included { name, text }) => {
                self.open.push(Origin::Resolver);
                Ok(Included { text: self.selection.text_of(&name).unwrap_or(text), name })
            }
            Err(_) if self.host.empty_includes.iter().any(|name| name == request.name) => {
                self.open.push(Origin::Host);
                Ok(Included { name: PREAMBLE_NAME.into(), text: Arc::default() })
            }
            Err(reason) => Err(reason),
        }
    }

    fn release(&mut self) {
        if self.open.pop() == Some(Origin::Resolver) {
            self.resolver.release();
        }
    }

    fn identity(&mut self, name: &str) -> String {
        self.resolver.identity(name)
    }
}

/// Takes the places in added text out of a message, since the user has no such file. A note quotes the line instead.
/// What is only a warning there is dropped.
pub(crate) fn without_added_text(mut diagnostic: Diagnostic, host: &Host, sources: &Sources) -> Option<Diagnostic> {
    let added_line = |span: Span| {
        let region = sources.region(span)?;
        let file = sources.file(region.file);
        if file.name != PREAMBLE_NAME {
            return None;
        }
        let line = &file.text[file.line_range(file.line_of(region.start))];
        Some(String::from_utf8_lossy(line).trim().to_owned())
    };
    let own_line = added_line(diagnostic.span);
    let labelled_lines = diagnostic.labels.iter().filter_map(|label| added_line(label.span));
    let mut lines: Vec<String> = own_line.clone().into_iter().chain(labelled_lines).collect();
    lines.dedup();
    diagnostic.notes.extend(lines.iter().map(|line| format!("the host `{}` adds `{line}`", host.name())));
    diagnostic.labels.retain(|label| added_line(label.span).is_none());
    diagnostic.edits.retain(|edit| match edit {
        Edit::Replace(span, _) | Edit::InsertBefore(span, _) | Edit::InsertAfter(span, _) => {
            added_line(*span).is_none()
        }
        Edit::AddDirective(_) => true,
    });
    if own_line.is_some() {
        if diagnostic.severity == crate::Severity::Warning || Check::of(diagnostic.code).is_some() {
            return None;
        }
        // The host's `main` calls a function that the shader lacks.
        if matches!(diagnostic.code, Code::Undeclared | Code::NoOverload) {
            diagnostic.code = Code::MissingEntryPoint;
            diagnostic.helps.clear();
        }
        diagnostic.span = Span::NONE;
        diagnostic.reported_at = Span::NONE;
    }
    Some(diagnostic)
}
